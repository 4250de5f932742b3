"""A step that acts on an earlier step's check, although the checked condition no longer holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from riata.core.ir import Level
from riata.core.stories import Edit
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import cut
from riata.explaining.tla.steps import Guard, StepFacts
from riata.explaining.tla.steps.writes import is_read
from riata.explaining.tla.story.wording import guard_text
from riata.explaining.tla.suspects.signs import Kind, Sign, changes, guard_uses


def stale_signs(own: StepFacts, facts: Mapping[int, StepFacts], places: Places) -> Iterator[Sign]:
    """A message is always somewhat out of date, so only a flag in the state counts as a check."""
    tested, now = guard_uses(own), own.step - 1
    steps = {places.written(use) for use in tested if use.ask.element is None}
    for earlier in (facts[step] for step in sorted(steps, reverse=True) if step in facts):
        for check in _checks(earlier, own, facts):
            uses = [use._replace(step=now) for use in earlier.evidence(check).uses]
            is_changed = any(places.written(u) > earlier.step for u in uses if u not in tested)
            is_own = any(is_read(write, uses) for write in changes(earlier))
            if is_changed and not is_own and _has_ceased(own.behaviour, check, now):
                between = range(earlier.step, own.step)
                step = next(each for each in between if _has_ceased(own.behaviour, check, each))
                text = cut(guard_text(own.behaviour, check, places))
                reason = (
                    f"It relies on step {earlier.step}, which found {text}; "
                    f"step {step} has made that false."
                )
                yield Sign(Kind.STALE, 1, reason)
                return


def _checks(earlier: StepFacts, own: StepFacts, facts: Mapping[int, StepFacts]) -> list[Guard]:
    """The conditions under which the same process set a flag that this step tests."""
    actors = {each.action.args[0] for each in (own, earlier) if each.action and each.action.args}
    between = (facts[step] for step in range(earlier.step + 1, own.step) if step in facts)
    again = {(write.variable, write.path) for each in between for write in each.writes}
    tested = guard_uses(own)
    flags = [
        each
        for each in changes(earlier)
        if each.edit is Edit.SET and is_read(each, tested)
        if (each.variable, each.path) not in again
    ]
    if len(actors) > 1 or all(type(write.new) is int for write in flags):
        return []
    branches = [site for write in flags for site in earlier.evidence(write).branches]
    return [*earlier.guards, *(Guard(site, is_branch=True) for site in branches)]


def _has_ceased(behaviour: Behaviour, check: Guard, step: int) -> bool:
    site = check.site
    if behaviour.names.level(site.expr, site.env) is not Level.STATE:
        return False
    try:
        return behaviour.test(site._replace(at=behaviour.contexts[step])) is not check.value
    except NO_VALUE:
        return False
