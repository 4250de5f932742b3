"""Search the product of the graph and a tableau for the nearest place where a loop can start.

The product is never built. It is explored breadth first, with one array of states for each
tableau node, and nodes are made only for the values that the atoms take in this graph.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from riata.core.dataclass import dataclass
from riata.engines.liveness.formula import Formula, Kind, subformulas
from riata.engines.liveness.graph import Graph, Mask, Numbers, Poll, bit
from riata.engines.liveness.normal import MAX_CASES, TooManyCases, first_nodes, next_nodes

_UNSEEN, _START = 0, -1
_BATCH = 1 << 15  # States expanded at once. It bounds the memory used, and the time between polls.
_MAX_CODES = 1 << 20

Frontier: TypeAlias = dict[Formula, list[Numbers]]


@dataclass(frozen=True)
class Prefix:
    edges: list[int]
    end: int
    owed: Formula
    """What a loop from `end` must still satisfy."""


class _Letters:
    """Numbers the states, or the edges if need be, by the values that they give some atoms."""

    def __init__(self, graph: Graph, formula: Formula, poll: Poll) -> None:
        self._graph = graph
        parts = subformulas(formula, lambda part: not part.ignores_prefix)
        atoms = list(dict.fromkeys(p if p.positive else ~p for p in parts if p.is_atom))
        self.of_edges = any(atom.kind is Kind.STEP for atom in atoms)
        size = len(graph.sources) if self.of_edges else graph.states
        poll(16 * size)
        self.codes: Numbers = np.zeros(size, np.uint32)
        self.count = 1
        for atom in atoms:
            poll(0)
            if atom.kind is Kind.STEP:
                values = bit(graph.step_bits, atom)
            else:
                values = bit(graph.state_bits, atom)
                values = values[graph.sources] if self.of_edges else values
            self.codes *= 2
            self.codes += values
            self.count *= 2
            if self.count > _MAX_CODES:
                self._renumber()
        self._renumber()
        self._examples = np.empty(self.count, np.int32)
        self._examples[self.codes] = np.arange(size, dtype=np.int32)

    def _renumber(self) -> None:
        used = np.zeros(self.count, np.bool_)
        used[self.codes] = True
        ranks = np.cumsum(used, dtype=np.uint32)
        self.codes, self.count = ranks[self.codes] - 1, int(ranks[-1])

    def meaning(self, letter: int) -> Callable[[Formula], bool]:
        graph, example = self._graph, self._examples[letter]
        state = graph.state_bits[graph.sources[example] if self.of_edges else example]

        def holds(atom: Formula) -> bool:
            words = state if atom.kind is Kind.STATE else graph.step_bits[example]
            return bool(int(words[atom.index // 32]) >> atom.index % 32 & 1) == atom.positive

        return holds


class _Layer:
    """The part of the product at one tableau node."""

    def __init__(self, number: int, states: int, goals: Mask) -> None:
        self.number, self.goals = number, goals
        self.before = np.zeros(states, np.int16)
        """For each state, the number of the layer that it was reached from."""
        self.via = np.empty(states, np.int32)


class Product:
    """`goals(node)` marks the states at which a loop can pay what the node owes."""

    def __init__(
        self, graph: Graph, formula: Formula, goals: Callable[[Formula], Mask], poll: Poll
    ) -> None:
        self._graph, self._formula, self._goals, self._poll = graph, formula, goals, poll
        self._letters = _Letters(graph, formula, poll)
        self._moves: dict[Formula, tuple[Mask, dict[Formula, Mask]]] = {}
        self._layers: dict[Formula, _Layer] = {}

    def shortest_prefix(self) -> Prefix | None:
        graph, letters = self._graph, self._letters
        initial = np.arange(min(graph.initial, graph.states))
        codes = letters.codes[graph.offsets[initial] if letters.of_edges else initial]
        if not self._formula.immediate:
            codes = np.zeros_like(codes)
        roots: Frontier = {}
        for letter in np.flatnonzero(np.bincount(codes)).tolist():
            self._poll(0)
            for node in first_nodes(self._formula, letters.meaning(letter)):
                roots.setdefault(node, []).append(initial[codes == letter])
        # A node that can wait, as that of `~(P ~> Q)` does, goes with every reachable state.
        # To start from all of them saves a walk over the graph, unless there is a lasso.
        waiting = [node for node in roots if node.eventual and not node.ignores_prefix]
        everywhere: Frontier = {node: [np.arange(graph.states)] for node in waiting}
        if waiting and not self._search(roots | everywhere):
            return None
        return self._search(roots)

    def _search(self, frontier: Frontier) -> Prefix | None:
        for layer in self._layers.values():
            layer.before[:] = _UNSEEN
        for node, parts in frontier.items():
            for states in parts:
                self._layer(node).before[states] = _START
        full = {node for node in frontier if self._layers[node].before.all()}
        while frontier:
            level = {node: np.concatenate(parts) for node, parts in frontier.items()}
            for node, states in level.items():
                if len(reached := states[self._layers[node].goals[states]]):
                    return self._trace(node, int(reached.min()))
            frontier = {}
            for node, states in level.items():
                for start in range(0, len(states), _BATCH):
                    self._poll(0)
                    for successor, edges in self._steps(node, states[start : start + _BATCH], full):
                        if len(fresh := self._enter(node, successor, edges)):
                            frontier.setdefault(successor, []).append(fresh)
        return None

    def _layer(self, node: Formula) -> _Layer:
        if node not in self._layers:
            if len(self._layers) == MAX_CASES:
                raise TooManyCases
            self._poll(7 * self._graph.states)
            number = len(self._layers) + 1
            self._layers[node] = _Layer(number, self._graph.states, self._goals(node))
        return self._layers[node]

    def _steps(
        self, node: Formula, states: Numbers, full: set[Formula]
    ) -> Iterator[tuple[Formula, Numbers]]:
        """Each next node but those that are `full`, with the edges that lead to it."""
        graph, letters = self._graph, self._letters
        rows = graph.edges_from(states) if letters.of_edges else states
        codes = letters.codes[rows]
        for successor, allowed in self._transitions(node, codes).items():
            if successor not in full and len(chosen := rows[allowed[codes]]):
                yield successor, chosen if letters.of_edges else graph.edges_from(chosen)

    def _transitions(self, node: Formula, codes: Numbers) -> dict[Formula, Mask]:
        """For each next node, the letters that lead to it. It covers at least `codes`."""
        count = self._letters.count
        if node not in self._moves:
            self._moves[node] = np.ones(count, np.bool_), {}
        unknown, moves = self._moves[node]
        if len(new := codes[unknown[codes]]):
            for letter in np.flatnonzero(np.bincount(new)).tolist():
                unknown[letter] = False
                self._poll(0)
                for successor in next_nodes(node, self._letters.meaning(letter)):
                    if successor not in moves:
                        self._poll(count)
                        moves[successor] = np.zeros(count, np.bool_)
                    moves[successor][letter] = True
        return moves

    def _enter(self, node: Formula, successor: Formula, edges: Numbers) -> Numbers:
        """Take edges into a layer, and return the states that are new there."""
        layer = self._layer(successor)
        targets = self._graph.targets[edges]
        unseen = layer.before[targets] == _UNSEEN
        edges, targets = edges[unseen], targets[unseen]
        layer.via[targets[::-1]] = edges[::-1]  # The last assignment stays, so the first edge.
        fresh: Numbers = targets[layer.via[targets] == edges]
        layer.before[fresh] = self._layers[node].number
        return fresh

    def _trace(self, node: Formula, end: int) -> Prefix:
        layers = list(self._layers.values())
        layer, state, edges = self._layers[node], end, []
        while (before := int(layer.before[state])) != _START:
            edges.append(int(layer.via[state]))
            layer, state = layers[before - 1], int(self._graph.sources[edges[-1]])
        return Prefix(edges[::-1], end, node)
