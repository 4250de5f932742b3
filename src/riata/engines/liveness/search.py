"""Find a fair behaviour of a graph that breaks an obligation.

Three stages each narrow the last, and most obligations that hold are settled by the first two:
the fair components of the graph; the parts of those in which a counterexample could end; and a
search for a prefix that leads there. Loops never need the product with the tableau.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import numpy as np

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic, RiataError
from riata.engines.liveness.components import Components
from riata.engines.liveness.cycles import fair_components, narrow
from riata.engines.liveness.formula import FALSE, Formula, Kind, Obligation, all_of
from riata.engines.liveness.graph import Graph, Mask, Poll
from riata.engines.liveness.loop import short_loop
from riata.engines.liveness.normal import in_the_end, on_loop, within_limits
from riata.engines.liveness.prefix import Product

MAX_EDGES = (1 << 31) - 1
"""Edges are numbered with 32 bits."""


@dataclass(frozen=True)
class Lasso:
    states: list[int]
    loop: int
    """The position in `states` that follows the last."""
    edges: list[int]
    """The edge taken from each position."""


def find_lasso(graph: Graph, obligation: Obligation, poll: Poll) -> Lasso | None:
    """A counterexample, if there is one. No other has a shorter prefix."""
    if len(graph.targets) > MAX_EDGES:
        message = f"cannot check {obligation.name} on a graph of more than {MAX_EDGES:,} steps"
        raise RiataError(Diagnostic("temporal-limit", message, obligation.span))
    if not graph.states:
        return None
    with within_limits(obligation):
        return _find(graph, obligation, poll)


def has_fair_behaviour(graph: Graph, obligation: Obligation, poll: Poll) -> bool:
    """Whether any behaviour of the graph satisfies what the obligation assumes."""
    if all(part.ignores_prefix for part in obligation.assumed.operands(Kind.AND)):
        return bool(fair_components(graph, in_the_end(obligation.assumed), poll))
    return find_lasso(graph, replace(obligation, claim=FALSE), poll) is not None


def _find(graph: Graph, obligation: Obligation, poll: Poll) -> Lasso | None:
    violation = all_of([obligation.assumed, ~obligation.claim])
    fair = fair_components(graph, in_the_end(obligation.assumed), poll)
    ending = in_the_end(violation)
    candidates = narrow(graph, fair, ending, poll)
    if not candidates:
        return None

    def condition(owed: Formula) -> Formula:
        return all_of([ending, on_loop(owed)])

    def meeting(wanted: Formula) -> list[Components]:
        return candidates if wanted is ending else narrow(graph, candidates, wanted, poll)

    @cache
    def states_meeting(wanted: Formula) -> Mask:
        marked = np.zeros(graph.states, np.bool_)
        for components in meeting(wanted):
            marked[components.states] = True
        return marked

    # `ending` already says all that there is to say about the conjuncts that ignore the prefix.
    rest = all_of(part for part in violation.operands(Kind.AND) if not part.ignores_prefix)
    prefix = Product(
        graph, rest, lambda owed: states_meeting(condition(owed)), poll
    ).shortest_prefix()
    if prefix is None:
        return None
    wanted = condition(prefix.owed)
    homes = (components.around(prefix.end) for components in meeting(wanted))
    loop = min((short_loop(graph, h, wanted, prefix.end, poll) for h in homes if h), key=len)
    edges = prefix.edges + loop
    return Lasso(graph.sources[edges].tolist(), len(prefix.edges), edges)
