"""Use a set or a function through its description, without building it.

`riata.core.ir.shapes` says where this applies.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from riata.core.ir import Binder, Binds, Expr, Level, Literal, Op, Record
from riata.core.ir.infinite import rows_need_themselves
from riata.core.ir.shapes import is_description, is_function, powerset_base
from riata.core.values import Undefined, Value, brief, entries
from riata.semantics.evaluate.errors import NoTable
from riata.semantics.evaluate.folding import Folding
from riata.semantics.evaluate.functions import Wanted
from riata.semantics.evaluate.names import Closure
from riata.semantics.evaluate.scope import DEPTH, Context, Env, Thunk, bind, deeper
from riata.semantics.library import language, sets
from riata.semantics.library.operands import any_function, any_set, comparable, integer, wrong_kind
from riata.semantics.library.sets import Answer

if TYPE_CHECKING:
    from riata.semantics.evaluate.expressions import Expressions

_WORTH_KEEPING = 10_000
"""A constant set of at most this many elements is listed once, and then reused."""


class Described:
    def __init__(self, expressions: Expressions) -> None:
        self._eval = expressions
        self._names = expressions.names
        self._fold = Folding(expressions.analysis)

    def inside(self, expr: Expr, env: Env, at: Context) -> Closure | None:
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

    def unlisted(self, expr: Expr, env: Env, at: Context) -> Value:
        """A set to count or to draw from. The sets that its fields range over are not listed."""
        if not self._names.is_lazy(expr, env) or self._fold(expr) is not None:
            return self._eval.value(expr, env, at)
        head, inner, there = self._names.peel(expr, env, at)
        if type(head) is Record and head.is_set:
            ranges = [self.unlisted(value, inner, there) for value in head.values]
            return sets.describe_fields(head.names, ranges)
        if type(head) is Op and head.operator.name == "\\X":
            return sets.describe_product(*[self.unlisted(arg, inner, there) for arg in head.args])
        if type(head) is Op and head.operator.name == "[S -> T]":
            keys = self._eval.value(head.args[0], inner, there)
            return sets.describe_functions(keys, self.unlisted(head.args[1], inner, there))
        if is_description(head):
            return self.description(head, inner, there)
        return self._eval.value(expr, env, at)

    def listed(self, expr: Expr, env: Env, at: Context) -> Value:
        return sets.settle(self.description(expr, env, at), self._eval.cancel_token.check_listing)

    def elements(self, expr: Expr, env: Env, at: Context) -> Iterable[Value]:
        return sets.elements(self.description(expr, env, at))

    def sifted(self, expr: Op, side: int, env: Env, at: Context) -> Value:
        """A `\\cap` or a `\\`, by listing one operand and testing its elements in the other."""
        wanted, other, kept = expr.operator.name == "\\cap", expr.args[1 - side], []
        for element in self.elements(expr.args[side], env, at):
            if sets.decided(self.admits(other, env, at, element)) is wanted:
                kept.append(element)
        return frozenset(kept)

    def includes(self, whole: Expr, part: Expr, env: Env, at: Context) -> Answer:
        """`SUBSET A` lies in `SUBSET B` exactly if `A` lies in `B`."""
        subset, superset = (part, env, at), (whole, env, at)
        while (inner := self._base(*subset)) and (outer := self._base(*superset)):
            subset, superset = inner, outer
        return self._admits_all(*superset, self.elements(*subset))

    def _base(self, expr: Expr, env: Env, at: Context) -> Closure | None:
        if not self._names.is_lazy(expr, env) or self._fold(expr) is not None:
            return None
        head, env, at = self._names.peel(expr, env, at)
        base = powerset_base(head)
        return (base, env, at) if base else None

    def _admits_all(self, expr: Expr, env: Env, at: Context, values: Iterable[Value]) -> Answer:
        whole = None
        lazy = self._names.is_lazy(expr, env)
        answer: Answer = True
        for value in values:
            if lazy:
                found = self.admits(expr, env, at, value)
            else:
                whole = self._eval.value(expr, env, at) if whole is None else whole
                found = sets.admits(whole, value)
            if found is False:
                return False
            answer = sets.both(answer, found)
        return answer

    def contains(self, expr: Expr, env: Env, at: Context, element: Value) -> bool:
        """Whether the set is known to have the element."""
        return self.admits(expr, env, at, element) is True

    def admits(self, expr: Expr, env: Env, at: Context, element: Value) -> Answer:
        try:
            if self._names.is_lazy(expr, env):
                if type(known := self._fold(expr)) is frozenset:
                    return sets.admits(known, element)
                if inner := self.inside(expr, env, at):
                    return self.admits(inner[0], inner[1], inner[2], element)
                found = self._admits_by_form(expr, env, at, element)
                if found is not None:
                    return found
            return sets.admits(self._eval.value(expr, env, at), element)
        except Undefined as problem:
            raise self._eval.locate(problem, expr, env) from None

    def _admits_by_form(self, expr: Expr, env: Env, at: Context, x: Value) -> Answer | None:
        match expr:
            case Record():
                return self._admits_fields(frozenset(expr.names), expr.values, env, at, x)
            case Binder(kind=Binds.FILTER, bounds=[bound]) if bound.domain:
                if (found := self.admits(bound.domain, env, at, x)) is not True:
                    return found
                return self._eval.test(expr.body, bind(bound, x, env), at)
            case Op():
                return self._admits_by_operator(expr, env, at, x)
        return None

    def _admits_by_operator(self, expr: Op, env: Env, at: Context, x: Value) -> Answer | None:
        args, value = expr.args, self._eval.value
        match name := expr.operator.name:
            case "..":
                low = integer(value(args[0], env, at))
                return sets.in_range(x, low, integer(value(args[1], env, at)))
            case "{,}":
                for arg in args:
                    if found := sets.admits(frozenset([comparable(value(arg, env, at))]), x):
                        return found
                return False
            case "\\cup":
                found = self.admits(args[0], env, at, x)
                return found is True or sets.either(found, self.admits(args[1], env, at, x))
            case "\\cap":
                found = self.admits(args[0], env, at, x)
                return found and sets.both(found, self.admits(args[1], env, at, x))
            case "\\":
                found = self.admits(args[0], env, at, x)
                return sets.without(self.admits(args[1], env, at, x)) if found is True else found
            case "SUBSET" | "kSubset":
                size = integer(value(args[0], env, at)) if name == "kSubset" else None
                if (found := sets.is_subset(x, size)) is not True:
                    return found
                return self._admits_all(args[-1], env, at, sets.elements(x))
            case "\\X":
                return self._admits_fields(frozenset(range(1, len(args) + 1)), args, env, at, x)
            case "Seq" | "[S -> T]":
                keys = None if name == "Seq" else any_set(value(args[0], env, at))
                if (found := sets.is_function_on(x, keys)) is not True:
                    return found
                items = [item for _, item in entries(any_function(x))]
                return self._admits_all(args[-1], env, at, items)
            case "UNION":
                return self._union_admits(args[0], env, at, x)
        return None

    def _admits_fields(
        self, keys: Value, ranges: Iterable[Expr], env: Env, at: Context, x: Value
    ) -> Answer:
        if (answer := sets.is_function_on(x, keys)) is not True:
            return answer
        for expr, (_, value) in zip(ranges, entries(any_function(x)), strict=True):
            if (answer := sets.both(answer, self.admits(expr, env, at, value))) is False:
                break
        return answer

    def _union_admits(self, family: Expr, env: Env, at: Context, x: Value) -> Answer:
        members: Iterable[tuple[Expr, Env]]
        if isinstance(family, Binder):
            members = ((family.body, inner) for inner in self._eval.bindings(family, env, at))
        else:
            assert isinstance(family, Op)
            members = ((member, env) for member in family.args)
        answer: Answer = False
        for member, inner in members:
            if (answer := sets.either(answer, self.admits(member, inner, at, x))) is True:
                break
        return answer

    def apply(self, expr: Expr, env: Env, at: Context, key: Value) -> Value:
        try:
            if not self._names.is_pointwise(expr, env):
                return language.apply(self._eval.value(expr, env, at), key)
            return self._apply_at(expr, env, at, key, deeper(env))
        except NoTable as failure:
            return self._eval.functions.retry(failure, expr, env, at, (key,), Wanted.VALUE)

    def _apply_at(self, expr: Expr, env: Env, at: Context, key: Value, depth: int) -> Value:
        if thunk := self._names.thunk(expr, env):
            self._eval.refresh(thunk, at)
            points = thunk.points
            if key not in points:
                points[key] = self._point_of(thunk, at, key, depth)
            return points[key]
        if isinstance(expr, Binder) and is_function(expr):
            return self._eval.value(expr.body, self.bind_key(expr, env, at, key, depth), at)
        if self._names.is_pointwise(expr, env) and (inner := self.inside(expr, env, at)):
            return self._apply_at(inner[0], inner[1], inner[2], key, depth)
        return language.apply(self._eval.value(expr, env, at), key)

    def _point_of(self, thunk: Thunk, at: Context, key: Value, depth: int) -> Value:
        if not rows_need_themselves(thunk.expr):
            return self._apply_at(thunk.expr, thunk.env, at, key, depth)
        with self._eval.functions.computing(thunk, (Wanted.VALUE.value, key)):
            return self._apply_at(thunk.expr, thunk.env, at, key, depth)

    def bind_key(self, expr: Binder, env: Env, at: Context, key: Value, depth: int) -> Env:
        bounds = expr.bounds
        parts = (key,) if len(bounds) == 1 else key
        if type(parts) is not tuple or len(parts) != len(bounds):
            raise wrong_kind(f"a tuple of {len(bounds)} arguments", key)
        inner: Env = {**env, DEPTH: depth}
        for bound, part in zip(bounds, parts, strict=True):
            assert bound.domain
            if not sets.decided(self.admits(bound.domain, env, at, part)):
                message = f"{brief(part)} is not in {bound.domain.span.text}, the function's domain"
                raise Undefined("outside-domain", message)
            inner = bind(bound, part, inner)
        return inner

    def domain(self, expr: Expr, env: Env, at: Context) -> Value:
        if self._names.is_pointwise(expr, env):
            head, head_env, head_at = self._names.peel(expr, env, at)
            head, head_env, _ = self._names.unfold(head, head_env, head_at) or (head, head_env, at)
            if isinstance(head, Binder) and is_function(head):
                return self.written_domain(head, head_env, head_at)
        try:
            return sets.domain(any_function(self._eval.value(expr, env, at)))
        except NoTable as failure:
            return self._eval.functions.retry(failure, expr, env, at, (), Wanted.DOMAIN)

    def written_domain(self, function: Binder, env: Env, at: Context) -> Value:
        parts = [any_set(self._eval.value(b.domain, env, at)) for b in function.bounds if b.domain]
        return parts[0] if len(parts) == 1 else sets.settle(sets.describe_product(*parts))
