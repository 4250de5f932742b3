"""What an expression rests on: the parts that it reads, and the elements that it finds.

`reads` gives parts that suffice for a value, so a count of some messages reads all of them. Here
it reads only those that it counted: what a collection holds besides is no evidence.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from itertools import islice
from typing import NamedTuple

from riata.core.ir import Binder, Binds, Except, Expr, Op, Variable
from riata.core.values import Value, ordered
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.places import (
    WHOLE,
    Ask,
    Aspect,
    Path,
    Use,
    descend,
    member,
    narrowest,
    place_of,
)
from riata.explaining.tla.reads import Demand
from riata.semantics.evaluate import Cancelled
from riata.semantics.evaluate.scope import Thunk
from riata.semantics.library import OPERATORS

_WORK = 20_000
"""For one expression. Past that, it is said to read the whole of each variable in it."""


class Access(Enum):
    PICKED = "picked"
    """By an `\\E` or a `CHOOSE`, or as the `Head` of a sequence."""
    LOOKED_UP = "looked up"
    """By `e \\in S`, or by an `\\E` under a `\\A`."""
    COUNTED = "counted"
    """It passed the filter of `{e \\in S : p}`."""


class Element(NamedTuple):
    """An element of a set or of a sequence in the state, or a key of a function such as a bag."""

    variable: str
    path: Path
    """Where the collection is."""
    value: Value
    access: Access
    position: int | None = None
    """Its place, if the collection is a sequence."""


class Evidence(NamedTuple):
    """All of it is in the state before the step."""

    uses: tuple[Use, ...]
    elements: tuple[Element, ...]
    branches: tuple[Site, ...] = ()
    """The true conditions of each `IF` and `CASE` that gave the value, outermost first."""


def evidence(
    behaviour: Behaviour,
    site: Site,
    assigned: Mapping[str, Site],
    ask: Ask = WHOLE,
    access: Access = Access.LOOKED_UP,
) -> Evidence:
    """A primed variable stands for the expression that is `assigned` to it, or is unchanged."""
    search = _Search(behaviour, assigned, access)
    try:
        with behaviour.meter.allowance(_WORK):
            search.need(site, ask)
    except (Cancelled, *NO_VALUE):
        behaviour.meter.check()
        search.uses.update(dict.fromkeys(_everything(behaviour, site)))
    return Evidence(narrowest(search.uses), tuple(search.elements.values()), tuple(search.branches))


def _everything(behaviour: Behaviour, site: Site) -> list[Use]:
    demand = Demand(behaviour)
    demand.need_all(site)
    return [use for use in demand.uses if not use.primed]


def updated(site: Site, expr: Except) -> Site:
    """The new value in an `EXCEPT`, with `@` standing for the expression that it is short for."""
    old: Expr = expr.base
    for key in expr.path:
        old = Op(expr.span, OPERATORS["f[x]"], (old, key))
    return Site(expr.value, {**site.env, expr.old: Thunk(old, site.env)}, site.at)


class _Search(Demand):
    def __init__(self, behaviour: Behaviour, assigned: Mapping[str, Site], access: Access) -> None:
        super().__init__(behaviour)
        self._assigned, self._access, self._for_all = assigned, access, False
        self._passes_over = False
        self.branches: list[Site] = []
        self.elements: dict[tuple[str, Path, Value], Element] = {}

    @contextmanager
    def _accessing(self, access: Access) -> Iterator[None]:
        outer, self._access = self._access, access
        yield
        self._access = outer

    def _use(self, variable: Variable, site: Site, ask: Ask) -> None:
        if site.is_primed:
            if variable.name in self._assigned:
                self.need(self._assigned[variable.name], ask)
            elif site.at.state[variable.index] == site.at.next[variable.index]:
                self._use(variable, site._replace(at=replace(site.at, primed=False)), ask)
            return
        super()._use(variable, site, ask)
        whole = site.at.state[variable.index]
        if whole is not None and ask.element is not None and ask.answer(whole):
            self._found(variable.name, ask.path, descend(whole, ask.path), ask.element)

    def _found(self, variable: str, path: Path, collection: Value | None, key: Value) -> None:
        if self._passes_over:
            return
        found = Element(variable, path, key, self._access)
        if type(collection) is tuple and type(key) is int:
            found = found._replace(value=collection[key - 1], position=key)
        self.elements.setdefault((variable, path, key), found)

    def _part(self, site: Site, ask: Ask) -> bool:
        behaviour, args = self._behaviour, site.operands
        index = ask.path[0] if ask.path and type(ask.path[0]) is int else 0
        element = ask.element if ask.aspect is Aspect.MEMBER and not ask.path else None
        match site.operator:
            case "Head" if (place := place_of(behaviour, args[0])) and not place[2]:
                with self._accessing(Access.PICKED):
                    self._found(place[0], place[1], behaviour.value(args[0]), 1)
                return super()._part(site, ask)
            case "Append" | "\\o" if index and type(start := behaviour.value(args[0])) is tuple:
                rest = ask._replace(path=ask.path[1:])
                if index <= len(start):
                    self.need(args[0], ask)
                else:
                    is_one = site.operator == "Append"
                    self.need(args[1], rest if is_one else rest.under(index - len(start)))
            case "@@" if ask.path or ask.aspect is Aspect.KEY:
                key = ask.path[0] if ask.path else ask.element
                self.need(args[not Ask((), Aspect.KEY, key).answer(behaviour.value(args[0]))], ask)
            case "SUBSET" if type(element) is frozenset:
                with self._accessing(Access.COUNTED):
                    for each in ordered(element):
                        self.need(args[0], member(each))
            case "IF" | "CASE":
                self.branches += islice(filter(behaviour.test, args[:-1:2]), 1)
                return super()._part(site, ask)
            case "{,}" if element is not None:
                self._each([arg for arg in args if behaviour.value(arg) == element] or args)
            case _:
                return super()._part(site, ask)
        return True

    def _count(self, count: Site, relation: str, bound: Site, truth: bool) -> bool:
        return False  # Every element that was counted is evidence.

    def _except(self, site: Site, expr: Except, ask: Ask) -> None:
        base, *selectors, _ = site.operands
        keys = tuple(map(self._behaviour.value, selectors))
        shared = min(len(keys), len(ask.path))
        if keys[:shared] != ask.path[:shared] or descend(self._behaviour.value(base), keys) is None:
            self.need(base, ask)
            return
        if len(keys) > len(ask.path):
            self.need(base, ask)
            if ask.aspect is not Aspect.VALUE:
                return
            ask = Ask(keys)
        self._each(selectors)
        self.need(updated(site, expr), ask._replace(path=ask.path[len(keys) :]))

    def _binder(self, site: Site, expr: Binder, ask: Ask) -> None:
        behaviour, kind, domains = self._behaviour, expr.kind, site.operands[:-1]
        is_filter = kind is Binds.FILTER and ask.aspect is not Aspect.MEMBER
        if not is_filter and kind not in (Binds.EXISTS, Binds.FORALL, Binds.CHOOSE):
            super()._binder(site, expr, ask)
            return
        found, others = [], []
        for body in behaviour.instances(site):
            if behaviour.test(body) is (kind is Binds.FORALL):
                others.append(body)
                continue
            found.append(body)
            if not is_filter:
                break
        access = Access.LOOKED_UP if self._for_all else Access.PICKED
        for body in found:
            with self._accessing(Access.COUNTED if is_filter else access):
                for bound, domain in zip(expr.bounds, domains, strict=True):
                    witness = body.env[bound.local]
                    assert not isinstance(witness, Thunk)
                    self.need(domain, member(witness))
            self.need(body)
        if kind is Binds.CHOOSE or not found:
            # A search that finds nothing has counted nothing, even if it searched a filtered set.
            passes, self._passes_over = self._passes_over, self._passes_over or not found
            self._each(domain for domain in domains if not self._is_collection(domain))
            self._passes_over = passes
        if not found:
            outer, self._for_all = self._for_all, True
            self._each(others)
            self._for_all = outer

    def _is_collection(self, site: Site) -> bool:
        site = self._behaviour.peel(site)
        site = site.operands[0] if site.operator == "DOMAIN" else site
        return place_of(self._behaviour, site) is not None
