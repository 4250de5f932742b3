"""The plain value that a symbolic one has, for given values of the solver's variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from riata.core.values import FALSE, TRUE, Value, boolean, function
from riata.engines.symbolic.symbols import PLAIN, Partial, Set, Sym, Text, Union
from riata.engines.symbolic.terms import (
    Form,
    Guard,
    Pool,
    SmtTerm,
    all_of,
    equivalent,
    same_number,
    variables_of,
)

_RULES: dict[Form, Callable[..., Value]] = {
    Form.NOT: lambda a: boolean(a is FALSE),
    Form.EQUAL: lambda a, b: boolean(a == b),
    Form.AT_MOST: lambda a, b: boolean(a <= b),
    Form.ADD: lambda a, b: a + b,
    Form.MULTIPLY: lambda a, b: a * b,
    Form.DIVIDE: lambda a, b: (a - a % abs(b)) // b if b else 0,
    Form.REMAINDER: lambda a, b: a % abs(b) if b else 0,
}


class Solution:
    """A variable that the solver did not need is false, or 0."""

    def __init__(self, values: dict[SmtTerm, Any], is_possible: Callable[[Guard], bool]) -> None:
        self._values, self._is_possible = values, is_possible

    def holds(self, guard: Guard) -> bool:
        return self._scalar(guard) is TRUE

    def value(self, of: Sym) -> Value:
        kind = type(of)
        if kind in PLAIN or kind is SmtTerm:
            return self._scalar(of)  # type: ignore[no-any-return]
        if kind is Union:
            held = (option for option, guard in of.guards.items() if self.holds(guard))
            return self.value(next(held, next(iter(of.guards))))
        if kind is Set:
            return frozenset([self.value(e) for e, guard in of.guards.items() if self.holds(guard)])
        if kind is Text:
            pool: Pool = of.pool
            return pool.string_of(self._scalar(of.code), f"_OF_{of.sort}" if of.sort else "")
        keys = [k for k in of.mapping if kind is not Partial or self.holds(of.domain.guards[k])]
        return function({self.value(key): self.value(of.mapping[key]) for key in keys})

    def _scalar(self, term: Any) -> Any:
        if type(term) is not SmtTerm:
            return term
        value = self._values.get(term)
        if value is None:
            value = self._values[term] = self._compute(term)
        return value

    def _compute(self, term: SmtTerm) -> Any:
        form, args = term.form, term.args
        if form is Form.AND or form is Form.OR:
            decisive = boolean(form is Form.OR)
            for arg in args:
                if self._scalar(arg) is decisive:
                    return decisive
            return boolean(form is Form.AND)
        if form is Form.IF:
            return self._scalar(args[1] if self.holds(args[0]) else args[2])
        if form is Form.VARIABLE:
            return FALSE if term.is_boolean else 0
        if form is Form.EXISTS:
            fixed = [
                (equivalent if free.is_boolean else same_number)(free, self._scalar(free))
                for free in variables_of(term)
            ]
            return boolean(self._is_possible(all_of([*fixed, args[0]])))
        return _RULES[form](*[self._scalar(arg) for arg in args])
