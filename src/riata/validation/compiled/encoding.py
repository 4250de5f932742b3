"""What was logged, as a plain value that C can hold, and back."""

from __future__ import annotations

from riata.core.values import Function, ModelValue, Value, function
from riata.validation.logged import Logged, Ordered
from riata.validation.parts import Partly

OPEN = ModelValue("(open)")
"""Stands where nothing was logged. No spec can have a name with brackets."""
ORDERED = ModelValue("(ordered)")
"""The one key of the record that holds an `Ordered` tuple."""
PARTLY = ModelValue("(partly)")
"""Likewise for a `Partly`."""


def encoded(logged: Logged | None) -> Value:
    if logged is None:
        return OPEN
    if isinstance(logged, tuple):
        items = tuple(map(encoded, logged))
        wrapper = {Ordered: ORDERED, Partly: PARTLY}.get(type(logged))
        return Function({wrapper: items}) if wrapper else items
    if isinstance(logged, Function):
        return function({encoded(key): encoded(item) for key, item in logged.mapping.items()})
    return frozenset(map(encoded, logged)) if isinstance(logged, frozenset) else logged


def decoded(value: Value) -> Logged:
    if isinstance(value, Function):
        for wrapper, kind in ((ORDERED, Ordered), (PARTLY, Partly)):
            if isinstance(items := value.mapping.get(wrapper), tuple):
                return kind(map(decoded, items))
        return function({decoded(key): decoded(item) for key, item in value.mapping.items()})
    return type(value)(map(decoded, value)) if isinstance(value, tuple | frozenset) else value
