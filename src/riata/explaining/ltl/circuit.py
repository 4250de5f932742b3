"""A three-valued circuit of AND gates, whose inputs are the values of atoms at steps.

Every temporal operator unfolds into a few gates for each position. Evaluating a formula and
finding its causes then need to know only one kind of gate, and take time linear in the trace.

A wire is twice the number of a gate, plus one if it is negated. Gates are made a row at a time,
since a call for each would cost more than the gate.
"""

from __future__ import annotations

from collections.abc import Iterable

FALSE, UNKNOWN, TRUE = 0, 1, 2
"""Values, ordered so that a conjunction is their minimum."""
ALWAYS, NEVER, UNDECIDED = 0, 1, 2
"""The constant wires."""
INPUT = 4
"""Stands for the operands of inputs and constants. It is the wire of no real gate."""
Row = list[int]

_BOTH_WIRES = (FALSE, TRUE), (UNKNOWN, UNKNOWN), (TRUE, FALSE)
_LETTERS = bytes.maketrans(bytes([FALSE, UNKNOWN, TRUE]), b"F?T")


def negated(row: Iterable[int]) -> Row:
    return [wire ^ 1 for wire in row]


class Circuit:
    """Gates come after their operands."""

    def __init__(self) -> None:
        self.values = [*_BOTH_WIRES[TRUE], *_BOTH_WIRES[UNKNOWN] * 2]
        """By wire. The other lists are by gate."""
        self.left = [INPUT] * 3
        """Of two false operands, the one to blame."""
        self.right = [INPUT] * 3
        self._horizon = [-1] * 3
        """The latest step that the explanation of a gate's value needs."""

    def inputs(self, values: list[int]) -> Row:
        """A wire for each step of one atom."""
        first = len(self.values)
        self.values += [UNKNOWN] * (2 * len(values))
        self.values[first::2] = values
        self.values[first + 1 :: 2] = [TRUE - value for value in values]
        self.left += [INPUT] * len(values)
        self.right += [INPUT] * len(values)
        self._horizon += range(len(values))
        return list(range(first, len(self.values), 2))

    def letters(self, row: Row) -> str:
        """The values, as a `Subformula` has them."""
        values = self.values
        return bytes([values[wire] for wire in row]).translate(_LETTERS).decode()

    def both(self, firsts: Row, seconds: Row) -> Row:
        """The conjunctions. If both are false, the blame falls on the one that fails sooner."""
        return self.conjoin(firsts, seconds, [], by_horizon=True)

    def either(self, firsts: Row, seconds: Row) -> Row:
        return negated(self.both(negated(firsts), negated(seconds)))

    def conjoin(
        self, firsts: Iterable[int], seconds: Iterable[int], wires: Row, *, by_horizon: bool = False
    ) -> Row:
        """Add each pair's conjunction to `wires`. If both are false, the first is to blame.

        A pair is read only when the one before it is done. So an operand may be drawn from `wires`
        as it grows, which makes a chain.
        """
        values, horizons, lefts, rights = self.values, self._horizon, self.left, self.right
        for first, second in zip(firsts, seconds, strict=False):
            if first == ALWAYS or first == second or second == NEVER:  # noqa: SIM109 (for speed)
                wires.append(second)
            elif second == ALWAYS or first == NEVER:
                wires.append(first)
            else:
                early, late = horizons[first >> 1], horizons[second >> 1]
                if by_horizon and late < early:
                    first, second, early, late = second, first, late, early
                left, right = values[first], values[second]
                value = left if left < right else right
                horizons.append(
                    early if left == FALSE or (value == TRUE and early > late) else late
                )
                wires.append(len(values))
                values += _BOTH_WIRES[value]
                lefts.append(first)
                rights.append(second)
        return wires
