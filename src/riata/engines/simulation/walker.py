"""What a simulation asks of an engine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from riata.core.ir import Definition
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.replay import Visit
from riata.engines.common.search import Kind
from riata.engines.simulation.choices import Choices
from riata.semantics.evaluate import State

ANY_CHOICE = -1

Words = tuple[Any, ...]
"""A state as one engine holds it: for each variable, something that is equal if the values are."""


@dataclass(frozen=True)
class WalkSettings:
    """What all the walkers of a run have in common, besides the model."""

    seed: int
    length: int
    guided: bool = False


class WalkFailure(NamedTuple):
    kind: Kind
    formula: int
    """The branches of the next-state action are numbered after the job's formulas."""

    def formula_in(self, job: Job) -> Formula:
        is_branch = self.formula >= len(job.formulas)
        return job.groups[Group.NEXT][0] if is_branch else job.formulas[self.formula]


class Move(NamedTuple):
    """A step to a state. If the flaw is in the next-state action, it stays where it was."""

    state: Words
    choice: int = ANY_CHOICE
    draws: int = 0
    """It seeds the spec's own random numbers."""
    inside: bool = True
    """Whether the step is within the constraints."""
    flaw: WalkFailure | None = None


@dataclass(frozen=True)
class Failure:
    number: int | None
    """Of the behaviour. `None` if the initial states fail."""
    path: Sequence[Move]
    """With values for words. It is empty if the initial predicate has no value."""
    flaw: WalkFailure | None
    """`None` for a lasso."""
    obligation: int = 0
    loop: int = 0
    """Where the last state of a lasso also stands, or that state's own place if it stutters."""
    stutters: bool = False
    """Whether the flaw is in a step that leaves the last state as it is."""

    def stays(self, job: Job) -> bool:
        """Whether the last move is only the attempt at a step."""
        return self.flaw is not None and self.flaw.formula_in(job).group is Group.NEXT


@dataclass
class Totals:
    behaviours: int = 0
    generated: int = 0
    retries: int = 0
    ended: int = 0
    lengths: int = 0
    squares: float = 0.0
    """The sums of the lengths of the behaviours that ended, and of their squares."""
    actions: Counter[str] = field(default_factory=Counter)
    fair: int = 0
    """Not 0 once a behaviour has closed a fair loop, on which liveness was then checked."""

    def __add__(self, other: Totals) -> Totals:
        return Totals(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def steps(self) -> int:
        return self.actions.total()


class Lost(Exception):
    """A worker is gone with what it was doing. It can be begun again."""


class Worker(Protocol):
    """Only `totals` and `stop` may be called while another method runs."""

    def begin(self) -> None:
        """List the initial states, which another walker has checked."""

    def walk(self, numbers: range) -> Failure | None:
        """Take these behaviours, up to the first that fails. Under guidance they are a campaign."""

    def totals(self) -> Totals: ...

    def stop(self) -> None:
        """Make the running method raise `Cancelled` soon."""


class Walker(Worker, Protocol):
    """A worker in this process."""

    on_path: Callable[[Sequence[Move]], None] | None
    """Is given each behaviour that passes."""

    def assumption_holds(self, formula: Formula) -> bool | None: ...

    def begin_checking(self) -> Failure | None: ...

    def starts(self, most: int) -> list[Words]: ...

    def path(self) -> Sequence[Move]:
        """The way to what is being evaluated, with values for words."""

    def moves(self, state: Words, level: int, draws: int, choices: range) -> list[Move]:
        """Every step from a state by these choices."""

    def words(self, state: State) -> Words: ...

    def state(self, words: Words) -> State: ...


def action_name(action: Definition | None) -> str:
    return action.name if action else "Next"


def deadlock_in(job: Job) -> WalkFailure:
    return WalkFailure(Kind.DEADLOCK, job.groups[Group.NEXT][0].number)


def visits_of(path: Sequence[Move], choices: Choices) -> list[Visit]:
    return [
        Visit(move.state, move.draws, choices.relation(move.choice) if index else None)
        for index, move in enumerate(path)
    ]
