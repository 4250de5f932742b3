"""The nearest passing behaviour: the same steps, with one moved, replaced or left out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from riata.core.stories import Edit, Passing
from riata.core.trace import Action, Trace
from riata.explaining.tla.facts import listed
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import cut
from riata.explaining.tla.steps import Refusal, StepFacts, Write
from riata.explaining.tla.steps.writes import writes
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER, is_in_bag, write_text
from riata.explaining.tla.suspects.choices import Choices
from riata.explaining.tla.suspects.signs import Kind, Sign, case_of
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate.scope import Context, PartialState

_FURTHEST = 8
"""How many places a step is moved."""
_MOST_REPLACEMENTS = 6
_MOST_LISTED = 4
_STEP_WORK = 10
"""Charged for each step of a variant, which is built and tested whole."""


class _Variant(NamedTuple):
    trace: Trace
    parts_at: int
    left_out: list[int]
    """The steps of the failing behaviour that could no longer be taken."""


class Variants:
    def __init__(
        self, failure: Failure, facts: Mapping[int, StepFacts], choices: Choices, places: Places
    ) -> None:
        self._places = places
        self._failure, self._behaviour, self._choices = failure, failure.behaviour, choices
        self._facts = {step: each for step, each in facts.items() if step <= failure.step}
        self._races: dict[int, tuple[int, _Variant] | None] = {}

    def _run(
        self,
        start: int,
        order: list[int],
        first: tuple[PartialState, Action | None] | None = None,
    ) -> _Variant | None:
        """Follow the trace up to step `start`, and then `order`. `None` if that fails too."""
        behaviour, left_out = self._behaviour, []
        behaviour.meter.spend(_STEP_WORK * (start + len(order)))
        states = [at.state for at in behaviour.contexts[:start]]
        actions = [step.action for step in behaviour.steps[:start]]
        if first:
            states.append(first[0])
            actions.append(first[1])
        for step in order:
            state = self._facts[step].again(states[-1], len(states))
            if not isinstance(state, Refusal):
                states.append(state)
                actions.append(self._facts[step].action)
            else:
                left_out.append(step)
        trace = behaviour.trace_of(states, actions)
        if self._failure.recurs(behaviour.along(trace)):
            return None
        same = (at.state == state for at, state in zip(behaviour.contexts, states, strict=False))
        parts_at = next((index for index, each in enumerate(same) if not each), len(states))
        return _Variant(trace, parts_at, left_out)

    def _others(self, start: int, without: int) -> list[int]:
        return [step for step in self._facts if step >= start and step != without]

    def _chances(self, step: int) -> Iterator[tuple[int, PartialState]]:
        """The steps before which this one can be taken, nearest first, and where it then leads."""
        start = step - 1 if step in self._facts else 0
        for other in range(start, max(step - _FURTHEST, 0), -1):
            state = self._facts[step].again(self._behaviour.contexts[other - 1].state, other)
            if not isinstance(state, Refusal):
                yield other, state

    def _commutes(self, state: PartialState, start: int, step: int) -> bool:
        """Whether the steps that `step` overtook lead from `state` back into the trace."""
        for other in range(start, step):
            next = self._facts[other].again(state, other + 1) if other in self._facts else state
            if isinstance(next, Refusal):
                return False
            state = next
        return state == self._behaviour.contexts[step].state

    def _earlier(self, step: int) -> tuple[int, _Variant] | None:
        """The nearest step before which this one can be taken, so that nothing fails."""
        if step not in self._races:
            tried = (
                (other, self._run(other, [step, *self._others(other, step)]))
                for other, state in self._chances(step)
                if not self._commutes(state, other, step)
            )
            self._races[step] = next(((other, each) for other, each in tried if each), None)
        return self._races[step]

    def signs(self, step: int) -> list[Sign]:
        """An earlier turn of the same loop is not overtaken, but only takes this one's place."""
        if not (found := self._earlier(step)):
            return []
        own, others = self._facts[step], self._others(found[0], step)
        overtaken = (self._facts[other] for other in others if other < step)
        is_turn = any(e.action == own.action and case_of(e) == case_of(own) for e in overtaken)
        return [] if is_turn else [Sign(Kind.RACE)]

    def nearest(self, step: int) -> Passing | None:
        """The variant that keeps most of the steps."""
        tried = [(change, variant) for change, variant in self._variants(step) if variant]
        tried.sort(key=lambda pair: len(pair[1].left_out))
        if not (found := next((pair for pair in tried if self._passes(pair[1].trace)), None)):
            return None
        change, variant = found
        stopped = [str(each) for each in variant.left_out]
        outcome = "every other step can still be taken, and nothing fails"
        if len(stopped) > _MOST_LISTED:
            outcome = f"{len(stopped)} of the later steps cannot be taken"
        elif stopped:
            outcome = f"step{'s' * (len(stopped) > 1)} {listed(stopped)} cannot be taken"
        elif step == self._failure.step:
            outcome = "nothing fails"
        return Passing(variant.trace, variant.parts_at, f"{change}, {outcome}.")

    def _passes(self, trace: Trace) -> bool:
        """A variant that avoids this failure may run into another."""
        other, model = self._behaviour.along(trace), self._behaviour.model
        invariants = (*model.invariants, *model.action_invariants)
        terms = [Term(other, each.expr, {}).always() for each in invariants]
        terms += [Term(other, each.expr, {}) for each in model.properties]
        return all(term.value(0) is not False for term in terms)

    def _difference(self, at: Context, next: PartialState) -> str:
        """The first thing that another step from this state does, and this one does not."""
        found: list[Write] = []
        for variable in self._behaviour.model.variables:
            old, ours, theirs = (state[variable.index] for state in (at.state, at.next, next))
            assert old is not None
            assert ours is not None
            assert theirs is not None
            own = writes(self._behaviour, variable.name, old, ours, None)
            other = writes(self._behaviour, variable.name, old, theirs, None)
            found += [write for write in other if write not in own]
        found.sort(
            key=lambda write: (
                write.variable == COUNTER,
                write.edit is Edit.REMOVE or is_in_bag(write),
            )
        )
        return write_text(self._places, found[0]) if found else "does less"

    def _variants(self, step: int) -> Iterator[tuple[str, _Variant | None]]:
        if found := self._earlier(step):
            yield f"If it comes before step {found[0]}", found[1]
        later = self._others(step, step)
        for count in range(1, min(len(later), _FURTHEST) + 1):
            order = [*later[:count], step, *later[count:]]
            variant = self._run(step, order)
            if variant and not set(variant.left_out) & set(later[:count]):
                yield f"If it comes after step {later[count - 1]}", variant
                break
        at, own = self._behaviour.contexts[step - 1], self._facts[step].action
        others = [
            (state, action)
            for state, action in self._choices.successors(step).items()
            if state not in (at.state, at.next) and action and own and action.name == own.name
        ]
        others.sort(key=lambda pair: pair[1] != own)
        for first in islice(others, _MOST_REPLACEMENTS):
            change = f"With {cut(str(first[1]), 48)} in its place"
            if first[1] == own:
                change = f"If it {self._difference(at, first[0])} instead"
            yield change, self._run(step, later, first)
        if later:
            yield "Without it", self._run(step, later)
