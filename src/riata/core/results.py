"""What a run found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import TYPE_CHECKING

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic, Span
from riata.core.extent import Extent
from riata.core.values import Value

if TYPE_CHECKING:
    from riata.core.explanations import Explanation
    from riata.core.footprints import Footprints
    from riata.core.inferences import Inference
    from riata.core.samples import Sample
    from riata.core.trace import Trace


class Verdict(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"
    """The run ended early, for the reason in `Result.stopped`; or there was nothing to check, for
    the reason in `Result.error`."""
    ASSUMPTION = "assumption"
    """An `ASSUME` or a `POSTCONDITION` is false."""
    DEADLOCK = "deadlock"
    VIOLATION = "violation"
    """A finite trace breaks an invariant, a safety property or an `Assert`."""
    LIVENESS = "liveness"
    ERROR = "error"


class Stop(StrEnum):
    """Why a search ended before it had seen every state."""

    INTERRUPTED = "interrupted"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    CAPACITY = "capacity"
    """The compiled engine has no numbers left for more states or values."""
    EXIT = "exit"
    """The spec called `TLCSet("exit", TRUE)`."""
    SOLVER = "solver"
    """The solver gave up on a query, or ran out of the time for one."""


class Induction(StrEnum):
    """Where a proof by induction ended."""

    BASE = "base"
    """An initial state breaks the invariant."""
    STEP = "step"
    """A step from a state that satisfies the invariant, reachable or not, breaks it."""
    CONSEQUENCE = "consequence"
    """A state that satisfies the invariant breaks another, which `Result.property` names."""
    PROVED = "proved"


@dataclass(frozen=True)
class Progress:
    """A search under way."""

    engine: str
    activity: str
    """`assumptions`, `compiling`, `resuming`, `searching`, `liveness`, `probing`, `solving`,
    `connecting`, `inferring`, `simulating`, `shrinking`, `replaying` or `explaining`."""
    distinct: int
    generated: int
    queued: int
    depth: int
    seconds: float
    memory: int
    """The resident memory of the process, in bytes."""
    behaviours: int = 0
    """How many a simulation has begun."""
    steps: int = 0
    """How many it has taken."""
    subject: str = ""
    """What the solver is being asked about, such as the name of an invariant."""
    initial: int | None = None
    """The distinct initial states of a search, once it has found them all."""
    disk: int = 0
    """The bytes of the search's files."""
    notices: tuple[str, ...] = ()
    """All that the search has had to say so far, such as that it has gone on to disk."""


@dataclass(frozen=True)
class ActionCount:
    name: str
    span: Span
    steps: int
    distinct: int
    """The states that one of its steps was the first to reach."""


@dataclass(frozen=True)
class Coverage:
    """Where the states of a search came from, and how far it got."""

    initial: int
    queued: int
    """The states that were found, but whose successors were not."""
    actions: tuple[ActionCount, ...]


@dataclass(frozen=True)
class Simulation:
    """What a simulation did. Its behaviours are numbered from 0."""

    seed: int
    behaviours: int | None
    steps: int | None
    """The symbolic engine counts no steps, and behaviours only if all pass."""
    samples: tuple[Sample, ...] = ()
    """The statistics over time, thinned to a few hundred. The last has the totals."""
    failed: int | None = None
    """The number of the behaviour that failed."""
    start: int | None = None
    """With this `start` and the same seed, a simulation comes to that behaviour soonest."""
    unshrunk: int | None = None
    """The steps that it had before it was shrunk."""


@dataclass(frozen=True)
class Counterexample:
    verdict: Verdict
    property: str | None
    trace: Trace
    explanation: Explanation | None = None
    constants: Mapping[str, Value] = field(default_factory=dict)
    found_in: str | None = None


@dataclass(frozen=True)
class Result:
    """Fields that do not apply are `None` or empty."""

    verdict: Verdict
    engine: str | None = None
    """The engine that finished the run."""
    property: str | None = None
    """The name of the invariant, property or assumption that is false."""
    trace: Trace | None = None
    """A counterexample, or the way to an evaluation error. That of a search is a shortest one."""
    further: tuple[Counterexample, ...] = ()
    """The counterexamples after the first, if more than one was asked for."""
    error: Diagnostic | None = None
    """The error; also the place of a false assumption or of a failed `Assert`."""
    distinct: int | None = None
    """States, after constraints, symmetry and view. A simulation estimates them."""
    generated: int | None = None
    depth: int | None = None
    """States on the longest shortest path. After a `Stop`, the depth that was fully explored."""
    bound: int | None = None
    """The number of steps to which the search was limited, if that left states unexplored."""
    stopped: Stop | None = None
    unused_actions: tuple[str, ...] = ()
    """The actions that never took a step in a complete search."""
    untaken_branches: tuple[Span, ...] = ()
    """Likewise, the disjuncts and the arms of `IF` and `CASE`, outside of those actions."""
    warnings: tuple[Diagnostic, ...] = ()
    seconds: float = 0.0
    explanation: Explanation | None = None
    """Why the property fails, or why no action is enabled."""
    footprints: Footprints | None = field(default=None, repr=False)
    """What each step of the trace read and wrote, even if it ends in an error."""
    simulation: Simulation | None = None
    induction: Induction | None = None
    inference: Inference | None = None
    """What `infer` found. Unless the verdict is `OK`, it is not inductive."""
    constants: Mapping[str, Value] = field(default_factory=dict)
    """What the solver chose for constants that have no value in the cfg."""
    extent: Extent | None = None
    """What a run without an error checked, what it left out, and what narrowed it."""
    coverage: Coverage | None = None
    found_in: str | None = None
    """The part played by the formula that is false or has no value, such as `invariant`, `step`
    for the `[A]_v` of a property, or `initial` for what a property says of the first state."""
    goal: str | None = None
    """The predicate of `reach`. `OK` then comes with the way to it, and `VIOLATION` with none."""
    replayed: bool = True
    """False if a limit struck before the evaluator had confirmed the traces and named each step."""
