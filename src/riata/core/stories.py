"""How a failure came about, and where its bug may be, as plain data for the views to draw.

A step has the index of the state that it led to. The step that closes a loop has the index that
follows the last state's.
"""

from __future__ import annotations

from enum import StrEnum

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.core.explanations import Part
from riata.core.trace import Action, Trace
from riata.core.values import Value


class Edit(StrEnum):
    SET = "set"
    ADD = "add"
    """An element joins a set or a sequence."""
    REMOVE = "remove"


@dataclass(frozen=True, slots=True)
class Source:
    """A part that a step read, in the state before it. It is one link in a chain of writes."""

    part: Part
    """If an element of a set was read, it ends the path."""
    value: Value | None
    """The part's value, or that element. `None` where the state has no such part."""
    written: int
    """The last step that wrote it, even with the value that it had; 0 if none did."""
    write: int | None = None
    """Which of the `changes` of that step it was."""


@dataclass(frozen=True, slots=True)
class Change:
    """One write by a step."""

    part: Part
    """The path ends with an element that is added to or removed from a set, and with the index
    of one that is added to a sequence. The text names the collection."""
    edit: Edit
    old: Value | None
    """What was there, or the element removed. `None` for a new key, or for a new element."""
    new: Value | None
    """What is there now, or the element added. It equals `old` if the write changed nothing."""
    text: str
    """In words: `sets pc[1] to "cs"`."""
    span: Span | None = None
    """The expression that gave the value."""
    sources: tuple[Source, ...] = ()
    """What the value was computed from."""
    matters: bool = False
    """Whether the failure depends on it."""


@dataclass(frozen=True, slots=True)
class Condition:
    """A guard that let a step happen, or the choice of an element from a set in the state."""

    text: str
    """As TLA+ that is true, with short values in place of names: `pc[1] = "wait"`."""
    span: Span
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True, slots=True)
class Event:
    """What one step did, and why it could."""

    step: int
    action: Action | None
    matters: bool
    """Whether the failure depends on it. The others are folded away."""
    because: str
    """The guard that tells most, in words. It is empty if no guard reads the state."""
    does: str
    """The changes that tell most, in words."""
    conditions: tuple[Condition, ...] = ()
    changes: tuple[Change, ...] = ()
    chosen: str = ""
    """For an action without arguments, the first simple value that it picked: `r = 2`."""
    origin: str | None = None
    """The event of a validated log that the step explains."""


@dataclass(frozen=True)
class Story:
    events: tuple[Event, ...]
    """One for each step, in order. Stuttering for ever is no step."""
    note: str = ""
    """A sentence on the folded steps: that the rest still fails without them, or why not."""
    is_replayed: bool = False
    """Whether the steps that matter were run by themselves, and failed in the same way."""


@dataclass(frozen=True)
class Passing:
    """A behaviour of the spec that is close to the failing one, and does not fail."""

    trace: Trace
    parts_at: int
    """The first step at which it differs."""
    summary: str
    """A sentence on how it differs."""


@dataclass(frozen=True)
class Suspect:
    """A step that may hold the bug. The reason is a fact; that the step is wrong is a guess."""

    step: int
    action: Action | None
    span: Span | None
    """The place in the spec to look at."""
    reason: str
    passing: Passing | None = None
    origin: str | None = None
    """The event of a validated log that the step explains."""
