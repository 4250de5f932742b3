"""Serve Apalache's protocols: Shai over gRPC, and the explorer over JSON-RPC.

The server's own process only routes messages. Specs are read and checked in `workers`.
"""

from __future__ import annotations

import contextlib
import signal
import socket
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from riata.apalache.servers.limits import MAX_CONNECTIONS, Limits
from riata.core.diagnostics import Diagnostic, RiataError, Stage

__all__ = ["Limits", "serve"]

_EXTRA = ("grpc", "grpc_reflection", "aiohttp", "msgspec")


def serve(
    kind: Literal["checker", "explorer", "both"] = "both",
    *,
    host: str = "127.0.0.1",
    port: int = 8822,
    limits: Limits = Limits(),  # noqa: B008
    announce: Callable[[str, int], None],
) -> None:
    """Answer clients until Ctrl-C or SIGTERM. `announce` is told where, once that is so."""
    if not all(map(find_spec, _EXTRA)):
        from riata.core.extras import install_command

        help = f"install them:  {install_command('server')}"
        raise _error("missing-extra", "the server needs libraries that are not installed", help)
    if limits.folder:
        _check_folder(limits.folder)
    import asyncio

    from riata.apalache.servers import shai
    from riata.apalache.servers.protocols import answer_clients
    from riata.apalache.servers.sessions import Sessions
    from riata.apalache.servers.workers import Workers

    with contextlib.ExitStack() as stack:
        signals: list[int] = []
        for each in (signal.SIGINT, signal.SIGTERM):
            usual = signal.signal(each, lambda number, _frame: signals.append(number))
            stack.callback(signal.signal, each, usual)
        workers = stack.enter_context(contextlib.closing(Workers(limits)))
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
        except (OSError, TypeError) as error:  # The latter is for a name that is no host's.
            reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
            message = f"cannot listen on {host}:{port}: {reason}"
            raise _error("cannot-listen", message, "choose another port or address") from None
        stack.enter_context(listener)
        grpc = None if kind == "explorer" else stack.enter_context(shai.listening(workers))
        sessions = None if kind == "checker" else Sessions(workers)
        announce(host, listener.getsockname()[1])
        asyncio.run(answer_clients(listener, grpc, sessions, limits.message, lambda: bool(signals)))


def _check_folder(folder: Path) -> None:
    """A spec that could write where Python finds modules could run a program."""
    for place in (*map(Path, sys.path), Path(__file__).parents[3]):
        if (home := place.resolve()).is_relative_to(folder.resolve()):
            message = f"specs cannot be given {folder}, because Python loads code from {home}"
            raise _error("unsafe-folder", message, "choose a folder that holds only data")


def _error(code: str, message: str, help: str) -> RiataError:
    return RiataError(Diagnostic(code, message, help=help, stage=Stage.CONFIGURATION))
