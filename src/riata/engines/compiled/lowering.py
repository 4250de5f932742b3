"""The lowered form of a model: the list of pieces that become functions in C, and its passes.

Each piece is recorded, and afterwards looked up, by itself (see `csrc/recording.c`).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from riata.core.dataclass import dataclass
from riata.core.ir import (
    Analysis,
    Call,
    Expr,
    Let,
    Level,
    Op,
    Record,
    Var,
    Variable,
    enclose,
    operands_of,
    reachable,
)
from riata.engines.common.job import Formula, Group, Job
from riata.semantics.library import OPERATORS

_OF_EVERY_STATE = (Group.INVARIANT, Group.CONSTRAINT)
_MOST_CONJUNCTS = 256


class Piece(NamedTuple):
    formula: Formula
    """What it is, or is a conjunct of."""
    expr: Expr
    after: frozenset[Variable] | None = None
    """If set, it is as true as it was unless a step changes one of these."""


@dataclass(frozen=True)
class Lowered:
    pieces: tuple[Piece, ...]
    """In the order of their groups."""
    columns: frozenset[Variable]
    """The variables that tell states apart, with the value of the view's piece if there is one."""
    growing: frozenset[Variable] = frozenset()
    """The variables that are functions whose domain may grow."""


def as_written(job: Job) -> Lowered:
    pieces = tuple(Piece(formula, formula.expr) for formula in job.formulas)
    return Lowered(pieces, frozenset(() if job.model.view else job.model.variables))


def split_conjuncts(lowered: Lowered, job: Job) -> Lowered:
    """Each conjunct of an invariant or a constraint reads less than the whole."""
    analysis, pieces = job.evaluator.analysis, list[Piece]()
    for piece in lowered.pieces:
        is_split = piece.formula.group in _OF_EVERY_STATE and not analysis[piece.expr].effect
        conjuncts = _conjuncts(piece.expr, analysis) if is_split else [piece.expr]
        pieces += [piece._replace(expr=conjunct) for conjunct in conjuncts]
    return replace(lowered, pieces=tuple(pieces))


def skip_unchanged(lowered: Lowered, job: Job) -> Lowered:
    """A state is explored only if it passed, unless the search is for several failures."""

    def narrowed(piece: Piece) -> Piece:
        facts, group = job.evaluator.analysis[piece.expr], piece.formula.group
        is_known = group in (Group.CONSTRAINT, Group.TRIGGER) or (
            group is Group.INVARIANT and job.options.max_errors == 1
        )
        return piece._replace(after=facts.reads) if is_known and not facts.effect else piece

    return replace(lowered, pieces=tuple(map(narrowed, lowered.pieces)))


def trust_next(lowered: Lowered, job: Job) -> Lowered:
    """Every step of the search is one of `Next`, so fairness to that asks only for a change."""

    def shortened(piece: Piece) -> Piece:
        sides = operands_of(piece.expr, "<<A>>_v") if piece.formula.group is Group.STEP_ATOM else ()
        if not sides or job.evaluator.analysis[piece.expr].effect:
            return piece
        if not job.model.next or _body(sides[0]) is not _body(job.model.next):
            return piece
        same = Op(piece.expr.span, OPERATORS["UNCHANGED"], (sides[1],))
        return piece._replace(expr=Op(piece.expr.span, OPERATORS["~"], (same,)))

    return replace(lowered, pieces=tuple(map(shortened, lowered.pieces)))


def view_as_columns(lowered: Lowered, job: Job) -> Lowered:
    """The variables that a view lists are compared where they are, so no tuple is built."""
    columns, pieces = set(lowered.columns), list[Piece]()
    for piece in lowered.pieces:
        if piece.formula.group is not Group.VIEW:
            pieces.append(piece)
            continue
        parts = list(_components(piece.expr, job.evaluator.analysis))
        columns |= {part.variable for part in parts if isinstance(part, Var)}
        if rest := tuple(part for part in parts if not isinstance(part, Var)):
            pieces.append(piece._replace(expr=Op(piece.expr.span, OPERATORS["<<,>>"], rest)))
    return replace(lowered, pieces=tuple(pieces), columns=frozenset(columns))


def find_growing(lowered: Lowered, job: Job) -> Lowered:
    """`f @@ g` adds keys to `f`, so its first domain says little about its shape."""
    exprs = reachable(
        *[piece.expr for piece in lowered.pieces if piece.formula.group is Group.NEXT]
    )
    firsts = [operands[0] for expr in exprs if (operands := operands_of(expr, "@@"))]
    return replace(lowered, growing=frozenset(it.variable for it in firsts if isinstance(it, Var)))


PASSES = (split_conjuncts, skip_unchanged, trust_next, view_as_columns, find_growing)


def lower(job: Job) -> Lowered:
    lowered = as_written(job)
    for each in PASSES:
        lowered = each(lowered, job)
    return lowered


def faults(lowered: Lowered, job: Job) -> Iterator[str]:
    """What no pass may leave behind."""
    numbers = [piece.formula.number for piece in lowered.pieces]
    if numbers != sorted(numbers):
        yield "the pieces are out of order"
    for formula in job.formulas:
        if formula.number not in numbers and formula.group is not Group.VIEW:
            yield f"{formula.name} has no piece"
    for piece in lowered.pieces:
        facts = job.evaluator.analysis[piece.expr]
        if facts.free:
            yield f"a piece of {piece.formula.name} is not closed"
        if piece.after is not None and (facts.reads - piece.after or facts.level > Level.STATE):
            yield f"a piece of {piece.formula.name} would be skipped when it may have changed"


def _body(expr: Expr) -> Expr:
    """Of a definition without parameters."""
    return expr.definition.body if isinstance(expr, Call) and not expr.args else expr


def _conjuncts(expr: Expr, analysis: Analysis) -> list[Expr]:
    parts = [expr]
    if analysis[expr].level is Level.CONSTANT:
        return parts
    if isinstance(expr, Op) and expr.operator.name == "/\\":
        parts = [part for arg in expr.args for part in _conjuncts(arg, analysis)]
    elif isinstance(expr, Let):
        parts = [enclose(part, expr) for part in _conjuncts(expr.body, analysis)]
    elif isinstance(expr, Call) and not analysis.is_recursive(expr.definition):
        parts = [enclose(part, expr) for part in _conjuncts(expr.definition.body, analysis)]
    return parts if 1 < len(parts) <= _MOST_CONJUNCTS else [expr]


def _components(expr: Expr, analysis: Analysis) -> Iterator[Expr]:
    if isinstance(expr, Call) and not expr.args and not analysis.is_recursive(expr.definition):
        yield from _components(expr.definition.body, analysis)
    elif isinstance(expr, Op) and expr.operator.name == "<<,>>":
        for arg in expr.args:
            yield from _components(arg, analysis)
    elif isinstance(expr, Record) and not expr.is_set:
        for value in expr.values:
            yield from _components(value, analysis)
    else:
        yield expr
