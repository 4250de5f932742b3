"""Narrow the set of a binder by the tests with which its body begins.

In `\\E m \\in msgs : m.type = "ack" /\\ m.to = p /\\ ...`, only the acknowledgements for p matter.
The runtime selects them and caches the selection, which repeats far more often than `msgs` does.
The body stays as it is, and an element on which a test could be an error stays in the set.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from riata.core.ir import Binder, Binds, Expr, Local, Op, Ref
from riata.engines.compiled.codegen.frames import Slot
from riata.engines.compiled.codegen.scope import Deferred, Scope

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_SELECTED = "the selected elements"


class Narrowed(NamedTuple):
    statement: str
    binder: Binder
    scope: Scope


def narrow(gen: Generator, expr: Binder, scope: Scope) -> Narrowed | None:
    bound, *others = expr.bounds
    domain = bound.domain
    if others or bound.parts or not domain or gen.estimates.is_constant(domain):
        return None
    if isinstance(domain, Ref) and domain.local.name == _SELECTED:
        return None
    element = Slot(scope.function)  # It only marks the bound variable, and is never declared.
    guard, inner = gen.names.peel(expr.body, scope.binding({bound.local: element}))
    if expr.kind is Binds.FORALL and _is(guard, "=>"):
        assert isinstance(guard, Op)
        guard = guard.args[0]
    elif expr.kind not in (Binds.EXISTS, Binds.FILTER, Binds.CHOOSE):
        return None
    tests = []
    for conjunct, within in _conjuncts(gen, guard, inner):
        if not (test := _field_test(gen, conjunct, within, element)):
            break
        tests.append(test)
    if not tests:
        return None
    statement, whole = gen.parts.description(domain, scope)
    selection = f"rt_part_select(w,{whole.name},{2 * len(tests)},(V[]){{{','.join(tests)}}})"
    second, selected = scope.hold(selection, whole.type)
    local = Local(_SELECTED)
    binder = replace(expr, bounds=(replace(bound, domain=Ref(domain.span, local)),))
    return Narrowed(statement + second, binder, scope.binding({local: selected}))


def _is(expr: Expr, name: str) -> bool:
    return isinstance(expr, Op) and expr.operator.name == name


def _conjuncts(gen: Generator, expr: Expr, scope: Scope) -> Iterator[tuple[Expr, Scope]]:
    expr, scope = gen.names.peel(expr, scope)
    if isinstance(expr, Op) and _is(expr, "/\\"):
        for arg in expr.args:
            yield from _conjuncts(gen, arg, scope)
    else:
        yield expr, scope


def _field_test(gen: Generator, expr: Expr, scope: Scope, element: Slot) -> str | None:
    """The field and the value, as C, if `expr` is `element[field] = value`."""
    if not (isinstance(expr, Op) and _is(expr, "=")):
        return None
    for side, other in (expr.args, expr.args[::-1]):
        access, within = gen.names.peel(side, scope)
        if isinstance(access, Op) and _is(access, "f[x]"):
            record, home = gen.names.peel(access.args[0], within)
            if isinstance(record, Ref) and home.env[record.local] is element:
                field = _at_hand(gen, access.args[1], within, element)
                value = _at_hand(gen, other, scope, element)
                return f"{field},{value}" if field and value else None
    return None


def _at_hand(gen: Generator, expr: Expr, scope: Scope, element: Slot) -> str | None:
    """C for a value that is known before the loop, at no cost."""
    expr, scope = gen.names.peel(expr, scope)
    bound = scope.env[expr.local] if isinstance(expr, Ref) else Deferred(expr, scope)
    if bound is element or not gen.names.is_free_of_risk(bound, scope):
        return None
    return gen.names.value(bound, scope)
