"""Turn whatever becomes of a run into a `Result`, with its explanation."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from riata.core.diagnostics import TOO_DEEP, Diagnostic, RiataError, Stage
from riata.core.results import Result, Stop, Verdict
from riata.core.stack import DeepCall

if TYPE_CHECKING:
    from riata.core.ir import Model


def explained(model: Model, result: Result, seed: int) -> Result:
    """The verdict may have taken hours, so it is kept whatever becomes of its explanation."""
    if result.verdict in (Verdict.OK, Verdict.UNKNOWN):
        return result

    def work() -> Result:
        from riata.explaining.tla import explain_failure
        from riata.explaining.tla.footprints import footprints_of

        further = tuple(
            replace(other, explanation=explain_failure(model, other, seed=seed))
            for other in result.further
        )
        explanation = explain_failure(model, result, seed=seed)
        footprints = explanation.footprints if explanation else None
        if result.trace and not explanation:
            footprints = footprints_of(model, result.trace, seed)
        return replace(result, explanation=explanation, further=further, footprints=footprints)

    try:
        return DeepCall(work).result()
    except KeyboardInterrupt:
        return replace(result, stopped=Stop.INTERRUPTED)
    except Exception as error:
        message = f"Riata failed to explain the verdict: {type(error).__name__}: {error}"
        fault = Diagnostic("internal", message, help="please report this", stage=Stage.INTERNAL)
        return replace(result, warnings=(*result.warnings, fault))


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
