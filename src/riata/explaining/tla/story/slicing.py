"""The steps that a failure depends on: a dynamic slice, checked by running it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from riata.core.trace import Trace
from riata.explaining.tla.behaviour import Behaviour, Site
from riata.explaining.tla.places import Places, Use
from riata.explaining.tla.reads import reads
from riata.explaining.tla.steps import Refusal, StepFacts
from riata.explaining.tla.steps.derivation import Guard, Pick
from riata.semantics.evaluate.scope import Context


@dataclass(frozen=True)
class Failure:
    behaviour: Behaviour
    step: int
    """The last step that has a part in it."""
    uses: tuple[Use, ...]
    """What its causes read."""
    recurs: Callable[[Behaviour], bool]
    """Whether another behaviour has the same failure."""
    holds: Callable[[Context], bool] | None = None
    """Tests the formula that is false at `step`, if the failure is that."""
    is_of_steps: bool = False
    """Whether that formula is an action."""


class Stopped(NamedTuple):
    """A step that could not be taken again, and the part of its action that was false."""

    step: int
    site: Site | None


def rerun(behaviour: Behaviour, steps: Iterable[StepFacts]) -> tuple[Trace, Stopped | None]:
    """Take steps from the initial state, as far as they go. Those of a loop must close it."""
    states, taken, loop = [behaviour.contexts[0].state], list[StepFacts](), None
    stopped = None
    for facts in steps:
        if loop is None and behaviour.loop is not None and facts.step > behaviour.loop:
            loop = len(taken)
        state = facts.again(states[-1], len(states))
        if isinstance(state, Refusal):
            stopped = Stopped(facts.step, state.site)
            break
        states.append(state)
        taken.append(facts)
    actions = [None, *(facts.action for facts in taken)]
    if stopped or behaviour.loop is None:
        return behaviour.trace_of(states, actions), stopped
    if loop is None:
        return behaviour.trace_of(states, actions, len(taken)), None
    if not behaviour.look_alike(states[-1], states[loop]):
        return behaviour.trace_of(states, actions), Stopped(taken[-1].step, None)
    return behaviour.trace_of(states[:-1], actions, loop), None


class Slice:
    def __init__(self, failure: Failure, facts: Mapping[int, StepFacts], places: Places) -> None:
        self._failure, self._facts, self._places = failure, facts, places
        self.causes = failure.uses
        self.steps: set[int] = set()
        self.uses: dict[int, list[Use]] = {}
        """For each step, the questions to which it gave the answer."""
        self._seen: set[Use] = set()
        self.stopped: Stopped | None = None
        self.fails = False
        """Whether the steps, run by themselves, fail in the same way."""
        self.restored = 0
        """How many steps are kept only because the others did not."""
        loop = failure.behaviour.loop
        looping = [] if loop is None else [step for step in facts if step > loop]
        self._need([*failure.uses, *(use for step in looping for use in self._keep(step))])

    def _keep(self, step: int) -> list[Use]:
        if step in self.steps:
            return []
        self.steps.add(step)
        if not (facts := self._facts.get(step)):
            return []
        guards: list[Guard | Pick] = [*facts.picks, *facts.guards]
        return [use for guard in guards for use in facts.evidence(guard).uses]

    def _need(self, uses: Iterable[Use]) -> bool:
        """Follow reads back to writes. True if that adds a step."""
        pending, before = list(uses), len(self.steps)
        while pending:
            self._failure.behaviour.meter.check()
            use = pending.pop()
            use = Use(use.variable, use.ask, self._places.written(use))
            if use.step and use not in self._seen:
                self._seen.add(use)
                self.uses.setdefault(use.step, []).append(use)
                pending += self._keep(use.step)
                if facts := self._facts.get(use.step):
                    pending += facts.sources(use.variable, use.ask).uses
        return len(self.steps) > before

    def settle(self) -> None:
        """Run the steps by themselves, and take in those that they turn out to need.

        Evidence leaves out what a step needs to be absent, such as a message that was dropped.
        """
        behaviour = self._failure.behaviour
        while self.steps.issubset(self._facts):
            if behaviour.loop is None and len(self.steps) == behaviour.last:
                self.stopped, self.fails = None, True  # It is the trace itself.
                return
            trace, self.stopped = rerun(behaviour, map(self._facts.__getitem__, sorted(self.steps)))
            self.fails = not self.stopped and self._failure.recurs(behaviour.along(trace))
            if self.fails:
                return
            if not (self._widen_at_stop() or self._widen()):
                break
        # What the failure needs of the other steps is not known, so all are kept.
        every = range(1, self._failure.step + 1 if behaviour.loop is None else behaviour.last + 1)
        self.restored = len(set(every) - self.steps)
        self._need([use for step in every for use in self._keep(step)])

    def _widen_at_stop(self) -> bool:
        if not (self.stopped and self.stopped.site):
            return False
        return self._need(self._sufficient(self.stopped.step, [self.stopped.site]))

    def _widen(self) -> bool:
        uses: list[Use] = []
        for step in self.steps:
            facts = self._facts[step]
            sites = [*(each.site for each in facts.picks), *(each.site for each in facts.guards)]
            uses += self._sufficient(step, sites)
        return self._need(uses)

    def _sufficient(self, step: int, sites: list[Site]) -> list[Use]:
        behaviour = self._failure.behaviour
        at = behaviour.contexts[step - 1]
        found = (use for site in sites for use in reads(behaviour, site._replace(at=at)))
        return [use for use in found if not use.primed]
