"""The C that reads or replaces a part of a variable without depending on the rest of it.

`csrc/parts.c` says what a Part is. Any value will do as one, so where no rule applies the goal
falls back on the value, which reads whole whatever it is made from.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from riata.core.ir import (
    Binder,
    Binds,
    Call,
    Definition,
    Except,
    Expr,
    Let,
    Local,
    Mapped,
    Op,
    Ref,
    Var,
    Variable,
    reachable,
)
from riata.core.ir.infinite import finite_side
from riata.engines.compiled.codegen.frames import PART, Slot, block
from riata.engines.compiled.codegen.goals import AS_PART, VALUE
from riata.engines.compiled.codegen.narrowing import narrow
from riata.engines.compiled.codegen.scope import Binding, Env, Passed, Scope, bundled
from riata.engines.compiled.codegen.updates import changed_functions

if TYPE_CHECKING:
    from riata.engines.compiled.codegen.generator import Generator

_COMBINING = {"\\cup": "rt_part_union", "\\": "rt_part_difference", "@@": "rt_part_merge"}


def whole(part: str) -> str:
    return f"rt_whole(w,{part})"


def with_origin(word: str, index: int, is_later: bool) -> str:
    """A variable's word as a Part. It `is_later` if it is not that of the state at hand."""
    return f"PRIMED({word},{index})" if is_later else f"VARIABLE({word},{index},0)"


def word_of(variable: Var | Mapped, scope: Scope) -> str:
    slot = f"{scope.visible_state}[{variable.variable.index}]"
    return f"READ({slot})" if scope.states.primed or scope.states.partial else slot


