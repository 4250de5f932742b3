"""Say what a run checked, and refuse to pass one that checked nothing."""

from __future__ import annotations

from collections.abc import Iterable

from riata.core.diagnostics import Diagnostic, Span
from riata.core.extent import Entry, Extent
from riata.core.ir import Model, Named
from riata.core.results import Result, Verdict

SAMPLING = ("RandomElement", "RandomSubset", "RandomSetOfSubsets")


def extent_of(model: Model, seed: int | None = None, unused: Iterable[str] = ()) -> Extent:
    """`unused` are the roles, such as `"symmetry"`, and the names that this run leaves out."""
    moves = model.init is not None
    checked = [
        *_entries("inductive invariant", model.inductive),
        *_entries("invariant", *model.invariants),
        *_entries("invariant", *model.action_invariants, *model.trace_invariants),
        *_entries("property", *model.properties),
        *[Entry("deadlock")] * (moves and model.check_deadlock),
        *_entries("possibility", *model.possible),
        *_entries("postcondition", *model.postconditions),
        *_entries("assumption", *model.assumptions),
    ]
    narrowing = [
        *_entries("constraint", *model.constraints, *model.action_constraints),
        *_entries("view", model.view),
        *_entries("symmetry", model.symmetry),
    ]
    narrowing += [
        Entry("subscript", " ".join(warning.span.text.split()))
        for warning in model.warnings
        if warning.code == "partial-subscript" and warning.span
    ]
    dropped = {*unused} if moves else {*unused, "constraint", "view", "symmetry"}
    used = {operator.name for operator in model.operators}
    if drawn := ", ".join(name for name in SAMPLING if name in used):
        narrowing.append(Entry("random sample", drawn + f" (--seed {seed})" * (seed is not None)))
    left_out = [entry for entry in (*checked, *narrowing) if not dropped.isdisjoint(entry)]
    return Extent(
        tuple(entry for entry in checked if entry not in left_out),
        (*model.left_out, *left_out),
        tuple(entry for entry in narrowing if entry not in left_out),
    )


def without_loops(extent: Extent, properties: Iterable[str]) -> Extent:
    """These liveness properties had no behaviour to be checked on within a bound."""
    unjudged = dict.fromkeys(Entry("property", name) for name in properties)
    why = "(no fair behaviour comes to a loop within the bound)"
    return Extent(
        tuple(entry for entry in extent.checked if entry not in unjudged),
        (*extent.left_out, *(Entry(role, f"{name} {why}") for role, name in unjudged)),
        extent.rests_on,
    )


def nothing_checked(code: str, message: str, span: Span | None, help: str | None = None) -> Result:
    """No error was found, but only because something that was asked for had nothing to apply to."""
    return Result(Verdict.UNKNOWN, error=Diagnostic(code, message, span, help=help))


def no_initial_state(model: Model, constrained: bool) -> Result:
    """`constrained` says that there are initial states, or may be, outside the constraints."""
    assert model.init
    why = " that satisfies the constraints" if constrained else ""
    message = f"there is no initial state{why}, so nothing was checked"
    advice = "look for an empty set or for conjuncts that contradict each other"
    return nothing_checked("empty-init", message, model.init.span, advice)


def no_fair_behaviour(model: Model, property: str, premise: Span | None = None) -> Result:
    """`premise` is the fairness that the property itself assumes, if that is what is never met."""
    message = f"no behaviour is fair, so {property} was checked on none"
    advice = "look for fairness conditions that Next cannot meet"
    span = premise or model.fairness[0].span
    if constraints := (*model.constraints, *model.action_constraints):
        name, span = constraints[0].name, constraints[0].expr.span
        message = f"no fair behaviour stays within {name}, so {property} was checked on none"
        advice = "bound the model in the guards of its actions, or weaken the fairness conditions"
    return nothing_checked("no-fair-behaviour", message, span, advice)


def _entries(role: str, *items: Named | None) -> list[Entry]:
    return [Entry(role, item.name) for item in items if item]
