"""A model's properties, broken down into what a search can check."""

from __future__ import annotations

from typing import TYPE_CHECKING

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic
from riata.core.ir import Expr, Named

if TYPE_CHECKING:
    from riata.engines.liveness.formula import Obligation


@dataclass(frozen=True)
class Plan:
    """Every expression is closed. A `Named` carries the name of the property that it is from."""

    initial: tuple[Named, ...] = ()
    """Must hold in every initial state."""
    invariants: tuple[Named, ...] = ()
    """Must hold in every state: the model's invariants, then each `[]P`."""
    steps: tuple[Named, ...] = ()
    """Must hold of every step: the `[A]_v` of each `[][A]_v`."""
    obligations: tuple[Obligation, ...] = ()
    """What remains, and needs the state graph."""
    premises: tuple[Obligation, ...] = ()
    """What must be assumed of some behaviour, or the obligation of that name is checked on none."""
    state_atoms: tuple[Expr, ...] = ()
    """The predicates that the obligations ask of each state, by index."""
    step_atoms: tuple[Expr, ...] = ()
    """The actions that the obligations ask of each edge, by index."""
    triggers: tuple[Named, ...] = ()
    """State predicates, each the left side of a `=>` or `~>`. One that never holds is vacuous."""
    idle: tuple[str, ...] = ()
    """The names of the invariants and properties that say nothing in this model."""
    vacuous: Diagnostic | None = None
    """Why a run that finds no error has no verdict."""
    warnings: tuple[Diagnostic, ...] = ()
