"""The C for the places at which a recording divides, so that each branch is looked up by itself.

In an action they are its disjuncts and the elements that it picks. In a formula they are the
conjuncts, and the elements of a `\\A`, after whose failure nothing more is evaluated.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from riata.core.ir import Binder, Binds, Bound, Enabled, Expr, Level, Op, Operator, operands_of
from riata.engines.compiled.codegen.frames import PART, Slot, block
from riata.engines.compiled.codegen.goals import DIVIDED, Goal, Want
from riata.engines.compiled.codegen.narrowing import narrow
from riata.engines.compiled.codegen.parts import whole
from riata.engines.compiled.codegen.scope import Scope, inputs
from riata.semantics.library import OPERATORS

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_WORTH_A_TEST = 25


class Choices:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator

    # Each of these is nonzero if a branch is, and then goes no further.

    def any_of(self, branches: Sequence[str]) -> str:
        if not self._gen.records or len(branches) < 2:
            return f"({'||'.join(branches)})"
        choice = self._gen.unit.fresh("c")
        arms = [f"{choice}.index=={index}?{code}:" for index, code in enumerate(branches[:-1])]
        start = f"rt_choose(w,&{choice},{len(branches)});"
        return self._loop(choice, start, f"({''.join(arms)}{branches[-1]})")

    def any_element(self, of: Slot, scope: Scope, body: Callable[[Slot], str]) -> str:
        gen = self._gen
        if not gen.records:
            return gen.expressions.any_element(of.name, scope, body)
        choice, listed = gen.unit.fresh("c"), gen.unit.fresh("s")
        statement, element = scope.hold(f"ELEMENT({listed},{choice}.index)")
        start = f"V {listed}=rt_choose_element(w,&{choice},{of.name});"
        return self._loop(choice, start, block(statement, body(element)))

    def any_binding(self, expr: Binder, scope: Scope, body: Callable[[Expr, Scope], str]) -> str:
        """`body` writes the binder's. Elements on which that surely fails may be left out."""
        gen, selecting = self._gen, ""
        if narrowed := narrow(gen, expr, scope, is_choice=True):
            selecting, expr, scope, _ = narrowed
        held = [
            gen.parts.description(bound.domain, scope) if bound.domain else scope.hold("FAIL")
            for bound in expr.bounds
        ]

        def loops(rest: Sequence[tuple[Bound, Slot]], outer: Scope) -> str:
            def inner(element: Slot) -> str:
                statements, within = gen.expressions.bind(rest[0][0], element, outer)
                return block(statements, loops(rest[1:], within))

            return self.any_element(rest[0][1], outer, inner) if rest else body(expr.body, outer)

        pairs = list(zip(expr.bounds, [slot for _, slot in held], strict=True))
        return block(selecting + "".join(statement for statement, _ in held), loops(pairs, scope))

    def _loop(self, choice: str, start: str, branch: str) -> str:
        found = self._gen.unit.fresh("r")
        loop = f"while(!{found}&&NEXT_OF({choice})){found}={branch};"
        return block(f"Choice {choice};int {found}=0;{start}{loop}", found)

    # Formulas

    def condition(self, expr: Expr, scope: Scope) -> str:
        """A truth after which more is evaluated. If it is costly, it is recorded by itself, so
        that the rest depends only on its verdict."""
        gen = self._gen
        if not self._is_worth_a_test(expr, scope):
            return gen.test(expr, scope)
        if operands := operands_of(expr, "~"):
            return f"!{self.condition(operands[0], scope)}"
        head, inner = gen.names.peel(expr, scope)
        is_a_test = (_is_exists(head) or isinstance(head, Enabled)) and self._is_worth_a_test(
            head, inner
        )
        return self._holds(expr, scope) if is_a_test else f"TEST({self._holds(expr, scope)})"

    def _is_worth_a_test(self, expr: Expr, scope: Scope) -> bool:
        gen = self._gen
        if not gen.records or gen.estimates.cost(expr) < _WORTH_A_TEST:
            return False
        facts, slots = inputs(expr, scope.env, gen.analysis)
        return facts.level is not Level.CONSTANT or any(slot.type == PART for slot in slots)

    def can_divide(self, expr: Expr, scope: Scope) -> bool:
        match expr:
            case (
                Binder(kind=Binds.EXISTS)
                | Enabled()
                | Op(operator=Operator(name="[A]_v" | "<<A>>_v"))
            ):
                return self._is_worth_a_test(expr, scope)
            case Op(operator=Operator(name="/\\" | "\\/" | "=>"), args=(_, *_)):
                return True
            case Op(operator=Operator(name="~"), args=(operand,)):
                return _is_exists(operand) or self._is_worth_a_test(operand, scope)
            case Op(operator=Operator(name="\\in"), args=(element, among)):
                return self._gen.parts.is_part(element, scope.env) and bool(
                    self._taken_apart(among, scope)
                )
            case Op(operator=Operator(name="\\subseteq"), args=(subset, among)):
                is_lazy = self._gen.names.is_lazy(among, scope.env)
                is_fixed = is_lazy or self._gen.estimates.is_constant(among)
                return is_fixed and self._gen.parts.is_set_part(subset, scope)
        return isinstance(expr, Binder) and expr.kind is Binds.FORALL

    def divided(self, expr: Expr, scope: Scope) -> str:
        gen = self._gen
        if isinstance(expr, Enabled):
            return f"!TEST(!{gen.actions.enabled(expr, scope, divides=True)})"
        if isinstance(expr, Binder) and expr.kind is Binds.EXISTS:
            return f"!TEST({self._for_all(expr, scope, _negation)})"
        if isinstance(expr, Binder):
            return self._for_all(expr, scope, lambda body: body)
        assert isinstance(expr, Op)
        name, (*firsts, last) = expr.operator.name, expr.args
        if name == "/\\":
            return "!" + self.any_of([f"!{self._holds(each, scope)}" for each in expr.args])
        if name in ("\\/", "=>"):
            tests = ["!" * (name == "=>") + self.condition(each, scope) for each in firsts]
            tests.append(self._holds(last, scope))
            if name == "\\/":
                tests = list(map(gen.true_disjunct, expr.args, tests))
            return f"({'||'.join(tests)})"
        if name in ("[A]_v", "<<A>>_v"):
            same, action = gen.expressions.unchanged(last, scope), self._holds(firsts[0], scope)
            return f"(TEST({same})||{action})" if name == "[A]_v" else f"(!TEST({same})&&{action})"
        if name == "~":
            return self._fails(last, scope)
        statement, part = scope.hold(gen.parts.of(firsts[0], scope), PART)
        test = (self._is_in if name == "\\in" else self._all_in)(part, last, scope)
        # An element that is not in the set decides. Failing that, one that clashed is an error.
        return block(statement, f"({test}&&(!w->clashed||FAIL))")

    def _holds(self, expr: Expr, scope: Scope) -> str:
        return self._gen.write(expr, scope, DIVIDED)

    def _fails(self, expr: Expr, scope: Scope) -> str:
        if isinstance(expr, Binder) and expr.kind is Binds.EXISTS:
            return self._for_all(expr, scope, _negation)
        if conjuncts := operands_of(expr, "/\\"):
            *firsts, last = conjuncts
            tests = [f"!{self.condition(each, scope)}" for each in firsts]
            return f"({'||'.join([*tests, self._holds(_negation(last), scope)])})"
        if disjuncts := operands_of(expr, "\\/"):
            ways = [f"!{self._holds(_negation(each), scope)}" for each in disjuncts]
            return "!" + self.any_of(list(map(self._gen.true_disjunct, disjuncts, ways)))
        return f"!{self.condition(expr, scope)}"

    def _for_all(self, expr: Binder, scope: Scope, claim: Callable[[Expr], Expr]) -> str:
        return "!" + self.any_binding(
            expr, scope, lambda body, s: "!" + self._holds(claim(body), s)
        )

    def _taken_apart(self, among: Expr, scope: Scope) -> tuple[Op, Scope] | None:
        """The set, if its elements are sets or functions that can be tested a part at a time."""
        if not self._gen.names.is_lazy(among, scope.env) or self._gen.fold(among) is not None:
            return None
        head, inner = self._gen.names.peel(among, scope)
        fits = isinstance(head, Op) and head.operator.name in ("SUBSET", "[S -> T]")
        return (head, inner) if isinstance(head, Op) and fits else None

    def _is_in(self, part: Slot, among: Expr, scope: Scope) -> str:
        if found := self._taken_apart(among, scope):
            (head, inner), outline = found, f"rt_outline(w,{part.name})"
            if head.operator.name == "SUBSET":
                return _after(
                    f"rt_is_subset(w,{outline},0)", self._all_in(part, head.args[0], inner)
                )
            statement, keys = scope.hold(f"rt_domain(w,{part.name})")

            def at(key: Slot) -> str:
                held, item = scope.hold(f"rt_part_apply(w,{part.name},{key.name})", PART)
                return block(held, "!" + self._is_in(item, head.args[1], inner))

            on = f"rt_is_function_on(w,{outline},{self._gen.value(head.args[0], inner)})"
            return _after(on, block(statement, "!" + self.any_element(keys, scope, at)))
        statement, element = scope.hold(whole(part.name))
        return block(statement, self._admitted(element, among, scope))

    def _all_in(self, part: Slot, among: Expr, scope: Scope) -> str:
        return "!" + self.any_element(part, scope, lambda x: "!" + self._admitted(x, among, scope))

    def _admitted(self, element: Slot, among: Expr, scope: Scope) -> str:
        return f"rt_may_admit(w,{self._gen.write(among, scope, Goal(Want.MEMBER, element))})"


def _is_exists(expr: Expr) -> bool:
    return isinstance(expr, Binder) and expr.kind is Binds.EXISTS


def _negation(expr: Expr) -> Expr:
    return Op(expr.span, OPERATORS["~"], (expr,))


def _after(answer: str, rest: str) -> str:
    return f"({{V a={answer};a==TRUE?{rest}:rt_may_admit(w,a);}})"
