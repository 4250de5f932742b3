"""Which sets and functions are used through their description instead of being built.

`x \\in [S -> T]` and `fib[10]` must not list the set or tabulate the function, which may be
infinite. Both explicit engines decide that here, so that they fail on the same expressions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum

from riata.core.ir.facts import Analysis, Level
from riata.core.ir.infinite import INFINITE_SETS
from riata.core.ir.nodes import (
    Binder,
    Binds,
    Call,
    Definition,
    Expr,
    Let,
    Literal,
    Local,
    Mapped,
    Op,
    Record,
    Ref,
    reachable,
)
from riata.core.values import clash_within

TAKE_DESCRIPTIONS = {"RandomElement", "RandomSubset", "Cardinality", "IsFiniteSet"}
"""The built-in operators that need neither a set nor the sets that it is made from to be listed."""

_DESCRIBED = {"..", "SUBSET", "kSubset", "[S -> T]", "\\X", *INFINITE_SETS}
_VAST = {"SUBSET", "kSubset", "[S -> T]"}
_ALGEBRA = {"\\cup", "\\cap", "\\"}


class _Lazy(IntEnum):
    NO = 0
    IF_ITS_LOCALS_ARE = 1
    YES = 2


class Shapes:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._known: dict[Expr, _Lazy] = {}

    def is_lazy(self, expr: Expr, local_is_lazy: Callable[[Local], bool]) -> bool:
        """Whether `expr` stands for a described set, or a function that has no finite table."""
        shape = self._of(expr)
        if shape is _Lazy.IF_ITS_LOCALS_ARE:
            return any(map(local_is_lazy, self._analysis[expr].free))
        return shape is _Lazy.YES

    def is_pointwise(self, expr: Expr, local_is_lazy: Callable[[Local], bool]) -> bool:
        """Whether `expr[x]` computes only the value at x. As in TLC, others may be undefined."""
        if self.is_lazy(expr, local_is_lazy):
            return True
        head = expr.definition.body if isinstance(expr, Call) else expr
        facts = self._analysis[expr]
        if not isinstance(head, Binder) or not is_function(head) or facts.effect:
            return False
        if facts.free or facts.level is not Level.CONSTANT:
            return True
        # A constant is tabulated once, unless it is only a local aid or its table may be vast.
        domains = [bound.domain for bound in head.bounds if bound.domain]
        vast = any(isinstance(e, Op) and e.operator.name in _VAST for e in domains)
        return vast or (isinstance(expr, Call) and expr.definition.nested)

    def _of(self, expr: Expr) -> _Lazy:
        shape = self._known.get(expr)
        if shape is None:
            self._known[expr] = _Lazy.NO  # What a recursive definition sees of itself.
            shape = self._known[expr] = self._compute(expr)
        return shape

    def _any(self, exprs: Iterable[Expr]) -> _Lazy:
        return max([self._of(expr) for expr in exprs], default=_Lazy.NO)

    def _compute(self, expr: Expr) -> _Lazy:
        match expr:
            case Ref():
                return _Lazy.NO if expr.args else _Lazy.IF_ITS_LOCALS_ARE
            case Record(is_set=True):
                return _Lazy.YES
            case Let():
                return self._of(expr.body)
            case Mapped():
                return self._of(expr.expr)
            case Call():
                return self._of_call(expr.definition, expr.args)
            case Binder(kind=Binds.FILTER):
                return self._any(bound.domain for bound in expr.bounds if bound.domain)
            case Binder(kind=Binds.FUNCTION):
                domains = [bound.domain for bound in expr.bounds if bound.domain]
                return _Lazy.YES if any(map(_may_be_infinite, domains)) else _Lazy.NO
            case Op():
                return self._of_operator(expr.operator.name, expr.args)
        return _Lazy.NO

    def _of_call(self, definition: Definition, args: tuple[Expr, ...]) -> _Lazy:
        if self._analysis.is_recursive(definition):
            tabulated = definition.params or not is_function(definition.body)
            return _Lazy.NO if tabulated else _Lazy.YES
        shape = self._of(definition.body)
        if shape is not _Lazy.IF_ITS_LOCALS_ARE:
            return shape
        return max(self._any(args), shape if definition.nested else _Lazy.NO)

    def _of_operator(self, name: str, args: tuple[Expr, ...]) -> _Lazy:
        if name in _DESCRIBED:
            return _Lazy.YES
        if name in _ALGEBRA or name == "'":
            return self._any(args)
        if name == "{,}":  # TLC can look into `{0, "none"}` as far as the first clash.
            mixed = clash_within(frozenset([arg.value for arg in args if type(arg) is Literal]))
            return _Lazy.YES if mixed else _Lazy.NO
        if name == "IF":
            return self._any(args[1:])
        if name == "CASE":
            return self._any((*args[1::2], args[-1]))
        if name == "UNION":
            match args[0]:
                case Binder(kind=Binds.MAP, body=body):
                    return self._of(body)
                case Op(operator=operator, args=members) if operator.name == "{,}":
                    return self._any(members)
        return _Lazy.NO


def is_description(expr: Expr) -> bool:
    """Whether `expr` is a set whose elements can be made one at a time."""
    if isinstance(expr, Op):
        return expr.operator.name in _DESCRIBED - INFINITE_SETS
    return isinstance(expr, Record) and expr.is_set


def powerset_base(expr: Expr) -> Expr | None:
    """The `S` of `SUBSET S`."""
    return expr.args[0] if isinstance(expr, Op) and expr.operator.name == "SUBSET" else None


def is_function(expr: Expr) -> bool:
    return isinstance(expr, Binder) and expr.kind is Binds.FUNCTION


def _may_be_infinite(domain: Expr) -> bool:
    return any(isinstance(e, Op) and e.operator.name in INFINITE_SETS for e in reachable(domain))
