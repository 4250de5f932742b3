"""Plain tables. Loading `rich` for them would take longer than checking a small model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from riata.views.screen import Screen, Style

GAP = "..."


class Cell(NamedTuple):
    text: str
    style: Style = Style.PLAIN


def clip(text: str, width: int, screen: Screen) -> str:
    """The text, cut to a number of columns."""
    text = screen.printable(text[: width + 1])
    if screen.cells(text) <= width:
        return text
    while text and screen.cells(text) > width - len(GAP):
        text = text[:-1]
    return text + GAP


def table_lines(rows: Sequence[Sequence[Cell]], screen: Screen) -> list[str]:
    widths = [max(screen.cells(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    return [
        " ".join(
            screen.paint(cell.text, cell.style) + " " * (width - screen.cells(cell.text))
            for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
