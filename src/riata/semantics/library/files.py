"""The files that a spec reads and writes, with every failure worded for the spec's author.

As in TLC, a relative path starts from the current folder, not from the spec's. For a
confined run it starts from the host's folder.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from riata.core.decoding import SAVE_AS, binary_problem, decode
from riata.core.values import Undefined, Value, brief
from riata.semantics.library.host import Host
from riata.semantics.library.operands import string


def locate(host: Host, path: Value) -> Path:
    """The file that a spec means, if it may use it."""
    if host.folder is None:
        return Path(string(path))
    if "\0" not in string(path):
        folder = os.path.realpath(host.folder)
        file = Path(os.path.realpath(os.path.join(folder, string(path))))
        # After a loop of links, the rest of a path is not resolved until a second time.
        if file.is_relative_to(folder) and os.path.realpath(file) == str(file):
            return file
    raise Undefined("outside-folder", f"{brief(path)} is outside the folder that this run may use")


@contextmanager
def attempt(host: Host, verb: str, path: Value) -> Iterator[Path]:
    """Turn whatever goes wrong with this file into `Undefined`."""
    file = Path(string(path))
    try:
        yield locate(host, path)
    except OSError as error:
        advice = None if file.is_absolute() else "a relative path starts from the current folder"
        message = f"cannot {verb} {brief(path)}: {error.strerror or error}"
        raise Undefined("file", message, advice) from None
    except UnicodeDecodeError as error:
        message = f"cannot {verb} {brief(path)}: it is not {error.encoding.upper()} text"
        raise Undefined("file", message, f"save it as {error.encoding.upper()}") from None
    except ValueError as error:  # A null character in the path, or text that cannot be encoded.
        raise Undefined("file", f"cannot {verb} {brief(path)}: {error}") from None


def read_text(host: Host, path: Value) -> str:
    with attempt(host, "read", path) as file:
        text = decode(file.read_bytes(), strict=True)
    if problem := binary_problem(text):
        raise Undefined("file", f"{brief(path)} {problem}", SAVE_AS)
    return text


def read_lines(host: Host, path: Value) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    # Not `splitlines`, which also breaks at characters that data may contain.
    lines = enumerate(read_text(host, path).replace("\n\ufeff", "\n").split("\n"), 1)
    return [(number, line) for number, line in lines if line.strip(" ")]


def malformed(path: Value, line: int | None, problem: str, help: str | None = None) -> Undefined:
    place = brief(path) if line is None else f"line {line} of {brief(path)}"
    return Undefined("malformed-data", f"cannot read {place}: {problem}", help)
