"""Hand a result to the user: as text or JSON, as files, and as an exit code.

Every command imports this, so what only some of them need is imported where it is used.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from riata.cli.streams import write_aside, write_output
from riata.core.atomic import write_atomically
from riata.core.diagnostics import TOO_DEEP, Diagnostic, Stage
from riata.core.stack import DeepCall
from riata.views.screen import Screen

if TYPE_CHECKING:
    from riata.core.explanations import Explanation
    from riata.core.results import Result
    from riata.core.samples import Run
    from riata.core.trace import Trace
    from riata.views.coverage.summary import NamedRun

USAGE = 2
_VERDICT_CODES = {
    "ok": 0,
    "unknown": 3,
    "assumption": 10,
    "deadlock": 11,
    "violation": 12,
    "liveness": 13,
}
_ERROR_CODES = {
    Stage.INTERNAL: 70,
    Stage.EVALUATION: 75,
    Stage.TYPES: 120,
    Stage.SYNTAX: 150,
    Stage.CONFIGURATION: 151,
}


def exit_code(result: Result) -> int:
    if result.verdict.value == "error":
        return _ERROR_CODES[result.error.stage if result.error else Stage.INTERNAL]
    return _VERDICT_CODES[result.verdict.value]


def deliver(
    work: Callable[[], Result], as_json: bool, present: Callable[[Result, bool], str] | None = None
) -> tuple[Result, int]:
    """Do the work and show what came of it. Return that, and the exit code."""
    from riata.core.results import Result, Verdict

    try:
        result = work()
        # A value can be nested as deeply as the evaluator can recurse.
        lay_out = partial(present or present_result, result, as_json)
        try:
            shown = DeepCall(lay_out).result()
        except KeyboardInterrupt:  # It was meant for the search. A second one is obeyed.
            shown = DeepCall(lay_out).result()
    except Exception as error:
        result = Result(Verdict.ERROR, error=unexpected(error))
        shown = present_result(result, as_json)
    code = exit_code(result)
    try:
        write_output(shown)
    except OSError as error:
        code = cannot_write("the result", error)
    return result, code


def fail(diagnostic: Diagnostic, as_json: bool = False) -> int:
    """Show an error as a result, and return its exit code."""
    from riata.core.results import Result, Verdict

    return deliver(lambda: Result(Verdict.ERROR, error=diagnostic), as_json)[1]


def write_trace(path: Path, trace: Trace) -> int:
    """Return 0, or the exit code of a failure."""
    import json

    from riata.formats.itf import encode_trace

    return _write(path, lambda: json.dumps(encode_trace(trace)) + "\n")


def write_report(
    path: Path,
    title: str,
    explanations: Sequence[Explanation],
    coverage: Run | Sequence[NamedRun] | None = None,
) -> int:
    """Return 0, or the exit code of a failure."""
    from riata.views.report.page import report

    if coverage is None:
        return _write(path, lambda: report(title, explanations))
    from riata.views.coverage.panel import panel, panel_data
    from riata.views.coverage.summary import NamedRun

    shown = coverage if isinstance(coverage, Sequence) else [NamedRun(title, coverage)]
    return _write(path, lambda: report(title, explanations, panel(panel_data(shown))))


def _write(path: Path, content: Callable[[], str]) -> int:
    try:
        write_atomically(path, DeepCall(content).result())
    except OSError as error:
        return cannot_write(repr(str(path)), error)
    except Exception as error:
        return refuse(unexpected(error))
    return 0


def refuse(diagnostic: Diagnostic) -> int:
    """Show why a trace file could not be used, and return the exit code."""
    _show_aside(diagnostic, warning=False)
    return _ERROR_CODES[Stage.INTERNAL] if diagnostic.stage is Stage.INTERNAL else USAGE


def warn(diagnostic: Diagnostic) -> None:
    _show_aside(diagnostic, warning=True)


def _show_aside(diagnostic: Diagnostic, warning: bool) -> None:
    from riata.views.diagnostic import diagnostic_lines

    lines = diagnostic_lines(diagnostic, Screen.of(sys.stderr), warning=warning)
    write_aside("".join(f"{line}\n" for line in lines))


def present_result(
    result: Result, as_json: bool, tested: str | None = None, full: bool = True
) -> str:
    if as_json:
        import json

        from riata.views.document import document

        return json.dumps(document(result)) + "\n"
    from riata.views.result import render

    return render(result, Screen.of(sys.stdout), tested, full)


def cannot_write(what: str, error: OSError) -> int:
    write_aside(f"Error: cannot write {what}: {error.strerror}\n")
    return USAGE


def unexpected(error: Exception) -> Diagnostic:
    import traceback

    if isinstance(error, RecursionError):
        return TOO_DEEP
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    return Diagnostic(
        "internal",
        f"Riata failed: {type(error).__name__}: {error}".removesuffix(": "),
        notes=(f"raised in {frame.f_globals.get('__name__')}, line {line}",),
        help="this is a fault in Riata, not in the spec; please report it, with the spec",
        stage=Stage.INTERNAL,
    )
