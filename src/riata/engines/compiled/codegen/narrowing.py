"""Narrow the set of a binder by the tests with which its body begins.

In `\\E m \\in msgs : m.type = "ack" /\\ m.to = p /\\ ...`, only the acknowledgements for p matter.
The runtime selects them and caches the selection, which repeats far more often than `msgs` does.
While a search records, other tests are tried too (`predicates.py`).
The body stays as it is, and an element on which a test could be an error stays in the set.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from riata.core.ir import Binder, Binds, Expr, Local, Ref, operands_of
from riata.engines.compiled.codegen.frames import Slot
from riata.engines.compiled.codegen.predicates import fixed_test, predicate
from riata.engines.compiled.codegen.scope import Deferred, Scope

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_SELECTED = "the selected elements"


class Narrowed(NamedTuple):
    statement: str
    binder: Binder
    scope: Scope
    exact: str | None
    """C for the selected elements if they are known to pass all of the body, or else for 0."""


def narrow(gen: Generator, expr: Binder, scope: Scope, is_choice: bool = False) -> Narrowed | None:
    """Each member of a choice is recorded by itself, so that needs no more than tests of fields."""
    bound, *others = expr.bounds
    domain = bound.domain
    if others or bound.parts or not domain or gen.estimates.is_constant(domain):
        return None
    if isinstance(domain, Ref) and domain.local.name == _SELECTED:
        return None
    element = Slot(scope.function)  # It only marks the bound variable, and is never declared.
    guard, inner = gen.names.peel(expr.body, scope.binding({bound.local: element}))
    if expr.kind is Binds.FORALL and (sides := operands_of(guard, "=>")):
        guard = sides[0]
    elif expr.kind not in (Binds.EXISTS, Binds.FILTER, Binds.CHOOSE):
        return None
    conjuncts = list(_conjuncts(gen, guard, inner))
    tests = list(takewhile(bool, (_field_test(gen, *each, element) for each in conjuncts)))
    has_code = not is_choice and gen.parts.is_set_part(domain, scope)
    found = (fixed_test(gen, *each, element) for each in conjuncts if has_code)
    fixed = list(filter(None, takewhile(bool, found)))
    function, captured = "0", list[str]()
    if len(fixed) > len(tests):
        function, captured = predicate(gen, fixed, element, scope)
    elif not tests:
        return None
    statement, whole = gen.parts.description(domain, scope)
    name, words = gen.unit.fresh("q"), ",".join(filter(None, [*tests, *captured]))
    statement += f"Filter {name}={{{2 * len(tests)},{len(captured)},(V[]){{{words}}},{function}}};"
    second, selected = scope.hold(f"rt_part_select(w,{whole.name},&{name})", whole.type)
    local = Local(_SELECTED)
    binder = replace(expr, bounds=(replace(bound, domain=Ref(domain.span, local)),))
    is_covered = max(len(fixed), len(tests)) == len(conjuncts)
    exact = f"({name}.is_exact?{selected.name}:0)" if is_covered else None
    return Narrowed(statement + second, binder, scope.binding({local: selected}), exact)


def _conjuncts(gen: Generator, expr: Expr, scope: Scope) -> Iterator[tuple[Expr, Scope]]:
    expr, scope = gen.names.peel(expr, scope)
    if operands := operands_of(expr, "/\\"):
        for arg in operands:
            yield from _conjuncts(gen, arg, scope)
    else:
        yield expr, scope


def _field_test(gen: Generator, expr: Expr, scope: Scope, element: Slot) -> str | None:
    """The field and the value, as C, if `expr` is `element[field] = value`."""
    sides = operands_of(expr, "=")
    for side, other in zip(sides, sides[::-1], strict=True):
        access, within = gen.names.peel(side, scope)
        if operands := operands_of(access, "f[x]"):
            record, home = gen.names.peel(operands[0], within)
            if isinstance(record, Ref) and home.env[record.local] is element:
                field = _at_hand(gen, operands[1], within, element)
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
