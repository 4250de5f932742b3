"""Find the modules of a spec, and have each one resolved and checked once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from riata.core.diagnostics import Diagnostic, Source, Span, Stage
from riata.core.ir.model import Files
from riata.frontend.elaborate.levels import Levels
from riata.frontend.elaborate.problems import error
from riata.frontend.elaborate.symbols import Defined, Module, Symbol, Uses, origin
from riata.frontend.elaborate.units import Resolver
from riata.frontend.inputs import Texts, Translation, read_spec
from riata.frontend.syntax import read_module, read_source, tree
from riata.frontend.syntax.layout import HEADER
from riata.frontend.syntax.spelling import did_you_mean
from riata.semantics.library import MODULES

_NATIVE = {"Naturals", "Integers", "Sequences", "FiniteSets", "Bags", "TLC", "TLCExt"}
_NATIVE |= {"Randomization", "Json", "IOUtils", "CSV"}
"""Modules whose published text cannot be evaluated. TLC ignores the bodies in any copy of them."""
FOR_SOLVING = ("Guess", "ApaFoldSet", "ApaFoldSeqLeft", "Repeat")
"""Operators of Apalache whose published text is for TLC, and of little use to a solver."""
FOR_TYPING = ("Apalache", "Variants")
"""Modules whose published text has no types."""
_PLACEHOLDERS = {
    "Apalache": ("Gen",),
    "SVG": ("SVGElemToString", "NodeOfRingNetwork", "NodesOfDirectedMultiGraph"),
    "Statistics": ("ChiSquare",),
}
"""Operators of other modules whose published text is a dummy, such as `TRUE`, for Java code."""


class Modules:
    def __init__(
        self, spec: Path | Texts, lib: Sequence[Path], rewired: Sequence[str] = ()
    ) -> None:
        """`rewired` names what keeps its built-in meaning in the user's copy of a module.

        That is all of a module, or an operator of Apalache that has its published text.
        """
        self.uses: Uses = {}
        self.levels = Levels(self.uses)
        self.warnings: list[Diagnostic] = []
        """About names with two definitions. A model judges these by what it uses."""
        self.notices: list[Diagnostic] = []
        """About PlusCal algorithms that differ from their translations."""
        self.loaded: dict[tuple[str, bool], Module] = {}
        """By name, and whether it is built in."""
        self._spec = spec
        self._rewired = _NATIVE.union(rewired, () if isinstance(spec, Path) else spec.rewired)
        folders = (spec.parent, *lib, Path()) if isinstance(spec, Path) else spec.folders
        self._folders = list(dict.fromkeys(folders))
        aux = () if isinstance(spec, Path) else spec.aux
        self._in_memory = {Path(source.path).stem: source for source in aux}
        self._open: list[tuple[str, bool]] = []
        self._ends: dict[Source, int] = {}

    def root(self) -> Module:
        spec = self._spec
        source = read_spec(spec) if isinstance(spec, Path) else spec.root
        if isinstance(spec, Path) and spec.suffix != ".json":
            return self._load(spec.stem, source, 0)
        header = HEADER.search(source.text)  # No file name says what it should be called.
        return self._load(header[1] if header else "", source, 0)

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(self._ends)

    def files(self, config: Source | None) -> Files:
        def file(source: Source) -> Path:
            path = Path(source.path).absolute()
            return path.parent if isinstance(source, Translation) else path

        spec = self._spec
        root = spec.absolute() if isinstance(spec, Path) else file(spec.root)
        own = (root, *map(file, self.sources), *([file(config)] if config else []))
        return Files(own, (root.parent,) if os.path.isfile(root) else ())

    def let_definitions(self) -> dict[tree.Let, list[Defined]]:
        return {let: own for module in self.loaded.values() for let, own in module.lets.items()}

    def refuse_java_overrides(self) -> None:
        """TLC would run a class in place of the text of a module, which may be a mere dummy."""
        names = [name for name, builtin in self.loaded if not builtin and name not in _NATIVE]
        for name in names if isinstance(self._spec, Path) else ():
            for path in (folder / f"{name}.class" for folder in self._folders):
                if os.path.isfile(path):
                    raise error(
                        "java-override",
                        f"{path} replaces operators of module {name}, and Java code cannot be run",
                        self.loaded[name, False].span,
                        f"define them in TLA+, and move {path.name} away to have that text checked",
                    )

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            message = "the definitions of this spec are nested too deeply"
            raise error("too-deep", message, None) from None

    def find(self, name: tree.Name) -> Module:
        """The module that an `EXTENDS` or an `INSTANCE` names."""
        if not name.span.source.builtin:
            key = (name.name, False)
            if key in self._open:
                names = [opened for opened, _ in self._open[self._open.index(key) :]]
                cycle = " -> ".join([*names, name.name])
                raise error("circular-import", f"modules import each other: {cycle}", name.span)
            if key in self.loaded:
                return self.loaded[key]
            if found := self._users_module(name):
                return self._load(name.name, *found)
        if module := self._builtin(name.name):
            return module if name.span.source.builtin else self._as_users_see(module, name.span)
        known = [path.stem for folder in (*self._folders, MODULES) for path in folder.glob("*.tla")]
        known += self._in_memory
        folders = ", ".join(dict.fromkeys(str(folder.absolute()) for folder in self._folders))
        remedy = "put it beside the spec, or name its folder with --lib"
        if not folders:
            folders, remedy = "the texts that were sent", "send its text along with the spec"
        raise error(
            "missing-module",
            f"cannot find module `{name.name}`",
            name.span,
            did_you_mean(name.name, known) or remedy,
            f"looked for {name.name}.tla in {folders} and among the built-in modules",
        )

    def _as_users_see(self, builtin: Module, at: Span) -> Module:
        """A built-in module that passes on the user's copy of each module that it extends."""
        exports: dict[str, Symbol] = {}
        by_home: dict[str, dict[str, Symbol]] = {}
        for name, symbol in builtin.exports.items():
            source = origin(symbol)
            home = source.module.name if isinstance(source, Defined) else builtin.name
            by_home.setdefault(home, {})[name] = symbol
        for home, symbols in by_home.items():
            is_copied = home != builtin.name and (
                home in self._in_memory or self._users_file(home) is not None
            )
            if not is_copied:
                exports = symbols | exports
            elif (home, False) not in self._open:
                exports |= self.find(tree.Name(at, home)).exports
        return replace(builtin, exports=exports)

    def _users_file(self, name: str) -> Path | None:
        if isinstance(self._spec, Texts) and name in self._spec.built_in:
            return None
        paths = (folder / f"{name}.tla" for folder in self._folders)
        return next(filter(os.path.isfile, paths), None)

    def _users_module(self, name: tree.Name) -> tuple[Source, int] | None:
        if name.name in self._in_memory:
            return self._in_memory[name.name], 0
        if path := self._users_file(name.name):
            return read_source(path), 0
        # As in TLC, a file may carry the modules that it needs after its own last line.
        source = name.span.source
        for header in HEADER.finditer(source.text, self._ends.get(source, len(source.text))):
            if header[1] == name.name:
                return source, header.start()
        return None

    def _builtin(self, name: str) -> Module | None:
        if (name, True) not in self.loaded and os.path.isfile(path := MODULES / f"{name}.tla"):
            self._load(name, read_source(path, Stage.INTERNAL, builtin=True), 0)
        return self.loaded.get((name, True))

    def _load(self, name: str, source: Source, start: int) -> Module:
        key = (name, source.builtin)
        self._open.append(key)
        syntax, defaults, added = self._read(source, start)
        self._ends.setdefault(source, syntax.end)
        if syntax.name.name != name:
            raise error(
                "module-name",
                f"module `{syntax.name.name}` is in a file named {Path(source.path).name}",
                syntax.name.span,
                f"rename the file to {syntax.name.name}.tla, or the module to `{name}`",
            )
        native = {} if source.builtin else self._native(syntax)
        resolver = Resolver(syntax, self.uses, self.levels, self.find, self.warnings, native)
        self.loaded[key] = resolver.resolve()
        if isinstance(self._spec, Texts) and name in self._spec.rewired:  # The copy may be old.
            for operator, symbol in native.items():
                self.loaded[key].exports.setdefault(operator, symbol)
        self.loaded[key].default_formulas = defaults
        self.loaded[key].adds_termination = added
        self._open.pop()
        return self.loaded[key]

    def _read(self, source: Source, start: int) -> tuple[tree.Module, dict[str, str], bool]:
        """The module with any PlusCal translated, its `default_formulas` and `adds_termination`."""
        if "--algorithm" not in source.text and "--fair" not in source.text:
            return read_module(source, start), {}, False
        from riata.frontend.pluscal.reading import read

        def imported(syntax: tree.Module) -> list[str]:
            self._ends.setdefault(source, syntax.end)
            return [name for base in syntax.extends for name in self.find(base).exports]

        syntax, options, notice, is_untranslated = read(source, start, imported)
        self.notices += [notice] if notice else []
        if not (options and options.termination):
            return syntax, {"SPECIFICATION": "Spec"} if options else {}, False
        defaults = {"SPECIFICATION": "Spec", "PROPERTY": "Termination"}
        return syntax, defaults, is_untranslated and not options.leaves_config

    def _native(self, module: tree.Module) -> dict[str, Symbol]:
        """The operators that keep their built-in meaning in the user's copy of a module."""
        name = module.name.name
        builtin = self._builtin(name) if name in self._rewired or name in _PLACEHOLDERS else None
        if builtin is None:
            return {}
        kept = builtin.exports if name in self._rewired else _PLACEHOLDERS[name]
        if name == "Apalache" and name not in self._rewired:
            from riata.frontend.elaborate.published import is_published

            units = [unit for unit in module.units if isinstance(unit, tree.Definition)]
            published = {unit.name.name for unit in units if is_published(unit)}
            return {each: builtin.exports[each] for each in published & {*kept, *self._rewired}}
        return {each: builtin.exports[each] for each in kept}
