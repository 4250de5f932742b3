"""How each fate of a message looks. Shape tells them apart, so colour is never needed."""

from __future__ import annotations

import math
from collections.abc import Sequence

from riata.explaining.messages import Fate
from riata.views.diagram.scene import Box, Colour, Line, Point, Shape

_HEAD_LENGTH, _HEAD_WIDTH = 8, 3.2
_MARK = 3.5


def arrow(
    points: Sequence[Point],
    colour: Colour,
    fate: Fate,
    guessed: bool = False,
    duplicate: bool = False,
) -> list[Shape]:
    colour = Colour.BAD if fate is Fate.LOST else colour
    dash: tuple[float, ...] = (5, 3) if fate is Fate.PENDING else (1.5, 2.5) if guessed else ()
    (x0, y0), (x, y) = points[-2:]
    length = math.hypot(x - x0, y - y0) or 1
    dx, dy = (x - x0) / length, (y - y0) / length
    neck = (x - _HEAD_LENGTH * dx, y - _HEAD_LENGTH * dy) if fate is Fate.DELIVERED else (x, y)
    path = (*points[:-1], neck)
    shapes: list[Shape] = [Line(path, colour, 3.4 if duplicate else 1.3, dash)]
    if duplicate:
        shapes.append(Line(path, Colour.PAPER, 1.4))
    if fate is Fate.DELIVERED:
        barbs = [(neck[0] + s * dy, neck[1] - s * dx) for s in (_HEAD_WIDTH, -_HEAD_WIDTH)]
        shapes.append(Line(((x, y), *barbs), colour, filled=True))
    elif fate is Fate.PENDING:
        shapes.append(Box(x - _MARK, y - _MARK, 2 * _MARK, 2 * _MARK, Colour.PAPER, _MARK, colour))
    else:
        reach = _MARK + 1
        shapes += [
            Line(((x - reach, y - s), (x + reach, y + s)), colour, 2) for s in (reach, -reach)
        ]
    return shapes
