"""A model, encoded once: any state of its type, the step from there, and the initial states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from riata.core.ir import Expr, Named
from riata.core.values import FALSE, TRUE
from riata.engines.inference.layout import Layout
from riata.engines.symbolic.faults import cannot
from riata.engines.symbolic.merging import merge
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.terms import (
    Guard,
    SmtTerm,
    all_of,
    any_of,
    both,
    exactly_one,
    implies,
    negate,
)
from riata.engines.symbolic.unrolling import Unrolling
from riata.semantics.evaluate import State
from riata.semantics.evaluate.scope import Context, PartialState


class When(Enum):
    INITIALLY = auto()
    BEFORE = auto()
    AFTER = auto()


@dataclass(frozen=True)
class Moves:
    """The branches of the initial predicate or of the next-state action."""

    guards: list[Guard]
    taken: list[SmtTerm]
    """For each branch, a variable that says whether it is the one that leads to `state`."""
    kinds: list[int]
    """Branches of one kind change the same variables."""
    allowed: Guard
    fails: Guard
    """That the formula has no value."""
    state: PartialState
    leaves: dict[SmtTerm, Any]
    is_typed: Guard


class System:
    """Raises `Refused` if the type invariant does not give each variable its possible values."""

    def __init__(self, unrolling: Unrolling, type_invariant: Expr, goals: Sequence[Named]) -> None:
        self.unrolling, self.goals = unrolling, goals
        self._type_invariant = type_invariant
        model, actions = unrolling.model, unrolling.encoder.actions
        assert model.init and model.next
        self._padding = actions.blank[len(model.variables) :]
        branches, fails = self._branches(type_invariant, unrolling.before_start)
        if not branches or unrolling.is_possible(fails):
            raise cannot("take the values of the variables from this type invariant")
        self.layout = Layout(unrolling.pool, unrolling.own(actions.merged(branches)[1]))
        self._before = self._at(self.layout.state + self._padding)
        for fact in (*self.layout.facts, self._holds(type_invariant, self._before)):
            unrolling.assume(fact)
        self.start = self._moves(model.init, unrolling.before_start)
        self.step = self._moves(model.next, self._before)
        self.at = {
            When.INITIALLY: self._at(self.start.state),
            When.BEFORE: self._before,
            When.AFTER: self._at(self.step.state),
        }
        self.holds = {
            when: [self._holds(goal.expr, at) for goal in goals] for when, at in self.at.items()
        }

    def _at(self, state: PartialState) -> Context:
        return Context(state, self.unrolling.encoder.actions.blank, 1)

    def _holds(self, formula: Expr, at: Context) -> Guard:
        """That it has a value, and is true."""
        holds, found = self.unrolling.truth(formula, at, 0)
        return both(holds, negate(any_of(found.values())))

    def _branches(self, relation: Expr, at: Context) -> tuple[list[tuple[Guard, Sym]], Guard]:
        unrolling = self.unrolling
        branches, found = unrolling.branches(relation, at)
        is_whole = [all(each is not None for each in unrolling.own(to)) for _, to in branches]
        partial = [guard for (guard, _), whole in zip(branches, is_whole, strict=True) if not whole]
        whole = [branch for branch, whole in zip(branches, is_whole, strict=True) if whole]
        return whole, any_of([*found.values(), *partial])

    def _moves(self, relation: Expr, at: Context) -> Moves:
        branches, fails = self._branches(relation, at)
        branches = branches or [(FALSE, self._before.state)]
        guards = [guard for guard, _ in branches]
        taken = [self.unrolling.pool.variable() for _ in branches]
        allowed = all_of([exactly_one(taken), *map(implies, taken, guards)])
        states = [self.unrolling.own(state) for _, state in branches]
        own = tuple(
            [merge(list(zip(taken, each, strict=True))) for each in zip(*states, strict=True)]
        )
        kinds: dict[tuple[bool, ...], int] = {}
        kept = [tuple([a is b for a, b in zip(s, self.layout.state, strict=True)]) for s in states]
        state = own + self._padding
        return Moves(
            guards,
            taken,
            [kinds.setdefault(each, len(kinds)) for each in kept],
            allowed,
            fails,
            state,
            self.layout.read(own),
            self._holds(self._type_invariant, self._at(state)),
        )

    def conflict(self, guards: Sequence[Guard]) -> list[Guard] | None:
        """Some of the guards that exclude each other, or else `None` and a `solution`."""
        guards = [guard for guard in dict.fromkeys(guards) if guard is not TRUE]
        return self.unrolling.solver.conflict(self.unrolling.path.facts, guards)

    def solution(self) -> dict[SmtTerm, Any]:
        return self.unrolling.solver.values()

    def truths(self, values: dict[SmtTerm, Any]) -> Callable[[Guard], bool]:
        return Solution(dict(values), self.unrolling.is_possible).holds

    def reached(self, moves: Moves, values: dict[SmtTerm, Any]) -> State:
        """The state that the moves lead to, for these values of the variables."""
        solution = Solution(dict(values), self.unrolling.is_possible)
        return tuple(map(solution.value, self.unrolling.own(moves.state)))
