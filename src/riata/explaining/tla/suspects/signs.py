"""What is odd about a step, as far as its own facts and its place in the trace show."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.ir import Binder, Binds, Record, Ref
from riata.core.stories import Edit
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.steps import Guard, Pick, StepFacts, Write
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.wording import COUNTER, is_in_bag, place_text


class Kind(Enum):
    UNUSED = "it leaves a name or a message's type unused"
    UNCOMPARED = "no guard reads the term, ballot or the like of a message that it takes"
    UNCOUNTED = "it follows a step that begins a set which nothing reads"
    OVERWRITES = "the share of a variable's other writers that test it first, as this one does not"
    LOWERS = "it lowers a number, other than by counting down or by a reset"
    LOSES = "it lowers a number that the failure reads, or cuts a sequence that it reads"
    STALE = "it relies on a check by an earlier step, which another step has made untrue"
    UNUSUAL = "a guard of another action is false, and is true for most steps of this one"
    OVERTAKEN = "a later step could be taken before it, and then nothing fails"
    PASSED_ON = "a value that the failure reads starts here, and other steps pass it on"
    LAST_VALUE = "it is the last step at which a value that the failure reads starts"
    POINT = "it is the last to write what the conclusion of the property reads"
    CAUSE = "it is the last to write something that the failure reads"
    GUARDS = "the logarithm of the number of variables that its guards read"
    FATE = "the rise in the share of random behaviours that fail"
    FIRST = "it is the first of several steps of its action"
    WRITES = "the logarithm of the number of variables that it changes"
    CHOICES = "the logarithm of the number of steps that could have been taken, less its median"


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


def own_signs(facts: StepFacts, places: Places) -> Iterator[Sign]:
    for write in changes(facts):
        if is_lowering(facts, write) and not _is_reset(facts, write):
            yield Sign(Kind.LOWERS, 1, *lowering(places, write))
    read = {use.variable for use in guard_uses(facts)} - {COUNTER}
    yield Sign(Kind.GUARDS, math.log1p(len(read)), "" if read else _unguarded(facts))


def is_lowering(facts: StepFacts, write: Write) -> bool:
    """Other than by counting down, or by taking in a whole record such as the next request."""
    old, new = write.old, write.new
    is_lower = write.edit is Edit.SET and type(old) is int and type(new) is int and new < old
    if not is_lower or is_in_bag(write):
        return False
    if write.site:
        site = facts.behaviour.peel(write.site)
        is_in_a_copy = isinstance(site.expr, Ref) and facts.behaviour.value(site) != new
        if site.operator == "-" or is_in_a_copy:
            return False
    return not is_read(write, facts.evidence(write).uses)


def lowering(places: Places, write: Write) -> tuple[str, Span | None]:
    reason = f"It lowers {place_text(places, write)} from {write.old} to {write.new}."
    return reason, write.site.expr.span if write.site else None


def _is_reset(facts: StepFacts, write: Write) -> bool:
    """Whether the new value is written in the spec."""
    if write.site is None:
        return False
    site = facts.behaviour.peel(write.site)
    expr = site.expr
    if isinstance(expr, Record) and write.path and write.path[-1] in expr.names:
        expr = facts.behaviour.peel(site.operands[expr.names.index(write.path[-1])]).expr
    elif isinstance(expr, Binder) and expr.kind is Binds.FUNCTION:
        expr = expr.body
    about = facts.behaviour.eval.analysis[expr]
    return not (about.level or about.free)


def _unguarded(facts: StepFacts) -> str:
    """A search that finds nothing leaves no evidence, so this goes by what guards mention."""
    analysis = facts.behaviour.eval.analysis
    read = [{v.name for v in analysis[guard.site.expr].reads} for guard in facts.guards]
    if facts.conditions or any(names != {COUNTER} for names in read):
        return ""
    if read and len(facts.writes) > 1:
        return ""  # That is usual for a step in the middle of a process.
    return f"It moves {COUNTER} on with no other guard." if read else "It has no guard."
