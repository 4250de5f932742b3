"""Resolve the units of a module in order: declarations, definitions, imports and statements."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from riata.core.diagnostics import Diagnostic, RiataError, Span, Stage
from riata.frontend.elaborate.levels import Levels
from riata.frontend.elaborate.names import Names
from riata.frontend.elaborate.problems import arguments, error
from riata.frontend.elaborate.symbols import (
    BUILTINS,
    Defined,
    Imported,
    Instance,
    Module,
    Parameter,
    Prefix,
    Symbol,
    Uses,
    origin,
    place,
    signature,
)
from riata.frontend.syntax import tree
from riata.frontend.syntax.spelling import did_you_mean

MAX_NAMES = 100_000
"""Each layer of instances can double the names in scope."""


class Resolver(Names):
    def __init__(
        self,
        syntax: tree.Module,
        uses: Uses,
        levels: Levels,
        find: Callable[[tree.Name], Module],
        warnings: list[Diagnostic],
        native: dict[str, Symbol] | None = None,
    ) -> None:
        """`native` has the built-in operators that take the place of this module's own."""
        super().__init__(syntax, Module(syntax.name.name, syntax.name.span, dict(BUILTINS)), uses)
        self._levels = levels
        self._find_file = find
        self._warnings = warnings
        self._native = native or {}
        self._builtin = syntax.name.span.source.builtin
        self._awaited: dict[str, Defined] = {}  # Declared RECURSIVE, and not yet defined.
        self._unchecked: list[Defined | Instance] = []
        self._recursive: list[Defined] = []
        self._clashes: dict[Span, list[str]] = {}

    def resolve(self) -> Module:
        for name in self.syntax.extends:
            self._extend(self._find(name), name.span)
        self.units(self.syntax.units, None)
        if not self._builtin:  # Start-up time is not spent on checking Riata's own modules.
            self._levels.check(self._unchecked, self._recursive)
            for span, (first, *others) in self._clashes.items():
                message = f"{first}; the first is used"
                self._warnings.append(
                    Diagnostic("ambiguous-name", message, span, tuple(others), stage=Stage.SYNTAX)
                )
        return self.module

    def units(self, units: tuple[tree.Unit, ...], owner: tree.Let | None) -> None:
        for unit in units:
            match unit:
                case tree.Definition():
                    self._define(unit, owner)
                case tree.Declaration(keyword="RECURSIVE"):
                    for name in unit.names:
                        self._announce(name, owner)
                case tree.Declaration():
                    self._outside_recursion(unit.names[0].span, "a declaration")
                    for name in unit.names:
                        self._parameter(name, unit.keyword == "VARIABLE")
                case tree.Instance():
                    self._instantiate(unit, owner)
                case tree.Statement():
                    self._outside_recursion(unit.span, "an assumption or a theorem")
                    self._state(unit)
                case tree.Module():
                    self._outside_recursion(unit.name.span, "a module")
                    self._nest(unit)
        for awaited in self._awaited.values():
            if awaited.owner is owner:
                message = f"`{awaited.name}` is declared RECURSIVE but never defined"
                raise error("recursive-undefined", message, awaited.span)

    def _find(self, name: tree.Name) -> Module:
        return self.module.submodules.get(name.name) or self._find_file(name)

    def _export(self, name: str, private: bool = False) -> None:
        if not private:
            self.module.exports[name] = self.names[name]

    def _merge(self, name: str, symbol: Symbol, span: Span) -> None:
        """Bring in a symbol that may clash with another. If they are alike, the first one stays."""
        present = self.names.setdefault(name, symbol)
        old, new = origin(present), origin(symbol)
        if present is symbol or _same_meaning(old, new):
            return
        if _kind(old) != _kind(new) or len(signature(present)) != len(signature(symbol)):
            raise error(
                "redefined-name",
                f"`{name}` is defined both {place(present)} and {place(symbol)}",
                span,
                "rename one of them, or import the module under a name:  M == INSTANCE Module",
            )
        clash = f"`{name}` is defined both {place(present)} and {place(symbol)}"
        self._clashes.setdefault(span, []).append(clash)
        if isinstance(new, Defined):
            self._add_rivals(name, [symbol])

    def _add_rivals(self, name: str, symbols: list[Symbol]) -> None:
        rivals = self.module.rivals
        rivals[name] = list(dict.fromkeys([*rivals.get(name, ()), *symbols]))

    def _extend(self, base: Module, span: Span) -> None:
        for name, symbol in base.exports.items():
            self._merge(name, symbol, span)
            self._export(name)
            if name in base.rivals:
                self._add_rivals(name, base.rivals[name])
        module = self.module
        module.parameters = list(dict.fromkeys(module.parameters + base.parameters))
        module.assumptions = list(dict.fromkeys(module.assumptions + base.assumptions))
        module.type_theorems = list(dict.fromkeys(module.type_theorems + base.type_theorems))
        module.submodules = base.submodules | module.submodules
        module.is_constant &= base.is_constant

    def _nest(self, syntax: tree.Module) -> None:
        name = syntax.name
        if name.name in self.module.submodules:
            raise error("redefined-name", f"module `{name.name}` is already defined", name.span)
        inner = Resolver(syntax, self.uses, self._levels, self._find_file, self._warnings)
        inner.names.update(self.names)
        inner.module.rivals.update(self.module.rivals)
        inner.module.contested = self.module.contested
        inner.module.submodules.update(self.module.submodules)
        inner.module.inherited = self.module.inherited.union(self.module.parameters)
        self.module.submodules[name.name] = inner.resolve()
        self.module.lets |= inner.module.lets

    def _parameter(self, name: tree.Name, is_variable: bool) -> None:
        parameter = Parameter(name.name, name.span, name.arity, is_variable)
        if not isinstance(self.names.get(name.name, parameter), Parameter):
            raise self.redefined(name.name, name.span)
        self._merge(name.name, parameter, name.span)
        if self.names[name.name] is parameter:
            self._export(name.name)
            self.module.parameters.append(parameter)
            self.module.is_constant &= not is_variable

    def _announce(self, name: tree.Name, owner: tree.Let | None) -> None:
        blanks = tuple(tree.Name(name.span, "_") for _ in range(name.arity))
        self._awaited[name.name] = Defined(name.name, name.span, self.module, blanks, owner=owner)
        self.declare(name, self._awaited[name.name])

    def _outside_recursion(self, span: Span, what: str) -> None:
        for name in self._awaited:
            message = f"{what} cannot stand between RECURSIVE `{name}` and its definition"
            raise error("recursive-section", message, span, "move it above the RECURSIVE")

    def _define(self, unit: tree.Definition, owner: tree.Let | None) -> None:
        name = unit.name
        symbol = Defined(name.name, name.span, self.module, unit.params, owner=owner)
        native = self._native.get(name.name) if owner is None else None
        if native and signature(native) == signature(symbol):
            self._awaited.pop(name.name, None)
            self.names[name.name] = native
            self._export(name.name, unit.local)
            return
        announced = self._awaited.pop(name.name, None)
        if announced:
            _check_announcement(announced, symbol)
            announced.is_recursive = True
            symbol, announced.span, announced.params = announced, name.span, unit.params
            self._recursive.append(symbol)
        elif unit.is_function:
            self.declare(name, symbol)
        body = unit.body
        if self._builtin and isinstance(body, tree.Apply) and body.name == "PRIMITIVE":
            symbol.is_primitive = True
        else:
            if unit.is_function:
                symbol.body, symbol.is_function = body, True
            with self.scope(unit.params):
                self.expr(body)
            symbol.body = body
        if not announced and not unit.is_function:
            self.declare(name, symbol)
        if owner is None:
            self._export(name.name, unit.local)
            self._unchecked.append(symbol)
        else:
            self.module.lets.setdefault(owner, []).append(symbol)

    def _state(self, unit: tree.Statement) -> None:
        if unit.body:
            self.expr(unit.body)
        if (claim := unit.typing) and (unit.body or self._resolves(claim)):
            theorem = Defined("THEOREM", unit.span, self.module, claim.params, claim.body)
            self.module.type_theorems.append(theorem)
        if unit.name:
            name, span = unit.name.name, unit.name.span
        else:
            name = f"{unit.keyword} at {Path(unit.span.file).name}:{unit.span.line}"
            span = unit.span
        symbol = Defined(name, span, self.module, (), unit.body, is_sequent=unit.body is None)
        symbol.is_statement = True
        if unit.name:
            self.declare(unit.name, symbol)
            self._export(name)
        if unit.keyword == "ASSUME":
            self.module.assumptions.append(symbol)
        self._unchecked.append(symbol)

    def _resolves(self, sequent: tree.Definition) -> bool:
        """Resolve a sequent if that can be done. Only types need it, so failing is no fault."""
        size, is_constant, awaited = len(self.names), self.module.is_constant, dict(self._awaited)
        try:
            with self.scope(sequent.params):
                self.expr(sequent.body)
        except RiataError:
            while len(self.names) > size:
                self.names.popitem()
            return False
        finally:
            self.module.is_constant, self._awaited = is_constant, awaited
        return True

    def _instantiate(self, unit: tree.Instance, owner: tree.Let | None) -> None:
        target = self._find(unit.module)
        with self.scope(unit.params):
            instance = Instance(unit, self.module, target, self._substitutions(unit, target), owner)
        self.module.is_constant &= target.is_constant
        private = unit.local or owner is not None
        prefix = ""
        if unit.name:
            self.declare(unit.name, Prefix(unit.name.span, unit.params))
            self._export(unit.name.name, private)
            prefix = f"{unit.name.name}!"
        for name, symbol in target.exports.items():
            if not isinstance(symbol, Parameter):
                # As in TLC, these stay the very same symbols, so that a cfg overrides all uses.
                transparent = not (unit.name or unit.local) and (
                    not target.parameters or _is_absolute(symbol)
                )
                imported = symbol if transparent else Imported(instance, symbol)
                self._merge(prefix + name, imported, unit.span)
                self._export(prefix + name, private)
                if name in target.rivals and owner is None:
                    rivals = target.rivals[name]
                    self._add_rivals(prefix + name, [Imported(instance, each) for each in rivals])
        if len(self.names) > MAX_NAMES:
            message = f"this brings more than {MAX_NAMES:,} names into scope"
            raise error("too-large", message, unit.span)
        if owner is None:
            self._unchecked.append(instance)

    def _substitutions(self, unit: tree.Instance, target: Module) -> dict[Parameter, tree.Expr]:
        arities = {parameter.name: parameter.arity for parameter in target.parameters}
        given: dict[str, tree.Expr] = {}
        for name, expr in unit.substitutions:
            if name.name not in arities:
                message = f"module {target.name} has no constant or variable `{name.name}`"
                raise error(
                    "bad-substitution", message, name.span, did_you_mean(name.name, arities)
                )
            if name.name in given:
                raise error("bad-substitution", f"`{name.name}` is substituted twice", name.span)
            given[name.name] = expr
        for missing in (name for name in arities if name not in given):
            symbol = self.names.get(missing)
            if symbol is None or len(signature(symbol)) != arities[missing]:
                takes = f" that takes {arguments(arities[missing])}" if symbol else ""
                raise error(
                    "missing-substitution",
                    f"module {target.name} needs a `{missing}`{takes}, and there is none here",
                    unit.span,
                    f"declare or define `{missing}` above, or add  WITH {missing} <- ...",
                )
            given[missing] = tree.Apply(unit.module.span, missing, (), unit.module.span)
        for parameter, expr in given.items():
            self.expr(expr, arities[parameter])
        return {parameter: given[parameter.name] for parameter in target.parameters}


def _is_absolute(symbol: Symbol) -> bool:
    """Whether it means the same in every instance."""
    if not isinstance(symbol, Defined):
        return False
    module = symbol.module
    return module.is_constant and not module.parameters and not module.inherited


def _kind(symbol: Symbol) -> object:
    return symbol.is_variable if isinstance(symbol, Parameter) else type(symbol)


def _same_meaning(old: Symbol, new: Symbol) -> bool:
    if isinstance(old, Defined) and isinstance(new, Defined):
        if old.is_primitive and new.is_primitive:
            return old.name == new.name
        return old is new and not old.module.parameters
    return old is new


def _check_announcement(announced: Defined, defined: Defined) -> None:
    name, declared = defined.name, f"its RECURSIVE declaration on line {announced.span.line}"
    if announced.owner is not defined.owner:
        message = f"`{name}` must be defined in the same LET or module as {declared}"
        raise error("recursive-mismatch", message, defined.span)
    if len(announced.params) != len(defined.params):
        counts = f"takes {arguments(len(defined.params))}, but {len(announced.params)}"
        raise error("recursive-mismatch", f"`{name}` {counts} in {declared}", defined.span)
