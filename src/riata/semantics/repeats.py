r"""Make a next-state action generate each state as often as TLC does.

Until every variable has its next value, TLC goes on once for each true disjunct and each witness
of an `\E`, even in a guard. The states are the same; only the count of those generated differs.
The engines do likewise in a formula that may assign, so such guards are made to look like one.
"""

from __future__ import annotations

from dataclasses import replace

from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Call,
    Definition,
    Enabled,
    Expr,
    Let,
    Level,
    Literal,
    Model,
    Op,
    Variable,
)
from riata.core.values import FALSE, TRUE
from riata.semantics.library import OPERATORS
from riata.semantics.library.registers import WITNESSES

_Assigned = frozenset[Variable]


def reads_repeats(model: Model) -> bool:
    """Whether the spec asks for a count that includes the repeats."""
    keys = ("generated", *("all:named", WITNESSES) * bool(model.possible))
    asks = any(operator.name.startswith("TLCGet") for operator in model.operators)
    return asks and any(isinstance(part, Literal) and part.value in keys for part in model.nodes)


def with_repeats(model: Model) -> Model:
    if model.next is None:
        return model
    return replace(model, next=_Rewriter(model).formula(model.next, frozenset(), True))


class _Rewriter:
    def __init__(self, model: Model) -> None:
        self._analysis, self._variables = Analysis(), frozenset(model.variables)
        self._copies: dict[tuple[Definition, _Assigned], Definition] = {}

    def formula(self, expr: Expr, assigned: _Assigned, in_action: bool) -> Expr:
        """The same expression if nothing in it repeats."""
        if assigned >= self._variables:
            return expr
        is_action = self._analysis[expr].level >= Level.ACTION
        changed = self._parts(expr, assigned, is_action)
        if changed is not expr and in_action and not is_action:
            # The action tree does not look into this, so a guard never comes to name a step.
            return _op("=>", expr, Literal(expr.span, TRUE), changed)
        return changed

    def _parts(self, expr: Expr, assigned: _Assigned, is_action: bool) -> Expr:
        match expr:
            case Op(args=args) if expr.operator.name in ("/\\", "\\/", "=>", "IF", "CASE"):
                name, parts = expr.operator.name, []
                for index, arg in enumerate(args):
                    is_last = index == len(args) - 1
                    is_test = name in ("=>", "IF", "CASE") and index % 2 == 0 and not is_last
                    parts.append(arg if is_test else self.formula(arg, assigned, is_action))
                    if name == "/\\":
                        assigned |= self._analysis[arg].reads_next
                if name == "\\/" and not is_action:
                    parts[0] = _as_action(parts[0])
                return expr if tuple(parts) == args else replace(expr, args=tuple(parts))
            case Let() | Binder(kind=Binds.EXISTS | Binds.FORALL):
                body = self.formula(expr.body, assigned, is_action)
                if isinstance(expr, Binder) and expr.kind is Binds.EXISTS and not is_action:
                    body = _as_action(body)
                return expr if body is expr.body else replace(expr, body=body)
            case Call(definition=callee) if not self._analysis.is_recursive(callee):
                return self._call(expr, assigned)
        return expr

    def _call(self, call: Call, assigned: _Assigned) -> Expr:
        callee = call.definition
        if callee.span.source.builtin:
            return call
        if (callee, assigned) not in self._copies:
            body = self.formula(callee.body, assigned, False)
            copy = callee if body is callee.body else replace(callee, body=body)
            self._copies[callee, assigned] = copy
        if (copy := self._copies[callee, assigned]) is callee:
            return call
        changed = replace(call, definition=copy)
        return Let(call.span, (copy,), changed) if callee.nested else changed


def _as_action(guard: Expr) -> Expr:
    r"""`guard /\ (FALSE => (ENABLED TRUE)')`, whose prime is on no variable."""
    primed = _op("'", guard, Enabled(guard.span, Literal(guard.span, TRUE)))
    return _op("/\\", guard, guard, _op("=>", guard, Literal(guard.span, FALSE), primed))


def _op(name: str, at: Expr, *args: Expr) -> Op:
    return Op(at.span, OPERATORS[name], args)
