"""Serve the live page on loopback: `/` is the page, and `/data` is what its plots show now.

Once the run has ended, `/report` is its report. Nothing else is served, and no path names a file.
The Host header must name this server, or a site could point its own name at 127.0.0.1 and read
the answers.
"""

from __future__ import annotations

import json
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from riata.views.coverage.panel import panel
from riata.views.report.page import report

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_PATIENCE = 10.0
"""Seconds for which a page may be silent, as it loads or draws, and still be taken to be open."""


class Ending(NamedTuple):
    status: str
    """In a word or two."""
    text: str
    fails: bool
    report: Callable[[], str]


class LiveServer(ThreadingHTTPServer):
    def __init__(self, title: str, data: Callable[[], dict[str, Any]], port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self._title = title
        self._data = data
        self._reading = threading.Lock()
        self._heard = -math.inf
        self.ending: Ending | None = None
        self.told_of_end = threading.Event()

    def expect_page(self) -> None:
        """A short run may end before the browser comes."""
        self._heard = time.monotonic()

    def page(self) -> str:
        self._heard = time.monotonic() + 2 * _PATIENCE  # Plotly is slow to load on a busy machine.
        return report(self._title, [], panel(None))

    def data(self) -> str:
        self.expect_page()
        with self._reading:
            ending = self.ending
            said = ending and {"status": ending.status, "text": ending.text, "fails": ending.fails}
            return json.dumps(self._data() | {"ending": said})

    def report(self) -> str:
        assert self.ending
        self.expect_page()
        return self.ending.report()

    def wait_for_page(self) -> bool:
        """Let a page that is open take the verdict and the report, and say whether one did."""
        end = time.monotonic() + 4 * _PATIENCE
        while self.is_watched and time.monotonic() < end and not self.told_of_end.wait(0.1):
            pass
        return self.told_of_end.is_set()

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._heard < _PATIENCE


@contextmanager
def serving(title: str, data: Callable[[], dict[str, Any]], port: int = 0) -> Iterator[LiveServer]:
    """Raises `OSError` if the port cannot be had. `data` is called by one thread at a time."""
    with LiveServer(title, data, port) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab may be closed at any time.
            super().handle()

    def do_GET(self) -> None:
        # The port is not compared, since a tunnel may give the page another.
        host = self.headers.get("Host", "").lower().rsplit(":", 1)[0]
        path = self.path.partition("?")[0]
        if host not in _LOOPBACK_NAMES:
            self.send_error(HTTPStatus.FORBIDDEN, "Use the address that riata printed")
        elif path == "/":
            self._send("text/html", self.server.page())
        elif path == "/data":
            self._send("application/json", self.server.data())
        elif path == "/report" and self.server.ending:
            self._send("text/html", self.server.report())
            self.server.told_of_end.set()
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A line a second would bury the run's own progress."""
