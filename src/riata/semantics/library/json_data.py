"""The operators of Json.

Writing loses distinctions, as it does in TLC: sets become arrays, and model values and the keys of
functions become strings. On reading, `null` is refused, and a fraction fails only if it is used.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from riata.core.atomic import write_atomically
from riata.core.ir import Effect
from riata.core.values import (
    TRUE,
    Function,
    ModelValue,
    SymbolicSet,
    Value,
    boolean,
    entries,
    fraction,
    function,
    is_fraction,
    ordered,
    show,
)
from riata.semantics.library.declare import primitive
from riata.semantics.library.files import malformed, read_lines, read_text, write
from riata.semantics.library.host import Host
from riata.semantics.library.operands import any_function, listed_set, sequence, wrong_kind
from riata.semantics.library.text import unquoted

if TYPE_CHECKING:
    from decimal import Decimal

MAX_NESTING = 200
"""The most arrays and objects that may lie within each other in a file."""
MAX_DIGITS = 4000
"""The longest number in a file. A few bytes, such as 1e999999999, could otherwise fill memory."""


def to_json(value: Value) -> str:
    import json

    def text(value: Value) -> str:
        if isinstance(value, str | ModelValue) and not is_fraction(value):
            return json.dumps(unquoted(value), ensure_ascii=False)
        if isinstance(value, Function):
            fields = [f"{text(unquoted(key))}:{text(item)}" for key, item in entries(value)]
            return "{" + ",".join(fields) + "}"
        if isinstance(value, frozenset | SymbolicSet):
            value = ordered(listed_set(value))
        if isinstance(value, tuple):
            return "[" + ",".join([text(item) for item in value]) + "]"
        return show(value).lower()

    return text(value)


def to_json_lines(values: Value) -> str:
    return "".join([f"{to_json(value)}\n" for value in sequence(values)])


def parse_json(text: str, path: Value, line: int | None = None) -> Value:
    """The value of a whole file, or of the one line that is named."""
    from decimal import Decimal

    from riata.core.json_loading import BadJson, JsonLoader, NotJson, TooDeep

    loader = JsonLoader(MAX_NESTING + 1, parse_int=Decimal, parse_float=Decimal)
    try:
        return _value(loader.load(text), MAX_NESTING)
    except NotJson as error:
        problem = f"it is not valid JSON ({error.reason}: column {error.column})"
        raise malformed(path, line or error.line, problem) from None
    except (TooDeep, RecursionError):
        raise malformed(path, line, f"it is nested more than {MAX_NESTING} deep") from None
    except (BadJson, OverflowError) as error:
        raise malformed(path, line, str(error)) from None
    except UnicodeEncodeError:
        raise malformed(path, line, "a string holds half of a surrogate pair") from None
    except ValueError as error:
        raise malformed(path, line, str(error), "write it as an integer or a string") from None


def _value(data: Any, room: int) -> Value:
    if room < 0:
        raise RecursionError
    match data:
        case bool():
            return boolean(data)
        case str():
            data.encode()  # Half of a surrogate pair could never be printed.
            return data
        case list():
            return tuple([_value(item, room - 1) for item in data])
        case dict():
            return function({_value(k, room): _value(item, room - 1) for k, item in data.items()})
        case None | float():
            raise ValueError(f"{'null' if data is None else data} has no value in TLA+")
    return _number(data)


def _number(data: Decimal) -> Value:
    if data.adjusted() >= MAX_DIGITS:
        raise OverflowError(f"a number has more than {MAX_DIGITS:,} digits")
    if data == data.to_integral_value():
        return int(data)
    digits, mark, exponent = str(data).partition("E")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return fraction(digits + mark + exponent)


def _write(host: Host, path: Value, text: str) -> Value:
    def put(file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, text)

    write(host, path, put)
    return TRUE


@primitive("ToJson")
def _to_json(value: Value) -> Value:
    return to_json(value)


@primitive("ToJsonArray")
def _to_array(value: Value) -> Value:
    if not isinstance(value, tuple | Function | frozenset | SymbolicSet):
        raise wrong_kind("a sequence or a set", value)
    return to_json(value)


@primitive("ToJsonObject")
def _to_object(value: Value) -> Value:
    return to_json(any_function(value))


@primitive("JsonSerialize", Effect.WRITES)
def _serialize(host: Host, path: Value, value: Value) -> Value:
    return _write(host, path, to_json(value))


@primitive("ndJsonSerialize", Effect.WRITES)
def _serialize_lines(host: Host, path: Value, values: Value) -> Value:
    return _write(host, path, to_json_lines(values))


@primitive("JsonDeserialize", Effect.VARIES)
def _deserialize(host: Host, path: Value) -> Value:
    return parse_json(read_text(host, path), path)


@primitive("ndJsonDeserialize", Effect.VARIES)
def _deserialize_lines(host: Host, path: Value) -> Value:
    lines = read_lines(host, path)
    return tuple([parse_json(line, path, number) for number, line in lines if line.strip()])
