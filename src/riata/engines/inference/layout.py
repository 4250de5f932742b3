"""A symbolic state whose every part is a variable of the solver, a *leaf*.

With it, a state is a row of bytes, and a step is a function from leaves to leaves.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from riata.core.values import FALSE, TRUE
from riata.engines.inference.circuit import Array, Lanes, rows_to_bits, to_truths, wrapped
from riata.engines.symbolic.comparing import equal, has, value_at
from riata.engines.symbolic.faults import cannot
from riata.engines.symbolic.merging import merge, merge_numbers
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    PLAIN,
    SETS,
    Partial,
    Set,
    Sym,
    Table,
    Union,
    cases,
    domain_of,
    is_boolean,
    is_number,
    mapping_of,
)
from riata.engines.symbolic.terms import (
    Guard,
    Pool,
    SmtTerm,
    any_of,
    at_most,
    both,
    exactly_one,
)


class Layout:
    """It has room for at least the values that `typical` may have. Raises `Refused`."""

    def __init__(self, pool: Pool, typical: Sequence[Sym]) -> None:
        self._pool = pool
        self.flags: list[SmtTerm] = []
        self.numbers: list[SmtTerm] = []
        self.facts: list[Guard] = []
        """What the leaves must satisfy to stand for a state."""
        self.state = tuple([self._free(value) for value in typical])
        self._flag_bytes = (len(self.flags) + 7) // 8

    def _leaf(self, is_flag: bool = True) -> SmtTerm:
        leaf = self._pool.variable(is_flag)
        (self.flags if is_flag else self.numbers).append(leaf)
        return leaf

    def _free(self, value: Sym) -> Sym:
        if type(value) is Union:
            value = merge(cases(value))  # So that no two alternatives have the same shape.
        kind = type(value)
        if kind in PLAIN:
            return value
        if kind is SmtTerm:
            leaf = self._leaf(value.is_boolean)
            if value.bounds:
                self.facts += [at_most(value.bounds[0], leaf), at_most(leaf, value.bounds[1])]
                leaf.bounds = value.bounds
            return leaf
        if kind is Union:
            guards: dict[Sym, Guard] = {self._free(each): self._leaf() for each in value.guards}
            self.facts.append(exactly_one(guards.values()))
            return Union(guards)
        if kind is Set and value.is_plain:
            return Set({e: TRUE if g is TRUE else self._leaf() for e, g in value.guards.items()})
        if kind is Table or kind is Partial:
            mapping = {key: self._free(part) for key, part in value.mapping.items()}
            return Table(mapping) if kind is Table else Partial(self._free(value.domain), mapping)
        raise cannot("list the strings or the elements that this type allows")

    def read(self, state: Sequence[Sym]) -> dict[SmtTerm, Any]:
        """What each leaf is in another state, symbolic or plain, that the layout has room for."""
        found: dict[SmtTerm, Any] = dict.fromkeys(self.flags, FALSE)
        found |= dict.fromkeys(self.numbers, 0)
        for free, value in zip(self.state, state, strict=True):
            found.update(_read(free, value))
        return found

    def rows(self, values: Lanes, leaves: dict[SmtTerm, Any], lanes: int) -> Array:
        """A row for each lane, of the state that `read` gave `leaves` for."""
        truths = to_truths([values[leaves[flag]] for flag in self.flags], lanes)
        numbers = np.array([values[leaves[leaf]] for leaf in self.numbers], np.int64)
        number_bytes = np.ascontiguousarray(numbers.reshape(-1, lanes).T).view(np.uint8)
        return np.hstack([np.packbits(np.ascontiguousarray(truths.T), axis=1), number_bytes])

    def row(self, leaves: dict[SmtTerm, Any]) -> Array:
        """The one row of a state whose leaves have plain values."""
        flags = np.array([leaves.get(flag) is TRUE for flag in self.flags], bool)
        numbers = np.array([wrapped(leaves.get(leaf, 0)) for leaf in self.numbers], np.int64)
        return np.hstack([np.packbits(flags), numbers.view(np.uint8)])[None]

    def lanes(self, rows: Array) -> Lanes:
        truths = np.unpackbits(rows[:, : self._flag_bytes], axis=1, count=len(self.flags))
        numbers = np.ascontiguousarray(rows[:, self._flag_bytes :]).view(np.int64).T.copy()
        values: Lanes = dict(zip(self.numbers, numbers, strict=True))
        values.update(zip(self.flags, rows_to_bits(np.ascontiguousarray(truths.T)), strict=True))
        return values


def _shape(value: Sym) -> Hashable:
    if type(value) in FUNCTIONS:
        return Partial if type(value) is Partial else frozenset(mapping_of(value))
    if type(value) in SETS:
        return Set
    return bool if is_boolean(value) else int if is_number(value) else (value,)


def _alike(free: Sym, value: Sym) -> list[tuple[Guard, Sym]]:
    """The alternatives of a value that a part of the layout has the shape for."""
    if type(free) is Partial:
        return [case for case in cases(value) if type(case[1]) in FUNCTIONS]
    return [case for case in cases(value) if _shape(case[1]) == _shape(free)]


def _read(free: Sym, value: Sym) -> Iterator[tuple[SmtTerm, Any]]:
    kind = type(free)
    if kind in PLAIN:
        return
    if kind is Union:
        yield from _read_alternatives(free, value)
    elif not (alike := _alike(free, value)):
        return
    elif kind is SmtTerm and free.is_boolean:
        yield free, any_of([both(guard, truth) for guard, truth in alike])
    elif kind is SmtTerm:
        yield free, merge_numbers(alike)
    elif kind is Set:
        whole = merge(alike)
        yield from ((g, has(whole, e)) for e, g in free.guards.items() if type(g) is SmtTerm)
    else:
        if kind is Partial:
            yield from _read(free.domain, merge([(g, domain_of(each)) for g, each in alike]))
        for key, part in free.mapping.items():
            entries = [(g, e) for g, each in alike if (e := value_at(each, key)) is not None]
            if entries:
                yield from _read(part, merge(entries))


def _read_alternatives(free: Sym, value: Sym) -> Iterator[tuple[SmtTerm, Any]]:
    shapes = set(map(_shape, free.guards))
    for option, leaf in free.guards.items():
        if type(option) in PLAIN:
            yield leaf, equal(value, option)
            continue
        alike = _alike(option, value)
        if type(option) is Partial:
            alike = [c for c in alike if type(c[1]) is Partial or _shape(c[1]) not in shapes]
        yield leaf, any_of([guard for guard, _ in alike])
        yield from _read(option, value)
