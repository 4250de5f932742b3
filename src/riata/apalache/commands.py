"""Carry out one of Apalache's commands, from its settings to its outcome."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from riata.apalache import tuning
from riata.apalache.loading import Spec
from riata.apalache.outcomes import OK, Outcome
from riata.apalache.settings import Settings, SettingsError
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.stack import DeepCall
from riata.semantics.library import Host

_CHECKED = "Checker reports no error up to computation length {}", "Checker has found an error"
_CLOSING_LINES = {
    "parse": ("Parsed successfully", "Parser has failed"),
    "typecheck": ("Type checker [OK]", "Type checker [FAILED]"),
    "check": _CHECKED,
    "simulate": _CHECKED,
    "test": ("No example found", "Found a violation of the postcondition. Check violation.tla."),
    "transpile": ("VMT constraints successfully generated at", "Failed to generate constraints"),
    "tracee": ("Trace successfully generated.", "Trace evaluation has found an error"),
}


def execute(
    command: str,
    settings: Settings,
    *,
    host: Host | None = None,
    log: Callable[[str], None] = lambda _line: None,
    timeout: float | None = None,
) -> Outcome:
    """For `test`, the settings name its three operators as `init`, `next` and `inv`."""
    outcome = Outcome()
    if command == "test":
        settings = replace(settings, length=1, no_deadlock=False)
    for note in tuning.notes(settings):
        log(note)

    def work() -> None:
        spec = Spec(settings, outcome.warnings.append)
        outcome.flat = spec.flat
        if command != "parse":
            outcome.typing = spec.typing
        if command == "transpile":
            from riata.apalache.vmt import transpile

            outcome.vmt = transpile(spec.model(), dialect=True)
        elif command == "tracee":
            from riata.apalache.tracee import evaluate_trace

            outcome.examples = (evaluate_trace(spec, settings, host or Host()),)
        elif command not in ("parse", "typecheck"):
            from riata.apalache.checking import check

            check(command, spec, settings, outcome, host or Host(), log, timeout)

    try:
        DeepCall(work).result()
    except RiataError as error:
        outcome.fail(error.diagnostic)
    except SettingsError as error:
        outcome.message = f"Configuration error: {error}"
        outcome.fail(Diagnostic("settings", str(error), stage=Stage.CONFIGURATION))
    success, failure = _CLOSING_LINES[command]
    if command == "test" and outcome.error:
        failure = _CHECKED[1]  # There is no violation to look at.
    closing = success.format(settings.length) if outcome.code == OK else failure
    outcome.message = outcome.message or closing
    return outcome
