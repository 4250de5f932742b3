"""One walker in another process, and what passes between it and the process that leads the run."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from dataclasses import dataclass

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Stop
from riata.core.stack import DeepCall
from riata.engines.common.limits import Limits
from riata.engines.common.search import Halted
from riata.engines.common.shipping import received, shipped
from riata.engines.simulation.pool import WalkerPool
from riata.engines.simulation.walker import Failure, Totals


@dataclass(frozen=True)
class Report:
    """Figures are totals since the remote walker began."""

    outcome: Failure | Diagnostic | Stop | None
    totals: Totals
    cells: bytes
    """Its sketches."""
    printed: list[str]
    warnings: list[Diagnostic]


def orders_from(pool: WalkerPool) -> bytes:
    """All that a remote walker needs."""
    return shipped(pool.job, (pool.walking, pool.sketches is not None, pool.max_run))


class RemoteWalker:
    """Its methods give a pickled `Report`, since values can be too deep for a small stack."""

    _pool: WalkerPool | None = None

    def __init__(self) -> None:
        self._printed: list[str] = []

    def begin(self, version: str, orders: bytes) -> bytes:
        return self._reported(lambda: self._open(version, orders))

    def walk(self, numbers: range) -> bytes:
        assert self._pool
        walker = self._pool.walkers[0]
        return self._reported(lambda: walker.walk(numbers))

    def _open(self, version: str, orders: bytes) -> None:
        job, (walking, coverage, max_run) = received(version, orders, self._printed.append)
        pool = self._pool = WalkerPool(job, walking, Limits(job.options), coverage, max_run)
        pool.open(alone=True)
        with pool.replay.quietly():
            pool.walkers[0].begin()

    def _reported(self, work: Callable[[], Failure | None]) -> bytes:
        def report() -> bytes:
            outcome: Failure | Diagnostic | Stop | None
            try:
                outcome = work()
            except RiataError as error:
                outcome = error.diagnostic
            except Halted as halted:
                outcome = halted.reason
            return pickle.dumps(self._report(outcome))

        return DeepCall(report).result()

    def _report(self, outcome: Failure | Diagnostic | Stop | None) -> Report:
        pool, printed = self._pool, self._printed.copy()
        self._printed.clear()
        if pool is None:
            return Report(outcome, Totals(), b"", printed, [])
        cells = bytes(pool.sketches.cells) if pool.sketches else b""
        return Report(
            outcome, pool.statistics.totals(), cells, printed, pool.job.evaluator.warnings
        )
