"""A whole spec as one module in IR: all that it declares and defines, whether or not a cfg uses it.

Unlike in a `Model`, a constant may lack a value, and it keeps its name where it has one.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from riata.core import ir
from riata.core.diagnostics import Diagnostic, Source, Span, Stage
from riata.frontend.elaborate import forms
from riata.frontend.elaborate.instantiate import Exprs, Instantiator
from riata.frontend.elaborate.modules import FOR_TYPING, Modules
from riata.frontend.elaborate.overrides import Overrides
from riata.frontend.elaborate.symbols import Defined, Module, Parameter, origin
from riata.frontend.inputs import Texts
from riata.frontend.syntax import Config, read_config, read_source

_FORMULAS = ["INIT", "NEXT", "SPECIFICATION", "INVARIANT", "PROPERTY"]
_FORMULAS += ["CONSTRAINT", "ACTION_CONSTRAINT"]


@dataclass(frozen=True)
class FlatModule:
    name: str
    constants: tuple[ir.Definition, ...]
    """Each is placed at its declaration, and every use of a constant is a call of it."""
    open: frozenset[ir.Definition]
    """The constants without a value."""
    variables: tuple[ir.Variable, ...]
    assumptions: tuple[ir.Named, ...]
    theorems: tuple[ir.Definition, ...]
    """Those that state types. The `NEW` names of an `ASSUME ... PROVE` are its parameters."""
    definitions: tuple[ir.Definition, ...]
    """Those of the user's modules and the built-in ones that they use, each after its callees."""
    named: dict[str, ir.Definition]
    """What each name of a definition means in the root module."""
    sources: tuple[Source, ...]
    warnings: tuple[Diagnostic, ...]
    formulas: tuple[ir.Call, ...] = ()
    """The uses that the cfg makes of definitions that must be true or false."""


def flatten(
    spec: Path | Texts, *, config: Path | Config | None = None, lib: Sequence[Path] = ()
) -> FlatModule:
    """No cfg is read unless one is given. Run it in a `riata.core.stack.DeepCall`."""
    modules = Modules(spec, lib, rewired=FOR_TYPING)
    with modules.explaining_failures():
        root = modules.root()
        if isinstance(config, Path):
            config = read_config(read_source(config, Stage.CONFIGURATION))
        return _flat(modules, root, config or Config())


class _Flattener(Instantiator):
    def __init__(self, modules: Modules, root: Module, overrides: Overrides) -> None:
        super().__init__(root, modules.uses, overrides)
        self.unused = modules.let_definitions()
        self.constants: dict[str, ir.Definition] = {}
        self.open: set[ir.Definition] = set()

    def _constant(self, parameter: Parameter, args: Exprs, span: Span) -> ir.Expr:
        name, declared = parameter.name, parameter.span
        if name not in self.constants:
            params = tuple(ir.Local(f"x{n + 1}") for n in range(parameter.arity))
            reason = ir.Literal(declared, f"no value is given for the constant `{name}`")
            body = forms.primitive("Refuse", (reason,), declared)
            constant = self.constants[name] = ir.Definition(name, params, declared, body)
            if self._overrides.replaced(parameter) is parameter:
                self.open.add(constant)
            else:
                passed = forms.references(params, declared)
                constant.body = super()._constant(parameter, passed, declared)
                if isinstance(constant.body, ir.Call) and constant.body.definition.name == name:
                    given = constant.body.definition  # The cfg's value needs no second name.
                    constant.params, constant.body = given.params, given.body
        return ir.Call(span, self.constants[name], args)


def _flat(modules: Modules, root: Module, config: Config) -> FlatModule:
    overrides = Overrides(root, modules, config, partial=True)
    flattener = _Flattener(modules, root, overrides)
    declared = [flattener.definition(each) for each in root.parameters if not each.is_variable]
    constants = tuple(dict.fromkeys(filter(None, declared)))
    named = {
        name: definition
        for name, symbol in root.names.items()
        if isinstance(source := origin(symbol), Defined)
        and not (source.span.source.builtin or source.is_statement)
        and (definition := flattener.definition(symbol))
    }
    assumed = [(each.name, flattener.definition(each)) for each in root.assumptions]
    assumptions = tuple(ir.Named(name, found.body) for name, found in assumed if found)
    theorems = tuple(filter(None, map(flattener.definition, root.type_theorems)))
    bodies = (*(each.body for each in (*constants, *theorems)), *(a.expr for a in assumptions))
    return FlatModule(
        name=root.name,
        constants=constants,
        open=frozenset(flattener.open),
        variables=tuple(flattener.variables.values()),
        assumptions=assumptions,
        theorems=theorems,
        definitions=_callees_first(named.values(), bodies, constants),
        named=named,
        sources=modules.sources,
        warnings=(*modules.warnings, *modules.notices, *overrides.warnings),
        formulas=tuple(
            ir.Call(word.span, named[word.name])
            for keyword in _FORMULAS
            for word in config.sections[keyword]
            if word.span and word.name in named and not named[word.name].params
        ),
    )


def _callees_first(
    named: Iterable[ir.Definition], roots: Iterable[ir.Expr], constants: Iterable[ir.Definition]
) -> tuple[ir.Definition, ...]:
    seen = set(constants)
    order: list[ir.Definition] = []

    def define(definition: ir.Definition) -> None:
        if definition not in seen:
            seen.add(definition)
            visit(definition.body)
            if not definition.nested:
                order.append(definition)

    def visit(expr: ir.Expr) -> None:
        if isinstance(expr, ir.Call):
            define(expr.definition)
        elif isinstance(expr, ir.Let):
            for definition in expr.definitions:
                define(definition)
        for child in ir.children(expr):
            visit(child)

    for definition in named:
        define(definition)
    for root in roots:
        visit(root)
    return tuple(order)
