"""What a program says about one of its steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from riata.core.decoding import SAVE_AS, UNDECODABLE, binary_problem
from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage
from riata.core.json_loading import BadJson, JsonLoader, NotJson, TooDeep
from riata.core.trace import Action
from riata.core.values import ModelValue, show
from riata.formats.documents import MAX_JSON_DEPTH
from riata.formats.problems import MAX_DEPTH
from riata.frontend.syntax.spelling import did_you_mean
from riata.semantics.evaluate import State
from riata.semantics.matching import LOGS
from riata.validation.clocks import Clock, Clocks
from riata.validation.logged import Logged, Reader, Unreadable
from riata.validation.parts import (
    Partly,
    Place,
    Places,
    argument_fits,
    argument_reading,
    name_in,
    part_fits,
    with_part,
)
from riata.validation.routes import Routes
from riata.validation.rules import Rules

MAX_LINE = 1 << 24
"""In characters."""
BAD_LOG = "bad-log"
"""The code of an error in the log itself, which therefore says nothing about the run."""
OPEN = "_"
"""An argument that is left open, unless the spec has this string."""

_KEYS = ("action", "args", "state")
_ALLOWED = {*_KEYS, "clock", "meta"}
_EXAMPLE = 'an event is one line such as  {"action": "Send", "args": [1], "state": {"x": 2}}'


@dataclass(slots=True)
class Event:
    action: str | None = None
    args: tuple[Logged | None, ...] = ()
    """Empty if they were not logged. `None` is one that was left open."""
    state: dict[int, Logged] = field(default_factory=dict)
    """By the index of the variable. One that is missing is unknown, not unchanged."""
    parts: tuple[tuple[Place, Logged], ...] = ()
    clock: Clock | None = None
    line: int = 0
    """In a log; without one, the number of the event."""
    file: str | None = None
    text: str = ""
    log: str | None = None
    """What its log is called, if the run has several."""

    @property
    def where(self) -> str:
        if not self.line:
            return "the start"
        return f"{'line' if self.file else 'event'} {self.line}" + f" of {self.log}" * bool(
            self.log
        )

    @property
    def origin(self) -> str | None:
        """`where`, in short."""
        if self.file and self.log:
            return f"{self.log}:{self.line}"
        return self.where if self.line else None

    @property
    def span(self) -> Span | None:
        return None if self.file is None else _span(self.file, self.line, self.text)

    @property
    def called(self) -> Action | None:
        return Action(self.action, self.shown_args) if self.action else None

    @property
    def shown_args(self) -> tuple[Logged, ...]:
        return tuple(
            ModelValue(OPEN) if arg is None else argument_reading(arg) for arg in self.args
        )

    def allows_args(self, values: Sequence[Logged]) -> bool:
        pairs = zip(self.args, values, strict=False)
        return all(logged is None or argument_fits(logged, value) for logged, value in pairs)

    def allows(self, state: State) -> bool:
        for index, value in self.state.items():
            if not LOGS.fits(value, state[index]):
                return False
        parts = self.parts
        return not parts or all(part_fits(item, path, state[v]) for (v, path), item in parts)

    def laid_over(self, state: State) -> State:
        """The state with what was logged in place of its own values."""
        values = list(state)
        for index, value in self.state.items():
            values[index] = LOGS.reading(value, values[index])
        for (index, path), value in self.parts:
            values[index] = with_part(value, path, values[index])
        return tuple(values)

    def joined(self, other: Event) -> Event:
        """This event, with what the other says of the state too."""
        twice = [(Place(i, ()), value) for i, value in other.state.items() if i in self.state]
        parts = (*self.parts, *other.parts, *twice)
        return replace(self, state=other.state | self.state, parts=parts)

    def refusal(self, problem: Unreadable) -> RiataError:
        if self.file is None:
            return bad_log(f"at {self.where}, {problem}", None, problem.help)
        return bad_log(str(problem), self.span, problem.help)


def bad_log(message: str, span: Span | None = None, help: str | None = None) -> RiataError:
    return RiataError(Diagnostic(BAD_LOG, message, span, help=help, stage=Stage.SYNTAX))


def _span(file: str, line: int, text: str, column: int | None = None) -> Span:
    """The lines before it are not kept, so they are blank in the span's source."""
    source = Source(file, "\n" * (line - 1) + text.rstrip())
    if column is None:
        return Span(source, line - 1, len(source.text))
    start = min(line - 1 + column, len(source.text))
    return Span(source, start, start + 1)


