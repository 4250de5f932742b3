"""The facts of one step. Each is worked out when it is first asked for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from riata.core.ir import Call, Var
from riata.core.trace import Action
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.places import WHOLE, Ask
from riata.explaining.tla.steps.derivation import (
    Assignment,
    Derivation,
    Deriver,
    Entered,
    Guard,
    Pick,
)
from riata.explaining.tla.steps.evidence import Access, Element, Evidence, evidence
from riata.explaining.tla.steps.writes import Write, writes
from riata.semantics.evaluate.scope import Context, PartialState


@dataclass(frozen=True)
class Refusal:
    """The part of an action that is false."""

    site: Site


class StepFacts:
    def __init__(self, behaviour: Behaviour, step: int, derivation: Derivation) -> None:
        self.behaviour, self.derivation = behaviour, derivation
        self.step = step
        """The index of the state that it led to. For the step that closes a loop, `last + 1`."""
        self.action: Action | None = behaviour.action_from(step - 1)
        self.guards = [each for each in derivation if isinstance(each, Guard)]
        self.picks = [each for each in derivation if isinstance(each, Pick)]
        self.entered = [each for each in derivation if isinstance(each, Entered)]
        self.calls = [e.site for e in self.entered if e.is_action and isinstance(e.site.expr, Call)]
        """The calls of actions that the step went through, outermost first."""
        self.assigned: dict[str, Site] = {}
        """The `e` of each `variable' = e`."""
        self.conditions: list[Site] = []
        """The other conjuncts on the next state, such as `x' \\in S`, less `UNCHANGED`."""
        for each in derivation:
            if isinstance(each, Assignment) and each.site.operator != "UNCHANGED":
                if each.variable and each.value and each.variable not in self.assigned:
                    self.assigned[each.variable] = each.value
                else:
                    self.conditions.append(each.site)
        self._evidence: dict[tuple[int, Ask], Evidence] = {}

    @cached_property
    def writes(self) -> list[Write]:
        """The narrowest parts written, even with the value that they had."""
        at, found = self.behaviour.contexts[self.step - 1], []
        for variable in self.behaviour.model.variables:
            old, new = at.state[variable.index], at.next[variable.index]
            assert old is not None
            assert new is not None
            site = self.assigned.get(variable.name)
            try:
                found += writes(self.behaviour, variable.name, old, new, site)
            except NO_VALUE:
                found += writes(self.behaviour, variable.name, old, new, None)
        return found

    def evidence(self, fact: Guard | Pick | Write) -> Evidence:
        """What a guard read, where a pick came from, or what a write was computed from."""
        if isinstance(fact, Write):
            return self.sources(fact.variable, fact.ask)
        access = Access.PICKED if isinstance(fact, Pick) else Access.LOOKED_UP
        return self._of(fact.site, WHOLE, access)

    def sources(self, variable: str, ask: Ask) -> Evidence:
        """What one aspect of a variable's new value was computed from."""
        if variable in self.assigned:
            return self._of(self.assigned[variable], ask)
        found = [self._of_condition(site) for site in self.conditions]
        return Evidence(
            tuple(use for each in found for use in each.uses),
            tuple(element for each in found for element in each.elements),
        )

    def _of_condition(self, site: Site) -> Evidence:
        """Where a choice has read the whole state, nothing narrower is worth a search."""
        uses = (use for pick in self.picks for use in self.evidence(pick).uses)
        whole = {use.variable: use for use in uses if use.ask == WHOLE}
        if len(whole) == len(self.behaviour.model.variables):
            return Evidence(tuple(whole.values()), ())
        return self._of(site, WHOLE)

    @cached_property
    def elements(self) -> list[Element]:
        """Each element that the step picked, looked up or counted, once."""
        found: dict[object, Element] = {}
        changes = [write for write in self.writes if write.old != write.new]
        facts: list[Pick | Guard | Write] = [*self.picks, *self.guards, *changes]
        for fact in facts:
            for each in self.evidence(fact).elements:
                found.setdefault((each.variable, each.path, each.value, each.position), each)
        return list(found.values())

    def _of(self, site: Site, ask: Ask, access: Access = Access.LOOKED_UP) -> Evidence:
        key = id(site), ask
        if key not in self._evidence:
            self._evidence[key] = evidence(self.behaviour, site, self.assigned, ask, access)
        return self._evidence[key]

    def again(self, state: PartialState, level: int) -> PartialState | Refusal:
        """Take the step from another state, with the same choices and down the same branches.

        The result is a successor of `state`, or else the part of the action that is now false.
        """
        behaviour = self.behaviour
        at = Context(state, behaviour.blank, level)
        for item in self.derivation:
            if isinstance(item, Entered):
                continue
            site = item.site._replace(at=at)
            try:
                if isinstance(item, Assignment):
                    if (next := self._solution(site)) is None:
                        return Refusal(item.site)
                    at = at.with_next(next)
                elif behaviour.test(site) is not (isinstance(item, Pick) or item.value):
                    return Refusal(item.site)
            except NO_VALUE:
                return Refusal(item.site)
        return at.next

    def _solution(self, site: Site) -> PartialState | None:
        """Of `x' \\in S`, the value that the step chose, if it is still there to choose."""
        behaviour, found = self.behaviour, list[PartialState]()
        if site.operator in ("\\in", "\\subseteq"):
            target = behaviour.peel(site.operands[0]).expr
            if isinstance(target, Var) and site.at.next[target.variable.index] is None:
                value = behaviour.contexts[self.step - 1].next[target.variable.index]
                assert value is not None
                site = site._replace(at=site.at.assign(target.variable, value))

        def keep(next: PartialState) -> bool:
            found.append(next)
            return True

        behaviour.eval.actions.solve(*site, keep)
        return found[0] if found else None


def step_facts(behaviour: Behaviour) -> dict[int, StepFacts]:
    """The facts by step. A step that only stutters, or that cannot be repeated, has none."""
    relation, found = behaviour.model.next, {}
    if relation is None:
        return {}
    deriver = Deriver(behaviour)
    for source in range(behaviour.last + (behaviour.loop is not None)):
        at, action = behaviour.contexts[source], behaviour.action_from(source)
        if action is None and at.state == at.next:
            continue
        try:
            derivation = deriver.derive(Site(relation, {}, at), action)
        except NO_VALUE:
            continue
        if derivation is not None:
            found[source + 1] = StepFacts(behaviour, source + 1, derivation)
    return found
