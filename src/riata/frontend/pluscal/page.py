"""The text of a translation, with the place in the algorithm that each piece stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from riata.core.diagnostics import Span
from riata.frontend.pluscal.tokens import CLOSERS, OPENERS, Expr, Token, parenthesised

WIDTH = 80
_TIGHT = {"+", "-", "*", "%", "^", ".", "..", "'", "\\o", "\\div", "\\cup", "\\cap", "\\", "@"}
_LOOSE_WORDS = {"IF", "CASE", "LET", "CHOOSE", "ENABLED", "UNCHANGED"}

_Item = TypeVar("_Item")


class Page:
    def __init__(self, about: Span) -> None:
        self.about = about
        """What the next text stands for."""
        self.column = 0
        self.starts: list[int] = []
        self.places: list[tuple[Span, Span]] = []
        self._pieces: list[str] = []
        self._size = 0

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def put(self, *parts: str | Token | Expr) -> None:
        for part in parts:
            if isinstance(part, str):
                self._add(part, self.about, self.about)
            elif isinstance(part, Token):
                self._add(part.text, part.span, part.site)
            else:
                self._expr(part)

    def operand(self, expr: Expr) -> None:
        """An expression to the right of `=` or `\\in`."""
        self.put(expr if _binds_tightly(expr) else parenthesised(expr))

    def line(self, column: int = 0, breaks: int = 1) -> None:
        self._append("\n" * breaks + " " * column)
        self.column = column

    def bullets(self, bullet: str, items: Iterable[_Item], put: Callable[[_Item], None]) -> None:
        column, about = self.column, self.about
        for index, item in enumerate(items):
            if index:
                self.line(column)
            self.about = about
            self.put(f"{bullet} ")
            put(item)

    def listing(self, names: Iterable[str | Token]) -> None:
        column = self.column
        for index, name in enumerate(names):
            if index:
                self.put(",")
                if self.column + len(name if isinstance(name, str) else name.text) + 4 > WIDTH:
                    self.line(column)
                else:
                    self.put(" ")
            self.put(name)

    def _expr(self, expr: Expr) -> None:
        margin, row = self.column, 0
        for token in expr:
            if token.row > row:
                self.line(margin + token.column, min(token.row - row, 2))
                row = token.row
            self._append(" " * (margin + token.column - self.column))
            self._add(token.text, token.span, token.site)

    def _add(self, text: str, span: Span, site: Span) -> None:
        self.starts.append(self._size)
        self.places.append((span, site))
        self._append(text)

    def _append(self, text: str) -> None:
        self._pieces.append(text)
        self._size += len(text)
        self.column += len(text)


def _binds_tightly(expr: Expr) -> bool:
    depth = 0
    for token in expr:
        text = token.text
        depth += text in OPENERS
        is_atom = (text[0].isalnum() or text[0] in '"_') and text not in _LOOSE_WORDS
        if depth == 0 and not is_atom and text not in _TIGHT:
            return False
        depth -= text in CLOSERS
    return True
