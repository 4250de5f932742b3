"""From a search to a result: assumptions, safety, liveness, postconditions and vacuity."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Counterexample, Result, Stop, Verdict
from riata.engines.common.conditions import false_assumption, false_postcondition
from riata.engines.common.extent import extent_of, no_initial_state
from riata.engines.common.job import Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.replay import Replay, Visit
from riata.engines.common.search import Counts, Finding, Halted, Search
from riata.semantics.evaluate import Cancelled, State

_FIRST_LIVENESS_CHECK = 100_000
_LIVENESS_CHECK_GROWTH = 8  # So the checks before the last cost a fraction of it.


class Checker:
    def __init__(self, job: Job, search: Search, limits: Limits) -> None:
        self._job, self.search, self._limits = job, search, limits
        self._replay = Replay(job, lambda: self._way_to(*search.position()))
        self._lassos: dict[str, Counterexample] = {}
        self._cancelled = False
        self.activity = "assumptions"
        job.host.statistics, job.host.behaviour = self._statistics, self._replay.behaviour

    def cancel(self) -> None:
        self._cancelled = True
        self.search.stop()
        self._job.evaluator.cancel_token.cancel()

    def check(self) -> Result:
        try:
            result = false_assumption(self._job, self._replay, self.search.assumption_holds)
            result = result or self._check_behaviours()
        except RiataError as error:
            result = Result(Verdict.ERROR, error=error.diagnostic)
        except (Cancelled, Halted, MemoryError) as end:
            result = self._after_stop(end)
        job = self._job
        if result.verdict is Verdict.OK:
            unused = ["symmetry"] * bool(job.plan.obligations)
            result = replace(result, extent=extent_of(job.model, job.host.seed, unused))
        warnings = (*job.warnings, *job.evaluator.warnings)
        return replace(result, engine=self.search.name, warnings=warnings)

    def _after_stop(self, end: Exception) -> Result:
        """A search for several counterexamples may be stopped after it has found some."""
        reason = end.reason if isinstance(end, Halted) else self._limits.stopped or Stop.MEMORY
        stopped = self._counted(Result(Verdict.UNKNOWN, stopped=reason), self.search.counts())
        # An exit is no limit: as in TLC, the spec says that this is enough. Liveness has not been
        # checked by then, though.
        if reason is Stop.EXIT and not self._job.plan.obligations:
            depth = max(stopped.depth or 0, self._job.host.level)
            stopped = replace(stopped, verdict=Verdict.OK, depth=depth)
        if self.activity != "replaying" and (self.search.findings() or self._lassos):
            self._job.evaluator.cancel_token.cancel(False)
            try:
                return replace(self._failure(self.search.findings()), stopped=reason)
            except RiataError as error:
                return Result(Verdict.ERROR, error=error.diagnostic)
            except Cancelled:
                pass
        return stopped

    def _statistics(self) -> dict[str, int]:
        counts = self.search.counts()
        return {
            "generated": counts.generated,
            "distinct": counts.distinct,
            "initial": self.search.distinct_up_to((1, 0)),
            "queue": counts.distinct - counts.explored,
            "diameter": counts.depth,
            "duration": int(time.monotonic() - self._limits.started),
        }

    @contextmanager
    def _replaying(self) -> Iterator[None]:
        before, self.activity = self.activity, "replaying"
        with self._replay.quietly():
            yield
        self.activity = before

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
        job, search = self._job, self.search
        if not job.model.init:
            return false_postcondition(job) or Result(Verdict.OK)
        depth = sys.maxsize if job.options.length is None else job.options.length + 1
        pause_at = _FIRST_LIVENESS_CHECK if job.plan.obligations else sys.maxsize
        while True:
            self.activity = "searching"
            if (enough := search.advance(depth, pause_at)) is not None:
                return self._failure(enough)
            counts = search.counts()
            if self._check_liveness(counts):
                break
            if counts.explored == counts.distinct or counts.depth >= depth:
                break
            pause_at = counts.explored * _LIVENESS_CHECK_GROWTH
        if search.findings() or self._lassos:
            return self._failure(search.findings())
        result = false_postcondition(job) or self._success(counts)
        return self._counted(result, counts)

    def _check_liveness(self, counts: Counts) -> bool:
        """Look for fair cycles among the states explored. True if enough has been found."""
        if not (self._job.plan.obligations and counts.explored):
            return False
        self.activity = "liveness"
        from riata.engines.liveness.search import find_lasso

        graph = self.search.graph(self._poll)
        for obligation in self._job.plan.obligations:
            if obligation.name in self._lassos:
                continue
            if lasso := find_lasso(graph, obligation, self._poll):
                with self._replaying():
                    visits = self._around(lasso.states, lasso.loop)
                    trace = self._replay.lasso(obligation, visits, lasso.loop)
                self._lassos[obligation.name] = Counterexample(
                    Verdict.LIVENESS, obligation.name, trace
                )
                if len(self._lassos) + len(self.search.findings()) >= self._job.options.max_errors:
                    return True
        return False

    def _poll(self, allocation: int) -> None:
        if self._cancelled:
            raise Cancelled
        if allocation > 1 << 20 and allocation > self._limits.room():
            raise Halted(Stop.MEMORY)

    def _failure(self, findings: list[Finding]) -> Result:
        results = []
        with self._replaying():
            for finding in findings:
                visits = self._way_to(finding.key[0], finding.successor)
                results.append(self._replay.failure(finding, visits))
        results += [
            Result(c.verdict, property=c.property, trace=c.trace) for c in self._lassos.values()
        ]
        first, *rest = results
        if rest and (fault := next((r.error for r in rest if r.error), None)):
            self._job.warnings.append(fault)  # It ended the search for more.
        further = [
            Counterexample(r.verdict, r.property, r.trace) for r in rest if r.trace and not r.error
        ]
        counts = self.search.counts()
        if len(findings) == self._job.options.max_errors or any(r.error for r in results):
            # Other workers may have been further on.
            last = results[len(findings) - 1].trace
            distinct = self.search.distinct_up_to(findings[-1].key)
            counts = counts._replace(distinct=distinct, depth=len(last.steps) if last else 0)
        return self._counted(replace(first, further=tuple(further)), counts)

    def _success(self, counts: Counts) -> Result:
        job, search = self._job, self.search
        assert job.model.init and job.model.next
        if counts.explored < counts.distinct:
            return Result(Verdict.OK, bound=job.options.length)
        if not counts.distinct:
            return no_initial_state(job.model, counts.generated > 0)
        for trigger in job.groups[Group.TRIGGER]:
            if not search.triggered(trigger):
                message = f"this is false in every state, so {trigger.name} says nothing here"
                job.warnings.append(Diagnostic("vacuous", message, trigger.expr.span))
        fired = {action.name for action in search.fired() if action}
        names = dict.fromkeys(a.name for a in job.evaluator.action_tree.actions)
        return Result(Verdict.OK, unused_actions=tuple(name for name in names if name not in fired))

    @staticmethod
    def _counted(result: Result, counts: Counts) -> Result:
        return replace(
            result, distinct=counts.distinct, generated=counts.generated, depth=counts.depth
        )
