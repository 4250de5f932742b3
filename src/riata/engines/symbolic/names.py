"""Arguments and definitions that mean the same are one object, and so are encoded once.

In `\\A p \\in Procs, m \\in msgs : LET vote == m.vote IN Valid(vote.block) /\\ ...`, each `m` then
has one `vote` and one `Valid(vote.block)`, whatever `p` is.
"""

from __future__ import annotations

from collections.abc import Hashable

from riata.core.ir import Analysis, Call, Expr, Let, Local, children
from riata.engines.symbolic.choices import is_choice
from riata.semantics.evaluate.names import Closure, Names
from riata.semantics.evaluate.scope import Context, Env, Thunk


class SharedNames(Names):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._thunks: dict[Hashable, Thunk] = {}
        self._free: dict[Expr, tuple[Local, ...] | None] = {}
        """`None` for an expression that makes new choices each time, as `Gen` does."""
        self._without_choice: set[Expr] = set()

    def forget(self) -> None:
        self._thunks.clear()

    def shared(self, expr: Expr, env: Env) -> Thunk:
        """The same thunk wherever the locals that the expression mentions are the same."""
        if expr not in self._free:
            self._free[expr] = None if self._chooses(expr) else tuple(self._analysis[expr].free)
        if (free := self._free[expr]) is None:
            return Thunk(expr, env)
        key = (expr, *[env[local] for local in free])
        thunk = self._thunks.get(key)
        if thunk is None:
            thunk = self._thunks[key] = Thunk(expr, env)
        return thunk

    def _chooses(self, root: Expr) -> bool:
        seen, pending = set(), [root]
        while pending:
            if (expr := pending.pop()) not in seen and expr not in self._without_choice:
                if is_choice(expr):
                    return True
                seen.add(expr)
                pending += children(expr)
                if type(expr) is Call:
                    pending.append(expr.definition.body)
        self._without_choice |= seen
        return False

    def unfold(self, expr: Expr, env: Env, at: Context) -> Closure | None:
        if type(expr) is not Let:
            return super().unfold(expr, env, at)
        inner = dict(env)
        for definition in expr.definitions:
            if not definition.params:
                inner[definition] = self.shared(definition.body, inner)
        return expr.body, inner, at

    def enter(self, call: Call, env: Env) -> Env:
        inner = super().enter(call, env)
        for param, arg in zip(call.definition.params, call.args, strict=True):
            if type(bound := inner[param]) is Thunk and bound.expr is arg:
                inner[param] = self.shared(arg, bound.env)
        return inner