class Events:
    """Makes events out of plain data, and notes what they tell of the run.

    What cannot be an event raises `bad_log`.
    """

    def __init__(self, rules: Rules, routes: Routes) -> None:
        self._routes, self._stuttering = routes, rules.stuttering
        self.start_names = set(rules.init_names) - routes.actions.keys()
        self.reader = Reader(rules.model, rules.null)
        self.places = Places(rules.model, self.reader.read)
        self.open_text = None if self.reader.knows(OPEN) else OPEN
        self._decode = JsonLoader(MAX_JSON_DEPTH, unique_keys=True).load
        self._clocks = Clocks(self.reader.read)
        self.labels: dict[str, None] = {}
        """The other keys that were met, such as a timestamp's."""
        self.observed: set[int] = set()
        """The variables of which something was logged after a step."""
        self.actions: set[str | None] = set()
        """The names that events gave."""
        self.is_telling = False
        """Whether there was any event that a spec could refuse."""

    def numbered(self, raw: object, number: int, log: str | None = None) -> Event:
        """An event that a Python program hands over."""
        event = Event(line=number, log=log)
        try:
            if isinstance(raw, str | bytes):
                advice = "give the path of the log, or map(json.loads, lines)"
                raise Unreadable("an event must be a mapping, not text", advice)
            return self._fill(event, raw)
        except Unreadable as problem:
            raise event.refusal(problem) from None

    def of_line(self, text: str, line: int, file: str, log: str | None) -> Event:
        event = Event(line=line, file=file, text=text, log=log)
        try:
            _check_text(text)
            return self._fill(event, self._decode(text))
        except NotJson as error:
            span = _span(file, line, text, error.at)
            is_cut = text.startswith("{") and not text.endswith(("\n", "}"))
            advice = "the log ends in the middle of an event" if is_cut else _EXAMPLE
            raise bad_log(f"this is not JSON: {error.reason}", span, advice) from None
        except Unreadable as problem:
            raise event.refusal(problem) from None
        except TooDeep:
            raise bad_log(f"a value is nested over {MAX_DEPTH} levels deep", event.span) from None
        except BadJson as error:
            raise bad_log(str(error), event.span) from None

    def admit(self, event: Event, is_first: bool) -> None:
        """Count an event as a part of the run. `is_first` is said of its own log."""
        is_start = event.action in self.start_names
        if is_start and not is_first:
            message = f"{event.action} gives the initial state, so it must be the first event"
            raise bad_log(message, event.span, "validate each run by itself")
        if is_start and event.args:
            message = f"{event.action} takes no arguments"
            raise bad_log(message, event.span, 'put the initial state under "state"')
        if not is_start:
            self.actions.add(event.action)
            self.observed.update(event.state)
            for place, _ in event.parts:
                self.observed.add(place.variable)
        if not self.is_telling:
            is_step = not (is_start or event.action in self._stuttering)
            is_named = is_step and (event.action or event.args)
            self.is_telling = bool(event.state or event.parts or is_named)

    def _fill(self, event: Event, raw: object) -> Event:
        if not (type(raw) is dict or isinstance(raw, Mapping)):
            raise Unreadable("an event must be an object", _EXAMPLE)
        if not raw.keys() <= _ALLOWED:
            self.note_labels(raw)
        action, args, state = raw.get("action"), raw.get("args"), raw.get("state")
        if not (action is None or (isinstance(action, str) and action)):
            raise Unreadable('"action" must be a name, as a string')
        if not (state is None or type(state) is dict or isinstance(state, Mapping)):
            raise Unreadable('"state" must map the names of variables to their values')
        event.action = action
        if args is not None:
            event.args = self._arguments(action, args)
        if event.log and (clock := raw.get("clock")) is not None:
            event.clock = self._clocks.read(clock)
        for key, raw_value in state.items() if state else ():
            place = self.places.read(str(key))
            try:
                value = self.reader.read(raw_value)
            except Unreadable as problem:
                raise Unreadable(f"in `{key}`, {problem}", problem.help) from None
            if place.path:
                event.parts += ((place, value),)
            else:
                event.state[place.variable] = value
        return event

    def _arguments(self, action: str | None, args: object) -> tuple[Logged | None, ...]:
        if isinstance(args, list | tuple):
            return tuple(map(self._argument, args))
        if not isinstance(args, Mapping):
            raise Unreadable('"args" must be an array, or an object with the names of parameters')
        found: list[Logged | None] = []
        for keys in self.parameters(action, list(args)):
            if any(path for _, path in keys):
                found.append(Partly([(path, self.reader.read(args[key])) for key, path in keys]))
            else:
                found.append(self._argument(args[keys[0][0]]) if keys else None)
        return tuple(found)

    def _argument(self, raw: object) -> Logged | None:
        if raw is ... or (type(raw) is str and raw == self.open_text):
            return None
        if raw is None and self.reader.null is None:
            advice = f'"{OPEN}" leaves an argument open, and --null NAME gives null a meaning'
            raise Unreadable("null is not a TLA+ value", advice)
        return self.reader.read(raw)

    def parameters(
        self, action: str | None, keys: Sequence[Any]
    ) -> list[list[tuple[Any, tuple[Logged, ...]]]]:
        """For each parameter, those keys of an event's arguments that are about it, with paths."""
        if keys and action is None:
            raise Unreadable('arguments that are given by name need an "action"')
        if not (routes := keys and action and self._routes.through(action)):
            return []  # If it is no action, that is the worse fault.
        names = [param.name for param in routes[0].params]
        found: list[list[tuple[Any, tuple[Logged, ...]]]] = [[] for _ in names]
        for key in keys:
            if (name := name_in(str(key))) not in names:
                known = f"its parameters are {', '.join(names) or 'none'}"
                advice = did_you_mean(name, names) or known
                raise Unreadable(f"{action} has no parameter `{name}`", advice)
            found[names.index(name)].append((key, self.places.path(str(key))))
        return found

    def note_labels(self, raw: Mapping[Any, object]) -> None:
        """Passing over a key that was meant to be checked would accept a run without a look."""
        for key in [key for key in raw if key not in _ALLOWED]:
            advice = None
            if name_in(str(key)) in self.places.indices:
                advice = 'put variables under "state"'
            elif raw.keys().isdisjoint(_KEYS) or isinstance(raw[key], dict | list):
                advice = f'{_EXAMPLE}; other data goes under "meta"'
            elif key not in self.labels:
                advice = did_you_mean(str(key), _KEYS)
            if advice:
                message = f'an event has "action", "args" and "state", but no {show(str(key))}'
                raise Unreadable(message, advice)
            self.labels[key] = None


def _check_text(text: str) -> None:
    if len(text) > MAX_LINE:
        raise Unreadable(f"this line has more than {MAX_LINE:,} characters")
    if UNDECODABLE in text:
        raise Unreadable("this line is not UTF-8", SAVE_AS)
    if problem := binary_problem(text):
        raise Unreadable(f"this line {problem}", SAVE_AS)
