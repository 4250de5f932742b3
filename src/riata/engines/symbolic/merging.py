"""Join the values of several branches into one, part by part.

This is what keeps a state from growing with the number of ways to reach it. Sets are joined
element by element, and functions key by key. Sequences of different lengths and records with
different fields stay apart, as the alternatives of a union.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, compress, islice
from operator import is_, is_not

from riata.core.values import FALSE, TRUE, Boolean
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    MAX_NUMBERS,
    PLAIN,
    SETS,
    Cases,
    Partial,
    Sym,
    Text,
    Union,
    cases,
    domain_of,
    function_on,
    guarded_set,
    guards_of,
    mapping_of,
    table,
)
from riata.engines.symbolic.terms import Guard, SmtTerm, any_of, both, negate, select, select_number

_MAX_DOMAINS = 8
"""Records with more different sets of fields than this are joined as functions."""

_Groups = dict[Hashable, list[tuple[int, Guard, Sym]]]
"""By shape: the branch that each alternative is from, its guard there, and its value."""
_Keyed = Sequence[tuple[Guard, Mapping[Sym, Sym]]]
"""For each branch, its guard and what it has for each element or key."""


def merge(branches: Cases) -> Sym:
    """The value of the branch whose guard holds. If none does, it is any value."""
    branches = _distinct(branches)
    if len(branches) == 1:
        return branches[0][1]
    groups: _Groups = {}
    for index, (_, value) in enumerate(branches):
        for guard, option in cases(value):
            groups.setdefault(_shape(option), []).append((index, guard, option))
    _coarsen(groups)
    guards: dict[Sym, Guard] = {}
    for shape, members in groups.items():
        within: dict[int, list[Guard]] = {}
        for index, guard, _ in members:
            within.setdefault(index, []).append(guard)
        value = members[0][2]
        if len(members) > 1 and type(shape) is not tuple:
            # A branch with one alternative of this shape needs no more than its own guard.
            parts = [
                (both(branches[i][0], guard if len(within[i]) > 1 else TRUE), option)
                for i, guard, option in members
            ]
            value = _merge_alike(shape, _distinct(parts))
        if len(groups) == 1:
            return value
        held = merge_guards((g, any_of(within.get(i, ()))) for i, (g, _) in enumerate(branches))
        if held is not FALSE:
            guards[value] = any_of([guards.get(value, FALSE), held])
    return Union(guards) if len(guards) > 1 else next(iter(guards), branches[0][1])


def choose(condition: Guard, then: Sym, otherwise: Sym) -> Sym:
    if type(condition) is Boolean:
        return then if condition is TRUE else otherwise
    return merge([(condition, then), (negate(condition), otherwise)])


def _by_value(branches: Iterable[tuple[Guard, Sym]]) -> tuple[Cases, Sym, list[Guard]]:
    """The branches with equal values as one; and apart, the commonest value and its guards."""
    ways: dict[Sym, list[Guard]] = {}
    for guard, value in branches:
        ways.setdefault(value, []).append(guard)
    if len(ways) == 1:
        return (), *ways.popitem()
    usual = max(reversed(ways), key=lambda value: len(ways[value]))
    guards = ways.pop(usual)
    return [(any_of(each), value) for value, each in ways.items()], usual, guards


def _distinct(branches: Cases) -> Cases:
    others, usual, guards = _by_value(branches)
    if len(guards) > 1 or not others:
        return [*others, (negate(any_of([guard for guard, _ in others])), usual)]
    return [*others, (guards[0], usual)]


def merge_guards(branches: Iterable[tuple[Guard, Guard]]) -> Guard:
    others, merged, _ = _by_value(branches)
    for guard, value in others:
        merged = select(guard, value, merged)
    return merged  # type: ignore[no-any-return]


def merge_numbers(branches: Cases) -> Sym:
    merged = branches[-1][1]
    for guard, number in reversed(branches[:-1]):
        merged = select_number(guard, number, merged)
    return merged


def _shape(value: Sym) -> Hashable:
    """Values with the same shape are joined. A tuple marks one that is joined only with itself."""
    kind = type(value)
    if kind is Boolean or kind is SmtTerm:
        return Boolean if kind is Boolean or value.is_boolean else SmtTerm
    if kind in SETS:
        return frozenset
    if kind is Partial or kind is Text:
        return Partial if kind is Partial else Text
    return frozenset(mapping_of(value)) if kind in FUNCTIONS else (value,)


def _coarsen(groups: _Groups) -> None:
    """Give up the distinctions that would make a union too wide."""
    if len(groups) == 1:
        return
    numbers = [shape for shape in groups if type(shape) is tuple and type(shape[0]) is int]
    if SmtTerm in groups or len(numbers) > MAX_NUMBERS:
        for shape in numbers:
            groups.setdefault(SmtTerm, []).extend(groups.pop(shape))
    domains = [s for s in groups if type(s) is frozenset and s != set(range(1, len(s) + 1))]
    are_records = all(type(key) is str for domain in domains for key in domain)
    if Partial in groups or len(domains) > (_MAX_DOMAINS if are_records else 1):
        for domain in domains:
            groups.setdefault(Partial, []).extend(groups.pop(domain))


def _merge_alike(shape: Hashable, branches: Cases) -> Sym:
    if len(branches) == 1:
        return branches[0][1]
    if shape is Boolean:
        return merge_guards(branches)
    if shape is SmtTerm:
        return merge_numbers(branches)
    if shape is frozenset:
        return _merge_sets(branches)
    if shape is Text:
        text = branches[0][1]
        return Text(text.pool, merge_numbers([(g, each.code) for g, each in branches]), text.sort)
    mappings = [(guard, mapping_of(value)) for guard, value in branches]
    if shape is Partial:
        domains = [(guard, guards_of(domain_of(value))) for guard, value in branches]
        if slots := _slots(domains):
            domains, mappings = _renamed(domains, slots), _renamed(mappings, slots)
    merged = dict(mappings[0][1])
    for key in _differing(mappings):
        merged[key] = merge([(g, each[key]) for g, each in mappings if key in each])
    if shape is not Partial:
        return table(merged)
    return function_on(_merge_elements(domains), merged)


def _merge_sets(branches: Cases) -> Sym:
    sets = [(guard, guards_of(value)) for guard, value in branches]
    return _merge_elements(_renamed(sets, slots) if (slots := _slots(sets)) else sets)


def _merge_elements(sets: _Keyed) -> Sym:
    merged = dict(sets[0][1])
    for element in _differing(sets):
        merged[element] = merge_guards([(g, guards.get(element, FALSE)) for g, guards in sets])
    return guarded_set(merged)


def _differing(branches: _Keyed) -> Iterable[Sym]:
    """The keys on which the branches may differ. Most are copies of one, with a few changes."""
    first = branches[0][1]
    keys: dict[Sym, None] = {}
    for _, other in branches[1:]:
        found: Iterable[Sym] = chain(first, other)
        if all(map(is_, first, other)):
            changed = compress(first, map(is_not, first.values(), other.values()))
            found = chain(changed, islice(first, len(other), None), islice(other, len(first), None))
        keys |= dict.fromkeys(found)
    return keys


def _slots(branches: _Keyed) -> dict[Sym, Sym]:
    """One value for unknown elements that no two branches share, in place of each of them.

    Unknown elements are compared in pairs, so it pays to have few. If each of fifty branches adds
    a message to a set, the joined set grows by one message.
    """
    owners: dict[Sym, int] = {}
    for index, (_, elements) in enumerate(branches):
        for element in elements:
            if type(element) not in PLAIN:
                owners[element] = owners.get(element, 0) | 1 << index
    slots: dict[Hashable, list[tuple[int, list[Sym]]]] = {}
    everyone = (1 << len(branches)) - 1
    for element, own in owners.items():
        if own != everyone:
            alike = slots.setdefault(_fields(element), [])
            place = next((i for i, (taken, _) in enumerate(alike) if not taken & own), len(alike))
            taken, members = alike[place] if place < len(alike) else (0, [])
            alike[place : place + 1] = [(taken | own, [*members, element])]
    joined: dict[Sym, Sym] = {}
    for members in (members for alike in slots.values() for _, members in alike if members[1:]):
        ways = [(g, e) for e in members for i, (g, _) in enumerate(branches) if owners[e] >> i & 1]
        slot = merge(ways)
        if slot in members or not (
            slot in owners or slot in joined.values() or type(slot) in PLAIN
        ):
            joined |= dict.fromkeys(members, slot)
    return joined


def _fields(value: Sym) -> Hashable:
    """The records in a value. Those with different fields are not joined, so tags stay known."""
    if type(value) is Union:
        options = frozenset(map(_fields, value.guards))
        return options if len(options) > 1 else next(iter(options))
    if type(value) not in FUNCTIONS:
        return None
    return frozenset((k, _fields(v)) for k, v in mapping_of(value).items() if type(k) is str)


def _renamed(branches: _Keyed, slots: Mapping[Sym, Sym]) -> list[tuple[Guard, Mapping[Sym, Sym]]]:
    return [(g, {slots.get(key, key): part for key, part in each.items()}) for g, each in branches]
