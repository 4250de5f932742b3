"""`riata explore`."""

from __future__ import annotations

import random
import sys

import click

from riata.cli import parameters
from riata.cli.outcome import cannot_write, fail, refuse
from riata.cli.streams import write_aside
from riata.core.diagnostics import RiataError
from riata.views.screen import Screen


@click.command()
@parameters.spec_argument
@parameters.config_option
@parameters.lib_option
@parameters.const_option
@parameters.init_option
@parameters.next_option
@click.option(
    "--from",
    "start",
    metavar="FILE",
    callback=parameters.input_file,
    help="Begin at the end of this trace.",
)
@click.option("--seed", metavar="N", type=int, help="Make random steps repeatable.")
@click.option("--allow-exec", is_flag=True, help="Let the spec run programs (IOUtils).")
def explore(
    spec: str,
    config: str | None,
    lib: tuple[str, ...],
    constants: dict[str, str] | None,
    init: str | None,
    next: str | None,
    start: str | None,
    seed: int | None,
    allow_exec: bool,
) -> int:
    """Step through a spec: choose an action, go back, or ask why one is disabled."""
    from riata.api.evaluating import Scope
    from riata.api.models import loader
    from riata.api.walking import Walk
    from riata.cli.exploring import Session
    from riata.cli.prompts import converse
    from riata.cli.runs import refuse_clashes
    from riata.engines.common.options import Options
    from riata.views.progress import ProgressView

    refuse_clashes(spec, {"config": config})
    printer = ProgressView(write_aside, Screen.of(sys.stderr)).print
    seed = random.getrandbits(48) if seed is None else seed
    options = Options(allow_exec=allow_exec, seed=seed, on_print=printer)
    try:
        scope = Scope.of(spec, config, lib, constants, options)
        model = loader(spec, config=config, lib=lib, constants=constants, init=init, next=next)()
        walk = Walk(model, options)
    except RiataError as error:
        return fail(error.diagnostic)
    try:
        walk.steps += scope.read(start, model).steps if start else ()
    except RiataError as error:
        return refuse(error.diagnostic)
    session = Session(walk, scope)
    try:
        session.begin()
        return converse(session.prompt, session.answer)
    except OSError as error:
        return cannot_write("the output", error)
