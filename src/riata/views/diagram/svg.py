"""A scene as SVG. All text passes through `_escape`, so markup in a message stays text."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from riata.views.diagram.captions import Diagram
from riata.views.diagram.layout import TextLimits, lay_out
from riata.views.diagram.lettering import Lettering
from riata.views.diagram.scene import DIMMED, Box, Colour, Group, Line, Shape, Text

_LETTERING = Lettering()


def svg(diagram: Diagram) -> str:
    scene = lay_out(diagram, _LETTERING, TextLimits())
    return picture([scene.header, *scene.groups], scene.width, 0, scene.height, diagram.dims) + "\n"


def picture(
    groups: Iterable[Group], width: float, top: float, bottom: float, dims: bool = False
) -> str:
    """The stretch between two heights as an `<svg>` element."""
    size = f'width="{_n(width)}" height="{_n(bottom - top)}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
            f'viewBox="0 {_n(top)} {_n(width)} {_n(bottom - top)}" '
            "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\" "
            'stroke-linejoin="round" style="white-space: pre">',
            f'<rect y="{_n(top)}" {size} fill="{Colour.PAPER}"/>',
            *(_group(group, dims) for group in groups if group.shapes),
            "</svg>",
        ]
    )


def _group(group: Group, dims: bool) -> str:
    data = _data(step=group.step, until=group.until)
    data += f' opacity="{DIMMED}"' * (dims and group.is_aside)
    shapes = "".join(map(_shape, group.shapes))
    role = group.role + " dimmable" * group.is_aside
    return f'<g class="{role}"{data}>{_title(group.hover)}{shapes}</g>'


def _shape(shape: Shape) -> str:
    match shape:
        case Text(x, y, text, width, size, colour, bold, hover, place):
            more = ' font-weight="bold"' * bold + _data(place=place)
            return (
                f'<text x="{_n(x)}" y="{_n(y)}" font-size="{_n(size)}" fill="{colour}"{more} '
                f'textLength="{_n(width)}" lengthAdjust="spacingAndGlyphs">'
                f"{_escape(text)}{_title(hover)}</text>"
            )
        case Box(x, y, width, height, fill, radius, stroke):
            more = f' rx="{_n(radius)}"' * bool(radius) + f' stroke="{stroke}"' * bool(stroke)
            return (
                f'<rect x="{_n(x)}" y="{_n(y)}" width="{_n(width)}" height="{_n(height)}" '
                f'fill="{fill}"{more}/>'
            )
        case Line(points, colour, width, dash, filled):
            path = "M" + "L".join(f"{_n(x)} {_n(y)}" for x, y in points)
            if filled:
                return f'<path d="{path}z" fill="{colour}"/>'
            more = f' stroke-dasharray="{" ".join(map(_n, dash))}"' * bool(dash)
            return (
                f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{_n(width)}"{more}/>'
            )


def _data(**values: str | int | None) -> str:
    given = ((name, value) for name, value in values.items() if value is not None)
    return "".join(f' data-{name}="{_escape(str(value))}"' for name, value in given)


def _title(hover: str | None) -> str:
    lines = map(_escape, hover.split("\n")) if hover else ()
    return f"<title>{'&#10;'.join(lines)}</title>" if hover else ""


def _escape(text: str) -> str:
    return escape(_LETTERING.printable(text))


def _n(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")
