"""Every order in which the steps of a failure can be taken, each at most once, as a graph."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from riata.explaining.tla.behaviour import NO_VALUE
from riata.explaining.tla.steps import Refusal, StepFacts
from riata.explaining.tla.story.slicing import Failure
from riata.semantics.evaluate.scope import Context, PartialState

_MOST_POINTS = 300
"""The graph is followed no further than this, starting from the trace."""
_STEP_WORK = 2


class Point(NamedTuple):
    state: PartialState
    taken: frozenset[int]


class _Edge(NamedTuple):
    step: int
    target: int
    fails: bool


class Orders:
    def __init__(self, failure: Failure, facts: Mapping[int, StepFacts]) -> None:
        self._failure, self._behaviour = failure, failure.behaviour
        self.facts = {step: each for step, each in facts.items() if step <= failure.step}
        self._points: list[Point] = []
        self._numbers: dict[Point, int] = {}
        self._holds: dict[object, bool] = {}
        for step in (0, *self.facts):
            taken = frozenset(each for each in self.facts if each <= step)
            self._number(Point(self._behaviour.contexts[step].state, taken))
        self._edges: list[list[_Edge]] = []
        while len(self._edges) < min(len(self._points), _MOST_POINTS):
            self._edges.append(self._from(self._points[len(self._edges)]))

    @property
    def is_exact(self) -> bool:
        """Whether it has every order, and knows of each whether it fails."""
        return len(self._edges) == len(self._points) and self._failure.holds is not None

    @property
    def has_failure(self) -> bool:
        """If not, as when a step draws a random number, any guard would seem to be a repair."""
        return self.possible(lambda step, state: False) is None

    def possible(self, is_barred: Callable[[int, PartialState], bool]) -> set[int] | None:
        """The steps that some order still takes, if none is taken where it is barred.

        `None` if some order still fails.
        """
        pending, seen, steps = [0], {0}, set[int]()
        while pending:
            number = pending.pop()
            for edge in self._edges[number] if number < len(self._edges) else ():
                if is_barred(edge.step, self._points[number].state):
                    continue
                if edge.fails:
                    return None
                steps.add(edge.step)
                if edge.target not in seen:
                    seen.add(edge.target)
                    pending.append(edge.target)
        return steps

    def _number(self, point: Point) -> int:
        number = self._numbers.setdefault(point, len(self._points))
        if number == len(self._points):
            self._points.append(point)
        return number

    def _from(self, point: Point) -> list[_Edge]:
        edges, level = [], len(point.taken) + 1
        for step, facts in self.facts.items():
            if step not in point.taken:
                self._behaviour.meter.spend(_STEP_WORK)
                next = facts.again(point.state, level)
                if not isinstance(next, Refusal):
                    target = self._number(Point(next, point.taken | {step}))
                    edges.append(_Edge(step, target, self._fails(point.state, next, level)))
        return edges

    def _fails(self, state: PartialState, next: PartialState, level: int) -> bool:
        failure = self._failure
        if failure.holds is None:  # A deadlock or an assertion is known only by its state.
            return next == self._behaviour.contexts[failure.step].state
        at = Context(next, self._behaviour.blank, level + 1)
        at = Context(state, next, level) if failure.is_of_steps else at
        if (key := (at.state, at.next)) not in self._holds:
            try:
                self._holds[key] = failure.holds(at)
            except NO_VALUE:
                self._holds[key] = True
        return not self._holds[key]
