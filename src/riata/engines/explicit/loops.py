"""The questions of liveness about a search's graph. NumPy is loaded only if they need it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from riata.engines.common.search import Search
from riata.engines.liveness.formula import FALSE, Obligation

if TYPE_CHECKING:
    from riata.engines.liveness.graph import Graph, Poll
    from riata.engines.liveness.search import Lasso


class Loops:
    def __init__(
        self, search: Search, is_whole: bool, first: int, initial: int, poll: Poll
    ) -> None:
        """Those among the explored states from `first` on, of which some are `initial`."""
        self._search, self._first, self._initial, self._poll = search, first, initial, poll
        self._small = search.small_graph() if is_whole else None

    @cached_property
    def _graph(self) -> Graph:
        graph = self._search.graph(self._poll)
        return graph.starting_at(self._first, self._initial) if self._first else graph

    def _breaks(self, obligation: Obligation) -> bool | None:
        self._poll(0)
        return self._small.breaks(obligation) if self._small else None

    def lasso(self, obligation: Obligation) -> Lasso | None:
        if self._breaks(obligation) is False:
            return None
        from riata.engines.liveness.search import find_lasso

        return find_lasso(self._graph, obligation, self._poll)

    def has_fair_behaviour(self, premise: Obligation) -> bool:
        if (known := self._breaks(replace(premise, claim=FALSE))) is not None:
            return known
        from riata.engines.liveness.search import has_fair_behaviour

        return has_fair_behaviour(self._graph, premise, self._poll)
