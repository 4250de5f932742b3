"""Resolve the names in expressions, and check that operators get the arguments they take."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from riata.core.diagnostics import RiataError, Span
from riata.core.ir import Binds
from riata.frontend.elaborate.hints import unknown_name
from riata.frontend.elaborate.problems import arguments, error
from riata.frontend.elaborate.selection import select
from riata.frontend.elaborate.symbols import (
    NONCONSTANT,
    Builtin,
    Defined,
    Module,
    Prefix,
    Symbol,
    Use,
    Uses,
    origin,
    place,
    signature,
)
from riata.frontend.syntax import tree


class Names(ABC):
    """One table serves all scopes, because TLA+ lets no name hide another."""

    def __init__(self, syntax: tree.Module, module: Module, uses: Uses) -> None:
        self.syntax = syntax
        self.module = module
        self.names = module.names
        self.uses = uses

    @abstractmethod
    def units(self, units: tuple[tree.Unit, ...], owner: tree.Let | None) -> None:
        """Bring the definitions of a module or a `LET` into scope."""

    def declare(self, name: tree.Name, symbol: Symbol) -> None:
        if name.name in self.names:
            raise self.redefined(name.name, name.span)
        self.names[name.name] = symbol

    def redefined(self, name: str, span: Span) -> RiataError:
        return error(
            "redefined-name",
            f"`{name}` is already defined {place(self.names[name])}",
            span,
            "choose another name: in TLA+ no name may hide another",
        )

    @contextmanager
    def scope(self, bound: Iterable[tree.Name] = ()) -> Iterator[None]:
        size = len(self.names)
        for name in bound:
            self.declare(name, name)
        yield
        while len(self.names) > size:
            self.names.popitem()

    def expr(self, expr: tree.Expr, arity: int = 0) -> None:
        """Resolve an expression, or an operator of this arity."""
        if isinstance(expr, tree.Apply):
            self._note_rivals(expr, expr.name)
            self._use(expr, self._lookup(expr.name, expr.head), expr.args, arity)
        elif isinstance(expr, tree.Path):
            self._path(expr, arity)
        elif isinstance(expr, tree.Lambda):
            if len(expr.params) != arity:
                raise _wrong_kind(expr, arity, f"this LAMBDA takes {arguments(len(expr.params))}")
            with self.scope(expr.params):
                self.expr(expr.body)
        elif arity:
            raise _wrong_kind(expr, arity, "this is an expression")
        else:
            self._compound(expr)

    def _compound(self, expr: tree.Expr) -> None:
        match expr:
            case tree.Binder():
                for bound in expr.bounds:
                    if bound.domain:
                        self.expr(bound.domain)
                if expr.kind in (Binds.TEMPORAL_FORALL, Binds.TEMPORAL_EXISTS):
                    self.module.is_constant = False
                with self.scope(expr.names):
                    self.expr(expr.body)
            case tree.Let():
                with self.scope():
                    self.units(expr.units, expr)
                    self.expr(expr.body)
            case tree.Record():
                seen: set[str] = set()
                for field, value in zip(expr.fields, expr.values, strict=True):
                    if field.name in seen:
                        message = f"the field `{field.name}` is given twice"
                        raise error("repeated-field", message, field.span)
                    seen.add(field.name)
                    self.expr(value)
            case tree.Except():
                self.expr(expr.base)
                for update in expr.updates:
                    self._update(update)
            case tree.Label():
                for param in expr.params:
                    self._lookup(param.name, param.span)
                self.expr(expr.body)

    def _update(self, update: tree.Update) -> None:
        for key in update.path:
            self.expr(key)
        outer = self.names.get("@")
        with self.scope():
            self.names["@"] = update.old
            self.expr(update.value)
        if outer:
            self.names["@"] = outer

    def _note_rivals(self, use: tree.Expr, name: str) -> None:
        if name in self.module.rivals:
            self.module.contested[use] = name, self.module.rivals[name]

    def _lookup(self, name: str, span: Span) -> Symbol:
        if name not in self.names:
            raise unknown_name(name, span, self.names, self.syntax)
        return self.names[name]

    def _path(self, path: tree.Path, arity: int) -> None:
        first, *rest = path.steps
        name, args = first.name, first.args
        symbol = self._lookup(name, first.head)
        while rest and isinstance(origin(symbol), Prefix):
            if not arity:
                _check_count(name, path.span, len(signature(symbol)), len(args))
            step = rest.pop(0)
            name, args = f"{name}!{step.name}", args + step.args
            symbol = self._lookup(name, step.head)
        if rest:
            if not arity:
                _check_count(name, path.span, len(signature(symbol)), len(args))
            symbol = select(symbol, rest, path.span, as_operator=arity > 0)
            args += tuple(arg for step in rest for arg in step.args)
        else:
            self._note_rivals(path, name)
        self._use(path, symbol, args, arity)

    def _use(
        self, node: tree.Apply | tree.Path, symbol: Symbol, args: tuple[tree.Expr, ...], arity: int
    ) -> None:
        self.uses[node] = Use(symbol, args)
        takes = signature(symbol)
        if isinstance(symbol, Builtin):
            if symbol.name in NONCONSTANT:
                self.module.is_constant = False
            if symbol.is_variadic and args:
                takes = (0,) * len(args)
            elif symbol.name == "[S -> T]":
                self._check_arrow(node, args[0])
        else:
            _check_usable(node, origin(symbol))
        if arity and args:
            raise _wrong_kind(node, arity, "this is an expression")
        if arity and takes != (0,) * arity:
            takes_what = "an operator" if any(takes) else arguments(len(takes))
            raise _wrong_kind(node, arity, f"`{node.span.text}` takes {takes_what}")
        if not arity:
            if len(args) != len(takes):
                _check_count(_spelling(node), node.span, len(takes), len(args))
            for arg, wanted in zip(args, takes, strict=True):
                self.expr(arg, wanted)
            if isinstance(node, tree.Apply) and node.name == "f[x]" and len(args) > 2:
                self._check_keys(node)

    def _check_arrow(self, node: tree.Expr, domain: tree.Expr) -> None:
        match domain:
            case tree.Apply(name="\\in", args=(tree.Apply(name=name, args=()), _)) if (
                name not in self.names
            ):
                message = "`->` makes a set of functions, and binds no variable"
                raise error("syntax", message, node.span, f"a function is  [{name} \\in S |-> e]")

    def _check_keys(self, node: tree.Apply) -> None:
        target, *keys = node.args
        function = self.uses[target].symbol if isinstance(target, tree.Apply) else None
        if isinstance(function, Defined) and function.is_function:
            assert isinstance(function.body, tree.Binder)
            if not any(bound.is_tuple for bound in function.body.bounds):
                _check_count(function.name, node.span, len(function.body.names), len(keys))


def _spelling(node: tree.Apply | tree.Path) -> str:
    steps = node.steps if isinstance(node, tree.Path) else (node,)
    return "!".join(step.name for step in steps)


def _check_usable(node: tree.Apply | tree.Path, symbol: Symbol) -> None:
    if isinstance(symbol, Prefix):
        name = _spelling(node)
        message = f"`{name}` is an instance of a module, not a value"
        raise error("incomplete-name", message, node.span, f"name a definition in it:  {name}!Name")
    if isinstance(symbol, Defined) and symbol.is_sequent:
        message = f"`{symbol.name}` is an ASSUME ... PROVE, which only a proof can use"
        raise error("not-an-expression", message, node.span)


def _check_count(name: str, span: Span, takes: int, given: int) -> None:
    if takes != given:
        message = f"`{name}` takes {arguments(takes)}, but is given {given or 'none'}"
        help = None if takes else f"a function is applied with square brackets:  {name}[x]"
        raise error("wrong-arity", message, span, help)


def _wrong_kind(expr: tree.Expr, arity: int, found: str) -> RiataError:
    if not arity:
        help = "a function is written  [x \\in S |-> e]"
        return error("wrong-arity", "a LAMBDA can only stand for an operator", expr.span, help)
    params = ", ".join(f"x{index + 1}" for index in range(arity))
    return error(
        "wrong-arity",
        f"expected an operator that takes {arguments(arity)}, but {found}",
        expr.span,
        f"give the name of such an operator, or write  LAMBDA {params} : ...",
    )
