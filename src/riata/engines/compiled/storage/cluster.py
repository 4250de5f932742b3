"""A search on a Ray cluster, which numbers its states just as one machine would.

A round has three steps, with batches going from node to node through Ray's object store:

1. Each node explores the next stretch of the level. It sends the states that it finds to their
   owners, by a hash that is the same on every node.
2. Each owner tells each sender which of them are new.
3. Each sender returns its new states, in order, and they are added to the journal here.

The journal gives the next level and the counterexample. If a node is lost, the nodes that are left
are filled from it again, and only the round is repeated.
"""

from __future__ import annotations

import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice
from typing import Any

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Effect, Op, reachable
from riata.core.text import count, size
from riata.engines.common.job import Group, Job
from riata.engines.common.ray_connection import connected, lost_for_good, refusal
from riata.engines.common.search import Counts, Finding, Key
from riata.engines.compiled.storage.archive import Archive
from riata.engines.compiled.storage.batches import Part, keys_in, whole
from riata.engines.compiled.storage.journal import Frame, Journal
from riata.engines.compiled.storage.members import Lost, Members
from riata.engines.compiled.storage.native import Use
from riata.engines.compiled.storage.node import Admitted, Explored, Kept, Slice
from riata.engines.compiled.storage.sliced import SlicedStore
from riata.engines.compiled.storage.work import Work
from riata.engines.compiled.stores import Position
from riata.semantics.evaluate import State

_READ_THE_TRACE = ("Trace",)
_LEAST_SHARE = 64
"""Fewer states are not worth sending to a node of their own."""
_FIRST_SHARE, _SHARE_GROWTH, _MOST_FOR_A_CPU = 1024, 8, 1 << 19
_BATCHES_OFFERED = 8
_MOST_LOSSES = 3
"""In a row. More would mean that the work itself kills the nodes."""


def refuse_what_cannot_be_spread(job: Job) -> None:
    searched = [it.expr for it in job.formulas if it.group is not Group.ASSUMPTION]
    used = {expr.operator for expr in reachable(*searched) if isinstance(expr, Op)}
    for is_so, what in (
        (job.sets_registers or job.model.possible, "sets registers, with TLCSet or _POSSIBLE"),
        (job.reads_counters, "reads the counters of the search with TLCGet"),
        (any(it.name in _READ_THE_TRACE for it in used), "reads the behaviour so far"),
        (any(it.effect is Effect.WRITES for it in used), "writes files or runs programs"),
    ):
        if is_so:
            raise refusal(f"a spec that {what} runs on one machine", "check it without --ray")
    if job.options.max_errors > 1:
        raise refusal("a cluster stops at the first error", "leave out --max-error, or --ray")


