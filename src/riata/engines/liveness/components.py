"""The strongly connected components of a part of the graph, and what occurs in each."""

from __future__ import annotations

from dataclasses import field
from itertools import pairwise

import numpy as np

from riata.core.dataclass import dataclass
from riata.engines.liveness.formula import Formula, Kind
from riata.engines.liveness.graph import Graph, Mask, Numbers, Poll, Words, bit, evaluate
from riata.engines.liveness.tarjan import label_components

BYTES_PER_EDGE = 24
"""About the most that one operation here allocates for each edge that it is given."""


@dataclass(eq=False)
class Components:
    """Disjoint sets of edges. One loop can take all the edges of any one of them."""

    edges: Numbers
    """Ascending, and so grouped by source."""
    states: Numbers
    """The sources, ascending."""
    degrees: Numbers
    """For each of `states`, how many of `edges` leave it. It is never 0."""
    labels: Numbers
    """For each of `states`, its component."""
    count: int
    _bits: dict[tuple[Kind, bool], Words] = field(default_factory=dict)

    def per_edge(self, per_component: Mask) -> Mask:
        return np.repeat(per_component[self.labels], self.degrees)

    def select(self, chosen: Mask) -> Components:
        if chosen.all():
            return self
        kept = chosen[self.labels]
        edges = self.edges[np.repeat(kept, self.degrees)]
        return _labelled(edges, self.states[kept], self.degrees[kept], self.labels[kept])

    def around(self, state: int) -> Components | None:
        """The component that has a state."""
        place = np.searchsorted(self.states, state)
        if place == len(self.states) or self.states[place] != state:
            return None
        return self.select(np.arange(self.count) == self.labels[place])

    def holds(self, graph: Graph, predicate: Formula) -> Mask:
        """As `Graph.holds` on `edges`, but reading each state once."""

        def atom_values(atom: Formula) -> Mask:
            if atom.kind is Kind.STEP:
                return bit(graph.step_bits, atom, self.edges)
            return bit(graph.state_bits, atom, self.states).repeat(self.degrees)

        return evaluate(predicate, len(self.edges), atom_values)

    def occurs(self, graph: Graph, predicate: Formula) -> Mask:
        """For each component, whether one of its edges satisfies the predicate."""
        if predicate.is_atom:
            return bit(self._summary(graph, predicate.kind, predicate.positive), predicate)
        found = np.zeros(self.count, np.bool_)
        if predicate.kind is Kind.OR:
            for part in predicate.parts:
                found |= self.occurs(graph, part)
        else:
            holds = self.holds(graph, predicate)
            found[self.labels[np.logical_or.reduceat(holds, starts(self.degrees))]] = True
        return found

    def _summary(self, graph: Graph, kind: Kind, union: bool) -> Words:
        """The union or the intersection of each component's bits: 32 atoms in one pass."""
        if (kind, union) not in self._bits:
            join = np.bitwise_or if union else np.bitwise_and
            words = graph.state_bits if kind is Kind.STATE else graph.step_bits
            summary = np.empty((words.shape[1], self.count), np.uint32)
            for column, total in zip(words.T, summary, strict=True):
                if kind is Kind.STATE:
                    per_state = column[self.states]
                else:
                    per_state = join.reduceat(column[self.edges], starts(self.degrees))
                total[self.labels] = per_state
                differs = total[self.labels] != per_state  # `at` is slow, so give it little.
                join.at(total, self.labels[differs], per_state[differs])
            self._bits[kind, union] = summary.T
        return self._bits[kind, union]


def starts(degrees: Numbers) -> Numbers:
    """Where each state's edges begin."""
    return np.cumsum(degrees, dtype=np.int32) - degrees


def _labelled(edges: Numbers, states: Numbers, degrees: Numbers, labels: Numbers) -> Components:
    """Number the components that are left from 0."""
    used = np.zeros(int(labels.max(initial=0)) + 1, np.bool_)
    used[labels] = True
    ranks = np.cumsum(used, dtype=np.int32)
    return Components(edges, states, degrees, ranks[labels] - 1, int(ranks[-1]))


def decompose(graph: Graph, poll: Poll) -> Components:
    poll(BYTES_PER_EDGE * (len(graph.targets) + graph.states))
    edges = np.arange(len(graph.targets), dtype=np.int32)
    states = np.arange(graph.states, dtype=np.int32)
    degrees = np.diff(graph.offsets).astype(np.int32)
    return _decompose(graph, edges, states, degrees, graph.targets.view(np.int32), poll)


def decompose_part(graph: Graph, within: Components, kept: Mask, poll: Poll) -> Components:
    """The components that remain when only some of the edges are kept."""
    poll(BYTES_PER_EDGE * (len(within.edges) + len(within.states)))
    edges, degrees, alive = _thin(within.edges, within.degrees, kept)
    states = within.states[alive]
    # States with no edge left are on no cycle. One dead end stands for them all.
    places = np.full(graph.states, len(states), np.int32)
    places[states] = np.arange(len(states), dtype=np.int32)
    return _decompose(graph, edges, states, degrees, places[graph.targets[edges]], poll)


def _decompose(
    graph: Graph, edges: Numbers, states: Numbers, degrees: Numbers, targets: Numbers, poll: Poll
) -> Components:
    """`targets` are places in `states`."""
    poll(0)
    labels = _label(graph, degrees, targets)
    poll(0)
    edges, degrees, alive = _thin(edges, degrees, labels[targets] == labels[:-1].repeat(degrees))
    return _labelled(edges, states[alive], degrees, labels[:-1][alive])


def _thin(edges: Numbers, degrees: Numbers, kept: Mask) -> tuple[Numbers, Numbers, Mask]:
    """The kept edges, the degrees of the states that still have some, and which those are."""
    left = np.add.reduceat(kept, starts(degrees), dtype=np.int32)
    alive = left > 0
    return edges[kept], left[alive], alive


def _label(graph: Graph, degrees: Numbers, targets: Numbers) -> Numbers:
    """A component for each state, and for the dead end that follows them."""
    size = len(degrees) + 1
    if (targets >= np.arange(size - 1, dtype=np.int32).repeat(degrees)).all():
        return np.arange(size, dtype=np.int32)  # A cycle would need an edge that goes back.
    offsets = np.zeros(size + 1, np.int32)
    np.cumsum(np.append(degrees, 0), out=offsets[1:])
    return (graph.label or label_in_python)(offsets, targets)


def label_in_python(offsets: Numbers, targets: Numbers) -> Numbers:
    heads = targets.tolist()
    successors = dict(enumerate(heads[first:end] for first, end in pairwise(offsets.tolist())))
    return np.array(list(label_components(successors).values()), np.int32)
