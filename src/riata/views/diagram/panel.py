"""The diagram as a tab of the report. It comes in slices, which the page draws as they show."""

from __future__ import annotations

from importlib.resources import files

from riata.core.trace import Trace
from riata.explaining.messages import recover
from riata.views.diagram.layout import Room, lay_out
from riata.views.diagram.lettering import Lettering
from riata.views.diagram.story import Story
from riata.views.diagram.svg import picture
from riata.views.report.panel import Panel

_NARROW = Room(caption=160, label=85, lane=70)
_SLICE = 2000


def panel(trace: Trace, name: str, fails: bool) -> Panel | None:
    """`None` if the trace has no messages. Raises `RiataError` if tlsd's fields are malformed."""
    talk = recover(trace)
    if not talk.messages:
        return None
    scene = lay_out(Story(talk, f"{name} fails", fails), Lettering(), _NARROW, titled=False)
    rows = [group for group in scene.groups if group.role == "step"][: len(trace.steps)]
    data = {
        "width": scene.width,
        "header": picture([scene.header], scene.width, 0, scene.header.bottom),
        "slices": [
            {
                "top": page.top,
                "bottom": page.bottom,
                "svg": picture(page.groups, scene.width, page.top, page.bottom),
            }
            for page in scene.pages(_SLICE)
        ],
        "rows": [[row.top, row.bottom] for row in rows],
    }
    script, style = (
        (files("riata.views.diagram") / name).read_text("utf-8")
        for name in ("panel.js", "panel.css")
    )
    return Panel("diagram", "Messages", script, style, data)
