"""Find a spec's modules, read its cfg and choose what to check, all as Apalache does."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from riata.apalache.settings import Inline, Settings, SettingsError
from riata.apalache.values import model_value
from riata.core import ir
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.extent import Entry
from riata.core.values import ModelValue, Value
from riata.frontend import elaborate
from riata.frontend.elaborate.flat import FlatModule, flatten
from riata.frontend.inputs import Texts, Translation, is_quint, read_spec
from riata.frontend.syntax import Config, read_config, read_source
from riata.frontend.syntax.config import Assignment, Word
from riata.frontend.types import Kind, Type, Typing, infer

if TYPE_CHECKING:
    from riata.engines.symbolic import Semantics

_BUILT_IN = "TLC Sequences Bags BagsExt Functions FiniteSetsExt SequencesExt Folds"
"""Apalache takes these from its library, whatever lies beside the spec."""
_REWIRED = frozenset({"Apalache", "Variants"})
"""It reads the user's copies of these, but knows its own operators in them by name."""
_IGNORED = ("CONSTRAINT", "ACTION_CONSTRAINT", "SYMMETRY", "VIEW", "ALIAS")
_OVERRIDE = "OVERRIDE_"


class Spec:
    """Each stage runs when it is first asked for. Use it on a deep stack."""

    def __init__(self, settings: Settings, warn: Callable[[Diagnostic], None]) -> None:
        self._settings = settings
        self._warn = warn

    @cached_property
    def _texts(self) -> Texts:
        source = self._settings.source
        if isinstance(source, Inline):
            return replace(source.texts(), rewired=_REWIRED)
        if source is None:
            raise SettingsError("no source is given")
        check_format(source)
        folders = Path(), source.parent
        return Texts(read_spec(source), (), folders, frozenset(_BUILT_IN.split()), _REWIRED)

    @cached_property
    def _config(self) -> Config:
        path = self._settings.config
        return read_config(read_source(path, Stage.CONFIGURATION)) if path else Config()

    @cached_property
    def flat(self) -> FlatModule:
        # A model value has whatever type the spec gives to its constant.
        typed = [each for each in self._config.assignments if not _has_model_value(each)]
        flat = flatten(self._texts, config=replace(self._config, assignments=typed))
        for warning in flat.warnings:
            self._warn(warning)
        return flat

    @cached_property
    def typing(self) -> Typing:
        typing = infer(self.flat, strict=True, loose_records="no-rows" in self._settings.features)
        for warning in typing.warnings:
            self._warn(warning)
        for name, definition in () if self._settings.infer_poly else self.flat.named.items():
            if _is_polymorphic(type := typing.of(definition)):
                message = f"`{name}` has the polymorphic type {type}, and --infer-poly is off"
                span = definition.span
                raise RiataError(Diagnostic("polymorphic", message, span, stage=Stage.TYPES))
        return typing

    @cached_property
    def _spellings(self) -> dict[str, str]:
        root = self._texts.root
        return dict(root.spellings) if isinstance(root, Translation) else {}

    @property
    def is_quint(self) -> bool:
        return is_quint(self._texts.root)

    @property
    def semantics(self) -> Semantics:
        from riata.engines.symbolic import APALACHE, QUINT

        return QUINT if self.is_quint else APALACHE

    @cached_property
    def original_names(self) -> dict[str, str]:
        """By the names that a spec read from JSON has in TLA+."""
        return {spelling: name for name, spelling in self._spellings.items()}

    def type_of(self, name: str) -> Type:
        """Of a variable, a constant or an operator without parameters."""
        variables = [each for each in self.flat.variables if each.name == name]
        definitions = {each.name: each for each in self.flat.constants} | self.flat.named
        type = self.typing.of(variables[0] if variables else definitions[name])
        return type.args[0] if type.kind is Kind.OPERATOR and len(type.args) == 1 else type

    def spelled(self, name: str) -> str:
        return self._spellings.get(name, name)

    @property
    def given(self) -> dict[str, Value]:
        """The constants to which the cfg gives a value."""
        declared = {constant.name for constant in self.flat.constants}
        return {
            each.target.name: each.value
            for each in self._config.assignments
            if each.target.name in declared and not isinstance(each.value, Word) and not each.args
        }

    def model(self, exports: Sequence[str] = (), config: Config | None = None) -> ir.Model:
        settings, config = self._settings, config or self.config()
        named = self.flat.named
        overrides = {n.removeprefix(_OVERRIDE): n for n in named if n.startswith(_OVERRIDE)}
        sets_constants = bool(self._config.assignments)
        cinit = settings.cinit or ("CInit" if sets_constants and "CInit" in named else None)
        has_formula = bool(config.sections["SPECIFICATION"])
        model = elaborate.load(
            self._texts,
            config=config,
            check_deadlock=None if settings.no_deadlock is None else not settings.no_deadlock,
            init=self.spelled(settings.init) if has_formula and settings.init else None,
            next=self.spelled(settings.next) if has_formula and settings.next else None,
            symbolic=True,
            cinit=cinit and self.spelled(cinit),
            view=settings.view and self.spelled(settings.view),
            exports=list(map(self.spelled, exports)),
            overrides=overrides,
        ).writing_in(settings.allow_write)
        for conjunct in model.fairness:
            message = "fairness is left out, as it is by Apalache"
            self._warn(_ignored(message, Word("", conjunct.span)))
        left_out = [*self._left_out(model), *[Entry("fairness")] * bool(model.fairness)]
        return replace(model, fairness=(), left_out=(*model.left_out, *left_out))

    def _left_out(self, model: ir.Model) -> Iterator[Entry]:
        """What the cfg lists, but Apalache ignores or a flag replaces."""
        kept = *model.invariants, *model.action_invariants, *model.trace_invariants
        names = {each.name for each in (*kept, *model.properties)}
        for keyword in ("INVARIANT", "PROPERTY", *_IGNORED[:-1]):
            for word in self._config.sections[keyword]:
                if keyword in _IGNORED or word.name not in names:
                    yield Entry(keyword.lower().removeprefix("action_"), word.name)

    def config(self) -> Config:
        """The cfg with the flags applied, and without what Apalache ignores."""
        settings, config = self._settings, self._config
        sections = config.sections.copy()
        for keyword in _IGNORED:
            for word in sections.pop(keyword, ()):
                self._warn(_ignored(f"{keyword} is ignored, as it is by Apalache", word))
        for keyword, names in (("INVARIANT", settings.inv), ("PROPERTY", settings.temporal)):
            if names is not None:
                sections[keyword] = [Word(self.spelled(name)) for name in names]
        for keyword, name in (("INIT", settings.init), ("NEXT", settings.next)):
            if not sections["SPECIFICATION"]:
                chosen = [Word(self.spelled(name))] if name else sections[keyword]
                sections[keyword] = chosen or [Word(keyword.title())]
        return replace(config, sections=sections, assignments=list(map(_plain, config.assignments)))


def check_format(source: Path) -> None:
    if source.suffix not in (".tla", ".json"):
        raise SettingsError(f"Unsupported file format: {source.suffix[1:] or source.name}")


def _ignored(message: str, word: Word) -> Diagnostic:
    help = "`riata check` takes the whole model into account"
    return Diagnostic("ignored", message, word.span, help=help, stage=Stage.CONFIGURATION)


def _is_polymorphic(type: Type) -> bool:
    return type.kind is Kind.VARIABLE or any(map(_is_polymorphic, type.args))


def _has_model_value(entry: Assignment) -> bool:
    return _plain(entry) != entry


def _plain(entry: Assignment) -> Assignment:
    """The entry with a string for each model value."""
    if isinstance(entry.value, Word):
        return entry
    return replace(entry, value=_strings(entry.value), args=tuple(map(_strings, entry.args)))


def _strings(value: Value) -> Value:
    if isinstance(value, frozenset):
        return frozenset(map(_strings, value))
    return model_value(value) if isinstance(value, ModelValue) else value
