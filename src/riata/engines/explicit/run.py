"""Run an engine on a large stack, while the calling thread watches the clock and the memory.

`auto` starts to interpret at once. If that takes more than a moment, the model is compiled, and
the search starts over as soon as it is ready. The interpreter goes on meanwhile only if the wait is
long. The cache notes the change of engine, so that the next run begins with the compiled one.
"""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from riata.core.cache import Cache, key_of
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Effect, Model
from riata.core.results import Progress, Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.engines.common.job import Job, cores, effects_of
from riata.engines.common.limits import TICK, Limits, resident_memory, wind_up
from riata.engines.common.options import Options
from riata.engines.common.search import Counts, Halted, Search
from riata.engines.explicit.checker import Checker
from riata.semantics.evaluate import Cancelled
from riata.semantics.repeats import reads_repeats, with_repeats

if TYPE_CHECKING:
    from riata.engines.compiled.build import Builder
    from riata.engines.compiled.engine import CompiledSearch

_MOMENT = 0.03
"""Seconds. A compiled model takes nearly as long to load from the cache."""
_LONGEST_HOLD = 1.0
_PATIENCE = 0.5
"""Seconds that a stopped run is given to wind up, before its counts are taken as they are."""
_PATIENCE_WITH_A_CLUSTER = 10.0


def _load_liveness() -> None:
    """NumPy is slow to import, so this runs beside a search in C. A failure is met again later."""
    with suppress(Exception):
        import_module("riata.engines.compiled.graph")
        import_module("riata.engines.liveness.search")


class _Attempt:
    """One engine's try at a model, on a thread of its own."""

    def __init__(self, engine: str, job: Job, limits: Limits) -> None:
        self.engine, self.job, self._limits = engine, job, limits
        self.go = threading.Event()
        """Until this is set, the compiled engine only gets ready, and the interpreter waits."""
        self.ready = threading.Event()
        """Set once it has a checker."""
        self.checker: Checker | None = None
        self._builder: Builder | None = None
        self._compiled: CompiledSearch | None = None
        self._cancelled = self._may_load_liveness = False
        self.call = DeepCall(self._work)

    def _search(self) -> Search:
        if self.engine == "interpreted":
            self.go.wait()
        if self._cancelled:
            raise Cancelled
        self.job.prepare()
        if self.job.reads_counters:
            self.job.host.workers = 1  # The counters mean what they do in TLC with one worker.
        if self.engine == "interpreted":
            from riata.engines.explicit.interpreted import InterpretedSearch

            return InterpretedSearch(self.job)
        from riata.engines.compiled.build import Builder
        from riata.engines.compiled.engine import CompiledSearch

        self._builder = Builder()
        if self._cancelled:
            raise Cancelled
        search = self._compiled = CompiledSearch(self.job, self._builder, self._limits)
        self._may_load_liveness = bool(self.job.plan.obligations) and cores() > 1
        return search

    def _work(self) -> Result:
        try:
            search = self._search()
        except RiataError as error:
            warnings = tuple(self.job.warnings)
            return Result(Verdict.ERROR, self.engine, error=error.diagnostic, warnings=warnings)
        except (Cancelled, Halted, MemoryError) as end:
            return self.unknown(end.reason if isinstance(end, Halted) else self._limits.stopped)
        try:
            self.checker = Checker(self.job, search, self._limits)
            self.ready.set()
            self.go.wait()
            return self.unknown(self._limits.stopped) if self._cancelled else self.checker.check()
        finally:
            search.close()

    def cancel(self) -> None:
        self._cancelled = True
        self.go.set()
        self.job.evaluator.cancel_token.cancel()
        if self._builder:
            self._builder.cancel()
        if self.checker:
            self.checker.cancel()

    @property
    def is_building_runtime(self) -> bool:
        return self._builder is not None and self._builder.is_building_runtime

    @property
    def is_reporting(self) -> bool:
        return self.checker is not None and self.checker.is_reporting

    @property
    def has_searched(self) -> bool:
        return self.checker is not None and self.checker.has_searched

    @property
    def must_end_by_itself(self) -> bool:
        return self.is_reporting or (self._compiled is not None and self._compiled.is_winding_up)

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._compiled.notices) if self._compiled else ()

    def tick(self) -> None:
        if self._compiled:
            self._compiled.tick()
        if self._may_load_liveness:
            from riata.engines.liveness.small import most_edges

            counts = self.counts()
            if counts.generated + counts.distinct > most_edges(len(self.job.plan.obligations)):
                self._may_load_liveness = False
                with suppress(RuntimeError):
                    DeepCall(_load_liveness)

    def counts(self) -> Counts:
        return self.checker.counts() if self.checker else Counts()

    def unknown(self, reason: Stop | None) -> Result:
        distinct, generated, _, depth = self.counts()
        return Result(
            Verdict.UNKNOWN,
            self.engine,
            distinct=distinct,
            generated=generated,
            depth=depth,
            stopped=reason or Stop.MEMORY,
            warnings=tuple(self.job.warnings),
        )

    def progress(self) -> Progress:
        preparing = "compiling" if self.engine == "compiled" else "assumptions"
        activity = self.checker.activity if self.checker else preparing
        counts, aside, disk = self._compiled.standing() if self._compiled else (None, None, 0)
        if not counts or activity != "searching":
            counts = self.counts()
        distinct, generated, explored, depth = counts
        seconds = time.monotonic() - self._limits.started
        queued = max(0, distinct - explored)
        figures = distinct, generated, queued, depth, seconds, resident_memory()
        initial = self.checker.search.initial_count() if self.checker else 0
        return Progress(
            self.engine,
            aside or activity,
            *figures,
            initial=initial or None,
            disk=disk,
            notices=self.notices,
        )


