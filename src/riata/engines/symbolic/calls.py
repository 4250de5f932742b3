"""Names: each is encoded once for each state, and recursion is unrolled as far as it can go."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from riata.core.diagnostics import RiataError, Span
from riata.core.ir import Call, Expr, Level, Ref
from riata.engines.symbolic.binders import Sign
from riata.engines.symbolic.faults import Found, cannot
from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.terms import Guard
from riata.semantics.evaluate.scope import Context, Env, Thunk, too_deep

if TYPE_CHECKING:
    from riata.engines.symbolic.encoder import Encoder

Rule = Callable[[Any, Env, Context, Sign], Sym]

MAX_UNROLLING = 100
"""How deeply recursive calls may nest when the solver's variables decide whether they are made."""
_UNASKED = 2
"""So many are unrolled before the solver is asked whether they can be reached."""
_SUSPICIOUS = 16
"""At this depth it is asked in any case: the calls may have passed the one that ends them."""


class _Known(NamedTuple):
    value: Sym
    found: Found
    at: Context
    """Keeps alive what the key has the `id` of."""
    path: list[Guard]
    """The guards that it assumed, if it left out a call that they rule out."""


class Calls:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._names, self._faults = encoder.names, encoder.faults
        self._constants: dict[Hashable, _Known] = {}
        self._known: dict[Hashable, _Known] = {}
        self._forcing: set[Hashable] = set()
        self._guards = self._unrolled = self._pruned = self._depth = 0

    def forget(self, constants: bool = False) -> None:
        """Drop what was computed for the states so far, and perhaps for constants too."""
        self._known.clear()
        self._names.forget()
        if constants:
            self._constants.clear()

    def reference(self, expr: Ref, env: Env, at: Context, sign: Sign) -> Sym:
        bound = env[expr.local]
        if type(bound) is not Thunk:
            return bound
        return self.unfolded(expr, env, at, sign) if expr.args else self._force(bound, at, sign)

    def unfolded(self, expr: Expr, env: Env, at: Context, sign: Sign) -> Sym:
        inner = self._names.unfold(expr, env, at)
        assert inner
        return self._encoder.loose(inner[0], inner[1], inner[2], sign)

    def call(self, expr: Call, env: Env, at: Context, sign: Sign) -> Sym:
        encoder, definition = self._encoder, expr.definition
        if encoder.cancel_token.signalled:
            encoder.cancel_token.check()
        if thunk := self._names.thunk(expr, env):
            return self._force(thunk, at, sign, is_global=definition not in env)
        if definition.span.source.builtin:
            return self._library(expr, env, at, sign)
        if not encoder.analysis.is_recursive(definition):
            body = self._names.shared(definition.body, self._names.enter(expr, env))
            return self._force(body, at, sign, is_global=True)
        with self.recursion(expr.span):
            return encoder.loose(definition.body, self._names.enter(expr, env), at, sign)

    def once(self, rule: Rule, expr: Expr, env: Env, at: Context, sign: Sign) -> Sym:
        """Apply a rule, unless it has been applied with the same values of the locals in `expr`."""
        return self._force(self._names.shared(expr, env), at, sign, True, rule)

    def _library(self, expr: Call, env: Env, at: Context, sign: Sign) -> Sym:
        encoder, name = self._encoder, expr.definition.span.text
        if name == "Gen":
            value = encoder.choices.generate(expr, encoder.value(expr.args[0], env, at))
            return encoder.choices.draw(expr, value, at)
        if name == "Guess":
            return encoder.choices.guess(
                self._faults, expr, encoder.loose(expr.args[0], env, at), at
            )
        value, found = self._faults.apart(self.unfolded, expr, env, at, sign)
        for refusal in filter(None, found):
            refusal.at(expr.span)
        return self._faults.again(value, found)

    def _force(
        self,
        thunk: Thunk,
        at: Context,
        sign: Sign,
        is_global: bool = False,
        rule: Rule | None = None,
    ) -> Sym:
        encoder, faults, level = self._encoder, self._faults, self._names.level_of(thunk)
        key: tuple[Hashable, ...] = (thunk, sign, rule)
        if level is Level.STATE:
            key += (id(at.next if at.primed else at.state), at.primed, at.unknowns)
        elif level is not Level.CONSTANT:
            key += (id(at.state), id(at.next), at.unknowns)
        elif thunk.env:  # The ranges in it are written down for each step, for the replay.
            key += (at.level + at.primed,)
        known = self._known.get(key) or self._constants.get(key)
        if known and (not known.path or known.path == faults.path[: len(known.path)]):
            return faults.again(known.value, known.found)
        if key in self._forcing:
            raise too_deep()
        pruned, mark = self._pruned, encoder.choices.made
        self._forcing.add(key)
        try:
            value, found = faults.apart(rule or encoder.loose, thunk.expr, thunk.env, at, sign)
        finally:
            self._forcing.remove(key)
        known = _Known(value, found, at, list(faults.path) if self._pruned > pruned else [])
        # Each use of a definition makes choices of its own, and so does each use of a formula.
        if encoder.choices.made == mark or not (is_global or sign):
            lasts = is_global and level is Level.CONSTANT and not (known.path or thunk.env or rule)
            (self._constants if lasts else self._known)[key] = known
        return faults.again(value, found)

    @contextmanager
    def recursion(self, span: Span) -> Iterator[None]:
        """Enter a recursive call, unless the guards on the way to it cannot all hold."""
        path, before = self._faults.path, (self._guards, self._unrolled)
        unrolled = self._unrolled + (len(path) > self._guards)
        if unrolled > max(self._unrolled, _UNASKED) or (path and self._depth == _SUSPICIOUS):
            refusal = cannot(f"unroll this recursion, which may go more than {MAX_UNROLLING} deep")
            if not self._faults.can_reach():
                self._pruned += 1
                raise refusal.at(span)  # Under guards that never hold, so it is never reported.
            if unrolled > MAX_UNROLLING:
                raise RiataError(refusal.at(span).diagnostic)
        self._guards, self._unrolled = len(path), unrolled
        self._depth += 1
        try:
            yield
        finally:
            self._guards, self._unrolled = before
            self._depth -= 1
