"""The built-in operators that evaluate their arguments, on symbolic values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from riata.core.ir import Operator
from riata.core.values import FALSE, TRUE, SymbolicSet, Value
from riata.engines.symbolic import functions, integers, terms
from riata.engines.symbolic.comparing import cardinality, in_order, members
from riata.engines.symbolic.described import (
    MAX_LISTED,
    Lazy,
    contains,
    fits,
    is_described,
    listed,
    size,
)
from riata.engines.symbolic.descriptions import (
    Filtered,
    Functions,
    Joined,
    Range,
    Sequences,
    Subsets,
)
from riata.engines.symbolic.faults import Faults, cannot
from riata.engines.symbolic.symbols import (
    MAX_SPELLED,
    PLAIN,
    Cases,
    Sym,
    count,
    guarded_set,
    guards_of,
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


def _union(faults: Faults, a: Sym, b: Sym) -> Sym:
    if type(a) is frozenset and type(b) is frozenset:
        return a | b
    if is_described(a) or is_described(b):
        return Joined(faults, [(TRUE, a), (TRUE, b)])
    guards = dict(guards_of(listed(faults, a)))
    for element, guard in guards_of(listed(faults, b)).items():
        guards[element] = either(guards.get(element, FALSE), guard)
    return guarded_set(guards)


def _restricted(faults: Faults, a: Sym, b: Sym, keep: bool) -> Sym:
    """The elements of `a` that are in `b`, or that are not."""
    if type(a) is frozenset and type(b) is frozenset:
        return a & b if keep else a - b
    if keep and not fits(a, MAX_LISTED) and size(b) is not None:
        a, b = b, a
    is_lazy = is_described(a) or is_described(b)
    if not is_lazy:
        a, b = listed(faults, a), listed(faults, b)

    def test(element: Sym) -> terms.Guard:
        inside = contains(faults, b, element)
        return inside if keep else negate(inside)

    kept = Filtered(faults, a, test, b)
    return kept if is_lazy else kept.whole()


def family_union(faults: Faults, family: Cases) -> Sym:
    joined = Joined(faults, list(family))
    return joined if any(is_described(part) for _, part in family) else joined._listed()


def _functions(faults: Faults, keys: Sym, into: Sym) -> Sym:
    domain = listed(faults, keys)
    return Functions(faults, domain, dict.fromkeys(guards_of(domain), into))


def fields(faults: Faults, ranges: dict[Value, Sym]) -> Sym:
    return Functions(faults, frozenset(ranges), ranges)


def _cardinality(faults: Faults, of: Sym) -> Sym:
    if type(of) is Range and not fits(of, MAX_SPELLED):
        width = terms.subtract(integers.as_number(of.high), integers.as_number(of.low))
        return terms.select_number(terms.at_most(0, width), terms.add(width, 1), 0)
    return cardinality(listed(faults, of))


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
    "Cardinality": _cardinality,
    "IsFiniteSet": lambda faults, of: faults.lift(partial(_is_finite, faults), of),
    "SetToSeq": lambda faults, of: Ordered(faults, listed(faults, of)),
}
"""The operators whose operands need not be written out."""

ON_VALUES: dict[str, Callable[..., Sym]] = {
    **{name: partial(integers.apply, name) for name in integers.NAMES},
    "-.": lambda faults, a: integers.apply("-", faults, 0, a),
    "{,}": lambda faults, *each: set_of((TRUE, element) for element in each),
    "<<,>>": lambda faults, *each: row(each),
    ":>": lambda faults, key, value: functions.singleton(key, value),
    "@@": lambda faults, left, right: faults.lift(functions.overlay, left, right),
    "Len": _of_sequences("Len", lambda s: len(functions.items(s))),
    "Head": _of_sequences("Head", functions.head),
    "Tail": _of_sequences("Tail", functions.tail),
    "\\o": _of_sequences("\\o", lambda s, t: row([*functions.items(s), *functions.items(t)])),
    "Append": _append,
    "SubSeq": _subsequence,
}
"""The rules for when some operand is not a plain value."""
