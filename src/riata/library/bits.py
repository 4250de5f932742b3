"""The operators of Bitwise. A negative integer has infinitely many leading ones."""

from __future__ import annotations

from riata.library.declare import primitive
from riata.library.operands import integer
from riata.values import Value


@primitive("&")
def _and(a: Value, b: Value) -> Value:
    return integer(a) & integer(b)


@primitive("|")
def _or(a: Value, b: Value) -> Value:
    return integer(a) | integer(b)


@primitive("^^")
def _xor(a: Value, b: Value) -> Value:
    return integer(a) ^ integer(b)
