"""Use a set or a function through its description, without building it.

`riata.core.ir.shapes` says where this applies.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from riata.core.ir import Binder, Binds, Expr, Level, Literal, Op, Record
from riata.core.ir.shapes import is_description, is_function
from riata.core.values import Function, SymbolicSet, Undefined, Value, brief, entries
from riata.semantics.evaluate.names import Closure
from riata.semantics.evaluate.scope import DEPTH, Context, Env, bind, deeper
from riata.semantics.library import language, sets
from riata.semantics.library.operands import any_function, any_set, integer, wrong_kind

if TYPE_CHECKING:
    from riata.semantics.evaluate.expressions import Expressions

_WORTH_KEEPING = 10_000
"""A constant set of at most this many elements is listed once, and then reused."""


class Described:
    def __init__(self, expressions: Expressions) -> None:
        self._eval = expressions
        self._names = expressions.names

    def _inside(self, expr: Expr, env: Env, at: Context) -> Closure | None:
        if type(expr) is Op and expr.operator.name in ("IF", "CASE"):
            return self._eval.branch(expr, env, at)
        return self._names.unfold(expr, env, at)

    def description(self, expr: Expr, env: Env, at: Context) -> Value:
        """A set to range over. It is not listed here, since a search may end early."""
        if type(expr) is Op and (describe := sets.DESCRIBERS.get(expr.operator.name)):
            operands = [self._eval.value(arg, env, at) for arg in expr.args]
            return describe(*operands)
        if type(expr) is Literal:
            return expr.value
        if type(expr) is Record and expr.is_set:
            ranges = [self._eval.value(value, env, at) for value in expr.values]
            return sets.describe_fields(expr.names, ranges)
        thunk = self._names.thunk(expr, env)
        constant = thunk is not None and self._names.level_of(thunk) is Level.CONSTANT
        if self._names.is_lazy(expr, env) and not (thunk and constant and thunk.value is not None):
            head, head_env, head_at = self._names.peel(expr, env, at)
            if is_description(head):
                described = self.description(head, head_env, head_at)
                if not constant or (sets.size(described) or 0) > _WORTH_KEEPING:
                    return described
        return self._eval.value(expr, env, at)

    def listed(self, expr: Expr, env: Env, at: Context) -> Value:
        return sets.settle(self.description(expr, env, at), self._eval.cancel_token.check)

    def elements(self, expr: Expr, env: Env, at: Context) -> Iterable[Value]:
        return sets.elements(self.description(expr, env, at))

    def contains_all(self, expr: Expr, env: Env, at: Context, values: Iterable[Value]) -> bool:
        whole = None
        lazy = self._names.is_lazy(expr, env)
        for value in values:
            if lazy:
                found = self.contains(expr, env, at, value)
            else:
                whole = self._eval.value(expr, env, at) if whole is None else whole
                found = sets.contains(whole, value)
            if not found:
                return False
        return True

    def contains(self, expr: Expr, env: Env, at: Context, element: Value) -> bool:
        try:
            if self._names.is_lazy(expr, env):
                if inner := self._inside(expr, env, at):
                    return self.contains(inner[0], inner[1], inner[2], element)
                found = self._contains_by_form(expr, env, at, element)
                if found is not None:
                    return found
            return sets.contains(self._eval.value(expr, env, at), element)
        except Undefined as problem:
            raise self._eval.locate(problem, expr, env) from None

    def _contains_by_form(self, expr: Expr, env: Env, at: Context, x: Value) -> bool | None:
        match expr:
            case Record():
                if type(x) is not Function or x.mapping.keys() != set(expr.names):
                    return False
                return self._contains_each(expr.values, env, at, [x[name] for name in expr.names])
            case Binder(kind=Binds.FILTER, bounds=[bound]) if bound.domain:
                if not self.contains(bound.domain, env, at, x):
                    return False
                return self._eval.test(expr.body, bind(bound, x, env), at)
            case Op():
                return self._contains_by_operator(expr, env, at, x)
        return None

    def _contains_by_operator(self, expr: Op, env: Env, at: Context, x: Value) -> bool | None:
        args = expr.args
        match expr.operator.name:
            case "..":
                low = integer(self._eval.value(args[0], env, at))
                high = integer(self._eval.value(args[1], env, at))
                return type(x) is int and low <= x <= high
            case "\\cup":
                return self.contains(args[0], env, at, x) or self.contains(args[1], env, at, x)
            case "\\cap":
                return self.contains(args[0], env, at, x) and self.contains(args[1], env, at, x)
            case "\\":
                return self.contains(args[0], env, at, x) and not self.contains(args[1], env, at, x)
            case "SUBSET":
                is_set = isinstance(x, frozenset | SymbolicSet)
                return is_set and self.contains_all(args[0], env, at, sets.elements(x))
            case "Seq":
                return type(x) is tuple and self.contains_all(args[0], env, at, x)
            case "\\X":
                if type(x) is not tuple or len(x) != len(args):
                    return False
                return self._contains_each(args, env, at, x)
            case "[S -> T]":
                if not isinstance(x, tuple | Function):
                    return False
                if sets.domain(x) != any_set(self._eval.value(args[0], env, at)):
                    return False
                return self.contains_all(args[1], env, at, [value for _, value in entries(x)])
            case "UNION":
                return self._union_contains(args[0], env, at, x)
        return None

    def _contains_each(
        self, exprs: Iterable[Expr], env: Env, at: Context, values: Iterable[Value]
    ) -> bool:
        for expr, value in zip(exprs, values, strict=True):
            if not self.contains(expr, env, at, value):
                return False
        return True

    def _union_contains(self, family: Expr, env: Env, at: Context, x: Value) -> bool:
        members: Iterable[tuple[Expr, Env]]
        if isinstance(family, Binder):
            members = ((family.body, inner) for inner in self._eval.bindings(family, env, at))
        else:
            assert isinstance(family, Op)
            members = ((member, env) for member in family.args)
        for member, inner in members:  # noqa: SIM110
            if self.contains(member, inner, at, x):
                return True
        return False

    def apply(self, expr: Expr, env: Env, at: Context, key: Value) -> Value:
        if not self._names.is_pointwise(expr, env):
            return language.apply(self._eval.value(expr, env, at), key)
        return self._apply_at(expr, env, at, key, deeper(env))

    def _apply_at(self, expr: Expr, env: Env, at: Context, key: Value, depth: int) -> Value:
        if thunk := self._names.thunk(expr, env):
            self._eval.refresh(thunk, at)
            points = thunk.points
            if key not in points:
                points[key] = self._apply_at(thunk.expr, thunk.env, at, key, depth)
            return points[key]
        if isinstance(expr, Binder) and is_function(expr):
            return self._eval.value(expr.body, self._bind_key(expr, env, at, key, depth), at)
        if self._names.is_pointwise(expr, env) and (inner := self._inside(expr, env, at)):
            return self._apply_at(inner[0], inner[1], inner[2], key, depth)
        return language.apply(self._eval.value(expr, env, at), key)

    def _bind_key(self, expr: Binder, env: Env, at: Context, key: Value, depth: int) -> Env:
        bounds = expr.bounds
        parts = (key,) if len(bounds) == 1 else key
        if type(parts) is not tuple or len(parts) != len(bounds):
            raise wrong_kind(f"a tuple of {len(bounds)} arguments", key)
        inner: Env = {**env, DEPTH: depth}
        for bound, part in zip(bounds, parts, strict=True):
            assert bound.domain
            if not self.contains(bound.domain, env, at, part):
                message = f"{brief(part)} is not in {bound.domain.span.text}, the function's domain"
                raise Undefined("outside-domain", message)
            inner = bind(bound, part, inner)
        return inner

    def domain(self, expr: Expr, env: Env, at: Context) -> Value:
        if self._names.is_pointwise(expr, env):
            head, head_env, head_at = self._names.peel(expr, env, at)
            head, head_env, _ = self._names.unfold(head, head_env, head_at) or (head, head_env, at)
            if isinstance(head, Binder) and is_function(head):
                parts = [
                    any_set(self._eval.value(bound.domain, head_env, head_at))
                    for bound in head.bounds
                    if bound.domain
                ]
                return parts[0] if len(parts) == 1 else sets.settle(sets.describe_product(*parts))
        return sets.domain(any_function(self._eval.value(expr, env, at)))
