"""The truth of an atom. What is true whatever the model does is a slip, and is refused."""

from __future__ import annotations

from inspect import isroutine
from operator import attrgetter
from types import CoroutineType, GeneratorType

from riata.runtime.temporal.names import name_of_predicate
from riata.runtime.temporal.terms import Predicate


def holds(predicate: Predicate, model: object) -> bool:
    value = attrgetter(predicate)(model) if isinstance(predicate, str) else predicate(model)
    if type(value) is bool:
        return value
    if isinstance(predicate, str):
        if callable(value) and _is_method(predicate, model):
            raise TypeError(f"{predicate!r} is a method: write lambda model: model.{predicate}()")
    elif isroutine(value):
        name = name_of_predicate(predicate)
        raise TypeError(f"{name} gives a function, which is always true: call it")
    elif isinstance(value, GeneratorType | CoroutineType | map | filter):
        name, kind = name_of_predicate(predicate), type(value).__name__
        raise TypeError(f"{name} gives a {kind}, which is always true: return True or False")
    return bool(value)


def _is_method(path: str, model: object) -> bool:
    """A callback that an object holds is not one: it may be `None` at another step."""
    way, _, name = path.rpartition(".")
    owner = attrgetter(way)(model) if way else model
    return isroutine(getattr(type(owner), name, None))
