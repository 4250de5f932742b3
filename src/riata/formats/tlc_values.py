"""Read values in the notation that TLC prints.

A value is read until it is complete. Lines mean nothing, since TLC wraps long values, and
strings can hold anything.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from riata.core.diagnostics import RiataError, Source, Span
from riata.core.values import (
    FALSE,
    MAX_SET_SIZE,
    TRUE,
    ModelValue,
    Shape,
    SymbolicSet,
    Value,
    function,
)
from riata.formats import problems

_TOKEN = re.compile(r'\s*+(-?\w++|"(?:[^"\\\n]++|\\.)*+"|<<|>>|\|->|:>|@@|\S|\Z)')
_INTEGER = re.compile(r"-?[0-9]+")
_NAME = re.compile(r"\w+")
_UPPER_END = re.compile(r" ?\.\. ?(-?[0-9]+)")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "t": "\t", "r": "\r", "f": "\f"}
_BOOLEANS = {"TRUE": TRUE, "FALSE": FALSE}
_INTERVAL_WEIGHT = 4
"""An element of a set takes about this many times the memory of a variable's cell."""


class ValueReader:
    """Reads from `text`, which has the offsets of `source`. `at` is the end of what was read."""

    def __init__(self, source: Source, text: str, allowance: problems.Allowance) -> None:
        self._source, self._text, self._allowance = source, text, allowance
        self._intervals: dict[tuple[int, int], Value] = {}
        self._start = self.at = 0

    def value(self, at: int) -> Value:
        self.at = at
        return self._value(0)

    def arguments(self, at: int) -> tuple[Value, ...]:
        """The values from just inside an opening parenthesis to its partner."""
        self.at = at
        return tuple([self._value(0) for _ in self._items(",", ")")])

    def _value(self, depth: int) -> Value:
        token = self._take()
        if depth > problems.MAX_DEPTH:
            raise problems.too_deep(self._span())
        depth += 1
        if token == "{":
            return frozenset([self._value(depth) for _ in self._items(",", "}")])
        if token == "<<":
            return tuple([self._value(depth) for _ in self._items(",", ">>")])
        if token == "[":
            return function(dict([self._field(depth) for _ in self._items(",", "]")]))
        if token == "(":
            return function(dict([self._entry(depth) for _ in self._items("@@", ")")]))
        if len(token) > 1 and token[0] == '"':
            return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[0]), token[1:-1])
        if _INTEGER.fullmatch(token):
            return self._number(token)
        if _NAME.fullmatch(token):
            return _BOOLEANS[token] if token in _BOOLEANS else ModelValue(token)
        raise self._unexpected("a value")

    def _items(self, separator: str, closer: str) -> Iterator[None]:
        """Yields whenever an item is to be read."""
        before = self.at
        if self._take() == closer:
            return
        self.at = before
        yield
        while (token := self._take()) == separator:
            yield
        if token != closer:
            raise self._unexpected(f"{separator} or {closer}")

    def _field(self, depth: int) -> tuple[Value, Value]:
        if not _NAME.fullmatch(name := self._take()):
            raise self._unexpected("the name of a field")
        if self._take() != "|->":
            raise self._unexpected("|->")
        return name, self._value(depth)

    def _entry(self, depth: int) -> tuple[Value, Value]:
        key = self._value(depth)
        if self._take() != ":>":
            raise self._unexpected(":>")
        return key, self._value(depth)

    def _number(self, token: str) -> Value:
        low = self._integer(token)
        if not (upper := _UPPER_END.match(self._text, self.at)):
            return low
        self.at = upper.end()
        ends = low, self._integer(upper[1])
        size = max(ends[1] - low + 1, 0)
        if size > MAX_SET_SIZE:
            return SymbolicSet(Shape.RANGE, ends)
        if ends not in self._intervals:
            self._allowance.spend(size * _INTERVAL_WEIGHT, self._start)
            self._intervals[ends] = frozenset(range(low, low + size))
        return self._intervals[ends]

    def _integer(self, digits: str) -> int:
        if len(digits) > problems.MAX_DIGITS:
            raise problems.too_many_digits(self._span())
        return int(digits)

    def _take(self) -> str:
        found = _TOKEN.match(self._text, self.at)
        assert found
        self._start, self.at = found.span(1)
        return found[1]

    def _span(self) -> Span:
        return Span(self._source, self._start, self.at)

    def _unexpected(self, wanted: str) -> RiataError:
        if self._text.find("\n", self._start) < 0:
            return problems.cut_short(
                "the text ends inside a value", problems.line_at(self._source, self._start)
            )
        if self._span().text == '"':
            return problems.malformed("this string is never closed", self._span())
        return problems.malformed(f"expected {wanted} here", self._span())
