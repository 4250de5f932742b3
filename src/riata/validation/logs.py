"""The logs of a run, which are read only as far as the search has come."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from typing import TypeAlias

from riata.core.decoding import LineReader, decode, name_of, opened
from riata.core.diagnostics import RiataError
from riata.validation import events
from riata.validation.clocks import check_order, precedes
from riata.validation.events import Event, Events, bad_log
from riata.validation.logged import Unreadable

_LOOK_AHEAD = 4 << 20
"""In bytes."""
_ACTION = re.compile(r'"action"\s*:\s*"([\w!]+)"')

Line: TypeAlias = str | Event
"""Of a file; or an event that a program handed over, which counts as one line."""
Given: TypeAlias = str | Iterable[object]
"""A path, or events as mappings."""
Fetch = Callable[[Callable[[], list[Line]]], list[Line]]
"""Runs a function on the thread of whoever gave the logs."""


class Log:
    """Lines count from 1. They stay at hand until they are released."""

    def __init__(self, given: Given, name: str | None, reader: Events, fetch: Fetch) -> None:
        self._given, self._name, self._events, self._fetch = given, name, reader, fetch
        self._file = name_of(given) if isinstance(given, str) else ""
        is_file = isinstance(given, str) and given != "-" and os.path.isfile(given)
        self.is_repeatable = is_file or isinstance(given, list | tuple)
        listed = len(given) if isinstance(given, list | tuple) else 0
        self.size = os.path.getsize(str(given)) if is_file else listed
        """In bytes for a file, and in events for a list. It is 0 for a stream."""
        self.rewind()

    def rewind(self) -> None:
        self._batches = self._read()
        self._lines: list[Line] = []
        self._first = 1
        self.used = 0
        """About how much of its size has been made into events."""

    def _read(self) -> Iterator[Sequence[Line]]:
        given = self._given
        if isinstance(given, str):
            try:
                with opened(given) as file:
                    yield from LineReader(events.MAX_LINE).batches(file, final=True)
            except RiataError as error:
                raise bad_log(str(error)) from None
            return
        made = (self._events.numbered(raw, n, self._name) for n, raw in enumerate(given, 1))

        def one() -> list[Line]:
            return [event] if (event := next(made, None)) else []

        yield from iter(one if self.is_repeatable else lambda: self._fetch(one), [])

    def likely_actions(self) -> set[str]:
        """Those that its beginning seems to name, if that can be looked at ahead of the search."""
        if isinstance(self._given, list | tuple):
            first = islice(self._given, _LOOK_AHEAD // 64)
            return {str(raw.get("action")) for raw in first if isinstance(raw, Mapping)}
        if not self.size:
            return set()
        with opened(str(self._given)) as file:
            return set(_ACTION.findall(decode(file.read(_LOOK_AHEAD))))

    def _has(self, line: int) -> bool:
        while line - self._first >= len(self._lines):
            if not (batch := next(self._batches, None)):
                return False
            self._lines += batch
        return True

    def lines_from(self, line: int) -> list[Line]:
        """Those that have arrived, or else the next. There are none at the end."""
        return self._lines[line - self._first :] if self._has(line) else []

    def release(self, line: int) -> None:
        """The lines before this one will not be asked for again."""
        if 2 * (line - self._first) > len(self._lines):
            del self._lines[: line - self._first]
            self._first = line

    def blank_at(self, line: int) -> Event:
        """An event that has only its place."""
        return Event(line=line, file=self._file or None, log=self._name)

    def event_at(self, line: int) -> Event | None:
        """`None` for a blank line."""
        text = self._lines[line - self._first]
        if isinstance(text, Event):
            return text
        return self._events.of_line(text, line, self._file, self._name) if text.strip() else None

    def events_after(self, line: int, releasing: Callable[[], bool]) -> Iterator[Event]:
        before: Event | None = None
        for number in count(line + 1):
            if not self._has(number):
                return
            event = self.event_at(number)
            if releasing():
                self.release(number)
            if event:
                self._events.admit(event, before is None)
                if event.log and before and before.action not in self._events.start_names:
                    check_sequence(before, event)
                before, self.used = event, self.used + (len(event.text) or 1)
                yield event


def check_sequence(before: Event, event: Event) -> None:
    try:
        check_order(before.clock, event.clock)
    except Unreadable as problem:
        raise event.refusal(problem) from None


def open_logs(given: Sequence[Given], reader: Events, fetch: Fetch) -> list[Log]:
    """Several are told apart by the names of their files, or else by their whole paths."""
    paths = [name_of(g) if isinstance(g, str) else f"log {n}" for n, g in enumerate(given, 1)]
    short = [Path(path).name for path in paths]
    names = [None] if len(given) == 1 else short if len(set(short)) == len(short) else paths
    return [Log(each, name, reader, fetch) for each, name in zip(given, names, strict=True)]


class Cursor:
    """A place in a log. The events before it are freed once no cursor is that far back."""

    __slots__ = ("_event", "_read", "following")
    following: Cursor

    def __init__(self, read: Callable[[], Event | None]) -> None:
        self._read = read
        self._event: Event | None = None

    @staticmethod
    def over(events: Iterator[Event]) -> Cursor:
        return Cursor(lambda: next(events, None))

    def peek(self) -> Event | None:
        """The event here, after which `following` is set."""
        if self._event is None and (event := self._read()):
            self._event, self.following = event, Cursor(self._read)
        return self._event


Progress: TypeAlias = tuple[Cursor, ...]
"""How far each log has been explained."""


def ready(progress: Progress, turn: int = 0) -> list[tuple[Event, Progress]]:
    """The events that may come next, each with the progress after it.

    The logs take turns in coming first, so that the search does not run far ahead in one of them.
    """
    if len(progress) == 1:
        event = progress[0].peek()
        return [(event, (progress[0].following,))] if event else []
    heads, found = [cursor.peek() for cursor in progress], []
    for offset in range(len(heads)):
        index = (turn + offset) % len(heads)
        event = heads[index]
        if event and not any(other and precedes(other.clock, event.clock) for other in heads):
            after = (*progress[:index], progress[index].following, *progress[index + 1 :])
            found.append((event, after))
    return found
