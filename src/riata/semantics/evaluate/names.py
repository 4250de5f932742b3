"""Look through names, to the expression that each stands for."""

from __future__ import annotations

from typing import TypeAlias

from riata.core.ir import (
    Analysis,
    Call,
    Definition,
    Expr,
    Lambda,
    Let,
    Level,
    Literal,
    Local,
    Mapped,
    Op,
    Ref,
    Var,
)
from riata.core.ir.shapes import Shapes
from riata.core.values import Value
from riata.semantics.evaluate.scope import DEPTH, Context, Env, Thunk, deeper

Closure: TypeAlias = "tuple[Expr, Env, Context]"


class Names:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._globals: dict[Definition, Thunk] = {}
        self.shapes = Shapes(analysis)

    def thunk(self, expr: Expr, env: Env) -> Thunk | None:
        """What remembers the value of `expr`, if it is a name without arguments."""
        if type(expr) is Ref and not expr.args:
            bound = env[expr.local]
        elif type(expr) is Call and not expr.args:
            definition = expr.definition
            if definition in env:
                bound = env[definition]
            elif definition in self._globals:
                return self._globals[definition]
            else:
                return self._global(definition)
        else:
            return None
        return bound if type(bound) is Thunk else None

    def _global(self, definition: Definition) -> Thunk:
        thunk, facts = Thunk(definition.body, {}), self._analysis[definition.body]
        if facts.level is Level.CONSTANT or not facts.effect:  # Else each use draws afresh.
            self._globals[definition] = thunk
        return thunk

    def unfold(self, expr: Expr, env: Env, at: Context) -> Closure | None:
        """One step into a name, a `LET` or a prime. `None` for anything else."""
        if type(expr) is Op:  # The commonest cases come first.
            return (expr.args[0], env, at.prime()) if expr.operator.name == "'" else None
        if type(expr) is Var:
            return None
        if thunk := self.thunk(expr, env):
            return thunk.expr, thunk.env, at
        if type(expr) is Call:
            return expr.definition.body, self.enter(expr, env), at
        if type(expr) is Ref and expr.args:
            body, inner = self.operator(env[expr.local])
            for param, arg in zip(body.params, expr.args, strict=True):
                inner[param] = _argument(arg, env)
            return body.body, inner, at
        if type(expr) is Let:
            inner = dict(env)
            for definition in expr.definitions:
                if not definition.params:
                    inner[definition] = Thunk(definition.body, inner)
            return expr.body, inner, at
        if type(expr) is Mapped and not (at.primed and expr.variable in at.unknowns):
            return expr.expr, env, at
        return None

    def peel(self, expr: Expr, env: Env, at: Context) -> Closure:
        """Unfold as far as that goes without entering a recursive operator."""
        while not (type(expr) is Call and self._analysis.is_recursive(expr.definition)):
            inner = self.unfold(expr, env, at)
            if inner is None:
                break
            expr, env, at = inner
        return expr, env, at

    def enter(self, call: Call, env: Env) -> Env:
        """The environment of the body of a call."""
        definition = call.definition
        # The caller is within the scope of a nested definition, so has all that it may mention.
        inner: Env = dict(env) if definition.nested else {DEPTH: env.get(DEPTH, 0)}
        if self._analysis.is_recursive(definition):
            inner[DEPTH] = deeper(env)
        for param, arg in zip(definition.params, call.args, strict=True):
            inner[param] = _argument(arg, env)
        return inner

    def operator(self, bound: Value | Thunk) -> tuple[Lambda, Env]:
        """An operator argument, and a fresh copy of its environment."""
        assert isinstance(bound, Thunk)
        if isinstance(bound.expr, Ref):
            return self.operator(bound.env[bound.expr.local])
        assert isinstance(bound.expr, Lambda)
        return bound.expr, dict(bound.env)

    def level(self, expr: Expr, env: Env) -> Level:
        """An upper bound on the level of `expr`, given what its locals stand for."""
        facts = self._analysis[expr]
        level = facts.level
        for local in facts.free:
            bound = env[local]
            if type(bound) is Thunk:
                own = self.level_of(bound)
                primed = local in facts.primed or self._analysis.primes_parameter(bound.expr)
                if primed and (own or local.arity):
                    own = Level.ACTION
                level = max(level, own)
        return level

    def level_of(self, thunk: Thunk) -> Level:
        if thunk.level is None:
            thunk.level = self.level(thunk.expr, thunk.env)
        return thunk.level

    def is_lazy(self, expr: Expr, env: Env) -> bool:
        return self.shapes.is_lazy(expr, lambda local: self._stands_for_lazy(local, env))

    def is_pointwise(self, expr: Expr, env: Env) -> bool:
        if type(expr) is Var:  # The commonest function of all.
            return False
        return self.shapes.is_pointwise(expr, lambda local: self._stands_for_lazy(local, env))

    def _stands_for_lazy(self, local: Local, env: Env) -> bool:
        bound = env[local]
        if type(bound) is not Thunk:
            return False
        if bound.lazy is None:
            bound.lazy = self.is_lazy(bound.expr, bound.env)
        return bound.lazy


def _argument(arg: Expr, env: Env) -> Value | Thunk:
    if type(arg) is Literal:
        return arg.value
    if type(arg) is Ref and not arg.args:
        return env[arg.local]
    return Thunk(arg, env)
