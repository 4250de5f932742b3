"""The source of a translated PlusCal algorithm. A cached model has it, without the front end."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from riata.core.diagnostics import Source, Span


@dataclass(frozen=True, eq=False)
class Translated(Source):
    """A file with the translation of its algorithm after its end, as a module of its own."""

    offset: int = 0
    starts: Sequence[int] = field(default=(), repr=False)
    """Where each piece of the translation starts, counted from `offset`."""
    places: Sequence[tuple[Span, Span]] = field(default=(), repr=False)
    """The `span` and the `site` of each piece."""

    def written(self, span: Span) -> Span:
        first, last = (
            self.places[max(bisect_right(self.starts, at - self.offset) - 1, 0)]
            for at in (span.start, max(span.start, span.end - 1))
        )
        begin, end = (first[0], last[0]) if first[1] == last[1] else (first[1], last[1])
        return Span(begin.source, begin.start, max(begin.end, end.end))
