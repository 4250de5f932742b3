"""Choose the steps of model-based tests so that they cover the spec, and count what they covered.

A step that has not been taken from the present position comes first. Failing that, the run heads
for the nearest position that has one, and failing that it wanders: the implementation may have
state that the spec does not, so a covered graph is no reason to stop.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from riata.core.text import count
from riata.core.trace import Action
from riata.semantics.evaluate import State
from riata.validation.driving import Position

_Place = frozenset[State]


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
    untried: int
    """Those that are enabled in a state that was reached, and were not taken."""
    unobserved: tuple[str, ...]
    """The variables that the driver never gave."""

    def __str__(self) -> str:
        steps = count(sum(self.actions.values()), "step")
        known = count(self.transitions + self.untried, "transition")
        width = max(map(len, self.actions))
        lines = [
            f"{count(self.runs, 'run')} and {steps} (seed={self.seed}) reached "
            f"{count(self.states, 'state')}, and took {self.transitions:,} of their {known}.",
            *(f"  {name:{width}}  {taken:>7,}" for name, taken in self.actions.items()),
        ]
        if self.unobserved:
            lines.append(f"Never compared: {', '.join(self.unobserved)}.")
        return "\n".join(lines)


class Explorer:
    def __init__(self, actions: Sequence[str], random: Random) -> None:
        self._random = random
        self.taken = dict.fromkeys(actions, 0)
        self._graph: dict[_Place, dict[Action, _Place | None]] = {}
        """Where each step last led, or `None` if it is untried."""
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
        action = way or self._pick(untried or list(edges))
        self.taken[action.name] += 1
        self._last, self._left = (position.states, action), self._left - 1
        return action

    def _arrive(self, position: Position) -> dict[Action, _Place | None]:
        place = position.states
        if place not in self._graph:
            self._graph[place] = {a: None for a, within in position.enabled.items() if within}
            self._untried += len(self._graph[place])
        if self._last:
            edges, action = self._graph[self._last[0]], self._last[1]
            self._untried -= edges[action] is None
            edges[action] = place
        return self._graph[place]

    def _pick(self, actions: list[Action]) -> Action:
        """By name first, so that an action with many arguments does not crowd out the others."""
        name = self._random.choice(list(dict.fromkeys(action.name for action in actions)))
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

    def coverage(self, seed: int, runs: int, unobserved: tuple[str, ...]) -> Coverage:
        known = sum(map(len, self._graph.values()))
        taken = known - self._untried
        return Coverage(seed, runs, self.taken, len(self._graph), taken, self._untried, unobserved)
