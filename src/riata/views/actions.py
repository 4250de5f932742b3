"""The list of a spec's actions."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from riata.views.screen import Screen, Style


class Listed(NamedTuple):
    name: str
    parameters: list[str]
    file: str
    line: int
    reads: list[str]
    writes: list[str]


def action_lines(actions: Sequence[Listed], screen: Screen) -> Iterator[str]:
    for action in actions:
        title = action.name + f"({', '.join(action.parameters)})" * bool(action.parameters)
        place = screen.paint(f"{action.file}:{action.line}", Style.FAINT)
        yield f"{screen.paint(title, Style.STRONG)}  {place}"
        for verb, paths in (("reads ", action.reads), ("writes", action.writes)):
            text = f"    {verb} {', '.join(paths) or 'nothing'}"
            yield from map(
                screen.paint, textwrap.wrap(text, screen.room, subsequent_indent=" " * 11)
            )
        yield ""
