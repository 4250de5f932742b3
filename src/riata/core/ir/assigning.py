"""What the evaluator and the compiler share about giving primed variables their values."""

from __future__ import annotations

from riata.core.ir.nodes import (
    Expr,
    Literal,
    Op,
    Record,
    reachable,
)
from riata.core.values import FALSE, TRUE, ModelValue, Value, ordered

MAX_GUESSES = 10_000
"""How many next states one `ENABLED` may try when its action does not determine them."""


def pattern_parts(expr: Expr) -> tuple[Expr, ...]:
    """The parts of a tuple or record, through which an equation can assign variables."""
    if isinstance(expr, Op) and expr.operator.name == "<<,>>":
        return expr.args
    return expr.values if isinstance(expr, Record) and not expr.is_set else ()


def guesses(action: Expr) -> tuple[Value, ...]:
    """Values to try for a primed variable that `ENABLED action` reads but does not determine.

    They follow the variable's current value and, for an integer, its two neighbours.
    """
    values: set[Value] = {FALSE, TRUE, 0, (), frozenset(), ModelValue("another value")}
    for expr in reachable(action):
        if isinstance(expr, Literal):
            values.add(expr.value)
            if type(expr.value) is int:
                values |= {expr.value - 1, expr.value + 1}
    return ordered(frozenset(values))
