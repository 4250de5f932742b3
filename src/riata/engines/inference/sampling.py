"""Find reachable states by walking at random on the encoded step, a thousand walks at once.

Each walk favours some kinds of step, and one that meets known states starts again from another.
The work is counted, not timed, so that a run can be repeated.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.engines.inference.circuit import (
    Array,
    Circuit,
    Lanes,
    in_lane,
    rows_to_bits,
    to_bits,
    to_truths,
)
from riata.engines.inference.system import Moves, System, When
from riata.engines.symbolic.terms import SmtTerm, all_of
from riata.semantics.evaluate import State

_RESTART = 0.15
"""The chance that a walk which has come to a known state is given up."""
_IDLE_STEPS = 12
"""After so many steps in which no walk finds a new state, all are taken to be known."""
_MOST_UNTYPED = 16


class Effort(NamedTuple):
    lanes: int
    steps: int
    terms: int
    """The most terms that are computed, for all lanes each."""


THOROUGH = Effort(1024, 100, 6_000_000)
BRIEF = Effort(128, 12, 300_000)


class Unsafe(Exception):
    """A walk came to a state in which a goal is false, or the next-state action has no value."""


class Untyped(Exception):
    """Walks came to these states, which the type invariant does not allow."""

    def __init__(self, states: list[State]) -> None:
        self.states = states


class _Mover:
    def __init__(self, system: System, moves: Moves, random: np.random.Generator) -> None:
        self._system, self._moves, self._random = system, moves, random
        self._choosing = Circuit([*moves.guards, moves.fails])
        self._moving = Circuit([*moves.leaves.values(), moves.is_typed], self._choosing)
        given = {*moves.leaves, *moves.taken}
        variables = [*self._choosing.variables, *self._moving.variables]
        self._guessed = [each for each in variables if each not in given]
        self._kinds = np.array(moves.kinds)
        self.size = len(self._choosing) + len(self._moving) + 20 * len(moves.guards)

    def weights(self, lanes: int) -> Array:
        """For each walk, how much it likes each kind of step."""
        return self._random.random((lanes, max(self._moves.kinds) + 1), np.float32) ** 3 + 0.01

    def move(self, values: Lanes, weights: Array) -> tuple[Array, Array]:
        """The next state of each lane, and whether it has one."""
        moves, lanes = self._moves, len(weights)
        guess(values, self._guessed, lanes, self._random)
        self._choosing.run(values, lanes)
        if values[moves.fails]:
            raise Unsafe
        enabled = to_truths([values[guard] for guard in moves.guards], lanes)
        live = np.flatnonzero(enabled.any(axis=1)) if enabled.any() else np.arange(1)
        delays = self._random.standard_exponential((len(live), lanes), np.float32) + 1e-6
        chosen = (enabled[live] * weights.T[self._kinds[live]] / delays).argmax(axis=0)
        values.update(dict.fromkeys(moves.taken, 0))
        taken = rows_to_bits(np.arange(len(live))[:, None] == chosen)
        values.update(zip([moves.taken[branch] for branch in live], taken, strict=True))
        self._moving.run(values, lanes)
        has_moved = np.asarray(enabled.any(axis=0))
        if untyped := to_bits(has_moved) & ~values[moves.is_typed]:
            variables = [each for each in values if type(each) is SmtTerm and not each.args]
            places = np.flatnonzero(to_truths([untyped], lanes)[0])[:_MOST_UNTYPED].tolist()
            reached = self._system.reached
            raise Untyped([reached(moves, in_lane(values, variables, lane)) for lane in places])
        return self._system.layout.rows(values, moves.leaves, lanes), has_moved


def guess(values: Lanes, variables: list[SmtTerm], lanes: int, random: np.random.Generator) -> None:
    """Flags are sparse in some lanes, since the first that is set picks one of many values."""
    flags = [each for each in variables if each.is_boolean]
    if flags:
        chance = random.choice(np.array([0.5, 0.5, 0.25, 0.1, 0.03], np.float32), lanes)
        drawn = random.random((len(flags), lanes), np.float32) < chance
        values.update(zip(flags, rows_to_bits(drawn), strict=True))
    for number in (each for each in variables if not each.is_boolean):
        values[number] = random.geometric(0.25, lanes) - random.integers(1, 3, lanes)


class Sampler:
    def __init__(self, system: System, seed: int) -> None:
        self._system, self._layout = system, system.layout
        self._random = np.random.default_rng(seed)
        self._start = _Mover(system, system.start, self._random)
        self._step = _Mover(system, system.step, self._random)
        self._safe = all_of(system.holds[When.BEFORE])
        self._judging = Circuit([self._safe])
        self._can_judge = system.step.leaves.keys() >= set(self._judging.variables)

    def initial(self, known: Array, lanes: int = 4096) -> Array:
        """The one initial state that is known, and those that can be guessed."""
        values = self._layout.lanes(np.repeat(known, lanes, axis=0))
        rows, found = self._start.move(values, np.ones_like(self._start.weights(lanes)))
        return np.array(list({row.tobytes(): row for row in (*known, *rows[found])}.values()))

    def walk(self, origins: Array, effort: Effort) -> Array:
        """These states, and some that can be reached from them. Raises `Unsafe` or `Untyped`."""
        random, lanes, width = self._random, effort.lanes, origins.shape[1]
        steps = max(4, min(effort.steps, effort.terms // self._step.size))
        known = np.empty((len(origins) + lanes * steps, width), np.uint8)
        known[: len(origins)], size = origins, len(origins)
        seen = {row.tobytes() for row in origins}
        rows, weights = known[random.integers(size, size=lanes)], self._step.weights(lanes)
        idle = 0
        self._judge(origins)
        for _ in range(steps):
            self._system.unrolling.encoder.cancel_token.check()
            after, has_moved = self._step.move(self._layout.lanes(rows), weights)
            rows[has_moved] = after[has_moved]
            data, new = rows.tobytes(), []
            for lane in range(lanes):
                if (state := data[lane * width : (lane + 1) * width]) not in seen:
                    seen.add(state)
                    new.append(lane)
            known[size : size + len(new)] = rows[new]
            size += len(new)
            if (idle := 0 if new else idle + 1) == _IDLE_STEPS:
                break
            ends = random.random(lanes) < _RESTART
            ends[new] = False
            ended = np.flatnonzero(ends | ~has_moved)
            among = np.where(random.random(len(ended)) < 0.25, len(origins), size)
            rows[ended] = known[random.integers(among)]
            weights[ended] = self._step.weights(len(ended))
        self._judge(known[:size])
        return known[:size]

    def _judge(self, rows: Array) -> None:
        if self._can_judge:
            values = self._layout.lanes(rows)
            self._judging.run(values, len(rows))
            if values[self._safe] != (1 << len(rows)) - 1:
                raise Unsafe
