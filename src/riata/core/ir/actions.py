"""How a next-state relation divides into the actions that a trace names."""

from __future__ import annotations

from riata.core.ir.facts import Analysis, Level
from riata.core.ir.nodes import (
    Binder,
    Binds,
    Call,
    Definition,
    Expr,
    Let,
    Literal,
    Op,
    Record,
    reachable,
)
from riata.core.values import FALSE, TRUE, ModelValue, Value, ordered

MAX_GUESSES = 10_000
"""How many next states one `ENABLED` may try when its action does not determine them."""


def alternatives(expr: Expr, analysis: Analysis) -> tuple[Expr, ...]:
    """The parts of which any one may take the step; none if `expr` is a single action.

    A step is named after the last definition entered on the way down.
    """
    if analysis[expr].level is not Level.ACTION:
        return ()
    match expr:
        case Op() if expr.operator.name == "\\/":
            return expr.args
        case Let() | Binder(kind=Binds.EXISTS):
            return (expr.body,)
        case Call(definition=callee):
            named = not callee.span.source.builtin and not analysis.is_recursive(callee)
            return (callee.body,) if named else ()
    return ()


def named_actions(next: Expr, analysis: Analysis) -> list[Definition]:
    """Every definition that a step can be named after, in the order written."""
    found: dict[Definition, None] = {}

    def visit(expr: Expr, name: Definition | None) -> None:
        parts = alternatives(expr, analysis)
        if name and not parts:
            found[name] = None
        for part in parts:
            visit(part, expr.definition if isinstance(expr, Call) else name)

    visit(next, None)
    return list(found)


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
