"""What the commands that run a model share: their options, and how they hand over the result."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from riata.cli import parameters, streams
from riata.cli.outcome import (
    USAGE,
    cannot_write,
    deliver,
    present_result,
    write_report,
    write_trace,
)
from riata.core.results import Result
from riata.engines.common.options import ENGINES
from riata.views.progress import ProgressView
from riata.views.screen import Screen

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _together(*decorators: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


model_options = _together(
    parameters.spec_argument,
    parameters.config_option,
    parameters.lib_option,
    parameters.const_option,
    parameters.init_option,
    parameters.next_option,
    click.option(
        "--cinit",
        metavar="NAME",
        callback=parameters.name,
        help="A predicate that gives the constants their values (symbolic engine).",
    ),
    click.option(
        "--inv",
        "invariants",
        metavar="A,B|EXPR",
        multiple=True,
        callback=parameters.formulas,
        help="Check these invariants, in place of the cfg's invariants and properties.",
    ),
    click.option(
        "--temporal",
        "properties",
        metavar="P,Q|EXPR",
        multiple=True,
        callback=parameters.formulas,
        help="Check these properties, in place of the cfg's invariants and properties.",
    ),
    click.option(
        "--reach",
        metavar="EXPR",
        callback=parameters.name,
        help="Show a way to a state in which this holds, in place of all other checks.",
    ),
    click.option(
        "--no-deadlock",
        "check_deadlock",
        is_flag=True,
        callback=lambda _context, _option, given: False if given else None,
        help="Allow states that have no successor.",
    ),
)
engine_options = _together(
    click.option(
        "--engine",
        default="auto",
        metavar="|".join(ENGINES),
        callback=parameters.engine,
        help="auto interprets a small model, and compiles any other.  [default: auto]",
    ),
    click.option(
        "--workers",
        metavar="N|auto",
        callback=parameters.workers,
        help="Threads for the compiled engine.  [default: auto, one for each core]",
    ),
    click.option(
        "--memory",
        metavar="SIZE",
        callback=parameters.memory,
        help="The most memory to use, such as 500M or 4G; by default most of what is allowed.",
    ),
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=float,
        callback=parameters.seconds,
        help="Stop the search after this long.",
    ),
    click.option("--allow-exec", is_flag=True, help="Let the spec run programs (IOUtils)."),
    parameters.allow_write_option,
)
output_options = _together(
    click.option(
        "--trace",
        metavar="FILE",
        type=click.Path(readable=False, path_type=Path),
        callback=parameters.output_file,
        help="Write the counterexample, if there is one, to this file as ITF.",
    ),
    parameters.report_option,
    parameters.diagram_option,
    parameters.full_option,
    parameters.json_option,
)


def run_model(
    function: Callable[..., Result],
    spec: str,
    *,
    trace: Path | None,
    report: Path | None,
    diagram: Path | None,
    as_json: bool,
    full: bool,
    tested: str | None = None,
    **options: Any,
) -> int:
    """Call a function of the API with live progress, write its outputs, and give the code."""
    options = {name: given for name, given in options.items() if given is not None}

    refuse_clashes(spec, options)

    def work() -> Result:
        view = ProgressView(streams.write_aside, Screen.of(sys.stderr))
        with view, redirect_stdout(sys.stderr):  # Libraries such as Ray print their own notices.
            return function(spec, on_progress=view.update, on_print=view.print, **options)

    result, code = deliver(work, as_json, partial(present_result, tested=tested, full=full))
    if any(warning.code == "graph-unwritten" for warning in result.warnings):
        code = code or USAGE
    if trace and result.trace:
        code = write_trace(trace, result.trace) or code
    if report:
        code = _write_report(report, Path(spec).name, result) or code
    if diagram and result.trace:
        from riata.cli.commands.diagram import write_diagram

        try:
            write_diagram(result, diagram)
        except OSError as error:
            code = cannot_write(repr(str(diagram)), error)
    return code


def refuse_clashes(spec: str, options: dict[str, Any]) -> None:
    if spec.endswith(".launch") and options.get("config"):
        raise click.UsageError("a Toolbox model takes no --config")
    for name, flag in (("invariants", "inv"), ("properties", "temporal"), ("inductive",) * 2):
        if options.get("reach") and options.get(name):
            raise click.UsageError(f"--reach cannot be used with --{flag}")


def _write_report(path: Path, title: str, result: Result) -> int:
    """A result with nothing to explain and no coverage has no report."""
    from riata.views.result import explanations_of

    explanations = explanations_of(result)
    if result.simulation and result.simulation.samples:
        from riata.core.samples import Run

        return write_report(path, title, explanations, Run(result.simulation.samples))
    return write_report(path, title, explanations) if explanations else 0
