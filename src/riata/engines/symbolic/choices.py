"""The values that the solver chooses inside a formula: `Gen`, `Guess`, and witnesses.

They are written down, because the evaluator can replay a counterexample only with them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from riata.core.ir import Call, Expr, Op
from riata.engines.symbolic.comparing import distinct
from riata.engines.symbolic.described import listed, pick
from riata.engines.symbolic.faults import Faults, cannot
from riata.engines.symbolic.symbols import (
    Sym,
    Text,
    function_on,
    guarded_set,
    row,
    set_of,
    table,
    union,
)
from riata.engines.symbolic.terms import Pool, negate, variables_of
from riata.semantics.evaluate.scope import Context

if TYPE_CHECKING:
    from riata.frontend.types import Type

MAX_GENERATED = 100_000
"""The most scalars in the value of one `Gen`."""


def is_choice(expr: Expr, names: tuple[str, ...] = ("Gen", "Guess")) -> bool:
    """Whether it is a use of one of these operators."""
    span = expr.definition.span if isinstance(expr, Call) else None
    return span is not None and span.source.builtin and span.text in names


class Choices:
    def __init__(self, pool: Pool, type_of: Callable[[Expr], Type]) -> None:
        self.pool, self.type_of = pool, cache(type_of)
        self.made = 0
        """Grows with each choice, so that a result that rests on one is not reused."""
        self.tried: dict[tuple[Expr, int], dict[Sym, None]] = {}
        """For the range of a quantifier and the number of states so far, the sets of its values."""
        self.picked: set[Expr] = set()
        """The ranges from which the solver has chosen a witness."""
        self.vast: set[Expr] = set()
        """Those that the evaluator could not go through, even if it had to."""
        self.assignments: dict[Expr, list[Sym]] = {}
        """For `x' \\in S` or `x' \\subseteq S` with such a range, the values of `x'`."""
        self.drawn: list[tuple[Expr, int, Sym]] = []
        """Each use of `Gen` and `Guess`, with the number of states so far and its value."""
        self._budget = 0

    def ranged(self, domain: Expr, tried: Sym, at: Context) -> None:
        self.tried.setdefault((domain, at.level + at.primed), {})[tried] = None

    def assigned(self, assignment: Op, value: Sym) -> None:
        self.assignments.setdefault(assignment, []).append(value)

    def draw(self, call: Call, value: Sym, at: Context) -> Sym:
        self.made += 1
        self.drawn.append((call, at.level + at.primed, value))
        return value

    def guess(self, faults: Faults, call: Call, among: Sym, at: Context) -> Sym:
        mark = self.pool.mark()
        possible, value = pick(faults, self.pool, among)
        if variables_of(possible, mark):
            possible, value = pick(faults, self.pool, listed(faults, among))
        faults.fail_if(negate(possible))
        return self.draw(call, value, at)

    def generate(self, call: Call, size: Sym) -> Sym:
        if type(size) is not int or size < 0:
            raise cannot("encode a Gen whose size is not a constant natural number", None)
        return self.any_value(call, size)

    def any_value(self, expr: Expr, size: int) -> Sym:
        """Of the type of an expression, with at most `size` elements in each collection."""
        self._budget = MAX_GENERATED
        return self._any(self.type_of(expr), size)

    def _one_of(self, values: list[Sym]) -> Sym:
        return union(list(zip(self.pool.one_of(len(values)), values, strict=True)))

    def _any(self, of: Type, size: int) -> Sym:
        self._budget -= 1
        if self._budget < 0:
            raise cannot(
                f"encode a Gen with more than {MAX_GENERATED:,} parts", "give it a smaller size"
            )
        return self._one_of([self._of_kind(of, size), *of.nones])

    def _of_kind(self, of: Type, size: int) -> Sym:
        from riata.frontend.types import Kind

        pool = self.pool
        if of.kind in (Kind.SET, Kind.SEQ, Kind.FUNCTION):
            return self._collection(of, size)
        parts = [self._any(arg, size) for arg in of.args]
        match of.kind:
            case Kind.BOOL | Kind.INT:
                return pool.variable(of.kind is Kind.BOOL)
            case Kind.SORT if of.members:
                return self._one_of(list(of.members))
            case Kind.STR | Kind.SORT:
                return (
                    "U_OF_UNIT" if of.name == "UNIT" else Text(pool, pool.variable(False), of.name)
                )
            case Kind.TUPLE:
                return row(parts)
            case Kind.RECORD:
                return table(dict(zip(of.names, parts, strict=True)))
            case Kind.VARIANT if parts:
                tagged = zip(of.names, parts, strict=True)
                return self._one_of([table({"tag": tag, "value": part}) for tag, part in tagged])
            case Kind.UNION:
                return self._one_of(parts)
        advice = "say what it is with an annotation such as  \\* @type: Set(Int);"
        raise cannot(f"generate a value of the type {of}", advice)

    def _collection(self, of: Type, size: int) -> Sym:
        from riata.frontend.types import Kind

        items = [self._any(of.args[0], size) for _ in range(size)]
        if of.kind is Kind.SEQ:
            return self._one_of([row(items[:length]) for length in range(size + 1)])
        elements = set_of((self.pool.variable(), item) for item in items)
        if of.kind is Kind.SET:
            return elements
        keys = {key: guard for guard, key in distinct(elements)}
        return function_on(guarded_set(keys), {key: self._any(of.args[1], size) for key in keys})
