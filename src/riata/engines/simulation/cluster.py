"""Workers on a Ray cluster: an actor for each CPU, which is replaced if it is lost."""

from __future__ import annotations

import pickle
import threading
from contextlib import ExitStack
from typing import Any

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Stop
from riata.engines.common.ray_connection import connected, lost_for_good, refusal
from riata.engines.common.search import Halted
from riata.engines.common.shipping import VERSION
from riata.engines.simulation.pool import WalkerPool
from riata.engines.simulation.remote import RemoteWalker, Report, orders_from
from riata.engines.simulation.walker import Failure, Lost, Totals
from riata.semantics.evaluate import Cancelled

_TICK = 0.05
_MOST_LOSSES = 3
"""In a row, of one worker. More would mean that the work itself kills it."""


class Cluster:
    def __init__(self, address: str, pool: WalkerPool) -> None:
        if pool.job.sets_registers or pool.job.model.possible:
            message = "a spec that sets registers, with TLCSet or _POSSIBLE, runs on one worker"
            raise refusal(message, "simulate it without a cluster")
        self._connection = ExitStack()
        self.ray = self._connection.enter_context(connected(address))
        self._pool, self.orders = pool, orders_from(pool)
        self.workers: list[_Remote] = []
        count = pool.job.options.workers or max(1, int(self.ray.cluster_resources().get("CPU", 0)))
        pool.job.host.workers = count
        self.workers += [_Remote(self) for _ in range(count)]

    def merge(self, report: Report) -> None:
        pool = self._pool
        with pool.job.lock:
            if pool.sketches and report.cells:
                pool.sketches.merge(report.cells)
            for line in report.printed:
                pool.job.host.print(line)
        for warning in report.warnings:
            self.warn(warning)

    def warn(self, warning: Diagnostic) -> None:
        job = self._pool.job
        with job.lock:
            known = [(w.code, str(w.span)) for w in (*job.warnings, *job.evaluator.warnings)]
            if (warning.code, str(warning.span)) not in known:
                job.warnings.append(warning)

    def close(self) -> None:
        for worker in self.workers:
            worker.dismiss()
        self._connection.close()


class _Remote:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._ray = cluster, cluster.ray
        self._actor: Any = None
        self._earlier = self._totals = Totals()
        self._losses = 0
        self._stopped = threading.Event()

    def begin(self) -> None:
        self._earlier = self._totals
        self._actor = self._ray.remote(num_cpus=1)(RemoteWalker).remote()
        self._outcome(self._actor.begin.remote(VERSION, self._cluster.orders))

    def walk(self, numbers: range) -> Failure | None:
        failure = self._outcome(self._actor.walk.remote(numbers))
        self._losses = 0
        return failure

    def _outcome(self, promise: Any) -> Failure | None:
        while not self._stopped.is_set() and not self._ray.wait([promise], timeout=_TICK)[0]:
            continue
        if self._stopped.is_set():
            self.dismiss()
            raise Cancelled
        try:
            report: Report = pickle.loads(self._ray.get(promise))
        except self._ray.exceptions.RayError as error:
            raise self._loss(error) from None
        self._totals = self._earlier + report.totals
        self._cluster.merge(report)
        if isinstance(report.outcome, Diagnostic):
            raise RiataError(report.outcome)
        if isinstance(report.outcome, Stop):
            raise Halted(report.outcome)
        return report.outcome

    def _loss(self, error: Exception) -> Exception:
        self.dismiss()
        self._losses += 1
        if self._losses == _MOST_LOSSES:
            return lost_for_good(error)
        message = "a worker of the cluster was lost, and its behaviours were taken again"
        self._cluster.warn(Diagnostic("worker-lost", message))
        return Lost()

    def dismiss(self) -> None:
        actor, self._actor = self._actor, None
        if actor:
            self._ray.kill(actor)

    def totals(self) -> Totals:
        return self._totals

    def stop(self) -> None:
        self._stopped.set()
