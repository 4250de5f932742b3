"""Parse NuSMV's formulas, by precedence climbing.

One tree serves temporal operators and arithmetic, because only the whole tree shows which `&`
joins subformulas and which joins words. A parser generator would add more to the start-up time
than a long trace takes to explain.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from riata.core.diagnostics import RiataError, Span
from riata.formats.problems import MAX_DIGITS, problem, too_large, too_many_digits

MAX_LENGTH = 100_000
MAX_DEPTH = 1000
"""NuSMV puts parentheses around every conjunction, so a long one is deep."""

NUMBER = (
    r"0[us]?[bBoOdDhH][0-9]*_[0-9a-fA-F_]+|[fF]'[0-9]+/[0-9]+"
    r"|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?"
)
_IDENTIFIER = r"[^\W\d](?:[\w$#]|-(?!>))*+"
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<name>{_IDENTIFIER})|<->|->|<<|>>|[<>!]=|::|\.\.|\S",
)
PREFIXES = frozenset("XFGYZOH")
INFIXES = frozenset("UVST")
_BOUNDED = frozenset("FGOH")
_BRANCHING = frozenset(["AG", "AF", "AX", "EG", "EF", "EX", "ABG", "ABF", "EBG", "EBF"])
_LEVELS = (
    "->", "<->", "?", "| xor xnor", "&", "U V S T", "= != < <= > >=", "in", "union", "..",
    "<< >>", "+ -", "* / mod", "negate", "::", "!",
)  # fmt: skip
"""Loosest first. The temporal prefixes take a comparison, or anything tighter."""
_POWER = {symbol: power for power, level in enumerate(_LEVELS, 1) for symbol in level.split()}
_ONLY_PREFIX = ("negate", "!")


class Node(NamedTuple):
    symbol: str
    """An operator, or one of `number`, `name`, `call`, `set`, `index`, `bits`, `.`, `esac`."""
    operands: tuple[Node, ...]
    start: int
    end: int
    """Offsets in `Formula.text`, without any parentheses around the whole node."""
    word: str = ""
    """The text of a number, or the name of a variable, a field or a function."""
    bounds: tuple[int, int] | None = None
    depth: int = 0
    temporal: bool = False
    """Whether there is a temporal operator in it."""


class Formula(NamedTuple):
    text: str
    root: Node
    scope: str
    """What goes before each name, for a formula that NuSMV prints with `IN instance`."""


class _Token(NamedTuple):
    kind: str | None
    text: str
    start: int
    """The offset in the tidied text."""
    span: Span


def tidy(written: str) -> str:
    """The formula on one line, without NuSMV's stray spaces."""
    return " ".join(written.split()).replace("( ", "(")


def parse(span: Span, names: Container[str]) -> Formula:
    """`names` are the identifiers in the trace: they tell `a-b` the name from `a - b`."""
    if span.end - span.start > MAX_LENGTH:
        raise too_large(f"this formula has more than {MAX_LENGTH:,} characters", span)
    return _Parser(span, list(_tokens(span, names))).formula()


def identifiers(name: str) -> list[str]:
    """The identifiers in a variable's full name, such as `a.b[1]`."""
    return re.findall(_IDENTIFIER, name)


def _tokens(span: Span, names: Container[str]) -> Iterator[_Token]:
    text, at, length, previous = span.source.text, span.start, 0, "("
    for found in _TOKEN.finditer(text, span.start, span.end):
        length += found.start() > at and previous != "("
        at, previous = found.start(), found[0]
        for kind, word in _split(found.lastgroup, found[0], names):
            yield _Token(kind, word, length, Span(span.source, at, at + len(word)))
            at, length = at + len(word), length + len(word)
    yield _Token(None, "", length, Span(span.source, span.end, span.end))


def _split(kind: str | None, word: str, names: Container[str]) -> list[tuple[str | None, str]]:
    """A name with dashes that the trace lacks is a subtraction, if the trace has its pieces."""
    pieces = re.findall("-|[^-]+", word)
    if kind != "name" or len(pieces) == 1 or word in names:
        return [(kind, word)]
    if not all(piece == "-" or piece in names or piece.isdecimal() for piece in pieces):
        return [(kind, word)]
    return [(None if p == "-" else "name" if p in names else "number", p) for p in pieces]


