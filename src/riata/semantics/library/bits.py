"""The operators of Bitwise. A negative integer has infinitely many leading ones."""

from __future__ import annotations

from riata.core.values import Value
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import integer


@primitive("&")
def _and(a: Value, b: Value) -> Value:
    return integer(a) & integer(b)


@primitive("|")
def _or(a: Value, b: Value) -> Value:
    return integer(a) | integer(b)


@primitive("^^")
def _xor(a: Value, b: Value) -> Value:
    return integer(a) ^ integer(b)
