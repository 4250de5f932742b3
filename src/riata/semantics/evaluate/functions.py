"""`EXCEPT`, and the way into a function that has no table.

`[r EXCEPT !.f[3] = 0].f[7]` has a value though `r.f` is a function on `Nat`. Evaluating `r` then
raises `NoTable`, and the application starts again, this time following its keys through the
expression. The compiled engine refuses a spec that might need this.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from typing import TYPE_CHECKING

from riata.core.diagnostics import Diagnostic, Span
from riata.core.ir import Binder, Except, Expr, Literal, Op, Record
from riata.core.ir.shapes import is_function
from riata.core.values import TRUE, ModelValue, Value, brief
from riata.semantics.evaluate.errors import NoTable
from riata.semantics.evaluate.scope import Context, Env, Thunk, deeper
from riata.semantics.library import OPERATORS, language, sets
from riata.semantics.library.operands import any_function

if TYPE_CHECKING:
    from riata.semantics.evaluate.expressions import Expressions

_MOST_RETRIES = 8
"""Each application around a failed one tries again, which doubles the work."""

_Keys = tuple[Value, ...]


class Wanted(Enum):
    """What is asked of the part at the end of the keys. Its value marks a remembered answer."""

    VALUE = ModelValue("#value")
    DOMAIN = ModelValue("#domain")
    PRESENCE = ModelValue("#presence")


class Functions:
    def __init__(self, expressions: Expressions) -> None:
        self._eval = expressions
        self._open: set[tuple[Thunk, _Keys]] = set()

    def updated(self, expr: Except, env: Env, at: Context) -> Value:
        way = [self._eval.value(expr.base, env, at)]
        keys = [self._eval.value(key, env, at) for key in expr.path]
        for key in keys:
            inner = language.lookup(way[-1], key)
            if inner is None:  # TLA+ defines an update outside the domain to change nothing.
                language.check_absent_key(way[-1], key)
                self.warn_of_absent_key(expr.span, way[-1], key)
                return way[0]
            way.append(inner)
        value = self._eval.value(expr.value, {**env, expr.old: way.pop()}, at)
        for outer, key in zip(reversed(way), reversed(keys), strict=True):
            value = language.replace(outer, key, value)
        return value

    def warn_of_absent_key(self, span: Span, of: Value, key: Value) -> None:
        """Note, once for each place, an `EXCEPT` that changes nothing."""
        warnings = self._eval.warnings
        if self._eval.host.replaying or span.source.builtin or span in warnings:
            return
        keys = brief(sets.domain(any_function(of)))
        message = f"this EXCEPT changes nothing: {brief(key)} is not in the domain, which is {keys}"
        advice = "check the spelling; to add a key, write  (key :> value) @@ f"
        warnings[span] = Diagnostic("except-outside-domain", message, span, help=advice)

    @contextmanager
    def computing(self, function: Thunk, question: _Keys) -> Iterator[None]:
        """`question` is a mark of what is wanted, and then the keys."""
        if (function, question) in self._open:
            where = "".join(f"[{brief(key)}]" for key in question[1:])
            raise self._eval.without_table(function.expr, f"its value at {where} needs itself")
        self._open.add((function, question))
        try:
            yield
        finally:
            self._open.remove((function, question))

    def retry(
        self, failure: NoTable, expr: Expr, env: Env, at: Context, keys: _Keys, wanted: Wanted
    ) -> Value:
        if failure.retries == _MOST_RETRIES:
            raise failure
        try:
            return self._reach(expr, env, at, keys, wanted, deeper(env))
        except NoTable as again:
            again.retries = max(again.retries, failure.retries + 1)
            raise again from None

    def _reach(
        self, expr: Expr, env: Env, at: Context, keys: _Keys, wanted: Wanted, depth: int
    ) -> Value:
        value, described = self._eval.value, self._eval.described
        if not keys and wanted is not Wanted.DOMAIN:
            return value(expr, env, at) if wanted is Wanted.VALUE else TRUE
        if thunk := self._eval.names.thunk(expr, env):
            self._eval.refresh(thunk, at)
            points, question = thunk.points, (wanted.value, *keys)
            if question not in points:
                with self.computing(thunk, question):
                    points[question] = self._reach(thunk.expr, thunk.env, at, keys, wanted, depth)
            return points[question]
        if inner := described.inside(expr, env, at):
            return self._reach(inner[0], inner[1], inner[2], keys, wanted, depth)
        if type(expr) is Op and expr.operator.name == "f[x]":
            keys = (value(expr.args[1], env, at), *keys)
            return self._reach(expr.args[0], env, at, keys, wanted, depth)
        if type(expr) is Except:
            return self._reach_updated(expr, env, at, keys, wanted, depth)
        if type(expr) is Binder and is_function(expr):
            if not keys:
                return described.written_domain(expr, env, at)
            bound = described.bind_key(expr, env, at, keys[0], depth)
            return self._reach(expr.body, bound, at, keys[1:], wanted, depth)
        fields = _fields(expr)
        if keys and keys[0] in fields:
            return self._reach(fields[keys[0]], env, at, keys[1:], wanted, depth)
        if fields and not keys:
            return frozenset(fields)
        found = value(expr, env, at)
        for key in keys:
            found = language.apply(found, key)
        return sets.domain(any_function(found)) if wanted is Wanted.DOMAIN else found

    def _reach_updated(
        self, expr: Except, env: Env, at: Context, keys: _Keys, wanted: Wanted, depth: int
    ) -> Value:
        path = tuple([self._eval.value(key, env, at) for key in expr.path])
        shared = min(len(path), len(keys))
        is_above = len(keys) < len(path)
        if keys[:shared] != path[:shared] or (is_above and wanted is not Wanted.VALUE):
            return self._reach(expr.base, env, at, keys, wanted, depth)
        old = expr.base
        for key in path[:shared]:
            old = Op(expr.span, OPERATORS["f[x]"], (old, Literal(expr.span, key)))
        if is_above:
            return self._eval.value(replace(expr, base=old, path=expr.path[shared:]), env, at)
        self._reach(expr.base, env, at, path, Wanted.PRESENCE, depth)
        inner: Env = {**env, expr.old: Thunk(old, env)}
        return self._reach(expr.value, inner, at, keys[shared:], wanted, depth)


def _fields(expr: Expr) -> dict[Value, Expr]:
    """The parts of a record or a tuple that is written out."""
    if type(expr) is Record and not expr.is_set:
        return dict(zip(expr.names, expr.values, strict=True))
    if type(expr) is Op and expr.operator.name == "<<,>>":
        return dict(enumerate(expr.args, 1))
    return {}
