"""Run one command, and say and write what Apalache would."""

from __future__ import annotations

import os
import shlex
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from riata import __version__
from riata.apalache import VERSION
from riata.apalache.commands import execute
from riata.apalache.loading import check_format
from riata.apalache.outcomes import ERROR, OK, Outcome, location
from riata.apalache.settings import Settings, SettingsError
from riata.cli.apalache.folder import Folder
from riata.core.atomic import try_writing, write_atomically
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.results import Verdict
from riata.core.stack import DeepCall
from riata.semantics.library import Host
from riata.views.diagnostic import diagnostic_lines

if TYPE_CHECKING:
    from riata.engines.symbolic import Failure, SymbolicResult


def run(command: str, settings: Settings, arguments: list[str]) -> int:
    """Raises `SettingsError`, and `OSError` if a file cannot be written."""
    output = settings.output if command in ("parse", "typecheck") else None
    _check_paths(settings, output)
    folder = Folder(settings, command)
    folder.log(f"Output directory: {folder.path}")
    folder.write("run.txt", f"{shlex.join(arguments)}\n")
    folder.log(f"# APALACHE version: {VERSION} | build: riata-{__version__}")
    started = time.monotonic()
    try:
        if command == "server":
            code = _serve(settings, folder)
        elif command == "config":
            folder.log("Riata sends no statistics.\nConfiguration complete")
            code = OK
        else:
            _mention_config(command, settings, folder)
            outcome = execute(command, settings, host=Host(print=folder.log), log=folder.log)
            code = DeepCall(lambda: _report(command, outcome, output, folder)).result()
    except RiataError as error:
        _show(error.diagnostic, folder)
        code = ERROR
    folder.log(f"Total time: {time.monotonic() - started:.3f} sec")
    return code


def _check_paths(settings: Settings, output: Path | None) -> None:
    if isinstance(settings.source, Path):
        check_format(settings.source)
    if output:
        from riata.apalache.flat import name_problem

        if problem := name_problem(output):
            raise SettingsError(f"--output: {problem}")
        try:
            try_writing(output)
        except OSError as error:
            raise SettingsError(f"--output: cannot write {output}: {error.strerror}") from None


def _mention_config(command: str, settings: Settings, folder: Folder) -> None:
    source = settings.source
    config = source.with_suffix(".cfg") if isinstance(source, Path) else None
    if (
        command in ("check", "simulate")
        and config
        and not settings.config
        and os.path.exists(config)
    ):
        folder.log(f"Note: {config} is read only if you pass --config={config}")


def _serve(settings: Settings, folder: Folder) -> int:
    from riata.apalache.servers import serve

    def announce(_host: str, port: int) -> None:
        folder.log(f"The Apalache server is running on port {port}. Press Ctrl-C to stop.")

    serve(settings.server_type, port=settings.port, announce=announce)
    folder.log("Server terminated")
    return OK


def _show(diagnostic: Diagnostic, folder: Folder, *, warning: bool = False) -> None:
    if diagnostic.stage is Stage.TYPES and diagnostic.span and not warning:
        folder.log(f"[{location(diagnostic.span)}]: {diagnostic.message}")
    alone = replace(diagnostic, further=())
    folder.log("\n".join(diagnostic_lines(alone, folder.screen, warning=warning)))
    for other in diagnostic.further:
        _show(other, folder, warning=warning)


def _report(command: str, outcome: Outcome, output: Path | None, folder: Folder) -> int:
    if output and outcome.flat and outcome.code == OK:
        from riata.apalache.flat import spare_sources, written

        spare_sources(outcome.flat, output)
        write_atomically(output, written(outcome.module(), output))
    for warning in outcome.warnings:
        _show(warning, folder, warning=True)
    if outcome.error and outcome.error.code != "settings":
        _show(outcome.error, folder)
    first = int(command == "simulate" or len(outcome.examples) > 1)
    for number, example in enumerate(outcome.examples, first):
        folder.write_example(example, "example", number)
    if outcome.checking_result:
        _report_search(outcome, folder)
    folder.log(outcome.message)
    if outcome.vmt:
        folder.log(str(folder.write("output.vmt", outcome.vmt)))
    if command == "parse" and (flat := outcome.flat):
        count = sum(map(len, (flat.constants, flat.variables, flat.named, flat.assumptions)))
        folder.log(f"Root module: {flat.name} with {count} declarations.")
    return outcome.code


def _report_search(outcome: Outcome, folder: Folder) -> None:
    search = outcome.search
    assert search
    folder.write("log0.smt", ";; Riata keeps no log of its queries.\n")
    folder.log(f"Encoding took {search.encoding:.3f} sec and solving {search.solving:.3f} sec.")
    errors = 0
    for failure, example in zip(search.failures, outcome.counterexamples, strict=True):
        is_deadlock = failure.verdict in (Verdict.DEADLOCK, Verdict.ASSUMPTION)
        errors += not is_deadlock
        folder.write_example(example, "violation", 0 if is_deadlock else errors)
        folder.log("Found a deadlock." if is_deadlock else _violation(failure))
    if any(failure.trace for failure in search.failures):
        _explain(search, folder)
    elif search.failures:
        folder.log("There is no initial state: Init, --cinit and the ASSUMEs cannot all hold.")
    if errors:
        folder.log(f"Found {errors} error(s)")
    if outcome.checking_result == "ExecutionsTooShort":
        folder.log("All executions are shorter than the provided bound.")
    if search.result.extent:
        from riata.views.closing import closing_lines

        seconds = search.encoding + search.solving
        folder.log("\n".join(closing_lines(replace(search.result, seconds=seconds), folder.screen)))
    folder.log(f"The outcome is: {outcome.checking_result}")


def _violation(failure: Failure) -> str:
    """Apalache turns a temporal property into an invariant, which fails where the loop closes."""
    trace = failure.trace
    state = len(trace.steps) - (trace.loop is None) if trace else 0
    kind = failure.kind if failure.kind in ("action", "trace") else "state"
    return f"State {state - (kind == 'action')}: {kind} invariant {failure.piece or 0} violated."


def _explain(search: SymbolicResult, folder: Folder) -> None:
    from riata.api.solving import explained_failures
    from riata.views.report.page import report
    from riata.views.result import explanations_of, render

    result = replace(explained_failures(search), warnings=())
    folder.log("\n" + render(result, folder.screen))
    if explanations := explanations_of(result):
        page = folder.write("report.html", report(folder.path.parent.name, explanations))
        folder.log(f"The trace is explained in: {page}")
