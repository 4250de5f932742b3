"""Values that depend on the solver's variables.

A `Sym` is a plain value, a Boolean or integer `SmtTerm`, or one of the classes here. None has a
type: a value that may be of several kinds or shapes is a `Union`. So is a scalar with few possible
values, which lets the encoding compute with those values, and leaves the solver only Booleans.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from operator import is_
from typing import Any, TypeAlias

from riata.core.values import (
    FALSE,
    TRUE,
    Boolean,
    Function,
    ModelValue,
    SymbolicSet,
    Value,
    function,
)
from riata.engines.symbolic.terms import (
    Guard,
    Number,
    Pool,
    SmtTerm,
    all_of,
    any_of,
    both,
    negate,
    same_number,
)

Sym: TypeAlias = Any
Cases: TypeAlias = "Sequence[tuple[Guard, Sym]]"
"""Values with guards, no two of which hold together."""

PLAIN = frozenset({int, str, Boolean, ModelValue, tuple, Function, frozenset, SymbolicSet})
"""The types of the values that depend on no variable."""
MAX_NUMBERS = 64
"""An integer with more possible values than this is left to the solver's arithmetic."""
MAX_SPELLED = 512
"""A symbolic element with at most this many values enters a set as those values."""


class _Compound:
    __slots__ = ("count", "equals", "images", "outline", "spelled")

    def __init__(self) -> None:
        self.count: int | None = None
        self.equals: dict[Sym, Guard] = {}
        """When it is equal to each value that it has been compared with."""
        self.images: dict[Sym, Sym] = {}
        """The value at it of each function or operator that has been applied to it."""
        self.outline: Any = None
        self.spelled: Cases | None = None


class Union(_Compound):
    """The one alternative whose guard holds. None is a union itself."""

    __slots__ = ("guards",)

    def __init__(self, guards: dict[Sym, Guard]) -> None:
        super().__init__()
        self.guards = guards


class Set(_Compound):
    """The elements whose guards hold. Unless `is_plain`, some may be equal."""

    __slots__ = ("guards", "is_plain", "matched", "ordered")

    def __init__(self, guards: dict[Sym, Guard]) -> None:
        super().__init__()
        self.guards = guards
        self.is_plain = PLAIN.issuperset(map(type, guards))
        self.ordered: Cases | None = None
        self.matched: dict[Sym, Cases] = {}
        """The elements that may equal each value that has been looked for in it."""


class Table(_Compound):
    """A function, record or sequence whose domain is known."""

    __slots__ = ("mapping",)

    def __init__(self, mapping: Mapping[Value, Sym]) -> None:
        super().__init__()
        self.mapping = mapping


class Partial(_Compound):
    """A function whose domain is a `Set`. Keys of it that are equal have equal values."""

    __slots__ = ("domain", "mapping")

    def __init__(self, domain: Set, mapping: Mapping[Sym, Sym]) -> None:
        super().__init__()
        self.domain, self.mapping = domain, mapping


class Text(_Compound):
    """Any string, as the number that the pool has for it. `sort` is as in `"a_OF_SORT"`."""

    __slots__ = ("code", "pool", "sort")

    def __init__(self, pool: Pool, code: Number, sort: str = "") -> None:
        super().__init__()
        self.pool, self.code, self.sort = pool, code, sort


FUNCTIONS = frozenset({tuple, Function, Table, Partial})
SETS = frozenset({frozenset, Set})


def is_boolean(value: Sym) -> bool:
    return type(value) is Boolean or (type(value) is SmtTerm and value.is_boolean)


def is_number(value: Sym) -> bool:
    return type(value) is int or (type(value) is SmtTerm and not value.is_boolean)


def cases(value: Sym) -> Cases:
    if type(value) is Union:
        return [(guard, option) for option, guard in value.guards.items()]
    return ((TRUE, value),)


def _gathered(options: Iterable[tuple[Guard, Sym]]) -> dict[Sym, Guard]:
    ways: dict[Sym, list[Guard]] = {}
    for guard, value in options:
        if guard is not FALSE:
            ways.setdefault(value, []).append(guard)
    return {value: each[0] if len(each) == 1 else any_of(each) for value, each in ways.items()}


def union(options: Cases) -> Sym:
    """One of the values, each kept as it is. There must be one that is possible."""
    guards = _gathered((both(g, h), part) for g, value in options for h, part in cases(value))
    return Union(guards) if len(guards) > 1 else next(iter(guards), options[0][1])


def set_of(members: Iterable[tuple[Guard, Sym]]) -> Sym:
    found: list[tuple[Guard, Sym]] = []
    for guard, member in members:
        if type(member) in PLAIN or count(member) > MAX_SPELLED:
            found.append((guard, member))
        elif guard is not FALSE:
            found += [(both(guard, way), value) for way, value in spelled(member)]
    return guarded_set(_gathered(found))


