"""Keep the states of the spec that could explain the events so far.

There is a layer of states for each number of events. With several logs, the states of one layer
may have come different ways in each. One state is enough to go on, so a layer is filled only when
the next has nothing left to try: the search is depth first, and backs up as far as it has to.

A layer that falls out of the window is completed and its past is dropped, so memory does not grow
with the log. A hasty search does not complete a costly one, and must be repeated if it then fails.
In a single log, an event that gives every variable makes all earlier layers irrelevant.

A bound never makes a run pass, and it is remembered where one may have made a run fail.
`compiled/csrc/tracking.c` makes the same search, step for step.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from riata.core.trace import Action
from riata.semantics.evaluate import EvaluationError, State
from riata.validation.events import Event
from riata.validation.logs import Progress, ready
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper

WINDOW = 100
"""How many events are always remembered, and how many states a trace has."""
MAX_WINDOW = 10_000
"""While layers are costly to complete, that is put off: the log may end or give a whole state."""
MAX_STORED = 1_000_000
"""Nor can it be put off once the layers have this many states."""
EFFORT = 4
"""How often an old layer is grown for each event, until it cannot be put off."""
LOOK = "a look at the state"
"""The action of an event that is no step, and so has no place in the trace."""
ANYTHING = Event()

_Key = tuple[State, Progress]


@dataclass(slots=True, eq=False)
class Node:
    """A state, and one way in which it was reached."""

    state: State
    action: Action | None = None
    parent: Node | None = None
    event: Event | None = None
    """`None` for a hidden step, and for an initial state that was not logged."""
    level: int = 1
    progress: Progress = ()

    def path(self) -> list[Node]:
        found = [self]
        while found[-1].parent and len(found) < WINDOW:
            found.append(found[-1].parent)
        return found[::-1]


@dataclass(slots=True, eq=False)
class Layer:
    event: Event
    """The one that led to it, or with several logs the first that was tried."""
    number: int = 0
    nodes: list[Node] = field(default_factory=list)
    """The states after the event that have been found so far."""
    seen: set[_Key] = field(default_factory=set)
    taken: int = 0
    """How many nodes of the layer before have been tried."""
    sources: dict[_Key, tuple[Node, int]] = field(default_factory=dict)
    """The states in which the event was tried, each after the fewest hidden steps."""
    waiting: deque[tuple[Node, int]] = field(default_factory=deque)
    """Those from which hidden steps have yet to be taken."""
    beyond: set[_Key] = field(default_factory=set)
    """States that one hidden step too many leads to."""
    is_complete: bool = False
    overflowed: bool = False


class Cut(NamedTuple):
    """A bound that kept the search from some state that still matters."""

    bound: str
    where: str


class Failed(Exception):
    """The spec has no value in a state that the run may be in."""

    def __init__(self, error: EvaluationError, event: Event, node: Node | None) -> None:
        super().__init__(str(error))
        self.error, self.event, self.node = error, event, node


class Tracker:
    """Call it on a large stack. Its methods raise `Failed`."""

    def __init__(self, rules: Rules, stepper: Stepper, is_hasty: bool) -> None:
        self.rules, self.stepper, self._is_hasty = rules, stepper, is_hasty
        self.has_skipped = False
        """Whether haste has left out a state that still matters."""
        self._hidden = stepper.hidden_routes(rules.hidden)
        self._layers: deque[Layer] = deque()
        self._stored = 0
        self._forgotten: Cut | None = None
        self._pinned: Layer | None = None
        """The last layer whose event gave every variable."""

    @property
    def last(self) -> Layer:
        return self._layers[-1]

    def start(self, event: Event, progress: Progress) -> bool:
        """Whether an initial state agrees with the event."""
        self._layers.clear()
        self._layers.append(layer := Layer(event, is_complete=True))
        logged = None if event is ANYTHING else event

        def found(state: State, _action: Action | None) -> bool:
            return self._add(layer, Node(state, event=logged, progress=progress))

        try:
            self.stepper.steps(self.stepper.init, None, 0, event, found)
        except EvaluationError as error:
            raise Failed(error, event, None) from None
        return bool(layer.nodes)

    def start_at(self, node: Node) -> None:
        self._layers.append(Layer(ANYTHING, nodes=[node], is_complete=True))

    def upcoming(self) -> Event | None:
        """An event that may come next. `None` if all are explained."""
        found = ready(self.last.nodes[0].progress, self.last.number + 1)
        return found[0][0] if found else None

    def advance(self, upcoming: Event) -> bool:
        """Whether some behaviour explains one more event."""
        layers = self._layers
        layers.append(layer := Layer(upcoming, self.last.number + 1))
        while not self._grow(len(layers) - 1):
            if layer.is_complete:
                return False
            self._forget_now()
        if len(upcoming.state) == len(self.rules.model.variables) and not upcoming.log:
            self._pin(layer)
        while len(layers) > WINDOW and self._finish_oldest():
            self._forget()
        if len(layers) > MAX_WINDOW:
            self._forget_now()
        return True

    def each_candidate(self) -> Iterator[Node]:
        """Every state that the run may now be in, each found only when it is asked for."""
        layer, given = self.last, 0
        while given < len(layer.nodes) or not layer.is_complete:
            if given < len(layer.nodes):
                yield layer.nodes[given]
                given += 1
            elif not self._grow(len(self._layers) - 1) and not layer.is_complete:
                self._forget_now()

    def cut(self) -> Cut | None:
        for layer in reversed(self._layers):
            if layer is self._pinned:
                return None
            if cut := _cut(layer):
                return cut
        return self._forgotten

    def _add(self, layer: Layer, node: Node) -> bool:
        """Return whether the layer has no more room."""
        if (key := (node.state, node.progress)) not in layer.seen:
            if len(layer.nodes) == self.rules.max_states:
                layer.overflowed = layer.is_complete = True
                return True
            layer.seen.add(key)
            layer.nodes.append(node)
            self._stored += 1
        return False

    def _grow(self, goal: int) -> bool:
        """Find at least one more state for a layer, if there is any and there is room for it."""
        layers, index = self._layers, goal
        while not layers[goal].is_complete and (goal <= WINDOW or self._stored <= MAX_STORED):
            layer, before = layers[index], layers[index - 1]
            known = len(layer.nodes)
            if layer.is_complete:
                pass
            elif layer.taken < len(before.nodes):
                layer.taken += 1
                self._try(layer, before.nodes[layer.taken - 1], 0)
            elif layer.waiting:
                self._take_hidden_steps(layer, *layer.waiting.popleft())
            elif before.is_complete:
                layer.is_complete = True
            else:
                index -= 1
                continue
            if len(layer.nodes) > known and index == goal:
                return True
            if len(layer.nodes) > known or layer.is_complete:
                index = min(index + 1, goal)
        return False

    def _try(self, layer: Layer, source: Node, hidden: int) -> None:
        """Add the states to which an event leads from one that took so many hidden steps."""
        known = layer.sources.get(key := (source.state, source.progress))
        if known and known[1] <= hidden:
            return
        layer.sources[key] = source, hidden
        if self._hidden:
            layer.waiting.append((source, hidden))
            self._stored += not known
        if not known:
            for event, progress in ready(source.progress, layer.number):
                self._take_event(layer, source, event, progress)

    def _take_event(self, layer: Layer, source: Node, event: Event, progress: Progress) -> None:
        state, level = source.state, source.level

        def found(after: State, action: Action | None) -> bool:
            return self._add(layer, Node(after, action, source, event, level + 1, progress))

        stutters = event.action is LOOK or event.action in self.rules.stuttering
        if (stutters or self.rules.may_stutter(event.action, len(event.args))) and event.allows(
            state
        ):
            stutter = source if event.action is LOOK else Node(state, None, source, event, level)
            self._add(layer, replace(stutter, progress=progress))
        try:
            for route in () if stutters else self.stepper.routes_of(event):
                if self.stepper.steps(route, state, level, event, found):
                    break
        except EvaluationError as error:
            raise Failed(error, event, source) from None

    def _take_hidden_steps(self, layer: Layer, source: Node, hidden: int) -> None:
        reached: list[Node] = []

        def found(after: State, action: Action | None) -> bool:
            reached.append(Node(after, action, source, None, source.level + 1, source.progress))
            return len(reached) > self.rules.max_states

        try:
            for route in self._hidden:
                if self.stepper.steps(route, source.state, source.level, ANYTHING, found):
                    break
        except EvaluationError as error:
            raise Failed(error, layer.event, source) from None
        for node in reached:
            if hidden == self.rules.max_hidden:
                layer.beyond.add((node.state, node.progress))
            elif len(layer.sources) < self.rules.max_states:
                self._try(layer, node, hidden + 1)
            else:
                layer.overflowed = True
        layer.overflowed |= len(reached) > self.rules.max_states

    def _pin(self, layer: Layer) -> None:
        """Other ways here can only lead to the same state, or to one that JSON spells alike."""
        for node in self._layers[-2].nodes[layer.taken :]:
            self._try(layer, node, 0)
        for earlier in reversed(self._layers):
            if earlier is self._pinned:
                break
            earlier.is_complete = True
        self._pinned, self._forgotten, self.has_skipped = layer, None, False

    def _finish_oldest(self) -> bool:
        """Work on the layer that needs the oldest one, and return whether it is complete."""
        for _ in range(EFFORT):
            if not self._grow(1):
                break
        return self._layers[1].is_complete

    def _forget_now(self) -> None:
        if self._is_hasty and not self._layers[1].is_complete:
            self._layers[1].is_complete = self.has_skipped = True
        while self._grow(1):
            pass
        self._forget()

    def _forget(self) -> None:
        oldest = self._layers.popleft()
        self._stored -= len(oldest.nodes) + (len(oldest.sources) if self._hidden else 0)
        if oldest is self._pinned:
            self._pinned = None
        elif self._pinned is None and (cut := _cut(oldest)):
            self._forgotten = cut
        for node in self._layers[0].nodes:
            node.parent = None


def _cut(layer: Layer) -> Cut | None:
    if layer.overflowed:
        return Cut("max_states", layer.event.where)
    return None if layer.beyond <= layer.sources.keys() else Cut("max_hidden", layer.event.where)
