"""From a search to a result: assumptions, safety, liveness, postconditions and vacuity."""

from __future__ import annotations

import sys
import time
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import ActionCount, Counterexample, Coverage, Result, Stop, Verdict
from riata.core.text import count
from riata.engines.common.branches import untaken
from riata.engines.common.conditions import concluded, false_assumption
from riata.engines.common.extent import (
    extent_of,
    no_fair_behaviour,
    no_initial_state,
    without_loops,
)
from riata.engines.common.job import Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.replay import Replay, Visit
from riata.engines.common.search import Counts, Halted, Search
from riata.engines.liveness.formula import Obligation
from riata.semantics.evaluate import Cancelled, State

_FIRST_LIVENESS_CHECK = 100_000
_LIVENESS_CHECK_GROWTH = 8  # So the checks before the last cost a fraction of it.
_STOPS = (Cancelled, Halted, MemoryError)
_OUTGROWN = ("too-large", "too-deep", "recursion-limit")
"""The errors that say only that what a view leaves out has grown past a limit of Riata's."""


def _liveness_unchecked(job: Job, bound: int | None) -> Diagnostic:
    names = ", ".join(dict.fromkeys(obligation.name for obligation in job.plan.obligations))
    extent = "in any reachable state" if bound is None else f"within {count(bound, 'step')}"
    why = "a cluster keeps no graph" if job.options.ray else "the graph does not fit in memory"
    message = f"no safety check fails {extent}, but {why}, so {names} could not be checked"
    advice = "check liveness on one machine with more memory, or on a smaller model"
    return Diagnostic("liveness-unchecked", message, help=advice)


