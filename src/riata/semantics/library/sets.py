"""Sets: their size, their elements, and whether they have a given one.

A set that is built from parts is first described, as a `SymbolicSet`. `settle` then lists it if
it is small enough, which keeps one representation for each set.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, islice, product
from math import comb, prod

from riata.core.values import (
    MAX_SET_SIZE,
    Function,
    Shape,
    SymbolicSet,
    Undefined,
    Value,
    brief,
    clash,
    clash_among,
    clash_within,
    entries,
    function,
    ordered,
    outside_kind,
    sort_key,
)
from riata.semantics.library.operands import (
    any_function,
    any_set,
    comparable,
    integer,
    listed_set,
    sequence,
    too_large,
)

MAX_ENUMERATION = 1 << 62
"""The most elements that a quantifier may range over."""

Answer = bool | Undefined
"""Whether a set has an element, or else the clash of kinds that leaves it open."""


def size(of: Value) -> int | None:
    """The number of elements, or `None` if it is infinite or unknown."""
    if type(of) is not SymbolicSet:
        return len(listed_set(of))
    if of.shape is Shape.RANGE:
        return max(0, integer(of.parts[1]) - integer(of.parts[0]) + 1)
    if of.shape is Shape.SUBSETS and type(of.parts[0]) is frozenset:
        return 1 << len(of.parts[0])
    if of.shape is Shape.K_SUBSETS:
        k = integer(of.parts[1])
        return comb(len(listed_set(of.parts[0])), k) if k >= 0 else 0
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
    if of.shape is Shape.K_SUBSETS:
        return map(frozenset, combinations(base, integer(of.parts[1])))
    ranges = {part: settle(part) if type(part) is SymbolicSet else part for part in {*of.parts[1:]}}
    choices = product(*[ordered(listed_set(ranges[part])) for part in of.parts[1:]])
    return (function(dict(zip(base, choice, strict=True))) for choice in choices)


def settle(described: Value, poll: Callable[[int], None] = lambda count: None) -> Value:
    """The one representation of a described set.

    `poll` is told how many elements are about to be made, and may raise to give up.
    """
    count = size(described)
    if count is None or count > MAX_SET_SIZE:
        return described
    listed: set[Value] = set()
    remaining = iter(elements(described))
    while len(listed) < count:
        poll(batch := min(count - len(listed), 1000))
        listed.update(islice(remaining, batch))
    return frozenset(listed)


def contains(of: Value, element: Value) -> bool:
    """Whether the set is known to have the element."""
    return admits(of, element) is True


def decided(answer: Answer) -> bool:
    if isinstance(answer, Undefined):
        raise answer
    return answer


def both(so_far: Answer, part: Answer) -> Answer:
    """One part that is plainly outside its set settles the matter, whatever the others are."""
    return part if so_far is True or part is False else so_far


def either(so_far: Answer, part: Answer) -> Answer:
    """One part of a union that plainly has the element settles the matter."""
    return part if so_far is False or part is True else so_far


def without(answer: Answer) -> Answer:
    return not answer if isinstance(answer, bool) else answer


def foreign(element: Value, wanted: str) -> Answer:
    """The answer for an element that is not of the kind that a set holds."""
    return outside_kind(element, wanted) or False


def in_range(element: Value, low: int, high: int) -> Answer:
    if type(element) is int:
        return low <= element <= high
    return low <= high and foreign(element, "integers")


def is_subset(element: Value, size: int | None = None) -> Answer:
    """Whether it is a set, of this size if one is given."""
    if not isinstance(element, frozenset | SymbolicSet):
        return foreign(element, "sets")
    return size is None or (type(element) is frozenset and len(element) == size)


def is_function_on(element: Value, keys: Value | None) -> Answer:
    """Whether it is a function with this domain, or without one a sequence."""
    if not isinstance(element, tuple | Function):
        return foreign(element, "sequences" if keys is None else "functions")
    if keys is None and type(element) is tuple:
        return True
    own, wanted = domain(element), keys
    if wanted is None:
        wanted = frozenset(range(1, len(element) + 1))
    if own == wanted:
        return True
    found = clash(own, wanted)
    return found.error() if found else False


def admits(of: Value, element: Value) -> Answer:
    comparable(element)
    if type(of) is SymbolicSet:
        return _description_admits(of, element)
    listed = listed_set(of)
    if element in listed:
        return True
    found = clash_among(element, listed)
    return found.error() if found else False


def _admit_each(pairs: Iterable[tuple[Value, Value]]) -> Answer:
    answer: Answer = True
    for of, element in pairs:
        if (answer := both(answer, admits(of, element))) is False:
            break
    return answer


def _description_admits(of: SymbolicSet, x: Value) -> Answer:
    parts = of.parts
    match of.shape:
        case Shape.NAT:
            return x >= 0 if type(x) is int else foreign(x, "integers")
        case Shape.INT:
            return type(x) is int or foreign(x, "integers")
        case Shape.STRING:
            return type(x) is str or foreign(x, "strings")
        case Shape.RANGE:
            return in_range(x, integer(parts[0]), integer(parts[1]))
        case Shape.SEQUENCES:
            if (fits := is_function_on(x, None)) is not True:
                return fits
            return _admit_each((parts[0], item) for item in sequence(x))
        case Shape.SUBSETS | Shape.K_SUBSETS:
            if (fits := is_subset(x, *map(integer, parts[1:]))) is not True:
                return fits
            return _admit_each((parts[0], member) for member in elements(x))
        case Shape.FUNCTIONS:
            if (fits := is_function_on(x, parts[0])) is not True:
                return fits
            values = [value for _, value in entries(any_function(x))]
            return _admit_each(zip(parts[1:], values, strict=True))
        case Shape.ADJUSTED:
            if contains(parts[1], x) or contains(parts[2], x):
                return contains(parts[1], x)
            return either(admits(parts[0], x), admits(parts[1], x))
        case Shape.UNION:
            return (first := admits(parts[0], x)) is True or either(first, admits(parts[1], x))
        case Shape.INTERSECTION:
            return (first := admits(parts[0], x)) and both(first, admits(parts[1], x))
        case Shape.DIFFERENCE:
            return without(admits(parts[1], x)) if (first := admits(parts[0], x)) is True else first


def domain(of: tuple[Value, ...] | Function) -> frozenset[Value]:
    return frozenset(range(1, len(of) + 1) if isinstance(of, tuple) else of.mapping)


def describe_range(low: Value, high: Value) -> SymbolicSet:
    return SymbolicSet(Shape.RANGE, (integer(low), integer(high)))


def describe_subsets(base: Value) -> SymbolicSet:
    return SymbolicSet(Shape.SUBSETS, (any_set(base),))


def describe_k_subsets(size: Value, base: Value) -> SymbolicSet:
    return SymbolicSet(Shape.K_SUBSETS, (listed_set(base), integer(size)))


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
    "kSubset": describe_k_subsets,
    "[S -> T]": describe_functions,
    "\\X": describe_product,
}


def bounded(result: frozenset[Value]) -> frozenset[Value]:
    if len(result) > MAX_SET_SIZE:
        raise too_large("this set")
    return result


def set_of(members: Iterable[Value]) -> frozenset[Value]:
    result = bounded(frozenset(members))
    if found := clash_within(result):
        raise found.error()
    return result


def check_across(left: frozenset[Value], right: frozenset[Value]) -> None:
    """Fail if an element of one set clashes with an element of the other."""
    few, many = (left, right) if len(left) < len(right) else (right, left)
    if clashes := [found for x in few - many if (found := clash_among(x, many))]:
        raise min(clashes, key=lambda found: sort_key(found.left)).error()
