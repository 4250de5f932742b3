"""A simulation's totals at one moment, and a run as a list of them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field

MOST_SAMPLES = 400
"""More would not show in a plot, and a run may last for weeks."""
SKETCH_BITS = 16
ERROR = round(1.04 / 2 ** (SKETCH_BITS / 2), 4)
"""The relative standard error of Riata's estimates, each of which has 2^SKETCH_BITS cells."""


@dataclass(frozen=True)
class Sample:
    """Totals since the run began, under TLC's names. `None` is a figure that was not measured."""

    duration: float
    """Seconds."""
    traces: int | None = None
    """Behaviours begun."""
    generated: int | None = None
    distinct: int | None = None
    distinctvalues: Mapping[str, int | None] = field(default_factory=dict)
    retries: int | None = None
    """How often a chosen action had no successor."""
    actions: Mapping[str, int | None] = field(default_factory=dict)
    levelmean: float | None = None
    levelvariance: float | None = None
    riata: Riata | None = None
    """Present if Riata took the sample, and not TLC."""
    queue: int | None = None
    """States still to explore. Only TLC's exhaustive search has this and the next."""
    diameter: int | None = None

    def line(self) -> str:
        """One line of a statistics file, with its line end. As in TLC's, -1 is not measured."""
        fields = asdict(self)
        own = {name: fields.pop(name) for name in ("riata", "queue", "diameter")}
        fields = {name: -1 if value is None else value for name, value in fields.items()}
        fields |= {"worker": 0} | {name: value for name, value in own.items() if value is not None}
        return json.dumps(fields, separators=(",", ":")) + "\n"


@dataclass(frozen=True)
class Riata:
    """What Riata adds. Its figures cover all workers, and its `actions` are the steps taken."""

    error: float
    """The relative standard error of `distinct`, such as 0.008. It is 0 for an exact count."""
    valueerror: float
    """The same for `distinctvalues`."""
    seed: int | None = None
    workers: int | None = None


class Run:
    """The samples of one run, oldest first, thinned evenly so that memory stays flat.

    Since every figure is a total, dropping a sample loses only detail. The latest is always kept.
    """

    def __init__(self, samples: Iterable[Sample] = ()) -> None:
        self.samples: list[Sample] = []
        self.added = 0
        self._stride = 1
        for sample in samples:
            self.add(sample)

    def add(self, sample: Sample) -> None:
        # The list is replaced and never changed, so that another thread can read it meanwhile.
        kept = self.samples[:-1] if (self.added - 1) % self._stride else self.samples
        if len(kept) >= MOST_SAMPLES:
            kept, self._stride = kept[::2], self._stride * 2
        self.samples = [*kept, sample]
        self.added += 1
