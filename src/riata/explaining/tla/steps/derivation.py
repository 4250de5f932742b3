"""The way through the next-state action that a known step took."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from riata.core.ir import Binder, Binds, Call, Expr, Let, Level, Op, Ref, Var, reachable
from riata.core.trace import Action
from riata.core.values import Value
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.semantics.evaluate.scope import Thunk
from riata.semantics.library import OPERATORS


class Guard(NamedTuple):
    """A conjunct that held, or the condition of an `IF`, a `CASE` or an implication."""

    site: Site
    value: bool = True
    is_branch: bool = False
    """Whether it only chose between branches, and so could not have stopped the step."""


class Pick(NamedTuple):
    """The value that an `\\E` chose."""

    name: str
    value: Value
    site: Site
    """The formula `name \\in set`."""
    binder: Binder


class Assignment(NamedTuple):
    """A conjunct that mentions the next state, such as `x' = e`, `x' \\in S` or `UNCHANGED x`."""

    site: Site
    variable: str | None = None
    value: Site | None = None
    """The `e` of `variable' = e`."""


class Entered(NamedTuple):
    """A call of a definition, or a `LET`, that the way leads through."""

    site: Site
    is_action: bool


Derivation = list[Guard | Pick | Assignment | Entered]
"""In the order of evaluation. Together they imply the next-state action."""


def picks_of(binder: Binder, body: Site) -> list[Pick]:
    """What the binder chose for this instance of its body."""
    picks = []
    for bound in binder.bounds:
        value, domain = body.env[bound.local], bound.domain
        assert domain
        assert not isinstance(value, Thunk)
        names = ", ".join(part.name for part in bound.parts)
        test = Op(domain.span, OPERATORS["\\in"], (Ref(domain.span, bound.local), domain))
        name = f"<<{names}>>" if names else bound.local.name
        picks.append(Pick(name, value, body.part(test), binder))
    return picks


class Deriver:
    def __init__(self, behaviour: Behaviour) -> None:
        self._behaviour = behaviour
        self._names: dict[Expr, set[str]] = {}
        self._wanted: Action | None = None
        self._is_strict = False

    def derive(self, site: Site, wanted: Action | None) -> Derivation | None:
        """`None` if the action is false. Of several ways, one through `wanted` is preferred."""
        self._wanted, self._is_strict = wanted, bool(wanted and wanted.args)
        if self._is_strict and (found := self._walk(site)) is not None:
            return found
        self._is_strict = False
        return self._walk(site)

    def _walk(self, site: Site) -> Derivation | None:
        behaviour, expr = self._behaviour, site.expr
        behaviour.meter.check()
        is_action = behaviour.names.level(expr, site.env) >= Level.ACTION
        if not is_action and not behaviour.test(site):
            return None
        if is_action and self._is_strict and self._is_wanted_call(site) is False:
            return None  # This spares the guards of every other instance of the action.
        inner = None if site.operator == "'" else behaviour.names.unfold(*site)
        if inner and (is_action or self._is_opened(expr, inner[0])):
            found = self._walk(Site(*inner))
            is_entered = isinstance(expr, Call | Let)
            return [Entered(site, is_action), *found] if found is not None and is_entered else found
        if isinstance(expr, Binder) and expr.kind is Binds.EXISTS:
            return self._any(
                expr, ((picks_of(expr, each), each) for each in behaviour.instances(site))
            )
        if isinstance(expr, Binder) and expr.kind is Binds.FORALL and is_action:
            return self._all(behaviour.instances(site))
        match site.operator:
            case "/\\":
                return self._all(site.operands)
            case "\\/":
                parts = sorted(site.operands, key=lambda each: not self._may_enter(each.expr))
                return self._any(expr, (([], each) for each in parts))
            case "IF" | "CASE" | "=>":
                return self._branch(site)
            case "[A]_v":
                found = self._walk(site.operands[0])
                if found is not None:
                    return found
        if not is_action:
            return [Guard(site)]
        return [self._assignment(site)] if behaviour.test(site) else None

    def _is_opened(self, name: Expr, body: Expr) -> bool:
        """`IsPrefix(a, b)` says more than its definition would, and so does a recursive call."""
        analysis = self._behaviour.eval.analysis
        is_recursive = isinstance(name, Call) and analysis.is_recursive(name.definition)
        return not (body.span.source.builtin or is_recursive)

    def _all(self, sites: Iterable[Site]) -> Derivation | None:
        found: Derivation = []
        for site in sites:
            if (part := self._walk(site)) is None:
                return None
            found += part
        return found

    def _any(self, expr: Expr, cases: Iterable[tuple[list[Pick], Site]]) -> Derivation | None:
        first: Derivation | None = None
        for picks, site in cases:
            if first is not None and not self._may_enter(site.expr):
                continue
            try:
                found = self._walk(site)
            except NO_VALUE:
                continue  # The step was taken, so it was taken some other way.
            if found is not None:
                if not self._may_enter(expr) or any(map(self._is_wanted, found)):
                    return [*picks, *found]
                first = [*picks, *found] if first is None else first
        return first

    def _branch(self, site: Site) -> Derivation | None:
        args, conditions = site.operands, list[Guard]()
        while len(args) > 1:
            conditions.append(Guard(args[0], self._behaviour.test(args[0]), is_branch=True))
            args = args[1:2] if conditions[-1].value else args[2:]
        found = self._all(args) if args or site.operator == "=>" else None
        return None if found is None else [*conditions, *found]

    def _assignment(self, site: Site) -> Assignment:
        if site.operator in ("=", "<=>"):
            for target, value in (site.operands, site.operands[::-1]):
                target = self._behaviour.peel(target)
                if isinstance(target.expr, Var) and target.is_primed:
                    return Assignment(site, target.expr.variable.name, value)
        return Assignment(site)

    def _may_enter(self, expr: Expr) -> bool:
        if self._wanted is None:
            return False
        if expr not in self._names:
            calls = (each for each in reachable(expr) if isinstance(each, Call))
            self._names[expr] = {call.definition.name for call in calls}
        return self._wanted.name in self._names[expr]

    def _is_wanted(self, item: Guard | Pick | Assignment | Entered) -> bool:
        return isinstance(item, Entered) and bool(self._is_wanted_call(item.site))

    def _is_wanted_call(self, site: Site) -> bool | None:
        """Whether it has the wanted arguments. `None` unless it calls the wanted action."""
        call, wanted = site.expr, self._wanted
        if not (wanted and isinstance(call, Call) and call.definition.name == wanted.name):
            return None
        try:
            values = map(self._behaviour.value, site.operands)
            return not wanted.args or wanted.args == tuple(values)
        except (KeyError, *NO_VALUE):  # An argument may be an operator.
            return True
