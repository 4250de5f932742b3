"""Decide in plain Python whether a small graph breaks an obligation.

NumPy takes longer to import than most models take to check. This follows the three stages of
`search`, but only says yes or no: `search` builds the counterexample, and takes over when this
has spent its allowance. A set of edges is an integer here, with a bit for each.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple

from riata.engines.liveness.formula import TRUE, Formula, Kind, Obligation, all_of, subformulas
from riata.engines.liveness.normal import (
    TooManyCases,
    first_nodes,
    in_the_end,
    next_nodes,
    on_loop,
)
from riata.engines.liveness.tarjan import label_components

_ALLOWANCE = 100_000
"""How many edges may be visited in all, which takes about as long as that import."""
_DIGITS = [(b"0" * (1 << bit) + b"1" * (1 << bit)) * (128 >> bit) for bit in range(8)]
"""For each bit of a byte, a table that translates the byte to that bit's digit."""


def most_edges(obligations: int) -> int:
    """Of a graph that is likely to be settled well within the allowance."""
    return _ALLOWANCE * 3 // 5 // (1 + min(obligations, 5))


class _Cycles(NamedTuple):
    alone: int
    """Edges that are each a loop by themselves. Most components are such a stuttering step."""
    components: dict[int, list[int]]
    """The others, each as a set and as a list of edges."""


