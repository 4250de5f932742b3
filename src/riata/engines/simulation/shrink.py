"""Shorten a failing behaviour, keeping the same failure.

Passes only propose steps to follow. Every candidate is taken anew by the engine, and kept if it is
shorter and fails in the same way, so a faulty pass can waste time but cannot invent a behaviour.
Effort is counted in successors and not in seconds, so that the result can be repeated.

In a small state space the result is a shortest counterexample. Otherwise it is a local minimum.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, pairwise

from riata.engines.common.job import Job
from riata.engines.common.search import Halted
from riata.engines.simulation.lassos import AtomFault, Lassos
from riata.engines.simulation.walker import ANY_CHOICE, Failure, Move, Walker, Words, deadlock_in
from riata.semantics.evaluate import Cancelled

_EFFORT = 250_000
_FROM_THE_START = 50_000
_FROM_A_STEP = 400
"""What a breadth-first search may spend, of the whole effort."""
_LOOP_COST = 20
_CHOICES_AS_ONE = 8
_COPIES_AS_ONE = 16
"""What else costs as much as a successor: choices that are tried, and moves that are copied."""

_Step = tuple[Words, Move]
"""A move, and the state from which it was made."""


class _OutOfBudget(Exception):
    pass


def shrink(job: Job, walker: Walker, choices: int, failure: Failure) -> Failure:
    """If the run is stopped meanwhile, this gives the best so far."""
    shrinker = _Shrinker(job, walker, choices, failure)
    with suppress(_OutOfBudget, Cancelled, Halted):
        shrinker.run()
    return shrinker.failure


class _Shrinker:
    def __init__(self, job: Job, walker: Walker, choices: int, failure: Failure) -> None:
        self._job, self._walker, self._choices, self.failure = job, walker, choices, failure
        self._lassos = Lassos(job)
        self._path: list[Move] = []
        self._left = _EFFORT + 8 * len(failure.path)

    def run(self) -> None:
        walker = self._walker
        self._path = [move._replace(state=walker.words(move.state)) for move in self.failure.path]
        self._cut_loops()
        starts = dict.fromkeys([self._path[0].state, *walker.starts(_FROM_THE_START // 16)])
        if self._search([[Move(start)] for start in starts], _FROM_THE_START):
            return
        passes = (self._drop_stretches, self._drop_choices, self._take_shortcuts, self._drop_pairs)
        while any(map(self._helps, passes)):
            pass

    # Passes. Each goes on from whatever path is best by then.

    def _helps(self, attempt: Callable[[], None]) -> bool:
        before = len(self._path)
        attempt()
        return len(self._path) < before

    def _steps(self) -> list[_Step]:
        self._spend(len(self._path) // _COPIES_AS_ONE)
        return [(before.state, move) for before, move in pairwise(self._path)]

    def _cut_loops(self) -> None:
        end = len(self._path) - 2 if self.failure.flaw else self.failure.loop
        latest = {move.state: index for index, move in enumerate(self._path[: end + 1])}
        steps, kept, index = self._steps(), [], 0
        while (index := latest[self._path[index].state]) < end:
            kept.append(steps[index])
            index += 1
        self._follow(self._path[:1], kept + steps[end:])

    def _drop(self, indices: Collection[int]) -> None:
        first = min(indices)
        if first < len(self._path) - 1:
            rest = enumerate(self._steps()[first:], first)
            self._follow(self._path[: first + 1], [step for i, step in rest if i not in indices])

    def _drop_stretches(self) -> None:
        size = len(self._path)
        while size := size // 2:
            for start in reversed(range(0, len(self._path) - 1, size)):
                self._drop(range(start, start + size))

    def _drop_choices(self) -> None:
        """Such as all that one process did by one action."""
        for choice in dict.fromkeys(move.choice for move in self._path[1:]):
            if uses := {i for i, move in enumerate(self._path[1:]) if move.choice == choice}:
                self._drop(uses)

    def _take_shortcuts(self) -> None:
        for end in reversed(range(1, len(self._path) - 1)):
            self._search([self._path[:end]], _FROM_A_STEP)

    def _drop_pairs(self) -> None:
        """A step, and a later one that undoes it."""
        for pair in combinations(range(len(self._path) - 1), 2):
            self._spend(1)
            self._drop(pair)

    def _search(self, frontier: list[list[Move]], effort: int) -> bool:
        """Look breadth first for the failure, or a quicker way onto the path. True if no shorter
        counterexample goes on from the frontier.
        """
        steps, least = self._steps(), self._left - effort
        places = {state: index for index, (state, _) in enumerate(steps)}
        seen = {way[-1].state for way in frontier}
        gain, shortcut = 0, frontier[0]
        for way in frontier:  # It grows meanwhile.
            if len(way) + 1 >= len(self._path) or self._offer(way):
                return bool(self.failure.flaw)
            if self._left < least:
                break
            if (saved := places.get(way[-1].state, 0) + 1 - len(way)) > gain:
                gain, shortcut = saved, way
            for move in self._moves(way, ANY_CHOICE, 1):
                self._spend(len(way) // _COPIES_AS_ONE)
                if self._may_end(way, move) and self._offer([*way, move]):
                    return bool(self.failure.flaw)
                if move.inside and not move.flaw and move.state not in seen:
                    seen.add(move.state)
                    frontier.append([*way, move])
        if gain:
            self._follow(shortcut, steps[places[shortcut[-1].state] :])
        return False

    # Taking and judging candidates

    def _moves(self, way: list[Move], choice: int, draws: int) -> list[Move]:
        state = way[-1].state
        choices = range(self._choices) if choice == ANY_CHOICE else range(choice, choice + 1)
        moves = self._walker.moves(state, len(way), draws, choices)
        self._spend(1 + len(moves) + len(choices) // _CHOICES_AS_ONE)
        if choice == ANY_CHOICE and not moves:
            return [Move(state, flaw=deadlock_in(self._job))]
        return moves

    def _spend(self, effort: int) -> None:
        self._left -= effort
        if self._left < 0:
            raise _OutOfBudget

    def _follow(self, start: list[Move], steps: Sequence[_Step]) -> None:
        """Take each step again as nearly as can be, or leave it out if it is now disabled."""
        way = list(start)
        for before, old in steps:
            moves = self._moves(way, old.choice, old.draws)
            for move in moves:
                if move.flaw and self._may_end(way, move):
                    self._offer([*way, move])
                    return
            if sound := [move for move in moves if move.inside and not move.flaw]:
                now = way[-1].state
                wanted = [
                    n if b == o else o for n, b, o in zip(now, before, old.state, strict=True)
                ]
                way.append(max(sound, key=lambda move: _likeness(move.state, wanted)))
        self._offer(way)

    def _may_end(self, way: list[Move], move: Move) -> bool:
        if self.failure.flaw or move.flaw:
            return move.flaw == self.failure.flaw
        return move.inside and any(earlier.state == move.state for earlier in way)

    def _offer(self, way: list[Move]) -> bool:
        """Keep a way if it is shorter and fails alike."""
        if len(way) >= len(self._path) or way[-1].flaw != self.failure.flaw:
            return False
        path = [move._replace(state=self._walker.state(move.state)) for move in way]
        loop = 0 if self.failure.flaw else self._loop_of(path)
        if loop is None:
            return False
        self._path, self.failure = way, replace(self.failure, path=path, loop=loop)
        return True

    def _loop_of(self, path: list[Move]) -> int | None:
        self._spend(_LOOP_COST + len(path))
        try:
            broken = self._lassos.broken([move.state for move in path], [self.failure.obligation])
        except AtomFault:
            return None
        return broken[1] if broken else None


def _likeness(state: Words, wanted: Sequence[object]) -> int:
    return sum([a == b for a, b in zip(state, wanted, strict=True)])
