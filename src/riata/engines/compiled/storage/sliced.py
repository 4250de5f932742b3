"""Stores whose runs hold only a slice of the search at a time, so that the levels are kept here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from riata.core.ir import Effect
from riata.engines.common.job import Group, Job
from riata.engines.common.search import Counts, Key
from riata.engines.compiled.storage.archive import Archive
from riata.engines.compiled.stores import Position
from riata.semantics.evaluate import State


class SlicedStore(ABC):
    def __init__(self, at: Position, is_unmerged: bool) -> None:
        self.at, self._is_unmerged = at, is_unmerged
        self._copies: list[tuple[int, Sequence[int]]] = []
        """For each `go_on_unmerged`, its first new number and the states that it copied."""

    @abstractmethod
    def _stop_merging(self) -> None: ...

    def position(self) -> Position:
        return self.at

    def _unexplored(self, most: int) -> Sequence[int]:
        """The next states to explore, by the numbers under which they are stored."""
        start = self.at.explored
        stop = min(self.at.level_end, start + most)
        first, originals = self._copies[-1] if self._copies else (0, ())
        if start < first + len(originals):
            return originals[start - first : stop - first]
        return range(start, stop)

    def _original(self, number: int) -> int:
        index = bisect_right(self._copies, number, key=lambda copy: copy[0])
        first, originals = self._copies[index - 1] if index else (0, ())
        return originals[number - first] if number < first + len(originals) else number

    def _close_slice(self, explored: int, merged: bool, ends_level: bool) -> None:
        """As `finish_level` in `csrc/search.c`. The new states have been counted."""
        at = self.at
        explored, merged = at.explored + explored, at.merged or merged
        if explored < at.level_end and not ends_level:
            self.at = replace(at, explored=explored, merged=merged)
            return
        merges = at.merges
        if merged and not self._is_unmerged:
            merges = merges | {at.depth: range(at.level_first, at.level_end)}
        depth, initial = at.depth + (at.distinct > at.level_end), at.initial or at.distinct
        level = at.level_end, at.distinct
        self.at = Position(at.distinct, at.level_end, *level, depth, initial, False, merges)

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None:
        if not self._is_unmerged:
            self._is_unmerged = True
            self._stop_merging()
        first, end = self.at.distinct, self.at.distinct + len(numbers)
        self._copies.append((first, array("Q", map(self._original, numbers))))
        self.at = Position(end, first, first, end, level, self.at.initial, False, self.at.merges)


def must_know_at_once(job: Job) -> bool:
    """Whether it would show if a state that is in the archive were taken for new for a while."""
    groups = (Group.INITIAL, Group.INVARIANT, Group.TRIGGER)
    checks = [formula.expr for group in groups for formula in job.groups[group]]
    has_effects = any(job.evaluator.analysis[expr].effect > Effect.PURE for expr in checks)
    return has_effects or job.stepwise


class ArchiveStore(SlicedStore):
    def __init__(
        self, archive: Archive, at: Position, probe: int | None, on_new: Callable[[range], None]
    ) -> None:
        """The archive takes all the run's states. `probe` is the first that was not merged.

        `on_new` is given the run's numbers of each slice's new states.
        """
        super().__init__(at, probe is not None)
        self._archive, self._explorer, self._on_new = archive, archive.explorer, on_new
        self.is_exact = must_know_at_once(self._explorer.job)
        self._front: int | None = None
        """The length of the slice, while it is being explored."""
        self._kept = 1.0
        """The share of the last slice's new states that were not in the archive."""
        self._explorer.services.is_repeat = archive.is_repeat
        archive.take_over(probe)
        archive.begin_filed_slice(0, at.depth, must_empty=True)

    def step(self, depth: int, pause_at: int) -> None:
        archive, at = self._archive, self.at
        archive.begin_filed_slice(at.explored if at.depth else 0, at.depth)
        archive.look_up_at_once(self.is_exact)
        front: Sequence[int] = range(0)
        if at.depth:
            front = self._unexplored(archive.states_that_fit(self._original(at.explored)))
        archive.load_front(front)
        self._front = len(front)
        archive.check(self._explorer.explore(self._explorer.lib.riata_explore_slice))
        self.end_slice()

    def end_slice(self) -> None:
        self.file_new_states()
        survey, findings = self._archive.survey(), self._explorer.services.findings
        self._close_slice(survey.explored, bool(survey.merged), findings.are_enough)

    def file_new_states(self, may_repeat: bool = True) -> None:
        archive, found = self._archive, len(self._archive.new_states())
        if may_repeat and not self.is_exact:
            archive.drop_repeats()
        new = archive.new_states()
        archive.file_new_states(self.at.distinct)
        self._front, self._kept = None, (len(new) + 1) / (found + 1)
        self.at = replace(self.at, distinct=self.at.distinct + len(new))
        self._on_new(new)

    def go_on_with_init(self) -> None:
        """The run is in the middle of `Init`, and all that it has found is in the archive."""
        self._archive.begin_filed_slice(0, 0, must_empty=True)
        self._archive.look_up_at_once(self.is_exact)
        self._front = 0

    def counts(self) -> Counts:
        return self._counts(self.is_exact)

    def estimate(self) -> Counts:
        """With the states that are likely to prove new."""
        return self._counts(self._kept)

    def _counts(self, share: float) -> Counts:
        at, front, own = self.at, self._front, self._explorer.machine.counts()
        if front is None:
            return Counts(at.distinct, own.generated, at.explored, at.depth)
        distinct = at.distinct + int(share * max(0, own.distinct - front))
        return Counts(distinct, own.generated, at.explored + own.explored, at.depth)

    def examine(self, examining: bool) -> None:
        self._explorer.lib.riata_examine(self._explorer.machine.run, examining)

    def _stop_merging(self) -> None:
        self._archive.stop_merging()

    def key(self, number: int) -> Key:
        return self._archive.read(self._original(number))[1]

    def state(self, number: int) -> State:
        return self._explorer.machine.state(self._archive.read(self._original(number))[0])
