"""Write to the standard streams, whose reader may have gone away."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import TextIO


def prepare() -> None:
    """Give a stream that the caller closed a place to write to."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115


def write_output(text: str) -> None:
    """A reader such as `head` may stop early. That changes neither verdict nor exit code."""
    with contextlib.suppress(BrokenPipeError):
        _write(sys.stdout, text)


def write_aside(text: str) -> None:
    """Write to standard error. Losing progress is no reason to end a search."""
    with contextlib.suppress(OSError):
        _write(sys.stderr, text)


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        abandon(stream)
        raise


def abandon(stream: TextIO) -> None:
    """Python flushes a stream once more as it exits, and would report that failure too."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
