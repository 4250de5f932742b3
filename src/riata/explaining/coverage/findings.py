"""What a run's statistics show, in words.

Every rule is relative to the run itself: an action is rare beside the others, and a count has
levelled off if the second half of the run added next to nothing to it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from riata.core.samples import Run, Sample
from riata.core.text import count, percent, rough_duration
from riata.explaining.coverage.measures import (
    action_counts,
    growth,
    initial_predicate,
    steps,
    values_of,
)

_RARE = 0.01
"""The most that a rare action has of the steps. It also has under a tenth of an even share."""
_LEVEL = 0.01
_SLOW = 0.10
"""The most that the second half of a run adds to a count that is level, or that is slowing."""
_FEW = 20
_NOTABLE = 2
"""The ratio at which two runs differ."""


class Kind(Enum):
    RISING = "rising"
    SLOWING = "slowing"
    LEVELLED = "levelled-off"
    UNDECIDED = "undecided"
    SEARCH = "search"
    NEVER = "never-taken"
    UNCOUNTED = "never-followed"
    RARE = "rare"
    STUCK = "stuck"
    SATURATED = "saturated"
    DIFFERENT = "different"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    subject: str
    """An action, a variable, or `discovery`."""
    message: str
    brief: str | None = None
    """What to put beside the subject in a list of its kind. `None` if it is about the whole run."""


def findings(run: Run) -> list[Finding]:
    samples = run.samples
    if not samples:
        return []
    return [_discovery(samples), *_actions(samples), *_variables(samples)]


def _discovery(samples: Sequence[Sample]) -> Finding:
    def found(kind: Kind, message: str) -> Finding:
        return Finding(kind, "discovery", message)

    if (queue := samples[-1].queue) is not None:
        left = f"{count(queue, 'state')} still to explore"
        return found(Kind.SEARCH, f"This is an exhaustive search, with {left}.")
    if all(sample.distinct is None for sample in samples):
        return found(Kind.UNDECIDED, "Distinct states were not counted.")
    grown = growth(samples, lambda sample: sample.distinct)
    if grown is None:
        return found(Kind.UNDECIDED, "There are too few samples to tell if discovery goes on.")
    part = percent(grown.new) if grown.new else "none"
    fact = f"{part} of the distinct states came after {rough_duration(grown.since)}"
    if grown.new < _LEVEL:
        advice = "More of the same will add little, though unlikely states may remain unseen"
        return found(Kind.LEVELLED, f"Discovery has levelled off: {fact}. {advice}.")
    if grown.new < _SLOW:
        advice = "A longer run will find more, but slowly"
        return found(Kind.SLOWING, f"Discovery is slowing: {fact}. {advice}.")
    return found(Kind.RISING, f"Discovery is still rising: {fact}. A longer run will find more.")


def _actions(samples: Sequence[Sample]) -> Iterator[Finding]:
    # After TLC's counts have wrapped, the last sound sample is the best there is.
    sample = next((s for s in reversed(samples) if steps(s) is not None), None)
    if sample is None:
        return
    counts = {name: number or 0 for name, number in action_counts(sample).items()}
    total = sum(counts.values())
    limit = min(_RARE, 0.1 / len(counts)) * total
    for name, number in sorted(counts.items(), key=lambda item: item[1]):
        if number == 0 and sample.riata:
            yield Finding(Kind.NEVER, name, f"{name} was never taken.", "")
        elif number == 0:
            message = (
                f"No step followed {name}: it only ends behaviours, or it is dead. "
                "TLC's counts cannot tell which."
            )
            yield Finding(Kind.UNCOUNTED, name, message, "")
        elif number < limit:
            share = percent(number / total)
            of = f"{number:,} of {total:,} {'steps' if sample.riata else 'counted by TLC'}"
            yield Finding(Kind.RARE, name, f"{name} is rare: {of} ({share}).", share)


def _variables(samples: Sequence[Sample]) -> Iterator[Finding]:
    latest = samples[-1].distinctvalues
    for name in sorted(latest, key=lambda name: latest[name] or 0):
        grown = growth(samples, values_of(name))
        if grown is None or grown.new >= _LEVEL:
            continue
        values = count(round(grown.latest), "value")
        if grown.latest <= _FEW:
            first = next(s for s in samples if (s.distinctvalues.get(name) or 0) >= grown.latest)
            message = f"{name} is no longer growing: stuck at {values} since "
            yield Finding(Kind.STUCK, name, f"{message}{rough_duration(first.duration)}.", values)
        else:
            message = f"{name} is no longer growing: it has levelled off at about {values}."
            yield Finding(Kind.SATURATED, name, message, f"about {values}")


def caveats(run: Run) -> list[str]:
    """What a reader must know in order not to misread the figures."""
    if not run.samples or run.samples[-1].queue is not None:
        return []
    latest = run.samples[-1]
    if own := latest.riata:
        if not own.error and not own.valueerror:
            return []
        errors = " and ".join(dict.fromkeys(map(percent, (own.error, own.valueerror))))
        return [f"Distinct states and values are estimates, with standard errors of {errors}."]
    notes = []
    if all(s.distinct is None and not s.distinctvalues and not s.actions for s in run.samples):
        notes.append(
            "TLC counts distinct states, values, actions and retries only with the Java option "
            "-Dtlc2.tool.Simulator.extendedStatistics=true."
        )
    else:
        initial = initial_predicate(latest)
        notes += [
            "TLC counts behaviours and generated states over all workers, and the rest for one.",
            "Its distinct states and values are estimates, with standard errors of 6.5% and 3.3%, "
            "so a variable may seem to have more values than there are states.",
            "It credits each successor to the action of the step before, so its counts show which "
            "actions were followed by others. "
            + (
                f"{initial} is taken to be the initial predicate, and is left out."
                if initial
                else "One of them is the initial predicate."
            ),
        ]
    if latest.levelmean is not None:
        notes.append(
            "TLC's mean length stops moving early in a run, and the spread is measured from it. "
            "A wide spread may mean that the mean is wrong."
        )
    if latest.generated is None or None in latest.actions.values():
        notes.append("A gap is a count that outgrew TLC's 32 bits.")
    return notes


def differences(first: Run, second: Run, names: tuple[str, str]) -> list[Finding]:
    """Where two runs differ by a factor of two or more."""
    if not first.samples or not second.samples:
        return []
    a, b = first.samples[-1], second.samples[-1]
    found = []

    def compare(subject: str, what: str, values: tuple[float, float], shown: list[str]) -> None:
        if max(values) and max(values) >= _NOTABLE * min(values):
            message = f"{what}: {shown[0]} in {names[0]}, {shown[1]} in {names[1]}."
            found.append(Finding(Kind.DIFFERENT, subject, message, " against ".join(shown)))

    if a.distinct is not None and b.distinct is not None:
        sides = [
            f"{sample.distinct:,} in {rough_duration(sample.duration)} for {name}"
            for sample, name in zip((a, b), names, strict=True)
        ]
        found.append(Finding(Kind.DIFFERENT, "discovery", f"Distinct states: {', '.join(sides)}."))
    if (of_a := steps(a)) and (of_b := steps(b)):
        in_a, in_b = action_counts(a), action_counts(b)
        for name in in_a | in_b:
            parts = ((in_a.get(name) or 0) / of_a, (in_b.get(name) or 0) / of_b)
            shown = [
                percent(part) if name in counts else "absent"
                for part, counts in zip(parts, (in_a, in_b), strict=True)
            ]
            compare(name, f"Share of {name}", parts, shown)
    for name, x in a.distinctvalues.items():
        if x is not None and (y := b.distinctvalues.get(name)) is not None:
            compare(name, f"Values of {name}", (x, y), [count(n, "value") for n in (x, y)])
    return found
