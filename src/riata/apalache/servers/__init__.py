"""Serve Apalache's protocols: Shai over gRPC, and the explorer over JSON-RPC.

The server's own process only routes messages. Specs are read and checked in `workers`.
"""

from __future__ import annotations

import contextlib
import signal
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from riata.apalache.servers.limits import Limits
from riata.core.diagnostics import Diagnostic, RiataError, Stage

__all__ = ["Limits", "serve"]

_EXTRA = ("grpc", "grpc_reflection", "zstandard")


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
        help = "install them:  pip install 'riata[server]'"
        raise _error("missing-extra", "the server needs libraries that are not installed", help)
    if limits.folder:
        _check_folder(limits.folder)
    from riata.apalache.servers import shai
    from riata.apalache.servers.protocols import ProtocolServer
    from riata.apalache.servers.sessions import Sessions
    from riata.apalache.servers.workers import Workers

    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, usual)
        workers = stack.enter_context(contextlib.closing(Workers(limits)))
        try:
            server = stack.enter_context(ProtocolServer(host, port, limits.message))
        except (OSError, TypeError) as error:  # The latter is for a name that is no host's.
            message = f"cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}"
            raise _error("cannot-listen", message, "choose another port or address") from None
        if kind != "explorer":
            server.shai = stack.enter_context(shai.listening(workers))
        if kind != "checker":
            server.sessions = Sessions(workers)
        announce(host, server.server_address[1])
        server.serve_forever()


def _check_folder(folder: Path) -> None:
    """A spec that could write where Python finds modules could run a program."""
    for place in (*map(Path, sys.path), Path(__file__).parents[3]):
        if (home := place.resolve()).is_relative_to(folder.resolve()):
            message = f"specs cannot be given {folder}, because Python loads code from {home}"
            raise _error("unsafe-folder", message, "choose a folder that holds only data")


def _error(code: str, message: str, help: str) -> RiataError:
    return RiataError(Diagnostic(code, message, help=help, stage=Stage.CONFIGURATION))
