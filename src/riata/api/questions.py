"""What changes when a check's formulas come from the caller, and not from the spec."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.extent import Entry
from riata.core.ir import Call, Expr, Let, Level, Model, children
from riata.core.results import Result, Verdict
from riata.core.values import ModelValue


def reached(result: Result, goal: str | None) -> Result:
    """Read the result of checking that `goal` never holds as the answer to whether it does."""
    if goal is None:
        return result
    goal = " ".join(goal.split())
    if result.verdict is Verdict.OK:
        if result.stopped and not result.simulation:  # The spec itself ended the search.
            return replace(result, verdict=Verdict.UNKNOWN, goal=goal)
        extent = result.extent and replace(result.extent, checked=(), left_out=())
        return replace(result, verdict=Verdict.VIOLATION, property=goal, goal=goal, extent=extent)
    if result.verdict is Verdict.VIOLATION and result.property and result.trace:
        return replace(
            result, verdict=Verdict.OK, property=goal, goal=goal, explanation=None, further=()
        )
    return result


def without_unfit_symmetry(model: Model) -> Model:
    """A formula that singles out one of the symmetric values could be false in a skipped state."""
    given = [
        item.expr.definition.body
        for item in (*model.invariants, *model.properties)
        if isinstance(item.expr, Call) and item.expr.definition.span.file.startswith("<")
    ]
    if not (model.symmetry and given):
        return model
    from riata.engines.common.symmetry import Symmetry
    from riata.semantics.evaluate import Evaluator
    from riata.semantics.library import Host

    evaluator = Evaluator(model, Host(replaying=True))
    symmetry = Symmetry.of(model.symmetry, evaluator)
    for name in (name for expr in given for name in _names(expr)):
        if symmetry is None or evaluator.analysis[name].level is not Level.CONSTANT:
            continue
        with suppress(RiataError):
            if isinstance(value := evaluator.value(name), ModelValue) and value in symmetry.movable:
                message = (
                    f"SYMMETRY {model.symmetry.name} is left out, since this singles out {value}"
                )
                return replace(
                    model,
                    symmetry=None,
                    warnings=(*model.warnings, Diagnostic("symmetry-unused", message, name.span)),
                    left_out=(*model.left_out, Entry("symmetry", model.symmetry.name)),
                )
    return model


def _names(expr: Expr) -> Iterator[Call]:
    if isinstance(expr, Call) and not (expr.args or expr.definition.nested):
        yield expr
    local = [each.body for each in expr.definitions] if isinstance(expr, Let) else []
    for child in (*local, *children(expr)):
        yield from _names(child)
