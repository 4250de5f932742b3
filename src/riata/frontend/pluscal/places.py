"""Find the algorithm of a module, and the lines that are reserved for its translation."""

from __future__ import annotations

import re
from typing import NamedTuple

from riata.core.diagnostics import Source, Span
from riata.frontend.syntax.layout import HEADER, block_comments
from riata.frontend.syntax.source import syntax_error

_HEADING = re.compile(r"--(?:fair\s+)?algorithm(?=\s)")
_LINE_START = re.compile(r"(?:\n|\(\*)[\s*]*\Z")
_FIRST_PART = re.compile(r"\s+\w+\s*(?:\{|variables?|define|macro|procedure|process|fair|begin)")
_BEGIN, _END = (
    re.compile(rf"^[^\w\n]*{word} +TRANSLATION\b.*", re.MULTILINE) for word in ("BEGIN", "END")
)
_SUM = r'\s*(?:=\s*"(\w*)"|\\in\s*STRING)\s*'
CHECKSUMS = re.compile(
    rf"\(\s*ch(?:ec)?ksum\(p(?:lus)?cal\){_SUM}/\\\s*ch(?:ec)?ksum\(tla\+?\){_SUM}\)", re.IGNORECASE
)


class Places(NamedTuple):
    heading: Span
    """The word `--algorithm`, or the words `--fair algorithm`."""
    algorithm: Span
    """From its name to the end of its comment."""
    marker: Span | None
    """The line `BEGIN TRANSLATION`."""
    translation: Span | None
    """The lines between that one and `END TRANSLATION`."""

    @property
    def position(self) -> int:
        """Where the translation belongs."""
        return self.translation.start if self.translation else self.algorithm.end

    @property
    def checksums(self) -> tuple[str | None, str | None]:
        """Those that the marker states for the algorithm and for the translation."""
        found = CHECKSUMS.search(self.marker.text) if self.marker else None
        return (found[1], found[2]) if found else (None, None)


def find_places(source: Source, start: int = 0) -> Places | None:
    """For the first module from `start` on."""
    text = source.text
    header = HEADER.search(text, start)
    if header is None or not _HEADING.search(text):
        return None
    comments, end = block_comments(source, header.start())
    begin = _BEGIN.search(text, header.start(), end)
    if begin and any(first < begin.start() and begin.end() < last for first, last in comments):
        begin = None  # The translation is commented out.
    # With a place for its translation, an algorithm may also stand outside of the module.
    outside = [(start, header.start()), (end, len(text))] if begin else []
    found = ((_heading(text, *stretch), stretch[1]) for stretch in (*comments, *outside))
    heading, limit = next((pair for pair in found if pair[0]), (None, 0))
    if heading is None:
        return None
    marker = translation = None
    if begin:
        marker = Span(source, *begin.span())
        finish = _END.search(text, begin.end(), end)
        if finish is None:
            help = "put a line  \\* END TRANSLATION  after the translation"
            raise syntax_error("pluscal", "this translation has no end", marker, help)
        translation = Span(source, begin.end() + 1, finish.start())
    algorithm = Span(source, heading.end(), limit)
    return Places(Span(source, *heading.span()), algorithm, marker, translation)


def _heading(text: str, start: int, end: int) -> re.Match[str] | None:
    """The first that is not a word in a sentence."""
    for heading in _HEADING.finditer(text, start, end):
        line = max(text.rfind("\n", 0, heading.start()), 0)
        if _LINE_START.search(text, line, heading.start()) or _FIRST_PART.match(
            text, heading.end()
        ):
            return heading
    return None
