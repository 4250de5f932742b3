"""From a NuSMV verdict and its trace to an explanation."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace

from riata.core.diagnostics import RiataError, Span
from riata.core.explanations import Cause, Explanation, Part, Read, step_at
from riata.core.finding import Claim, Finding
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.explaining.ltl import sentences
from riata.explaining.ltl.atoms import Vocabulary
from riata.explaining.ltl.causes import causes
from riata.explaining.ltl.circuit import UNDECIDED
from riata.explaining.ltl.syntax import Formula, parse, tidy
from riata.explaining.ltl.unfolding import Unfolding
from riata.formats.problems import problem

_MARKER_STEPS = 100_000
_LEAST_MARKERS = 8
"""Each loop marker costs an evaluation, so on a long trace only the first few are tried."""


def explain(finding: Finding) -> Explanation:
    """Why the formula has its verdict. If it cannot be evaluated, the summary says so."""
    span, trace, stated = finding.formula, finding.trace, finding.verdict
    text = tidy(span.text) if span else ""
    plain = Explanation(text, stated, "", trace, warnings=finding.warnings)
    if span is None:
        return replace(plain, summary="The file gives this trace without a formula.")
    claim = f"is {sentences.word(stated)}" if stated is not None else "has no stated verdict"
    opening = f"{sentences.subject(text)} {claim}"
    if trace is None:
        return replace(plain, summary=f"{opening}; the file gives no trace for it.")
    try:
        return DeepCall(lambda: _explained(finding, span, trace, plain)).result()
    except RiataError as error:
        reason = error.diagnostic
        return replace(
            plain,
            summary=f"{opening}, and is not evaluated: {reason.message}.",
            warnings=finding.warnings if reason.code == "ctl" else (*finding.warnings, reason),
        )


def settled(finding: Finding) -> Trace | None:
    """The finding's trace, looping to the first marker that gives the stated verdict."""
    span, trace = finding.formula, finding.trace
    if span is None or trace is None or len(finding.loops) < 2:
        return trace
    try:
        return DeepCall(lambda: _unfold(finding, span, trace)).result()[0]
    except RiataError:
        return trace


def _unfold(finding: Finding, span: Span, trace: Trace) -> tuple[Trace, Formula, Unfolding]:
    vocabulary = Vocabulary(trace)
    formula = parse(span, vocabulary)
    if finding.claim is Claim.INVARIANT:
        always = formula.root._replace(symbol="G", operands=(formula.root,), bounds=None)
        formula = formula._replace(root=always._replace(temporal=True))
    first = Unfolding(formula, span, vocabulary, trace.loop)
    if finding.verdict not in (None, first.verdict):
        later = finding.loops[1:]
        tried = later[: max(_LEAST_MARKERS, _MARKER_STEPS // len(trace.steps))]
        for loop in dict.fromkeys([*tried, *later[-1:]]):
            other = Unfolding(formula, span, vocabulary, loop)
            if other.verdict == finding.verdict:
                return replace(trace, loop=loop), formula, other
    return trace, formula, first


def _explained(finding: Finding, span: Span, trace: Trace, plain: Explanation) -> Explanation:
    trace, formula, unfolding = _unfold(finding, span, trace)
    tree, verdict = unfolding.tree(formula.root), unfolding.verdict
    if finding.claim is Claim.INVARIANT:
        tree = replace(tree, text=f"G ({tree.text})", place=(0, len(formula.text)))
    result = replace(plain, trace=trace, tree=tree)
    if verdict is None:
        summary = f"{sentences.subject(formula.text)} is not settled by this trace"
        return replace(result, summary=f"{summary}: {_obstacle(unfolding, trace)}.")
    found, minimal = _causes(unfolding, trace)
    notes = []
    if trace.loop is None and finding.claim is not Claim.INVARIANT:
        notes.append("The trace has no loop: the verdict is the same however it goes on.")
    if not minimal:
        notes.append(
            "These causes suffice, but the trace is too long to check that all are needed."
        )
    if finding.verdict not in (None, verdict):
        message = (
            f"the file says that this formula is {sentences.word(not verdict)}, "
            f"but on its trace it is {sentences.word(verdict)}"
        )
        result = replace(result, warnings=(*result.warnings, problem("verdict", message, span)))
    summary = sentences.summary(formula.text, verdict, found, trace)
    return replace(result, verdict=verdict, summary=summary, notes=tuple(notes), causes=found)


def _obstacle(unfolding: Unfolding, trace: Trace) -> str:
    for atom in unfolding.atoms.values():
        for step, outcome in enumerate(atom.outcomes):
            if outcome.trouble:
                return f"{atom.text} has no value at step {step}, since {outcome.trouble}"
    return f"it depends on what follows step {len(trace.steps) - 1}, and no loop is marked"


def _causes(unfolding: Unfolding, trace: Trace) -> tuple[tuple[Cause, ...], bool]:
    # An atom's inputs are consecutive gates, one for each step.
    atoms = [atom for atom in unfolding.atoms.values() if atom.wires[0] > UNDECIDED]
    starts = [atom.wires[0] for atom in atoms]

    def place(wire: int) -> tuple[int, int]:
        """The step, and which atom."""
        index = bisect_right(starts, wire) - 1
        return (wire - starts[index]) >> 1, index

    wires, minimal = causes(unfolding.circuit, unfolding.root, lambda wire: place(wire)[0])
    read, found = _Reading(trace).read, []
    for step, index in sorted(map(place, wires)):
        atom = atoms[index]
        outcome = atom.outcomes[step]
        reads = tuple([read(part, step) for part in outcome.reads])
        found.append(Cause(step, atom.text, bool(outcome.value), reads))
    return tuple(found), minimal


class _Reading:
    """Finds when a variable last changed. Asked in order of step, it takes linear time."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._written: defaultdict[str, dict[int, int]] = defaultdict(lambda: {0: 0})

    def read(self, part: Part, step: int) -> Read:
        steps, variable = self._trace.steps, part.variable
        if part.primed:
            step = step_at(self._trace, step + 1)
        value, known, earliest = steps[step].state[variable], self._written[variable], step
        while earliest not in known and steps[earliest - 1].state.get(variable) == value:
            earliest -= 1
        written = known[step] = known.get(earliest, earliest)
        return Read(part, step, value, written)
