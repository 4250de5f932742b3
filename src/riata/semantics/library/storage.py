"""The part of IOUtils that keeps text and values in files.

`Serialize` and `Deserialize` report a file that fails in their result, as they do in TLC, and keep
text exactly as it is. `IOSerialize` has a format of its own, because TLC's mirrors its internals:
JSON, with a tag on each set, function and model value.
"""

from __future__ import annotations

import os
from pathlib import Path

from riata.core.atomic import write_atomically
from riata.core.decoding import decode
from riata.core.ir import Effect
from riata.core.values import (
    TRUE,
    Function,
    ModelValue,
    SymbolicSet,
    Undefined,
    Value,
    brief,
    entries,
    function,
    ordered,
)
from riata.semantics.library.declare import primitive
from riata.semantics.library.files import NOT_WRITABLE, attempt, malformed, write
from riata.semantics.library.host import Host
from riata.semantics.library.json_data import MAX_NESTING, parse_json, to_json, to_json_lines
from riata.semantics.library.language import apply
from riata.semantics.library.operands import listed_set, sequence, string, truth
from riata.semantics.library.programs import outcome
from riata.semantics.library.refusals import bad_argument

_OPEN_OPTIONS: dict[Value, int] = {
    "WRITE": 0,
    "CREATE": os.O_CREAT,
    "CREATE_NEW": os.O_CREAT | os.O_EXCL,
    "APPEND": os.O_APPEND,
    "TRUNCATE_EXISTING": os.O_TRUNC,
}
_MARK = "riata value 1"


def _charset(options: Value) -> str:
    name = string(apply(options, "charset"))
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise bad_argument('a charset must be a known one, such as "UTF-8"', name) from None
    return name


def _open_flags(options: Value) -> int:
    flags = os.O_WRONLY | getattr(os, "O_BINARY", 0)
    for option in sequence(apply(options, "openOptions")) or ("CREATE", "TRUNCATE_EXISTING"):
        if option not in _OPEN_OPTIONS:
            known = ", ".join(map(brief, _OPEN_OPTIONS))
            raise bad_argument(f"Serialize supports the openOptions {known}", option)
        flags |= _OPEN_OPTIONS[option]
    return flags


def _write(host: Host, text: str, path: str, options: Value) -> Value | None:
    """Write the text, and return what went wrong with the file, in words."""
    charset, flags = _charset(options), _open_flags(options)

    def put(file: Path) -> None:
        data = text.encode(charset)
        with open(os.open(file, flags, 0o666), "wb") as stream:
            stream.write(data)

    try:
        write(host, path, put, options)
    except Undefined as failure:
        if failure.code == NOT_WRITABLE:  # A spec that ignored the result would lose its output.
            raise
        return failure.message
    return None


@primitive("Serialize", Effect.WRITES)
def _serialize(host: Host, value: Value, path: Value, options: Value) -> Value:
    form = apply(options, "format")
    if form == "NDJSON":
        if failure := _write(host, to_json_lines(value), string(path), options):
            raise Undefined("file", string(failure))
        return TRUE
    if form != "TXT":
        raise bad_argument('Serialize supports the formats "TXT" and "NDJSON"', form)
    if failure := _write(host, string(value), string(path), options):
        return outcome(1, stderr=string(failure))
    # Specs can compare this text with TLC's.
    return outcome(0, "Finish writing to the file with success!")


@primitive("Deserialize", Effect.VARIES)
def _deserialize(host: Host, path: Value, options: Value) -> Value:
    if (form := apply(options, "format")) != "TXT":
        raise bad_argument('Deserialize supports the format "TXT"', form)
    charset, name = _charset(options), string(path)
    try:
        with attempt(host, "read", name) as file:
            return outcome(0, file.read_bytes().decode(charset))
    except Undefined as failure:
        return outcome(1, stderr=failure.message)


def _tagged(value: Value, room: int) -> Value:
    """The value as strings, integers, Booleans and tuples, which JSON keeps apart."""
    if room < 2:
        raise bad_argument(f"IOSerialize needs a value nested less than {MAX_NESTING} deep", value)
    if isinstance(value, ModelValue):
        return ("model", value.name)
    if isinstance(value, frozenset | SymbolicSet):
        return ("set", *[_tagged(element, room - 1) for element in ordered(listed_set(value))])
    if isinstance(value, tuple | Function):
        return ("function", *[_tagged(x, room - 1) for pair in entries(value) for x in pair])
    return value


def _untagged(value: Value) -> Value:
    if not isinstance(value, tuple):
        return value
    match value:
        case ("model", str(name)):
            return ModelValue(name)
        case ("set", *elements):
            return frozenset([_untagged(element) for element in elements])
        case ("function", *parts):
            plain = [_untagged(part) for part in parts]
            return function(dict(zip(plain[::2], plain[1::2], strict=True)))
    raise ValueError


@primitive("IOSerialize", Effect.WRITES)
def _save(host: Host, value: Value, path: Value, compressed: Value) -> Value:
    import gzip

    data = to_json((_MARK, _tagged(value, MAX_NESTING))).encode()
    data = gzip.compress(data) if truth(compressed) else data
    write(host, path, lambda file: write_atomically(file, data))
    return TRUE


@primitive("IODeserialize", Effect.VARIES)
def _load(host: Host, path: Value, compressed: Value) -> Value:
    import gzip
    import zlib

    with attempt(host, "read", path) as file:
        data = file.read_bytes()
    try:
        text = decode(gzip.decompress(data) if truth(compressed) else data, strict=True)
        match parse_json(text, path) if _MARK in text else None:
            case (mark, value) if mark == _MARK:
                return _untagged(value)
        raise ValueError
    except (OSError, EOFError, ValueError, zlib.error):
        raise malformed(
            path,
            None,
            f"IOSerialize(..., {brief(compressed)}) did not write it in Riata",
            "TLC's binary format is not supported; JsonSerialize works in both tools",
        ) from None