def guarded_set(guards: dict[Sym, Guard]) -> Sym:
    """A set of the elements as they are."""
    if FALSE in guards.values():
        guards = {element: guard for element, guard in guards.items() if guard is not FALSE}
    possible = Set(dict(guards))
    if possible.is_plain and all(guard is TRUE for guard in possible.guards.values()):
        return frozenset(possible.guards)
    return possible


def guards_of(listed: Sym) -> Mapping[Sym, Guard]:
    return listed.guards if type(listed) is Set else dict.fromkeys(listed, TRUE)


def is_plain(listed: Sym) -> bool:
    return type(listed) is frozenset or bool(listed.is_plain)


def table(mapping: Mapping[Value, Sym]) -> Sym:
    return function(mapping) if PLAIN.issuperset(map(type, mapping.values())) else Table(mapping)


def row(items: Sequence[Sym]) -> Sym:
    return tuple(items) if PLAIN.issuperset(map(type, items)) else Table(dict(enumerate(items, 1)))


def function_on(domain: Sym, mapping: Mapping[Sym, Sym]) -> Sym:
    if type(domain) is Set:
        if len(mapping) == len(domain.guards) and all(map(is_, mapping, domain.guards)):
            return Partial(domain, dict(mapping))
        return Partial(domain, {key: mapping[key] for key in domain.guards})
    return table({key: value for key, value in mapping.items() if key in domain})


def mapping_of(value: Sym) -> Mapping[Sym, Sym]:
    """The entries that a function may have."""
    return dict(enumerate(value, 1)) if type(value) is tuple else value.mapping


def domain_of(value: Sym) -> Sym:
    return value.domain if type(value) is Partial else frozenset(mapping_of(value))


def items_of(value: Sym) -> Sequence[Sym] | None:
    """The items of a sequence whose length is known."""
    if type(value) is tuple:
        return value
    if type(value) is not Table:
        return None
    items = [value.mapping.get(index) for index in range(1, len(value.mapping) + 1)]
    return None if any(item is None for item in items) else items


_MANY = 1 << 62


def count(value: Sym) -> int:
    """How many plain values it may have at most. A very large number stands for any more."""
    if type(value) in PLAIN:
        return 1
    if type(value) is SmtTerm:
        if value.is_boolean:
            return 2
        width = value.bounds[1] - value.bounds[0] + 1 if value.bounds else _MANY
        return width if width <= MAX_NUMBERS else _MANY
    if value.count is None:
        value.count = min(_count(value), _MANY)
    return int(value.count)


def _count(value: Sym) -> int:
    if type(value) is Union:
        return sum(map(count, value.guards))
    if type(value) is Table:
        return prod(map(count, value.mapping.values()))
    if type(value) is Set and value.is_plain:
        return 1 << sum(guard is not TRUE for guard in value.guards.values())
    if type(value) is Partial and value.domain.is_plain:
        return prod(count(part) + 1 for part in value.mapping.values())
    return _MANY


def spelled(value: Sym) -> Cases:
    """Each plain value that it may have. Ask `count` first."""
    if type(value) in PLAIN:
        return ((TRUE, value),)
    if type(value) is SmtTerm:
        if value.bounds is None:
            return ((value, TRUE), (negate(value), FALSE))
        return [(same_number(value, n), n) for n in range(value.bounds[0], value.bounds[1] + 1)]
    if value.spelled is None:
        value.spelled = [option for option in _spelled(value) if option[0] is not FALSE]
    return value.spelled  # type: ignore[no-any-return]


def _spelled(value: Sym) -> Iterable[tuple[Guard, Value]]:
    if type(value) is Union:
        parts = ((both(g, h), plain) for g, part in cases(value) for h, plain in spelled(part))
        return [(guard, plain) for plain, guard in _gathered(parts).items()]
    if type(value) is Set:
        ways = [_if_present(guard, ((TRUE, element),)) for element, guard in value.guards.items()]
        return [(guard, frozenset(parts) - {None}) for guard, parts in combinations(ways)]
    ways = [spelled(part) for part in value.mapping.values()]
    if type(value) is Partial:
        ways = list(map(_if_present, value.domain.guards.values(), ways))
    return [
        (
            guard,
            function({k: v for k, v in zip(value.mapping, parts, strict=True) if v is not None}),
        )
        for guard, parts in combinations(ways)
    ]


def _if_present(guard: Guard, options: Cases) -> Cases:
    if guard is TRUE:
        return options
    return [(negate(guard), None), *((both(guard, way), value) for way, value in options)]


def combinations(ways: Sequence[Cases]) -> Iterable[tuple[Guard, list[Sym]]]:
    """Each way to take one value from each, with the guard that all of them are taken."""
    for choice in product(*ways):
        guard = all_of([guard for guard, _ in choice])
        if guard is not FALSE:
            yield guard, [value for _, value in choice]
