"""Group a row of operators and operands by the precedence rules of TLA+.

The grammar gives every operator a single precedence and lets all of them associate, so its
grouping is thrown away and made again here, where `a /\\ b \\/ c` is the error that it should be.
"""

from __future__ import annotations

from riata.core.dataclass import dataclass
from riata.core.diagnostics import RiataError, Span
from riata.frontend.syntax.operators import Symbol
from riata.frontend.syntax.source import syntax_error
from riata.frontend.syntax.tree import Apply, Expr, Label


@dataclass(slots=True)
class _Operand:
    expr: Expr
    start: int
    end: int
    """With `start`, its extent including any parentheses."""
    open_product: bool = False


class Row:
    """Takes the items of a row from left to right."""

    def __init__(self) -> None:
        self._operands: list[_Operand] = []
        self._waiting: list[tuple[Symbol, Span, bool]] = []  # The flag marks a prefix operator.

    def operand(self, expr: Expr, extent: Span) -> None:
        self._operands.append(_Operand(expr, extent.start, extent.end))

    def label(self, label: Label, outermost: Symbol) -> None:
        """Check a label that comes next. It takes all that follows, down to `outermost`."""
        if self._waiting:
            left, left_at, _ = self._waiting[-1]
            is_junction = left.name == outermost.name and left.name in ("/\\", "\\/")
            if left.high >= outermost.low and not is_junction:
                message = f"this label changes what `{left_at.text}` applies to"
                help = "put parentheses around the label and the part that it names"
                raise syntax_error("precedence-conflict", message, label.name.span, help)

    def prefix(self, symbol: Symbol, at: Span) -> None:
        if symbol.name == "-." and self._waiting:
            left, left_at, _ = self._waiting[-1]
            if left.low > symbol.high:  # `a \div -b * c` would otherwise divide by `-(b * c)`.
                message = f"`{left_at.text}` binds tighter than the `-` after it"
                raise syntax_error("precedence-conflict", message, at, "write  (-x)")
        self._waiting.append((symbol, at, True))

    def infix(self, symbol: Symbol, at: Span) -> None:
        self._reduce_before(symbol, at)
        self._waiting.append((symbol, at, False))

    def postfix(self, symbol: Symbol, at: Span, args: tuple[Expr, ...] = ()) -> None:
        self._reduce_before(symbol, at)
        left = self._operands.pop()
        span = Span(at.source, left.start, at.end)
        self.operand(Apply(span, symbol.name, (left.expr, *args), at), span)

    def result(self) -> Expr:
        while self._waiting:
            self._reduce()
        return self._operands[0].expr

    def _reduce_before(self, right: Symbol, at: Span) -> None:
        while self._waiting:
            left, left_at, _ = self._waiting[-1]
            if left.high < right.low:
                return
            if left.low <= right.high and not (left.chains and left.name == right.name):
                raise _conflict(left_at, at, left.name == right.name)
            self._reduce()

    def _reduce(self) -> None:
        symbol, at, is_prefix = self._waiting.pop()
        right = self._operands.pop()
        start = at.start
        args: tuple[Expr, ...] = (right.expr,)
        is_product = symbol.name == "\\X"
        if not is_prefix:
            left = self._operands.pop()
            start = left.start
            if is_product and left.open_product and isinstance(left.expr, Apply):
                args = (*left.expr.args, right.expr)  # A \X B \X C is a set of triples.
            else:
                args = (left.expr, right.expr)
        expr = Apply(Span(at.source, start, right.end), symbol.name, args, at)
        self._operands.append(_Operand(expr, start, right.end, is_product))


def _conflict(left: Span, right: Span, same: bool) -> RiataError:
    first, second = left.text, right.text
    if same:
        message = f"`{second}` cannot be chained"
    else:
        message = f"neither `{first}` nor `{second}` binds tighter than the other"
    help = "add parentheses to say which applies first"
    if {first, second} == {"/\\", "\\/"}:
        help += ", or line up the bullets of a list in one column"
    return syntax_error("precedence-conflict", message, right, help)
