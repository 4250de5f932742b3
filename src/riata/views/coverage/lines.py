"""Line plots in characters, drawn by plotext."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import zip_longest

from riata.core.text import short
from riata.explaining.coverage.measures import Points
from riata.views.coverage.charts import Chart
from riata.views.screen import Screen, Style
from riata.views.tables import Cell, clip

LABELS = "AB"
"""Of the two runs in a comparison."""
_HEIGHT = 11
_WIDEST = 120
_TWO_COLUMNS = 80


def room_of(screen: Screen) -> int:
    return min(screen.room, _WIDEST)


def draws_blocks(screen: Screen) -> bool:
    return screen.printable("▁⣿") == "▁⣿"


def plots(found: Sequence[Chart], screen: Screen) -> list[list[str]]:
    room = room_of(screen)
    if room < _TWO_COLUMNS or len(found) < 2:
        return [[line.rstrip() for line in _plot(chart, room, screen)] for chart in found]
    width = room // 2 - 1
    left, right = (_plot(chart, width, screen) for chart in found)
    pairs = zip_longest(left, right, fillvalue=" " * width)
    return [[f"{one}  {other}".rstrip() for one, other in pairs]]


def _plot(chart: Chart, width: int, screen: Screen) -> list[str]:
    """Lines of exactly this width. Only our own words reach plotext, never a file's."""
    import plotext

    fine = draws_blocks(screen)
    marks = iter(
        zip(
            ("braille", "•", "+", "x", "o", "~") if fine else "*.+xo~",
            (Style.LANDMARK, Style.CHANGED, Style.CAUTION, Style.GOOD, Style.BAD, Style.PLAIN),
            strict=True,
        )
    )
    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(width, _HEIGHT)
    plotext.frame(fine)
    legend, drawn = [], []
    for run, own in enumerate(chart.runs):
        for series in own:
            mark, style = next(marks)
            for stretch in _stretches(series.points, chart.log):
                plotext.plot(*zip(*stretch, strict=True), marker=mark, color=style.value[0])
                drawn += stretch
            name = f"{series.name} ({LABELS[run]})" if len(chart.runs) > 1 else series.name
            latest = series.latest if fine else series.latest.replace("±", "+-")
            legend.append(Cell(f"{'⠒⠒' if mark == 'braille' else mark * 2} {name} {latest}", style))
    _set_axes(drawn or [(0, 0)], chart.log)
    title = chart.title.partition(":")[0] + (", log scale" if chart.log else "")
    picture: str = plotext.build()
    lines = (picture if screen.colour else plotext.uncolorize(picture)).splitlines()[:_HEIGHT]
    return [
        _padded([Cell(clip(title, width, screen), Style.STRONG)], width, screen),
        *lines,
        *(_padded(row, width, screen) for row in _filled(legend, width)),
    ]


def _filled(cells: Sequence[Cell], width: int) -> list[list[Cell]]:
    """As many to a row as fit."""
    rows: list[list[Cell]] = []
    for cell in cells:
        if not rows or len("  ".join(one.text for one in [*rows[-1], cell])) > width:
            rows.append([])
        rows[-1].append(cell)
    return rows


def _padded(cells: Sequence[Cell], width: int, screen: Screen) -> str:
    used = screen.cells("  ".join(cell.text for cell in cells))
    return "  ".join(screen.paint(*cell) for cell in cells) + " " * (width - used)


def _stretches(points: Points, log: bool) -> list[list[tuple[float, float]]]:
    """The unbroken parts of a line."""
    found: list[list[tuple[float, float]]] = [[]]
    for time, value in points:
        if value is None or (log and not value):
            found.append([])
        else:
            found[-1].append((time, math.log10(value) if log else value))
    return [stretch for stretch in found if stretch]


def _set_axes(points: Sequence[tuple[float, float]], log: bool) -> None:
    import plotext

    end = max(time for time, _ in points) or 1
    unit, size = ("h", 3600) if end > 3 * 3600 else ("min", 60) if end > 180 else ("s", 1)
    times = [tick * size for tick in _ticks(end / size) if tick * size <= end]
    plotext.xlim(0, end)
    plotext.xticks(times, [f"{short(time / size)} {unit}" for time in times])
    values = [value for _, value in points]
    ticks = _ticks(max(values) or 1)
    if log:
        low = math.floor(min(values))
        step = math.ceil((max(values) - low) / 4) or 1
        ticks = [low + step * n for n in range((math.ceil((max(values) - low) / step) or 1) + 1)]
    plotext.yticks(ticks, [short(10**tick if log else tick) for tick in ticks])
    plotext.ylim(ticks[0], ticks[-1])


def _ticks(most: float) -> list[float]:
    """Round numbers from zero to at least `most`, in at most four steps."""
    power = 10.0 ** math.floor(math.log10(most / 4))
    step = next(power * size for size in (1, 2, 2.5, 5, 10) if power * size * 4 >= most * 0.999)
    return [step * n for n in range(math.ceil(most / step) + 1)]
