"""A model's steps, one state at a time and by name, for a person or a picture to follow."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from riata.core.graphs import Edge, StateGraph
from riata.core.trace import Action, Trace
from riata.engines.common.job import Job
from riata.semantics.evaluate import EvaluationError, State, Taken


class Move(NamedTuple):
    action: Action | None
    state: State


class Stepper:
    """`level` is the number of states in the behaviour up to and including `state`."""

    def __init__(self, job: Job) -> None:
        self._job, self._model, self._evaluator = job, job.model, job.evaluator

    def moves(self, state: State | None, level: int, take: Callable[[Move], bool]) -> None:
        """Pass `take` each step from a state, or each initial state, until it returns true."""
        if state is None:
            self._evaluator.initial_states(lambda first: take(Move(None, first)))
            return

        def found(successor: State, taken: Taken | None) -> bool:
            action = self._evaluator.action(taken, state, successor, level) if taken else None
            return take(Move(action, successor))

        self._evaluator.successors(state, level, found)

    def broken_constraint(self, state: State | None, level: int, successor: State) -> str | None:
        for item in self._model.constraints:
            if not self._evaluator.holds(item.expr, successor, level=level + 1):
                return item.name
        for item in self._model.action_constraints if state is not None else ():
            if not self._evaluator.holds(item.expr, state, successor, level):
                return item.name
        return None

    def identity(self, state: State, level: int) -> State:
        """What the search tells states apart by."""
        if view := self._model.view:
            state = (self._evaluator.value(view.expr, state, level=level),)
        return self._job.symmetry.canonical(state) if self._job.symmetry else state


def state_graph(job: Job, size: int, trace: Trace | None) -> StateGraph:
    """The first `size` states of the search, and the steps between them."""
    job.host.replaying = True
    job.prepare()
    stepper, names = Stepper(job), tuple(variable.name for variable in job.model.variables)
    numbers: dict[State, int] = {}
    visits: list[tuple[State, int]] = []
    edges: dict[Edge, None] = {}

    def expand(source: int, state: State | None, level: int) -> None:
        def take(move: Move) -> bool:
            if not stepper.broken_constraint(state, level, move.state):
                identity = stepper.identity(move.state, level + 1)
                if identity not in numbers and len(visits) < size:
                    numbers[identity] = len(visits)
                    visits.append((move.state, level + 1))
                if state is not None and identity in numbers:
                    edges[Edge(source, numbers[identity], move.action)] = None
            return state is None and len(visits) == size

        job.host.random = job.random_for(source + 1)
        with suppress(EvaluationError):  # It ended the search, whose result reports it.
            stepper.moves(state, level, take)

    expand(-1, None, 0)
    initial = len(visits)
    for number, (state, level) in enumerate(visits):
        expand(number, state, level)
    path: list[int] = []
    if trace:
        steps = [*enumerate(trace.steps, 1)]
        with suppress(EvaluationError, KeyError):  # Its last state may be outside the constraints.
            for level, step in steps + ([] if trace.loop is None else [steps[trace.loop]]):
                path.append(
                    numbers[stepper.identity(tuple(map(step.state.__getitem__, names)), level)]
                )
    return StateGraph(names, [state for state, _ in visits], initial, list(edges), path)
