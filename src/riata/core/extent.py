"""What a verdict is about, and what it is not about."""

from __future__ import annotations

from typing import NamedTuple

from riata.core.dataclass import dataclass


class Entry(NamedTuple):
    """A part of a model, such as `Entry("invariant", "TypeOK")` or `Entry("deadlock")`."""

    role: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.role} {self.name}".strip()


@dataclass(frozen=True)
class Extent:
    """The bound on the length of behaviours is in `Result.bound`."""

    checked: tuple[Entry, ...] = ()
    left_out: tuple[Entry, ...] = ()
    """What the cfg lists, but this run did not use."""
    rests_on: tuple[Entry, ...] = ()
    """The constraints, view, symmetry and random samples that narrowed the search."""
