"""The evaluator as engines use it: closed expressions, whole states and named steps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Analysis, Binder, Call, Definition, Expr, Model, Variable
from riata.core.ir.actions import alternatives
from riata.core.values import Undefined, Value
from riata.semantics.evaluate.errors import EvaluationError
from riata.semantics.evaluate.expressions import Expressions
from riata.semantics.evaluate.scope import Context, Env, PartialState, State, Thunk
from riata.semantics.library import Host


@dataclass(frozen=True, slots=True)
class Taken:
    """The named action that took a step."""

    definition: Definition
    env: Env


class Evaluator:
    """`level` is always the number of states in the behaviour up to and including `state`."""

    def __init__(self, model: Model, host: Host) -> None:
        self.model, self.host = model, host
        self.analysis = Analysis()
        self._eval = Expressions(self.analysis, host)
        self._blank: PartialState = (None,) * model.slots
        self._padding = self._blank[len(model.variables) :]
        self.cancel_token = self._eval.cancel_token
        self.warn_if_unlike = self._eval.warn_if_unlike

    @property
    def warnings(self) -> list[Diagnostic]:
        return list(self._eval.warnings.values())

    @contextmanager
    def without_warnings(self) -> Iterator[None]:
        """Testing a known step makes comparisons that finding it does not."""
        self._eval.quiet = True
        try:
            yield
        finally:
            self._eval.quiet = False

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
        assert self.model.next
        at = self._context(state, only, level)
        for expr, env, taken in self._actions(relation or self.model.next, {}, at, None):

            def arrive(next: PartialState, expr: Expr = expr, taken: Taken | None = taken) -> bool:
                source = taken.definition if taken else expr
                return found(whole(self.model.variables, next, source, False), taken)

            if self._solve(expr, env, at, arrive):
                return True
        return False

    def arguments(self, taken: Taken, state: State, next: State, level: int) -> Sequence[Value]:
        """The arguments of an action, or none if one of them has no value."""
        at = self._context(state, next, level)
        values = []
        for param in taken.definition.params:
            bound = taken.env[param]
            if param.arity:
                return ()
            try:
                if isinstance(bound, Thunk):
                    bound = self._eval.value(bound.expr, bound.env, at)
                values.append(bound)
            except (EvaluationError, Undefined):
                return ()
        return values

    def _solve(
        self, expr: Expr, env: Env, at: Context, then: Callable[[PartialState], bool]
    ) -> bool:
        try:
            return self._eval.actions.solve(expr, env, at, then)
        except Undefined as problem:
            raise in_library(problem, expr) from None

    def _actions(
        self, expr: Expr, env: Env, at: Context, taken: Taken | None
    ) -> Iterator[tuple[Expr, Env, Taken | None]]:
        parts = alternatives(expr, self.analysis)
        if not parts:
            yield expr, env, taken
        elif isinstance(expr, Binder):
            try:
                for inner in self._eval.bindings(expr, env, at):
                    yield from self._actions(expr.body, inner, at, taken)
            except Undefined as problem:
                raise self._eval.locate(problem, expr, env) from None
        elif unfolded := self._eval.names.unfold(expr, env, at):
            body, inner, _ = unfolded
            name = Taken(expr.definition, inner) if isinstance(expr, Call) else taken
            yield from self._actions(body, inner, at, name)
        else:
            for part in parts:
                yield from self._actions(part, env, at, taken)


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
