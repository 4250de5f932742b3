"""Breadth-first search on the reference evaluator.

The checks come in TLC's order. In particular, a successor outside the constraints is not kept,
but must still satisfy the invariants and the properties of steps, and still prevents a deadlock.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from riata.core.ir import Definition, Expr
from riata.core.results import Stop
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.search import Counts, Finding, Findings, Halted, Key, Kind
from riata.semantics.evaluate import EvaluationError, State, Taken

if TYPE_CHECKING:
    from riata.engines.liveness.graph import Graph, Poll
    from riata.engines.liveness.small import SmallGraph

_INITIAL_BATCH = 1024  # As in explore.c.


class _EnoughFound(Exception):
    """No later finding is wanted."""


class InterpretedSearch:
    name = "interpreted"

    def __init__(self, job: Job) -> None:
        self._job, self._evaluator, self._groups = job, job.evaluator, job.groups
        self._findings = Findings(job.options.max_errors)
        self._numbers: dict[Hashable, int] = {}
        self._states: list[State] = []
        self._keys: list[Key] = []
        self._generated = self._explored = self._depth = 0
        self._initial = 0
        self._steps, self._firsts = Counter[Definition | None](), Counter[Definition | None]()
        self._takers: list[Definition | None] = []
        """The action of each successor of the state at hand."""
        self._waiting = list(job.groups[Group.TRIGGER])
        self._state_bits: list[int] = []
        self._edges: dict[tuple[int, int, int], None] = {}
        self._merges: dict[int, range] = {}
        self._reduces = bool(job.model.view or job.symmetry)
        self._keeps_graph = bool(job.plan.obligations)
        # Where the search is.
        self._level = range(0)
        self._unqueued = False
        """Whether the successor is stored, but in TLC would not be in the queue yet."""
        self._key: Key = (0, 0)
        self._state: State | None = None
        self._successor: State | None = None
        self._formula: Formula | None = None

    def assumption_holds(self, formula: Formula) -> bool | None:
        return self._evaluator.holds(formula.expr)

    def advance(self, depth: int, pause_at: int) -> list[Finding] | None:
        def work() -> None:
            self._explore_level()
            while self._explored < len(self._states) < pause_at and self._depth < depth:
                self._explore_level()

        return self._findings_of(work)

    def examine_front(self) -> list[Finding] | None:
        def work() -> None:
            for number in range(self._explored, len(self._states)):
                self._examine(number)
                self._explored += 1

        return self._findings_of(work)

    def _findings_of(self, work: Callable[[], None]) -> list[Finding] | None:
        try:
            work()
            return None
        except EvaluationError as error:
            assert self._formula
            key = self._key if self._successor or self._key[0] else (0, self._generated + 1)
            self._findings.add(Finding(Kind.FAULT, key, self._formula, self._successor, error))
        except _EnoughFound:
            pass
        return self._findings.first()

    def _explore_level(self) -> None:
        self._level = range(self._explored, len(self._states))
        if not self._depth:
            self._explore_initial()
            self._initial = self._initial or len(self._states)
        for number in self._level:
            if self._job.host.exit_requested:
                break
            self._explore(number)
            self._explored += 1
        self._depth += len(self._states) > self._level.stop
        if self._job.host.exit_requested:
            raise Halted(Stop.EXIT)

    def _begin(self, group: Group, parent: int) -> None:
        self._key, self._successor, self._formula = (parent, 0), None, self._groups[group][0]

    def _reseed(self, parent: int) -> None:
        if not self._job.repeatable:
            self._job.host.random = self._job.random_for(parent)

    def _explore_initial(self) -> None:
        batch: list[tuple[int, State]] = []

        def found(state: State) -> bool:
            self._generated += 1
            batch.append((self._generated, state))
            if len(batch) < _INITIAL_BATCH and not self._job.stepwise:
                return False
            self._take(0, batch)
            batch.clear()
            self._begin(Group.INIT, 0)
            return self._job.host.exit_requested

        self._reseed(0)
        self._begin(Group.INIT, 0)
        self._evaluator.initial_states(found)
        self._take(0, batch)

    def _explore(self, number: int) -> None:
        state = self._state = self._states[number]
        successors: list[State] = []
        self._takers.clear()

        def found(successor: State, taken: Taken | None) -> bool:
            self._takers.append(action := taken.definition if taken else None)
            self._steps[action] += 1
            successors.append(successor)
            if self._job.stepwise:
                self._generated += 1
                self._take(number + 1, [(len(successors), successor)])
                self._begin(Group.NEXT, number + 1)
            return False

        self._reseed(number + 1)
        self._begin(Group.NEXT, number + 1)
        self._evaluator.successors(state, self._depth, found)
        self._note_state(number, is_stuck=not successors)
        if self._job.stepwise:
            return
        self._generated += len(successors)
        # Stuttering leads nowhere new and satisfies every property; only a view could tell.
        viewed = self._job.model.view
        self._take(number + 1, [s for s in enumerate(successors, 1) if viewed or s[1] != state])

    def _examine(self, number: int) -> None:
        state = self._state = self._states[number]
        self._reseed(number + 1)
        self._begin(Group.NEXT, number + 1)
        is_stuck = False
        if self._job.model.check_deadlock:
            with suppress(EvaluationError):  # The step with the error is beyond the bound.
                is_stuck = not self._evaluator.successors(state, self._depth, lambda *step: True)
        self._note_state(number, is_stuck)

    def _note_state(self, number: int, is_stuck: bool) -> None:
        if is_stuck and self._job.model.check_deadlock:
            self._report(Kind.DEADLOCK)
        if self._keeps_graph:
            self._state_bits.append(self._bits(Group.STATE_ATOM))
            self._edges[number, number, self._bits(Group.STEP_ATOM)] = None

    def _take(self, parent: int, batch: list[tuple[int, State]]) -> None:
        for ordinal, self._successor in batch:
            self._key = (parent, ordinal)
            kept = self._all_hold(Group.CONSTRAINT)
            kept = kept and (not parent or self._all_hold(Group.ACTION_CONSTRAINT))
            successor = self._successor
            identity = self._identity(successor) if kept else None
            if identity is None or identity not in self._numbers:
                if identity is not None:
                    self._numbers[identity] = len(self._states)
                    self._states.append(successor)
                    self._keys.append(self._key)
                    self._unqueued = parent > 0
                    self._firsts[self._takers[ordinal - 1] if parent else None] += 1
                self._check_state(parent)
            elif self._reduces and self._states[self._numbers[identity]] != successor:
                self._merges[self._depth] = self._level
            if parent and not self._all_hold(Group.STEP):
                self._report(Kind.FALSE_FORMULA, (parent, successor))
            self._unqueued = False
            if parent and identity is not None and self._keeps_graph:
                self._edges[parent - 1, self._numbers[identity], self._bits(Group.STEP_ATOM)] = None

    def _identity(self, state: State) -> State:
        if not self._reduces:
            return state
        for self._formula in self._groups[Group.VIEW]:  # noqa: B020
            state = (self._evaluator.value(self._formula.expr, state, level=self._depth + 1),)
        return self._job.symmetry.canonical(state) if self._job.symmetry else state

    def _check_state(self, parent: int) -> None:
        if not self._all_hold(Group.INVARIANT) or not (parent or self._all_hold(Group.INITIAL)):
            self._report(Kind.FALSE_FORMULA, self._successor)
        for trigger in list(self._waiting):
            try:
                if not self._holds(trigger):
                    continue
            except EvaluationError:
                pass  # It is only a hint; the property itself decides what is an error.
            self._waiting.remove(trigger)

    def _holds(self, formula: Formula) -> bool:
        self._formula = formula
        state, successor, level = self._state, self._successor, self._depth
        if formula.group.is_of_steps:
            return self._evaluator.holds(formula.expr, state, successor or state, level)
        if successor is None:
            return self._evaluator.holds(formula.expr, state, level=level)
        return self._evaluator.holds(formula.expr, successor, level=level + 1)

    def _all_hold(self, group: Group) -> bool:
        for formula in self._groups[group]:  # noqa: SIM110 - `all` would be on the C stack.
            if not self._holds(formula):
                return False
        return True

    def _bits(self, group: Group) -> int:
        return sum([self._holds(formula) << i for i, formula in enumerate(self._groups[group])])

    def _report(self, kind: Kind, identity: object = None) -> None:
        assert self._formula
        finding = Finding(kind, self._key, self._formula, self._successor)
        if self._findings.add(finding, identity):
            raise _EnoughFound

    def merges(self) -> dict[int, range]:
        return self._merges

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None:
        if not level:
            self._numbers, self._edges = {}, {}
        self._reduces, self._keeps_graph = False, self._keeps_graph and not level
        self._explored, self._depth = len(self._states), level
        self._states += [self._states[number] for number in numbers]
        self._keys += [self._keys[number] for number in numbers]

    def counters(self) -> tuple[int, int]:
        distinct = len(self._states)
        return distinct - self._key[0] - self._unqueued, self._depth + (distinct > self._level.stop)

    def findings(self) -> list[Finding]:
        return self._findings.first()

    def counts(self) -> Counts:
        return Counts(len(self._states), self._generated, self._explored, self._depth)

    def distinct_up_to(self, key: Key) -> int:
        return bisect_right(self._keys, key)

    def state(self, number: int) -> State:
        return self._states[number]

    def parent(self, number: int) -> int:
        return self._keys[number][0]

    def position(self) -> tuple[int, State | None]:
        return self._key[0], self._successor

    def small_graph(self) -> SmallGraph | None:
        from riata.engines.liveness.small import SmallGraph, most_edges

        def words(rows: Sequence[int], group: Group) -> list[array[int]]:
            shifts = range(0, len(self._groups[group]), 32)
            return [array("I", [row >> shift & 0xFFFFFFFF for row in rows]) for shift in shifts]

        if not 0 < len(self._edges) <= most_edges(len(self._job.plan.obligations)):
            return None
        sources, targets, bits = zip(*self._edges, strict=True)
        initial, states = self.distinct_up_to((1, 0)), words(self._state_bits, Group.STATE_ATOM)
        return SmallGraph(initial, states, sources, targets, words(bits, Group.STEP_ATOM))

    def graph(self, poll: Poll) -> Graph:
        import numpy as np

        from riata.engines.liveness.graph import Graph

        def words(
            rows: list[int], group: Group
        ) -> np.ndarray[tuple[int, int], np.dtype[np.uint32]]:
            width = (len(self._groups[group]) + 31) // 32
            data = b"".join(row.to_bytes(4 * width, "little") for row in rows)
            return np.frombuffer(data, "<u4").reshape(len(rows), width)

        edges = [edge for edge in self._edges if edge[1] < self._explored]
        return Graph(
            initial=self.distinct_up_to((1, 0)),
            state_bits=words(self._state_bits, Group.STATE_ATOM),
            sources=np.array([edge[0] for edge in edges], np.uint32),
            targets=np.array([edge[1] for edge in edges], np.uint32),
            step_bits=words([edge[2] for edge in edges], Group.STEP_ATOM),
        )

    def initial_count(self) -> int:
        return self._initial

    def tallies(self) -> dict[Definition | None, tuple[int, int]]:
        return {action: (steps, self._firsts[action]) for action, steps in self._steps.items()}

    def taken(self) -> Collection[Expr]:
        return self._evaluator.taken

    def triggered(self, formula: Formula) -> bool:
        return formula not in self._waiting

    def stop(self) -> None:
        self._evaluator.cancel_token.cancel()

    def close(self) -> None:
        """Nothing is held but Python objects."""
