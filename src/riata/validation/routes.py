"""Where the next-state relation calls each action.

A log may name any action that `Next` reaches through `\\/`, `/\\`, `\\E`, `IF`, `CASE`, `LET` and
other definitions. A step of that action is a step of `Next` that goes through such a call, so
whatever surrounds the call still has to hold.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from riata.core.ir import (
    Call,
    Definition,
    Expr,
    Level,
    Local,
    Ref,
)
from riata.core.ir.action_tree import ActionTree, Form, Node
from riata.core.values import Value


class Hop(NamedTuple):
    expr: Expr
    part: Expr
    """The part of `expr` by which the route goes on."""


@dataclass(frozen=True, eq=False)
class Route:
    """One way down from `Next`."""

    hops: tuple[Hop, ...]
    end: Expr

    @cached_property
    def call(self) -> Call | None:
        """The call that names a step."""
        return next((hop.expr for hop in self.hops[::-1] if isinstance(hop.expr, Call)), None)

    @cached_property
    def params(self) -> tuple[Local, ...]:
        """Those that an event's arguments are for. An operator cannot be logged."""
        params = self.call.definition.params if self.call else ()
        return () if any(param.arity for param in params) else params

    @cached_property
    def pinned(self) -> dict[Local, int]:
        """The bound variables that are passed on as arguments, each with its position."""
        found: dict[Local, int] = {}
        for expr, _ in self.hops[::-1]:
            if isinstance(expr, Call):
                for index, (param, arg) in enumerate(
                    zip(expr.definition.params, expr.args, strict=True)
                ):
                    position = index if expr is self.call else found.get(param)
                    if isinstance(arg, Ref) and not arg.args and position is not None:
                        found.setdefault(arg.local, position)
        return found

    def logged(self, local: Local, args: Sequence[Value | None]) -> Value | None:
        """What an event's arguments say of a bound variable."""
        position = self.pinned.get(local)
        return args[position] if args and position is not None else None


class Routes:
    def __init__(self, tree: ActionTree) -> None:
        self._root, self._analysis = tree.root, tree.analysis
        self._below: dict[Node, dict[str, Definition]] = {}
        self._named: dict[str, list[Route]] = {}
        self.actions = self._actions_in(tree.root)
        """Every definition that an event may name."""
        self.all = list(self._split(tree.root, ()))
        """Together they are `Next`, and they name its steps as a counterexample does."""

    def through(self, name: str) -> list[Route]:
        if name not in self._named:
            self._named[name] = list(self._towards(name, self._root, ()))
        return self._named[name]

    def of_event(self, action: str | None, arguments: int) -> Sequence[Route]:
        routes = self.all if action is None else self.through(action)
        return [r for r in routes if len(r.params) == arguments] if arguments else routes

    def _split(self, node: Node, hops: tuple[Hop, ...]) -> Iterator[Route]:
        if not node.branches:
            yield Route(hops, node.expr)
        for part in node.branches:
            yield from self._split(part, (*hops, Hop(node.expr, part.expr)))

    def _towards(self, name: str, node: Node, hops: tuple[Hop, ...]) -> Iterator[Route]:
        if (called := self._called(node)) and called.name == name:
            yield Route((*hops, Hop(node.expr, called.body)), called.body)
            return
        for part in node.parts:
            if name in self._actions_in(part):
                yield from self._towards(name, part, (*hops, Hop(node.expr, part.expr)))

    def _is_action(self, node: Node) -> bool:
        return self._analysis[node.expr].level is Level.ACTION

    def _called(self, node: Node) -> Definition | None:
        """The spec's action that `node` uses. If that is recursive, the node is a leaf."""
        if not (isinstance(node.expr, Call) and self._is_action(node)):
            return None
        return None if node.definition.span.source.builtin else node.definition

    def _actions_in(self, node: Node) -> dict[str, Definition]:
        if node not in self._below:
            found = {called.name: called} if (called := self._called(node)) else {}
            for part in node.parts:
                found |= self._actions_in(part)
            self._below[node] = found
        return self._below[node]

    def beyond(self, names: Collection[str]) -> list[str]:
        """The actions by which `Next` can take a step without going through any of `names`."""
        return list(dict.fromkeys(self._beyond(self._root, names, "the next-state action")))

    def _beyond(self, node: Node, names: Collection[str], within: str) -> list[str]:
        if called := self._called(node):
            within = called.name
            if within in names:
                return []
        parts = [part for part in node.parts if self._is_action(part)]
        if node.form is Form.CONJUNCTION:
            # One conjunct is enough to name the step.
            parts = [part for part in parts if not self._actions_in(part).keys().isdisjoint(names)]
            found = [self._beyond(part, names, within) for part in parts or node.branches]
            return min(found, key=len, default=[within])
        if not parts:
            return [within]
        return [name for part in parts for name in self._beyond(part, names, within)]
