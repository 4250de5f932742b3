"""Who was to provide what a disabled action waits for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

from riata.core.ir import Binder, Level, Op, Var, Variable, reachable
from riata.core.values import Value
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.facts import listed
from riata.explaining.tla.places import Use
from riata.explaining.tla.proofs import Proof
from riata.semantics.evaluate.scope import Context

_Effect: TypeAlias = "tuple[Variable, Value | None]"
"""A variable's next value. `None` if it is assigned, but the value cannot be told."""


def effects(behaviour: Behaviour, site: Site) -> Iterator[_Effect]:
    """What an action would assign down any of its branches, if its guards were true."""
    behaviour.meter.check()
    expr = site.expr
    if behaviour.names.level(expr, site.env) < Level.ACTION or site.operator == "UNCHANGED":
        return
    head = behaviour.peel(site)
    bodies: list[Site] = []
    if head.operator in ("/\\", "\\/", "IF", "CASE", "=>", "<<A>>_v", "[A]_v"):
        bodies = head.operands
    elif isinstance(head.expr, Binder):
        with suppress(*NO_VALUE):
            bodies = list(behaviour.instances(head))
    elif head.operator == "=" and isinstance(var := behaviour.peel(head.operands[0]).expr, Var):
        with suppress(*NO_VALUE):
            yield var.variable, behaviour.value(head.operands[1])
            return
    for body in bodies:
        yield from effects(behaviour, body)
    if not bodies:
        for each in reachable(head.expr):
            if isinstance(each, Op) and each.operator.name == "'":
                yield from ((v, None) for v in behaviour.eval.analysis[each].reads_next)


def changes_any(behaviour: Behaviour, found: Iterable[_Effect], uses: Iterable[Use]) -> bool:
    """Whether one of the effects may change an answer."""
    asked = [(use, use.ask.answer(behaviour.steps[use.step].state[use.variable])) for use in uses]
    return any(
        variable.name == use.variable and (value is None or use.ask.answer(value) != answer)
        for variable, value in found
        for use, answer in asked
    )


class Providers:
    """The actions of the next-state relation in one state."""

    def __init__(self, behaviour: Behaviour, step: int) -> None:
        self._behaviour = behaviour
        self._effects: dict[str, set[_Effect]] = {}
        for way in behaviour.ways(step):
            known = self._effects.setdefault(behaviour.label(way) or "", set())
            for expr, env in way.conjuncts:
                known.update(effects(behaviour, Site(expr, env, way.at)))
        self._effects.pop("", None)

    def of(self, guard: Proof, waiting: str) -> str:
        """`Release(2) would provide that`, enabled or not. Empty if no one action would."""
        read = {use.variable for atom in guard.atoms() for use in atom.uses}
        sure, unsure = [], []
        for name, found in self._effects.items():
            own = [effect for effect in found if effect[0].name in read and name != waiting]
            if any(self._satisfies(guard, *effect) for effect in own):
                sure.append(name)
            elif any(value is None for _, value in own):
                unsure.append(name)
        if sure or unsure:
            return f"{listed(sure or unsure, 3)} {'would' if sure else 'might'} provide that"
        return ""

    def _satisfies(self, guard: Proof, variable: Variable, value: Value | None) -> bool:
        behaviour, site = self._behaviour, guard.term.site(guard.step)
        if value is None or guard.term.is_solved:
            return False
        state = (*site.at.state[: variable.index], value, *site.at.state[variable.index + 1 :])
        site = site._replace(at=Context(state, behaviour.blank, site.at.level))
        try:
            return bool(behaviour.value(site))  # A range is wanted to have an element.
        except NO_VALUE:
            return False
