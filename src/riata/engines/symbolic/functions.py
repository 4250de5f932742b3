"""Functions, records and sequences. No operand here is a union, unless it is a key or an item."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from riata.core.values import FALSE, TRUE
from riata.engines.symbolic import integers
from riata.engines.symbolic.comparing import equal, has, matches, tally, value_at
from riata.engines.symbolic.faults import Faults, cannot, undefined
from riata.engines.symbolic.merging import choose, merge
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    PLAIN,
    Cases,
    Partial,
    Sym,
    Table,
    Text,
    Union,
    cases,
    domain_of,
    function_on,
    guarded_set,
    guards_of,
    items_of,
    mapping_of,
    row,
    set_of,
    table,
    union,
)
from riata.engines.symbolic.terms import Guard, any_of, both, either, negate
from riata.semantics.library import language


def checked(value: Sym) -> Sym:
    if type(value) not in FUNCTIONS:
        raise undefined()
    return value


def apply(faults: Faults, function: Sym, key: Sym) -> Sym:
    if type(key) in PLAIN and type(function) is not Partial:
        is_table = type(function) is Table
        value = function.mapping.get(key) if is_table else language.lookup(checked(function), key)
    else:
        value = value_at(checked(function), key)
        faults.fail_if(negate(has(domain_of(function), key)))
    if value is None:
        raise undefined()
    return value


def field(faults: Faults, record: Union, name: str) -> Sym:
    """`record.name`, for many alternatives at once: they may be all the messages of a spec."""
    place = field, name
    if place not in record.images:
        found, missing = [], []
        for option, guard in record.guards.items():
            value = option.mapping.get(name)
            if value is None:
                missing.append(guard)
            else:
                found.append((guard, value))
        record.images[place] = merge(found) if found else None, any_of(missing)
    value, is_missing = record.images[place]
    if value is None:
        raise undefined()
    faults.fail_if(is_missing)
    return value


def update(
    faults: Faults, function: Sym, key: Sym, change: Callable[[Sym], Sym], is_fixed: bool
) -> Sym:
    """`EXCEPT`, which changes nothing outside the domain. A fixed change ignores the old value."""
    mapping = dict(mapping_of(checked(function)))
    if type(key) in PLAIN and type(function) is not Partial:
        if key in mapping:
            mapping[key] = change(mapping[key])
        return table(mapping)
    domain = domain_of(function)
    found = matches(domain, key)
    fixed = faults.under(any_of([guard for guard, _ in found]), change, 0) if is_fixed else None
    for guard, each in found:
        if (new := fixed if is_fixed else faults.under(guard, change, mapping[each])) is not None:
            mapping[each] = choose(TRUE if each is key else guard, new, mapping[each])
    return function_on(domain, mapping)


def singleton(key: Sym, value: Sym) -> Sym:
    domain = set_of([(TRUE, key)])
    return function_on(domain, dict.fromkeys(guards_of(domain), value))


def overlay(left: Sym, right: Sym) -> Sym:
    """`left @@ right`."""
    first, second = domain_of(checked(left)), domain_of(checked(right))
    guards, mapping = dict(guards_of(first)), dict(mapping_of(left))
    values = mapping_of(right)
    for key, guard in guards_of(second).items():
        if (shows := both(guard, negate(has(first, key)))) is not FALSE:
            own = guards.get(key, FALSE)
            mapping[key] = choose(own, mapping.get(key), values[key])
            guards[key] = either(own, guard if own is has(first, key) else shows)
    return function_on(guarded_set(guards), mapping)


def as_sequence(function: Sym) -> Sequence[tuple[Guard, Sequence[Sym]]]:
    """The items that a function has if it is a sequence, for each length."""
    if type(function) is not Partial:
        items = items_of(function)
        return () if items is None else ((TRUE, items),)
    found: list[tuple[Guard, Sequence[Sym]]] = []
    items = []
    while len(items) <= len(function.mapping):
        guard = equal(function.domain, frozenset(range(1, len(items) + 1)))
        if guard is not FALSE:
            found.append((guard, tuple(items)))
        if (item := value_at(function, len(items) + 1)) is None:
            break
        items.append(item)
    return found


def sequence(faults: Faults, value: Sym) -> Sym:
    """The value as a union of sequences, each of a known length."""

    def of_one(option: Sym) -> Sym:
        if type(option) is Text:
            raise cannot("look inside a string that may be any string", "draw it from a finite set")
        if type(option) is not Partial:
            return option
        ways = as_sequence(option)
        faults.fail_if(negate(any_of(guard for guard, _ in ways)))
        return union([(guard, row(items)) for guard, items in ways])

    options = value.guards if type(value) is Union else (value,)
    return faults.lift(of_one, value) if {Partial, Text} & set(map(type, options)) else value


def items(value: Sym) -> Sequence[Sym]:
    found = items_of(value)
    if found is None:
        raise undefined()
    return found


def head(value: Sym) -> Sym:
    if not items(value):
        raise undefined()
    return items(value)[0]


def tail(value: Sym) -> Sym:
    head(value)
    return row(items(value)[1:])


def subsequence(faults: Faults, value: Sym, first: Sym, last: Sym) -> Sym:
    """`first` and `last` are checked integers."""
    whole = value if type(value) is str else items(value)
    part = (lambda text: text) if type(value) is str else row
    empty = negate(integers.at_most(first, last))
    options = [(empty, part(whole[:0]))]
    for low in range(1, len(whole) + 1):
        if (starts := equal(first, low)) is not FALSE:
            ends = range(low, len(whole) + 1)
            options += [
                (both(starts, equal(last, high)), part(whole[low - 1 : high])) for high in ends
            ]
    within = both(integers.at_most(1, first), integers.at_most(last, len(whole)))
    faults.fail_if(negate(either(empty, within)))
    return faults.join([option for option in options if option[0] is not FALSE])


def packed(ordered: Cases) -> Sym:
    """The sequence of the values whose guards hold."""
    if all(guard is TRUE for guard, _ in ordered):
        return row([value for _, value in ordered])
    counts = tally(guard for guard, _ in ordered)
    found = []
    for place in range(len(ordered)):
        there = [(both(g, counts[i][place]), v) for i, (g, v) in enumerate(ordered) if i >= place]
        if there := [option for option in there if option[0] is not FALSE]:
            found.append(merge(there))
    return union([(guard, row(found[:length])) for length, guard in enumerate(counts[-1])])


def guarded_items(faults: Faults, value: Sym) -> Cases:
    """The item at each place of any sequence, with the guard that it is that long."""
    options = [(guard, items_of(each)) for guard, each in cases(sequence(faults, value))]
    faults.fail_if(any_of(guard for guard, found in options if found is None))
    rows = [(guard, found) for guard, found in options if found is not None]
    places = []
    for place in range(max((len(found) for _, found in rows), default=0)):
        there = [(guard, found[place]) for guard, found in rows if place < len(found)]
        places.append(
            (TRUE if len(there) == len(rows) else any_of(g for g, _ in there), merge(there))
        )
    return places
