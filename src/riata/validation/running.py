"""Validate whole logs: choose the engine, and watch the time.

The evaluator begins. If the logs are long, the spec is compiled meanwhile, and the compiled engine
starts over on the lines that have been kept for it. The verdict is the same either way.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Lock
from typing import TYPE_CHECKING

from riata.core.diagnostics import RiataError
from riata.core.results import Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.engines.common.search import Halted
from riata.semantics.evaluate import Cancelled
from riata.validation.judging import Judge
from riata.validation.logs import Cursor, Given, Line, open_logs
from riata.validation.outcomes import Validation
from riata.validation.searching import Ending, Explained, Search
from riata.validation.tracking import Failed

if TYPE_CHECKING:
    from riata.validation.compiled.search import CompiledSearch

ENGINES = ("auto", "interpreted", "compiled")
COMPILE_AFTER = 1.5
"""Seconds of the processor that a search has taken, or is expected to take yet."""
_ESTIMATE_AFTER = 0.05
_TICK, _NOTICES_WITHIN, _EXPLAINS_WITHIN = 0.02, 0.3, 30
"""In seconds."""

_Errand = Callable[[], list[Line]]


class LogRun:
    """The search has a large stack. A generator of events runs on the caller's thread."""

    def __init__(self, judge: Judge, logs: Sequence[Given], engine: str) -> None:
        self._judge, self._engine = judge, engine
        self._token = judge.stepper.eval.cancel_token
        self._errands, self._replies = (
            SimpleQueue[_Errand | None](),
            SimpleQueue[list[Line] | None](),
        )
        self._logs = open_logs(logs, judge.events, self._fetch)
        self._search: Search | CompiledSearch | None = None
        self._compiled: CompiledSearch | None = None
        self._building: DeepCall[None] | None = None
        self._may_compile = engine != "interpreted"
        self._is_built = self._is_over = self._is_explaining = False
        self._race = Lock()
        self._is_racing = False
        """Whether the evaluator is to stop when the build is ready."""

    def result(self, timeout: float) -> Validation:
        work, stop = DeepCall(self._work), None
        try:
            stop = None if self._serve(timeout) else Stop.TIMEOUT
        except KeyboardInterrupt:
            stop = Stop.INTERRUPTED
        finally:
            self._end()
        try:
            result = self._stopped(work, stop) if stop else work.result()
        except RiataError as error:
            result = Result(Verdict.ERROR, error=error.diagnostic)
        return self._judge.summed_up(result, self._search.accepted if self._search else 0)

    def _stopped(self, work: DeepCall[Result], stop: Stop) -> Result:
        """A search that waits for input never notices."""
        result = Result(Verdict.UNKNOWN)
        with suppress(Cancelled, KeyboardInterrupt):
            if work.wait(_NOTICES_WITHIN) or (self._is_explaining and work.wait(_EXPLAINS_WITHIN)):
                result = work.result()
        return replace(result, stopped=stop) if result.verdict is Verdict.UNKNOWN else result

    # On the caller's thread

    def _serve(self, timeout: float) -> bool:
        """Whether the work ended in time."""
        deadline, began = time.monotonic() + timeout, time.process_time()
        while time.monotonic() < deadline:
            is_due = self._is_long(time.process_time() - began)
            if is_due and self._is_racing and self._may_compile and not self._building:
                self._building = DeepCall(self._build_aside)
            self._give_way()
            with suppress(Empty):
                if (errand := self._errands.get(timeout=_TICK)) is None:
                    return True
                self._replies.put(errand())
        return False

    def _is_long(self, spent: float) -> bool:
        size, used = sum(log.size for log in self._logs), sum(log.used for log in self._logs)
        left = spent * (size - used) / max(used, 1) if spent >= _ESTIMATE_AFTER else 0
        return max(spent, left) >= COMPILE_AFTER

    def _give_way(self) -> None:
        """Beside a busy evaluator, the build would wait for Python's lock after each call to C."""
        with self._race:
            is_preparing = bool(self._building) and self._may_compile and not self._is_built
            is_waiting = bool(self._compiled and self._compiled.waits_for_compiler)
            self._token.hold(self._is_racing and is_preparing and not is_waiting)

    def _end(self) -> None:
        with self._race:
            self._is_over = True
            self._token.cancel(not self._is_explaining)
        self._replies.put(None)
        if self._compiled:
            self._compiled.cancel()

    # On other threads

    def _fetch(self, errand: _Errand) -> list[Line]:
        self._errands.put(errand)
        if (reply := self._replies.get()) is None:
            raise Cancelled
        return reply

    def _build(self) -> None:
        from riata.validation.compiled.search import CompiledSearch

        self._compiled = CompiledSearch(self._judge.rules, self._judge.stepper, self._judge.events)
        if self._is_over:
            raise Cancelled
        self._compiled.build(self._logs)
        self._is_built = True

    def _build_aside(self) -> None:
        try:
            with suppress(RiataError, Halted, Cancelled):  # The evaluator gives the same verdict.
                self._build()
        finally:
            with self._race:
                self._may_compile = self._is_built
                if self._is_built and self._is_racing:
                    self._token.cancel()

    def _work(self) -> Result:
        try:
            return self._judge.false_assumption() or self._judged()
        finally:
            self._errands.put(None)
            if self._compiled:
                self._compiled.cancel()
            if self._building:
                self._building.result()
            if self._compiled:
                self._compiled.close()

    def _judged(self) -> Result:
        try:
            ending = self._searched(all(log.is_repeatable for log in self._logs))
            if not isinstance(ending, Explained) and ending.has_skipped:
                for log in self._logs:
                    log.rewind()
                ending = self._searched(False)
            assert self._search
            self._begin_explaining()
            result = self._judge.verdict(ending, self._search.accepted)
        except Failed as failed:
            result = self._judge.fault(failed)
        except Halted as halted:
            result = replace(self._unfinished(), stopped=halted.reason)
        except Cancelled:
            result = self._unfinished()
        is_compiled = bool(self._compiled) and self._search is self._compiled
        return replace(result, engine="compiled" if is_compiled else "interpreted")

    def _begin_explaining(self) -> None:
        """What has been found is not lost to the timeout."""
        with self._race:
            self._is_explaining = True
            self._token.cancel(False)

    def _unfinished(self) -> Result:
        self._begin_explaining()
        stuck = self._search.unfinished() if self._search else None
        return self._judge.unfinished(stuck) if stuck else Result(Verdict.UNKNOWN)

    def _searched(self, is_hasty: bool) -> Ending:
        judge, logs = self._judge, self._logs
        cursors = (Cursor.over(log.events_after(0, lambda: not self._may_compile)) for log in logs)
        search = Search(judge.rules, judge.stepper, judge.events, tuple(cursors), is_hasty)
        self._search = search
        if failure := search.begin():
            return failure
        if self._engine == "compiled" and not self._is_built:
            self._build()
        if ending := self._interpreted(search):
            return ending
        assert self._compiled and search.start
        start, self._search = search.start, self._compiled
        del search
        return self._compiled.run(start, is_hasty)

    def _interpreted(self, search: Search) -> Ending | None:
        """`None` if the compiled engine is to take over."""
        with self._race:
            if self._is_built:
                return None
            self._is_racing = True
        try:
            return search.run()
        except Cancelled:
            if self._is_over:
                raise
            return None
        finally:
            with self._race:
                self._is_racing = False
                self._token.hold(False)
                self._token.cancel(self._is_over)
