"""What the C runtime asks of Python while it runs.

These are called on the workers' threads. An exception cannot cross C, so one that is not the
spec's fault stops the run and is raised when the runtime returns.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

from riata.core.ir import Call
from riata.core.stack import allow_deep_recursion
from riata.core.values import Undefined, Value
from riata.engines.common.job import Formula, Job
from riata.engines.common.search import Finding, Findings, Key, Kind
from riata.engines.compiled import native
from riata.engines.compiled.heap import Heap
from riata.engines.compiled.programs import Program
from riata.semantics.evaluate import EvaluationError, State


class Services:
    heap: Heap
    program: Program
    worker: int
    """The worker on which values are made: the one that is being served."""
    stop: Callable[[], None]
    state: Callable[[int], State]
    """From the address of a packed one."""
    formulas: list[Formula]
    """The one that each piece is part of."""

    def __init__(self, job: Job, end_after: Callable[[int], None]) -> None:
        """`end_after` is given the parent at which the spec asks to exit."""
        self._job, self._end_after = job, end_after
        self.findings = Findings(job.options.max_errors)
        self.ids: dict[Key, int] = {}
        """The stored states that findings are about."""
        self.level = native.Level()
        """The search's, whose `base` makes the runtime's parents into those of the whole search."""
        self.slice = 0
        """Changes when the runtime's ids may be given to other states."""
        self.is_repeat: Callable[[int], bool] = lambda packed: False
        """Whether a state that is new to the runtime's table was met before that was emptied."""
        self.crash: BaseException | None = None
        self._position: tuple[int, Any] = (0, None)
        self._randoms: dict[int, tuple[int, Random]] = {}
        self.callbacks = native.Host(
            native.Compute(self._compute),
            native.Report(self._report),
            native.AbsentKey(self._absent_key),
            native.Notice(lambda: self.heap.forget()),
        )

    def position(self) -> tuple[int, State | None]:
        parent, successor = self._position
        return parent, self.state(successor) if successor else None

    def _compute(
        self, worker: int, number: int, parent: int, successor: Any, level: int, n: int, args: Any
    ) -> int:
        allow_deep_recursion()
        parent += self.level.base
        with self._job.lock:
            try:
                self.worker, self._position = worker, (parent, successor)
                operands = [self.heap.value(word) for word in args[:n]]
                return self.heap.word(self._operate(number, parent, level >> 3, operands))
            except (Undefined, EvaluationError):
                return 0
            except BaseException as crash:
                self._abandon(crash)
                return 0
            finally:
                self._position = (0, None)

    def _operate(self, number: int, parent: int, level: int, operands: list[Value]) -> Value:
        operation, host = self.program.host_operations[number], self._job.host
        if isinstance(operation, Call):
            return self._job.evaluator.value(operation)
        assert operation.function
        if not operation.effect:
            return operation.function(*operands)
        if self._randoms.get(self.worker, (None,))[0] != parent:
            self._randoms[self.worker] = (parent, self._job.random_for(parent))
        host.random, host.level = self._randoms[self.worker][1], level
        value = operation.function(host, *operands)
        if host.exit_requested:
            self._end_after(parent)
        return value

    def _report(self, kind: int, number: int, key: int, id: int, packed: int | None) -> int:
        allow_deep_recursion()
        try:
            if id and packed and self.is_repeat(packed):
                return native.NO_KEY
            base = self.level.base << 32
            formula, place = self.formulas[number], divmod(base + key, 1 << 32)
            successor = self.state(packed) if packed else None
            finding = Finding(Kind(kind), place, formula, successor)
            if id and not (self._job.symmetry or self._job.model.view):
                self.ids[place] = id
            state = f"{self.slice}/{id}" if id else successor
            identity = (place[0], successor) if formula.group.is_of_steps else state
            last = self.findings.add(finding, identity if kind == Kind.FALSE_FORMULA else None)
            return (last[0] << 32 | last[1]) - base if last else native.NO_KEY
        except BaseException as crash:
            self._abandon(crash)
            return 0

    def _absent_key(self, site: int, function: int, key: int) -> None:
        allow_deep_recursion()
        with self._job.lock:
            span, value = self.program.sites[site], self.heap.value
            self._job.evaluator.warn_of_absent_key(span, value(function), value(key))

    def _abandon(self, crash: BaseException) -> None:
        self.crash = self.crash or crash
        self.stop()
