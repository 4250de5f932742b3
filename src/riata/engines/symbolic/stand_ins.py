"""Apalache's reading of a term that TLA+ leaves undefined: it may have any value of its type.

An unknown value costs far more than a known one, and most terms that might be undefined never are.
So a term is first encoded as if it had a value, with a fault for when it has none. Only if the
solver can reach that fault is the formula encoded again, with an unknown in that place.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from riata.core.ir import Expr
from riata.core.values import TRUE, Undefined
from riata.engines.symbolic import functions
from riata.engines.symbolic.choices import Choices
from riata.engines.symbolic.faults import UNDEFINED, Faults, NoValue
from riata.engines.symbolic.merging import choose
from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.terms import Guard, all_of
from riata.semantics.evaluate.scope import Context, Env

if TYPE_CHECKING:
    from riata.engines.symbolic.binders import Sign

_SIZE = 2
"""The most elements of a collection that stands in for an undefined term in an action."""


class StandIns:
    def __init__(
        self, faults: Faults, choices: Choices, is_likely: Callable[[Guard], bool]
    ) -> None:
        self._faults, self._choices, self._is_likely = faults, choices, is_likely
        self._faults_at: dict[tuple[Expr, bool], NoValue] = {}
        self._asked: set[Expr] = set()
        self._needed: set[Expr] = set()
        """The terms that some behaviour may leave without a value."""
        self._applied: dict[tuple[Sym, Sym], tuple[Sym, Guard]] = {}
        self.in_action = False
        """Whether values may flow into a state. Otherwise all ends in a truth value."""

    def need(self, terms: set[Expr]) -> None:
        self._needed |= terms

    def around(
        self,
        rule: Callable[[Expr, Env, Context, Sign], Sym],
        expr: Expr,
        env: Env,
        at: Context,
        sign: Sign,
    ) -> Sym:
        """Apply a rule of the encoder, and deal with whatever it leaves undefined."""
        faults = self._faults
        if expr.span.source.builtin:
            return rule(expr, env, at, sign)
        if None in faults.found:  # That fault is of a term around this one.
            return faults.again(*faults.apart(self.around, rule, expr, env, at, sign))
        try:
            value = rule(expr, env, at, sign)
        except Undefined as problem:
            if problem.code not in UNDEFINED or not self._can_stand_in(expr):
                raise
            faults.take(None)
            self._needed.add(expr)
            self._note(expr, TRUE)
            return self._choices.any_value(expr, _SIZE)
        return self._completed(expr, value) if None in faults.found else value

    def applied(self, expr: Expr, function: Sym, key: Sym) -> Sym:
        """`f[x]`, which has one value for the same `f` and `x`, even outside the domain."""
        if expr not in self._needed or not self._can_stand_in(expr):
            return functions.apply(self._faults, function, key)
        if (function, key) not in self._applied:
            value, found = self._faults.apart(functions.apply, self._faults, function, key)
            if not found:
                return value
            unknown = self._choices.any_value(expr, _SIZE)
            self._applied[function, key] = choose(found[None], unknown, value), found[None]
        value, undefined = self._applied[function, key]
        self._note(expr, undefined)
        return value

    def _note(self, expr: Expr, undefined: Guard) -> None:
        key = expr, expr in self._needed
        if key not in self._faults_at:
            self._faults_at[key] = NoValue(*key)
        self._faults.add({self._faults_at[key]: undefined})

    def _completed(self, expr: Expr, value: Sym) -> Sym:
        if expr not in self._asked and expr not in self._needed:
            self._asked.add(expr)  # To know at once may save encoding the formula again.
            if self._is_likely(all_of([*self._faults.path, self._faults.found[None]])):
                self._needed.add(expr)
        if expr not in self._needed:
            self._note(expr, self._faults.take(None))
        elif self._can_stand_in(expr):
            undefined: Guard = self._faults.take(None)
            self._note(expr, undefined)
            return choose(undefined, self._choices.any_value(expr, _SIZE), value)
        return value

    def _can_stand_in(self, expr: Expr) -> bool:
        """If not, the term around it is undefined too.

        An unknown collection has a bound on its size, and so does not stand for every value. That
        is why, outside actions, the nearest number, string or truth value becomes unknown.
        """
        from riata.frontend.types import Kind

        barred = {Kind.VARIABLE, Kind.OPERATOR, Kind.REAL}
        if not self.in_action:
            barred |= {Kind.SET, Kind.SEQ, Kind.FUNCTION}
        pending = [self._choices.type_of(expr)]
        while pending:
            part = pending.pop()
            if part.kind in barred or (part.kind is Kind.VARIANT and not part.args):
                return False
            pending += part.args
        return True
