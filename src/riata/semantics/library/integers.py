"""Arithmetic: the operators of Naturals and Integers, on integers of any size."""

from __future__ import annotations

from riata.core.values import Undefined, Value, boolean, brief
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import integer

MAX_INTEGER_BITS = 1 << 20
"""A product or power past this size is refused, since computing it could not be interrupted."""


def _check_size(bits: int) -> None:
    if bits > MAX_INTEGER_BITS:
        raise Undefined("too-large", f"the result has more than {MAX_INTEGER_BITS:,} bits")


@primitive("+")
def _add(a: Value, b: Value) -> Value:
    return integer(a) + integer(b)


@primitive("-")
def _subtract(a: Value, b: Value) -> Value:
    return integer(a) - integer(b)


@primitive("-.")
def _negate(a: Value) -> Value:
    return -integer(a)


@primitive("*")
def _multiply(a: Value, b: Value) -> Value:
    _check_size(integer(a).bit_length() + integer(b).bit_length() - 1)
    return integer(a) * integer(b)


@primitive("\\div")
def _divide(a: Value, b: Value) -> Value:
    if integer(b) == 0:
        raise Undefined("division-by-zero", f"cannot divide {brief(a)} by 0")
    return integer(a) // integer(b)


@primitive("%")
def _remainder(a: Value, b: Value) -> Value:
    if integer(b) <= 0:
        raise Undefined("division-by-zero", f"{brief(a)} % {brief(b)} needs a positive divisor")
    return integer(a) % integer(b)


@primitive("^")
def _power(a: Value, b: Value) -> Value:
    base, exponent = integer(a), integer(b)
    if exponent < 0 or base == exponent == 0:
        raise Undefined("undefined-power", f"{brief(a)}^{brief(b)} has no integer value")
    _check_size((base.bit_length() - 1) * exponent)
    return int(base**exponent)


@primitive("<")
def _less(a: Value, b: Value) -> Value:
    return boolean(integer(a) < integer(b))


@primitive("<=")
def _at_most(a: Value, b: Value) -> Value:
    return boolean(integer(a) <= integer(b))


@primitive(">")
def _greater(a: Value, b: Value) -> Value:
    return boolean(integer(a) > integer(b))


@primitive(">=")
def _at_least(a: Value, b: Value) -> Value:
    return boolean(integer(a) >= integer(b))
