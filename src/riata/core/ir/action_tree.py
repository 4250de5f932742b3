r"""How a next-state relation divides into actions, and which definition names a step.

The engines, log validation and the explanations all follow this one tree, so they agree on names.
A step is named after the last *naming* call on the way down to the leaf that took it:

- A call that is reached through `\/`, `\E` and `LET` alone always names.
- Under `/\`, `IF` or `CASE`, a call names if its caller dispatches, as `Receive(m)` does to its
  handlers, or as `Next` does in `(A \/ B) /\ history' = ...`. A helper such as `Send(m)`, which
  does a small part of several actions, does not.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.ir.facts import Analysis, Level
from riata.core.ir.nodes import Binder, Binds, Call, Definition, Expr, Let, Op, Variable


class Form(Enum):
    LEAF = "a formula that is not divided"
    DISJUNCTION = "any one part may take the step"
    CONJUNCTION = "all parts take the step together"
    CONDITION = "an IF or a CASE, whose parts are its arms"
    EXISTS = "an existential quantifier around one part"
    LET = "local definitions around one part"
    CALL = "a use of one of the spec's definitions, whose body is the one part"


class Node:
    """A formula in the relation. Definitions that are used twice share their nodes."""

    def __init__(self, tree: ActionTree, expr: Expr) -> None:
        self._tree, self.expr = tree, expr
        self.form, self._parts = _divided(expr, tree.analysis, tree.level)

    @cached_property
    def parts(self) -> tuple[Node, ...]:
        return tuple(map(self._tree.node, self._parts))

    @property
    def definition(self) -> Definition:
        assert isinstance(self.expr, Call)
        return self.expr.definition

    @cached_property
    def names(self) -> bool:
        """Whether this is a call that gives its name to the steps below it."""
        return self.form is Form.CALL and _call_site(self) in self._tree.naming_calls

    @cached_property
    def leads_to_name(self) -> bool:
        if self.form is Form.CALL:
            return self.names
        return any(part.leads_to_name for part in self.parts)

    @cached_property
    def branches(self) -> tuple[Node, ...]:
        """The parts to follow to learn the name of a step. There are none once it is known.

        A conjunction has at most one. Its other parts are shared by all the actions in that one.
        """
        if self.form is Form.CONJUNCTION:
            return tuple([part for part in self.parts if part.leads_to_name][:1])
        if self.form in (Form.CALL, Form.CONDITION) and not self.leads_to_name:
            return ()
        return self.parts

    @property
    def alternatives(self) -> tuple[Node, ...]:
        """The branches that can be taken apart from one another, with nothing to test or share."""
        return () if self.form in (Form.CONJUNCTION, Form.CONDITION) else self.branches


class ActionTree:
    """`level` is that of a formula that assigns: `STATE` for an initial predicate."""

    def __init__(self, relation: Expr, analysis: Analysis, level: Level = Level.ACTION) -> None:
        self.analysis, self.level = analysis, level
        self._nodes: dict[Expr, Node] = {}
        self.root = self.node(relation)

    def node(self, expr: Expr) -> Node:
        """`expr` is a part of the relation, or a copy of one that has fewer alternatives."""
        if expr not in self._nodes:
            self._nodes[expr] = Node(self, expr)
        return self._nodes[expr]

    @cached_property
    def naming_calls(self) -> frozenset[tuple[Span, Span]]:
        return frozenset(map(_call_site, _Naming(self).calls))

    @cached_property
    def actions(self) -> list[Definition]:
        """Every definition that a step can be named after, in the order written."""
        found: dict[Definition, None] = {}
        seen: set[tuple[Node, Definition | None]] = set()

        def visit(node: Node, name: Definition | None) -> None:
            if (node, name) not in seen:
                seen.add((node, name))
                if name and not node.branches:
                    found[name] = None
                for part in node.branches:
                    visit(part, node.definition if node.names else name)

        visit(self.root, None)
        return list(found)


def _call_site(node: Node) -> tuple[Span, Span]:
    """By place and not by identity, since the engines copy the calls that they narrow."""
    return node.expr.span, node.definition.span


def _divided(expr: Expr, analysis: Analysis, level: Level) -> tuple[Form, tuple[Expr, ...]]:
    if not level <= analysis[expr].level <= Level.ACTION:
        return Form.LEAF, ()
    match expr:
        case Op() if expr.operator.name == "\\/":
            return Form.DISJUNCTION, expr.args
        case Op() if expr.operator.name == "/\\":
            return Form.CONJUNCTION, expr.args
        case Op() if expr.operator.name in ("IF", "CASE"):
            return Form.CONDITION, (*expr.args[1::2], *expr.args[-1:] * (len(expr.args) % 2))
        case Binder(kind=Binds.EXISTS):
            return Form.EXISTS, (expr.body,)
        case Let():
            return Form.LET, (expr.body,)
        case Call(definition=callee) if not callee.span.source.builtin:
            if not analysis.is_recursive(callee):
                return Form.CALL, (callee.body,)
    return Form.LEAF, ()


class _Place(NamedTuple):
    """Where a node stands in the body of one definition."""

    guarded: bool = False
    """Whether it is under a conjunction or a condition."""
    alone: bool = True
    """Whether it has no alternative."""
    beside: tuple[Node, ...] = ()
    """The conjuncts that take the step with it."""


class _Naming:
    """Decides which calls name steps."""

    def __init__(self, tree: ActionTree) -> None:
        self._analysis = tree.analysis
        self._decided: dict[tuple[Node, bool], list[tuple[Node, _Place]]] = {}
        self._callers: dict[Definition, set[Node]] = defaultdict(set)
        self._note_callers(tree.root, tree.root)
        self.calls: set[Node] = set()
        self._visited: set[tuple[Node, bool]] = set()
        self._collect(tree.root, True)

    def _note_callers(self, node: Node, body: Node) -> None:
        if node.form is not Form.CALL:
            for part in node.parts:
                self._note_callers(part, body)
            return
        is_new = node.definition not in self._callers
        self._callers[node.definition].add(body)
        if is_new:
            self._note_callers(node.parts[0], node.parts[0])

    def _collect(self, body: Node, is_whole: bool) -> None:
        if (body, is_whole) not in self._visited:
            self._visited.add((body, is_whole))
            for call, place in self._calls_in(body, is_whole):
                self.calls.add(call)
                self._collect(call.parts[0], is_whole and place.alone)

    def _calls_in(self, body: Node, is_whole: bool) -> list[tuple[Node, _Place]]:
        """`is_whole` says that every step comes through `body`, whose name then tells nothing."""
        if (body, is_whole) not in self._decided:
            found = list(self._candidates(body, _Place(), is_whole))
            if not self._dispatches(found, is_whole):
                found = [(call, place) for call, place in found if not place.guarded]
            self._decided[body, is_whole] = found
        return self._decided[body, is_whole]

    def _dispatches(self, found: list[tuple[Node, _Place]], is_whole: bool) -> bool:
        if len({call.definition for call, _ in found}) > 1:
            return True
        return any(
            self._calls_in(call.parts[0], is_whole and place.alone)
            or (is_whole and (not place.alone or self._does_most(call, place)))
            for call, place in found
        )

    def _candidates(
        self, node: Node, place: _Place, is_whole: bool
    ) -> Iterator[tuple[Node, _Place]]:
        if node.form is Form.CALL:
            if not self._is_helper(node, place, is_whole):
                yield node, place
        elif node.form is Form.CONJUNCTION:
            options = []
            for part in node.parts:
                beside = (*place.beside, *(other for other in node.parts if other is not part))
                inner = place._replace(guarded=True, beside=beside)
                if found := list(self._candidates(part, inner, is_whole)):
                    options.append((self._breadth(found), len(self._assigned(part)), found))
            if options:
                yield from max(options, key=lambda option: option[:2])[2]
        else:
            guarded = place.guarded or node.form is Form.CONDITION
            inner = place._replace(guarded=guarded, alone=place.alone and len(node.parts) == 1)
            for part in node.parts:
                yield from self._candidates(part, inner, is_whole)

    def _breadth(self, found: list[tuple[Node, _Place]]) -> int:
        """About how many actions these calls tell apart."""
        return sum(len(self._calls_in(call.parts[0], False)) or 1 for call, _ in found)

    def _is_helper(self, call: Node, place: _Place, is_whole: bool) -> bool:
        if not place.guarded or self._does_most(call, place):
            return False
        is_shared = len(self._callers[call.definition]) > 1
        others_write = any(map(self._writes, place.beside))
        return (is_shared and others_write) if is_whole else (is_shared or others_write)

    def _does_most(self, call: Node, place: _Place) -> bool:
        """Whether it gives more variables their values than the conjuncts beside it do."""
        own = self._assigned(call)
        return len(own) > len(frozenset().union(*map(self._assigned, place.beside)) - own)

    def _assigned(self, node: Node) -> frozenset[Variable]:
        return self._analysis[node.expr].reads_next

    def _writes(self, node: Node) -> bool:
        is_frame = isinstance(node.expr, Op) and node.expr.operator.name == "UNCHANGED"
        return bool(self._assigned(node)) and not is_frame
