"""Read a small, complete state graph as `graph.py` does, but without NumPy."""

from __future__ import annotations

from array import array
from ctypes import string_at

from riata.engines.common.plan import Plan
from riata.engines.compiled.native import Survey
from riata.engines.liveness.small import SmallGraph, most_edges


def _columns(rows: bytes, width: int) -> list[array[int]]:
    words = array("I", rows)
    return [words[column::width] for column in range(width)]


def read_small_graph(surveys: list[Survey], plan: Plan, initial: int) -> SmallGraph | None:
    run = surveys[0]
    width, state_width = 2 + (len(plan.step_atoms) + 31) // 32, (len(plan.state_atoms) + 31) // 32
    if not 0 < sum(it.edge_words for it in surveys) <= most_edges(len(plan.obligations)) * width:
        return None
    edges = b"".join(string_at(it.edges, 4 * it.edge_words) for it in surveys if it.edge_words)
    sources, ids, *steps = _columns(edges, width)
    order = array("I", string_at(run.order, 4 * run.numbered))
    number_of = {id: number for number, id in enumerate(order)}
    states = _columns(string_at(run.state_bits, 4 * run.explored * state_width), state_width)
    return SmallGraph(initial, states, sources.tolist(), [number_of[id] for id in ids], steps)
