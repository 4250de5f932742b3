"""Make a failing run shorter, and its arguments smaller.

Each proposal is run on a fresh driver, less any step that the spec does not then allow, and is kept
only if it is simpler and fails in the same way. The result is a local minimum.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import Any

from riata.core.trace import Action
from riata.core.values import Value, sort_key
from riata.validation.driving import Choose, Failure, Harness

MAX_REPLAYS = 1_000
"""Each is a whole run of the implementation."""


def following(plan: Iterable[Action]) -> Choose:
    """Takes those steps of the plan that are enabled when their turn comes."""
    steps = iter(plan)
    return lambda position: next((step for step in steps if step in position.enabled), None)


def shrink(harness: Harness, failure: Failure) -> Failure | None:
    """`None` if the failure does not happen again."""
    again = harness.play(failure.start, following(failure.steps))
    if again is None:
        return None
    best, tried, known = again, {failure.steps}, harness.arguments()
    while True:
        fresh = (plan for plan in _proposals(best.steps, known) if plan not in tried)
        for plan in islice(fresh, MAX_REPLAYS - len(tried)):
            tried.add(plan)
            found = harness.play(best.start, following(plan))
            if found and found.kind == best.kind and _size(found.steps) < _size(best.steps):
                best = found
                break
        else:
            return best


def _size(steps: Sequence[Action]) -> Any:
    return len(steps), [sort_key(step.args) for step in steps]


def _proposals(steps: tuple[Action, ...], known: set[Value]) -> Iterator[tuple[Action, ...]]:
    """The boldest first. `known` are arguments that some action has been seen to take."""
    length = width = len(steps)
    while width > 1:
        width //= 2
        for start in range(0, length - 1, width):
            yield steps[:start] + steps[min(start + width, length - 1) :]
    for start, end in combinations(range(length), 2):
        yield steps[:start] + steps[end:]
    for first, second in combinations(range(length - 1), 2):  # Such as a step and its undoing.
        yield steps[:first] + steps[first + 1 : second] + steps[second + 1 :]
    values = sorted({arg for step in steps for arg in step.args}, key=sort_key)
    for value in values:
        smaller = [0, 1, value // 2, value - 1] if type(value) is int else []
        alike = sorted((each for each in known if type(each) is type(value)), key=sort_key)
        for other in (*smaller, *alike[:3], *values[: values.index(value)]):
            yield _renamed(steps, {value: other})
            yield _renamed(steps, {value: other, other: value})


def _renamed(steps: Sequence[Action], names: dict[Value, Value]) -> tuple[Action, ...]:
    return tuple(Action(s.name, tuple(names.get(arg, arg) for arg in s.args)) for s in steps)
