"""Follow a formula along a run, keeping only what later steps can still change.

Of the past, each operator keeps one fact. Of the future, we keep what the run still owes, as
alternatives that are each a set of requirements. One that another of its set implies is dropped,
and so is an alternative that implies another. So what is kept does not grow with the run's length.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from riata.core.explanations import Operator
from riata.runtime.temporal.terms import CoreFormula, Moment

MAX_ALTERNATIVES = 1000
"""Their number can be exponential in the formula, and each is compared with every other."""

Claim = tuple[CoreFormula, bool]
"""That a `NEXT` or an `UNTIL` holds, or that it does not. The end of a run refutes the first."""


class Requirement(NamedTuple):
    deadline: Any
    """0 for a term without a bound."""
    incurred: int
    """The step, for explanations."""


Requirements = Mapping[Claim, Requirement]
Owed = list[Requirements]
"""Alternatives, none of which is ever changed in place."""
NOTHING: Owed = [{}]
IMPOSSIBLE: Owed = []


@dataclass(frozen=True, slots=True)
class Progress:
    """All that the steps so far mean for the next one."""

    owed: Owed | None
    """`None` before the first step, when the whole formula is owed."""
    memory: Mapping[CoreFormula, Any]
    """Each `PREVIOUS` that is about to hold, and each `SINCE` that holds, with its deadline."""

    def may_end(self) -> bool:
        return any(not any(holds for _, holds in requirements) for requirements in self.owed or ())


START = Progress(None, {})


def advance(
    before: Progress, terms: list[CoreFormula], atoms: Mapping[CoreFormula, bool], now: Moment
) -> Progress:
    """Take a step at which the atoms have these values. `terms` end with the formula's own."""
    step = _Step(now, dict(atoms))
    for term in terms:
        if not term.future and term not in atoms:
            step.values[term] = step.present(term, before.memory)
    if before.owed is None:
        return Progress(step.owes(terms[-1], True), step.memory)
    owed = IMPOSSIBLE
    for requirements in before.owed:
        owed = _either(
            owed, reduce(_both, map(step.pay, requirements, requirements.values()), NOTHING)
        )
    return Progress(owed, step.memory)


class _Step:
    def __init__(self, now: Moment, values: dict[CoreFormula, bool]) -> None:
        self._now, self.values = now, values
        self.memory: dict[CoreFormula, Any] = {}

    def present(self, term: CoreFormula, remembered: Mapping[CoreFormula, Any]) -> bool:
        """The value of a term that does not look ahead, once its operands have theirs."""
        operands = [self.values[operand] for operand in term.operands]
        if term.operator is Operator.AND:
            return all(operands)
        if term.operator is Operator.NOT:
            return not operands[0]
        if term.operator is Operator.PREVIOUS:
            if operands[0]:
                self.memory[term] = 0
            return term in remembered
        holding, start = operands
        if start:
            self.memory[term] = self._deadline(term)
        elif holding and term in remembered and self._in_time(term, remembered[term]):
            self.memory[term] = remembered[term]
        return term in self.memory

    def owes(self, term: CoreFormula, holds: bool) -> Owed:
        """What later steps owe, if the term is to have this value now."""
        if not term.future:
            return NOTHING if self.values[term] == holds else IMPOSSIBLE
        if term.operator is Operator.NOT:
            return self.owes(term.operands[0], not holds)
        if term.operator is Operator.AND:
            parts = [self.owes(operand, holds) for operand in term.operands]
            return reduce(_both if holds else _either, parts)
        requirement = Requirement(self._deadline(term), self._now.step)
        if term.operator is Operator.NEXT:
            return [{(term, holds): requirement}]
        return self.pay((term, holds), requirement)

    def pay(self, claim: Claim, requirement: Requirement) -> Owed:
        """What is left of a requirement after this step."""
        term, holds = claim
        if term.operator is Operator.NEXT:
            return self.owes(term.operands[0], holds)
        expired = IMPOSSIBLE if holds else NOTHING
        if not self._in_time(term, requirement.deadline):
            return expired
        goes_on = term.bound is None or term.bound.covers_later(requirement.deadline, self._now)
        later: Owed = [{claim: requirement}] if goes_on else expired
        holding, goal = (self.owes(operand, holds) for operand in term.operands)
        if holds:
            return _either(goal, _both(holding, later))
        return _both(goal, _either(holding, later))

    def _deadline(self, term: CoreFormula) -> Any:
        return term.bound.deadline(self._now) if term.bound else 0

    def _in_time(self, term: CoreFormula, deadline: Any) -> bool:
        return term.bound is None or term.bound.covers(deadline, self._now)


def _either(first: Owed, second: Owed) -> Owed:
    return _weakest(first + second) if first and second else first or second


def _both(first: Owed, second: Owed) -> Owed:
    if first == NOTHING or second == NOTHING:
        return second if first == NOTHING else first
    owed = IMPOSSIBLE
    for one in first:
        owed = _weakest([_joined(one, other) for other in second], owed)
    return owed


def _joined(first: Requirements, second: Requirements) -> Requirements:
    joined = dict(first)
    for claim, requirement in second.items():
        old = joined.setdefault(claim, requirement)
        if old.deadline == requirement.deadline:
            joined[claim] = min(old, requirement)
        elif _as_hard(claim, requirement, old):
            joined[claim] = requirement
    return joined


def _weakest(alternatives: Owed, kept: Owed = IMPOSSIBLE) -> Owed:
    for requirements in alternatives:
        if not any(_implies(requirements, other) for other in kept):
            kept = [*(other for other in kept if not _implies(other, requirements)), requirements]
        if len(kept) > MAX_ALTERNATIVES:
            raise OverflowError(
                f"there are more than {MAX_ALTERNATIVES:,} ways left to satisfy this formula; "
                "split it into several monitors, or shorten its bounds"
            )
    return kept


def _implies(first: Requirements, second: Requirements) -> bool:
    return second.keys() <= first.keys() and all(
        _as_hard(claim, first[claim], requirement) for claim, requirement in second.items()
    )


def _as_hard(claim: Claim, first: Requirement, second: Requirement) -> bool:
    """It is harder to reach a goal soon, and harder to avoid one for long."""
    return bool(
        first.deadline <= second.deadline if claim[1] else first.deadline >= second.deadline
    )
