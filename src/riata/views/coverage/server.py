"""Serve the live page on loopback: `/` is the report, and `/data` is what its plots show now.

Nothing else is served, and no path names a file. The Host header must name this server, or a
site could point its own name at 127.0.0.1 and read the answers.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from riata.views.coverage.panel import panel
from riata.views.report.page import report

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_LAST_CALL = 2.0
"""Seconds to wait for an open page, which asks once a second, to take the final figures."""
_FIRST_CALL = 10.0
"""The same for a browser that is still starting, or still loading the page."""


class LiveServer(ThreadingHTTPServer):
    def __init__(self, title: str, data: Callable[[], dict[str, Any]], port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self._title = title
        self._data = data
        self._reading = threading.Lock()
        self._patience = 0.0
        self._ending = False
        self.told_of_end = threading.Event()

    def expect_page(self) -> None:
        """A short run may end before the browser comes."""
        self._patience = _FIRST_CALL

    def page(self) -> str:
        self.expect_page()
        return report(self._title, [], panel(None))

    def data(self) -> tuple[str, bool]:
        """The JSON, and whether it is the last."""
        with self._reading:
            ending, self._patience = self._ending, _LAST_CALL
            return json.dumps(self._data() | {"ended": ending}), ending

    def finish(self) -> None:
        """Let a page that is open see how the run ended."""
        self._ending = True
        self.told_of_end.wait(self._patience)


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
            text, last = self.server.data()
            self._send("application/json", text)
            if last:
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
