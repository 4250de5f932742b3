"""Strongly connected components, in plain Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence


def label_components(successors: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Tarjan's algorithm. A component is labelled with the first of its states to be met."""
    done = len(successors) + 1
    low = dict.fromkeys(successors, 0)  # 0 before a state is seen, and `done` once it has a label.
    labels = dict.fromkeys(successors, 0)
    stack: list[int] = []
    for root in successors:
        if low[root]:
            continue
        stack.append(root)
        low[root] = 1
        path = [(root, 1, iter(successors[root]))]
        while path:
            state, height, rest = path[-1]
            for head in rest:
                if not low[head]:
                    stack.append(head)
                    low[head] = len(stack)
                    path.append((head, len(stack), iter(successors[head])))
                    break
                if low[head] < low[state]:
                    low[state] = low[head]
            else:
                path.pop()
                if low[state] == height:
                    while len(stack) >= height:
                        member = stack.pop()
                        low[member], labels[member] = done, state
                elif low[state] < low[path[-1][0]]:
                    low[path[-1][0]] = low[state]
    return labels
