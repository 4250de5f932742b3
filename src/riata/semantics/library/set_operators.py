"""The operators of the language and of FiniteSets that give or measure a set."""

from __future__ import annotations

from riata.core.values import (
    FALSE,
    TRUE,
    Shape,
    SymbolicSet,
    Undefined,
    Value,
    boolean,
    brief,
    ordered,
)
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import (
    any_set,
    comparable,
    listed_set,
)
from riata.semantics.library.sets import (
    admits,
    bounded,
    check_across,
    contains,
    decided,
    describe_functions,
    describe_k_subsets,
    describe_product,
    describe_range,
    describe_subsets,
    set_of,
    settle,
    size,
)

_INFINITE = (Shape.NAT, Shape.INT, Shape.STRING, Shape.SEQUENCES, Shape.ADJUSTED)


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
