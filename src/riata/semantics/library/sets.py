"""Sets: the operators of the language and of FiniteSets.

A set that is built from parts is first described, as a `SymbolicSet`. `settle` then lists it if
it is small enough, which keeps one representation for each set.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, islice, product
from math import comb, prod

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
    clash,
    clash_among,
    clash_within,
    entries,
    function,
    ordered,
    outside_kind,
    sort_key,
)
from riata.semantics.library.declare import primitive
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

_INFINITE = (Shape.NAT, Shape.INT, Shape.STRING, Shape.SEQUENCES, Shape.ADJUSTED)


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


@primitive("{,}")
def _enumeration(*members: Value) -> Value:
    return set_of(map(comparable, members))


@primitive("..")
def _range(low: Value, high: Value) -> Value:
    return settle(describe_range(low, high))


@primitive("SUBSET")
def _subsets(base: Value) -> Value:
    return settle(describe_subsets(base))


@primitive("kSubset")
def _k_subsets(size: Value, base: Value) -> Value:
    return settle(describe_k_subsets(size, base))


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
    if any(isinstance(admits(whole, element), Undefined) for element in few):
        return None
    inside = frozenset(element for element in few if contains(base, element))
    added = added | (few - inside) if adding else added - few
    removed = removed - few if adding else removed | inside
    assert isinstance(base, SymbolicSet)
    return SymbolicSet(Shape.ADJUSTED, (base, added, removed)) if added or removed else base


@primitive("\\cup")
def _union(left: Value, right: Value) -> Value:
    if type(left) is frozenset and type(right) is frozenset:
        check_across(left, right)
        return bounded(left | right)
    adjusted = _adjust(left, right, True) or _adjust(right, left, True)
    return adjusted or SymbolicSet(Shape.UNION, (any_set(left), any_set(right)))


@primitive("\\cap")
def _intersection(left: Value, right: Value) -> Value:
    a, b = any_set(left), any_set(right)
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        check_across(a, b)
        return a & b
    if isinstance(a, frozenset):
        return frozenset(x for x in ordered(a) if decided(admits(b, x)))
    return (
        _intersection(b, a) if isinstance(b, frozenset) else SymbolicSet(Shape.INTERSECTION, (a, b))
    )


@primitive("\\")
def _difference(left: Value, right: Value) -> Value:
    a, b = any_set(left), any_set(right)
    if isinstance(a, SymbolicSet):
        return _adjust(a, b, False) or SymbolicSet(Shape.DIFFERENCE, (a, b))
    if isinstance(b, frozenset):
        check_across(a, b)
        return a - b
    return frozenset(x for x in ordered(a) if not decided(admits(b, x)))


@primitive("UNION")
def _big_union(sets: Value) -> Value:
    members = [any_set(member) for member in ordered(listed_set(sets))]
    result: Value = set_of(frozenset().union(*[m for m in members if isinstance(m, frozenset)]))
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
    if size(of) is not None or all(map(_is_finite, of.parts)):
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
