"""Weigh the signs of each step, and give the likeliest three their reasons."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from statistics import median

from riata.core.stories import Story, Suspect
from riata.explaining.tla.behaviour import NO_VALUE
from riata.explaining.tla.places import Places
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER
from riata.explaining.tla.suspects.origins import origin_signs
from riata.explaining.tla.suspects.passing import Variants
from riata.explaining.tla.suspects.preconditions import Preconditions
from riata.explaining.tla.suspects.reasons import reason_for
from riata.explaining.tla.suspects.siblings import Siblings
from riata.explaining.tla.suspects.signs import Kind, Sign, changes, own_signs
from riata.explaining.tla.suspects.staleness import stale_signs
from riata.explaining.tla.suspects.unused import Unused
from riata.explaining.tla.suspects.walks import Walks
from riata.semantics.evaluate import Cancelled

WEIGHTS = {
    Kind.UNUSED: 2.6,
    Kind.LOSES: 2.2,
    Kind.LOWERS: 2.2,
    Kind.UNCOMPARED: 1.3,
    Kind.STALE: 1.2,
    Kind.UNCOUNTED: 1.5,
    Kind.OVERWRITES: 1.2,
    Kind.GUARDS: -0.7,
    Kind.PASSED_ON: 0.9,
    Kind.UNUSUAL: 2.0,
    Kind.FATE: 1.5,
    Kind.LAST_VALUE: 0.6,
    Kind.POINT: 0.7,
    Kind.CAUSE: 0.3,
    Kind.OVERTAKEN: 0.7,
    Kind.FIRST: -1.4,
    Kind.WRITES: -1.5,
    Kind.CHOICES: 2.2,
}
"""Log odds, fitted to specs with one known edit; those of rare signs are estimates.

Reasons are told in this order.
"""
_SAME_ACTION = 0.7
"""Taken off for each suspect so far of the same action, since they would share their fate."""
_MOST_CHOICES = 0.5
"""Without this limit, a network full of messages would outweigh every other sign."""
_MOST_WRITES = 4
"""Nor should a crash, which resets everything, be cleared by that alone."""
_MOST = 3
_MOST_STEPS = 60
"""Of a longer story, only the last steps are weighed."""
_WALKING = 130_000
_WORK = 30_000
"""For each other kind of search."""


def suspects(
    failure: Failure, facts: Mapping[int, StepFacts], story: Story, places: Places
) -> tuple[Suspect, ...]:
    events = {e.step: e for e in story.events if e.matters and e.step in facts}
    steps = [step for step in events if not _only_ends(facts[step])] or list(events)
    search = Search(failure, facts, steps[-_MOST_STEPS:], places)
    scores = {
        step: sum(WEIGHTS[kind] * sign.strength for kind, sign in signs.items())
        for step, signs in search.signs.items()
    }
    found: list[Suspect] = []
    while scores and len(found) < _MOST:
        step = max(scores, key=lambda each: (scores[each], each))
        del scores[step]
        for other in scores:
            scores[other] -= _SAME_ACTION * (_name(facts[other]) == _name(facts[step]))
        signs = [search.signs[step][kind] for kind in WEIGHTS if kind in search.signs[step]]
        reason, span = reason_for(signs, facts[step], events[step], story, failure)
        passing = None
        with search.stage(_WORK // 2):
            passing = search.variants.nearest(step) if search.is_finite else None
        found.append(Suspect(step, facts[step].action, span, reason, passing, events[step].origin))
    return tuple(found)


class Search:
    """Collects the signs of the given steps. A kind that runs out of work is left out for all."""

    def __init__(
        self, failure: Failure, facts: Mapping[int, StepFacts], steps: list[int], places: Places
    ) -> None:
        self._failure, self._facts, self._steps = failure, facts, steps
        self._walks = Walks(failure)
        self.variants = Variants(failure, facts, self._walks, places)
        self.is_finite = failure.behaviour.loop is None
        self.signs: dict[int, dict[Kind, Sign]] = {step: {} for step in steps}
        if len(steps) < 2:
            return
        behaviour = failure.behaviour
        assert behaviour.model.next
        unused, siblings = Unused(behaviour.model.next), Siblings(behaviour, facts, places)
        preconditions = Preconditions(behaviour, self._walks)
        self._add(self._places_in_trace())
        self._add((step, sign) for step in steps for sign in own_signs(facts[step], places))
        self._add((step, sign) for step in steps for sign in unused.signs(facts[step]))
        self._add((step, sign) for step in steps for sign in siblings.signs(facts[step]))
        self._add((step, s) for step in steps for s in stale_signs(facts[step], facts, places))
        self._add(origin_signs(failure, facts, places))
        if self.is_finite:
            self._add(pair for step in steps for pair in self.variants.signs(step))
            self._add(self._choices())
            self._walks.sample(_WALKING)
            self._add(self._fates())
            self._add(
                ((step, s) for step in steps for s in preconditions.signs(facts[step])), 2 * _WORK
            )

    @contextmanager
    def stage(self, work: int) -> Iterator[None]:
        with suppress(Cancelled, *NO_VALUE), self._failure.behaviour.meter.allowance(work):
            yield

    def _add(self, signs: Iterable[tuple[int, Sign]], work: int = _WORK) -> None:
        with self.stage(work):
            for step, sign in list(signs):
                if step in self.signs:
                    self.signs[step].setdefault(sign.kind, sign)

    def _places_in_trace(self) -> Iterator[tuple[int, Sign]]:
        counts, seen = Counter(_name(self._facts[step]) for step in self._steps), set()
        for step in self._steps:
            name = _name(self._facts[step])
            changed = {write.variable for write in changes(self._facts[step])}
            yield step, Sign(Kind.WRITES, math.log1p(min(len(changed), _MOST_WRITES)))
            if counts[name] > 1 and name not in seen:
                yield step, Sign(Kind.FIRST)
            seen.add(name)

    def _choices(self) -> Iterator[tuple[int, Sign]]:
        logs = {}
        for step in self._steps:
            state = self._failure.behaviour.contexts[step - 1].state
            logs[step] = math.log(len(self._walks.successors(state, step).keys() - {state}) or 1)
        usual = median(logs.values())
        for step, each in logs.items():
            yield step, Sign(Kind.CHOICES, min(max(each - usual, -_MOST_CHOICES), _MOST_CHOICES))

    def _fates(self) -> Iterator[tuple[int, Sign]]:
        walks = self._walks
        for step in self._steps:
            rise, reason = walks.chance(step) - walks.chance(step - 1), ""
            if rise >= 0.2 and min(walks.tries[step], walks.tries[step - 1]) >= 8:
                reason = (
                    f"After it, {walks.failures[step]} of {walks.tries[step]} random behaviours "
                    f"come to this failure; before it, {walks.failures[step - 1]} of "
                    f"{walks.tries[step - 1]} do."
                )
            if walks.tries[step - 1]:
                yield step, Sign(Kind.FATE, rise, reason)


def _only_ends(facts: StepFacts) -> bool:
    """A property about termination depends on each such step, and none of them is at fault."""
    real = [each for each in facts.writes if each.old != each.new]
    return all((each.variable, each.new) == (COUNTER, "Done") for each in real) and bool(real)


def _name(facts: StepFacts) -> str:
    return facts.action.name if facts.action else ""
