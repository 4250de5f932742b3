"""Turn the workers' totals into samples, for the user and for `TLCGet`."""

from __future__ import annotations

import time
from collections.abc import Sequence

from riata.core.samples import ERROR, Riata, Sample
from riata.core.values import Value, function
from riata.engines.common.job import Job
from riata.engines.simulation.sketch import Sketches
from riata.engines.simulation.walker import Totals, Worker


class Statistics:
    def __init__(self, job: Job, sketches: Sketches | None) -> None:
        self._job, self._sketches = job, sketches
        self._actions = [a.name for a in job.evaluator.action_tree.actions]
        self._estimates: list[int] = []
        self.workers: Sequence[Worker] = ()
        self.started: float | None = None
        """When the first behaviour was handed out."""

    def totals(self) -> Totals:
        return sum((worker.totals() for worker in self.workers), Totals())

    def sample(self, estimating: bool = True) -> Sample:
        """Estimates take a moment. If not `estimating`, the latest ones are given again."""
        if self._sketches and (estimating or not self._estimates):
            self._estimates = self._sketches.estimates()
        totals, job = self.totals(), self._job
        distinct, *values = [min(n, totals.generated) for n in self._estimates] or [-1]
        mean = totals.lengths / (totals.ended or 1)
        return Sample(
            duration=round(time.monotonic() - self.started, 4) if self.started else 0.0,
            traces=totals.behaviours,
            generated=totals.generated,
            distinct=distinct if self._sketches else None,
            distinctvalues={v.name: n for v, n in zip(job.model.variables, values, strict=False)},
            retries=totals.retries,
            actions=dict.fromkeys(self._actions, 0) | totals.actions,
            levelmean=round(mean, 3),
            levelvariance=round(max(0.0, totals.squares / (totals.ended or 1) - mean * mean), 3),
            riata=Riata(ERROR, ERROR, job.host.seed, job.host.workers),
        )

    def for_spec(self) -> dict[str, Value]:
        """What `TLCGet("stats")` has. As in TLC, -1 is not measured."""
        sample = self.sample(estimating=False)

        def whole(figure: float | None) -> int:
            return -1 if figure is None else int(figure)

        names = "duration traces generated distinct retries levelmean levelvariance"
        return {
            **{name: whole(getattr(sample, name)) for name in names.split()},
            "distinctvalues": function({k: whole(n) for k, n in sample.distinctvalues.items()}),
            "actions": function({k: whole(n) for k, n in sample.actions.items()}),
            "diameter": whole(sample.traces),
            # A file that the spec writes from this must not be read by TLC's meanings.
            "riata": function({"seed": self._job.host.seed, "workers": self._job.host.workers}),
        }
