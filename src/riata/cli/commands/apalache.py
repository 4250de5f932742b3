"""`riata apalache`."""

from __future__ import annotations

import click


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def apalache(arguments: tuple[str, ...]) -> int:
    """Stand in for apalache-mc, with its commands, flags, files and exit codes."""
    from riata.cli.apalache.group import main

    return main(list(arguments))
