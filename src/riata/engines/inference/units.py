"""Which integers of a spec count the same kind of thing, such as tickets or processes.

A lemma that compares a ticket with a process may be true by accident at one size, so it is tried
late. Two integers have one *unit* if the spec assigns, adds or compares them. A set has the unit of
its elements and a function that of its values, and a field's name stands for its unit.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping

from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Call,
    Except,
    Expr,
    Level,
    Literal,
    Op,
    Record,
    Ref,
    Var,
    children,
    reachable,
)

_ALIKE = {"=", "#", "<", "<=", ">", ">=", "\\in", "\\notin", "\\subseteq"}
_PASSING = {"+", "-", "%", "'", "\\cup", "\\cap", "\\", "{,}", "SUBSET", "UNION", "Seq"}
_PASSING |= {"Append", "Head", "Tail", "\\o"}


class Units:
    """Variables and fields go by their names. `sorts` says which sort a constant set is."""

    def __init__(self, roots: Iterable[Expr], sorts: Mapping[Expr, Hashable]) -> None:
        self._parents: dict[Hashable, Hashable] = {}
        analysis = Analysis()
        for expr in reachable(*roots):
            if expr in sorts:
                self._join(expr, sorts[expr])
            is_built = isinstance(expr, Op) and any(arg in sorts for arg in expr.args)
            if (
                expr in sorts
                or is_built
                or analysis[expr].level is not Level.CONSTANT
                or analysis[expr].free
            ):
                self._relate(expr)

    def are_alike(self, first: Hashable, second: Hashable) -> bool:
        return self.of(first) == self.of(second)

    def of(self, unit: Hashable) -> Hashable:
        while unit in self._parents:
            parent = self._parents[unit]
            self._parents[unit] = self._parents.get(parent, parent)
            unit = parent
        return unit

    def _join(self, first: Hashable, *others: Hashable) -> None:
        for other in others:
            kept, gone = self.of(first), self.of(other)
            if kept != gone:
                self._parents[gone] = kept

    def _relate(self, expr: Expr) -> None:
        parts = children(expr)
        match expr:
            case Var():
                self._join(expr, expr.variable.name)
            case Ref():
                self._join(expr, expr.local)
            case Call():
                self._join(expr, expr.definition.body)
                for param, arg in zip(expr.definition.params, expr.args, strict=True):
                    self._join(param, arg)
            case Binder():
                for each in expr.bounds:
                    self._join(each.local, *filter(None, [each.domain]))
                is_picked = expr.kind in (Binds.CHOOSE, Binds.FILTER)
                self._join(expr, expr.bounds[0].local if is_picked else expr.body)
            case Record():
                for name, value in zip(expr.names, expr.values, strict=True):
                    self._join(name, value)
            case Except():
                self._join(expr, expr.base)
                self._join(_entry(expr, expr.path[-1]), expr.old, expr.value)
            case Op() if expr.operator.name == "f[x]":
                self._join(expr, _entry(*expr.args))
            case Op() if expr.operator.name in _ALIKE:
                self._join(*parts)
            case Op() if expr.operator.name in ("IF", "[S -> T]"):
                self._join(expr, *parts[1:])
            case Op() if expr.operator.name not in _PASSING:
                pass
            case _:
                self._join(expr, *parts)


def _entry(function: Expr, key: Expr) -> Hashable:
    return key.value if isinstance(key, Literal) and type(key.value) is str else function
