"""The expression tree that every engine reads.

Names are resolved, `INSTANCE` and the cfg's overrides are applied, and every node keeps its span.
Nodes compare by identity and may be shared. Arguments are passed by name, as in TLA+.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field
from enum import Enum, IntEnum
from operator import attrgetter
from typing import Any, TypeAlias

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.core.values import Value


class Effect(IntEnum):
    """What a built-in operator does besides depend on its arguments, from mild to strong."""

    PURE = 0
    PRINTS = 1
    VARIES = 2
    """It draws a random number, or reads the clock, a file or the environment."""
    STATEFUL = 3
    """It reads or sets the state of the search, so no definition that uses it is a constant."""
    WRITES = 4
    """It writes a file or runs a program."""


@dataclass(frozen=True, eq=False)
class Operator:
    """The declaration of a built-in operator."""

    name: str
    arity: int | None
    """`None` if it takes any number of arguments."""
    function: Callable[..., Value] | None = None
    """Its value from the values of its arguments, after a `Host` unless it is pure.

    `None` marks a special form, which each engine implements itself.
    """
    effect: Effect = Effect.PURE


@dataclass(eq=False, slots=True)
class Variable:
    """A state variable, or a variable of an instantiated module (see `Mapped`)."""

    name: str
    index: int
    """Its place in a state. Variables of instances come after all the model's own."""
    span: Span = field(repr=False)


@dataclass(eq=False, slots=True)
class Local:
    """A parameter, a bound variable, or the `@` of an `EXCEPT`."""

    name: str
    arity: int = 0


@dataclass(eq=False, slots=True)
class Definition:
    """An operator, a function definition or a constant, in one instance of its module."""

    name: str
    """As the user would write it in the root module: `Send`, `Abstract!Next`."""
    params: tuple[Local, ...]
    span: Span = field(repr=False)
    """Its name, where it is defined."""
    body: Expr = field(repr=False)
    nested: bool = False
    """Whether the body may mention locals of an enclosing scope, as in a `LET`."""
    hidden: int = 0
    """How many leading parameters are those of an instance, as `p` is in `Chan(p)!Send(m)`."""


@dataclass(eq=False, slots=True)
class Literal:
    span: Span = field(repr=False)
    value: Value


@dataclass(eq=False, slots=True)
class Var:
    span: Span = field(repr=False)
    variable: Variable


@dataclass(eq=False, slots=True)
class Mapped:
    """A variable of an instantiated module, with the expression that replaces it.

    It means `expr`, except when primed inside an `Enabled` that lists the variable: there it is
    an unknown of its own, because `ENABLED` binds primed variables before they are substituted.
    """

    span: Span = field(repr=False)
    variable: Variable
    expr: Expr


@dataclass(eq=False, slots=True)
class Ref:
    """A use of a local. It has arguments if the local is an operator parameter."""

    span: Span = field(repr=False)
    local: Local
    args: tuple[Expr, ...] = ()


@dataclass(eq=False, slots=True)
class Call:
    """A use of a definition. `f[x \\in S] == e` is a definition whose body is a function."""

    span: Span = field(repr=False)
    definition: Definition
    args: tuple[Expr, ...] = ()


@dataclass(eq=False, slots=True)
class Lambda:
    """An operator as an argument. One that is passed by its name is wrapped in a `Lambda` too."""

    span: Span = field(repr=False)
    params: tuple[Local, ...]
    body: Expr


@dataclass(eq=False, slots=True)
class Op:
    """A use of a built-in operator. `riata.semantics.library.language` lists the special forms."""

    span: Span = field(repr=False)
    operator: Operator
    args: tuple[Expr, ...] = ()


@dataclass(eq=False, slots=True)
class Let:
    span: Span = field(repr=False)
    definitions: tuple[Definition, ...]
    body: Expr


class Binds(Enum):
    FORALL = "\\A"
    EXISTS = "\\E"
    CHOOSE = "CHOOSE"
    FILTER = "{x \\in S : p}"
    MAP = "{e : x \\in S}"
    FUNCTION = "[x \\in S |-> e]"
    TEMPORAL_FORALL = "\\AA"
    TEMPORAL_EXISTS = "\\EE"


