"""TLC's messages: their codes, how they are framed, and how they name a place."""

from __future__ import annotations

import time
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from riata.core.diagnostics import Diagnostic, Span

FAILURE = 255
"""The exit code of an error that has none of its own."""


class Code(IntEnum):
    """The numbers of TLC's class `EC`."""

    GENERAL = 1000
    OUT_OF_MEMORY = 1001
    USAGE = 1102
    NESTED_EXPRESSION = 2103
    ASSUMPTION_FALSE = 2104
    ASSUMPTION_FAILED = 2105
    INVARIANT_INITIAL = 2107
    PROPERTY_INITIAL = 2108
    INVARIANT = 2110
    INVARIANT_FAILED = 2111
    ACTION_PROPERTY = 2112
    ACTION_PROPERTY_FAILED = 2113
    DEADLOCK = 2114
    TEMPORAL_PROPERTY = 2116
    NO_INITIAL_STATE = 2118
    BEHAVIOUR = 2121
    BACK_TO_STATE = 2122
    BUG = 2128
    ASSERTION = 2132
    STARTING = 2185
    FINISHED = 2186
    MODE_SEARCH = 2187
    MODE_SIMULATION = 2188
    COMPUTING_INITIAL = 2189
    INITIAL_DONE = 2190
    CHECKING_TEMPORAL = 2192
    SUCCESS = 2193
    DEPTH = 2194
    TOTALS = 2199
    PROGRESS = 2200
    COVERAGE_START = 2201
    COVERAGE_END = 2202
    SIMULATION_PROGRESS = 2209
    SIMULATION_TOTALS = 2210
    STATE = 2217
    STUTTERING = 2218
    SANY_END = 2219
    SANY_START = 2220
    TAUTOLOGY = 2253
    VERSION = 2262
    COUNTEREXAMPLE = 2264
    POSTCONDITION_FALSE = 2404
    COVERAGE_NEXT = 2772
    COVERAGE_INIT = 2773
    PARSING_FAILED = 3002
    CONFIGURATION = 5002


class Severity(IntEnum):
    NOTE = 0
    ERROR = 1
    WARNING = 3
    STATE = 4


_PREFIXES = {Severity.ERROR: "Error: ", Severity.WARNING: "Warning: ", Severity.STATE: "State "}


class Message(NamedTuple):
    code: Code | None
    """`None` for text that `-tool` does not frame."""
    text: str
    severity: Severity = Severity.NOTE
    plain: str | None = None
    """All that is printed without `-tool`, if that is not just the text."""

    def lines(self, tool: bool) -> list[str]:
        if not tool:
            text = (
                _PREFIXES.get(self.severity, "") + self.text if self.plain is None else self.plain
            )
            return text.split("\n") if text or self.code is None else []
        if self.code is None:
            return self.text.split("\n")
        start = f"@!@!@STARTMSG {self.code:d}:{self.severity:d} @!@!@"
        return [start, *self.text.split("\n"), f"@!@!@ENDMSG {self.code:d} @!@!@"]


def error(code: Code, text: str) -> Message:
    return Message(code, text, Severity.ERROR)


def now() -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S")


class Location(NamedTuple):
    """The end is the last character, not the one after it."""

    line: int
    column: int
    end_line: int
    end_column: int
    module: str

    @staticmethod
    def of(span: Span) -> Location:
        span = span.written
        last = Span(span.source, max(span.start, span.end - 1), span.end)
        # The editors look a module up by the name of its file, even if it is nested in another.
        module = Path(span.file).stem if span.file.endswith(".tla") else "MC"
        return Location(span.line, span.column, last.line, last.column, module)

    def __str__(self) -> str:
        return "line {}, col {} to line {}, col {} of module {}".format(*self)

    @property
    def in_error(self) -> str:
        """The spelling that the editors turn into a link."""
        return "Line {}, column {} to line {}, column {} in {}".format(*self)


def worded(diagnostic: Diagnostic, *, placed: bool = True) -> str:
    lines: Iterable[str | None] = (
        diagnostic.message[:1].upper() + diagnostic.message[1:],
        _place(diagnostic.span) if placed and diagnostic.span else None,
        *diagnostic.notes,
        diagnostic.help and f"Help: {diagnostic.help}",
    )
    return "\n".join(filter(None, lines))


def _place(span: Span) -> str:
    return Location.of(span).in_error if span.file.endswith(".tla") else f"At {span}"