class Parts:
    def __init__(self, generator: Generator) -> None:
        self._gen = generator
        self._sources: dict[Expr, frozenset[Local | None]] = {}
        self._recursing: set[Definition] = set()

    def keeps_origins(self, callee: Definition) -> bool:
        """A recursion that branches must remember its results, so it reads its arguments whole."""
        is_linear = not callee.nested and self._gen.estimates.uses(callee.body)[callee] == 1
        return is_linear or not self._gen.analysis.is_recursive(callee)

    def is_part(self, expr: Expr, env: Env) -> bool:
        """Whether the value may be a copy of a part of the state."""
        sources = self._sources_of(expr) if self._gen.records else ()
        return any(source is None or self.stands_for_part(env[source]) for source in sources)

    def stands_for_part(self, bound: Binding) -> bool:
        if isinstance(bound, Slot):
            return bound.type == PART
        if isinstance(bound, Passed):
            return self._gen.records
        if bound.is_part is None:
            bound.is_part = not bound.recursive and self.is_part(bound.expr, bound.scope.env)
        return bound.is_part

    def is_function_part(self, expr: Expr, scope: Scope) -> bool:
        return self.is_part(expr, scope.env) and not self._gen.names.is_pointwise(expr, scope.env)

    def is_set_part(self, expr: Expr, scope: Scope) -> bool:
        return self.is_part(expr, scope.env) and not self._gen.names.is_lazy(expr, scope.env)

    def _sources_of(self, expr: Expr) -> frozenset[Local | None]:
        """The locals that it may be a part of, and `None` for a variable."""
        if expr not in self._sources:
            self._sources[expr] = frozenset(self._find_sources(expr))
        return self._sources[expr]

    def _find_sources(self, expr: Expr) -> set[Local | None]:
        inner: tuple[Expr, ...] = ()
        found: set[Local | None] = set()
        match expr:
            case Var() | Mapped():
                return {None}
            case Ref() if not expr.args:
                return {expr.local}
            case _ if changed := changed_functions(expr):
                inner = changed
            case Call() if expr.definition in self._recursing:
                inner = expr.args
            case Call(definition=callee) if self.keeps_origins(callee):
                self._recursing.add(callee)
                own = self._sources_of(callee.body)
                self._recursing.remove(callee)
                found = set(own) - set(callee.params)
                inner = tuple(a for p, a in zip(callee.params, expr.args, strict=True) if p in own)
            case Let():
                inner = (expr.body,)
            case Except():
                inner = (expr.base,)
            case Binder(kind=Binds.FILTER, bounds=[bound]) if bound.domain:
                inner = (bound.domain,)
            case _ if bundled(expr):
                return {None}
            case Op() if expr.operator.name in ("IF", "CASE"):
                inner = (*expr.args[1::2], expr.args[-1])
            case Op() if expr.operator.name in ("\\cup", "@@"):
                inner = expr.args
            case Op() if expr.operator.name in ("'", "f[x]", "DOMAIN", "\\"):
                inner = expr.args[:1]
        return found.union(*map(self._sources_of, inner))

    def of(self, expr: Expr, scope: Scope) -> str:
        return self._gen.write(expr, scope, AS_PART)

    def description(self, expr: Expr, scope: Scope) -> tuple[str, Slot]:
        """Hold a set that is to be ranged over."""
        if self.is_set_part(expr, scope):
            return scope.hold(self.of(expr, scope), PART)
        return scope.hold(self._gen.described.description(expr, scope))

    def write(self, expr: Expr, scope: Scope) -> str:
        gen = self._gen
        if not self.is_part(expr, scope.env):
            return gen.value(expr, scope)
        if code := gen.updates.write(expr, scope) or gen.calls.through(expr, scope, AS_PART):
            return code
        match expr:
            case Var() | Mapped():
                return self.variable(expr, scope)
            case Except() if self.is_function_part(expr.base, scope):
                return self.excepted(expr, scope, self.of(expr.base, scope))
            case Op() if expr.operator.name in _COMBINING and finite_side(expr) is None:
                operands = ",".join([self.of(arg, scope) for arg in expr.args])
                return f"{_COMBINING[expr.operator.name]}(w,{operands})"
            case Op() if code := self.selection(expr, scope):
                return code
            case Binder(kind=Binds.FILTER) if narrowed := narrow(gen, expr, scope):
                code = gen.expressions.write(narrowed.binder, narrowed.scope, VALUE)
                code = f"({narrowed.exact}?:{code})" if narrowed.exact else code
                return block(narrowed.statement, code)
        return gen.value(expr, scope)

    def selection(self, expr: Op, scope: Scope) -> str | None:
        """`f[x]` or `DOMAIN f`, if `f` is a part."""
        if expr.operator.name not in ("f[x]", "DOMAIN") or not self.is_function_part(
            expr.args[0], scope
        ):
            return None
        head, home = self._gen.names.peel(expr.args[0], scope)
        if component := bundled(head).get(self._gen.fold(expr.args[-1])):
            is_partial = home.states.primed or home.states.partial
            reads = [f"(void){word_of(each, home)};" for each in bundled(head).values()]
            return block("".join(reads) * is_partial, self.variable(component, home))
        function = self.of(expr.args[0], scope)
        if expr.operator.name == "DOMAIN":
            return f"rt_part_domain(w,{function})"
        return f"rt_part_apply(w,{function},{self._gen.value(expr.args[1], scope)})"

    def variable(self, expr: Var | Mapped, scope: Scope) -> str:
        """Its word, with its origin if it has one."""
        word, index = word_of(expr, scope), expr.variable.index
        is_later = scope.states.primed or scope.states.partial
        if not self._gen.records or isinstance(expr, Mapped):
            return word
        return with_origin(word, index, is_later)

    def assigned(self, variable: Var | Mapped, part: str) -> str:
        """The word to give a primed variable."""
        if not self._gen.records:
            return part
        if isinstance(variable, Mapped):
            return whole(part)
        return f"rt_for_variable(w,{variable.variable.index},{part})"

    def to_assign(self, variable: Var | Mapped, expr: Expr, scope: Scope) -> str:
        """The word of an expression, to give a primed variable."""
        if not self._gen.records or isinstance(variable, Mapped) or self._composes:
            return self.assigned(variable, self.of(expr, scope))
        part = self._gen.updates.assigned(variable.variable, expr, scope)
        return f"rt_to_assign(w,{variable.variable.index},{part})"

    @cached_property
    def _composes(self) -> bool:
        """Then a primed variable may belong to a state in the middle of a step."""
        exprs = reachable(*filter(None, [self._gen.model.next]))
        return any(isinstance(expr, Op) and expr.operator.name == "\\cdot" for expr in exprs)

    def probed(self, expr: Op, scope: Scope) -> str | None:
        """`a \\ b` or `a \\cap b`, if only those elements of a part matter that the other has."""
        is_part = [self.is_set_part(arg, scope) for arg in expr.args]
        if is_part != [False, True] and (is_part != [True, False] or expr.operator.name == "\\"):
            return None
        held = [scope.hold(self.of(arg, scope), PART) for arg in expr.args]
        (_, part), (_, other) = held if is_part[0] else held[::-1]
        function = "rt_difference" if expr.operator.name == "\\" else "rt_intersection"
        statements = "".join(statement for statement, _ in held)
        probe = f"rt_part_probe(w,{part.name},{whole(other.name)});"
        return block(statements + probe, f"{function}(w,{held[0][1].name},{held[1][1].name})")

    def excepted(self, expr: Except, scope: Scope, base: str, next: Variable | None = None) -> str:
        """`next` is the primed variable that is sure to be given the result."""
        gen = self._gen
        statements, old = scope.hold(base, PART)
        keys = [scope.hold(gen.value(key, scope)) for key in expr.path]
        statements += "".join(statement for statement, _ in keys)
        way, site = [old.name], gen.site(expr.span)
        for _, key in keys:
            lookup = f"rt_part_to_replace(w,{old.name},{key.name},{site})"
            statement, old = scope.hold(f"{old.name}?{lookup}:0", PART)
            statements += statement
            way.append(old.name)
        code = self.of(expr.value, scope.binding({expr.old: old}))
        last = f"w,{way[-2]},{keys[-1][1].name},{way[-1]},{code}"
        code = f"rt_part_overwrite({last},{next.index})" if next else f"rt_part_replace({last})"
        for depth in reversed(range(len(keys) - 1)):
            code = f"rt_part_update(w,{way[depth]},{keys[depth][1].name},{code})"
        return block(statements, f"{old.name}?{code}:{way[0]}")
