"""Moves a search's states from store to store, and in and out of its checkpoint."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from riata.core.diagnostics import RiataError
from riata.core.text import count
from riata.engines.common.job import Group
from riata.engines.common.search import Counts
from riata.engines.compiled.explorer import Explorer
from riata.engines.compiled.native import NO_KEY
from riata.engines.compiled.storage.archive import Archive
from riata.engines.compiled.storage.batches import Part, in_batches, keys_in, whole
from riata.engines.compiled.storage.checkpoint import Checkpoint
from riata.engines.compiled.storage.identity import identity_of
from riata.engines.compiled.storage.journal import Frame, Journal, Mark
from riata.engines.compiled.storage.manifest import Manifest, refusal
from riata.engines.compiled.storage.native import Use
from riata.engines.compiled.storage.saved_graph import SavedGraph
from riata.engines.compiled.storage.scratch import Scratch
from riata.engines.compiled.storage.sliced import ArchiveStore
from riata.engines.compiled.storage.work import Labels, Work
from riata.engines.compiled.stores import Position, Store, TableStore

if TYPE_CHECKING:
    from riata.engines.compiled.storage.cluster import ClusterStore

_LONGEST_SLICE = 2.0
"""Seconds, while the table has all the states. So a stop finds few that are not in the journal."""
_BATCHES_AT_ONCE = 2
"""For each worker."""


class Keeper:
    def __init__(self, explorer: Explorer, table: TableStore, notify: Callable[[str], None]):
        self._explorer, self._job, self._notify = explorer, explorer.job, notify
        self._table = table
        self.store: Store = table
        self.labels = Labels(explorer)
        self.has_graph = bool(self._job.plan.obligations)
        self.activity: str | None = None
        self.ends_slice_at = float("inf")
        self._earlier = Work()
        self._resources = ExitStack()
        self._checkpoint: Checkpoint | None = None
        self._journal: Journal | None = None
        self._is_journalled = self._is_saving = False
        """Whether the local run's new states go to the journal, and whether those count."""
        self._graph: SavedGraph | None = None
        self._cluster: ClusterStore | None = None
        self._noted: Manifest | None = None
        self._saved_at = time.monotonic()
        self._in_journal = 0
        """How many of the table's states are."""
        views = self._job.groups[Group.VIEW]
        self._levels_apart = any(self._job.evaluator.analysis[it.expr].effect for it in views)
        """A view may read the level, so a state's level has to be known to store it."""
        with self._resources as resources:
            self._open_journal()
            self._archive = resources.enter_context(closing(Archive(explorer, notify)))
            self._resources = resources.pop_all()

    def _open_journal(self) -> None:
        options = self._job.options
        if options.ray:
            from riata.engines.compiled.storage.cluster import refuse_what_cannot_be_spread

            refuse_what_cannot_be_spread(self._job)
        if options.checkpoint:
            fresh = Manifest(identity_of(self._job), self._job.host.seed)
            self._checkpoint = Checkpoint(options.checkpoint, fresh)
            self._resources.callback(self._checkpoint.close)
            self._journal, self._is_saving = self._checkpoint.journal, True
        elif options.ray:
            scratch = self._resources.enter_context(closing(Scratch(options.scratch)))
            self._journal = Journal(
                scratch.new_file(),
                Mark(),
                scratch.failure,
                lambda how: scratch.failure(OSError(0, how)),
            )
        self._is_journalled = self._journal is not None

    @property
    def work(self) -> Work:
        """That of earlier runs and of other machines."""
        return self._earlier.plus(self._cluster.work) if self._cluster else self._earlier

    @property
    def generated(self) -> int:
        return self._earlier.generated + (self._cluster.work.generated if self._cluster else 0)

    @property
    def disk(self) -> int:
        journal = self._journal.end.length if self._journal else 0
        return journal + self._archive.disk + (self._cluster.disk if self._cluster else 0)

    def estimate(self) -> Counts:
        store = self.store
        return store.estimate() if isinstance(store, ArchiveStore) else store.counts()

    # The course of a search

    def begin(self) -> bool:
        """Whether it takes up a search that was begun before."""
        saved = self._checkpoint.saved if self._checkpoint else None
        if self._job.options.ray:
            self._drop_graph()
        if self.has_graph and self._checkpoint:
            self._graph = SavedGraph(self._archive, self._checkpoint.journal)
        if not (saved and saved.at.depth and self._checkpoint):
            return False
        states = count(saved.at.distinct, "state")
        self._notify(f"Resuming from the checkpoint in {self._checkpoint.folder}, of {states}.")
        self.activity = "resuming"
        if self._job.options.ray:
            self._go_to_cluster(saved.at)
        else:
            self._restore(self._checkpoint, saved)
        self._earlier = saved.work.plus(self.labels.work(), -1)
        self._job.host.registers.update(saved.registers)
        self._noted, self.activity, self._saved_at = saved, None, time.monotonic()
        return True

    def step(self, depth: int, pause_at: int) -> None:
        store, level = self.store, self.store.counts().depth
        if self._is_saving:
            self.ends_slice_at = self._saved_at + self._job.options.checkpoint_every
        if store is self._table and self._is_journalled:
            self.ends_slice_at = min(self.ends_slice_at, time.monotonic() + _LONGEST_SLICE)
            depth = level + 1 if self._levels_apart or self._job.options.ray else depth
        store.step(depth, pause_at)
        self.end_step(store, level)

    def end_step(self, store: Store, level: int) -> None:
        """Of one that this store began at this level."""
        self._archive.check(not self._explorer.machine.counts().halt)
        if self.store is self._table:
            self._journal_table(level + 1)
        elif store is self._table and isinstance(self.store, ArchiveStore):  # It moved within Init.
            self.store.end_slice()
        self._note()
        at = self.store.position()
        is_over = at.explored == at.distinct or self._explorer.services.findings.are_enough
        if self._job.options.ray and not (self._cluster or is_over):
            self._go_to_cluster(at)

    def stop_saving(self) -> None:
        """What follows is no part of the search proper."""
        self.save()
        self._is_saving = self._is_journalled = False
        self.ends_slice_at = float("inf")

    # The archive

    def _drop_graph(self) -> None:
        if self.has_graph:
            self._notify("The graph that liveness needs cannot be kept, so only safety is checked.")
            self._explorer.lib.riata_drop_graph(self._explorer.machine.run)
        self.has_graph, self._graph = False, None

    def archive_all(self, probe: int | None) -> ArchiveStore:
        self._drop_graph()
        self.store = store = ArchiveStore(self._archive, self._table.position(), probe, self._add)
        return store

    def make_room_in_init(self, probe: int | None) -> None:
        self._archive.check(self._explorer.number_states())
        if isinstance(store := self.store, ArchiveStore):
            store.file_new_states()
        else:
            self._journal_table(1)
            store = self.archive_all(probe)
        store.go_on_with_init()

    # The journal

    def _journal_table(self, level: int) -> None:
        numbered = self._explorer.machine.survey().numbered
        self._add(range(self._in_journal, numbered), level)
        self._in_journal = numbered

    def _add(self, numbers: range, level: int | None = None) -> None:
        if not (self._is_journalled and self._journal):
            return
        level = level or self.store.position().depth + 1
        groups, at_once = in_batches(numbers), _BATCHES_AT_ONCE * self._explorer.machine.workers
        for start in range(0, len(groups), at_once):
            for batch in self._archive.export(groups[start : start + at_once], with_keys=True):
                self._journal.append(batch, states=len(whole(batch).places), level=level)

    def _note(self) -> None:
        """A failure is not saved: the next run finds it again, just after the checkpoint."""
        if not (self._is_saving and self._checkpoint):
            return
        if self._explorer.services.findings.first() or self._job.host.exit_requested:
            self.stop_saving()
            return
        if self._graph:
            self._graph.note()
        self._noted = replace(
            self._checkpoint.saved,
            end=self._checkpoint.journal.end,
            at=self.store.position(),
            work=self.work.plus(self.labels.work()),
            registers=dict(self._job.host.registers),
            atoms=self._graph.atoms if self._graph else None,
        )
        if time.monotonic() - self._saved_at >= self._job.options.checkpoint_every:
            self.save()

    def save(self) -> None:
        """The search as it was after the last whole slice. This works after a halt too."""
        checkpoint, noted = self._checkpoint, self._noted
        if not (self._is_saving and checkpoint and noted) or noted is checkpoint.saved:
            return
        if self._graph:
            checkpoint.journal.cut(noted.end)
            self._graph.save()
            noted = self._noted = replace(noted, end=checkpoint.journal.end)
        checkpoint.save(noted)
        self._saved_at = time.monotonic()

    def save_and_say_so(self) -> None:
        self.save()
        if self._checkpoint and (saved := self._checkpoint.saved).at.depth:
            where = f"{count(saved.at.distinct, 'state')} in {self._checkpoint.folder}"
            self._notify(f"The checkpoint has {where}. The same command resumes from it.")

    def _groups(self, journal: Journal) -> Iterator[list[Frame]]:
        at_once = _BATCHES_AT_ONCE * self._explorer.machine.workers
        for _, same in groupby(journal.frames, lambda frame: self._levels_apart and frame.level):
            frames = list(same)
            yield from (frames[at : at + at_once] for at in range(0, len(frames), at_once))

    def _restore(self, checkpoint: Checkpoint, saved: Manifest) -> None:
        archive, explorer, journal = self._archive, self._explorer, checkpoint.journal
        if self._graph and saved.atoms not in (None, self._graph.atoms):
            message = f"the checkpoint in {checkpoint.folder} has its graph in another form"
            raise refusal("checkpoint-version", message, "resume it with the Riata that saved it")
        if not saved.atoms:
            self._drop_graph()
        self._is_journalled = False
        archive.take_in([Part(journal.read(journal.frames[0]), range(1))], Use.TO_LAY_OUT)
        for frames in self._groups(journal):
            parts = [whole(journal.read(frame)) for frame in frames]
            if isinstance(store := self.store, ArchiveStore):
                base = max(0, next(keys_in(parts[0].batch))[0] - 1)
                archive.begin_filed_slice(base, frames[0].level)
                archive.take_in(parts, Use.TO_RESTORE)
                store.file_new_states(may_repeat=False)
            else:
                archive.resume(0, frames[0].level)
                archive.take_in(parts, Use.TO_RESTORE)
                if explorer.has_outgrown_table(saved.at.level_end - saved.at.level_first):
                    self.archive_all(None)
        if self.store.position().distinct != saved.at.distinct:
            raise self._miscounted(checkpoint)
        self._take_position(saved.at)

    def _miscounted(self, checkpoint: Checkpoint) -> RiataError:
        return checkpoint.damage("some of its states are the same to this run, or are missing")

    def _take_position(self, at: Position) -> None:
        self._is_journalled, self._in_journal = True, at.distinct
        if isinstance(self.store, ArchiveStore):
            self.store.at = at
            return
        level = self._explorer.level
        level.first, level.end, self._table.earlier_merges = at.level_first, at.level_end, at.merges
        self._archive.resume(at.explored, at.depth, at.initial, at.merged)
        if self._graph and self._graph.bytes_to_restore() > self._archive.survey().spare:
            self._drop_graph()
        if self._graph:
            self._graph.restore()

    # The cluster

    def _go_to_cluster(self, at: Position) -> None:
        from riata.engines.compiled.storage.cluster import ClusterStore

        assert self._journal
        self.activity, self._is_journalled = "connecting", False
        self._explorer.level.most_held = NO_KEY
        cluster = ClusterStore(self._archive, self._journal, at, self._levels_apart, self._notify)
        self.store = self._cluster = self._resources.enter_context(closing(cluster))
        cluster.connect()
        self.activity = None

    def stop(self) -> bool:
        """Whether that is enough to stop the search."""
        if self._cluster:
            self._cluster.stop()
        return self._cluster is not None

    def close(self) -> None:
        self._resources.close()
