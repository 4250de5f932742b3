"""The last steps of a run, kept so that a violation can show them."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from enum import Enum
from numbers import Integral, Number
from operator import attrgetter
from types import MemberDescriptorType
from typing import NamedTuple

from riata.core.values import ModelValue, Value, boolean
from riata.runtime.temporal.progress import Progress
from riata.runtime.temporal.terms import Moment, Term

_MOST_SHOWN = 12
_UNCHANGING = (int, float, str, type(None), Enum, Number)


class Record(NamedTuple):
    before: Progress
    moment: Moment
    context: str | None
    atoms: Mapping[Term, bool]
    shown: Mapping[str, object]


class _Text(NamedTuple):
    """Stands for a value that could change, or be large."""

    text: str


def plain_attributes(model: object) -> list[str]:
    """The public attributes that hold a number, a string or the like. No property is run."""
    slots = [
        name
        for cls in reversed(type(model).__mro__)
        for name, member in vars(cls).items()
        if isinstance(member, MemberDescriptorType)
    ]
    names = [*getattr(model, "_fields", ()), *slots, *getattr(model, "__dict__", ())]
    public = [name for name in names if not name.startswith("_") and name != "name"]
    return [name for name in public if isinstance(getattr(model, name, ...), _UNCHANGING)][
        :_MOST_SHOWN
    ]


def snapshot(model: object, paths: list[str]) -> dict[str, object]:
    shown = {}
    for path in paths:
        try:
            value = attrgetter(path)(model)
        except AttributeError:
            value = _Text("(missing)")
        keep = isinstance(value, (*_UNCHANGING, _Text))
        shown[path] = value if keep else _Text(reprlib.repr(value))
    return shown


def as_value(kept: object) -> Value:
    """What TLA+ has no value for is shown as Python prints it."""
    if isinstance(kept, bool):
        return boolean(kept)
    if isinstance(kept, _Text | Enum):
        return ModelValue(kept.text if isinstance(kept, _Text) else str(kept.name))
    if isinstance(kept, Integral):
        return int(kept)
    return str(kept) if isinstance(kept, str) else ModelValue(str(kept))
