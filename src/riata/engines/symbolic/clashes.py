"""When two values cannot be compared. The rule is that of `riata.core.values.clashes`.

Nearly all values have one kind at each place. Their outlines show that at a glance, so they are
seldom compared in earnest.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any, TypeAlias

from riata.core.values import FALSE, TRUE, ModelValue, boolean
from riata.core.values import clashes as plain
from riata.engines.symbolic.comparing import equal, in_order, members, value_at
from riata.engines.symbolic.functions import as_sequence, packed
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    PLAIN,
    SETS,
    Sym,
    Text,
    Union,
    cases,
    domain_of,
    guards_of,
    is_boolean,
    is_number,
    is_plain,
    items_of,
    mapping_of,
)
from riata.engines.symbolic.terms import Guard, SmtTerm, all_of, any_of, both, either, negate

_Outline: TypeAlias = "frozenset[tuple[Hashable, Hashable, Any]]"
"""Each kind that a value may have, with each step into it and the outline of what is there."""
_ELEMENT, _KEY, _ANY_KEY = (0,), (1,), (2,)


def kind(value: Sym) -> Hashable:
    """Of what is no union. It is `None` for a model value that may be compared with anything."""
    if type(value) is ModelValue:
        return plain.model_type(value)
    if is_boolean(value) or is_number(value):
        return bool if is_boolean(value) else int
    if type(value) is str or type(value) is Text:
        return str
    return tuple if type(value) in FUNCTIONS else frozenset


def _outline(value: Sym) -> _Outline:
    if type(value) in PLAIN:
        return _plain_outline(value)
    if type(value) is SmtTerm:
        return _plain_outline(TRUE if value.is_boolean else 0)
    if value.outline is None:
        value.outline = _outlined(value)
    return value.outline  # type: ignore[no-any-return]


def _outlined(value: Sym) -> _Outline:
    if type(value) is Union:
        return _of_any(value.guards)
    if (own := kind(value)) is None:
        return frozenset()
    parts: list[tuple[Hashable, Any]] = [(None, None)]
    if type(value) in SETS:
        parts.append((_ELEMENT, _of_any(guards_of(value))))
    elif type(value) in FUNCTIONS:
        mapping = mapping_of(value)
        parts.append((_KEY, _of_any(mapping)))
        parts += [(k if type(k) in (int, str) else _ANY_KEY, _outline(mapping[k])) for k in mapping]
    return _shared(frozenset([(own, step, inner) for step, inner in parts]))


_plain_outline = lru_cache(1 << 14)(_outlined)


@lru_cache(1 << 12)
def _shared(outline: _Outline) -> _Outline:
    """One copy of equal outlines, which then compare at once."""
    return outline


def _of_any(values: Iterable[Sym]) -> _Outline:
    return _shared(frozenset().union(*set(map(_outline, values))))


@lru_cache(1 << 12)
def _may_meet(ours: _Outline, theirs: _Outline) -> bool:
    """Whether the two have different kinds at some place."""
    if not (ours and theirs):
        return False
    if len({own for own, _, _ in ours | theirs}) > 1:
        return True
    steps: dict[Hashable, set[_Outline]] = {}
    for _, step, inner in theirs:
        if step is not None:
            steps.setdefault(step, set()).add(inner)
    values = {inner for step in steps.keys() - {_ELEMENT, _KEY} for inner in steps[step]}
    for _, step, inner in ours:
        others = values if step == _ANY_KEY else steps.get(step, set())
        if type(step) in (int, str):
            others = others | steps.get(_ANY_KEY, set())
        if any(_may_meet(inner, other) for other in others):
            return True
    return False


def clash(a: Sym, b: Sym) -> Guard:
    if type(a) in PLAIN and type(b) in PLAIN:
        return boolean(plain.clash(a, b) is not None)
    if a is b or not _may_meet(_outline(a), _outline(b)):
        return FALSE
    if type(a) is Union or type(b) is Union:
        pairs = ((g, h, clash(x, y)) for g, x in cases(a) for h, y in cases(b))
        return any_of([all_of(parts) for parts in pairs if parts[2] is not FALSE])
    if kind(a) != kind(b):
        return TRUE
    if type(a) in FUNCTIONS and type(b) in FUNCTIONS:
        return _of_functions(a, b)
    if type(a) not in SETS or type(b) not in SETS or across(a, b) is FALSE:
        return FALSE
    left, right = (
        [(guard, items_of(row) or ()) for guard, row in cases(packed(in_order(each)))]
        for each in (a, b)
    )
    return any_of(
        all_of([g, h, _wherever_different([(TRUE, x, y) for x, y in zip(xs, ys, strict=True)])])
        for g, xs in left
        for h, ys in right
        if len(xs) == len(ys)
    )


def _of_functions(a: Sym, b: Sym) -> Guard:
    keys, others = domain_of(a), domain_of(b)
    if (same := equal(keys, others)) is FALSE:
        return clash(keys, others)
    pairs = [(guard, value_at(a, key), value_at(b, key)) for guard, key in in_order(keys)]
    pairs = [pair for pair in pairs if pair[1] is not None and pair[2] is not None]
    first: Guard = FALSE
    is_sequence = any_of(guard for guard, _ in as_sequence(a))
    for guard, x, y in reversed(pairs) if is_sequence is not FALSE else ():
        first = either(both(guard, clash(x, y)), both(either(negate(guard), equal(x, y)), first))
    elsewhere = both(negate(is_sequence), _wherever_different(pairs))
    return either(clash(keys, others), both(same, either(both(is_sequence, first), elsewhere)))


def _wherever_different(pairs: Sequence[tuple[Guard, Sym, Sym]]) -> Guard:
    """That some pair whose guard holds clashes, and that all the others clash or are equal."""
    clashing = [both(guard, clash(x, y)) for guard, x, y in pairs]
    if (some := any_of(clashing)) is FALSE:
        return FALSE
    settled = zip(clashing, pairs, strict=True)
    return both(some, all_of(any_of([c, negate(g), equal(x, y)]) for c, (g, x, y) in settled))


def among(value: Sym, listed: Sym) -> Guard:
    """That a value clashes with an element of a set."""
    if not _may_meet(_outline(value), _elements(listed)):
        return FALSE
    return any_of([both(guard, clash(value, element)) for guard, element in members(listed)])


def _elements(listed: Sym) -> _Outline:
    return next(inner for _, step, inner in _outline(listed) if step == _ELEMENT)  # type: ignore[no-any-return]


def across(a: Sym, b: Sym) -> Guard:
    """That an element of one set clashes with an element of another."""
    if not _may_meet(_elements(a), _elements(b)) or _are_comparable(a, b):
        return FALSE
    return any_of([both(guard, among(element, b)) for guard, element in members(a)])


def within(listed: Sym) -> Guard:
    """That two elements of a set clash."""
    if not _may_meet(_elements(listed), _elements(listed)) or _are_comparable(listed):
        return FALSE
    pairs = combinations(members(listed), 2)
    return any_of([all_of([clash(x, y), g, h]) for (g, x), (h, y) in pairs])


def _are_comparable(*sets: Sym) -> bool:
    """Whether all possible elements are plain, and no two of them clash."""
    if not all(map(is_plain, sets)):
        return False
    return plain.clash_within(frozenset().union(*map(guards_of, sets))) is None
