"""The states that a search found, and the steps between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from riata.core.trace import Action
from riata.core.values import Value


class Edge(NamedTuple):
    source: int
    target: int
    action: Action | None


@dataclass(frozen=True)
class StateGraph:
    """States are numbered in breadth-first order, so the initial ones come first."""

    variables: tuple[str, ...]
    states: Sequence[tuple[Value, ...]]
    initial: int
    edges: Sequence[Edge]
    path: Sequence[int] = ()
    """The states of the result's trace. That of a lasso ends with the start of its loop."""
