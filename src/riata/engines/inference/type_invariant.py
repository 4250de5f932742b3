"""Write a type invariant that fits some reachable states. It is a guess, and is proved later."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from random import Random

from riata.core.diagnostics import RiataError
from riata.core.ir import Binds
from riata.core.values import Boolean, Function, Value, ordered, show
from riata.engines.inference.phrases import (
    Phrase,
    bound,
    composed,
    infix,
    listed,
    prefix,
    record,
)
from riata.engines.inference.sorts import Sorts
from riata.engines.symbolic.symbols import mapping_of
from riata.semantics.evaluate import Evaluator, State

_USUAL_NAME = re.compile(r"\w*type_?(ok|inv|invariant|correct)", re.IGNORECASE)
_MOST_STEPS = 4000
_MOST_INITIAL = 200
_WIDE = 32
"""A range of more integers than this is taken to have no end."""


def stated_names(names: Iterable[str]) -> list[str]:
    """Those that look like the name of a type invariant, the likeliest first."""
    return sorted(filter(_USUAL_NAME.fullmatch, names), key=len)


def some_states(evaluator: Evaluator, seed: int) -> tuple[list[State], bool]:
    """Reachable states, and whether they are all."""
    seen: dict[State, None] = {}
    pending: list[State] = []
    random, steps = Random(seed), 0

    def found(state: State, _: object = None) -> bool:
        nonlocal steps
        steps += 1
        if state not in seen:
            seen[state] = None
            pending.append(state)
        return steps > _MOST_STEPS

    with suppress(RiataError):  # The search for a counterexample will report it.
        is_cut = evaluator.initial_states(lambda state: found(state) or steps > _MOST_INITIAL)
        while pending and steps <= _MOST_STEPS:  # Mostly a late one, so as to go deep.
            place = len(pending) - 1 - int(len(pending) * random.random() ** 8)
            evaluator.successors(pending.pop(place), 1, found)
        return list(seen), not is_cut and steps <= _MOST_STEPS
    return list(seen), False


class Typist:
    """Unless the states are `complete`, an integer is taken to have no bound."""

    def __init__(self, sorts: Sorts, complete: bool) -> None:
        self._sorts, self._complete = sorts, complete

    def invariant(self, names: Sequence[str], states: Sequence[State]) -> list[str]:
        """A conjunct for each variable."""
        columns = [self._type(set(values), False) for values in zip(*states, strict=True)]
        return [
            f"{name} \\in {of.spelled(self._sorts.taken)}"
            for name, of in zip(names, columns, strict=True)
        ]

    def _type(self, values: Collection[Value], is_listed: bool) -> Phrase:
        """A set that has these values. The elements of a set in a state must be listed."""
        if sort := self._sorts.exactly(values):
            return sort.phrase
        kinds: dict[type, list[Value]] = defaultdict(list)
        for value in ordered(frozenset(values)):
            kinds[type(value)].append(value)
        parts = [Phrase("BOOLEAN")] * bool(kinds.pop(Boolean, ()))
        if numbers := [each for each in kinds.pop(int, ()) if type(each) is int]:
            parts.append(self._numbers(numbers, is_listed))
        if sets := [each for each in kinds.pop(frozenset, ()) if type(each) is frozenset]:
            sort = self._sorts.around(sets) if is_listed and all(sets) else None
            elements = self._type(frozenset().union(*sets), True)
            parts.append(sort.phrase if sort else prefix("SUBSET ", elements))
        parts += self._functions([*kinds.pop(tuple, ()), *kinds.pop(Function, ())], is_listed)
        sorts, rest = self._sorts.covering([value for each in kinds.values() for value in each])
        parts += [sort.phrase for sort in sorts]
        if rest or not parts:
            parts.append(listed("{%s}", [self._sorts.name(v) or Phrase(show(v)) for v in rest]))
        return infix("\\cup", *parts)

    def _numbers(self, numbers: list[int], is_listed: bool) -> Phrase:
        least, most = numbers[0], numbers[-1]
        for inner in (numbers, numbers[1:]):  # Such as `Ballot \cup {-1}`.
            sort = self._sorts.around(inner) if inner else None
            if sort and (is_listed or len(sort.values) == len(inner)):
                extra = [Phrase(f"{{{least}}}")] * (least not in sort.values)
                return infix("\\cup", sort.phrase, *extra)
        is_small = self._complete and most - least < _WIDE
        if not (is_listed or is_small or {*numbers} <= {0, 1}):
            return Phrase("Nat" if least >= 0 and self._sorts.has_all_naturals else "Int")
        if len(numbers) <= 2:
            return Phrase(show(frozenset(numbers)))
        names = {value: phrase for phrase, value in reversed(self._sorts.numbers.items())}
        first = self._sorts.name(least)
        assert first
        return infix("..", first, names.get(most, Phrase(str(most))))

    def _functions(self, functions: list[Value], is_listed: bool) -> list[Phrase]:
        shapes: dict[tuple[Value, ...], list[Value]] = defaultdict(list)
        for function in functions:
            shapes[tuple(ordered(frozenset(mapping_of(function))))].append(function)
        records = {d: each for d, each in shapes.items() if d and all(type(k) is str for k in d)}
        others = {domain: each for domain, each in shapes.items() if domain not in records}
        if len(others) <= 1 or (is_listed and () not in others):
            return [p for d, each in shapes.items() for p in self._of_domain(d, each, is_listed)]
        parts = [p for d, each in records.items() for p in self._of_domain(d, each, is_listed)]
        mappings = [mapping_of(function) for each in others.values() for function in each]
        values = self._type({value for each in mappings for value in each.values()}, is_listed)
        if all(type(function) is tuple for each in others.values() for function in each):
            hole = self._sorts.holes.new("n")
            domain, among = (
                infix("..", Phrase("1"), hole),
                self._lengths(max(map(len, others)), mappings),
            )
        else:
            domain = hole = self._sorts.holes.new("D")
            among = prefix("SUBSET ", self._type({key for each in others for key in each}, True))
        return [*parts, prefix("UNION ", bound(Binds.MAP, [(hole, among)], _arrow(domain, values)))]

    def _lengths(self, longest: int, sequences: list[Mapping[Value, Value]]) -> Phrase:
        """The bound is in terms of a constant, if one fits."""
        names = [name.text for name, value in self._sorts.numbers.items() if value == longest]
        sort = self._sorts.exactly({item for each in sequences for item in each.values()})
        if sort and len(sort.values) == longest and "Cardinality" in self._sorts.taken:
            names.insert(0, f"Cardinality({sort.phrase.text})")
        return infix("..", Phrase("0"), Phrase(next(iter(names), str(longest))))

    def _of_domain(
        self, keys: tuple[Value, ...], functions: list[Value], is_listed: bool
    ) -> list[Phrase]:
        if not keys:
            return [Phrase("{<<>>}")]
        columns = [{mapping_of(function)[key] for function in functions} for key in keys]
        sort, fields = self._sorts.exactly(keys), [key for key in keys if type(key) is str]
        if len(fields) == len(keys) and not sort:
            return [record(fields, [self._type(each, is_listed) for each in columns], ":")]
        kinds = {frozenset(map(type, each)) for each in columns}
        is_tuple = type(functions[0]) is tuple and len(keys) > 1
        if is_tuple and (not sort or is_listed or not frozenset.intersection(*kinds)):
            return [infix("\\X", *(self._type(each, is_listed) for each in columns))]
        return [_arrow(self._type(keys, True), self._type(set().union(*columns), is_listed))]


def _arrow(domain: Phrase, values: Phrase) -> Phrase:
    return composed(f"[{domain.text} -> {values.text}]", [domain, values])
