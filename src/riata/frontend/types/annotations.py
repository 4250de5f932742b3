"""Find the `@type` in the comments before a name, and the `@typeAlias`es of a whole spec."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from riata.core.diagnostics import Diagnostic, Source, Span, Stage
from riata.frontend.syntax.layout import HEADER
from riata.frontend.syntax.source import STRING
from riata.frontend.types.reading import MAX_NESTING, bad_annotation, read_type
from riata.frontend.types.terms import Type

MAX_PARTS = 20_000
"""In one type, with its aliases written out. Each layer of aliases can double it."""

_LANDMARK = re.compile(STRING + r"|/\\|\\\*.*|\(\*")
_CODE = re.compile(r"\S")
_EDGE = re.compile(r"\(\*|\*\)")
_MARKER = re.compile(r"\\\*+|\(\*+|\*+\)|(?<=\n)[ \t]*\*++(?!\))")
_START = re.compile(r"(?<!\S)@(type|typeAlias)\b(?=\s*[:(])")
_BODY = re.compile(r'\s*(?::((?://.*+|[^;@])*+);|\(\s*"([^"]*)"\s*\))')
_ALIAS = re.compile(r"\s*(\w+(?:::\w+)*)\s*=")
_KEYWORD = re.compile(r"\b(?:LOCAL|VARIABLES?|CONSTANTS?)\Z")
_OPERAND = re.compile(r"\w+[ \t]*\Z")


class Annotation(NamedTuple):
    type: Type
    span: Span


class Annotations:
    """A fault in an annotation is raised when the annotation is asked for."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.warnings: list[Diagnostic] = []
        self._comments = {each: _Comments(each) for each in sources if "@type" in each.text}
        self._expanded: dict[str, Type] = {}
        self._expanding: list[str] = []
        self._sizes: dict[int, tuple[Type, int]] = {}

    def before(self, name: Span) -> Annotation | None:
        comments = self._comments.get(name.source)
        if comments is None:
            return None
        found = self._bodies(comments, "type", *comments.before(name))
        if len(found) > 1:
            message = f"`{name.text}` has more than one @type"
            raise bad_annotation(message, found[1], "keep one of them")
        return Annotation(self._read(found[0]), found[0]) if found else None

    def check_aliases(self) -> None:
        for name, span in self._aliases.items():
            self._alias(name, span)

    def _bodies(self, comments: _Comments, tag: str, start: int, end: int) -> list[Span]:
        bodies = []
        for found in _START.finditer(comments.text, start, end):
            if found[1] != tag:
                continue
            if body := _BODY.match(comments.text, found.end(), comments.end_of_run(found.end())):
                first, last = body.span(body.lastindex or 0)
                blank = last - first - len(comments.text[first:last].lstrip())
                bodies.append(Span(comments.source, first + blank, last))
            else:
                message = f"this @{tag} has no closing `;`, so it is only a comment"
                span = Span(comments.source, *found.span())
                warning = Diagnostic("ignored-annotation", message, span, stage=Stage.TYPES)
                self.warnings += [] if warning in self.warnings else [warning]
        return bodies

    @cached_property
    def _aliases(self) -> dict[str, Span]:
        """The text of each, by the way in which it is used: `$entry`, or `ENTRY` of old."""
        aliases: dict[str, Span] = {}
        for source, comments in self._comments.items():
            for span in self._bodies(comments, "typeAlias", 0, len(source.text)):
                head = _ALIAS.match(comments.text, span.start, span.end)
                if head is None:
                    raise bad_annotation("expected  name = type  after @typeAlias", span)
                name = head[1] if head[1] == head[1].upper() else f"${head[1]}"
                if name not in aliases or aliases[name].source.builtin:
                    aliases[name] = Span(source, head.end(), span.end)
        return aliases

    def _alias(self, name: str, use: Span) -> Type | None:
        if name in self._aliases and name not in self._expanded:
            if name in self._expanding:
                raise bad_annotation(f"the type alias `{name}` is defined by itself", use)
            if len(self._expanding) > MAX_NESTING:
                raise bad_annotation(f"aliases are nested more than {MAX_NESTING} deep here", use)
            self._expanding.append(name)
            try:
                self._expanded[name] = self._read(self._aliases[name])
            finally:
                self._expanding.pop()
        return self._expanded.get(name)

    def _read(self, span: Span) -> Type:
        type = read_type(self._comments[span.source].text, span, self._alias)
        if self._size(type) > MAX_PARTS:
            raise bad_annotation(f"this type has more than {MAX_PARTS:,} parts", span)
        return type

    def _size(self, type: Type) -> int:
        if id(type) not in self._sizes:  # Hashing a type would take as long as writing it out.
            self._sizes[id(type)] = type, 1 + sum(map(self._size, type.args))
        return self._sizes[id(type)][1]


class _Comments:
    """The comments of one source. A run is comments with only white space between them."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._runs: dict[int, list[int]] = {}
        """Where the comments of each run start, by the start of the code that follows it."""
        code = source.text
        header = HEADER.search(code)
        copied = header.start() if header else 0
        pieces = [" " * copied]
        for start, end in _comments(code, copied):
            run = self._runs.pop(start, [])
            gap = code[copied:start] if run else "\0" * (start - copied)
            pieces += [gap, _MARKER.sub(lambda mark: " " * len(mark[0]), code[start:end])]
            following = _CODE.search(code, end)
            run.append(start)
            self._runs[following.start() if following else len(code)] = run
            copied = end
        self.text = "".join(pieces).ljust(len(code), "\0")
        """The source with zero bytes for its code, and spaces for its comment markers."""

    def end_of_run(self, inside: int) -> int:
        end = self.text.find("\0", inside)
        return len(self.text) if end < 0 else end

    def before(self, name: Span) -> tuple[int, int]:
        """The stretch of comments that belongs to a declared name."""
        code, at = self.source.text, name.start
        is_infix = not name.text[:1].isalnum() and name.text[:1] != "_"
        if is_infix and (operand := _OPERAND.search(code, max(0, at - 80), at)):
            at = operand.start()
        start = end = self._runs.get(at, [at])[0]
        if _START.search(self.text, start, at):
            return start, at
        while end and code[end - 1].isspace():
            end -= 1
        keyword = _KEYWORD.search(code, max(0, end - 10), end)
        for start in self._runs.get(keyword.start(), []) if keyword else ():
            # A comment at the end of a line of code is about that line.
            if not code[code.rfind("\n", 0, start) + 1 : start].strip():
                return start, at
        return at, at


def _comments(code: str, at: int) -> Iterator[tuple[int, int]]:
    while landmark := _LANDMARK.search(code, at):
        start, at = landmark.span()
        if landmark[0] == "(*":
            at = _end_of_block(code, start)
        if landmark[0].startswith(("(*", "\\*")):
            yield start, at


def _end_of_block(code: str, start: int) -> int:
    """The text after a module need not close its comments."""
    depth = 0
    for edge in _EDGE.finditer(code, start):
        depth += 1 if edge[0] == "(*" else -1
        if depth == 0:
            return edge.end()
    return len(code)
