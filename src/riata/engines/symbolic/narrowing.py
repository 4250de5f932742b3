"""Keep the unions of a state small, and tell the solver what they mean."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from riata.core.values import FALSE
from riata.engines.symbolic.solver import Solver
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    Sym,
    Table,
    Union,
    cases,
    mapping_of,
    table,
    union,
)
from riata.engines.symbolic.terms import Guard, both, exactly_one
from riata.semantics.evaluate.scope import PartialState

_FEW = 6
"""So few alternatives cost less than a query about them, and the solver soon learns that they
exclude each other."""


def narrowed(
    solver: Solver, facts: Sequence[Guard], allowed: Guard, before: PartialState, next: PartialState
) -> PartialState:
    """The next state without the new alternatives that the step's guards rule out.

    After `x > 0 /\\ x' = x - 1` the least value of `x` would otherwise sink with every step.
    """
    new = [guard for old, value in zip(before, next, strict=True) for guard in _new(old, value)]
    never = solver.glance(facts, [both(allowed, guard) for guard in new]).impossible
    dropped = {guard for guard in new if both(allowed, guard) in never}
    return tuple([_without(value, dropped) for value in next]) if dropped else next


def _new(old: Sym, value: Sym) -> Iterator[Guard]:
    if value is old:
        return
    if type(value) is Union and len(value.guards) > _FEW:
        known = {option for _, option in cases(old)}
        yield from (g for n, g in value.guards.items() if type(n) is int and n not in known)
    elif type(value) is Table:
        parts = mapping_of(old) if type(old) in FUNCTIONS else {}
        for key, part in value.mapping.items():
            yield from _new(parts.get(key), part)


def _without(value: Sym, dropped: set[Guard]) -> Sym:
    if type(value) is Union and not dropped.isdisjoint(value.guards.values()):
        return union([(FALSE if guard in dropped else guard, part) for guard, part in cases(value)])
    if type(value) is Table:
        parts = {key: _without(part, dropped) for key, part in value.mapping.items()}
        return value if parts == value.mapping else table(parts)
    return value


def exclusions(values: Sequence[Sym]) -> Iterator[Guard]:
    """That each union has exactly one value. It follows, but the solver would have to learn it."""
    for value in values:
        if type(value) is Union and len(value.guards) > _FEW:
            yield exactly_one(value.guards.values())
        elif type(value) is Table:
            yield from exclusions(list(value.mapping.values()))
