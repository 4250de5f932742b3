"""The cfg's `CONSTANT` entries: which symbol each one replaces, and by what.

An entry replaces the symbol that has that name in the root module. If the symbol comes from an
instance, the uses inside that instance are replaced too, which TLC omits. An entry with `[Module]`
replaces the definition itself, in every instance.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Diagnostic, Span
from riata.core.ir import Level
from riata.core.text import plural
from riata.core.values import ModelValue, Value
from riata.frontend.elaborate.modules import Modules
from riata.frontend.elaborate.problems import arguments, config_error, config_warning
from riata.frontend.elaborate.symbols import (
    BUILTINS,
    Defined,
    Imported,
    Instance,
    Module,
    Parameter,
    Prefix,
    Symbol,
    origin,
    signature,
)
from riata.frontend.syntax import Config, tree
from riata.frontend.syntax.config import KEYWORDS, Assignment, Word
from riata.frontend.syntax.spelling import did_you_mean


@dataclass(eq=False)
class Given:
    """A value from the cfg. `F(1) = a` entries give one for each tuple of arguments instead."""

    name: str
    span: Span
    signature: tuple[int, ...]
    values: dict[tuple[Value, ...], Value]


class Overrides:
    def __init__(
        self, root: Module, modules: Modules, config: Config, *, partial: bool = False
    ) -> None:
        """`partial` lets constants go without a value."""
        self.warnings: list[Diagnostic] = []
        self.unused: list[str] = []
        """The names that the cfg gives a value, and the spec does not have."""
        self._root = root
        self._modules = list(modules.loaded.values())
        self._levels, self._uses = modules.levels, modules.uses
        self._entered = {entry.target.name for entry in config.assignments}
        self._by_path: dict[tuple[tuple[Instance, ...], Symbol], Symbol | Given] = {}
        self._by_name: dict[Symbol, Symbol | Given] = {}
        self._by_body: dict[Symbol, Symbol | Given] = {}
        # A library module that is no spec of its own stands for native code, which no cfg reaches.
        self._sealed = {
            module.span.source
            for module in self._modules
            if module.span.source.builtin and not module.parameters
        }
        self._entries = entries = config.assignments
        for entry in sorted(entries, key=lambda entry: isinstance(entry.value, Word)):
            self._enter(entry)
        self._check_chains(entries)
        if not partial:
            self._check_constants(config)

    def meaning(self, symbol: Symbol, use: Span) -> Symbol | Given:
        """What a use of `symbol` stands for."""
        if use.source in self._sealed:
            return symbol
        return self.replaced(symbol)

    def replaced(self, symbol: Symbol) -> Symbol | Given:
        found = self._replacement(symbol)
        if found is None or isinstance(found, Given):
            return found or symbol
        return self._replacement(found) or found

    def inside(self, path: tuple[Instance, ...], symbol: Symbol) -> Symbol | Given | None:
        """The replacement for a symbol that is used inside these instances, if it has one."""
        found = self._by_path.get(_reached(symbol, path)) if self._by_path else None
        return found if found is None or isinstance(found, Given) else self.replaced(found)

    def _replacement(self, symbol: Symbol) -> Symbol | Given | None:
        if symbol in self._by_name:
            return self._by_name[symbol]
        while symbol not in self._by_body and isinstance(symbol, Imported):
            symbol = symbol.inner
        return self._by_body.get(symbol)

    def _enter(self, entry: Assignment) -> None:
        module = self._module(entry.module) if entry.module else self._root
        name = entry.target.name
        symbol = _replaceable(module.names).get(name)
        if symbol is None or (entry.module and isinstance(symbol, Parameter)):
            self._unknown(entry, module)
            return
        table = self._by_body if entry.module else self._by_name
        targets = [symbol]
        if isinstance(symbol, Parameter):  # Extended modules may each have declared it.
            targets = [each for each in module.parameters if each.name == name]
        elif entry.module:
            while isinstance(symbol, Imported) and not symbol.instance.target.parameters:
                symbol = symbol.inner
            targets = [symbol]
        else:
            targets += module.rivals.get(name, ())
        earlier = table.get(symbol)
        meaning = self._read(entry, symbol)
        if isinstance(earlier, Given) and isinstance(meaning, Given) and entry.args:
            differs = earlier.values.get(entry.args, entry.value) != entry.value
            meaning.values = {k: v for k, v in earlier.values.items() if k} | meaning.values
        elif isinstance(earlier, Given) and isinstance(meaning, Given):
            differs = earlier.values != meaning.values
        else:
            differs = earlier is not None and earlier is not meaning
        if differs:
            message = f"`{name}` is given two different values"
            notes = [f"the other is at {earlier.span}"] if isinstance(earlier, Given) else []
            raise config_error("repeated-entry", message, entry.span, "keep one of them", *notes)
        table.update(dict.fromkeys(targets, meaning))
        for target in () if entry.module else targets:
            self._reach_inside(self._passed_on(target) or target, meaning)

    def _passed_on(self, target: Symbol) -> Symbol | None:
        """`I!Limit`, for a constant that is defined as `Limit == I!Limit`."""
        if not (isinstance(target, Defined) and isinstance(target.body, tree.Apply | tree.Path)):
            return None
        use = self._uses.get(target.body)
        if use and isinstance(use.symbol, Imported) and self._is_setting(target) and not use.args:
            source = origin(use.symbol)
            if isinstance(source, Defined) and source.name == target.name:
                return use.symbol
        return None

    def refuse_missed(self, used: Collection[Span]) -> None:
        """Refuse an entry that changes nothing, while the model uses a namesake of its target.

        `used` has the place of each definition that the model calls.
        """
        for entry in self._entries:
            name, value = entry.target.name, entry.value
            target = self._root.names.get(name)
            if entry.module or not isinstance(target, Defined):
                continue
            new = origin(self._root.names[value.name]) if isinstance(value, Word) else entry
            if not isinstance(new, Defined | Assignment) or new.span in used:
                continue
            for module in self._modules:
                other = module.names.get(name)
                if (
                    isinstance(other, Defined)
                    and other.span in used
                    and not other.span.source.builtin
                ):
                    message = f"the model uses the `{name}` of module {other.module.name}, "
                    message += "and this replaces another"
                    raise config_error(
                        "missed-override", message, entry.span, _inside(entry, other)
                    )

    def _reach_inside(self, target: Symbol, meaning: Symbol | Given) -> None:
        source = origin(target)
        if not isinstance(source, Defined) or source.span.source.builtin:
            return
        if source.module.parameters or source.module.inherited:
            self._by_path[_reached(target, ())] = meaning
        elif signature(source) == signature(target):  # All instances share this definition.
            self._by_body.setdefault(source, meaning)

    def _read(self, entry: Assignment, target: Symbol) -> Symbol | Given:
        name, takes = entry.target.name, signature(target)
        if not isinstance(entry.value, Word):
            if entry.args and (len(entry.args) != len(takes) or any(takes)):
                message = f"`{name}` takes {arguments(len(takes))}, but is given {len(entry.args)}"
                raise config_error("wrong-arity", message, entry.span)
            return Given(name, entry.span, takes, {entry.args: entry.value})
        word = entry.value
        symbol = definition_named(self._root, word)
        if signature(symbol) != takes:
            others = len(signature(symbol))
            message = f"`{name}` takes {arguments(len(takes))}, but `{word.name}` takes {others}"
            if others == len(takes):
                message = f"`{name}` and `{word.name}` differ in which arguments are operators"
            raise config_error("wrong-arity", message, entry.span)
        return symbol

    def _module(self, word: Word) -> Module:
        known: dict[str, Module] = {}
        for module in sorted(self._modules, key=lambda each: not each.span.source.builtin):
            known |= {**module.submodules, module.name: module}
        if word.name not in known:
            message = f"the spec uses no module `{word.name}`"
            raise config_error("unknown-module", message, word.span, did_you_mean(word.name, known))
        return known[word.name]

    def _unknown(self, entry: Assignment, module: Module) -> None:
        name = entry.target.name
        what = "definition" if entry.module else "constant or definition"
        message = f"module {module.name} has no {what} `{name}`"
        help = did_you_mean(name, _replaceable(module.names).keys() - {name})
        if isinstance(module.names.get(name), Parameter) and not entry.module:
            message = f"`{name}` is a variable, so the cfg cannot give it a value"
            raise config_error("not-a-constant", message, entry.target.span)
        if entry.value is ModelValue(name) and not entry.module:
            return  # `a = a` is the custom for introducing a value.
        meant = self._out_of_reach(entry) or self._misspelt(entry)
        if meant or entry.module or isinstance(entry.value, Word):
            raise config_error("unknown-name", message, entry.target.span, meant or help)
        # A cfg often serves several specs, or outlives a constant.
        message += ", so this entry has no effect"
        self.unused.append(name)
        self.warnings.append(config_warning("unused-entry", message, entry.target.span, help))

    def _out_of_reach(self, entry: Assignment) -> str | None:
        """How to reach a definition of this name that the root module does not see."""
        name = entry.target.name
        for module in self._modules:
            symbol = module.names.get(name)
            if isinstance(symbol, Defined) and not symbol.span.source.builtin:
                return _inside(entry, symbol)
        return None

    def _misspelt(self, entry: Assignment) -> str | None:
        """The definition that the entry was probably meant for, and that it leaves as it is."""
        name = entry.target.name
        others = {
            other: symbol
            for other, symbol in self._root.names.items()
            if other not in self._entered
            and isinstance(source := origin(symbol), Defined)
            and not (source.span.source.builtin or source.is_statement)
        }
        settings = [other for other, symbol in others.items() if self._is_setting(symbol)]
        return did_you_mean(name, settings) or did_you_mean(name, others, likeness=0.85)

    def _is_setting(self, symbol: Symbol) -> bool:
        if signature(symbol):
            return False
        return self._levels.of(symbol, self._root.span) is Level.CONSTANT

    def _check_chains(self, entries: list[Assignment]) -> None:
        for entry in entries:
            if isinstance(word := entry.value, Word):
                again = self._replacement(self._root.names[word.name])
                if again is not None and not isinstance(again, Given):
                    message = f"`{word.name}` is itself replaced with `<-`"
                    raise config_error("chained-override", message, word.span, "name the final one")

    def _check_constants(self, config: Config) -> None:
        missing = [p for p in self._root.parameters if not p.is_variable and p not in self._by_name]
        if missing:
            first = missing[0]
            names = ", ".join(dict.fromkeys(f"`{constant.name}`" for constant in missing))
            file = Path(config.source.path).name if config.source else "a cfg file"
            how = "<- Definition" if first.arity else "= value"
            option = f" ; or pass  --const {first.name}=value" * (not first.arity)
            raise config_error(
                "missing-constant",
                f"no value is given for the {plural(len(missing), 'constant')} {names}",
                first.span,
                f"add to {file}:  CONSTANT {first.name} {how}" + option * (not config.source),
                *(f"{warning.span}: {warning.message}" for warning in self.warnings),
            )


def _inside(entry: Assignment, symbol: Defined) -> str:
    how = "<-" if isinstance(entry.value, Word) else "="
    return f"to replace it in its module, write  {symbol.name} {how} [{symbol.module.name}]..."


def _reached(symbol: Symbol, path: tuple[Instance, ...]) -> tuple[tuple[Instance, ...], Symbol]:
    """All the instances between the root module and a definition, and that definition."""
    while isinstance(symbol, Imported):
        path, symbol = (*path, symbol.instance), symbol.inner
    return path, symbol


def _replaceable(names: Mapping[str, Symbol]) -> dict[str, Symbol]:
    return {
        name: symbol
        for name, symbol in names.items()
        if isinstance(origin(symbol), Defined)
        or (isinstance(symbol, Parameter) and not symbol.is_variable)
        or name in ("STRING", "BOOLEAN")
    }


def definition_named(root: Module, word: Word) -> Symbol:
    """What a name in the cfg means in the root module."""
    symbol = root.names.get(word.name)
    if symbol is None:
        known = root.names.keys() - BUILTINS.keys()
        message = f"`{word.name}` is not defined in module {root.name}"
        help = did_you_mean(word.name, [*known, *KEYWORDS])
        raise config_error("unknown-name", message, word.span, help)
    source = origin(symbol)
    if isinstance(source, Prefix) or (isinstance(source, Defined) and source.is_sequent):
        raise config_error("not-an-expression", f"`{word.name}` is not an expression", word.span)
    return symbol
