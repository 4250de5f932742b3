"""What a stream can show: its width, its colours and its characters.

All text reaches the terminal through `Screen.paint`, so a control character in a spec is shown
and never obeyed. Colour only repeats what the text already says.
"""

from __future__ import annotations

import os
import re
import textwrap
from dataclasses import dataclass
from enum import Enum
from typing import TextIO

import click

_DEFAULT_WIDTH = 100
_LEAST_WIDTH = 40
# Controls, the separators that end a line, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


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
        columns = os.get_terminal_size(stream.fileno()).columns if terminal else 0
        return Screen(columns or _DEFAULT_WIDTH, colour, stream.encoding, live)

    @property
    def room(self) -> int:
        """The width to wrap to. On a very narrow terminal, wrapping would only make it worse."""
        return max(self.width, _LEAST_WIDTH)

    def printable(self, text: str) -> str:
        """One line of text, with an escape for each character that cannot be shown."""
        text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
        return text.encode(self.encoding, "backslashreplace").decode(self.encoding)

    def cells(self, text: str) -> int:
        """How many columns the text takes once painted."""
        text = self.printable(text)
        if text.isascii():
            return len(text)
        from rich.cells import cell_len

        return cell_len(text)

    def wrapped(
        self, text: str, style: Style = Style.PLAIN, indent: str = "", further: str | None = None
    ) -> list[str]:
        """A paragraph. Lines after the first are indented twice as far, unless `further` says."""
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
