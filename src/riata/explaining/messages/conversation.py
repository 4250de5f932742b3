"""A trace seen as nodes that exchange messages."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from riata.core.trace import Action
from riata.core.values import Value


class Fate(StrEnum):
    DELIVERED = "delivered"
    PENDING = "pending"
    LOST = "lost"


@dataclass(frozen=True)
class Message:
    sender: str | None
    """`None` if the first state holds the message and does not say whose it is."""
    receiver: str | None
    """`None` for a message that has no addressee."""
    label: str
    """Its kind, such as `ack`."""
    details: str
    """What it holds besides its kind and its ends, such as `term=2`."""
    value: Value
    sent: int
    receipts: tuple[tuple[str, int], ...] = ()
    """Each lane that took it or acted on it, with the step, earliest first."""
    lost: int | None = None
    """The step in which it vanished without effect."""
    duplicate: bool = False
    """Whether an equal message was already on its way."""
    guessed: bool = False
    """Whether the trace only suggests the receipts, since nothing is taken out."""
    looks: tuple[tuple[str, int], ...] = ()
    """Each lane that read it and left it to be taken later, with the step."""

    @property
    def fate(self) -> Fate:
        if self.receipts:
            return Fate.DELIVERED
        return Fate.PENDING if self.lost is None else Fate.LOST


@dataclass(frozen=True)
class Turn:
    """One step, and who took it."""

    action: Action | None
    actor: str | None
    state: Mapping[str, Value]
    origin: str | None = None
    """Where the step is in a log that was validated."""


@dataclass(frozen=True)
class Conversation:
    lanes: tuple[str, ...]
    messages: tuple[Message, ...]
    """In the order in which they were sent."""
    turns: tuple[Turn, ...]
    """One for each state. A lasso has one more, for the step that closes the loop."""
    loop: int | None
    notes: tuple[str, ...]
    """What was inferred, in sentences."""
    channels: frozenset[tuple[Value, ...]] = frozenset()
    """The parts of the state that hold messages, each as a variable and its keys."""
