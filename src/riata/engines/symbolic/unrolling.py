"""All the behaviours of some length at once: a symbolic state for each step, and facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from riata.core.ir import Expr, Model, Variable
from riata.core.values import FALSE, TRUE
from riata.engines.symbolic.actions import Branches
from riata.engines.symbolic.binders import Sign
from riata.engines.symbolic.choices import Choices
from riata.engines.symbolic.encoder import Encoder
from riata.engines.symbolic.faults import EncodeAgain, Found, NoValue, Unassigned
from riata.engines.symbolic.narrowing import exclusions, narrowed
from riata.engines.symbolic.options import SymbolicOptions
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.solver import QuickVerdicts, Solver, Undecided
from riata.engines.symbolic.symbols import Partial, Set, Sym, Table, Text, Union
from riata.engines.symbolic.terms import (
    Form,
    Guard,
    Pool,
    SmtTerm,
    all_of,
    any_of,
    both,
    negate,
    variables_of,
)
from riata.semantics.evaluate import Evaluator
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.evaluate.scope import Context, PartialState
from riata.semantics.library import Host

if TYPE_CHECKING:
    from riata.frontend.types import Type, Typing


@dataclass(frozen=True)
class Path:
    states: tuple[PartialState, ...] = ()
    facts: tuple[Guard, ...] = ()
    pending: PartialState | None = None
    """The state that a transition has led to, before it becomes the last."""
    is_behaviour: bool = True
    """False once a state has been put on it that no transition led to."""


class Encoded(NamedTuple):
    value: Sym
    found: Found


class Transition(NamedTuple):
    allowed: Guard
    next: PartialState
    found: Found
    enabled: Guard | None
    """That the state before has a successor, if that came at no further cost."""
    can_be_taken: bool = False
    """True if that has been seen, which saves a query."""


class Unrolling:
    def __init__(
        self, model: Model, options: SymbolicOptions, seed: int, cancel_token: CancelToken
    ) -> None:
        self.model = self._loaded = model
        self.options, self.semantics = options, options.semantics
        self.path = Path()
        self._cancel_tokens = [cancel_token]
        self.constants: dict[str, Sym] = {}
        """Those that the cfg gives no value."""
        self.rigid: dict[Variable, Sym] = {}
        """The variables that stand in `model` for the constants that may have several values."""
        self.originals: dict[Expr, Expr] = {}
        """For the expressions in `model`, those in the model as it was loaded."""
        self.solver = Solver(seed)
        self.solver.timeout = options.query_timeout
        self.pool = Pool()
        self.stood_in: list[tuple[Expr, Guard]] = []
        """The undefined terms so far, and when each has taken an unknown value."""
        self._fruitless: dict[Expr, tuple[int, int]] = {}
        """For each action, for how many steps pruning its branches rests, and from which on."""
        self.choices = Choices(self.pool, self._type_of)
        self.host = options.host or Host()
        self.host.files = model.files
        self.encoder = Encoder(
            model, self.choices, self.host, cancel_token, self._may_hold, self._is_likely, options
        )

    def watch(self, evaluator: Evaluator) -> None:
        """Let `interrupt` reach the evaluator that is now at work."""
        self._cancel_tokens[1:] = [evaluator.cancel_token]
        self.encoder.cancel_token.check()

    def interrupt(self) -> None:
        for cancel_token in list(self._cancel_tokens):
            cancel_token.cancel()
        self.solver.interrupt()

    def close(self) -> None:
        self.solver.close()
        self.pool.made.clear()

    @cached_property
    def _typing(self) -> Typing:
        from riata.frontend.types import infer_model

        return infer_model(self._loaded)

    def _type_of(self, expr: Expr) -> Type:
        return (self.options.gen_type or self._typing.of)(self.originals.get(expr, expr))

    # Queries to the solver

    def is_possible(self, goal: Guard = TRUE) -> bool:
        return self.solver.is_possible(self.path.facts, goal)

    def _may_hold(self, goal: Guard) -> bool:
        try:
            return self.is_possible(goal)
        except Undecided:
            return True

    def _is_likely(self, goal: Guard) -> bool:
        return goal in self.solver.glance(self.path.facts, [goal]).possible

    def solve(self, goal: Guard = TRUE) -> Solution | None:
        """If it can, it gives a solution that meets no undefined term, and so can be replayed."""
        solution, undefined = self._solve(goal), any_of(guard for _, guard in self.stood_in)
        if solution and solution.holds(undefined):
            defined = both(goal, negate(undefined))
            if defined in self.solver.glance(self.path.facts, [defined], patience=10).possible:
                return self._solution(self.solver.values())
        return solution

    def _solve(self, goal: Guard) -> Solution | None:
        return self._solution(self.solver.values()) if self.is_possible(goal) else None

    def _solution(self, values: dict[SmtTerm, Any]) -> Solution:
        return Solution(values, lambda formula: self.solver.is_possible((), formula))

    def assume(self, fact: Guard) -> None:
        if fact is not TRUE:
            self.path = replace(self.path, facts=(*self.path.facts, fact))

    # Encoding

    def at(self, position: int, following: PartialState | None = None) -> Context:
        """In a state of the path, or on the step from it."""
        states = self.path.states
        position %= len(states)
        return Context(states[position], following or self.encoder.actions.blank, position + 1)

    @property
    def before_start(self) -> Context:
        blank = self.encoder.actions.blank
        return Context(blank, blank, -1, primed=True)

    def _encoded(self, expr: Expr, otherwise: Sym, work: Callable[[], Sym]) -> Encoded:
        drawn = len(self.choices.drawn)
        while True:
            with suppress(EncodeAgain):
                value, found = self.encoder.faults.apart(work)
                self._ask_for_stand_ins(found)
                break
            self.encoder.calls.forget(constants=True)
            del self.choices.drawn[drawn:]
        found = {cause: g for cause, g in found.items() if not isinstance(cause, NoValue)}
        for refusal in filter(None, found):
            refusal.span = refusal.span or expr.span
        return Encoded(otherwise if value is None else value, found)

    def _ask_for_stand_ins(self, found: Found) -> None:
        undefined = {cause: guard for cause, guard in found.items() if isinstance(cause, NoValue)}
        terms = {cause.expr: guard for cause, guard in undefined.items() if not cause.has_stand_in}
        never = self.solver.glance(self.path.facts, list(terms.values())).impossible
        if reached := {term for term, guard in terms.items() if guard not in never}:
            self.encoder.stand_ins.need(reached)
            raise EncodeAgain
        self.stood_in += [(cause.expr, g) for cause, g in undefined.items() if cause.has_stand_in]

    def truth(self, expr: Expr, at: Context, sign: Sign) -> Encoded:
        return self._encoded(expr, FALSE, lambda: self.encoder.test(expr, {}, at, sign))

    def value(self, expr: Expr, at: Context) -> Encoded:
        return self._encoded(expr, FALSE, lambda: self.encoder.value(expr, {}, at))

    def _from_last(self) -> Context:
        return self.at(-1) if self.path.states else self.before_start

    def branches(self, relation: Expr, at: Context) -> Encoded:
        encoder = self.encoder
        encoder.stand_ins.in_action = True
        try:
            return self._encoded(relation, [], lambda: encoder.actions.whole(relation, at))
        finally:
            encoder.stand_ins.in_action = False

    def transition(self, relation: Expr) -> Transition:
        """The ways on from the last state, or to a first one."""
        mark, actions = self.pool.mark(), self.encoder.actions
        branches, found = self.branches(relation, self._from_last())
        whole: Branches = []
        for guard, next in branches:
            missing = [each for each in self.model.variables if next[each.index] is None]
            if missing:
                refusal = Unassigned(missing[0], f"this gives `{missing[0].name}` no value")
                refusal.span = relation.span
                found = {**found, refusal: guard}
            else:
                whole.append((guard, next))
        can_be_taken = False
        if len(whole) > 1:
            # What cannot be taken would still add values to the state, and so work to each step.
            seen = self._sort_out(relation, [guard for guard, _ in whole])
            whole = [branch for branch in whole if branch[0] not in seen.impossible]
            can_be_taken = bool(seen.possible)
        if not whole:
            return Transition(FALSE, actions.blank, found, FALSE)
        enabled = any_of([guard for guard, _ in whole])
        allowed, next = actions.merged(whole)
        if self.path.states:
            next = narrowed(self.solver, self.path.facts, allowed, self.path.states[-1], next)
        for value in next:
            _name_parts(value)
        allowed = all_of([allowed, *exclusions(next)])
        is_plain = not variables_of(enabled, mark)
        return Transition(allowed, next, found, enabled if is_plain else None, can_be_taken)

    def _sort_out(self, relation: Expr, guards: list[Guard]) -> QuickVerdicts:
        """Later steps are harder, so a try that runs out of work is not repeated at once."""
        depth = len(self.path.states)
        pause, last = self._fruitless.get(relation, (0, 0))
        if last < depth < last + pause:
            return QuickVerdicts(set(), set())
        seen = self.solver.glance(self.path.facts, guards)
        is_settled = len(seen.possible) + len(seen.impossible) == len(set(guards))
        self._fruitless[relation] = (0 if is_settled else pause * 2 or 1, depth)
        return seen

    def stuck(self, relation: Expr, known: Guard | None) -> Encoded:
        """That the last state has no successor."""
        if known is not None:
            return Encoded(negate(known), {})
        actions, at = self.encoder.actions, self._from_last()
        enabled, found = self._encoded(
            relation, FALSE, lambda: actions.possible(lambda: actions.solve(relation, {}, at), -1)
        )
        return Encoded(negate(enabled), found)

    def stuck_at_end(self, relation: Expr) -> Encoded:
        """As `stuck`, where the step itself is not needed."""
        mark = self.pool.mark()
        branches, found = self.branches(relation, self._from_last())
        enabled = any_of([guard for guard, _ in branches])
        is_plain = not (variables_of(enabled, mark) or self.encoder.faults.can_meet(found))
        return self.stuck(relation, enabled if is_plain else None)

    def take(self, transition: Transition) -> None:
        self.assume(transition.allowed)
        self.path = replace(self.path, pending=transition.next)

    def advance(self) -> None:
        """Make the pending state the last."""
        assert self.path.pending is not None
        self.path = replace(self.path, states=(*self.path.states, self.path.pending), pending=None)
        self.encoder.calls.forget()

    def restore(self, path: Path) -> None:
        self.path = path
        self.encoder.calls.forget()

    def own(self, state: PartialState) -> Sequence[Sym]:
        """Without the places for the variables of instances and for constants."""
        return state[: len(self.model.variables)]


def _name_parts(value: Sym) -> None:
    """Have the solver name the terms of a state, or each query would go through all before it."""
    kind = type(value)
    parts: Iterable[Sym] = ()
    if kind is SmtTerm:
        (value.args[0] if value.form is Form.NOT else value).is_named = True
    elif kind is Text:
        parts = (value.code,)
    elif kind is Union or kind is Set:
        parts = (*value.guards, *value.guards.values())
    elif kind is Table or kind is Partial:
        parts = (*value.mapping.values(), value.domain if kind is Partial else None)
    for part in parts:
        _name_parts(part)
