"""Values as text and back: printing, `ToString`, and the templates that CSV and IOUtils fill."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count

from riata.core.ir import Effect
from riata.core.values import MAX_SET_SIZE, TRUE, ModelValue, Undefined, Value, brief, show
from riata.semantics.library.declare import primitive
from riata.semantics.library.host import Host
from riata.semantics.library.operands import comparable, integer, string
from riata.semantics.library.refusals import bad_argument

_PLACEHOLDER = r"%(?:([1-9][0-9]{0,3})\$)?(-?[1-9][0-9]{0,3})?(.?)"


def unquoted(value: Value) -> str:
    """A string as it is, and any other value as TLA+ text."""
    return value if type(value) is str else show(value)


def fill(template: Value, parameters: Sequence[str]) -> str:
    """Fill in a template: the part of the syntax of Java's `String.format` that is for strings."""
    following = count(1)

    def replacement(found: re.Match[str]) -> str:
        position, width, conversion = found.groups()
        if found[0] in ("%%", "%n"):
            return "%" if conversion == "%" else "\n"
        if conversion != "s":
            raise Undefined(
                "bad-template",
                f"cannot fill in `{found[0]}` in the template {brief(template)}",
                "write %s for the next value, %2$s for the second, and %% for a percent sign",
            )
        index = int(position) if position else next(following)
        if index > len(parameters):
            raise Undefined(
                "bad-template",
                f"the template {brief(template)} asks for value {index} of {len(parameters)}",
            )
        text, columns = parameters[index - 1], int(width or 0)
        return text.rjust(columns) if columns > 0 else text.ljust(-columns)

    return re.sub(_PLACEHOLDER, replacement, string(template))


@primitive("Print", Effect.PRINTS)
def _print(host: Host, out: Value, value: Value) -> Value:
    if not host.replaying:
        host.print(f"{show(out)}  {show(value)}")
    return value


@primitive("PrintT", Effect.PRINTS)
def _print_true(host: Host, out: Value) -> Value:
    if not host.replaying:
        host.print(show(out))
    return TRUE


@primitive("ToString")
def _to_string(value: Value) -> Value:
    return show(value)


@primitive("TLCModelValue")
def _model_value(name: Value) -> Value:
    return ModelValue(string(name))


@primitive("TLCFP")
def _fingerprint(value: Value) -> Value:
    """A signed 32-bit number, as in TLC. Python's `hash` would differ from run to run."""
    from hashlib import blake2b

    digest = blake2b(show(comparable(value)).encode(), digest_size=4).digest()
    return int.from_bytes(digest, signed=True)


@primitive("atoi")
def _to_integer(text: Value) -> Value:
    if not re.fullmatch(r"[-+]?[0-9]+", string(text)):
        raise bad_argument("atoi needs a string of decimal digits", text)
    from decimal import Decimal

    return int(Decimal(string(text)))  # `int` refuses strings of more than 4,300 digits.


@primitive("zeroPadN")
def _zero_pad(value: Value, width: Value) -> Value:
    if integer(width) > MAX_SET_SIZE:
        raise bad_argument(f"zeroPadN needs a width of at most {MAX_SET_SIZE:,}", width)
    return show(value).rjust(max(integer(width), 0), "0")
