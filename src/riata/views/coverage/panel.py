"""The plots as a part of the report. Plotly draws them, from a copy inside the page."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from riata.core.samples import Run
from riata.explaining.coverage.findings import findings
from riata.views.coverage import summary
from riata.views.coverage.charts import charts
from riata.views.coverage.summary import NamedRun
from riata.views.report.panel import Panel


def panel(data: dict[str, Any] | None) -> Panel:
    """Without data, the page keeps asking whoever served it."""
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")
    script, style = (
        (files("riata.views.coverage") / name).read_text("utf-8")
        for name in ("panel.js", "panel.css")
    )
    return Panel("coverage", "Coverage", f"{plotly}\n;{script}", style, data)


def panel_data(shown: Sequence[NamedRun], problems: Sequence[str] = ()) -> dict[str, Any]:
    """All that the script shows, ready for `json.dumps`."""
    # A run that goes on must be seen at one moment by every plot.
    shown = [NamedRun(name, Run(run.samples)) for name, run in shown]
    return {
        "runs": [_run(name, run) for name, run in shown],
        "differences": [remark._asdict() for remark in summary.remarks(summary.comparison(shown))],
        "charts": [
            vars(c) | {"runs": [[vars(s) for s in own] for own in c.runs]}
            for c in charts([run.samples for _, run in shown])
        ],
        "notes": summary.notes(shown),
        "problems": list(problems),
    }


def _run(name: str, run: Run) -> dict[str, Any]:
    latest = run.samples[-1] if run.samples else None
    return {
        "name": name,
        "origin": summary.origin(latest) if latest else "no samples yet",
        "totals": summary.headline(latest) if latest else [],
        "remarks": [remark._asdict() for remark in summary.remarks(findings(run))],
    }
