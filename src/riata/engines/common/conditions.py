"""The formulas that are checked apart from any behaviour: assumptions and postconditions."""

from __future__ import annotations

from collections.abc import Callable

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Expr
from riata.core.results import Result, Verdict
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.replay import Replay
from riata.semantics.evaluate import AssertionFailed


def false_assumption(
    job: Job, replay: Replay, engine: Callable[[Formula], bool | None]
) -> Result | None:
    """`engine` says whether a formula holds, or `None` if it has no value."""
    for formula in job.groups[Group.ASSUMPTION]:
        try:
            holds = engine(formula)
            if holds is None:
                with replay.quietly():
                    job.evaluator.holds(formula.expr)
                raise replay.unrepeated_fault(formula)
        except AssertionFailed as failed:
            return Result(Verdict.ASSUMPTION, property=formula.name, error=failed.diagnostic)
        if not holds:
            return false("assumption", formula.name, formula.expr)
    return None


def false_postcondition(job: Job) -> Result | None:
    for condition in job.model.postconditions:
        if not job.evaluator.holds(condition.expr):
            return false("postcondition", condition.name, condition.expr)
    return None


def false(kind: str, name: str, expr: Expr) -> Result:
    error = Diagnostic(f"false-{kind}", f"this {kind} is false", expr.span)
    return Result(Verdict.ASSUMPTION, property=name, error=error)
