"""The `riata` group, which loads a command only when it is asked for."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

import click

from riata import __version__
from riata.cli import INTERRUPTED, commands, streams
from riata.cli.outcome import cannot_write


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        import pkgutil

        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{commands.__name__}.{cmd_name}"
        if not (cmd_name.isalpha() and find_spec(module)):
            return None
        command: click.Command = getattr(import_module(module), cmd_name)
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)
@click.version_option(__version__, message="riata %(version)s")
def riata() -> None:
    """A fast model checker for TLA+."""


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit code."""
    streams.prepare()
    try:
        code: int = riata.main(arguments, prog_name="riata", standalone_mode=False)
    except click.ClickException as error:
        message = io.StringIO()
        error.show(message)
        streams.write_aside(message.getvalue())
        return error.exit_code
    except click.Abort:
        return INTERRUPTED
    except OSError as error:  # Only --help and --version write without `streams`.
        streams.abandon(sys.stdout)
        return cannot_write("the output", error)
    return code
