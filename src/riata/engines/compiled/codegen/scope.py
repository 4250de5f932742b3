"""What the generator knows about the names and the states around an expression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field, replace
from typing import NamedTuple, TypeAlias

from riata.core.dataclass import dataclass
from riata.core.ir import (
    Analysis,
    Definition,
    Effect,
    Expr,
    Facts,
    Level,
    Local,
    Record,
    Var,
    Variable,
    operands_of,
)
from riata.core.ir.facts import join
from riata.core.values import Value
from riata.engines.compiled.codegen.frames import Function, Slot, innermost
from riata.engines.compiled.codegen.goals import Want


class States(NamedTuple):
    """The counterpart of the evaluator's `Context`. A constant has no states."""

    current: Slot | None = None
    next: Slot | None = None
    primed: bool = False
    partial: bool = False
    """Whether `current` may lack values."""
    unknowns: frozenset[Variable] = frozenset()

    @property
    def owner(self) -> Function | None:
        return innermost(*(slot.owner for slot in (self.current, self.next) if slot))


class Inputs(NamedTuple):
    """All that an expression's value depends on."""

    facts: Facts
    slots: frozenset[Slot]


@dataclass(eq=False)
class Deferred:
    """An expression that is known here, and is compiled wherever its name is used."""

    expr: Expr
    scope: Scope
    is_new: bool = False
    """Whether it is an argument of the call at hand, and no name is bound to it yet."""
    settled: bool = False
    """Whether the next state stays as it is for as long as the name is in scope."""
    once: bool = False
    """Whether the name is written only once, and that use is still to be compiled."""
    recursive: bool = False
    value: Slot | None = None
    """Its value in `scope.states`, if that was certain to be needed."""
    prepared: bool = False
    """Whether there is a statement that clears `cell`."""
    cell: int | None = None
    """Where its value is remembered otherwise."""
    serial: Slot | None = None
    """For a recursive function, a number that is new each time that it comes into scope."""
    outlined: dict[tuple[States, Want], Function] = field(default_factory=dict)
    inputs: Inputs | None = None
    lazy: bool | None = None
    is_part: bool | None = None
    infinite: bool | None = None


@dataclass(eq=False)
class Passed:
    """A pointer to a `Thunk`, or for an operator to a `Closure`."""

    slot: Slot


Binding: TypeAlias = Slot | Deferred | Passed
Env: TypeAlias = "dict[Local | Definition, Binding]"


@dataclass(frozen=True, eq=False)
class Scope:
    function: Function
    env: Env
    states: States
    remembered: frozenset[str] | None = None
    """The inputs by which an enclosing result is already being remembered."""

    def within(self, env: Env) -> Scope:
        return Scope(self.function, env, self.states, self.remembered)

    def binding(self, more: Env) -> Scope:
        return self.within({**self.env, **more})

    def moved_to(self, function: Function) -> Scope:
        return Scope(function, self.env, self.states)

    def prime(self) -> Scope:
        return replace(self, states=self.states._replace(primed=True))

    def hold(self, value: str, type: str = "V") -> tuple[str, Slot]:
        """A declaration that gives a value a name, and the name."""
        slot = Slot(self.function, type)
        return slot.declare(value), slot

    def read(self, slot: Slot | None) -> str:
        return slot.read(self.function) if slot else "0"

    @property
    def visible_state(self) -> str:
        """The vector from which a variable is read."""
        return self.read(self.states.next if self.states.primed else self.states.current)


_OPAQUE = Inputs(Facts(effect=Effect.VARIES), frozenset())


def bundled(expr: Expr) -> dict[Value | None, Var]:
    """The variables by their keys, if it is a tuple or a record of nothing else."""
    keys: Sequence[Value] = range(1, len(values := operands_of(expr, "<<,>>")) + 1)
    if isinstance(expr, Record) and not expr.is_set:
        keys, values = expr.names, expr.values
    variables = [value for value in values if isinstance(value, Var)]
    return dict(zip(keys, variables, strict=True)) if len(variables) == len(values) else {}


def primes_arguments(bound: Binding, analysis: Analysis) -> bool:
    """Whether it is an operator that primes what it is applied to, or hands that to one."""
    if not isinstance(bound, Deferred):
        return False
    operators = [bound.scope.env[local] for local in analysis[bound.expr].free if local.arity]
    return analysis.primes_parameter(bound.expr) or any(
        primes_arguments(operator, analysis) for operator in operators
    )


def inputs(expr: Expr, env: Env, analysis: Analysis) -> Inputs:
    facts = analysis[expr]
    parts, slots = [facts.without(facts.free)], set[Slot]()
    for local in facts.free:
        bound = env[local]
        if isinstance(bound, Slot):
            slots.add(bound)
            continue
        own = _OPAQUE
        if isinstance(bound, Deferred):
            own = bound.inputs = bound.inputs or inputs(bound.expr, bound.scope.env, analysis)
            if analysis.primes_parameter(bound.expr):
                parts.append(Facts(Level.ACTION, effect=Effect.VARIES))  # Too hard to follow.
        slots |= own.slots
        parts += [own.facts] if local in facts.plain else []
        parts += [own.facts.prime()] if local in facts.primed else []
        parts += [own.facts.enable()] if local in facts.enabled else []
    return Inputs(join(parts), frozenset(slots))
