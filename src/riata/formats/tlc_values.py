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
    Undefined,
    Value,
    function,
    ordered,
)
from riata.formats import problems

_TOKEN = re.compile(r'\s*+(-?\w++|"(?:[^"\\\n]++|\\.)*+"|<<|>>|\|->|->|:>|@@|\\X|\S|\Z)')
_INTEGER = re.compile(r"-?[0-9]+")
_NAME = re.compile(r"\w+")
_UPPER_END = re.compile(r" ?\.\. ?(-?[0-9]+)")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "t": "\t", "r": "\r", "f": "\f"}
_BOOLEANS = {"TRUE": TRUE, "FALSE": FALSE}
_NAMED_SETS = {"Nat": Shape.NAT, "Int": Shape.INT, "STRING": Shape.STRING}
_FIELD = re.compile(r"\s*+((?:[^\n\[\]|]|\[[^\n\[\]|]*+\]){0,1000}?)\s*\|->")
"""TLC prints a field's name as it is, and one that came from JSON can be any text."""
_SET_OPERATOR = re.compile(r"\s*+(\\cup|\\cap|\\)(?=\s)")
_MOST_LISTED = 1 << 16
"""A larger set that TLC only describes stays a description."""
_INTERVAL_WEIGHT = 4
"""An element of a set takes about this many times the memory of a variable's cell."""


class ValueReader:
    """Reads from `text`, which has the offsets of `source`. `at` is the end of what was read."""

    def __init__(self, source: Source, text: str, counter: problems.ValueCounter) -> None:
        self._source, self._text, self._counter = source, text, counter
        self._intervals: dict[tuple[int, int], Value] = {}
        self._listed: dict[Value, Value] = {}
        self._start = self.at = 0

    def value(self, at: int) -> Value:
        self.at = at
        return self._value(0)

    def arguments(self, at: int) -> tuple[Value, ...]:
        """The values from just inside an opening parenthesis to its partner."""
        self.at = at
        return tuple([self._value(0) for _ in self._items(",", ")")])

    def _value(self, depth: int) -> Value:
        value = self._operand(depth)
        while isinstance(value, frozenset | SymbolicSet) and (
            operator := _SET_OPERATOR.match(self._text, self.at)
        ):
            self.at = operator.end()
            value = self._set(operator[1], value, self._operand(depth := depth + 1))
        return value

    def _operand(self, depth: int) -> Value:
        token = self._take()
        if depth > problems.MAX_DEPTH:
            raise problems.too_deep(self._span())
        depth += 1
        if token == "{":
            return frozenset([self._value(depth) for _ in self._items(",", "}")])
        if token == "<<":
            return tuple([self._value(depth) for _ in self._items(",", ">>")])
        if token == "[":
            return self._bracketed(depth)
        if token == "(":
            return self._parenthesised(depth)
        if len(token) > 1 and token[0] == '"':
            return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[0]), token[1:-1])
        if _INTEGER.fullmatch(token):
            return self._number(token)
        if token == "SUBSET":
            return self._set(token, self._operand(depth))
        if token in ("Seq", "UNION") and self._text.startswith("(", self.at):
            return self._set(token, self._operand(depth))
        if token in _NAMED_SETS:
            return SymbolicSet(_NAMED_SETS[token])
        if _NAME.fullmatch(token):
            return _BOOLEANS[token] if token in _BOOLEANS else ModelValue(token)
        raise self._unexpected("a value")

    def _bracketed(self, depth: int) -> Value:
        """A record, a set of records or a set of functions."""
        if _FIELD.match(self._text, self.at) or self._comes("]"):
            return function(dict([self._field(depth) for _ in self._items(",", "]")]))
        before = self.at
        is_of_records = _NAME.fullmatch(self._take()) and self._comes(":")
        self.at = before
        if is_of_records:
            fields = dict([self._field_set(depth) for _ in self._items(",", "]")])
            keys = frozenset(fields)
            return self._set("[a : S]", keys, *[fields[name] for name in ordered(keys)])
        domain = self._value(depth)
        self._expect("->" if isinstance(domain, frozenset | SymbolicSet) else "|->")
        into = self._value(depth)
        self._expect("]")
        return self._set("[S -> T]", domain, into)

    def _parenthesised(self, depth: int) -> Value:
        """A function, a product of sets, or one set."""
        if self._accept(")"):
            return ()
        first = self._value(depth)
        if isinstance(first, frozenset | SymbolicSet) and not self._comes(":>"):
            factors: list[Value] = [first]
            while self._accept("\\X"):
                factors.append(self._value(depth))
            self._expect(")")
            return self._set("\\X", *factors) if len(factors) > 1 else first
        mapping, key = {}, first
        while True:
            self._expect(":>")
            mapping[key] = self._value(depth)
            if (token := self._take()) == ")":
                return function(mapping)
            if token != "@@":
                raise self._unexpected("@@ or )")
            key = self._value(depth)

    def _set(self, operator: str, *operands: Value) -> Value:
        """A set that TLC did not list, since it is large or infinite."""
        from riata.semantics.library import OPERATORS, sets

        try:
            if operator == "[a : S]":
                described = sets.describe_fields(sets.elements(operands[0]), operands[1:])
            elif operator in sets.DESCRIBERS:
                described = sets.DESCRIBERS[operator](*operands)
            else:
                apply = OPERATORS[operator].function
                assert apply
                return apply(*operands)
            if (size := sets.size(described)) is None or size > _MOST_LISTED:
                return described
            if described not in self._listed:
                self._counter.spend(size * _INTERVAL_WEIGHT * size.bit_length(), self._start)
                self._listed[described] = sets.settle(described)
            return self._listed[described]
        except Undefined as problem:
            raise problems.malformed(problem.message, self._span()) from None

    def _items(self, separator: str, closer: str) -> Iterator[None]:
        """Yields whenever an item is to be read."""
        if self._accept(closer):
            return
        yield
        while (token := self._take()) == separator:
            yield
        if token != closer:
            raise self._unexpected(f"{separator} or {closer}")

    def _field(self, depth: int) -> tuple[Value, Value]:
        if not (name := _FIELD.match(self._text, self.at)):
            is_name = _NAME.fullmatch(self._take()) and self._take() is not None
            raise self._unexpected("|->" if is_name else "the name of a field")
        self.at = name.end()
        return name[1], self._value(depth)

    def _field_set(self, depth: int) -> tuple[Value, Value]:
        name = self._take()
        self._expect(":")
        return name, self._value(depth)

    def _comes(self, wanted: str) -> bool:
        before = self.at
        found, self.at = self._take(), before
        return found == wanted

    def _accept(self, wanted: str) -> bool:
        return self._comes(wanted) and bool(self._take())

    def _expect(self, wanted: str) -> None:
        if self._take() != wanted:
            raise self._unexpected(wanted)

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
            self._counter.spend(size * _INTERVAL_WEIGHT, self._start)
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
