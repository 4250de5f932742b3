"""Where a compiled search keeps its states. This has the usual place: the runtime's table."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_uint32
from dataclasses import field
from typing import Protocol

from riata.core.dataclass import dataclass
from riata.engines.common.search import Counts, Key
from riata.engines.compiled import native
from riata.engines.compiled.explorer import Explorer
from riata.semantics.evaluate import State


@dataclass(frozen=True)
class Position:
    """How far a search has got, between two slices."""

    distinct: int = 0
    explored: int = 0
    level_first: int = 0
    level_end: int = 0
    """The level that is being explored has the numbers from `level_first` up to this."""
    depth: int = 0
    initial: int = 0
    merged: bool = False
    """Whether that level has led to a state which was merged with a different one."""
    merges: dict[int, range] = field(default_factory=dict)
    """The earlier levels that did."""

    @property
    def is_between_levels(self) -> bool:
        return self.explored == self.level_first


class Store(Protocol):
    def step(self, depth: int, pause_at: int) -> None:
        """Explore one slice at least, and no further than `Search.advance` would."""

    def position(self) -> Position: ...

    def counts(self) -> Counts:
        """This may be called during a step. `generated` is that of the local run."""

    def examine(self, examining: bool) -> None: ...

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None: ...

    def key(self, number: int) -> Key: ...

    def state(self, number: int) -> State: ...


class TableStore:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._lib, self._machine = explorer, explorer.lib, explorer.machine
        self.earlier_merges: dict[int, range] = {}
        """Those of a search that this one resumes."""

    def step(self, depth: int, pause_at: int) -> None:
        self._explorer.explore(self._lib.riata_search, min(depth, native.NO_KEY), pause_at)

    def position(self) -> Position:
        survey, counts, level = self._machine.survey(), self._machine.counts(), self._explorer.level
        listed = (native.Merge * survey.merge_count).from_address(survey.merges)
        merges = self.earlier_merges | {it.level: range(it.first, it.end) for it in listed}
        figures = level.first, level.end, counts.depth, counts.initial
        merged = self._lib.riata_has_merged(self._machine.run)
        return Position(survey.numbered, survey.explored, *figures, merged, merges)

    def counts(self) -> Counts:
        it = self._machine.counts()
        return Counts(it.distinct, it.generated, it.explored, it.depth)

    def examine(self, examining: bool) -> None:
        self._lib.riata_examine(self._machine.run, examining)

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None:
        front = (c_uint32 * len(numbers))(*numbers)
        self._lib.riata_go_on_unmerged(self._machine.run, front, len(numbers), level)
        self._machine.raise_if_halted()

    def key(self, number: int) -> Key:
        return divmod(int(self._lib.riata_key(self._machine.run, number)), 1 << 32)

    def state(self, number: int) -> State:
        return self._machine.state(self._lib.riata_state(self._machine.run, number))
