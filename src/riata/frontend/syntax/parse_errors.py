"""Turn the place where parsing stopped into a message, with help for the common slips."""

from __future__ import annotations

import re
from typing import NamedTuple

from riata.core.diagnostics import RiataError, Span
from riata.frontend.syntax.layout import Layout
from riata.frontend.syntax.source import stray_character, syntax_error

_TOKEN = re.compile(
    r'"[^"]*"|={4,}|-{4,}|\\[A-Za-z]+|[A-Za-z0-9_]+|<<|>>|\[\]|/\\|\\/|!='
    r"|[-+*/=<>|:&^~#@.%$?]+|[^ \n\f]"
)
_LOOK_BACK = 40
_CLOSERS = {
    "(": ")",
    "[": "]",
    "{": "}",
    "<<": ">>",
    "⟨": "⟩",
    "IF": "THEN",
    "THEN": "ELSE",
    "LET": "IN",
}
_FOREIGN = {
    "!=": "inequality is written  #  or  /=",
    ";": "TLA+ has no semicolons; join formulas with  /\\",
    "ELSIF": "write  ELSE IF",
    "EXTENDS": "a module has one EXTENDS, right after its header:  EXTENDS A, B",
    **{word: f"keywords are upper case:  {word.upper()}" for word in ("then", "else", "except")},
    "in": "membership is written  \\in , and the keyword of LET is  IN",
    "and": "conjunction is written  /\\",
    "or": "disjunction is written  \\/",
}


class _Token(NamedTuple):
    text: str
    span: Span


def explain(layout: Layout, offset: int) -> RiataError:
    """The error for a module that can be read up to `offset` and no further."""
    before, found = _tokens_around(layout, offset)
    # The grammar splits `==` and `!=` where they cannot stand, and takes a stray keyword for a
    # name, so it stops one token late.
    late = len(before) > 4 and before[-1].text in ("!=", "EXTENDS") and before[-2].text[0] != "-"
    if late or (before and _is_misplaced_definition(before)):
        found = before.pop()
    opener = _innermost_open(before)
    if found is None:
        help = _unclosed(opener) if opener else "end it with a line of at least four `=`"
        return syntax_error("syntax", "the module has no end", before[-1].span, help)
    if opener is None and (equals := _single_equals([*before, found])):
        return syntax_error("syntax", "unexpected `=`", equals, "a definition is written with  ==")
    if not found.text.isprintable() or found.text in "“”‘’\ufffd" or _is_foreign_letter(found.text):
        return stray_character(layout.source, found.span.start)
    what = "end of the module" if found.text.startswith("====") else f"`{found.span.text[:40]}`"
    return syntax_error("syntax", f"unexpected {what}", found.span, _help(before, found, opener))


def _is_misplaced_definition(tokens: list[_Token]) -> bool:
    """Whether the last token is a `==` in the middle of a formula."""
    if tokens[-1].text != "==":
        return False
    row = tokens[-1].span.line
    line = {token.text for token in tokens[-_LOOK_BACK:-1] if token.span.line == row}
    return "LET" not in line and not line.isdisjoint(("==", "/\\", "\\/", "IF", ":"))


def _single_equals(tokens: list[_Token]) -> Span | None:
    """The `=` of a line that starts `Name = ` or `Name(x) = ` where a definition would."""
    row = tokens[-_LOOK_BACK:]
    starts = [index for index, token in enumerate(row) if token.span.column == 1]
    line = row[starts[-1] :] if starts else []
    heading = re.match(r"\w+( \([\w ,]*\))? =( |$)", " ".join(token.text for token in line))
    if heading is None or any(token.text == "==" for token in line):
        return None
    return next(token.span for token in line if token.text == "=")


def _is_foreign_letter(text: str) -> bool:
    return text.isalpha() and not text.isascii()


def _tokens_around(layout: Layout, offset: int) -> tuple[list[_Token], _Token | None]:
    before: list[_Token] = []
    code = layout.data.decode()
    start = end = read = 0
    for match in _TOKEN.finditer(code):
        start = end + match.start() - read  # What lies between tokens is ASCII.
        end, read = start + len(match[0].encode()), match.end()
        token = _Token(match[0], layout.span(start, end))
        if end > offset:
            return before, token
        before.append(token)
    return before, None


def _innermost_open(tokens: list[_Token]) -> _Token | None:
    opened: list[_Token] = []
    for token in tokens:
        if opened and token.text == _CLOSERS[opened[-1].text]:
            opened.pop()
        if token.text in _CLOSERS:
            opened.append(token)
    return opened[-1] if opened else None


def _unclosed(opener: _Token) -> str:
    return f"the `{opener.text}` on line {opener.span.line} has no `{_CLOSERS[opener.text]}` yet"


def _help(before: list[_Token], found: _Token, opener: _Token | None) -> str | None:
    text = found.text
    previous = before[-1].text if before else ""
    inside = opener.text if opener else None
    if text in _FOREIGN:
        return _FOREIGN[text]
    if any(token.text.startswith("=<<") for token in (*before[-_LOOK_BACK:], found)):
        return "`=<` is read as one symbol, for `<=`; write  = <<  with a space"
    if previous == "EXCEPT" or (text in ("[", ".") and previous == "," and inside == "["):
        return "each update starts with `!`:  [f EXCEPT ![key] = value, !.field = value]"
    if previous == "," and text in _CLOSERS.values():
        return "remove the comma before it"
    if text in ("->", ":", "=") and inside == "[":
        return "a function is  [x \\in S |-> e], a record  [a |-> e], a set of functions  [S -> T]"
    if text in ("=", ":=") and opener and inside == "LET":
        return f"a definition is written with  == ; or else {_unclosed(opener)}"
    if text in ("=", ":=") and inside is None:
        return "a definition is written with  =="
    if text == "==" and _is_misplaced_definition([*before, found]):
        return "equality is written  = ; `==` only makes a definition"
    if opener and text == _CLOSERS[opener.text]:
        return f"something is missing after `{previous}`"
    if opener:
        return _unclosed(opener)
    if text in _CLOSERS.values():
        return "nothing that it could close is open"
    if text == "==":
        return "the definition before this one is unfinished, or `=` was meant"
    if text.startswith(("====", "----")) or text in ("/\\", "\\/"):
        return f"the expression is unfinished after `{previous}`"
    return None
