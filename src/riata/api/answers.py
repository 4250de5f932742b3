"""Turn whatever becomes of a run into a `Result`, with its explanation."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from riata.core.diagnostics import TOO_DEEP, Diagnostic, RiataError, Stage
from riata.core.results import Progress, Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.core.values import Function
from riata.engines.common.limits import TICK, Limits, resident_memory

if TYPE_CHECKING:
    from riata.core.ir import Model


_GRACE = 4.0
"""Seconds past the timeout that an explanation may take."""
_MOST_ELEMENTS = 30_000
"""Of one collection. Explaining follows each element, so a million would take many minutes."""


def explained(
    model: Model,
    result: Result,
    seed: int,
    limits: Limits | None = None,
    with_suspects: bool = True,
) -> Result:
    """The verdict may have taken hours, so it is kept whatever becomes of its explanation.

    `limits` are those of the whole run.
    """
    if result.verdict in (Verdict.OK, Verdict.UNKNOWN) or not result.replayed:
        return result
    if result.trace and (name := _with_huge_value(result.trace)):
        message = (
            f"this is not explained, since `{name}` holds more than {_MOST_ELEMENTS:,} elements"
        )
        advice = "run again with smaller constants, to learn why"
        huge = Diagnostic("unexplained", message, help=advice)
        return replace(result, warnings=(*result.warnings, huge))

    def work() -> Result:
        from riata.explaining.tla import explain_failure
        from riata.explaining.tla.footprints import footprints_of

        further = tuple(
            replace(
                other, explanation=explain_failure(model, other, seed=seed, with_suspects=False)
            )
            for other in result.further
        )
        explanation = explain_failure(model, result, seed=seed, with_suspects=with_suspects)
        footprints = explanation.footprints if explanation else None
        if result.trace and not explanation:
            footprints = footprints_of(model, result.trace, seed)
        return replace(result, explanation=explanation, further=further, footprints=footprints)

    try:
        call = DeepCall(work)
        if limits and (reason := _limit_reached(call, result, limits)):
            advice = "run again with more time or memory, to learn why"
            cut = Diagnostic("unexplained", "the run ended before this was explained", help=advice)
            return replace(result, stopped=reason, warnings=(*result.warnings, cut))
        return call.result()
    except KeyboardInterrupt:
        return replace(result, stopped=Stop.INTERRUPTED)
    except Exception as error:
        message = f"Riata failed to explain the verdict: {type(error).__name__}: {error}"
        fault = Diagnostic("internal", message, help="please report this", stage=Stage.INTERNAL)
        return replace(result, warnings=(*result.warnings, fault))


def _with_huge_value(trace: Trace) -> str | None:
    seen: set[int] = set()
    for name in trace.variables:
        pending = [step.state[name] for step in trace.steps if name in step.state]
        while pending:
            value = pending.pop()
            if isinstance(value, frozenset | tuple | Function) and id(value) not in seen:
                seen.add(id(value))
                parts = value.mapping.values() if isinstance(value, Function) else value
                if len(parts) > _MOST_ELEMENTS:
                    return name
                pending += parts
    return None


def _limit_reached(call: DeepCall[Result], result: Result, limits: Limits) -> Stop | None:
    """An explanation that is left behind ends by itself, since it has an allowance of work."""

    def progress() -> Progress:
        figures = result.distinct or 0, result.generated or 0, 0, result.depth or 0
        seconds = time.monotonic() - limits.started
        return Progress(result.engine or "", "explaining", *figures, seconds, resident_memory())

    limits.allow_at_least(_GRACE)
    return limits.watch(lambda: call.wait(TICK), progress, lambda: None)


def answer(work: Callable[[], Result]) -> Result:
    started = time.monotonic()
    try:
        result = work()
    except RiataError as error:
        result = Result(Verdict.ERROR, error=error.diagnostic)
    except RecursionError:
        result = Result(Verdict.ERROR, error=TOO_DEEP)
    except KeyboardInterrupt:
        result = Result(Verdict.UNKNOWN, stopped=Stop.INTERRUPTED)
    return replace(result, seconds=time.monotonic() - started)
