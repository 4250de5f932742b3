"""The evaluator as engines use it: closed expressions, whole states and named steps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Analysis, Call, Definition, Expr, Model, Variable
from riata.core.ir.action_tree import ActionTree
from riata.core.trace import Action
from riata.core.values import Undefined, Value
from riata.semantics.evaluate.errors import EvaluationError
from riata.semantics.evaluate.expressions import Expressions
from riata.semantics.evaluate.known_step import KnownStep
from riata.semantics.evaluate.scope import Context, Env, PartialState, State
from riata.semantics.evaluate.steps import Steps, Taken, Way
from riata.semantics.library import Host


class Evaluator:
    """`level` is always the number of states in the behaviour up to and including `state`."""

    def __init__(self, model: Model, host: Host) -> None:
        self.model, self.host = model, host
        host.files = model.files
        self.analysis = Analysis()
        self._eval = Expressions(self.analysis, host)
        self._blank: PartialState = (None,) * model.slots
        self._padding = self._blank[len(model.variables) :]
        self.taken = self._eval.actions.taken
        self.cancel_token = self._eval.cancel_token
        self.warn_of_absent_key = self._eval.functions.warn_of_absent_key

    @property
    def warnings(self) -> list[Diagnostic]:
        return list(self._eval.warnings.values())

    @contextmanager
    def _testing(self, only: State | None) -> Iterator[None]:
        outer, self._eval.knows_next = self._eval.knows_next, only is not None
        try:
            yield
        finally:
            self._eval.knows_next = outer

    @contextmanager
    def guessing(self, state: State | None, next: State) -> Iterator[None]:
        """While this step is tested, try only its likely choices from a large set."""
        at = self._context(state, next, 0)
        self._eval.actions.known = KnownStep(at.state, at.next)
        try:
            yield
        finally:
            self._eval.actions.known = None

    @cached_property
    def action_tree(self) -> ActionTree:
        assert self.model.next
        return ActionTree(self.model.next, self.analysis)

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self._eval, self.action_tree)

    def _context(self, state: State | None, next: State | None, level: int) -> Context:
        return Context(
            self._blank if state is None else state + self._padding,
            self._blank if next is None else next + self._padding,
            level,
        )

    def value(
        self, expr: Expr, state: State | None = None, next: State | None = None, level: int = 0
    ) -> Value:
        try:
            return self._eval.value(expr, {}, self._context(state, next, level))
        except Undefined as problem:
            raise in_library(problem, expr) from None

    def holds(
        self, expr: Expr, state: State | None = None, next: State | None = None, level: int = 0
    ) -> bool:
        try:
            return self._eval.test(expr, {}, self._context(state, next, level))
        except Undefined as problem:
            raise in_library(problem, expr) from None

    def initial_states(self, found: Callable[[State], bool], only: State | None = None) -> bool:
        """Pass `found` each initial state, until it returns true. `only` tests one state."""
        init = self.model.init
        assert init
        at = self._context(None, only, -1).prime()
        variables = self.model.variables
        with self._testing(only):
            return self._solve(init, {}, at, lambda next: found(whole(variables, next, init, True)))

    def successors(
        self,
        state: State,
        level: int,
        found: Callable[[State, Taken | None], bool],
        only: State | None = None,
        relation: Expr | None = None,
    ) -> bool:
        """Pass `found` each next state, until it returns true. `only` tests one step.

        `relation` is a closed part of the next-state action, to use in its place.
        """
        variables, steps = self.model.variables, self._steps

        def solve(way: Way) -> bool:
            taken = way.taken
            source = taken.definition if taken else way.conjuncts[0][0]

            def arrive(next: PartialState) -> bool:
                self._eval.actions.steps += 1
                return found(whole(variables, next, source, False), taken)

            return steps.solve(way, arrive)

        try:
            with self._testing(only):
                return steps.visit(self._context(state, only, level), solve, relation)
        except Undefined as problem:
            raise in_library(problem, relation or self.action_tree.root.expr) from None

    def action(self, taken: Taken, state: State, next: State, level: int) -> Action:
        return self._steps.action(taken, self._context(state, next, level))

    def _solve(
        self, expr: Expr, env: Env, at: Context, then: Callable[[PartialState], bool]
    ) -> bool:
        try:
            return self._eval.actions.solve(expr, env, at, then)
        except Undefined as problem:
            raise in_library(problem, expr) from None


def whole(
    variables: Sequence[Variable], next: PartialState, source: Definition | Expr, initial: bool
) -> State:
    """The state that a solution gives. `source` is blamed for a variable that has no value."""
    state = tuple([value for value in next[: len(variables)] if value is not None])
    if len(state) == len(variables):
        return state
    missing = [variable.name for variable in variables if next[variable.index] is None]
    source = source.definition if isinstance(source, Call) else source
    fallback = "the initial predicate" if initial else "this action"
    who = source.name if isinstance(source, Definition) else fallback
    names = ", ".join(f"`{name}`" for name in missing)
    if initial:
        message = f"{who} gives {names} no value"
        advice = f"add a conjunct such as  /\\ {missing[0]} = ..."
    else:
        message = f"{who} gives {names} no next value"
        kept = missing[0] if len(missing) == 1 else f"<<{', '.join(missing)}>>"
        it = "it" if len(missing) == 1 else "them"
        advice = f"if {who} leaves {it} alone, add  /\\ UNCHANGED {kept}"
    raise EvaluationError(Diagnostic("unassigned-variable", message, source.span, help=advice))


def in_library(problem: Undefined, expr: Expr) -> EvaluationError:
    return EvaluationError(Diagnostic(problem.code, problem.message, expr.span, help=problem.help))
