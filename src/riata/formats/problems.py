"""The limits that every reader keeps, and the messages that they share."""

from __future__ import annotations

import re

from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage
from riata.core.json_loading import MAX_DIGITS as MAX_DIGITS

MAX_CHARACTERS = 100_000_000
MAX_DEPTH = 100
"""Levels of nesting in one value. Whatever walks a value then fits Python's usual stack."""
MAX_CELLS = 20_000_000
"""Values that a file implies and does not write: a small file must not fill the memory."""

_VISIBLE = re.compile(r"\S")


def line_at(source: Source, at: int) -> Span:
    """The line around an offset. Past the end of the text, the last line that is not blank."""
    text = source.text
    if not _VISIBLE.search(text, at):
        at = max(len(text.rstrip()) - 1, 0)
    end = text.find("\n", at)
    return Span(source, text.rfind("\n", 0, at) + 1, len(text) if end < 0 else end)


def problem(code: str, message: str, span: Span | None, help: str | None = None) -> Diagnostic:
    return Diagnostic(code, message, span, help=help, stage=Stage.SYNTAX)


def malformed(message: str, span: Span) -> RiataError:
    return RiataError(problem("malformed-trace", message, span))


def stranded(span: Span) -> RiataError:
    return malformed("this is part of a state, but a line above it is not", span)


def cut_short(how: str, span: Span) -> RiataError:
    message = f"the trace is cut short: {how}"
    return RiataError(problem("trace-cut-short", message, span, "give the checker's whole output"))


def maybe_cut_short(how: str, span: Span) -> Diagnostic:
    return problem("trace-cut-short", f"the trace may be cut short: {how}", span)


def no_trace(why: str, span: Span | None, help: str | None = None) -> RiataError:
    return RiataError(problem("no-trace", f"there is no trace: {why}", span, help))


def too_large(what: str, span: Span | None) -> RiataError:
    return RiataError(problem("too-large", what, span))


def too_deep(span: Span) -> RiataError:
    return RiataError(problem("too-deep", f"a value is nested over {MAX_DEPTH} levels deep", span))


def too_many_digits(span: Span) -> RiataError:
    return too_large(f"a number has more than {MAX_DIGITS:,} digits", span)


class ValueCounter:
    """Counts the values that a file implies, as intervals and unchanged variables do."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._left = MAX_CELLS

    def spend(self, cells: int, at: int) -> None:
        self._left -= cells
        if self._left < 0:
            message = f"the traces in this file expand to more than {MAX_CELLS:,} values"
            raise too_large(message, line_at(self._source, at))
