"""The temporal operators, as gates. A row is a subformula's wire at each position."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from riata.explaining.ltl.circuit import ALWAYS, NEVER, UNDECIDED, Circuit, Row, negated


class Timeline(NamedTuple):
    circuit: Circuit
    size: int
    period: int
    """The number of positions at the end that repeat for ever; 0 if there is no loop."""
    beyond: int = UNDECIDED
    """Without a loop, what every row is after the last position. `NEVER` if the run has ended."""

    def stretch(self, row: Row, start: int, count: int) -> Row:
        """The wires from position `start` on, which may lie beyond the last."""
        wires = row[start : start + count]
        missing = count - len(wires)
        if not self.period:
            return wires + [self.beyond] * missing
        cycle = row[-self.period :]
        turn = max(start - len(row), 0) % self.period
        return wires + (cycle * ((turn + missing) // self.period + 1))[turn : turn + missing]

    def next(self, row: Row) -> Row:
        return self.stretch(row, 1, self.size)

    def until(self, holding: Row, goal: Row) -> Row:
        def backwards(start: int, later: int) -> Row:
            # Two gates a position: `holding` and the later wire, then not `goal` and not that.
            firsts = _interleaved(holding[start:][::-1], negated(goal[start:][::-1]))
            wires = [later ^ 1]
            self.circuit.conjoin(firsts, (wire ^ 1 for wire in wires), wires)
            return negated(wires[:0:-2])

        # One pass that gives up at its end is exact at its start, which has the whole loop ahead.
        beyond = backwards(self.size - self.period, NEVER)[0] if self.period else self.beyond
        return backwards(0, beyond)

    def eventually(self, goal: Row) -> Row:
        """Unlike `until`, this has one value all round the loop, and so one wire."""
        start = self.size - self.period
        if not self.period:
            return self._any_after([*goal, self.beyond])[:-1]
        wires = self._any_after(goal)
        return wires[:start] + [wires[start]] * self.period

    def since(self, holding: Row, goal: Row, *, earlier: int = NEVER) -> Row:
        """`earlier` is its value just before the first position."""
        # Two gates a position: the earlier wire and `holding`, then not that and not `goal`.
        seconds = _interleaved(holding, negated(goal))
        wires = [earlier ^ 1]
        self.circuit.conjoin((wire ^ 1 for wire in wires), seconds, wires)
        return negated(wires[2::2])

    def once(self, goal: Row) -> Row:
        never = [ALWAYS]
        return negated(self.circuit.conjoin(never, negated(goal), never)[1:])

    def eventually_within(self, goal: Row, low: int, high: int) -> Row:
        # From any position, this many steps see all that will ever be seen.
        width = min(high - low + 1, self.size + 1)
        return self._windows(self.stretch(goal, low, self.size + width - 1), width)

    def once_within(self, goal: Row, low: int, high: int) -> Row:
        low, high = min(low, self.size), min(high, self.size)
        return self._windows([NEVER] * high + goal[: self.size - low], high - low + 1)

    def _windows(self, wires: Row, width: int) -> Row:
        """The disjunction of each run of `width` wires, in three gates whatever the width.

        Cut the wires into blocks of that width: a run is the end of one and the start of the next.
        """
        blocks = [wires[start : start + width] for start in range(0, len(wires), width)]
        ends = [wire for block in blocks for wire in self._any_after(block)]
        starts = [wire for block in blocks for wire in self.once(block)]
        return negated(self.circuit.conjoin(negated(ends), negated(starts[width - 1 :]), []))

    def _any_after(self, wires: Row) -> Row:
        none = [ALWAYS]
        return negated(self.circuit.conjoin(negated(wires[::-1]), none, none)[:0:-1])


def _interleaved(first: Row, second: Row) -> Iterator[int]:
    return chain.from_iterable(zip(first, second, strict=True))
