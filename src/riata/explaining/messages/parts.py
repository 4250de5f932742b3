"""The small questions about values that every stage of the recovery asks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from riata.core.values import Function, Value, show

Path: TypeAlias = "tuple[Value, ...]"

MAX_DEPTH = 6
"""How far into a value nodes and channels are looked for."""


def is_atom(value: Value) -> bool:
    return not isinstance(value, tuple | Function | frozenset)


def is_record(value: Value) -> bool:
    return isinstance(value, Function) and all(type(key) is str for key in value)


def mapping(value: Value) -> Mapping[Value, Value]:
    """The entries of a function, and none for any other value."""
    if isinstance(value, Function):
        return value.mapping
    return dict(enumerate(value, 1)) if isinstance(value, tuple) else {}


def atoms(value: Value) -> Iterator[Value]:
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Function):
            waiting += part.mapping.values()
        elif isinstance(part, tuple | frozenset):
            waiting += part
        else:
            yield part


def gained(old: Value, new: Value) -> set[Value]:
    """The atoms in what is new about a value."""
    if isinstance(old, frozenset) and isinstance(new, frozenset):
        return set(atoms(new - old))
    before = mapping(old)
    if not (after := mapping(new)):
        return set(atoms(new))
    return {atom for key, part in after.items() if before.get(key) != part for atom in atoms(part)}


def name(value: Value) -> str:
    """A value as a lane or a label shows it: a string needs no quotes there."""
    return value if isinstance(value, str) and value else show(value)


def selector(key: Value) -> str:
    return f".{key}" if isinstance(key, str) and key.isidentifier() else f"[{show(key)}]"