class SmallGraph:
    """As `graph.Graph`, but with edges in any order, and an array for each word of the atoms.

    Every state must be reachable.
    """

    def __init__(
        self,
        initial: int,
        state_words: Sequence[array[int]],
        sources: Sequence[int],
        targets: Sequence[int],
        step_words: Sequence[array[int]],
    ) -> None:
        self._initial, self._sources, self._targets = initial, sources, targets
        self._bytes = {
            Kind.STATE: [array("I", map(it.__getitem__, sources)).tobytes() for it in state_words],
            Kind.STEP: [it.tobytes() for it in step_words],
        }
        self._everywhere = (1 << len(sources)) - 1
        self._allowance = _ALLOWANCE
        self._where, self._fair = cache(self._find_where), cache(self._find_fair)
        self._leaving: dict[int, list[int]] = defaultdict(list)

    def breaks(self, obligation: Obligation) -> bool | None:
        """`None` if that would take too long to tell."""
        try:
            violation = all_of([obligation.assumed, ~obligation.claim])
            ending = in_the_end(violation)
            candidates = self._narrowed(self._fair(in_the_end(obligation.assumed)), ending)
            rest = all_of(part for part in violation.operands(Kind.AND) if not part.ignores_prefix)
            if not any(candidates) or rest is TRUE:
                return any(candidates)

            def goals(owed: Formula) -> set[int]:
                return self._states(self._narrowed(candidates, all_of([ending, on_loop(owed)])))

            return self._has_prefix(rest, cache(goals))
        except TooManyCases:
            return None

    def _spend(self, edges: int) -> None:
        self._allowance -= edges
        if self._allowance < 0:
            raise TooManyCases

    def _digits(self, atom: Formula) -> bytes:
        """The value of the atom, without its sign, on each edge."""
        word, bit = divmod(atom.index, 32)
        return self._bytes[atom.kind][word][bit // 8 :: 4].translate(_DIGITS[bit % 8])

    def _find_where(self, formula: Formula) -> int:
        """The edges that satisfy a predicate, or that meet a loop condition by themselves."""
        if formula.is_atom:
            edges = int(self._digits(formula)[::-1], 2)
            return edges if formula.positive else edges ^ self._everywhere
        parts = map(self._where, formula.parts)
        if formula.kind is Kind.OR:
            return reduce(or_, parts, 0)
        return reduce(and_, parts, self._everywhere)

    def _meets(self, component: int, condition: Formula, in_part: bool = False) -> bool:
        """Whether the loop through all of it meets the condition; or whether a part of it may."""
        if condition.kind in (Kind.AND, Kind.OR):
            join = all if condition.kind is Kind.AND else any
            return join(self._meets(component, part, in_part) for part in condition.parts)
        edges = component & self._where(condition)
        return edges != 0 if in_part or condition.kind is Kind.EVENTUALLY else edges == component

    def _find_fair(self, fairness: Formula) -> _Cycles:
        return self._narrowed(self._decomposed(range(len(self._sources))), fairness)

    def _decomposed(self, edges: Sequence[int]) -> _Cycles:
        self._spend(len(edges))
        sources, targets = self._sources, self._targets
        successors: dict[int, list[int]] = {sources[edge]: [] for edge in edges}
        edges = [edge for edge in edges if targets[edge] in successors]
        for edge in edges:
            successors[sources[edge]].append(targets[edge])
        labels, inside = label_components(successors), defaultdict(list)
        for edge in edges:
            if (label := labels[sources[edge]]) == labels[targets[edge]]:
                inside[label].append(edge)
        alone = _as_set(each[0] for each in inside.values() if len(each) == 1)
        return _Cycles(alone, {_as_set(each): each for each in inside.values() if len(each) > 1})

    def _narrowed(self, within: _Cycles, condition: Formula) -> _Cycles:
        """Components that meet the condition, and that hold every cycle of `within` that does."""
        alone, pending, found = within.alone, dict(within.components), {}
        conjuncts = condition.operands(Kind.AND)
        while pending:
            component, edges = pending.popitem()
            self._spend(2 * len(conjuncts))
            failing = [part for part in conjuncts if not self._meets(component, part)]
            if not failing:
                found[component] = edges
            elif all(self._meets(component, part, in_part=True) for part in failing):
                for kept in self._cuts(component, failing):
                    digits = f"{kept:0{len(self._sources)}b}"
                    part = self._decomposed([edge for edge in edges if digits[~edge] == "1"])
                    alone |= part.alone
                    pending |= part.components
        return _Cycles(alone & self._where(condition), found)

    def _cuts(self, component: int, failing: list[Formula]) -> Iterable[int]:
        """Smaller sets of edges. A loop that meets these conjuncts lies within one of them.

        Leaving out edges can help a conjunct only by making some `[]p` in it true.
        """
        remedies = [
            {component & self._where(it) for it in subformulas(part) if it.kind is Kind.ALWAYS}
            - {0, component}
            for part in failing
        ]
        forced = [kept for options in remedies if len(options) == 1 for kept in options]
        return [reduce(and_, forced)] if forced else remedies[0]

    def _states(self, cycles: _Cycles) -> set[int]:
        digits = f"{cycles.alone:b}"[::-1]
        edges = [edge for edge, digit in enumerate(digits) if digit == "1"]
        for component in cycles.components.values():
            edges += component
        return set(map(self._sources.__getitem__, edges))

    def _has_prefix(self, formula: Formula, goals: Callable[[Formula], set[int]]) -> bool:
        """Search the product with the tableau. A letter is the values of the atoms on an edge."""
        leaving, targets = self._leaving, self._targets
        if not leaving:
            for edge, source in enumerate(self._sources):
                leaving[source].append(edge)
        parts = subformulas(formula, lambda part: not part.ignores_prefix)
        atoms = list(dict.fromkeys(p if p.positive else ~p for p in parts if p.is_atom))
        letters = list(zip(*map(self._digits, atoms), strict=True))

        @cache
        def nodes(after: Formula | None, letter: tuple[int, ...]) -> list[Formula]:
            self._spend(50)
            values = zip(atoms, letter, strict=True)
            true = {atom if digit == ord("1") else ~atom for atom, digit in values}
            if after is None:
                return first_nodes(formula, true.__contains__)
            return next_nodes(after, true.__contains__)

        seen, front = defaultdict[Formula, set[int]](set), defaultdict[Formula, set[int]](set)
        for state in range(self._initial):
            for node in nodes(None, letters[leaving[state][0]]):
                front[node].add(state)
        while front:
            node = next(iter(front))
            states = front.pop(node) - seen[node]
            if not states.isdisjoint(goals(node)):
                return True
            seen[node] |= states
            reached = defaultdict[tuple[int, ...], list[int]](list)
            for state in states:
                for edge in leaving[state]:
                    reached[letters[edge]].append(targets[edge])
            for letter, ends in reached.items():
                self._spend(len(ends) // 4 + 2)
                for successor in nodes(node, letter):
                    front[successor].update(ends)
        return False


def _as_set(edges: Iterable[int]) -> int:
    listed = list(edges)
    if not listed:
        return 0
    least = min(listed)
    digits = bytearray(b"0") * (max(listed) - least + 1)
    for edge in listed:
        digits[least - edge - 1] = ord("1")
    return int(digits, 2) << least
