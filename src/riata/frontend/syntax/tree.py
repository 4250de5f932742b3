"""The syntax tree of a module. Nodes compare by identity, so that they can key side tables."""

from __future__ import annotations

from typing import TypeAlias

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.core.ir import Binds
from riata.core.values import ModelValue


@dataclass(eq=False, slots=True)
class Name:
    """A name where it is introduced. `arity` counts the blanks of `F(_, _)`."""

    span: Span
    name: str
    arity: int = 0


@dataclass(eq=False, slots=True)
class Literal:
    span: Span
    value: int | str | ModelValue


@dataclass(eq=False, slots=True)
class Apply:
    """A name or an operator, with any arguments.

    Forms without a name have one that no identifier can have, such as `{,}` or `IF`.
    """

    span: Span
    name: str
    args: tuple[Expr, ...]
    head: Span
    """The name or the operator alone."""


@dataclass(eq=False, slots=True)
class Path:
    """`I(a)!Op(b)!2`. A step that is a selector is named `2`, `<<`, `>>`, `:`, `@` or `()`."""

    span: Span
    steps: tuple[Apply, ...]


@dataclass(eq=False, slots=True)
class Lambda:
    span: Span
    params: tuple[Name, ...]
    body: Expr


@dataclass(eq=False, slots=True)
class Let:
    span: Span
    units: tuple[Unit, ...]
    body: Expr


@dataclass(eq=False, slots=True)
class Bound:
    """`x, y \\in S`, or `<<x, y>> \\in S` if `is_tuple`."""

    names: tuple[Name, ...]
    domain: Expr | None
    is_tuple: bool = False


@dataclass(eq=False, slots=True)
class Binder:
    span: Span
    kind: Binds
    bounds: tuple[Bound, ...]
    body: Expr

    @property
    def names(self) -> tuple[Name, ...]:
        return tuple(name for bound in self.bounds for name in bound.names)


@dataclass(eq=False, slots=True)
class Record:
    span: Span
    fields: tuple[Name, ...]
    values: tuple[Expr, ...]
    is_set: bool


@dataclass(eq=False, slots=True)
class Update:
    """`![k1][k2] = value`. `old` introduces the `@` of `value`."""

    path: tuple[Expr, ...]
    old: Name
    value: Expr


@dataclass(eq=False, slots=True)
class Except:
    span: Span
    base: Expr
    updates: tuple[Update, ...]


@dataclass(eq=False, slots=True)
class Label:
    span: Span
    name: Name
    params: tuple[Name, ...]
    body: Expr


Expr: TypeAlias = Literal | Apply | Path | Lambda | Let | Binder | Record | Except | Label


@dataclass(eq=False, slots=True)
class Declaration:
    keyword: str
    """`CONSTANT`, `VARIABLE` or `RECURSIVE`."""
    names: tuple[Name, ...]


@dataclass(eq=False, slots=True)
class Definition:
    """`Op(x) == body`. For `f[x \\in S] == e`, `is_function` is set and the body is a binder."""

    name: Name
    params: tuple[Name, ...]
    body: Expr
    is_function: bool = False
    local: bool = False


@dataclass(eq=False, slots=True)
class Instance:
    span: Span
    name: Name | None
    params: tuple[Name, ...]
    module: Name
    substitutions: tuple[tuple[Name, Expr], ...]
    local: bool = False


@dataclass(eq=False, slots=True)
class Statement:
    span: Span
    keyword: str
    """`ASSUME`, `AXIOM` or `THEOREM`."""
    name: Name | None
    body: Expr | None
    """`None` for `ASSUME ... PROVE ...`, which only a proof can use."""
    typing: Definition | None = None
    """A theorem that concludes a membership, as a formula of its `NEW` names."""


@dataclass(eq=False, slots=True)
class Module:
    name: Name
    extends: tuple[Name, ...]
    units: tuple[Unit, ...]
    end: int
    """The position after its last line."""


Unit: TypeAlias = Declaration | Definition | Instance | Statement | Module
