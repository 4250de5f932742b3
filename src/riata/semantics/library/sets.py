"""Sets: the operators of the language and of FiniteSets.

A set that is built from parts is first described, as a `SymbolicSet`. `settle` then lists it if
it is small enough, which keeps one representation for each set.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, islice, product
from math import prod

from riata.core.values import (
    FALSE,
    MAX_SET_SIZE,
    TRUE,
    Function,
    Shape,
    SymbolicSet,
    Undefined,
    Value,
    boolean,
    brief,
    entries,
    function,
    ordered,
)
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import any_set, comparable, integer, listed_set, too_large

MAX_ENUMERATION = 1 << 62
"""The most elements that a quantifier may range over."""

_INFINITE = (Shape.NAT, Shape.INT, Shape.STRING, Shape.SEQUENCES, Shape.ADJUSTED)


def size(of: Value) -> int | None:
    """The number of elements, or `None` if it is infinite or unknown."""
    if type(of) is not SymbolicSet:
        return len(listed_set(of))
    if of.shape is Shape.RANGE:
        return max(0, integer(of.parts[1]) - integer(of.parts[0]) + 1)
    if of.shape is Shape.SUBSETS and type(of.parts[0]) is frozenset:
        return 1 << len(of.parts[0])
    if of.shape is Shape.FUNCTIONS:
        sizes = [size(part) for part in of.parts[1:]]
        return None if None in sizes and 0 not in sizes else prod(n or 0 for n in sizes)
    return None


def elements(of: Value) -> Iterable[Value]:
    """The elements in their order. Those of a described set are made one at a time."""
    if type(of) is not SymbolicSet:
        return ordered(listed_set(of))
    count = size(of)
    if count is None or count > MAX_ENUMERATION:
        raise too_large(brief(of))
    if count == 0:
        return ()
    if of.shape is Shape.RANGE:
        return range(integer(of.parts[0]), integer(of.parts[1]) + 1)
    base = ordered(listed_set(of.parts[0]))
    if of.shape is Shape.SUBSETS:
        return (frozenset(c) for n in range(len(base) + 1) for c in combinations(base, n))
    choices = product(*[ordered(listed_set(part)) for part in of.parts[1:]])
    return (function(dict(zip(base, choice, strict=True))) for choice in choices)


def settle(described: Value, poll: Callable[[], None] = lambda: None) -> Value:
    """The one representation of a described set. `poll` may raise to give up."""
    count = size(described)
    if count is None or count > MAX_SET_SIZE:
        return described
    listed: set[Value] = set()
    remaining = iter(elements(described))
    while len(listed) < count:
        poll()
        listed.update(islice(remaining, 1000))
    return frozenset(listed)


def contains(of: Value, element: Value) -> bool:
    comparable(element)
    if type(of) is not SymbolicSet:
        return element in listed_set(of)
    parts = of.parts
    match of.shape:
        case Shape.NAT:
            return type(element) is int and element >= 0
        case Shape.INT:
            return type(element) is int
        case Shape.STRING:
            return type(element) is str
        case Shape.RANGE:
            return type(element) is int and integer(parts[0]) <= element <= integer(parts[1])
        case Shape.SEQUENCES:
            return type(element) is tuple and all(contains(parts[0], item) for item in element)
        case Shape.SUBSETS:
            return isinstance(element, frozenset | SymbolicSet) and all(
                contains(parts[0], member) for member in elements(element)
            )
        case Shape.FUNCTIONS:
            return (
                isinstance(element, tuple | Function)
                and domain(element) == parts[0]
                and all(map(contains, parts[1:], [value for _, value in entries(element)]))
            )
        case Shape.ADJUSTED:
            kept = contains(parts[0], element) and not contains(parts[2], element)
            return kept or contains(parts[1], element)
        case Shape.UNION:
            return contains(parts[0], element) or contains(parts[1], element)
        case Shape.INTERSECTION:
            return contains(parts[0], element) and contains(parts[1], element)
        case Shape.DIFFERENCE:
            return contains(parts[0], element) and not contains(parts[1], element)


def domain(of: tuple[Value, ...] | Function) -> frozenset[Value]:
    return frozenset(range(1, len(of) + 1) if isinstance(of, tuple) else of.mapping)


def describe_range(low: Value, high: Value) -> SymbolicSet:
    return SymbolicSet(Shape.RANGE, (integer(low), integer(high)))


def describe_subsets(base: Value) -> SymbolicSet:
    return SymbolicSet(Shape.SUBSETS, (any_set(base),))


def describe_fields(keys: Iterable[Value], ranges: Sequence[Value]) -> SymbolicSet:
    """The functions that map each key into its own set. `ranges` is in the keys' order."""
    return SymbolicSet(Shape.FUNCTIONS, (frozenset(keys), *map(any_set, ranges)))


def describe_functions(keys: Value, into: Value) -> SymbolicSet:
    return describe_fields(listed_set(keys), [any_set(into)] * len(listed_set(keys)))


