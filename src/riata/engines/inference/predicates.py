"""A predicate about the state, with holes that range over sorts. Lemmas are built from these."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations
from math import prod

from riata.core.ir import Binds
from riata.engines.inference.phrases import Holes, Phrase, bound, negation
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


@dataclass(frozen=True)
class Quorums:
    """A set of subsets of the sort `members`. It may have holes."""

    phrase: Phrase
    sorts: Mapping[str, Sort]
    members: Sort

    def agreeing(self, predicate: Predicate, holes: Holes) -> Iterator[Predicate]:
        """That a predicate is true of all members of some quorum, or false of all."""
        for hole, sort in predicate.sorts.items():
            if sort is not self.members:
                continue
            quorum, member = holes.new("Q"), Phrase(hole, free=frozenset([hole]))
            for body in (predicate.phrase, negation(predicate.phrase)):
                every = bound(Binds.FORALL, [(member, quorum)], body)
                some = bound(Binds.EXISTS, [(quorum, self.phrase)], every)
                sorts = {**self.sorts, **predicate.sorts}
                yield Predicate(some, {each: sorts[each] for each in some.holes}, Cost.COMPOUND)
