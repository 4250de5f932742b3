"""The first step to break a predicate that the spec defines, and the run does not check.

Such a predicate is most often an invariant, and a stronger one than that which failed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from riata.core.ir import Named
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.slicing import Failure
from riata.explaining.tla.suspects.choices import Choices
from riata.explaining.tla.suspects.signs import Kind, Sign, line_of
from riata.semantics.evaluate import Cancelled
from riata.semantics.evaluate.scope import Context, PartialState

_WORK = 3_000
"""For one predicate in one state. A predicate may be unlisted because it is too slow to check."""


def unlisted_signs(
    failure: Failure, facts: Mapping[int, StepFacts], choices: Choices
) -> Iterator[tuple[int, Sign]]:
    """The last step gets no sign, since it is known to break something."""
    behaviour = failure.behaviour
    holding = [e for e in behaviour.model.unlisted if not behaviour.eval.analysis[e.expr].effect]
    for step, at in enumerate(behaviour.contexts[: failure.step]):
        values = [(each, _value(behaviour, each, at.state)) for each in holding]
        holding = [each for each, value in values if value]
        for each in (each for each, value in values if value is False and step in facts):
            # An initial predicate is broken by every first step.
            if step > 1 or any(_value(behaviour, each, s) for s in choices.successors(step)):
                reason = (
                    f"It is the first step to break {each.name} "
                    f"({line_of(each.expr.span, facts[step])}), which this run does not check."
                )
                yield step, Sign(Kind.BREAKS, 1, reason)
                return


def _value(behaviour: Behaviour, predicate: Named, state: PartialState) -> bool | None:
    try:
        with behaviour.meter.allowance(_WORK):
            return behaviour.test(Site(predicate.expr, {}, Context(state, behaviour.blank, 1)))
    except NO_VALUE:
        return None
    except Cancelled:
        behaviour.meter.check()  # It raises again if the whole search is out of work.
        return None
