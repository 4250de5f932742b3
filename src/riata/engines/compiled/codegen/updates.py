"""The C for expressions that change a little of a function, but are written to build all of it.

Each is translated so that a recording reads only the entries that may change.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from riata.core.ir import (
    Binder,
    Binds,
    Bound,
    Call,
    Except,
    Expr,
    Let,
    Local,
    Op,
    Ref,
    Var,
    Variable,
    operands_of,
)
from riata.engines.compiled.codegen.frames import PART, Slot, block
from riata.engines.compiled.codegen.goals import Goal, Want
from riata.engines.compiled.codegen.scope import Scope

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_OF_BAGS = {"(+)": "add_bags", "(-)": "subtract_bags"}


def _name(expr: Expr) -> object:
    """What a variable or a parameter refers to. No two other expressions have the same."""
    if isinstance(expr, Var):
        return expr.variable
    return expr.local if isinstance(expr, Ref) and not expr.args else expr


def _only_bound(expr: Expr) -> Bound | None:
    if not (isinstance(expr, Binder) and expr.kind is Binds.FUNCTION and len(expr.bounds) == 1):
        return None
    return None if expr.bounds[0].parts else expr.bounds[0]


def _is_entry(expr: Expr, function: Expr, key: Local) -> bool:
    return list(map(_name, operands_of(expr, "f[x]"))) == [_name(function), key]


def bag_operation(expr: Expr) -> str | None:
    """The runtime's name for an operator of the module Bags."""
    if not (isinstance(expr, Call) and expr.definition.span.source.builtin):
        return None
    return _OF_BAGS.get(expr.definition.name.rpartition("!")[2]) if len(expr.args) == 2 else None


def removal(expr: Expr) -> tuple[Expr, Expr] | None:
    """`f` and `keys`, of `[x \\in DOMAIN f \\ keys |-> f[x]]`."""
    if (bound := _only_bound(expr)) and (sides := operands_of(bound.domain, "\\")):
        assert isinstance(expr, Binder)
        for function in operands_of(sides[0], "DOMAIN"):
            return (function, sides[1]) if _is_entry(expr.body, function, bound.local) else None
    return None


def revision(expr: Expr) -> tuple[Expr, Expr, Expr] | None:
    """`f`, `keys` and `new`, of `[x \\in DOMAIN f |-> IF x \\in keys THEN new ELSE f[x]]`."""
    if (bound := _only_bound(expr)) and (functions := operands_of(bound.domain, "DOMAIN")):
        assert isinstance(expr, Binder)
        arms = operands_of(expr.body, "IF")
        if arms and _is_entry(arms[2], functions[0], bound.local):
            test = operands_of(arms[0], "\\in")
            return (
                (functions[0], test[1], arms[1]) if test and _name(test[0]) is bound.local else None
            )
    return None


def changed_functions(expr: Expr) -> tuple[Expr, ...]:
    """The operands of which the value may be a changed copy."""
    if isinstance(expr, Call) and bag_operation(expr):
        return expr.args
    return (removal(expr) or revision(expr) or ())[:1]


