"""Explanations as the data that the page's scripts read.

Each distinct value is stored once, as its text or as the numbers of its parts, and so is each
action and each excerpt of the spec. A step then costs one number a variable, and the page tells
what changed by comparing numbers.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from riata.core.diagnostics import Span
from riata.core.explanations import Cause, Explanation, Part, Read
from riata.core.stories import Change, Event, Source, Story, Suspect
from riata.core.trace import Action, Trace
from riata.core.values import Function, Value, entries, ordered, show
from riata.views.changes import is_field
from riata.views.formula import Row, bindings_text, formula_rows, formula_variables
from riata.views.report.panel import Panel

K = TypeVar("K", bound=Hashable)

_ABSENT = -1
_NEXT_UNIT = r"\n[ \t]{0,%d}(?!(?:LET|IN|IF|THEN|ELSE|CASE|UNCHANGED)\b)(?:\w|\(\*|\\\*|----|====)"


class _Table(Generic[K]):
    """Numbers the distinct things that it is given, and keeps them encoded."""

    def __init__(self, encode: Callable[[K], Any]) -> None:
        self._encode = encode
        self._numbers: dict[K, int] = {}
        self.items: list[Any] = []

    def number(self, key: K | None) -> int:
        if key is None:
            return _ABSENT
        number = self._numbers.get(key)
        if number is None:
            encoded = self._encode(key)  # This may number the thing's parts first.
            number = self._numbers[key] = len(self.items)
            self.items.append(encoded)
        return number


class PageData:
    def __init__(self) -> None:
        self._values: _Table[Value] = _Table(self._value)
        self._parts: _Table[Part] = _Table(self._part)
        self._actions: _Table[Action] = _Table(self._action)
        self._excerpts: _Table[Span] = _Table(_excerpt)
        self._traces: list[dict[str, Any]] = []
        self._properties: list[dict[str, Any]] = []

    def document(self, title: str, whole: Panel | None) -> dict[str, Any]:
        """All that was added, ready for `json.dumps`."""
        return {
            "title": title,
            "whole": whole and _panel(whole),
            "properties": self._properties,
            "traces": self._traces,
            "values": self._values.items,
            "parts": self._parts.items,
            "actions": self._actions.items,
            "excerpts": self._excerpts.items,
        }

    def add_trace(self, trace: Trace, panels: Sequence[Panel]) -> int:
        number = self._values.number
        states = [step.state for step in trace.steps]
        variables = [
            {"name": name, "values": [number(state.get(name)) for state in states]}
            for name in trace.variables
        ]
        aliases = [step.alias or {} for step in trace.steps]
        for name in dict.fromkeys(name for alias in aliases for name in alias):
            values = [number(alias.get(name)) for alias in aliases]
            if {"name": name, "values": values} not in variables:
                variables.append({"name": f"{name} (alias)", "values": values})
        self._traces.append(
            {
                "variables": variables,
                "actions": [self._actions.number(step.action) for step in trace.steps],
                "origins": {n: step.origin for n, step in enumerate(trace.steps) if step.origin},
                "loop": trace.loop,
                "loopAction": self._actions.number(trace.loop_action),
                "panels": [_panel(panel) for panel in panels],
            }
        )
        return len(self._traces) - 1

    def add_property(self, explanation: Explanation, trace: int | None) -> None:
        rows = formula_rows(explanation)
        warnings = [text for w in explanation.warnings for text in (w.message, *w.notes)]
        self._properties.append(
            {
                "name": explanation.name,
                "formula": explanation.formula,
                "verdict": explanation.verdict,
                "summary": explanation.summary,
                "notes": [*explanation.notes, *warnings],
                "trace": trace,
                "variables": formula_variables(explanation, rows),
                "subformulas": [self._subformula(row, explanation.formula) for row in rows],
                "causes": [self._cause(cause) for cause in explanation.causes],
                "story": explanation.story and self._story(explanation.story),
                "suspects": [self._suspect(suspect) for suspect in explanation.suspects],
            }
        )

    def _story(self, story: Story) -> dict[str, Any]:
        return {"note": story.note, "events": [self._event(event) for event in story.events]}

    def _event(self, event: Event) -> dict[str, Any]:
        return {
            "step": event.step,
            "action": self._actions.number(event.action),
            "matters": event.matters,
            "because": event.because,
            "does": event.does,
            "conditions": [
                {"text": each.text, "sources": self._sources(each.sources)}
                for each in event.conditions
            ],
            "changes": [self._change(change) for change in event.changes],
        }

    def _change(self, change: Change) -> dict[str, Any]:
        return {
            "part": self._parts.number(change.part),
            "old": self._values.number(change.old),
            "new": self._values.number(change.new),
            "text": change.text,
            "matters": change.matters,
            "sources": self._sources(change.sources),
        }

    def _sources(self, sources: Sequence[Source]) -> list[dict[str, Any]]:
        return [
            {
                "part": self._parts.number(source.part),
                "value": self._values.number(source.value),
                "written": source.written,
                "write": source.write,
            }
            for source in sources
        ]

    def _suspect(self, suspect: Suspect) -> dict[str, Any]:
        passing = suspect.passing
        return {
            "step": suspect.step,
            "action": self._actions.number(suspect.action),
            "excerpt": self._excerpts.number(suspect.span),
            "reason": suspect.reason,
            "passing": passing
            and {
                "trace": self.add_trace(passing.trace, ()),
                "partsAt": passing.parts_at,
                "summary": passing.summary,
            },
        }

    def _subformula(self, row: Row, whole: str) -> dict[str, Any]:
        formula = row.formula
        reads: list[tuple[int, list[int]]] = []
        before: tuple[Part, ...] = ()
        for step, parts in enumerate(formula.reads):
            if parts != before:
                reads.append((step, [self._parts.number(part) for part in parts]))
            before = parts
        return {
            "operator": formula.operator.value,
            "text": formula.text,
            "bindings": bindings_text(formula.bindings),
            "values": formula.values,
            "parent": row.parent,
            "bounds": formula.bounds,
            "reads": reads,
            "place": formula.place and [_units(whole[:end]) for end in formula.place],
            "excerpt": self._excerpts.number(formula.span),
            "causes": sorted(row.causes),
        }

    def _cause(self, cause: Cause) -> dict[str, Any]:
        return {
            "step": cause.step,
            "atom": cause.atom,
            "value": cause.value,
            "bindings": bindings_text(cause.bindings),
            "reads": [self._read(read) for read in cause.reads],
        }

    def _read(self, read: Read) -> list[int]:
        part, value = self._parts.number(read.part), self._values.number(read.value)
        return [part, read.step, value, read.written, self._actions.number(read.action)]

    def _value(self, value: Value) -> Any:
        number = self._values.number
        if isinstance(value, frozenset):
            return {"kind": "set", "keys": [number(element) for element in ordered(value)]}
        if not isinstance(value, tuple | Function):
            return show(value)
        pairs = entries(value)
        record = isinstance(value, Function) and all(map(is_field, value))
        return {
            "kind": "tuple" if isinstance(value, tuple) else "record" if record else "function",
            "keys": [number(key) for key, _ in pairs],
            "items": [number(item) for _, item in pairs],
        }

    def _part(self, part: Part) -> dict[str, Any]:
        path = [self._values.number(key) for key in part.path]
        return {"variable": part.variable, "path": path, "text": part.text, "primed": part.primed}

    def _action(self, action: Action) -> dict[str, Any]:
        return {
            "name": action.name,
            "args": str(action).removeprefix(action.name),
            "excerpt": self._excerpts.number(action.span and _definition(action.span)),
        }


def _definition(name: Span) -> Span:
    """From an action's name to where something else starts, no further to the right."""
    name = name.written
    text = name.source.text
    following = re.compile(_NEXT_UNIT % (name.column - 1)).search(text, name.end)
    end = following.start() if following else len(text)
    return Span(name.source, name.start, len(text[:end].rstrip()))


def _panel(panel: Panel) -> dict[str, Any]:
    return {"name": panel.name, "title": panel.title, "data": panel.data}


def _excerpt(span: Span) -> dict[str, Any]:
    """The span, with what precedes and follows it on its lines."""
    span = span.written
    text = span.source.text
    return {
        "file": span.file,
        "line": span.line,
        "before": text[span.start - span.column + 1 : span.start],
        "text": span.text,
        "after": text[span.end : (text + "\n").index("\n", span.end)],
    }


def _units(text: str) -> int:
    """The length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
