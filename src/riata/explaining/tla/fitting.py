"""Match another tool's trace with a behaviour of the spec.

ITF spells model values as strings, and TLC's JSON also spells sets as sequences. So each state
is replaced by the spec's own: the initial state or successor that would be written that way.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Effect, Literal, Model, reachable
from riata.core.trace import Action, Step, Trace
from riata.core.values import Function, ModelValue, Value, entries, function, show
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.explainer import WORK
from riata.explaining.tla.facts import listed
from riata.semantics.evaluate import Cancelled
from riata.semantics.evaluate.scope import Context, PartialState
from riata.semantics.library import sets

_State = Mapping[str, Value]


def fit(model: Model, trace: Trace) -> Trace:
    """The trace in the spec's own values and variables, with its actions named."""
    if model.init is None:
        raise _misfit("the cfg names no behaviour to compare the trace with")
    names = tuple(variable.name for variable in model.variables)
    for index, step in enumerate(trace.steps):
        if missing := [f"`{name}`" for name in names if name not in step.state]:
            raise _misfit(
                f"step {index} of the trace has no value for {listed(missing)}, "
                f"which {model.name} declares",
                "check that the trace is of this spec, and was written without an ALIAS",
            )
    fitter = _Fitter(model)
    states: list[_State] = []
    for index, step in enumerate(trace.steps):
        states.append(fitter.state(states[-1] if states else None, step.state, index))
    if trace.loop is not None:
        fitter.state(states[-1], states[trace.loop], len(states), f"back to step {trace.loop}")
    steps = [Step(state, step.action) for state, step in zip(states, trace.steps, strict=True)]
    return _named(Behaviour(model, replace(trace, variables=names, steps=tuple(steps))))


class _Fitter:
    def __init__(self, model: Model) -> None:
        self._model, self._blank = model, Behaviour(model, None)
        self._model_values: dict[str, ModelValue] = {}
        for expr in reachable(*model.expressions):
            if isinstance(expr, Literal):
                self._collect(expr.value)

    def _collect(self, value: Value) -> None:
        if isinstance(value, ModelValue):
            self._model_values[value.name] = value
        elif isinstance(value, frozenset | tuple):
            for item in value:
                self._collect(item)
        elif isinstance(value, Function):
            self._collect(tuple(value.mapping.items()))

    def _respelt(self, value: Value) -> Value:
        if isinstance(value, str):
            return self._model_values.get(value, value)
        if isinstance(value, frozenset | tuple):
            return type(value)([self._respelt(item) for item in value])
        if isinstance(value, Function):
            return function({self._respelt(k): self._respelt(v) for k, v in entries(value)})
        return value

    def _slots(self, state: _State | None) -> PartialState:
        variables, blank = self._model.variables, self._blank.blank
        if state is None:
            return blank
        return tuple(state[variable.name] for variable in variables) + blank[len(variables) :]

    def state(self, before: _State | None, given: _State, index: int, to: str = "") -> _State:
        """The spec's state that follows `before`, and is written as `given`."""
        variables, evaluator = self._model.variables, self._blank.eval
        formula = self._model.init if before is None else self._model.next
        assert formula
        found: list[_State] = []

        def take(next: PartialState) -> bool:
            pairs = [(variable.name, next[variable.index]) for variable in variables]
            state = {name: value for name, value in pairs if value is not None}
            if len(state) == len(pairs) and all(_is_spelt(state[n], given[n]) for n in state):
                found.append(state)
            return bool(found)

        likely = {variable.name: self._respelt(given[variable.name]) for variable in variables}
        problem = None
        # Testing a likely state is quicker than listing all, and works for an infinite choice.
        for guess in (likely, None) if before is None else (likely, before, None):
            if guess is before and before is not None:
                take(self._slots(before))  # A stuttering step.
            else:
                at = Context(self._slots(before), self._slots(guess), index or -1, before is None)
                try:
                    with self._blank.meter.allowance(10 * WORK):
                        evaluator.actions.solve(formula, {}, at, take)
                except NO_VALUE as error:
                    problem = str(error)
                except Cancelled:
                    problem = "there are too many states to try"
            if found:
                return found[0]
        if evaluator.analysis[formula].effect >= Effect.VARIES:
            return likely  # The other tool drew other random numbers.
        raise self._refusal(before, likely, index, to, problem)

    def _refusal(
        self, before: _State | None, state: _State, index: int, to: str, problem: str | None
    ) -> RiataError:
        name = self._model.name
        message = f"the trace's first state is not an initial state of {name}"
        notes = [f"the search for one ended because {problem}"] if problem else []
        if before is not None:
            message = f"no action of {name} leads from step {index - 1} of the trace "
            message += to or f"to step {index}"
            changed = [f"`{each}`" for each in state if not _is_spelt(before[each], state[each])]
            notes.append(f"that step changes {listed(changed)}")
        advice = "check that the spec and the cfg's constants are those that made the trace"
        return _misfit(message, advice, *notes)


def _misfit(message: str, advice: str | None = None, *notes: str) -> RiataError:
    return RiataError(Diagnostic("trace-misfit", message, notes=notes, help=advice))


def _is_spelt(value: Value, given: Value) -> bool:
    """Whether some format writes `value` in a way that is read back as `given`."""
    if value == given:
        return True
    if isinstance(value, ModelValue):
        return value.name == given
    if isinstance(value, frozenset):
        if not isinstance(given, frozenset | tuple) or len(given) != len(value):
            return False
        return all(each in given or any(_is_spelt(each, g) for g in given) for each in value)
    if not (isinstance(value, tuple | Function) and isinstance(given, tuple | Function)):
        return False
    if len(value) != len(given):
        return False
    items = dict(entries(given))
    for key, item in entries(value):
        spelt = (each for each in sets.domain(given) if each == show(key) or _is_spelt(key, each))
        match = key if key in items else next(spelt, None)
        if match is None or not _is_spelt(item, items[match]):
            return False
    return True


def _named(behaviour: Behaviour) -> Trace:
    assert behaviour.trace

    def action(step: int) -> Action | None:
        at, given = behaviour.contexts[step], behaviour.action_from(step)
        if at.state == at.next:
            return given
        for way in behaviour.ways(step, known=True):
            with suppress(*NO_VALUE):
                if way.taken and behaviour.relation.solve(way, bool):
                    found = behaviour.relation.action(way.taken, at)
                    # Where several actions take the step, the file knows which one did.
                    same = given is None or given.name == found.name
                    if same and (given is None or all(map(_is_spelt, found.args, given.args))):
                        return found
        return given

    first, *rest = behaviour.steps
    steps = [Step(first.state), *(Step(step.state, action(i)) for i, step in enumerate(rest))]
    closing = None if behaviour.loop is None else action(behaviour.last)
    return replace(behaviour.trace, steps=tuple(steps), loop_action=closing)
