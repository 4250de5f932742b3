"""The kinds of described set."""

from __future__ import annotations

import itertools
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cached_property
from math import comb, prod

from riata.core.values import FALSE, TRUE, SymbolicSet
from riata.engines.symbolic import clashes, integers
from riata.engines.symbolic.comparing import cardinality, distinct, equal, members, value_at
from riata.engines.symbolic.described import (
    MAX_LISTED,
    NO_PICK,
    Described,
    Pick,
    admit_each,
    admits,
    admits_all,
    cardinality_of,
    fits,
    foreign,
    leave_open,
    listed,
    pick,
    pick_among,
    size,
    total,
    unlistable,
)
from riata.engines.symbolic.faults import Faults, Found, cannot
from riata.engines.symbolic.functions import as_sequence
from riata.engines.symbolic.merging import choose
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    MAX_NUMBERS,
    MAX_SPELLED,
    SETS,
    Cases,
    Set,
    Sym,
    combinations,
    domain_of,
    function_on,
    guarded_set,
    guards_of,
    is_number,
    mapping_of,
    set_of,
    union,
)
from riata.engines.symbolic.terms import (
    Guard,
    Number,
    Variables,
    add,
    all_of,
    any_of,
    at_most,
    both,
    either,
    implies,
    negate,
    select_number,
    subtract,
)


class Range(Described):
    def __init__(self, faults: Faults, low: Sym, high: Sym) -> None:
        super().__init__(faults)
        self.low, self.high = integers.checked(faults, low), integers.checked(faults, high)

    @cached_property
    def _limits(self) -> tuple[Sym, int, Guard] | None:
        """A start, how many integers from there on cover the range, and when they do not."""
        low, high = integers.bounds(self.low), integers.bounds(self.high)
        if low and high and high[1] - low[0] < MAX_NUMBERS:
            return low[0], max(0, high[1] - low[0] + 1), FALSE
        start, end = integers.as_number(self.low), integers.as_number(self.high)
        if isinstance(width := subtract(end, start), int):
            return start, max(0, width + 1), FALSE
        if low and high:
            return low[0], high[1] - low[0] + 1, FALSE
        return self._asked(low[0], end) if low else None

    def _asked(self, start: int, end: Number) -> tuple[Sym, int, Guard] | None:
        """The facts so far may bound the end, as `N \\in Nat /\\ N <= 5` does."""

        def covers(length: int) -> bool:
            return not self.faults.can_reach(at_most(start + length, end))

        if not covers(MAX_NUMBERS):
            return None
        length = bisect_left(range(MAX_NUMBERS), True, key=covers)
        return start, length, at_most(start + length, end)

    def size(self) -> int | None:
        return self._limits[1] if self._limits else None

    def admits(self, element: Sym) -> Guard:
        if not is_number(element):
            return foreign(self.faults, element, integers.at_most(self.low, self.high))
        return both(integers.at_most(self.low, element), integers.at_most(element, self.high))

    def cardinality(self) -> Sym:
        if fits(self, MAX_SPELLED):
            return super().cardinality()
        width = subtract(integers.as_number(self.high), integers.as_number(self.low))
        return select_number(at_most(0, width), add(width, 1), 0)

    def _listed(self) -> Sym:
        if type(self.low) is int and type(self.high) is int:
            return frozenset(range(self.low, self.high + 1))
        assert self._limits
        start, length, exceeds = self._limits
        if exceeds is not FALSE:  # The listing may be used again, where other guards hold.
            self.faults.add({unlistable(None): exceeds})
        numbers = [add(start, index) for index in range(length)]
        return guarded_set({n: self.admits(n) if type(n) is int else TRUE for n in numbers})

    def pick(self, pool: Variables) -> Pick:
        if fits(self, MAX_NUMBERS):
            return pick(self.faults, pool, self.whole())
        low, high = integers.as_number(self.low), integers.as_number(self.high)
        number = pool.variable(is_boolean=False)
        least, most = integers.bounds(low), integers.bounds(high)
        bounds = least and most and (least[0], max(least[1], most[1]))
        within = both(at_most(low, number), at_most(number, high))
        return at_most(low, high), select_number(within, number, low, bounds)


