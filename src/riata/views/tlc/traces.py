"""A behaviour as TLC prints it, dumps it as JSON, or saves it as a module."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from riata.core.diagnostics import Span
from riata.core.graphs import StateGraph
from riata.core.ir import Call, Definition, Model, reachable
from riata.core.trace import Action, Step, Trace
from riata.core.values import Undefined, Value, show
from riata.formats.dot import conjunction
from riata.semantics.library.json_data import to_json
from riata.views.tlc.messages import Code, Location, Message, Severity


class TraceWriter:
    """TLC places a step at the body of its action, where a `Trace` has the action's name."""

    def __init__(self, model: Model, differences: bool = False) -> None:
        self._model, self._differences = model, differences
        calls = (each for each in reachable(*model.expressions) if isinstance(each, Call))
        self.definitions = {(c.definition.name, c.definition.span): c.definition for c in calls}

    def messages(self, trace: Trace) -> Iterator[Message]:
        before: Mapping[str, Value] = {}
        for number, step in enumerate(trace.steps, 1):
            label = self._label(step.action) if number > 1 else "<Initial predicate>"
            state = _shown(step)
            changed = {k: v for k, v in state.items() if k not in before or before[k] != v}
            lines = [
                line
                for name, line in zip(state, conjunction(state), strict=True)
                if name in changed
            ]
            before = state if self._differences else {}
            yield Message(Code.STATE, "\n".join([f"{number}: {label}", *lines, ""]), Severity.STATE)
        if trace.loop == len(trace.steps) - 1 and trace.loop_action is None:
            yield Message(Code.STUTTERING, f"{trace.loop + 2}: Stuttering", Severity.STATE)
        elif trace.loop is not None:
            number, label = trace.loop + 1, self._label(trace.loop_action)
            text, plain = (
                f"{number}: Back to state: {label}\n",
                f"Back to state {number}: {label}\n",
            )
            yield Message(Code.BACK_TO_STATE, text, Severity.STATE, plain)

    def module(self, name: str, trace: Trace) -> str:
        lines = [f"---------------- MODULE {name} -----------------"]
        for number, step in enumerate(trace.steps, 1):
            label = self._label(step.action) if number > 1 else "<Initial predicate>"
            lines += [f"\\* {label}", f"STATE_{number} == ", *conjunction(_shown(step)), "", ""]
        return "\n".join([*lines, "=" * 49, ""])

    def json(self, trace: Trace) -> str:
        states = [
            [number, {name: _data(value) for name, value in _shown(step).items()}]
            for number, step in enumerate(trace.steps, 1)
        ]
        steps = [(i - 1, step.action, i) for i, step in enumerate(trace.steps) if i]
        if trace.loop is not None:
            steps.append((len(states) - 1, trace.loop_action, trace.loop))
        actions = [[states[a], self._described(action), states[b]] for a, action, b in steps]
        counterexample = {"action": actions, "state": states}
        return json.dumps({"counterexample": counterexample, "vars": trace.variables}) + "\n"

    def _definition(self, action: Action | None) -> Definition | None:
        return self.definitions.get((action.name, action.span)) if action and action.span else None

    def _body(self, action: Action | None) -> Span:
        assert self._model.next
        definition = self._definition(action)
        return (definition.body if definition else self._model.next).span

    def _label(self, action: Action | None) -> str:
        return f"<{action or 'Action'} {Location.of(self._body(action))}>"

    def _described(self, action: Action | None) -> dict[str, Any]:
        keys = ("beginLine", "beginColumn", "endLine", "endColumn", "module")
        location = dict(zip(keys, Location.of(self._body(action)), strict=True))
        found: dict[str, Any] = {"name": action.name if action else "Action", "location": location}
        if action and action.args and (definition := self._definition(action)):
            names = [param.name for param in definition.params]
            context = dict(zip(names, map(_data, action.args), strict=False))
            found |= {"context": context, "parameters": names}
        return found


def initial_state(trace: Trace) -> str:
    return "\n".join([*conjunction(_shown(trace.steps[0])), ""])


def state_list(graph: StateGraph) -> str:
    """What `-dump` writes."""
    states = (dict(zip(graph.variables, state, strict=True)) for state in graph.states)
    return "".join(
        "\n".join([f"State {number}:", *conjunction(state), "", ""])
        for number, state in enumerate(states, 1)
    )


def _shown(step: Step) -> Mapping[str, Value]:
    return step.state if step.alias is None else step.alias


def _data(value: Value) -> Any:
    try:
        return json.loads(to_json(value))
    except Undefined:  # An infinite set.
        return show(value)
