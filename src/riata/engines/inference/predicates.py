"""A predicate about the state, with holes that range over sorts. Lemmas are built from these."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations
from math import prod

from riata.core.ir import Binds
from riata.engines.inference.phrases import Phrase, bound
from riata.engines.inference.sorts import Sort


class Cost(IntEnum):
    """How much a predicate adds to the length of a lemma."""

    SIMPLE = 2
    COMPOUND = 3
    LONG = 4


@dataclass(frozen=True, eq=False)
class Predicate:
    phrase: Phrase
    sorts: Mapping[str, Sort]
    """For each hole, from left to right."""
    cost: int
    premise: bool | None = None
    """If it is given, a lemma may assume only that the predicate has this value."""
    subject: Phrase | None = None
    """The `x` of `x = c` for a constant `c`. Those with the same subject combine as `x \\in S`."""
    names_element: bool = False
    """Whether it is `i = c` for its hole `i` and a constant `c`."""

    @property
    def instances(self) -> int:
        return prod(len(sort.values) for sort in self.sorts.values())

    def closures(self) -> Iterator[Predicate]:
        """With some holes bound, for use only where that amounts to an `\\E` in a lemma."""
        for size in range(1, len(self.sorts) + 1):
            for closed in combinations(self.sorts, size):
                ranges = [(Phrase(h, free=frozenset([h])), self.sorts[h].phrase) for h in closed]
                rest = {hole: sort for hole, sort in self.sorts.items() if hole not in closed}
                for kind, premise in ((Binds.EXISTS, False), (Binds.FORALL, True)):
                    yield Predicate(bound(kind, ranges, self.phrase), rest, self.cost + 1, premise)
