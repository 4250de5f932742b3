"""The search for a behaviour on the evaluator, and the ways in which a search can end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, TypeAlias

from riata.semantics.evaluate import State
from riata.validation.events import Event, Events, bad_log
from riata.validation.invariants import SafeTracker
from riata.validation.logs import Progress
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper
from riata.validation.tracking import ANYTHING, Cut, Node, Tracker

_MOST_SOURCES = 30


def sampled(count: int) -> list[int]:
    """Which of the states that the run may be in are searched for the nearest miss.

    Those that were found first are much alike, so the rest are spread over all.
    """
    half = _MOST_SOURCES // 2
    return sorted({*range(min(count, half)), *(i * count // half for i in range(half) if count)})


@dataclass(frozen=True)
class Explained:
    end: Node


@dataclass(frozen=True)
class Stuck:
    """No behaviour explains one more event."""

    sources: Sequence[Node]
    """Some of the states that the run may be in. There are none if it has no start."""
    source_count: int
    cut: Cut | None
    has_skipped: bool
    events: Sequence[Event] = ()
    """Those that are not explained, unless they are the next ones of the sources."""


@dataclass(frozen=True)
class Breach:
    """No behaviour explains the run up to an event, and keeps the invariants."""

    event: Event
    end: Node
    """Of a behaviour that explains it."""
    refused: Node
    """Some state that breaks an invariant."""
    cut: Cut | None
    has_skipped: bool


Ending: TypeAlias = Explained | Stuck | Breach


class Start(NamedTuple):
    """From here another engine can make the same search."""

    event: Event | None
    lines: tuple[int, ...]
    """For each log, the last line that it accounts for."""
    states: list[list[State]]
    overflowed: list[bool]
    """Like `states`, for the search itself and for the one that keeps the invariants."""


class Search:
    """Call it on a large stack. It raises `Failed`, and `bad_log`."""

    def __init__(
        self, rules: Rules, stepper: Stepper, events: Events, logs: Progress, is_hasty: bool = False
    ) -> None:
        self._rules, self._events, self._token = rules, events, stepper.eval.cancel_token
        self._unread: Progress | None = logs
        self.tracker = Tracker(rules, stepper, is_hasty)
        self._safe = SafeTracker(rules, stepper, is_hasty) if rules.model.invariants else None
        self.start: Start | None = None
        self.accepted = 0

    def run(self) -> Ending:
        """Explain the events that there are. If more arrive, it may be called again."""
        tracker, safe = self.tracker, self._safe
        if failure := self.begin():
            return failure
        while event := tracker.upcoming():
            if self._token.signalled:
                self._token.check()
            if not tracker.advance(event):
                return self.stuck()
            if safe and not safe.advance(safe.upcoming() or event):
                return self._breach(event, safe)
            self.accepted += bool(event.line)
        return Explained(tracker.last.nodes[0])

    def stuck(self) -> Stuck:
        """As if the last event had not been explained."""
        tracker, sources = self.tracker, list(self.tracker.last.sources.values())
        some = [sources[index][0] for index in sampled(len(sources))]
        return Stuck(some, len(sources), tracker.cut(), tracker.has_skipped)

    def unfinished(self) -> Stuck | None:
        """Where a cancelled search had found no way on. Its last source may be half tried."""
        if not self.start or self.tracker.last.nodes:
            return None
        tried = list(self.tracker.last.sources.values())[:-1]
        sources = [tried[index][0] for index in sampled(len(tried))]
        return Stuck(sources, len(tried), None, False) if sources else None

    def _breach(self, event: Event, safe: SafeTracker) -> Breach:
        return Breach(event, self.tracker.last.nodes[0], safe.refused, safe.cut(), safe.has_skipped)

    def begin(self) -> Stuck | Breach | None:
        """Find the initial states, unless that is done."""
        logs, self._unread = self._unread, None
        if logs is None:
            return None
        heads = [cursor.peek() for cursor in logs]
        if not (first := next(filter(None, heads), None)):
            raise bad_log("there are no events, so nothing was checked")
        starts = [h if h and h.action in self._events.start_names else None for h in heads]
        # If the first event can be an initial state, the others need not be listed.
        is_whole = len(first.state) == len(self._rules.model.variables)
        may_start = is_whole and not (first.action or first.args or first.log)
        if may_start and self._start(self.tracker, logs, heads):
            starts = heads
        elif not self._start(self.tracker, logs, starts):
            return replace(self.stuck(), events=[*filter(None, starts)] or [first])
        if self._safe and not self._start(self._safe, logs, starts):
            return self._breach(next(filter(None, starts), first), self._safe)
        self.accepted += sum(bool(event and event.line) for event in starts)
        self.tracker.upcoming()  # The first clocks of all logs are now known to be of one form.
        layers = [tracker.last for tracker in (self.tracker, self._safe) if tracker]
        self.start = Start(
            layers[0].nodes[0].event,
            tuple(event.line if event else 0 for event in starts),
            [[node.state for node in layer.nodes] for layer in layers],
            [layer.overflowed for layer in layers],
        )
        return None

    @staticmethod
    def _start(tracker: Tracker, logs: Progress, starts: Sequence[Event | None]) -> bool:
        given = [*filter(None, starts)]
        progress = tuple(c.following if e else c for c, e in zip(logs, starts, strict=True))
        return tracker.start(reduce(Event.joined, given) if given else ANYTHING, progress)
