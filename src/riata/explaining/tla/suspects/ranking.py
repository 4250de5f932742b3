"""Weigh the signs of each step, and give the likeliest three their reasons."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from riata.core.stories import Story, Suspect
from riata.explaining.tla.behaviour import NO_VALUE
from riata.explaining.tla.places import Places
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER
from riata.explaining.tla.suspects.choices import Choices
from riata.explaining.tla.suspects.flow import flow_signs
from riata.explaining.tla.suspects.orders import Orders
from riata.explaining.tla.suspects.origins import origin_signs
from riata.explaining.tla.suspects.passing import Variants
from riata.explaining.tla.suspects.reasons import reason_for
from riata.explaining.tla.suspects.repairs import Repairs
from riata.explaining.tla.suspects.signs import Kind, Sign, case_of, own_signs
from riata.explaining.tla.suspects.staleness import stale_signs
from riata.explaining.tla.suspects.unlisted import unlisted_signs
from riata.explaining.tla.suspects.unused import Unused
from riata.semantics.evaluate import Cancelled

WEIGHTS = {
    Kind.BREAKS: 2.3,
    Kind.UNUSED: 2.0,
    Kind.LOSES: 1.5,
    Kind.LOWERS: 1.7,
    Kind.UNCOMPARED: 1.4,
    Kind.STALE: 0.3,
    Kind.UNUSUAL: 0.9,
    Kind.REPAIRED: 1.3,
    Kind.UNTESTED: 1.2,
    Kind.PASSED_ON: 0.9,
    Kind.DISCARDS: 1.0,
    Kind.OVERWRITES: 0.5,
    Kind.RACE: 0.7,
    Kind.TOO_LATE: 1.8,
    Kind.CHOICES: 1.7,
    Kind.INTRICATE: 0.8,
    Kind.REPEATS: 0.8,
    Kind.WAITS: 1.2,
    Kind.COUNTS_UP: -1.1,
    Kind.ENABLES: -0.9,
    Kind.SYMPTOM: -1.1,
    Kind.AFTER_CAUSE: 1.0,
    Kind.FIRST: -1.3,
}
"""Log odds, fitted to specs with one known edit. Reasons are told in this order.

`LOSES`, `LOWERS` and `TOO_LATE` weigh more than their fit: edits seldom make such faults of design.
"""
_SAME_CASE = 0.7
"""Taken off for each suspect so far of the same kind, since they would share their fate."""
_MOST = 3
_MOST_STEPS = 60
"""Of a longer story, only the last steps are weighed, and their other orders are not tried."""
_WORK = 30_000
"""For each kind of search."""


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
            scores[other] -= _SAME_CASE * (case_of(facts[other]) == case_of(facts[step]))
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
        self._behaviour = behaviour = failure.behaviour
        self._facts = {step: facts[step] for step in steps}
        choices = Choices(behaviour)
        self.variants = Variants(failure, facts, choices, places)
        self.is_finite = behaviour.loop is None
        self.signs: dict[int, dict[Kind, Sign]] = {step: {} for step in steps}
        if len(steps) < 2:
            return
        assert behaviour.model.next
        self._add(flow_signs(failure, self._facts, places))
        self._add(origin_signs(failure, facts, places))
        self._ask(lambda own: own_signs(own, places))
        self._ask(lambda own: stale_signs(own, facts, places))
        if len(set(map(case_of, self._facts.values()))) == 1:
            return  # Whichever step is named, the reader will look at the same lines.
        self._ask(Unused(behaviour.model.next).signs)
        if self.is_finite:
            self._ask(lambda own: self.variants.signs(own.step))
            self._ask(lambda own: _too_late(self.signs[own.step]))
            self._add(choices.signs(steps), 4 * _WORK)
            self._add(unlisted_signs(failure, facts, choices), 3 * _WORK)
        if self.is_finite and failure.step <= _MOST_STEPS:
            with self.stage(6 * _WORK):
                if (orders := Orders(failure, facts)).has_failure:
                    self._ask(Repairs(behaviour, orders, places).signs, 4 * _WORK)

    @contextmanager
    def stage(self, work: int) -> Iterator[None]:
        with suppress(Cancelled, *NO_VALUE), self._behaviour.meter.allowance(work):
            yield

    def _add(self, signs: Iterable[tuple[int, Sign]], work: int = _WORK) -> None:
        with self.stage(work):
            for step, sign in list(signs):
                if step in self.signs:
                    self.signs[step].setdefault(sign.kind, sign)

    def _ask(self, signs: Callable[[StepFacts], Iterable[Sign]], work: int = _WORK) -> None:
        self._add(((step, sign) for step, own in self._facts.items() for sign in signs(own)), work)


def _too_late(signs: Mapping[Kind, Sign]) -> list[Sign]:
    return [Sign(Kind.TOO_LATE)] if Kind.STALE in signs and Kind.RACE in signs else []


def _only_ends(facts: StepFacts) -> bool:
    """A property about termination depends on each such step, and none of them is at fault."""
    real = [each for each in facts.writes if each.old != each.new]
    return all((each.variable, each.new) == (COUNTER, "Done") for each in real) and bool(real)
