"""Cut invariants into conjuncts, and `Init` and `Next` into transitions. Each piece is closed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from math import prod

from riata.core.ir import Analysis, Binder, Binds, Call, Expr, Let, Level, Named, Op, enclose
from riata.semantics.library import OPERATORS

_MAX_PRODUCT = 256
"""A conjunction of disjunctions that would give more transitions than this stays whole."""

_Pieces = list[tuple[str | None, Expr]]
"""Each with the name of the definition that it is the whole of, or a part of, if that is inside."""


def _inside(expr: Expr, analysis: Analysis, kind: Binds, cut: Callable[[Expr], _Pieces]) -> _Pieces:
    """The pieces under a name, a `LET` or a quantifier of one kind."""
    name = None
    if isinstance(expr, Call):
        callee = expr.definition
        if callee.span.source.builtin or analysis.is_recursive(callee):
            return [(None, expr)]
        name, pieces = callee.name, cut(callee.body)
    elif isinstance(expr, Let) or (isinstance(expr, Binder) and expr.kind is kind):
        pieces = cut(expr.body)
    else:
        return [(None, expr)]
    if len(pieces) == 1:
        return [(pieces[0][0] or name, expr)]
    if isinstance(expr, Binder):
        return [(inner, replace(expr, body=piece)) for inner, piece in pieces]
    return [(inner or name, _enclosed(piece, expr)) for inner, piece in pieces]


def _enclosed(piece: Expr, scope: Call | Let) -> Expr:
    """A step is named after the definition that it is in, so that keeps a call of its own."""
    if isinstance(scope, Call) and not scope.args and not scope.definition.nested:
        return Call(piece.span, replace(scope.definition, body=piece))
    return enclose(piece, scope)


def conjuncts(formulas: Iterable[Named], analysis: Analysis) -> tuple[Named, ...]:
    """Each has the name of its formula."""

    def cut(expr: Expr) -> _Pieces:
        if isinstance(expr, Op) and expr.operator.name == "/\\":
            return [piece for arg in expr.args for piece in cut(arg)]
        return _inside(expr, analysis, Binds.FORALL, cut)

    return tuple(Named(item.name, piece) for item in formulas for _, piece in cut(item.expr))


def transitions(relation: Expr, analysis: Analysis, level: Level) -> tuple[Named, ...]:
    """`level` is that of a formula that assigns. Each has the name of its action."""

    def conjoined(span_of: Expr, *parts: Expr) -> Expr:
        return Op(span_of.span, OPERATORS["/\\"], parts)

    def cut(expr: Expr) -> _Pieces:
        if analysis[expr].level < level:
            return [(None, expr)]
        if not isinstance(expr, Op):
            return _inside(expr, analysis, Binds.EXISTS, cut)
        name, args = expr.operator.name, expr.args
        if name == "\\/":
            return [piece for arg in args for piece in cut(arg)]
        if name == "IF":
            tests = args[0], Op(args[0].span, OPERATORS["~"], args[:1])
            arms = zip(tests, args[1:], strict=True)
            return [
                (n, conjoined(expr, test, piece)) for test, arm in arms for n, piece in cut(arm)
            ]
        ways = [cut(arg) for arg in args] if name == "/\\" else []
        if not 1 < prod(map(len, ways)) <= _MAX_PRODUCT:
            return [(None, expr)]
        return [(None, conjoined(expr, *(piece for _, piece in way))) for way in product(*ways)]

    return tuple(Named(name or "", piece) for name, piece in cut(relation))
