"""Rewrite a formula into what it asks of a lasso's prefix, and what it asks of the loop.

TLA+ has no next-time operator, so `[]F` and `<>F` have the same value at every point of a loop.
A formula about a loop is therefore a *loop condition*: a junction of `[]p`, every step of the
loop satisfies p, and `<>p`, some step does, where p is not temporal. `WF`, `SF` and `~>` all
become small conditions. Only the prefix needs a tableau, whose nodes say what is still owed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from riata.core.diagnostics import Diagnostic, RiataError
from riata.engines.liveness.formula import (
    FALSE,
    TRUE,
    Formula,
    Kind,
    Obligation,
    all_of,
    any_of,
    combine,
    eventually,
)

MAX_CASES = 4096
"""How many cases one formula, one tableau or one loop condition may split into."""

_MAX_COMPARED = 256  # Dropping redundant cases takes quadratic time.
_REMEMBERED = 1 << 14


class TooManyCases(Exception):
    pass


@contextmanager
def within_limits(obligation: Obligation) -> Iterator[None]:
    """Blame a property for a blow-up."""
    try:
        yield
    except TooManyCases:
        message = f"checking {obligation.name} takes more than {MAX_CASES:,} temporal cases"
        note = "the temporal conjuncts of the specification count too"
        advice = (
            "use smaller sets in quantifiers around temporal formulas, "
            "or state assumptions with WF, SF or []<>, which add no cases"
        )
        raise RiataError(
            Diagnostic("temporal-limit", message, obligation.span, (note,), advice)
        ) from None


def _cases(formula: Formula, is_whole: Callable[[Formula], bool]) -> list[Formula]:
    """The disjunctive normal form, in which disjunctions that are `is_whole` stay as they are."""

    @cache
    def split(part: Formula) -> list[frozenset[Formula]]:
        if part is FALSE or (part.kind is Kind.OR and not is_whole(part)):
            return _weakest([case for option in part.parts for case in split(option)])
        if part.kind is not Kind.AND:
            return [frozenset([part])]
        factors = [split(factor) for factor in part.parts]
        found = [frozenset[Formula]().union(*[cases[0] for cases in factors if len(cases) == 1])]
        for cases in factors:
            if len(cases) != 1:
                if len(found) > 1 and len(found) * len(cases) > MAX_CASES:
                    raise TooManyCases
                found = _weakest([left | right for left in found for right in cases])
        return found

    return [all_of(case) for case in split(formula)]


def _weakest(cases: list[frozenset[Formula]]) -> list[frozenset[Formula]]:
    cases = list(dict.fromkeys(cases))
    if len(cases) > _MAX_COMPARED:
        return cases
    return [case for case in cases if not any(other < case for other in cases)]


@lru_cache(_REMEMBERED)
def on_loop(formula: Formula) -> Formula:
    """The formula without nested `[]` or `<>`, for a behaviour that only goes round a loop."""
    if not formula.temporal:
        return formula
    if formula.kind is Kind.ALWAYS:
        return ~on_loop(~formula)
    if formula.kind is not Kind.EVENTUALLY:
        return combine(formula.kind, map(on_loop, formula.parts))
    options = []
    for case in _cases(on_loop(formula.parts[0]), lambda f: not (f.temporal and f.immediate)):
        factors = case.operands(Kind.AND)
        somewhere = eventually(all_of(factor for factor in factors if not factor.temporal))
        options.append(all_of([somewhere, *(factor for factor in factors if factor.temporal)]))
    return any_of(options)


@lru_cache(_REMEMBERED)
def in_the_end(formula: Formula) -> Formula:
    """A condition that the loop of a lasso meets if the formula holds anywhere on the lasso."""
    if formula.is_atom:
        return TRUE
    if formula.universal:
        return on_loop(formula)
    if formula.kind is Kind.EVENTUALLY:
        return in_the_end(formula.parts[0])
    return combine(formula.kind, map(in_the_end, formula.parts))


def first_nodes(formula: Formula, holds: Callable[[Formula], bool]) -> list[Formula]:
    """The tableau nodes of a behaviour whose first state gives the atoms these values."""
    return _nodes(formula, holds, advance=False)


def next_nodes(node: Formula, holds: Callable[[Formula], bool]) -> list[Formula]:
    """What may be owed after a step that gives the atoms these values. Any one is enough."""
    return _nodes(node, holds, advance=True)


def _nodes(formula: Formula, holds: Callable[[Formula], bool], advance: bool) -> list[Formula]:
    @cache
    def owed(part: Formula) -> Formula:
        if part.is_atom:
            return TRUE if holds(part) else FALSE
        if part.ignores_prefix or not (advance or part.immediate):
            return part
        if part.kind is Kind.ALWAYS:
            return all_of([owed(part.parts[0]), part])
        if part.kind is Kind.EVENTUALLY:
            return any_of([owed(part.parts[0]), part])
        return combine(part.kind, map(owed, part.parts))

    return _cases(owed(formula), lambda part: part.ignores_prefix)
