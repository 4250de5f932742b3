"""Write a state graph for Graphviz, a node or an edge on each line, as TLC does."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from riata.core.graphs import StateGraph
from riata.core.values import Value, show

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\0": "\\\\0"})
_ON_PATH = ',color="#c62828",penwidth=2.5'
_COLOURS = 9
"""The size of Graphviz's scheme `set19`, whose first colour is the red of the path."""


def conjunction(state: Mapping[str, Value]) -> list[str]:
    """A state as the lines of a TLA+ formula."""
    bullet = "/\\ " if len(state) > 1 else ""
    return [f"{bullet}{name} = {show(value)}" for name, value in state.items()]


def encode_graph(
    graph: StateGraph, *, labels: bool = True, colours: bool = False, centred: bool = False
) -> str:
    """Initial states are filled, and the trace is red. Steps that change nothing are left out.

    Programs that read TLC's graphs expect the line breaks of `centred` text.
    """
    lines = [
        "digraph States {",
        "node [shape=box,style=rounded,fillcolor=gainsboro];",
        "nodesep=0.35;",
    ]
    on_path, steps = set(graph.path), set(pairwise(graph.path))
    for number, state in enumerate(graph.states):
        rows = map(_escaped, conjunction(dict(zip(graph.variables, state, strict=True))))
        label = "\\n".join(rows) if centred else "".join(f"{row}\\l" for row in rows)
        style = ",style = filled" * (number < graph.initial) + _ON_PATH * (number in on_path)
        lines.append(f'{number} [label="{label}"{style}];')
    names: dict[str, int] = {}
    for source, target, action in graph.edges:
        if source == target:
            continue
        style = _ON_PATH * ((source, target) in steps)
        if colours and action and not style:
            colour = f"/set19/{names.setdefault(action.name, len(names)) % (_COLOURS - 1) + 2}"
            style = f',color="{colour}",fontcolor="{colour}"'
        label = _escaped(str(action) if action and labels else "")
        lines.append(f'{source} -> {target} [label="{label}"{style}];')
    initial = "".join(f"{number};" for number in range(graph.initial))
    return "\n".join([*lines, f"{{rank = source; {initial}}}", "}", ""])


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
