"""The plots in a terminal.

A dozen lines in one plot could be told apart only by colour, so actions and variables get a row
each: the latest figure, a bar, and the history as a small plot of its own.
"""

from __future__ import annotations

import bisect
import math
import textwrap
from collections.abc import Sequence

from riata.explaining.coverage.findings import Finding, findings
from riata.explaining.coverage.measures import Points
from riata.views.coverage import summary
from riata.views.coverage.charts import Chart, Series, charts
from riata.views.coverage.lines import LABELS, draws_blocks, plots, room_of
from riata.views.coverage.summary import NamedRun
from riata.views.screen import Screen, Style
from riata.views.tables import Cell, clip, table_lines

_ROOM_FOR_BARS = 70
_FIGURES_WIDTH = 21
"""Of a row's label, count and share, with the spaces between all its columns."""


def render_coverage(shown: Sequence[NamedRun], screen: Screen) -> str:
    """The findings come last, where the plots cannot scroll them away."""
    found = {chart.key: chart for chart in charts([run.samples for _, run in shown])}
    blocks = [
        *plots([found[key] for key in ("states", "discovery") if key in found], screen),
        _rows("Action", "count", found.get("actions"), found.get("shares"), screen),
        _rows("Variable", "values", found.get("values"), None, screen),
        *plots([found[key] for key in ("length", "retries") if key in found], screen),
        [
            screen.paint(line, Style.FAINT)
            for note in summary.notes(shown)
            for line in _wrapped(note, screen)
        ],
    ]
    for label, (name, run) in zip(LABELS, shown, strict=False):
        latest = run.samples[-1]
        title = f"{label}: {name}" if len(shown) > 1 else name
        totals = ", ".join(f"{figure} {what}" for figure, what in summary.headline(latest))
        blocks.append(
            [
                screen.paint(title, Style.LANDMARK) + screen.paint(f" ({summary.origin(latest)})"),
                *_wrapped(f"{totals}.", screen),
                *finding_lines(findings(run), screen),
            ]
        )
    blocks.append(finding_lines(summary.comparison(shown), screen))
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def finding_lines(found: Sequence[Finding], screen: Screen) -> list[str]:
    lines = []
    for heading, text, caution in summary.remarks(found):
        first, *rest = _wrapped(f"{heading}: {text}" if heading else text, screen)
        style = Style.CAUTION if caution else Style.STRONG
        lines += [screen.paint(first[: len(heading)], style) + first[len(heading) :], *rest]
    return lines


def _wrapped(text: str, screen: Screen) -> list[str]:
    width = room_of(screen)
    return textwrap.wrap(
        screen.printable(text), width, subsequent_indent="  ", break_on_hyphens=False
    )


def _rows(
    noun: str, unit: str, counts: Chart | None, shares: Chart | None, screen: Screen
) -> list[str]:
    if counts is None:
        return []
    room = room_of(screen)
    compared, barred = len(counts.runs) > 1, room >= _ROOM_FOR_BARS
    every = [series for own in counts.runs for series in own]
    names = list(dict.fromkeys(series.name for series in every))
    name_width = min(max(screen.cells(name) for name in [noun, *names]), room // 3)
    width = (room - name_width - _FIGURES_WIDTH) // (2 if barred else 1)
    most, end = max(map(_latest, every)), max(series.points[-1][0] for series in every)
    head = [noun, *[""] * compared, unit.rjust(6), *[" share"] * bool(shares)]
    head += [*["log scale"] * barred, "share over time" if shares else "over time"]
    rows = [[Cell(clip(text, max(width, len(noun)), screen), Style.STRONG) for text in head]]
    for name in names:
        for run, own in enumerate(counts.runs):
            count, share = _named(own, name), _named(shares.runs[run] if shares else [], name)
            row = [Cell("" if run else clip(name, name_width, screen))]
            row += [Cell(LABELS[run], Style.FAINT)] * compared
            row += [_figure(count), *[_figure(share)] * bool(shares)]
            bar = _bar(_latest(count), most, width, screen) if count else ""
            row += [Cell(bar, Style.CHANGED if run else Style.LANDMARK)] * barred
            drawn = share if shares else count
            row.append(Cell(_sparkline(drawn.points, end, width, screen) if drawn else ""))
            rows.append(row)
    return table_lines(rows, screen)


def _figure(series: Series | None) -> Cell:
    return Cell((series.latest if series else "-").rjust(6))


def _bar(count: float, most: float, width: int, screen: Screen) -> str:
    length = math.log1p(count) / math.log1p(most) if most else 0
    return ("■" if draws_blocks(screen) else "#") * math.ceil(length * width)


def _named(series: Sequence[Series], name: str) -> Series | None:
    return next((one for one in series if one.name == name), None)


def _latest(series: Series) -> float:
    return series.points[-1][1] or 0


def _sparkline(points: Points, end: float, width: int, screen: Screen) -> str:
    """From zero to the series' own largest value. A gap, and the time after a run, are blank."""
    levels = "▁▂▃▄▅▆▇" if draws_blocks(screen) else "_.-=*#"
    most = max(value or 0 for _, value in points) or 1
    times = [time for time, _ in points]
    text = ""
    for column in range(1, width + 1):
        at = bisect.bisect_left(times, min(end * column / width, end))
        value = points[at][1] if at < len(points) else None
        text += " " if value is None else levels[round(value / most * (len(levels) - 1))]
    return text
