"""Cut a module out of its file, and prepare it for tree-sitter.

The grammar parses PlusCal inside comments, lets a string run over lines, counts a tab as one
column, and takes time quadratic in the length of a line. So it is given the module alone, with
comments and strings blanked, tabs expanded as SANY counts them, and long lines folded. Names and
strings are read back from the source, so the grammar need not see their true spelling.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import field, replace

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Source, Span
from riata.frontend.syntax.nesting import TooDeep, rightmost_bullet
from riata.frontend.syntax.source import STRING, check_closed, end_of_comment, syntax_error

TAB_STOP = 8
MAX_UNBROKEN = 10_000
"""The longest run of code without a space or a comma, at which a line could be folded."""
_FOLD_WIDTH = 200

HEADER = re.compile(r"(?<!-)-{4,}+[ \t]*MODULE\b\s*(\w*)")
_LANDMARK = re.compile(STRING + r"|/\\|\\\*.*|\(\*|={4,}|-{4,}(?:\s*MODULE\b)?")
_NOT_KEYWORD = re.compile(r"\b(?:Nat|Int|Real)\b|[\[,]\s*+[A-Z]++(?=\s*+(?:\|->|↦|:(?![>=:])))")
"""Words that the grammar reserves and TLA+ does not: names of number sets, and record fields."""
_SELECTED_OPERATOR = re.compile(
    r"(?<=[\w@:)]!)(?!<<|>>|[@:!=](?![@:>]))[-+*/^&|%$#?<>@:=]++(?=[ ]*+[,)!\n])"
)
"""An infix operator that ends a path, as in `Op!@!++`. The grammar takes only a name there."""
_VISIBLE = re.compile(r"[^\n\t]+")


@dataclass()
class Layout:
    """The bytes that tree-sitter reads, and the way back from their offsets to the source."""

    source: Source
    data: bytes = b""
    _passes: list[tuple[list[int], list[int]]] = field(default_factory=list)
    """For each rewriting, latest first: where it added something, and how much by then."""

    def span(self, start: int, end: int) -> Span:
        for offsets, shifts in self._passes:
            start -= shifts[bisect_right(offsets, start)]
            end -= shifts[bisect_right(offsets, end)]
        return Span(self.source, start, end)

    def grow(self, additions: Iterable[tuple[int, int]]) -> None:
        """Record that the text gains this many units at each of these positions, in order."""
        offsets, shifts = [], [0]
        for position, amount in additions:
            shifts.append(shifts[-1] + amount)
            offsets.append(position + shifts[-1])
        if offsets:
            self._passes.insert(0, (offsets, shifts))


def lay_out(source: Source, start: int, without: Span | None = None) -> Layout:
    """Prepare the module whose header is at `start`."""
    layout = Layout(source)
    code = _NOT_KEYWORD.sub(lambda word: word[0].lower(), _code(source, start, without))
    code = _SELECTED_OPERATOR.sub(lambda symbol: "x" * len(symbol[0]), code)
    layout.grow(_tab_widths(code))
    code = _folded(layout, code.expandtabs(TAB_STOP))
    layout.grow(
        (wide.end(), len(wide[0].encode()) - 1) for wide in re.finditer(r"[^\0-\x7f]", code)
    )
    layout.data = code.encode()
    return layout


def block_comments(source: Source, start: int) -> tuple[list[tuple[int, int]], int]:
    """The outermost block comments of the module whose header is at `start`, and its end."""
    *stretches, (_, end, _) = _not_code(source, start)
    return [(begin, at) for token, begin, at in stretches if token == "(*"], end


def _not_code(source: Source, at: int) -> Iterator[tuple[str, int, int]]:
    """Each comment and string of a module with its first token, and last the text after it."""
    text, depth = source.text, 0
    while landmark := _LANDMARK.search(text, at):
        token, (begin, at) = landmark[0], landmark.span()
        if token == "(*":
            at = end_of_comment(source, begin)
        if token.startswith(("(*", "\\*", '"')):
            yield token, begin, at
        elif token.endswith("MODULE"):
            depth += 1
        elif token[0] == "=" and (depth := depth - 1) == 0:
            break
    yield "", at if landmark else len(text), len(text)


def _code(source: Source, start: int, without: Span | None) -> str:
    """The source up to the end of the module, with nothing left in it but the module's code."""
    text = source.text
    if without:
        text = text[: without.start] + _blank(without.text) + text[without.end :]
    pieces, copied = [_blank(text[:start])], start
    for token, begin, end in _not_code(replace(source, text=text) if without else source, start):
        pieces.append(text[copied:begin])
        copied = end
        if token.startswith('"'):
            check_closed(Span(source, begin, end))
            pieces.append(f'"{"_" * (len(token) - 2)}"')
        elif token:
            pieces.append(_blank(text[begin:end]))
    return "".join(pieces)


def _blank(text: str) -> str:
    return _VISIBLE.sub(lambda run: " " * len(run[0]), text)


def _tab_widths(code: str) -> Iterator[tuple[int, int]]:
    for line in re.finditer(r"^.*\t", code, re.MULTILINE):
        added = 0
        for tab in re.finditer("\t", line[0]):
            extra = TAB_STOP - 1 - (tab.start() + added) % TAB_STOP
            added += extra
            yield line.start() + tab.end(), extra


def _folded(layout: Layout, code: str) -> str:
    """Break long lines. What moves is to the right of every bullet before and after the move."""
    try:
        margin = rightmost_bullet(code) + 1
    except TooDeep as error:
        span = layout.span(error.start, error.end)
        raise syntax_error("too-deep", str(error), span, "give a part its own name") from None
    width, breaks = margin + _FOLD_WIDTH, []
    for line in re.finditer(f"^.{{{width},}}", code, re.MULTILINE):
        last = line.start()
        for word in re.compile(r"[^ ,]+").finditer(code, *line.span()):
            if len(word[0].replace("_", "")) > MAX_UNBROKEN:  # Strings do not count.
                message = f"more than {MAX_UNBROKEN:,} characters follow without a space or a comma"
                raise syntax_error(
                    "too-large", message, layout.span(word.start(), word.start() + 1)
                )
            if word.start() - last >= width:
                breaks.append(last := word.start())
    layout.grow((position, margin + 1) for position in breaks)
    parts = (code[begin:end] for begin, end in zip([0, *breaks], [*breaks, None], strict=True))
    return ("\n" + " " * margin).join(parts)
