"""The C that finds the next states of an action.

A conjunct is wrapped around the rest of the action: it sets a variable in the next-state vector,
runs the rest, and restores the variable. Where the rest is reached in several ways, it becomes a
function of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from riata.core.ir import Binder, Binds, Bound, Enabled, Expr, Mapped, Op, Operator, Record, Var
from riata.core.ir.assigning import guesses, pattern_parts
from riata.core.ir.shapes import is_function
from riata.engines.compiled.codegen.frames import Function, Slot, block
from riata.engines.compiled.codegen.goals import Goal, Then, Want, ending
from riata.engines.compiled.codegen.names import is_variable
from riata.engines.compiled.codegen.scope import Scope, States

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_KEPT_AT_ONCE = 30
_FOUND = ending("1")


def _steps(then: Then) -> Goal:
    return Goal(Want.STEPS, then=then)


class Actions:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator
        self._names = generator.names

    def outline(self, then: Then, scope: Scope) -> Function:
        function = Function(self._gen.unit, "int", scope.function)
        function.body = then.write(function)
        return function

    def shared(self, then: Then, scope: Scope) -> Then:
        """The same continuation, in a form that may be written many times."""
        if then.short:
            return then
        outlined = cache(lambda: self.outline(then, scope))
        return Then(lambda caller: caller.call(outlined()), short=True)

    def solve(self, expr: Expr, scope: Scope, goal: Goal) -> str:
        gen, then = self._gen, goal.then
        assert then
        if goal.action is not None and not gen.action_node(expr).branches:
            return f"(w->action={goal.action},{self.solve(expr, scope, _steps(then))})"
        code = None
        if self._names.may_assign(expr, scope):
            code = gen.calls.through(expr, scope, goal) or self._by_form(expr, scope, goal, then)
        return code or f"({gen.choices.condition(expr, scope)}&&{then.write(scope.function)})"

    def _by_form(self, expr: Expr, scope: Scope, goal: Goal, then: Then) -> str | None:
        match expr:
            case Var() | Mapped() if scope.states.primed:
                return self._match_truth(expr, scope, "TRUE", then)
            case Binder(
                kind=Binds.EXISTS,
                bounds=[
                    Bound(domain=Op(operator=Operator(name="{,}"), args=[Var() as only])) as bound
                ],
            ):
                statement, element = scope.hold(self._gen.value(only, scope))
                statements, inner = self._gen.expressions.bind(bound, element, scope)
                return block(statement + statements, self.solve(expr.body, inner, goal))
            case Binder(kind=Binds.EXISTS):
                return self._gen.choices.any_binding(
                    expr, scope, lambda body, inner: self.solve(body, inner, goal)
                )
            case Binder(kind=Binds.FORALL):
                statements, domains = self._gen.expressions.domains(expr, scope)
                return block(
                    statements, self._for_all(expr.bounds, domains, expr.body, scope, then)
                )
            case Op() if expr.operator.name == "\\/":
                goal = replace(goal, then=self.shared(then, scope))
                ways = [self._gen.solved_disjunct(a, self.solve(a, scope, goal)) for a in expr.args]
                return self._gen.choices.any_of(ways)
            case Op() if expr.operator.name == "/\\":
                named = (
                    None if goal.action is None else self._gen.action_node(expr).branches[0].expr
                )
                return self._all(expr.args, scope, goal, named)
            case Op():
                return self._by_operator(expr, scope, then)
        return None

    def _by_operator(self, expr: Op, scope: Scope, then: Then) -> str | None:
        gen, args = self._gen, expr.args
        match expr.operator.name:
            case "=>":
                then = self.shared(then, scope)
                guard, consequence = (
                    gen.choices.condition(args[0], scope),
                    self.solve(args[1], scope, _steps(then)),
                )
                return f"({guard}?{consequence}:{then.write(scope.function)})"
            case "~" if self._openness(args[0], scope):
                return self._match_truth(args[0], scope, "FALSE", then)
            case "<=>" if self._openness(args[0], scope):
                return self._match_truth(args[0], scope, f"BOOL({gen.test(args[1], scope)})", then)
            case "=":
                return self._equation(args[0], args[1], scope, then)
            case "\\in" | "\\subseteq" if is_open := self._openness(args[0], scope):
                return self._choice(expr, is_open, scope, then)
            case "f[x]":
                function, home = self._names.peel(args[0], scope)
                if isinstance(function, Binder) and is_function(function):
                    statement, key = scope.hold(gen.value(args[1], scope))
                    statements, inner = gen.described.bind_key(function, home, key)
                    step = self.solve(function.body, inner, _steps(then))
                    return block(statement + statements, step)
            case "UNCHANGED":
                return self._keep(args[0], scope, then)
            case "[A]_v":
                then = self.shared(then, scope)
                step = self.solve(args[0], scope, _steps(then))
                return gen.choices.any_of([step, self._keep(args[1], scope, then)])
            case "<<A>>_v":

                def if_changed(function: Function) -> str:
                    same = gen.expressions.unchanged(args[1], scope.moved_to(function))
                    return f"(!{same}&&{then.write(function)})"

                return self.solve(args[0], scope, _steps(Then(if_changed)))
            case "\\cdot":
                return self._compose(expr, scope, then)
        return None

    def _all(self, conjuncts: Sequence[Expr], scope: Scope, goal: Goal, named: Expr | None) -> str:
        """`named` is the conjunct in which the step gets its name."""
        tests: list[str] = []
        then = goal.then
        assert then
        for index, conjunct in enumerate(conjuncts):
            if self._names.may_assign(conjunct, scope):
                if rest := conjuncts[index + 1 :]:
                    then = self._after(
                        lambda inner, _: self._all(rest, inner, goal, named), scope, then
                    )
                own = replace(goal, then=then) if conjunct is named else _steps(then)
                return f"({'&&'.join([*tests, self.solve(conjunct, scope, own)])})"
            tests.append(self._gen.choices.condition(conjunct, scope))
        return f"({'&&'.join([*tests, then.write(scope.function)])})"

    @staticmethod
    def _after(write: Callable[[Scope, Then], str], scope: Scope, then: Then) -> Then:
        return Then(lambda function: write(scope.moved_to(function), then))

    def _for_all(
        self, bounds: Sequence[Bound], domains: list[Slot], body: Expr, scope: Scope, then: Then
    ) -> str:
        """A conjunction of unknown length: a function that solves one conjunct, then the next."""
        if not bounds:
            return self.solve(body, scope, _steps(then))
        function = Function(self._gen.unit, "int", scope.function)
        index, inner = function.parameter("u64"), scope.moved_to(function)
        domain = inner.read(domains[0])
        statement, element = inner.hold(f"ELEMENT({domain},{index.name})")
        statements, inner = self._gen.expressions.bind(bounds[0], element, inner)
        following = Then(
            lambda caller: caller.call(function, f"{index.read(caller)}+1"), short=True
        )
        one = self._for_all(bounds[1:], domains[1:], body, inner, following)
        one = block(f"rt_poll(w);{statement}{statements}", one)
        function.body = f"{index.name}==rt_count(w,{domain})?{then.write(function)}:{one}"
        return scope.function.call(function, "0")

    # Assignment

    def _openness(self, expr: Expr, scope: Scope) -> str:
        """C for whether a pattern has a variable without a value. Empty if it never has."""
        if not self._names.may_assign(expr, scope):
            return ""
        expr, scope = self._names.peel(expr, scope)
        if isinstance(expr, Var | Mapped) and is_variable(expr, scope):
            return f"!{scope.visible_state}[{expr.variable.index}]" if scope.states.primed else ""
        return "||".join(
            filter(None, [self._openness(part, scope) for part in pattern_parts(expr)])
        )

    def _equation(self, left: Expr, right: Expr, scope: Scope, then: Then) -> str | None:
        left_open, right_open = self._openness(left, scope), self._openness(right, scope)
        if left_open and right_open:
            then = self.shared(then, scope)
        ways = [
            self._equate(pattern, other, is_open, scope, then)
            for pattern, is_open, other in ((left, left_open, right), (right, right_open, left))
            if is_open
        ]
        return f"({left_open}?{ways[0]}:{ways[1]})" if len(ways) == 2 else "".join(ways) or None

    def _equate(self, pattern: Expr, other: Expr, is_open: str, scope: Scope, then: Then) -> str:
        """Once its variables have values, the equation is a comparison, which may fail."""
        gen = self._gen
        head, inner = self._names.peel(pattern, scope)
        if isinstance(head, Var | Mapped):
            slot = f"{inner.visible_state}[{head.variable.index}]"
            change = f"rt_equate(w,&{slot},{gen.parts.to_assign(head, other, scope)})"
            return self._undoing(change, f"{slot}={{}}", inner, then)
        statement, value = scope.hold(gen.value(other, scope))
        own = gen.unit.fresh("t")
        compare = f"V {own}={gen.value(pattern, scope)};(void)EQUAL({own},{value.name});"
        match = self._match(pattern, scope, value.name, then)
        return block(f"{statement}if(!({is_open})){{{compare}}}", match)

    def _choice(self, expr: Op, is_open: str, scope: Scope, then: Then) -> str:
        gen, (pattern, among) = self._gen, expr.args
        if expr.operator.name == "\\in":
            choices = gen.described.description(among, scope)
        else:
            choices = f"rt_describe_subsets(w,{gen.value(among, scope)})"
        given = (
            f"{gen.test(expr, scope)}?rt_set_of(w,1,(V[]){{{gen.value(pattern, scope)}}}):EMPTY_SET"
        )
        statement, held = scope.hold(f"{is_open}?{choices}:{given}")
        loop = gen.choices.any_element(
            held, scope, lambda element: self._match(pattern, scope, element.name, then)
        )
        return block(statement, loop)

    def _match_truth(self, pattern: Expr, scope: Scope, value: str, then: Then) -> str:
        is_boolean = f"({self._openness(pattern, scope)}||{self._gen.test(pattern, scope)})"
        return f"((void){is_boolean},{self._match(pattern, scope, value, then)})"

    def _match(self, pattern: Expr, scope: Scope, value: str, then: Then) -> str:
        gen = self._gen
        if not self._openness(pattern, scope):
            same = f"rt_same(w,{gen.value(pattern, scope)},{value})"
            return f"({same}&&{then.write(scope.function)})"
        pattern, scope = self._names.peel(pattern, scope)
        if isinstance(pattern, Var | Mapped):
            slot = f"{scope.visible_state}[{pattern.variable.index}]"
            value = gen.parts.assigned(pattern, value)
            return self._undoing(f"rt_assign(w,&{slot},{value})", f"{slot}={{}}", scope, then)
        statement, whole = scope.hold(value)
        parts = pattern_parts(pattern)

        def match_from(index: int, inner: Scope, then: Then) -> str:
            if index + 1 < len(parts):
                then = self._after(lambda s, rest: match_from(index + 1, s, rest), inner, then)
            return self._match(
                parts[index], inner, f"NODE({inner.read(whole)})->item[{index}]", then
            )

        shape = gen.literal(frozenset(pattern.names)) if isinstance(pattern, Record) else "0"
        fits = f"IS_SHAPED({whole.name},{shape},{len(parts)})"
        return block(statement, f"{fits}&&{match_from(0, scope, then)}")

    def _undoing(self, change: str, undo: str, scope: Scope, then: Then) -> str:
        old, stop = self._gen.unit.fresh("o"), self._gen.unit.fresh("r")
        rest = block(f"int {stop}={then.write(scope.function)};{undo.format(old)};", stop)
        return block(f"V {old}={change};", f"{old}!=(V)MISMATCH&&{rest}")

    def _flatten(self, expr: Expr, scope: Scope) -> list[tuple[Expr, Scope]]:
        expr, scope = self._names.peel(expr, scope)
        if not (parts := pattern_parts(expr)):
            return [(expr, scope)]
        return [leaf for part in parts for leaf in self._flatten(part, scope)]

    def _keep(self, expr: Expr, scope: Scope, then: Then) -> str:
        """Runs of plain variables are copied together. Anything else is `e' = e`."""
        leaves = self._flatten(expr, scope.prime())
        states = scope.states

        def keep_from(index: int, inner: Scope, then: Then) -> str:
            leaf, home = leaves[index]
            if window(leaves[index]) is None:
                run = [leaves[index]]
            else:
                run = list(next(groupby(leaves[index:], window))[1])
            if (end := index + len(run)) < len(leaves):
                then = self._after(lambda s, rest: keep_from(end, s, rest), inner, then)
            if (start := window(run[0])) is None:
                now = Scope(inner.function, home.env, states)
                return self._match(leaf, now.prime(), self._gen.value(leaf, now), then)
            mask = sum({1 << (v.variable.index - start) for v, _ in run if isinstance(v, Var)})
            s, n = (f"{inner.read(vector)}+{start}" for vector in (states.current, states.next))
            return self._undoing(f"rt_keep(w,{s},{n},{mask})", f"rt_release({n},{{}})", inner, then)

        def window(leaf: tuple[Expr, Scope]) -> int | None:
            if not isinstance(leaf[0], Var) or states.partial:
                return None
            return leaf[0].variable.index // _KEPT_AT_ONCE * _KEPT_AT_ONCE

        return keep_from(0, scope, then)

    def _compose(self, expr: Op, scope: Scope, then: Then) -> str:
        states, vector = scope.states, self._gen.unit.fresh("m")
        statement, middle = scope.hold(f"{vector}+1", "V*")
        start = f"V {vector}[{self._gen.model.slots + 1}]={{{scope.read(states.current)}[-1]}};"
        first = replace(scope, states=states._replace(next=middle))
        second = replace(scope, states=states._replace(current=middle, partial=True))
        rest = self._after(lambda s, then: self.solve(expr.args[1], s, _steps(then)), second, then)
        return block(start + statement, self.solve(expr.args[0], first, _steps(rest)))

    def composes(self, expr: Op, scope: Scope) -> str:
        found = self._gen.unit.fresh("r")
        steps = self._compose(expr, scope, _FOUND)
        return block(f"w->nested++;rt_read_step(w);int {found}={steps};w->nested--;", found)

    def enabled(self, expr: Enabled, scope: Scope, divides: bool = False) -> str:
        gen, outer = self._gen, scope.states
        function = Function(gen.unit, "int", scope.function)
        current = outer.next if outer.primed else outer.current
        partial = outer.primed or outer.partial
        states = States(current, function.parameter("V*"), False, partial, expr.unknowns)
        function.body = self.solve(expr.action, Scope(function, scope.env, states), _steps(_FOUND))
        frame, others = scope.function.frame_of(scope.function), gen.literal(guesses(expr.action))
        return (
            f"rt_enabled(w,{function.name},{frame},{scope.visible_state},{others},{int(divides)})"
        )
