"""Split a specification into its initial predicate, its next-state action and its fairness."""

from __future__ import annotations

from dataclasses import replace

from riata.core import ir
from riata.core.diagnostics import RiataError
from riata.core.ir import Level
from riata.frontend.elaborate.problems import config_error

_Scopes = tuple[ir.Call | ir.Let, ...]
"""The calls and `LET`s that were entered on the way to a conjunct, outermost first."""

_FORM = "a specification has the form  Init /\\ [][Next]_vars /\\ Fairness"


class Specification:
    """Every part is closed."""

    def __init__(self, formula: ir.Expr) -> None:
        self.initial: list[ir.Expr] = []
        self.next: ir.Expr | None = None
        self.subscript: ir.Expr | None = None
        self.fairness: list[ir.Expr] = []
        self.analysis = ir.Analysis()
        self._split(formula, ())

    def _split(self, expr: ir.Expr, scopes: _Scopes) -> None:
        expr, scopes = _argument(expr, scopes)
        closed = self._close(expr, scopes)
        level = self.analysis[closed].level
        if level <= Level.STATE:
            self.initial.append(closed)
            return
        match expr:
            case ir.Op(operator=ir.Operator(name="/\\")):
                for conjunct in expr.args:
                    self._split(conjunct, scopes)
            case ir.Let():
                self._split(expr.body, (*scopes, expr))
            case ir.Call() if not self.analysis.is_recursive(expr.definition):
                self._split(expr.definition.body, (*scopes, expr))
            case ir.Ref(args=(_, *_)) if call := _application(expr, scopes):
                self._split(call.definition.body, (*scopes, call))
            case ir.Binder(kind=ir.Binds.TEMPORAL_EXISTS | ir.Binds.TEMPORAL_FORALL):
                help = "check the specification in which the variables are not hidden"
                raise _unsupported(f"a specification cannot use {expr.kind.value}", expr, help)
            case ir.Op(operator=ir.Operator(name="[]")):
                self._always(expr, scopes)
            case _ if level is Level.TEMPORAL:
                self.fairness.append(closed)
            case _:
                raise _unsupported("a conjunct of a specification cannot be an action", expr, _FORM)

    def _always(self, box: ir.Op, scopes: _Scopes) -> None:
        step, inner = _argument(box.args[0], scopes)
        if isinstance(step, ir.Op) and step.operator.name == "[A]_v":
            if self.next is not None:
                message = "the specification has more than one conjunct of the form [][Next]_v"
                raise _unsupported(message, box, "combine them into one next-state action")
            self.next, self.subscript = (self._close(*_argument(a, inner)) for a in step.args)
        elif self.analysis[self._close(step, inner)].level is Level.TEMPORAL:
            self.fairness.append(self._close(box, scopes))
        else:
            message = "a conjunct of a specification cannot be []P for a predicate P"
            raise _unsupported(message, box, "add P to Init and P' to Next, or use a CONSTRAINT")

    def _close(self, expr: ir.Expr, scopes: _Scopes) -> ir.Expr:
        wholes: dict[ir.Definition, ir.Definition] = {}  # What each new definition is a part of.
        for scope in reversed(scopes):
            if isinstance(scope, ir.Let):
                expr = ir.enclose(expr, _trimmed(scope, expr, wholes))
                continue
            inner, expr = expr, ir.enclose(expr, _narrowed(scope, self.analysis[expr].free))
            if expr is not inner and isinstance(expr, ir.Call):
                wholes[expr.definition] = scope.definition
        return expr


def _argument(expr: ir.Expr, scopes: _Scopes) -> tuple[ir.Expr, _Scopes]:
    """What a parameter stands for, with its scopes. Any other expression stands for itself."""
    for depth in reversed(range(len(scopes))):
        call = scopes[depth]
        if not isinstance(expr, ir.Ref) or expr.args:
            break
        if isinstance(call, ir.Call) and expr.local in call.definition.params:
            expr, scopes = call.args[call.definition.params.index(expr.local)], scopes[:depth]
    return expr, scopes


def _application(use: ir.Ref, scopes: _Scopes) -> ir.Call | None:
    """The use of an operator parameter, as a call of the operator that was passed for it."""
    passed, _ = _argument(ir.Ref(use.span, use.local), scopes)
    if not isinstance(passed, ir.Lambda):
        return None
    operator = ir.Definition(use.local.name, passed.params, passed.span, passed.body, nested=True)
    return ir.Call(use.span, operator, use.args)


def _narrowed(call: ir.Call, used: frozenset[ir.Local]) -> ir.Call:
    """The call without the arguments that a part does not use, which would raise its level."""
    definition = call.definition
    kept = [index for index, param in enumerate(definition.params) if param in used]
    params = tuple(definition.params[index] for index in kept)
    hidden = sum(index < definition.hidden for index in kept)
    narrow = replace(definition, params=params, hidden=hidden)
    return ir.Call(call.span, narrow, tuple(call.args[index] for index in kept))


def _trimmed(let: ir.Let, part: ir.Expr, wholes: dict[ir.Definition, ir.Definition]) -> ir.Let:
    """The `LET` with only what a part uses: the rest may mention arguments that were dropped."""
    used = {node.definition for node in ir.reachable(part) if isinstance(node, ir.Call)}
    parts = [each for each, whole in wholes.items() if whole in let.definitions]
    kept = tuple(each for each in (*let.definitions, *parts) if each in used)
    return replace(let, definitions=kept)


def _unsupported(message: str, expr: ir.Expr, help: str) -> RiataError:
    return config_error("unsupported-specification", message, expr.span, help)
