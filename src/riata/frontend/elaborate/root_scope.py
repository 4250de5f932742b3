"""A model that stays open, so that further TLA+ text can be read as if it ended the root module."""

from __future__ import annotations

from dataclasses import replace

from riata.core.ir import Expr, Model
from riata.frontend.elaborate import formulas
from riata.frontend.elaborate.model import Builder
from riata.frontend.elaborate.modules import Modules
from riata.frontend.elaborate.symbols import Module
from riata.frontend.syntax import Config
from riata.frontend.syntax.config import Word
from riata.frontend.syntax.snippets import formula


class RootScope:
    def __init__(
        self, model: Model, modules: Modules, root: Module, config: Config, builder: Builder
    ) -> None:
        self.model = model
        self.borrowed: set[str] = set()
        """The built-in modules that the named expressions use, and the spec does not extend."""
        self._modules, self._root, self._config, self._builder = modules, root, config, builder

    @property
    def names(self) -> list[str]:
        """All that the root module can use, and so may not define or bind again."""
        return list(self._root.names)

    @property
    def constants(self) -> list[str]:
        """The declared constants that take no arguments."""
        return [p.name for p in self._root.parameters if not (p.is_variable or p.arity)]

    def expression(self, text: str, name: str | None = None, origin: str = "formula") -> Expr:
        """An expression without primes. If it is given a name, later ones can use that."""
        word = formula(text, name or origin)
        word = replace(word, name=name or word.name)
        if name or word.name not in self._root.names:
            borrowed = formulas.define_one(self._modules, self._root, self._config, word)
            self.borrowed |= borrowed if name else set()
        return self._builder.state_formula(Word(word.name)).expr
