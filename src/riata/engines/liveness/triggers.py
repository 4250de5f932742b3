"""Find the left sides of implications. One that never holds makes its property say nothing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from riata.core.diagnostics import Span
from riata.core.ir import Analysis, Binds, Expr, Level, Named, Op
from riata.engines.liveness.terms import Range, Term, Terms
from riata.semantics.library import OPERATORS


def triggers(formula: Named, terms: Terms, analysis: Analysis) -> list[Named]:
    """One for each implication as written, true where any of its instances has a true left side."""
    written: dict[Span, list[Expr]] = {}
    for ranges, left in _left_sides(Term(formula.expr), (), terms, set()):
        if not left.expr.span.source.builtin and terms.level(left) <= Level.STATE:
            expr = terms.under(Binds.EXISTS, ranges, left)
            written.setdefault(left.expr.span, []).append(expr)
    found = []
    for span, uses in written.items():
        expr = Op(span, OPERATORS["\\/"], tuple(uses)) if uses[1:] else replace(uses[0], span=span)
        if not analysis[expr].effect:  # To evaluate it again would print or draw again.
            found.append(Named(formula.name, expr))
    return found


def _left_sides(
    term: Term, ranges: tuple[Range, ...], terms: Terms, seen: set[Expr]
) -> Iterator[tuple[tuple[Range, ...], Term]]:
    if not term.names and not ranges:
        if term.expr in seen:
            return
        seen.add(term.expr)
    inner: list[Term] = []
    if body := term.unfold():
        inner = [] if terms.is_recursive(term) else [body]
    elif term.operator in ("/\\", "[]"):
        inner = term.operands
    elif term.operator == "\\A":
        more, body = term.quantify()
        if all(item.domain for item in more):
            ranges, inner = (*ranges, *more), [body]
    elif term.operator in ("=>", "~>"):
        left, right = term.operands
        yield ranges, left.resolved()
        if term.operator == "=>" and terms.level(right) is Level.TEMPORAL:
            inner = [right]
    for part in inner:
        yield from _left_sides(part, ranges, terms, seen)
