"""The results of several models: a table that grows as they come, JSON, and JUnit's XML."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from riata.core.results import Result, Verdict
from riata.core.text import count, duration
from riata.views.closing import verdict_sentence
from riata.views.result import render
from riata.views.screen import Screen, Style

_STYLES = {Verdict.OK: Style.GOOD, Verdict.UNKNOWN: Style.CAUTION}
_FIGURES = "{:>13} {:>6} {:>9}"
_VERDICT_WIDTH = max(len(verdict.value) for verdict in Verdict)


class Table:
    def __init__(self, labels: Sequence[Mapping[str, str]], screen: Screen) -> None:
        """`labels` has the first cells of each row, by the headings of their columns."""
        self._screen = screen
        self._widths = {
            heading: max(
                screen.cells(text) for text in (heading, *(row[heading] for row in labels))
            )
            for heading in labels[0]
        }

    def heading(self) -> str:
        cells = self._cells({heading: heading for heading in self._widths})
        figures = _FIGURES.format("states", "depth", "time")
        return self._screen.paint(f"{cells}{'result':{_VERDICT_WIDTH}}{figures}", Style.STRONG)

    def row(self, label: Mapping[str, str], result: Result) -> str:
        paint, verdict = self._screen.paint, result.verdict
        numbers = ("" if n is None else f"{n:,}" for n in (result.distinct, result.depth))
        line = paint(self._cells(label))
        line += paint(f"{verdict.value:{_VERDICT_WIDTH}}", _STYLES.get(verdict, Style.BAD))
        line += _FIGURES.format(*numbers, duration(result.seconds))
        return f"{line}  {paint(_remark(result))}".rstrip()

    def _cells(self, label: Mapping[str, str]) -> str:
        gaps = (width + 2 - self._screen.cells(label[key]) for key, width in self._widths.items())
        return "".join(text + " " * gap for text, gap in zip(label.values(), gaps, strict=True))


def _remark(result: Result) -> str:
    if result.verdict is Verdict.ERROR and (error := result.error):
        return f"{error.span}: " * bool(error.span) + error.message.partition("\n")[0]
    if result.verdict is not Verdict.OK or result.goal or result.bound is not None:
        return verdict_sentence(result)
    warnings = len(result.warnings) + bool(result.unused_actions) + bool(result.untaken_branches)
    return count(warnings, "warning") if warnings else ""


def tally(results: Sequence[Result], planned: int, screen: Screen) -> str:
    verdicts = Counter(result.verdict for result in results)
    passed, unknown = verdicts[Verdict.OK], verdicts[Verdict.UNKNOWN]
    failed = len(results) - passed - unknown
    groups = (passed, "passed"), (failed, "failed"), (unknown, "without a verdict")
    parts = [f"{n:,} {what}" for n, what in (*groups, (planned - len(results), "not run")) if n]
    style = Style.BAD if failed else Style.GOOD if passed == planned else Style.CAUTION
    return screen.paint(f"{count(planned, 'model')}: {', '.join(parts)}.", style)


def junit(suite: str, cases: Sequence[tuple[str, str, Result]]) -> bytes:
    """Each case is a group, a name and a result. One without a verdict is an error."""
    screen, tags = Screen(), {Verdict.ERROR: "error", Verdict.UNKNOWN: "error"}

    def clean(text: str) -> str:
        """XML has no way to write most control characters, nor these two."""
        text = "\n".join(map(screen.printable, text.split("\n")))
        return text.replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")

    root = ElementTree.Element("testsuites")
    parent = ElementTree.SubElement(root, "testsuite", name=clean(suite))
    for group, name, result in cases:
        case = ElementTree.SubElement(parent, "testcase", classname=clean(group), name=clean(name))
        case.set("time", f"{result.seconds:.3f}")
        if result.verdict is Verdict.OK:
            details = ElementTree.SubElement(case, "system-out")
        else:
            tag, message = tags.get(result.verdict, "failure"), clean(_remark(result))
            details = ElementTree.SubElement(case, tag, type=result.verdict.value, message=message)
        details.text = clean(render(result, screen))
    for element in (root, parent):
        element.set("tests", str(len(cases)))
        element.set("failures", str(len(parent.findall("testcase/failure"))))
        element.set("errors", str(len(parent.findall("testcase/error"))))
        element.set("time", f"{sum(result.seconds for _, _, result in cases):.3f}")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
