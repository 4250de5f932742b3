"""A trace for a person: each step's action, and what the step changed.

A variable that fits on a line is shown in every state. A larger one is shown whole in the first
and the last state, and between them only by the parts that changed, which would otherwise drown.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from riata.core.trace import Action, Step, Trace
from riata.core.values import Value, brief
from riata.views.changes import Change, changes
from riata.views.layout import Block, block, text
from riata.views.screen import Screen, Style

_INDENT = 4
_MOST_CHANGES = 12
"""Beyond this many parts of one variable, its whole value is easier to read than a list."""


def trace_lines(trace: Trace, screen: Screen, start: str = "initial state") -> list[str]:
    lines: list[str] = []
    last = len(trace.steps) - 1
    before: Mapping[str, Value] = {}
    for index, step in enumerate(trace.steps):
        title = f"State {index}" + (", start of the loop" if index == trace.loop != last else "")
        lines.append(_heading(title, step.action, "" if index else start, screen))
        lines += _state(before, _shown(step), index == last, screen)
        lines.append("")
        before = _shown(step)
    if trace.loop == last and trace.loop_action is None:
        lines += [_heading(f"State {last} repeats for ever", None, "stuttering", screen), ""]
    elif trace.loop is not None:
        lines.append(_heading(f"Back to state {trace.loop}", trace.loop_action, "", screen))
        lines += [*_state(before, _shown(trace.steps[trace.loop]), False, screen), ""]
    return lines


def state_lines(trace: Trace, index: int, screen: Screen) -> list[str]:
    """One state, whole, with what the step to it changed."""
    step, before = trace.steps[index], _shown(trace.steps[index - 1]) if index else {}
    heading = _heading(f"State {index}", step.action, "" if index else "initial state", screen)
    return [heading, *_state(before, _shown(step), True, screen)]


def _shown(step: Step) -> Mapping[str, Value]:
    return step.state if step.alias is None else step.alias


def _heading(title: str, action: Action | None, otherwise: str, screen: Screen) -> str:
    label = str(action) if action else otherwise
    line = screen.paint(f"{title}:" if label else title, Style.LANDMARK)
    if label:
        line += screen.paint(f" {label}", Style.STRONG)
    if action and action.span:
        line += screen.paint(f"  at {action.span.file}:{action.span.line}", Style.FAINT)
    return line


def _state(
    before: Mapping[str, Value], state: Mapping[str, Value], whole: bool, screen: Screen
) -> list[str]:
    lines: list[str] = []
    for name, value in state.items():
        found = list(changes(before[name], value)) if name in before else []
        listed = found if len(found) <= _MOST_CHANGES else []
        marked = [change.path for change in listed if change.new is not None]
        label = text(name, screen, Style.STRONG if found else Style.PLAIN).then(text(" = ", screen))
        shown = block(value, screen, marked=marked).labelled(label)
        replaced = bool(found) and (not listed or not found[0].path)
        if whole or replaced or name not in before or _INDENT + shown.width <= screen.room:
            remarks = [_remark(name, change, screen.room) for change in listed]
            if found and not listed:
                remarks = [f"{len(found):,} parts changed"]
            lines += _entry(shown, remarks, bool(found), screen)
        elif found:
            for change in found:
                lines += _part(name, change, screen)
        else:
            lines.append(" " * _INDENT + screen.paint(f"{name} is unchanged", Style.FAINT))
    return lines


def _remark(name: str, change: Change, room: int) -> str:
    """A change in a few words, to go beside the new value."""
    place = f"{change.place(name)} " if change.keys else ""
    if change.old is None and not change.element:
        return f"{place}is new"
    return _quoting(f"{place}{_verb(change, 'was')} ", change.subject, room)


def _verb(change: Change, replacement: str) -> str:
    if change.element:
        return "loses" if change.new is None else "gains"
    return "is gone, was" if change.new is None else replacement


def _quoting(words: str, value: Value, room: int) -> str:
    """The words, and as much of the value as a remark has room for. The trace has all of it."""
    return words + brief(value, max(room - _INDENT - len(f"  ({words})"), room // 4))


def _part(name: str, change: Change, screen: Screen) -> list[str]:
    """A change on lines of its own, in place of the new value."""
    place = text(change.place(name), screen, Style.STRONG)
    label = place.then(text(f" {_verb(change, '=')} ", screen))
    if change.new is None:
        return _entry(block(change.subject, screen).labelled(label), [], True, screen)
    was = "new" if change.old is None else _quoting("was ", change.old, screen.room)
    shown = block(change.new, screen, Style.CHANGED).labelled(label)
    return _entry(shown, [] if change.element else [was], True, screen)


def _entry(shown: Block, remarks: Sequence[str], changed: bool, screen: Screen) -> list[str]:
    lines = shown.lines(_INDENT, screen.room)
    if changed:
        lines[0] = f"  {screen.paint('*', Style.CHANGED)} {lines[0][_INDENT:]}"
    if not remarks:
        return lines
    beside = text(f"  ({'; '.join(remarks)})", screen, Style.FAINT)
    if _INDENT + shown.width + beside.width <= screen.room:
        return [lines[0] + beside.painted]
    return lines + [" " * _INDENT + screen.paint(f"  ({note})", Style.FAINT) for note in remarks]
