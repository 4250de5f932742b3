"""What a spec as a whole says of its idioms, before any type is inferred."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from riata.core import ir
from riata.core.values import Value
from riata.frontend.types.mixing import means_none
from riata.frontend.types.narrowing import Narrowing
from riata.frontend.types.nodes import Label

MAX_TAGS = 200
"""A field that is written with more values than this holds data, as in a table."""

_USUAL_TAG = re.compile(r"(?i:.*(type|tag|kind)|op|procedure)")
"""`procedure` tells apart the frames of PlusCal's stack."""
_SET_FORMERS = {"\\cup", "\\", "SUBSET", "UNION", "[S -> T]", "\\X", "Seq", "{,}", "IF"}


class Survey:
    def __init__(
        self, roots: Iterable[ir.Expr], open: Collection[ir.Definition], narrowing: Narrowing
    ) -> None:
        self.stated: set[ir.Expr] = set()
        """The parts of sets that say what a value may be, as those in `TypeOK` do."""
        self._open = {each for each in open if not each.params}
        self.nones = {each for each in self._open if means_none(each.name)}
        """The constants without a value that stand for "none"."""
        self._tested: set[Label] = set()
        self._written: defaultdict[Label, set[Value | None]] = defaultdict(set)
        for expr in ir.reachable(*roots):
            if fact := narrowing.tested(expr):
                self._tested.add(fact.test.label)
            match expr:
                case ir.Op(operator=ir.Operator(name="\\in" | "\\notin" | "\\subseteq")):
                    if not _is(expr.args[0], "'"):
                        self._state(expr.args[1])
                case ir.Record():
                    self._count(zip(expr.names, expr.values, strict=True), narrowing)
                case ir.Op(operator=ir.Operator(name="<<,>>")):
                    self._count(enumerate(expr.args, 1), narrowing)
                case ir.Binder(kind=ir.Binds.FUNCTION):
                    for bound in expr.bounds:
                        self._state(bound.domain)

    def assume(self, formulas: Iterable[ir.Expr]) -> None:
        """After `ASSUME Bottom \\notin Value`, that constant stands for "none"."""
        for formula in formulas:
            if _is(formula, "/\\"):
                self.assume(ir.children(formula))
                continue
            match exclusion(formula):
                case ir.Call(definition=constant), outside if constant in self._open:
                    if not (_is(outside, "{,}") or _is(outside, "..")):  # As in `N \notin {0, 1}`.
                        self.nones.add(constant)

    def discriminates(self, label: Label) -> bool:
        is_tag = label in self._tested or bool(_USUAL_TAG.fullmatch(str(label)))
        return is_tag and len(self._written[label]) <= MAX_TAGS

    def _count(self, parts: Iterable[tuple[Label, ir.Expr]], narrowing: Narrowing) -> None:
        for label, part in parts:
            self._written[label].add(narrowing.literal(part))

    def _state(self, expr: ir.Expr | None) -> None:
        if expr is None or expr in self.stated:
            return
        self.stated.add(expr)
        if isinstance(expr, ir.Call):
            self._state(expr.definition.body)
        if not isinstance(expr, ir.Op) or expr.operator.name in _SET_FORMERS:
            for child in ir.children(expr):
                self._state(child)


def _is(expr: ir.Expr, name: str) -> bool:
    return isinstance(expr, ir.Op) and expr.operator.name == name


def exclusion(formula: ir.Expr) -> tuple[ir.Expr, ...]:
    """The `x` and `S` of `x \\notin S` or `~(x \\in S)`. Of any other formula, nothing."""
    parts = ir.children(formula)
    if _is(formula, "~") and _is(parts[0], "\\in"):
        return ir.children(parts[0])
    return parts if _is(formula, "\\notin") else ()


def concluded(theorem: ir.Expr) -> ir.Call | None:
    """The `Op(a, b)` of a theorem that ends in `Op(a, b) \\in S`, for any `a` and `b`."""
    while isinstance(theorem, ir.Binder) or _is(theorem, "=>"):
        theorem = ir.children(theorem)[-1]
    if _is(theorem, "\\in") or _is(theorem, "\\subseteq"):
        call = ir.children(theorem)[0]
        if isinstance(call, ir.Call) and all(isinstance(a, ir.Ref | ir.Lambda) for a in call.args):
            return call
    return None
