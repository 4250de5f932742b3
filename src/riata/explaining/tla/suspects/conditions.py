"""The conditions that the spec's actions test, each of which another action might have tested.

Authors use the same name for the same thing in every action, so a condition of one action is read
in another by the names of its parameters.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Expr,
    Let,
    Level,
    Literal,
    Local,
    Op,
    Var,
    operands_of,
    reachable,
)
from riata.core.ir.action_tree import Form, Node
from riata.core.values import Value
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.source import written
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.story.wording import COUNTER
from riata.semantics.evaluate.scope import Env, Thunk


class Condition(NamedTuple):
    expr: Expr
    closed: Expr
    """The same, within the `LET`s around it."""
    action: str
    is_guard: bool
    """Whether it is a whole conjunct of its action, and not a part of one or of an `IF`."""


class Conditions:
    def __init__(self, behaviour: Behaviour) -> None:
        self._analysis = behaviour.eval.analysis
        self.by_text: dict[str, list[Condition]] = {}
        for each in self._within(behaviour.relation.tree.root, (), "", set()):
            about = self._analysis[each.expr]
            if not about.effect and {variable.name for variable in about.reads} != {COUNTER}:
                self.by_text.setdefault(written(each.expr), []).append(each)

    def scope(self, condition: Condition, names: dict[str, Value | Thunk]) -> Env | None:
        """`None` if it needs a name that is not among these."""
        free = self._analysis[condition.closed].free
        if any(local.arity or local.name not in names for local in free):
            return None
        return {local: names[local.name] for local in free}

    def _within(
        self, node: Node, lets: tuple[Let, ...], action: str, seen: set[tuple[Node, str]]
    ) -> Iterator[Condition]:
        if (node, action) in seen:
            return
        seen.add((node, action))
        expr = node.expr
        if isinstance(expr, Let) and node.form is Form.LET:
            lets = (*lets, expr)
        elif node.form is Form.CALL:
            lets = lets if node.definition.nested else ()
            action = node.definition.name if node.names else action
        elif action and isinstance(expr, Op) and node.form is Form.CONDITION:
            for test in expr.args[:-1:2]:
                yield from self._parts(test, lets, action, is_guard=False)
        elif action and self._analysis[expr].level < Level.ACTION:
            yield from self._parts(expr, lets, action, is_guard=True)
        for part in node.parts:
            yield from self._within(part, lets, action, seen)

    def _parts(
        self, expr: Expr, lets: tuple[Let, ...], action: str, is_guard: bool
    ) -> Iterator[Condition]:
        """The conjuncts of a formula, and the conditions inside each."""
        parts = operands_of(expr, "/\\")
        if isinstance(expr, Let):
            parts, lets = (expr.body,), (*lets, expr)
        elif not (parts or isinstance(expr, Literal)):
            closed: Expr = expr
            for let in reversed(lets):
                closed = Let(expr.span, let.definitions, closed)
            yield Condition(expr, closed, action, is_guard)
            parts, is_guard = operands_of(expr, "\\/") or operands_of(expr, "=>"), False
            if isinstance(expr, Binder) and expr.kind is Binds.EXISTS:
                parts = (expr.body,)
            elif isinstance(expr, Call) and operands_of(expr.definition.body, "/\\"):
                callee = expr.definition
                if not (self._analysis.is_recursive(callee) or callee.span.source.builtin):
                    parts, lets = (callee.body,), lets if callee.nested else ()
        for part in parts:
            yield from self._parts(part, lets, action, is_guard)


def names_in(facts: StepFacts) -> dict[str, Value | Thunk]:
    """A step's parameters, its bound names, and the plain definitions of its `LET`s."""
    bound = (pair for item in facts.derivation for pair in item.site.env.items())
    return {
        key.name: value
        for key, value in bound
        if not (key.arity if isinstance(key, Local) else key.params)
    }


def subject(expr: Expr) -> frozenset[Value]:
    """The variables and fields that it mentions: the same for `r.a = 1` and `r.a > 2`."""
    found: set[Value] = set()
    for each in reachable(expr):
        if isinstance(each, Var):
            found.add(each.variable.name)
        elif isinstance(each, Literal) and each.span.text.lstrip(".") == each.value:
            found.add(each.value)
    return frozenset(found)
