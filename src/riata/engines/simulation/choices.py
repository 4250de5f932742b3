"""Split the next-state action into what a step can choose before it generates any successor.

A *branch* is one disjunct, within the quantifiers and definitions that lead to it. A *choice* is a
branch with a value for each of its quantifiers over a small constant set. Together, the choices
have exactly the successors of the whole action.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from riata.core.ir import Binder, Binds, Bound, Call, Effect, Expr, Let, Level, Literal, Local, Op
from riata.core.ir.action_tree import Node
from riata.core.values import Value
from riata.engines.simulation.sampling import LARGE, Sampling, description
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import OPERATORS, sets

_MOST_CHOICES = 1 << 16
_MOST_BRANCHES = 2048
"""Past these, the rest of the action is left whole."""

Picks = tuple[Value, ...]


class _Picked(NamedTuple):
    """A quantifier whose value is part of the choice."""

    bound: Bound


_Around = _Picked | Binder | Let | Call


@dataclass(frozen=True)
class _Place:
    """A place in the next-state action."""

    around: tuple[_Around, ...]
    """Outermost first."""
    picks: Sequence[Picks]
    varying: frozenset[Local]
    """The locals that a choice does not decide."""


@dataclass(frozen=True, eq=False)
class Branch:
    expr: Expr
    around: tuple[_Around, ...]
    picks: Sequence[Picks]

    def relation(self, picked: Sequence[Expr]) -> Expr:
        """The branch as a closed action, with these expressions for the values that are picked."""
        expr, left = self.expr, list(picked)
        for outer in reversed(self.around):
            if isinstance(outer, _Picked):
                expr = _binding(outer.bound, left.pop(), expr)
            else:
                expr = _inside(outer, expr)
        return expr


class Choices:
    """The choices are numbered, branch by branch."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._analysis = evaluator, evaluator.analysis
        self.branches: list[Branch] = []
        self.all: list[tuple[int, Picks]] = []
        """For each choice, the number of its branch and its values."""
        self._sampling = Sampling(evaluator)
        self.ways_of, self.relation = cache(self._ways_of), cache(self._relation_of)
        self._split(evaluator.action_tree.root, _Place((), [()], frozenset()))
        self.arity = max((len(branch.picks[0]) for branch in self.branches), default=0)
        examples = {number: choice for choice, (number, _) in enumerate(self.all)}
        self.samples = any(len(self.ways_of(choice)) > 1 for choice in examples.values())
        """Whether a step may draw from a large set."""
        self.sampled = self._sampling.sampled
        """Those sets."""

    def ways(self, branch: Branch, picked: Sequence[Expr]) -> list[Expr]:
        """Closed actions to try in turn until one has a successor. The last has them all."""
        whole = branch.relation(picked)
        return list(dict.fromkeys([self._sampling.action(whole), whole]))

    def _ways_of(self, choice: int) -> list[Expr]:
        number, picks = self.all[choice]
        branch = self.branches[number]
        return self.ways(branch, [Literal(branch.expr.span, value) for value in picks])

    def _relation_of(self, choice: int) -> Expr:
        ways = self.ways_of(choice)
        return ways[0] if len(ways) == 1 else Op(ways[0].span, OPERATORS["\\/"], tuple(ways))

    def _split(self, node: Node, place: _Place) -> None:
        expr, parts = node.expr, node.alternatives
        if not place.picks:
            return
        if parts and len(self.branches) < _MOST_BRANCHES and len(self.all) < _MOST_CHOICES:
            inner = self._enter(expr, place)
            for part in parts:
                self._split(part, inner)
        else:
            self.all += [(len(self.branches), picks) for picks in place.picks]
            self.branches.append(Branch(expr, place.around, place.picks))

    def _enter(self, expr: Expr, place: _Place) -> _Place:
        match expr:
            case Binder():
                for bound in expr.bounds:
                    place = self._quantify(expr, bound, place)
                return place
            case Call():
                given = zip(expr.definition.params, expr.args, strict=True)
                varying = {param for param, arg in given if not self._is_decided(arg, place)}
                return _Place((*place.around, expr), place.picks, place.varying | varying)
            case Let():
                return replace(place, around=(*place.around, expr))
        return place

    def _quantify(self, binder: Binder, bound: Bound, place: _Place) -> _Place:
        if bound.domain and self._is_decided(bound.domain, place):
            picks = self._extended(bound.domain, place)
            if picks is not None:
                return _Place((*place.around, _Picked(bound)), picks, place.varying)
        around = (*place.around, replace(binder, bounds=(bound,)))
        return _Place(around, place.picks, place.varying | {bound.local, *bound.parts})

    def _is_decided(self, expr: Expr, place: _Place) -> bool:
        facts = self._analysis[expr]
        constant = facts.level is Level.CONSTANT and facts.effect is Effect.PURE
        return constant and not facts.free & place.varying

    def _extended(self, domain: Expr, place: _Place) -> list[Picks] | None:
        """Each of the picks with each element, unless that is too many."""
        found: list[Picks] = []
        for picks in place.picks:
            described = description(domain, partial(self._evaluate, place, picks))
            if described is None or len(found) + described[1] > LARGE:
                return None
            found += [(*picks, element) for element in sets.elements(described[0])]
        return found

    def _evaluate(self, place: _Place, picks: Picks, test: Expr) -> None:
        left = list(picks)
        for outer in reversed(place.around):
            if isinstance(outer, Let | Call):
                test = _inside(outer, test)
                continue
            picked = [(outer.bound, left.pop())] if isinstance(outer, _Picked) else _unread(outer)
            for bound, value in picked:
                test = _binding(bound, Literal(test.span, value), test)
        self._evaluator.value(test)


def _unread(binder: Binder) -> Iterator[tuple[Bound, Value]]:
    """Any value will do for locals that are only passed on."""
    (bound,) = binder.bounds
    return ((Bound(local, None), 0) for local in (bound.local, *bound.parts))


def _binding(bound: Bound, only: Expr, body: Expr) -> Expr:
    domain = Op(only.span, OPERATORS["{,}"], (only,))
    return Binder(body.span, Binds.EXISTS, (replace(bound, domain=domain),), body)


def _inside(outer: Binder | Let | Call, body: Expr) -> Expr:
    """A definition keeps its name and its parameters, which a step is named after."""
    if not isinstance(outer, Call):
        return replace(outer, body=body)
    if body is outer.definition.body:
        return outer
    return replace(outer, definition=replace(outer.definition, body=body))
