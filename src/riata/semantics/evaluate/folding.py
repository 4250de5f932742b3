"""Work out the constants that are quick to work out.

They become words in generated C, which saves compiling their definitions. Both explicit engines
look into such a set as it is listed, and into any other by its form.
"""

from __future__ import annotations

from riata.core.ir import Analysis, Call, Expr, Literal, Op, Record
from riata.core.values import Function, SymbolicSet, Undefined, Value
from riata.semantics.library import sets
from riata.semantics.library.operands import comparable

_LARGEST_SET = 1000


class Folding:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._known: dict[Expr, Value | None] = {}

    def __call__(self, expr: Expr) -> Value | None:
        if expr not in self._known:
            try:
                self._known[expr] = self._fold(expr)
            except Undefined:  # It is an error only if it is ever evaluated.
                self._known[expr] = None
        return self._known[expr]

    def _all(self, exprs: tuple[Expr, ...]) -> list[Value] | None:
        values = []
        for expr in exprs:
            if (value := self(expr)) is None:
                return None
            values.append(value)
        return values

    def _fold(self, expr: Expr) -> Value | None:
        match expr:
            case Literal():
                return expr.value
            case Call(args=()) if not self._analysis.is_recursive(expr.definition):
                return self(expr.definition.body)
            case Record() if (values := self._all(expr.values)) is not None:
                if expr.is_set:
                    return _if_small(sets.describe_fields(expr.names, values))
                return Function(dict(zip(expr.names, map(comparable, values), strict=True)))
            case Op(operator=operator) if operator.function and not operator.effect:
                if (values := self._all(expr.args)) is None:
                    return None
                if describe := sets.DESCRIBERS.get(operator.name):
                    return _if_small(describe(*values))
                return operator.function(*values) if operator.name in _QUICK else None
        return None


_QUICK = {
    *("+", "-", "-.", "*", "\\div", "%", "^", "<", "<=", ">", ">="),
    *("{,}", "\\cup", "\\cap", "\\", "UNION", "Cardinality", "BOOLEAN", "STRING", "Nat", "Int"),
    *("<<,>>", ":>", "@@", "Len", "Seq"),
}


def _if_small(described: SymbolicSet) -> Value | None:
    size = sets.size(described)
    return sets.settle(described) if size is not None and size <= _LARGEST_SET else None
