"""The predicates that the types of the variables suggest.

They describe each part of a state, as in `pc[i] = "cs"` or `<<i, j>> \\in votes`, compare parts of
the same kind, and relate the elements of sorts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, product
from math import prod
from typing import NamedTuple

from riata.core.ir import Binds
from riata.core.values import Boolean, Function, Value, ordered
from riata.engines.inference.phrases import (
    Phrase,
    applied,
    bound,
    infix,
    listed,
    prefix,
    record,
)
from riata.engines.inference.predicates import Cost, Predicate
from riata.engines.inference.sorts import Sort, Sorts
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    PLAIN,
    SETS,
    Partial,
    Sym,
    cases,
    guards_of,
    is_boolean,
    is_number,
    mapping_of,
)

_MOST_PATTERNS = 48
_FEW_NUMBERS = 8
"""An integer with no more values than this is compared with each of them."""


class _Part(NamedTuple):
    """A part of a variable."""

    phrase: Phrase
    unit: str
    """The name of the variable, or of the last field."""
    guards: tuple[Phrase, ...] = ()
    """What must hold for it to exist."""
    somewhere: tuple[tuple[Phrase, Phrase], ...] = ()
    """The holes in it that stand for some index of a sequence, with their ranges."""

    def at(self, key: Phrase, *guards: Phrase) -> _Part:
        unit = key.text.strip('"') if key.text.startswith('"') else self.unit
        return _Part(applied(self.phrase, key), unit, self.guards + guards, self.somewhere)


class Structure:
    def __init__(self, sorts: Sorts) -> None:
        self._sorts = sorts
        self._ranges: dict[str, Sort] = {}
        self._numbers: list[_Part] = []
        self._scalars: list[tuple[_Part, frozenset[Value]]] = []
        self._sets: list[tuple[_Part, frozenset[Value]]] = []

    def predicates(self, names: Sequence[str], state: Sequence[Sym]) -> Iterator[Predicate]:
        yield from self._about_elements()
        for name, value in zip(names, state, strict=True):
            yield from self._about(_Part(Phrase(name), name), [value])
        yield from self._comparisons()

    def _hole(self, sort: Sort) -> Phrase:
        hole = self._sorts.holes.new(self._sorts.initial(sort))
        self._ranges[hole.text] = sort
        return hole

    def _predicate(self, phrase: Phrase, cost: int, *parts: _Part, of: bool = False) -> Predicate:
        """`of` says that it compares its one part with a constant."""
        guards = [guard for part in parts for guard in part.guards]
        # Of `Len(s) >= 1` and `Len(s) >= 2`, the later says it all.
        latest = {g.operands[0] if g.operator == ">=" else g: g for g in guards}
        whole = infix("/\\", *latest.values(), phrase)
        for each in reversed([each for part in parts for each in part.somewhere]):
            whole = bound(Binds.EXISTS, [each], whole)
        subject = parts[0].phrase if of and whole is phrase else None
        return Predicate(whole, {h: self._ranges[h] for h in whole.holes}, cost, None, subject)

    def _about_elements(self) -> Iterator[Predicate]:
        for sort in self._sorts.all:
            hole = self._hole(sort)
            if all(type(each) is int for each in sort.values):
                yield self._predicate(infix("<", hole, self._hole(sort)), Cost.SIMPLE)
            for name in filter(None, map(self._sorts.name, sort.elements[:_FEW_NUMBERS])):
                is_it = infix("=", hole, name)
                yield Predicate(is_it, {hole.text: sort}, Cost.COMPOUND, names_element=True)
            for other in self._sorts.all:
                if other.values < sort.values:
                    yield self._predicate(infix("\\in", hole, other.phrase), Cost.SIMPLE)
            sets = [each for each in sort.values if type(each) is frozenset]
            if len(sets) == len(sort.values) and (of := self._sorts.around(set().union(*sets))):
                yield self._predicate(infix("\\in", self._hole(of), hole), Cost.SIMPLE)

    def _patterns(self, values: Collection[Value]) -> list[Phrase]:
        """Phrases that come to these values, and perhaps to more, as their holes are filled."""
        shapes: dict[frozenset[Value], list[Value]] = defaultdict(list)
        others = []
        for value in values:
            is_record = type(value) is Function and all(type(key) is str for key in value)
            if is_record or (type(value) is tuple and value):
                shapes[frozenset(mapping_of(value))].append(value)
            else:
                others.append(value)
        sorts, rest = self._sorts.covering(others)
        found = [*map(self._hole, sorts), *filter(None, map(self._sorts.name, rest))]
        for shape in ordered(frozenset(shapes)):
            alike, keys = shapes[shape], list(ordered(shape))  # type: ignore[index]
            columns = [{mapping_of(value)[key] for value in alike} for key in keys]
            if prod(map(len, columns)) > len(alike) and (sort := self._sorts.exactly(alike)):
                found.append(self._hole(sort))
                continue
            for parts in islice(product(*map(self._patterns, columns)), _MOST_PATTERNS):
                is_tuple = type(alike[0]) is tuple
                found.append(listed("<<%s>>", parts) if is_tuple else record(keys, parts))  # type: ignore[arg-type]
        return found

    def _about(self, part: _Part, values: Sequence[Sym]) -> Iterator[Predicate]:
        """`values` are what it is, for each way to fill its holes."""
        options = [option for value in values for _, option in cases(value)]
        sets = [each for each in options if type(each) in SETS]
        functions = [each for each in options if type(each) in FUNCTIONS]
        scalars = [each for each in options if type(each) not in SETS | FUNCTIONS]
        if scalars and all(map(is_boolean, options)):
            yield self._predicate(part.phrase, Cost.SIMPLE, part)
        elif scalars:
            yield from self._about_scalar(part, scalars, len(scalars) == len(options))
        if sets or functions:
            part = self._other_than(part, [each for each in scalars if type(each) in PLAIN])
        if sets:
            yield from self._about_set(part, frozenset(e for s in sets for e in guards_of(s)))
        if functions:
            yield from self._about_function(part, functions)

    def _other_than(self, part: _Part, values: Collection[Value]) -> _Part:
        sorts, rest = self._sorts.covering(values)
        guards = [infix("\\notin", part.phrase, sort.phrase) for sort in sorts]
        guards += [infix("#", part.phrase, name) for name in map(self._sorts.name, rest) if name]
        return part._replace(guards=(*part.guards, *guards))

    def _about_scalar(self, part: _Part, options: list[Sym], is_all: bool) -> Iterator[Predicate]:
        place = part.phrase
        values = frozenset(each for each in options if type(each) in PLAIN)
        is_open = any(is_number(each) and type(each) is not int for each in options)
        if any(is_boolean(each) for each in options):
            yield self._predicate(infix("=", place, Phrase("TRUE")), Cost.SIMPLE, part)
        sorts, rest = self._sorts.covering([e for e in values if type(e) is not Boolean])
        numbers = [each for each in values if type(each) is int]
        if numbers or is_open:
            self._numbers.append(self._other_than(part, values.difference(numbers)))
        elif is_all:
            self._scalars.append((part, values))
        if numbers or is_open:
            sorts += [s for s in self._sorts.all if all(type(each) is int for each in s.values)]
        if is_open or len(numbers) > _FEW_NUMBERS:
            rest = [each for each in rest if type(each) is not int]
            for name in list(self._sorts.numbers)[:_FEW_NUMBERS]:
                for relation in ("=", "<=", ">="):
                    comparison = infix(relation, place, name)
                    yield self._predicate(comparison, Cost.SIMPLE, self._numbers[-1])
            values = frozenset(rest)
        for sort in dict.fromkeys(sorts):
            if not all(type(each) is int for each in sort.values):
                yield self._predicate(infix("=", place, self._hole(sort)), Cost.SIMPLE, part)
            elif sort.values == set(numbers) or self._sorts.units.are_alike(part.unit, sort):
                for relation in ("=", "<", ">"):
                    comparison = infix(relation, place, self._hole(sort))
                    yield self._predicate(comparison, Cost.SIMPLE, self._numbers[-1])
        for value in ordered(values):
            is_usual = type(value) is not int or value in self._sorts.numbers.values()
            if constant := self._sorts.name(value):
                cost = Cost.SIMPLE if is_usual or value in rest else Cost.COMPOUND
                yield self._predicate(infix("=", place, constant), cost, part, of=True)

    def _about_set(self, part: _Part, elements: frozenset[Value]) -> Iterator[Predicate]:
        self._sets.append((part, elements))
        for pattern in self._patterns(elements):
            yield self._predicate(infix("\\in", pattern, part.phrase), Cost.SIMPLE, part)
        if not (elements and all(type(each) is Function for each in elements)):
            return
        # A message with many fields is more often of interest for two or three of them.
        hole = self._sorts.holes.new("m")
        mappings = [mapping_of(each) for each in ordered(elements)]
        shared = [key for key in mappings[0] if all(key in each for each in mappings)]
        tags = [key for key in shared if all(type(each[key]) is str for each in mappings)][:1]
        kinds = defaultdict(list)
        for mapping in mappings:
            kinds[tuple([mapping[tag] for tag in tags])].append(mapping)
        for kind, alike in kinds.items():
            fields = [key for key in alike[0] if key not in tags and all(key in m for m in alike)]
            sizes = range(1, min(len(fields), 4) if len(fields) > 2 else 0)
            for chosen in (each for size in sizes for each in combinations(fields, size)):
                columns = [[tag] for tag in kind] + [{m[key] for m in alike} for key in chosen]
                keys = filter(None, map(self._sorts.name, [*tags, *chosen]))
                selections = [applied(hole, key) for key in keys]
                for parts in islice(product(*map(self._patterns, columns)), _MOST_PATTERNS):
                    tests = [infix("=", *sides) for sides in zip(selections, parts, strict=False)]
                    some = bound(Binds.EXISTS, [(hole, part.phrase)], infix("/\\", *tests))
                    yield self._predicate(some, Cost.SIMPLE, part)

    def _about_function(self, part: _Part, functions: list[Sym]) -> Iterator[Predicate]:
        entries: dict[Value, list[Sym]] = defaultdict(list)
        for function in functions:
            for key, value in mapping_of(function).items():
                entries[key].append(value)
        domain = prefix("DOMAIN ", part.phrase)
        varies = Partial in map(type, functions)
        varies |= any(len(each) < len(functions) for each in entries.values())
        everything = [value for each in entries.values() for value in each]
        kinds = {
            frozenset(_kind(o) for v in each for _, o in cases(v)) for each in entries.values()
        }
        if varies and entries.keys() == set(range(1, len(entries) + 1)):
            length = listed("Len(%s)", [part.phrase])
            yield from self._about_scalar(
                part._replace(phrase=length, unit=length.text), list(range(len(entries) + 1)), True
            )
            for index in range(1, min(len(entries), 3) + 1):
                key = Phrase(str(index))
                yield from self._about(part.at(key, infix(">=", length, key)), entries[index])
            if len(entries) > 1:
                key = self._sorts.holes.new("k")
                inner = part.at(key)._replace(somewhere=(*part.somewhere, (key, domain)))
                yield from self._about(inner, everything)
                other = self._sorts.holes.new("j")
                same = infix("=", inner.phrase, part.at(other).phrase)
                twice = infix("/\\", infix("#", other, key), same)
                repeats = bound(Binds.EXISTS, [(other, domain), (key, domain)], twice)
                yield self._predicate(repeats, Cost.SIMPLE, part)
            if not self._sorts.exactly(entries):
                return
        names = [self._sorts.name(key) for key in entries]
        is_record = all(type(key) is str for key in entries) and not self._sorts.exactly(entries)
        keys = [(pattern, everything) for pattern in self._patterns(entries)]
        if all(names) and (is_record or len(kinds) > 1 or not any(key.free for key, _ in keys)):
            keys = [(n, each) for n, each in zip(names, entries.values(), strict=True) if n]
        for key, values in keys:
            guards = [infix("\\in", key, domain)] * varies
            yield from (self._predicate(guard, Cost.SIMPLE, part) for guard in guards)
            yield from self._about(part.at(key, *guards), values)

    def _twin(self, part: _Part) -> _Part:
        """The same, with holes of its own."""
        fresh = {hole: self._hole(self._ranges[hole]) for hole in part.phrase.holes}
        guards = tuple([guard.replace(fresh) for guard in part.guards])
        return _Part(part.phrase.replace(fresh), part.unit, guards)

    def _pairs(self, first: _Part, second: _Part) -> list[tuple[_Part, _Part]]:
        if first.somewhere or second.somewhere or (first is second and not first.phrase.free):
            return []
        return [(first, self._twin(second))]

    def _comparisons(self) -> Iterator[Predicate]:
        for place, first in enumerate(self._numbers):
            for second in self._numbers[place:]:
                for a, b in self._pairs(first, second):
                    cost = Cost.SIMPLE if self._sorts.units.are_alike(a.unit, b.unit) else Cost.LONG
                    for relation in ("=", "<", ">"):
                        yield self._predicate(infix(relation, a.phrase, b.phrase), cost, a, b)
        for parts, relations in ((self._scalars, ["="]), (self._sets, ["=", "\\subseteq"])):
            for (first, mine), (second, theirs) in product(parts, repeat=2):
                for a, b in self._pairs(first, second) if len(mine & theirs) > 1 else ():
                    for relation in relations:
                        phrase = infix(relation, a.phrase, b.phrase)
                        yield self._predicate(phrase, Cost.COMPOUND, a, b)


def _kind(value: Sym) -> str:
    if type(value) in SETS | FUNCTIONS:
        return "set" if type(value) in SETS else "function"
    return "Boolean" if is_boolean(value) else "number" if is_number(value) else "word"
