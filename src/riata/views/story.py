"""A failure in few lines: the steps that it depends on, and then its sentence and suspects."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import wrap

from riata.core.explanations import Explanation, Part
from riata.core.stories import Event, Suspect
from riata.core.text import count
from riata.core.trace import Trace
from riata.core.values import Function, Value, show
from riata.views.screen import Screen, Style
from riata.views.tables import clip

MOST_LINES = 60
"""For all that a failed run prints."""
_LEAST_LINES = 16
_LEAST_VALUES, _MOST_VALUES = 4, 8
_LONG_VALUE, _MOST_PARTS = 72, 3
_MARK = ">"
_VERDICT_STYLES = {True: Style.GOOD, False: Style.BAD, None: Style.CAUTION}
_LEADS = ("Look first at", "Then at", "Then at")


def has_story(explanation: Explanation | None) -> bool:
    return bool(explanation and explanation.story)


def conclusion_lines(explanation: Explanation, screen: Screen) -> list[str]:
    """The sentence, the notes and the suspects."""
    lines = screen.wrapped(explanation.summary, _VERDICT_STYLES[explanation.verdict])
    for note in explanation.notes:
        lines += screen.wrapped(note, indent="  ")
    lines += [""] * bool(explanation.suspects)
    said: dict[str, int] = {}
    for lead, suspect in zip(_LEADS, explanation.suspects, strict=False):
        lines += screen.wrapped(f"{lead} {_place(suspect, explanation, screen)}.", Style.STRONG)
        passing, trace = suspect.passing, explanation.trace
        is_whole = passing and trace and len(passing.trace.steps) == len(trace.steps)
        passing = passing if is_whole or suspect is explanation.suspects[0] else None
        reason = f"{suspect.reason} {passing.summary}" if passing else suspect.reason
        if (same := said.setdefault(reason, suspect.step)) != suspect.step:
            reason = f"The same holds as for step {same}."
        lines += screen.wrapped(reason, indent="  ", further="  ")
    return lines


def _place(suspect: Suspect, explanation: Explanation, screen: Screen) -> str:
    closes = explanation.trace and suspect.step == len(explanation.trace.steps)
    text = f"step {suspect.step}" + ", which closes the loop" * bool(closes)
    if suspect.action:
        text += f", {clip(str(suspect.action), screen.room // 2, screen)}"
    if suspect.origin:
        text += f", at {suspect.origin}"
    return f"{text} ({suspect.span.file}:{suspect.span.line})" if suspect.span else text


def story_lines(explanation: Explanation, title: str, screen: Screen, room: int) -> list[str]:
    """About `room` lines at most, of which the last is blank."""
    story, trace = explanation.story, explanation.trace
    assert story
    assert trace
    legend = [f"{_MARK} marks a suspect"] * bool(explanation.suspects)
    heading = f"{title} ({'; '.join([*legend, '--full prints every state'])})"
    closing = screen.wrapped(story.note, Style.FAINT, further="") if story.note else []
    room = max(room, _LEAST_LINES) - len(closing) - 3
    events = [event for event in story.events if event.matters]
    teller = _Lines(explanation, screen)
    steps = teller.steps(events, 3)
    if len(steps) + _LEAST_VALUES > room:
        steps = teller.steps(events, 2, room - 1)
    most = room
    while len(steps) + 1 > room and most > 1:
        most -= 1
        steps = teller.steps(_chosen(events, explanation, most), 1)
    start = teller.state(
        "0", trace.steps[0].origin or "initial state", _initial(explanation), room - len(steps)
    )
    if (alias := trace.steps[-1].alias) is not None:
        left = room - len(steps) - len(start)
        steps += teller.state("", "the last state, as its ALIAS shows it", alias, left) * (left > 1)
    return [screen.paint(heading, Style.STRONG), "", *start, *steps, *closing, ""]


def value_of(part: Part, trace: Trace, step: int) -> Value | None:
    """A path that goes on into a set names an element, but the part is the set."""
    value = trace.steps[step].state.get(part.variable)
    for key in part.path:
        if isinstance(value, Function):
            value = value.mapping.get(key)
        elif isinstance(value, tuple):
            value = value[key - 1] if type(key) is int and 0 < key <= len(value) else None
    return value


def _initial(explanation: Explanation) -> dict[str, Value]:
    """The initial values that the story or the failure reads. Of a long one, just those parts."""
    story, trace = explanation.story, explanation.trace
    assert story
    assert trace
    parts = [read.part for cause in explanation.causes for read in cause.reads]
    for event in story.events:
        sources = [source for each in event.conditions for source in each.sources]
        sources += [source for each in event.changes if each.matters for source in each.sources]
        parts += [source.part for source in sources if event.matters and not source.written]
    found: dict[str, Value] = {}
    for name, whole in trace.steps[0].state.items():
        own = {part.text: value_of(part, trace, 0) for part in parts if part.variable == name}
        if own and (name in own or len(show(whole)) <= _LONG_VALUE):
            found[name] = whole
        else:
            known = [(text, value) for text, value in own.items() if value is not None]
            found.update(known[:_MOST_PARTS])
    return found if found or len(trace.steps) > 1 else dict(trace.steps[0].state)


def _chosen(events: list[Event], explanation: Explanation, most: int) -> list[Event]:
    """The suspects, the first few steps and the last ones."""
    wanted = [suspect.step for suspect in explanation.suspects]
    wanted += [event.step for event in (*events[: most // 4], *reversed(events))]
    kept = set(list(dict.fromkeys(wanted))[:most])
    return [event for event in events if event.step in kept]


class _Lines:
    def __init__(self, explanation: Explanation, screen: Screen) -> None:
        assert explanation.story
        assert explanation.trace
        self._events, self._trace = explanation.story.events, explanation.trace
        self._suspects = {suspect.step for suspect in explanation.suspects}
        self._screen, self._digits = screen, len(str(len(self._trace.steps)))
        self._indent = " " * (self._digits + 4)

    def _line(self, step: str, name: str, rest: str = "", is_suspect: bool = False) -> str:
        screen = self._screen
        mark = screen.paint(_MARK, Style.CAUTION) if is_suspect else " "
        rest = clip(rest, screen.room - len(self._indent) - screen.cells(name), screen)
        number = screen.paint(step.rjust(self._digits), Style.LANDMARK)
        return f"{mark} {number}  {screen.paint(name, Style.STRONG)}{screen.paint(rest)}"

    def _under(self, text: str, style: Style = Style.PLAIN, indent: str = "  ") -> str:
        indent += self._indent
        return indent + self._screen.paint(
            clip(text, self._screen.room - len(indent), self._screen), style
        )

    def state(self, step: str, name: str, state: Mapping[str, Value], room: int) -> list[str]:
        """As many variables to a line as fit."""
        width, rows = self._screen.room - len(self._indent) - 2, list[str]()
        for entry in (f"{variable} = {show(value)}" for variable, value in state.items()):
            if rows and self._screen.cells(f"{rows[-1]}, {entry}") <= width:
                rows[-1] += f", {entry}"
            else:
                rows.append(entry)
        if len(rows) == 1 and self._screen.cells(name + rows[0]) <= width:
            return [self._line(step, name, f": {rows[0]}")]
        most = min(room - 1, _MOST_VALUES)
        if len(rows) > most:
            rows = [*rows[: most - 1], "..."] if most > 1 else []
        return [self._line(step, name), *map(self._under, rows)]

    def steps(self, events: list[Event], height: int, room: int | None = None) -> list[str]:
        """To fit in `room`, the first steps that are no suspects get one line each."""
        excess = 0 if room is None else len(self.steps(events, height)) - room
        lines, done, loop = [], 0, self._trace.loop
        in_loop = loop is None or len(self._events) < len(self._trace.steps)
        for event in events:
            lines += self._gap(done, event.step)
            if not in_loop and loop is not None and event.step > loop:
                in_loop = True
                lines.append(self._under("for ever:", Style.LANDMARK, ""))
            own = self._event(event, 3 if event.step in self._suspects else height)
            if excess > 0 and event.step not in self._suspects:
                excess, own = excess - len(own) + 1, self._event(event, 1)
            lines += own
            done = event.step
        lines += self._gap(done, len(self._events) + 1)
        if loop is not None:
            stutters = len(self._events) < len(self._trace.steps)
            ending = f"which leads back to state {loop}"
            lines.append(
                self._under(
                    "and then nothing, for ever" if stutters else ending, Style.LANDMARK, ""
                )
            )
        return lines

    def _gap(self, done: int, step: int) -> list[str]:
        skipped = self._events[done : step - 1]
        if not skipped:
            return []
        if any(event.matters for event in skipped):
            return [self._under(f"... {count(len(skipped), 'more step')}", Style.FAINT, "")]
        names = dict.fromkeys(event.action.name for event in skipped if event.action)
        text = f"({count(len(skipped), 'step')} folded{': ' * bool(names)}{', '.join(names)})"
        return [self._under(text, Style.FAINT, "")]

    def _event(self, event: Event, height: int) -> list[str]:
        screen, step, is_suspect = self._screen, str(event.step), event.step in self._suspects
        name = clip(str(event.action or "a step"), screen.room * 2 // 3, screen)
        because = f", since {event.because}" if event.because else ""
        if "[" in name and event.because.startswith("step "):  # The message is its argument.
            name = name.partition("(")[0]
        if aside := "; ".join(filter(None, [event.chosen, event.origin])):
            name += f" ({aside})"
        whole = f" {event.does}{because}" if event.does else ""
        if height == 1 or screen.cells(self._indent + name + whole) <= screen.room:
            return [self._line(step, name, whole, is_suspect)]
        width = screen.room - len(self._indent) - 2
        does = wrap(
            event.does, width, max_lines=height - 1, placeholder=" ...", break_on_hyphens=False
        )
        if is_suspect and height > 2 and screen.cells(self._indent + name + because) > screen.room:
            reasons = wrap(
                because[2:], width, max_lines=2, placeholder=" ...", break_on_hyphens=False
            )
            return [self._line(step, name, "", True), *map(self._under, (*reasons, *does))]
        return [self._line(step, name, because, is_suspect), *map(self._under, does)]
