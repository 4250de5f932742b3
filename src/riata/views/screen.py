"""What a stream can show: its width, its colours and its characters.

All text reaches the terminal through `Screen.paint`, so a control character in a spec is shown
and never obeyed. Colour only repeats what the text already says.
"""

from __future__ import annotations

import os
from enum import Enum
from typing import TextIO

import click

from riata.core.dataclass import dataclass
from riata.core.text import columns, printable

_DEFAULT_WIDTH = 100
_LEAST_WIDTH = 40


class Style(Enum):
    """A colour, and whether it is bold or faint."""

    PLAIN = (None, None, None)
    STRONG = (None, True, None)
    FAINT = (None, None, True)
    GOOD = ("green", True, None)
    BAD = ("red", True, None)
    CAUTION = ("yellow", True, None)
    CHANGED = ("magenta", True, None)
    LANDMARK = ("cyan", True, None)


@dataclass(frozen=True)
class Screen:
    width: int = _DEFAULT_WIDTH
    colour: bool = False
    encoding: str = "utf-8"
    live: bool = False
    """Whether a line can be redrawn in place."""

    @staticmethod
    def of(stream: TextIO) -> Screen:
        """The screen behind a stream. Honours `NO_COLOR`, `FORCE_COLOR` and `TERM=dumb`."""
        terminal = stream.isatty()
        live = terminal and os.environ.get("TERM") != "dumb"
        colour = not os.environ.get("NO_COLOR") and (live or bool(os.environ.get("FORCE_COLOR")))
        width = os.get_terminal_size(stream.fileno()).columns if terminal else 0
        return Screen(width or _DEFAULT_WIDTH, colour, stream.encoding, live)

    @property
    def room(self) -> int:
        """The width to wrap to. On a very narrow terminal, wrapping would only make it worse."""
        return max(self.width, _LEAST_WIDTH)

    def printable(self, text: str) -> str:
        return printable(text, self.encoding)

    def cells(self, text: str) -> int:
        """How many columns the text takes once painted."""
        return columns(self.printable(text))

    def wrapped(
        self, text: str, style: Style = Style.PLAIN, indent: str = "", further: str | None = None
    ) -> list[str]:
        """A paragraph. Lines after the first are indented twice as far, unless `further` says."""
        import textwrap

        lines = textwrap.wrap(
            self.printable(text),
            self.room,
            initial_indent=indent,
            subsequent_indent=indent * 2 if further is None else further,
            break_on_hyphens=False,
        )
        return [self.paint(line, style) for line in lines]

    def paint(self, text: str, style: Style = Style.PLAIN) -> str:
        text = self.printable(text)
        if not self.colour or style is Style.PLAIN or not text:
            return text
        colour, bold, faint = style.value
        return click.style(text, fg=colour, bold=bold, dim=faint)
