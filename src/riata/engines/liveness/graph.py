"""The state graph as an engine hands it over: flat arrays, with a bit for each atom."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from riata.engines.liveness.formula import Formula, Kind

if TYPE_CHECKING:
    from riata.engines.liveness.components import Components

Words: TypeAlias = NDArray[np.uint32]
Numbers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

Poll: TypeAlias = Callable[[int], None]
"""Takes the number of bytes about to be allocated, or 0. It raises to end the analysis."""


@dataclass(eq=False)
class Graph:
    """Every state has an edge to itself, for stuttering. Edges may be parallel.

    The arrays are only read, and must not change while the graph is in use.
    """

    initial: int
    """The states below this number are the initial ones."""
    state_bits: Words
    """A row for each state. Atom i is bit `i % 32` of word `i // 32`."""
    sources: Words
    """In ascending order."""
    targets: Words
    step_bits: Words
    """A row for each edge."""
    label: Callable[[Numbers, Numbers], Numbers] | None = None
    """The engine's own, faster `components.label_in_python`."""
    cycles: dict[Formula, list[Components]] = field(default_factory=dict, init=False, repr=False)
    """For each fairness condition met so far, where its cycles are. Obligations share this."""

    @property
    def states(self) -> int:
        return len(self.state_bits)

    @cached_property
    def offsets(self) -> Numbers:
        """The edges from state s are those from `offsets[s]` up to `offsets[s + 1]`."""
        return np.searchsorted(self.sources, np.arange(self.states + 1, dtype=np.uint32))

    def starting_at(self, first: int, initial: int) -> Graph:
        """The states from `first` on, numbered from 0. No edge may touch an earlier one."""
        sources, targets = self.sources - np.uint32(first), self.targets - np.uint32(first)
        return Graph(initial, self.state_bits[first:], sources, targets, self.step_bits, self.label)

    def edges_from(self, states: Numbers) -> Numbers:
        first = self.offsets[states]
        degrees = self.offsets[states + 1] - first
        edges = np.repeat(first - (np.cumsum(degrees) - degrees), degrees)
        edges += np.arange(len(edges))
        return edges

    def holds(self, predicate: Formula, edges: Numbers) -> Mask:
        """The value on each edge of a formula that is not temporal. State atoms ask the source."""

        def atom_values(atom: Formula) -> Mask:
            if atom.kind is Kind.STEP:
                return bit(self.step_bits, atom, edges)
            return bit(self.state_bits, atom, self.sources[edges])

        return evaluate(predicate, len(edges), atom_values)


def evaluate(formula: Formula, size: int, leaf_values: Callable[[Formula], Mask]) -> Mask:
    """The values of nested junctions, from those of whatever else is in them."""
    if formula.kind not in (Kind.AND, Kind.OR):
        return leaf_values(formula)
    conjunction = formula.kind is Kind.AND
    result = np.full(size, conjunction)
    join = np.logical_and if conjunction else np.logical_or
    for part in formula.parts:
        join(result, evaluate(part, size, leaf_values), out=result)
    return result


def bit(words: Words, atom: Formula, rows: Numbers | slice = slice(None)) -> Mask:
    """The value in each row of an atom, or of its negation."""
    masked = words[:, atom.index // 32][rows] & np.uint32(1 << atom.index % 32)
    result: Mask = masked != 0 if atom.positive else masked == 0
    return result
