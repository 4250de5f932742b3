"""Cut invariants into conjuncts, and `Init` and `Next` into transitions. Each piece is closed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from math import prod

from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Call,
    Expr,
    Let,
    Level,
    Named,
    Op,
    children,
    enclose,
)
from riata.core.ir.action_tree import ActionTree, Form, Node
from riata.semantics.library import OPERATORS

_MAX_PRODUCT = 256
"""A conjunction of disjunctions that would give more transitions than this stays whole."""


def _enclosed(piece: Expr, outer: Expr) -> Expr:
    """A call stays where it was, and so still names the step."""
    if isinstance(outer, Call):
        return replace(outer, definition=replace(outer.definition, body=piece))
    assert isinstance(outer, Let | Binder)
    return replace(outer, body=piece)


def conjuncts(formulas: Iterable[Named], analysis: Analysis) -> tuple[Named, ...]:
    """Each has the name of its formula."""

    def cut(expr: Expr) -> list[Expr]:
        match expr:
            case Op() if expr.operator.name == "/\\":
                return [piece for arg in expr.args for piece in cut(arg)]
            case Let() | Binder(kind=Binds.FORALL):
                pieces = cut(expr.body)
            case Call(definition=callee) if not (
                callee.span.source.builtin or analysis.is_recursive(callee)
            ):
                pieces = cut(callee.body)
            case _:
                return [expr]
        if len(pieces) == 1:
            return [expr]
        if isinstance(expr, Call):  # So that each piece has its own place in the text.
            return [enclose(piece, expr) for piece in pieces]
        return [replace(expr, span=piece.span, body=piece) for piece in pieces]

    return tuple(Named(item.name, piece) for item in formulas for piece in cut(item.expr))


def transitions(relation: Expr, analysis: Analysis, level: Level) -> tuple[Named, ...]:
    """`level` is that of a formula that assigns. Each has the name of its action."""
    return tuple(_transitions(ActionTree(relation, analysis, level).root))


def _transitions(node: Node) -> list[Named]:
    expr = node.expr
    if isinstance(expr, Op) and expr.operator.name == "CASE":
        return [Named("", expr)]
    ways = [_transitions(part) for part in node.parts]
    if node.form is Form.DISJUNCTION:
        return [piece for way in ways for piece in way]
    if node.form is Form.CONDITION:
        test = children(expr)[0]
        arms = zip((test, Op(test.span, OPERATORS["~"], (test,))), ways, strict=True)
        return [Named(p.name, _conjoined(expr, guard, p.expr)) for guard, arm in arms for p in arm]
    if node.form is Form.CONJUNCTION:
        return _products(node, ways)
    if node.form is Form.LEAF:
        return [Named("", expr)]
    own = node.definition.name if node.names else ""
    whole = len(ways[0]) == 1
    return [
        Named((p.name if node.branches else "") or own, expr if whole else _enclosed(p.expr, expr))
        for p in ways[0]
    ]


def _products(node: Node, ways: list[list[Named]]) -> list[Named]:
    if (count := prod(map(len, ways))) > _MAX_PRODUCT:
        return [Named("", node.expr)]
    named = [node.parts.index(part) for part in node.branches]
    return [
        Named(
            way[named[0]].name if named else "",
            node.expr if count == 1 else _conjoined(node.expr, *(piece.expr for piece in way)),
        )
        for way in product(*ways)
    ]


def _conjoined(whole: Expr, *parts: Expr) -> Expr:
    return Op(whole.span, OPERATORS["/\\"], parts)
