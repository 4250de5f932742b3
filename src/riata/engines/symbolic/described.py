"""Sets that are used through their description, because listing them is costly or impossible.

The functions here take any set: a listed one, `Nat`, `Int`, `STRING`, a `Described`, or a union.
A pick is total where it can be: it gives an element whatever its variables are, so that its guard
says only that the set is not empty, and `ENABLED` needs no quantifier.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TypeAlias

from riata.core.values import FALSE, TRUE, Shape, SymbolicSet
from riata.engines.symbolic import clashes
from riata.engines.symbolic.comparing import cardinality, has, members
from riata.engines.symbolic.faults import Faults, Found, Refused, cannot, undefined
from riata.engines.symbolic.merging import merge
from riata.engines.symbolic.symbols import SETS, Set, Sym, Text, Union, cases, is_number, union
from riata.engines.symbolic.terms import (
    Guard,
    Variables,
    all_of,
    any_of,
    at_most,
    both,
    either,
    first_of,
    implies,
    negate,
    select_number,
)

MAX_LISTED = 1 << 17
"""The most elements that a described set may have for it to be listed."""

Pick: TypeAlias = "tuple[Guard, Sym]"
"""Any value for which the guard holds is an element, and each element is such a value."""
NO_PICK: Pick = (FALSE, 0)


class Lazy(ABC):
    """A value that is written out only if it is needed whole, and then only once."""

    def __init__(self, faults: Faults) -> None:
        self.faults = faults
        self._whole: tuple[Sym, Found] | None = None

    def whole(self) -> Sym:
        if self._whole is None:
            self._whole = self.faults.apart(self._written_out)
        return self.faults.again(*self._whole)

    @abstractmethod
    def _written_out(self) -> Sym: ...


class Described(Lazy):
    @abstractmethod
    def size(self) -> int | None:
        """How many elements it may have, or `None` if there is no bound."""

    @abstractmethod
    def admits(self, element: Sym) -> Guard:
        """`element` is no union."""

    @abstractmethod
    def pick(self, pool: Variables) -> Pick: ...

    @abstractmethod
    def _listed(self) -> Sym: ...

    def cardinality(self) -> Sym:
        return cardinality(self.whole())

    def _written_out(self) -> Sym:
        bound = self.size()
        if bound is None or bound > MAX_LISTED:
            raise unlistable(bound)
        return self._listed()


def unlistable(bound: int | None) -> Refused:
    if bound is None:
        advice = (
            "give it constant bounds; a set without them can be tested with \\in or used in \\E"
        )
        return cannot("list this set, because it knows no bound on its size", advice)
    return cannot(f"list this set, because it may have more than {MAX_LISTED:,} elements")


def settled(faults: Faults, value: Sym) -> Sym:
    """A value that can be compared, or kept in another."""
    if isinstance(value, Lazy):
        return value.whole()
    if type(value) is Union and any(isinstance(option, Lazy) for option in value.guards):
        return faults.lift(lambda option: settled(faults, option), value)
    return value


def listed(faults: Faults, value: Sym) -> Sym:
    """A `Set` or a `frozenset`."""
    if type(value) in SETS:
        return value
    if isinstance(value, Described):
        return value.whole()
    if type(value) is Union:
        return faults.lift(lambda option: listed(faults, option), value)
    raise unlistable(None) if type(value) is SymbolicSet else undefined()


def is_described(value: Sym) -> bool:
    if type(value) is Union:
        return any(map(is_described, value.guards))
    return type(value) is SymbolicSet or isinstance(value, Described)


def size(value: Sym) -> int | None:
    if type(value) in SETS:
        return len(value if type(value) is frozenset else value.guards)
    if type(value) is Union:
        return total([size(option) for option in value.guards])
    if isinstance(value, Described):
        return value.size()
    return None if type(value) is SymbolicSet else 0


def cardinality_of(faults: Faults, value: Sym) -> Sym:
    if isinstance(value, Described):
        return value.cardinality()
    return cardinality(listed(faults, value))


def total(sizes: list[int | None]) -> int | None:
    return None if None in sizes else sum(filter(None, sizes))


def fits(value: Sym, most: int) -> bool:
    bound = size(value)
    return bound is not None and bound <= most


def contains(faults: Faults, whole: Sym, element: Sym) -> Guard:
    return decided(faults, admits(faults, whole, element))


def decided(faults: Faults, inside: Guard) -> Guard:
    """End a test of membership: a clash of kinds that has left it open is now an error."""
    if faults.incomparable in faults.found:
        faults.fail_if(faults.take(faults.incomparable))
    return inside


def admits(faults: Faults, whole: Sym, element: Sym) -> Guard:
    """Where kinds clash, it is false, and notes `faults.incomparable`."""
    if type(whole) in SETS:
        inside = has(whole, element)
        if faults.checks_kinds and inside is not TRUE:
            leave_open(faults, both(clashes.among(element, whole), negate(inside)))
        return inside
    if type(whole) is Union or type(element) is Union:
        return faults.lift(lambda w, e: admits(faults, w, e), whole, element)  # type: ignore[no-any-return]
    if isinstance(whole, Described):
        return whole.admits(element)
    if type(whole) is not SymbolicSet:
        raise undefined()
    if whole.parts:
        raise unlistable(None)
    if whole.shape is Shape.STRING:
        return TRUE if type(element) in (str, Text) else foreign(faults, element)
    if not is_number(element):
        return foreign(faults, element)
    return at_most(0, element) if whole.shape is Shape.NAT else TRUE


def leave_open(faults: Faults, clash: Guard) -> None:
    if clash is not FALSE and faults.checks_kinds:
        faults.add({faults.incomparable: clash})


def foreign(faults: Faults, element: Sym, where: Guard = TRUE) -> Guard:
    """What a set says of an element that is not of the kind that it holds."""
    leave_open(faults, FALSE if clashes.kind(element) is None else where)
    return FALSE


def admit_each(faults: Faults, parts: Iterable[tuple[Guard, Sym, Sym]]) -> Guard:
    """That each set admits its element where the guard holds. One that plainly does not decides."""
    unrefuted: list[Guard] = []
    open: list[Guard] = []
    for guard, whole, element in parts:
        inside, met = faults.apart(admits, faults, whole, element)
        if met:  # An element after one that is missing is not looked at.
            errors = {cause: g for cause, g in met.items() if cause is not faults.incomparable}
            faults.add(errors, both(guard, all_of(unrefuted)))
            open.append(both(guard, met.get(faults.incomparable, FALSE)))
            inside = either(inside or FALSE, open[-1])
        unrefuted.append(implies(guard, inside or FALSE))
        if unrefuted[-1] is FALSE:
            return FALSE
    leave_open(faults, both(any_of(open), all_of(unrefuted)))
    return both(all_of(unrefuted), negate(any_of(open)))


def admits_all(faults: Faults, whole: Sym, elements: list[tuple[Guard, Sym]]) -> Guard:
    return admit_each(faults, ((guard, whole, element) for guard, element in elements))


def pick(faults: Faults, pool: Variables, whole: Sym) -> Pick:
    if type(whole) in SETS:
        return pick_among(pool, members(whole))
    if type(whole) is Union:
        picks = [(g, faults.under(g, pick, faults, pool, part)) for g, part in cases(whole)]
        return joined([(both(guard, found[0]), found[1]) for guard, found in picks if found])
    if isinstance(whole, Described):
        return whole.pick(pool)
    if type(whole) is not SymbolicSet:
        raise undefined()
    number = pool.variable(is_boolean=False)
    if whole.parts:
        raise unlistable(None)
    if whole.shape is Shape.STRING:
        return TRUE, Text(number.pool, number)
    return TRUE, select_number(
        at_most(0, number), number, 0
    ) if whole.shape is Shape.NAT else number


def pick_among(pool: Variables, options: list[tuple[Guard, Sym]]) -> Pick:
    """One of the values whose guards hold. If no variable selects one, it is the last."""
    some, taken = select_one(pool, [guard for guard, _ in options])
    _, value = joined([(each, value) for each, (_, value) in zip(taken, options, strict=True)])
    return some, value


def select_one(pool: Variables, guards: list[Guard]) -> tuple[Guard, list[Guard]]:
    """That some guard holds; and for each, that it is the one of those that the solver takes."""
    selected: list[Guard] = []
    later: Guard = FALSE
    for guard in reversed(guards):
        selected.append(both(guard, either(negate(later), pool.variable())))
        later = either(later, guard)
    return later, first_of(reversed(selected))[0]


def joined(picks: list[Pick]) -> Pick:
    """One of several picks that exclude each other."""
    possible = [each for each in picks if each[0] is not FALSE]
    if not possible:
        return NO_PICK
    # Sets of unknown elements would otherwise be merged anew at each use.
    is_costly = all(type(value) is Set and not value.is_plain for _, value in possible)
    return any_of(guard for guard, _ in possible), (merge if is_costly else union)(possible)
