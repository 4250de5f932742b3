"""What an expression is evaluated in: the meaning of its locals, and a pair of states."""

from __future__ import annotations

from dataclasses import field
from typing import TypeAlias

from riata.core.dataclass import dataclass
from riata.core.ir import Bound, Definition, Expr, Level, Local, Variable
from riata.core.values import Undefined, Value
from riata.semantics.library.operands import wrong_kind

MAX_RECURSION = 20_000
"""How deeply calls of recursive operators and functions may nest."""

State: TypeAlias = "tuple[Value, ...]"
PartialState: TypeAlias = "tuple[Value | None, ...]"
Env: TypeAlias = "dict[Local | Definition, Value | Thunk]"

DEPTH = Local("depth of recursion")


@dataclass(slots=True, eq=False)
class Context:
    """A step, whose next state may be only partly known. It is never changed."""

    state: PartialState
    next: PartialState
    level: int
    """How many states the behaviour has, up to and including `state`."""
    primed: bool = False
    """Whether variables are read from `next`. An initial predicate is solved as if primed."""
    unknowns: frozenset[Variable] = frozenset()
    """The `Mapped` variables that the innermost `ENABLED` binds."""

    def prime(self) -> Context:
        return Context(self.state, self.next, self.level, True, self.unknowns)

    def assign(self, variable: Variable, value: Value) -> Context:
        next = (*self.next[: variable.index], value, *self.next[variable.index + 1 :])
        return Context(self.state, next, self.level, self.primed, self.unknowns)

    def with_next(self, next: PartialState) -> Context:
        return Context(self.state, next, self.level, self.primed, self.unknowns)


@dataclass(slots=True, eq=False)
class Thunk:
    """An argument or a definition, evaluated when it is used: TLA+ passes arguments by name."""

    expr: Expr
    env: Env
    level: Level | None = None
    lazy: bool | None = None
    at: Context | None = None
    """Where `value` and `points` were computed."""
    value: Value | None = None
    points: dict[Value, Value] = field(default_factory=dict)
    """The values so far of a function that is applied point by point."""
    busy: bool = False


def bind(bound: Bound, element: Value, env: Env) -> Env:
    inner: Env = {**env, bound.local: element}
    if bound.parts:
        if type(element) is not tuple or len(element) != len(bound.parts):
            raise wrong_kind(f"a tuple of {len(bound.parts)}", element)
        inner.update(zip(bound.parts, element, strict=True))
    return inner


def deeper(env: Env) -> int:
    """The depth of recursion in a recursive call made from `env`."""
    depth = env.get(DEPTH, 0)
    assert isinstance(depth, int)
    if depth >= MAX_RECURSION:
        raise too_deep()
    return depth + 1


def too_deep() -> Undefined:
    return Undefined(
        "recursion-limit",
        f"recursion goes more than {MAX_RECURSION:,} calls deep",
        "check that every call comes closer to a case that ends the recursion",
    )
