"""Plain tables. Loading a library for them would take longer than checking a small model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from riata.core.text import ELLIPSIS, clipped, columns
from riata.views.screen import Screen, Style

GAP = ELLIPSIS


class Cell(NamedTuple):
    text: str
    style: Style = Style.PLAIN


def clip(text: str, width: int, screen: Screen) -> str:
    """The text, cut to a number of columns."""
    return clipped(screen.printable(text[: width + 1]), width, measure=columns)


def table_lines(rows: Sequence[Sequence[Cell]], screen: Screen) -> list[str]:
    widths = [max(screen.cells(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    return [
        " ".join(
            screen.paint(cell.text, cell.style) + " " * (width - screen.cells(cell.text))
            for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
