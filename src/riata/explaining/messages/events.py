"""One step, as the stages of the recovery see it and fill it in."""

from __future__ import annotations

from dataclasses import dataclass, field

from riata.core.footprints import Footprint
from riata.core.trace import Action
from riata.core.values import Value
from riata.explaining.messages.carriers import Draft
from riata.explaining.messages.parts import Path, atoms, gained
from riata.explaining.messages.places import Place


@dataclass(eq=False)
class Event:
    index: int
    action: Action | None
    footprint: Footprint | None
    sent: list[Draft] = field(default_factory=list)
    taken: list[Draft] = field(default_factory=list)
    read: list[Draft] = field(default_factory=list)
    """The messages that it picked, looked up or counted, whether or not it took them."""
    picked: set[Draft] = field(default_factory=set)
    kept: set[Draft] = field(default_factory=set)
    """The messages of which it put a copy in a node's own set."""
    changed: list[Place] = field(default_factory=list)
    """The places that changed. These three lists leave out the places that carry messages."""
    written: list[Place] = field(default_factory=list)
    """Those, and the places that it gave the value that they had."""
    consulted: list[Place] = field(default_factory=list)
    named: list[Value] = field(default_factory=list)
    """The arguments and choices that may be nodes."""
    changer: Value | None = None
    """The node whose own state it wrote, or else read. This is the firmest sign of who acted."""
    actor: Value | None = None

    @property
    def name(self) -> str | None:
        return self.action.name if self.action else None

    @property
    def subject(self) -> Value | None:
        """The action's first argument."""
        return self.action.args[0] if self.action and self.action.args else None

    @property
    def parameters(self) -> Path:
        given = self.action.args if self.action else ()
        return (*given, *(self.footprint.choices if self.footprint else ()))

    @property
    def globals(self) -> list[Path]:
        return [place.path for place in self.written if not place.keys]

    @property
    def touched(self) -> set[Value]:
        """The variables that it wrote or read."""
        return {place.path[0] for place in (*self.written, *self.consulted)}

    def looks_at(self, place: Place) -> bool:
        """Whether it depends on what the place holds. Without a spec, any step may."""
        reads = self.footprint.reads if self.footprint else [()]
        shared = ((path, min(len(path), len(place.path))) for path in reads)
        return any(path[:length] == place.path[:length] for path, length in shared)

    def clues(self) -> set[Value]:
        """The atoms in its arguments and in what it wrote."""
        found = set(atoms(self.action.args)) if self.action else set()
        for place in self.changed:
            found |= gained(place.values[self.index - 1], place.values[self.index])
            found.update(place.keys)
        return found
