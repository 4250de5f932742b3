"""What a step names and then does not use: the usual remains of a forgotten condition."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from riata.core.diagnostics import RiataError, Source, Span
from riata.core.ir import Binder, Binds, Call, Expr, Literal, reachable
from riata.core.stories import Edit
from riata.core.values import Function, entries
from riata.explaining.tla.steps import Access, StepFacts
from riata.explaining.tla.story.wording import compact, is_age, is_in_bag, is_tag
from riata.explaining.tla.suspects.signs import Kind, Sign, changes
from riata.frontend.syntax import read_module, tree

_TESTS = (Binds.EXISTS, Binds.FORALL, Binds.FILTER, Binds.CHOOSE)


class Unused:
    def __init__(self) -> None:
        self._lets: dict[Source, list[tuple[tree.Name, Span]]] = {}

    def signs(self, facts: StepFacts) -> list[Sign]:
        tests = [each.site.expr for each in facts.guards] + [e.site.expr for e in facts.picks]
        roots = [*tests, *(site.expr for site in (*facts.assigned.values(), *facts.conditions))]
        exprs = [each.site.expr for each in facts.entered]
        exprs += [*(pick.binder for pick in facts.picks), *reachable(*roots)]
        exprs = [expr for expr in exprs if not expr.span.source.builtin]
        names = [*self._definitions(exprs), *_names(facts, exprs)]
        return [*_untested(facts, tests), *(Sign(Kind.UNUSED, 1, *each) for each in names)]

    def _definitions(self, exprs: list[Expr]) -> Iterator[tuple[str, Span]]:
        for source in dict.fromkeys(expr.span.source for expr in exprs):
            if source not in self._lets:
                self._lets[source] = list(_unused_in_lets(source))
            for name, body in self._lets[source]:
                spans = (expr.span for expr in exprs if expr.span.source is source)
                if any(body.start <= span.start < body.end for span in spans):
                    yield (
                        f"It defines {name.name} on line {name.span.line}, and never uses it.",
                        name.span,
                    )


def _unused_in_lets(source: Source) -> Iterator[tuple[tree.Name, Span]]:
    """Each with the body of its `LET`. The model has no definition that nothing uses."""
    try:
        lets = [node for node in _nodes(read_module(source)) if isinstance(node, tree.Let)]
    except RiataError:
        return
    for let in lets:
        uses = Counter(node.name for node in _nodes(let) if isinstance(node, tree.Apply))
        for unit in let.units:
            if isinstance(unit, tree.Definition) and not uses[unit.name.name]:
                yield unit.name, let.body.span


def _nodes(root: object) -> Iterator[object]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            pending += node
        elif is_dataclass(node) and not isinstance(node, Span):
            yield node
            pending += [getattr(node, field.name) for field in fields(node)]


def _names(facts: StepFacts, exprs: list[Expr]) -> Iterator[tuple[str, Span]]:
    analysis, entered = facts.behaviour.eval.analysis, {each.site.expr for each in facts.entered}
    for expr in exprs:
        if isinstance(expr, Binder) and expr.kind in _TESTS:
            used = analysis[expr.body].free
            for bound in expr.bounds:
                if used.isdisjoint((bound.local, *bound.parts)) and not bound.parts:
                    said = (
                        f"It binds {bound.local.name} on line {expr.span.line}, and never uses it."
                    )
                    if expr.kind is not Binds.CHOOSE:  # `CHOOSE x \in S : TRUE` is an idiom.
                        yield said, expr.span
        elif isinstance(expr, Call) and expr in entered:
            definition = expr.definition
            for param in definition.params[definition.hidden :]:
                if param not in analysis[definition.body].free:
                    yield (
                        f"{definition.name} never uses its parameter {param.name}.",
                        definition.span,
                    )


def _untested(facts: StepFacts, tests: list[Expr]) -> Iterator[Sign]:
    """A message that is taken without a look at its type, or at how old it is."""
    taken = [each.value for each in facts.elements if each.access is Access.PICKED]
    removed = [each.old for each in facts.writes if each.edit is Edit.REMOVE and each.old]
    taken += removed * (len(removed) == 1)
    if all(each.edit is Edit.REMOVE or is_in_bag(each) for each in changes(facts)):
        return  # A network loses messages of any type and age.
    literals = {expr.value for expr in reachable(*tests) if isinstance(expr, Literal)}
    for message in taken:
        for name, value in entries(message) if type(message) is Function else ():
            reason = f"It takes a message whose {name} is {compact(value)}; no guard tests that."
            if is_tag(name) and name not in literals and value not in literals:
                yield Sign(Kind.UNUSED, 1, reason)
            elif is_age(name) and type(value) is int and name not in literals:
                yield Sign(Kind.UNCOMPARED, 1, reason)
