"""The operators that users write formulas with. Each says what it means in `terms`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import SupportsFloat

from riata.core.explanations import Operator
from riata.runtime.declarations import require_arguments, require_path
from riata.runtime.rules import is_number
from riata.runtime.temporal.names import name_of_predicate
from riata.runtime.temporal.terms import TRUTH, Bound, CoreFormula, Predicate, negation

MAX_SIZE = 1000
MAX_DEPTH = 50
"""Formulas are walked by recursion on the user's own stack."""


@dataclass(frozen=True, eq=False)
class Formula:
    """A temporal formula. It has no public parts."""

    _word: str
    _operator: Operator
    _operands: tuple[Formula, ...]
    _term: CoreFormula
    _bound: Bound | None = None

    def __post_init__(self) -> None:
        if self._size > MAX_SIZE or self._depth > MAX_DEPTH:
            raise ValueError(f"a formula may have {MAX_SIZE:,} parts, nested {MAX_DEPTH} deep")

    @cached_property
    def _size(self) -> int:
        return 1 + sum(operand._size for operand in self._operands)

    @cached_property
    def _depth(self) -> int:
        return max((1 + operand._depth for operand in self._operands), default=0)

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value: join formulas with all_of, any_of and not_")

    def __repr__(self) -> str:
        if self._term.predicate is not None and not self._operands:
            return name_of_predicate(self._term.predicate)
        return self._written(list(map(repr, self._operands)))

    def _written(self, operands: list[str]) -> str:
        bound = self._bound
        option = [f"within{'_time' * bound.timed}={bound.amount}"] if bound else []
        return f"{self._word}({', '.join(operands + option)})"


Operand = Formula | Predicate


def as_formula(operand: Operand) -> Formula:
    if isinstance(operand, Formula):
        return operand
    if isinstance(operand, str):
        require_path(operand)
    elif callable(operand):
        require_arguments(operand, "model")
    else:
        raise TypeError(
            f"{operand!r} is not a formula, a function of the model or an attribute's name"
        )
    return Formula("", Operator.ATOM, (), CoreFormula(Operator.ATOM, predicate=operand))


def not_(formula: Operand) -> Formula:
    """The formula does not hold."""
    operand = as_formula(formula)
    return Formula("not_", Operator.NOT, (operand,), negation(operand._term))


def all_of(formula: Operand, *others: Operand) -> Formula:
    """Each of the formulas holds."""
    operands = tuple(map(as_formula, (formula, *others)))
    term = CoreFormula(Operator.AND, tuple(operand._term for operand in operands))
    return Formula("all_of", Operator.AND, operands, term)


def any_of(formula: Operand, *others: Operand) -> Formula:
    """At least one of the formulas holds."""
    operands = tuple(map(as_formula, (formula, *others)))
    term = CoreFormula(Operator.AND, tuple(negation(operand._term) for operand in operands))
    return Formula("any_of", Operator.OR, operands, negation(term))


def implies(condition: Operand, consequence: Operand) -> Formula:
    """The consequence holds, or the condition does not."""
    first, second = as_formula(condition), as_formula(consequence)
    term = CoreFormula(Operator.AND, (first._term, negation(second._term)))
    return Formula("implies", Operator.IMPLIES, (first, second), negation(term))


def next_(formula: Operand) -> Formula:
    """There is a next step, and the formula holds there."""
    operand = as_formula(formula)
    return Formula("next_", Operator.NEXT, (operand,), CoreFormula(Operator.NEXT, (operand._term,)))


def weak_next(formula: Operand) -> Formula:
    """If there is a next step, the formula holds there."""
    operand = as_formula(formula)
    term = CoreFormula(Operator.NEXT, (negation(operand._term),))
    return Formula("weak_next", Operator.NEXT, (operand,), negation(term))


def always(
    formula: Operand, *, within: int | None = None, within_time: SupportsFloat | None = None
) -> Formula:
    """The formula holds now and at every later step.

    `within=n` looks at most `n` steps away, and `within_time=t` at most `t` in time.
    """
    return _search("always", Operator.ALWAYS, (formula,), _bound(within, within_time))


def eventually(
    formula: Operand, *, within: int | None = None, within_time: SupportsFloat | None = None
) -> Formula:
    """The formula holds now or at a later step. The bounds are those of `always`."""
    return _search("eventually", Operator.EVENTUALLY, (formula,), _bound(within, within_time))


def until(
    holding: Operand,
    goal: Operand,
    *,
    within: int | None = None,
    within_time: SupportsFloat | None = None,
) -> Formula:
    """The goal holds now or later, and `holding` at every step before that."""
    return _search("until", Operator.UNTIL, (holding, goal), _bound(within, within_time))


def previously(formula: Operand) -> Formula:
    """The formula held at the step before this one. False at the first step."""
    operand = as_formula(formula)
    term = _past("previously", CoreFormula(Operator.PREVIOUS, (operand._term,)))
    return Formula("previously", Operator.PREVIOUS, (operand,), term)


def historically(
    formula: Operand, *, within: int | None = None, within_time: SupportsFloat | None = None
) -> Formula:
    """The formula holds now and held at every earlier step. The bounds are those of `always`."""
    return _search("historically", Operator.HISTORICALLY, (formula,), _bound(within, within_time))


def once(
    formula: Operand, *, within: int | None = None, within_time: SupportsFloat | None = None
) -> Formula:
    """The formula holds now or held at an earlier step. The bounds are those of `always`."""
    return _search("once", Operator.ONCE, (formula,), _bound(within, within_time))


def since(
    holding: Operand,
    start: Operand,
    *,
    within: int | None = None,
    within_time: SupportsFloat | None = None,
) -> Formula:
    """`start` holds now or held earlier, and `holding` at every step after that."""
    return _search("since", Operator.SINCE, (holding, start), _bound(within, within_time))


def _search(
    word: str, operator: Operator, given: tuple[Operand, ...], bound: Bound | None
) -> Formula:
    """The operators that look for a step: one at which a formula holds, or one where it fails."""
    operands = tuple(map(as_formula, given))
    holding, goal = operands[0]._term if len(operands) > 1 else TRUTH, operands[-1]._term
    universal = operator in (Operator.ALWAYS, Operator.HISTORICALLY)
    parts = holding, negation(goal) if universal else goal
    if operator in (Operator.ALWAYS, Operator.EVENTUALLY, Operator.UNTIL):
        term = CoreFormula(Operator.UNTIL, parts, bound)
    else:
        term = _past(word, CoreFormula(Operator.SINCE, parts, bound))
    return Formula(word, operator, operands, negation(term) if universal else term, bound)


def _past(word: str, term: CoreFormula) -> CoreFormula:
    if term.future:
        raise ValueError(f"{word} looks back, and cannot hold an operator that looks ahead")
    return term


def _bound(steps: int | None, time: SupportsFloat | None) -> Bound | None:
    if steps is not None and time is not None:
        raise ValueError("give within or within_time, not both")
    if steps is not None and (type(steps) is not int or steps < 0):
        raise ValueError(f"within counts steps from 0 up, not {steps!r}; within_time counts time")
    if time is not None and (not is_number(time) or float(time) < 0):
        raise ValueError(f"within_time must be a number from 0 up, not {time!r}")
    if time is not None:
        return Bound(time, timed=True)
    return None if steps is None else Bound(steps, timed=False)
