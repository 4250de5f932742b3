"""A flattened spec as one module of terms, ready to be written as TLA+ or as JSON.

The names of the root module stay as they are, so that its cfg fits the flat module too.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from riata.apalache.lifting import Lifter, Typed, Types, callees, callees_first, library_operator
from riata.apalache.nesting import NestingLifter
from riata.core import ir
from riata.core.diagnostics import Diagnostic, RiataError, Source, Stage
from riata.frontend.elaborate.flat import FlatModule, flatten
from riata.frontend.flat import ir_json
from riata.frontend.flat.naming import is_identifier
from riata.frontend.flat.terms import Declaration, Module
from riata.frontend.flat.text import module_text
from riata.frontend.inputs import Texts
from riata.frontend.types import Typing, infer
from riata.frontend.types.annotations import Annotations

FORMATS = (".tla", ".json")


def written(module: Module, path: Path) -> str:
    """The text of a file with this name. A module in TLA+ is named after its file."""
    if path.suffix == ".json":
        return json.dumps(ir_json.write(module)) + "\n"
    return module_text(replace(module, name=path.stem))


def name_problem(path: Path) -> str | None:
    """Why a flat module cannot go into a file with this name."""
    if path.suffix not in FORMATS:
        return f"{str(path)!r} must end in .tla or .json"
    if path.suffix == ".tla" and not is_identifier(path.stem):
        return f"a module is named after its file, and {path.stem!r} is not a name in TLA+"
    return None


def spare_sources(flat: FlatModule, output: Path) -> None:
    """Refuse to write over a module that was read: its comments and proofs would be lost."""
    for source in flat.sources:
        with suppress(OSError):
            if output.samefile(source.path):
                message = f"the output would replace {source.path}, which is a part of the spec"
                help = "choose another name"
                raise RiataError(
                    Diagnostic("output", message, help=help, stage=Stage.CONFIGURATION)
                )


def lift(
    flat: FlatModule, typing: Typing | None = None, *, may_nest: bool = False
) -> tuple[Module, tuple[Diagnostic, ...]]:
    """The module and its warnings. Without a typing, it has the types that the spec states."""
    stated = _annotated(flat)
    if typing is None:
        return _lifted(flat, stated, may_nest)
    inferred = _inferred(typing)
    whole = _lifted(flat, inferred, may_nest)
    if _is_well_typed(whole[0]):
        return whole
    # An annotation binds more than the type that was inferred: `a -> b` admits no sequence.
    parameters: Collection[Typed] = {*flat.open, *flat.variables}
    for kept, left_out in ((parameters, "operators"), ((), "constants, variables and operators")):
        module, warnings = _lifted(flat, _mixed(stated, inferred, kept), may_nest)
        if _is_well_typed(module):
            message = f"the inferred types of {left_out} are left out: annotations cannot say them"
            return module, (*warnings, Diagnostic("unstated-types", message))
    return whole


def _is_well_typed(module: Module) -> bool:
    try:
        infer(flatten(Texts(Source(f"{module.name}.tla", module_text(module)))), strict=True)
    except RiataError:
        return False
    return True


def _lifted(
    flat: FlatModule, types: Types, may_nest: bool
) -> tuple[Module, tuple[Diagnostic, ...]]:
    library = [Path(source.path).stem for source in flat.sources if source.builtin]
    lifter = NestingLifter(types, library, flat.open, may_nest)
    definitions = _definitions(flat)
    opened = [each for each in flat.constants if each in flat.open]
    parameters: list[ir.Definition | ir.Variable] = [*opened, *flat.variables]
    for parameter in parameters:
        lifter.name(parameter, parameter.name)
    for name, definition in flat.named.items():
        if definition.name == name and definition not in lifter.names:
            lifter.name(definition, name)
    for definition in definitions:
        if definition not in lifter.names:
            lifter.name(definition, definition.name)
    declarations = [
        *[_parameter("Const", each, len(each.params), types) for each in opened],
        *[_parameter("Var", each, 0, types) for each in flat.variables],
        *map(lifter.definition, definitions),
        *[_assumption(each, lifter) for each in flat.assumptions],
        *[_theorem(each, lifter) for each in flat.theorems if _is_first_order(each)],
    ]
    return Module(flat.name, declarations), tuple(dict.fromkeys(lifter.warnings))


def _definitions(flat: FlatModule) -> list[ir.Definition]:
    def is_wanted(definition: ir.Definition) -> bool:
        return not (definition.nested or definition in flat.open or library_operator(definition))

    formulas = (*[each.expr for each in flat.assumptions], *[each.body for each in flat.theorems])
    used = [callee for formula in formulas for callee in callees(formula)]
    return callees_first([*flat.constants, *flat.named.values(), *used], is_wanted)


def _parameter(
    kind: str, named: ir.Definition | ir.Variable, arity: int, types: Types
) -> Declaration:
    return Declaration(kind, named.name, (("", 0),) * arity, type=types(named), span=named.span)


def _assumption(assumption: ir.Named, lifter: Lifter) -> Declaration:
    """If a formula uses it by its name, that name has gone to a definition."""
    keeps_name = is_identifier(assumption.name) and assumption.name not in lifter.taken
    lifter.taken.add(assumption.name)
    body = lifter.term(assumption.expr)
    name = assumption.name if keeps_name else None
    return Declaration("Assume", name, body=body, type=body.type, span=body.span)


def _is_first_order(theorem: ir.Definition) -> bool:
    return not any(param.arity for param in theorem.params)


def _theorem(theorem: ir.Definition, lifter: Lifter) -> Declaration:
    claim, bounds = theorem.body, tuple(ir.Bound(param, None) for param in theorem.params)
    if bounds:
        claim = ir.Binder(claim.span, ir.Binds.FORALL, bounds, claim)
    return Declaration("Theorem", lifter.name(theorem, "Typing"), body=lifter.term(claim))


def _annotated(flat: FlatModule) -> Types:
    annotations = Annotations(flat.sources)
    known: dict[Typed, str | None] = {}

    def of(typed: Typed) -> str | None:
        if isinstance(typed, ir.Variable | ir.Definition) and typed not in known:
            known[typed] = None
            # The parameters of an instance come before those that the annotation lists.
            if not (isinstance(typed, ir.Definition) and typed.hidden):
                with suppress(RiataError):  # To the parser, a faulty annotation is a comment.
                    found = annotations.before(typed.span)
                    known[typed] = found and str(found.type)
        return known.get(typed)

    return of


def _mixed(stated: Types, inferred: Types, kept: Collection[Typed]) -> Types:
    """Of the inferred types that would become annotations, only those of `kept`."""

    def of(typed: Typed) -> str | None:
        is_declared = isinstance(typed, ir.Variable | ir.Definition | ir.Lambda)
        return stated(typed) if is_declared and typed not in kept else inferred(typed)

    return of


def _inferred(typing: Typing) -> Types:
    def of(typed: Typed) -> str | None:
        type = typing.of(typed)
        # An annotation cannot state a union, and a wrong one would be worse than none.
        return text if (text := str(type)) == type.exactly() else None

    return of
