"""Resolved expressions as terms, in which everything is known by a name again."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TypeAlias

from riata.apalache.values import value_term
from riata.core import ir
from riata.core.ir.shapes import is_function
from riata.frontend.flat.imports import exports, primitives
from riata.frontend.flat.naming import PRECEDENCE, fresh
from riata.frontend.flat.terms import OPERATORS, Declaration, LetIn, Literal, Name, Oper, Term

Typed: TypeAlias = ir.Expr | ir.Variable | ir.Definition | ir.Local
Types: TypeAlias = Callable[[Typed], str | None]

_FORMS = {name: oper for oper, name in OPERATORS.items()} | {
    "{,}": "SET_ENUM",
    "<<,>>": "TUPLE",
    "IF": "IF_THEN_ELSE",
    "CASE": "CASE",
    "f[x]": "FUN_APP",
    "[S -> T]": "FUN_SET",
    "[A]_v": "STUTTER",
    "<<A>>_v": "NO_STUTTER",
}
_DECIMAL = re.compile(r"[0-9]*\.[0-9]+")


def library_operator(definition: ir.Definition) -> str | None:
    """`Module!Name`, if extending a library module gives this definition and no variable."""
    span = definition.span
    if not span.source.builtin or definition.nested:
        return None
    module, name = Path(span.file).stem, definition.name.rpartition("!")[2]
    if name == "/":
        return "REAL_DIV"
    return f"{module}!{name}" if module != "RealTime" and name in exports(module) else None


class Lifter:
    def __init__(
        self, types: Types, modules: Sequence[str], constants: Collection[ir.Definition]
    ) -> None:
        self.names: dict[ir.Variable | ir.Definition | ir.Local, str] = {}
        self.taken: set[str] = set()
        self._types = types
        self._modules = modules
        self._constants = constants
        self._analysis = ir.Analysis()
        self._function: ir.Definition | None = None

    def name(self, named: ir.Variable | ir.Definition | ir.Local, wanted: str) -> str:
        if wanted in self.taken and wanted in PRECEDENCE:
            wanted = "Operator"
        self.names[named] = name = fresh(wanted, self.taken)
        self.taken.add(name)
        return name

    @contextmanager
    def _scope(self, members: Sequence[ir.Variable | ir.Definition | ir.Local]) -> Iterator[None]:
        outer = {member: self.names[member] for member in members if member in self.names}
        names = [self.name(member, member.name) for member in members]
        yield
        self.taken.difference_update(names)
        for member in members:
            del self.names[member]
        self.names |= outer

    def definition(self, definition: ir.Definition) -> Declaration:
        is_recursive = self._analysis.is_recursive(definition)
        has_own_params = len(definition.params) > definition.hidden
        with self._scope(definition.params):
            params = tuple([(self.names[param], param.arity) for param in definition.params])
            if is_recursive and not has_own_params and is_function(definition.body):
                outer, self._function = self._function, definition
                body = self.term(definition.body)
                self._function = outer
                assert isinstance(body, Oper)
                body.oper = "FUN_REC_CTOR"
            else:
                body = self.term(definition.body)
        name, type = self.names[definition], self._type(definition)
        return Declaration(
            "Oper", name, params, body, is_recursive, type=type, span=definition.span
        )

    def term(self, expr: ir.Expr) -> Term:
        term = self._bare(expr)
        term.type, term.span = self._types(expr), expr.span
        return term

    def _terms(self, exprs: Sequence[ir.Expr]) -> tuple[Term, ...]:
        return tuple([self.term(expr) for expr in exprs])

    def _use(self, named: ir.Variable | ir.Definition | ir.Local) -> Name:
        return Name(self.names[named], type=self._type(named))

    def _type(self, named: ir.Variable | ir.Definition | ir.Local) -> str | None:
        """In the IR, a definition without parameters is an operator all the same."""
        type = self._types(named)
        is_nullary = isinstance(named, ir.Definition) and not named.params
        is_plain = type and "=>" not in type and named not in self._constants
        return f"() => {type}" if is_nullary and is_plain else type

    def _bare(self, expr: ir.Expr) -> Term:
        match expr:
            case ir.Literal():
                return value_term(expr.value)
            case ir.Var():
                return self._use(expr.variable)
            case ir.Mapped():
                is_kept = expr.variable in self.names
                return self._use(expr.variable) if is_kept else self._bare(expr.expr)
            case ir.Ref(args=()):
                return self._use(expr.local)
            case ir.Ref():
                return Oper("OPER_APP", (self._use(expr.local), *self._terms(expr.args)))
            case ir.Call():
                return self._call(expr)
            case ir.Op():
                return self._operator(expr)
            case ir.Lambda():
                return self._lambda(expr)
            case ir.Let():
                with self._scope(expr.definitions):
                    written = sorted(expr.definitions, key=lambda each: each.span.start)
                    ordered = callees_first(written, written.__contains__)
                    return LetIn(tuple(map(self.definition, ordered)), self.term(expr.body))
            case ir.Binder():
                return self._binder(expr)
            case ir.Record():
                fields = zip(expr.names, self._terms(expr.values), strict=True)
                parts = [part for name, value in fields for part in (value_term(name), value)]
                return Oper("RECORD_SET" if expr.is_set else "RECORD", tuple(parts))
            case ir.Except():
                return self._except(expr)
            case ir.Enabled() | ir.Fairness():
                return self.enabledness(expr)

    def enabledness(self, expr: ir.Enabled | ir.Fairness) -> Term:
        if isinstance(expr, ir.Enabled):
            return Oper("ENABLED", (self.term(expr.action),))
        oper = "STRONG_FAIRNESS" if expr.strong else "WEAK_FAIRNESS"
        return Oper(oper, self._terms((expr.subscript, expr.action)))

    def _call(self, call: ir.Call) -> Term:
        callee = call.definition
        if oper := library_operator(callee):
            return Oper(oper, self._terms(call.args[callee.hidden :]))
        if callee is self._function and _passes_on(call.args, callee.params):
            return Oper("FUN_REC_REF")
        if callee not in self._constants or call.args:
            return Oper("OPER_APP", (self._use(callee), *self._terms(call.args)))
        return self._use(callee)

    def _operator(self, op: ir.Op) -> Term:
        name, args = op.operator.name, self._terms(op.args)
        if name == "CASE" and len(args) % 2:
            return Oper("CASE_OTHER", (args[-1], *args[:-1]))
        if name in _FORMS:
            return Oper(_FORMS[name], args)
        for module in self._modules:
            if name in primitives(module):
                return Oper(f"{module}!{name}", args)
        assert name == "Refuse", name
        if _DECIMAL.fullmatch(op.span.text):
            return Literal(Decimal(op.span.text))
        return Oper("CASE", (Literal(False), *args))  # It has no value either.

    def _lambda(self, operator: ir.Lambda) -> Term:
        body = operator.body
        if isinstance(body, ir.Ref | ir.Call) and _passes_on(body.args, operator.params):
            passed = body.local if isinstance(body, ir.Ref) else body.definition
            if passed in self.names and self.names[passed] not in PRECEDENCE:
                return self._use(passed)
        definition = ir.Definition("LAMBDA", operator.params, operator.span, body, nested=True)
        with self._scope([definition]), self._scope(operator.params):
            name = self.names[definition]
            params = tuple([(self.names[param], param.arity) for param in operator.params])
            only = Declaration("Oper", name, params, self.term(body), type=self._types(operator))
            return LetIn((only,), Name(name, type=only.type))

    def _except(self, last: ir.Except) -> Term:
        """Updates that were written in one pair of brackets are put together again."""
        updates = [last]
        while isinstance(base := updates[-1].base, ir.Except) and base.span is last.span:
            updates.append(base)
        args = [self.term(base)]
        for update in reversed(updates):
            self.names[update.old] = "@"
            args += [_tuple(self._terms(update.path)), self.term(update.value)]
        return Oper("EXCEPT", tuple(args))

    def _binder(self, binder: ir.Binder) -> Term:
        kind, bounds = binder.kind, binder.bounds
        locals = [local for bound in bounds for local in bound.parts or (bound.local,)]
        with self._scope(locals):
            ranges = [self._range(bound) for bound in bounds]
            body = self.term(binder.body)
        if kind in (ir.Binds.MAP, ir.Binds.FUNCTION):
            oper = "SET_MAP" if kind is ir.Binds.MAP else "FUN_CTOR"
            return Oper(oper, (body, *[part for each in ranges for part in each]))
        for each in reversed(ranges):
            if kind in (ir.Binds.FORALL, ir.Binds.EXISTS, ir.Binds.CHOOSE):
                oper = f"{kind.name}{len(each) + 1}"
            else:
                oper = "SET_FILTER" if kind is ir.Binds.FILTER else kind.name
            body = Oper(oper, (*each, body), type=self._types(binder), span=binder.span)
        return body

    def _range(self, bound: ir.Bound) -> tuple[Term, ...]:
        pattern = _tuple(tuple(map(self._use, bound.parts)))
        names = pattern if bound.parts else self._use(bound.local)
        return (names, self.term(bound.domain)) if bound.domain else (names,)


def _tuple(items: tuple[Term, ...]) -> Term:
    types = [item.type for item in items if item.type]
    return Oper(
        "TUPLE", items, type=f"<<{', '.join(types)}>>" if len(types) == len(items) else None
    )


def _passes_on(args: Sequence[ir.Expr], params: Sequence[ir.Local]) -> bool:
    passed = [arg.local if isinstance(arg, ir.Ref) and not arg.args else None for arg in args]
    return passed == list(params)


def callees(expr: ir.Expr) -> Iterator[ir.Definition]:
    """What an expression calls, in its own text and in that of its `LET`s."""
    pending = [expr]
    while pending:
        expr = pending.pop()
        if isinstance(expr, ir.Call):
            yield expr.definition
        pending += reversed(ir.children(expr))
        if isinstance(expr, ir.Let):
            pending += [definition.body for definition in expr.definitions]


def callees_first(
    roots: Iterable[ir.Definition], is_wanted: Callable[[ir.Definition], bool]
) -> list[ir.Definition]:
    seen: set[ir.Definition] = set()
    order: list[ir.Definition] = []

    def visit(definition: ir.Definition) -> None:
        if definition not in seen and is_wanted(definition):
            seen.add(definition)
            for callee in callees(definition.body):
                visit(callee)
            order.append(definition)

    for root in roots:
        visit(root)
    return order
