"""Join a Ray cluster, or start one on this machine."""

from __future__ import annotations

import logging
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.extras import install_command
from riata.engines.common import local_ray

_CONNECT_SECONDS = 10


def refusal(message: str, advice: str, *notes: str) -> RiataError:
    return RiataError(Diagnostic("cluster", message, None, notes, advice, Stage.CONFIGURATION))


def lost_for_good(error: Exception) -> RiataError:
    advice = "check that every node has Riata installed, and enough memory"
    reason = str(error).strip().splitlines()[-1:]
    return refusal("the cluster keeps losing its workers", advice, *reason)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Gives the module `ray`. A caller that has connected by itself keeps its own cluster."""
    if address not in ("auto", "local"):
        _check_reachable(address)
    if not (sys.modules.get("ray") or ("ray" not in sys.modules and find_spec("ray"))):
        raise refusal("Ray is not installed", f"run  {install_command('ray')}")
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield sys.modules["ray"]
        return
    with ExitStack() as resources:
        settings: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if address == "local":
            address = resources.enter_context(_local_cluster())
            settings["_node_ip_address"] = "127.0.0.1"
        hook = sys.excepthook
        import ray

        sys.excepthook = hook  # Ray puts in its own.
        try:
            ray.init(address, **settings)
        except (ConnectionError, RuntimeError, ValueError) as error:
            advice = "give the address that `ray start --head` printed"
            raise refusal(f"cannot join a Ray cluster at {address}", advice, str(error)) from None
        resources.callback(ray.shutdown)
        yield ray


@contextmanager
def _local_cluster() -> Iterator[str]:
    """Ctrl-C does not reach its process, which ends when this one does."""
    settings = local_ray.environment()
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    command = [sys.executable, "-P", "-m", local_ray.__name__]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    try:
        with (
            tempfile.TemporaryFile("w+", errors="replace") as errors,
            subprocess.Popen(command, stderr=errors, start_new_session=True, **pipes) as head,
        ):
            assert head.stdout
            address = next((line for line in head.stdout if line.startswith("127.0.0.1:")), None)
            if not address:
                errors.seek(0)
                advice = "start it with `ray start --head`, and give that address"
                notes = errors.read().strip().splitlines()[-1:]
                raise refusal("cannot start Ray on this machine", advice, *notes)
            yield address.strip()
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


def _check_reachable(address: str) -> None:
    """Ray would try a wrong address for minutes."""
    advice = "give the HOST:PORT that `ray start --head` printed, or `auto`, or `local`"
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        host, port = place.hostname, place.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise refusal(f"{address!r} is not the address of a Ray cluster", advice)
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise refusal(f"no Ray cluster answers at {address}", advice, str(error)) from None