class ClusterStore(SlicedStore):
    def __init__(
        self,
        archive: Archive,
        journal: Journal,
        at: Position,
        levels_apart: bool,
        notify: Callable[[str], None],
    ) -> None:
        """The journal has all the states so far. The local run only reads them for traces."""
        super().__init__(at, is_unmerged=False)
        self._archive, self._job, self._journal = archive, archive.explorer.job, journal
        self._levels_apart, self._notify = levels_apart, notify
        self.work, self.disk = Work(), 0
        self._resources, self._stopped = ExitStack(), threading.Event()
        self._is_filled = self._is_examining = False
        self._first_seen = self._sent = 0
        """The first state that the owners must have, and the bytes that have gone between nodes."""
        self._first_found = at.distinct
        self._shares: list[int] = []
        self._discarded: set[int] = set()
        self._keys = lru_cache(4)(lambda frame: list(keys_in(journal.read(frame))))

    def connect(self) -> None:
        assert self._job.options.ray
        self._ray = self._resources.enter_context(connected(self._job.options.ray))
        self._members = Members(self._ray, self._job, self._notify, self._stopped)
        self._resources.callback(self._members.dismiss)
        self._despite_losses(lambda: None)

    def step(self, depth: int, pause_at: int) -> None:
        self._despite_losses(self._round)

    def _despite_losses(self, work: Callable[[], object]) -> None:
        for losses in range(1, _MOST_LOSSES + 1):
            try:
                if not self._is_filled:
                    self._fill()
                work()
                return
            except Lost as loss:
                if losses == _MOST_LOSSES:
                    raise lost_for_good(loss) from None
                self._is_filled = False
                self._notify("A node was lost. Its states are being given to those that are left.")
                message = "a node of the cluster was lost, and its work was done again"
                if (warning := Diagnostic("worker-lost", message)) not in self._job.warnings:
                    self._job.warnings.append(warning)

    def _fill(self) -> None:
        """Start the actors, and give each the states that it owns."""
        members, journal = self._members, self._journal
        members.recruit(journal.read(journal.frames[0]))
        self._shares, self._discarded = [_FIRST_SHARE] * len(members.actors), set()
        if self._is_unmerged:
            members.results([actor.stop_merging.remote() for actor in members.actors])
        seen = (frame for frame in journal.frames if frame.first >= self._first_seen)
        for _, frames in groupby(seen, lambda frame: self._levels_apart and frame.level):
            while self._offer(frames):
                continue
        self._is_filled = True

    def _offer(self, frames: Iterator[Frame]) -> bool:
        actors, offers, level = self._members.actors, [], 0
        for actor in actors:
            if group := list(islice(frames, _BATCHES_OFFERED)):
                parts, level = [whole(self._journal.read(it)) for it in group], group[0].level
                offers.append(actor.offer.options(num_returns=1 + len(actors)).remote(parts, level))
        if offers:
            self._note(self._members.results([it[0] for it in self._admitted(offers, level)]))
        return bool(offers)

    def _admitted(self, offers: Sequence[Sequence[Any]], level: int) -> list[Sequence[Any]]:
        """The promises of each owner, for the promises of each sender."""
        return [
            actor.admit.options(num_returns=1 + len(offers)).remote(
                level, *(it[n] for it in offers)
            )
            for n, actor in enumerate(self._members.actors, 1)
        ]

    def _note(self, reports: Sequence[Admitted]) -> None:
        self.disk = sum(report.disk for report in reports)
        for notice in (notice for report in reports for notice in report.notices):
            self._notify(f"On a node: {notice}")

    def _slices(self) -> list[Slice]:
        """As much of the level as the nodes can take, divided as they can take it."""
        at, shares = self.at, self._shares
        numbers, slices, start = self._unexplored(sum(shares)), [], 0
        for node, share in enumerate(shares):
            length = min(share, max(_LEAST_SHARE, -(-len(numbers) * share // sum(shares))))
            parts = list(self._journal.parts(numbers[start : start + length]))
            is_stale = node in self._discarded
            slices.append(
                Slice(
                    parts, at.depth and at.explored + start, at.depth, self._is_examining, is_stale
                )
            )
            if (start := start + length) >= len(numbers):
                break
        return slices

    def _round(self) -> None:
        members, slices, level = self._members, self._slices(), self.at.depth + 1
        actors = members.actors
        offers = [
            actor.explore.options(num_returns=1 + len(actors)).remote(given)
            for actor, given in zip(actors, slices, strict=False)
        ]
        reports = [pickle.loads(it) for it in members.results([offer[0] for offer in offers])]
        self._adapt(slices, reports)
        # What follows a failure, or a stretch that was left unfinished, is out of order.
        cuts = [
            n for n, it in enumerate(reports, 1) if it.findings or it.count < _length(slices[n - 1])
        ]
        used = cuts[0] if cuts else len(reports)
        self._discarded = self._discarded - {*range(used)} | {*range(used, len(reports))}
        verdicts = self._admitted(offers[:used], level)
        keeping = [actors[n].keep.remote(*(it[n + 1] for it in verdicts)) for n in range(used)]
        answers = members.results([*keeping, *(it[0] for it in verdicts)])
        self._sent += sum(len(part.batch) for given in slices for part in given.parts)
        self._commit(reports[:used], answers[:used], answers[used:], level)

    def _adapt(self, slices: Sequence[Slice], reports: Sequence[Explored]) -> None:
        for node, (given, report) in enumerate(zip(slices, reports, strict=True)):
            share = self._shares[node]
            if 2 * _length(given) > share or report.count < _length(given):
                most = min(share * _SHARE_GROWTH, self._members.cpus[node] * _MOST_FOR_A_CPU)
                self._shares[node] = min(most, report.affordable)

    def _commit(
        self, reports: list[Explored], kept: list[Kept], owners: list[Admitted], level: int
    ) -> None:
        job, findings, distinct = (
            self._job,
            self._archive.explorer.services.findings,
            self.at.distinct,
        )
        for node, (report, (batches, firsts)) in enumerate(zip(reports, kept, strict=True)):
            for kind, key, formula, successor in report.findings:
                findings.add(Finding(kind, key, job.formulas[formula], successor))
            for batch in batches:
                states = len(whole(batch).places)
                self._journal.append(batch, states=states, level=level, first=distinct)
                distinct += states
            self.work = self.work.plus(replace(report.work, firsts=firsts))
            self._sent += sum(report.sent) - report.sent[node] + sum(map(len, batches))
            for line in report.printed:
                job.host.print(line)
        self._note(owners)
        self.at = replace(self.at, distinct=distinct)
        merged = any(it.merged for it in reports) or any(it.merged for it in owners)
        self._close_slice(sum(report.count for report in reports), merged, findings.are_enough)

    def counts(self) -> Counts:
        at = self.at
        generated = self._archive.explorer.machine.counts().generated
        return Counts(at.distinct, generated, at.explored, at.depth)

    def examine(self, examining: bool) -> None:
        self._is_examining = examining

    def _stop_merging(self) -> None:
        self._first_seen, members = self.at.distinct, self._members
        self._despite_losses(
            lambda: members.results([it.stop_merging.remote() for it in members.actors])
        )

    def key(self, number: int) -> Key:
        frame = self._journal.frame_with(original := self._original(number))
        return self._keys(frame)[original - frame.first]

    def state(self, number: int) -> State:
        archive, explorer = self._archive, self._archive.explorer
        frame = self._journal.frame_with(original := self._original(number))
        archive.begin_slice(0, 0)
        archive.take_in([Part(self._journal.read(frame), [original - frame.first])], Use.TO_EXPLORE)
        return explorer.machine.state(explorer.lib.riata_state(explorer.machine.run, 0))

    def stop(self) -> None:
        self._stopped.set()

    def close(self) -> None:
        if found := self.at.distinct - self._first_found:
            each = f"{count(round(self._sent / found), 'byte')} for each distinct state"
            self._notify(f"The cluster sent {size(self._sent)}, {each}.")
        self._resources.close()


def _length(given: Slice) -> int:
    return sum(len(part.places) for part in given.parts)
