"""The built-in operators that evaluate their arguments, on symbolic values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from riata.core.ir import Operator
from riata.core.values import FALSE, TRUE, SymbolicSet, Value, boolean
from riata.engines.symbolic import clashes, functions, integers, terms
from riata.engines.symbolic.comparing import in_order, members
from riata.engines.symbolic.described import (
    MAX_LISTED,
    Lazy,
    cardinality_of,
    contains,
    fits,
    is_described,
    listed,
    size,
)
from riata.engines.symbolic.descriptions import (
    Faulty,
    Filtered,
    Functions,
    Joined,
    Range,
    Sequences,
    SizedSubsets,
    Subsets,
)
from riata.engines.symbolic.faults import Faults, cannot
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    MAX_SPELLED,
    PLAIN,
    Cases,
    Sym,
    count,
    domain_of,
    guarded_set,
    guards_of,
    is_number,
    is_plain,
    row,
    set_of,
    spelled,
    union,
)
from riata.engines.symbolic.terms import either, negate
from riata.semantics.library import OPERATORS


class Ordered(Lazy):
    """`SetToSeq`. A fold takes the elements one by one, and needs no sequence."""

    def __init__(self, faults: Faults, elements: Sym) -> None:
        super().__init__(faults)
        self.elements = elements

    def _written_out(self) -> Sym:
        return functions.packed(in_order(self.elements))


def checked_set(faults: Faults, elements: Sym) -> Sym:
    faults.fail_on_clash(clashes.within, elements)
    return elements


def _overlay(faults: Faults, left: Sym, right: Sym) -> Sym:
    domains = [domain_of(functions.checked(each)) for each in (left, right)]
    faults.fail_on_clash(clashes.across, *domains)
    return functions.overlay(left, right)


def _union(faults: Faults, a: Sym, b: Sym) -> Sym:
    if is_described(a) or is_described(b):
        return Joined(faults, [(TRUE, a), (TRUE, b)], is_ordered=True)
    a, b = listed(faults, a), listed(faults, b)
    faults.fail_on_clash(clashes.across, b, a)
    if type(a) is frozenset and type(b) is frozenset:
        return a | b
    guards = dict(guards_of(a))
    for element, guard in guards_of(b).items():
        guards[element] = either(guards.get(element, FALSE), guard)
    return guarded_set(guards)


def _restricted(faults: Faults, a: Sym, b: Sym, keep: bool) -> Sym:
    """The elements of `a` that are in `b`, or that are not."""
    if type(a) is frozenset and type(b) is frozenset:
        faults.fail_on_clash(clashes.across, a, b)
        return a & b if keep else a - b
    if keep and not fits(a, MAX_LISTED) and size(b) is not None:
        a, b = b, a
    is_lazy = is_described(a) or is_described(b)
    if not is_lazy:
        a, b = listed(faults, a), listed(faults, b)
        if keep and not is_plain(a) and is_plain(b):  # Known elements make all that follows cheap.
            a, b = b, a

    def test(element: Sym) -> terms.Guard:
        inside = contains(faults, b, element)
        return inside if keep else negate(inside)

    kept = Filtered(faults, a, test, b)
    return kept if is_lazy else kept.whole()


def family_union(faults: Faults, family: Cases) -> Sym:
    joined = Joined(faults, list(family), is_ordered=False)
    return joined if any(is_described(part) for _, part in family) else joined._listed()


def _functions(faults: Faults, keys: Sym, into: Sym) -> Sym:
    domain = listed(faults, keys)
    every = Functions(faults, domain, dict.fromkeys(guards_of(domain), into))
    # Even on no keys, the functions cannot be listed if their range has no value.
    return Filtered(faults, every, lambda _: TRUE, into) if type(into) is Faulty else every


def fields(faults: Faults, ranges: dict[Value, Sym]) -> Sym:
    return Functions(faults, frozenset(ranges), ranges)


def _sized_subsets(faults: Faults, wanted: Sym, base: Sym) -> Sym:
    def of_size(each: Sym) -> Sym:
        if type(each) is not int:
            raise cannot("encode a kSubset whose size has so many possible values")
        return SizedSubsets(faults, each, base)

    return faults.lift(of_size, integers.checked(faults, wanted))


def _is_finite(faults: Faults, of: Sym) -> Sym:
    if type(of) is SymbolicSet:
        return FALSE
    if type(of) is not Range and not (is_described(of) and size(of) and not fits(of, MAX_LISTED)):
        listed(faults, of)
    return TRUE


def _of_sequences(name: str, operation: Callable[..., Sym]) -> Callable[..., Sym]:
    """An operator whose operands are all sequences, or strings."""
    plain = OPERATORS[name].function
    assert plain

    def one_case(*operands: Sym) -> Sym:
        return plain(*operands) if PLAIN.issuperset(map(type, operands)) else operation(*operands)

    return lambda faults, *each: faults.lift(
        one_case, *(functions.sequence(faults, s) for s in each)
    )


def lenient_tail(faults: Faults, of: Sym) -> Sym:
    return faults.lift(lambda s: row(functions.items(s)[1:]), functions.sequence(faults, of))


def _append(faults: Faults, to: Sym, item: Sym) -> Sym:
    return faults.lift(lambda s: row([*functions.items(s), item]), functions.sequence(faults, to))


def _subsequence(faults: Faults, of: Sym, first: Sym, last: Sym) -> Sym:
    low, high = integers.checked(faults, first), integers.checked(faults, last)
    whole = functions.sequence(faults, of)
    return faults.lift(lambda each: functions.subsequence(faults, each, low, high), whole)


def case_by_case(faults: Faults, operator: Operator, operands: list[Sym]) -> Sym:
    """Any other operator, by its Python function, if its operands have few possible values."""
    assert operator.function
    ways = 1
    for operand in operands:
        ways *= count(operand)
    if ways > MAX_SPELLED:
        raise cannot(f"apply {operator.name} to more than {MAX_SPELLED} possible values")
    return faults.lift(operator.function, *[union(spelled(operand)) for operand in operands])


ON_DESCRIPTIONS: dict[str, Callable[..., Sym]] = {
    "\\cup": _union,
    "\\cap": partial(_restricted, keep=True),
    "\\": partial(_restricted, keep=False),
    "SUBSET": Subsets,
    "Seq": Sequences,
    "[S -> T]": _functions,
    "\\X": lambda faults, *factors: fields(faults, dict(enumerate(factors, 1))),
    "..": Range,
    "UNION": lambda faults, family: family_union(faults, members(listed(faults, family))),
    "kSubset": _sized_subsets,
    "Cardinality": cardinality_of,
    "IsFiniteSet": lambda faults, of: faults.lift(partial(_is_finite, faults), of),
    "SetToSeq": lambda faults, of: Ordered(faults, listed(faults, of)),
}
"""The operators whose operands need not be written out."""

ON_VALUES: dict[str, Callable[..., Sym]] = {
    **{name: partial(integers.apply, name) for name in integers.NAMES},
    "-.": lambda faults, a: integers.apply("-", faults, 0, a),
    "{,}": lambda faults, *each: checked_set(faults, set_of((TRUE, e) for e in each)),
    "<<,>>": lambda faults, *each: row(each),
    ":>": lambda faults, key, value: functions.singleton(key, value),
    "@@": lambda faults, left, right: faults.lift(partial(_overlay, faults), left, right),
    "Len": _of_sequences("Len", lambda s: len(functions.items(s))),
    "Head": _of_sequences("Head", functions.head),
    "Tail": _of_sequences("Tail", functions.tail),
    "\\o": _of_sequences("\\o", lambda s, t: row([*functions.items(s), *functions.items(t)])),
    "IsFunction": lambda faults, of: faults.lift(lambda each: boolean(type(each) in FUNCTIONS), of),
    "IsInteger": lambda faults, of: faults.lift(lambda each: boolean(is_number(each)), of),
    "Append": _append,
    "SubSeq": _subsequence,
}
"""The rules for when some operand is not a plain value."""
