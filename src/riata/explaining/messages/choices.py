"""What the user says about messages, in place of what would be inferred."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.values import Function, Value

_PART = r"\.(\w+)|\[(\d{1,9})\]"
_PATH = re.compile(rf"([\w:]+)((?:{_PART})*)")


@dataclass(frozen=True)
class Selector:
    """An option's text, and its value given a state, a message and the keys of its channel."""

    option: str
    text: str
    value: Callable[[Mapping[str, Value], Value, tuple[Value, ...]], Value | None]


@dataclass(frozen=True)
class Choices:
    messages: tuple[Selector, ...] = ()
    sender: Selector | None = None
    receiver: Selector | None = None
    label: Selector | None = None


def parse_path(text: str) -> tuple[Value, ...] | None:
    """The name and the keys in a text such as `m.header.src` or `keys[2]`."""
    if not (found := _PATH.fullmatch(text.strip())):
        return None
    return (found[1], *(field or int(index) for field, index in re.findall(_PART, found[2])))


def follow(value: Value | None, keys: tuple[Value, ...]) -> Value | None:
    """The part at these keys, if there is one."""
    for key in keys:
        if isinstance(value, Function):
            value = value.mapping.get(key)
        elif isinstance(value, tuple) and isinstance(key, int) and 0 < key <= len(value):
            value = value[key - 1]
        else:
            return None
    return value


def state_part(text: str, path: tuple[Value, ...]) -> Selector:
    return Selector("--messages", text, lambda state, *_: follow(state.get(str(path[0])), path[1:]))


def message_part(option: str, text: str, path: tuple[Value, ...]) -> Selector:
    """A path starts at `m`, at `keys`, or at one of the message's fields."""
    name, rest = path[0], path[1:]
    if name == "keys" and rest:
        return Selector(option, text, lambda _state, _message, keys: follow(keys, rest))
    fields = rest if name == "m" else path
    return Selector(option, text, lambda _state, message, _keys: follow(message, fields))


def bad_choice(message: str, help: str | None = None) -> RiataError:
    return RiataError(Diagnostic("bad-option", message, help=help, stage=Stage.CONFIGURATION))
