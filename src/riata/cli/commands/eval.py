"""`riata eval`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from riata.cli import parameters
from riata.cli.outcome import cannot_write, fail, refuse
from riata.cli.streams import write_aside, write_output
from riata.core.diagnostics import RiataError
from riata.views.screen import Screen

if TYPE_CHECKING:
    from riata.api.evaluating import Scope


# An expression may begin with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("expression", metavar="[EXPR]", required=False)
@click.option(
    "--spec",
    metavar="SPEC.tla",
    callback=parameters.input_file,
    help="Use this module's definitions, and the constants of its cfg.",
)
@parameters.config_option
@parameters.lib_option
@parameters.const_option
@click.option(
    "--trace",
    metavar="FILE",
    callback=parameters.input_file,
    help="Read the variables in a state of this trace.",
)
@click.option(
    "--step",
    metavar="N",
    type=click.IntRange(0),
    help="The number of that state, from 0.  [default: the last]",
)
@parameters.timeout_option
@click.option("--allow-exec", is_flag=True, help="Let the expression run programs (IOUtils).")
@parameters.allow_write_option
@click.option("--seed", metavar="N", type=int, help="Make RandomElement and its kin repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print the value as ITF.")
def eval(expression: str | None, as_json: bool, **given: Any) -> int:
    """Print the value of an expression. Without one, start a REPL.

    Exits with 75 if the expression has no value, and with 150 if it cannot be parsed.
    """
    for option, needed in (("config", "spec"), ("step", "trace")):
        if given[option] is not None and given[needed] is None:
            raise click.UsageError(f"--{option} needs --{needed}")
    if expression is None and as_json:
        raise click.UsageError("--json needs an expression")
    if expression is not None and expression.startswith("--") and expression[2:3].isalpha():
        raise click.NoSuchOption(expression)
    try:
        scope = _scope(**given)
    except RiataError as error:
        return refuse(error.diagnostic)
    if expression is None:
        from riata.cli.repl import run_repl

        return run_repl(scope)
    try:
        write_output(_shown(scope, expression, as_json))
    except RiataError as error:
        return fail(error.diagnostic, as_json)
    except OSError as error:
        return cannot_write("the value", error)
    return 0


def _scope(
    spec: str | None,
    config: str | None,
    lib: tuple[str, ...],
    constants: dict[str, str] | None,
    trace: str | None,
    step: int | None,
    allow_write: tuple[Path, ...],
    **given: Any,
) -> Scope:
    from riata.api.evaluating import Scope
    from riata.engines.common.options import Options
    from riata.views.progress import ProgressView

    options = Options(on_print=ProgressView(write_aside, Screen.of(sys.stderr)).print, **given)
    try:
        scope = Scope.of(spec, config, lib, constants, options)
        scope.writable = allow_write
        if trace:
            scope.enter(scope.read(trace), step)
    except ValueError as error:
        raise click.UsageError(f"--{error}") from None
    return scope


def _shown(scope: Scope, expression: str, as_json: bool) -> str:
    from riata.core.stack import DeepCall
    from riata.formats.itf import encode_value
    from riata.views.values import value_text

    value = scope.value(expression)
    if as_json:
        found = DeepCall(lambda: json.dumps({"result": "ok", "value": encode_value(value)}))
    else:
        found = DeepCall(lambda: value_text(value, Screen.of(sys.stdout)))
    return found.result() + "\n"
