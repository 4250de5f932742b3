"""Read the state graph out of the runtime's arrays."""

from __future__ import annotations

from ctypes import CDLL
from functools import partial

import numpy as np

from riata.engines.common.plan import Plan
from riata.engines.compiled.native import Survey, words_at
from riata.engines.liveness.graph import Graph, Numbers, Poll, Words


def _table(address: int, rows: int, width: int) -> Words:
    """A view of the runtime's memory, which lasts as long as the search."""
    return np.frombuffer(memoryview(words_at(address, rows * width)), np.uint32).reshape(
        rows, width
    )


def label_in_c(library: CDLL, offsets: Numbers, targets: Numbers) -> Numbers:
    size = len(offsets) - 1
    edges = [np.ascontiguousarray(each, np.int32) for each in (offsets, targets)]
    labels, *work = (np.zeros(size * width, np.int32) for width in (1, 1, 1, 3))
    library.riata_label(size, *[array.ctypes.data for array in (*edges, labels, *work)])
    return labels


def read_graph(library: CDLL, surveys: list[Survey], plan: Plan, initial: int, poll: Poll) -> Graph:
    run = surveys[0]
    width = 2 + (len(plan.step_atoms) + 31) // 32
    parts = [_table(it.edges, it.edge_words // width, width) for it in surveys if it.edge_words]
    poll(4 * run.ids + sum(3 * part.nbytes for part in parts))
    edges = parts[0]
    if len(parts) > 1:
        # Each worker's edges are sorted, and a stable sort merges such runs in linear time.
        edges = np.concatenate(parts)
        edges = edges.take(np.argsort(edges[:, 0], kind="stable"), axis=0)
    number_of = np.zeros(run.ids, np.uint32)
    number_of[_table(run.order, run.numbered, 1)[:, 0]] = np.arange(run.numbered, dtype=np.uint32)
    targets = number_of[edges[:, 1]]
    if run.explored < run.numbered:
        inside = targets < run.explored
        edges, targets = edges[inside], targets[inside]
    return Graph(
        initial=initial,
        state_bits=_table(run.state_bits, run.explored, (len(plan.state_atoms) + 31) // 32),
        sources=np.ascontiguousarray(edges[:, 0]),
        targets=targets,
        step_bits=np.ascontiguousarray(edges[:, 2:]),
        label=partial(label_in_c, library),
    )
