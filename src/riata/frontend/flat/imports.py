"""Which library modules a flat module needs, and how it can name their operators."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache

from riata.core.diagnostics import Stage
from riata.frontend.flat.terms import OPERATORS, Literal, Oper, Term
from riata.frontend.syntax import read_module, read_source, tree
from riata.semantics.library import MODULES

_HOMES = {
    **dict.fromkeys(("Nat", "+", "-", "*", "\\div", "%", "^", "..", "<", ">", "<="), "Naturals"),
    ">=": "Naturals",
    "Int": "Integers",
    "-.": "Integers",
    "/": "Reals",
    "\\o": "Sequences",
}


@cache
def library_modules() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in MODULES.glob("*.tla")))


@cache
def _syntax(module: str) -> tree.Module:
    return read_module(read_source(MODULES / f"{module}.tla", Stage.INTERNAL, builtin=True), 0)


@cache
def primitives(module: str) -> frozenset[str]:
    """The built-in operators that a library module provides."""
    return frozenset(
        unit.name.name
        for unit in _syntax(module).units
        if isinstance(unit, tree.Definition) and not unit.local
        if unit.body.span.text == "PRIMITIVE"
    )


@cache
def exports(module: str) -> dict[str, str]:
    """The names that a library module provides, each with the module that defines it."""
    syntax = _syntax(module)
    found: dict[str, str] = {}
    for base in syntax.extends:
        found |= exports(base.name)
    for unit in syntax.units:
        if isinstance(unit, tree.Definition) and not unit.local:
            found[unit.name.name] = module
        elif isinstance(unit, tree.Declaration) and unit.keyword != "RECURSIVE":
            found |= {name.name: module for name in unit.names}
    return found


def operator_of(oper: str) -> tuple[str | None, str] | None:
    """The module, if it needs one, and the name of the operator that a form applies."""
    if oper in OPERATORS:
        return _HOMES.get(OPERATORS[oper]), OPERATORS[oper]
    module, _, name = oper.partition("!")
    return (module, name) if module in library_modules() and name in exports(module) else None


def needed(terms: Iterable[Term]) -> list[str]:
    found: set[str | None] = set()
    for term in terms:
        if isinstance(term, Oper) and (operator := operator_of(term.oper)):
            found.add(operator[0])
        elif isinstance(term, Literal) and type(term.value) is int and term.value < 0:
            found.add("Integers")
    return sorted(module for module in found if module)


class Imports:
    """A module is extended, unless one of its names is taken. It then gets a named instance."""

    def __init__(self, modules: Iterable[str], declared: Collection[str]) -> None:
        self.extended: list[str] = []
        self.instances: dict[str, str] = {}
        self.names: dict[str, str] = {}
        """What the extended modules bring into scope, as `exports` gives it."""
        for module in dict.fromkeys(modules):
            provided = exports(module) if module in library_modules() else {}
            if provided and provided.items() <= self.names.items():
                continue
            if any(n in declared or self.names.get(n, h) != h for n, h in provided.items()):
                name = f"{module}Module"
                while name in declared:
                    name += "_"
                self.instances[module] = name
            else:
                self.extended.append(module)
                self.names |= provided

    def spelling(self, module: str | None, name: str) -> str:
        if module is None or self.names.get(name) == exports(module)[name]:
            return name
        return f"{self.instances[module]}!{name}"
