"""`riata tlc`."""

from __future__ import annotations

import click


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def tlc(arguments: tuple[str, ...]) -> int:
    """Stand in for TLC, with its flags, defaults, output and exit codes."""
    from riata.cli.tlc.programs import main

    return main(list(arguments))
