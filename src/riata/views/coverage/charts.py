"""Which plots there are and what is in each, whatever draws them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from riata.core.samples import Sample
from riata.core.text import percent, short
from riata.explaining.coverage import measures
from riata.explaining.coverage.measures import Figure, Points, count_of, rates, totals, values_of

Samples = Sequence[Sample]
_OPENING = 0.02
"""The part of a run that is not plotted: it would be one column wide, yet set every scale."""


@dataclass(frozen=True)
class Series:
    name: str
    """One name has one colour in a chart, in both runs of a comparison."""
    points: Points
    latest: str
    """For the legend."""
    spread: list[float | None] | None = None
    """A standard deviation for each point."""


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    runs: list[list[Series]] = field(default_factory=list)
    log: bool = False
    parts: bool = False
    """Whether the series are parts of a whole, from 0 to 1."""


def charts(runs: Sequence[Samples]) -> list[Chart]:
    """Those with something to show. Each has a list of series for each run."""

    def chart(
        key: str, title: str, make: Callable[[Samples], list[Series]], **scale: bool
    ) -> Chart:
        made = [make(_settled(samples)) if samples else [] for samples in runs]
        known = [[s for s in own if any(y is not None for _, y in s.points)] for own in made]
        return Chart(key, title, known, **scale)

    found = [
        chart("states", "Distinct against generated states", _states, log=True),
        chart("discovery", "New distinct states a second", _discovery),
        chart("actions", "Count of each action", _actions, log=True),
        chart("shares", "Share of each action, in each interval", _shares, parts=True),
        chart("values", "Distinct values of each variable", _values, log=True),
        chart("length", "Length of a behaviour: mean and standard deviation", _length),
        chart("retries", "Retries a second", _retries),
    ]
    return [chart for chart in found if any(chart.runs)]


def _settled(samples: Samples) -> Samples:
    return [sample for sample in samples if sample.duration >= _OPENING * samples[-1].duration]


def _largest_first(counts: dict[str, int | None]) -> list[str]:
    return sorted(counts, key=lambda name: (-(counts[name] or 0), name))


def _series(name: str, points: Points) -> Series:
    latest = points[-1][1] if points else None
    return Series(name, points, "?" if latest is None else short(latest))


def _states(samples: Samples) -> list[Series]:
    figures: dict[str, Figure] = {
        "distinct": lambda sample: sample.distinct,
        "generated": lambda sample: sample.generated,
        "queued": lambda sample: sample.queue,
    }
    return [_series(name, totals(samples, figure)) for name, figure in figures.items()]


def _discovery(samples: Samples) -> list[Series]:
    return [_series("new states", rates(samples, lambda sample: sample.distinct))]


def _actions(samples: Samples) -> list[Series]:
    names = _largest_first(measures.action_counts(samples[-1]))
    return [_series(name, totals(samples, count_of(name))) for name in names]


def _shares(samples: Samples) -> list[Series]:
    counts, total = measures.action_counts(samples[-1]), measures.steps(samples[-1])
    return [
        Series(name, points, percent((counts[name] or 0) / total) if total else "?")
        for name, points in measures.shares(samples, _largest_first(counts)).items()
    ]


def _values(samples: Samples) -> list[Series]:
    names = _largest_first(dict(samples[-1].distinctvalues))
    return [_series(name, totals(samples, values_of(name))) for name in names]


def _length(samples: Samples) -> list[Series]:
    mean = _series("length", totals(samples, lambda sample: sample.levelmean))
    spread = [None if s.levelvariance is None else math.sqrt(s.levelvariance) for s in samples]
    latest = mean.latest if spread[-1] is None else f"{mean.latest} ± {short(spread[-1])}"
    return [Series(mean.name, mean.points, latest, spread)]


def _retries(samples: Samples) -> list[Series]:
    return [_series("retries", rates(samples, lambda sample: sample.retries))]
