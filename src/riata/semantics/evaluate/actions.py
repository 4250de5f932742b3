"""Find the next states that satisfy an action.

`Init`, `Next`, `ENABLED` and `\\cdot` all ask this. As in TLC, conjuncts are taken from left to
right, and the first `x' = e`, `x' \\in S`, `x' \\subseteq S` or `UNCHANGED x` gives `x'` its value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from riata.core.diagnostics import Diagnostic
from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Enabled,
    Expr,
    Level,
    Mapped,
    Op,
    Record,
    Var,
    Variable,
)
from riata.core.ir.assigning import MAX_GUESSES, guesses, pattern_parts
from riata.core.ir.shapes import is_function
from riata.core.values import FALSE, TRUE, Function, Undefined, Value, boolean
from riata.semantics.evaluate.errors import EvaluationError, Unassigned
from riata.semantics.evaluate.known_step import KnownStep
from riata.semantics.evaluate.names import Closure
from riata.semantics.evaluate.scope import Context, Env, PartialState, deeper
from riata.semantics.library import sets
from riata.semantics.library.operands import comparable

if TYPE_CHECKING:
    from riata.semantics.evaluate.expressions import Expressions

Then = Callable[[PartialState], bool]
"""Takes each solution, and returns true to end the search."""

_ASSIGNS_FROM = {False: Level.ACTION, True: Level.STATE}
"""The least level of an expression that gives a variable its value, by whether it is primed."""


class Actions:
    def __init__(self, expressions: Expressions) -> None:
        self._eval = expressions
        self._names = expressions.names
        self.steps = 0
        """How many successors have been found."""
        self.taken: set[Expr] = set()
        """The arms that were chosen, and the disjuncts that were true or led to a successor."""
        self.known: KnownStep | None = None
        self._frames: dict[Expr, tuple[int, ...] | None] = {}

    def solve(self, expr: Expr, env: Env, at: Context, then: Then) -> bool:
        """Pass `then` each extension of `at.next` that makes `expr` true."""
        if self._eval.cancel_token.signalled:
            self._eval.cancel_token.check()
        try:
            if self._may_assign(expr, env, at):
                if type(expr) is Op and expr.operator.name != "'":
                    stopped = self._solve_operator(expr, env, at, then)
                else:
                    stopped = self._solve_by_form(expr, env, at, then)
                if stopped is not None:
                    return stopped
            return self._eval.test(expr, env, at) and then(at.next)
        except Undefined as problem:
            raise self._eval.locate(problem, expr, env) from None

    def _may_assign(self, expr: Expr, env: Env, at: Context) -> bool:
        least = _ASSIGNS_FROM[at.primed]
        return self._eval.analysis[expr].level >= least or self._names.level(expr, env) >= least

    def _solve_by_form(self, expr: Expr, env: Env, at: Context, then: Then) -> bool | None:
        if inner := self._names.unfold(expr, env, at):
            return self.solve(inner[0], inner[1], inner[2], then)
        match expr:
            case Var() | Mapped():
                opened = self._opened(expr, env, at)
                return self._match(opened, TRUE, then) if opened else None
            case Binder(kind=Binds.EXISTS):
                for bound in self._eval.bindings(expr, env, at, self.known):
                    if self.solve(expr.body, bound, at, then):
                        return True
                return False
            case Binder(kind=Binds.FORALL):
                parts = [(expr.body, bound) for bound in self._eval.bindings(expr, env, at)]
                return self.conjoin(parts, 0, at, then)
        return None

    def _solve_operator(self, expr: Op, env: Env, at: Context, then: Then) -> bool | None:
        args, evaluator = expr.args, self._eval
        match expr.operator.name:
            case "/\\":
                return self.conjoin([(arg, env) for arg in args], 0, at, then)
            case "\\/":
                for arg in args:
                    before = self.steps
                    if self.solve(arg, env, at, then):
                        return True
                    if self.steps != before:
                        self.taken.add(arg)
                return False
            case "IF" | "CASE":
                return self.solve(evaluator.branch(expr, env, at)[0], env, at, then)
            case "=>":
                if evaluator.test(args[0], env, at):
                    return self.solve(args[1], env, at, then)
                return then(at.next)
            case "~" if opened := self._opened(args[0], env, at):
                return self._match(opened, FALSE, then)
            case "=" if opened := self._opened(args[0], env, at):
                return self._match(opened, evaluator.value(args[1], env, at), then)
            case "=" if opened := self._opened(args[1], env, at):
                return self._match(opened, evaluator.value(args[0], env, at), then)
            case "<=>" if opened := self._opened(args[0], env, at):
                value = boolean(evaluator.test(args[1], env, at))
                return self._match(opened, value, then)
            case "\\in" if opened := self._opened(args[0], env, at):
                values = evaluator.described.elements(args[1], env, at)
                return self._match_any(opened, values, then)
            case "\\subseteq" if opened := self._opened(args[0], env, at):
                subsets = sets.describe_subsets(evaluator.value(args[1], env, at))
                return self._match_any(opened, sets.elements(subsets), then)
            case "f[x]":
                function, home, there = self._names.peel(args[0], env, at)
                if type(function) is Binder and is_function(function):
                    key = evaluator.value(args[1], env, at)
                    bound = evaluator.described.bind_key(function, home, there, key, deeper(env))
                    return self.solve(function.body, bound, there, then)
            case "UNCHANGED":
                return self._keep(args[0], env, at, then)
            case "[A]_v":
                return self.solve(args[0], env, at, then) or self._keep(args[1], env, at, then)
            case "<<A>>_v":

                def if_changed(next: PartialState) -> bool:
                    return not evaluator.unchanged(args[1], env, at.with_next(next)) and then(next)

                return self.solve(args[0], env, at, if_changed)
            case "\\cdot":
                return self._compose(expr, env, at, then)
        return None

    def conjoin(
        self, parts: Sequence[tuple[Expr, Env]], done: int, at: Context, then: Then
    ) -> bool:
        while done < len(parts):
            expr, env = parts[done]
            done += 1
            if self._may_assign(expr, env, at):
                return self.solve(
                    expr,
                    env,
                    at,
                    lambda next: self.conjoin(parts, done, at.with_next(next), then),  # noqa: B023
                )
            if not self._eval.test(expr, env, at):
                return False
        return then(at.next)

    # Assignment. A pattern is a primed variable, or a tuple or record of patterns and values.

    def _opened(self, expr: Expr, env: Env, at: Context) -> Closure | None:
        """What `expr` stands for, if that is a pattern with a variable that has no value yet."""
        if type(expr) is Op and expr.operator.name == "'" and type(var := expr.args[0]) is Var:
            return (var, env, at.prime()) if at.next[var.variable.index] is None else None
        if not self._may_assign(expr, env, at):
            return None
        expr, env, at = found = self._names.peel(expr, env, at)
        if type(expr) is Var or type(expr) is Mapped:
            return found if at.primed and at.next[expr.variable.index] is None else None
        for part in pattern_parts(expr):
            if self._opened(part, env, at):
                return found
        return None

    def _match(self, opened: Closure, value: Value, then: Then) -> bool:
        next = self._assign(opened, comparable(value))
        return next is not None and then(next)

    def _match_any(self, opened: Closure, values: Iterable[Value], then: Then) -> bool:
        for value in values:
            if self._eval.cancel_token.signalled:
                self._eval.cancel_token.check()
            if self._match(opened, value, then):
                return True
        return False

    def _unify(self, pattern: Expr, env: Env, at: Context, value: Value) -> PartialState | None:
        if not (opened := self._opened(pattern, env, at)):
            return at.next if comparable(self._eval.value(pattern, env, at)) == value else None
        return self._assign(opened, value)

    def _assign(self, opened: Closure, value: Value) -> PartialState | None:
        pattern, env, at = opened
        if type(pattern) is Var or type(pattern) is Mapped:
            next = list(at.next)
            next[pattern.variable.index] = value
            return tuple(next)
        parts = pattern_parts(pattern)
        if isinstance(pattern, Record):
            if type(value) is not Function or value.mapping.keys() != set(pattern.names):
                return None
            value = tuple(value[name] for name in pattern.names)
        if type(value) is not tuple or len(value) != len(parts):
            return None
        for part, item in zip(parts, value, strict=True):
            unified = self._unify(part, env, at, item)
            if unified is None:
                return None
            at = at.with_next(unified)
        return at.next

    def _keep(self, expr: Expr, env: Env, at: Context, then: Then) -> bool:
        if expr not in self._frames:
            self._frames[expr] = self._frame(expr)
        frame = None if at.primed else self._frames[expr]
        if frame is not None and None not in (values := [at.state[index] for index in frame]):
            kept = list(at.next)
            for index, value in zip(frame, values, strict=True):
                if kept[index] is not None and kept[index] != value:
                    return False
                kept[index] = value
            return then(tuple(kept))
        next = self._unify(expr, env, at.prime(), comparable(self._eval.value(expr, env, at)))
        return next is not None and then(next)

    def _frame(self, expr: Expr) -> tuple[int, ...] | None:
        """The indices of the variables, if `expr` is nothing but them, in tuples and by names."""
        if type(expr) is Var:
            return (expr.variable.index,)
        if type(expr) is Call and not expr.args:
            is_recursive = self._eval.analysis.is_recursive(expr.definition)
            return None if is_recursive else self._frame(expr.definition.body)
        if type(expr) is not Op or expr.operator.name != "<<,>>":
            return None
        frame: tuple[int, ...] = ()
        for part in expr.args:
            if (indices := self._frame(part)) is None:
                return None
            frame += indices
        return frame

    def _compose(self, expr: Op, env: Env, at: Context, then: Then) -> bool:
        def second(middle: PartialState) -> bool:
            return self.solve(expr.args[1], env, replace(at, state=middle), then)

        return self.solve(expr.args[0], env, at.with_next((None,) * len(at.next)), second)

    def composes(self, expr: Op, env: Env, at: Context) -> bool:
        return self._compose(expr, env, at, lambda next: True)

    # ENABLED

    def enabled(self, expr: Enabled, env: Env, at: Context) -> bool:
        state = at.next if at.primed else at.state
        start = Context(state, (None,) * len(state), at.level + at.primed, False, expr.unknowns)
        try:
            return self.solve(expr.action, env, start, lambda next: True)
        except Unassigned as unassigned:
            if self._guess(expr, env, start, unassigned.variable, [MAX_GUESSES]):
                return True
            name = unassigned.variable.name
            raise EvaluationError(
                Diagnostic(
                    "undecided-enabled",
                    f"cannot decide this ENABLED: the action does not say what `{name}'` may be",
                    expr.span,
                    (f"it is read at {unassigned.diagnostic.span}",),
                    unassigned.diagnostic.help,
                )
            ) from None

    def _guess(
        self, expr: Enabled, env: Env, at: Context, variable: Variable, budget: list[int]
    ) -> bool:
        """Look for a witness. Finding one proves `ENABLED`; finding none proves nothing."""
        now = at.state[variable.index]
        near = [] if now is None else [now, now + 1, now - 1] if type(now) is int else [now]
        if at.next[variable.index] is not None:
            return False
        for value in (*near, *guesses(expr.action)):
            if budget[0] == 0:
                break
            budget[0] -= 1
            attempt = at.assign(variable, value)
            try:
                if self.solve(expr.action, env, attempt, lambda next: True):
                    return True
            except Unassigned as another:
                if self._guess(expr, env, attempt, another.variable, budget):
                    return True
            except (EvaluationError, Undefined):
                continue  # A guess of the wrong kind.
        return False
