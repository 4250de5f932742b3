"""Write traces in ITF, the JSON format that Apalache and Quint use.

ITF has no place for actions or for an `ALIAS`, so they go in `#meta`, which other readers skip.
It has no model values either: they become strings.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from riata.core.trace import Action, Step, Trace
from riata.core.values import Boolean, Function, ModelValue, Value, entries, ordered, show


def encode_trace(trace: Trace) -> dict[str, Any]:
    """The trace as an ITF document, ready for `json.dumps`."""
    meta: dict[str, Any] = {"format": "ITF"}
    if trace.loop_action:
        meta["loop"] = _action(trace.loop_action)
    document = {
        "#meta": meta,
        "vars": list(trace.variables),
        "states": [_state(index, step) for index, step in enumerate(trace.steps)],
    }
    return document if trace.loop is None else {**document, "loop": trace.loop}


def encode_value(value: Value) -> Any:
    """The value in ITF, with sets and maps in Riata's order."""
    if type(value) is str:
        return value
    if type(value) is int:
        return _integer(value)
    if type(value) is Boolean:
        return bool(value)
    if type(value) is ModelValue:
        return value.name
    if type(value) is tuple:
        return [encode_value(item) for item in value]
    if type(value) is frozenset:
        if set(map(type, value)) == {int}:
            return {"#set": list(map(_integer, sorted(value)))}  # type: ignore[type-var]
        return {"#set": [encode_value(element) for element in ordered(value)]}
    if type(value) is Function:
        # A field that starts with "#" would be read as one of ITF's own forms.
        if all(type(key) is str and not key.startswith("#") for key in value):
            return {key: encode_value(item) for key, item in entries(value)}
        return {"#map": [[encode_value(key), encode_value(item)] for key, item in entries(value)]}
    return {"#unserializable": show(value)}


@lru_cache(maxsize=1 << 12)
def _integer(value: int) -> dict[str, str]:
    """Shared, since a large state repeats a few integers millions of times."""
    return {"#bigint": show(value)}


def _state(index: int, step: Step) -> dict[str, Any]:
    meta: dict[str, Any] = {"index": index}
    if step.action:
        meta |= _action(step.action)
    if step.alias is not None:
        meta["alias"] = _by_name(step.alias)
    return {"#meta": meta, **_by_name(step.state)}


def _action(action: Action) -> dict[str, Any]:
    return {"action": action.name, "args": [encode_value(arg) for arg in action.args]}


def _by_name(values: Mapping[str, Value]) -> dict[str, Any]:
    return {name: encode_value(value) for name, value in values.items()}
