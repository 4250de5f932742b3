"""Read TLC's cfg format. It is small enough that importing a parser library would cost more."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import field

from riata.core.dataclass import dataclass
from riata.core.diagnostics import RiataError, Source, Span, Stage
from riata.core.values import FALSE, TRUE, ModelValue, Value, clash_within
from riata.frontend.syntax.source import (
    STRING,
    check_closed,
    end_of_comment,
    integer_value,
    stray_character,
    string_value,
    syntax_error,
)
from riata.frontend.syntax.spelling import did_you_mean

MAX_SET_DEPTH = 100

_STAGE = Stage.CONFIGURATION
_SINGLE = ("INIT", "NEXT", "SPECIFICATION", "SYMMETRY", "VIEW", "ALIAS", "_PERIODIC")
_LISTS = ("CONSTANT", "INVARIANT", "CONSTRAINT", "ACTION_CONSTRAINT", "POSTCONDITION")
_UNSUPPORTED = ("_RL_REWARD",)
KEYWORDS = {
    **{word: word for word in (*_SINGLE, *_LISTS, *_UNSUPPORTED, "PROPERTY", "CHECK_DEADLOCK")},
    **{f"{word}S": word for word in _LISTS},
    "_POSSIBLE": "_POSSIBLE",
    "PROPERTIES": "PROPERTY",
    "ACTION-CONSTRAINT": "ACTION_CONSTRAINT",
    "ACTION-CONSTRAINTS": "ACTION_CONSTRAINT",
}
"""Every spelling of a keyword, with the one that `Config.sections` uses."""

_TOKEN = re.compile(
    rf"(?P<skip>[ \t\n\f]+|\\\*.*)|\(\*|{STRING}|ACTION-CONSTRAINTS?\b|\w+|<-"
    r"|=(?![<>|])|[][(){},]|!(?!!)|\\[a-zA-Z]+|[-+*/\\<>=|:&^~#@.%$?!;']+",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"[0-9_]*[A-Za-z]\w*")
_TRUTHS = {"TRUE": TRUE, "FALSE": FALSE}
_ONLY_SIMPLE_VALUES = (
    "a cfg has only numbers, strings, Booleans, model values and sets of them; "
    "define anything else in the module and write  Name <- Definition"
)
_EMBEDDED = re.compile(r"^-{4,} *CONFIG +\w+ *-{4,}$(.*?)^={4,}", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Word:
    """A name in a cfg, or one given in its place by the caller, which has no span."""

    name: str
    span: Span | None = None


@dataclass(frozen=True)
class Assignment:
    """`target = value`, `target(args) = value`, or `target <- value` if the value is a `Word`."""

    target: Word
    span: Span
    value: Value | Word
    module: Word | None = None
    args: tuple[Value, ...] = ()


@dataclass()
class Config:
    source: Source | None = None
    sections: dict[str, list[Word]] = field(default_factory=lambda: defaultdict(list))
    """The names that follow each keyword."""
    assignments: list[Assignment] = field(default_factory=list)
    check_deadlock: bool | None = None
    definitions: list[Source] = field(default_factory=list)
    """TLA+ text to read as if it stood at the end of the root module."""


def read_config(source: Source) -> Config:
    """Read a cfg file, or the `---- CONFIG Name ----` part of a `.tla` file."""
    start, end = 0, len(source.text)
    if source.path.endswith(".tla"):
        embedded = _EMBEDDED.search(source.text)
        if embedded is None:
            message = f"{source.path} is a module, not a cfg file"
            raise syntax_error("config-syntax", message, Span(source, 0, 0), stage=_STAGE)
        start, end = embedded.span(1)
    return _Reader(source, _tokens(source, start, end)).config()


def _tokens(source: Source, at: int, end: int) -> Iterator[Span]:
    """The tokens, and then for ever an empty one just after the last."""
    last = at
    while at < end:
        token = _TOKEN.match(source.text, at, end)
        if token is None:
            raise stray_character(source, at, _STAGE)
        at = end_of_comment(source, at, _STAGE) if token[0] == "(*" else token.end()
        if token[0] != "(*" and not token["skip"]:
            last = at
            yield Span(source, token.start(), at)
    while True:
        yield Span(source, last, last)


class _Reader:
    def __init__(self, source: Source, tokens: Iterator[Span]) -> None:
        self._config = Config(source)
        self._tokens = tokens
        self._last = self._next = next(tokens)

    def config(self) -> Config:
        seen: set[str] = set()
        while self._next.text:
            keyword = KEYWORDS.get(self._next.text)
            if keyword is None:
                help = did_you_mean(self._next.text, KEYWORDS) or (
                    "a cfg is a list of sections such as  SPECIFICATION Spec  or  INVARIANT A B"
                )
                raise self._expected("a keyword", help)
            at = self._take()
            if keyword in _UNSUPPORTED:
                message = f"TLC's experimental keyword {keyword} is not supported"
                raise syntax_error("unsupported", message, at, "remove this section", _STAGE)
            if keyword in seen and keyword in (*_SINGLE, "CHECK_DEADLOCK"):
                message = f"{keyword} is given twice"
                raise syntax_error("config-syntax", message, at, "keep one of them", _STAGE)
            seen.add(keyword)
            self._section(keyword)
        return self._config

    def _section(self, keyword: str) -> None:
        if keyword == "CHECK_DEADLOCK":
            if self._next.text not in ("TRUE", "FALSE"):
                raise self._expected("TRUE or FALSE")
            self._config.check_deadlock = self._take().text == "TRUE"
        elif keyword in _SINGLE:
            self._config.sections[keyword].append(self._word(f"a name after {keyword}"))
        else:
            while self._next.text and self._next.text not in KEYWORDS:
                if keyword == "CONSTANT":
                    self._config.assignments.append(self._assignment())
                else:
                    self._config.sections[keyword].append(self._word("a name"))
                self._accept(",")

    def _assignment(self) -> Assignment:
        first = self._next
        target = self._word("the name of a constant", operators=True)
        args = self._values(")", 0) if self._accept("(") else []
        replaces = not args and self._accept("<-")
        if not replaces and not self._accept("="):
            help = did_you_mean(target.name, KEYWORDS) or (
                f"write  {target.name} = value  or  {target.name} <- Definition"
            )
            raise self._expected(f"`=` or `<-` after `{target.name}`", help)
        module = None
        if self._accept("["):
            module = self._word("the name of a module")
            if not self._accept("]"):
                raise self._expected("`]`", _ONLY_SIMPLE_VALUES)
        value: Value | Word
        if not replaces:
            value = self._value(0)
        elif self._next.text[:1] in '{"' or self._next.text.isdigit():
            raise self._expected("the name of a definition", "a value is given with  =")
        else:
            value = self._word("the name of a definition", operators=True)
        span = Span(first.source, first.start, self._last.end)
        return Assignment(target, span, value, module, tuple(args))

    def _value(self, depth: int) -> Value:
        text = self._next.text
        if self._accept("{"):
            if depth == MAX_SET_DEPTH:
                message = f"sets are nested more than {MAX_SET_DEPTH} deep"
                raise syntax_error("too-deep", message, self._last, stage=_STAGE)
            opener = self._last
            elements = frozenset(() if self._accept("}") else self._values("}", depth + 1))
            if found := clash_within(elements):
                problem = found.error()
                span = Span(opener.source, opener.start, self._last.end)
                raise syntax_error(problem.code, problem.message, span, problem.help, stage=_STAGE)
            value: Value = elements
        elif text == "-" or text.isdigit():
            sign = -1 if self._accept("-") else 1
            if not self._next.text.isdigit():
                raise self._expected("a number")
            value = sign * integer_value(self._take().text, self._last, stage=_STAGE)
        elif text.startswith('"'):
            check_closed(self._next, _STAGE)
            value = string_value(self._take(), _STAGE)
        elif _IDENTIFIER.fullmatch(text) and text not in KEYWORDS:
            self._take()
            value = _TRUTHS[text] if text in _TRUTHS else ModelValue(text)
        else:
            raise self._expected("a value", _ONLY_SIMPLE_VALUES)
        if self._next.text in ("..", ".", "(") or (
            self._next.text in ("+", "-", "*", "^") and self._next.line == self._last.line
        ):
            raise self._expected("the end of the value", _ONLY_SIMPLE_VALUES)
        return value

    def _values(self, closer: str, depth: int) -> list[Value]:
        values = [self._value(depth)]
        while self._accept(","):
            values.append(self._value(depth))
        if not self._accept(closer):
            raise self._expected(f"`,` or `{closer}`")
        return values

    def _word(self, what: str, *, operators: bool = False) -> Word:
        first, names = self._next, []
        while True:
            text = self._next.text
            is_operator = operators and text[:1] not in '[](){},";' and text not in ("=", "<-")
            if text in KEYWORDS or not (_IDENTIFIER.fullmatch(text) or is_operator):
                help = "a cfg only names definitions; write the formula in the module"
                raise self._expected(what, None if text in KEYWORDS or not text else help)
            names.append(self._take().text)
            if not self._accept("!"):
                return Word("!".join(names), Span(first.source, first.start, self._last.end))

    def _take(self) -> Span:
        self._last, self._next = self._next, next(self._tokens)
        return self._last

    def _accept(self, text: str) -> bool:
        found = self._next.text == text
        if found:
            self._take()
        return found

    def _expected(self, what: str, help: str | None = None) -> RiataError:
        if self._next.text.startswith(("#", "//", ";")):
            help = "a comment starts with  \\*"
        found = f"`{self._next.text[:40]}`" if self._next.text else "the end of the file"
        message = f"expected {what}, found {found}"
        return syntax_error("config-syntax", message, self._next, help, _STAGE)
