"""A test of a set's elements, as a C function that `csrc/selections.c` can call at any time.

What the test takes from the state, such as `term[p]` in `m.term < term[p]`, is worked out first
and given to it. Then it reads no state, so each element has to be tried only once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from riata.core.ir import Call, Except, Expr, Level, Local, Op, Ref, reachable
from riata.engines.compiled.codegen.frames import PART, Function, Slot, block
from riata.engines.compiled.codegen.scope import Binding, Deferred, Env, Scope, States, inputs

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_MOST_COST = 150
_MOST_CAPTURED = 6
_LOOK_INTO = {"f[x]": 0, "\\in": 1, "\\notin": 1, "\\subseteq": 1}
"""Operators that may read only some of one operand, and which that is."""
_COMPARE = {"=", "#", "<", ">", "<=", ">="}
_TAKE_VALUES = {*_LOOK_INTO, *_COMPARE, "+", "-", "~", "/\\", "\\/", "=>", "{,}", "<<,>>"}


class FixedTest(NamedTuple):
    expr: Expr
    scope: Scope
    given: dict[Local, Expr]
    """The names that it has for what it takes from the state."""


def fixed_test(gen: Generator, expr: Expr, scope: Scope, element: Slot) -> FixedTest | None:
    """The test, if it can be tried on an element that is absent, and do no harm."""
    given: dict[Local, Expr] = {}

    def is_read_by_members(whole: Expr) -> bool:
        """Then giving all of it to the test would read more than the body does."""
        is_computed = isinstance(whole, Call) and _is_at_hand(gen, whole, scope)
        return gen.parts.is_part(whole, scope.env) and not is_computed

    def rewritten(part: Expr) -> Expr | None:
        facts, slots = inputs(part, scope.env, gen.analysis)
        is_pure = not facts.effect and len(slots) <= _MOST_CAPTURED
        is_fixed = facts.level is Level.CONSTANT and all(slot.type == "V" for slot in slots)
        if is_pure and is_fixed and _is_harmless(gen, part, scope.env):
            return part
        if _is_at_hand(gen, part, scope) or (is_pure and element not in slots):
            given[local := Local(f"given {len(given)}")] = part
            is_cheap = _is_at_hand(gen, part, scope) or _is_harmless(gen, part, scope.env)
            is_plain = facts.level <= Level.STATE and not gen.names.is_lazy(part, scope.env)
            return Ref(part.span, local) if is_cheap and is_plain else None
        if not (isinstance(part, Op) and part.operator.name in _TAKE_VALUES):
            return None
        if part.operator.name in _LOOK_INTO and is_read_by_members(
            part.args[_LOOK_INTO[part.operator.name]]
        ):
            return None
        args = [found for arg in part.args if not gen.is_branch(arg) and (found := rewritten(arg))]
        return replace(part, args=tuple(args)) if len(args) == len(part.args) else None

    if scope.states.primed or scope.states.partial or not (fixed := rewritten(expr)):
        return None
    return FixedTest(fixed, scope, given)


def _is_at_hand(gen: Generator, expr: Expr, scope: Scope) -> bool:
    if not isinstance(expr, Ref | Call) or expr.args:
        return False
    bound = scope.env.get(expr.local if isinstance(expr, Ref) else expr.definition)
    return bool(bound and gen.names.is_free_of_risk(bound, scope))


def _is_harmless(gen: Generator, expr: Expr, env: Env) -> bool:
    """It ends soon, gives no warning, and does not count towards coverage."""
    if gen.estimates.cost(expr) > _MOST_COST:
        return False
    if any(isinstance(each, Except) or gen.is_branch(each) for each in reachable(expr)):
        return False
    bindings = [env[local] for local in gen.analysis[expr].free]
    return all(_is_harmless(gen, b.expr, b.scope.env) for b in bindings if isinstance(b, Deferred))


def predicate(
    gen: Generator, tests: Sequence[FixedTest], element: Slot, scope: Scope
) -> tuple[str, list[str]]:
    """The function's name, and C for the values to give it. The first tells it from others."""
    function = Function(gen.unit, "int")
    own = Scope(function, {}, States())
    slots, values = {element: function.parameter()}, function.parameter("const V*")
    statements, captured = [], [gen.literal(gen.site(tests[0].expr.span))]

    def capture(code: str) -> Slot:
        statement, slot = own.hold(f"{values.name}[{len(captured)}]")
        statements.append(statement)
        captured.append(code)
        return slot

    def moved(bound: Binding) -> Binding:
        if isinstance(bound, Deferred):
            return Deferred(bound.expr, within(FixedTest(bound.expr, bound.scope, {})))
        assert isinstance(bound, Slot)
        if bound not in slots:
            slots[bound] = capture(scope.read(bound))
        return slots[bound]

    def within(test: FixedTest) -> Scope:
        env: Env = {}
        for local in sorted(gen.analysis[test.expr].free, key=lambda local: local.name):
            if given := test.given.get(local):
                env[local] = capture(f"(w->recording?{_tried(gen, given, test.scope)}:0)")
            else:
                env[local] = moved(test.scope.env[local])
        return own.within(env)

    code = "&&".join([gen.test(test.expr, within(test)) for test in tests])
    function.body = block("".join(statements), code)
    return function.name, captured


def _tried(gen: Generator, expr: Expr, scope: Scope) -> str:
    """Its value, which the body might never have asked for."""
    if _is_at_hand(gen, expr, scope):
        return gen.value(expr, scope)
    function = Function(gen.unit, PART, scope.function)
    function.body = gen.value(expr, scope.moved_to(function))
    return f"rt_try(w,&(Thunk){{{{0}},{function.name},{scope.function.frame_of(scope.function)}}})"
