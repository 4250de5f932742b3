"""From a monitor's remembered steps to the explanation that the console and the report show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, count

from riata.core.explanations import Cause, Explanation, Operator, Part, Read, Subformula
from riata.core.trace import Action, Step, Trace
from riata.core.values import boolean
from riata.explaining.ltl import sentences
from riata.explaining.ltl.causes import causes
from riata.explaining.ltl.circuit import FALSE
from riata.runtime.temporal.formulas import Formula
from riata.runtime.temporal.history import Record, as_value
from riata.runtime.temporal.names import name_of_predicate
from riata.runtime.temporal.progress import Claim
from riata.runtime.temporal.terms import CoreFormula, negation, subterms
from riata.runtime.temporal.unfolding import Unfolding

_TIME = "(time)"
_ENDED = "It was unmet when the run ended: a longer run might have satisfied it."
_FORGOTTEN = (
    "Step 0 here is step {:,} of the run. Earlier steps may hold further causes; "
    "a longer history would keep them."
)


def explain(
    formula: Formula, name: str | None, records: Sequence[Record], ended: bool
) -> Explanation:
    """Why the formula fails. `ended` says that only the end of the run made it fail."""
    names = _names(formula, records[0])
    unfolding = Unfolding(formula._term, records, names, ended)
    trace = _trace(records, names)
    tree = _tree(formula, 0, unfolding, names)
    found = _causes(unfolding, trace)
    first = records[0].moment.step
    if found:
        summary = sentences.summary(name or tree.text, False, found, trace)
    else:
        reason = "because of steps that are no longer kept" if first else "on any run this long"
        summary = f"{sentences.subject(name or tree.text)} fails {reason}."
    texts = dict(_claims(tree, formula))
    notes = [_ENDED] if ended else list(_missed_deadlines(texts, records[-1]))
    if first:
        notes += [_FORGOTTEN.format(first), *_old_requirements(texts, unfolding)]
    distinct = tuple(dict.fromkeys(notes))
    return Explanation(tree.text, False, summary, trace, name, distinct, found, tree)


def _names(formula: Formula, record: Record) -> dict[CoreFormula, str]:
    """Each predicate has a name of its own, which is also that of its variable in the trace."""
    atoms = {term: term.predicate for term in subterms(formula._term) if term.predicate is not None}
    taken: dict[str, object] = {path: path for path in record.shown}
    names = {}
    for atom, predicate in atoms.items():
        plain = name_of_predicate(predicate)
        choices = chain([plain], (f"{plain} ({number})" for number in count(2)))
        names[atom] = next(
            name for name in choices if taken.setdefault(name, predicate) == predicate
        )
    return names


def _trace(records: Sequence[Record], names: dict[CoreFormula, str]) -> Trace:
    timed = any(record.moment.time is not None for record in records)
    steps = []
    for record in records:
        state = {name: boolean(record.atoms[atom]) for atom, name in names.items()} | {
            path: as_value(kept) for path, kept in record.shown.items()
        }
        if timed:
            state = {_TIME: as_value(record.moment.time), **state}
        steps.append(Step(state, Action(record.context) if record.context else None))
    return Trace(tuple(steps[0].state), tuple(steps))


def _tree(
    formula: Formula, start: int, unfolding: Unfolding, names: dict[CoreFormula, str]
) -> Subformula:
    values = unfolding.circuit.letters(unfolding.row(formula._term))
    if not formula._operands:
        name = names[formula._term]
        reads = ((Part(name, (), name),),) * len(values)
        return Subformula(
            Operator.ATOM, name, values, reads=reads, place=(start, start + len(name))
        )
    operands, offset = [], start + len(f"{formula._word}(")
    for operand in formula._operands:
        operands.append(_tree(operand, offset, unfolding, names))
        offset += len(f"{operands[-1].text}, ")
    text = formula._written([operand.text for operand in operands])
    bounds = (0, unfolding.widest(formula._bound)) if formula._bound else None
    place = start, start + len(text)
    return Subformula(formula._operator, text, values, tuple(operands), bounds, place=place)


def _causes(unfolding: Unfolding, trace: Trace) -> tuple[Cause, ...]:
    inputs = {
        wire >> 1: (step, name)
        for name, row in unfolding.inputs.items()
        for step, wire in enumerate(row)
    }
    wires, _ = causes(unfolding.circuit, unfolding.root, lambda wire: inputs[wire >> 1][0])
    found = []
    for wire in sorted(wires, key=lambda wire: (inputs[wire >> 1][0], wire)):
        step, name = inputs[wire >> 1]
        value = trace.steps[step].state[name]
        written = next(
            (s for s in range(step, 0, -1) if trace.steps[s - 1].state[name] != value), 0
        )
        action = trace.steps[written].action if written else None
        read = Read(Part(name, (), name), step, value, written, action)
        found.append(Cause(step, name, not wire & 1, (read,)))
    return tuple(found)


def _missed_deadlines(texts: dict[Claim, str], last: Record) -> Iterator[str]:
    """Time can pass a deadline between two steps, and then no value shows what went wrong."""
    for requirements in last.before.owed or ():
        for (term, holds), requirement in requirements.items():
            if holds and term.bound and not term.bound.covers(requirement.deadline, last.moment):
                yield (
                    f"{texts[term, holds]} was due by time {requirement.deadline}, "
                    f"and the next step came at time {last.moment.time}."
                )


def _old_requirements(texts: dict[Claim, str], unfolding: Unfolding) -> Iterator[str]:
    """What forgotten steps left owing, and was not paid."""
    for claim, requirement, wire in unfolding.requirements:
        if requirement.incurred and unfolding.circuit.values[wire] == FALSE:
            yield f"{texts[claim]} was owed from step {requirement.incurred:,} of the run."


def _claims(tree: Subformula, formula: Formula) -> Iterator[tuple[Claim, str]]:
    """The text of each claim. Where several have one meaning, the innermost comes last."""
    plain = formula._term.operator is not Operator.NOT
    term = formula._term if plain else negation(formula._term)
    yield (term, plain), tree.text
    yield (term, not plain), f"not_({tree.text})"
    for operand, written in zip(tree.operands, formula._operands, strict=True):
        yield from _claims(operand, written)
