"""Random behaviours on the reference evaluator, by the same draws as `runtime/walk/walk.c`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto

from riata.core.results import Stop
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.search import Halted, Kind
from riata.engines.simulation.choices import Choices
from riata.engines.simulation.lassos import AtomFault, Lassos
from riata.engines.simulation.sketch import Sketches
from riata.engines.simulation.walker import (
    Failure,
    Move,
    Totals,
    WalkFailure,
    WalkSettings,
    Words,
    action_name,
    deadlock_in,
)
from riata.semantics.evaluate import EvaluationError, State, Taken

_STRIDE = 0x9E3779B97F4A7C15
_MASK = (1 << 64) - 1


def _scramble(x: int) -> int:
    """The finaliser of SplitMix64."""
    x &= _MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & _MASK
    return x ^ x >> 31


def _below(bits: int, count: int) -> int:
    return (bits >> 32) * count >> 32


class _Stuck(Enum):
    DISABLED = auto()
    CONSTRAINED = auto()


class InterpretedWalker:
    on_path: Callable[[Sequence[Move]], None] | None = None

    def __init__(
        self, job: Job, choices: Choices, walking: WalkSettings, sketches: Sketches | None
    ):
        self._job, self._choices, self._walking, self._sketches = (
            job,
            choices,
            walking,
            sketches,
        )
        self._evaluator, self._lassos = job.evaluator, Lassos(job)
        self._totals = Totals()
        self._starts: list[State] = []
        self._path: list[Move] = []
        self._random = 0

    def assumption_holds(self, formula: Formula) -> bool | None:
        return self._evaluator.holds(formula.expr)

    def begin(self) -> None:
        self.begin_checking()
        self._totals = Totals()

    def begin_checking(self) -> Failure | None:
        states: list[State] = []

        def found(state: State) -> bool:
            states.append(state)
            return False

        self._reseed(0)
        try:
            self._evaluator.initial_states(found)
        except EvaluationError:
            return Failure(
                None, [], WalkFailure(Kind.FAULT, self._job.groups[Group.INIT][0].number)
            )
        self._totals.generated += len(states)
        for state in states:
            self._path = [Move(state)]
            move = self._judged(None, 0, Move(state))
            if move.flaw:
                return Failure(None, [move], move.flaw)
            self._starts += [state] * move.inside
        return None

    def walk(self, numbers: range) -> Failure | None:
        for number in numbers:
            if failure := self._behaviour(number):
                return failure
            steps, totals = len(self._path) - 1, self._totals
            totals.ended += 1
            totals.lengths += steps
            totals.squares += steps * steps
            if self.on_path:
                self.on_path(self._path)
        return None

    def _behaviour(self, number: int) -> Failure | None:
        self._random = _scramble(self._walking.seed + number * _STRIDE)
        untried = list(range(len(self._choices.all)))
        path = self._path = [Move(self._starts[_below(self._draw(), len(self._starts))])]
        self._totals.behaviours += 1
        while True:
            self._poll()
            if self._sketches:
                self._sketches.add(path[-1].state)
            if self._job.plan.obligations and (lasso := self._lasso(number)):
                return lasso
            if len(path) > self._walking.length:
                return self._last_deadlock(number)
            move = self._try_any(untried)
            if move is _Stuck.DISABLED and self._job.model.check_deadlock:
                move = Move(path[-1].state, flaw=deadlock_in(self._job))
            if isinstance(move, _Stuck):
                return None
            path.append(move)
            if move.flaw:
                return Failure(number, path, move.flaw)

    def _last_deadlock(self, number: int) -> Failure | None:
        """An error in a step past the length is none."""
        state, level, job = self._path[-1].state, len(self._path), self._job
        if not job.model.check_deadlock:
            return None
        with job.host.without_effects():
            for choice in range(len(self._choices.all)):
                if self._offers(state, level, choice, 1):
                    return None
        flaw = deadlock_in(job)
        return Failure(number, [*self._path, Move(state, flaw=flaw)], flaw)

    def _poll(self) -> None:
        if self._evaluator.cancel_token.signalled:
            self._evaluator.cancel_token.check()
        if self._job.host.exit_requested:
            raise Halted(Stop.EXIT)

    def _lasso(self, number: int) -> Failure | None:
        obligations = range(len(self._job.plan.obligations))
        try:
            broken = self._lassos.broken([move.state for move in self._path], obligations)
        except AtomFault as fault:
            flaw = WalkFailure(Kind.FAULT, fault.formula.number)
            return Failure(number, self._path[: fault.shown], flaw, stutters=fault.stutters)
        self._totals.fair = self._lassos.saw_fair
        return Failure(number, self._path, None, *broken) if broken else None

    def _draw(self) -> int:
        self._random += _STRIDE
        return _scramble(self._random)

    def _try_any(self, untried: list[int]) -> Move | _Stuck:
        stuck = _Stuck.DISABLED
        for last in reversed(range(len(untried))):
            bits = self._draw()
            place = _below(bits, last + 1)
            untried[place], untried[last] = untried[last], untried[place]
            move = self._try(untried[last], bits & 0xFFFFFFFF | 1)
            if isinstance(move, Move):
                return move
            stuck = move if move is _Stuck.CONSTRAINED else stuck
            self._totals.retries += 1
        return stuck

    def _try(self, choice: int, draws: int) -> Move | _Stuck:
        state, level, bits = self._path[-1].state, len(self._path), draws
        offers = self._offers(state, level, choice, draws)
        if isinstance(offers, Move):
            return offers
        self._totals.generated += len(offers)
        stuck = _Stuck.CONSTRAINED if offers else _Stuck.DISABLED
        while offers:
            bits = _scramble(bits)
            place = _below(bits, len(offers))
            move, action = offers[place]
            self._path.append(move)
            move = self._judged(state, level, move)
            self._path.pop()
            if move.inside or move.flaw:
                self._totals.actions[action] += not (move.flaw and move.flaw.kind is Kind.FAULT)
                return move
            offers[place] = offers[-1]
            offers.pop()
        return stuck

    def _offers(
        self, state: State, level: int, choice: int, draws: int
    ) -> list[tuple[Move, str]] | Move:
        """Each successor with its action's name, or else the move that has no value."""
        offers: list[tuple[Move, str]] = []

        def found(successor: State, taken: Taken | None) -> bool:
            name = action_name(taken.definition if taken else None)
            offers.append((Move(successor, choice, draws), name))
            return False

        self._reseed(draws)
        try:
            for way in self._choices.ways_of(choice):
                if not offers:
                    self._evaluator.successors(state, level, found, None, way)
        except EvaluationError:
            branch = len(self._job.formulas) + self._choices.all[choice][0]
            return Move(state, choice, draws, flaw=WalkFailure(Kind.FAULT, branch))
        return offers

    def _judged(self, before: State | None, level: int, move: Move) -> Move:
        """`level` is that of the state before."""
        limits = [Group.CONSTRAINT] + [Group.ACTION_CONSTRAINT] * (before is not None)
        checks = [Group.INVARIANT, Group.INITIAL if before is None else Group.STEP]
        for group in (*limits, *checks):
            for formula in self._job.groups[group] if move.inside or group in checks else ():
                try:
                    holds = self._holds(formula, before, move.state, level)
                except EvaluationError:
                    return move._replace(flaw=WalkFailure(Kind.FAULT, formula.number))
                if not holds and group in checks:
                    return move._replace(flaw=WalkFailure(Kind.FALSE_FORMULA, formula.number))
                if not holds:
                    move = move._replace(inside=False)
                    break
        return move

    def _holds(self, formula: Formula, before: State | None, state: State, level: int) -> bool:
        if formula.group.is_of_steps:
            return self._evaluator.holds(formula.expr, before, state, level)
        return self._evaluator.holds(formula.expr, state, level=level + 1)

    def _reseed(self, draws: int) -> None:
        if self._job.draws:
            self._job.host.random = self._job.random_for(draws)

    def moves(self, state: Words, level: int, draws: int, choices: range) -> list[Move]:
        moves = []
        for choice in choices:
            offers = self._offers(state, level, choice, draws)
            if isinstance(offers, Move):
                moves.append(offers)
            else:
                moves += [self._judged(state, level, move) for move, _ in offers]
        return moves

    def starts(self, most: int) -> list[Words]:
        return self._starts[:most]

    def path(self) -> Sequence[Move]:
        return self._path

    def words(self, state: State) -> Words:
        return state

    def state(self, words: Words) -> State:
        return words

    def totals(self) -> Totals:
        return replace(self._totals, actions=self._totals.actions.copy())

    def stop(self) -> None:
        self._evaluator.cancel_token.cancel()
