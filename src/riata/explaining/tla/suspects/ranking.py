"""Weigh the signs of each step, and give the likeliest three their reasons."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from riata.core.diagnostics import Span
from riata.core.stories import Event, Story, Suspect
from riata.explaining.tla.behaviour import NO_VALUE
from riata.explaining.tla.facts import listed
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import cut
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import COUNTER
from riata.explaining.tla.suspects.habits import Habits
from riata.explaining.tla.suspects.origins import origin_signs
from riata.explaining.tla.suspects.passing import Variants
from riata.explaining.tla.suspects.signs import Kind, Sign, changes, own_signs
from riata.explaining.tla.suspects.unused import Unused
from riata.explaining.tla.suspects.walks import Walks
from riata.semantics.evaluate import Cancelled

WEIGHTS = {
    Kind.UNUSED: 1.8,
    Kind.LOWERS: 2.2,
    Kind.UNCOMPARED: 1.3,
    Kind.GUARDS: -0.9,
    Kind.PASSED_ON: 1.1,
    Kind.UNUSUAL: 0.9,
    Kind.FATE: 1.0,
    Kind.LAST_VALUE: 0.7,
    Kind.POINT: 0.6,
    Kind.OVERTAKEN: 0.8,
    Kind.LATE: 0.7,
    Kind.FIRST: -1.2,
    Kind.WRITES: -1.3,
    Kind.CHOICES: 1.7,
}
"""Log odds, fitted to specs with one known edit. Reasons are told in this order."""
_SAME_ACTION = 0.7
"""Taken off for each suspect so far of the same action, since they would share their fate."""
_MOST = 3
_MOST_STEPS = 60
"""Of a longer story, only the last steps are weighed."""
_WALKING = 130_000
_WORK = 30_000
"""For each other kind of search."""
_LONG_ACTION = 30
"""In lines. Within a longer definition, the place to look at is the step's first write."""


def suspects(
    failure: Failure, facts: Mapping[int, StepFacts], story: Story, places: Places
) -> tuple[Suspect, ...]:
    events = {e.step: e for e in story.events if e.matters and e.step in facts}
    search = Search(failure, facts, sorted(events)[-_MOST_STEPS:], places)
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
        told = [sign for sign in signs if sign.reason]
        told = [*told[:1], *(sign for sign in told[1:2] if sign.kind is not Kind.UNUSUAL)]
        reason = " ".join(sign.reason for sign in told) or _role(events[step], story, failure)
        span = next((sign.span for sign in told[:1] if sign.span), _place(events[step]))
        passing = None
        with search.stage(_WORK // 2):
            passing = search.variants.nearest(step) if search.is_finite else None
        found.append(Suspect(step, facts[step].action, span, reason, passing))
    return tuple(found)


class Search:
    """Collects the signs of the given steps. A kind that runs out of work is left out for all."""

    def __init__(
        self, failure: Failure, facts: Mapping[int, StepFacts], steps: list[int], places: Places
    ) -> None:
        self._failure, self._facts, self._steps = failure, facts, steps
        self._walks = Walks(failure)
        self.variants = Variants(failure, facts, self._walks)
        self.is_finite = failure.behaviour.loop is None
        self.signs: dict[int, dict[Kind, Sign]] = {step: {} for step in steps}
        if len(steps) < 2:
            return
        unused, habits = Unused(), Habits(failure.behaviour, self._walks)
        self._add(self._places_in_trace())
        self._add((step, sign) for step in steps for sign in own_signs(facts[step], places))
        self._add((step, sign) for step in steps for sign in unused.signs(facts[step]))
        self._add(origin_signs(failure, facts, places))
        if self.is_finite:
            self._add(pair for step in steps for pair in self.variants.signs(step))
            self._add(self._choices())
            self._walks.sample(_WALKING)
            self._add(self._fates())
            self._add(((step, s) for step in steps for s in habits.signs(facts[step])), 2 * _WORK)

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
        for index, step in enumerate(self._steps, 1):
            name = _name(self._facts[step])
            yield step, Sign(Kind.LATE, index / len(self._steps))
            changed = {write.variable for write in changes(self._facts[step])}
            yield step, Sign(Kind.WRITES, math.log1p(len(changed)))
            if counts[name] > 1 and name not in seen:
                yield step, Sign(Kind.FIRST)
            seen.add(name)

    def _choices(self) -> Iterator[tuple[int, Sign]]:
        for step in self._steps:
            state = self._failure.behaviour.contexts[step - 1].state
            others = self._walks.successors(state, step).keys() - {state}
            yield step, Sign(Kind.CHOICES, math.log(len(others) or 1))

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


def _name(facts: StepFacts) -> str:
    return facts.action.name if facts.action else ""


def _role(event: Event, story: Story, failure: Failure) -> str:
    """The reason for a step that shows no sign worth telling: what depends on it."""
    readers = []
    for other in story.events:
        sources = [source for each in other.conditions for source in each.sources]
        sources += [source for each in other.changes if each.matters for source in each.sources]
        if other.matters and any(source.written == event.step for source in sources):
            readers.append(str(other.step))
    does = "It " + cut(
        next(
            (c.text for c in event.changes if c.matters and c.part.variable != COUNTER), event.does
        ),
        120,
    )
    if event.step == failure.step and failure.behaviour.loop is None:
        return f"{does}, which completes the failure."
    if readers:
        verb = "steps {} read" if readers[1:] else "step {} reads"
        return f"{does}, and {verb.format(listed(readers))} what it writes."
    if failure.behaviour.loop is not None and event.step > failure.behaviour.loop:
        return f"{does}, in every pass through the loop."
    return f"{does}{', which the failure depends on' * any(c.matters for c in event.changes)}."


def _place(event: Event) -> Span | None:
    start = event.action.span if event.action else None
    spans = [change.span for change in event.changes if change.span and change.matters]
    if spans and (start is None or spans[0].line > start.line + _LONG_ACTION):
        return spans[0]
    return start
