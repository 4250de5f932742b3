"""A test of a set's elements, as a C function that `csrc/selections.c` can call at any time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from riata.core.ir import Except, Expr, Level, reachable
from riata.engines.compiled.codegen.frames import Function, Slot, block
from riata.engines.compiled.codegen.scope import Binding, Deferred, Env, Scope, States, inputs

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_MOST_COST = 150
_MOST_CAPTURED = 6


def is_fixed(gen: Generator, expr: Expr, scope: Scope) -> bool:
    """Whether it reads no state, and trying it on an element that is absent can do no harm."""
    facts, slots = inputs(expr, scope.env, gen.analysis)
    if facts.level is not Level.CONSTANT or facts.effect or len(slots) > _MOST_CAPTURED:
        return False
    return all(slot.type == "V" for slot in slots) and _is_harmless(gen, expr, scope.env)


def _is_harmless(gen: Generator, expr: Expr, env: Env) -> bool:
    """It ends soon, gives no warning, and does not count towards coverage."""
    if gen.estimates.cost(expr) > _MOST_COST:
        return False
    if any(isinstance(each, Except) or gen.is_branch(each) for each in reachable(expr)):
        return False
    bindings = [env[local] for local in gen.analysis[expr].free]
    return all(_is_harmless(gen, b.expr, b.scope.env) for b in bindings if isinstance(b, Deferred))


def predicate(
    gen: Generator, conjuncts: Sequence[tuple[Expr, Scope]], element: Slot, scope: Scope
) -> tuple[str, list[str]]:
    """The function's name, and C for the values to give it. The first tells it from others."""
    function = Function(gen.unit, "int")
    own = Scope(function, {}, States())
    slots, given = {element: function.parameter()}, function.parameter("const V*")
    statements, captured = [], [gen.literal(gen.site(conjuncts[0][0].span))]

    def moved(bound: Binding) -> Binding:
        if isinstance(bound, Deferred):
            return Deferred(bound.expr, within(bound.expr, bound.scope))
        assert isinstance(bound, Slot)
        if bound not in slots:
            statement, slots[bound] = own.hold(f"{given.name}[{len(captured)}]")
            statements.append(statement)
            captured.append(scope.read(bound))
        return slots[bound]

    def within(expr: Expr, home: Scope) -> Scope:
        free = sorted(gen.analysis[expr].free, key=lambda local: local.name)
        return own.within({local: moved(home.env[local]) for local in free})

    tests = [gen.test(expr, within(expr, home)) for expr, home in conjuncts]
    function.body = block("".join(statements), "&&".join(tests))
    return function.name, captured
