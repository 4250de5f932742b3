"""A spec together with its configuration: everything that an engine is asked to check."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic, Source
from riata.core.extent import Entry
from riata.core.ir.nodes import Definition, Expr, Op, Operator, Variable, reachable


@dataclass(frozen=True)
class Named:
    """A formula under the name that results give it."""

    name: str
    expr: Expr


@dataclass(frozen=True)
class Files:
    """What decides where a spec may write. The paths are absolute."""

    own: tuple[Path, ...] = ()
    """The modules and the cfg, which it may never write."""
    writable: tuple[Path, ...] = ()
    """The folders in which it may write, besides the working folder."""


@dataclass(frozen=True)
class Model:
    """Every expression here is closed."""

    name: str
    variables: tuple[Variable, ...]
    instance_variables: tuple[Variable, ...] = ()
    """The variables of `Mapped` nodes. Their indices follow those of `variables`."""
    assumptions: tuple[Named, ...] = ()
    init: Expr | None = None
    """`None`, like `next`, if the model has no behaviour and only assumptions are checked."""
    next: Expr | None = None
    fairness: tuple[Expr, ...] = ()
    """The temporal conjuncts of the specification other than `[][Next]_v`."""
    subscript: Expr | None = None
    """The `v` of `[][Next]_v`."""
    invariants: tuple[Named, ...] = ()
    properties: tuple[Named, ...] = ()
    constraints: tuple[Named, ...] = ()
    action_constraints: tuple[Named, ...] = ()
    postconditions: tuple[Named, ...] = ()
    possible: tuple[Named, ...] = ()
    """Predicates and actions that must each hold at least once."""
    symmetry: Named | None = None
    view: Named | None = None
    alias: Named | None = None
    check_deadlock: bool = True
    warnings: tuple[Diagnostic, ...] = ()
    sources: tuple[Source, ...] = ()
    """The texts of its modules, in whose comments the type annotations are."""
    periodic: Named | None = None
    """What a simulation evaluates now and then, for its effect."""
    exports: tuple[Named, ...] = ()
    """Further definitions, whose values the caller wants to ask for."""
    unlisted: tuple[Named, ...] = ()
    """The state predicates that the spec defines, and nothing here uses. No engine reads them."""
    left_out: tuple[Entry, ...] = ()
    """What the cfg lists, and the caller's choices replaced."""
    files: Files = Files()

    # The rest is only for the symbolic engine.
    constants: tuple[Definition, ...] = ()
    """The constants that are used but have no value. Their bodies refuse to be evaluated."""
    cinit: Named | None = None
    """What gives those constants their values."""
    action_invariants: tuple[Named, ...] = ()
    trace_invariants: tuple[Named, ...] = ()
    """Each is a `Lambda` of the sequence of states so far."""
    inductive: Named | None = None

    def writing_in(self, folders: Iterable[Path]) -> Model:
        """The model with leave to write in these folders too."""
        writable = (*self.files.writable, *(folder.absolute() for folder in folders))
        return replace(self, files=replace(self.files, writable=writable))

    @property
    def slots(self) -> int:
        """The length of a state that has room for the unknowns of any `ENABLED`."""
        return len(self.variables) + len(self.instance_variables)

    @property
    def expressions(self) -> list[Expr]:
        """Every formula of the model."""
        named = (
            *self.assumptions,
            *self.invariants,
            *self.properties,
            *self.constraints,
            *self.action_constraints,
            *self.postconditions,
            *self.possible,
            self.symmetry,
            self.view,
            self.alias,
            *self.exports,
            self.cinit,
            *self.action_invariants,
            *self.trace_invariants,
            self.inductive,
        )
        exprs = (self.init, self.next, *self.fairness, *(item.expr for item in named if item))
        return [expr for expr in exprs if expr]

    @cached_property
    def nodes(self) -> tuple[Expr, ...]:
        """All that its formulas are made of, with the definitions that they call."""
        return tuple(reachable(*self.expressions))

    @cached_property
    def operators(self) -> tuple[Operator, ...]:
        """The built-in ones among those."""
        return tuple(dict.fromkeys(node.operator for node in self.nodes if type(node) is Op))
