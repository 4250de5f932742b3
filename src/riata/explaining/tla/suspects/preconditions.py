"""A guard that a step breaks although most steps of its action keep it: a likely precondition.

The candidates are the spec's own guards. Authors use the same name for the same thing in every
action, so a guard of one action is read in another by the names of its parameters.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import NamedTuple, TypeAlias

from riata.core.ir import Expr, Let, Level, Literal, Local, Op
from riata.core.ir.action_tree import Form, Node
from riata.core.trace import Action
from riata.core.values import Value
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.source import cut, with_values, written
from riata.explaining.tla.steps import StepFacts
from riata.explaining.tla.steps.derivation import Derivation, Deriver
from riata.explaining.tla.story.wording import COUNTER
from riata.explaining.tla.suspects.signs import Kind, Sign
from riata.explaining.tla.suspects.walks import Walks
from riata.semantics.evaluate.scope import Context, Thunk

_SAMPLES = 20
_TELLING = 0.7
"""A guard that is kept less often than this is not worth a reader's time."""

_Names: TypeAlias = "dict[str, Value | Thunk]"


class _Candidate(NamedTuple):
    guard: Expr
    closed: Expr
    """The guard within the `LET`s around it."""
    action: str


class Preconditions:
    def __init__(self, behaviour: Behaviour, walks: Walks) -> None:
        self._behaviour, self._walks = behaviour, walks
        self._deriver = Deriver(behaviour)
        self._samples: dict[str, list[tuple[_Names, Context]]] = {}
        self._kept: dict[tuple[str, Expr], int] = {}

    def signs(self, facts: StepFacts) -> list[Sign]:
        name = facts.action.name if facts.action else ""
        own = _names(facts.derivation), self._behaviour.contexts[facts.step - 1]
        others = (each for each in self._candidates if each.action != name)
        broken = [each for each in others if self._value(each, *own) is False]
        best = max(broken, key=lambda each: self._count(name, each), default=None)
        if best is None:
            return []
        kept, total = self._count(name, best), len(self._samples[name])
        share, reason = kept / (total + 2), ""
        if share >= _TELLING:
            site = self._site(best, *own)
            assert site
            text = cut(with_values(self._behaviour, site.part(best.guard)), 100)
            reason = (
                f"{text}, a guard of {best.action} on line {best.guard.span.line}, is false "
                f"here, but true for {kept} of {total} {name} steps of passing behaviours."
            )
        return [Sign(Kind.UNUSUAL, share**2, reason)]

    @cached_property
    def _candidates(self) -> list[_Candidate]:
        found: dict[str, _Candidate] = {}
        for candidate in self._guards(self._behaviour.relation.tree.root, (), "", set()):
            read = self._behaviour.eval.analysis[candidate.guard].reads
            if {variable.name for variable in read} != {COUNTER}:
                found.setdefault(written(candidate.guard), candidate)
        return list(found.values())

    def _guards(
        self, node: Node, lets: tuple[Let, ...], action: str, seen: set[Node]
    ) -> Iterator[_Candidate]:
        if node in seen:
            return
        seen.add(node)
        if isinstance(node.expr, Let) and node.form is Form.LET:
            lets = (*lets, node.expr)
        elif node.form is Form.CALL:
            lets, action = lets if node.definition.nested else (), node.definition.name
        elif action and self._behaviour.eval.analysis[node.expr].level < Level.ACTION:
            yield from _conjuncts(node.expr, lets, action)
        for part in node.parts:
            yield from self._guards(part, lets, action, seen)

    def _count(self, name: str, candidate: _Candidate) -> int:
        if name not in self._samples:
            self._samples[name] = list(self._sample(name))
        key = name, candidate.guard
        if key not in self._kept:
            values = (self._value(candidate, *each) for each in self._samples[name])
            self._kept[key] = sum(map(bool, values))
        return self._kept[key]

    def _sample(self, name: str) -> Iterator[tuple[_Names, Context]]:
        steps, relation = list(self._walks.passing[name]), self._behaviour.model.next
        assert relation
        for at in Random(0).sample(steps, min(len(steps), _SAMPLES)):
            try:
                found = self._deriver.derive(Site(relation, {}, at), Action(name))
            except NO_VALUE:
                continue
            if found:
                yield _names(found), at

    def _site(self, candidate: _Candidate, names: _Names, at: Context) -> Site | None:
        free = self._behaviour.eval.analysis[candidate.closed].free
        if any(local.arity or local.name not in names for local in free):
            return None
        return Site(candidate.closed, {local: names[local.name] for local in free}, at)

    def _value(self, candidate: _Candidate, names: _Names, at: Context) -> bool | None:
        self._behaviour.meter.check()
        site = self._site(candidate, names, at)
        try:
            return self._behaviour.test(site) if site else None
        except NO_VALUE:
            return None


def _conjuncts(expr: Expr, lets: tuple[Let, ...], action: str) -> Iterator[_Candidate]:
    if isinstance(expr, Let):
        yield from _conjuncts(expr.body, (*lets, expr), action)
    elif isinstance(expr, Op) and expr.operator.name == "/\\":
        for part in expr.args:
            yield from _conjuncts(part, lets, action)
    elif not isinstance(expr, Literal):
        closed: Expr = expr
        for let in reversed(lets):
            closed = Let(expr.span, let.definitions, closed)
        yield _Candidate(expr, closed, action)


def _names(derivation: Derivation) -> _Names:
    bound = (pair for item in derivation for pair in item.site.env.items())
    return {key.name: value for key, value in bound if isinstance(key, Local) and not key.arity}
