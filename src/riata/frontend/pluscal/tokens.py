"""The tokens of an algorithm. Its expressions stay tokens, with the columns that bullets need."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from riata.core.diagnostics import RiataError, Span
from riata.frontend.syntax.layout import TAB_STOP
from riata.frontend.syntax.source import STRING, end_of_comment, syntax_error

OPENERS = {"(": ")", "[": "]", "{": "}", "<<": ">>", "⟨": "⟩"}
CLOSERS = {*OPENERS.values(), "]_", ">>_", "⟩_"}

_LONG_SYMBOLS = r"""
    -+-> (\X) <=> ::= |-> ... >>_ (+) (-) (.) (/) /\ \/ << >> ]_ ⟩_ [] <> => ~> || && ++ -- ** //
    ^^ ^+ ^* ^# |- |= -| =| <: :> := /= =< <= >= -> <- == .. $$ ?? %% ## @@ !! -.
"""
_TOKEN = re.compile(
    rf"\\\*.*|\(\*|{STRING}|[WS]F_|\w+|\\[bBoOhH]\d\w*|\\[A-Za-z]+|"
    + "|".join(map(re.escape, _LONG_SYMBOLS.split()))
    + r"|\n|\S"
)
_NAME = re.compile(r"[\d_]*[^\W\d_]\w*")
_AFTER_FIELD = (":", "|->", "↦")


class Token(NamedTuple):
    text: str
    row: int
    column: int
    span: Span
    """What it stands for in the algorithm."""
    site: Span
    """The same, except in the argument of a macro, where this is the parameter that it replaced."""
    is_made: bool = False
    """Whether the translator wrote it, and not the user."""

    @property
    def is_name(self) -> bool:
        return _NAME.fullmatch(self.text) is not None

    def spelt(self, text: str) -> Token:
        return self._replace(text=text)


Expr: TypeAlias = tuple[Token, ...]
"""Rows and columns count from the expression's own first row and leftmost column."""


def fault(message: str, at: Token | Span, help: str | None = None) -> RiataError:
    return syntax_error("pluscal", message, at.span if isinstance(at, Token) else at, help)


def scan(stretch: Span) -> Iterator[Token]:
    """The tokens without comments, and then for ever an empty one."""
    source, at, text = stretch.source, stretch.start, stretch.source.text
    row, measured, column = 0, text.rfind("\n", 0, at) + 1, 0
    last = Span(source, at, at)
    while found := _TOKEN.search(text, at, stretch.end):
        word, (start, at) = found[0], found.span()
        if word == "(*":
            at = end_of_comment(source, start)
        if word in ("\n", "(*"):
            if breaks := text.count("\n", start, at):
                row, measured, column = row + breaks, text.rfind("\n", start, at) + 1, 0
        elif not word.startswith("\\*"):
            lead = column % TAB_STOP
            column += len((" " * lead + text[measured:start]).expandtabs(TAB_STOP)) - lead
            measured, last = start, Span(source, start, at)
            yield Token(word, row, column, last, last)
    while True:
        yield Token("", row, column, last, last)


def expression(tokens: Iterable[Token]) -> Expr:
    listed = tuple(tokens)
    top = listed[0].row if listed else 0
    left = min((token.column for token in listed), default=0)
    return tuple([Token(t.text, t.row - top, t.column - left, *t[3:]) for t in listed])


def made(text: str, span: Span) -> Expr:
    """An expression that the translator adds for the sake of what is at `span`."""
    return tuple(
        Token(found[0], row, found.start(), span, span, True)
        for row, line in enumerate(text.split("\n"))
        for found in _TOKEN.finditer(line)
    )


def joined(*parts: Expr) -> Expr:
    """The expressions one after the other, with no space between them."""
    tokens: list[Token] = []
    for part in parts:
        row, column = _end(tokens)
        tokens += _moved(part, row, column)
    return tuple(tokens)


def parenthesised(expr: Expr) -> Expr:
    return joined(made("(", expr[0].site), expr, made(")", expr[-1].site))


def substitute(expr: Expr, replacement: Callable[[Token], Expr | None]) -> Expr:
    """Replace names other than record fields. What was aligned over several rows stays so."""
    new = {
        index: found
        for index, token in enumerate(expr)
        if (found := replacement(token)) and not _is_field(expr, index)
    }
    if not new:
        return expr
    tokens: list[Token] = []
    rows: list[
        list[tuple[int, int]]
    ] = []  # For each token so far, its column and how far it moved.
    down = right = 0
    for index, token in enumerate(expr):
        if index == 0 or token.row != expr[index - 1].row:
            right = _movement_above(rows, token.column)
            rows.append([])
        rows[-1].append((token.column, right))
        part = new.get(index) or (token._replace(row=0, column=0),)
        tokens += _moved(part, token.row + down, token.column + right)
        row, column = _end(tokens)
        down, right = row - token.row, column - token.column - len(token.text)
    return expression(tokens)


def _movement_above(rows: list[list[tuple[int, int]]], column: int) -> int:
    """How far the token moved under which a row starts."""
    above = next((row for row in reversed(rows) if row[0][0] <= column), ())
    return next((moved for start, moved in reversed(above) if start <= column), 0)


def _is_field(expr: Expr, index: int) -> bool:
    before = expr[index - 1].text if index else ""
    after = expr[index + 1].text if index + 1 < len(expr) else ""
    return before == "." or (before in ("[", ",") and after in _AFTER_FIELD)


def _end(tokens: list[Token]) -> tuple[int, int]:
    return (tokens[-1].row, tokens[-1].column + len(tokens[-1].text)) if tokens else (0, 0)


def _moved(expr: Expr, down: int, right: int) -> list[Token]:
    return [Token(t.text, t.row + down, t.column + right, *t[3:]) for t in expr]
