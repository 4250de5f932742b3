"""Look for a failure that a `VIEW` or a `SYMMETRY` has hidden from a finished search.

The search goes on without merging states: first from the initial states, which settles a small
model, and then along a narrow front through the levels at which differing states were merged.
Every state that it meets is reachable, so whatever it finds is a real failure.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from riata.core.diagnostics import Diagnostic
from riata.engines.common.job import Job
from riata.engines.common.search import Search
from riata.engines.explicit.soundness import depends_on_the_search, symmetry_is_sound, view_is_sound

T = TypeVar("T")

LEAST_STATES = 10_000
_SHARE = 20
"""Each of the two parts meets this fraction of the search's states, or `LEAST_STATES`."""
_MOST_LEVELS = 100
_LEVELS_AFTER = 32
"""What is kept for going on past the last level with a merge, in widths of the front."""


class Probe:
    """`advance` is the search's, but says only whether something has been found."""

    def __init__(
        self, job: Job, search: Search, depth: int, advance: Callable[[int, int], bool]
    ) -> None:
        self._job, self._search, self._depth, self._advance = job, search, depth, advance
        self._merges = search.merges()
        self.first = search.counts().distinct
        """The number of the first state that the probe meets."""
        self._budget = max(LEAST_STATES, self.first // _SHARE)
        self.initial = 0
        """How many initial states it has met."""
        self.suspects = self._suspects() if self._merges else []
        """The reductions that merged states, and that the model's text does not justify."""

    def _suspects(self) -> list[str]:
        job, model = self._job, self._job.model
        if depends_on_the_search(job):
            return []  # What another search found might be no failure of this one.
        found = [f"VIEW {model.view.name}"] if model.view and not view_is_sound(job) else []
        if model.symmetry and not symmetry_is_sound(job):
            found.append(f"SYMMETRY {model.symmetry.name}")
        return found

    def from_the_start(self) -> bool:
        self._search.go_on_unmerged([], 0)
        found = self._advance(1, 0)
        self.initial = self._search.counts().distinct - self.first
        if found or self.initial >= self._budget or not self._front():
            return found
        return self._advance(self._depth, self.first + self._budget)

    def from_the_merges(self) -> bool:
        search, front = self._search, self._front()
        if not front:
            return False
        level, start = search.counts().depth, search.counts().distinct
        stops = _spread([at for at in self._merges if at >= level], _MOST_LEVELS)
        width = max(2, self._budget // (2 * len(stops) + _LEVELS_AFTER))
        spent = allowed = 0
        while stops or (front and spent < self._budget):
            if stops and stops[0] != level and (not front or spent > allowed):
                level, front = stops[0], range(0)
            numbers = _spread(front, width)
            if stops and stops[0] == level:
                numbers += _spread(self._merges[stops.pop(0)], width)
                allowed += 2 * width
            search.go_on_unmerged(numbers, level)
            start = search.counts().distinct
            if self._advance(stops[0] if stops else self._depth, start + width):
                return True
            counts, front = search.counts(), self._front()
            spent += len(numbers) + counts.explored - start
            level = counts.depth
        return False

    def _front(self) -> range:
        counts = self._search.counts()
        return range(counts.explored, counts.distinct)

    def out_of_room(self) -> Diagnostic:
        message = f"there was no room to finish looking for failures that {self.suspects[0]} hides"
        return Diagnostic("unfinished-probe", message)

    def warning(self) -> Diagnostic:
        """For a failure that the probe has found."""
        model, is_view = self._job.model, self.suspects[0].startswith("VIEW")
        reduction = model.view if is_view else model.symmetry
        assert reduction
        return Diagnostic(
            "unsound-view" if is_view else "unsound-symmetry",
            f"{' or '.join(self.suspects)} hides this failure, by merging states that differ",
            reduction.expr.span,
            ("it was found by searching on without merging, and may not be a shortest one",),
            "add what the spec reads to the view"
            if is_view
            else "look for a CHOOSE, or a constant, that singles out one of the permuted values",
        )


def _spread(items: Sequence[T], most: int) -> list[T]:
    """At most this many, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[i * (len(items) - 1) // (most - 1)] for i in range(most)]
