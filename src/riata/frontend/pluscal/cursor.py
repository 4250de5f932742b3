"""Step through the tokens of an algorithm, and cut its TLA+ expressions out of them."""

from __future__ import annotations

import re
from collections import deque
from itertools import pairwise

from riata.core.diagnostics import RiataError, Span
from riata.frontend.pluscal.tokens import CLOSERS, OPENERS, Expr, Token, expression, fault, scan
from riata.frontend.syntax.source import check_closed

ASSIGN, PARALLEL = (":=", "≔"), ("||", "‖")
RESERVED = {
    "assert", "begin", "call", "define", "do", "either", "else", "elsif", "end", "fair", "goto",
    "if", "or", "print", "procedure", "process", "return", "skip", "then", "variable", "variables",
    "while", "with",
}  # fmt: skip
_ENDS_EXPRESSION = {*RESERVED, *ASSIGN, *PARALLEL, ";", ""}
_ENDS_OPERAND = {*OPENERS.values(), "'", "@", "^+", "^*", "^#", "⁺"}
_QUANTIFIERS = {"\\A", "\\E", "\\forall", "\\exists", "∀", "∃"}
_NEEDS_NO_SEMICOLON = {"begin", "define", "do", "else", "elsif", "end", "fair", "macro", "or"}
_NEEDS_NO_SEMICOLON |= {"procedure", "process", "{", "}"}
_TLA_WORDS = {"CASE", "CHOOSE", "DOMAIN", "ELSE", "ENABLED", "EXCEPT", "IF", "IN", "LAMBDA", "LET"}
_TLA_WORDS |= {"OTHER", "SUBSET", "THEN", "UNCHANGED", "UNION", "WF_", "SF_"}
_OPERAND = re.compile(r'[\w"]|\\[bBoOhH]\d')


class Cursor:
    def __init__(self, text: Span) -> None:
        self._tokens = scan(text)
        self._ahead: deque[Token] = deque()
        self.last = self.peek()

    def peek(self, distance: int = 0) -> Token:
        while len(self._ahead) <= distance:
            self._ahead.append(next(self._tokens))
        return self._ahead[distance]

    def at(self, *texts: str) -> bool:
        return self.peek().text in texts

    def take(self) -> Token:
        self.peek()
        self.last = self._ahead.popleft()
        return self.last

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.at(*texts) else None

    def expect(self, text: str, help: str | None = None) -> Token:
        if not self.at(text):
            raise self.expected(f"`{text}`", help)
        return self.take()

    def expected(self, what: str, help: str | None = None) -> RiataError:
        found = self.peek()
        shown = f"`{found.text[:40]}`" if found.text else "the end of the comment"
        return fault(f"expected {what}, found {shown}", found, help)

    def name(self, what: str) -> Token:
        if not self.peek().is_name:
            raise self.expected(what)
        return self.take()

    def since(self, first: Token) -> Span:
        return Span(first.span.source, first.span.start, self.last.span.end)

    def semicolon(self) -> None:
        if not self.accept(";") and self.peek().text not in _NEEDS_NO_SEMICOLON:
            if self.at("", ")", ",", "then", *ASSIGN, *PARALLEL):
                raise self.expected("`;`")
            raise _lacks_semicolon(self.last, self.peek())

    def expr(self, what: str) -> Expr:
        expr = self.optional_expr()
        if not expr:
            raise self.expected(what)
        last = expr[-1]
        if not (_is_operand(last) or last.text in _ENDS_OPERAND):
            raise fault(f"this expression is unfinished after `{last.text}`", last)
        depth = 0
        for before, token in pairwise(expr):  # Two operands in a row are two statements.
            depth += (before.text in OPENERS) - (before.text in CLOSERS)
            if before.text == "LET":
                break
            if depth == 0 and _ends_operand(before) and token.is_name and _is_operand(token):
                raise _lacks_semicolon(before, token)
        return expr

    def optional_expr(self, *, has_commas: bool = False) -> Expr:
        tokens: list[Token] = []
        opened: list[Token] = []
        in_bounds = False
        while True:
            text = self.peek().text
            is_field = text in RESERVED and bool(tokens) and tokens[-1].text in (".", "[", ",")
            if text in _ENDS_EXPRESSION and not is_field:
                break
            if not opened:
                if text in CLOSERS or (text == "," and not (in_bounds or has_commas)):
                    break
                if text == "{" and tokens and _ends_operand(tokens[-1]) and not has_commas:
                    raise _lacks_semicolon(tokens[-1], self.peek())
                in_bounds = text in _QUANTIFIERS or (in_bounds and text != ":")
            if text in CLOSERS and text.rstrip("_") != OPENERS[opened[-1].text]:
                break
            tokens.append(token := self.take())
            if text in OPENERS:
                opened.append(token)
            elif text in CLOSERS:
                opened.pop()
            elif text[0] == '"':
                check_closed(token.span)
        if opened:
            opener = opened[-1]
            help = f"the `{opener.text}` on line {opener.span.line} is still open"
            if text in RESERVED:
                help += f"; and mind that `{text}` is a word of PlusCal, which no expression has"
            raise self.expected(f"`{OPENERS[opener.text]}`", help)
        return expression(tokens)


def _is_operand(token: Token) -> bool:
    return _OPERAND.match(token.text) is not None and token.text not in _TLA_WORDS


def _ends_operand(token: Token) -> bool:
    return _is_operand(token) or token.text in OPENERS.values()


def _lacks_semicolon(before: Token, after: Token) -> RiataError:
    return fault(
        f"`;` is missing before `{after.text[:40]}`", before, f"put it after `{before.text}`"
    )
