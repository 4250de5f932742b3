"""Why a property has its verdict on a trace, as plain data for the views to draw.

The same types serve NuSMV's LTL and TLA+. Their size is linear in the length of the trace: a
subformula carries its value at every position and the kind of its operator, and from those a
page works out which operand values explain any one value.
"""

from __future__ import annotations

from dataclasses import field
from enum import StrEnum
from typing import TYPE_CHECKING

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic, Span
from riata.core.trace import Action, Trace
from riata.core.values import Value

if TYPE_CHECKING:
    from riata.core.footprints import Footprints
    from riata.core.stories import Story, Suspect

Bindings = tuple[tuple[str, Value], ...]
"""The values of quantified names and parameters, outermost first."""


@dataclass(frozen=True, slots=True)
class Part:
    """A variable, or a part of one such as `stock["bolt"].count`."""

    variable: str
    path: tuple[Value, ...]
    """The keys that lead from the variable to the part. Sequences count from 1."""
    text: str
    """The part as TLA+ text, without a prime."""
    primed: bool = False
    """Whether an atom reads it in the step that follows its own."""


@dataclass(frozen=True, slots=True)
class Read:
    """One cell of the table of variables that a cause depends on."""

    part: Part
    step: int
    """The step whose state is read: the cause's own, or the following one if `part.primed`."""
    value: Value | None
    """`None` where the state has no such part."""
    written: int
    """The step at which the part last changed, up to `step`; 0 if it never did."""
    action: Action | None = None
    """The action that led to `written`, where the trace names it."""


@dataclass(frozen=True, slots=True)
class Cause:
    """The value of an atom at a step."""

    step: int
    atom: str
    value: bool
    reads: tuple[Read, ...] = ()
    bindings: Bindings = ()
    span: Span | None = None


class Operator(StrEnum):
    """How a subformula's value follows from those of its operands."""

    ATOM = "atom"
    """No operands. A constant is an atom that reads nothing."""
    SAME = "same"
    """The value of its one operand, as a definition has that of its body."""
    NOT = "not"
    AND = "and"
    """Any number of operands; also `\\A`, with an operand for each binding."""
    OR = "or"
    """Any number of operands; also `\\E`."""
    IMPLIES = "implies"
    IFF = "iff"
    XOR = "xor"
    IF = "if"
    """A condition, then the operands for when it is true and for when it is false."""
    NEXT = "next"
    ALWAYS = "always"
    EVENTUALLY = "eventually"
    UNTIL = "until"
    RELEASE = "release"
    """`a V b` is `!(!a U !b)`."""
    PREVIOUS = "previous"
    """`Y`, which is false at position 0."""
    WEAK_PREVIOUS = "weak-previous"
    """`Z`, which is true at position 0."""
    HISTORICALLY = "historically"
    ONCE = "once"
    SINCE = "since"
    TRIGGERED = "triggered"
    """`a T b` is `!(!a S !b)`."""


@dataclass(frozen=True, slots=True)
class Subformula:
    operator: Operator
    text: str
    values: str
    """A character for each position: `T`, `F`, or `?` where it is undefined or not known."""
    operands: tuple[Subformula, ...] = ()
    bounds: tuple[int, int] | None = None
    """The least and the greatest offset of a bounded operator, such as `G[0,3]`."""
    reads: tuple[tuple[Part, ...], ...] = ()
    """What an atom reads at each step of the trace. Empty if it never reads anything."""
    bindings: Bindings = ()
    """The names that are bound here, such as `i = 2` on an operand of `\\A i`."""
    place: tuple[int, int] | None = None
    """Its start and end in `Explanation.formula`, if it is written there."""
    span: Span | None = None


@dataclass(frozen=True)
class Explanation:
    """One property on one trace.

    Positions are the steps of the trace, followed by further whole passes through its loop if
    past operators make the passes differ. After the last position, the last pass repeats for
    ever. Without a loop, nothing is known about what follows the last position.
    """

    formula: str
    verdict: bool | None
    """`None` if neither the trace nor its file settles it."""
    summary: str
    """One plain sentence that says what happened."""
    trace: Trace | None = None
    """`None` for a property whose file gives only its verdict."""
    name: str | None = None
    notes: tuple[str, ...] = ()
    """Further plain sentences, such as why fairness does not rule the loop out."""
    causes: tuple[Cause, ...] = ()
    """Together they force the verdict. In order of step."""
    tree: Subformula | None = None
    """`None` if the formula was not evaluated; `summary` then says why."""
    warnings: tuple[Diagnostic, ...] = ()
    story: Story | None = None
    """What each step did, and which steps the failure depends on. It needs a TLA+ spec."""
    suspects: tuple[Suspect, ...] = ()
    """Up to three steps that may hold the bug, likeliest first."""
    footprints: Footprints | None = field(default=None, repr=False)
    """What each step read and wrote, from which a diagram learns who received what."""


def step_at(trace: Trace, position: int) -> int:
    """The step of the trace that a position shows."""
    if trace.loop is None or position < len(trace.steps):
        return position
    return trace.loop + (position - trace.loop) % (len(trace.steps) - trace.loop)
