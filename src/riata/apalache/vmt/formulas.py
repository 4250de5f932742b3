"""Expressions of reTLA as terms of SMT-LIB, with every definition written out.

A function is the way to write its value at a key, so a constructor or an `EXCEPT` needs no
symbol, and an equation between functions can be a quantifier.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from riata.apalache.vmt.fragment import CONNECTIVES, SETS, outside
from riata.apalache.vmt.symbols import Symbols
from riata.core import ir
from riata.core.diagnostics import Diagnostic, RiataError, Span
from riata.core.values import show

MAX_TERMS = 300_000
MAX_CHARACTERS = 50_000_000
"""With definitions written out, each layer of them can double a formula."""


class Scalar(NamedTuple):
    text: str
    sort: str


class Function(NamedTuple):
    at: Callable[[Sequence[str]], str]
    keys: tuple[str, ...]
    sort: str
    array: str | None = None
    """All of it as one term, where there is one. Solvers prefer that to a quantifier."""


class Range(NamedTuple):
    """A restricted set: a whole sort, or `Nat`."""

    sort: str
    is_natural: bool = False

    def guards(self, element: str) -> list[str]:
        return [f"(>= {element} 0)"] if self.is_natural else []


Meaning: TypeAlias = Scalar | Function | Range


class _Deferred(NamedTuple):
    """An argument. It may be primed where it is used, so it is translated there."""

    expr: ir.Expr
    scope: _Scope


_Scope: TypeAlias = Mapping[ir.Local, Scalar | _Deferred]
_Side: TypeAlias = tuple[ir.Expr, _Scope, bool]


def applied(operator: str, *args: str) -> str:
    if sum(map(len, args)) > MAX_CHARACTERS:
        raise _too_large(f"{MAX_CHARACTERS:,} characters", None)
    return f"({operator} {' '.join(args)})" if args else operator


def conjoined(formulas: Sequence[str]) -> str:
    return applied("and", *formulas) if len(formulas) > 1 else "".join(formulas) or "true"


class Formulas:
    def __init__(
        self,
        symbols: Symbols,
        meanings: Mapping[ir.Variable | ir.Definition, tuple[Meaning, Meaning]],
        has_natural_keys: bool,
    ) -> None:
        """`meanings` are those of variables and constants, unprimed and primed."""
        self.integer_keys: dict[bool, Span] = {}
        """Where a function is over `Nat` (true), and where one is over `Int`."""
        self._symbols = symbols
        self._meanings = meanings
        self._has_natural_keys = has_natural_keys
        self._terms = 0

    def formula(self, expr: ir.Expr) -> str:
        return self._truth(expr, {}, False)

    def _truth(self, expr: ir.Expr, scope: _Scope, primed: bool) -> str:
        return self._scalar(expr, scope, primed, "Bool").text

    def _scalar(self, expr: ir.Expr, scope: _Scope, primed: bool, sort: str = "") -> Scalar:
        found = self._meaning(expr, scope, primed)
        if not isinstance(found, Scalar):
            what = "a function" if isinstance(found, Function) else "a set"
            raise outside(f"{what} in this place", expr.span)
        if sort and found.sort != sort:
            raise outside(f"a value of sort {found.sort} where {sort} is needed", expr.span)
        return found

    def _function(self, expr: ir.Expr, scope: _Scope, primed: bool) -> Function:
        if not isinstance(found := self._meaning(expr, scope, primed), Function):
            raise outside("a value that is used as a function but is none", expr.span)
        return found

    def _range(self, expr: ir.Expr, scope: _Scope, primed: bool) -> Range:
        if not isinstance(found := self._meaning(expr, scope, primed), Range):
            raise outside("a value that is used as a set but is none", expr.span)
        return found

    def _unfolded(self, expr: ir.Expr, scope: _Scope) -> tuple[ir.Expr, _Scope]:
        """What is left once definitions and arguments are put in place of their names."""
        while True:
            self._terms += 1
            if self._terms > MAX_TERMS:
                raise _too_large(f"{MAX_TERMS:,} terms", expr.span)
            match expr:
                case ir.Let():
                    expr = expr.body
                case ir.Mapped():
                    expr = expr.expr
                case ir.Call(definition=callee) if callee not in self._meanings:
                    passed = _passed(callee.params, expr.args, scope)
                    expr, scope = callee.body, {**scope, **passed} if callee.nested else passed
                case ir.Ref() if isinstance(given := scope[expr.local], _Deferred):
                    inner, outer = given
                    if isinstance(inner, ir.Lambda):
                        outer = {**outer, **_passed(inner.params, expr.args, scope)}
                        inner = inner.body
                    expr, scope = inner, outer
                case _:
                    return expr, scope

    def _meaning(self, expr: ir.Expr, scope: _Scope, primed: bool) -> Meaning:
        expr, scope = self._unfolded(expr, scope)
        match expr:
            case ir.Literal(value=str(text)):
                declared = self._symbols.string(text)
                return Scalar(declared.symbol, declared.sort)
            case ir.Literal(value=int(number)):
                return _integer(number)
            case ir.Literal():
                return Scalar(show(expr.value).lower(), "Bool")
            case ir.Var():
                return self._meanings[expr.variable][primed]
            case ir.Call():
                constant = self._meanings[expr.definition][False]
                return self._at(constant, expr.args, scope, primed) if expr.args else constant
            case ir.Ref() if isinstance(bound := scope[expr.local], Scalar):
                return bound
            case ir.Binder(kind=ir.Binds.FUNCTION):
                return self._constructor(expr, scope, primed)
            case ir.Binder():
                return self._quantifier(expr, scope, primed)
            case ir.Except():
                return self._except(expr, scope, primed)
        assert isinstance(expr, ir.Op)
        return self._operator(expr, scope, primed)

    def _operator(self, op: ir.Op, scope: _Scope, primed: bool) -> Meaning:
        name, args = op.operator.name, op.args
        if name in SETS:
            return Range(SETS[name], name == "Nat")
        match name, args:
            case "-.", (ir.Literal(value=int(number)),):
                return _integer(-number)
            case "'", (inner,):
                return self._meaning(inner, scope, True)
            case "f[x]", (function, key):
                return self._at(self._function(function, scope, primed), (key,), scope, primed)
            case "IF", (test, yes, no):
                branches = self._meaning(yes, scope, primed), self._meaning(no, scope, primed)
                return _choice(self._truth(test, scope, primed), *_alike(*branches, op.span))
            case "UNCHANGED", (inner,):
                text = self._equation((inner, scope, True), (inner, scope, False), op.span)
            case "=" | "#", (left, right):
                text = self._equation((left, scope, primed), (right, scope, primed), op.span)
            case "\\in" | "\\notin", (element, members):
                text = self._membership(element, members, scope, primed)
            case _ if name in CONNECTIVES:
                parts = [self._truth(arg, scope, primed) for arg in args]
                is_alone = len(parts) == 1 and name != "~"
                text = parts[0] if is_alone else applied(CONNECTIVES[name], *parts)
            case _:
                what = {"<<,>>": "a tuple", "[S -> T]": "a set of functions"}.get(name, "this")
                raise outside(f"{what} in this place", op.span)
        return Scalar(applied("not", text) if name in ("#", "\\notin") else text, "Bool")

    def _items(self, expr: ir.Expr, scope: _Scope, primed: bool) -> list[Meaning]:
        """The parts of a tuple, however nested. Anything else is its own part."""
        inner, within = self._unfolded(expr, scope)
        if isinstance(inner, ir.Op) and inner.operator.name in ("<<,>>", "'"):
            primed |= inner.operator.name == "'"
            return [item for arg in inner.args for item in self._items(arg, within, primed)]
        return [self._meaning(inner, within, primed)]

    def _equation(self, left: _Side, right: _Side, span: Span) -> str:
        lefts, rights = self._items(*left), self._items(*right)
        if len(lefts) != len(rights):
            raise outside("a comparison of values of different sorts", span)
        equations = []
        for pair in zip(lefts, rights, strict=True):
            one, other = _alike(*pair, span)
            if one.array and other.array and not self._has_natural_keys:
                equations.append(applied("=", one.array, other.array))
                continue
            names = [self._symbols.bound("k") for _ in one.keys]
            equation = applied("=", one.at(names), other.at(names))
            equations.append(_quantified("forall", names, self._domain(one), equation))
        return conjoined(equations)

    def _domain(self, function: Function) -> list[Range]:
        return [Range(key, key == "Int" and self._has_natural_keys) for key in function.keys]

    def _keys(self, domains: Sequence[ir.Expr], scope: _Scope, primed: bool) -> tuple[str, ...]:
        ranges = [self._range(domain, scope, primed) for domain in domains]
        for domain, each in zip(domains, ranges, strict=True):
            if each.sort == "Int":
                self.integer_keys.setdefault(each.is_natural, domain.span)
        return tuple(each.sort for each in ranges)

    def _membership(self, element: ir.Expr, members: ir.Expr, scope: _Scope, primed: bool) -> str:
        inner, within = self._unfolded(members, scope)
        if not (isinstance(inner, ir.Op) and inner.operator.name == "[S -> T]"):
            found = self._range(inner, within, primed)
            return conjoined(found.guards(self._scalar(element, scope, primed, found.sort).text))
        function = self._function(element, scope, primed)
        values = self._range(inner.args[1], within, primed)
        if (self._keys(inner.args[:1], within, primed), values.sort) != (
            function.keys,
            function.sort,
        ):
            raise outside("a set of functions of other sorts than its element has", members.span)
        key = self._symbols.bound("k")
        guards = conjoined(values.guards(function.at([key])))
        return _quantified("forall", [key], self._domain(function), guards)

    def _arguments(
        self, function: Function, keys: Sequence[ir.Expr], scope: _Scope, primed: bool
    ) -> list[str]:
        items = [item for key in keys for item in self._items(key, scope, primed)]
        texts = [item.text for item in items if isinstance(item, Scalar)]
        if len(texts) < len(items) or tuple(item.sort for item in items) != function.keys:
            raise outside(f"a key that is not of sort {', '.join(function.keys)}", keys[0].span)
        return texts

    def _at(self, of: Meaning, keys: Sequence[ir.Expr], scope: _Scope, primed: bool) -> Scalar:
        assert isinstance(of, Function)
        return Scalar(of.at(self._arguments(of, keys, scope, primed)), of.sort)

    def _except(self, update: ir.Except, scope: _Scope, primed: bool) -> Function:
        if len(update.path) > 1:
            raise outside("a function whose values are functions", update.span)
        base = self._function(update.base, scope, primed)
        place = self._arguments(base, update.path, scope, primed)
        inner = {**scope, update.old: Scalar(base.at(place), base.sort)}
        value = self._scalar(update.value, inner, primed, base.sort).text

        def at(keys: Sequence[str]) -> str:
            is_there = [applied("=", *pair) for pair in zip(keys, place, strict=True)]
            return applied("ite", conjoined(is_there), value, base.at(keys))

        return base._replace(at=at, array=base.array and _stored(base.array, place, value))

    def _constructor(self, binder: ir.Binder, scope: _Scope, primed: bool) -> Function:
        sorts = self._keys([each.domain for each in binder.bounds if each.domain], scope, primed)

        def value(keys: Sequence[str]) -> Scalar:
            return self._scalar(binder.body, _binding(binder, keys, sorts, scope), primed)

        sample = value(sorts)
        is_uniform = isinstance(binder.body, ir.Literal) and sample.sort in SETS.values()
        array = _uniform(sample, sorts) if is_uniform else None
        return Function(lambda keys: value(keys).text, sorts, sample.sort, array)

    def _quantifier(self, binder: ir.Binder, scope: _Scope, primed: bool) -> Scalar:
        ranges = [self._range(each.domain, scope, primed) for each in binder.bounds if each.domain]
        names = [self._symbols.bound(each.local.name) for each in binder.bounds]
        inner = _binding(binder, names, [each.sort for each in ranges], scope)
        body = self._truth(binder.body, inner, primed)
        return Scalar(_quantified(binder.kind.name.lower(), names, ranges, body), "Bool")


def _too_large(limit: str, span: Span | None) -> RiataError:
    message = f"with its definitions written out, the spec has more than {limit}"
    return RiataError(Diagnostic("too-large", message, span))


def _passed(params: Sequence[ir.Local], args: Sequence[ir.Expr], scope: _Scope) -> _Scope:
    return {param: _Deferred(arg, scope) for param, arg in zip(params, args, strict=True)}


def _binding(
    binder: ir.Binder, texts: Sequence[str], sorts: Sequence[str], scope: _Scope
) -> _Scope:
    locals = [bound.local for bound in binder.bounds]
    return {**scope, **dict(zip(locals, map(Scalar, texts, sorts), strict=True))}


def _uniform(value: Scalar, keys: Sequence[str]) -> str:
    text, sort = value
    for key in reversed(keys):
        sort = applied("Array", key, sort)
        text = applied(applied("as const", sort), text)
    return text


def _stored(array: str, keys: Sequence[str], value: str) -> str:
    if len(keys) > 1:
        value = _stored(applied("select", array, keys[0]), keys[1:], value)
    return applied("store", array, keys[0], value)


def _integer(number: int) -> Scalar:
    return Scalar(applied("-", show(-number)) if number < 0 else show(number), "Int")


def _alike(one: Meaning, other: Meaning, span: Span) -> tuple[Function, Function]:
    """Two values of one sort, a scalar being a function without keys."""
    if isinstance(one, Range) or isinstance(other, Range):
        raise outside("a set in this place", span)
    first, second = _as_function(one), _as_function(other)
    if (first.keys, first.sort) != (second.keys, second.sort):
        raise outside("a pair of values of different sorts", span)
    return first, second


def _as_function(value: Scalar | Function) -> Function:
    return value if isinstance(value, Function) else Function(lambda _: value.text, (), value.sort)


def _choice(test: str, yes: Function, no: Function) -> Scalar | Function:
    def at(keys: Sequence[str]) -> str:
        return applied("ite", test, yes.at(keys), no.at(keys))

    array = yes.array and no.array and applied("ite", test, yes.array, no.array)
    return yes._replace(at=at, array=array) if yes.keys else Scalar(at(()), yes.sort)


def _quantified(quantifier: str, names: Sequence[str], ranges: Sequence[Range], body: str) -> str:
    pairs = list(zip(names, ranges, strict=True))
    if not pairs or body == "true":
        return body
    if guards := [guard for name, each in pairs for guard in each.guards(name)]:
        body = applied("=>" if quantifier == "forall" else "and", conjoined(guards), body)
    bounds = " ".join(applied(name, each.sort) for name, each in pairs)
    return applied(quantifier, f"({bounds})", body)
