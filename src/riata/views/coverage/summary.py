"""The words that the terminal and the page both put beside their plots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from riata.core.samples import Run, Sample
from riata.core.text import rough_duration
from riata.explaining.coverage.findings import Finding, Kind, caveats, differences

_HEADINGS = {
    Kind.NEVER: "Never taken",
    Kind.UNCOUNTED: "Dead, or only ends behaviours",
    Kind.RARE: "Rare actions",
    Kind.STUCK: "No longer growing, at a few values",
    Kind.SATURATED: "No longer growing",
    Kind.DIFFERENT: "Differ twofold or more",
}
_CAUTIONS = (Kind.NEVER, Kind.UNCOUNTED, Kind.RARE)


class NamedRun(NamedTuple):
    """A run, and what to call it. One is shown alone, or two side by side."""

    name: str
    run: Run


class Remark(NamedTuple):
    heading: str
    text: str
    caution: bool


def remarks(findings: Sequence[Finding]) -> list[Remark]:
    """Findings of one kind make one remark, since a spec may have dozens of variables."""
    found = []
    lists: dict[Kind, list[str]] = {}
    for finding in findings:
        if finding.brief is None:
            heading, colon, text = finding.message.partition(": ")
            found.append(Remark(heading, text, False) if colon else Remark("", heading, False))
        else:
            brief = f" ({finding.brief})" if finding.brief else ""
            lists.setdefault(finding.kind, []).append(finding.subject + brief)
    return found + [
        Remark(_HEADINGS[kind], f"{', '.join(items)}.", kind in _CAUTIONS)
        for kind, items in lists.items()
    ]


def comparison(shown: Sequence[NamedRun]) -> list[Finding]:
    if len(shown) != 2:
        return []
    first, second = shown
    return differences(first.run, second.run, (first.name, second.name))


def notes(shown: Sequence[NamedRun]) -> list[str]:
    return list(dict.fromkeys(note for _, run in shown for note in caveats(run)))


def origin(sample: Sample) -> str:
    if own := sample.riata:
        return "Riata" if own.seed is None else f"Riata, seed {own.seed}"
    return "TLC"


def headline(sample: Sample) -> list[tuple[str, str]]:
    """The main totals that are known, each with its label."""
    counts = [
        (sample.traces, "behaviour", "behaviours"),
        (sample.generated, "state generated", "states generated"),
        (sample.distinct, "distinct state", "distinct states"),
        (sample.retries, "retry", "retries"),
        (sample.diameter, "level deep", "levels deep"),
    ]
    known = [(f"{n:,}", one if n == 1 else many) for n, one, many in counts if n is not None]
    return [(rough_duration(sample.duration), "elapsed"), *known]
