"""The C for the value, or the truth, of an expression."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from riata.core.ir import (
    Binder,
    Binds,
    Bound,
    Call,
    Effect,
    Enabled,
    Except,
    Expr,
    Mapped,
    Op,
    Record,
    Var,
)
from riata.core.ir.infinite import finite_side, has_infinite_domain
from riata.core.ir.shapes import TAKE_DESCRIPTIONS
from riata.core.values import Boolean, ModelValue, model_type
from riata.engines.compiled.codegen.frames import PART, Function, Slot, block, unsupported
from riata.engines.compiled.codegen.goals import VALUE, Goal, Want
from riata.engines.compiled.codegen.narrowing import narrow
from riata.engines.compiled.codegen.parts import whole, word_of
from riata.engines.compiled.codegen.scope import Env, Scope
from riata.engines.compiled.codegen.updates import bag_operation

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

NATIVE = {
    "+": "rt_add",
    "-": "rt_subtract",
    "-.": "rt_negate",
    "*": "rt_multiply",
    "\\div": "rt_divide",
    "%": "rt_remainder",
    "^": "rt_power",
    "&": "rt_bit_and",
    "|": "rt_bit_or",
    "^^": "rt_bit_xor",
    "..": "rt_range",
    "\\cup": "rt_union",
    "\\cap": "rt_intersection",
    "\\": "rt_difference",
    "UNION": "rt_big_union",
    "Cardinality": "rt_cardinality",
    "SetToSeq": "rt_set_to_sequence",
    ":>": "rt_singleton",
    "@@": "rt_merge",
    "Len": "rt_length",
    "Append": "rt_append",
    "Head": "rt_head",
    "Tail": "rt_tail",
    "\\o": "rt_concatenate",
    "SubSeq": "rt_subsequence",
    "ToString": "rt_to_string",
}
"""Operators that are one function of the runtime. The host computes those that have none."""

_WITH_ONE = {"\\cup": "rt_insert", "\\": "rt_remove"}
_ORDERINGS = {
    "<": "LESS({0},{1})",
    ">": "LESS({1},{0})",
    "<=": "!LESS({1},{0})",
    ">=": "!LESS({0},{1})",
}

_Rule = Callable[[Op, Scope], str]


class Expressions:
    def __init__(self, generator: Generator) -> None:
        self._gen = gen = generator
        self._value, self._test = gen.value, gen.test
        self.tests: dict[str, _Rule] = {
            "/\\": lambda e, s: f"({'&&'.join([self._test(arg, s) for arg in e.args]) or 1})",
            "\\/": self._disjunction,
            "~": lambda e, s: f"!{self._test(e.args[0], s)}",
            "=>": lambda e, s: f"(!{self._test(e.args[0], s)}||{self._test(e.args[1], s)})",
            "<=>": lambda e, s: f"(!{self._test(e.args[0], s)}==!{self._test(e.args[1], s)})",
            "=": self._equation,
            "#": lambda e, s: f"!{self._equation(e, s)}",
            "\\in": self._membership,
            "\\notin": lambda e, s: f"!{self._membership(e, s)}",
            "\\subseteq": lambda e, s: gen.described.inclusion(e, s),
            "Assert": lambda e, s: f"({self._test(e.args[0], s)}||FAIL)",
            "Fails": self._failure,
            "UNCHANGED": lambda e, s: self.unchanged(e.args[0], s),
            "[A]_v": lambda e, s: f"({self.unchanged(e.args[1], s)}||{self._test(e.args[0], s)})",
            "<<A>>_v": lambda e, s: (
                f"(!{self.unchanged(e.args[1], s)}&&{self._test(e.args[0], s)})"
            ),
            "\\cdot": lambda e, s: gen.actions.composes(e, s),
            "IsFunction": lambda e, s: f"(TAG({self._value(e.args[0], s)})==FUNCTION)",
            "IsInteger": lambda e, s: f"(1<<TAG({self._value(e.args[0], s)})&(1<<SMALL|1<<BIG))",
            "IsFiniteSet": self._finiteness,
            **dict.fromkeys(_ORDERINGS, self._ordering),
            **dict.fromkeys(("[]", "<>", "~>", "-+->"), lambda e, s: "FAIL"),
        }
        self.values: dict[str, _Rule] = {
            "f[x]": self._application,
            "DOMAIN": lambda e, s: gen.described.domain(e.args[0], s),
            "FoldLeft": self._fold,
            "{,}": lambda e, s: f"rt_set_of(w,{len(e.args)},{self.array(e.args, s)})",
            "<<,>>": self._tuple,
            **dict.fromkeys(("SUBSET", "kSubset", "[S -> T]", "\\X"), self._listed),
        }

    def write(self, expr: Expr, scope: Scope, goal: Goal) -> str:
        gen = self._gen
        if isinstance(expr, Call) and bag_operation(expr) == "add_bags":
            operands = ",".join([self._value(arg, scope) for arg in expr.args])
            return gen.as_goal(f"rt_add_bags(w,{operands})", goal)
        if (code := gen.calls.through(expr, scope, goal)) is not None:
            return code
        if goal.divides and gen.choices.can_divide(expr, scope):
            return gen.remembering(expr, scope, goal, lambda s: gen.choices.divided(expr, s))
        if isinstance(expr, Binder) and (narrowed := narrow(gen, expr, scope)):
            code = self.write(narrowed.binder, narrowed.scope, goal)
            if narrowed.exact and expr.kind is Binds.FILTER and goal.want is Want.VALUE:
                code = f"({whole(narrowed.exact) if gen.records else narrowed.exact}?:{code})"
            return block(narrowed.statement, code)
        match expr:
            case Op() if rule := self.tests.get(expr.operator.name):
                code = rule(expr, scope)
            case Binder(kind=Binds.FORALL | Binds.EXISTS):
                truth = Goal(Want.TRUTH)
                code = gen.remembering(expr, scope, truth, lambda s: self._quantifier(expr, s))
            case Enabled():
                truth = Goal(Want.TRUTH)
                code = gen.remembering(expr, scope, truth, lambda s: gen.actions.enabled(expr, s))
            case _:
                return gen.as_goal(self._constructed(expr, scope), goal)
        return code if goal.want is Want.TRUTH else f"BOOL({code})"

    def _constructed(self, expr: Expr, scope: Scope) -> str:
        gen = self._gen
        match expr:
            case Var() | Mapped():
                word = gen.parts.variable(expr, scope)
                return whole(word) if gen.records else word
            case Op() if part := gen.parts.selection(expr, scope):
                return whole(part)
            case Op():
                return self.values.get(expr.operator.name, self._primitive)(expr, scope)
            case Record(is_set=True):
                return self._listed(expr, scope)
            case Record():
                shape = gen.literal(frozenset(expr.names))
                return f"rt_build(w,{shape},{len(expr.names)},{self.array(expr.values, scope)})"
            case Except():
                return self._except(expr, scope)
            case Binder(kind=Binds.FUNCTION) if has_infinite_domain(expr):
                reason = "this function on an infinite set is changed, or kept in another value"
                raise unsupported(reason, expr.span)
            case Binder(kind=Binds.CHOOSE | Binds.FILTER | Binds.MAP | Binds.FUNCTION):
                return gen.remembering(expr, scope, VALUE, lambda s: self._binder(expr, s))
        return "FAIL"  # A temporal formula.

    def array(self, exprs: Sequence[Expr], scope: Scope) -> str:
        return f"(V[]){{{','.join([self._value(expr, scope) for expr in exprs]) or 0}}}"

    def _operands(
        self, exprs: Sequence[Expr], scope: Scope, write: Callable[[Expr, Scope], str] | None = None
    ) -> tuple[str, list[str]]:
        """Statements that evaluate the expressions, and C that may be repeated for each."""
        statements, names = "", []
        for expr in exprs:
            code = (write or self._value)(expr, scope)
            if not (code.isidentifier() or code.isalnum()):
                name = self._gen.unit.fresh("t")
                statements, code = f"{statements}V {name}={code};", name
            names.append(code)
        return statements, names

    # Built-in operators

    def _primitive(self, expr: Op, scope: Scope) -> str:
        operator, args, gen = expr.operator, expr.args, self._gen
        if operator.name in ("\\cap", "\\") and (side := finite_side(expr)) is not None:
            return gen.described.sifted(expr, side, scope)
        if operator.name in ("\\cap", "\\") and (code := gen.parts.probed(expr, scope)):
            return code
        if operator.name in _WITH_ONE and _is_singleton(args[1]):
            assert isinstance(args[1], Op)
            others, element = self._value(args[0], scope), self._value(args[1].args[0], scope)
            return f"{_WITH_ONE[operator.name]}(w,{others},{element})"
        if operator.name == "Cardinality" and gen.parts.is_set_part(args[0], scope):
            return f"rt_part_cardinality(w,{gen.parts.of(args[0], scope)})"
        write = gen.described.unlisted if operator.name in TAKE_DESCRIPTIONS else self._value
        if operator.name in NATIVE:
            return f"{NATIVE[operator.name]}(w,{','.join([write(a, scope) for a in args])})"
        level = f"{scope.visible_state}[-1]" if operator.effect is Effect.STATEFUL else "0"
        is_noted = gen.records and bool(operator.effect and scope.states.current)
        if operator.name == "TLCGet" and gen.fold(args[0]) == "level":
            return block("rt_unrepeatable(w);" * is_noted, level)
        statements, names = self._operands(args, scope, write)
        code = gen.host(operator, level, names)
        pure = not operator.effect and len(names) <= 6
        statements += "rt_effect(w);" * is_noted
        return block(statements, gen.recalled(expr.span, names, code, "V") if pure else code)

    def _tuple(self, expr: Op, scope: Scope) -> str:
        if len(expr.args) != 2:
            return f"rt_build(w,0,{len(expr.args)},{self.array(expr.args, scope)})"
        return f"rt_pair(w,{','.join([self._value(arg, scope) for arg in expr.args])})"

    def _listed(self, expr: Expr, scope: Scope) -> str:
        return f"rt_settle(w,{self._gen.described.describe(expr, scope)})"

    def _finiteness(self, expr: Op, scope: Scope) -> str:
        statements, names = self._operands(expr.args, scope, self._gen.described.unlisted)
        asked = self._gen.host(expr.operator, "0", names)
        return block(statements, f"(TAG({names[0]})==SET||{asked}==TRUE)")

    def _failure(self, expr: Op, scope: Scope) -> str:
        function = Function(self._gen.unit, PART, scope.function)
        function.body = self._value(expr.args[0], scope.moved_to(function))
        frame = scope.function.frame_of(scope.function)
        return f"rt_fails(w,&(Thunk){{{{0}},{function.name},{frame}}})"

    def _ordering(self, expr: Op, scope: Scope) -> str:
        statements, names = self._operands(expr.args, scope)
        return block(statements, _ORDERINGS[expr.operator.name].format(*names))

    def _disjunction(self, expr: Op, scope: Scope) -> str:
        tests = [self._gen.true_disjunct(arg, self._test(arg, scope)) for arg in expr.args]
        return f"({'||'.join(tests) or 0})"

    def _equation(self, expr: Op, scope: Scope) -> str:
        parts = self._gen.parts
        if code := self._gen.updates.compared(expr, scope):
            return code
        if all(parts.is_part(arg, scope.env) for arg in expr.args):
            return f"rt_parts_equal(w,{','.join([parts.of(arg, scope) for arg in expr.args])})"
        cuts = [arg for arg in expr.args if isinstance(arg, Op) and arg.operator.name == "SubSeq"]
        if len(cuts) == 2:
            statements, names = self._operands([*cuts[0].args, *cuts[1].args], scope)
            return block(statements, f"rt_equal_subsequences(w,{','.join(names)})")
        known = [self._gen.fold(arg) for arg in expr.args]
        if any(isinstance(value, ModelValue) and not model_type(value) for value in known):
            return f"({self._value(expr.args[0], scope)}=={self._value(expr.args[1], scope)})"
        statements, names = self._operands(expr.args, scope)
        for value, literal, other in zip(known, names, names[::-1], strict=True):
            if isinstance(value, int | str | Boolean) or value in ((), frozenset()):
                return block(statements, f"EQUAL_TO({other},{literal})")
        return block(statements, f"EQUAL({','.join(names)})")

    def _membership(self, expr: Op, scope: Scope) -> str:
        statement, element = scope.hold(self._value(expr.args[0], scope))
        answer = self._gen.write(expr.args[1], scope, Goal(Want.MEMBER, element))
        return block(statement, f"TRUTH({answer})")

    def _application(self, expr: Op, scope: Scope) -> str:
        function, key = expr.args
        if not self._gen.names.is_pointwise(function, scope.env):
            return f"rt_apply(w,{self._value(function, scope)},{self._value(key, scope)})"
        statement, point = scope.hold(self._value(key, scope))
        return block(statement, self._gen.write(function, scope, Goal(Want.POINT, point)))

    def unchanged(self, expr: Expr, scope: Scope) -> str:
        inner, primed = self._gen.names.peel(expr, scope.prime())
        if isinstance(inner, Op) and inner.operator.name == "<<,>>":
            within = scope.within(primed.env)
            return f"({'&&'.join([self.unchanged(part, within) for part in inner.args]) or 1})"
        if isinstance(inner, Var):
            before, after = (word_of(inner, each) for each in (scope, scope.prime()))
            return f"rt_is_unchanged(w,{inner.variable.index},{before},{after})"
        return f"rt_same(w,{self._value(expr, scope)},{self._value(expr, scope.prime())})"

    def _fold(self, expr: Op, scope: Scope) -> str:
        gen = self._gen
        result, items, i = gen.unit.fresh("r"), gen.unit.fresh("q"), gen.unit.fresh("i")
        start = f"V {result}={self._value(expr.args[1], scope)};"
        start += f"const Node*{items}=rt_sequence(w,{self._value(expr.args[2], scope)});"
        (so_far, first), (item, second) = scope.hold(result), scope.hold(f"{items}->item[{i}]")
        operator = gen.names.argument(expr.args[0], scope)
        step = gen.calls.apply_operator(operator, [first, second], scope, VALUE)
        loop = f"for(u32 {i}=0;{i}<{items}->size;{i}++){{{so_far}{item}{result}={step};}}"
        return block(f"{start}rt_poll(w);{loop}", result)

    def _except(self, expr: Except, scope: Scope) -> str:
        statements, (base, *keys) = self._operands((expr.base, *expr.path), scope)
        way = [base]
        site = self._gen.site(expr.span)
        for key in keys:
            lookup = f"rt_to_replace(w,{way[-1]},{key},{site})"
            statement, old = scope.hold(lookup if len(way) == 1 else f"{way[-1]}?{lookup}:0")
            statements += statement
            way.append(old.name)
        code = self._value(expr.value, scope.binding({expr.old: old}))
        for outer, key in zip(reversed(way[:-1]), reversed(keys), strict=True):
            code = f"rt_replace(w,{outer},{key},{code})"
        return block(statements, f"{old.name}?{code}:{base}")

    # Binders

    def bind(self, bound: Bound, element: Slot, scope: Scope) -> tuple[str, Scope]:
        env: Env = {bound.local: element}
        statements = ""
        for index, part in enumerate(bound.parts):
            items = f"rt_tuple(w,{scope.read(element)},{len(bound.parts)})"
            statement, env[part] = scope.hold(f"{items}[{index}]")
            statements += statement
        return statements, scope.binding(env)

    def any_element(self, of: str, scope: Scope, body: Callable[[Slot], str]) -> str:
        """Whether `body` is nonzero for some element of the set named `of`, taken in order."""
        found, i, count = (self._gen.unit.fresh(prefix) for prefix in "rin")
        statement, element = scope.hold(f"ELEMENT({of},{i})")
        loop = f"for(u64 {i}=0,{count}=rt_count(w,{of});{i}<{count};{i}++)"
        step = f"{{{statement}if({body(element)}){{{found}=1;break;}}}}"
        return block(f"int {found}=0;{loop}{step}", found)

    def domains(self, expr: Binder, scope: Scope) -> tuple[str, list[Slot]]:
        listed = expr.kind is Binds.FUNCTION
        write = self._value if listed else self._gen.described.description
        held = [scope.hold(write(b.domain, scope) if b.domain else "FAIL") for b in expr.bounds]
        return "".join(statement for statement, _ in held), [slot for _, slot in held]

    def _loops(
        self,
        bounds: Sequence[Bound],
        domains: list[Slot],
        scope: Scope,
        body: Callable[[Scope], str],
    ) -> str:
        if not bounds:
            return body(scope)

        def inner(element: Slot) -> str:
            statements, within = self.bind(bounds[0], element, scope)
            return block(statements, self._loops(bounds[1:], domains[1:], within, body))

        return self.any_element(domains[0].name, scope, inner)

    def any_binding(self, expr: Binder, scope: Scope, body: Callable[[Scope], str]) -> str:
        statements, domains = self.domains(expr, scope)
        return block(statements, self._loops(expr.bounds, domains, scope, body))

    def _quantifier(self, expr: Binder, scope: Scope) -> str:
        sign = "!" if expr.kind is Binds.FORALL else ""
        return sign + self.any_binding(expr, scope, lambda s: sign + self._test(expr.body, s))

    def _binder(self, expr: Binder, scope: Scope) -> str:
        kind, result = expr.kind, self._gen.unit.fresh("r")

        def body(inner: Scope) -> str:
            if kind is Binds.MAP or kind is Binds.FUNCTION:
                return f"(rt_push(w,{self._value(expr.body, inner)}),0)"
            element = self._gen.names.value(inner.env[expr.bounds[0].local], inner)
            take = f"({result}={element})" if kind is Binds.CHOOSE else f"(rt_push(w,{element}),0)"
            return f"({self._test(expr.body, inner)}&&{take})"

        statements, domains = self.domains(expr, scope)
        loops = self._loops(expr.bounds, domains, scope, body)
        if kind is Binds.CHOOSE:
            return block(f"{statements}V {result};", f"{loops}?{result}:FAIL")
        if kind is Binds.FUNCTION:
            keys = self._gen.described.product([slot.name for slot in domains])
            statement, domain = scope.hold(f"rt_listed(w,{keys})")
            statements += statement
            finish = f"rt_function(w,{result},{domain.name})"
        else:
            finish = f"{'rt_set' if kind is Binds.MAP else 'rt_sorted_set'}(w,{result})"
        return block(f"{statements}V*{result}=w->top;{loops};", finish)


def _is_singleton(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.operator.name == "{,}" and len(expr.args) == 1
