"""The options that only the symbolic engine has, and what it finds beyond a `Result`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Expr, Model
from riata.core.results import Result, Verdict
from riata.core.trace import Trace
from riata.core.values import Value
from riata.engines.symbolic.semantics import TLA, Semantics
from riata.semantics.library import Host

if TYPE_CHECKING:
    from riata.frontend.types import Type

DEFAULT_LENGTH = 10


@dataclass(frozen=True)
class SymbolicOptions:
    semantics: Semantics = TLA
    after_step: bool = False
    """Check invariants only after a step. It is a deadlock only if no state can take one."""
    runs: int | None = None
    """Make this many runs, each of which takes one random transition at each step."""
    is_timed: bool = False
    """Whether the runs are meant to go on until the timeout, which is then no limit."""
    examples: bool = False
    query_timeout: float | None = None
    gen_type: Callable[[Expr], Type] | None = None
    """The type of a `Gen`, or of an undefined term. By default it is inferred from the model."""
    host: Host | None = None
    """Says which files the spec may read."""
    on_holds: Callable[[int, str, int], None] | None = None
    """Takes the number of a state, and the kind and number of a piece that holds there."""


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    property: str | None
    trace: Trace | None
    model: Model
    """With the solver's choices filled in, so that the evaluator can explain the failure."""
    kind: str | None = None
    """Of the invariant: `state`, `action` or `trace`. `temporal` for a part of a property."""
    piece: int | None = None
    """Which conjunct it is, among those of that kind."""
    constants: Mapping[str, Value] = field(default_factory=dict)
    error: Diagnostic | None = None
    replayed: bool = True


@dataclass(frozen=True)
class Example:
    trace: Trace
    constants: Mapping[str, Value]


@dataclass(frozen=True)
class SymbolicResult:
    result: Result
    """It has no explanations."""
    failures: tuple[Failure, ...] = ()
    examples: tuple[Example, ...] = ()
    too_short: bool = False
    """Whether it turned out that no behaviour is as long as the bound."""
    encoding: float = 0.0
    """The seconds spent outside the solver."""
    solving: float = 0.0
