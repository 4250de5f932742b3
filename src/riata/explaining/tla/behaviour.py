"""A trace as the reference evaluator sees it, and a meter on the work spent evaluating."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from riata.core.ir import Analysis, Binder, Bound, Call, Expr, Level, Literal, Model, Op, children
from riata.core.ir.action_tree import ActionTree
from riata.core.trace import Action, Step, Trace
from riata.core.values import Undefined, Value, brief
from riata.semantics.evaluate import Cancelled, EvaluationError
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.evaluate.expressions import Expressions
from riata.semantics.evaluate.scope import Context, Env, PartialState
from riata.semantics.evaluate.steps import Steps, Way
from riata.semantics.library import Host
from riata.semantics.matching import TRACES

NO_VALUE = (EvaluationError, Undefined)
"""What the evaluator raises for an expression that has no value."""
_ELEMENTS_PER_CALL = 8
"""Listing this many elements of a set is counted as one call."""


class WorkCounter(CancelToken):
    """Counts calls and turns of loops, not seconds, so that an explanation can be repeated."""

    def __init__(self) -> None:
        super().__init__()
        self.signalled = True
        self._used, self._limit = 0, math.inf

    def check(self) -> None:
        self._used += 1
        if self._used > self._limit:
            raise Cancelled

    def check_listing(self, count: int) -> None:
        self.spend(1 + count // _ELEMENTS_PER_CALL)

    def spend(self, work: int) -> None:
        self._used += work - 1
        self.check()

    @contextmanager
    def allowance(self, work: int) -> Iterator[None]:
        """Raise `Cancelled` past this much work, or sooner if an outer allowance ends."""
        outer, self._limit = self._limit, min(self._limit, self._used + work)
        try:
            yield
        finally:
            self._limit = outer


class Site(NamedTuple):
    """An expression, with all that is needed to evaluate it."""

    expr: Expr
    env: Env
    at: Context

    def part(self, expr: Expr) -> Site:
        return Site(expr, self.env, self.at)

    def prime(self) -> Site:
        return Site(self.expr, self.env, self.at.prime())

    @property
    def is_primed(self) -> bool:
        """An initial predicate is evaluated as if it were primed, but is not."""
        return self.at.primed and self.at.level > 0

    @property
    def operator(self) -> str | None:
        return self.expr.operator.name if isinstance(self.expr, Op) else None

    @property
    def operands(self) -> list[Site]:
        return [self.part(child) for child in children(self.expr)]


def is_written_as(action: Action, given: Action) -> bool:
    """Whether `given`, which may come from a file, stands for the spec's `action`."""
    return given.name == action.name and all(map(TRACES.fits, given.args, action.args))


