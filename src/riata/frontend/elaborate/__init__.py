"""From files to a `Model`.

Each module is resolved and checked once (`modules`, `units`, `names`, `levels`). Then only what
the cfg leads to is turned into IR, once for each instance of its module (`instantiate`, `model`).
Both entry points recurse as deeply as the spec nests: run them in a `riata.core.stack.DeepCall`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from riata.core.diagnostics import Diagnostic
from riata.core.extent import Entry
from riata.core.ir import Model
from riata.frontend.elaborate import formulas, settings
from riata.frontend.elaborate.model import Builder
from riata.frontend.elaborate.modules import FOR_SOLVING, Modules
from riata.frontend.elaborate.root_scope import RootScope
from riata.frontend.inputs import Texts
from riata.frontend.syntax import Config
from riata.frontend.syntax.config import Word
from riata.frontend.syntax.snippets import name_or_formula

__all__ = ["RootScope", "load", "load_scope", "parse"]


def parse(spec: Path, *, lib: Sequence[Path] = ()) -> tuple[Diagnostic, ...]:
    """Check the syntax, names, arities and levels of a spec. Return the warnings."""
    modules = Modules(spec, lib)
    with modules.explaining_failures():
        modules.root()
    return (*modules.warnings, *modules.notices)


def load(spec: Path | Texts, **choices: Any) -> Model:
    """The model of a spec and its cfg. The choices are those of `load_scope`."""
    return load_scope(spec, **choices).model


def load_scope(
    spec: Path | Texts,
    *,
    config: Path | Config | None = None,
    lib: Sequence[Path] = (),
    init: str | None = None,
    next: str | None = None,
    invariants: Sequence[str] | None = None,
    properties: Sequence[str] | None = None,
    check_deadlock: bool | None = None,
    symbolic: bool = False,
    cinit: str | None = None,
    view: str | None = None,
    inductive: str | None = None,
    exports: Sequence[str] = (),
    overrides: Mapping[str, str] | None = None,
    constants: Mapping[str, str] | None = None,
    reach: str | None = None,
    added: Mapping[str, Sequence[str]] | None = None,
) -> RootScope:
    """A spec and its cfg. The other arguments replace what the cfg says.

    If `symbolic`, constants may lack values, and an invariant may be one of steps or of traces.
    An invariant, a property, a constant's value, `inductive` and `reach` may be any TLA+ text.
    `added` has further formulas for sections of the cfg.
    """
    modules = Modules(spec, lib, rewired=FOR_SOLVING if symbolic else ())
    with modules.explaining_failures():
        root = modules.root()
        modules.refuse_java_overrides()
        chosen = settings.find_config(root, spec, config, optional=bool(symbolic or init or next))
        listed = settings.entries(chosen)
        if inductive:  # The cfg's invariants and properties are no part of the proof.
            invariants = invariants or ()
        settings.replace_choices(chosen, init, next, invariants, properties)
        settings.add_overrides(chosen, root, overrides or {})
        settings.replace_constants(chosen, constants or {})
        settings.add_formulas(chosen, added or {})
        if symbolic:
            settings.use_default_names(chosen, root)
        for keyword, name in (("--cinit", cinit), ("VIEW", view)):
            if name:
                chosen.sections[keyword] = [Word(name)]
        if inductive:
            chosen.sections["--inductive"] = [name_or_formula(inductive, "--inductive")]
        chosen.sections["an export"] = [Word(name) for name in dict.fromkeys(exports)]
        if check_deadlock is not None:
            chosen.check_deadlock = check_deadlock
        if reach:
            settings.seek(chosen, reach)
        formulas.define(modules, root, chosen)
        kept = [*settings.entries(chosen), Entry("invariant", inductive or "")]
        left_out = tuple(entry for entry in listed if entry not in kept)
        builder = Builder(modules, root, chosen, symbolic)
        model = builder.model()
        model = replace(model, left_out=(*left_out, *model.left_out))
        return RootScope(model, modules, root, chosen, builder)
