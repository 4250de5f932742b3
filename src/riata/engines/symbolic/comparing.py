"""Equality, membership and the order of values, for values that are listed."""

from __future__ import annotations

from collections.abc import Iterable

from riata.core.values import FALSE, TRUE, ModelValue, SymbolicSet, boolean, ordered, sort_key
from riata.engines.symbolic.faults import cannot
from riata.engines.symbolic.merging import merge
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    MAX_NUMBERS,
    PLAIN,
    SETS,
    Cases,
    Partial,
    Set,
    Sym,
    Text,
    Union,
    cases,
    count,
    domain_of,
    guards_of,
    is_boolean,
    is_number,
    mapping_of,
    spelled,
    union,
)
from riata.engines.symbolic.terms import (
    Guard,
    Number,
    SmtTerm,
    add,
    all_of,
    any_of,
    below,
    both,
    either,
    equivalent,
    first_of,
    implies,
    negate,
    same_number,
    select,
    select_number,
)

_MAX_SORTED = 64
_NAMES = frozenset({int, str, ModelValue})
"""The values that equal no alternative of a union but themselves, a `SmtTerm` or a `Text`."""


def equal(a: Sym, b: Sym) -> Guard:
    if a is b:
        return TRUE
    if type(a) in PLAIN:
        if type(b) in PLAIN:
            return boolean(a == b)
        a, b = b, a
    if type(b) is Union and type(a) is not Union:
        a, b = b, a
    if type(a) is SmtTerm:
        if a.is_boolean:
            return equivalent(a, b) if is_boolean(b) else FALSE
        return same_number(a, b) if is_number(b) else FALSE
    known: Guard | None = a.equals.get(b)
    if known is None:
        known = a.equals[b] = _equal_compounds(a, b)
        if type(b) is type(a):
            b.equals[a] = known
    return known


def _equal_compounds(a: Sym, b: Sym) -> Guard:
    kind = type(a)
    if kind is Union:
        return _equal_to_union(a, b)
    if kind is Text:
        if type(b) is str:
            return same_number(a.code, a.pool.code_of(b))
        return same_number(a.code, b.code) if type(b) is Text else FALSE
    if kind is Set:
        return _equal_sets(a, b) if type(b) in SETS else FALSE
    return _equal_functions(a, b) if type(b) in FUNCTIONS else FALSE


def _equal_to_union(a: Union, b: Sym) -> Guard:
    if type(b) in _NAMES and PLAIN.issuperset(map(type, a.guards)):
        return a.guards.get(b, FALSE)
    return any_of([both(guard, equal(b, option)) for option, guard in a.guards.items()])


def _equal_sets(a: Set, b: Sym) -> Guard:
    if not a.is_plain or (type(b) is Set and not b.is_plain):
        return both(is_subset(a, b), is_subset(b, a))
    left, right = a.guards, guards_of(b)
    if (missing := any_of(g for element, g in right.items() if element not in left)) is TRUE:
        return FALSE
    same = all_of(equivalent(guard, right.get(e, FALSE)) for e, guard in left.items())
    return both(same, negate(missing))


def _equal_functions(a: Sym, b: Sym) -> Guard:
    left, right = mapping_of(a), mapping_of(b)
    if type(a) is not Partial and type(b) is not Partial:
        if left.keys() != right.keys():
            return FALSE
        return all_of(equal(value, right[key]) for key, value in left.items())
    if (same := equal(domain_of(a), domain_of(b))) is FALSE:
        return FALSE
    agreements = (
        implies(both(guard, match), equal(left[key], right[other]))
        for key, guard in guards_of(domain_of(a)).items()
        for match, other in matches(domain_of(b), key)
    )
    return both(same, all_of(agreements))


def matches(listed: Sym, wanted: Sym) -> Cases:
    """The elements that may equal a value, each with the guard that it is there and does."""
    if type(listed) is frozenset or (listed.is_plain and type(wanted) in PLAIN):
        return _matches(listed, wanted)
    found: Cases | None = listed.matched.get(wanted)
    if found is None:
        found = listed.matched[wanted] = _matches(listed, wanted)
    return found


