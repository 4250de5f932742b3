"""The narrowest parts in which one value differs from another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeAlias

from riata.core.dataclass import dataclass
from riata.core.values import Function, Value, entries, ordered, show

Path: TypeAlias = "tuple[Value, ...]"
"""The way to a part of a value: a key for each function, and the element itself for a set."""

_FIELD = re.compile(r"\w*[A-Za-z]\w*", re.ASCII)


@dataclass(frozen=True)
class Change:
    """The part at `path` was `old` and is `new`. `None` stands for a part that is not there."""

    path: Path
    old: Value | None
    new: Value | None
    element: bool = False
    """Whether the part joined or left a set or a sequence."""

    @property
    def keys(self) -> Path:
        """The way to the part; for an element, to the collection that gains or loses it."""
        return self.path[:-1] if self.element else self.path

    @property
    def subject(self) -> Value:
        """The old value if there is one, and otherwise the new."""
        value = self.new if self.old is None else self.old
        assert value is not None
        return value

    def place(self, variable: str) -> str:
        """`keys` as TLA+ text, such as `log[n2][3].term`."""
        return variable + "".join(map(_selector, self.keys))


def is_field(key: Value) -> bool:
    """Whether the key can be written as a record's field."""
    return type(key) is str and _FIELD.fullmatch(key) is not None


def changes(old: Value, new: Value, path: Path = ()) -> Iterator[Change]:
    if old == new:
        return
    if isinstance(old, frozenset) and isinstance(new, frozenset):
        yield from (Change((*path, gone), gone, None, True) for gone in ordered(old - new))
        yield from (Change((*path, come), None, come, True) for come in ordered(new - old))
    elif isinstance(old, tuple) and isinstance(new, tuple) and (run := _splice(old, new, path)):
        yield from run
    elif isinstance(old, tuple | Function) and isinstance(new, tuple | Function):
        before, after = dict(entries(old)), dict(entries(new))
        for key, value in before.items():
            if key not in after:
                yield Change((*path, key), value, None)
        for key, value in after.items():
            if key in before:
                yield from changes(before[key], value, (*path, key))
            else:
                yield Change((*path, key), None, value)
    else:
        yield Change(path, old, new)


def _splice(old: tuple[Value, ...], new: tuple[Value, ...], path: Path) -> list[Change]:
    """The items that came or went, if they are one run and all else only moved up or down.

    Compared index by index, taking the head of a queue would change every item.
    """
    short, long = sorted((old, new), key=len)
    start = next((i for i, item in enumerate(short) if item != long[i]), len(short))
    end = start + len(long) - len(short)
    if short[start:] != long[end:]:
        return []
    if long is new:
        return [Change((*path, i + 1), None, new[i], True) for i in range(start, end)]
    return [Change((*path, i + 1), old[i], None, True) for i in range(start, end)]


def _selector(key: Value) -> str:
    if is_field(key):
        return f".{key}"
    if isinstance(key, tuple) and len(key) > 1:
        return f"[{', '.join(map(show, key))}]"
    return f"[{show(key)}]"
