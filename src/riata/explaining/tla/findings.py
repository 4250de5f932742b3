"""Work out what fails on another tool's trace."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.explanations import Explanation
from riata.core.finding import Claim, Finding, Format
from riata.core.ir import Lambda, Model, Named
from riata.core.values import function
from riata.explaining.tla.assertions import explain_assertion, find_assertion
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.explainer import Explainer
from riata.explaining.tla.facts import listed
from riata.explaining.tla.fitting import fit_both
from riata.explaining.tla.footprints import footprints_of
from riata.explaining.tla.guards import next_state_relation
from riata.explaining.tla.terms import Term


def is_from_solver(finding: Finding, spec: Path, config: Path | None) -> bool:
    """Whether to load the spec as Apalache does, with open constants and without a cfg."""
    has_config = config is not None or spec.with_suffix(".cfg").exists()
    return finding.format is Format.ITF and (bool(finding.constants) or not has_config)


def explain_finding(
    model: Model, finding: Finding, with_suspects: bool = True
) -> tuple[Explanation, ...]:
    """An explanation of each failure on the trace; if there is none, of each property.

    Only the first failure has suspects, since the search for them may take a second.
    Raises a `RiataError` if the trace is no behaviour of the model.
    """
    if finding.format is Format.NUSMV or not (finding.trace and finding.trace.steps):
        message = "only a trace of a TLA+ spec can be explained by a spec, and this is not one"
        raise RiataError(Diagnostic("trace-misfit", message, help="leave out --spec"))
    model, trace, doubts = fit_both(model, finding.trace)
    behaviour = Behaviour(model, trace)
    items = [(item, True) for item in (*model.invariants, *model.action_invariants)]
    items += [(item, False) for item in model.properties]
    items.sort(key=lambda pair: pair[0].name not in finding.names)
    failures: list[Explanation] = []
    for pair in items:
        if failure := _failure(
            Explainer(behaviour, with_suspects and not failures), behaviour, *pair
        ):
            failures.append(failure)
    of_traces = [_of_whole_trace(behaviour, item) for item in model.trace_invariants]
    failures += [each for each in of_traces if each.verdict is False]
    ending = []
    if finding.claim in (Claim.DEADLOCK, Claim.ERROR) or not failures:
        ending = _at_end(behaviour, finding.claim, with_suspects and not failures)
    found = ending + failures or [_no_failure(behaviour, *pair) for pair in items] + of_traces
    if not found:
        summary = f"The trace is a behaviour of {model.name}, whose cfg names no property."
        found = [Explanation(model.name, None, summary, behaviour.trace)]
    if found[0].footprints is None and behaviour.trace:
        found[0] = replace(found[0], footprints=footprints_of(model, behaviour.trace))
    warnings = (*finding.warnings, *doubts)
    if doubt := _unconfirmed(finding, bool(ending), failures, [item for item, _ in items]):
        warnings = (*warnings, doubt)
    return (replace(found[0], warnings=warnings), *found[1:])


def _unconfirmed(
    finding: Finding, ends_badly: bool, failures: list[Explanation], items: list[Named]
) -> Diagnostic | None:
    """What the file reports and no explanation covers, lest the trace seem to be in order."""
    if finding.claim is Claim.ERROR:
        if ends_badly:
            return None
        message = "TLC stopped with an error, which has no causes"
        return Diagnostic("unconfirmed", message, notes=(finding.one_line_reason,))
    if finding.claim is Claim.DEADLOCK and not ends_badly:
        message = "the file says that the trace ends in a deadlock, but with this spec it does not"
        return Diagnostic("unconfirmed", message)
    if others := [name for name in finding.names if all(name != f.name for f in failures)]:
        listed_here = {item.name for item in items}.issuperset(others)
        why = "it does not fail on this trace" if listed_here else "the cfg does not list it"
        message = f"the file says that {listed(others)} is violated, but {why}"
        return Diagnostic("unconfirmed", message)
    return None


def _failure(
    explainer: Explainer, behaviour: Behaviour, item: Named, is_invariant: bool
) -> Explanation | None:
    term = Term(behaviour, item.expr, {})
    for step in range(behaviour.last + 1 if is_invariant else 1):
        if term.value(step) is False:
            return explainer.violation(item, is_invariant, step)
    return None


def _of_whole_trace(behaviour: Behaviour, item: Named) -> Explanation:
    """One of Apalache's trace invariants, which takes the sequence of states. It has no causes."""
    assert isinstance(item.expr, Lambda)
    history = tuple(function(dict(step.state.items())) for step in behaviour.steps)
    site = Site(item.expr.body, {item.expr.params[0]: history}, behaviour.contexts[0])
    try:
        verdict = behaviour.test(site)
        summary = f"{item.name} {'holds' if verdict else 'fails'} on this trace."
    except NO_VALUE as error:
        verdict, summary = None, f"{item.name} has no value on this trace: {error}."
    return Explanation(item.name, verdict, summary, behaviour.trace, item.name)


def _at_end(behaviour: Behaviour, claim: Claim | None, with_suspects: bool) -> list[Explanation]:
    """A failed `Assert` or a deadlock in the last state."""
    if behaviour.loop is not None:
        return []
    own = Behaviour(behaviour.model, behaviour.trace)  # Explaining an assertion changes it.
    if assertion := find_assertion(own, None):
        return [explain_assertion(own, *assertion, with_suspects)]
    if claim is Claim.ERROR:
        return []  # The error ended TLC's search, whether or not a successor exists.
    wanted = behaviour.model.check_deadlock or claim is Claim.DEADLOCK
    if wanted and next_state_relation(behaviour).value(behaviour.last) is False:
        return [Explainer(behaviour, with_suspects).deadlock()]
    return []


def _no_failure(behaviour: Behaviour, item: Named, is_invariant: bool) -> Explanation:
    term = Term(behaviour, item.expr, {})
    root = term.always() if is_invariant else term
    verdict = root.value(0)
    if is_invariant:
        summary = f"{item.name} holds in every state of this trace."
        for step in range(behaviour.last + 1):
            try:
                behaviour.test(term.site(step))
            except NO_VALUE as error:
                summary = f"{item.name} has no value at step {step}: {error}."
                break
    elif verdict:
        summary = f"{item.name} holds on this trace."
    elif behaviour.loop is None:
        summary = f"{item.name} does not fail as far as this trace goes."
    else:
        summary = f"{item.name} cannot be evaluated on this trace."
    found = Explanation(term.definition, verdict, summary, behaviour.trace, item.name)
    return Explainer(behaviour).finish(found, root)
