"""A lemma says that some conditions never hold together, whatever values its variables have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from riata.core.ir import Binds
from riata.engines.inference.circuit import Array
from riata.engines.inference.phrases import Phrase, bound, infix, listed, negation
from riata.engines.inference.predicates import Predicate
from riata.engines.inference.sorts import Sort
from riata.engines.inference.system import When
from riata.engines.inference.vocabulary import Vocabulary
from riata.engines.symbolic.terms import Guard, all_of, any_of, negate


class Condition(NamedTuple):
    options: tuple[Predicate, ...]
    """One of these is true. If there are several, they have the same subject."""
    truth: bool
    """If false, the condition is that none of them is true."""
    variables: tuple[int, ...]
    """The lemma's variable for each hole."""


@dataclass(frozen=True)
class Lemma:
    conditions: tuple[Condition, ...]
    distinct: frozenset[tuple[int, int]]
    """The pairs of variables that must differ, the lesser first."""

    @property
    def sorts(self) -> list[list[Sort]]:
        """For each variable, those of the holes that it fills."""
        found: dict[int, list[Sort]] = {}
        for options, _, variables in self.conditions:
            for variable, sort in zip(variables, options[0].sorts.values(), strict=True):
                found.setdefault(variable, []).append(sort)
        return [found[variable] for variable in range(len(found))]

    @property
    def cost(self) -> int:
        return sum(each.options[0].cost for each in self.conditions) * 2 + len(self.sorts)

    def ranges(self, vocabulary: Vocabulary) -> list[set[int]]:
        """For each variable, the elements that it ranges over."""
        members = vocabulary.members
        return [set.intersection(*({*members[s].values()} for s in each)) for each in self.sorts]

    def bindings(self, vocabulary: Vocabulary) -> Array:
        """A row of elements for each way to give the variables values."""
        ranges = [tuple(sorted(each)) for each in self.ranges(vocabulary)]
        return _bindings(tuple(ranges), self.distinct)

    def guard(self, vocabulary: Vocabulary, when: When) -> Guard:
        bindings = self.bindings(vocabulary)
        columns = []
        for options, truth, variables in self.conditions:
            args = bindings[:, variables]
            atoms = zip(
                *(vocabulary.atoms_of(each, args).tolist() for each in options), strict=True
            )
            some = [any_of([vocabulary.guard(atom, when) for atom in row]) for row in atoms]
            columns.append(list(map(negate, some)) if truth else some)
        return all_of([any_of(clause) for clause in zip(*columns, strict=True)])

    def phrase(self, vocabulary: Vocabulary) -> Phrase:
        """As an implication, from what it takes to be true to what it takes to be false."""
        ranges = []
        for sorts in self.sorts:
            least = [s for s in dict.fromkeys(sorts) if not any(o.values < s.values for o in sorts)]
            hole = vocabulary.sorts.holes.new(vocabulary.sorts.initial(least[0]))
            ranges.append((hole, infix("\\cap", *(sort.phrase for sort in least))))
        holes = [hole for hole, _ in ranges]
        for options, truth, variables in self.conditions:  # `\A i : i = 0 => P(i)` is `P(0)`.
            if truth and options[0].names_element:
                holes[variables[0]] = options[0].phrase.operands[1]
        premises, conclusions = list[Phrase](), list[Phrase]()
        for condition in self.conditions:
            if not (condition.truth and condition.options[0].names_element):
                phrase, truth = _worded(condition, holes, vocabulary)
                (premises if truth else conclusions).append(phrase)
        pairs = [(holes[a], holes[b]) for a, b in sorted(self.distinct)]
        pairs = [(a, b) for a, b in pairs if a.free or b.free]
        if conclusions[1:] and not premises:  # `x # None => y` reads better than `x = None \/ y`.
            conclusions.sort(key=lambda each: each.operator != "=")
            premises += [negation(conclusions.pop(0))] if conclusions[0].operator == "=" else []
        if conclusions:
            premises += [infix("#", *pair) for pair in pairs]
        elif pairs:
            conclusions += [infix("=", *pair) for pair in pairs]
        else:
            conclusions.append(negation(premises.pop()) if premises else Phrase("FALSE"))
        body = infix("\\/", *conclusions)
        if premises:
            body = infix("=>", infix("/\\", *premises), body)
        ranges = [each for each in ranges if each[0] in holes]
        order = list(dict.fromkeys(domain for _, domain in ranges))
        ranges = sorted(ranges, key=lambda each: order.index(each[1]))
        return bound(Binds.FORALL, ranges, body) if ranges else body


@lru_cache(256)
def _bindings(ranges: tuple[tuple[int, ...], ...], distinct: frozenset[tuple[int, int]]) -> Array:
    if not ranges:
        return np.zeros((1, 0), np.int64)
    grid = np.meshgrid(*(np.array(each, np.int64) for each in ranges), indexing="ij")
    rows = np.stack([each.ravel() for each in grid], axis=1)
    for first, second in distinct:
        rows = rows[rows[:, first] != rows[:, second]]
    return rows


def alternatives(predicate: Predicate, vocabulary: Vocabulary) -> Iterator[Predicate]:
    """The predicates that compare the same subject with a constant."""
    if predicate.subject:
        yield from (each for each in vocabulary.predicates if each.subject == predicate.subject)


def _worded(
    condition: Condition, holes: list[Phrase], vocabulary: Vocabulary
) -> tuple[Phrase, bool]:
    """A phrase, and the value that the condition says it has."""
    options, truth, variables = condition
    first = options[0]
    phrase = first.phrase
    if first.subject and options[1:]:
        family = list(alternatives(first, vocabulary))
        others = [each for each in family if each not in options]
        if 0 < len(others) < len(options) and vocabulary.is_exhaustive(family):
            options, truth = tuple(others), not truth
        values = [each.phrase.operands[1] for each in family if each in options]
        values.sort(key=lambda each: each.text.zfill(20) if each.text.isdigit() else "")
        phrase = infix("\\in", first.subject, listed("{%s}", values))
        phrase = phrase if values[1:] else options[0].phrase
    given = {hole: holes[variable] for hole, variable in zip(first.sorts, variables, strict=True)}
    return phrase.replace(given), truth
