"""A scene as PDF pages in the proportions of A4, each with the lanes' names at its top."""

from __future__ import annotations

import io
import math
from collections.abc import Iterable
from functools import partial

from reportlab.lib.colors import Color, HexColor, Whiter
from reportlab.pdfgen.canvas import Canvas

from riata.views.diagram.captions import Diagram
from riata.views.diagram.layout import TextLimits, lay_out
from riata.views.diagram.lettering import Lettering
from riata.views.diagram.scene import DIMMED, Box, Colour, Group, Line, Text

_A4_WIDTH = 595.28
_LEAST_SCALE = 0.55
"""Rather than shrink its text any further, a wide diagram gets a larger page."""
_MARGIN = 28


def pdf(diagram: Diagram) -> bytes:
    # Every reader has Helvetica, but only with the letters of western Europe.
    scene = lay_out(diagram, Lettering("cp1252"), TextLimits())
    scale = max(min((_A4_WIDTH - 2 * _MARGIN) / scene.width, 0.85), _LEAST_SCALE)
    width = max(scene.width * scale + 2 * _MARGIN, _A4_WIDTH)
    usual = width * math.sqrt(2)
    pages = scene.pages((usual - 2 * _MARGIN) / scale - scene.header.bottom)
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    canvas.setTitle(Lettering().printable(scene.title))
    canvas.setCreator("Riata")
    for number, page in enumerate(pages, 1):
        drawn = page.bottom - page.top
        height = max((scene.header.bottom + drawn) * scale + 2 * _MARGIN, usual)
        canvas.setPageSize((width, height))
        canvas.setFont("Helvetica", 8)
        canvas.setFillColor(Colour.FAINT.value)
        canvas.drawCentredString(width / 2, _MARGIN / 2, f"{number} / {len(pages)}")
        canvas.translate((width - scene.width * scale) / 2, height - _MARGIN)
        canvas.scale(scale, -scale)
        canvas.setLineJoin(1)
        _draw(canvas, [scene.header])
        canvas.translate(0, scene.header.bottom - page.top)
        window = canvas.beginPath()
        window.rect(0, page.top, scene.width, drawn)
        canvas.clipPath(window, stroke=0)
        _draw(canvas, page.groups, diagram.dims)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw(canvas: Canvas, groups: Iterable[Group], dims: bool = False) -> None:
    for group, shape in ((each, shape) for each in groups for shape in each.shapes):
        # Colour on white paper is dimmed by mixing, which needs no transparency.
        paint = partial(_colour, strength=DIMMED if dims and group.is_aside else 1)
        match shape:
            case Text():
                _write(canvas, shape, paint(shape.colour))
            case Box(x, y, width, height, fill, radius, stroke):
                canvas.setFillColor(paint(fill))
                if stroke:
                    _pen(canvas, paint(stroke), 1, ())
                if radius:
                    canvas.roundRect(x, y, width, height, radius, stroke=bool(stroke), fill=1)
                else:
                    canvas.rect(x, y, width, height, stroke=bool(stroke), fill=1)
            case Line(points, colour, width, dash, filled):
                path = canvas.beginPath()
                path.moveTo(*points[0])
                for point in points[1:]:
                    path.lineTo(*point)
                canvas.setFillColor(paint(colour))
                _pen(canvas, paint(colour), width, dash)
                canvas.drawPath(path, stroke=not filled, fill=filled)


def _colour(colour: Colour, strength: float) -> Color:
    return Whiter(HexColor(colour.value), strength)


def _pen(canvas: Canvas, colour: Color, width: float, dash: tuple[float, ...]) -> None:
    canvas.setStrokeColor(colour)
    canvas.setLineWidth(width)
    canvas.setDash(list(dash))


def _write(canvas: Canvas, text: Text, colour: Color) -> None:
    font = "Helvetica-Bold" if text.bold else "Helvetica"
    natural = canvas.stringWidth(text.text, font, text.size)
    writer = canvas.beginText()
    # The page is upside down, so that y grows as in the scene; letters are turned back.
    writer.setTextTransform(text.width / natural if natural else 1, 0, 0, -1, text.x, text.y)
    writer.setFont(font, text.size)
    writer.setFillColor(colour)
    writer.textOut(text.text)
    canvas.drawText(writer)
