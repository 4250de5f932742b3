"""Solver variables that the alternatives of an action have in common."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.terms import Pool, SmtTerm

T = TypeVar("T")


class SharedVariables:
    """A step takes one alternative, so each may make its choices with the same variables.

    In `\\E p \\in Procs, n \\in Int : A(p, n)` there is then one `n`, and not one for each `p`.
    """

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._made: dict[tuple[Hashable, int], Sym] = {}
        self._used: dict[Hashable, int] = {}
        """How many of each sort the conjuncts so far may have taken."""

    def variable(self, is_boolean: bool = True) -> SmtTerm:
        return self.take(is_boolean, lambda: self._pool.variable(is_boolean))

    def take(self, sort: Hashable, make: Callable[[], T]) -> T:
        number = self._used.get(sort, 0)
        self._used = {**self._used, sort: number + 1}
        if (sort, number) not in self._made:
            self._made[sort, number] = make()
        return self._made[sort, number]  # type: ignore[no-any-return]

    def apart(self, alternatives: Iterable[Callable[[], T]]) -> list[T]:
        """Encode each alternative as if the others had taken nothing."""
        before = most = self._used
        results = []
        try:
            for alternative in alternatives:
                self._used = before
                results.append(alternative())
                if self._used is not before:
                    most = most | {s: n for s, n in self._used.items() if n > most.get(s, 0)}
        finally:
            self._used = most
        return results
