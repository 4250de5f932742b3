"""Keep the states of the spec that could explain the events so far.

There is a layer of states for each event. One state is enough to accept the event, so a layer is
filled only when the next has nothing left to try: the search is depth first, and backs up as far
as it has to. A layer that falls out of the window is completed and its past is dropped, so memory
does not grow with the log. An event that gives every variable makes all earlier layers irrelevant.

A bound never makes a run pass, and it is remembered where one may have made a run fail.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from riata.core.trace import Action
from riata.semantics.evaluate import EvaluationError, State
from riata.semantics.matching import LOGS
from riata.validation.events import Event, bad_log
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper

WINDOW = 100
"""How many events are always remembered, and how many states a trace has."""
MAX_WINDOW = 10_000
"""While layers are costly to complete, that is put off: the log may end or give a whole state."""
_EFFORT = 4
"""How often an old layer is grown for each event, until it cannot be put off."""
LOOK = "a look at the state"
"""The action of an event that is no step, and so has no place in the trace."""
_ANYTHING = Event()


@dataclass(slots=True, eq=False)
class Node:
    """A state, and one way in which it was reached."""

    state: State
    action: Action | None = None
    parent: Node | None = None
    event: Event | None = None
    """`None` for a hidden step, and for an initial state that was not logged."""
    level: int = 1

    def path(self) -> list[Node]:
        found = [self]
        while found[-1].parent and len(found) < WINDOW:
            found.append(found[-1].parent)
        return found[::-1]


@dataclass(slots=True, eq=False)
class Layer:
    event: Event
    nodes: list[Node] = field(default_factory=list)
    """The states after the event that have been found so far."""
    seen: set[State] = field(default_factory=set)
    taken: int = 0
    """How many nodes of the layer before have been tried."""
    sources: dict[State, tuple[Node, int]] = field(default_factory=dict)
    """The states in which the event was tried, each after the fewest hidden steps."""
    waiting: deque[tuple[Node, int]] = field(default_factory=deque)
    """Those from which hidden steps have yet to be taken."""
    beyond: set[State] = field(default_factory=set)
    """States that one hidden step too many leads to."""
    is_complete: bool = False
    overflowed: bool = False


class Failed(Exception):
    """The spec has no value in a state that the run may be in."""

    def __init__(self, error: EvaluationError, event: Event, node: Node | None) -> None:
        super().__init__(str(error))
        self.error, self.event, self.node = error, event, node


class Tracker:
    """Call it on a large stack."""

    def __init__(self, rules: Rules, stepper: Stepper) -> None:
        self.rules, self.stepper, routes = rules, stepper, stepper.routes
        self._hidden = [route for name in rules.hidden for route in routes.through(name)]
        self._init_names = set(rules.init_names) - routes.actions.keys()
        self._layers: deque[Layer] = deque()
        self._forgotten: tuple[str, Event] | None = None
        self._pinned: Layer | None = None
        """The last layer whose event gave every variable."""

    @property
    def last(self) -> Layer:
        return self._layers[-1]

    def is_start(self, event: Event) -> bool:
        return event.action in self._init_names

    def accept(self, event: Event) -> bool:
        """Whether some behaviour explains the run up to here. Raises `Failed`."""
        layers = self._layers
        if self.is_start(event):
            if layers:
                message = f"{event.action} gives the initial state, so it must be the first event"
                raise bad_log(message, event.span, "validate each run by itself")
            if event.args:
                message = f"{event.action} takes no arguments"
                raise bad_log(message, event.span, 'put the initial state under "state"')
            return self._start(event)
        is_whole = len(event.state) == len(self.rules.model.variables)
        if not layers:
            # If the event can be an initial state, the others need not be listed.
            if is_whole and not (event.action or event.args) and self._start(event):
                return True
            if not self._start(_ANYTHING):
                return False
        layers.append(layer := Layer(event))
        if not self._grow(len(layers) - 1):
            return False
        if is_whole:
            self._pin(layer)
        while len(layers) > WINDOW and self._finish_oldest():
            self._forget()
        return True

    def each_candidate(self) -> Iterator[Node]:
        """Every state that the run may now be in, each found only when it is asked for."""
        nodes, given = self.last.nodes, 0
        while given < len(nodes) or self._grow(len(self._layers) - 1):
            yield nodes[given]
            given += 1

    def cut(self) -> tuple[str, Event] | None:
        """The bound that kept the search from some state that still matters, and where."""
        for layer in reversed(self._layers):
            if layer is self._pinned:
                return None
            if bound := _bound(layer):
                return bound, layer.event
        return self._forgotten

    def _start(self, event: Event) -> bool:
        self._layers.clear()
        self._layers.append(layer := Layer(event, is_complete=True))

        def found(state: State, _action: Action | None) -> bool:
            return self._add(layer, Node(state, event=None if event is _ANYTHING else event))

        try:
            self.stepper.steps(self.stepper.init, None, 0, event, found)
        except EvaluationError as error:
            raise Failed(error, event, None) from None
        return bool(layer.nodes)

    def _add(self, layer: Layer, node: Node) -> bool:
        """Return whether the layer has no more room."""
        if node.state not in layer.seen:
            if len(layer.nodes) == self.rules.max_states:
                layer.overflowed = layer.is_complete = True
                return True
            layer.seen.add(node.state)
            layer.nodes.append(node)
        return False

    def _grow(self, goal: int) -> bool:
        """Find at least one more state for a layer, if there is any."""
        layers, index = self._layers, goal
        while not layers[goal].is_complete:
            layer, before = layers[index], layers[index - 1]
            known = len(layer.nodes)
            if layer.taken < len(before.nodes):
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
        """Add the states to which the event leads from one that took so many hidden steps."""
        state, event = source.state, layer.event
        known = layer.sources.get(state)
        if known and known[1] <= hidden:
            return
        layer.sources[state] = source, hidden
        if self._hidden:
            layer.waiting.append((source, hidden))
        if known:
            return

        def found(after: State, action: Action | None) -> bool:
            return self._add(layer, Node(after, action, source, event, source.level + 1))

        stutters = event.action is LOOK or event.action in self.rules.stuttering
        may_stutter = stutters or not (event.action or event.args)
        if may_stutter and all(
            LOGS.fits(value, state[index]) for index, value in event.state.items()
        ):
            stutter = Node(state, None, source, event, source.level)
            self._add(layer, replace(source) if event.action is LOOK else stutter)
        try:
            for route in () if stutters else self.stepper.routes_of(event):
                if self.stepper.steps(route, state, source.level, event, found):
                    break
        except EvaluationError as error:
            raise Failed(error, event, source) from None

    def _take_hidden_steps(self, layer: Layer, source: Node, hidden: int) -> None:
        reached: list[Node] = []

        def found(after: State, action: Action | None) -> bool:
            reached.append(Node(after, action, source, None, source.level + 1))
            return len(reached) > self.rules.max_states

        try:
            for route in self._hidden:
                self.stepper.steps(route, source.state, source.level, _ANYTHING, found)
        except EvaluationError as error:
            raise Failed(error, layer.event, source) from None
        for node in reached:
            if hidden == self.rules.max_hidden:
                layer.beyond.add(node.state)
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
        self._pinned, self._forgotten = layer, None

    def _finish_oldest(self) -> bool:
        """Work on the layer that needs the oldest one, and return whether it is complete."""
        effort = _EFFORT if len(self._layers) <= MAX_WINDOW else math.inf
        while effort and self._grow(1):
            effort -= 1
        return self._layers[1].is_complete

    def _forget(self) -> None:
        oldest = self._layers.popleft()
        if oldest is self._pinned:
            self._pinned = None
        elif self._pinned is None and (bound := _bound(oldest)):
            self._forgotten = bound, oldest.event
        for node in self._layers[0].nodes:
            node.parent = None


def _bound(layer: Layer) -> str | None:
    if layer.overflowed:
        return "max_states"
    return None if layer.beyond <= layer.sources.keys() else "max_hidden"