class _Run:
    def __init__(self, model: Model, options: Options) -> None:
        self._model, self._options = model, options
        self._limits = Limits(options)
        self._held: list[str] = []
        """What the interpreter has printed while it might yet be replaced."""
        self._printing = threading.Lock()
        engine = options.engine
        if engine == "auto" and Effect.WRITES in effects_of(model).values():
            engine = "compiled"  # A file cannot be unwritten for the second start.
        if options.checkpoint or options.ray:
            engine = "compiled"
        self._on_trial = self._holding = engine == "auto"
        self._attempts: list[_Attempt] = []
        self._current = self._attempt("interpreted" if self._on_trial else engine, self._print)
        self._rival: _Attempt | None = None
        self._notes: list[Diagnostic] = []
        self._name = _name_in_cache(model, options) if self._on_trial else ""
        self._was_compiled = self._on_trial and Cache("models").find(self._name) is not None
        if self._was_compiled:
            self._rival = self._attempt("compiled", options.on_print)
        else:
            self._current.go.set()

    def _attempt(self, engine: str, print: Callable[[str], None]) -> _Attempt:
        self._attempts.append(
            _Attempt(engine, Job(self._model, self._options, print), self._limits)
        )
        return self._attempts[-1]

    def _print(self, line: str) -> None:
        with self._printing:
            (self._held.append if self._holding else self._options.on_print)(line)

    def _end_trial(self) -> None:
        """Stay with the interpreter."""
        self._current.job.evaluator.cancel_token.hold(False)
        self._current.go.set()
        if self._rival:
            self._rival.cancel()
        with self._printing:
            self._rival, self._on_trial, self._holding = None, False, False
            for line in self._held:
                self._options.on_print(line)

    def result(self) -> Result:
        reason = self._limits.watch(self._has_ended, self._progress, self._cancel)
        current = self._current
        patience = _PATIENCE_WITH_A_CLUSTER if self._options.ray else _PATIENCE
        finished = wind_up(
            current.call, patience, lambda: current.must_end_by_itself, current.cancel
        )
        result = current.call.result() if finished else current.unknown(reason)
        if self._on_trial:
            self._end_trial()
        for cancelled in self._attempts:
            if cancelled is not current:
                cancelled.call.wait(_PATIENCE)
        if current.notices and self._options.on_progress:
            self._options.on_progress(current.progress())
        return replace(result, warnings=(*result.warnings, *self._notes))

    def _cancel(self) -> None:
        for attempt in filter(None, (self._current, self._rival)):
            attempt.cancel()

    def _has_ended(self) -> bool:
        if self._rival:
            self._rival.ready.wait(TICK / 4)
        self._current.tick()
        ended = self._current.call.wait(0 if self._rival else _MOMENT if self._on_trial else TICK)
        if self._on_trial and not ended:
            self._judge_trial()
        return ended

    def _progress(self) -> Progress:
        return (self._rival or self._current).progress()

    def _judge_trial(self) -> None:
        if self._current.has_searched:  # The rest is the same work on either engine.
            self._end_trial()
            return
        # The interpreter would slow the build of the model. If it won, that would be lost too.
        early = time.monotonic() - self._limits.started < _LONGEST_HOLD
        waits = early and not (self._rival and self._rival.is_building_runtime)
        self._current.job.evaluator.cancel_token.hold(waits)
        if not waits:
            self._current.go.set()
        rival = self._rival = self._rival or self._attempt("compiled", self._options.on_print)
        if rival.checker:
            self._current.cancel()
            self._current, self._rival, self._on_trial = rival, None, False
            rival.go.set()
            if not self._was_compiled:
                Cache("models").write(self._name, b"")
        elif rival.call.wait(0) and self._was_compiled:  # Go on as if the cache had no note.
            self._rival, self._was_compiled = None, False
            self._current.job.evaluator.cancel_token.hold(False)
            self._current.go.set()
        elif rival.call.wait(0):
            if error := rival.call.result().error:
                self._notes.append(replace(error, help="the slower interpreted engine was used"))
            self._end_trial()


def _name_in_cache(model: Model, options: Options) -> str:
    """It only decides which engine starts, so it need not tell all models apart."""
    sources = dict.fromkeys(expr.span.source for expr in model.nodes)
    return key_of("compiled", str(options.length), *(source.text for source in sources))


@contextmanager
def _terminated_as_if_interrupted(is_wanted: bool) -> Iterator[None]:
    """Only the main thread can have signals, and a caller's own handler is left to have them."""
    if is_wanted and threading.current_thread() is threading.main_thread():
        import signal

        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            try:
                yield
            finally:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
            return
    yield


def run(model: Model, options: Options) -> Result:
    """Check a model. A limit or Ctrl-C gives `unknown`, and a fault of the spec `error`."""
    if options.seed is None:
        options = replace(options, seed=random.Random().getrandbits(62))
    if reads_repeats(model):
        model = DeepCall(lambda: with_repeats(model)).result()
    with _terminated_as_if_interrupted(options.checkpoint is not None):
        return _Run(model, options).result()
