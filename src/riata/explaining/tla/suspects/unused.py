"""What a step names and then does not use: the usual remains of a forgotten condition."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from riata.core.diagnostics import Source, Span
from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Definition,
    Expr,
    Let,
    Literal,
    Record,
    Ref,
    children,
    reachable,
)
from riata.core.stories import Edit
from riata.core.values import FALSE, Function, Value, entries
from riata.explaining.tla.behaviour import Site
from riata.explaining.tla.steps import Access, Guard, Pick, StepFacts
from riata.explaining.tla.story.wording import compact, is_age, is_in_bag, is_message, is_tag
from riata.explaining.tla.suspects.signs import Kind, Sign, changes, line_of
from riata.semantics.evaluate.scope import Thunk

_DEFINES = re.compile(r"(?<!=)==(?!=)")
_TESTS = (Binds.EXISTS, Binds.FORALL, Binds.FILTER, Binds.CHOOSE)


class Unused:
    def __init__(self, relation: Expr) -> None:
        self._is_a_type_untested = _has_untested_type(relation)
        self._lets: dict[Source, list[tuple[str, Span, Span]]] = {}
        self._is_doubtful = cache(_may_have_unused)

    def signs(self, facts: StepFacts) -> list[Sign]:
        tests = [each.site.expr for each in facts.guards] + [e.site.expr for e in facts.picks]
        roots = [*tests, *(site.expr for site in (*facts.assigned.values(), *facts.conditions))]
        exprs = [each.site.expr for each in facts.entered]
        exprs += [*(pick.binder for pick in facts.picks), *reachable(*roots)]
        exprs = [expr for expr in exprs if not expr.span.source.builtin]
        names = [*self._definitions(facts, exprs), *_names(facts, exprs)]
        untested = _untested(facts, self._is_a_type_untested)
        return [*(Sign(Kind.UNUSED, 1, *each) for each in names), *untested]

    def _definitions(self, facts: StepFacts, exprs: list[Expr]) -> Iterator[tuple[str, Span]]:
        called = dict.fromkeys(expr.definition for expr in exprs if isinstance(expr, Call))
        own = (each for each in called if not (each.nested or each.span.source.builtin))
        for source in dict.fromkeys(each.span.source for each in own if self._is_doubtful(each)):
            from riata.explaining.tla.suspects.unused_lets import unused_in_lets

            if source not in self._lets:
                self._lets[source] = list(unused_in_lets(source))
            for name, place, body in self._lets[source]:
                spans = (expr.span for expr in exprs if expr.span.source is source)
                if any(body.start <= span.start < body.end for span in spans):
                    yield f"It defines {name} on {line_of(place, facts)}, and never uses it.", place


def _may_have_unused(definition: Definition) -> bool:
    """Whether its text defines more names than the model has. That spares parsing it again."""
    text = definition.span.source.text[definition.span.end : definition.body.span.end]
    pending, known = [definition.body], 1
    while pending:
        expr = pending.pop()
        inner = expr.definitions if isinstance(expr, Let) else ()
        pending += [*children(expr), *(each.body for each in inner)]
        known += len(inner)
    return len(_DEFINES.findall(text)) > known


def _names(facts: StepFacts, exprs: list[Expr]) -> Iterator[tuple[str, Span]]:
    analysis, entered = facts.behaviour.eval.analysis, {each.site.expr for each in facts.entered}
    for expr in exprs:
        if isinstance(expr, Binder) and expr.kind in _TESTS:
            used = analysis[expr.body].free
            for bound in expr.bounds:
                if used.isdisjoint((bound.local, *bound.parts)) and not bound.parts:
                    where = line_of(expr.span, facts)
                    said = f"It binds {bound.local.name} on {where}, and never uses it."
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


def _has_untested_type(relation: Expr) -> bool:
    """Whether some type of message is made and never asked for. If not, any type may be meant."""
    made: set[Value | None] = set()
    asked: set[Value | None] = set()
    for expr in reachable(relation):
        if isinstance(expr, Record):
            made |= {_literal(v) for n, v in zip(expr.names, expr.values, strict=True) if is_tag(n)}
        else:
            asked.update(map(_literal, children(expr)))
    return bool(made - asked - {None})


def _literal(expr: Expr) -> Value | None:
    while isinstance(expr, Call) and not expr.args:
        expr = expr.definition.body
    return expr.value if isinstance(expr, Literal) else None


def _spelled(sites: Iterable[Site]) -> set[Value]:
    """The literals and field names in these expressions, and in the arguments passed to them."""
    pending, seen = [(site.expr, site.env) for site in sites], set[tuple[Expr, int]]()
    found: set[Value] = set()
    while pending:
        root, env = pending.pop()
        if (root, id(env)) in seen:
            continue
        seen.add((root, id(env)))
        for expr in reachable(root):
            if isinstance(expr, Literal):
                found.add(expr.value)
            elif isinstance(expr, Record):
                found.update(expr.names)
            elif isinstance(expr, Ref) and isinstance(passed := env.get(expr.local), Thunk):
                pending.append((passed.expr, passed.env))
    return found


def _untested(facts: StepFacts, types_count: bool) -> Iterator[Sign]:
    """A message that is taken without a look at its type, at a refusal in it, or at its age."""
    guards: list[Guard | Pick] = [*facts.picks, *facts.guards]
    found = (each for guard in guards for each in facts.evidence(guard).elements)
    taken = [each.value for each in found if each.access is Access.PICKED]
    removed = [each.old for each in facts.writes if each.edit is Edit.REMOVE and each.old]
    taken += removed * (len(removed) == 1)
    messages = [each for each in taken if type(each) is Function and is_message(each)]
    if all(each.edit is Edit.REMOVE or is_in_bag(each) for each in changes(facts)):
        return  # A network loses messages of any type and age.
    literals = _spelled(each.site for each in guards)
    copied = reachable(*(site.expr for site in facts.assigned.values()))
    mentioned = literals | {expr.value for expr in copied if isinstance(expr, Literal)}
    for message in messages:
        for name, value in entries(message):
            reason = f"It takes a message whose {name} is {compact(value)}; no guard tests that."
            is_type = types_count and is_tag(name) and literals.isdisjoint((name, value))
            if is_type or (value is FALSE and name not in mentioned):
                yield Sign(Kind.UNUSED, 1, reason)
            elif is_age(name) and type(value) is int and name not in literals:
                yield Sign(Kind.UNCOMPARED, 1, reason)
