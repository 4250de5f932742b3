"""The formulas that are checked apart from any behaviour: assumptions and postconditions."""

from __future__ import annotations

from collections.abc import Callable

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Expr
from riata.core.results import Result, Verdict
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.replay import Replay
from riata.engines.common.run_records import counterexample
from riata.semantics.evaluate import AssertionFailed, Cancelled, EvaluationError
from riata.semantics.library.registers import witnesses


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
        except EvaluationError as error:
            return Result(Verdict.ERROR, error=error.diagnostic, found_in="assumption")
        if not holds:
            return false("assumption", formula.name, formula.expr)
    return None


def concluded(job: Job, result: Result) -> Result:
    """What a search or a simulation comes to, once the postconditions have had their turn."""
    if result.verdict in (Verdict.OK, Verdict.UNKNOWN):
        result = _false_postcondition(job) or _impossible(job) or result
        if result.verdict is Verdict.OK and (why := job.plan.vacuous):
            job.warnings = [w for w in job.warnings if (w.code, w.span) != (why.code, why.span)]
            return Result(Verdict.UNKNOWN, error=why)
    elif result.trace and result.verdict is not Verdict.ERROR and job.model.postconditions:
        job.host.counterexample = counterexample(job.model, result.trace)
        try:  # Nothing that they say or do changes the verdict.
            failed = _false_postcondition(job)
            job.warnings += [failed.error] if failed and failed.error else []
        except RiataError as error:
            job.warnings.append(error.diagnostic)
        except (Cancelled, MemoryError):
            message = "the run was stopped before its postconditions had been evaluated"
            job.warnings.append(Diagnostic("unfinished-postcondition", message))
    return result


def _impossible(job: Job) -> Result | None:
    for item in job.model.possible:
        if not witnesses(job.host).get(item.name):
            message = f"the cfg lists {item.name} under _POSSIBLE, but it never held"
            error = Diagnostic("never-possible", message, item.expr.span)
            return Result(Verdict.ASSUMPTION, property=item.name, error=error)
    return None


def _false_postcondition(job: Job) -> Result | None:
    for condition in job.model.postconditions:
        if not job.evaluator.holds(condition.expr):
            return false("postcondition", condition.name, condition.expr)
    return None


def false(kind: str, name: str, expr: Expr) -> Result:
    error = Diagnostic(f"false-{kind}", f"this {kind} is false", expr.span)
    return Result(Verdict.ASSUMPTION, property=name, error=error)
