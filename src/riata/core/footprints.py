"""What the steps of a trace read and wrote, as plain data. Only a spec can tell."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from riata.core.values import Value

Path = tuple[Value, ...]
"""A variable's name, and then keys."""


class Found(NamedTuple):
    """An element of a collection in the state, which a step picked, looked up or counted."""

    collection: Path
    value: Value
    is_picked: bool


@dataclass(frozen=True, slots=True)
class Footprint:
    choices: tuple[Value, ...]
    """What its `\\E`s chose, outermost first."""
    reads: tuple[Path, ...]
    """Without what it read of a variable only to update that variable."""
    writes: tuple[Path, ...]
    """Even with the value that the part had."""
    found: tuple[Found, ...]


@dataclass(frozen=True)
class Footprints:
    steps: Mapping[int, Footprint]
    """By the index of the state that the step led to. A step that only stutters has none."""
    histories: frozenset[str]
    """The variables that no action of the spec reads, except to update them."""