class Subsets(Described):
    def __init__(self, faults: Faults, base: Sym) -> None:
        super().__init__(faults)
        self._base = base

    @property
    def is_of_unknown_set(self) -> bool:
        return type(listed(self.faults, self._base)) is Set

    def size(self) -> int | None:
        bound = size(self._base)
        return None if bound is None else 1 << min(bound, 62)

    def admits(self, element: Sym) -> Guard:
        if type(element) is SymbolicSet:
            raise unlistable(None)
        if type(element) not in SETS:
            return foreign(self.faults, element)
        return admits_all(self.faults, self._base, members(element))

    def cardinality(self) -> Sym:
        return integers.apply("^", self.faults, 2, cardinality_of(self.faults, self._base))

    def _listed(self) -> Sym:
        subsets: list[tuple[Guard, tuple[Sym, ...]]] = [(TRUE, ())]
        for guard, element in members(listed(self.faults, self._base)):
            subsets += [(both(g, guard), (*subset, element)) for g, subset in subsets]
        return set_of((g, guarded_set(dict.fromkeys(subset, TRUE))) for g, subset in subsets)

    def pick(self, pool: Variables) -> Pick:
        if size(self._base) is None:
            raise _unbounded("subset of an infinite set", "x \\subseteq 0..9")
        elements = members(listed(self.faults, self._base))
        return TRUE, guarded_set({e: both(guard, pool.variable()) for guard, e in elements})


class SizedSubsets(Subsets):
    """`kSubset`."""

    def __init__(self, faults: Faults, wanted: int, base: Sym) -> None:
        super().__init__(faults, listed(faults, base))
        self._wanted = wanted

    def _among(self, elements: int) -> int:
        return comb(elements, self._wanted) if self._wanted >= 0 else 0

    def size(self) -> int | None:
        return self._among(size(self._base) or 0)

    def admits(self, element: Sym) -> Guard:
        has_size = equal(cardinality(element), self._wanted) if type(element) in SETS else TRUE
        return both(has_size, self.faults.under(has_size, super().admits, element) or FALSE)

    def cardinality(self) -> Sym:
        have, most = cardinality(self._base), size(self._base) or 0
        return union([(equal(have, n), self._among(n)) for n in range(most + 1)])

    def _listed(self) -> Sym:
        ways = itertools.combinations(distinct(self._base), self._wanted) if self.size() else ()
        return set_of(
            (all_of(g for g, _ in way), guarded_set({e: TRUE for _, e in way})) for way in ways
        )

    def pick(self, pool: Variables) -> Pick:
        _, subset = super().pick(pool)
        return equal(cardinality(subset), self._wanted), subset


class Functions(Described):
    """The functions that map each key of a listed domain into a set of its own."""

    def __init__(self, faults: Faults, domain: Sym, ranges: Mapping[Sym, Sym]) -> None:
        super().__init__(faults)
        self._keys = {key: guard for guard, key in distinct(domain)}
        self._domain, self._ranges = guarded_set(self._keys), ranges

    def size(self) -> int | None:
        sizes = [size(self._ranges[key]) for key in self._keys]
        absent = [guard is not TRUE for guard in self._keys.values()]
        if None in sizes:
            return None
        return min(prod((n or 0) + more for n, more in zip(sizes, absent, strict=True)), 1 << 62)

    def admits(self, element: Sym) -> Guard:
        if type(element) not in FUNCTIONS:
            return foreign(self.faults, element)
        faults, has_keys = self.faults, equal(domain_of(element), self._domain)
        if has_keys is not TRUE and faults.checks_kinds:
            leave_open(faults, clashes.clash(domain_of(element), self._domain))
        values = ((guard, key, value_at(element, key)) for key, guard in self._keys.items())
        parts = ((g, self._ranges[key], value) for g, key, value in values if value is not None)
        return both(has_keys, faults.under(has_keys, admit_each, faults, parts) or FALSE)

    def cardinality(self) -> Sym:
        faults, product = self.faults, 1
        for key, guard in self._keys.items():
            factor = faults.under(guard, cardinality_of, faults, self._ranges[key])
            if factor is not None:
                product = integers.apply("*", faults, product, choose(guard, factor, 1))
        return product

    def _listed(self) -> Sym:
        ways: list[Cases] = []
        for key, guard in self._keys.items():
            values = members(listed(self.faults, self._ranges[key]))
            absent = [(negate(guard), None)] * (guard is not TRUE)
            ways.append([*absent, *((both(guard, g), value) for g, value in values)])
        found = []
        for guard, values in combinations(ways):
            mapping = {k: v for k, v in zip(self._keys, values, strict=True) if v is not None}
            found.append((guard, function_on(guarded_set(dict.fromkeys(mapping, TRUE)), mapping)))
        return set_of(found)

    def pick(self, pool: Variables) -> Pick:
        picks = {key: pick(self.faults, pool, self._ranges[key]) for key in self._keys}
        possible = all_of(implies(guard, picks[key][0]) for key, guard in self._keys.items())
        return possible, function_on(self._domain, {key: each[1] for key, each in picks.items()})


