"""A drawing as plain shapes, with y growing downwards, and its division into pages."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]


class Colour(StrEnum):
    PAPER = "#ffffff"
    BAND = "#f5f6f8"
    RULE = "#c3c9d1"
    FAINT = "#59626e"
    TEXT = "#1b2028"
    BAD = "#c62828"
    BAD_BAND = "#fdecec"
    LOOP = "#8a5a00"
    LOOP_BAND = "#fdf5e1"
    SUSPECT = "#a3246b"
    SUSPECT_BAND = "#fbeaf4"
    # The lanes' colours only repeat what position says. None is red, which marks failure.
    BLUE = "#1f6fb8"
    GREEN = "#12855f"
    ORANGE = "#b86400"
    PURPLE = "#8b55b5"
    TEAL = "#0b8296"
    OLIVE = "#757a1c"


LANE_COLOURS = (Colour.BLUE, Colour.GREEN, Colour.ORANGE, Colour.PURPLE, Colour.TEAL, Colour.OLIVE)
DIMMED = 0.25
"""The opacity of what is no part of the story."""


@dataclass(frozen=True, slots=True)
class Text:
    """It is drawn exactly `width` wide, whatever font stands in, so the layout holds anywhere."""

    x: float
    y: float
    """The baseline."""
    text: str
    width: float
    size: float
    colour: Colour = Colour.TEXT
    bold: bool = False
    hover: str | None = None
    place: str | None = None
    """The part of the state that it is about."""


@dataclass(frozen=True, slots=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: Colour
    radius: float = 0
    stroke: Colour | None = None


@dataclass(frozen=True, slots=True)
class Line:
    points: tuple[Point, ...]
    colour: Colour
    width: float = 1.3
    dash: tuple[float, ...] = ()
    filled: bool = False


Shape: TypeAlias = Text | Box | Line


@dataclass
class Group:
    """Shapes that stand for one thing, between two heights."""

    role: str
    top: float
    bottom: float
    shapes: list[Shape] = field(default_factory=list)
    step: int | None = None
    hover: str | None = None
    until: int | None = None
    """For an arrow, the step in which it ends."""
    is_aside: bool = False
    """Whether it is no part of the story, and so may be dimmed."""


@dataclass(frozen=True)
class Page:
    top: float
    bottom: float
    groups: list[Group]


@dataclass(frozen=True)
class Scene:
    title: str
    width: float
    height: float
    header: Group
    """The title and the lanes' names. It ends where the first step begins."""
    groups: Sequence[Group]
    """From the back to the front."""
    breaks: Sequence[float]
    """The heights at which a page may end, the last being `height`."""

    caption_width: float
    """Where the captions end and the lanes begin."""
    lanes: Sequence[float]

    def pages(self, room: float) -> list[Page]:
        """Stretches of at most `room`, but for a step that is taller on its own."""
        tops = [self.header.bottom]
        previous = tops[0]
        for height in self.breaks:
            if height - tops[-1] > room and previous > tops[-1]:
                tops.append(previous)
            previous = height
        pages = [Page(*ends, []) for ends in zip(tops, [*tops[1:], self.height], strict=True)]
        for group in self.groups:
            first = max(bisect_right(tops, group.top) - 1, 0)
            for page in pages[first : bisect_right(tops, group.bottom - 0.01)]:
                page.groups.append(group)
        return pages
