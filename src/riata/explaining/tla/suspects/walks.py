"""Random behaviours that branch off the failing one, and how many of them fail too."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import suppress
from random import Random

from riata.core.trace import Action
from riata.explaining.tla.behaviour import NO_VALUE
from riata.explaining.tla.story.slicing import Failure
from riata.semantics.evaluate import AssertionFailed, Cancelled
from riata.semantics.evaluate.scope import Context, PartialState
from riata.semantics.evaluate.steps import Way

_MOST_TRIES = 48
_LEAST_TRIES = 3
_BEYOND = 3
"""How many steps longer than the failing behaviour a walk may be."""
_MOST_SUCCESSORS = 200
_STEP_WORK = 4
"""Charged for each step of a walk, so that one over known states ends too."""

_Moves = dict[PartialState, Way]


class Walks:
    """A walk takes each enabled action with equal chance, whatever its number of instances."""

    def __init__(self, failure: Failure) -> None:
        self._failure, self._behaviour = failure, failure.behaviour
        self._random = Random(0)
        self._ways: dict[PartialState, dict[str, list[Way]]] = {}
        self._moves: dict[tuple[PartialState, str], _Moves | None] = {}
        self._fails: dict[object, bool] = {}
        self.tries: Counter[int] = Counter()
        """How many walks started at each state of the trace."""
        self.failures: Counter[int] = Counter()
        self.passing: dict[str, dict[Context, None]] = defaultdict(dict)
        """The steps of the walks that did not fail, by action."""
        self._steps: dict[tuple[PartialState, PartialState], Context] = {}

    def sample(self, work: int) -> None:
        """Work back from the failure. Where walks have ceased to fail, few more are made."""
        is_there = self._failure.assertion is None  # An assertion fails only in a further step.
        starts = range(self._failure.step - is_there, -1, -1)
        with suppress(Cancelled), self._behaviour.meter.allowance(work):
            for turn in range(_MOST_TRIES):
                for start in starts:
                    is_near = start == starts[0] or self.failures[start + 1] or self.failures[start]
                    if is_near or turn < _LEAST_TRIES or (turn + start) % 6 == 0:
                        self.failures[start] += self._walk(start)
                        self.tries[start] += 1

    def chance(self, step: int) -> float:
        """That a walk from this state fails. It is on the low side if there were few."""
        if step == self._failure.step and not self.tries[step]:
            return 1.0
        return self.failures[step] / (self.tries[step] + 1)

    def successors(self, state: PartialState, level: int) -> dict[PartialState, Action | None]:
        found: dict[PartialState, Action | None] = {}
        for name in self._ways_from(state, level):
            for next, way in (self._moves_by(state, level, name) or {}).items():
                action = self._behaviour.relation.action(way.taken, way.at) if way.taken else None
                found.setdefault(next, action)
        return found

    def _walk(self, start: int) -> bool:
        state, taken = self._behaviour.contexts[start].state, []
        for level in range(start + 1, self._failure.step + _BEYOND + 1):
            self._behaviour.meter.spend(_STEP_WORK)
            names, stutters = list(self._ways_from(state, level)), False
            self._random.shuffle(names)
            for name in names:
                moves = self._moves_by(state, level, name)
                if moves is None:
                    return True
                stutters |= state in moves
                if choices := [next for next in moves if next != state]:
                    break
            else:
                if self._failure.is_deadlock and not stutters:
                    return True
                break
            next = self._random.choice(choices)
            step = self._steps.setdefault((state, next), Context(state, next, level))
            if self._breaks(step):
                return True
            taken.append((name, step))
            state = next
        for name, step in taken:
            self.passing[name][step] = None
        return False

    def _breaks(self, step: Context) -> bool:
        holds = self._failure.holds
        if holds is None:
            return False
        key = step if self._failure.is_of_steps else step.next
        if key not in self._fails:
            at = Context(step.next, self._behaviour.blank, step.level + 1)
            try:
                self._fails[key] = not holds(step if self._failure.is_of_steps else at)
            except NO_VALUE:
                self._fails[key] = False
        return self._fails[key]

    def _ways_from(self, state: PartialState, level: int) -> dict[str, list[Way]]:
        if state not in self._ways:
            found: dict[str, list[Way]] = {}

            def keep(way: Way) -> bool:
                found.setdefault(way.taken.definition.name if way.taken else "", []).append(way)
                return False

            with suppress(*NO_VALUE):
                self._behaviour.relation.visit(Context(state, self._behaviour.blank, level), keep)
            self._ways[state] = found
        return self._ways[state]

    def _moves_by(self, state: PartialState, level: int, name: str) -> _Moves | None:
        """`None` if the action comes to the assertion that failed."""
        if (state, name) not in self._moves:
            self._moves[state, name] = self._solve(self._ways_from(state, level)[name])
        return self._moves[state, name]

    def _solve(self, ways: list[Way]) -> _Moves | None:
        found: _Moves = {}
        count = len(self._behaviour.model.variables)
        for way in ways:

            def keep(next: PartialState, way: Way = way) -> bool:
                self._behaviour.meter.spend(_STEP_WORK)
                if all(value is not None for value in next[:count]):
                    found.setdefault(next, way)
                return len(found) >= _MOST_SUCCESSORS

            try:
                if self._behaviour.relation.solve(way, keep):
                    break
            except AssertionFailed as error:
                if error.diagnostic.span == self._failure.assertion:
                    return None
            except NO_VALUE:
                continue
        return found
