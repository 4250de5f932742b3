"""Look through names while generating code, and compile the uses of deferred expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from riata.core.ir import Call, Definition, Expr, Lambda, Let, Level, Local, Mapped, Op, Ref, Var
from riata.core.ir.infinite import is_infinite
from riata.core.ir.shapes import Shapes
from riata.engines.compiled.codegen.estimates import INLINE_SIZE
from riata.engines.compiled.codegen.frames import Function, Slot, innermost, nested
from riata.engines.compiled.codegen.goals import AS_PART, VALUE, Goal
from riata.engines.compiled.codegen.parts import whole
from riata.engines.compiled.codegen.scope import (
    Binding,
    Deferred,
    Env,
    Passed,
    Scope,
    bundled,
    inputs,
)

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator


class Names:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator
        self._analysis = generator.analysis
        self._shapes = Shapes(generator.analysis)

    def level(self, expr: Expr, env: Env) -> Level:
        return inputs(expr, env, self._analysis).facts.level

    def may_assign(self, expr: Expr, scope: Scope) -> bool:
        return self.level(expr, scope.env) >= (Level.STATE if scope.states.primed else Level.ACTION)

    def is_lazy(self, expr: Expr, env: Env) -> bool:
        return self._shapes.is_lazy(expr, lambda local: self.stands_for_lazy(env[local]))

    def is_pointwise(self, expr: Expr, env: Env) -> bool:
        return self._shapes.is_pointwise(expr, lambda local: self.stands_for_lazy(env[local]))

    def stands_for_lazy(self, bound: Binding) -> bool:
        if not isinstance(bound, Deferred):
            return False
        if bound.lazy is None:
            bound.lazy = self.is_lazy(bound.expr, bound.scope.env)
        return bound.lazy

    def stands_for_infinite(self, bound: Binding) -> bool:
        if not isinstance(bound, Deferred):
            return False
        if bound.infinite is None:
            env = bound.scope.env
            bound.infinite = is_infinite(
                bound.expr, lambda local: self.stands_for_infinite(env[local])
            )
        return bound.infinite

    def argument(self, arg: Expr, scope: Scope, is_new: bool = True) -> Binding:
        if isinstance(arg, Ref) and not arg.args:
            return scope.env[arg.local]
        return Deferred(arg, scope, is_new)

    def home(self, definition: Definition, scope: Scope) -> Env:
        """The environment in which a definition was written."""
        bound = scope.env.get(definition)
        if isinstance(bound, Deferred):
            return bound.scope.env
        return scope.env if definition.nested else {}

    def let(self, expr: Let, scope: Scope) -> tuple[Scope, dict[Definition, Deferred]]:
        inner = scope.binding({})
        defined = {
            definition: Deferred(
                definition.body, inner, recursive=self._analysis.is_recursive(definition)
            )
            for definition in expr.definitions
        }
        inner.env.update(defined.items())
        return inner, defined

    def peel(self, expr: Expr, scope: Scope) -> tuple[Expr, Scope]:
        """The expression that `expr` stands for. It needs no C, so nothing in it is remembered."""
        while inner := self._unfold(expr, scope):
            expr, scope = inner
        return expr, scope

    def _unfold(self, expr: Expr, scope: Scope) -> tuple[Expr, Scope] | None:
        match expr:
            case Call(definition=callee) if not self._analysis.is_recursive(callee):
                env = self.home(callee, scope)
                return callee.body, scope.within(self._with(env, callee.params, expr.args, scope))
            case Ref() if isinstance(bound := scope.env[expr.local], Deferred):
                env = bound.scope.env
                if isinstance(bound.expr, Lambda):
                    env = self._with(env, bound.expr.params, expr.args, scope)
                    return bound.expr.body, scope.within(env)
                return bound.expr, scope.within(env)
            case Let():
                return expr.body, self.let(expr, scope)[0]
            case Mapped() if not is_variable(expr, scope):
                return expr.expr, scope
            case Op() if expr.operator.name == "'":
                return expr.args[0], scope.prime()
        return None

    def _with(self, env: Env, params: tuple[Local, ...], args: tuple[Expr, ...], at: Scope) -> Env:
        bound = [self.argument(arg, at, is_new=False) for arg in args]
        return {**env, **dict(zip(params, bound, strict=True))}

    def is_free_of_risk(self, bound: Binding, scope: Scope) -> bool:
        """Whether the value can be had at once: with no work, and no chance of failure."""
        if not isinstance(bound, Deferred):
            return isinstance(bound, Slot)
        if bound.value and bound.scope.states == scope.states:
            return True
        is_known = not (scope.states.primed or scope.states.partial)
        return self._gen.fold(bound.expr) is not None or (isinstance(bound.expr, Var) and is_known)

    def value(self, bound: Binding, scope: Scope) -> str:
        code = self.part(bound, scope)
        return whole(code) if self._gen.parts.stands_for_part(bound) else code

    def _goal_of(self, bound: Deferred) -> Goal:
        return AS_PART if self._gen.parts.stands_for_part(bound) else VALUE

    def part(self, bound: Binding, scope: Scope) -> str:
        """Its value, with its origin if it has one."""
        if isinstance(bound, Slot):
            return scope.read(bound)
        if isinstance(bound, Passed):
            return f"{'' if self._gen.records else '(V)'}rt_force(w,{scope.read(bound.slot)})"
        goal = self._goal_of(bound)
        home, estimates = bound.scope, self._gen.estimates
        level = self.level(bound.expr, home.env)
        if level is Level.CONSTANT:
            scope = Scope(scope.function, scope.env, home.states, scope.remembered)
        at_home = scope.states == home.states
        if bound.value and at_home:
            return scope.read(bound.value)
        if self.is_free_of_risk(bound, scope) or estimates.is_constant(bound.expr):
            return self._gen.write(bound.expr, scope.within(home.env), goal)
        code = self.use(bound, scope, goal)
        if not (bound.prepared and at_home and self.is_steady(bound)):
            return code
        if bound.cell is None:
            bound.cell = home.function.new_cell(2)
        cell = f"{scope.function.frame_of(home.function)}[{bound.cell}]"
        if self._gen.records:
            return f"({goal.type})(rt_kept(w,&{cell})?:rt_keep_value(w,&{cell},{code}))"
        return f"(V)({cell}?:({cell}={code}))"

    def is_steady(self, bound: Deferred) -> bool:
        """Whether it has one value for as long as it is in scope."""
        changing = Level.STATE if bound.scope.states.primed else Level.ACTION
        return bound.settled or self.level(bound.expr, bound.scope.env) < changing

    def use(self, bound: Deferred, scope: Scope, goal: Goal) -> str:
        """Compile a deferred expression in place if that cannot multiply, else in a function."""
        gen, expr, env = self._gen, bound.expr, bound.scope.env
        once, bound.once = bound.once, False
        if goal.then or (not bound.recursive and (once or self._is_tiny(bound))):
            return gen.write(expr, scope.within(env), goal)
        key = (scope.states, goal.want)
        if key not in bound.outlined:
            parent = innermost(bound.scope.function, scope.states.owner)
            function = bound.outlined[key] = Function(gen.unit, goal.type, parent)
            inner = Goal(goal.want, function.parameter() if goal.operand else None)
            body = gen.write(expr, Scope(function, env, scope.states), inner)
            function.body = nested(body, goal.type, call=False) if bound.recursive else body
        operands = [scope.read(goal.operand)] if goal.operand else []
        return scope.function.call(bound.outlined[key], *operands)

    def _is_tiny(self, bound: Deferred) -> bool:
        free = [bound.scope.env[local] for local in self._analysis[bound.expr].free]
        alone = not any(isinstance(other, Deferred) for other in free)
        return alone and self._gen.estimates.size(bound.expr) <= INLINE_SIZE // 2

    def prepare(self, bound: Deferred, needed: bool) -> str:
        """The statement that brings a deferred expression into scope."""
        scope, expr = bound.scope, bound.expr
        if needed and not self.is_free_of_risk(bound, scope) and self.may_be_early(bound):
            goal = self._goal_of(bound)
            statement, bound.value = scope.hold(self._gen.write(expr, scope, goal), goal.type)
            return statement
        bound.prepared = True
        return self._gen.unit.later(lambda: "" if bound.cell is None else f"f[{bound.cell}]=0;")

    def may_be_early(self, bound: Binding) -> bool:
        """Whether a value that is sure to be needed can be computed before it is asked for."""
        if not isinstance(bound, Deferred):
            return True
        expr = bound.expr
        if isinstance(expr, Lambda) or bound.recursive or self.stands_for_lazy(bound):
            return False
        return not (self._analysis[expr].effect or self.stands_for_bundle(bound))

    def stands_for_bundle(self, bound: Deferred) -> bool:
        """Whether it is some variables together, of which a recording may need only one."""
        return self._gen.records and bool(bundled(self.peel(bound.expr, bound.scope)[0]))


def is_variable(expr: Expr, scope: Scope) -> bool:
    if isinstance(expr, Mapped):
        return scope.states.primed and expr.variable in scope.states.unknowns
    return isinstance(expr, Var)
