"""Compare a value as a file or a program wrote it with the spec's values, which say how to read it.

JSON has one spelling for a string and a model value, and one for a set and a sequence. Its keys are
text. Apalache writes the model value `m` as `"ModelValue_m"`, and Quint writes its unit as `()`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import product

from riata.core.ir import Expr, Literal, reachable
from riata.core.values import (
    Function,
    ModelValue,
    Shape,
    SymbolicSet,
    Value,
    entries,
    function,
    ordered,
    show,
)
from riata.semantics.library import sets

MODEL_VALUE_PREFIX = "ModelValue_"
UNIT = function({"tag": "UNIT"})
"""Quint's `()`, in a spec that was translated to TLA+."""
UNIT_TEXT = "U_OF_UNIT"
_WRITTEN_UNITS = ((), UNIT_TEXT)
_INDEX = re.compile(r"[1-9][0-9]{0,8}")


def as_key(key: Value) -> str:
    """As the key of a JSON object."""
    if type(key) is str:
        return key
    return key.name if type(key) is ModelValue else show(key)


def _is_name(value: Value) -> bool:
    return type(value) is str or type(value) is ModelValue


def _mapping(value: tuple[Value, ...] | Function) -> Mapping[Value, Value]:
    return value.mapping if isinstance(value, Function) else dict(enumerate(value, 1))


class Matcher:
    """If `zero_based`, an array may stand for a function on `0..n`, as it does in a program."""

    def __init__(self, *, zero_based: bool) -> None:
        self._zero_based = zero_based

    def fits(self, written: Value, value: Value) -> bool:
        """Whether `written` is a way to write `value`."""
        if written == value:
            return True
        if type(value) is frozenset:
            if type(written) is SymbolicSet:  # The reader of a trace lists only small sets.
                return sets.size(written) == len(value) and sets.settle(written) == value
            if type(written) is not tuple and type(written) is not frozenset:
                return False
            return len(written) == len(value) and self._pair_off(written, value)
        if type(value) is tuple and isinstance(written, tuple):
            return len(written) == len(value) and all(map(self.fits, written, value))
        if isinstance(value, tuple | Function):
            mapping = _mapping(value)
            if (items := self.by_key(written, mapping.keys())) is None:
                return value == UNIT and written in _WRITTEN_UNITS
            return all(self.fits(items[key], mapping[key]) for key in mapping)
        if type(value) is ModelValue:
            return written in (value.name, MODEL_VALUE_PREFIX + value.name)
        is_text = (
            type(value) is str or type(value) is SymbolicSet
        )  # ITF has only such a set's text.
        return is_text and _is_name(written) and as_key(written) == as_key(value)

    def entry(self, key: Value, whole: Value) -> tuple[Value, Value] | None:
        """The key and the value that a written key selects in a function, if it has them."""
        if isinstance(whole, tuple):
            index = int(key) if type(key) is str and _INDEX.fullmatch(key) else key
            if type(index) is not int or not 0 < index <= len(whole):
                return None
            return index, whole[index - 1]
        if not isinstance(whole, Function):
            return None
        if key in whole.mapping:
            return key, whole[key]
        for own, item in entries(whole):
            if self.fits(key, own) or (_is_name(key) and as_key(key) == as_key(own)):
                return own, item
        return None

    def by_key(self, written: Value, keys: Set[Value]) -> Mapping[Value, Value] | None:
        """The entries of a written function under the spec's own keys, if it has just these."""
        if not isinstance(written, tuple | Function) or len(written) != len(keys):
            return None
        items = _mapping(written)
        if items.keys() == keys:
            return items
        if self._is_from_zero(written, keys):
            return dict(enumerate(items.values()))
        if not self._zero_based or all(map(_is_name, items)):
            named = {as_key(key): item for key, item in items.items()}
            if len(named) == len(keys) and named.keys() == {as_key(key) for key in keys}:
                return {key: named[as_key(key)] for key in keys}
        partners = self._partners(list(items), keys)
        return partners and {key: items[own] for key, own in partners.items()}

    def _is_from_zero(self, written: Value, keys: Set[Value]) -> bool:
        if not self._zero_based or type(written) is not tuple:
            return False
        return 0 in keys and keys == set(range(len(written)))

    def _pair_off(self, written: Collection[Value], values: frozenset[Value]) -> bool:
        distinct = frozenset(written)
        if len(distinct) < len(written):
            return False  # A list with an item twice is no set.
        if distinct == values:
            return True
        return self._partners(distinct - values, values - distinct) is not None

    def _partners(
        self, written: Iterable[Value], values: Iterable[Value]
    ) -> dict[Value, Value] | None:
        """A written item of its own for each value. There are as many of both."""
        alike, taken = _by_outline(frozenset(values)), dict[Value, Value]()

        def place(item: Value, tried: set[Value]) -> bool:
            for value in alike.get(_outline(item), ()):
                if value not in tried and self.fits(item, value):
                    tried.add(value)
                    if value not in taken or place(taken[value], tried):
                        taken[value] = item
                        return True
            return False

        return taken if all(place(item, set()) for item in written) else None

    def select(self, written: Value, among: Value) -> Sequence[Value]:
        """The elements of a set that `written` fits, without listing the set."""
        if type(among) is SymbolicSet:
            found = frozenset(self._select_described(written, among))
            return ordered(frozenset([each for each in found if sets.contains(among, each)]))
        if type(among) is not frozenset:
            return [written] if sets.contains(among, written) else []
        if type(written) is int:
            return [written] if written in among else []
        alike = _by_outline(among).get(_outline(written), ())
        return ordered(frozenset([each for each in alike if self.fits(written, each)]))

    def _select_described(self, written: Value, among: SymbolicSet) -> Iterable[Value]:
        """At least the elements that `written` fits."""
        parts = among.parts
        match among.shape:
            case Shape.NAT | Shape.INT | Shape.RANGE:
                return [written] if type(written) is int else []
            case Shape.STRING:
                return [as_key(written)] if _is_name(written) else []
            case Shape.SUBSETS:
                if type(written) is not tuple and type(written) is not frozenset:
                    return []
                choices = [self.select(item, parts[0]) for item in written]
                subsets = map(frozenset, product(*choices))
                return [subset for subset in subsets if len(subset) == len(written)]
            case Shape.SEQUENCES:
                length = len(written) if isinstance(written, tuple | Function) else 0
                return self._select_functions(written, range(1, length + 1), parts * length)
            case Shape.FUNCTIONS:
                return self._select_functions(written, list(sets.elements(parts[0])), parts[1:])
        return [each for part in parts for each in self.select(written, part)]

    def _select_functions(
        self, written: Value, keys: Sequence[Value], ranges: Sequence[Value]
    ) -> Iterable[Value]:
        if (items := self.by_key(written, frozenset(keys))) is None:
            return []
        choices = [self.select(items[key], among) for key, among in zip(keys, ranges, strict=True)]
        return [function(dict(zip(keys, choice, strict=True))) for choice in product(*choices)]

    def reading(self, written: Value, like: Value | None = None) -> Value:
        """For a value that may not fit: the reading that is most like the spec's."""
        if like is not None and self.fits(written, like):
            return like
        if type(written) is frozenset or (type(written) is tuple and type(like) is frozenset):
            models = like if type(like) is frozenset else frozenset()
            some = ordered(models)
            items = [
                self.reading(item, next(iter(self.select(item, models) or some), None))
                for item in written
            ]
            return frozenset(items) if len(set(items)) == len(items) else tuple(items)
        if isinstance(written, tuple | Function):
            known = _mapping(like) if isinstance(like, tuple | Function) else {}
            keys, given = {as_key(key): key for key in known}, _mapping(written)
            shift = self._is_from_zero(written, known.keys())
            own = {
                keys.get(as_key(key), key) if _is_name(key) else self.reading(key): item
                for key, item in (enumerate(given.values()) if shift else given.items())
            }
            return function({key: self.reading(item, known.get(key)) for key, item in own.items()})
        return as_key(written) if _is_name(written) and type(like) is str else written


