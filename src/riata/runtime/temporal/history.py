"""The last steps of a run, kept so that a violation can show them."""

from __future__ import annotations

import reprlib
from collections import deque
from collections.abc import Mapping
from enum import Enum
from functools import partial
from inspect import getattr_static
from numbers import Integral, Number
from operator import attrgetter
from types import CodeType, MemberDescriptorType
from typing import NamedTuple

from riata.core.values import ModelValue, Value, boolean, function
from riata.runtime.temporal.progress import Progress
from riata.runtime.temporal.terms import CoreFormula, Moment, Predicate

_MOST_SHOWN = 12
_MOST_ITEMS = 200
_UNCHANGING = (int, float, str, type(None), Enum, Number)


class Record(NamedTuple):
    before: Progress
    moment: Moment
    context: str | None
    atoms: Mapping[CoreFormula, bool]
    shown: Mapping[str, object]


class _Copy(NamedTuple):
    """Stands for a value that could change, or be large."""

    value: Value


def _stored_attributes(model: object) -> list[str]:
    """Those that can be read without running a property."""
    slots = [
        name
        for cls in reversed(type(model).__mro__)
        for name, member in vars(cls).items()
        if isinstance(member, MemberDescriptorType)
    ]
    return [*getattr(model, "_fields", ()), *slots, *getattr(model, "__dict__", ())]


def plain_attributes(model: object) -> list[str]:
    """The public attributes that hold a number, a string or the like."""
    public = [n for n in _stored_attributes(model) if not n.startswith("_") and n != "name"]
    return [name for name in public if isinstance(getattr(model, name, ...), _UNCHANGING)][
        :_MOST_SHOWN
    ]


def attributes_read(predicate: Predicate, model: object) -> list[str]:
    """Those that its code names, also in the model's methods and properties that it uses."""
    if isinstance(predicate, str):
        return [predicate, *_stored_among([predicate], model)]
    return _stored_among(_names_in(predicate), model)


def _stored_among(names: list[str], model: object) -> list[str]:
    for name in names:  # It grows.
        member = getattr_static(type(model), name, None)
        names += [found for found in _names_in(member) if found not in names]
    stored = set(_stored_attributes(model))
    return [name for name in names if name in stored and not callable(getattr(model, name, None))]


def _names_in(routine: object) -> list[str]:
    """Of attributes and globals alike."""
    if isinstance(routine, property):
        return _names_in(routine.fget)
    if isinstance(routine, partial):
        return _names_in(routine.func)
    code = routine if isinstance(routine, CodeType) else getattr(routine, "__code__", None)
    if not isinstance(code, CodeType):
        return []
    inner = (name for constant in code.co_consts for name in _names_in(constant))
    return list(dict.fromkeys([*code.co_names, *inner]))


def snapshot(model: object, paths: list[str]) -> dict[str, object]:
    shown = {}
    for path in paths:
        try:
            value = attrgetter(path)(model)
        except AttributeError:
            value = _Copy(ModelValue("(missing)"))
        keep = isinstance(value, (*_UNCHANGING, _Copy))
        shown[path] = value if keep else _Copy(_copied(value, _MOST_ITEMS))
    return shown


def _copied(value: object, room: int) -> Value:
    """A collection is shared out among its items, so that a copy has at most `room` of them."""
    if isinstance(value, _UNCHANGING):
        return as_value(value)
    if not isinstance(value, dict | list | tuple | set | frozenset | deque) or len(value) >= room:
        return ModelValue(reprlib.repr(value))
    each = (room - 1) // (len(value) or 1)
    if isinstance(value, dict):
        return function({_copied(k, each): _copied(v, each) for k, v in value.copy().items()})
    items = [_copied(item, each) for item in tuple(value)]
    return frozenset(items) if isinstance(value, set | frozenset) else tuple(items)


def as_value(kept: object) -> Value:
    """What TLA+ has no value for is shown as Python prints it."""
    if isinstance(kept, bool):
        return boolean(kept)
    if isinstance(kept, _Copy):
        return kept.value
    if isinstance(kept, Enum):
        return ModelValue(str(kept.name))
    if isinstance(kept, Integral):
        return int(kept)
    return str(kept) if isinstance(kept, str) else ModelValue(str(kept))
