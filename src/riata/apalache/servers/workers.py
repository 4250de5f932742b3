"""Give each open spec a process of its own.

That keeps clients apart, lets them use every core, and returns all memory when the spec is closed.
It also makes the limits firm: a process can be ended in the middle of any computation, and its
crash is only an error for one client.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from riata.apalache.servers.limits import Busy, Limits, Lost
from riata.core.stack import DeepCall

Gone = Callable[[], bool]
"""Whether the client has stopped waiting."""

_SERVICES = ("riata.apalache.servers.commands", "riata.apalache.servers.exploration")
"""Each has a class `Service(folder)`, whose methods a worker carries out."""
_GLANCE = 0.1
"""Seconds between two looks at a busy worker."""


class Workers:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._open: set[Worker] = set()
        self._lock = threading.Lock()
        os.environ["PYTHONSAFEPATH"] = "1"  # Or a worker would import from the working folder.
        # A fork of the server would inherit its threads' locks and its clients' sockets.
        self._context: Any = multiprocessing.get_context("spawn")
        if "forkserver" in multiprocessing.get_all_start_methods():
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload([__name__, *_SERVICES])

    def start(self, service: str) -> Worker:
        with self._lock:
            self._open = {worker for worker in self._open if worker.is_open}
            if len(self._open) >= self.limits.specs:
                raise Busy(f"the server has {self.limits.specs} specs open, which is its limit")
            try:
                worker = Worker(self._context, f"{__package__}.{service}", self.limits)
            except (OSError, EOFError) as error:
                raise Busy(f"the server cannot start another process: {error}") from None
            self._open.add(worker)
        return worker

    def close(self) -> None:
        with self._lock:
            for worker in self._open:
                worker.close()


class Worker:
    def __init__(self, context: Any, service: str, limits: Limits) -> None:
        self.is_open = True
        self._limits = limits
        self._turn = threading.Lock()
        with contextlib.ExitStack() as stack:
            folder = limits.folder or Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="riata-"))
            )
            self._pipe, far_end = context.Pipe()
            stack.callback(self._pipe.close)
            with far_end:
                self._process = context.Process(
                    target=_work, args=(far_end, service, folder), daemon=True
                )
                self._process.start()
            stack.callback(self._process.join)
            stack.callback(self._process.kill)
            self._resources = stack.pop_all()

    def call(self, method: str, *args: object, gone: Gone, grace: float = 0) -> Any:
        """Raises `Lost`. `grace` is further time, for a method that watches the clock itself."""
        with self._turn:
            try:
                return self._call(method, args, gone, self._limits.seconds + grace)
            except Lost:
                self.is_open = False
                self._resources.close()
                raise

    def _call(self, method: str, args: tuple[object, ...], gone: Gone, seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        try:
            self._pipe.send((method, args))
            while not self._pipe.poll(_GLANCE):
                if not self.is_open or gone():
                    raise Lost("the request was cancelled")
                if time.monotonic() > deadline:
                    limit = f"{self._limits.seconds:g} seconds"
                    raise Lost(f"the request took more than {limit}, the server's limit")
                self._check_memory()
            answer = self._pipe.recv()
            self._check_memory()
        except (EOFError, OSError, psutil.Error):
            raise Lost("the process that held the spec has ended") from None
        return answer

    def _check_memory(self) -> None:
        if psutil.Process(self._process.pid).memory_info().rss > self._limits.memory:
            limit = f"{self._limits.memory >> 20:,} MiB"
            raise Lost(f"the spec needs more than {limit} of memory, the server's limit")

    def close(self) -> None:
        """It also ends a call that is under way."""
        self.is_open = False
        with self._turn:
            self._resources.close()


def _work(pipe: Connection, service: str, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends Ctrl-C to the whole group.

    def answer() -> None:
        try:
            handler = import_module(service).Service(folder)
            while True:
                method, args = pipe.recv()
                pipe.send(getattr(handler, method)(*args))
        finally:
            pipe.close()

    DeepCall(answer)
    # If the server is killed, nothing else would end a computation.
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