def describe_product(*factors: Value) -> SymbolicSet:
    return describe_fields(range(1, len(factors) + 1), factors)


DESCRIBERS: dict[str, Callable[..., SymbolicSet]] = {
    "..": describe_range,
    "SUBSET": describe_subsets,
    "[S -> T]": describe_functions,
    "\\X": describe_product,
}


def bounded(result: frozenset[Value]) -> frozenset[Value]:
    if len(result) > MAX_SET_SIZE:
        raise too_large("this set")
    return result


@primitive("{,}")
def _enumeration(*members: Value) -> Value:
    return frozenset(map(comparable, members))


@primitive("..")
def _range(low: Value, high: Value) -> Value:
    return settle(describe_range(low, high))


@primitive("SUBSET")
def _subsets(base: Value) -> Value:
    return settle(describe_subsets(base))


@primitive("[S -> T]")
def _functions(keys: Value, into: Value) -> Value:
    return settle(describe_functions(keys, into))


@primitive("\\X")
def _product(*factors: Value) -> Value:
    return settle(describe_product(*factors))


@primitive("Seq")
def _sequences(base: Value) -> Value:
    return SymbolicSet(Shape.SEQUENCES, (base,)) if any_set(base) else frozenset([()])


def _adjust(whole: Value, few: Value, adding: bool) -> SymbolicSet | None:
    """A set such as `Nat \\ {0}`, in the one form that it has. `None` for any other."""
    if type(whole) is not SymbolicSet or whole.shape not in _INFINITE or type(few) is not frozenset:
        return None
    none: frozenset[Value] = frozenset()
    base, *changes = whole.parts if whole.shape is Shape.ADJUSTED else (whole, none, none)
    added, removed = map(listed_set, changes)
    inside = frozenset(element for element in few if contains(base, element))
    added = added | (few - inside) if adding else added - few
    removed = removed - few if adding else removed | inside
    assert isinstance(base, SymbolicSet)
    return SymbolicSet(Shape.ADJUSTED, (base, added, removed)) if added or removed else base


@primitive("\\cup")
def _union(left: Value, right: Value) -> Value:
    if type(left) is frozenset and type(right) is frozenset:
        return bounded(left | right)
    adjusted = _adjust(left, right, True) or _adjust(right, left, True)
    return adjusted or SymbolicSet(Shape.UNION, (any_set(left), any_set(right)))


@primitive("\\cap")
def _intersection(left: Value, right: Value) -> Value:
    a, b = any_set(left), any_set(right)
    if isinstance(a, frozenset):
        return a & b if isinstance(b, frozenset) else frozenset(x for x in a if contains(b, x))
    return (
        _intersection(b, a) if isinstance(b, frozenset) else SymbolicSet(Shape.INTERSECTION, (a, b))
    )


@primitive("\\")
def _difference(left: Value, right: Value) -> Value:
    a, b = any_set(left), any_set(right)
    if isinstance(a, SymbolicSet):
        return _adjust(a, b, False) or SymbolicSet(Shape.DIFFERENCE, (a, b))
    return a - b if isinstance(b, frozenset) else frozenset(x for x in a if not contains(b, x))


@primitive("UNION")
def _big_union(sets: Value) -> Value:
    members = [any_set(member) for member in ordered(listed_set(sets))]
    result: Value = bounded(frozenset().union(*[m for m in members if isinstance(m, frozenset)]))
    for member in members:
        if isinstance(member, SymbolicSet):
            result = _union(result, member)
    return result


@primitive("BOOLEAN")
def _booleans() -> Value:
    return frozenset([FALSE, TRUE])


@primitive("STRING")
def _strings() -> Value:
    return SymbolicSet(Shape.STRING)


@primitive("Nat")
def _naturals() -> Value:
    return SymbolicSet(Shape.NAT)


@primitive("Int")
def _integers() -> Value:
    return SymbolicSet(Shape.INT)


@primitive("Cardinality")
def _cardinality(of: Value) -> Value:
    count = size(of)
    if count is None:
        raise Undefined("cannot-enumerate", f"cannot count the elements of {brief(of)}")
    return count


def _is_finite(of: Value) -> bool:
    if type(any_set(of)) is frozenset:
        return True
    assert isinstance(of, SymbolicSet)
    if of.shape in _INFINITE:
        return False
    if of.shape is Shape.RANGE or all(map(_is_finite, of.parts)):
        return True
    if of.shape is Shape.INTERSECTION or (
        of.shape is Shape.DIFFERENCE and not _is_finite(of.parts[1])
    ):
        raise Undefined("cannot-enumerate", f"cannot tell whether {brief(of)} is finite")
    return False


@primitive("IsFiniteSet")
def _finite(of: Value) -> Value:
    return boolean(_is_finite(of))


@primitive("SetToSeq")
def _set_to_sequence(of: Value) -> Value:
    return ordered(listed_set(of))