def _matches(listed: Sym, wanted: Sym) -> Cases:
    is_plain = type(listed) is frozenset or listed.is_plain
    if is_plain and type(wanted) in PLAIN:
        if type(listed) is frozenset:
            return [(TRUE, wanted)] if wanted in listed else []
        return [(listed.guards[wanted], wanted)] if wanted in listed.guards else []
    guards = guards_of(listed)
    if is_plain and type(wanted) is not SmtTerm and count(wanted) <= len(guards):
        return [(both(g, guards[value]), value) for g, value in spelled(wanted) if value in guards]
    found = [(both(guard, equal(element, wanted)), element) for element, guard in guards.items()]
    return [match for match in found if match[0] is not FALSE]


def has(listed: Sym, element: Sym) -> Guard:
    if type(element) is Union:
        inside = [(guard, has(listed, option)) for option, guard in element.guards.items()]
        if all(found is TRUE for _, found in inside):
            return TRUE
        return any_of([both(guard, found) for guard, found in inside])
    if type(listed) is Set and listed.guards.get(element) is TRUE:
        return TRUE
    if type(listed) is frozenset and count(element) <= len(listed):
        if type(element) in PLAIN:
            return boolean(element in listed)
        if all(value in listed for _, value in spelled(element)):
            return TRUE
    return any_of([guard for guard, _ in matches(listed, element)])


def is_subset(a: Sym, b: Sym) -> Guard:
    return all_of(implies(guard, has(b, element)) for element, guard in guards_of(a).items())


def members(listed: Sym) -> list[tuple[Guard, Sym]]:
    """The possible elements: in their order if all are plain, and else some perhaps twice."""
    if type(listed) is frozenset:
        return [(TRUE, element) for element in ordered(listed)]
    if not listed.is_plain:
        return [(guard, element) for element, guard in listed.guards.items()]
    return [(listed.guards[element], element) for element in ordered(frozenset(listed.guards))]


def distinct(listed: Sym) -> list[tuple[Guard, Sym]]:
    """The possible elements, with guards that hold only for the first of equal ones."""
    found = members(listed)
    if type(listed) is frozenset or listed.is_plain:
        return found
    return [
        (both(guard, negate(any_of(both(g, equal(e, element)) for g, e in found[:i]))), element)
        for i, (guard, element) in enumerate(found)
    ]


def tally(guards: Iterable[Guard]) -> list[list[Guard]]:
    """`tally(guards)[i][n]` says that exactly n of the first i guards hold."""
    rows: list[list[Guard]] = [[TRUE]]
    for guard in guards:
        last = rows[-1]
        pairs = zip([FALSE, *last], [*last, FALSE], strict=True)
        rows.append([select(guard, fewer, same) for fewer, same in pairs])
    return rows


def how_many(guards: Iterable[Guard]) -> Sym:
    every = list(guards)
    unknown = [guard for guard in every if type(guard) is SmtTerm]
    total: Number = sum(guard is TRUE for guard in every)
    if len(unknown) < MAX_NUMBERS:
        return union([(guard, add(total, n)) for n, guard in enumerate(tally(unknown)[-1])])
    for guard in unknown:
        total = add(total, select_number(guard, 1, 0))
    return total


def cardinality(listed: Sym) -> Sym:
    if type(listed) is frozenset:
        return len(listed)
    return how_many(guard for guard, _ in distinct(listed))


