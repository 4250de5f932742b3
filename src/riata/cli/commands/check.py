"""`riata check`."""

from __future__ import annotations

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
    metavar="NAME",
    callback=parameters.name,
    help="Prove this invariant by induction, and that it implies those of --inv.",
)
@click.option("--seed", metavar="N", type=int, help="Make RandomElement and its kin repeatable.")
@runs.output_options
def check(spec: str, **options: Any) -> int:
    """Explore every reachable state of a model.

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
    return runs.run_model(checking.check, spec, **options)
