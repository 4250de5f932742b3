"""An error or a warning, with the source line that it is about and carets under the place."""

from __future__ import annotations

from riata.core.diagnostics import Diagnostic, Span
from riata.views.screen import Screen, Style

_TAB_STOP = 8
_MOST_LINES = 4
"""Of a span over many lines, the first few say enough."""
_ELLIPSIS = "..."


def diagnostic_lines(diagnostic: Diagnostic, screen: Screen, *, warning: bool = False) -> list[str]:
    severity, style = ("warning", Style.CAUTION) if warning else ("error", Style.BAD)
    headline, *rest = diagnostic.message.split("\n")
    lines = [
        screen.paint(f"{severity}[{diagnostic.code}]", style)
        + screen.paint(f": {headline}", Style.STRONG),
        *(screen.paint(f"  {line}") for line in rest),
    ]
    margin = " "
    if span := diagnostic.span and diagnostic.span.written:
        margin *= len(str(span.line + min(span.text.rstrip().count("\n"), _MOST_LINES - 1)))
        lines.append(screen.paint(f"{margin}--> ", Style.LANDMARK) + screen.paint(str(span)))
        lines += _excerpt(span, len(margin), style, screen)
    remarks = [("note", note) for note in diagnostic.notes]
    if diagnostic.help:
        remarks.append(("help", diagnostic.help))
    for label, remark in remarks:
        first, *rest = remark.split("\n")
        lead = screen.paint(f"{margin} = ", Style.LANDMARK) + screen.paint(label, Style.STRONG)
        lines.append(lead + screen.paint(f": {first}"))
        lines += [screen.paint(f"{margin}   {' ' * len(label)}  {line}") for line in rest]
    for other in diagnostic.further:
        lines += ["", *diagnostic_lines(other, screen, warning=warning)]
    return lines


def _excerpt(span: Span, digits: int, style: Style, screen: Screen) -> list[str]:
    def gutter(label: object = "") -> str:
        return screen.paint(f"{label:>{digits}} |", Style.LANDMARK)

    source = span.source.text.split("\n")
    covered = span.text.rstrip().split("\n")
    lines = [gutter()]
    for offset, part in enumerate(covered[:_MOST_LINES]):
        text = source[span.line - 1 + offset]
        if offset == 0:
            start, end = span.column - 1, span.column - 1 + len(part.rstrip())
        else:
            start, end = len(part) - len(part.lstrip()), len(part.rstrip())
        before, inside, after = _window(text, start, max(start, end), screen.room - digits - 3)
        lines.append(
            f"{gutter(span.line + offset)} {screen.paint(before + inside + after)}".rstrip()
        )
        if inside or offset == 0:
            carets = screen.paint("^" * max(screen.cells(inside), 1), style)
            lines.append(f"{gutter()} {' ' * screen.cells(before)}{carets}")
    if len(covered) > _MOST_LINES:
        lines.append(f"{gutter()} {_ELLIPSIS}")
    return lines


def _window(line: str, start: int, end: int, room: int) -> tuple[str, str, str]:
    """The line before, in and after a stretch, without tabs, and cut so that it does not wrap."""
    start, end = (len(line[:index].expandtabs(_TAB_STOP)) for index in (start, end))
    line = line.expandtabs(_TAB_STOP)
    before, inside, after = line[:start], line[start:end], line[end:].rstrip()
    if len(before + inside + after) <= room:
        return before, inside, after
    if len(before + inside) > room - len(_ELLIPSIS) and len(before) > room // 3:
        before = _ELLIPSIS + before[len(before) - room // 3 + len(_ELLIPSIS) :]
    if len(before + inside + after) <= room:
        return before, inside, after
    left = room - len(before) - len(_ELLIPSIS)
    return before, inside[:left], after[: max(left - len(inside), 0)] + _ELLIPSIS