def in_order(listed: Sym) -> Cases:
    """Values whose guards, where they hold, give each element once and the least first."""
    if type(listed) is frozenset or listed.is_plain:
        return members(listed)
    if listed.ordered is None:
        found = [member for member in distinct(listed) if member[0] is not FALSE]
        if len(found) > _MAX_SORTED:
            raise cannot(f"order more than {_MAX_SORTED} values that are not known")
        ranks = [
            tally(both(g, precedes(other, element)) for g, other in found if other is not element)
            for _, element in found
        ]
        listed.ordered = []
        for place in range(len(found)):
            there = [
                (both(g, rank[-1][place]), e) for (g, e), rank in zip(found, ranks, strict=True)
            ]
            if there := [option for option in there if option[0] is not FALSE]:
                listed.ordered.append((any_of(guard for guard, _ in there), merge(there)))
    return listed.ordered  # type: ignore[no-any-return]


def _rank(value: Sym) -> int:
    """The place of its kind in the order of values."""
    if type(value) is SmtTerm:
        return 0 if value.is_boolean else 1
    if type(value) in FUNCTIONS or type(value) in SETS:
        return 4 if type(value) in FUNCTIONS else 5
    return 2 if type(value) is Text else int(sort_key(value)[0])


def precedes(a: Sym, b: Sym) -> Guard:
    """Whether `a` is before `b` in the order of `riata.core.values`."""
    if type(a) in PLAIN and type(b) in PLAIN:
        return boolean(sort_key(a) < sort_key(b))
    if type(a) is Union or type(b) is Union:
        pairs = ((both(g, h), x, y) for g, x in cases(a) for h, y in cases(b))
        return any_of([both(guard, precedes(x, y)) for guard, x, y in pairs if guard is not FALSE])
    if _rank(a) != _rank(b):
        return boolean(_rank(a) < _rank(b))
    if is_boolean(a):
        return both(negate(a), b)
    if is_number(a):
        return below(a, b)
    if type(a) in SETS:
        return _set_precedes(a, b)
    if type(a) in FUNCTIONS:
        return _function_precedes(a, b)
    assert Text in (type(a), type(b)) and SymbolicSet not in (type(a), type(b))
    raise cannot("order strings that may be any string", "draw them from a finite set")


def _set_precedes(a: Sym, b: Sym) -> Guard:
    """Of two sets of one size, the first has the least element that they do not share."""
    only_a = [(both(guard, negate(has(b, element))), element) for guard, element in members(a)]
    only_b = [(both(guard, negate(has(a, element))), element) for guard, element in members(b)]
    has_least = any_of(
        both(guard, all_of(implies(g, precedes(element, other)) for g, other in only_b))
        for guard, element in only_a
    )
    left, right = cardinality(a), cardinality(b)
    return either(precedes(left, right), both(equal(left, right), has_least))


def _function_precedes(a: Sym, b: Sym) -> Guard:
    """By domain, and then by the value at the least key where they differ."""
    keys, others = domain_of(a), domain_of(b)
    same = equal(keys, others)
    first: Guard = FALSE
    for guard, key in reversed(in_order(keys)) if same is not FALSE else ():
        x, y = value_at(a, key), value_at(b, key)
        if x is not None and y is not None:
            first = select(both(guard, negate(equal(x, y))), precedes(x, y), first)
    return either(precedes(keys, others), both(same, first))


def value_at(function: Sym, key: Sym) -> Sym | None:
    """A function's value where the key is in its domain, or `None` if it never is."""
    if type(key) in PLAIN or type(key) is SmtTerm:
        return _value_at(function, key)
    if function not in key.images:
        key.images[function] = _value_at(function, key)
    return key.images[function]


def _value_at(function: Sym, key: Sym) -> Sym | None:
    mapping = mapping_of(function)
    if key in mapping and (type(function) is not Partial or function.domain.is_plain):
        return mapping[key]
    domain = domain_of(function)
    found = matches(domain, key)
    if type(domain) is Set and not domain.is_plain:
        found = list(zip(first_of(g for g, _ in found)[0], (k for _, k in found), strict=True))
    if not found:
        return None
    *others, (_, last) = found
    rest = negate(any_of(guard for guard, _ in others))
    return merge([*((guard, mapping[each]) for guard, each in others), (rest, mapping[last])])
