"""Find the conjunct that keeps an action from taking the step of an event."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from riata.core.explanations import Operator
from riata.core.ir import Binder, Expr, Level, Op, Ref
from riata.core.trace import Action
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.guards import Blocked, blocked
from riata.explaining.tla.proofs import Prover
from riata.explaining.tla.source import written
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate import State
from riata.semantics.evaluate.scope import Context, Env, bind
from riata.semantics.library import OPERATORS
from riata.validation.events import Event
from riata.validation.parts import argument_reading
from riata.validation.routes import Route
from riata.validation.stepping import Stepper

_UNNAMED = "the next-state action"


class Obstacle(NamedTuple):
    case: Blocked
    term: Term
    """The false formula that the conjunct is a part of."""


class _Claim(NamedTuple):
    expr: Expr
    env: Env
    text: str | None = None


class _Way(NamedTuple):
    """One choice of the bound variables on a route."""

    action: Action | None
    claims: tuple[_Claim, ...]
    """The conjuncts of the step, in the order in which they are evaluated."""


class Obstacles:
    """What keeps each route from taking the step that starts at `step` of a behaviour.

    If that is the last step, the next state is unknown, and it is a guard that fails.
    """

    def __init__(self, stepper: Stepper, behaviour: Behaviour, step: int, event: Event) -> None:
        self._stepper, self._behaviour, self._step, self._event = stepper, behaviour, step, event
        self._at: Context = behaviour.contexts[step]

    def on(self, route: Route, allowed: State | None) -> Iterator[Obstacle]:
        """`allowed` is a next state that the route does reach, close to the logged one."""
        at = self._at.with_next(allowed + self._at.next[len(allowed) :]) if allowed else None
        for way in self._ways(route, 0, {}, None, (), ()):
            if at and not all(self._holds(claim.expr, claim.env, at) for claim in way.claims):
                continue
            for passed, claim in enumerate(way.claims):
                term = Term(self._behaviour, *claim)
                if self._step == self._behaviour.last:
                    term.unknowns = frozenset()
                if term.value(self._step) is not False:
                    continue
                term = self._disjunct(term, at) if at else term
                case = blocked(Prover().prove(term, self._step))[0]
                # Where the call has alternatives of its own, the one that came nearest.
                is_inner = case.action != _UNNAMED and claim.expr is route.end
                name = case.action if is_inner else self._name(route, way)
                # Not to reach the call at all is further off than any guard inside it.
                progress = case.progress + passed - 1000 * (way.action is None)
                yield Obstacle(Blocked(name, case.guard, progress), term)
                break

    def _holds(self, expr: Expr, env: Env, at: Context) -> bool:
        with suppress(*NO_VALUE):
            return self._behaviour.eval.test(expr, env, at)
        return False

    def _disjunct(self, term: Term, at: Context) -> Term:
        """The innermost alternative within a false term that makes it true of another step."""
        step, chosen, part = self._step, term, term
        with suppress(StopIteration, *NO_VALUE):
            while part.level is Level.ACTION:
                operands = part.operands(step)
                if part.operator is Operator.OR:
                    part = chosen = next(o for o in operands if self._holds(o.expr, o.env, at))
                elif part.operator in (Operator.SAME, Operator.AND):
                    part = next(o for o in operands if o.value(step) is False)
                elif part.operator is Operator.IF:
                    condition, *arms = operands
                    part = arms[not condition.value(step)]
                else:
                    break
        return chosen if chosen.value(step) is False else term

    def _name(self, route: Route, way: _Way) -> str:
        if route.call is None:
            return _UNNAMED
        return str(way.action or Action(route.call.definition.name, self._event.shown_args))

    def _ways(
        self,
        route: Route,
        done: int,
        env: Env,
        action: Action | None,
        before: tuple[_Claim, ...],
        after: tuple[_Claim, ...],
    ) -> Iterator[_Way]:
        self._behaviour.meter.check()
        if done == len(route.hops):
            yield _Way(action, (*before, _Claim(route.end, env), *after))
            return
        expr, part = route.hops[done]
        envs = [env]
        try:
            if isinstance(expr, Binder):
                envs = list(self._stepper.bindings(route, self._event, expr, env, self._at))
                if not envs:
                    yield _Way(action, (*before, *self._ranges(route, expr, env)))
            elif not isinstance(expr, Op):
                envs = [self._stepper.enter(expr, env, self._at)]
            elif expr.operator.name == "/\\":
                index, claims = expr.args.index(part), [_Claim(arg, env) for arg in expr.args]
                before, after = (*before, *claims[:index]), (*claims[index + 1 :], *after)
            elif expr.operator.name != "\\/":
                before = (*before, *_conditions(expr, part, env))
        except NO_VALUE:  # An earlier conjunct keeps the spec from ever coming here.
            yield _Way(action, before)
            return
        if route.call and expr is route.call:
            args = self._stepper.arguments(route, envs[0], self._at)
            if not self._event.allows_args(args):
                return
            action = Action(route.call.definition.name, args)
        for inner in envs:
            yield from self._ways(route, done + 1, inner, action, before, after)

    def _ranges(self, route: Route, expr: Binder, env: Env) -> Iterator[_Claim]:
        """That each logged argument is in its set, and then that no set is empty."""
        for bound in expr.bounds:
            if bound.domain and (logged := route.logged(bound.local, self._event.args)) is not None:
                span = bound.domain.span
                if not self._stepper.solver.select(logged, bound.domain, env, self._at):
                    test = Op(span, OPERATORS["\\in"], (Ref(span, bound.local), bound.domain))
                    text = f"{bound.local.name} \\in {written(bound.domain)}"
                    yield _Claim(test, bind(bound, argument_reading(logged), env), text)
        yield _Claim(expr, env)


def _conditions(expr: Op, arm: Expr, env: Env) -> Iterator[_Claim]:
    """What leads an `IF` or a `CASE` to an arm."""
    for guard, own in zip(expr.args[:-1:2], expr.args[1::2], strict=True):
        if own is arm:
            yield _Claim(guard, env)
            return
        yield _Claim(Op(guard.span, OPERATORS["~"], (guard,)), env, f"~({written(guard)})")