class Updates:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator

    def write(self, expr: Expr, scope: Scope) -> str | None:
        """A Part, if the expression has one of the forms above and changes a part of the state."""
        gen, parts, changed = self._gen, self._gen.parts, changed_functions(expr)
        if not any(parts.is_function_part(function, scope) for function in changed):
            return None
        if isinstance(expr, Call):
            statement, first = scope.hold(parts.of(expr.args[0], scope), PART)
            name, second = bag_operation(expr), parts.of(expr.args[1], scope)
            code = f"rt_part_{name}(w,{first.name},{second})"
            return block(statement, code if name == "add_bags" else _unless_empty(first, code))
        assert isinstance(expr, Binder)
        form = removal(expr) or revision(expr)
        assert form
        function, keys, *new = form
        if gen.names.is_lazy(keys, scope.env) and not operands_of(keys, "{,}"):
            return None
        if expr.bounds[0].local in gen.analysis[keys].free or gen.analysis[expr].effect:
            return None
        statement, old = scope.hold(parts.of(function, scope), PART)
        if not new:
            return block(statement, f"rt_part_without_keys(w,{old.name},{gen.value(keys, scope)})")
        result = gen.unit.fresh("r")
        second, found = scope.hold(f"rt_part_keys_among(w,{old.name},{gen.value(keys, scope)})")
        size = f"rt_part_cardinality(w,rt_part_domain(w,{old.name}))"
        keeps_some = f"{size}!=rt_cardinality(w,{found.name})"
        second += gen.chosen_if(operands_of(expr.body, "IF")[2], keeps_some)

        def replace(key: Slot) -> str:
            value = gen.chosen(
                new[0], gen.value(new[0], scope.binding({expr.bounds[0].local: key}))
            )
            before = f"rt_part_apply(w,{result},{key.name})"
            return f"({result}=rt_part_replace(w,{result},{key.name},{before},{value}),0)"

        loop = gen.expressions.any_element(found.name, scope, replace)
        return block(
            statement,
            _unless_empty(old, block(f"{second}Part {result}={old.name};{loop};", result)),
        )

    def compared(self, equation: Op, scope: Scope) -> str | None:
        """`x' = [k \\in S |-> e]` as a test, which need not read the entries that it keeps."""
        gen, (left, right) = self._gen, equation.args
        head, home = gen.names.peel(left, scope)
        is_rebuilt = isinstance(head, Var) and home.states.primed and _only_bound(right)
        if (
            not (gen.records and isinstance(head, Var) and is_rebuilt)
            or scope.states.primed
            or scope.states.partial
        ):
            return None
        statement, after = scope.hold(gen.parts.of(left, scope), PART)
        second, built = scope.hold(self.assigned(head.variable, right, scope), PART)
        compare = f"rt_parts_equal(w,{after.name},{built.name})"
        return block(f"{statement}w->nested++;{second}w->nested--;", compare)

    def assigned(self, variable: Variable, expr: Expr, scope: Scope) -> str:
        """A Part that is sure to be given to the primed variable. What it replaces is not read."""
        gen = self._gen
        if not gen.estimates.is_constant(expr) and (
            isinstance(expr, Let) or operands_of(expr, "IF")
        ):
            return gen.calls.through(expr, scope, Goal(Want.PART, assigns=variable)) or ""
        if isinstance(expr, Except) and gen.parts.is_function_part(expr.base, scope):
            return gen.parts.excepted(
                expr, scope, self.assigned(variable, expr.base, scope), variable
            )
        if (sides := operands_of(expr, "\\cup")) and gen.parts.is_set_part(sides[0], scope):
            first = f"rt_part_as_copy(w,{gen.parts.of(sides[0], scope)},{variable.index})"
            return f"rt_part_union(w,{first},{gen.parts.of(sides[1], scope)})"
        bound = _only_bound(expr)
        if not bound or not bound.domain or changed_functions(expr) or gen.analysis[expr].effect:
            return gen.parts.of(expr, scope)
        assert isinstance(expr, Binder)
        if not gen.estimates.is_constant(bound.domain) or variable not in gen.analysis[expr].reads:
            return gen.parts.of(expr, scope)
        body, start = expr.body, gen.unit.fresh("r")
        statement, domain = scope.hold(f"rt_listed(w,{gen.value(bound.domain, scope)})")
        second, old = scope.hold(f"rt_part_to_rebuild(w,{variable.index},{domain.name})", PART)

        def push(key: Slot) -> str:
            item = gen.parts.of(body, scope.binding({bound.local: key}))
            return f"(rt_push(w,rt_part_for_key(w,{old.name},{key.name},{item})),0)"

        loop = gen.expressions.any_element(domain.name, scope, push)
        result = f"{old.name}>>32<<32|rt_function(w,{start},{domain.name})"
        return block(f"{statement}{second}V*{start}=w->top;{loop};", result)


def _unless_empty(function: Slot, code: str) -> str:
    """With no entry to change, the other operands are not evaluated."""
    return f"(rt_part_is_empty(w,{function.name})?(Part)EMPTY_TUPLE:{code})"
