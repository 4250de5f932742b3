"""The seven operators that every formula comes down to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from riata.core.explanations import Operator

Predicate = Callable[[Any], object] | str
"""A function of the model, or the path of one of its attributes."""


class Moment(NamedTuple):
    step: int
    time: Any


@dataclass(frozen=True)
class Bound:
    amount: Any
    timed: bool
    """Whether it counts time and not steps."""

    def deadline(self, start: Moment) -> Any:
        return self.clock(start) + self.amount

    def clock(self, now: Moment) -> Any:
        return now.time if self.timed else now.step

    def covers(self, deadline: Any, now: Moment) -> bool:
        return bool(self.clock(now) <= deadline)

    def covers_later(self, deadline: Any, now: Moment) -> bool:
        """Whether the next step may still be in time. Many steps can share one instant."""
        return bool(now.time <= deadline if self.timed else now.step < deadline)


@dataclass(frozen=True, eq=False)
class CoreFormula:
    operator: Operator
    """`ATOM`, `NOT`, `AND`, `NEXT`, `UNTIL`, `PREVIOUS` or `SINCE`. `NEXT` is the strong one."""
    operands: tuple[CoreFormula, ...] = ()
    bound: Bound | None = None
    predicate: Predicate | None = None

    @cached_property
    def future(self) -> bool:
        """Whether its value at a step depends on later steps."""
        ahead = self.operator in (Operator.NEXT, Operator.UNTIL)
        return ahead or any(operand.future for operand in self.operands)


TRUTH = CoreFormula(Operator.AND)


def negation(term: CoreFormula) -> CoreFormula:
    return term.operands[0] if term.operator is Operator.NOT else CoreFormula(Operator.NOT, (term,))


def subterms(root: CoreFormula) -> list[CoreFormula]:
    """Each once, after its operands."""
    return list(dict.fromkeys([*(t for operand in root.operands for t in subterms(operand)), root]))
