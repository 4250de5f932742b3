"""The steps that a person can choose from, each on one line with what it would change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from riata.core.trace import Step
from riata.core.values import Value, brief
from riata.views.changes import Change, changes
from riata.views.screen import Screen, Style
from riata.views.tables import Cell, clip, table_lines


def choice_lines(
    state: Mapping[str, Value] | None,
    choices: Sequence[tuple[int, Step, str | None]],
    screen: Screen,
) -> list[str]:
    """Each choice has its number, and may name a constraint that it breaks."""
    room = screen.room
    labels = [clip(str(step.action or ""), room // 3, screen) for _, step, _ in choices]
    rest = room - max(map(screen.cells, labels), default=0) - 9
    rows = []
    for label, (number, step, outside) in zip(labels, choices, strict=True):
        alike = [other.state for _, other, _ in choices if other.action == step.action]
        effect = f"[outside {outside}] " * bool(outside) + _effect(state, step.state, alike, rest)
        rows.append(
            [
                Cell(f"{number:>4} ", Style.LANDMARK),
                Cell(f"{label} " * bool(label), Style.STRONG),
                Cell(clip(effect, rest, screen)),
            ]
        )
    return table_lines(rows, screen)


def _effect(
    before: Mapping[str, Value] | None,
    after: Mapping[str, Value],
    alike: Sequence[Mapping[str, Value]],
    width: int,
) -> str:
    """The variables that tell it from the other steps of its action come first."""
    names = sorted(after, key=lambda name: all(other[name] == after[name] for other in alike))
    if before is None:
        return ", ".join(f"{name} = {brief(after[name], width)}" for name in names)
    found = (_said(n, change, width) for n in names for change in changes(before[n], after[n]))
    return ", ".join(found) or "changes nothing"


def _said(name: str, change: Change, width: int) -> str:
    place = change.place(name)
    if change.new is None:
        return f"{place} loses {brief(change.subject, width)}" if change.element else f"no {place}"
    return f"{place} {'gains' if change.element else '='} {brief(change.new, width)}"
