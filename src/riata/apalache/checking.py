"""`check`, `simulate` and `test`: run the symbolic engine with Apalache's semantics."""

from __future__ import annotations

import random
from collections.abc import Callable

from riata.apalache.examples import Context, Example
from riata.apalache.loading import Spec
from riata.apalache.outcomes import COUNTEREXAMPLE, ERROR, Outcome
from riata.apalache.settings import Settings, SettingsError
from riata.apalache.tuning import Tuning
from riata.core.results import Progress, Stop, Verdict
from riata.core.text import duration
from riata.engines.common.options import Options
from riata.engines.symbolic import Failure, SymbolicOptions, SymbolicResult, solve
from riata.semantics.library import Host

_PROGRESS_SECONDS = 10.0


def check(
    command: str,
    spec: Spec,
    settings: Settings,
    outcome: Outcome,
    host: Host,
    log: Callable[[str], None],
    timeout: float | None,
) -> None:
    if settings.max_error > 1 and not settings.view:
        raise SettingsError(
            f"Option max-error = {settings.max_error} requires a view, as in --view=V"
        )
    tuning = Tuning.of(settings.tuning)
    simulates = command == "simulate" or tuning.simulates
    seed = tuning.seed
    if seed is None:
        seed = random.getrandbits(31) if simulates or command == "test" else 0
    options = Options(
        engine="symbolic",
        length=settings.length,
        max_errors=settings.max_error,
        seed=seed,
        timeout=timeout,
        on_print=host.print,
        on_progress=_progress_log(log),
    )
    symbolic = SymbolicOptions(
        semantics=spec.semantics,
        after_step=command == "test",
        runs=tuning.runs if simulates else None,
        examples=tuning.wants_examples,
        query_timeout=settings.timeout_smt or None,
        on_holds=lambda state, kind, piece: log(f"State {state}: {kind} invariant {piece} holds."),
        host=host,
    )
    model = spec.model()
    outcome.search = search = solve(model, options, symbolic)
    outcome.warnings += [each for each in search.result.warnings if each not in outcome.warnings]
    if search.result.verdict is Verdict.ERROR and search.result.error:
        outcome.fail(search.result.error)
        return
    context, given = context_of(spec), spec.given
    outcome.examples = tuple(
        Example(context, each.trace, {**given, **each.constants}) for each in search.examples
    )
    outcome.counterexamples = tuple(
        Example(context, each.trace, {**given, **each.constants}, _violated(each))
        for each in search.failures
    )
    _conclude(search, settings, outcome)


def _progress_log(log: Callable[[str], None]) -> Callable[[Progress], None]:
    due = _PROGRESS_SECONDS

    def update(progress: Progress) -> None:
        nonlocal due
        if progress.seconds >= due:
            due = progress.seconds + _PROGRESS_SECONDS
            state, seconds = max(0, progress.depth - 1), duration(progress.seconds)
            log(f"State {state}: working on {progress.subject}, {seconds} so far.")

    return update


def context_of(spec: Spec) -> Context:
    flat = spec.flat
    variables = tuple(variable.name for variable in flat.variables)
    types = {name: spec.type_of(name) for name in (*variables, *(c.name for c in flat.constants))}
    defined = tuple(name for name in flat.named if "!" not in name)
    return Context(flat.name, variables, types, defined, spec.original_names)


def _violated(failure: Failure) -> str | None:
    return None if failure.kind == "trace" else failure.property


def _conclude(search: SymbolicResult, settings: Settings, outcome: Outcome) -> None:
    result = search.result
    if result.verdict is Verdict.OK:
        outcome.checking_result = "ExecutionsTooShort" if search.too_short else "NoError"
    elif result.verdict is not Verdict.UNKNOWN:
        is_stuck = result.verdict in (Verdict.DEADLOCK, Verdict.ASSUMPTION)
        outcome.checking_result = "Deadlock" if is_stuck else "Error"
        outcome.code, outcome.failed_pass = COUNTEREXAMPLE, "BoundedChecker"
    elif result.error and not result.stopped:
        outcome.fail(result.error)
        outcome.message = f"Checker has no answer: {result.error.message}"
    elif result.stopped is Stop.SOLVER and settings.timeout_smt:
        # Apalache's exit code for this is 0, which a script reads as "no error".
        outcome.checking_result, outcome.code = "SmtTimeout", ERROR
        outcome.message = "Checker has no answer: a query took longer than --timeout-smt"
    else:
        is_interrupted = result.stopped is Stop.INTERRUPTED
        outcome.checking_result = "Interrupted" if is_interrupted else "RuntimeError"
        outcome.code = ERROR if is_interrupted else COUNTEREXAMPLE
        outcome.message = f"Checker has no answer: the search ended early ({result.stopped})"
