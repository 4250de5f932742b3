"""The steps of a spec that agree with an event.

Successors are computed as in model checking and then compared with what was logged. Where the spec
chooses from a set and the event says what was chosen, the set is not listed, so it may be infinite.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from riata.core.ir import Analysis, Binder, Binds, Expr, Model, Op, Var
from riata.core.ir.action_tree import ActionTree
from riata.core.trace import Action
from riata.core.values import Undefined, Value, function
from riata.semantics.evaluate import EvaluationError, State
from riata.semantics.evaluate.actions import Actions, Then
from riata.semantics.evaluate.evaluator import in_library, whole
from riata.semantics.evaluate.expressions import Expressions
from riata.semantics.evaluate.scope import Context, Env, PartialState, Thunk, bind
from riata.semantics.library import Host, sets
from riata.semantics.matching import LOGS
from riata.validation.events import Event
from riata.validation.logged import Logged
from riata.validation.parts import fitting
from riata.validation.routes import Route, Routes

Found = Callable[[State, Action | None], bool]
"""Takes each step, and returns true to end the search."""

_Arrive = Callable[[PartialState, Env], bool]
"""Takes a solution, and the environment inside the call that names it."""


class Guided(Actions):
    """Solves an action. For `x' \\in S` it tries only the values that fit the logged `x`."""

    event = Event()

    def _solve_operator(self, expr: Op, env: Env, at: Context, then: Then) -> bool | None:
        name, args = expr.operator.name, expr.args
        if name == "\\cdot":  # The log says nothing about the state in the middle.
            return self._eval.actions.solve(expr, env, at, then)
        if name in ("\\in", "\\subseteq") and (opened := self._opened(args[0], env, at)):
            target = opened[0]
            index = target.variable.index if type(target) is Var else -1
            logged = self.event.state.get(index)
            if logged is None and name == "\\in":
                logged = self._from_parts(index, args[1], env, at)
            if logged is not None:
                return self._match_any(opened, self._fitting(logged, expr, env, at), then)
        return super()._solve_operator(expr, env, at, then)

    def _from_parts(self, variable: int, among: Expr, env: Env, at: Context) -> Logged | None:
        """A function that is chosen from `[S -> T]`, if its value at each key was logged."""
        items = {p[0]: item for (v, p), item in self.event.parts if v == variable and len(p) == 1}
        if not items or not self._names.is_lazy(among, env):
            return None
        head, inner, there = self._names.peel(among, env, at)
        if type(head) is not Op or head.operator.name != "[S -> T]":
            return None
        keys = self._eval.value(head.args[0], inner, there)
        return function(items) if type(keys) is frozenset and len(keys) == len(items) else None

    def _fitting(self, logged: Logged, choice: Op, env: Env, at: Context) -> Sequence[Value]:
        if choice.operator.name == "\\in":
            return self.select(logged, choice.args[1], env, at)
        return LOGS.select(logged, sets.describe_subsets(self._eval.value(choice.args[1], env, at)))

    def select(self, logged: Logged, among: Expr, env: Env, at: Context) -> Sequence[Value]:
        if self._names.is_lazy(among, env):
            head, inner, there = self._names.peel(among, env, at)
            if type(head) is Binder and head.kind is Binds.FILTER and head.bounds[0].domain:
                values = self.select(logged, head.bounds[0].domain, inner, there)
                return [v for v in values if self._eval.described.contains(among, env, at, v)]
        return fitting(logged, self._eval.described.description(among, env, at))

    def all(self, parts: Iterable[Expr], env: Env, at: Context, then: Then) -> bool:
        return self.conjoin([(part, env) for part in parts], 0, at, then)


class Stepper:
    """Raises `EvaluationError` where the spec has no value. `level` counts states, as there."""

    def __init__(self, model: Model) -> None:
        assert model.init and model.next
        self.model, self.init = model, Route((), model.init)
        self.eval = Expressions(Analysis(), Host(replaying=True))
        self.eval.knows_next = True
        self.eval.host.random.seed(0)
        self.solver = Guided(self.eval)
        self.routes = Routes(ActionTree(model.next, self.eval.analysis))
        self._blank: PartialState = (None,) * model.slots
        self._padding = self._blank[len(model.variables) :]

    def context(self, state: State | None, level: int) -> Context:
        """Without a state, the one in which `Init` is solved."""
        if state is None:
            return Context(self._blank, self._blank, -1, True)
        return Context(state + self._padding, self._blank, level)

    def holds(self, expr: Expr, state: State | None = None, next: State | None = None) -> bool:
        before, after = (self._blank if s is None else s + self._padding for s in (state, next))
        try:
            return self.eval.test(expr, {}, Context(before, after, 1))
        except Undefined as problem:
            raise in_library(problem, expr) from None

    def routes_of(self, event: Event) -> Sequence[Route]:
        return self.routes.of_event(event.action, len(event.args))

    def hidden_routes(self, names: Sequence[str]) -> list[Route]:
        return [route for name in names for route in self.routes.through(name)]

    def steps(
        self, route: Route, state: State | None, level: int, event: Event, found: Found
    ) -> bool:
        """Pass `found` each step by this route that agrees with the event."""
        at, call, variables = self.context(state, level), route.call, self.model.variables
        self.solver.event = event

        def arrive(next: PartialState, env: Env) -> bool:
            after = whole(variables, next, call or route.end, state is None)
            if not event.allows(after):
                return False
            if call is None:
                return found(after, None)
            args = self.arguments(route, env, at.with_next(next))
            if event.args and not (args and event.allows_args(args)):
                return False
            return found(after, Action(call.definition.name, args, call.definition.span))

        try:
            return self._follow(route, 0, event, {}, {}, at, arrive)
        except Undefined as problem:
            raise in_library(problem, route.end) from None

    def arguments(self, route: Route, env: Env, at: Context) -> tuple[Value, ...]:
        """As in a counterexample, there are none if one of them has no value."""
        bound = [env[param] for param in route.params]
        try:
            return tuple(
                [self.eval.value(b.expr, b.env, at) if isinstance(b, Thunk) else b for b in bound]
            )
        except (EvaluationError, Undefined):
            return ()

    def enter(self, expr: Expr, env: Env, at: Context) -> Env:
        """The environment inside a call or a `LET`."""
        unfolded = self.eval.names.unfold(expr, env, at)
        assert unfolded
        return unfolded[1]

    def _follow(
        self,
        route: Route,
        done: int,
        event: Event,
        env: Env,
        named: Env,
        at: Context,
        then: _Arrive,
    ) -> bool:
        hops = route.hops
        while done < len(hops):
            expr, part = hops[done]
            done += 1
            if type(expr) is Binder:
                for inner in self.bindings(route, event, expr, env, at):
                    if self._follow(route, done, event, inner, named, at, then):
                        return True
                return False
            if type(expr) is not Op:
                env = self.enter(expr, env, at)
                named = env if expr is route.call else named
            elif expr.operator.name == "/\\":
                return self._among_conjuncts(route, done, event, env, named, at, then)
            elif expr.operator.name != "\\/" and self.eval.branch(expr, env, at)[0] is not part:
                return False
        return self.solver.solve(route.end, env, at, lambda next: then(next, named))

    def _among_conjuncts(
        self,
        route: Route,
        done: int,
        event: Event,
        env: Env,
        named: Env,
        at: Context,
        then: _Arrive,
    ) -> bool:
        expr, part = route.hops[done - 1]
        assert isinstance(expr, Op)
        index = expr.args.index(part)

        def rest(next: PartialState, named: Env) -> bool:
            after = expr.args[index + 1 :]
            return self.solver.all(after, env, at.with_next(next), lambda last: then(last, named))

        def own(next: PartialState) -> bool:
            return self._follow(route, done, event, env, named, at.with_next(next), rest)

        return self.solver.all(expr.args[:index], env, at, own)

    def bindings(
        self, route: Route, event: Event, expr: Binder, env: Env, at: Context
    ) -> Iterator[Env]:
        """Those of an `\\E`, less the ones that would give the action other arguments."""
        try:
            if not event.args or not all(bound.domain for bound in expr.bounds):
                yield from self.eval.bindings(expr, env, at)
                return
            found = [env]
            for bound in expr.bounds:
                assert bound.domain
                if (logged := route.logged(bound.local, event.args)) is None:
                    values = list(self.eval.described.elements(bound.domain, env, at))
                else:
                    values = list(self.solver.select(logged, bound.domain, env, at))
                found = [bind(bound, value, inner) for inner in found for value in values]
            yield from found
        except Undefined as problem:
            raise self.eval.locate(problem, expr, env) from None
