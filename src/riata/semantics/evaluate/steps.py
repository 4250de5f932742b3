"""Solve a next-state relation one action at a time, so that each step has a name."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from riata.core.dataclass import dataclass
from riata.core.ir import Binder, Definition, Expr, Op, Ref
from riata.core.ir.action_tree import ActionTree, Form, Node
from riata.core.trace import Action
from riata.core.values import Undefined, Value
from riata.semantics.evaluate.actions import Then
from riata.semantics.evaluate.errors import EvaluationError
from riata.semantics.evaluate.expressions import Expressions
from riata.semantics.evaluate.scope import Context, Env, PartialState

_Conjuncts = tuple[tuple[Expr, Env], ...]


@dataclass(frozen=True, slots=True)
class Taken:
    """The named action that took a step."""

    definition: Definition
    env: Env


class Way(NamedTuple):
    """A leaf of the action tree, with a value for each quantifier above it."""

    taken: Taken | None
    conjuncts: _Conjuncts
    """The leaf, and then the shared conjuncts that are written after it."""
    at: Context
    """Its next state has what the shared conjuncts before the leaf assigned."""


class Steps:
    def __init__(self, expressions: Expressions, tree: ActionTree) -> None:
        self._eval, self.tree = expressions, tree

    def visit(self, at: Context, each: Callable[[Way], bool], relation: Expr | None = None) -> bool:
        """Pass `each` every way, until it returns true. `relation` is a closed part of the tree."""
        root = self.tree.node(relation) if relation else self.tree.root
        return self._visit(root, {}, at, None, (), each)

    def solve(self, way: Way, then: Then) -> bool:
        return self._eval.actions.conjoin(way.conjuncts, 0, way.at, then)

    def action(self, taken: Taken, at: Context) -> Action:
        """It has no arguments if one of them has no value."""
        definition = taken.definition
        args: tuple[Value, ...] = ()
        if not any(param.arity for param in definition.params):
            refs = [Ref(definition.span, param) for param in definition.params]
            try:
                args = tuple([self._eval.value(ref, taken.env, at) for ref in refs])
            except (EvaluationError, Undefined):
                args = ()
        return Action(definition.name, args, definition.span)

    def _visit(
        self,
        node: Node,
        env: Env,
        at: Context,
        taken: Taken | None,
        after: _Conjuncts,
        each: Callable[[Way], bool],
    ) -> bool:
        expr, form, branches = node.expr, node.form, node.branches
        if not branches:
            return each(Way(taken, ((expr, env), *after), at))
        try:
            if form is Form.DISJUNCTION:
                actions = self._eval.actions
                for part in branches:
                    before = actions.steps
                    if self._visit(part, env, at, taken, after, each):
                        return True
                    if actions.steps != before:
                        actions.taken.add(part.expr)
                return False
            if type(expr) is Binder:
                for inner in self._eval.bindings(expr, env, at, self._eval.actions.known):
                    if self._visit(branches[0], inner, at, taken, after, each):
                        return True
                return False
            if form is Form.CONJUNCTION:
                place = node.parts.index(branches[0])
                conjuncts = tuple([(part.expr, env) for part in node.parts])
                later = (*conjuncts[place + 1 :], *after)

                def own(next: PartialState) -> bool:
                    return self._visit(branches[0], env, at.with_next(next), taken, later, each)

                return self._eval.actions.conjoin(conjuncts[:place], 0, at, own)
            if type(expr) is Op:
                arm = self.tree.node(self._eval.branch(expr, env, at)[0])
                return self._visit(arm, env, at, taken, after, each)
            unfolded = self._eval.names.unfold(expr, env, at)
            assert unfolded
            name = Taken(node.definition, unfolded[1]) if node.names else taken
            return self._visit(branches[0], unfolded[1], at, name, after, each)
        except Undefined as problem:
            raise self._eval.locate(problem, expr, env) from None
