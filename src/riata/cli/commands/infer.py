"""`riata infer`."""

from __future__ import annotations

from typing import Any

import click

from riata.api import inferring
from riata.cli import parameters, runs


@click.command()
@parameters.spec_argument
@parameters.config_option
@parameters.lib_option
@parameters.const_option
@parameters.init_option
@parameters.next_option
@click.option(
    "--inv",
    "invariants",
    metavar="A,B|EXPR",
    multiple=True,
    callback=parameters.formulas,
    help="Prove these invariants, in place of the cfg's.",
)
@click.option(
    "--lemma",
    "lemmas",
    metavar="A,B|EXPR",
    multiple=True,
    callback=parameters.formulas,
    help="Prove this as well, and use it in the proof. May be repeated.",
)
@click.option(
    "--predicate",
    "predicates",
    metavar="A,B|EXPR",
    multiple=True,
    callback=parameters.formulas,
    help="Also build lemmas from the parts of this formula. May be repeated.",
)
@click.option(
    "--memory",
    metavar="SIZE",
    callback=parameters.memory,
    help="Stop at this much memory, such as 500M or 4G; by default most of what is allowed.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    callback=parameters.seconds,
    help="Stop after this long, with the lemmas that are proved by then.",
)
@click.option("--seed", metavar="N", type=int, help="Sample other states, to find other lemmas.")
@runs.output_options
def infer(spec: str, **options: Any) -> int:
    """Find an inductive invariant that implies the invariants of a model.

    Exits with 0 if one is found and proved, 12 if an invariant is false, and 3 if neither.
    """
    return runs.run_model(inferring.infer, spec, **options)
