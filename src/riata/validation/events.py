"""What a program says about one of its steps, and the log that holds one such event a line."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from riata.core.decoding import SAVE_AS, UNDECODABLE, LineReader, binary_problem, name_of, opened
from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage
from riata.core.ir import Model
from riata.core.json_loading import BadJson, JsonLoader, NotJson, TooDeep
from riata.core.values import show
from riata.formats.documents import MAX_JSON_DEPTH
from riata.formats.problems import MAX_DEPTH
from riata.frontend.syntax.spelling import did_you_mean
from riata.validation.logged import Logged, Reader, Unreadable

MAX_LINE = 1 << 24
"""In characters."""
BAD_LOG = "bad-log"
"""The code of an error in the log itself, which therefore says nothing about the run."""

_KEYS = ("action", "args", "state")
_ALLOWED = {*_KEYS, "meta"}
_EXAMPLE = 'an event is one line such as  {"action": "Send", "args": [1], "state": {"x": 2}}'


@dataclass(slots=True)
class Event:
    action: str | None = None
    args: tuple[Logged, ...] = ()
    """Empty if they were not logged."""
    state: dict[int, Logged] = field(default_factory=dict)
    """By the index of the variable. One that is missing is unknown, not unchanged."""
    line: int = 0
    """In a log; without one, the number of the event."""
    file: str | None = None
    text: str = ""

    @property
    def where(self) -> str:
        return f"{'line' if self.file else 'event'} {self.line}" if self.line else "the start"

    @property
    def span(self) -> Span | None:
        return None if self.file is None else _span(self.file, self.line, self.text)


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
    """Makes events out of plain data. What cannot be one raises `bad_log`."""

    def __init__(self, model: Model, null: str | None) -> None:
        self._module = model.name
        self._indices = {variable.name: variable.index for variable in model.variables}
        self._read = Reader(model, null).read
        self.labels: dict[str, None] = {}
        """The other keys that were met, such as a timestamp's."""

    def numbered(self, raw: object, number: int) -> Event:
        """An event that a Python program hands over."""
        event = Event(line=number)
        try:
            if isinstance(raw, str | bytes):
                advice = "give the path of the log, or map(json.loads, lines)"
                raise Unreadable("an event must be a mapping, not text", advice)
            return self._fill(event, raw)
        except Unreadable as problem:
            raise bad_log(f"at {event.where}, {problem}", None, problem.help) from None

    def of_log(self, path: str) -> Iterator[Event]:
        """One at a time, so that a log may be endless. `-` is standard input."""
        decode, file = JsonLoader(MAX_JSON_DEPTH, unique_keys=True).load, name_of(path)
        for line, text in enumerate(_lines(path), 1):
            if not text.strip():
                continue
            event = Event(line=line, file=file, text=text)
            try:
                _check_text(text)
                self._fill(event, decode(text))
            except NotJson as error:
                span = _span(file, line, text, error.at)
                is_cut = text.startswith("{") and not text.endswith(("\n", "}"))
                advice = "the log ends in the middle of an event" if is_cut else _EXAMPLE
                raise bad_log(f"this is not JSON: {error.reason}", span, advice) from None
            except Unreadable as problem:
                raise bad_log(str(problem), event.span, problem.help) from None
            except TooDeep:
                message = f"a value is nested over {MAX_DEPTH} levels deep"
                raise bad_log(message, event.span) from None
            except BadJson as error:
                raise bad_log(str(error), event.span) from None
            yield event

    def _fill(self, event: Event, raw: object) -> Event:
        if not (type(raw) is dict or isinstance(raw, Mapping)):
            raise Unreadable("an event must be an object", _EXAMPLE)
        if not raw.keys() <= _ALLOWED:
            self._note_labels(raw)
        action, args, state = raw.get("action"), raw.get("args"), raw.get("state")
        if not (action is None or (isinstance(action, str) and action)):
            raise Unreadable('"action" must be a name, as a string')
        if not (args is None or isinstance(args, list | tuple)):
            raise Unreadable('"args" must be an array')
        if not (state is None or type(state) is dict or isinstance(state, Mapping)):
            raise Unreadable('"state" must map the names of variables to their values')
        event.action, event.args = action, tuple(map(self._read, args or ()))
        for name, value in state.items() if state else ():
            if name not in self._indices:
                known = f"its variables are {', '.join(self._indices)}"
                advice = did_you_mean(str(name), self._indices) or known
                raise Unreadable(f"`{name}` is not a variable of {self._module}", advice)
            try:
                event.state[self._indices[name]] = self._read(value)
            except Unreadable as problem:
                raise Unreadable(f"in `{name}`, {problem}", problem.help) from None
        return event

    def _note_labels(self, raw: Mapping[Any, object]) -> None:
        """Passing over a key that was meant to be checked would accept a run without a look."""
        for key in [key for key in raw if key not in _ALLOWED]:
            advice = None
            if key in self._indices:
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


def _lines(path: str) -> Iterator[str]:
    try:
        with opened(path) as file:
            yield from LineReader(MAX_LINE).lines(file, final=True)
    except RiataError as error:
        raise bad_log(str(error)) from None
