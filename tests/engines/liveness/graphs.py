"""Small graphs written by hand, and checks that a lasso is what it claims to be."""

from array import array

import numpy as np

from riata.engines.liveness.graph import Graph
from riata.engines.liveness.search import find_lasso
from riata.engines.liveness.small import SmallGraph


def words(rows, atoms):
    """Pack sets of true atoms."""
    packed = np.zeros((len(rows), -(-atoms // 32)), np.uint32)
    for row, true in zip(packed, rows, strict=True):
        for atom in true:
            row[atom // 32] |= np.uint32(1 << atom % 32)
    return packed


def graph_of(states, edges, initial=1, atoms=3):
    """`states` are sets of true atoms; `edges` are (source, target, *true atoms).

    A state without an edge to itself gets one on which no atom is true.
    """
    stutters = [(s, s) for s in range(len(states)) if all(e[:2] != (s, s) for e in edges)]
    edges = sorted([*edges, *stutters], key=lambda edge: edge[0])
    return Graph(
        initial,
        words(states, atoms),
        np.array([edge[0] for edge in edges], np.uint32),
        np.array([edge[1] for edge in edges], np.uint32),
        words([edge[2:] for edge in edges], atoms),
    )


def small_graph(graph):
    states, steps = (
        [array("I", it) for it in bits.T] for bits in (graph.state_bits, graph.step_bits)
    )
    return SmallGraph(graph.initial, states, graph.sources.tolist(), graph.targets.tolist(), steps)


def is_set(bits, row, atom):
    return bool(int(bits[row, atom // 32]) >> atom % 32 & 1)


def checked_lasso(graph, obligation):
    """The search's answer, once it has been seen to be a path that breaks the obligation."""
    lasso = find_lasso(graph, obligation, lambda size: None)
    if lasso:
        assert small_graph(graph).breaks(obligation) is not False
        assert lasso.states[0] < graph.initial
        assert graph.sources[lasso.edges].tolist() == lasso.states
        assert graph.targets[lasso.edges].tolist() == [*lasso.states[1:], lasso.states[lasso.loop]]
        assert obligation.violated_by(
            len(lasso.states),
            lasso.loop,
            lambda atom, at: is_set(graph.state_bits, lasso.states[at], atom),
            lambda atom, at: is_set(graph.step_bits, lasso.edges[at], atom),
        )
    return lasso
