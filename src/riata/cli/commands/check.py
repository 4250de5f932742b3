"""`riata check`."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from riata.api import checking
from riata.cli import parameters, runs


@click.command()
@runs.model_options
@runs.engine_options
@click.option(
    "--length",
    metavar="N",
    type=click.IntRange(0),
    help="Explore only behaviours of at most N steps.  [symbolic default: 10]",
)
@click.option(
    "--max-error",
    "max_errors",
    metavar="N",
    type=click.IntRange(1),
    default=1,
    help="Go on until there are N counterexamples.",
)
@click.option(
    "--view",
    metavar="NAME",
    callback=parameters.name,
    help="In place of the cfg's VIEW. The symbolic engine tells counterexamples apart by it.",
)
@click.option(
    "--inductive",
    metavar="NAME|EXPR",
    callback=parameters.name,
    help="Prove this invariant by induction, and that it implies those of --inv.",
)
@click.option("--seed", metavar="N", type=int, help="Make RandomElement and its kin repeatable.")
@click.option(
    "--sweep",
    metavar="NAME=SET",
    multiple=True,
    callback=parameters.assignments,
    help="Check once for each value of a constant, as in N=1..4. May be repeated.",
)
@click.option(
    "--scratch",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
    help="Keep the states that outgrow --memory here.  [default: a temporary folder on disk]",
)
@click.option(
    "--checkpoint",
    metavar="DIR",
    type=click.Path(readable=False),
    callback=parameters.input_file,
    help="Save the search in this folder, and resume it if it is saved there.",
)
@click.option(
    "--checkpoint-every",
    metavar="SECONDS",
    type=float,
    callback=parameters.seconds,
    help="The time between checkpoints.  [default: 300]",
)
@click.option(
    "--ray",
    metavar="ADDRESS",
    callback=parameters.name,
    help="Search on the Ray cluster at HOST:PORT; `local` starts one on this machine.",
)
@runs.output_options
@click.option(
    "--graph",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=parameters.output_file,
    help="Write the states and the steps between them to this file, for Graphviz.",
)
@click.option(
    "--dump",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the compiled engine's lowered model, and its C, to this folder.",
)
@click.option(
    "--junit",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=parameters.output_file,
    help="Write the results of a folder or a sweep to this file, as JUnit's XML.",
)
def check(spec: str, sweep: dict[str, str] | None, junit: Path | None, **options: Any) -> int:
    """Explore every reachable state of a model, or of each model in a folder.

    Exits with 0 if there is no error, 3 if a limit ended the run, 10 to 13 if an assumption,
    deadlock, safety or liveness check fails, and 75, 150 or 151 if the spec cannot be
    evaluated, parsed or configured.
    """
    for name in ("cinit", "inductive"):
        if options[name] and options["engine"] not in ("auto", "symbolic"):
            raise click.UsageError(f"--{name} needs --engine symbolic")
    if options["inductive"] and options["length"] is not None:
        raise click.UsageError(
            "--inductive proves behaviours of any length, so it takes no --length"
        )
    if options["graph"] and (
        options["engine"] == "symbolic" or options["cinit"] or options["inductive"]
    ):
        raise click.UsageError("--graph cannot be used with the symbolic engine")
    for name in ("dump", "checkpoint", "ray"):
        if options[name] and (
            options["engine"] not in ("auto", "compiled")
            or options["cinit"]
            or options["inductive"]
        ):
            raise click.UsageError(f"--{name} needs the compiled engine")
    if options["checkpoint_every"] and not options["checkpoint"]:
        raise click.UsageError("--checkpoint-every needs --checkpoint")
    is_folder = os.path.isdir(spec) and not os.path.isfile(f"{spec}.tla")
    if is_folder or sweep:
        return _several(spec, is_folder, sweep, junit, options)
    if junit:
        raise click.UsageError("--junit needs a folder, or --sweep")
    return runs.run_model(checking.check, spec, **options)


def _several(
    spec: str,
    is_folder: bool,
    sweep: dict[str, str] | None,
    junit: Path | None,
    options: dict[str, Any],
) -> int:
    from riata.api import batches
    from riata.cli.batches import run_batch

    runs.refuse_clashes(spec, options)
    for name in (
        "trace",
        "report",
        "diagram",
        "graph",
        "dump",
        "checkpoint",
        "full",
        *["config"] * is_folder,
    ):
        if options.pop(name):
            raise click.UsageError(f"--{name} is for one model, not for a folder or a sweep")
    if sweep and is_folder:
        raise click.UsageError("--sweep is for one spec, not for a folder")
    plan = partial(batches.sweep, spec, sweep) if sweep else partial(batches.check_folder, spec)
    return run_batch(plan, spec, options.pop("as_json"), junit, **options)
