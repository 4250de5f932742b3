"""JSON-RPC over HTTP. aiohttp does the framing, and decompresses a request piece by piece."""

from __future__ import annotations

import asyncio
import logging
import re
import sys
from concurrent.futures import Executor
from functools import partial
from http import HTTPStatus

from aiohttp import web

from riata import __version__
from riata.apalache.servers import rpc
from riata.apalache.servers.limits import PATIENCE
from riata.apalache.servers.sessions import Sessions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_WORTH_COMPRESSING = 512


class _BadRequest(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def http_server(sessions: Sessions | None, limit: int, threads: Executor) -> web.Server:
    """`limit` is for the bytes of one request. Calls wait for their workers on `threads`."""

    async def handle(request: web.BaseRequest) -> web.Response:
        try:
            if sessions is None:
                raise _BadRequest(HTTPStatus.NOT_FOUND, "this server speaks only gRPC")
            _check(request)
            body = await _body(request, limit)
        except _BadRequest as fault:
            error = rpc.RpcError(rpc.INVALID_REQUEST, str(fault))
            refusal = _response(rpc.response(rpc.failure(error)), status=fault.status)
            refusal.force_close()
            return refusal
        dispatch = partial(sessions.dispatch, gone=lambda: request.transport is None)
        accepted = request.headers.get("Accept-Encoding", "")
        return await asyncio.get_running_loop().run_in_executor(
            threads, lambda: _response(rpc.respond(body, dispatch), accepted)
        )

    quiet = logging.Logger(__name__, logging.CRITICAL)  # A client learns of its own faults.
    return web.Server(handle, keepalive_timeout=PATIENCE, logger=quiet, access_log=None)


def _check(request: web.BaseRequest) -> None:
    if request.path != "/rpc":
        raise _BadRequest(HTTPStatus.NOT_FOUND, "requests go to /rpc")
    if request.method != "POST":
        raise _BadRequest(HTTPStatus.METHOD_NOT_ALLOWED, "a request must be a POST")
    if "Origin" in request.headers:  # Any page may make a browser post to localhost.
        raise _BadRequest(HTTPStatus.FORBIDDEN, "a web page cannot use this server")
    if (encoding := _encoding(request)) not in ("identity", "gzip", "zstd"):
        message = f"the Content-Encoding must be gzip or zstd, not {encoding}"
        raise _BadRequest(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)


def _encoding(request: web.BaseRequest) -> str:
    return request.headers.get("Content-Encoding", "identity").lower()


async def _body(request: web.BaseRequest, limit: int) -> bytes:
    """Decompressed. Nothing past the limit is kept."""
    if not request.body_exists:
        return b""
    if request.headers.get("Expect", "").lower() == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    try:
        while max(len(body), request.content.total_raw_bytes, request.content_length or 0) <= limit:
            if not (piece := await asyncio.wait_for(request.content.readany(), PATIENCE)):
                return bytes(body)
            body += piece
    except TimeoutError:
        raise _BadRequest(HTTPStatus.REQUEST_TIMEOUT, "the request stopped half way") from None
    except web.RequestPayloadError:
        form = _encoding(request).replace("identity", "HTTP")
        raise _BadRequest(HTTPStatus.BAD_REQUEST, f"the request is not valid {form}") from None
    message = f"the request has more than {limit:,} bytes, the server's limit"
    raise _BadRequest(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def _response(text: str, accepted: str = "", status: int = HTTPStatus.OK) -> web.Response:
    def is_wanted(encoding: str) -> bool:
        offered = re.search(rf"\b{encoding}\b(?! *; *q=0\.?0*(?:[ ,]|$))", accepted.lower())
        return bool(offered) and len(text) >= _WORTH_COMPRESSING

    response = web.Response(body=text.encode(), status=status, content_type="application/json")
    response.headers["Server"] = f"riata/{__version__}"
    if is_wanted("zstd"):  # aiohttp reads it, but does not write it.
        response.body, response.headers["Content-Encoding"] = zstd.compress(text.encode()), "zstd"
    elif is_wanted("gzip"):
        response.enable_compression(web.ContentCoding.gzip)
    return response
