"""Guess what a known step chose from a large set, so that a replay need not try every element."""

from __future__ import annotations

from functools import cached_property

from riata.core.values import Function, Value
from riata.semantics.evaluate.scope import PartialState
from riata.semantics.library import sets

_SMALL = 32
"""A set of up to this many elements is tried in full."""


class KnownStep:
    """A guess that makes the action true is a proof. If none does, nothing is proved."""

    def __init__(self, state: PartialState, next: PartialState) -> None:
        self._state, self.next = state, next

    def likely(self, domain: Value) -> Value:
        """The elements that show in the two states."""
        size = sets.size(domain)
        if size is None or size <= _SMALL or size <= len(self._parts):
            return domain
        return frozenset([part for part in self._parts if sets.admits(domain, part) is True])

    @cached_property
    def _parts(self) -> set[Value]:
        pending = [value for value in (*self._state, *self.next) if value is not None]
        for old, new in zip(self._state, self.next, strict=True):
            pending += _differences(old, new)
        parts: set[Value] = set()
        while pending:
            if (value := pending.pop()) not in parts:
                parts.add(value)
                if isinstance(value, Function):
                    pending += (*value.mapping, *value.mapping.values())
                elif isinstance(value, tuple | frozenset):
                    pending += value
        return parts


def _differences(old: Value | None, new: Value | None) -> list[Value]:
    """What was added or taken away, and where."""
    if old == new:
        return []
    if type(old) is int and type(new) is int:
        return [new - old, old - new]
    if isinstance(old, frozenset) and isinstance(new, frozenset):
        return [new - old, old - new]
    places: list[tuple[Value, Value | None, Value]] = []
    if isinstance(old, Function) and isinstance(new, Function):
        places = [(key, old.mapping.get(key), value) for key, value in new.mapping.items()]
    elif isinstance(old, tuple) and isinstance(new, tuple):
        places = [(i, *pair) for i, pair in enumerate(zip(old, new, strict=False), 1)]
    return [part for key, a, b in places if a != b for part in (key, *_differences(a, b))]
