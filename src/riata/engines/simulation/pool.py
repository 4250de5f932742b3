"""The walkers of one process, with the engine, the host and the statistics that they share."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Model
from riata.core.results import Result
from riata.engines.common.job import Job, effects_of
from riata.engines.common.limits import Limits
from riata.engines.common.replay import Replay, Visit
from riata.engines.common.search import Finding, Kind
from riata.engines.simulation.choices import Choices
from riata.engines.simulation.interpreted import InterpretedWalker
from riata.engines.simulation.sketch import Sketches
from riata.engines.simulation.statistics import Statistics
from riata.engines.simulation.walker import Failure, Walker, WalkSettings, visits_of
from riata.semantics.evaluate import Cancelled

if TYPE_CHECKING:
    from riata.engines.compiled.build import Builder
    from riata.engines.simulation.compiled import CompiledWalkers


def simulated(model: Model) -> Model:
    """The model without what only a search needs: a simulation stores no states to merge."""
    if model.init is None:
        message = f"{model.name} has no behaviour to simulate"
        advice = "add  SPECIFICATION Spec  to the cfg, or  INIT Init  and  NEXT Next"
        raise RiataError(
            Diagnostic("no-behaviour", message, help=advice, stage=Stage.CONFIGURATION)
        )
    return replace(model, symmetry=None, view=None)


class WalkerPool:
    """`stop` may be called from any thread."""

    choices: Choices

    def __init__(
        self,
        job: Job,
        walking: WalkSettings,
        limits: Limits,
        coverage: bool,
        max_run: int | None,
    ) -> None:
        self.job, self.walking, self._limits, self.max_run = (
            job,
            walking,
            limits,
            max_run,
        )
        self.engine = "interpreted" if job.options.engine == "interpreted" else "compiled"
        self.sketches = Sketches(len(job.model.variables)) if coverage else None
        self.statistics = Statistics(job, self.sketches)
        self.replay = Replay(job, self._way)
        self.walkers: Sequence[Walker] = ()
        self._builder: Builder | None = None
        self._compiled: CompiledWalkers | None = None
        self._stopped = threading.Event()
        job.host.statistics, job.host.behaviour = self.statistics.for_spec, self.replay.behaviour
        traces = -1 if max_run is None else max_run
        job.host.settings = {
            "mode": "simulate",
            "depth": walking.length + 1,
            "traces": traces,
        }

    def open(self, alone: bool) -> None:
        """`alone` asks for one walker, whatever the options say."""
        job = self.job
        job.prepare()
        with self.replay.quietly():
            self.choices = Choices(job.evaluator)
        job.draws |= self.choices.samples
        if self.engine == "compiled":
            self._compile(1 if alone or "Trace" in effects_of(job.model) else job.host.workers)
        if self.engine == "interpreted":
            self.walkers = [InterpretedWalker(job, self.choices, self.walking, self.sketches)]
        self.statistics.workers, job.host.workers = self.walkers, len(self.walkers)
        if self._stopped.is_set():
            raise Cancelled

    def _compile(self, count: int) -> None:
        from riata.engines.compiled.build import Builder
        from riata.engines.simulation.compiled import CompiledWalkers

        try:
            self._builder = Builder()
            if self._stopped.is_set():
                raise Cancelled
            self._compiled = CompiledWalkers(self.job, self.choices, self._builder, self._limits)
            self._compiled.open(count, self.walking, self.sketches)
            self.walkers = self._compiled.walkers
        except RiataError as error:
            if self.job.options.engine != "auto" or self.walking.guided:
                raise
            advice = "the slower interpreted engine was used"
            self.job.warnings.append(replace(error.diagnostic, help=advice))
            self.engine = "interpreted"

    def _way(self) -> list[Visit]:
        return [Visit(move.state, move.draws) for move in self.walkers[0].path()]

    def replayed(self, failure: Failure) -> Result:
        job, path, flaw = self.job, failure.path, failure.flaw
        if flaw is None:
            return self._lasso(failure)
        visits = visits_of(path[:-1] if failure.stays(job) else path, self.choices)
        successor = None if failure.stutters or not path else path[-1].state
        finding = Finding(
            flaw.kind, (path[-1].draws if path else 0, 0), flaw.formula_in(job), successor
        )
        faulty = failure.stays(job) and flaw.kind is Kind.FAULT
        relation = self.choices.relation(path[-1].choice) if faulty else None
        return self.replay.result(finding, visits, relation)

    def _lasso(self, failure: Failure) -> Result:
        obligation = self.job.plan.obligations[failure.obligation]
        visits = visits_of(failure.path, self.choices)
        if failure.loop == len(visits) - 1:
            visits.append(Visit(visits[-1].state, 0))
        return self.replay.lasso_result(obligation, visits, failure.loop)

    def stop(self) -> None:
        self._stopped.set()
        self.job.evaluator.cancel_token.cancel()
        if self._builder:
            self._builder.cancel()
        for walker in self.walkers:
            walker.stop()

    def close(self) -> None:
        if self._compiled:
            self._compiled.close()
