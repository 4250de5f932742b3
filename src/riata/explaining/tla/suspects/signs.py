"""What is odd about a step, as far as its own facts show."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.ir import Binder, Binds, Record, Ref, reachable
from riata.core.stories import Edit
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.steps import Guard, Pick, StepFacts, Write
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.wording import COUNTER, is_in_bag, place_text


class Kind(Enum):
    BREAKS = "it is the first step to break a predicate that the run does not check"
    UNUSED = "it leaves a name or a message's type unused"
    LOSES = "it lowers a number that the failure reads, or cuts a sequence that it reads"
    LOWERS = "it lowers a number, other than by counting down or by a reset"
    UNCOMPARED = "no guard reads the term, ballot or the like of a message that it takes"
    STALE = "it relies on a check by an earlier step, which another step has made untrue"
    UNUSUAL = "some further guard prevents the failure, and stops no other step of its action"
    REPAIRED = "another action's guard, or its negation, does so and leaves every step possible"
    UNTESTED = "the negation of some condition does so, about something that it does not test"
    PASSED_ON = "a value that the failure reads starts here, and other steps pass it on"
    DISCARDS = "it removes an element that it has not looked at"
    OVERWRITES = "it overwrites a value that no step has read"
    RACE = "it could be taken earlier, and then nothing fails"
    TOO_LATE = "its check is stale, and it would have done no harm earlier"
    CHOICES = "the logarithm of the number of steps that could have been taken, less its median"
    INTRICATE = "the logarithm of the number of quantifiers and other binders in what it evaluates"
    REPEATS = "it writes a value that is there already"
    WAITS = "it changes nothing but its place in the program, so its guards are all that it does"
    COUNTS_UP = "it adds one to a number; this counts half if the failure reads that number"
    ENABLES = "it writes what a later guard reads"
    SYMPTOM = "it writes a variable that the failure reads"
    AFTER_CAUSE = "some value that the failure reads is already in place"
    FIRST = "it is the first of several steps of its action"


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


def all_uses(facts: StepFacts) -> list[Use]:
    return guard_uses(facts) + [use for each in changes(facts) for use in facts.evidence(each).uses]


def action_name(facts: StepFacts) -> str:
    return facts.action.name if facts.action else ""


def line_of(span: Span, facts: StepFacts) -> str:
    """With the file's name, unless the step's action is in the same file."""
    start = facts.action.span if facts.action else None
    is_near = start is not None and start.source is span.source
    return f"line {span.line}" + ("" if is_near else f" of {Path(span.file).name}")


def case_of(facts: StepFacts) -> tuple[object, ...]:
    """The same for two steps if they went down the same branches of one action."""
    return action_name(facts), *(site.expr for site in facts.assigned.values())


def own_signs(facts: StepFacts, places: Places) -> Iterator[Sign]:
    seen = {each.value for each in facts.elements}
    for write in (each for each in changes(facts) if not is_in_bag(each)):
        if is_lowering(facts, write) and not _is_reset(facts, write):
            yield Sign(Kind.LOWERS, 1, *lowering(places, write))
        elif write.edit is Edit.REMOVE and write.old not in seen:
            yield Sign(Kind.DISCARDS)
    if not changes(facts):
        yield Sign(Kind.WAITS)
    if any(each.old == each.new for each in facts.writes):
        yield Sign(Kind.REPEATS)
    yield Sign(Kind.INTRICATE, math.log1p(_binders(facts)))


def _binders(facts: StepFacts) -> int:
    tests: list[Guard | Pick] = [*facts.picks, *facts.guards]
    sites = [*(each.site for each in tests), *facts.assigned.values(), *facts.conditions]
    exprs = reachable(*(site.expr for site in sites))
    return sum(isinstance(each, Binder) and not each.span.source.builtin for each in exprs)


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
