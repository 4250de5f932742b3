"""The story of a rejection, and the events at which the program most likely went wrong.

The spec is taken to be right, so nothing is made of what is odd about its steps. After the rejected
event, the suspects are the last steps to change what the failing conjunct reads. One whose result
the log never shows comes first, since the program may have parted from the spec there unseen.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from riata.core import stories
from riata.core.diagnostics import Span
from riata.core.explanations import Explanation, Part
from riata.core.ir import Model
from riata.core.stories import Story, Suspect
from riata.core.values import Value
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.explainer import Explainer
from riata.explaining.tla.places import Use, descend
from riata.explaining.tla.story.slicing import Failure
from riata.semantics.matching import LOGS
from riata.validation.events import Event
from riata.validation.tracking import Node

_MOST = 3


def tells_of(event: Event, model: Model, part: Part) -> bool:
    """Whether the event gives all of the part."""
    places = [*((index, ()) for index in event.state), *(place for place, _ in event.parts)]
    return any(
        model.variables[index].name == part.variable
        and len(path) <= len(part.path)
        and all(map(LOGS.fits, path, part.path))
        for index, path in places
    )


def told(
    found: Explanation, before: Behaviour, uses: Sequence[Use], path: Sequence[Node]
) -> Explanation:
    """`before` is the run up to the rejected event, and `path` has its states."""
    parts = list(dict.fromkeys(read.part for cause in found.causes for read in cause.reads))

    def values(behaviour: Behaviour) -> list[Value | None]:
        return [descend(behaviour.steps[-1].state[part.variable], part.path) for part in parts]

    earlier = tuple(Use(use.variable, use.ask, min(use.step, before.last)) for use in uses)
    failure = Failure(before, before.last, earlier, lambda other: values(other) == values(before))
    found = Explainer(before).told(found, failure)
    if not found.story:
        return found
    writers = _writers(before.model, found.story, parts, path)
    ranked = [suspect for _, suspect in sorted(writers, key=lambda pair: pair[0])]
    return replace(found, story=replace(found.story, note=""), suspects=tuple(ranked[:_MOST]))


def with_last_step(found: Explanation, last: Node, conjunct: Span, wrong: str) -> Explanation:
    """Add the rejected step itself, which the trace has if its action was enabled."""
    if not found.story:
        return found
    step = len(found.story.events) + 1
    origin = last.event.origin if last.event else None
    reason = "The run first contradicts the spec here."
    event = stories.Event(step, last.action, True, "", f"is rejected: {wrong}", origin=origin)
    own = Suspect(step, last.action, conjunct, reason, origin=origin)
    story = replace(found.story, events=(*found.story.events, event))
    return replace(found, story=story, suspects=(own, *found.suspects)[:_MOST])


def _writers(
    model: Model, story: Story, parts: Sequence[Part], path: Sequence[Node]
) -> Iterator[tuple[bool, Suspect]]:
    """The latest first, each with whether the log has shown what it wrote."""
    for event in reversed(story.events):
        made = (change for change in event.changes if change.matters and change.old != change.new)
        for change in islice((c for c in made if any(_overlap(c.part, p) for p in parts)), 1):
            later = (node.event for node in path[event.step :] if node.event)
            is_shown = any(tells_of(each, model, change.part) for each in later)
            reason = f"It {change.text}, which the failing conjunct depends on."
            if not path[event.step].event:
                reason += " The step is hidden, and was only assumed."
            elif not is_shown:
                reason += " No event shows that the program did so."
            yield (
                is_shown,
                Suspect(event.step, event.action, change.span, reason, origin=event.origin),
            )


def _overlap(one: Part, other: Part) -> bool:
    shared = min(len(one.path), len(other.path))
    return one.variable == other.variable and one.path[:shared] == other.path[:shared]
