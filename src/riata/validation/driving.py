"""Make one run of an implementation, with steps that the spec allows.

The implementation may resolve the spec's choices as it likes, so the run is validated as a log is,
and a step is offered only if it is enabled in every state that the run may be in.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, NamedTuple, TypeVar

from riata.core.diagnostics import Diagnostic
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall
from riata.core.text import count
from riata.core.trace import Action
from riata.core.values import Value
from riata.semantics.evaluate import EvaluationError, State
from riata.validation.events import Event
from riata.validation.judging import LiveJudge
from riata.validation.logged import to_python
from riata.validation.outcomes import exception_for
from riata.validation.rejection import trace_of
from riata.validation.tracking import Failed, Node

_Outcome = TypeVar("_Outcome")


class Option(NamedTuple):
    """What an enabled action may do."""

    is_within: bool
    """Whether it can stay within the cfg's constraints."""
    changes: bool


class Position(NamedTuple):
    states: frozenset[State]
    """Those that the run may be in."""
    example: State
    """The first of them."""
    enabled: dict[Action, Option]


Choose = Callable[[Position], Action | None]
"""Gives the next step, or `None` to end the run."""


@dataclass(frozen=True)
class Failure:
    start: State | None
    steps: tuple[Action, ...]
    """The last is the one that failed."""
    result: Result
    raised: Exception | None = None

    @property
    def kind(self) -> object:
        return type(self.raised), self.result.property


def _method_name(action: str) -> str:
    return action.replace("!", "_")


