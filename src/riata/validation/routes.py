"""Where the next-state relation calls each action.

A log may name any action that `Next` reaches through `\\/`, `/\\`, `\\E`, `IF`, `CASE`, `LET` and
other definitions. A step of that action is a step of `Next` that goes through such a call, so
whatever surrounds the call still has to hold.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Call,
    Definition,
    Expr,
    Let,
    Level,
    Local,
    Op,
    Ref,
)
from riata.core.ir.actions import alternatives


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


class Routes:
    def __init__(self, next: Expr, analysis: Analysis) -> None:
        self._next, self._analysis = next, analysis
        self._below: dict[Expr, dict[str, Definition]] = {}
        self._named: dict[str, list[Route]] = {}
        self.actions = self._actions_in(next)
        """Every definition that an event may name."""
        self.all = list(self._split(next, ()))
        """Together they are `Next`, and they name its steps as a counterexample does."""

    def through(self, name: str) -> list[Route]:
        if name not in self._named:
            self._named[name] = list(self._towards(name, self._next, ()))
        return self._named[name]

    def _split(self, expr: Expr, hops: tuple[Hop, ...]) -> Iterator[Route]:
        parts = alternatives(expr, self._analysis)
        if not parts:
            yield Route(hops, expr)
        for part in parts:
            yield from self._split(part, (*hops, Hop(expr, part)))

    def _towards(self, name: str, expr: Expr, hops: tuple[Hop, ...]) -> Iterator[Route]:
        if isinstance(expr, Call) and expr.definition.name == name:
            yield Route((*hops, Hop(expr, expr.definition.body)), expr.definition.body)
            return
        for part in self._parts(expr):
            if name in self._actions_in(part):
                yield from self._towards(name, part, (*hops, Hop(expr, part)))

    def _is_action(self, expr: Expr) -> bool:
        return self._analysis[expr].level is Level.ACTION

    def _is_own_action(self, call: Call) -> bool:
        return self._is_action(call) and not call.definition.span.source.builtin

    def _parts(self, expr: Expr) -> tuple[Expr, ...]:
        match expr:
            case Op() if expr.operator.name in ("/\\", "\\/"):
                return expr.args
            case Op() if expr.operator.name in ("IF", "CASE"):
                return (*expr.args[1::2], *expr.args[-1:] * (len(expr.args) % 2))
            case Let() | Binder(kind=Binds.EXISTS) | Call():
                return alternatives(expr, self._analysis)
        return ()

    def _actions_in(self, expr: Expr) -> dict[str, Definition]:
        if expr not in self._below:
            found = {}
            if isinstance(expr, Call) and self._is_own_action(expr):
                found[expr.definition.name] = expr.definition
            for part in self._parts(expr):
                found |= self._actions_in(part)
            self._below[expr] = found
        return self._below[expr]

    def beyond(self, names: Collection[str]) -> list[str]:
        """The actions by which `Next` can take a step without going through any of `names`."""
        return list(dict.fromkeys(self._beyond(self._next, names, "the next-state action")))

    def _beyond(self, expr: Expr, names: Collection[str], within: str) -> list[str]:
        if isinstance(expr, Call) and self._is_own_action(expr):
            within = expr.definition.name
            if within in names:
                return []
        parts = [part for part in self._parts(expr) if self._is_action(part)]
        if isinstance(expr, Op) and expr.operator.name == "/\\":
            # One conjunct is enough to name the step.
            parts = [part for part in parts if not self._actions_in(part).keys().isdisjoint(names)]
            found = [self._beyond(part, names, within) for part in parts]
            return min(found, key=len, default=[within])
        if not parts:
            return [within]
        return [name for part in parts for name in self._beyond(part, names, within)]
