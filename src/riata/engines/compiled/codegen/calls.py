"""Names, `LET`, `IF` and `CASE`, for any goal.

TLA+ passes arguments by name. Here an argument travels in the cheapest way that means the same:

- as a word, if it is sure to be needed or costs nothing;
- as a thunk, if it may never be needed;
- as the expression itself, if it is an operator, is primed or assigned by the callee, or is a
  described set. The callee is then inlined, or if it is recursive, specialised.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from enum import Enum
from typing import TYPE_CHECKING

from riata.core.ir import Call, Definition, Expr, Lambda, Let, Level, Local, Mapped, Op, Ref
from riata.core.ir.infinite import binds_over_sets
from riata.core.ir.shapes import is_function
from riata.engines.compiled.codegen.frames import (
    PART,
    Function,
    Slot,
    block,
    innermost,
    nested,
    unsupported,
)
from riata.engines.compiled.codegen.goals import AS_PART, TRUTH, VALUE, Goal, Then, Want
from riata.engines.compiled.codegen.names import is_variable
from riata.engines.compiled.codegen.scope import (
    Binding,
    Deferred,
    Env,
    Passed,
    Scope,
    States,
    primes_arguments,
)

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_MOST_SPECIALISATIONS = 12  # Of one definition within one another.


class _By(Enum):
    WORD = "V"
    PART = PART
    THUNK = "Thunk*"
    CLOSURE = "const Closure*"
    NAME = ""


class Calls:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator
        self._names = generator.names
        self._variants: dict[Hashable, Function] = {}
        self._unfinished = Counter[Definition]()

    @property
    def is_in_recursion(self) -> bool:
        return any(map(self._gen.analysis.is_recursive, +self._unfinished))

    def through(self, expr: Expr, scope: Scope, goal: Goal) -> str | None:
        """The C for `expr` if it only stands for another expression, and otherwise `None`."""
        match expr:
            case Ref():
                return self._reference(expr, scope, goal)
            case Call():
                return self._call(expr, scope, goal)
            case Let():
                return self._let(expr, scope, goal)
            case Mapped() if not is_variable(expr, scope):
                return self._gen.write(expr.expr, scope, goal)
            case Op() if expr.operator.name == "'":
                return self._gen.write(expr.args[0], scope.prime(), goal)
            case Op() if expr.operator.name in ("IF", "CASE"):
                return self._choice(expr.args, scope, goal)
        return None

    def _choice(self, args: tuple[Expr, ...], scope: Scope, goal: Goal) -> str:
        if goal.then:
            goal = replace(goal, then=self._gen.actions.shared(goal.then, scope))

        def arm(expr: Expr) -> str:
            return self._gen.chosen(expr, self._gen.write(expr, scope, goal))

        test = self._gen.choices.condition if goal.then or goal.divides else self._gen.test
        arms = [f"{test(args[i], scope)}?{arm(args[i + 1])}:" for i in range(0, len(args) - 1, 2)]
        otherwise = arm(args[-1]) if len(args) % 2 else "FAIL"
        return f"({''.join(arms)}{otherwise})"

    def _let(self, expr: Let, scope: Scope, goal: Goal) -> str:
        estimates = self._gen.estimates
        inner, defined = self._names.let(expr, scope)
        needed = estimates.needed(expr.body) if goal.is_whole else frozenset()
        statements = []
        for definition, deferred in defined.items():
            if not definition.params:
                deferred.settled = goal.want is not Want.STEPS
                deferred.once = estimates.uses(expr)[definition] == 1
                statements.append(self._names.prepare(deferred, definition in needed))
                if deferred.recursive and is_function(definition.body):
                    statement, deferred.serial = scope.hold("rt_serial(w)")
                    statements.append(statement)
        return block("".join(statements), self._gen.write(expr.body, inner, goal))

    def _reference(self, expr: Ref, scope: Scope, goal: Goal) -> str | None:
        bound = scope.env[expr.local]
        if expr.args:
            args = [self._names.argument(arg, scope) for arg in expr.args]
            return self.apply_operator(bound, args, scope, goal)
        if goal.is_whole:
            return self._named(bound, scope, goal)
        if isinstance(bound, Deferred):
            return self._names.use(bound, scope, goal)
        return None

    def _named(self, bound: Binding, scope: Scope, goal: Goal) -> str:
        if goal.want is Want.PART:
            return self._names.part(bound, scope)
        return self._gen.as_goal(self._names.value(bound, scope), goal)

    def apply_operator(
        self, operator: Binding, args: Sequence[Binding], scope: Scope, goal: Goal
    ) -> str | None:
        if isinstance(operator, Deferred):
            assert isinstance(operator.expr, Lambda)
            params, body = operator.expr.params, operator.expr.body
            return self._inline(params, body, operator.scope.env, args, scope, goal)
        assert isinstance(operator, Passed)
        if not goal.is_whole:
            return None
        closure = scope.read(operator.slot)
        thunks = [self._thunk(arg, scope) for arg in args]
        function = f"((V(*)(W*,Cell*{',Thunk*' * len(args)})){closure}->function)"
        return self._gen.as_goal(f"{function}(w,{closure}->up,{','.join(thunks)})", goal)

    def _inline(
        self,
        params: tuple[Local, ...],
        body: Expr,
        home: Env,
        args: Sequence[Binding],
        scope: Scope,
        goal: Goal,
    ) -> str:
        estimates = self._gen.estimates
        needed = estimates.needed(body) if goal.is_whole else frozenset()
        statements = []
        for param, arg in zip(params, args, strict=True):
            if isinstance(arg, Deferred) and arg.is_new:
                arg.is_new = False
                arg.settled = goal.want is not Want.STEPS
                arg.once = estimates.uses(body)[param] == 1
                statements.append(self._names.prepare(arg, param in needed))
        inner = scope.within({**home, **dict(zip(params, args, strict=True))})
        return block("".join(statements), self._gen.write(body, inner, goal))

    def _call(self, call: Call, scope: Scope, goal: Goal) -> str:
        callee, gen = call.definition, self._gen
        local = scope.env.get(callee)
        if local and not call.args and goal.is_whole:
            return self._named(local, scope, goal)
        if goal.divides and gen.analysis.is_recursive(callee):
            goal = TRUTH
        if goal.action is not None:
            goal = replace(goal, action=gen.action_number(callee))
        args = [self._names.argument(arg, scope) for arg in call.args]
        ways = self._ways(callee, args, scope, goal)
        is_open = not gen.analysis[callee.body].free <= set(callee.params)
        unshared = (goal.then and not goal.then.name) or (is_open and not local)
        if not gen.analysis.is_recursive(callee) and (
            unshared or _By.NAME in ways or gen.estimates.is_small(callee)
        ):
            home = self._names.home(callee, scope)
            return self._inline(callee.params, callee.body, home, args, scope, goal)
        return self._call_variant(call, args, ways, scope, goal)

    def _ways(self, callee: Definition, args: list[Binding], scope: Scope, goal: Goal) -> list[_By]:
        names, analysis = self._names, self._gen.analysis
        facts = analysis[callee.body]
        needed = self._gen.estimates.needed_by(callee) if goal.is_whole else frozenset()
        around = [scope.env[local] for local in facts.free - set(callee.params) if local.arity]
        primes_all = any(primes_arguments(operator, analysis) for operator in (*args, *around))
        ways = []
        for param, arg in zip(callee.params, args, strict=True):
            # Specialising on an argument that each call builds anew would never end.
            again = self._unfinished[callee] and isinstance(arg, Deferred) and arg.is_new
            if param.arity:
                ways.append(_By.CLOSURE if again or isinstance(arg, Passed) else _By.NAME)
                continue
            if isinstance(arg, Deferred):
                varies = names.level(arg.expr, arg.scope.env) is not Level.CONSTANT
                moved = primes_all or param in facts.primed or param in facts.enabled
                assigned = goal.then and names.may_assign(arg.expr, scope.within(arg.scope.env))
                lazy = names.stands_for_lazy(arg) and self._gen.fold(arg.expr) is None
                # A filter of an infinite set, or a function on one, has no word.
                endless = names.stands_for_infinite(arg) and binds_over_sets(arg.expr, callee.body)
                is_named = (lazy or names.stands_for_bundle(arg)) and not again
                if (varies and moved) or assigned or is_named or endless:
                    ways.append(_By.NAME)
                    continue
            early = param in needed and names.may_be_early(arg)
            if not (early or names.is_free_of_risk(arg, scope)):
                ways.append(_By.THUNK)
            elif self._gen.parts.stands_for_part(arg) and self._gen.parts.keeps_origins(callee):
                ways.append(_By.PART)
            else:
                ways.append(_By.WORD)
        return ways

    def _call_variant(
        self, call: Call, args: list[Binding], ways: list[_By], scope: Scope, goal: Goal
    ) -> str:
        """Call the C function for this definition, goal and manner of passing the arguments."""
        callee, states = call.definition, scope.states
        facts = self._gen.analysis[callee.body]
        by_name = tuple(arg for arg, way in zip(args, ways, strict=True) if way is _By.NAME)
        closed = facts.free <= set(callee.params) and not (facts.effect or facts.level)
        local = None if closed else scope.env.get(callee)
        owners = [b.scope.function for b in (local, *by_name) if isinstance(b, Deferred)]
        parent = innermost(*owners, states.owner) if owners else None
        # Code without states is taken for a constant's, whose effects a recording may leave out.
        has_effect = facts.effect and states.current
        own_states = not parent and bool(facts.level or goal.then or has_effect)
        seen = states if parent else states[2:] if own_states else None
        ending = goal.then and goal.then.name
        key = (
            callee,
            local,
            tuple(ways),
            by_name,
            seen,
            goal.want,
            ending,
            goal.action,
            goal.divides,
        )

        passed = [scope.read(states.current), scope.read(states.next)] if own_states else []
        passed += [scope.read(goal.operand)] if goal.operand else []
        if goal.then and not ending:
            passed.append(self._closure_of(self._gen.actions.outline(goal.then, scope), scope))
        for arg, way in zip(args, ways, strict=True):
            if way in (_By.WORD, _By.PART):
                passed.append(self._evaluated(arg, scope, VALUE if way is _By.WORD else AS_PART))
            elif way is not _By.NAME:
                passed.append((self._thunk if way is _By.THUNK else self._closure)(arg, scope))

        if key not in self._variants:
            function = self._variants[key] = Function(self._gen.unit, goal.type, parent)
            if own_states:
                current, next = function.parameter("const V*"), function.parameter("V*")
                states = states._replace(current=current, next=next)
            inner_goal = _goal_in(function, goal)
            env = dict(self._names.home(callee, scope)) if local else {}
            for param, arg, way in zip(callee.params, args, ways, strict=True):
                if way is _By.NAME:
                    assert isinstance(arg, Deferred)
                    arg.is_new = False
                    env[param] = arg
                else:
                    slot = function.parameter(way.value)
                    env[param] = slot if way in (_By.WORD, _By.PART) else Passed(slot)
            inner = Scope(function, env, states if parent or own_states else States())
            function.body = self._body(call, inner, inner_goal, local)
        return scope.function.call(self._variants[key], *passed)

    def _body(self, call: Call, scope: Scope, goal: Goal, local: Binding | None) -> str:
        callee, gen = call.definition, self._gen
        if self._unfinished[callee] == _MOST_SPECIALISATIONS:
            reason = f"each call of {callee.name} makes a new primed argument or infinite set"
            raise unsupported(reason, call.span)
        self._unfinished[callee] += 1
        body, recursive = callee.body, gen.analysis.is_recursive(callee)
        keys = None
        if recursive and goal.want is Want.POINT:
            keys = self._keys_of_point(body, scope, goal, local)
        if keys:  # Without this, a recursive function could take exponential time.
            code = gen.recalled(body.span, keys, gen.write(body, scope, goal), "V", always=True)
        else:
            code = gen.remembering(body, scope, goal, lambda inner: gen.write(body, inner, goal))
        self._unfinished[callee] -= 1
        is_call = bool(callee.params) or goal.want is Want.POINT
        return nested(code, goal.type, is_call) if recursive else code

    def _keys_of_point(
        self, body: Expr, scope: Scope, goal: Goal, local: Binding | None
    ) -> list[str] | None:
        if keys := self._gen.keys(body, scope, goal):
            return [self._gen.whole_key(key) for key in keys]
        if not (isinstance(local, Deferred) and local.serial and self._names.is_steady(local)):
            return None
        at_home = scope.states == local.scope.states
        segment = ["(V)w->segment"] * self._gen.records
        return [scope.read(local.serial), scope.read(goal.operand), *segment] if at_home else None

    def _evaluated(self, arg: Binding, scope: Scope, goal: Goal) -> str:
        if isinstance(arg, Deferred) and arg.is_new:
            return self._gen.write(arg.expr, scope, goal)
        return self._named(arg, scope, goal)

    def _thunk(self, arg: Binding, scope: Scope) -> str:
        if isinstance(arg, Passed):
            return scope.read(arg.slot)
        if self._names.is_free_of_risk(arg, scope):
            return f"&(Thunk){{{{{self._names.part(arg, scope)}}}}}"
        function = Function(self._gen.unit, PART, scope.function)
        function.body = self._evaluated(arg, scope.moved_to(function), AS_PART)
        return f"&(Thunk){{{{0}},{function.name},{scope.function.frame_of(scope.function)}}}"

    def _closure(self, operator: Binding, scope: Scope) -> str:
        if isinstance(operator, Passed):
            return scope.read(operator.slot)
        assert isinstance(operator, Deferred) and isinstance(operator.expr, Lambda)
        function = Function(self._gen.unit, "V", scope.function)
        args = [Passed(function.parameter("Thunk*")) for _ in operator.expr.params]
        function.body = self.apply_operator(operator, args, scope.moved_to(function), VALUE) or ""
        return self._closure_of(function, scope)

    @staticmethod
    def _closure_of(function: Function, scope: Scope) -> str:
        assert function.parent
        return f"&(Closure){{(void*){function.name},{scope.function.frame_of(function.parent)}}}"


def _goal_in(function: Function, goal: Goal) -> Goal:
    """The goal as a function sees it that is passed what the goal mentions."""
    if goal.operand:
        return replace(goal, operand=function.parameter())
    if goal.then and not goal.then.name:
        rest: Slot = function.parameter("const Closure*")

        def resume(caller: Function) -> str:
            closure = rest.read(caller)
            return f"((int(*)(W*,Cell*)){closure}->function)(w,{closure}->up)"

        return replace(goal, then=Then(resume, short=True))
    return goal
