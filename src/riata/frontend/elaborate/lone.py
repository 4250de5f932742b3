"""Load one expression, in the scope of a spec or of none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from riata.core.diagnostics import Source
from riata.core.ir import Level, Model
from riata.core.values import ModelValue
from riata.frontend.elaborate import formulas, settings
from riata.frontend.elaborate.model import build_model
from riata.frontend.elaborate.modules import Modules
from riata.frontend.inputs import Texts
from riata.frontend.syntax import Config
from riata.frontend.syntax.config import Assignment, Word
from riata.frontend.syntax.snippets import Formula


def load_expression(
    expression: Formula,
    spec: Path | None,
    *,
    config: Path | None = None,
    lib: Sequence[Path] = (),
    constants: Mapping[str, str] | None = None,
    definitions: Sequence[Source] = (),
    variables: Sequence[str] = (),
    model_values: Sequence[ModelValue] = (),
) -> Model:
    """A model with no behaviour, whose only export is the expression.

    Of the cfg only the constants count, and those that the expression does not use need no value.
    Without a spec, the `constants` and the `variables` are declared for it.
    """
    constants = constants or {}
    start = spec or _module(tuple(constants), variables, (Path(), *lib))
    modules = Modules(start, lib)
    with modules.explaining_failures():
        root = modules.root()
        modules.refuse_java_overrides()
        found = settings.find_config(root, start, config, optional=True)
        known = [Assignment(Word(each.name), root.span, each) for each in model_values]
        chosen = Config(found.source, assignments=[*found.assignments, *known])
        chosen.definitions = [*found.definitions, *definitions]
        chosen.sections["an export"] = [replace(expression, highest=Level.ACTION)]
        settings.replace_constants(chosen, constants)
        formulas.define(modules, root, chosen)
        return build_model(modules, root, chosen, symbolic=True)


def _module(constants: Sequence[str], variables: Sequence[str], lib: tuple[Path, ...]) -> Texts:
    lines = [
        "---- MODULE Eval ----",
        *(f"CONSTANT {name}" for name in constants if name.isidentifier()),
        *(f"VARIABLE {name}" for name in variables if name.isidentifier()),
        "====",
    ]
    return Texts(Source("<declarations>", "\n".join(lines)), folders=lib)
