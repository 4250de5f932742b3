"""Unfold a formula over the remembered steps into the circuit that explains NuSMV's formulas too.

Steps that are forgotten enter as constants: what the past operators recalled, and what was owed,
when the first remembered step began. So the circuit's verdict is exactly the monitor's.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from riata.core.explanations import Operator
from riata.explaining.ltl.circuit import (
    ALWAYS,
    FALSE,
    NEVER,
    TRUE,
    UNDECIDED,
    Circuit,
    Row,
    negated,
)
from riata.explaining.ltl.timeline import Timeline
from riata.runtime.temporal.history import Record
from riata.runtime.temporal.progress import Claim, Requirement
from riata.runtime.temporal.terms import Bound, CoreFormula


class Unfolding:
    def __init__(
        self,
        root: CoreFormula,
        records: Sequence[Record],
        names: Mapping[CoreFormula, str],
        ended: bool,
    ) -> None:
        """Atoms of one name share their inputs."""
        self.circuit = Circuit()
        self._records, self._memory = records, records[0].before.memory
        self._time = Timeline(self.circuit, len(records), 0, NEVER if ended else UNDECIDED)
        self.inputs = {
            name: self.circuit.inputs([TRUE if r.atoms[atom] else FALSE for r in records])
            for name, atom in {name: atom for atom, name in names.items()}.items()
        }
        self._rows = {atom: self.inputs[name] for atom, name in names.items()}
        owed = records[0].before.owed
        self.requirements: list[tuple[Claim, Requirement, int]] = []
        """What was owed from forgotten steps, each with its wire."""
        self.root = self.row(root)[0] if owed is None else NEVER
        for requirements in owed or ():
            wires = [
                (claim, requirement, self._requirement(claim, requirement))
                for claim, requirement in requirements.items()
            ]
            self.requirements += wires
            paid = reduce(self.circuit.both, ([wire] for _, _, wire in wires), [ALWAYS])
            [self.root] = self.circuit.either([self.root], paid)

    def row(self, term: CoreFormula) -> Row:
        if term not in self._rows:
            self._rows[term] = self._apply(term, list(map(self.row, term.operands)))
        return self._rows[term]

    def widest(self, bound: Bound) -> int:
        """The most steps that lie within the bound of one step."""
        if not bound.timed:
            return int(bound.amount)
        return max(
            self._stop(bound, bound.deadline(record.moment)) - 1 - position
            for position, record in enumerate(self._records)
        )

    def _apply(self, term: CoreFormula, rows: list[Row]) -> Row:
        time, bound = self._time, term.bound
        recalled = ALWAYS if term in self._memory else NEVER
        match term.operator:
            case Operator.NOT:
                return negated(rows[0])
            case Operator.AND:
                return reduce(self.circuit.both, rows, [ALWAYS] * time.size)
            case Operator.NEXT:
                return time.next(rows[0])
            case Operator.PREVIOUS:
                return [recalled, *rows[0][:-1]]
            case Operator.UNTIL if bound:
                return [
                    self._until(term, bound, position, bound.deadline(record.moment))
                    for position, record in enumerate(self._records)
                ]
            case Operator.UNTIL:
                return time.until(*rows)
            case Operator.SINCE if bound:
                return [self._since(term, bound, position) for position in range(time.size)]
        return time.since(rows[0], rows[1], earlier=recalled)

    def _requirement(self, claim: Claim, requirement: Requirement) -> int:
        term, holds = claim
        if term.bound:
            wire = self._until(term, term.bound, 0, requirement.deadline)
        else:
            wire = self.row(term.operands[0] if term.operator is Operator.NEXT else term)[0]
        return wire if holds else wire ^ 1

    def _stop(self, bound: Bound, deadline: Any) -> int:
        """The first position that is too late."""
        return bisect_right(self._records, deadline, key=lambda record: bound.clock(record.moment))

    def _until(self, term: CoreFormula, bound: Bound, start: int, deadline: Any) -> int:
        stop = self._stop(bound, deadline)
        if stop <= start:
            return NEVER
        goes_on = bound.covers_later(deadline, self._records[-1].moment)
        stretch = Timeline(self.circuit, stop - start, 0, self._time.beyond if goes_on else NEVER)
        return stretch.until(*(self.row(operand)[start:stop] for operand in term.operands))[0]

    def _since(self, term: CoreFormula, bound: Bound, last: int) -> int:
        now = self._records[last].moment
        start = bisect_left(
            self._records, True, key=lambda record: bound.covers(bound.deadline(record.moment), now)
        )
        recalled = term in self._memory and bound.covers(self._memory[term], now)
        holding, goal = (self.row(operand)[start : last + 1] for operand in term.operands)
        return self._time.since(holding, goal, earlier=ALWAYS if recalled else NEVER)[-1]
