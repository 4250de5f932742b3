"""`riata server`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from riata.apalache.servers import Limits, serve
from riata.cli import parameters
from riata.cli.outcome import refuse
from riata.cli.streams import write_output
from riata.core.diagnostics import RiataError

F = TypeVar("F", bound=Callable[..., Any])
_USUAL = Limits()


def _announce(host: str, port: int) -> None:
    write_output(f"The Riata server is running on {host}, port {port}. Press Ctrl-C to stop.\n")


def _size(flag: str, name: str, usual: int, help: str) -> Callable[[F], F]:
    return click.option(
        flag, name, metavar="SIZE", default=f"{usual >> 20}M", callback=parameters.memory, help=help
    )


def _time(flag: str, name: str, usual: float, help: str) -> Callable[[F], F]:
    return click.option(
        flag,
        name,
        metavar="SECONDS",
        type=float,
        default=usual,
        callback=parameters.seconds,
        help=help,
    )


@click.command(context_settings={"show_default": True})
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8822, help="0 picks a free one."
)
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    callback=parameters.name,
    help="Listen on this address. Whoever can reach it can use the server.",
)
@click.option(
    "--server-type",
    "kind",
    type=click.Choice(["checker", "explorer", "both"]),
    default="both",
    help="Speak Shai (gRPC), JSON-RPC, or both.",
)
@click.option(
    "--folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Let specs read and write the files in this folder.",
)
@click.option(
    "--max-specs",
    "specs",
    metavar="N",
    type=click.IntRange(1),
    default=_USUAL.specs,
    help="Sessions and commands at one time.",
)
@_size("--max-message", "message", _USUAL.message, "The size of one request.")
@_size("--memory", "memory", _USUAL.memory, "The memory of one session or command.")
@_time("--timeout", "seconds", _USUAL.seconds, "The time for one request.")
@_time("--idle", "idle", _USUAL.idle, "Dispose of a session that is not used for so long.")
def server(port: int, host: str, kind: Any, **limits: Any) -> int:
    """Serve Quint and other clients of Apalache, over gRPC and JSON-RPC."""
    try:
        serve(kind, host=host, port=port, limits=Limits(**limits), announce=_announce)
    except RiataError as error:
        return refuse(error.diagnostic)
    return 0
