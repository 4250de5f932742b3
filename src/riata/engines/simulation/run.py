"""Run a simulation on a large stack, while the calling thread keeps its limits and its samples."""

from __future__ import annotations

import time
from dataclasses import replace

from riata.core.ir import Model
from riata.core.results import Progress, Result, Simulation, Verdict
from riata.core.samples import Run
from riata.core.stack import DeepCall
from riata.engines.common.job import Job
from riata.engines.common.limits import TICK, Limits, resident_memory, wind_up
from riata.engines.common.options import Options
from riata.engines.simulation.pool import simulated
from riata.engines.simulation.settings import Settings
from riata.engines.simulation.simulator import Simulator

_FIRST_SAMPLE, _SAMPLE_GROWTH, _LONGEST_GAP = 0.004, 0.3, 1.0
"""Samples begin close together, so that even a short run shows whether discovery levelled off."""
_LONGEST_START = 30.0
_PATIENCE = 2.0
"""Seconds that a stopped run is given to wind up, before its counts are taken as they are."""


def simulate(model: Model, options: Options, settings: Settings) -> Result:
    """`options` has a seed and a length. A limit or Ctrl-C gives `unknown`."""
    return DeepCall(lambda: _Watch(model, options, settings)).result().result()


class _Watch:
    def __init__(self, model: Model, options: Options, settings: Settings) -> None:
        self._settings, self._limits = settings, Limits(options)
        self._job = Job(simulated(model), options, options.on_print)
        self._simulator = Simulator(model, self._job, settings, self._limits)
        self._statistics = self._simulator.pool.statistics
        self._run = Run()
        self._due = _FIRST_SAMPLE

    def result(self) -> Result:
        call = DeepCall(self._simulator.run)
        reason = self._limits.watch(
            lambda: self._has_ended(call), self._progress, self._simulator.cancel
        )
        simulator = self._simulator
        finished = wind_up(call, _PATIENCE, lambda: simulator.has_failed, simulator.end_replay)
        return self._counted(call.result() if finished else Result(Verdict.UNKNOWN, stopped=reason))

    def _has_ended(self, call: DeepCall[Result]) -> bool:
        ended = call.wait(self._pause())
        if self._settings.max_run is None and self._simulator.activity == "compiling":
            # A timeout that stands alone says how long to simulate.
            self._limits.uncounted = min(time.monotonic() - self._limits.started, _LONGEST_START)
        if not ended and self._simulator.activity == "simulating" and self._elapsed() >= self._due:
            self._sample()
        return ended

    def _elapsed(self) -> float:
        started = self._statistics.started
        return time.monotonic() - started if started else 0.0

    def _pause(self) -> float:
        return min(TICK, max(_FIRST_SAMPLE, self._due - self._elapsed()))

    def _sample(self) -> None:
        sample = self._statistics.sample()
        self._due = sample.duration + min(_LONGEST_GAP, sample.duration * _SAMPLE_GROWTH)
        if self._settings.coverage and sample.traces:
            self._run.add(sample)
            if self._settings.on_sample:
                self._settings.on_sample(sample)

    def _progress(self) -> Progress:
        totals, samples = self._statistics.totals(), self._run.samples
        return Progress(
            self._simulator.pool.engine,
            self._simulator.activity,
            distinct=(samples[-1].distinct or 0) if samples else 0,
            generated=totals.generated,
            queued=0,
            depth=0,
            seconds=time.monotonic() - self._limits.started,
            memory=resident_memory(),
            behaviours=totals.behaviours,
            steps=totals.steps,
        )

    def _counted(self, result: Result) -> Result:
        self._sample()
        totals, samples = self._statistics.totals(), tuple(self._run.samples)
        simulation = Simulation(self._job.host.seed, totals.behaviours, totals.steps, samples)
        if failure := self._simulator.failure:
            steps = len(failure.path) - 1 - failure.stays(self._job)
            steps -= failure.flaw is None and failure.loop < steps  # The step that closes a loop.
            simulation = replace(
                simulation,
                failed=failure.number,
                start=self._simulator.start,
                unshrunk=None if failure.number is None else steps,
            )
        return replace(
            result,
            engine=self._simulator.pool.engine,
            distinct=samples[-1].distinct if samples else None,
            generated=totals.generated,
            simulation=simulation,
        )