class Sequences(Described):
    def __init__(self, faults: Faults, base: Sym) -> None:
        super().__init__(faults)
        self._base = base

    def size(self) -> int | None:
        return 1 if self._base == frozenset() else None

    def admits(self, element: Sym) -> Guard:
        if type(element) not in FUNCTIONS:
            return foreign(self.faults, element)
        is_sequence = any_of(guard for guard, _ in as_sequence(element))
        if is_sequence is not TRUE and self.faults.checks_kinds:
            keys = domain_of(element)
            numbered = (frozenset(range(1, n + 1)) for n in range(len(guards_of(keys)) + 1))
            leave_open(self.faults, any_of(clashes.clash(keys, each) for each in numbered))
        mapping = mapping_of(element)
        items = [(guard, mapping[key]) for guard, key in members(domain_of(element))]
        inside = self.faults.under(is_sequence, admits_all, self.faults, self._base, items)
        return both(is_sequence, inside or FALSE)

    def _listed(self) -> Sym:
        return frozenset([()])

    def pick(self, pool: Variables) -> Pick:
        if self.size():
            return TRUE, ()
        raise _unbounded("sequence", "x \\in UNION {[1..n -> S] : n \\in 0..4}")


def _unbounded(what: str, bounded: str) -> Exception:
    advice = (
        f"bound it, as in  {bounded};  outside an invariant, "
        "x = Gen(4)  before this does too, with  EXTENDS Apalache"
    )
    return cannot(f"range over every {what}", advice)


class Filtered(Described):
    """It is also an intersection, or a difference."""

    def __init__(
        self, faults: Faults, base: Sym, test: Callable[[Sym], Guard], other: Sym = None
    ) -> None:
        """`other` is the second operand, which must have a value for this set to be listed."""
        super().__init__(faults)
        self._base, self._test, self._other = base, test, other

    def _passes(self, guard: Guard, element: Sym) -> Guard:
        return both(guard, self.faults.under(guard, self._test, element) or FALSE)

    def size(self) -> int | None:
        return size(self._base)

    def admits(self, element: Sym) -> Guard:
        return self._passes(admits(self.faults, self._base, element), element)

    def _listed(self) -> Sym:
        elements = members(listed(self.faults, self._base))
        if type(self._other) is Faulty:
            self._other.used()
        return guarded_set({element: self._passes(guard, element) for guard, element in elements})

    def pick(self, pool: Variables) -> Pick:
        if fits(self, MAX_NUMBERS):
            return pick(self.faults, pool, self.whole())
        guard, element = pick(self.faults, pool, self._base)
        return self._passes(guard, element), element


class Joined(Described):
    """The union of the sets whose guards hold."""

    def __init__(self, faults: Faults, parts: list[tuple[Guard, Sym]], is_ordered: bool) -> None:
        """Unless the parts are ordered, one that has an element excuses a clash with another."""
        super().__init__(faults)
        self._is_ordered = is_ordered
        self._parts = parts

    def size(self) -> int | None:
        return total([size(part) for _, part in self._parts])

    def admits(self, element: Sym) -> Guard:
        faults, before = self.faults, self.faults.take(self.faults.incomparable)
        found: Guard = FALSE
        for guard, part in self._parts:
            inside = faults.under(both(guard, negate(found)), admits, faults, part, element)
            found = either(found, both(guard, inside or FALSE))
        open = faults.take(faults.incomparable)
        open = open if self._is_ordered else both(open, negate(found))
        leave_open(faults, either(before, open))
        return both(found, negate(open))

    def _listed(self) -> Sym:
        guards: dict[Sym, Guard] = {}
        for guard, part in self._parts:
            elements = self.faults.under(guard, listed, self.faults, part) or frozenset()
            for element, within in guards_of(elements).items():
                guards[element] = either(guards.get(element, FALSE), both(guard, within))
            if len(guards) > MAX_LISTED:
                raise unlistable(len(guards))
        whole = guarded_set(guards)
        self.faults.fail_on_clash(clashes.within, whole)
        return whole

    def pick(self, pool: Variables) -> Pick:
        picks = [
            (guard, self.faults.under(guard, pick, self.faults, pool, part) or NO_PICK)
            for guard, part in self._parts
        ]
        return pick_among(pool, [(both(guard, g), value) for guard, (g, value) in picks])


class Faulty(Described):
    """An operand whose faults count only if it is looked at, as in the evaluator."""

    def __init__(self, faults: Faults, value: Sym, found: Found) -> None:
        super().__init__(faults)
        self._value, self._found = value, found

    def used(self) -> Sym:
        return self.faults.again(self._value, self._found)

    def size(self) -> int | None:
        return size(self._value)

    def admits(self, element: Sym) -> Guard:
        return admits(self.faults, self.used(), element)

    def _listed(self) -> Sym:
        return listed(self.faults, self.used())

    def pick(self, pool: Variables) -> Pick:
        return pick(self.faults, pool, self.used())
