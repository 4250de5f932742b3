"""Choose the steps of model-based tests so that they cover the spec, and count what they covered.

A step that has not been taken from the present position comes first. Failing that, the run heads
for the nearest position that has one, and failing that it wanders: the implementation may have
state that the spec does not, so a covered graph is no reason to stop. For the same reason a step
that changes nothing is still taken now and then, but a run that has no other left ends.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from random import Random
from typing import NamedTuple

from riata.core.text import count
from riata.core.trace import Action
from riata.core.values import Value, show
from riata.semantics.evaluate import State
from riata.validation.driving import Position
from riata.validation.judging import Judge

_Place = frozenset[State]
_IDLE_SHARE = 1 / 8
"""How often a step that changes nothing is taken, where one that changes something would do."""
_MOST_LISTED = 10


class Transition(NamedTuple):
    state: Mapping[str, Value]
    action: Action

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {show(value)}" for name, value in self.state.items())
        return f"{self.action} where {values}"


@dataclass(frozen=True)
class Coverage:
    """What model-based tests that passed have covered."""

    seed: int
    runs: int
    actions: Mapping[str, int]
    """How many steps each took."""
    states: int
    transitions: int
    """The distinct pairs of a state and an action with its arguments that were taken."""
    untaken: tuple[Transition, ...]
    """Those that are enabled in a state that was reached, and were not taken."""
    unobserved: tuple[str, ...]
    """The variables that the driver never gave."""

    @property
    def untried(self) -> int:
        return len(self.untaken)

    def __str__(self) -> str:
        steps = count(sum(self.actions.values()), "step")
        known = count(self.transitions + self.untried, "transition")
        width, left = max(map(len, [*self.actions, "action"])), dict[str, list[Transition]]()
        for transition in self.untaken:
            left.setdefault(transition.action.name, []).append(transition)
        lines = [
            f"{count(self.runs, 'run')} and {steps} (seed={self.seed}) reached "
            f"{count(self.states, 'state')}, and took {self.transitions:,} of their {known}.",
            f"  {'action':{width}}    steps  untaken",
        ]
        for name, taken in self.actions.items():
            lines.append(f"  {name:{width}}  {taken:>7,}  {len(left.get(name, ())):>7,}")
        if left:
            in_turn = filter(None, chain.from_iterable(zip_longest(*left.values())))
            lines += [
                "Never taken:",
                *(f"  {each}"[:200] for each in islice(in_turn, _MOST_LISTED)),
            ]
            if self.untried > _MOST_LISTED:
                lines.append(f"  and {self.untried - _MOST_LISTED:,} more, which `untaken` lists")
        if self.unobserved:
            lines.append(f"Never compared: {', '.join(self.unobserved)}.")
        return "\n".join(lines)


class Explorer:
    def __init__(self, actions: Sequence[str], random: Random) -> None:
        self._random = random
        self.taken = dict.fromkeys(actions, 0)
        self._graph: dict[_Place, dict[Action, _Place | None]] = {}
        """Where each step last led, or `None` if it is untried."""
        self._examples: dict[_Place, State] = {}
        self._idled: set[Action] = set()
        """The steps that the run has taken since its state last changed."""
        self._untried = 0
        self._last: tuple[_Place, Action] | None = None
        self._left = 0

    def begin(self, steps: int) -> None:
        self._last, self._left = None, steps

    def choose(self, position: Position) -> Action | None:
        edges = self._arrive(position)
        if not edges or not self._left:
            return None
        untried = [action for action, end in edges.items() if end is None]
        way = None if untried or not self._untried else self._towards_untried(position.states)
        fresh = [action for action in edges if action not in self._idled]
        if not (way or fresh):
            return None
        action = way or self._pick(untried or fresh, position)
        self.taken[action.name] += 1
        self._last, self._left = (position.states, action), self._left - 1
        return action

    def _arrive(self, position: Position) -> dict[Action, _Place | None]:
        place = position.states
        if place not in self._graph:
            self._graph[place] = {a: None for a, it in position.enabled.items() if it.is_within}
            self._examples[place] = position.example
            self._untried += len(self._graph[place])
        if self._last:
            edges, action = self._graph[self._last[0]], self._last[1]
            self._untried -= edges[action] is None
            edges[action] = place
        if self._last and self._last[0] == place and not position.enabled[action].changes:
            self._idled.add(action)
        else:
            self._idled.clear()
        return self._graph[place]

    def _pick(self, actions: list[Action], position: Position) -> Action:
        """By name first, and the rarer the likelier, so that no action crowds out the others."""
        changing = [action for action in actions if position.enabled[action].changes]
        idle = [action for action in actions if not position.enabled[action].changes]
        actions = (
            idle if not changing or (idle and self._random.random() < _IDLE_SHARE) else changing
        )
        names = list(dict.fromkeys(action.name for action in actions))
        [name] = self._random.choices(names, [1 / (1 + self.taken[name]) for name in names])
        return self._random.choice([action for action in actions if action.name == name])

    def _towards_untried(self, start: _Place) -> Action | None:
        """The first step of a shortest way there, if the run has enough steps left."""
        pending = deque[tuple[_Place, Action | None, int]]([(start, None, 0)])
        seen = {start}
        while pending and pending[0][2] < self._left:
            place, first, distance = pending.popleft()
            edges = list(self._graph[place].items())
            self._random.shuffle(edges)
            for action, end in edges:
                if end is None:
                    return first
                if end not in seen:
                    seen.add(end)
                    pending.append((end, first or action, distance + 1))
        return None

    def coverage(self, seed: int, runs: int, judge: Judge) -> Coverage:
        names = [variable.name for variable in judge.rules.model.variables]
        untaken = tuple(
            Transition(dict(zip(names, self._examples[place], strict=True)), action)
            for place, edges in self._graph.items()
            for action, end in edges.items()
            if end is None
        )
        taken = sum(map(len, self._graph.values())) - len(untaken)
        return Coverage(seed, runs, self.taken, len(self._graph), taken, untaken, judge.unobserved)
