"""From walkers to a result: assumptions, behaviours, shrinking, replay and postconditions."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Effect, Model
from riata.core.results import Result, Stop, Verdict
from riata.core.values import FALSE
from riata.engines.common.conditions import concluded, false, false_assumption
from riata.engines.common.extent import extent_of, no_initial_state
from riata.engines.common.job import Group, Job, effects_of
from riata.engines.common.limits import Limits
from riata.engines.common.search import Halted
from riata.engines.simulation.pool import WalkerPool
from riata.engines.simulation.scheduler import Scheduler, campaign_of
from riata.engines.simulation.settings import Settings
from riata.engines.simulation.shrink import shrink
from riata.engines.simulation.walker import Failure, Move, Walker, WalkSettings, Worker, visits_of
from riata.semantics.evaluate import Cancelled

_SHARE_SECONDS, _REMOTE_SHARE_SECONDS = 0.01, 0.2
_PERIOD = 1.0
"""Seconds between evaluations of the cfg's `_PERIODIC`."""


class _Refuted(Exception):
    """The cfg's `_PERIODIC` is false."""


class Simulator:
    """`cancel` and the attributes are for the thread that watches."""

    def __init__(self, model: Model, job: Job, settings: Settings, limits: Limits) -> None:
        """`model` is the job's, with the view and the symmetry that a simulation leaves out."""
        self._model = model
        assert job.options.length is not None
        self._job, self._settings, self._limits = job, settings, limits
        walking = WalkSettings(job.host.seed, job.options.length, settings.guided)
        self.pool = WalkerPool(job, walking, limits, settings.coverage, settings.max_run)
        self.activity = "compiling"
        self.failure: Failure | None = None
        """As it was found."""
        end = sys.maxsize if settings.max_run is None else settings.start + settings.max_run
        seconds = _REMOTE_SHARE_SECONDS if settings.ray else _SHARE_SECONDS
        self._scheduler = Scheduler(range(settings.start, end), settings.guided, seconds)
        self._workers: Sequence[Worker] = ()
        self._periodic_due = 0.0
        self._cancelled = False
        self._cancelling = threading.Lock()

    def cancel(self) -> None:
        with self._cancelling:
            self._cancelled = True
            if self.activity != "replaying":
                self.pool.stop()
                for worker in self._workers:
                    worker.stop()

    def end_replay(self) -> None:
        self._job.evaluator.cancel_token.cancel()

    @property
    def has_failed(self) -> bool:
        return bool(self.failure or self._scheduler.failure)

    @property
    def start(self) -> int | None:
        """From where a run with the same seed comes to the failure soonest."""
        if self.failure is None or (number := self.failure.number) is None:
            return None
        if self._job.sets_registers:
            return self._settings.start
        earliest = campaign_of(number).start if self._settings.guided else number
        return max(self._settings.start, earliest)

    def run(self) -> Result:
        try:
            with closing(self.pool), ExitStack() as resources:
                result = self._simulate(resources)
        except RiataError as error:
            result = Result(Verdict.ERROR, error=error.diagnostic)
        except (Cancelled, Halted, MemoryError) as end:
            result = Result(Verdict.UNKNOWN, stopped=self._reason(end))
        return replace(result, warnings=(*self._job.warnings, *self._job.evaluator.warnings))

    def _reason(self, end: Exception) -> Stop:
        return end.reason if isinstance(end, Halted) else self._limits.stopped or Stop.MEMORY

    def _simulate(self, resources: ExitStack) -> Result:
        job, pool, settings = self._job, self.pool, self._settings
        pool.open(alone=bool(settings.ray or settings.on_behaviour))
        self._workers, first = pool.walkers, pool.walkers[0]
        self.activity = "assumptions"
        if result := false_assumption(job, pool.replay, first.assumption_holds):
            return result
        if failure := first.begin_checking():
            return self._result_of(failure, first)
        if not first.starts(1):
            return no_initial_state(job.model, bool(job.model.constraints))
        if settings.ray:
            self._join(settings.ray, resources)
        if settings.on_behaviour:
            first.on_path = self._hand_over
        return self._walk(first)

    def _join(self, address: str, resources: ExitStack) -> None:
        from riata.engines.simulation.cluster import Cluster

        self.activity = "connecting"
        workers = resources.enter_context(closing(Cluster(address, self.pool))).workers
        with self._cancelling:
            self._workers, self.pool.statistics.workers = workers, [*self.pool.walkers, *workers]
            if self._cancelled:
                raise Cancelled

    def _walk(self, first: Walker) -> Result:
        job, scheduler, stopped = self._job, self._scheduler, None
        self.activity, self.pool.statistics.started = "simulating", time.monotonic()
        self._periodic_due = time.monotonic() + _PERIOD
        try:
            scheduler.run(self._workers, first, self._when_due)
        except (Cancelled, Halted, MemoryError) as end:
            stopped = self._reason(end)
        except _Refuted:
            return self._refuted()
        if scheduler.failure:
            finder = next((w for w in self.pool.walkers if w is scheduler.finder), first)
            result = self._result_of(scheduler.failure, finder)
            return replace(result, stopped=stopped or result.stopped)
        self._warn_of_early_ends()
        # Where only a time was given, reaching it is the end that was asked for.
        is_timed = self._settings.max_run is None and self.pool.statistics.totals().steps > 0
        if stopped is Stop.TIMEOUT and is_timed:
            stopped = None
        verdict = Verdict.OK if stopped in (None, Stop.EXIT) else Verdict.UNKNOWN
        result = Result(verdict, bound=job.options.length, stopped=stopped)
        return self._last(result) if stopped in (None, Stop.EXIT, Stop.TIMEOUT) else result

    def _warn_of_early_ends(self) -> None:
        """The rest of a large set is tried if a guard refuses the draws, but not if a constraint
        does: every element would then give a successor to keep.
        """
        job, sampled, totals = self._job, self.pool.choices.sampled, self.pool.statistics.totals()
        constrained = job.model.constraints or job.model.action_constraints
        if sampled and constrained and totals.lengths < totals.ended * self.pool.walking.length:
            message = (
                f"behaviours took {totals.lengths / totals.ended:.3g} steps on average; one ends "
                "if the constraints rule out the few elements that a step draws from this set"
            )
            advice = "if the constraints allow few of its elements, make the set smaller"
            job.warnings.append(
                Diagnostic("draws-ruled-out", message, sampled[0].span, help=advice)
            )

    def _when_due(self) -> None:
        if self._job.model.periodic:
            with self._job.lock:
                if time.monotonic() >= self._periodic_due:
                    self._periodic_due = time.monotonic() + _PERIOD
                    if not self._periodic_holds():
                        raise _Refuted

    def _periodic_holds(self) -> bool:
        periodic = self._job.model.periodic
        return not periodic or self._job.evaluator.value(periodic.expr) is not FALSE

    def _refuted(self) -> Result:
        assert self._job.model.periodic
        return false("condition", self._job.model.periodic.name, self._job.model.periodic.expr)

    def _last(self, result: Result) -> Result:
        """What is checked once the behaviours have passed."""
        self._job.evaluator.cancel_token.cancel(False)
        self.pool.statistics.sample()  # So that `TLCGet` has the final estimates.
        if not self._periodic_holds():
            return self._refuted()
        result = concluded(self._job, result)
        return self._with_extent(result) if result.verdict is Verdict.OK else result

    def _with_extent(self, result: Result) -> Result:
        """Liveness is checked only on the fair loops that the behaviours happen to close."""
        job, plan = self._job, self._job.plan
        unused = ["view", "symmetry", *plan.idle]
        if plan.obligations and not self.pool.statistics.totals().fair:
            names = dict.fromkeys(obligation.name for obligation in plan.obligations)
            message = f"no behaviour closed a fair loop, so {', '.join(names)} went unchecked"
            advice = "use  riata check , longer behaviours or a smaller model"
            doubt = Diagnostic("no-fair-behaviour", message, plan.obligations[0].span, help=advice)
            if not (plan.initial or plan.invariants or plan.steps):
                return replace(result, verdict=Verdict.UNKNOWN, error=doubt)
            job.warnings.append(doubt)
            unused += names
        return replace(result, extent=extent_of(self._model, job.host.seed, unused))

    def _hand_over(self, path: Sequence[Move]) -> None:
        assert self._settings.on_behaviour
        with self.pool.replay.quietly():
            trace = self.pool.replay.trace(visits_of(path, self.pool.choices))
        self._settings.on_behaviour(trace)

    def _result_of(self, failure: Failure, walker: Walker) -> Result:
        self.failure, job = failure, self._job
        with self.pool.replay.quietly():
            if self._may_shrink(failure):
                self.activity = "shrinking"
                failure = shrink(job, walker, len(self.pool.choices.all), failure)
            with self._cancelling:
                self.activity = "replaying"
                job.evaluator.cancel_token.cancel(False)
        return replace(concluded(job, self.pool.replayed(failure)), stopped=self._limits.stopped)

    def _may_shrink(self, failure: Failure) -> bool:
        """Not if a step depends on more than its state and level, or changes the world."""
        job, effects = self._job, effects_of(self._job.model)
        if job.sets_registers or "Trace" in effects or Effect.WRITES in effects.values():
            return False
        group = failure.flaw.formula_in(job).group if failure.flaw else None
        in_atom = group in (Group.STATE_ATOM, Group.STEP_ATOM)
        return self._settings.shrink and len(failure.path) > 1 and not in_atom
