"""What a checker's output says: a trace, and the property that it is about."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from riata.core.diagnostics import Diagnostic, Span
from riata.core.trace import Trace


class Format(StrEnum):
    TLC = "tlc"
    """Console or `-tool` output, which keeps every value exactly."""
    TLC_JSON = "tlc-json"
    """Sets arrive as tuples, model values as strings, and a function's keys as their text."""
    ITF = "itf"
    """Model values arrive as strings."""
    NUSMV = "nusmv"
    """Enumeration symbols, words and reals arrive as model values, named as they are printed."""


class Claim(StrEnum):
    """The kind of property that a file reports on."""

    INVARIANT = "invariant"
    ACTION = "action"
    """A property that the last step breaks, or the only state."""
    TEMPORAL = "temporal"
    """For NuSMV, an LTL or a CTL specification."""
    DEADLOCK = "deadlock"
    ERROR = "error"
    """TLC could not evaluate something, or an `Assert` failed."""


@dataclass(frozen=True)
class Finding:
    """Fields that the file does not give are `None` or empty.

    A state may lack a variable: TLC's incomplete successor does, and so does the last state of
    a finite NuSMV trace, which has no inputs.
    """

    format: Format
    trace: Trace | None
    """`None` only for a NuSMV verdict that comes without a trace."""
    claim: Claim | None = None
    names: tuple[str, ...] = ()
    """The properties that TLC says are violated."""
    reason: str | None = None
    """TLC's own words, such as `Invariant Mutex is violated.`"""
    formula: Span | None = None
    """A NuSMV formula, where the file has it."""
    verdict: bool | None = None
    loops: tuple[int, ...] = ()
    """Each step that NuSMV marks as a start of the loop. `explaining.ltl.settled` picks one."""
    warnings: tuple[Diagnostic, ...] = ()
    constants: tuple[str, ...] = ()
    """The names in the states that are constants, which Apalache calls parameters."""

    @property
    def one_line_reason(self) -> str:
        """TLC breaks an error's message at each value in it. Empty if there is no reason."""
        return " ".join(line.strip() for line in (self.reason or "").splitlines())
