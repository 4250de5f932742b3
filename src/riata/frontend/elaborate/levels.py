"""Level checking: nothing is primed twice, and temporal formulas do not mix with actions.

An expression is evaluated abstractly, with levels for values. A definition is evaluated once with
constant arguments, and again for each other combination of levels that it is really given.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from typing import TypeAlias

from riata.core.dataclass import dataclass
from riata.core.diagnostics import RiataError, Span
from riata.core.ir import Binds, Level
from riata.frontend.elaborate.level_rules import KINDS, check_binder, check_mixing, level_of_builtin
from riata.frontend.elaborate.problems import error
from riata.frontend.elaborate.symbols import (
    Builtin,
    Defined,
    Imported,
    Instance,
    Parameter,
    Symbol,
    Uses,
    signature,
)
from riata.frontend.syntax import tree

_Operator: TypeAlias = Callable[[Sequence["_Argument"]], Level]
_Argument: TypeAlias = Level | _Operator
_Substituted: TypeAlias = frozenset[tuple[Parameter, Level]]
_Memo: TypeAlias = dict[tuple[Defined, tuple[_Argument, ...], _Substituted], Level]


@dataclass(slots=True)
class _Scope:
    substituted: _Substituted = frozenset()
    """The parameters of modules that an instance has given another level than their own."""
    bound: dict[tree.Name, _Argument] = field(default_factory=dict)
    """Locals that are not listed are constants."""
    lets: dict[tree.Let, tuple[_Scope, _Memo]] = field(default_factory=dict)
    as_written: bool = False
    """Whether this is the one evaluation in which the shape of temporal formulas is checked."""

    def binding(self, names: Sequence[tree.Name], values: Sequence[_Argument]) -> _Scope:
        bound = self.bound | dict(zip(names, values, strict=True))
        return _Scope(self.substituted, bound, self.lets, self.as_written)

    def entering(self, let: tree.Let) -> _Scope:
        inner = _Scope(self.substituted, self.bound, dict(self.lets), self.as_written)
        inner.lets[let] = (inner, {})
        return inner


def _own_level(parameter: Parameter) -> Level:
    return Level.STATE if parameter.is_variable else Level.CONSTANT


class Levels:
    def __init__(
        self, uses: Uses, override: Callable[[Symbol, Span], Symbol | None] | None = None
    ) -> None:
        """`override` gives what a use of a symbol stands for under a cfg; `None` is a value."""
        self._uses = uses
        self._override = override
        self._memo: _Memo = {}
        self._entered: list[Defined] = []

    def of(self, symbol: Symbol, span: Span) -> Level:
        """The level of a symbol that takes no arguments."""
        return self._use(symbol, (), span, _Scope())

    def check(self, units: Sequence[Defined | Instance], recursive: Sequence[Defined]) -> None:
        for unit in units:
            if isinstance(unit, Instance):
                self._check_instance(unit, _Scope(as_written=True))
            elif unit.body:
                level = self._expr(unit.body, _Scope(as_written=True))
                if level and unit in unit.module.assumptions:
                    raise error(
                        "level",
                        f"an assumption must be about constants only, but this is {KINDS[level]}",
                        unit.body.span,
                        "to check it in every state, make it an INVARIANT",
                    )
        for definition in recursive:
            self._check_recursive(definition)

    def _check_recursive(self, definition: Defined) -> None:
        assert definition.body
        for param in definition.params:
            try:
                self._expr(definition.body, _Scope(bound={param: Level.ACTION}))
            except RiataError:
                message = f"`{definition.name}` is RECURSIVE, so it cannot prime `{param.name}`"
                help = "prime the argument where the operator is used"
                raise error("level", message, param.span, help) from None

    def _check_instance(self, instance: Instance, scope: _Scope) -> None:
        for parameter, expr in instance.substitutions.items():
            level = self._substitute(parameter, expr, scope)
            operator = self._argument(expr, parameter.arity, scope) if parameter.arity else level
            if not isinstance(operator, Level):
                try:
                    operator([Level.ACTION] * parameter.arity)
                except RiataError:
                    message = f"`{parameter.name}` cannot be replaced by an operator that primes"
                    raise error("level", f"{message} an argument", expr.span) from None
            if level is Level.TEMPORAL and self._is_assumed(parameter, instance):
                message = f"an assumption uses `{parameter.name}`, so it cannot be {KINDS[level]}"
                raise error("level", message, expr.span)
            # A module without variables means the same whatever its constants stand for.
            if level > _own_level(parameter) and not instance.target.is_constant:
                what = "variable" if parameter.is_variable else "constant"
                message = (
                    f"`{parameter.name}` is a {what} of module {instance.target.name}, "
                    f"so it cannot be replaced by {KINDS[level]}"
                )
                raise error("level", message, expr.span)

    def _is_assumed(self, parameter: Parameter, instance: Instance) -> bool:
        varying = _Scope(frozenset({(parameter, Level.STATE)}))
        assumed = (each.body for each in instance.target.assumptions if each.body)
        return any(self._expr(body, varying) for body in assumed)

    def _substitute(self, parameter: Parameter, expr: tree.Expr, scope: _Scope) -> Level:
        value = self._argument(expr, parameter.arity, scope)
        return value if isinstance(value, Level) else value([Level.CONSTANT] * parameter.arity)

    def _expr(self, expr: tree.Expr, scope: _Scope) -> Level:
        match expr:
            case tree.Apply() | tree.Path():
                symbol, args = self._uses[expr]
                if isinstance(symbol, Builtin):
                    levels = [self._expr(arg, scope) for arg in args]
                    if scope.as_written and any(levels):
                        check_mixing(symbol.name, args, levels, expr.span)
                    return level_of_builtin(symbol.name, levels, expr.span)
                takes = signature(symbol)
                values = [self._argument(a, n, scope) for a, n in zip(args, takes, strict=True)]
                return self._use(symbol, tuple(values), expr.span, scope)
            case tree.Binder():
                return self._binder(expr, scope)
            case tree.Let():
                return self._let(expr, scope)
            case tree.Record():
                return max(self._expr(value, scope) for value in expr.values)
            case tree.Except():
                level = self._expr(expr.base, scope)
                for update in expr.updates:
                    level = max(level, *(self._expr(key, scope) for key in update.path))
                    inner = scope.binding([update.old], [level])
                    level = max(level, self._expr(update.value, inner))
                return level
            case tree.Label() | tree.Lambda():
                return self._expr(expr.body, scope)
        return Level.CONSTANT

    def _binder(self, binder: tree.Binder, scope: _Scope) -> Level:
        if binder.kind in (Binds.TEMPORAL_FORALL, Binds.TEMPORAL_EXISTS):
            self._expr(binder.body, scope.binding(binder.names, [Level.STATE] * len(binder.names)))
            return Level.TEMPORAL
        domains = {b.domain: self._expr(b.domain, scope) for b in binder.bounds if b.domain}
        body = self._expr(binder.body, scope)
        check_binder(binder, domains, body)
        return max([body, *domains.values()])

    def _let(self, let: tree.Let, scope: _Scope) -> Level:
        inner = scope.entering(let)
        if scope.as_written:
            for unit in let.units:
                if isinstance(unit, tree.Definition):
                    self._expr(unit.body, inner)
        return self._expr(let.body, inner)

    def _argument(self, expr: tree.Expr, arity: int, scope: _Scope) -> _Argument:
        if not arity:
            return self._expr(expr, scope)
        if isinstance(expr, tree.Lambda):
            params, body = expr.params, expr.body
            if scope.as_written:
                self._expr(body, scope)
            outer = replace(scope, as_written=False)
            return lambda args: self._expr(body, outer.binding(params, args))
        assert isinstance(expr, tree.Apply | tree.Path)
        symbol = self._uses[expr].symbol
        return lambda args: self._use(symbol, tuple(args), expr.span, scope)

    def _use(self, symbol: Symbol, args: tuple[_Argument, ...], at: Span, scope: _Scope) -> Level:
        meant = self._override(symbol, at) if self._override else symbol
        return Level.CONSTANT if meant is None else self._apply(meant, args, at, scope)

    def _apply(self, symbol: Symbol, args: tuple[_Argument, ...], at: Span, scope: _Scope) -> Level:
        if isinstance(symbol, Imported):
            return self._through(symbol, args, at, scope)
        if isinstance(symbol, Defined) and symbol.body:
            return self._call(symbol, args, at, scope)
        levels = [arg if isinstance(arg, Level) else Level.CONSTANT for arg in args]
        own: _Argument = Level.CONSTANT
        if isinstance(symbol, Builtin):
            return level_of_builtin(symbol.name, levels, at)
        if isinstance(symbol, Parameter):
            own = dict(scope.substituted).get(symbol, _own_level(symbol))
        elif isinstance(symbol, tree.Name):
            own = scope.bound.get(symbol, own)
        elif isinstance(symbol, Defined):  # A primitive, which may apply the operators it is given.
            for arg, arity in zip(args, signature(symbol), strict=True):
                if not isinstance(arg, Level):
                    levels.append(arg([Level.CONSTANT] * arity))
        return max([own, *levels]) if isinstance(own, Level) else own(args)

    def _through(
        self, symbol: Imported, args: tuple[_Argument, ...], at: Span, scope: _Scope
    ) -> Level:
        instance = symbol.instance
        params = instance.syntax.params
        outer = replace(scope.binding(params, args[: len(params)]), as_written=False)
        levels = dict(scope.substituted)
        for parameter, expr in instance.substitutions.items():
            levels[parameter] = self._substitute(parameter, expr, outer)
        substituted = frozenset(pair for pair in levels.items() if pair[1] != _own_level(pair[0]))
        return self._apply(symbol.inner, args[len(params) :], at, _Scope(substituted))

    def _call(self, symbol: Defined, args: tuple[_Argument, ...], at: Span, scope: _Scope) -> Level:
        assert symbol.body
        home, memo = _Scope(scope.substituted), self._memo
        if symbol.owner is not None:
            # Only `_check_recursive` starts inside a LET, and then all around it is constant.
            if symbol.owner not in scope.lets:
                scope.lets.update(home.entering(symbol.owner).lets)
            home, memo = scope.lets[symbol.owner]
        if symbol.is_recursive and any(signature(symbol)) and symbol in self._entered:
            # Each round of this recursion has new operators, so its key would never repeat.
            return max((arg for arg in args if isinstance(arg, Level)), default=Level.CONSTANT)
        key = (symbol, args, home.substituted)
        if key not in memo:
            # What a recursive call is taken to be.
            memo[key] = max((arg for arg in args if isinstance(arg, Level)), default=Level.CONSTANT)
            inner = replace(home.binding(symbol.params, args), as_written=False)
            for let in symbol.lets:
                inner = inner.entering(let)
            self._entered.append(symbol)
            try:
                memo[key] = self._expr(symbol.body, inner)
            except RiataError as failure:
                del memo[key]
                if not any(args) and not home.substituted:
                    raise
                cause = failure.diagnostic
                message = f"the arguments of `{symbol.name}` have too high a level"
                notes = cause.notes or (f"at {cause.span}, {cause.message}",)
                raise error("level", message, at, cause.help, *notes) from None
            finally:
                self._entered.pop()
        return memo[key]
