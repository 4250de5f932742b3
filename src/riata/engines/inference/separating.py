"""Find a short lemma that is true in all the evidence, and false in a given state.

Its conditions are atoms as they are in that state, with a variable for each element. Each state of
the evidence, under any renaming of the elements, must differ from the given one in some chosen
atom. So this is a search for a small hitting set, which branches on the nearest such *rival*.
Rivals are few, because one is made only when it refutes a lemma that the search has come up with.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from riata.engines.inference.circuit import Array, rows_to_bits, to_bits
from riata.engines.inference.evidence import Evidence, Failure
from riata.engines.inference.lemmas import Condition, Lemma, alternatives
from riata.engines.inference.predicates import Cost
from riata.engines.inference.vocabulary import Vocabulary

_MOST_BINDINGS = 4096
_MOST_RIVALS = 1500
_MOST_FOUND = 12
"""So many lemmas of the least cost are compared."""
_REFUTING = 150
"""The work of trying a lemma on the evidence, in nodes of the search."""
_ALL_WORK = 15_000_000
"""The nodes of all searches with one reach, so that a hopeless attempt ends."""
_ABSENT = 2
"""The truth of an atom that a renaming takes outside its sorts."""


class Reach(NamedTuple):
    """Which lemmas are looked for."""

    cost: int
    variables: int
    work: int
    """The most nodes of one search."""


class _Exhausted(Exception):
    pass


class Separator:
    def __init__(
        self, vocabulary: Vocabulary, evidence: Evidence, reach: Reach, check: Callable[[], None]
    ) -> None:
        self._vocabulary, self._evidence, self._reach = vocabulary, evidence, reach
        self._check = check
        self._excluded = Evidence(vocabulary)
        self._rivals: list[Array] = []
        self._spent = 0
        predicates = [predicate for predicate, _ in vocabulary.atoms]
        self._all_costs = np.array([each.cost for each in predicates], np.int64)
        self._order = np.argsort(self._all_costs, kind="stable")
        self._may_assume = [
            np.array([each.premise in (None, truth) for each in predicates], bool)
            & np.array(vocabulary.is_useful, bool)
            for truth in (False, True)
        ]
        self._elements = [sum({1 << arg for arg in args}) for _, args in vocabulary.atoms]

    @property
    def is_spent(self) -> bool:
        return self._spent > _ALL_WORK

    def lemma(self, row: Array) -> Lemma | None:
        self._begin(row)
        try:
            for cost in range(Cost.SIMPLE, self._reach.cost + 1):
                self._search([], 0, 0, 0, cost)
                if self._found:
                    break
        except _Exhausted:
            pass
        self._spent += self._reach.work - self._work + 50 * _REFUTING
        if not self._found:
            return None
        self._excluded.add(row)
        general = dict.fromkeys(map(self._generalised, self._found))
        return min(general, key=lambda each: (each.cost, -self._excluded.exclusions(each)))

    def _begin(self, row: Array) -> None:
        self._truths = self._vocabulary.truths(row)[:, 0]
        usable = np.where(self._truths, self._may_assume[True], self._may_assume[False])
        self._choices = self._order[usable[self._order]]
        """The atoms that may be chosen, the cheapest first. Masks have a bit for each."""
        self._atoms: list[int] = self._choices.tolist()
        costs = self._all_costs[self._choices]
        self._costs: list[int] = costs.tolist()
        self._up_to = [to_bits(costs <= cost) for cost in range(self._reach.cost + 1)]
        self._mine = self._truths[self._choices]
        rivals = np.array(self._rivals, np.uint8).reshape(len(self._rivals), len(self._truths))
        differs = rivals[:, self._choices] != self._mine
        nearest = np.argsort(np.count_nonzero(differs, axis=1), kind="stable")[:_MOST_RIVALS]
        if len(self._rivals) > 2 * _MOST_RIVALS:
            self._rivals = [self._rivals[index] for index in nearest]
        self._differences = rows_to_bits(differs[nearest])
        """For each rival, the choices in which it differs."""
        self._hits = rows_to_bits(np.ascontiguousarray(differs[nearest].T))
        """For each choice, the rivals that differ in it."""
        self._every = (1 << len(nearest)) - 1
        self._found: list[Lemma] = []
        self._work = self._reach.work

    def _search(self, chosen: list[int], hit: int, elements: int, banned: int, left: int) -> None:
        self._work -= 1
        if self._work < 0:
            raise _Exhausted
        if not self._work % 4096:
            self._check()
        if not (missed := self._every ^ hit):
            if not chosen:
                self._add_rival(self._evidence.any_state())
            elif not self._refute(chosen):
                return
            missed = self._every ^ hit
        if left < Cost.SIMPLE:
            return
        differences, hits = self._differences, self._hits
        options = differences[(missed & -missed).bit_length() - 1] & self._up_to[left] & ~banned
        # A choice that leaves room for no other must hit every rival.
        cheap = self._up_to[left - Cost.SIMPLE]
        last, rest = options & ~cheap, missed & (missed - 1)
        while last and rest:
            rest &= ~hits[(last & -last).bit_length() - 1]
            if rest:
                last &= differences[(rest & -rest).bit_length() - 1]
                rest = missed
        options = options & cheap | last
        while options:
            bit = options & -options
            options ^= bit
            banned |= bit
            choice = bit.bit_length() - 1
            after = left - self._costs[choice]
            if after < Cost.SIMPLE and hit | hits[choice] != self._every:
                continue
            more = elements | self._elements[self._atoms[choice]]
            if more.bit_count() <= self._reach.variables:
                self._search([*chosen, choice], hit | hits[choice], more, banned, after)

    def _refute(self, chosen: list[int]) -> bool:
        """Add a rival that these choices miss, or else keep their lemma."""
        self._check()
        self._work -= _REFUTING
        atoms = [self._atoms[choice] for choice in sorted(chosen)]
        variables: dict[int, int] = {}
        conditions = []
        for atom in atoms:
            predicate, args = self._vocabulary.atoms[atom]
            used = tuple([variables.setdefault(arg, len(variables)) for arg in args])
            conditions.append(Condition((predicate,), bool(self._truths[atom]), used))
        lemma = Lemma(tuple(conditions), frozenset(combinations(range(len(variables)), 2)))
        if _is_vast(lemma):
            return False
        if failure := self._evidence.failure(lemma):
            self._add_rival(self._nearest(list(variables), failure))
            return True
        self._found.append(lemma)
        if len(self._found) == _MOST_FOUND:
            raise _Exhausted
        return False

    def _nearest(self, elements: list[int], failure: Failure) -> Array:
        renamed = self._vocabulary.renamed(self._permutation(elements, failure.binding.tolist()))
        states = self._evidence.states(failure.words, 24).view(np.uint8)[np.maximum(renamed, 0)]
        states[renamed < 0] = _ABSENT
        distances = (states[self._choices] != self._mine[:, None]).sum(axis=0)
        return states[:, distances.argmin()].copy()

    def _permutation(self, sources: list[int], targets: list[int]) -> Array:
        """It moves few elements, and moves a set of them as it moves its members."""
        elements = self._vocabulary.elements
        number_of = {element: number for number, element in enumerate(elements)}
        images = list(range(len(elements)))

        def send(source: int, target: int) -> None:
            images[images.index(target)], images[source] = images[source], target

        forced = list(zip(sources, targets, strict=True))
        for pair in forced:
            send(*pair)
        moved = {elements[a]: elements[b] for a, b in enumerate(images) if a != b}
        for number, element in enumerate(elements):
            if type(element) is frozenset:
                image = frozenset([moved.get(each, each) for each in element])
                send(number, number_of.get(image, images[number]))
        for pair in forced:
            send(*pair)
        return np.array(images, np.int64)

    def _add_rival(self, rival: Array) -> None:
        self._rivals.append(rival)
        differs, bit = rival[self._choices] != self._mine, self._every + 1
        self._differences.append(to_bits(differs))
        for choice in np.flatnonzero(differs).tolist():
            self._hits[choice] |= bit
        self._every |= bit

    def _generalised(self, lemma: Lemma) -> Lemma:
        """Make it stronger, for as long as the evidence allows."""
        lemma = self._without_idle_pairs(lemma)
        while stronger := next(filter(self._evidence.allows, self._stronger(lemma)), None):
            lemma = stronger
        for place, (options, truth, _) in enumerate(lemma.conditions):
            for other in alternatives(options[0], self._vocabulary) if truth else ():
                conditions = list(lemma.conditions)
                conditions[place] = conditions[place]._replace(options=(other,))
                if other not in options and self._evidence.allows(
                    replace(lemma, conditions=tuple(conditions))
                ):
                    wider = (*lemma.conditions[place].options, other)
                    conditions[place] = conditions[place]._replace(options=wider)
                    lemma = replace(lemma, conditions=tuple(conditions))
        return lemma

    def _without_idle_pairs(self, lemma: Lemma) -> Lemma:
        """Variables of sorts that share no element need not be said to differ."""
        ranges = lemma.ranges(self._vocabulary)
        pairs = frozenset((a, b) for a, b in lemma.distinct if ranges[a] & ranges[b])
        return replace(lemma, distinct=pairs)

    def _stronger(self, lemma: Lemma) -> Iterator[Lemma]:
        """With two variables that may be equal, or with one variable split in two."""
        for pair in sorted(lemma.distinct):
            yield replace(lemma, distinct=lemma.distinct - {pair})
        new = len(lemma.sorts)
        for old in range(new if new <= self._reach.variables else 0):
            uses = [
                (place, hole)
                for place, condition in enumerate(lemma.conditions)
                for hole, variable in enumerate(condition.variables)
                if variable == old
            ]
            apart = {(sum(pair) - old, new) for pair in lemma.distinct if old in pair}
            for moved in (each for size in (1, 2, 3) for each in combinations(uses[1:], size)):
                conditions = [
                    each._replace(
                        variables=tuple(
                            new if (place, hole) in moved else variable
                            for hole, variable in enumerate(each.variables)
                        )
                    )
                    for place, each in enumerate(lemma.conditions)
                ]
                split = Lemma(tuple(conditions), lemma.distinct | apart)
                if not _is_vast(split):
                    yield self._without_idle_pairs(split)


def _is_vast(lemma: Lemma) -> bool:
    return prod(min(len(sort.values) for sort in each) for each in lemma.sorts) > _MOST_BINDINGS
