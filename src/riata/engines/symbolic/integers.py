"""Arithmetic: case by case while there are few cases, and in the solver's theory after that."""

from __future__ import annotations

from collections.abc import Callable

from riata.core.values import FALSE, TRUE
from riata.engines.symbolic import terms
from riata.engines.symbolic.faults import Faults, cannot, undefined
from riata.engines.symbolic.merging import merge_numbers
from riata.engines.symbolic.symbols import (
    MAX_NUMBERS,
    Sym,
    Union,
    cases,
    count,
    is_number,
    spelled,
    union,
)
from riata.engines.symbolic.terms import Bounds, Guard, Number, SmtTerm, any_of, both, negate
from riata.semantics.library import OPERATORS

_MAX_PAIRS = 1024
"""The most combinations of the operands' values that are computed one by one."""
_MAX_EXPONENT = 256


def checked(faults: Faults, value: Sym) -> Sym:
    """An integer, a term, or a union of integers."""
    if is_number(value) or (type(value) is Union and all(type(n) is int for n in value.guards)):
        return value
    numbers = [option for option in cases(value) if is_number(option[1])]
    if not numbers:
        raise undefined()
    faults.fail_if(any_of(guard for guard, option in cases(value) if not is_number(option)))
    return union(numbers) if all(type(n) is int for _, n in numbers) else merge_numbers(numbers)


def as_number(value: Sym) -> Number:
    return merge_numbers(cases(value))  # type: ignore[no-any-return]


def bounds(value: Sym) -> Bounds:
    if type(value) is Union:
        return min(value.guards), max(value.guards)
    return terms.bounds_of(value)


def at_most(a: Sym, b: Sym) -> Guard:
    if type(a) is SmtTerm or type(b) is SmtTerm or Union not in (type(a), type(b)):
        return terms.at_most(as_number(a), as_number(b))
    if type(b) is not Union:
        return negate(at_most(b + 1, a))
    found = []
    for guard, low in cases(a):
        above = [g for high, g in b.guards.items() if low <= high]
        found.append((guard, TRUE if len(above) == len(b.guards) else any_of(above)))
    if all(holds is TRUE for _, holds in found):
        return TRUE
    return any_of([both(guard, holds) for guard, holds in found])


def _divide(faults: Faults, a: Number, b: Number) -> Number:
    faults.fail_if(terms.same_number(b, 0))
    positive = terms.at_most(0, b)
    if positive is not FALSE:
        rounded = terms.quotient(a, b)
        if positive is TRUE:
            return rounded
    mirrored = terms.quotient(terms.multiply(-1, a), terms.multiply(-1, b))
    return mirrored if positive is FALSE else terms.select_number(positive, rounded, mirrored)


def _remainder(faults: Faults, a: Number, b: Number) -> Sym:
    faults.fail_if(terms.at_most(b, 0))
    rest = terms.remainder(a, b)
    return union(spelled(rest)) if count(rest) <= MAX_NUMBERS else rest


def _power(faults: Faults, base: Number, exponent: Number) -> Sym:
    if type(exponent) is SmtTerm and count(exponent) <= MAX_NUMBERS:
        return apply("^", faults, base, union(spelled(exponent)))
    if not isinstance(exponent, int) or exponent > _MAX_EXPONENT:
        raise cannot("encode a power with so large an exponent, or with so many possible ones")
    faults.fail_if(TRUE if exponent < 0 else FALSE if exponent else terms.same_number(base, 0))
    result: Number = 1
    for _ in range(exponent):
        result = terms.multiply(result, base)
    return result


_THEORY: dict[str, Callable[[Faults, Number, Number], Sym]] = {
    "+": lambda faults, a, b: terms.add(a, b),
    "-": lambda faults, a, b: terms.subtract(a, b),
    "*": lambda faults, a, b: terms.multiply(a, b),
    "\\div": _divide,
    "%": _remainder,
    "^": _power,
}
_ORDER: dict[str, Callable[[Sym, Sym], Guard]] = {
    "<=": at_most,
    ">=": lambda a, b: at_most(b, a),
    "<": lambda a, b: negate(at_most(b, a)),
    ">": lambda a, b: negate(at_most(a, b)),
}
_MAY_FAIL = ("\\div", "%", "^", "*")
"""A product may be too large."""
NAMES = (*_THEORY, *_ORDER)


def apply(name: str, faults: Faults, a: Sym, b: Sym) -> Sym:
    a, b = checked(faults, a), checked(faults, b)
    if type(a) is not Union or name in _MAY_FAIL:
        return _computed(name, faults, a, b)
    if (place := (apply, name, b)) not in a.images:
        a.images[place] = _computed(name, faults, a, b)
    return a.images[place]


def _computed(name: str, faults: Faults, a: Sym, b: Sym) -> Sym:
    if name in _ORDER:
        return _ORDER[name](a, b)
    plain, theory = OPERATORS[name].function, _THEORY[name]
    assert plain

    def one_case(x: Number, y: Number) -> Sym:
        return plain(x, y) if type(x) is int and type(y) is int else theory(faults, x, y)

    # Only a sum stays linear when a union becomes a term.
    is_wide = SmtTerm in (type(a), type(b)) or count(a) * count(b) > _MAX_PAIRS
    if is_wide and name in ("+", "-"):
        return one_case(as_number(a), as_number(b))
    return faults.lift(one_case, as_number(a) if is_wide and type(b) is not SmtTerm else a, b)
