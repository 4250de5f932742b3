"""The one port on which both protocols are spoken.

gRPC is HTTP/2, whose first bytes are fixed. Such a connection is passed through to the gRPC
library, which must own its socket. Any other is HTTP/1.1, and so JSON-RPC.
"""

from __future__ import annotations

import asyncio
import contextlib
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import cast

from riata.apalache.servers.limits import MAX_CONNECTIONS, PATIENCE
from riata.apalache.servers.rpc_http import http_server
from riata.apalache.servers.sessions import Sessions

_HTTP2 = b"PRI"
_BUFFER = 1 << 16
_TICK = 0.25
"""Seconds between two looks for idle sessions, and for the order to stop."""

_Factory = Callable[[], asyncio.Protocol]


async def answer_clients(
    listener: socket.socket,
    shai: tuple[str, int] | None,
    sessions: Sessions | None,
    message_limit: int,
    must_stop: Callable[[], bool],
) -> None:
    """`shai` is where the gRPC library listens."""
    loop, threads = asyncio.get_running_loop(), ThreadPoolExecutor(MAX_CONNECTIONS)
    http, connections = http_server(sessions, message_limit, threads), set[_Connection]()

    def grpc() -> asyncio.Protocol:
        if shai is None:
            return http()
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(), partial(_pass_through, shai))

    server = await loop.create_server(lambda: _Connection(connections, http, grpc), sock=listener)
    try:
        while not must_stop():
            await asyncio.sleep(_TICK)
            if sessions:
                await asyncio.to_thread(sessions.expire)
    finally:
        server.close()
        for connection in list(connections):
            connection.transport.abort()
        threads.shutdown(wait=False)
        await asyncio.sleep(0)


class _Connection(asyncio.Protocol):
    """Waits for the first bytes, and from then on hands everything to the protocol they show."""

    transport: asyncio.Transport

    def __init__(self, others: set[_Connection], http: _Factory, grpc: _Factory) -> None:
        self._others, self._http, self._grpc = others, http, grpc
        self._inner = asyncio.Protocol()
        self._opening: bytes | None = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._silence = asyncio.get_running_loop().call_later(PATIENCE, transport.close)
        if len(self._others) >= MAX_CONNECTIONS:
            transport.close()
        else:
            self._others.add(self)
            transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)

    def data_received(self, data: bytes) -> None:
        if self._opening is not None:
            data = self._opening = self._opening + data
            if len(data) < len(_HTTP2):
                return
            self._opening = None
            self._silence.cancel()
            self._inner = self._grpc() if data.startswith(_HTTP2) else self._http()
            self._inner.connection_made(self.transport)
        self._inner.data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._others.discard(self)
        self._silence.cancel()
        self._inner.connection_lost(exc)

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()


async def _pass_through(
    address: tuple[str, int], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
        answers, requests = await asyncio.open_connection(*address)
        await asyncio.gather(_copy(reader, requests), _copy(answers, writer))


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with contextlib.closing(target), contextlib.suppress(OSError):
        while data := await source.read(_BUFFER):
            target.write(data)
            await target.drain()
