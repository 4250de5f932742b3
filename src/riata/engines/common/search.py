"""What the checker asks of an explicit engine.

States are numbered from 0 in breadth-first order. A key says where in the search something was
met: first its `parent`, which is 0 for `Init` and otherwise the explored state's number plus one,
then its place among that parent's successors, from 1. Both engines meet everything under the same
key, whatever the number of workers, so they report the same counterexample.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, Protocol

from riata.core.dataclass import dataclass
from riata.core.ir import Definition, Expr
from riata.core.results import Stop
from riata.engines.common.job import Formula
from riata.semantics.evaluate import EvaluationError, State

if TYPE_CHECKING:
    from riata.engines.liveness.graph import Graph, Poll
    from riata.engines.liveness.small import SmallGraph

Key = tuple[int, int]


class Kind(IntEnum):
    """The C runtime uses the same numbers."""

    FALSE_FORMULA = 0
    FAULT = 1
    """A formula has no value."""
    DEADLOCK = 2


@dataclass(frozen=True)
class Finding:
    kind: Kind
    key: Key
    formula: Formula
    successor: State | None
    """`None` if the finding is about the parent itself."""
    error: EvaluationError | None = None
    """The fault, if the engine can word it."""


class Findings:
    """The first few things found, by key. Workers may report them in any order."""

    def __init__(self, wanted: int) -> None:
        self._wanted = wanted
        self._found: dict[object, Finding] = {}
        self._lock = threading.Lock()

    def add(self, finding: Finding, identity: object = None) -> Key | None:
        """Returns the last key that still matters, once that is known.

        Findings with the same `identity` are one state or step, which may be reached many ways.
        """
        with self._lock:
            name = (finding.formula.number, identity or finding.key)
            if name not in self._found or finding.key < self._found[name].key:
                self._found[name] = finding
            if finding.kind is not Kind.FAULT and len(self._found) < self._wanted:
                return None
            return self.first()[-1].key

    def revise(self, settled: Callable[[Finding], Finding]) -> None:
        """`settled` may lower their keys."""
        with self._lock:
            self._found = {name: settled(finding) for name, finding in self._found.items()}

    @property
    def are_enough(self) -> bool:
        found = self.first()
        return len(found) == self._wanted or any(it.kind is Kind.FAULT for it in found)

    def first(self) -> list[Finding]:
        """As many as were asked for, up to the first fault."""
        found = sorted(self._found.values(), key=lambda finding: finding.key)[: self._wanted]
        faults = [index for index, finding in enumerate(found) if finding.kind is Kind.FAULT]
        return found[: faults[0] + 1] if faults else found


class Counts(NamedTuple):
    distinct: int = 0
    generated: int = 0
    explored: int = 0
    depth: int = 0


class Halted(Exception):
    """The search cannot go on."""

    def __init__(self, reason: Stop) -> None:
        super().__init__(reason)
        self.reason = reason


class Search(Protocol):
    """Only `counts`, `initial_count` and `stop` may be called while another method runs."""

    name: str

    def assumption_holds(self, formula: Formula) -> bool | None:
        """`None` if it has no value."""

    def advance(self, depth: int, pause_at: int) -> list[Finding] | None:
        """Explore whole levels, at least one, until there are `depth` of them, or `pause_at`
        states, or none is left.

        Returns the findings if there is no need for more of them, and otherwise `None`.
        """

    def examine_front(self) -> list[Finding] | None:
        """Like `advance` by one level, but take no step: look only for deadlocks and stuttering."""

    def merges(self) -> dict[int, range]:
        """Each level that led to a state which was merged with a different one, with its states."""

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None:
        """Make copies of these states the front, and from now on apply no view or symmetry.

        Level 0 starts again from `Init`, with a graph that has no edge of the search so far.
        """

    def counters(self) -> tuple[int, int]:
        """TLC's "queue" and "diameter", for a formula that the one worker is evaluating."""

    def findings(self) -> list[Finding]: ...

    def counts(self) -> Counts: ...

    def distinct_up_to(self, key: Key) -> int: ...

    def state(self, number: int) -> State: ...

    def parent(self, number: int) -> int: ...

    def position(self) -> tuple[int, State | None]:
        """The parent and the successor for which an operator with an effect is being evaluated."""

    def small_graph(self) -> SmallGraph | None:
        """The graph of a search that has explored all its states, if it is small."""

    def graph(self, poll: Poll) -> Graph:
        """The explored states and the steps between them. `Halted` if they were not kept."""

    def initial_count(self) -> int:
        """The distinct initial states, or 0 until all are known."""

    def tallies(self) -> dict[Definition | None, tuple[int, int]]:
        """For each action, its steps, and the states that one of them was the first to reach."""

    def taken(self) -> Collection[Expr]:
        """The branches that have been taken, in the sense of `branches`."""

    def triggered(self, formula: Formula) -> bool: ...

    def stop(self) -> None:
        """Make the running method raise `Cancelled` soon."""

    def close(self) -> None: ...
