"""The one port on which both protocols are spoken.

gRPC is HTTP/2, whose first bytes are fixed. Such a connection is passed through to the gRPC
library, which must own its socket. Any other is HTTP/1.1, and so JSON-RPC.
"""

from __future__ import annotations

import contextlib
import select
import socket
import socketserver
import sys
import threading
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from riata import __version__
from riata.apalache.servers import rpc
from riata.apalache.servers.bodies import BadBody, compressed, read_body
from riata.apalache.servers.limits import MAX_CONNECTIONS, PATIENCE
from riata.apalache.servers.sessions import Sessions

_HTTP2 = b"PRI"
_BUFFER = 1 << 16


class ProtocolServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.
    request_queue_size = MAX_CONNECTIONS

    def __init__(self, host: str, port: int, message_limit: int) -> None:
        self.message_limit = message_limit
        self.shai: tuple[str, int] | None = None
        self.sessions: Sessions | None = None
        self._room = threading.BoundedSemaphore(MAX_CONNECTIONS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), RpcHandler)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._room.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with contextlib.suppress(OSError):  # The client is gone, or has been silent.
                request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                request.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
                request.settimeout(PATIENCE)
                if request.recv(len(_HTTP2), socket.MSG_PEEK) == _HTTP2 and self.shai:
                    _pass_through(request, self.shai)
                else:
                    super().finish_request(request, client_address)
        finally:
            self._room.release()

    def service_actions(self) -> None:
        if self.sessions:
            self.sessions.expire()


def _pass_through(client: socket.socket, address: tuple[str, int]) -> None:
    client.settimeout(None)
    with socket.create_connection(address) as inner:
        inner.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        back = threading.Thread(target=_copy, args=(inner, client), daemon=True)
        back.start()
        _copy(client, inner)
        back.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(_BUFFER):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


class RpcHandler(BaseHTTPRequestHandler):
    server: ProtocolServer
    protocol_version = "HTTP/1.1"
    server_version = f"riata/{__version__}"
    sys_version = ""
    timeout = PATIENCE

    def do_POST(self) -> None:
        sessions = self.server.sessions
        try:
            if sessions is None:
                raise BadBody(HTTPStatus.NOT_FOUND, "this server speaks only gRPC")
            if self.path.partition("?")[0] != "/rpc":
                raise BadBody(HTTPStatus.NOT_FOUND, "requests go to /rpc")
            if "Origin" in self.headers:  # Any page may make a browser post to localhost.
                raise BadBody(HTTPStatus.FORBIDDEN, "a web page cannot use this server")
            body = read_body(self.rfile, self.headers, self.server.message_limit)
        except BadBody as fault:
            self.send_error(fault.status, str(fault))
            return
        answer = rpc.respond(body, partial(sessions.dispatch, gone=self._is_gone))
        self._send(HTTPStatus.OK, answer, self.headers.get("Accept-Encoding", ""))

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        error = rpc.RpcError(rpc.INVALID_REQUEST, message or HTTPStatus(code).phrase)
        self.close_connection = True
        self._send(code, rpc.response(rpc.failure(error)))
        # Closing a socket with unread data resets it, and the client would not see the answer.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(1)
        left = self.server.message_limit + (64 << 20)
        while left > 0 and (data := self.connection.recv(_BUFFER)):
            left -= len(data)

    def _send(self, status: int, text: str, accepted: str = "") -> None:
        data, encoding = compressed(text.encode(), accepted)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if encoding:
            self.send_header("Content-Encoding", encoding)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def _is_gone(self) -> bool:
        try:
            readable, _, _ = select.select([self.connection], [], [], 0)
            return bool(readable) and not self.connection.recv(1, socket.MSG_PEEK)
        except OSError:
            return True

    def log_message(self, format: str, *args: Any) -> None:
        """A client learns of its own faults, and the server's output stays quiet."""
