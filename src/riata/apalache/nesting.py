"""Keep the meaning of an `ENABLED`, `WF` or `SF` under a refinement mapping.

`ENABLED` binds the primed variables of its own module before an `INSTANCE` replaces them. No flat
formula says that, so it goes into a small inner module that has those variables.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from riata.apalache.lifting import Lifter, Types, callees, callees_first
from riata.core import ir
from riata.core.diagnostics import Diagnostic, Stage
from riata.frontend.flat.terms import Instance, LetIn, Oper, Term

_MESSAGE = "in the flat module this ENABLED ranges over the variables of the root module"
_NOTES = (
    "in TLA+ it ranges over those of its own module, which an INSTANCE replaces by expressions",
    "a property that uses it may have another verdict there",
)


class NestingLifter(Lifter):
    def __init__(
        self,
        types: Types,
        modules: Sequence[str],
        constants: Collection[ir.Definition],
        may_nest: bool,
    ) -> None:
        super().__init__(types, modules, constants)
        self.warnings: list[Diagnostic] = []
        self._may_nest = may_nest

    def enabledness(self, expr: ir.Enabled | ir.Fairness) -> Term:
        replaced = {
            each.variable: each.expr
            for each in (ir.reachable(expr) if expr.unknowns else ())
            if isinstance(each, ir.Mapped) and each.variable in expr.unknowns
        }
        are_kept = [variable in self.names for variable in replaced]
        if all(are_kept):
            return super().enabledness(expr)
        if self._may_nest and not any(are_kept) and all(map(self._is_in_scope, replaced.values())):
            return self._instance(expr, replaced)
        warning = Diagnostic("substituted-enabled", _MESSAGE, expr.span, _NOTES, stage=Stage.SYNTAX)
        self.warnings.append(warning)
        return super().enabledness(expr)

    def _is_in_scope(self, expr: ir.Expr) -> bool:
        """Whether an instance at the top of the module can take all that this depends on."""
        if any(each.nested and each in self.names for each in callees(expr)):
            return False
        return all(local in self.names and not local.arity for local in self._analysis[expr].free)

    def _instance(self, expr: ir.Expr, replaced: dict[ir.Variable, ir.Expr]) -> Term:
        def is_copied(definition: ir.Definition) -> bool:
            if definition not in self.names or definition.nested:
                return definition in self.names
            inside = ir.reachable(definition.body)
            return any(isinstance(each, ir.Mapped) and each.variable in replaced for each in inside)

        copied = callees_first(callees(expr), is_copied)
        nested = tuple([each for each in copied if each.nested])
        params = tuple(sorted(self._analysis[expr].free, key=self.names.__getitem__))
        body = ir.Let(expr.span, nested, expr) if nested else expr
        entry = ir.Definition("Formula", params, expr.span, body)
        definitions = [*[each for each in copied if not each.nested], entry]
        args, values = tuple(map(self._use, params)), self._terms(list(replaced.values()))
        free = {self.names[each] for e in replaced.values() for each in self._analysis[e].free}
        with self._scope([*replaced, *definitions]):
            use = Oper("OPER_APP", (self._use(entry), *args))
            block = LetIn(tuple(map(self.definition, definitions)), use)
            variables = tuple([self.names[variable] for variable in replaced])
            return Instance("INSTANCE", (block, *values), variables, tuple(sorted(free)))
