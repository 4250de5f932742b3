"""Build a short loop inside a component that meets a loop condition.

The shortest one is NP-hard to find. This walks to the nearest edge that the condition still
misses until none is missing, returns to the start, and then drops every detour that it can.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from riata.engines.liveness.components import Components
from riata.engines.liveness.formula import Formula, Kind, any_of, subformulas
from riata.engines.liveness.graph import Graph, Mask, Numbers, Poll

_MAX_BATCH = 1 << 16


def short_loop(
    graph: Graph, component: Components, condition: Formula, start: int, poll: Poll
) -> list[int]:
    """The edges of a loop from `start`. The component as a whole must meet the condition."""
    paths, tally = _Paths(graph, component, poll), _Tally(graph, condition)
    walk: list[int] = []
    at = start
    counts = tally.rows(walk).sum(axis=0)
    while True:
        if missing := tally.missing(counts):
            goal = any_of(missing)
            more = paths.nearest(at, lambda edges: graph.holds(goal, edges))  # noqa: B023
        elif at != start or not walk:
            more = paths.nearest(at, lambda edges: graph.targets[edges] == start)
        else:
            break
        walk += more
        counts += tally.rows(more).sum(axis=0)
        at = int(graph.targets[walk[-1]])
    while len(shorter := _without_detours(graph, walk, tally, poll)) < len(walk):
        walk = shorter
    return walk


class _Tally:
    """Judges a loop by how many of its edges meet each `<>p`, and break each `[]p`."""

    def __init__(self, graph: Graph, condition: Formula) -> None:
        self._graph, self._condition = graph, condition
        self._columns = {leaf: column for column, leaf in enumerate(_leaves(condition))}

    def rows(self, edges: list[int]) -> Mask:
        numbers = np.array(edges, np.int64)
        rows = np.empty((len(edges), len(self._columns)), np.bool_)
        for leaf, column in self._columns.items():
            counted = leaf.parts[0] if leaf.kind is Kind.EVENTUALLY else ~leaf.parts[0]
            rows[:, column] = self._graph.holds(counted, numbers)
        return rows

    def accepts(self, counts: Numbers) -> bool:
        return self._holds(self._condition, counts)

    def missing(self, counts: Numbers) -> list[Formula]:
        """The p of each `<>p` that is false in a conjunct that is false."""
        return [
            leaf.parts[0]
            for conjunct in self._condition.operands(Kind.AND)
            if not self._holds(conjunct, counts)
            for leaf in _leaves(conjunct)
            if leaf.kind is Kind.EVENTUALLY and not self._holds(leaf, counts)
        ]

    def _holds(self, formula: Formula, counts: Numbers) -> bool:
        if formula in self._columns:
            return bool(counts[self._columns[formula]]) == (formula.kind is Kind.EVENTUALLY)
        join = all if formula.kind is Kind.AND else any
        return join(self._holds(part, counts) for part in formula.parts)


def _leaves(condition: Formula) -> list[Formula]:
    parts = subformulas(condition, lambda part: part.kind < Kind.ALWAYS)
    return [part for part in parts if part.kind >= Kind.ALWAYS]


class _Paths:
    """Shortest paths inside a component. Most are short, so nothing is computed ahead."""

    def __init__(self, graph: Graph, component: Components, poll: Poll) -> None:
        self._graph, self._poll = graph, poll
        poll(len(graph.targets) + 48 * graph.states)
        self._inside = np.zeros(len(graph.targets), np.bool_)
        self._inside[component.edges] = True

    def nearest(self, start: int, is_goal: Callable[[Numbers], Mask]) -> list[int]:
        """A shortest path that ends with a goal edge."""
        via = np.full(self._graph.states, -1, np.int32)
        edges, size = self._outwards(start, via), 16
        while len(batch := np.fromiter(islice(edges, size), np.int64)):
            self._poll(0)
            if len(goals := batch[is_goal(batch)]):
                path = [int(goals[0])]
                while (state := self._graph.sources[path[-1]]) != start:
                    path.append(int(via[state]))
                return path[::-1]
            size = min(2 * size, _MAX_BATCH)
        raise AssertionError("the component does not meet its condition")

    def _outwards(self, start: int, reached_by: Numbers) -> Iterator[int]:
        """Edges, nearest first. A state's loops come first, as they commit to no direction."""
        offsets, targets = self._graph.offsets.data, self._graph.targets.data
        inside, via = self._inside.data, reached_by.data
        queue = deque([start])
        while queue:
            state = queue.popleft()
            onward = []
            for edge in range(offsets[state], offsets[state + 1]):
                if inside[edge]:
                    target = targets[edge]
                    if target == state:
                        yield edge
                        continue
                    onward.append(edge)
                    if via[target] < 0 and target != start:
                        via[target] = edge
                        queue.append(target)
            yield from onward


def _without_detours(graph: Graph, walk: list[int], tally: _Tally, poll: Poll) -> list[int]:
    """Drop stretches that end where they began, stuttering steps too, if the rest is enough."""
    rows = tally.rows(walk)
    poll(8 * rows.size)
    counts, length = rows.sum(axis=0), len(walk)
    before = np.zeros((len(walk) + 1, rows.shape[1]), np.int64)  # The counts of each `kept[:i]`.
    kept: list[int] = []
    visits: dict[int, list[int]] = {}
    for edge, row in zip(walk, rows, strict=True):
        visits.setdefault(int(graph.sources[edge]), []).append(len(kept))
        before[len(kept) + 1] = before[len(kept)] + row
        kept.append(edge)
        for visit in visits.get(int(graph.targets[edge]), ()):
            poll(0)
            rest = counts - (before[len(kept)] - before[visit])
            if len(kept) - visit < length and tally.accepts(rest):
                counts, length = rest, length - (len(kept) - visit)
                while len(kept) > visit:
                    visits[int(graph.sources[kept.pop()])].pop()
                break
    return kept
