"""The C that uses a set or a function through its description, without building it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from riata.core.ir import Binder, Binds, Call, Expr, Level, Op, Record
from riata.core.ir.infinite import rows_need_themselves
from riata.core.ir.shapes import is_function, powerset_base
from riata.core.values import Shape, SymbolicSet, Value
from riata.engines.compiled.codegen.frames import Slot, block, unsupported
from riata.engines.compiled.codegen.goals import TRUTH, Goal, Want
from riata.engines.compiled.codegen.scope import Scope

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_DESCRIBERS = {
    "..": "rt_describe_range",
    "SUBSET": "rt_describe_subsets",
    "kSubset": "rt_describe_k_subsets",
    "[S -> T]": "rt_describe_functions",
}
_ALGEBRA = {"\\cup": "EITHER({},{})", "\\cap": "BOTH({},{})", "\\": "THEN({},WITHOUT({}))"}


class Described:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator
        self._names = generator.names

    # Ranging over a set

    def describe(self, expr: Expr, scope: Scope) -> str | None:
        gen = self._gen
        if isinstance(expr, Record) and expr.is_set:
            fields = gen.literal(frozenset(expr.names))
            return f"rt_describe_fields(w,{fields},{gen.expressions.array(expr.values, scope)})"
        if not isinstance(expr, Op) or expr.operator.name not in (*_DESCRIBERS, "\\X"):
            return None
        operands = [gen.value(arg, scope) for arg in expr.args]
        if expr.operator.name == "\\X":
            return self._describe_product(operands)
        return f"{_DESCRIBERS[expr.operator.name]}(w,{','.join(operands)})"

    def _describe_product(self, factors: list[str]) -> str:
        indices = self._gen.literal(frozenset(range(1, len(factors) + 1)))
        return f"rt_describe_fields(w,{indices},(V[]){{{','.join(factors)}}})"

    def product(self, factors: list[str]) -> str:
        """The domain of a function of these arguments."""
        single = len(factors) == 1
        return factors[0] if single else f"rt_settle(w,{self._describe_product(factors)})"

    def description(self, expr: Expr, scope: Scope) -> str:
        """A set to range over. A large one is not listed, since a search may end early."""
        if self._gen.fold(expr) is None:
            head, within = expr, scope
            varies = self._names.level(expr, scope.env) is not Level.CONSTANT
            if varies and self._names.is_lazy(expr, scope.env):
                head, within = self._names.peel(expr, scope)
            if code := self.describe(head, within):
                return code
        return self._gen.value(expr, scope)

    def unlisted(self, expr: Expr, scope: Scope) -> str:
        """A set to count or to draw from. The sets that its fields range over are not listed."""
        gen = self._gen
        if not self._names.is_lazy(expr, scope.env) or gen.fold(expr) is not None:
            return gen.value(expr, scope)
        head, inner = self._names.peel(expr, scope)
        if isinstance(head, Record) and head.is_set:
            ranges = ",".join([self.unlisted(value, inner) for value in head.values])
            return f"rt_describe_fields(w,{gen.literal(frozenset(head.names))},(V[]){{{ranges}}})"
        if isinstance(head, Op) and head.operator.name == "\\X":
            return self._describe_product([self.unlisted(arg, inner) for arg in head.args])
        if isinstance(head, Op) and head.operator.name == "[S -> T]":
            keys, into = gen.value(head.args[0], inner), self.unlisted(head.args[1], inner)
            return f"rt_describe_functions(w,{keys},{into})"
        return self.describe(head, inner) or gen.value(expr, scope)

    # Membership, whose C gives TRUE, FALSE or CLASH, and application

    def write(self, expr: Expr, scope: Scope, goal: Goal) -> str:
        assert goal.operand
        gen, x = self._gen, scope.read(goal.operand)
        if goal.want is Want.POINT:
            if isinstance(expr, Binder) and is_function(expr):
                return self._at_point(expr, scope, goal.operand)
            pointwise = self._names.is_pointwise(expr, scope.env)
            code = gen.calls.through(expr, scope, goal) if pointwise else None
            return code or f"rt_apply(w,{gen.value(expr, scope)},{x})"
        known = gen.fold(expr)
        if known is not None and (code := self._in_known(x, known)):
            return code
        if not isinstance(known, frozenset) and self._names.is_lazy(expr, scope.env):
            if (code := gen.calls.through(expr, scope, goal)) is not None:
                return code
            if isinstance(expr, Op | Record | Binder):
                element = goal.operand
                return gen.remembering(expr, scope, goal, lambda s: self._by_form(expr, s, element))
        if gen.parts.is_set_part(expr, scope):
            return f"rt_part_admits(w,{gen.parts.of(expr, scope)},{x})"
        return f"rt_admits(w,{gen.value(expr, scope)},{x})"

    def _in_known(self, x: str, known: Value) -> str | None:
        if known == SymbolicSet(Shape.NAT):
            return f"(TAG({x})==SMALL?BOOL((i32){x}>0):rt_admits(w,{self._gen.literal(known)},{x}))"
        if known == SymbolicSet(Shape.INT):
            return f"(TAG({x})==SMALL?TRUE:rt_admits(w,{self._gen.literal(known)},{x}))"
        return None

    def _has(self, expr: Expr, scope: Scope, element: Slot) -> str:
        return self.write(expr, scope, Goal(Want.MEMBER, element))

    def _by_form(self, expr: Op | Record | Binder, scope: Scope, element: Slot) -> str:
        gen, x = self._gen, scope.read(element)
        if isinstance(expr, Record):
            return self._has_each(expr.values, frozenset(expr.names), scope, x)
        if isinstance(expr, Binder) and expr.kind is Binds.FILTER and expr.bounds[0].domain:
            statements, inner = gen.expressions.bind(expr.bounds[0], element, scope)
            passes = block(statements, gen.test(expr.body, inner))
            return f"THEN({self._has(expr.bounds[0].domain, scope, element)},BOOL({passes}))"
        name, args = (expr.operator.name, expr.args) if isinstance(expr, Op) else ("", ())
        if name in _ALGEBRA:
            return _ALGEBRA[name].format(*[self._has(arg, scope, element) for arg in args])
        match name:
            case "..":
                return f"rt_between(w,{x},{gen.value(args[0], scope)},{gen.value(args[1], scope)})"
            case "{,}":
                tests = [
                    f"rt_admits(w,rt_set_of(w,1,(V[]){{{gen.value(a, scope)}}}),{x})" for a in args
                ]
                return self._first(tests)
            case "SUBSET" | "kSubset":
                size = gen.value(args[0], scope) if name == "kSubset" else "0"
                return f"THEN(rt_is_subset(w,{x},{size}),{self._has_all(args[-1], scope, x)})"
            case "Seq" | "[S -> T]":
                keys = "0" if name == "Seq" else gen.value(args[0], scope)
                items = self._has_items(args[-1], scope, x)
                return f"THEN(rt_is_function_on(w,{x},{keys}),{items})"
            case "\\X":
                return self._has_each(args, frozenset(range(1, len(args) + 1)), scope, x)
            case "UNION" if isinstance(family := args[0], Binder):
                answer = gen.unit.fresh("a")
                loop = gen.expressions.any_binding(
                    family, scope, lambda s: f"SOME({answer},{self._has(family.body, s, element)})"
                )
                return block(f"V {answer}=FALSE;(void){loop};", answer)
            case "UNION" if isinstance(listed := args[0], Op):
                answer = gen.unit.fresh("a")
                tests = [f"SOME({answer},{self._has(arg, scope, element)})" for arg in listed.args]
                return block(f"V {answer}=FALSE;(void)({'||'.join(tests)});", answer)
        return f"rt_admits(w,{gen.value(expr, scope)},{x})"

    def _first(self, answers: list[str]) -> str:
        """The first answer that is not FALSE."""
        answer = self._gen.unit.fresh("a")
        tests = "&&".join([f"({answer}={code})==FALSE" for code in answers])
        return block(f"V {answer};(void)({tests});", answer)

    def _has_each(self, exprs: Sequence[Expr], keys: frozenset[Value], scope: Scope, x: str) -> str:
        answer, tests = self._gen.unit.fresh("a"), []
        for index, expr in enumerate(exprs):
            statement, item = scope.hold(f"NODE({x})->item[{index}]")
            tests.append(block(statement, f"EVERY({answer},{self._has(expr, scope, item)})"))
        start = f"V {answer}=rt_is_function_on(w,{x},{self._gen.literal(keys)});"
        return block(f"{start}(void)({answer}==TRUE&&{'&&'.join(tests)});", answer)

    def _has_items(self, expr: Expr, scope: Scope, x: str) -> str:
        """Whether the set has every value of the function `x`."""
        i, answer = self._gen.unit.fresh("i"), self._gen.unit.fresh("a")
        statement, item = scope.hold(f"NODE({x})->item[{i}]")
        step = f"{{{statement}if(!EVERY({answer},{self._has(expr, scope, item)}))break;}}"
        return block(f"V {answer}=TRUE;for(u32 {i}=0;{i}<NODE({x})->size;{i}++){step}", answer)

    def _has_all(self, expr: Expr, scope: Scope, subset: str) -> str:
        if self._gen.parts.is_set_part(expr, scope):
            whole = self._gen.parts.of(expr, scope)
            return f"({subset}==EMPTY_SET?TRUE:rt_part_includes(w,{subset},{whole}))"
        listed = isinstance(self._gen.fold(expr), frozenset)
        if listed or not self._names.is_lazy(expr, scope.env):
            whole = self._gen.value(expr, scope)
            return f"({subset}==EMPTY_SET?TRUE:rt_subset(w,{subset},{whole}))"
        answer = self._gen.unit.fresh("a")
        loop = self._gen.expressions.any_element(
            subset, scope, lambda item: f"!EVERY({answer},{self._has(expr, scope, item)})"
        )
        return block(f"V {answer}=TRUE;(void){loop};", answer)

    def sifted(self, expr: Op, side: int, scope: Scope) -> str:
        """A `\\cap` or a `\\`, by listing one operand and testing its elements in the other."""
        sign, start = "" if expr.operator.name == "\\cap" else "!", self._gen.unit.fresh("r")
        statement, listed = scope.hold(self.description(expr.args[side], scope))

        def keep(element: Slot) -> str:
            wanted = f"{sign}TRUTH({self._has(expr.args[1 - side], scope, element)})"
            return f"({wanted}&&(rt_push(w,{element.name}),0))"

        loop = self._gen.expressions.any_element(listed.name, scope, keep)
        return block(f"{statement}V*{start}=w->top;{loop};", f"rt_sorted_set(w,{start})")

    def _base(self, expr: Expr, scope: Scope) -> tuple[Expr, Scope] | None:
        if not self._names.is_lazy(expr, scope.env) or self._gen.fold(expr) is not None:
            return None
        head, scope = self._names.peel(expr, scope)
        base = powerset_base(head)
        return (base, scope) if base else None

    def inclusion(self, expr: Op, scope: Scope) -> str:
        """`SUBSET A` lies in `SUBSET B` exactly if `A` lies in `B`."""

        def write(within: Scope) -> str:
            part, whole = (expr.args[0], within), (expr.args[1], within)
            while (inner := self._base(*part)) and (outer := self._base(*whole)):
                part, whole = inner, outer
            statement, subset = within.hold(self.description(*part))
            return block(statement, f"TRUTH({self._has_all(*whole, subset.name)})")

        if not self._names.is_lazy(expr.args[1], scope.env):
            return write(scope)  # The runtime remembers this by itself.
        return self._gen.remembering(expr, scope, TRUTH, write)

    def _at_point(self, expr: Binder, scope: Scope, key: Slot) -> str:
        if rows_need_themselves(expr):
            raise unsupported("a row of this function refers to itself", expr.span)
        statements, inner = self.bind_key(expr, scope, key)
        return block(statements, self._gen.value(expr.body, inner))

    def bind_key(self, expr: Binder, scope: Scope, key: Slot) -> tuple[str, Scope]:
        statements, inner = "", scope
        for index, bound in enumerate(expr.bounds):
            part = key
            if len(expr.bounds) > 1:
                parts = f"rt_tuple(w,{scope.read(key)},{len(expr.bounds)})"
                statement, part = scope.hold(f"{parts}[{index}]")
                statements += statement
            assert bound.domain
            statements += f"if({self._has(bound.domain, scope, part)}!=TRUE)rt_fail(w);"
            statement, inner = self._gen.expressions.bind(bound, part, inner)
            statements += statement
        return statements, inner

    def domain(self, expr: Expr, scope: Scope) -> str:
        if self._names.is_pointwise(expr, scope.env):
            head, inner = self._names.peel(expr, scope)
            if isinstance(head, Call) and not head.args:  # A recursive function.
                inner = inner.within(self._names.home(head.definition, inner))
                head = head.definition.body
            if isinstance(head, Binder) and is_function(head):
                parts = [self._gen.value(b.domain, inner) for b in head.bounds if b.domain]
                return f"rt_any_set(w,{self.product(parts)})"
        return f"rt_domain(w,{self._gen.value(expr, scope)})"
