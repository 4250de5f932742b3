"""Which values may be compared.

TLA+ does not say whether `1 = "a"`, so an answer that rests on such a comparison is an error, as it
is in TLC. The two values are said to clash:

- Booleans, integers, strings, functions and sets are five kinds, and different kinds clash.
- A model value whose name has a type, as `p_1` has the type `p`, is of a kind of its own for each
  type. Any other model value clashes with nothing.
- Two sets, or two functions, of different sizes are simply unequal.
- Two sequences clash if the first items that differ clash.
- Two other functions on one domain clash if their values clash wherever they differ, and so do two
  sets, element by element. TLC stops at the first difference, but its order of names depends on
  the text of the spec, so this is where it fails in any order. `[k |-> "a", v |-> 1]` and
  `[k |-> "b", v |-> "x"]` are therefore unequal.
- Two functions on different domains clash if the domains do.

A set may not hold two elements that clash. Looking for a value that is absent, among the elements
of a set or the keys of a function, is an error if it clashes with one of them. `clashes.c` is the
same rule for the compiled engine.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from riata.core.values.kinds import (
    Function,
    ModelValue,
    SymbolicSet,
    Undefined,
    Value,
    is_fraction,
    kind_of,
)
from riata.core.values.order import entries, ordered, sort_key
from riata.core.values.printer import brief

_FEW = 8


class Clash(NamedTuple):
    """Two values that cannot be compared, and the parts of them that are to blame."""

    left: Value
    right: Value
    parts: tuple[Value, Value]

    def error(self) -> Undefined:
        ours, theirs = self.parts
        message = f"cannot compare {brief(self.left, 80)} with {brief(self.right, 80)}: "
        if self.parts == (self.left, self.right):
            message += f"one is {_described(ours)}, the other {_described(theirs)}"
        else:
            message += f"{brief(ours, 60)} is {_described(ours)}, "
            message += f"but {brief(theirs, 60)} is {_described(theirs)}"
        return _different_kinds(message)


def _different_kinds(message: str) -> Undefined:
    advice = (
        "TLA+ does not say whether values of different kinds are equal; for a special case, "
        "use a constant that the cfg makes a model value, as in  Nil = Nil"
    )
    return Undefined("different-kinds", message, advice)


def outside_kind(value: Value, wanted: str) -> Undefined | None:
    """The error of testing a value against a set of another kind of value, unless it is exempt."""
    if _kind(value) is None:
        return None
    message = f"cannot look for {brief(value, 80)}, {_described(value)}, in a set of {wanted}"
    return _different_kinds(message)


def model_type(value: ModelValue) -> str | None:
    """The `p` of `p_1`."""
    name = value.name
    return name[0] if len(name) > 2 and name[1] == "_" else None


def _kind(value: Value) -> Hashable:
    """`None` for a model value that may be compared with anything."""
    if type(value) is ModelValue:
        return model_type(value)
    return _SAME_KIND.get(type(value), type(value))


_SAME_KIND: dict[type, type] = {Function: tuple, SymbolicSet: frozenset}


def _described(value: Value) -> str:
    if type(value) is ModelValue and not is_fraction(value):
        return f"a model value of type {model_type(value)}"
    return kind_of(value)


def clash(left: Value, right: Value) -> Clash | None:
    """Why the two values cannot be compared, if they cannot."""
    parts = _blamed(left, right)
    return Clash(left, right, parts) if parts else None


def _blamed(a: Any, b: Any) -> tuple[Value, Value] | None:
    kind, other = _kind(a), _kind(b)
    if kind != other:
        return (a, b) if kind and other else None
    if (kind is not tuple and kind is not frozenset) or SymbolicSet in (type(a), type(b)):
        return None
    if len(a) != len(b):
        return None
    if kind is frozenset:
        return _blamed_in_all(zip(ordered(a), ordered(b), strict=True))
    if type(a) is tuple and type(b) is tuple:
        for x, y in zip(a, b, strict=True):
            if x != y:
                return _blamed(x, y)
        return None
    keys, other_keys = _domain(a), _domain(b)
    if keys != other_keys:
        return _blamed(keys, other_keys)
    return _blamed_in_all((x, b[key]) for key, x in entries(a))


def _blamed_in_all(pairs: Iterable[tuple[Value, Value]]) -> tuple[Value, Value] | None:
    first = None
    for x, y in pairs:
        if x != y:
            if not (parts := _blamed(x, y)):
                return None
            first = first or parts
    return first


def _domain(of: Any) -> frozenset[Value]:
    return frozenset(range(1, len(of) + 1) if type(of) is tuple else of.mapping)


def clash_among(value: Value, elements: frozenset[Value]) -> Clash | None:
    """The clash of a value with the least element that it has one with."""
    if not elements or _kind(value) is None:
        return None
    if not _may_meet(_outline(value), _outline_of_elements(elements)):
        return None
    for element in ordered(elements):
        if found := clash(value, element):
            return found
    return None


def clash_within(elements: frozenset[Value]) -> Clash | None:
    """A clash between two elements of a set."""
    if len(elements) < 2:
        return None
    outline = _outline_of_elements(elements)
    if not _may_meet(outline, outline):
        return None
    for group in _rivals(ordered(elements)):
        for left, right in combinations(group, 2):
            if found := clash(left, right):
                return found
    return None


# Nearly all sets hold one kind of value at each place. An outline shows that at a glance, so that
# their elements need not be compared in pairs.

_Outline = frozenset[tuple[Hashable, Hashable]]
"""Each place within some values, with each kind that is found there."""


def _outline(value: Value) -> _Outline:
    if type(value) is tuple or type(value) is Function or type(value) is frozenset:
        return _outline_of_collection(value)
    return _outline_of_kind(_kind(value))


@lru_cache(maxsize=1 << 8)
def _outline_of_kind(kind: Hashable) -> _Outline:
    return frozenset([((), kind)] if kind else [])


@lru_cache(maxsize=1 << 14)
def _outline_of_collection(value: Any) -> _Outline:
    if type(value) is frozenset:
        return _outline_of_parts(frozenset, (("element", _outline_of_elements(value)),))
    parts: list[tuple[Hashable, _Outline]] = [
        (("key", len(value)), _outline_of_elements(_domain(value)))
    ]
    items = enumerate(value, 1) if type(value) is tuple else value.mapping.items()
    parts += [((key,), _outline(item)) for key, item in items]
    return _outline_of_parts(tuple, tuple(parts))


@lru_cache(maxsize=1 << 10)
def _outline_of_parts(kind: type, parts: tuple[tuple[Hashable, _Outline], ...]) -> _Outline:
    inner = [((step, place), found) for step, outline in parts for place, found in outline]
    return frozenset([((), kind), *inner])


@lru_cache(maxsize=1 << 12)
def _outline_of_elements(elements: frozenset[Value]) -> _Outline:
    outlines = {_outline(element) for element in elements}
    return outlines.pop() if len(outlines) == 1 else frozenset().union(*outlines)


@lru_cache(maxsize=1 << 10)
def _may_meet(ours: _Outline, theirs: _Outline) -> bool:
    """Whether the two have different kinds at some place."""
    kinds = defaultdict(set)
    for place, kind in theirs:
        kinds[place].add(kind)
    return any(kinds[place] - {kind} for place, kind in ours)


def _rivals(values: Collection[Value]) -> Iterable[Collection[Value]]:
    """Groups of values such that, if any two clash, two in one group do."""
    if len(values) <= _FEW:
        yield values
        return
    yield list({_kind(value): value for value in values}.values())
    by_domain: dict[frozenset[Value], list[Any]] = defaultdict(list)
    by_size: dict[int, list[Value]] = defaultdict(list)
    for value in values:
        if type(value) is tuple or type(value) is Function:
            by_domain[_domain(value)].append(value)
        elif type(value) is frozenset:
            by_size[len(value)].append(value)
    yield from filter(_is_mixed, by_size.values())
    if _is_mixed(by_domain):
        yield [functions[0] for functions in by_domain.values()]
    for keys, functions in by_domain.items():
        yield from _rival_functions(sorted(keys, key=sort_key), functions)


def _rival_functions(keys: list[Any], functions: list[Any]) -> Iterable[Collection[Value]]:
    """Functions on one domain can only clash if they agree wherever kinds are not mixed."""
    are_sequences = type(functions[0]) is tuple
    indices = range(len(keys)) if are_sequences else keys
    mixed = [bool(clash_within(frozenset([f[i] for f in functions]))) for i in indices]
    if True not in mixed:
        return
    if are_sequences:  # What follows the first difference does not count.
        mixed[mixed.index(True) :] = [True] * (len(mixed) - mixed.index(True))
    plain = [i for i, is_mixed in zip(indices, mixed, strict=True) if not is_mixed]
    groups = defaultdict(list)
    for f in functions:
        groups[tuple([f[i] for i in plain])].append(f)
    if len(groups) == 1:
        yield functions
    else:
        for group in groups.values():
            yield from _rival_functions(keys, group)


def _is_mixed(values: Iterable[Value]) -> bool:
    outline = _outline_of_elements(frozenset(values))
    return _may_meet(outline, outline)
