"""The steps of a failure that most likely hold the bug."""

from __future__ import annotations

from collections.abc import Mapping

from riata.core.stories import Passing, Suspect
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.slicing import Failure, Slice, rerun


def suspects(
    failure: Failure, facts: Mapping[int, StepFacts], sliced: Slice
) -> tuple[Suspect, ...]:
    """The last steps without which the others do not fail."""
    behaviour, found = failure.behaviour, []
    for step in sorted(sliced.steps.intersection(facts), reverse=True)[:3]:
        trace, _ = rerun(behaviour, (each for each in facts.values() if each.step != step))
        if not failure.recurs(behaviour.along(trace)):
            action = facts[step].action
            reason = "Without it, the other steps do not come to the failure."
            passing = Passing(trace, step, f"It leaves out step {step}.")
            found.append(Suspect(step, action, action.span if action else None, reason, passing))
    return tuple(found)
