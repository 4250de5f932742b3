"""A formula's values at every step, opened as far as a view can usefully show."""

from __future__ import annotations

from collections import deque
from itertools import islice

from riata.core.explanations import Operator, Part, Subformula
from riata.core.ir import Enabled, Level
from riata.explaining.tla.behaviour import NO_VALUE
from riata.explaining.tla.places import Places
from riata.explaining.tla.reads import reads
from riata.explaining.tla.source import cut
from riata.explaining.tla.terms import Term

_CELLS = 1_500
_FEWEST_TERMS, _MOST_TERMS = 8, 150
_MOST_TEMPORAL_OPERANDS = 64
_MARKS = {True: "T", False: "F", None: "?"}


def tree(root: Term, failing: set[Term], places: Places) -> Subformula:
    """The `failing` terms are opened first. One that stays closed is shown as an atom."""
    steps = range(root.behaviour.last + 1)
    room = min(max(_CELLS // len(steps), _FEWEST_TERMS), _MOST_TERMS)
    opened: dict[Term, list[Term]] = {}
    pending = deque([root])
    while pending:
        term = pending.popleft()
        is_temporal = term.level is Level.TEMPORAL
        most = max(room, _MOST_TEMPORAL_OPERANDS * is_temporal * (room > -_MOST_TERMS), 0)
        if (operands := _operands(term, most)) is not None:
            opened[term] = operands
            room -= len(operands)
            pending.extend(each for each in operands if each not in failing)
            pending.extendleft(each for each in operands if each in failing)

    def build(term: Term) -> Subformula:
        values = "".join(_MARKS[term.value(step)] for step in steps)
        parts: tuple[tuple[Part, ...], ...] = ()
        if term not in opened and Level.CONSTANT < term.level < Level.TEMPORAL:
            parts = tuple(_parts(term, step, places) for step in steps)
        return Subformula(
            term.operator if term in opened else Operator.ATOM,
            cut(term.text, 200),
            values,
            tuple(build(operand) for operand in opened.get(term, ())),
            reads=parts,
            bindings=term.bound,
            span=term.expr.span,
        )

    return build(root)


def _operands(term: Term, most: int) -> list[Term] | None:
    """`None` unless they are few, and the same at every step."""
    if term.operator is Operator.ATOM or term.varying or isinstance(term.expr, Enabled):
        return None
    try:
        operands = list(islice(term.operands(0), most + 1))
    except NO_VALUE:
        return None
    return operands if 0 < len(operands) <= most else None


def _parts(term: Term, step: int, places: Places) -> tuple[Part, ...]:
    if term.value(step) is None:
        return ()
    return tuple(dict.fromkeys(map(places.part, reads(term.behaviour, term.site(step)))))
