"""`riata validate`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from riata.api.answers import answer
from riata.cli import parameters
from riata.cli.outcome import USAGE, cannot_write, deliver, write_report, write_trace
from riata.core.results import Result, Verdict
from riata.views.result import explanations_of
from riata.views.screen import Screen

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _names_option(*declarations: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(
        *declarations, metavar="A,B", multiple=True, callback=parameters.names, help=help
    )


def _logs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    seen: set[Path] = set()
    for log in given:
        parameters.input_file(context, option, log)
        if (path := Path(log).resolve()) in seen:
            raise click.BadParameter(f"{log!r} is given twice")
        seen.add(path)
    return list(given)


@click.command()
@parameters.spec_argument
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, callback=_logs)
@parameters.config_option
@parameters.const_option
@parameters.lib_option
@parameters.init_option
@parameters.next_option
@_names_option("--inv", "invariants", help="Also check these invariants in every state.")
@_names_option("--hidden", help="Actions that may take steps without an event.")
@_names_option("--stuttering", help="Events that are no action, and change no variable.")
@click.option("--null", metavar="NAME", help="The string or model value that null stands for.")
@click.option(
    "--max-hidden",
    metavar="N",
    type=click.IntRange(1),
    help="Try at most N hidden steps before each event.  [default: 10]",
)
@click.option(
    "--max-states",
    metavar="N",
    type=click.IntRange(1),
    help="Keep at most N possible states at each event.  [default: 100000]",
)
@click.option(
    "--engine",
    type=click.Choice(["auto", "interpreted", "compiled"]),
    default="auto",
    help="By default, the spec is compiled if the log is long.",
)
@parameters.timeout_option
@click.option(
    "--trace",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=parameters.output_file,
    help="Write a behaviour for the last events to this file as ITF, accepted or not.",
)
@parameters.report_option
@parameters.diagram_option
@parameters.full_option
@parameters.json_option
def validate(
    spec: str,
    logs: list[str],
    engine: str,
    timeout: float | None,
    trace: Path | None,
    report: Path | None,
    diagram: Path | None,
    full: bool,
    as_json: bool,
    **options: Any,
) -> int:
    """Say whether a log is a behaviour of a spec.

    LOG has one event a line, or is - for standard input. Each key is optional:

    \b
      {"action": "Acquire", "args": ["a"], "state": {"owner": "a"}}

    Give one LOG for each process that wrote its own. An event's "clock" orders it among the events
    of the other logs.

    Exits with 0 if it is, 12 if it is not, 3 if a limit left that open, and 2 if the log is empty
    or cannot be read.
    """
    from riata.validation.events import BAD_LOG
    from riata.validation.outcomes import render_validation, validation_document
    from riata.validation.spec import Spec

    for output in filter(None, (trace, report, diagram)):
        if output.resolve() in [Path(log).resolve() for log in logs]:
            raise click.UsageError(f"{str(output)!r} is the log, and would be overwritten")
    given = {name: value for name, value in options.items() if value is not None}

    def work() -> Result:
        return answer(lambda: Spec(spec, **given).validate(*logs, timeout=timeout, engine=engine))

    def present(result: Result, as_json: bool) -> str:
        if as_json:
            return json.dumps(validation_document(result)) + "\n"
        return render_validation(result, Screen.of(sys.stdout), full)

    result, code = deliver(work, as_json, present)
    if result.error and result.error.code == BAD_LOG:
        return USAGE
    if trace and result.trace:
        code = write_trace(trace, result.trace) or code
    if report and result.verdict is not Verdict.OK and (explanations := explanations_of(result)):
        code = write_report(report, Path(spec).name, explanations) or code
    if diagram and result.trace:
        code = _draw(diagram, result) or code
    return code


def _draw(path: Path, result: Result) -> int:
    from riata.cli.commands.diagram import write_diagram

    heading = result.error.message.partition(": ")[0] if result.error else "the log is accepted"
    try:
        write_diagram(result, path, heading[0].upper() + heading[1:])
    except OSError as error:
        return cannot_write(repr(str(path)), error)
    return 0
