"""The search that the C runtime carries out.

It begins with all its states in the runtime's table. A `Keeper` takes over if they outgrow that,
or if there is a checkpoint or a cluster.
"""

from __future__ import annotations

import sys
import threading
import time
from bisect import bisect_right
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from riata.core.diagnostics import RiataError
from riata.core.ir import Definition, Expr
from riata.core.results import Stop
from riata.core.stack import allow_deep_recursion
from riata.engines.common.job import Formula, Job
from riata.engines.common.limits import Limits
from riata.engines.common.search import Counts, Finding, Halted, Key
from riata.engines.compiled import native
from riata.engines.compiled.build import Builder
from riata.engines.compiled.explorer import Explorer
from riata.engines.compiled.machine import room_for_runs
from riata.engines.compiled.stores import Position, Store, TableStore
from riata.semantics.evaluate import Cancelled, State

if TYPE_CHECKING:
    from riata.engines.compiled.storage.keeper import Keeper
    from riata.engines.liveness.graph import Graph, Poll
    from riata.engines.liveness.small import SmallGraph

_MOST_HELD = 896 << 20
"""Beyond this many bytes, states are archived even if there is room, since that halves them."""
_GRACE = 2.0
"""Seconds that a slice is given to end by itself, so that a checkpoint can have it."""


