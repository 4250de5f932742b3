"""Compare a logged value with the spec's values, which say how to read it.

`fits` tests one value, and `select` finds those of a set, which may be infinite.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import product

from riata.core.values import Function, ModelValue, Shape, SymbolicSet, Value, function, ordered
from riata.semantics.library import sets
from riata.validation.logged import Logged, as_key


def _is_name(value: Value) -> bool:
    return type(value) is str or type(value) is ModelValue


def _mapping(value: tuple[Value, ...] | Function) -> Mapping[Value, Value]:
    return value.mapping if isinstance(value, Function) else dict(enumerate(value, 1))


def fits(logged: Logged, value: Value) -> bool:
    """Whether `logged` is a way to write `value`."""
    if logged == value:
        return True
    if type(value) is frozenset:
        if type(logged) is not tuple and type(logged) is not frozenset:
            return False
        return len(logged) == len(value) and _pair_off(logged, value)
    if type(value) is tuple and isinstance(logged, tuple):
        return len(logged) == len(value) and all(map(fits, logged, value))
    if isinstance(value, tuple | Function):
        mapping = _mapping(value)
        items = _by_key(logged, mapping.keys())
        return items is not None and all(fits(items[key], mapping[key]) for key in mapping)
    return _is_name(logged) and _is_name(value) and as_key(logged) == as_key(value)


def _by_key(logged: Logged, keys: Set[Value]) -> Mapping[Value, Logged] | None:
    """The entries of a logged function under the spec's own keys, if it has just these."""
    if not isinstance(logged, tuple | Function) or len(logged) != len(keys):
        return None
    items = _mapping(logged)
    if items.keys() == keys:
        return items
    if _is_from_zero(logged, keys):
        return dict(enumerate(items.values()))
    if all(map(_is_name, items)):
        named = {as_key(key): item for key, item in items.items()}
        if named.keys() == {as_key(key) for key in keys}:
            return {key: named[as_key(key)] for key in keys}
    partners = _partners(list(items), keys)
    return partners and {key: items[own] for key, own in partners.items()}


def _is_from_zero(logged: Logged, keys: Set[Value]) -> bool:
    """Whether it is a program's array for a function on `0..n`."""
    return type(logged) is tuple and 0 in keys and keys == set(range(len(logged)))


def _pair_off(logged: Collection[Logged], values: frozenset[Value]) -> bool:
    distinct = frozenset(logged)
    if len(distinct) < len(logged):
        return False  # A list with an item twice is no set.
    return distinct == values or _partners(distinct - values, values - distinct) is not None


def _partners(logged: Iterable[Logged], values: Iterable[Value]) -> dict[Value, Logged] | None:
    """A logged item of its own for each value. There are as many of both."""
    alike, taken = _by_outline(frozenset(values)), dict[Value, Logged]()

    def place(item: Logged, tried: set[Value]) -> bool:
        for value in alike.get(_outline(item), ()):
            if value not in tried and fits(item, value):
                tried.add(value)
                if value not in taken or place(taken[value], tried):
                    taken[value] = item
                    return True
        return False

    return taken if all(place(item, set()) for item in logged) else None


@lru_cache(maxsize=1 << 12)
def _outline(value: Value) -> int:
    """A hash that is the same for every way of writing a value."""
    if isinstance(value, tuple | frozenset | Function):
        parts = value.mapping.values() if isinstance(value, Function) else value
        return hash(tuple(sorted(map(_outline, parts))))
    return hash(value.name if type(value) is ModelValue else value)


@lru_cache(maxsize=32)
def _by_outline(values: frozenset[Value]) -> dict[int, list[Value]]:
    found: dict[int, list[Value]] = {}
    for value in values:
        found.setdefault(_outline(value), []).append(value)
    return found


def select(logged: Logged, among: Value) -> Sequence[Value]:
    """The elements of a set that `logged` fits, without listing the set."""
    if type(among) is SymbolicSet:
        found = frozenset(_select_described(logged, among))
        return ordered(frozenset([each for each in found if sets.contains(among, each)]))
    if _is_name(logged):
        text = as_key(logged)
        return [each for each in (text, ModelValue(text)) if sets.contains(among, each)]
    if not isinstance(logged, tuple | frozenset | Function) or type(among) is not frozenset:
        return [logged] if sets.contains(among, logged) else []
    alike = _by_outline(among).get(_outline(logged), ())
    return ordered(frozenset([each for each in alike if fits(logged, each)]))


def _select_described(logged: Logged, among: SymbolicSet) -> Iterable[Value]:
    """At least the elements that `logged` fits."""
    parts = among.parts
    match among.shape:
        case Shape.NAT | Shape.INT | Shape.RANGE:
            return [logged] if type(logged) is int else []
        case Shape.STRING:
            return [as_key(logged)] if _is_name(logged) else []
        case Shape.SUBSETS:
            if type(logged) is not tuple and type(logged) is not frozenset:
                return []
            subsets = map(frozenset, product(*[select(item, parts[0]) for item in logged]))
            return [subset for subset in subsets if len(subset) == len(logged)]
        case Shape.SEQUENCES:
            length = len(logged) if isinstance(logged, tuple | Function) else 0
            return _select_functions(logged, range(1, length + 1), parts * length)
        case Shape.FUNCTIONS:
            return _select_functions(logged, list(sets.elements(parts[0])), parts[1:])
    return [each for part in parts for each in select(logged, part)]


def _select_functions(
    logged: Logged, keys: Sequence[Value], ranges: Sequence[Value]
) -> Iterable[Value]:
    if (items := _by_key(logged, frozenset(keys))) is None:
        return []
    choices = [select(items[key], among) for key, among in zip(keys, ranges, strict=True)]
    return [function(dict(zip(keys, choice, strict=True))) for choice in product(*choices)]


def reading(logged: Logged, like: Value | None = None) -> Value:
    """For showing a value that does not fit: the reading that is most like the spec's."""
    if like is not None and fits(logged, like):
        return like
    if type(logged) is frozenset or (type(logged) is tuple and type(like) is frozenset):
        models = ordered(like) if type(like) is frozenset else ()
        items = [
            reading(item, next(iter(select(item, frozenset(models)) or models), None))
            for item in logged
        ]
        return frozenset(items) if len(set(items)) == len(items) else tuple(items)
    if isinstance(logged, tuple | Function):
        known = _mapping(like) if isinstance(like, tuple | Function) else {}
        keys = {as_key(key): key for key in known}
        shift = _is_from_zero(logged, known.keys())
        pairs = enumerate(_mapping(logged).values()) if shift else _mapping(logged).items()
        own = {keys.get(as_key(k), k) if _is_name(k) else reading(k): item for k, item in pairs}
        return function({key: reading(item, known.get(key)) for key, item in own.items()})
    return as_key(logged) if _is_name(logged) and type(like) is str else logged