class _Parser:
    def __init__(self, span: Span, tokens: list[_Token]) -> None:
        self._span, self._tokens = span, tokens
        self._next = self._depth = 0

    def formula(self) -> Formula:
        root, scope = self._expression(), ""
        if self._accept("IN"):
            scope = "".join(token.text for token in self._tokens[self._next :]) + "."
        elif self._peek().text:
            raise self._unexpected("an operator")
        return Formula(tidy(self._span.text), root, scope)

    def _expression(self, least: int = 1) -> Node:
        """An expression whose operators all bind at least this tightly."""
        self._depth += 1
        self._check_depth(self._depth // 2)  # A level in parentheses comes here twice.
        start = self._peek().start
        left = self._operand()
        while _POWER.get(symbol := self._peek().text, 0) >= least and symbol not in _ONLY_PREFIX:
            self._take()
            if symbol == "?":
                chosen = self._expression()
                self._expect(":")
                left = self._node(symbol, start, left, chosen, self._expression(_POWER[symbol]))
                continue
            right = self._expression(_POWER[symbol] + (symbol != "->"))
            if symbol in ("&", "|") and left.symbol == symbol:
                left = left._replace(
                    operands=(*left.operands, right),
                    start=start,
                    end=self._end(),
                    depth=max(left.depth, right.depth + 1),
                    temporal=left.temporal or right.temporal,
                )
            else:
                left = self._node(symbol, start, left, right)
        self._depth -= 1
        return left

    def _operand(self) -> Node:
        token = self._peek()
        if token.text in _BRANCHING or (token.text in ("A", "E") and self._opens_path()):
            message = "this is a CTL formula, which one path need not explain"
            raise RiataError(problem("ctl", message, token.span))
        if self._accept("!"):
            return self._node("!", token.start, self._expression(_POWER["!"]))
        if self._accept("-"):
            return self._node("negate", token.start, self._expression(_POWER["negate"]))
        if self._accept("+"):
            return self._expression(_POWER["negate"])
        if token.text in PREFIXES:
            self._take()
            bounds = self._bounds() if token.text in _BOUNDED and self._accept("[") else None
            node = self._node(token.text, token.start, self._expression(_POWER["="]))
            return node._replace(bounds=bounds)
        return self._selections(self._primary(), token.start)

    def _opens_path(self) -> bool:
        """Tells `A [ p U q ]` from an array named `A`."""
        following = [token.text for token in self._tokens[self._next + 1 : self._next + 6]]
        return following[0] == "[" and "]" not in following[:4]

    def _bounds(self) -> tuple[int, int]:
        low = self._offset()
        self._expect(",")
        span, high = self._peek().span, self._offset()
        self._expect("]")
        if high < low:
            raise RiataError(problem("formula", "the upper bound is below the lower one", span))
        return low, high

    def _offset(self) -> int:
        if not re.fullmatch("[0-9]{1,15}", self._peek().text):
            raise self._unexpected("a number of steps")
        return int(self._take().text)

    def _primary(self) -> Node:
        token = self._peek()
        if self._accept("("):
            inner = self._expression()
            self._expect(")")
            return inner
        if self._accept("{"):
            return self._node("set", token.start, *self._list("}"))
        if self._accept("case"):
            return self._cases(token.start)
        if token.kind is None:
            raise self._unexpected("an expression")
        self._take()
        if token.kind == "number" and len(token.text) > MAX_DIGITS:
            raise too_many_digits(token.span)
        if token.kind == "name" and self._accept("("):
            return self._node("call", token.start, *self._list(")"), word=token.text)
        return self._node(token.kind, token.start, word=token.text)

    def _selections(self, node: Node, start: int) -> Node:
        while True:
            if self._accept("."):
                if self._peek().kind != "name":
                    raise self._unexpected("a name")
                node = self._node(".", start, node, word=self._take().text)
            elif self._accept("["):
                indices = [self._expression()]
                if self._accept(":"):
                    indices.append(self._expression())
                self._expect("]")
                node = self._node("bits" if indices[1:] else "index", start, node, *indices)
            else:
                return node

    def _cases(self, start: int) -> Node:
        """A `case` is a chain of `? :`. It ends in `esac`, which has no value, or in a default."""
        branches: list[tuple[int, Node, Node]] = []
        while not branches or self._peek().text != "esac":
            begin = self._peek().start if branches else start
            guard = self._expression()
            self._expect(":")
            branches.append((begin, guard, self._expression()))
            self._expect(";")
        node = self._node("esac", self._take().start)
        if branches[-1][1].word == "TRUE":
            node = branches.pop()[2]
        for begin, guard, chosen in reversed(branches):
            node = self._node("?", begin, guard, chosen, node)
        return node

    def _list(self, closer: str) -> list[Node]:
        items = [self._expression()]
        while self._accept(","):
            items.append(self._expression())
        self._expect(closer)
        return items

    def _node(self, symbol: str, start: int, *operands: Node, word: str = "") -> Node:
        depth = 1 + max((operand.depth for operand in operands), default=0)
        self._check_depth(depth)
        temporal = symbol in PREFIXES or symbol in INFIXES or any(o.temporal for o in operands)
        return Node(symbol, operands, start, self._end(), word, None, depth, temporal)

    def _check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            message = f"this formula is nested over {MAX_DEPTH:,} levels deep"
            raise RiataError(problem("too-deep", message, self._peek().span))

    def _end(self) -> int:
        last = self._tokens[self._next - 1]
        return last.start + len(last.text)

    def _peek(self) -> _Token:
        return self._tokens[self._next]

    def _take(self) -> _Token:
        self._next += 1
        return self._tokens[self._next - 1]

    def _accept(self, text: str) -> bool:
        found = self._peek().text == text
        self._next += found
        return found

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected(text)

    def _unexpected(self, wanted: str) -> RiataError:
        token = self._peek()
        found = f"has {token.text}" if token.text else "ends"
        message = f"the formula {found} where {wanted} should be"
        return RiataError(problem("formula", message, token.span))
