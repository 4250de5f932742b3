"""`riata test`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from riata.api import solving
from riata.cli import parameters, runs


@click.command()
@parameters.spec_argument
@click.argument("before", callback=parameters.name)
@click.argument("action", callback=parameters.name)
@click.argument("after", callback=parameters.name)
@parameters.config_option
@parameters.lib_option
@click.option(
    "--cinit",
    metavar="NAME",
    callback=parameters.name,
    help="A predicate that gives the constants their values.",
)
@parameters.timeout_option
@click.option("--seed", metavar="N", type=int, help="Find the same counterexample again.")
@runs.output_options
def test(spec: str, before: str, action: str, after: str, **options: Any) -> int:
    """Test one action: from every state that satisfies BEFORE, ACTION must lead to AFTER.

    Exits with 0 if it does, 12 if it does not, and 11 if ACTION is never enabled.
    """
    check = partial(solving.check_action, before=before, action=action, after=after)
    return runs.run_model(check, spec, tested=action, **options)
