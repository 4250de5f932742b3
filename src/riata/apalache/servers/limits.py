"""What a server allows its clients."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Limits:
    message: int = 128 << 20
    """Bytes in one request, before and after decompression."""
    specs: int = 32
    """Sessions and commands at one time. Each is a process."""
    seconds: float = 3600
    """For one request."""
    memory: int = 4 << 30
    """Bytes for one session or command."""
    idle: float = 3600
    """Seconds after its last request at which a session is disposed of."""
    folder: Path | None = None
    """The files that specs may use. Without it, each has an empty folder of its own."""


MAX_CONNECTIONS = 256
PATIENCE = 60.0
"""Seconds for which a connection may be silent while an HTTP request is awaited."""


class Refusal(Exception):
    """A request gets no answer, for the reason in the message."""


class Busy(Refusal):
    """The server can open no more specs for now."""


class Lost(Refusal):
    """The work was stopped, and its spec is no longer open."""
