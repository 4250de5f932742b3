"""Pieces of TLA+ text, put together so that bulleted lists stay aligned.

A piece may have several lines. They are indented as if it began in the first column, and are
moved along with it.
"""

from __future__ import annotations

from collections.abc import Sequence

WIDTH = 80
"""Of one piece, wherever it ends up."""


def fits(text: str) -> bool:
    return len(text) <= WIDTH and "\n" not in text


def row(*pieces: str) -> str:
    """Each piece begins where the one before it ends."""
    text = ""
    for piece in pieces:
        column = len(text) - text.rfind("\n") - 1
        text += piece.replace("\n", "\n" + " " * column)
    return text


def listed(opening: str, items: Sequence[str], closing: str) -> str:
    joined = ", ".join(items)
    return row(opening, joined if fits(joined) else ",\n".join(items), closing)


def hanging(head: str, body: str, closing: str = "") -> str:
    """The body follows the head, or is indented below it."""
    line = f"{head} {body}"
    return (line if fits(line) else f"{head}\n{row('  ', body)}") + closing


def stacked(*pieces: str) -> str:
    line = " ".join(pieces)
    return line if fits(line) else "\n".join(pieces)
