"""One node of a cluster, as a Ray actor. `cluster.py` describes a round.

It has two runs of the model. One explores the states that the node is given, and the other owns
the node's share of the states that have been seen.
"""

from __future__ import annotations

import pickle
import time
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Stop
from riata.core.stack import DeepCall
from riata.engines.common.limits import Limits
from riata.engines.common.search import Halted, Key, Kind
from riata.engines.common.shipping import received
from riata.engines.compiled.build import Builder
from riata.engines.compiled.explorer import Explorer
from riata.engines.compiled.machine import room_for_runs
from riata.engines.compiled.storage.archive import Archive
from riata.engines.compiled.storage.batches import Part, in_batches, whole
from riata.engines.compiled.storage.native import Use
from riata.engines.compiled.storage.work import Labels, Work
from riata.semantics.evaluate import State

T = TypeVar("T")

_BESIDE_A_ROW = 128
"""Bytes for each state that is taken in: for the table, and for the look in the archive."""
_SLICE_SECONDS = 5.0
_MOST_HELD = 512 << 20


class NodeFailure(Exception):
    """What is no reason to try another node. Its argument is a pickled `Diagnostic` or `Stop`."""


class Slice(NamedTuple):
    parts: list[Part]
    first: int
    """The number of its first state."""
    depth: int
    is_examining: bool
    must_forget: bool
    """Whether what the node last found was thrown away."""


class Candidates(NamedTuple):
    batches: list[bytes]
    row_bytes: int
    """About what each of their states takes in a run."""


@dataclass(frozen=True)
class Explored:
    count: int
    affordable: int
    """How many states the node could explore in a round."""
    sent: list[int]
    """The bytes of its candidates, for each owner."""
    work: Work
    findings: list[tuple[Kind, Key, int, State | None]]
    printed: list[str]
    merged: bool


class Admitted(NamedTuple):
    merged: bool
    disk: int
    notices: list[str]


class Kept(NamedTuple):
    batches: list[bytes]
    firsts: dict[str, int]


def _deeply(work: Callable[[], T]) -> T:
    def guarded() -> T:
        outcome: Diagnostic | Stop
        try:
            return work()
        except RiataError as error:
            outcome = error.diagnostic
        except Halted as halted:
            outcome = halted.reason
        raise NodeFailure(pickle.dumps(outcome))

    return DeepCall(guarded).result()