class Behaviour:
    """Without a trace it has one step, in which no variable has a value."""

    def __init__(self, model: Model, trace: Trace | None, seed: int = 0) -> None:
        self.model = model
        self.host = Host(seed=seed, check_deadlock=model.check_deadlock, replaying=True)
        self.host.random.seed(seed)
        self.host.behaviour = lambda: [step.state for step in self.steps[: self.host.level]]
        self.eval = Expressions(Analysis(), self.host)
        self.eval.knows_next = True
        self.eval.cancel_token = self.meter = WorkCounter()
        self.names = self.eval.names
        self.blank: PartialState = (None,) * model.slots
        self._binders: dict[Binder, Binder] = {}
        self._follow(trace)

    def along(self, trace: Trace) -> Behaviour:
        """Another behaviour of the model, which shares this one's evaluator and meter."""
        other = copy(self)
        other._follow(trace)
        return other

    def trace_of(
        self,
        states: Sequence[PartialState],
        actions: Sequence[Action | None],
        loop: int | None = None,
    ) -> Trace:
        """Each action leads to the state of its index. One more closes the loop."""
        names = tuple(variable.name for variable in self.model.variables)
        steps = [
            Step({n: v for n, v in zip(names, state, strict=False) if v is not None}, action)
            for state, action in zip(states, actions, strict=False)
        ]
        return Trace(names, tuple(steps), loop, actions[-1] if len(actions) > len(steps) else None)

    def _follow(self, trace: Trace | None) -> None:
        model, self.trace = self.model, trace
        self.steps: tuple[Step, ...] = trace.steps if trace else ()
        self.loop = trace.loop if trace else None
        self.last = max(len(self.steps) - 1, 0)
        padding = self.blank[len(model.variables) :]
        states = [
            tuple(step.state[variable.name] for variable in model.variables) + padding
            for step in self.steps
        ] or [self.blank]
        nexts = [*states[1:], self.blank if self.loop is None else states[self.loop]]
        self.contexts = [
            Context(state, next, level)
            for level, (state, next) in enumerate(zip(states, nexts, strict=True), 1)
        ]
        if trace and model.view and self.loop is not None:
            self._close_loop(trace.loop_action)

    def _close_loop(self, action: Action | None) -> None:
        """Under a VIEW, the last step of a loop may lead to another state with the same view."""
        at, alike = self.contexts[-1], list[tuple[bool, bool, PartialState]]()
        if action is None and at.state == at.next:
            return

        def keep(way: Way, next: PartialState) -> bool:
            if None not in next[: len(self.model.variables)] and self.look_alike(next, at.next):
                own = way.taken and self.relation.action(way.taken, way.at)
                is_named = bool(own and action and is_written_as(own, action))
                alike.append((is_named, next == at.next, next))
            return False

        for way in self.ways(self.last):
            with suppress(*NO_VALUE):
                self.relation.solve(way, partial(keep, way))
        *_, best = max(alike, key=lambda each: each[:2], default=(at.next,))
        if best != at.next:
            self.contexts[-1] = at.with_next(best)

    def look_alike(self, state: PartialState, other: PartialState) -> bool:
        """Whether two states are equal, or have the same view."""
        if state == other or not (view := self.model.view):
            return state == other
        ours, theirs = (Site(view.expr, {}, Context(e, self.blank, 1)) for e in (state, other))
        return self.value(ours) == self.value(theirs)

    @cached_property
    def relation(self) -> Steps:
        assert self.model.next
        return Steps(self.eval, ActionTree(self.model.next, self.eval.analysis))

    def ways(self, step: int, known: bool = False) -> list[Way]:
        """Each way in which an action may leave a step: to the state that follows, if `known`."""
        at, found = self.contexts[step], list[Way]()

        def keep(way: Way) -> bool:
            found.append(way)
            return False

        with suppress(*NO_VALUE):
            self.relation.visit(at if known else at.with_next(self.blank), keep)
        return found

    def label(self, way: Way) -> str | None:
        """`Send(n1, 2)`, with long arguments cut short."""
        if not way.taken:
            return None
        action = self.relation.action(way.taken, way.at)
        shown = ", ".join(brief(value, 40) for value in action.args)
        return f"{action.name}({shown})" if shown else action.name

    def following(self, step: int) -> int | None:
        return step + 1 if step < self.last else self.loop

    def action_from(self, step: int) -> Action | None:
        assert self.trace
        return self.steps[step + 1].action if step < self.last else self.trace.loop_action

    def value(self, site: Site) -> Value:
        return self.eval.value(*site)

    def test(self, site: Site) -> bool:
        return self.eval.test(*site)

    def contains(self, site: Site, element: Value) -> bool:
        return self.eval.described.contains(*site, element)

    def is_constant(self, site: Site) -> bool:
        return self.names.level(site.expr, site.env) is Level.CONSTANT

    def peel(self, site: Site) -> Site:
        return Site(*self.names.peel(*site))

    def instances(self, site: Site) -> Iterator[Site]:
        """The body of a binder, for each choice of its variables."""
        assert isinstance(site.expr, Binder)
        if site.expr not in self._binders:
            bounds = tuple(self._settled(bound, site.at) for bound in site.expr.bounds)
            self._binders[site.expr] = replace(site.expr, bounds=bounds)
        for env in self.eval.bindings(self._binders[site.expr], site.env, site.at):
            yield Site(site.expr.body, env, site.at)

    def _settled(self, bound: Bound, at: Context) -> Bound:
        """The evaluator would work out a domain such as `Powers(N)` again at every step."""
        if not (isinstance(domain := bound.domain, Call) and domain.args):
            return bound
        about = self.eval.analysis[domain]
        if about.level or about.free or about.effect or domain.definition.nested:
            return bound
        value = self.eval.described.description(domain, {}, at)
        return replace(bound, domain=Literal(domain.span, value))
