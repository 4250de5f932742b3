"""The diagram as a tab of the report. It comes in slices, which the page draws as they show."""

from __future__ import annotations

from importlib.resources import files

from riata.core.explanations import Explanation
from riata.explaining.messages import recover
from riata.views.diagram.captions import Diagram
from riata.views.diagram.layout import TextLimits, lay_out
from riata.views.diagram.lettering import Lettering
from riata.views.diagram.svg import picture
from riata.views.report.panel import Panel

_NARROW = TextLimits(caption=210, lanes=700, lane=110, details=0)
_SLICE = 2000


def panel(explanation: Explanation) -> Panel | None:
    """`None` if the trace has no lanes. Raises `RiataError` if tlsd's fields are malformed."""
    assert explanation.trace
    talk = recover(explanation.trace, explanation.footprints)
    if not talk.messages and len(talk.lanes) < 2:
        return None
    title = f"{explanation.name or explanation.formula} fails"
    diagram = Diagram(talk, title, explanation.verdict is False).explained_by(explanation)
    scene = lay_out(diagram, Lettering(), _NARROW, titled=False)
    rows = [group for group in scene.groups if group.role == "step"]
    places = dict(zip(talk.lanes, scene.lanes, strict=True))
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
        "captions": scene.caption_width,
        "actors": [None if (turn.actor or "(")[0] == "(" else turn.actor for turn in talk.turns],
        "story": diagram.story is not None,
        "rows": [
            [row.top, row.bottom, None if turn.actor is None else places[turn.actor]]
            for row, turn in zip(rows, talk.turns, strict=True)
        ],
    }
    script, style = (
        (files("riata.views.diagram") / name).read_text("utf-8")
        for name in ("panel.js", "panel.css")
    )
    return Panel("diagram", "Messages" if talk.messages else "Processes", script, style, data)
