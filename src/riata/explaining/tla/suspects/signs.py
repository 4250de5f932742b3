"""What is odd about a step, as far as its own facts and its place in the trace show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.stories import Edit
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.steps import Guard, Pick, StepFacts, Write
from riata.explaining.tla.story.wording import COUNTER, place_text


class Kind(Enum):
    UNUSED = "it leaves a name or a message's type unused"
    LOWERS = "it lowers a number, other than by counting down"
    UNUSUAL = "a guard of another action is false, and is true for most steps of this one"
    STALE = "it overlooks an earlier step's write, and passes if it comes before that step"
    OVERTAKEN = "it is that earlier step"
    PASSED_ON = "a value that the failure reads starts here, and other steps pass it on"
    LAST_VALUE = "it is the last step at which a value that the failure reads starts"
    UNGUARDED = "no guard reads the state"
    FATE = "the rise in the share of random behaviours that fail"
    LATE = "its place in the trace"
    FIRST = "it is the first of several steps of its action"
    WRITES = "the logarithm of the number of variables that it changes"
    CHOICES = "the logarithm of the number of steps that could have been taken"


class Sign(NamedTuple):
    kind: Kind
    strength: float = 1.0
    reason: str = ""
    """A true sentence, if the sign is worth telling."""
    span: Span | None = None


def guard_uses(facts: StepFacts) -> list[Use]:
    guards: list[Guard | Pick] = [*facts.picks, *facts.guards]
    return [use for guard in guards for use in facts.evidence(guard).uses]


def changes(facts: StepFacts) -> list[Write]:
    return [each for each in facts.writes if each.old != each.new and each.variable != COUNTER]


def is_read(write: Write, uses: Iterable[Use]) -> bool:
    return any(use.variable == write.variable and write.touches(use.ask) for use in uses)


def own_signs(facts: StepFacts, places: Places) -> Iterator[Sign]:
    for write in changes(facts):
        old, new = write.old, write.new
        is_lower = write.edit is Edit.SET and type(old) is int and type(new) is int and new < old
        if is_lower and not is_read(write, facts.evidence(write).uses):
            reason = f"It lowers {place_text(places, write)} from {old} to {new}."
            yield Sign(Kind.LOWERS, 1, reason, write.site.expr.span if write.site else None)
    guards: list[Guard | Pick] = [*facts.picks, *(g for g in facts.guards if not g.is_branch)]
    read = {use.variable for guard in guards for use in facts.evidence(guard).uses}
    if read <= {COUNTER}:
        is_free = not facts.conditions and {use.variable for use in guard_uses(facts)} <= {COUNTER}
        reason = f"No guard stops it{f', once {COUNTER} has come to it' * bool(read)}."
        yield Sign(Kind.UNGUARDED, 1, reason * (is_free and _is_constant_free(facts)))


def _is_constant_free(facts: StepFacts) -> bool:
    """Whether no guard could have been false. A search that finds nothing leaves no evidence."""
    analysis = facts.behaviour.eval.analysis
    read = (analysis[guard.site.expr] for guard in facts.guards)
    return all(each.reads and {v.name for v in each.reads} == {COUNTER} for each in read)
