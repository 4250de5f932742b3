"""Find the innermost part of a value that keeps it out of a set such as `[Node -> Seq(Entry)]`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from riata.core.ir import Binder, Binds, Record
from riata.core.values import Function, Value, entries, ordered
from riata.explaining.tla.behaviour import Behaviour, Site
from riata.explaining.tla.places import WHOLE, Ask, Aspect, member
from riata.semantics.library import sets

_OTHER_DOMAIN, _OTHER_KIND = 1_000, 1_000_000


class MembershipFailure(NamedTuple):
    ask: Ask
    """Where it is in the whole value."""
    value: Value
    """The value at `ask.path`, or the element that is asked about."""
    wanted: Site
    """The set that `value` is not in."""
    distance: int = _OTHER_KIND
    """Among the members of a union, it is least for the one that was probably meant."""
    inner: MembershipFailure | None = None
    """What is wrong within the element."""


def misfits(behaviour: Behaviour, value: Value, wanted: Site) -> list[MembershipFailure]:
    """Together they keep `value` out of `wanted`. The most telling one comes first."""
    site = behaviour.peel(wanted)
    expr, operator = site.expr, site.operator
    if operator == "\\cup":
        return _in_union(behaviour, value, wanted)
    if operator == "SUBSET" and type(value) is frozenset:
        return [stray(behaviour, value, site.operands[0])]
    if isinstance(expr, Binder) and expr.kind is Binds.FILTER:
        base = site.operands[0]
        if not behaviour.contains(base, value):
            return misfits(behaviour, value, base)
    if isinstance(value, tuple | Function) and (ranges := _ranges(site, value)) is not None:
        bad = [(k, v, r) for k, v, r in ranges if not behaviour.contains(r, v)]
        if not bad:
            return [MembershipFailure(Ask((), Aspect.DOMAIN), value, wanted, _OTHER_DOMAIN)]
        key, item, inner = bad[0]
        found = misfits(behaviour, item, inner)
        return [each._replace(ask=each.ask.under(key), distance=len(bad)) for each in found]
    return [MembershipFailure(WHOLE, value, wanted)]


def stray(behaviour: Behaviour, subset: frozenset[Value], wanted: Site) -> MembershipFailure:
    """The first element of `subset` that is not in `wanted`."""
    element = next(each for each in ordered(subset) if not behaviour.contains(wanted, each))
    return MembershipFailure(
        member(element), element, wanted, 1, misfits(behaviour, element, wanted)[0]
    )


def _ranges(
    site: Site, value: tuple[Value, ...] | Function
) -> Iterable[tuple[Value, Value, Site]] | None:
    """Each entry with the set that it must be in; none of them if the domain is wrong."""
    pairs, parts = entries(value), site.operands
    if site.operator == "[S -> T]" or site.operator == "Seq":
        return [(key, item, parts[-1]) for key, item in pairs]
    keys: Iterable[Value]
    if isinstance(site.expr, Record) and site.expr.is_set:
        keys = site.expr.names
    elif site.operator == "\\X":
        keys = range(1, len(parts) + 1)
    else:
        return None
    if sets.domain(value) != frozenset(keys):
        return []
    return [(key, item, part) for (key, item), part in zip(pairs, parts, strict=True)]


def _in_union(behaviour: Behaviour, value: Value, wanted: Site) -> list[MembershipFailure]:
    groups = [misfits(behaviour, value, part) for part in _members(behaviour, wanted)]
    groups.sort(key=lambda group: group[0].distance)
    if groups[0][0].distance == _OTHER_KIND:
        return [MembershipFailure(WHOLE, value, wanted)]
    # Whatever has parts is in no set such as {None}, however its other parts are changed.
    return [each for group in groups for each in group if not _is_plain(behaviour, each)]


def _members(behaviour: Behaviour, union: Site) -> Iterator[Site]:
    site = behaviour.peel(union)
    if site.operator == "\\cup":
        for part in site.operands:
            yield from _members(behaviour, part)
    else:
        yield union


def _is_plain(behaviour: Behaviour, misfit: MembershipFailure) -> bool:
    if misfit.ask != WHOLE or not behaviour.is_constant(misfit.wanted):
        return False
    if behaviour.peel(misfit.wanted).operator != "{,}":
        return False
    elements = sets.elements(behaviour.value(misfit.wanted))
    return not any(isinstance(each, tuple | Function | frozenset) for each in elements)
