"""What the search in C asks of Python. Each `Question` is the method of that name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from riata.core.trace import Action
from riata.core.values import FALSE, TRUE, Value, boolean, function, ordered
from riata.engines.compiled.heap import Heap
from riata.semantics.evaluate import EvaluationError, State
from riata.semantics.matching import LOGS, as_key
from riata.validation.compiled import native
from riata.validation.compiled.encoding import OPEN, decoded, encoded
from riata.validation.compiled.formulas import Formulas
from riata.validation.compiled.native import Question, Way
from riata.validation.events import Event, Events
from riata.validation.invariants import broken_invariant
from riata.validation.logged import Unreadable
from riata.validation.logs import Log, check_sequence
from riata.validation.rules import Rules
from riata.validation.stepping import Stepper
from riata.validation.tracking import ANYTHING, Failed, Node

_FOR_THE_HOST = "?\n"
"""Stands for an event that came as no text."""
_RAW = (Question.MORE_TEXT, Question.EVENT_AT, Question.STEPS_FROM, Question.IS_SAFE)
"""Their operands are numbers. Those of the others are values."""


class Position(Protocol):
    """Where the search is while it asks."""

    def node_at_hand(self) -> Node: ...

    def event_at_hand(self) -> Event: ...


class Answers:
    """An exception cannot cross C, so it halts the search, and is kept in `raised`."""

    def __init__(
        self, rules: Rules, stepper: Stepper, events: Events, formulas: Formulas, heap: Heap
    ) -> None:
        self._rules, self._stepper, self._events = rules, stepper, events
        self._formulas, self._heap = formulas, heap
        self.logs: Sequence[Log] = ()
        self.position: Position
        self.status = native.Status()
        self.raised: BaseException | None = None
        self._texts: dict[int, bytes] = {}
        self._methods: list[Callable[..., Value]] = [
            getattr(self, f"_{question.name.lower()}") for question in Question
        ]
        self.callback = native.Ask(self._answer)

    def _answer(self, question: int, *words: int) -> int:
        try:
            given = words if question in _RAW else [self._heap.value(w) for w in words if w]
            return self._heap.word(self._methods[question](*given))
        except BaseException as raised:
            self.raised = raised
            return 0

    # Reading. The answer FALSE sends the line to `_event_at`, which says what is wrong with it.

    def _more_text(self, log: int, line: int, earliest: int) -> Value:
        self.logs[log].release(earliest)
        lines: list[Any] = self.logs[log].lines_from(line)
        text = _FOR_THE_HOST * len(lines) if lines and type(lines[0]) is Event else "".join(lines)
        if text.count("\n") < len(lines):  # The last has no end, or one is too long.
            text = "".join([each.removesuffix("\n") + "\n" for each in lines])
        self._texts[log] = text.encode("utf-32-le")
        self.status.text, self.status.length = self._texts[log], len(text)
        return TRUE

    def _event_at(self, log: int, line: int, last_clock: int) -> Value:
        if not (event := self.logs[log].event_at(line)):
            return FALSE
        self._events.admit(event, is_first=False)
        if last_clock:
            clock: Any = self._heap.value(last_clock)
            check_sequence(Event(clock=None if clock is OPEN else clock), event)
        parts: list[tuple[Value, Value]] = [
            ((index,), value) for index, value in event.state.items()
        ]
        parts += [((index, *path), value) for (index, path), value in event.parts]
        return (
            self._routes(event.action, len(event.args)),
            tuple(map(encoded, event.args)),
            encoded(event.clock),
            *(encoded(each) for part in parts for each in part),
        )

    def _place_of(self, key: str) -> Value:
        try:
            place = self._events.places.read(key)
        except Unreadable:
            return FALSE
        self._events.admit(Event(parts=((place, 0),)), is_first=False)
        return encoded((place.variable, *place.path))

    def _is_label(self, key: str) -> Value:
        try:
            self._events.note_labels({key: 0, "action": None})
        except Unreadable:
            return FALSE
        return TRUE

    def _routes_of(self, action: Value, arguments: int) -> Value:
        name = action if isinstance(action, str) else None
        if name == "" or name in self._events.start_names:
            return FALSE
        self._events.admit(Event(name, (None,) * arguments), is_first=False)
        return self._routes(name, arguments)

    def _routes(self, action: str | None, arguments: int) -> Value:
        way = int(Way.STUTTERS) if self._rules.may_stutter(action, arguments) else 0
        routes, numbers = self._formulas.routes.of_event(action, arguments), self._formulas.numbers
        if not all(route in numbers for route in routes):
            return (way | int(Way.BY_EVALUATOR),)
        return (way, *(numbers[route] for route in routes))

    def _positions(self, action: Value, given: frozenset[Value]) -> Value:
        try:
            name = action if isinstance(action, str) else None
            found = self._events.parameters(name, ordered(given))
            return encoded(tuple(map(tuple, found)))
        except Unreadable:
            return FALSE

    # Matching

    def _does_fit(self, written: Value, value: Value) -> Value:
        return boolean(LOGS.fits(decoded(written), value))

    def _alignment(self, written: int | frozenset[Value], keys: frozenset[Value]) -> Value:
        """For each key, the position of its item in an array of that size, or under those keys."""
        positions: Value = (
            tuple(range(written)) if isinstance(written, int) else _positions(written)
        )
        items = LOGS.by_key(decoded(positions), keys)
        return FALSE if items is None else tuple(items[key] for key in ordered(keys))

    def _entry_of(self, written: Value, keys: frozenset[Value]) -> Value:
        found = LOGS.entry(decoded(written), _positions(keys))
        return found[1] if found else FALSE

    def _name_of(self, described: Value) -> Value:
        return as_key(described)

    # Evaluating

    def _steps_from(self, log: int, line: int, _: int) -> Value:
        stepper, source, states = self._stepper, self.position.node_at_hand(), list[State]()
        event = None if log == native.HIDDEN_STEP else self.logs[log].event_at(line)
        routes = stepper.routes_of(event) if event else stepper.hidden_routes(self._rules.hidden)
        seen: set[State] = set()

        def found(after: State, _action: Action | None) -> bool:
            if not (event and after in seen):
                seen.add(after)
                states.append(after)
            # A search that keeps the invariants may refuse any number of them.
            return len(states) > self._rules.max_states and not (event and stepper.model.invariants)

        try:
            any(
                stepper.steps(r, source.state, source.level, event or ANYTHING, found)
                for r in routes
            )
        except EvaluationError as error:
            raise Failed(error, event or self.position.event_at_hand(), source) from None
        return tuple(states)

    def _is_safe(self, *_: int) -> Value:
        node, event = self.position.node_at_hand(), self.position.event_at_hand()
        return boolean(broken_invariant(self._stepper, node, event) is None)

    def _recycled(self) -> Value:
        self._heap.forget()
        return TRUE


def _positions(keys: frozenset[Value]) -> Value:
    return function({key: index for index, key in enumerate(ordered(keys))})