@dataclass(eq=False, slots=True)
class Bound:
    """`x \\in S`. For `<<a, b>> \\in S`, `local` is the whole tuple and `parts` are a and b."""

    local: Local
    domain: Expr | None
    """`None` if it is unbounded. It does not see the other locals of the same binder."""
    parts: tuple[Local, ...] = ()


@dataclass(eq=False, slots=True)
class Binder:
    span: Span = field(repr=False)
    kind: Binds
    bounds: tuple[Bound, ...]
    body: Expr


@dataclass(eq=False, slots=True)
class Record:
    """`[a |-> x, ...]`, or `[a : S, ...]` if `is_set`. The names are sorted."""

    span: Span = field(repr=False)
    names: tuple[str, ...]
    values: tuple[Expr, ...]
    is_set: bool = False


@dataclass(eq=False, slots=True)
class Except:
    """`[base EXCEPT ![k1][k2] = value]`. Several updates are nested, the first innermost."""

    span: Span = field(repr=False)
    base: Expr
    path: tuple[Expr, ...]
    old: Local
    """The `@` that `value` may mention."""
    value: Expr


@dataclass(eq=False, slots=True)
class Enabled:
    span: Span = field(repr=False)
    action: Expr
    unknowns: frozenset[Variable] = frozenset()
    """The `Mapped` variables of the module in which it was written."""


@dataclass(eq=False, slots=True)
class Fairness:
    """`WF_subscript(action)`, or `SF` if `strong`."""

    span: Span = field(repr=False)
    strong: bool
    subscript: Expr
    action: Expr
    unknowns: frozenset[Variable] = frozenset()
    """As in `Enabled`."""


Expr: TypeAlias = (
    Literal
    | Var
    | Mapped
    | Ref
    | Call
    | Lambda
    | Op
    | Let
    | Binder
    | Record
    | Except
    | Enabled
    | Fairness
)


_CHILDREN: dict[type, Callable[[Any], tuple[Expr, ...]]] = {
    **dict.fromkeys((Op, Call, Ref), attrgetter("args")),
    **dict.fromkeys((Literal, Var), lambda expr: ()),
    **dict.fromkeys((Lambda, Let), lambda expr: (expr.body,)),
    Mapped: lambda expr: (expr.expr,),
    Binder: lambda expr: (*[bound.domain for bound in expr.bounds if bound.domain], expr.body),
    Record: attrgetter("values"),
    Except: lambda expr: (expr.base, *expr.path, expr.value),
    Enabled: lambda expr: (expr.action,),
    Fairness: attrgetter("subscript", "action"),
}


def children(expr: Expr) -> tuple[Expr, ...]:
    """The direct subexpressions. The body of a definition is reached only through its calls."""
    return _CHILDREN[type(expr)](expr)


def operands_of(expr: Expr | None, name: str) -> tuple[Expr, ...]:
    """Its operands if it applies the built-in operator of this name, and otherwise none."""
    return expr.args if isinstance(expr, Op) and expr.operator.name == name else ()


def reachable(*roots: Expr) -> Iterator[Expr]:
    """Every node under the roots and under the definitions that they call, once each."""
    seen: set[Expr] = set()
    pending = list(reversed(roots))
    while pending:
        expr = pending.pop()
        if expr not in seen:
            seen.add(expr)
            yield expr
            if type(expr) is Call:
                pending.append(expr.definition.body)
            pending += _CHILDREN[type(expr)](expr)[::-1]


def enclose(inner: Expr, scope: Call | Let) -> Expr:
    """Give `inner`, a part of the body of `scope`, the bindings that it has there."""
    if isinstance(scope, Let):
        return Let(inner.span, scope.definitions, inner)
    outer = scope.definition
    if not outer.params:
        return inner
    part = Definition(outer.name, outer.params, outer.span, inner, outer.nested, outer.hidden)
    return Call(inner.span, part, scope.args)