class Checker:
    def __init__(self, job: Job, search: Search, limits: Limits) -> None:
        self._job, self.search, self._limits = job, search, limits
        self._replay = Replay(job, lambda: self._way_to(*search.position()))
        self._lassos: dict[str, Result] = {}
        self._depth = sys.maxsize if job.options.length is None else job.options.length + 1
        self._bound: int | None = None
        """The length, once it has kept the search from a step."""
        self._final: Counts | None = None
        self._coverage: Coverage | None = None
        self._cancelled = self._lacks_graph = False
        self._unmet: Obligation | None = None
        """A premise of the plan that no behaviour satisfies."""
        self.activity = "assumptions"
        job.host.statistics, job.host.behaviour = self._statistics, self._replay.behaviour

    def cancel(self) -> None:
        self._cancelled = True
        self.search.stop()
        self._job.evaluator.cancel_token.cancel()

    def counts(self) -> Counts:
        """Those of the search itself, without what a probe adds."""
        return self._final or self.search.counts()

    @property
    def is_reporting(self) -> bool:
        """Whether it has found a failure, and now only puts it in order."""
        return self.activity == "replaying"

    @property
    def has_searched(self) -> bool:
        """Whether it will explore no more states. A view may still have to be probed."""
        counts = self.search.counts()
        is_complete = counts.explored == counts.distinct and not self._job.model.view
        return self.is_reporting or (self.activity == "liveness" and is_complete)

    def check(self) -> Result:
        job = self._job
        try:
            result = false_assumption(job, self._replay, self.search.assumption_holds)
            result = result or self._counted(concluded(job, self._outcome()))
        except RiataError as error:
            result = Result(Verdict.ERROR, error=error.diagnostic)
        except _STOPS as end:
            result = self._counted(Result(Verdict.UNKNOWN, stopped=self._reason(end)))
        if result.verdict is Verdict.OK:
            unused = [*["symmetry"] * bool(job.plan.obligations), *job.plan.idle]
            extent = extent_of(job.model, job.host.seed, unused)
            if self._unmet:  # Without a bound, that would be no pass.
                every = not self._unmet.span
                unjudged = [
                    o.name for o in job.plan.obligations if every or o.name == self._unmet.name
                ]
                extent = without_loops(extent, unjudged)
            result = replace(result, extent=extent)
        if not result.replayed:
            result = replace(result, stopped=self._limits.stopped or Stop.MEMORY)
        warnings = (*job.warnings, *job.evaluator.warnings)
        return replace(result, engine=self.search.name, warnings=warnings)

    def _outcome(self) -> Result:
        try:
            return self._check_behaviours() if self._job.model.init else Result(Verdict.OK)
        except _STOPS as end:
            reason = self._reason(end)
            if self._has_found():  # It may have been looking for more, or finishing the level.
                self.activity = "replaying"
                self._job.evaluator.cancel_token.cancel(False)
                return replace(self._failure(), stopped=reason)
            if reason is not Stop.EXIT:
                raise
        # An exit is no limit: as in TLC, the spec says that this is enough. Liveness has not been
        # checked by then, though.
        self._final = self.search.counts()
        verdict = Verdict.UNKNOWN if self._job.plan.obligations else Verdict.OK
        return Result(verdict, stopped=Stop.EXIT)

    def _reason(self, end: Exception) -> Stop:
        return end.reason if isinstance(end, Halted) else self._limits.stopped or Stop.MEMORY

    def _has_found(self) -> bool:
        return bool(self._lassos or self.search.findings())

    def _statistics(self) -> dict[str, int]:
        counts = self.counts()
        queue, diameter = max(0, counts.distinct - counts.explored), counts.depth
        if not self._final:
            queue, diameter = self.search.counters()
        return {
            "generated": counts.generated,
            "distinct": counts.distinct,
            "initial": self.search.initial_count() or self.search.distinct_up_to((1, 0)),
            "queue": queue,
            "diameter": diameter,
            "duration": int(time.monotonic() - self._limits.started),
        }

    def _way_to(self, parent: int, successor: State | None) -> list[Visit]:
        visits = [] if successor is None else [Visit(successor, parent)]
        while parent:
            number, parent = parent - 1, self.search.parent(parent - 1)
            visits.append(Visit(self.search.state(number), parent))
        return visits[::-1]

    def _around(self, numbers: list[int], loop: int) -> list[Visit]:
        states = [self.search.state(number) for number in (*numbers, numbers[loop])]
        parents = [0, *(number + 1 for number in numbers)]
        return [Visit(*pair) for pair in zip(states, parents, strict=True)]

    def _check_behaviours(self) -> Result:
        pause_at = _FIRST_LIVENESS_CHECK if self._job.plan.obligations else sys.maxsize
        while True:
            self.activity = "searching"
            if self._advance(self._depth, pause_at):
                return self._failure()
            counts = self.search.counts()
            if self._check_liveness(0, 0):
                break
            if counts.explored == counts.distinct:
                break
            pause_at = counts.distinct * _LIVENESS_CHECK_GROWTH
        if self._has_found():
            return self._failure()
        self._final, self._coverage = counts, self._covered(counts)
        success = self._success(counts)
        return self._hidden_failure() or success

    def _advance(self, depth: int, pause_at: int) -> bool:
        """Whether enough has been found."""
        search = self.search
        if search.advance(depth, pause_at) is not None:
            return True
        counts = search.counts()
        if counts.depth < self._depth or counts.explored == counts.distinct:
            return False
        self._bound = self._job.options.length
        with self._job.host.without_effects():
            return search.examine_front() is not None

    def _check_liveness(self, first: int, initial: int) -> bool:
        """Look for fair cycles among the explored states from `first` on. True ends the run."""
        if self._lacks_graph or not self._job.plan.obligations:
            return False
        try:
            return self.search.counts().explored > first and self._find_lassos(first, initial)
        except (Halted, MemoryError):
            if first:
                raise
            self._lacks_graph = True  # Safety can still be checked.
            return False

    def _find_lassos(self, first: int, initial: int) -> bool:
        job, counts = self._job, self.search.counts()
        self.activity = "liveness"
        from riata.engines.explicit.loops import Loops

        is_whole = counts.explored == counts.distinct and not first
        loops = Loops(self.search, is_whole, first, initial, self._poll)
        for obligation in job.plan.obligations:
            if obligation.name in self._lassos:
                continue
            if lasso := loops.lasso(obligation):
                self.activity = "replaying"
                visits = self._around([first + number for number in lasso.states], lasso.loop)
                self._lassos[obligation.name] = self._replay.lasso_result(
                    obligation, visits, lasso.loop
                )
                if len(self._lassos) + len(self.search.findings()) >= job.options.max_errors:
                    return True
                self.activity = "liveness"
        if is_whole:
            unmet = (p for p in job.plan.premises if not loops.has_fair_behaviour(p))
            self._unmet = next(unmet, None)
        return False

    def _poll(self, allocation: int) -> None:
        if self._cancelled:
            raise Cancelled
        if allocation > 1 << 20 and allocation > self._limits.room():
            raise Halted(Stop.MEMORY)

    def _hidden_failure(self) -> Result | None:
        job = self._job
        if not (job.model.view or job.symmetry):
            return None
        from riata.engines.explicit.probe import Probe

        def advance(depth: int, pause_at: int) -> bool:
            self.activity = "probing"
            return self._advance(depth, pause_at) or self._has_found()

        probe = Probe(job, self.search, self._depth, advance)
        if not probe.suspects:
            return None
        try:
            with job.host.without_effects():
                if not probe.from_the_start():
                    self._check_liveness(probe.first, probe.initial)
                if not (self._has_found() or probe.from_the_merges()):
                    return None
        except _STOPS as end:
            if self._has_found() or self._reason(end) not in (Stop.MEMORY, Stop.CAPACITY):
                raise
            job.evaluator.cancel_token.cancel(False)
            job.warnings.append(probe.out_of_room())
            return None
        failure = self._failure()
        if failure.error and failure.error.code in _OUTGROWN:
            job.warnings.append(probe.out_of_room())
            return None
        job.warnings.append(probe.warning())
        return failure

    def _failure(self) -> Result:
        self.activity, findings = "replaying", self.search.findings()
        results = [
            self._replay.result(finding, self._way_to(finding.key[0], finding.successor))
            for finding in findings
        ]
        first, *rest = results = [*results, *self._lassos.values()]
        if rest and (fault := next((r.error for r in rest if r.error), None)):
            self._job.warnings.append(fault)  # It ended the search for more.
        further = [
            Counterexample(r.verdict, r.property, r.trace, found_in=r.found_in)
            for r in rest
            if r.trace and not r.error
        ]
        counts = self.search.counts()
        is_cut = len(findings) == self._job.options.max_errors or any(r.error for r in results)
        if is_cut and not self._final:  # Other workers may have been further on.
            last = results[len(findings) - 1].trace
            distinct = self.search.distinct_up_to(findings[-1].key)
            # As in TLC, the state that fails is never queued.
            explored = findings[-1].key[0] + (findings[-1].successor is not None)
            counts = Counts(distinct, counts.generated, explored, len(last.steps) if last else 0)
        self._final = self._final or counts
        return replace(first, further=tuple(further), replayed=all(r.replayed for r in results))

    def _success(self, counts: Counts) -> Result:
        job, search = self._job, self.search
        if self._lacks_graph:
            return Result(Verdict.UNKNOWN, error=_liveness_unchecked(job, self._bound))
        if self._bound is not None:
            return Result(Verdict.OK, bound=self._bound)
        if not counts.distinct:
            return no_initial_state(job.model, counts.generated > 0)
        if self._unmet:
            job.warnings = [w for w in job.warnings if w.code != "liveness-under-constraint"]
            return no_fair_behaviour(job.model, self._unmet.name, self._unmet.span)
        for trigger in job.groups[Group.TRIGGER]:
            if not search.triggered(trigger):
                message = f"this is false in every state, so {trigger.name} says nothing here"
                job.warnings.append(Diagnostic("vacuous", message, trigger.expr.span))
        fired = {action.name for action, (steps, _) in search.tallies().items() if action and steps}
        names = dict.fromkeys(a.name for a in job.evaluator.action_tree.actions)
        unused = tuple(name for name in names if name not in fired)
        branches = untaken(job.evaluator.action_tree, search.taken(), unused)
        return Result(Verdict.OK, unused_actions=unused, untaken_branches=branches)

    def _counted(self, result: Result) -> Result:
        if not self._job.model.init:
            return result
        distinct, generated, _, depth = counts = self.counts()
        coverage = self._coverage or self._covered(counts)
        return replace(
            result, distinct=distinct, generated=generated, depth=depth, coverage=coverage
        )

    def _covered(self, counts: Counts) -> Coverage:
        tallies, actions = self.search.tallies(), self._job.evaluator.action_tree.actions
        return Coverage(
            self.search.initial_count(),
            max(0, counts.distinct - counts.explored),
            tuple(ActionCount(a.name, a.span, *tallies.get(a, (0, 0))) for a in actions),
        )
