"""Put the page together.

Text from a trace or a spec enters only as JSON, with `<` escaped, and the scripts show it only as
text nodes. Should either slip, the page's policy runs no script but ours and allows no request,
but for those of a live page to its own server.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from riata.core.diagnostics import RiataError
from riata.core.explanations import Explanation
from riata.views.diagram.panel import panel as diagram_panel
from riata.views.report.data import PageData
from riata.views.report.panel import Panel

_SCRIPTS = (
    "dom",
    "values",
    "timeline",
    "reasons",
    "rows",
    "writes",
    "cells",
    "table",
    "formula",
    "details",
    "comparison",
    "story",
    "panels",
    "options",
    "view",
    "main",
)
"""They share one scope, and each uses only those before it."""


def report(title: str, explanations: Sequence[Explanation], whole: Panel | None = None) -> str:
    """The report's HTML. `whole` is about the run, not one trace; without data it is live."""
    data = PageData()
    numbers: dict[int, int] = {}
    kinds = {whole.name: whole} if whole else {}
    for explanation in explanations:
        trace = explanation.trace
        if trace and id(trace) not in numbers:
            panels = _panels(explanation)
            kinds |= {panel.name: panel for panel in panels}
            numbers[id(trace)] = data.add_trace(trace, panels)
        data.add_property(explanation, numbers.get(id(trace)))
    own = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    scripts = [f'(() => {{\n"use strict";\n{own}}})();', *(p.script for p in kinds.values())]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_asset("page.html")).render(
        data=data.document(title, whole),
        live=whole is not None and whole.data is None,
        styles=[
            _asset("page.css"),
            _asset("story.css"),
            *(panel.style for panel in kinds.values()),
        ],
        scripts=scripts,
        hashes=[base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts],
    )


def _panels(explanation: Explanation) -> list[Panel]:
    try:
        found = diagram_panel(explanation)
    except RiataError:
        return []  # `riata diagram` says what is wrong with the messages. The rest needs none.
    return [found] if found else []


def _asset(name: str) -> str:
    return (files("riata.views.report") / "assets" / name).read_text(encoding="utf-8")
