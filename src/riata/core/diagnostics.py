"""Errors and warnings as data: what went wrong, where in the user's text, and what to do."""

from __future__ import annotations

from dataclasses import field
from enum import Enum

from riata.core.dataclass import dataclass


@dataclass(frozen=True, eq=False)
class Source:
    """One input file. Line ends in `text` are `\\n`, and it has no byte-order mark."""

    path: str
    text: str = field(repr=False)
    builtin: bool = False
    """Whether this is one of Riata's own library modules."""

    def written(self, span: Span) -> Span:
        """The user's text that a span stands for. They differ if this source was generated."""
        return span


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a source, in characters. Lines and columns count from 1.

    In the translation of a PlusCal algorithm, `text` is TLA+, while `line` and `column` are those
    of the algorithm. To show a span among the lines of its file, use `written`.
    """

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.path

    @property
    def written(self) -> Span:
        return self.source.written(self)

    @property
    def line(self) -> int:
        written = self.written
        return written.source.text.count("\n", 0, written.start) + 1

    @property
    def column(self) -> int:
        written = self.written
        return written.start - written.source.text.rfind("\n", 0, written.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Stage(Enum):
    """The part of a run that found an error. It decides the exit code."""

    SYNTAX = "syntax"
    """Parsing, and the checks of names, arities and levels."""
    CONFIGURATION = "configuration"
    TYPES = "types"
    EVALUATION = "evaluation"
    INTERNAL = "internal"
    """A fault of Riata or of its installation, not of the spec."""


@dataclass(frozen=True)
class Diagnostic:
    """A message about the user's input."""

    code: str
    """A stable name for the kind of problem, such as `unknown-name`."""
    message: str
    span: Span | None = None
    notes: tuple[str, ...] = ()
    help: str | None = None
    stage: Stage = Stage.EVALUATION
    further: tuple[Diagnostic, ...] = ()
    """Other errors that were found with it, and do not follow from it."""


class RiataError(Exception):
    """Carries a diagnostic up to the API, which turns it into a result."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic = diagnostic


TOO_DEEP = Diagnostic(
    "too-deep",
    "a value or a recursion is nested more deeply than this version of Python can follow",
    help="nest it less deeply, or use Python 3.14 or later",
    stage=Stage.EVALUATION,
)
"""For a `RecursionError`. Python 3.12 and 3.13 limit recursion in C, however large the stack."""

JSON_KINDS: dict[type, str] = {
    dict: "an object",
    list: "an array",
    str: "a string",
    int: "an integer",
    bool: "true or false",
}
"""What a message calls each kind of JSON value."""
