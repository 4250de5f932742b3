"""What a name can stand for. Symbols compare by identity, which is also what a cfg overrides."""

from __future__ import annotations

from dataclasses import field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.frontend.syntax import tree

Signature: TypeAlias = tuple[int, ...]
"""The arity of each parameter: `(0, 2)` for `Op(x, F(_, _))`."""


@dataclass(eq=False, slots=True)
class Builtin:
    """An operator or form of the language itself."""

    name: str
    arity: int
    is_variadic: bool = False
    """Whether it takes any number of arguments. `arity` then says what it is without any."""


@dataclass(eq=False, slots=True)
class Parameter:
    """A constant or a variable: a parameter of its module."""

    name: str
    span: Span
    arity: int
    is_variable: bool


@dataclass(eq=False, slots=True)
class Defined:
    """An operator, a function, a named assumption or theorem, or a selected part of one."""

    name: str
    span: Span
    module: Module
    params: tuple[tree.Name, ...]
    body: tree.Expr | None = None
    """`None` for a primitive, for a sequent, and between `RECURSIVE` and its definition."""
    owner: tree.Let | None = None
    lets: tuple[tree.Let, ...] = ()
    """For a selected part, the `LET`s that lie between the whole and it."""
    is_function: bool = False
    is_primitive: bool = False
    is_recursive: bool = False
    is_statement: bool = False
    """Whether it is an assumption or a theorem."""
    is_sequent: bool = False
    """Whether it is a theorem of the form `ASSUME ... PROVE ...`."""


@dataclass(eq=False, slots=True)
class Instance:
    """One `INSTANCE` statement."""

    syntax: tree.Instance
    module: Module
    """The module in which it is written."""
    target: Module
    substitutions: dict[Parameter, tree.Expr]
    """For every parameter of the target, also those that `WITH` leaves out."""
    owner: tree.Let | None


@dataclass(eq=False, slots=True)
class Imported:
    """A symbol of another module, seen through an instance. The instance's arguments come first."""

    instance: Instance
    inner: Symbol


@dataclass(eq=False, slots=True)
class Prefix:
    """The name of an instance. Its members are in the same scope, under names such as `I!Op`."""

    span: Span
    params: tuple[tree.Name, ...]


Symbol: TypeAlias = Builtin | Parameter | Defined | Imported | Prefix | tree.Name
"""A `tree.Name` is a parameter of an operator, a bound variable, or an `@`."""


class Use(NamedTuple):
    """What a name in an expression resolved to. One passed as an operator has no `args`."""

    symbol: Symbol
    args: tuple[tree.Expr, ...]


Uses: TypeAlias = dict[tree.Apply | tree.Path, Use]


@dataclass(eq=False)
class Module:
    name: str
    span: Span
    names: dict[str, Symbol] = field(default_factory=dict)
    """Everything in scope at its end."""
    exports: dict[str, Symbol] = field(default_factory=dict)
    submodules: dict[str, Module] = field(default_factory=dict)
    parameters: list[Parameter] = field(default_factory=list)
    """Its own and those of the modules that it extends."""
    inherited: frozenset[Parameter] = frozenset()
    """For a nested module, the parameters of the modules around it."""
    assumptions: list[Defined] = field(default_factory=list)
    """Its own and those of the modules that it extends."""
    type_theorems: list[Defined] = field(default_factory=list)
    """Likewise, the theorems that say which set a value is in."""
    lets: dict[tree.Let, list[Defined]] = field(default_factory=dict)
    """The definitions of each `LET` that is written in it, or in a module nested in it."""
    rivals: dict[str, list[Symbol]] = field(default_factory=dict)
    """For a name that several modules define, the definitions after the first."""
    contested: dict[tree.Expr, tuple[str, list[Symbol]]] = field(default_factory=dict)
    """Each use of such a name in this module, with the name and its rivals at that point."""
    default_formulas: dict[str, str] = field(default_factory=dict)
    """By keyword, what a cfg that names no behaviour checks. A PlusCal algorithm has these."""
    adds_termination: bool = False
    """Whether the reference translator, had it been run, would have put these into the cfg."""
    is_constant: bool = True
    """Whether it has no variables and uses no operator of actions or of temporal logic."""


def origin(symbol: Symbol) -> Symbol:
    """The symbol as it was written, before any instance."""
    while isinstance(symbol, Imported):
        symbol = symbol.inner
    return symbol


def signature(symbol: Symbol) -> Signature:
    match symbol:
        case Defined() | Prefix():
            return tuple([param.arity for param in symbol.params])
        case Imported():
            return (*(p.arity for p in symbol.instance.syntax.params), *signature(symbol.inner))
    return (0,) * symbol.arity


def place(symbol: Symbol) -> str:
    """Where a symbol comes from, to end a sentence."""
    symbol = origin(symbol)
    assert not isinstance(symbol, Imported)
    if isinstance(symbol, Builtin):
        return "in TLA+ itself"
    if isinstance(symbol, Defined) and symbol.span.source.builtin:
        return f"in module {symbol.module.name}"
    return f"at {Path(symbol.span.file).name}:{symbol.span.line}"


def _builtins(arity: int, names: str, *, variadic: bool = False) -> dict[str, Symbol]:
    return {name: Builtin(name, arity, variadic) for name in names.split()}


BUILTINS: dict[str, Symbol] = {
    **_builtins(0, "TRUE FALSE BOOLEAN STRING"),
    **_builtins(1, "~ ' [] <> ENABLED UNCHANGED SUBSET UNION DOMAIN 1.0"),
    **_builtins(2, "= # => <=> ~> -+-> \\in \\notin \\subseteq \\cup \\cap \\ \\cdot"),
    **_builtins(2, "[A]_v <<A>>_v WF_ SF_"),
    **_builtins(0, "{,} <<,>> IF CASE f[x]", variadic=True),
    **_builtins(2, "/\\ \\/ \\X", variadic=True),
    "[S -> T]": Builtin("[S -> T]", 2),
}
NONCONSTANT = {"'", "[]", "<>", "ENABLED", "UNCHANGED", "~>", "-+->", "\\cdot"}
NONCONSTANT |= {"[A]_v", "<<A>>_v", "WF_", "SF_"}
