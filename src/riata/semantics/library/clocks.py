"""Put a log in causal order, for VectorClocks.

It is in Python because logs are long, and a loop in TLA+ would copy the result at every step.
"""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from riata.core.values import Undefined, Value, entries, ordered
from riata.semantics.library.declare import primitive
from riata.semantics.library.operands import any_function, integer, sequence


class _Event(NamedTuple):
    time: int
    position: int
    seen: list[tuple[Value, int]]
    """The time of each other node, as far as this one knows."""


def _is_ready(event: _Event, waiting: dict[Value, deque[_Event]]) -> bool:
    return not any(waiting.get(node) and waiting[node][0].time <= time for node, time in event.seen)


@primitive("CausalIndices")
def _causal_indices(stamps: Value) -> Value:
    """The log's indices, from a <<node, its time, its clock>> for each entry. Nodes take turns."""
    events: dict[Value, list[_Event]] = {}
    for position, stamp in enumerate(sequence(stamps), 1):
        node, time, clock = sequence(stamp)
        seen = [(other, integer(t)) for other, t in entries(any_function(clock)) if other != node]
        events.setdefault(node, []).append(_Event(integer(time), position, seen))
    waiting = {node: deque(sorted(events[node])) for node in ordered(frozenset(events))}
    order: list[Value] = []
    while any(waiting.values()):
        placed = len(order)
        for queue in waiting.values():
            if queue and _is_ready(queue[0], waiting):
                order.append(queue.popleft().position)
        if len(order) == placed:
            stuck = ", ".join(str(queue[0].position) for queue in waiting.values() if queue)
            message = f"CausalOrder finds no order: each of the entries {stuck} follows another"
            raise Undefined("bad-argument", message)
    return tuple(order)
