"""Infer the types of a whole flat module, or of a model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from riata.core import ir
from riata.core.diagnostics import RiataError
from riata.frontend.types import making, mixing
from riata.frontend.types.annotations import Annotations
from riata.frontend.types.conflicts import conflicts
from riata.frontend.types.export import Export, sort_name
from riata.frontend.types.expressions import Expressions
from riata.frontend.types.nodes import Form, Node, Shape
from riata.frontend.types.signatures import library_name
from riata.frontend.types.survey import concluded
from riata.frontend.types.terms import Kind, Type

if TYPE_CHECKING:
    from riata.frontend.elaborate.flat import FlatModule


class Typing:
    def __init__(self, done: Expressions, annotations: Annotations) -> None:
        self.warnings = tuple(dict.fromkeys((*annotations.warnings, *done.warnings)))
        self._nodes = done.nodes
        self._sorts = done.sorts
        self._unknowns: dict[object, str] = {}

    def of(self, thing: ir.Expr | ir.Variable | ir.Definition | ir.Local) -> Type:
        """What inference has not looked into, such as the body of `Gen`, may have any type."""
        if thing not in self._nodes:
            return Type(Kind.VARIABLE, name="a")
        return Export(self._sorts, self._unknowns).type(self._nodes[thing])


def infer(flat: FlatModule, *, strict: bool = False, loose_records: bool = False) -> Typing:
    """If `strict`, as for Apalache, annotations admit no "none" values and theorems are ignored.

    With `loose_records`, records of any fields may mix, and any field may be read.
    """
    annotations = Annotations(flat.sources)
    annotations.check_aliases()
    theorems = () if strict else flat.theorems
    definitions = (*flat.constants, *theorems, *flat.definitions)
    assumed = [each.expr for each in flat.assumptions]
    rules = Expressions([*assumed, *(each.body for each in definitions)], flat.open, annotations)
    rules.survey.assume(assumed)
    for variable in flat.variables:
        rules.variable(variable)
    for constant in flat.constants:
        rules.scheme(constant)
        rules.name_sort(constant)
    for formula in assumed:
        rules.formula(formula, formula.span)
    for definition in definitions:
        if not definition.span.source.builtin:
            rules.scheme(definition)
    for formula in flat.formulas:
        rules.formula(formula, formula.span)
    rules.finish()
    declared = {each.name: rules.nodes[each] for each in flat.variables}
    declared |= {each.name: rules.nodes[each] for each in flat.constants}
    if conflict := conflicts(rules.solver.roots(), declared, strict, loose_records):
        raise RiataError(conflict)
    _name_elements(rules, [each for each in flat.constants if each in flat.open])
    for theorem in theorems[::-1]:
        _specialise(rules, theorem)
    return Typing(rules, annotations)


class _ForEngine(Expressions):
    def call(self, call: ir.Call) -> Node:
        """A `Gen` needs one type, so the uses of the definitions around it must fill that in."""
        result = super().call(call)
        if library_name(call.definition) == "Apalache!Gen":
            self.solver.lower(result, 0)
        return result


def infer_model(model: ir.Model, extra: Iterable[ir.Expr] = ()) -> Typing:
    """The best types that can be given. A conflict is no error, since no engine relies on them."""
    roots = [*model.expressions, *extra]
    annotations = Annotations(model.sources)
    rules = _ForEngine(roots, model.constants, annotations)
    rules.survey.assume(each.expr for each in model.assumptions)
    for constant in model.constants:
        rules.scheme(constant)
    for variable in model.variables:
        rules.variable(variable)
    for root in roots:
        rules.expr(root)
    rules.finish()
    _name_elements(rules, model.constants)
    return Typing(rules, annotations)


def _name_elements(rules: Expressions, open: Iterable[ir.Definition]) -> None:
    """A constant set of which nothing else is known gives its name to a type."""
    solver = rules.solver
    for constant in open:
        for shape in rules.nodes[constant].having(Form.SET):
            element, span = shape.args[0].find(), constant.span
            if not (mixing.leading(element) or element.reads):
                sort = Shape(Form.SORT, span, names=(sort_name(constant.name),))
                solver.unify(element, solver.shaped(sort), span)
                # The "none" values that stand beside its elements are not in it.
                rules.nodes[constant] = solver.make(Form.SET, span, solver.shaped(sort))


def _specialise(rules: Expressions, theorem: ir.Definition) -> None:
    """An operator is shown with the type that a theorem states. Its uses may still differ."""
    if call := concluded(theorem.body):
        parts = [rules.nodes[expr] for expr in (*call.args, call)]
        node = making.operator(rules.solver, parts, call.span) if call.args else parts[0]
        rules.nodes[call.definition] = node
