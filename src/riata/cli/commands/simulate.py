"""`riata simulate`."""

from __future__ import annotations

import json
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import click

from riata.api import simulating
from riata.cli import parameters, runs
from riata.cli.outcome import cannot_write
from riata.core.atomic import try_writing, write_atomically
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.trace import Trace
from riata.engines.simulation.settings import DEFAULT_RUNS, MAX_LENGTH, MAX_NUMBER, clash_among
from riata.formats.itf import encode_trace

_FLAGS = {
    "on_behaviour": "--save",
    "on_sample": "--live",
    "symbolic": "--engine symbolic",
    "interpreted": "--engine interpreted",
}


@click.command()
@runs.model_options
@runs.engine_options
@click.option(
    "--length",
    metavar="N",
    type=click.IntRange(0, MAX_LENGTH),
    help="End each behaviour after N steps.  [default: 100]",
)
@click.option(
    "--max-run",
    metavar="N",
    type=click.IntRange(1, MAX_NUMBER),
    help=f"Take N behaviours.  [default: {DEFAULT_RUNS:,}; no limit with --timeout or --live]",
)
@click.option("--seed", metavar="N", type=int, help="Repeat the run that printed this seed.")
@click.option(
    "--start",
    metavar="N",
    type=click.IntRange(0, MAX_NUMBER),
    default=0,
    help="Begin with behaviour number N.",
)
@click.option("--guided", is_flag=True, help="Steer towards rare actions and rare values.")
@click.option("--no-shrink", is_flag=True, help="Show a failing behaviour as it was found.")
@click.option("--no-coverage", is_flag=True, help="Keep no statistics, which is a little quicker.")
@click.option(
    "--stats",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=parameters.output_file,
    help="Append the statistics to this file, as lines of JSON.",
)
@click.option("--live", is_flag=True, help="Show the coverage in a browser as the run goes on.")
@click.option(
    "--save",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each behaviour that passes to DIR/N.itf.json. Needs --max-run.",
)
@click.option(
    "--ray",
    metavar="ADDRESS",
    callback=parameters.name,
    help="Take the behaviours on this Ray cluster.",
)
@runs.output_options
def simulate(
    spec: str, no_shrink: bool, no_coverage: bool, live: bool, save: Path | None, **options: Any
) -> int:
    """Check random behaviours of a model, and say what they covered.

    Exits with 0 if there is no error, also at the end of a --timeout that has no --max-run; with 3
    if a limit ended the run; and otherwise as `riata check` does.
    """
    given = {**options, "on_behaviour": save, "on_sample": live, "no-coverage": no_coverage}
    if clash := clash_among({options["engine"], *filter(given.get, given)}):
        first, second = (_FLAGS.get(name, f"--{name}") for name in clash)
        raise click.UsageError(f"{first} cannot be used with {second}")
    if options["cinit"] and options["engine"] != "symbolic":
        raise click.UsageError("--cinit needs --engine symbolic")
    if save and not options["max_run"]:
        raise click.UsageError("--save needs --max-run, to say how many files to write")
    options |= {"shrink": not no_shrink, "coverage": not no_coverage}
    if save:
        options["on_behaviour"] = _saver(save, options["start"])
    return _live(spec, options) if live else runs.run_model(simulating.simulate, spec, **options)


def _live(spec: str, options: dict[str, Any]) -> int:
    from riata.cli.live import live_page
    from riata.core.samples import Run

    run = Run()
    options["on_sample"] = run.add
    if options["max_run"] is None and options["timeout"] is None:
        options["max_run"] = MAX_NUMBER
    try:
        with live_page(Path(spec).name, run) as page:
            return runs.run_model(
                lambda path, **given: page.conclude(simulating.simulate(path, **given)),
                spec,
                **options,
            )
    except OSError as error:
        return cannot_write("the live page", error)


def _saver(folder: Path, start: int) -> Callable[[Trace], None]:
    paths = (folder / f"{number}.itf.json" for number in count(start))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try_writing(folder / f"{start}.itf.json")
    except OSError as error:
        message = f"cannot write in {str(folder)!r}: {error.strerror}"
        raise click.BadParameter(message, param_hint="'--save'") from None

    def save(trace: Trace) -> None:
        path = next(paths)
        try:
            write_atomically(path, json.dumps(encode_trace(trace)) + "\n")
        except OSError as error:
            message = f"cannot write {str(path)!r}: {error.strerror}"
            raise RiataError(Diagnostic("unsaved", message, stage=Stage.INTERNAL)) from None

    return save
