"""Where a step stands in the story: what reads its writes, and what is in place before it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from riata.core.stories import Edit
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.steps import StepFacts, Write
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.story.wording import is_in_bag
from riata.explaining.tla.suspects.signs import (
    Kind,
    Sign,
    action_name,
    all_uses,
    changes,
    guard_uses,
)


def flow_signs(
    failure: Failure, story: Mapping[int, StepFacts], places: Places
) -> Iterator[tuple[int, Sign]]:
    symptoms = {use.variable for use in failure.uses}
    first_cause = min(filter(None, map(places.written, failure.uses)), default=max(story))
    tested: set[Use] = set()
    for step, facts in reversed([*story.items()]):
        twins = [other for other in story if action_name(story[other]) == action_name(facts)]
        if counted := [write for write in changes(facts) if _counts_up(write)]:
            is_cause = any(is_read(write, failure.uses) for write in counted)
            yield step, Sign(Kind.COUNTS_UP, 0.5 if is_cause else 1)
        holds = {
            Kind.FIRST: len(twins) > 1 and step == twins[0],
            Kind.OVERWRITES: any(_is_unread(w, step, story, places) for w in changes(facts)),
            Kind.ENABLES: any(is_read(write, tested) for write in changes(facts)),
            Kind.SYMPTOM: any(write.variable in symptoms for write in changes(facts)),
            Kind.AFTER_CAUSE: step > first_cause,
        }
        yield from ((step, Sign(kind)) for kind in holds if holds[kind])
        tested.update(use._replace(step=0) for use in guard_uses(facts))


def _counts_up(write: Write) -> bool:
    return type(write.old) is int and write.new == write.old + 1 and not is_in_bag(write)


def _is_unread(write: Write, step: int, story: Mapping[int, StepFacts], places: Places) -> bool:
    """Whether the value that it replaces was written by a step, and read by none."""
    if write.edit is not Edit.SET or write.old is None or is_in_bag(write):
        return False
    earlier = places.written(Use(write.variable, write.ask, step - 1))
    since = (story[each] for each in range(earlier + 1, step + 1) if each in story)
    return earlier > 0 and not any(is_read(write, all_uses(each)) for each in since)
