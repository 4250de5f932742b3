"""Temporal formulas over numbered atoms, and what it means for a lasso to break one.

Formulas are in negation normal form. There is one object for each, so they compare by identity,
and the parts of a junction are in an order that depends on nothing but their structure.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from weakref import WeakValueDictionary

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span


class Kind(IntEnum):
    STATE = 0
    STEP = 1
    AND = 2
    OR = 3
    ALWAYS = 4
    EVENTUALLY = 5


_DUAL = {
    Kind.AND: Kind.OR,
    Kind.OR: Kind.AND,
    Kind.ALWAYS: Kind.EVENTUALLY,
    Kind.EVENTUALLY: Kind.ALWAYS,
}


class Formula:
    """Build one with the functions below, and negate it with `~`."""

    def __init__(self, kind: Kind, parts: tuple[Formula, ...], index: int, positive: bool) -> None:
        self.kind, self.parts, self.index, self.positive = kind, parts, index, positive
        self.rank: int = hash((int(kind), index, positive, *[part.rank for part in parts]))
        self.is_atom = kind <= Kind.STEP
        modal = kind >= Kind.ALWAYS
        self.temporal: bool = modal or any(part.temporal for part in parts)
        self.has_steps: bool = kind is Kind.STEP or any(part.has_steps for part in parts)
        self.immediate: bool = self.is_atom or (not modal and any(p.immediate for p in parts))
        """Whether it has an atom outside every `[]` and `<>`."""
        self.eventual: bool = kind is Kind.EVENTUALLY or (
            not self.is_atom and all(part.eventual for part in parts)
        )
        """Whether it stays true when steps are put in front of a behaviour."""
        self.universal: bool = kind is Kind.ALWAYS or (
            not self.is_atom and all(part.universal for part in parts)
        )
        """Whether it stays true when steps are taken off the front."""
        self.ignores_prefix = self.eventual and self.universal
        self._negation: Formula | None = None

    def __invert__(self) -> Formula:
        if self._negation is None:
            if self.is_atom:
                self._negation = _make(self.kind, (), self.index, not self.positive)
            else:
                self._negation = combine(_DUAL[self.kind], [~part for part in self.parts])
        return self._negation

    def operands(self, junction: Kind) -> tuple[Formula, ...]:
        """Its conjuncts or its disjuncts. There is one, if it is no such junction."""
        return self.parts if self.kind is junction else (self,)

    def __repr__(self) -> str:
        if self.is_atom:
            return f"{'' if self.positive else '~'}{self.kind.name.lower()}{self.index}"
        return f"{self.kind.name}({', '.join(map(repr, self.parts))})"


_made: WeakValueDictionary[object, Formula] = WeakValueDictionary()


def _make(kind: Kind, parts: tuple[Formula, ...], index: int = 0, positive: bool = True) -> Formula:
    key = (kind, parts, index, positive)
    return _made.get(key) or _made.setdefault(key, Formula(kind, parts, index, positive))


TRUE = _make(Kind.AND, ())
FALSE = _make(Kind.OR, ())


def state_atom(index: int) -> Formula:
    return _make(Kind.STATE, (), index)


def step_atom(index: int) -> Formula:
    return _make(Kind.STEP, (), index)


def combine(kind: Kind, parts: Iterable[Formula]) -> Formula:
    """Apply a connective, and simplify. Parts after one that decides a junction are not read."""
    if kind >= Kind.ALWAYS:
        (body,) = parts
        redundant = body.universal if kind is Kind.ALWAYS else body.eventual
        return body if redundant else _make(kind, (body,))
    decisive = FALSE if kind is Kind.AND else TRUE
    found: set[Formula] = set()
    for part in parts:
        if part is decisive:
            return decisive
        found.update(part.operands(kind))
    if len(found) == 1:
        return found.pop()
    return _make(kind, tuple(sorted(found, key=lambda part: part.rank)))


def all_of(parts: Iterable[Formula]) -> Formula:
    return combine(Kind.AND, parts)


def any_of(parts: Iterable[Formula]) -> Formula:
    return combine(Kind.OR, parts)


def always(body: Formula) -> Formula:
    return combine(Kind.ALWAYS, [body])


def eventually(body: Formula) -> Formula:
    return combine(Kind.EVENTUALLY, [body])


def fair(strong: bool, enabled: Formula, taken: Formula) -> Formula:
    if strong:
        return any_of([eventually(always(~enabled)), always(eventually(taken))])
    return always(eventually(any_of([~enabled, taken])))


def subformulas(
    root: Formula, enter: Callable[[Formula], bool] = lambda formula: True
) -> Iterator[Formula]:
    """Each once, without looking inside those that `enter` rejects."""
    seen, pending = {root}, [root]
    while pending:
        formula = pending.pop()
        yield formula
        if enter(formula):
            fresh = [part for part in formula.parts if part not in seen]
            seen.update(fresh)
            pending += fresh


@dataclass(frozen=True)
class Obligation:
    """Every behaviour that satisfies `assumed` must satisfy `claim`.

    In both, step atoms occur only under `[]` or `<>`, as TLA+ requires.
    """

    name: str
    """The property that `claim` is a conjunct of."""
    claim: Formula
    assumed: Formula = TRUE
    span: Span | None = None

    def violated_by(
        self,
        length: int,
        loop: int,
        state_atom: Callable[[int, int], bool],
        step_atom: Callable[[int, int], bool],
    ) -> bool:
        """Whether a lasso satisfies the assumptions but not the claim.

        The callables take an atom's index and a position. The step at a position leads to the
        next one, and from the last to `loop`. This follows the definitions, and shares no code
        with the search, whose answers it checks.
        """
        known: dict[Formula, list[bool]] = {}

        def truth(formula: Formula) -> list[bool]:
            if formula not in known:
                known[formula] = compute(formula)
            return known[formula]

        def compute(formula: Formula) -> list[bool]:
            if formula.is_atom:
                holds = state_atom if formula.kind is Kind.STATE else step_atom
                return [bool(holds(formula.index, at)) == formula.positive for at in range(length)]
            parts = [truth(part) for part in formula.parts]
            join = all if formula.kind in (Kind.AND, Kind.ALWAYS) else any
            if formula.kind in (Kind.AND, Kind.OR):
                return [join(part[at] for part in parts) for at in range(length)]
            values = [join(parts[0][loop:])] * length
            for at in reversed(range(loop)):
                values[at] = join((parts[0][at], values[at + 1]))
            return values

        return truth(self.assumed)[0] and not truth(self.claim)[0]
