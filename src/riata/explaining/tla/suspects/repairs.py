"""Repair by search: a guard, taken from the spec, with which no order of the steps fails."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from riata.core.ir import reachable
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.facts import listed
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import cut, written
from riata.explaining.tla.steps import Guard, Refusal, StepFacts
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.wording import COUNTER, guard_text
from riata.explaining.tla.suspects.conditions import Condition, Conditions, names_in, subject
from riata.explaining.tla.suspects.orders import Orders
from riata.explaining.tla.suspects.signs import (
    Kind,
    Sign,
    action_name,
    all_uses,
    changes,
    guard_uses,
    line_of,
)
from riata.semantics.evaluate.scope import Context, PartialState

_PREVENTS = "; with it as a guard, no order of these steps fails in this way"


class _Repair(NamedTuple):
    """A further guard for one action: that the condition has the `wanted` value."""

    condition: Condition
    wanted: bool
    action: str


class Repairs:
    def __init__(self, behaviour: Behaviour, orders: Orders, places: Places) -> None:
        self._behaviour, self._orders, self._places = behaviour, orders, places
        self._conditions = Conditions(behaviour)
        self._names = {step: names_in(facts) for step, facts in orders.facts.items()}
        self._actions = {step: action_name(facts) for step, facts in orders.facts.items()}
        self._value, self._possible = cache(self._evaluate), cache(self._try)
        self._subject = cache(subject)

    def signs(self, facts: StepFacts) -> Iterator[Sign]:
        """Only one condition is put into words: the nearest to what the step reads and writes."""
        step, action = facts.step, action_name(facts)
        twins = [each for each, name in self._actions.items() if name == action and each != step]
        tested = {self._subject(each.site.expr) for each in facts.guards if not each.is_branch}
        is_spontaneous, is_told = _is_spontaneous(facts), False
        for uses, is_near in self._candidates(facts) if step in self._actions else ():
            condition = next((each for each in uses if each.is_guard), uses[0])
            if (value := self._in_trace(condition, step)) is None:
                continue
            if (possible := self._possible(_Repair(condition, not value, action))) is None:
                continue
            found: dict[Kind, str] = {}
            values = {twin: self._in_trace(condition, twin) for twin in twins}
            if twins and is_near and not value and False not in values.values():
                kept = [str(twin) for twin in twins if values[twin]]
                steps = f"step{'s' * (len(kept) > 1)} {listed(kept)}"
                found[Kind.UNUSUAL] = f", but true for the {action} of {steps}" * bool(kept)
            if self._subject(condition.expr) not in tested:
                is_borrowed = condition.is_guard and all(each.action != action for each in uses)
                if is_borrowed and len(possible) == len(self._actions) and not is_spontaneous:
                    found[Kind.REPAIRED] = _PREVENTS * (not value and self._orders.is_exact)
                if value:
                    found[Kind.UNTESTED] = ""
            for kind, ending in found.items():
                tells = bool(ending) and is_near and not is_told
                yield Sign(kind, 1, f"{self._fact(condition, step)}{ending}." if tells else "")
                is_told |= tells

    def _candidates(self, facts: StepFacts) -> list[tuple[list[Condition], bool]]:
        """The uses of each condition that the step lacks, nearest first, and whether it is near.

        One that is not shares no name and no variable with the step, as a bound on the model.
        """
        analysis, guards = self._behaviour.eval.analysis, [each.site.expr for each in facts.guards]
        own, inside = set(map(written, guards)), set(reachable(*guards))
        changed = {write.variable for write in facts.writes} - {COUNTER}
        touched = changed | {use.variable for use in all_uses(facts)}
        found = []
        for text, uses in self._conditions.by_text.items():
            read = {variable.name for variable in analysis[uses[0].expr].reads}
            shares_names = bool(analysis[uses[0].closed].free)
            nearness = bool(read & changed), bool(read & touched), shares_names
            if text not in own and inside.isdisjoint(each.expr for each in uses):
                found.append((nearness, uses))
        found.sort(key=lambda pair: pair[0], reverse=True)
        return [(uses, any(nearness)) for nearness, uses in found]

    def _fact(self, condition: Condition, step: int) -> str:
        at = self._behaviour.contexts[step - 1]
        env = self._conditions.scope(condition, self._names[step])
        assert env is not None
        site = Site(condition.closed, env, at)
        while site.expr is not condition.expr:
            inner = self._behaviour.names.unfold(*site)
            assert inner
            site = Site(*inner)
        text = cut(guard_text(self._behaviour, Guard(site), self._places), 100)
        where = line_of(condition.expr.span, self._orders.facts[step])
        return f"{text}, which {condition.action} tests on {where}, is false here"

    def _try(self, repair: _Repair) -> set[int] | None:
        def is_barred(step: int, state: PartialState) -> bool:
            is_guarded = self._actions[step] == repair.action
            return is_guarded and self._value(repair.condition, step, state) is (not repair.wanted)

        return self._orders.possible(is_barred)

    def _in_trace(self, condition: Condition, step: int) -> bool | None:
        return self._value(condition, step, self._behaviour.contexts[step - 1].state)

    def _evaluate(self, condition: Condition, step: int, state: PartialState) -> bool | None:
        self._behaviour.meter.check()
        env = self._conditions.scope(condition, self._names[step])
        at = Context(state, self._behaviour.blank, step)
        try:
            return None if env is None else self._behaviour.test(Site(condition.closed, env, at))
        except NO_VALUE:
            return None


def _is_spontaneous(facts: StepFacts) -> bool:
    """Whether it was possible all along, and uses itself up. A guard on a crash is no repair."""
    tested, before = guard_uses(facts), facts.behaviour.contexts[: facts.step - 1]
    if len(before) < 2 or not any(is_read(write, tested) for write in changes(facts)):
        return False
    return not any(isinstance(facts.again(at.state, at.level), Refusal) for at in before)
