"""Take a copy of what a program logged, and hand it the spec's values.

JSON has one spelling for a string and a model value, and one for a set and a sequence. So a logged
value is never converted by a guess: it is kept as a `Logged`, for `LOGS` to compare.
"""

from __future__ import annotations

import dataclasses
import operator
import re
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from typing import Any, TypeAlias

from riata.core.ir import Model
from riata.core.values import (
    FALSE,
    TRUE,
    Boolean,
    Function,
    ModelValue,
    Value,
    entries,
    function,
    show,
)
from riata.formats.problems import MAX_DEPTH, MAX_DIGITS
from riata.semantics.matching import KnownNames, as_key

Logged: TypeAlias = Value
"""A value in which a name may be a string or a model value, and a plain tuple may be a set."""

_NULLS = ("none", "nil", "null")
_INTEGER = re.compile(rf"-?[0-9]{{1,{MAX_DIGITS}}}")


class Unreadable(ValueError):
    """Something was logged that stands for no TLA+ value."""

    def __init__(self, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.help = help


class Ordered(tuple[Value, ...]):
    """A tuple that was logged as a function, and so is not a set."""


class Reader:
    """Takes a copy of a value from JSON or from a Python program."""

    def __init__(self, model: Model, null: str | None) -> None:
        names = KnownNames(filter(None, (model.init, model.next))).all
        self.knows = set(map(as_key, names)).__contains__
        self.likely = {name.name: name for name in names if isinstance(name, ModelValue)}
        """The likelier reading of a name, so that `fits` is mostly a plain comparison."""
        usual = {text for text in map(as_key, names) if text.lower() in _NULLS}
        self.null = usual.pop() if null is None and len(usual) == 1 else null

    def read(self, raw: Any, depth: int = 0) -> Logged:
        kind = type(raw)
        if kind is str:
            return self.likely.get(raw, raw)
        if kind is int:
            return raw  # type: ignore[no-any-return]
        if kind is bool:
            return TRUE if raw else FALSE
        if depth > MAX_DEPTH:
            raise Unreadable(f"a value is nested over {MAX_DEPTH} levels deep")
        read, depth = self.read, depth + 1
        if kind is list:
            return tuple([read(item, depth) for item in raw])
        if kind is not dict:
            return self._other(raw, depth)
        if len(raw) == 1:
            [(key, content)] = raw.items()
            if type(key) is str and key.startswith("#"):
                return self._tagged(key, content, depth)
        return _function({read(k, depth): read(v, depth) for k, v in raw.items()}, len(raw))

    def _tagged(self, tag: str, content: Any, depth: int) -> Logged:
        if tag == "#bigint" and type(content) is str and _INTEGER.fullmatch(content):
            return int(content)
        if tag == "#set" and type(content) is list:
            return frozenset([self.read(item, depth) for item in content])
        if tag == "#tup" and type(content) is list:
            return Ordered([self.read(item, depth) for item in content])
        if tag == "#map" and type(content) is list:
            if not all(type(pair) is list and len(pair) == 2 for pair in content):
                raise Unreadable('"#map" must list pairs of a key and a value')
            mapping = {self.read(key, depth): self.read(item, depth) for key, item in content}
            return _function(mapping, len(content))
        raise Unreadable(
            f"{show(tag)} is not a tag of ITF, or has the wrong content",
            'the tags are {"#set": [...]}, {"#tup": [...]}, {"#map": [[k, v], ...]} '
            'and {"#bigint": "12"}',
        )

    def _other(self, raw: Any, depth: int) -> Logged:
        if raw is None:
            if self.null is None:
                advice = (
                    'log the spec\'s own value, or name it, as in  --null Nobody  or  null="Nobody"'
                )
                raise Unreadable("null is not a TLA+ value", advice)
            return self.read(self.null)
        if isinstance(raw, Boolean | ModelValue):
            return raw
        if isinstance(raw, float) and raw.is_integer() and abs(raw) < 2**53:
            return int(raw)  # Some languages have no other numbers. A larger one may be rounded.
        if isinstance(raw, Enum):
            return self.read(raw.value if isinstance(raw.value, str) else raw.name)
        if isinstance(raw, str):
            return self.read(str.__str__(raw))
        if isinstance(raw, Function):
            return self.read(dict(raw.mapping), depth - 1)
        if dataclasses.is_dataclass(raw) and not isinstance(raw, type):
            names = [field.name for field in dataclasses.fields(raw)]
            return self.read({name: getattr(raw, name) for name in names}, depth - 1)
        if isinstance(raw, tuple) and hasattr(raw, "_asdict"):
            return self.read(raw._asdict(), depth - 1)
        if isinstance(raw, Mapping):
            return self.read(dict(raw), depth - 1)
        if isinstance(raw, Set):
            return frozenset([self.read(item, depth) for item in raw])
        if isinstance(raw, Sequence):
            return self.read(list(raw), depth - 1)
        try:
            return operator.index(raw)
        except TypeError:
            hint = "log a whole number, without a point" if isinstance(raw, float) else None
            raise Unreadable(f"{raw!r:.60} is not a TLA+ value", hint) from None


def _function(mapping: dict[Value, Value], size: int) -> Logged:
    if len(mapping) != size:
        raise Unreadable("a function is given two values for one key")
    made = function(mapping)
    return Ordered(made) if type(made) is tuple else made


class _Record(dict[Any, Any]):
    """A `dict` that can be an element of a set."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def to_python(value: Value) -> Any:
    """The value as a driver gets it."""
    if isinstance(value, tuple | frozenset):
        return type(value)(map(to_python, value))
    if isinstance(value, Function):
        return _Record((to_python(key), to_python(item)) for key, item in entries(value))
    if isinstance(value, ModelValue):
        return value.name
    return bool(value) if isinstance(value, Boolean) else value
