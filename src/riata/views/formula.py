"""An explanation's formula as rows, each with the steps at which it is a cause."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.explanations import Bindings, Explanation, Operator, Subformula
from riata.core.values import brief

_BINDING_WIDTH = 60


class Row(NamedTuple):
    formula: Subformula
    depth: int
    parent: int | None
    """The index of the row of which this is an operand."""
    causes: frozenset[int]
    blamed: bool
    """Whether this row, or one beneath it, is a cause."""


def formula_rows(explanation: Explanation) -> list[Row]:
    """Each subformula, followed by its operands."""
    groups: dict[tuple[str, Span | None, Bindings], list[int]] = defaultdict(list)
    for cause in explanation.causes:
        groups[cause.atom, cause.span, cause.bindings].append(cause.step)
    rows: list[Row] = []

    def add(formula: Subformula, depth: int, parent: int | None, outer: Bindings) -> bool:
        bound = dict((*outer, *formula.bindings))
        steps = frozenset(
            step
            for (atom, span, bindings), found in groups.items()
            if _stands_for(formula, atom, span)
            and all(bound.get(name, value) == value for name, value in bindings)
            for step in found
        )
        row, index = Row(formula, depth, parent, steps, bool(steps)), len(rows)
        rows.append(row)
        beneath = [add(one, depth + 1, index, tuple(bound.items())) for one in formula.operands]
        if any(beneath):
            rows[index] = row._replace(blamed=True)
        return rows[index].blamed

    if explanation.tree:
        add(explanation.tree, 0, None, ())
    return rows


def _stands_for(formula: Subformula, atom: str, span: Span | None) -> bool:
    """A row stands for every atom in it if it is not opened, as a quantifier may not be."""
    if formula.operator is not Operator.ATOM:
        return False
    own = formula.span
    within = own and span and own.source is span.source and own.start <= span.start < own.end
    return bool(within) or formula.text == atom


def formula_variables(explanation: Explanation, rows: list[Row]) -> list[str]:
    """The variables that the causes read, then the others that the formula reads."""
    blamed = [read.part.variable for cause in explanation.causes for read in cause.reads]
    # Most atoms repeat one tuple of parts at every step, and hashing each would be slow.
    distinct = {id(parts): parts for row in rows for parts in row.formula.reads}
    read = [part.variable for parts in distinct.values() for part in parts]
    return list(dict.fromkeys(blamed + read))


def bindings_text(bindings: Bindings) -> str:
    return ", ".join(f"{name} = {brief(value, _BINDING_WIDTH)}" for name, value in bindings)
