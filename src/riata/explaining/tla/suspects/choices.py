"""The other steps that could have been taken from the states of the trace."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

from riata.core.trace import Action
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.suspects.signs import Kind, Sign
from riata.semantics.evaluate.scope import PartialState
from riata.semantics.evaluate.steps import Way

_MOST_SUCCESSORS = 200
_MOST_CHOICES = 0.5
"""Without this limit, a network full of messages would outweigh every other sign."""
_STEP_WORK = 4


class Choices:
    def __init__(self, behaviour: Behaviour) -> None:
        self._behaviour = behaviour
        self._found: dict[int, dict[PartialState, Action | None]] = {}

    def signs(self, steps: list[int]) -> Iterator[tuple[int, Sign]]:
        logs = {step: math.log(len(self.successors(step)) or 1) for step in steps}
        ordered = sorted(logs.values())
        usual = (ordered[len(steps) // 2] + ordered[(len(steps) - 1) // 2]) / 2
        for step, each in logs.items():
            yield step, Sign(Kind.CHOICES, min(max(each - usual, -_MOST_CHOICES), _MOST_CHOICES))

    def successors(self, step: int) -> dict[PartialState, Action | None]:
        """The states to which the step could have led, other than the one that it leaves."""
        if step not in self._found:
            found: dict[PartialState, Action | None] = {}
            for way in self._behaviour.ways(step - 1):
                if len(found) < _MOST_SUCCESSORS:
                    self._solve(way, found)
            self._found[step] = found
        return self._found[step]

    def _solve(self, way: Way, found: dict[PartialState, Action | None]) -> None:
        behaviour, count = self._behaviour, len(self._behaviour.model.variables)

        def keep(next: PartialState) -> bool:
            behaviour.meter.spend(_STEP_WORK)
            is_whole = all(value is not None for value in next[:count])
            if is_whole and next != way.at.state and next not in found:
                found[next] = behaviour.relation.action(way.taken, way.at) if way.taken else None
            return len(found) >= _MOST_SUCCESSORS

        with suppress(*NO_VALUE):
            behaviour.relation.solve(way, keep)