TRACES = Matcher(zero_based=False)
LOGS = Matcher(zero_based=True)


@lru_cache(maxsize=1 << 12)
def _outline(value: Value) -> int:
    """A hash that is the same for every way of writing a value."""
    if value == UNIT or value in _WRITTEN_UNITS:
        return hash(())
    if isinstance(value, tuple | frozenset | Function):
        parts = value.mapping.values() if isinstance(value, Function) else value
        return hash(tuple(sorted(map(_outline, parts))))
    if _is_name(value) or type(value) is SymbolicSet:
        return hash(as_key(value).removeprefix(MODEL_VALUE_PREFIX))
    return hash(value)


@lru_cache(maxsize=32)
def _by_outline(values: frozenset[Value]) -> dict[int, list[Value]]:
    found: dict[int, list[Value]] = {}
    for value in values:
        found.setdefault(_outline(value), []).append(value)
    return found


class KnownNames:
    """The strings and model values in some formulas and values, to read a written name by."""

    def __init__(self, formulas: Iterable[Expr], values: Iterable[Value] = ()) -> None:
        self.all: set[str | ModelValue] = set()
        literals = [expr.value for expr in reachable(*formulas) if isinstance(expr, Literal)]
        self._collect((*literals, *values))
        self._own: dict[Value, Value] = {}
        for name in self.all:
            plain = as_key(name).removeprefix(MODEL_VALUE_PREFIX)
            if name != plain:
                self._own |= dict.fromkeys((plain, MODEL_VALUE_PREFIX + plain), name)
                self._own[ModelValue(plain)] = name
        self._own |= {name: name for name in self.all}

    def _collect(self, value: Value) -> None:
        if isinstance(value, str | ModelValue):
            self.all.add(value)
        elif isinstance(value, frozenset | tuple):
            for item in value:
                self._collect(item)
        elif isinstance(value, Function):
            self._collect(tuple(value.mapping.items()))

    def respell(self, written: Value) -> Value:
        """The value with each name as the spec most likely has it."""
        if isinstance(written, frozenset | tuple):
            return type(written)([self.respell(item) for item in written])
        if isinstance(written, Function):
            pairs = written.mapping.items()
            return function({self.respell(key): self.respell(item) for key, item in pairs})
        return self._own.get(written, written)
