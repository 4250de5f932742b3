"""Explain what a run of Riata found. The verdict is settled, and nothing here can change it."""

from __future__ import annotations

from riata.core.explanations import Explanation
from riata.core.ir import Model
from riata.core.results import Counterexample, Result, Verdict
from riata.explaining.tla.assertions import explain_assertion, find_assertion
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.explainer import WORK, Explainer
from riata.semantics.evaluate import Cancelled

_FAILURES = (Verdict.ASSUMPTION, Verdict.DEADLOCK, Verdict.VIOLATION, Verdict.LIVENESS)


def explain_failure(
    model: Model, failure: Result | Counterexample, *, seed: int = 0, with_suspects: bool = True
) -> Explanation | None:
    """`None` unless it is a failure. `seed` is the run's, so that random constants repeat."""
    if failure.verdict not in _FAILURES:
        return None
    try:
        return _explain(Behaviour(model, failure.trace, seed), failure, with_suspects)
    except Cancelled:
        return _unexplained(failure, "Cut short to save time: no causes are given.")
    except Exception as error:  # The counterexample is worth more than its explanation.
        fault = f"{type(error).__name__}: {error}"
        return _unexplained(
            failure, f"A fault in Riata left this unexplained; please report it ({fault})."
        )


def _explain(
    behaviour: Behaviour, failure: Result | Counterexample, with_suspects: bool
) -> Explanation:
    model, explainer = behaviour.model, Explainer(behaviour, with_suspects)
    error = failure.error if isinstance(failure, Result) else None
    if failure.verdict is Verdict.DEADLOCK:
        return explainer.deadlock()
    if error and error.code == "assertion":
        with behaviour.meter.allowance(WORK):
            assertion = find_assertion(behaviour, error.span)
        if assertion:
            return explain_assertion(behaviour, *assertion, with_suspects)
        return _unexplained(failure, "No causes are given, because it holds when evaluated again.")
    if failure.verdict is Verdict.ASSUMPTION:
        for item in model.assumptions:
            if error and error.span == item.expr.span:
                return explainer.violation(item, is_invariant=False)
        return _unexplained(failure)  # A postcondition is about the run, which is over.
    for item in model.invariants:
        if item.name == failure.property and failure.verdict is Verdict.VIOLATION:
            return explainer.violation(item, is_invariant=True, step=behaviour.last)
    for item in model.action_invariants:
        if item.name == failure.property:
            return explainer.violation(item, is_invariant=True, step=behaviour.last - 1)
    item = next(item for item in model.properties if item.name == failure.property)
    return explainer.violation(item, is_invariant=False)


def _unexplained(failure: Result | Counterexample, *notes: str) -> Explanation:
    name = failure.property
    summary = f"{name or 'An assertion'} fails."
    if failure.verdict is Verdict.DEADLOCK:
        summary = "Deadlock: no action is enabled."
    return Explanation(name or "", False, summary, failure.trace, name, notes)