class CompiledSearch:
    name = "compiled"

    def __init__(self, job: Job, builder: Builder, limits: Limits) -> None:
        self._job = job
        self.notices: list[str] = []
        """What the user should know at once."""
        self._explorer = explorer = Explorer(job, builder, limits, room_for_runs(limits))
        self._machine, self._services = explorer.machine, explorer.services
        self._table = TableStore(explorer)
        self._keeper: Keeper | None = None
        self._is_begun = self._is_stepping = self._is_advancing = False
        self._probe: int | None = None
        """The number of the first state that was not merged."""
        self._stopped_at: float | None = None
        self._open_lock = threading.Lock()
        explorer.level.make_room = self._callback = native.Notice(self._make_room)
        if not (job.plan.obligations or job.stepwise):
            explorer.level.most_held = _MOST_HELD

    @property
    def _store(self) -> Store:
        return self._keeper.store if self._keeper else self._table

    def _kept(self) -> Keeper:
        from riata.engines.compiled.storage.keeper import Keeper

        self._keeper = self._keeper or Keeper(self._explorer, self._table, self.notices.append)
        return self._keeper

    def assumption_holds(self, formula: Formula) -> bool | None:
        return self._machine.holds(formula)

    def advance(self, depth: int, pause_at: int) -> list[Finding] | None:
        self._is_advancing = True
        try:
            is_over = self._begin() and self._has_reached(depth, sys.maxsize)
            found = None if is_over else self._advance(depth, pause_at)
            if self._keeper:
                self._keeper.save()
            return found
        except (Cancelled, Halted):
            if self._keeper:
                self._keeper.save_and_say_so()
            raise
        finally:
            self._is_advancing = False
            if self._keeper:
                warnings = self._keeper.labels.warnings(self._keeper.work)
                self._job.warnings += [it for it in warnings if it not in self._job.warnings]

    def _begin(self) -> bool:
        """Whether this has resumed a search."""
        options, was_begun, self._is_begun = self._job.options, self._is_begun, True
        return bool(options.checkpoint or options.ray) and not was_begun and self._kept().begin()

    def _has_reached(self, depth: int, pause_at: int) -> bool:
        at = self._store.position()
        is_far = at.explored == at.distinct or at.depth >= depth or at.distinct >= pause_at
        return at.is_between_levels and is_far

    def _advance(self, depth: int, pause_at: int) -> list[Finding] | None:
        findings = self._services.findings
        while True:
            try:
                self._step(depth, pause_at)
            except RiataError as error:
                if error.diagnostic.code != "disk" or not findings.first():
                    raise
                self._job.warnings.append(error.diagnostic)
                return findings.first()
            if findings.are_enough:
                return findings.first()
            if self._job.host.exit_requested:
                raise Halted(Stop.EXIT)
            if self._has_reached(depth, pause_at):
                return None

    def _step(self, depth: int, pause_at: int) -> None:
        level = self._explorer.level
        was_cut, level.is_ending = level.is_ending, False
        if self._stopped_at is not None:
            raise Cancelled
        if was_cut and self._store is self._table and self._has_outgrown(self._table.position()):
            self._kept().archive_all(self._probe)
        keeper, self._is_stepping = self._keeper, True
        try:
            (keeper or self._table).step(depth, pause_at)
            if self._keeper is not keeper:
                self._kept().end_step(self._table, 0)
        finally:
            self._is_stepping = False
        if not self._keeper:
            self._machine.raise_if_halted()

    def _has_outgrown(self, at: Position) -> bool:
        width = max(at.level_end - at.level_first, self._table.counts().distinct - at.level_end)
        return self._explorer.has_outgrown_table(width)

    def _make_room(self) -> None:
        allow_deep_recursion()
        try:
            if self._store is not self._table or self._has_outgrown(self._table.position()):
                self._kept().make_room_in_init(self._probe)
        except BaseException as crash:
            self._services.crash = self._services.crash or crash
            self._machine.stop()

    def examine_front(self) -> list[Finding] | None:
        self._leave_search_proper()
        self._store.examine(True)
        try:
            return self._advance(0, 0)
        finally:
            self._store.examine(False)

    def _leave_search_proper(self) -> None:
        if self._keeper:
            self._keeper.stop_saving()

    def merges(self) -> dict[int, range]:
        return self._store.position().merges

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None:
        self._leave_search_proper()
        if self._probe is None:
            self._probe = self._store.position().distinct
        self._store.go_on_unmerged(numbers, level)

    def counters(self) -> tuple[int, int]:
        survey, counts = self._machine.survey(), self.counts()
        is_deeper = self._machine.counts().distinct > survey.numbered
        is_deeper |= counts.distinct > self._store.position().level_end
        dequeued = self._explorer.level.base + survey.dequeued
        return counts.distinct - dequeued, counts.depth + is_deeper

    def findings(self) -> list[Finding]:
        return self._services.findings.first()

    def counts(self) -> Counts:
        return self._with_earlier(self._store.counts())

    def _with_earlier(self, counts: Counts) -> Counts:
        earlier = self._keeper.generated if self._keeper else 0
        return counts._replace(generated=counts.generated + earlier)

    def distinct_up_to(self, key: Key) -> int:
        store = self._store
        return bisect_right(range(store.position().distinct), key, key=store.key)

    def state(self, number: int) -> State:
        return self._store.state(number)

    def parent(self, number: int) -> int:
        return self._store.key(number)[0]

    def position(self) -> tuple[int, State | None]:
        return self._services.position()

    def small_graph(self) -> SmallGraph | None:
        from riata.engines.compiled.small_graph import read_small_graph

        if self._keeper:
            return None
        initial = self.distinct_up_to((1, 0))
        return read_small_graph(self._explorer.surveys(), self._job.plan, initial)

    def graph(self, poll: Poll) -> Graph:
        from riata.engines.compiled.graph import read_graph

        if self._keeper and not self._keeper.has_graph:
            raise Halted(Stop.MEMORY)
        initial, explorer = self.distinct_up_to((1, 0)), self._explorer
        return read_graph(explorer.lib, explorer.surveys(), self._job.plan, initial, poll)

    def initial_count(self) -> int:
        store = self._store
        return int(
            self._machine.counts().initial if store is self._table else store.position().initial
        )

    def tallies(self) -> dict[Definition | None, tuple[int, int]]:
        if not (keeper := self._keeper):
            return self._explorer.tallies()
        work = keeper.work.plus(keeper.labels.work())
        return {
            it: (work.steps[name], work.firsts[name]) for it, name in keeper.labels.actions.items()
        }

    def taken(self) -> Collection[Expr]:
        keeper, taken = self._keeper, self._explorer.taken()
        seen = keeper.work.seen if keeper else ()
        labels = keeper.labels.branches.items() if keeper else ()
        return taken | {branch for branch, label in labels if label in seen}

    def triggered(self, formula: Formula) -> bool:
        keeper = self._keeper
        elsewhere = keeper is not None and keeper.labels.triggers[formula] in keeper.work.seen
        return elsewhere or self._explorer.triggered(formula)

    # The rest may be called from any thread.

    def standing(self) -> tuple[Counts, str | None, int]:
        """The counts for a display, what is being done if it is not searching, and the disk."""
        if keeper := self._keeper:
            return self._with_earlier(keeper.estimate()), keeper.activity, keeper.disk
        return self.counts(), None, 0

    @property
    def is_winding_up(self) -> bool:
        """Whether it has to be waited for, since it may have a checkpoint to save."""
        return self._is_advancing and self._job.options.checkpoint is not None

    def tick(self) -> None:
        """Call this several times a second."""
        if self._keeper and time.monotonic() >= self._keeper.ends_slice_at:
            self._end_slice()

    def _end_slice(self) -> None:
        with self._open_lock:
            self._explorer.level.is_ending = True

    def stop(self) -> None:
        """While it `is_winding_up`, call this several times a second."""
        self._stopped_at = self._stopped_at or time.monotonic()
        self._end_slice()
        if self._keeper and self._keeper.stop():
            return
        is_patient = self._is_stepping and self.is_winding_up
        if is_patient and self._explorer.is_exploring:
            is_patient = time.monotonic() < self._stopped_at + _GRACE
        if not is_patient:
            self._explorer.stop()

    def close(self) -> None:
        try:
            if self._keeper:
                self._keeper.close()
        finally:
            with self._open_lock:
                self._explorer.close()
