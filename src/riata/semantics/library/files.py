"""The files that a spec reads and writes, with every failure worded for the spec's author.

As in TLC, a relative path starts from the current folder, not from the spec's. For a
confined run it starts from the host's folder.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from riata.core.decoding import SAVE_AS, binary_problem, decode
from riata.core.values import Undefined, Value, brief
from riata.semantics.library.host import Host
from riata.semantics.library.operands import string

NOT_WRITABLE = "write-not-allowed"
_STREAMS = (os.devnull, "/dev/stdout", "/dev/stderr")


def locate(host: Host, path: Value) -> Path:
    """The file that a spec means, if it may use it."""
    if host.folder is None:
        return Path(string(path))
    if "\0" not in string(path):
        file = _within(host.folder / string(path), [host.folder])
        if file is not None:
            return file
    raise Undefined("outside-folder", f"{brief(path)} is outside the folder that this run may use")


def _within(path: Path, folders: list[Path]) -> Path | None:
    """The path without links, if it is then in one of the folders."""
    file = Path(os.path.realpath(path))
    # After a loop of links, the rest of a path is not resolved until a second time.
    is_resolved = os.path.realpath(file) == str(file)
    is_inside = any(file.is_relative_to(os.path.realpath(folder)) for folder in folders)
    return file if is_resolved and is_inside else None


def write(host: Host, path: Value, put: Callable[[Path], None], how: Value = ()) -> None:
    """Every operator writes through this. A replay writes nothing, but fails where the run did."""
    if not host.replaying:
        host.failed_writes.pop((path, how), None)
        try:
            with attempt(host, "write", path) as file:
                put(_writable(host, file, path))
        except Undefined as failure:
            host.failed_writes[path, how] = failure
    if refusal := host.failed_writes.get((path, how)):
        raise Undefined(refusal.code, refusal.message, refusal.help)


def _writable(host: Host, file: Path, path: Value) -> Path:
    for own in host.files.own:
        with suppress(OSError):
            if os.path.samefile(file, own):
                message = f"cannot write {brief(path)}: {own.name} is a file of the model"
                raise Undefined(NOT_WRITABLE, message, "write to a file of another name")
    if host.folder is not None or path in _STREAMS:
        return file
    if inside := _within(file, [Path(), *host.files.writable]):
        return inside
    raise Undefined(
        NOT_WRITABLE,
        f"cannot write {brief(path)}: it is outside the spec's folder and the working folder",
        f"if you trust this spec, pass --allow-write {os.path.dirname(os.path.realpath(file))}",
    )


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