class Node:
    def __init__(self) -> None:
        self._printed: list[str] = []
        self._notices: list[str] = []
        self._offered: list[NDArray[np.uint32]] = []
        """For each owner, the numbers of the candidates that it was sent."""
        self._owned = 0

    def begin(self, version: str, orders: bytes, workers: int, owners: int, first: bytes) -> None:
        """`first` is a batch that starts with the first initial state. By it all runs divide the
        variables alike, which their hashes depend on."""

        def opened(share: float, room: int = 0) -> tuple[Archive, int]:
            job, _ = received(version, orders, self._printed.append)
            job.prepare()
            job.host.workers = workers
            limits = Limits(job.options)
            room = room or room_for_runs(limits)
            explorer = Explorer(job, Builder(), limits, int(room * share))
            archive = Archive(explorer, self._notices.append)
            archive.take_in([Part(first, range(1))], Use.TO_LAY_OUT)
            return archive, room

        def work() -> None:
            self._explorer, room = opened(0.4)
            self._owner, _ = opened(0.6, room)
            self._explorer.explorer.level.most_held = _MOST_HELD * workers
            self._labels, self._owners = Labels(self._explorer.explorer), owners

        _deeply(work)

    def stop_merging(self) -> None:
        _deeply(self._explorer.stop_merging)
        _deeply(self._owner.stop_merging)

    def explore(self, given: Slice) -> tuple[object, ...]:
        """A pickled `Explored`, and then `Candidates` for each owner."""
        return _deeply(lambda: self._explore(given))

    def _explore(self, given: Slice) -> tuple[object, ...]:
        archive, explorer, started = self._explorer, self._explorer.explorer, time.monotonic()
        archive.begin_slice(given.first, given.depth, given.must_forget)
        archive.check_memory()
        before, room = self._labels.work(), archive.survey().room
        archive.take_in(given.parts, Use.TO_EXPLORE)
        explorer.level.is_ending = False
        explorer.lib.riata_examine(explorer.machine.run, given.is_examining)
        explorer.job.host.replaying = given.is_examining or archive.is_unmerged
        archive.check(explorer.explore(explorer.lib.riata_explore_slice))
        survey, candidates = archive.survey(), self._candidates()
        growth = min(
            0.3 * room / max(1, room - survey.room),
            _SLICE_SECONDS / (1e-6 + time.monotonic() - started),
        )
        found = explorer.services.findings.first()
        report = Explored(
            survey.explored,
            int(survey.explored * growth) + 1,
            [sum(map(len, each.batches)) for each in candidates],
            replace(self._labels.work().plus(before, -1), firsts={}),
            [(it.kind, it.key, it.formula.number, it.successor) for it in found],
            self._printed.copy(),
            bool(survey.merged),
        )
        self._printed.clear()
        explorer.forget_findings()
        return pickle.dumps(report), *candidates

    def offer(self, parts: list[Part], level: int) -> tuple[object, ...]:
        """As `explore`, for states that have been seen, but that no owner has."""

        def work() -> tuple[object, ...]:
            self._explorer.begin_slice(0, level, must_empty=True)
            self._explorer.take_in(parts, Use.TO_STORE)
            return None, *self._candidates()

        return _deeply(work)

    def _candidates(self) -> list[Candidates]:
        archive = self._explorer
        new, row_bytes = archive.new_states(), archive.survey().row_bytes
        owner_of = np.frombuffer(archive.portable_hashes(), np.uint32) % self._owners
        numbers = (np.argsort(owner_of.astype(np.uint16), kind="stable") + new.start).astype(
            np.uint32
        )
        ends = np.cumsum(np.bincount(owner_of, minlength=self._owners))
        self._offered = np.split(numbers, ends[:-1])
        groups = [in_batches(array("I", each.tobytes())) for each in self._offered]
        batches = iter(archive.export([it for each in groups for it in each], with_keys=False))
        return [Candidates([next(batches) for _ in each], row_bytes) for each in groups]

    def admit(self, level: int, *senders: Candidates) -> tuple[object, ...]:
        """`Admitted`, and then for each sender a bit for each of its candidates: whether it is new.

        The senders are in the order of the search, so a state goes to the least key that meets it.
        """
        return _deeply(lambda: self._admit(level, senders))

    def _admit(self, level: int, senders: Sequence[Candidates]) -> tuple[object, ...]:
        archive, merged = self._owner, False
        parts = [[whole(batch) for batch in sender.batches] for sender in senders]
        counts = [sum(len(part.places) for part in each) for each in parts]
        is_new, done = np.zeros(sum(counts), bool), 0
        state_bytes = max(sender.row_bytes for sender in senders) + _BESIDE_A_ROW
        left = [part for each in parts for part in each][::-1]
        while left:
            archive.begin_filed_slice(0, level)
            group = list(_taken(left, max(1, archive.survey().room // state_bytes)))
            archive.take_in(group, Use.TO_STORE)
            archive.drop_repeats()
            is_new[np.frombuffer(archive.origins(), np.uint32)[::2].astype(int) + (done - 1)] = True
            self._owned += archive.file_new_states(self._owned)
            merged |= bool(archive.survey().merged)
            done += sum(len(part.places) for part in group)
        report = Admitted(merged, archive.disk, self._notices.copy())
        self._notices.clear()
        return report, *(
            np.packbits(it).tobytes() for it in np.split(is_new, np.cumsum(counts)[:-1])
        )

    def keep(self, *verdicts: bytes) -> Kept:
        """The candidates that their owners have found new, in their order."""
        return _deeply(lambda: self._keep(verdicts))

    def _keep(self, verdicts: Sequence[bytes]) -> Kept:
        archive, actions = self._explorer, self._explorer.explorer.program.actions
        kept = [
            numbers[np.unpackbits(np.frombuffer(bits, np.uint8), count=len(numbers)) == 1]
            for numbers, bits in zip(self._offered, verdicts, strict=True)
        ]
        numbers = np.sort(np.concatenate(kept))
        origins = np.frombuffer(archive.origins(), np.uint32)[1::2]
        counts = np.bincount(origins[numbers - archive.new_states().start], minlength=len(actions))
        firsts = {self._labels.actions[it]: int(n) for it, n in zip(actions, counts, strict=True)}
        groups = in_batches(array("I", numbers.tobytes()))
        return Kept(archive.export(groups, with_keys=True), firsts)


def _taken(left: list[Part], most: int) -> Iterator[Part]:
    """From the end of the list, up to this many states."""
    while left and most:
        batch, places = left.pop()
        if len(places) > most:
            left.append(Part(batch, places[most:]))
        yield Part(batch, places[:most])
        most -= len(places[:most])
