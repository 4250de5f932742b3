"""Share out the behaviours among workers, and find the failure with the lowest number."""

from __future__ import annotations

import heapq
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from riata.core.stack import DeepCall
from riata.engines.simulation.walker import Failure, Lost, Worker
from riata.semantics.evaluate import Cancelled

_SHORTEST_CAMPAIGN, _LONGEST_CAMPAIGN = 1 << 12, 1 << 16


def campaign_of(number: int) -> range:
    """The guided behaviours that learn from one another. The longer a run, the more they are."""
    size = min(max(1 << number.bit_length() >> 3, _SHORTEST_CAMPAIGN), _LONGEST_CAMPAIGN)
    start = number - number % size
    return range(start, start + size)


class Scheduler:
    """Each worker gets a thread, and takes the lowest numbers that are left."""

    def __init__(self, numbers: range, guided: bool, seconds: float) -> None:
        """`seconds` is about how long one share should take."""
        self._next, self._end = numbers.start, numbers.stop
        self._guided, self._seconds = guided, seconds
        self._changed = threading.Condition()
        self._held: dict[Worker, range] = {}
        self._returned: list[tuple[int, int]] = []
        self._error: BaseException | None = None
        self._over = False
        self.failure: Failure | None = None
        self.finder: Worker | None = None

    def run(self, workers: Sequence[Worker], begun: Worker, between: Callable[[], None]) -> None:
        """One worker may have `begun` already. `between` is called after each share."""
        calls = [DeepCall(partial(self._work, w, w is begun, between)) for w in workers]
        with self._changed:
            self._changed.wait_for(lambda: self._error or self._is_done())
            self._over = True
            self._changed.notify_all()
            for worker in workers:
                idle = worker in (begun, self.finder) and worker not in self._held
                if not idle:  # Those two may be needed afterwards.
                    worker.stop()
        for call in calls:
            call.result()
        if self._error:
            raise self._error

    def _is_done(self) -> bool:
        starts = [self._next, *(share.start for share in self._held.values())]
        return min(starts + [start for start, _ in self._returned]) >= self._end

    def _work(self, worker: Worker, begun: bool, between: Callable[[], None]) -> None:
        try:
            while not self._over:
                try:
                    if not begun:
                        worker.begin()
                    self._take_shares(worker, between)
                except Lost:
                    begun = False
                    self._give_back(worker)
        except BaseException as error:
            with self._changed:
                if not (self._over or self._is_beyond(worker, error)):
                    self._error = self._error or error
                self._changed.notify_all()

    def _is_beyond(self, worker: Worker, error: BaseException) -> bool:
        """Whether the worker was stopped because its share no longer matters."""
        share = self._held.get(worker)
        return isinstance(error, Cancelled) and share is not None and share.start >= self._end

    def _take_shares(self, worker: Worker, between: Callable[[], None]) -> None:
        size = 1
        while share := self._claim(worker, size):
            started = time.monotonic()
            failure = worker.walk(share)
            size = size * 2 if time.monotonic() - started < self._seconds else max(1, size // 2)
            if not failure:
                between()
            self._hand_in(worker, failure)

    def _claim(self, worker: Worker, size: int) -> range | None:
        with self._changed:
            self._changed.wait_for(lambda: self._over or self._has_work())
            if self._over:
                return None
            if self._returned:
                start, end = heapq.heappop(self._returned)
            else:
                start = self._next
                end = self._next = campaign_of(start).stop if self._guided else start + size
            share = self._held[worker] = range(start, min(end, self._end))
            return share

    def _has_work(self) -> bool:
        return (self._returned[0][0] if self._returned else self._next) < self._end

    def _hand_in(self, worker: Worker, failure: Failure | None) -> None:
        with self._changed:
            del self._held[worker]
            if failure and failure.number is not None and failure.number < self._end:
                self.failure, self.finder, self._end = failure, worker, failure.number
                for other, share in self._held.items():
                    if share.start >= self._end:
                        other.stop()
            self._changed.notify_all()

    def _give_back(self, worker: Worker) -> None:
        with self._changed:
            if share := self._held.pop(worker, None):
                heapq.heappush(self._returned, (share.start, share.stop))
            self._changed.notify_all()
