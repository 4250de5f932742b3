"""One walker in another process, and what passes between it and the process that leads the run."""

from __future__ import annotations

import io
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Operator
from riata.core.results import Stop
from riata.core.stack import DeepCall
from riata.engines.common.job import Job, effects_of
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.common.search import Halted
from riata.engines.simulation.pool import WalkerPool
from riata.engines.simulation.walker import Failure, Totals
from riata.semantics.library import OPERATORS

VERSION = metadata.version("riata")


@dataclass(frozen=True)
class Report:
    """Figures are totals since the remote walker began."""

    outcome: Failure | Diagnostic | Stop | None
    totals: Totals
    cells: bytes
    """Its sketches."""
    printed: list[str]
    warnings: list[Diagnostic]


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """A built-in operator is known by its identity."""
        is_built_in = isinstance(obj, Operator) and OPERATORS.get(obj.name) is obj
        return (_built_in, (obj.name,)) if is_built_in else NotImplemented


def _built_in(name: str) -> Operator:
    return OPERATORS[name]


def orders_from(pool: WalkerPool) -> bytes:
    """All that a remote walker needs. The model goes as it is, so no node needs its files."""
    job, file = pool.job, io.BytesIO()
    options = replace(job.options, on_progress=None, on_print=Options.on_print)
    walking = pool.walking, pool.sketches is not None, pool.max_run
    # The environment may hold secrets, so it is sent only to a spec that reads it.
    environment = dict(job.host.environment) if "IOEnv" in effects_of(job.model) else {}
    origin = environment, os.getcwd()
    _Pickler(file).dump((job.model, options, walking, job.host.registers, origin))
    return file.getvalue()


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
        if version != VERSION:
            message = f"a node of the cluster has Riata {VERSION}, and not {version}"
            raise RiataError(Diagnostic("cluster", message, stage=Stage.INTERNAL))
        model, options, (walking, coverage, max_run), registers, origin = pickle.loads(orders)
        environment, folder = origin
        with suppress(OSError):  # On another machine there may be no such folder.
            os.chdir(folder)
        job = Job(model, options, self._printed.append)
        job.host.registers, job.host.environment = registers, environment
        pool = self._pool = WalkerPool(job, walking, Limits(options), coverage, max_run)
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
