"""The C for each route through the next-state action, guided by an event as `stepping` is.

The event's arguments and whole variables lie in the slots after the state. Where the spec chooses
one of them from a set, the set is narrowed to what fits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Expr,
    Let,
    Literal,
    Op,
    Operator,
    Ref,
    Var,
    Variable,
)
from riata.core.ir.action_tree import Form, Node
from riata.core.values import FALSE, Value
from riata.engines.compiled.codegen.frames import block
from riata.engines.compiled.codegen.generator import Generator
from riata.engines.compiled.codegen.goals import Goal, Want, ending
from riata.engines.compiled.codegen.scope import Scope
from riata.engines.compiled.programs import Program
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import OPERATORS
from riata.validation.compiled.encoding import OPEN, decoded
from riata.validation.parts import fitting
from riata.validation.routes import Route, Routes

_FITS = Operator("Fits", 2)
_FITTING = Operator("Fitting", 2, lambda logged, of: frozenset(fitting(decoded(logged), of)))
_DECLARATIONS = "int rt_fits(W*,V,V);V rt_fitting(W*,V,V);int rt_propose(W*);\n"


class _Generator(Generator):
    def add_steps(self, action: Expr) -> None:
        scope = self._formula()
        scope.function.body = self.write(
            action, scope, Goal(Want.STEPS, then=ending("rt_propose(w)"))
        )

    def write(self, expr: Expr, scope: Scope, goal: Goal) -> str:
        if not (isinstance(expr, Op) and expr.operator in (_FITS, _FITTING)):
            return super().write(expr, scope, goal)
        logged, other = expr.args
        if expr.operator is _FITTING and goal.want is Want.MEMBER:  # The step is tested as a whole.
            return self.write(other, scope, goal)
        word = self.value(logged, scope)
        is_open = f"{word}=={self.literal(OPEN)}"
        if expr.operator is _FITS:
            return f"({is_open}||rt_fits(w,{word},{self.value(other, scope)}))"
        whole = self.described.description(other, scope)
        return f"({is_open}?{whole}:{self._fitting(expr, scope)})"

    def _fitting(self, expr: Op, scope: Scope) -> str:
        logged, among = expr.args
        if self.names.is_lazy(among, scope.env):
            head, inner = self.names.peel(among, scope)
            if isinstance(head, Binder) and head.kind is Binds.FILTER and head.bounds[0].domain:
                narrowed = replace(expr, args=(logged, head.bounds[0].domain))
                bounds = (replace(head.bounds[0], domain=narrowed),)
                return self.value(replace(head, bounds=bounds), inner)
        statement, held = scope.hold(self.described.unlisted(among, scope))
        operands = [self.value(logged, scope), held.name]
        found = f"(rt_fitting(w,{','.join(operands)})?:{self.host(_FITTING, '0', operands)})"
        return block(statement, self.recalled(expr.span, operands, found, "V"))


class Formulas:
    """Formula 0 is the invariants. `names` are actions that must be among the others."""

    def __init__(
        self, evaluator: Evaluator, word: Callable[[Value], int], names: Iterable[str]
    ) -> None:
        self._model, self._tree = evaluator.model, evaluator.action_tree
        self.routes = routes = Routes(self._tree)
        self._generator = _Generator(evaluator, word, records=False)
        named = [route for name in routes.actions for route in routes.through(name)]
        self.arity = max((len(route.params) for route in (*routes.all, *named)), default=0)
        self._guided: dict[Node, Expr] = {}
        self.numbers: dict[Route, int] = {}
        """An action that the logs have not named yet may have none."""
        self._count = 1
        span = self._tree.root.expr.span
        invariants = tuple(each.expr for each in self._model.invariants)
        self._generator.add_test(Op(span, OPERATORS["/\\"], invariants))
        for route in routes.all:
            self._add(route)
        wanted = {*names, *(definition.name for definition in self._tree.actions)}
        for route in named:
            assert route.call
            depth = len(route.hops)
            below = [other for other in routes.all if other.hops[:depth] == route.hops]
            if len(below) == 1 and below[0].call is route.call:
                self.numbers[route] = self.numbers[below[0]]
            elif route.call.definition.name in wanted:
                self._add(route)

    def program(self) -> Program:
        program = self._generator.program()
        include, rest = program.source.split("\n", 1)
        return replace(program, source=f"{include}\n{_DECLARATIONS}{rest}")

    def _add(self, route: Route) -> None:
        self._generator.add_steps(self._along(route))
        self.numbers[route], self._count = self._count, self._count + 1

    def _slot(self, index: int, where: Expr) -> Var:
        return Var(where.span, Variable("what was logged", self._model.slots + index, where.span))

    def _fitting(self, index: int, among: Expr) -> Op:
        return Op(among.span, _FITTING, (self._slot(index, among), among))

    def _along(self, route: Route) -> Expr:
        """The next-state action, less every way but this one."""
        made, is_named = self._guide(self._tree.node(route.end)), False
        for expr, part in reversed(route.hops):
            if isinstance(expr, Call) and not is_named:
                is_named, span = True, expr.span
                given = [(self._slot(i, expr), Ref(span, p)) for i, p in enumerate(route.params)]
                made = Op(span, OPERATORS["/\\"], (made, *(Op(span, _FITS, g) for g in given)))
            if isinstance(expr, Binder):
                bounds = [
                    replace(bound, domain=self._fitting(route.pinned[bound.local], bound.domain))
                    if bound.domain and bound.local in route.pinned
                    else bound
                    for bound in expr.bounds
                ]
                made = replace(expr, bounds=tuple(bounds), body=made)
            elif not (isinstance(expr, Op) and expr.operator.name == "\\/"):
                node = self._tree.node(expr)
                is_choice, never = node.form is Form.CONDITION, Literal(expr.span, FALSE)
                parts = {
                    p.expr: never if is_choice else self._guide(p)
                    for p in node.parts
                    if p.expr is not part
                }
                made = _with_parts(expr, parts | {part: made})
        return made

    def _guide(self, node: Node) -> Expr:
        """A copy in which each `x' \\in S` is narrowed. It is the same formula if there is none."""
        if node not in self._guided:
            parts = {part.expr: self._guide(part) for part in node.parts}
            is_same = all(old is new for old, new in parts.items())
            self._guided[node] = (
                self._choice(node.expr) if is_same else _with_parts(node.expr, parts)
            )
        return self._guided[node]

    def _choice(self, expr: Expr) -> Expr:
        match expr:
            case Op(
                operator=Operator(name="\\in" | "\\subseteq" as name),
                args=(Op(operator=Operator(name="'"), args=(Var() as chosen,)) as target, among),
            ):
                among = among if name == "\\in" else Op(among.span, OPERATORS["SUBSET"], (among,))
                narrowed = self._fitting(self.arity + chosen.variable.index, among)
                return Op(expr.span, OPERATORS["\\in"], (target, narrowed))
        return expr


def _with_parts(expr: Expr, parts: dict[Expr, Expr]) -> Expr:
    if isinstance(expr, Call):
        return replace(expr, definition=replace(expr.definition, body=parts[expr.definition.body]))
    if isinstance(expr, Binder | Let):
        return replace(expr, body=parts[expr.body])
    assert isinstance(expr, Op)
    return replace(expr, args=tuple(parts.get(arg, arg) for arg in expr.args))
