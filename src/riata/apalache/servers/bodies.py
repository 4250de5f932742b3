"""The body of an HTTP message: its framing and its compression."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from email.message import Message
from http import HTTPStatus

import zstandard

_WORTH_COMPRESSING = 512
_CHUNK = re.compile(rb"([0-9a-fA-F]{1,15})(?:;.*)?\r?\n")
_LINE = 1024


class BadBody(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def read_body(stream: io.BufferedIOBase, headers: Message, limit: int) -> bytes:
    """Nothing past the limit is read or decompressed."""
    if headers.get("Transfer-Encoding", "").lower() == "chunked":
        data = _chunks(stream, limit)
    elif re.fullmatch(r"[0-9]{1,18}", length := headers.get("Content-Length", "")):
        data = stream.read(_within(int(length), limit))
    else:
        raise BadBody(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
    try:
        match encoding := headers.get("Content-Encoding", "identity").lower():
            case "gzip":
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
            case "zstd":
                reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
                data = reader.read(limit + 1)
            case other if other != "identity":
                message = f"the Content-Encoding must be gzip or zstd, not {encoding}"
                raise BadBody(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
    except (OSError, EOFError, zlib.error, zstandard.ZstdError):
        raise BadBody(HTTPStatus.BAD_REQUEST, f"the request is not valid {encoding}") from None
    _within(len(data), limit)
    return data


def _within(size: int, limit: int) -> int:
    if size > limit:
        message = f"the request has more than {limit:,} bytes, the server's limit"
        raise BadBody(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
    return size


def _chunks(stream: io.BufferedIOBase, limit: int) -> bytes:
    data = bytearray()
    while head := _CHUNK.fullmatch(stream.readline(_LINE)):
        size = int(head[1], 16)
        _within(len(data) + size, limit)
        data += stream.read(size)
        if stream.readline(_LINE).strip():
            break
        if not size:
            return bytes(data)
    raise BadBody(HTTPStatus.BAD_REQUEST, "the request's chunks are malformed")


def compressed(data: bytes, accepted: str) -> tuple[bytes, str | None]:
    """The data in an encoding that `Accept-Encoding` allows, and the name of that encoding."""
    offers = [offer.partition(";") for offer in accepted.lower().replace(" ", "").split(",")]
    names = {name for name, _, weight in offers if not re.fullmatch(r"q=0\.?0*", weight)}
    if len(data) >= _WORTH_COMPRESSING:
        if "zstd" in names:
            return zstandard.compress(data), "zstd"
        if "gzip" in names:
            return gzip.compress(data, 6), "gzip"
    return data, None
