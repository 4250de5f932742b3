"""The clocks by which the events of several logs are ordered.

A logical clock is a whole number, and a vector clock has one for each process. Either way, an event
precedes those whose clocks are greater, and any other two may have happened in either order.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from riata.core.values import Function, Value, entries, show
from riata.validation.logged import Unreadable

Clock: TypeAlias = int | tuple[Value, ...] | Function

_FORMS = 'a clock is a whole number, or one for each process:  {"a": 3, "b": 1}  or  [3, 1]'


class Clocks:
    """Reads the clocks of one run, which must all be of one form."""

    def __init__(self, read: Callable[[Any], Value]) -> None:
        self._read = read
        self._form: str | None = None

    def read(self, raw: Any) -> Clock:
        is_object = isinstance(raw, Mapping)
        try:
            clock = self._read({str(key): n for key, n in raw.items()} if is_object else raw)
        except Unreadable as problem:
            raise Unreadable(f'in "clock", {problem}', _FORMS) from None
        if not isinstance(clock, int | tuple | Function) or not _counts(clock):
            raise Unreadable(f"{show(clock):.60} is not a clock", _FORMS)
        form = "a number" if type(clock) is int else "an object" if is_object else "an array"
        self._form = self._form or form
        if form != self._form:
            raise Unreadable(f"this clock is {form}, but another is {self._form}")
        return tuple(clock) if isinstance(clock, tuple) else clock


def _counts(clock: Clock) -> bool:
    counts = [clock] if isinstance(clock, int) else [count for _, count in entries(clock)]
    return all(type(count) is int and count >= 0 for count in counts)


def _at_most(first: Any, second: Any) -> bool:
    if isinstance(first, int):
        return bool(first <= second)
    counts: dict[Value, Any] = dict(entries(second))
    return all(count <= counts.get(process, 0) for process, count in entries(first))


def precedes(first: Clock | None, second: Clock | None) -> bool:
    if first is None or second is None:
        return False
    return _at_most(first, second) and not _at_most(second, first)


def check_order(earlier: Clock | None, later: Clock | None) -> None:
    """Of two events that follow one another in a log."""
    if (earlier is None) != (later is None):
        has = "no clock, but the one before it has" if later is None else "the log's first clock"
        raise Unreadable(
            f"this event has {has}", "give a clock to every event of a log, or to none"
        )
    if earlier is not None and later is not None and not _at_most(earlier, later):
        message = f"the clock goes back from {show(earlier):.60} to {show(later):.60}"
        raise Unreadable(message, "a log holds the events of one process, in their order")
