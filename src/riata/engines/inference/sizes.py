"""The constants that a proof is for, and the same one size up."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, count

from riata.core.diagnostics import RiataError
from riata.core.values import ModelValue, Value, ordered, show
from riata.frontend.elaborate import RootScope
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host


def sizes(scope: RootScope) -> dict[str, Value]:
    """The values of the declared constants, other than those that only stand for themselves."""
    evaluator, found = Evaluator(scope.model, Host(replaying=True)), {}
    for name in scope.constants:
        with suppress(RiataError):
            if type(value := evaluator.value(scope.expression(name))) is not ModelValue:
                found[name] = value
    return found


def larger_sizes(scope: RootScope) -> Iterator[dict[str, str]]:
    """New values as TLA+ text: first for all constants at once, and then for each alone.

    The majorities of a set grow with it. A set that another constant is built from stays as it is.
    """
    values, steps = sizes(scope), []
    taken = {*scope.names, *(str(e) for value in values.values() for e in _scalars(value))}
    for name, value in values.items():
        if type(value) is int and value > 0:
            steps.append({name: str(value + 1)})
        elif type(value) is frozenset and (wider := _wider(value, taken)):
            with suppress(_Entangled):
                steps.append({name: show(wider), **_following(name, value, wider, values)})
    if steps[1:]:
        yield {name: text for step in steps for name, text in step.items()}
    yield from steps


class _Entangled(Exception):
    pass


def _scalars(value: Value) -> Iterator[Value]:
    if type(value) in (frozenset, tuple) or hasattr(value, "mapping"):
        mapping = getattr(value, "mapping", {})
        for part in (*value, *mapping.values()):  # type: ignore[misc]
            yield from _scalars(part)
    else:
        yield value


def _wider(values: frozenset[Value], taken: set[str]) -> frozenset[Value] | None:
    if len(kinds := set(map(type, values))) != 1 or not kinds <= {int, str, ModelValue}:
        return None
    last = ordered(values)[-1]
    if type(last) is int:
        return values | {last + 1}
    names = (f"{str(last).rstrip('0123456789')}{number}" for number in count(len(values) + 1))
    taken.add(name := next(each for each in names if each not in taken))
    return values | {name if type(last) is str else ModelValue(name)}


def _following(
    name: str, old: frozenset[Value], new: frozenset[Value], values: Mapping[str, Value]
) -> dict[str, str]:
    changes = {}
    for other, value in values.items():
        if other == name or type(value) is int or old.isdisjoint(_scalars(value)):
            continue
        if type(value) is not frozenset:
            raise _Entangled
        if len(old) < 12 and value in (options := _majorities(old)):
            changes[other] = show(_majorities(new)[options.index(value)])
        elif not (value <= old or all(type(each) is int for each in value)):
            raise _Entangled
    return changes


def _majorities(members: frozenset[Value]) -> list[frozenset[Value]]:
    """The least ones, and all."""
    least = len(members) // 2 + 1
    return [
        frozenset(frozenset(each) for size in allowed for each in combinations(members, size))
        for allowed in ([least], range(least, len(members) + 1))
    ]
