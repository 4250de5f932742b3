"""The part of SVG that needs string handling or trigonometry."""

from __future__ import annotations

import math
import re

from riata.core.values import Value, entries, function
from riata.semantics.library.declare import primitive
from riata.semantics.library.language import apply
from riata.semantics.library.operands import any_function, integer, string
from riata.semantics.library.refusals import bad_argument


def _name(name: Value) -> str:
    """A name cannot be escaped, so one that could be read as markup is refused."""
    if not re.fullmatch(r"[^\W\d][\w:.-]*", string(name)):
        raise bad_argument("an SVG element or attribute needs a name that XML allows", name)
    return string(name)


@primitive("SVGElemToString")
def _markup(element: Value) -> str:
    from html import escape

    tag = _name(apply(element, "name"))
    # A record's field cannot have a hyphen, so stroke_width stands for stroke-width.
    attributes = [
        f" {_name(key).replace('_', '-')}='{escape(string(value))}'"
        for key, value in entries(any_function(apply(element, "attrs")))
    ]
    text = escape(string(apply(element, "innerText")), quote=False)
    children = [_markup(child) for _, child in entries(any_function(apply(element, "children")))]
    return f"<{tag}{''.join(attributes)}>{text}{''.join(children)}</{tag}>"


@primitive("NodeOfRingNetwork")
def _on_ring(x: Value, y: Value, radius: Value, index: Value, count: Value) -> Value:
    try:
        angle = math.tau / integer(count) * integer(index)
        across = int(integer(x) + integer(radius) * math.cos(angle))
        down = int(integer(y) + integer(radius) * math.sin(angle))
    except (ArithmeticError, ValueError):
        need = "NodeOfRingNetwork needs at least one node, and numbers of at most 300 digits"
        raise bad_argument(need, (x, y, radius, index, count)) from None
    return function({"x": across, "y": down})
