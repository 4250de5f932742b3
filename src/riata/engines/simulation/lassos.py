"""Judge the loops that a behaviour closes, on the reference evaluator. `walk/lasso.c` agrees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from riata.engines.common.job import Formula, Group, Job
from riata.engines.liveness.formula import FALSE, Obligation
from riata.semantics.evaluate import EvaluationError, State

_MOST_LOOPS = 16


class AtomFault(Exception):
    """A part of a temporal formula has no value, at the last of `shown` states."""

    def __init__(self, formula: Formula, shown: int, stutters: bool) -> None:
        self.formula, self.shown, self.stutters = formula, shown, stutters


class Lassos:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._holds = lru_cache(1 << 14)(job.evaluator.holds)
        self.saw_fair = False

    def broken(self, states: Sequence[State], obligations: Sequence[int]) -> tuple[int, int] | None:
        """The first obligation that a loop at the last state breaks, and that loop's start."""
        for loop in islice(_loops(states), _MOST_LOOPS + 1):
            for number in obligations:
                obligation = self._job.plan.obligations[number]
                if not self.saw_fair:
                    self.saw_fair = self._breaks(replace(obligation, claim=FALSE), states, loop)
                if self._breaks(obligation, states, loop):
                    return number, loop
        return None

    def _breaks(self, obligation: Obligation, states: Sequence[State], loop: int) -> bool:
        job, last = self._job, len(states) - 1

        def holds(group: Group, atom: int, at: int) -> bool:
            formula, following = job.groups[group][atom], min(at + group.is_of_steps, last)
            after = states[following] if group.is_of_steps else None
            try:
                return self._holds(formula.expr, states[at], after, 1 if job.repeatable else at + 1)
            except EvaluationError:
                raise AtomFault(formula, following + 1, following == at) from None

        return obligation.violated_by(
            last + (loop == last),
            loop,
            lambda atom, at: holds(Group.STATE_ATOM, atom, at),
            lambda atom, at: holds(Group.STEP_ATOM, atom, at),
        )


def _loops(states: Sequence[State]) -> Iterator[int]:
    """Stuttering, then each earlier arrival at the last state, the latest first."""
    for at in reversed(range(len(states))):
        if states[at] == states[-1] and (not at or states[at - 1] != states[at]):
            yield at
        elif at == len(states) - 1:
            return  # The behaviour has not moved since these loops were judged.
