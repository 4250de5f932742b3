"""What follows from a run's totals: rates, shares and recent growth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from riata.core.samples import Sample

Figure = Callable[[Sample], float | None]
Points = list[tuple[float, float | None]]
"""Seconds, and a value or a gap."""

_BEGINNING = Sample(0)


def initial_predicate(sample: Sample) -> str | None:
    """The entry of TLC's `actions` that is no action. Only its name marks it."""
    if sample.riata:
        return None
    if "Init" in sample.actions:
        return "Init"
    named = [name for name in sample.actions if name.endswith("Init")]
    return named[0] if len(named) == 1 else None


def action_counts(sample: Sample) -> dict[str, int | None]:
    initial = initial_predicate(sample)
    return {name: count for name, count in sample.actions.items() if name != initial}


def steps(sample: Sample) -> int | None:
    """The sum of the actions' counts, if all are known."""
    counts = action_counts(sample).values()
    return None if not counts or None in counts else sum(count or 0 for count in counts)


def count_of(action: str) -> Figure:
    return lambda sample: sample.actions.get(action)


def values_of(variable: str) -> Figure:
    return lambda sample: sample.distinctvalues.get(variable)


def totals(samples: Sequence[Sample], figure: Figure) -> Points:
    return [(sample.duration, figure(sample)) for sample in samples]


def rates(samples: Sequence[Sample], figure: Figure) -> Points:
    """The increase a second, in the interval that ends at each sample."""
    points: Points = []
    start = 0.0
    old: float | None = 0
    # TLC counts whole seconds, so several samples may have one time.
    for time, new in dict(totals(samples, figure)).items():
        if time > start:
            # An estimate may fall a little.
            rise = None if old is None or new is None else max(new - old, 0) / (time - start)
            points.append((time, rise))
            start, old = time, new
    return points


def shares(samples: Sequence[Sample], names: Sequence[str]) -> dict[str, Points]:
    """Each action's part of the steps, from 0 to 1, in the interval that ends at each sample."""
    found: dict[str, Points] = {name: [] for name in names}
    before = _BEGINNING
    for sample in samples:
        total, earlier = steps(sample), steps(before) or 0
        if total is not None and total <= earlier:
            continue
        for name in names:
            rise = (sample.actions.get(name) or 0) - (before.actions.get(name) or 0)
            share = None if total is None else rise / (total - earlier)
            found[name].append((sample.duration, share))
        before = sample if total is not None else before
    return found


@dataclass(frozen=True)
class Growth:
    """How a count of distinct things changed over about the second half of a run."""

    latest: float
    new: float
    """The part of `latest` that is new, from 0 to 1."""
    since: float
    """When that half began, in seconds."""


def growth(samples: Sequence[Sample], figure: Figure) -> Growth | None:
    """`None` if no sample is near the middle. Work, if known, is a better clock than time."""
    known = [(sample, value) for sample in samples if (value := figure(sample)) is not None]
    if not known:
        return None
    by_work = all(sample.generated is not None for sample, _ in known)
    clock = [(sample.generated or 0) if by_work else sample.duration for sample, _ in known]
    middle = min(range(len(known)), key=lambda at: abs(clock[at] - clock[-1] / 2))
    (then, old), (_, latest) = known[middle], known[-1]
    if not latest or not clock[-1] or clock[middle] > clock[-1] * 0.75:
        return None
    new = max(latest - old, 0) / latest
    # From a very early sample, no growth still means none, but growth says nothing of the present.
    if new and clock[middle] < clock[-1] * 0.25:
        return None
    return Growth(latest, new, then.duration)