class Harness:
    """Runs drivers on the calling thread, and the spec on a large stack."""

    def __init__(self, judge: LiveJudge, factory: Callable[[], Any]) -> None:
        self.judge, self._factory, self._rules = judge, factory, judge.rules
        self._enabled: dict[State, dict[Action, Option]] = {}
        routes, sample = judge.stepper.routes, factory()
        try:
            actions = (a for a in routes.actions if a not in self._rules.hidden)
            self.actions = [name for name in actions if hasattr(sample, _method_name(name))]
            self._arities = {name: len(routes.through(name)[0].params) for name in self.actions}
            self.takes_start = hasattr(sample, "Init")
            self._check(sample)
        finally:
            _close(sample)

    def _check(self, driver: object) -> None:
        routes, who = self.judge.stepper.routes, type(driver).__name__
        covered = {*self.actions, *self._rules.hidden}
        missing = [*routes.beyond(covered), *["state"] * (not hasattr(driver, "state"))]
        if missing:
            names = ", ".join(map(_method_name, missing))
            raise TypeError(f"{who} has no method for {names}; an action may be declared hidden")
        arities = {**self._arities, "state": 0, **({"Init": 1} if self.takes_start else {})}
        for name, arity in arities.items():
            method = getattr(driver, _method_name(name))
            if inspect.iscoroutinefunction(method):
                raise TypeError(f"{who}.{name} is async; run the coroutine inside a plain method")
            try:
                inspect.signature(method).bind(*range(arity))
            except TypeError:
                wanted = count(arity, "argument")
                raise TypeError(f"{who}.{name} must be a method of {wanted}") from None

    def initial_states(self) -> list[State]:
        self.judge.restart()
        self._on_spec(lambda: self.judge.take(Event(self._rules.init_names[-1])))
        return [node.state for node in self.judge.search.tracker.last.nodes]

    def arguments(self) -> set[Value]:
        """Those of every action that has been enabled."""
        return {arg for enabled in self._enabled.values() for each in enabled for arg in each.args}

    def play(self, start: State | None, choose: Choose) -> Failure | None:
        """`start` is for a driver that has an `Init`."""
        self.judge.restart()
        driver, steps = self._factory(), list[Action]()
        variables = self._rules.model.variables
        try:
            event = Event(self._rules.init_names[-1], state=dict(enumerate(start or ())))
            given = {variables[index].name: to_python(v) for index, v in event.state.items()}
            outcome = self._step(driver, event, "Init", lambda: start and driver.Init(given))
            while isinstance(outcome, Position) and (action := choose(outcome)):
                steps.append(action)
                event = Event(action.name, action.args, line=len(steps))
                method = getattr(driver, _method_name(action.name))
                call = partial(method, *map(to_python, action.args))
                outcome = self._step(driver, event, str(action), call)
        finally:
            _close(driver)
        return None if isinstance(outcome, Position) else Failure(start, tuple(steps), *outcome)

    def _step(
        self, driver: Any, event: Event, label: str, call: Callable[[], object]
    ) -> Position | tuple[Result, Exception | None]:
        try:
            returned = call()
            label, step = f"state() after {label}", label
            seen = driver.state()
        except Exception as raised:
            message = f"{label} raised {type(raised).__name__}: {raised}".removesuffix(": ")
            return DeepCall(lambda: self._crash(event, message)).result(), raised
        _require_done(returned, f"{type(driver).__name__}.{step}")
        if not isinstance(seen, Mapping):
            raise TypeError(f"{type(driver).__name__}.state must return a mapping, not {seen!r}")
        event = event.joined(self.judge.events.numbered({"state": seen}, event.line))
        outcome = self._on_spec(lambda: self._observe(event))
        return outcome if isinstance(outcome, Position) else (outcome, None)

    def _on_spec(self, work: Callable[[], _Outcome]) -> _Outcome:
        """Only a violation is the implementation's fault. Any other result is raised."""
        outcome = DeepCall(work).result()
        if isinstance(outcome, Result) and outcome.verdict is not Verdict.VIOLATION:
            raise exception_for(outcome)
        return outcome

    def _observe(self, event: Event) -> Position | Result:
        judge = self.judge
        if failure := judge.take(event, settling=bool(self._rules.hidden)):
            return failure
        try:
            nodes = list(judge.search.tracker.each_candidate())
            first, *others = [self._enabled_in(node, event) for node in nodes]
        except Failed as failed:
            return judge.fault(failed)
        common = {a: option for a, option in first.items() if all(a in each for each in others)}
        return Position(frozenset(node.state for node in nodes), nodes[0].state, common)

    def _enabled_in(self, node: Node, event: Event) -> dict[Action, Option]:
        state, stepper, model = node.state, self.judge.stepper, self._rules.model
        if state in self._enabled:
            return self._enabled[state]
        enabled: dict[Action, Option] = {}

        def found(after: State, action: Action | None) -> bool:
            assert action
            if len(action.args) != self._arities[action.name]:
                return False  # An argument has no value, so the driver cannot be given it.
            action = replace(action, span=None)
            known = enabled.get(action, Option(False, False))
            is_within = known.is_within or (
                all(stepper.holds(each.expr, after) for each in model.constraints)
                and all(stepper.holds(each.expr, state, after) for each in model.action_constraints)
            )
            enabled[action] = Option(is_within, known.changes or after != state)
            return False

        try:
            for name in self.actions:
                for route in stepper.routes.through(name):
                    stepper.steps(route, state, node.level, Event(), found)
        except EvaluationError as error:
            raise Failed(error, event, node) from None
        self._enabled[state] = enabled
        return enabled

    def _crash(self, event: Event, message: str) -> Result:
        """The trace ends with the step as the spec takes it."""
        model = self._rules.model
        self.judge.take(event)
        trace = next(
            (trace_of(model, node.path()) for node in self.judge.search.tracker.last.nodes), None
        )
        error = Diagnostic("driver-raised", message, notes=("the trace has the spec's values",))
        return Result(Verdict.VIOLATION, property=model.name, trace=trace, error=error)


def _require_done(returned: object, call: str) -> None:
    """A step whose code never ran would pass whenever `state()` leaves out what it changes."""
    if isinstance(returned, CoroutineType | GeneratorType):
        returned.close()
    elif not isinstance(returned, AsyncGeneratorType):
        return
    kind = type(returned).__name__.replace("_", " ")
    raise TypeError(f"{call} returned an unfinished {kind}; run it to its end inside the method")


def _close(driver: Any) -> None:
    if hasattr(driver, "close"):
        driver.close()
