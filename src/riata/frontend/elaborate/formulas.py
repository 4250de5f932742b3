"""Add to the root module the definitions that a caller gave as text.

Such text may use more than the module's own names: the model values of the cfg, and the operators
of the usual built-in modules, whether or not the spec extends them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from riata.core.diagnostics import Span
from riata.core.values import ModelValue, Value
from riata.frontend.elaborate.level_rules import KINDS
from riata.frontend.elaborate.modules import Modules
from riata.frontend.elaborate.problems import error
from riata.frontend.elaborate.symbols import Defined, Module, Symbol, signature
from riata.frontend.elaborate.units import Resolver
from riata.frontend.syntax import Config, tree
from riata.frontend.syntax.config import Assignment, Word
from riata.frontend.syntax.snippets import Formula, read_expression, read_units

_AT_HAND = (
    *("Integers", "Sequences", "FiniteSets", "TLC", "Bags", "Randomization"),
    *("SequencesExt", "FiniteSetsExt", "Functions"),
)
"""Each is read only when a name is not found in those before it."""


def define(modules: Modules, root: Module, config: Config) -> None:
    """Afterwards, every `Formula` of the cfg is a name of the root module."""
    words = [word for section in config.sections.values() for word in section]
    values = [entry.value for entry in config.assignments]
    if not config.definitions and not any(isinstance(w, Formula) for w in (*words, *values)):
        return
    resolver = _Resolver(modules, root, config)
    for source in config.definitions:
        resolver.units(read_units(source), None)
    config.assignments = [resolver.assignment(entry) for entry in config.assignments]
    for keyword, section in config.sections.items():
        config.sections[keyword] = [resolver.word(word) for word in section]
    resolver.check_levels()
    words = [word for section in config.sections.values() for word in section]
    for word in (word for word in words if isinstance(word, Formula)):
        if (level := modules.levels.of(root.names[word.name], root.span)) > word.highest:
            message = f"this is {KINDS[level]}, so it has no value in a single state"
            raise error("level", message, word.span, "riata check --temporal checks such formulas")


def define_one(modules: Modules, root: Module, config: Config, formula: Formula) -> set[str]:
    """Gives the built-in modules that it uses, and that the spec does not extend."""
    resolver = _Resolver(modules, root, config)
    resolver.formula(formula, formula.name)
    resolver.check_levels()
    return resolver.borrowed


class _Resolver(Resolver):
    def __init__(self, modules: Modules, root: Module, config: Config) -> None:
        syntax = tree.Module(tree.Name(root.span, root.name), (), (), 0)
        super().__init__(syntax, modules.uses, modules.levels, modules.find, modules.warnings)
        self.module, self.names = root, root.names
        self._model_values = {
            value.name: self._model_value(value.name, entry.span)
            for entry in config.assignments
            if not isinstance(entry.value, Word)
            for value in _model_values(entry.value)
        }
        self.borrowed: set[str] = set()
        self._formulas = Counter[str]()
        self._constant: str | None = None
        """The constant whose value is being resolved."""

    def check_levels(self) -> None:
        self._levels.check([*self._model_values.values(), *self._unchecked], self._recursive)

    def word(self, word: Word) -> Word:
        """Texts that differ only in their layout have the same name, but not the same meaning."""
        if not isinstance(word, Formula):
            return word
        if word.name not in self.names or word.name in self._formulas:
            name = word.name
            self._formulas[name] += 1
            if self._formulas[name] > 1:
                word = replace(word, name=f"{name} ({self._formulas[name]})")
            self.formula(word, word.name)
        return word

    def formula(self, formula: Formula, name: str) -> None:
        if formula.has_heading:
            units = read_units(formula.source)
            if len(units) != 1 or not isinstance(units[0], tree.Definition):
                raise error("syntax", "expected one definition", formula.span)
            params, body = units[0].params, units[0].body
        else:
            params, body = (), read_expression(formula.source)
        if formula.is_negated:
            body = tree.Apply(body.span, "~", (body,), body.span)
        with self.scope(params):
            self.expr(body)
        symbol = self.names[formula.name] = Defined(name, body.span, self.module, params, body)
        self._unchecked.append(symbol)

    def assignment(self, entry: Assignment) -> Assignment:
        if not isinstance(value := entry.value, Formula):
            return entry
        name = entry.target.name
        operator = self.names.get(value.source.text.strip())
        if operator and signature(operator):
            entry = replace(entry, value=Word(value.source.text.strip(), value.span))
        else:
            self._constant = name.rpartition("!")[2]
            self.formula(value, name)
            self._constant = None
        return entry

    def expr(self, expr: tree.Expr, arity: int = 0) -> None:
        """As in a cfg, a name in a constant's value that means nothing else is a model value."""
        if self._constant and isinstance(expr, tree.Apply) and not (expr.args or arity):
            name = expr.name
            if name == self._constant or not (name in self.names or name in ("Nat", "Int", "@")):
                symbol = self._model_values.setdefault(name, self._model_value(name, expr.span))
                return self._use(expr, symbol, (), 0)
        return super().expr(expr, arity)

    def _model_value(self, name: str, span: Span) -> Defined:
        return Defined(name, span, self.module, (), tree.Literal(span, ModelValue(name)))

    def _lookup(self, name: str, span: Span) -> Symbol:
        if name not in self.names:
            if name in self._model_values:
                return self._model_values[name]
            for module in _AT_HAND:
                if symbol := self._find_file(tree.Name(span, module)).exports.get(name):
                    self.borrowed.add(module)
                    return symbol
        return super()._lookup(name, span)


def _model_values(value: Value) -> Iterator[ModelValue]:
    if isinstance(value, ModelValue):
        yield value
    elif isinstance(value, frozenset):
        for element in value:
            yield from _model_values(element)
