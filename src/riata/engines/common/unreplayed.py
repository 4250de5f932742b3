"""A failure on the engine's word alone, for when a limit or Ctrl-C ends its replay."""

from __future__ import annotations

from collections.abc import Sequence

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Model
from riata.core.results import Result, Verdict
from riata.core.trace import Step, Trace
from riata.engines.common.search import Finding, Kind
from riata.semantics.evaluate import AssertionFailed, State


def unreplayed_failure(model: Model, finding: Finding, states: Sequence[State]) -> Result:
    trace, formula = _trace(model, states) if states else None, finding.formula
    if finding.kind is Kind.DEADLOCK:
        return Result(Verdict.DEADLOCK, trace=trace, replayed=False)
    if finding.kind is Kind.FALSE_FORMULA:
        return Result(Verdict.VIOLATION, property=formula.name, trace=trace, replayed=False)
    message = f"{formula.name} has no value, or fails an Assert, at the end of this trace"
    advice = "run again with more time or memory, to learn where"
    error = Diagnostic("undefined", message, formula.expr.span, help=advice)
    verdict = Verdict.VIOLATION if isinstance(finding.error, AssertionFailed) else Verdict.ERROR
    error = finding.error.diagnostic if finding.error else error
    return Result(verdict, trace=trace, error=error, replayed=False)


def unreplayed_lasso(model: Model, name: str, states: Sequence[State], loop: int) -> Result:
    """The last state is the return to position `loop`."""
    trace = _trace(model, states[:-1], loop)
    return Result(Verdict.LIVENESS, property=name, trace=trace, replayed=False)


def _trace(model: Model, states: Sequence[State], loop: int | None = None) -> Trace:
    names = tuple(variable.name for variable in model.variables)
    steps = tuple([Step(dict(zip(names, state, strict=True))) for state in states])
    return Trace(names, steps, loop)
