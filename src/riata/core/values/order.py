"""The one total order on values, which decides `CHOOSE`, folds, enumeration and printing.

Booleans come first, then integers, strings, model values, functions and sets. Names are
ordered by code point. Sets go by size and then by element; functions by size, then by domain,
then by value. `compare.c` is the same order for the compiled engine.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from riata.core.values.kinds import TRUE, Boolean, Function, ModelValue, SymbolicSet, Value

_MANY = 1 << 10


def sort_key(value: Value) -> tuple[Any, ...]:
    """A key under which Python sorts values in their order."""
    if type(value) is int:
        return (1, value)
    if type(value) is str:
        return (2, value)
    if type(value) is ModelValue:
        return (3, value.name)
    if type(value) is Boolean:
        return (0, value is TRUE)
    return _collection_key(value)


@lru_cache(maxsize=1 << 14)
def _collection_key(value: Value) -> tuple[Any, ...]:
    if type(value) is frozenset:
        return (5, len(value), sorted([sort_key(element) for element in value]))
    if type(value) is SymbolicSet:
        return (6, value.shape, len(value.parts), [sort_key(part) for part in value.parts])
    assert isinstance(value, tuple | Function)
    pairs = entries(value)
    return (4, len(pairs), [sort_key(k) for k, _ in pairs], [sort_key(v) for _, v in pairs])


@lru_cache(maxsize=1 << 12)
def ordered(elements: frozenset[Value]) -> tuple[Value, ...]:
    """A set's elements, least first."""
    if len(elements) >= _MANY and set(map(type, elements)) == {frozenset}:
        sets: frozenset[Any] = elements
        if set(map(type, frozenset().union(*sets))) == {int}:  # As in SUBSET (1..20).
            return tuple(sorted(sorted(sets, key=sorted), key=len))
    return tuple(sorted(elements, key=sort_key))


def entries(value: tuple[Value, ...] | Function) -> Sequence[tuple[Value, Value]]:
    """A function's arguments and values, in the order of its domain."""
    if isinstance(value, tuple):
        return list(enumerate(value, 1))
    return [(key, value.mapping[key]) for key in ordered(frozenset(value.mapping))]
