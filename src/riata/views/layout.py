"""Values as TLA+ text that fits the screen, with chosen parts highlighted.

A collection stays on one line if it can. Otherwise each item starts a line of its own, except
that short items share lines. Apart from white space the text is that of `show`.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from riata.core.values import Function, Value, entries, ordered, show
from riata.views.changes import Path, is_field
from riata.views.screen import Screen, Style

_INDENT = 2
_SHORT = 30
"""The widest item that may share a line of a broken collection."""


class Text(NamedTuple):
    """Painted text, and the columns that it takes."""

    painted: str = ""
    width: int = 0

    def then(self, other: Text) -> Text:
        return Text(self.painted + other.painted, self.width + other.width)


def text(words: str, screen: Screen, style: Style = Style.PLAIN) -> Text:
    return Text(screen.paint(words, style), screen.cells(words))


class Block(NamedTuple):
    """`head`, then the items with a separator between them, then `tail`."""

    width: int
    """On one line."""
    head: Text
    items: tuple[Block, ...] = ()
    separator: Text = Text()
    tail: Text = Text()

    def labelled(self, label: Text) -> Block:
        return self._replace(width=label.width + self.width, head=label.then(self.head))

    def flat(self) -> str:
        items = f"{self.separator.painted} ".join([item.flat() for item in self.items])
        return self.head.painted + items + self.tail.painted

    def lines(self, indent: int, room: int, reserved: int = 0) -> list[str]:
        """The block from column `indent`, leaving `reserved` columns free after it."""
        margin = " " * indent
        # Past the middle of the screen, more indentation would leave no room for the value.
        if not self.items or indent + self.width + reserved <= room or indent > room // 2:
            return [margin + self.flat()]
        lines, used = [margin + self.head.painted], room
        for number, item in enumerate(self.items, 1):
            needed = item.width + self.separator.width
            if item.width <= _SHORT and used + 1 + needed <= room:
                lines[-1] += f" {item.flat()}"
                used += 1 + needed
            else:
                lines += item.lines(indent + _INDENT, room, self.separator.width)
                used = indent + _INDENT + needed if item.width <= _SHORT else room
            if number < len(self.items):
                lines[-1] += self.separator.painted
        return [*lines, margin + self.tail.painted]


def block(
    value: Value, screen: Screen, style: Style = Style.PLAIN, marked: Collection[Path] = ()
) -> Block:
    """The value in `style`, but for the parts at the `marked` paths, which stand out."""
    if () in marked:
        style, marked = Style.CHANGED, ()
    if not isinstance(value, tuple | frozenset | Function):
        word = text(show(value), screen, style)
        return Block(word.width, word)

    def part(key: Value, item: Value) -> Block:
        return block(item, screen, style, [path[1:] for path in marked if path[0] == key])

    if isinstance(value, frozenset):
        punctuation, items = ("{", ",", "}"), [part(item, item) for item in ordered(value)]
    elif isinstance(value, tuple):
        punctuation, items = ("<<", ",", ">>"), [part(key, item) for key, item in entries(value)]
    else:
        record = all(map(is_field, value))
        punctuation = ("[", ",", "]") if record else ("(", " @@", ")")
        items = [
            part(key, item).labelled(
                text(f"{key} |-> " if record else f"{show(key)} :> ", screen, style)
            )
            for key, item in entries(value)
        ]
    head, separator, tail = (text(mark, screen, style) for mark in punctuation)
    gaps = (separator.width + 1) * max(len(items) - 1, 0)
    width = head.width + sum(item.width for item in items) + gaps + tail.width
    return Block(width, head, tuple(items), separator, tail)
