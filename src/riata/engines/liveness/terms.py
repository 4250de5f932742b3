"""Expressions together with the meaning of their names, and the way back to closed IR.

A part of a formula is closed by making a definition of it, whose parameters are its free locals.
Parts that are written alike share one definition, and so one function in the compiled engine.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import field, replace

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Bound,
    Call,
    Definition,
    Enabled,
    Except,
    Expr,
    Fairness,
    Lambda,
    Let,
    Level,
    Literal,
    Local,
    Mapped,
    Op,
    Record,
    Ref,
    Var,
    children,
    reachable,
)
from riata.core.values import Value

_ACTIONS = {"'", "UNCHANGED", "[A]_v", "<<A>>_v", "\\cdot"}


@dataclass(eq=False)
class Quantified:
    """A bound variable. It has a value only while its quantifier is being expanded."""

    local: Local
    value: Value | None = None


@dataclass(frozen=True, eq=False)
class Term:
    expr: Expr
    names: Mapping[Local, Term | Quantified] = field(default_factory=dict)
    lets: tuple[Definition, ...] = ()
    """The definitions of the `LET`s around it."""

    def part(self, expr: Expr) -> Term:
        return Term(expr, self.names, self.lets)

    @property
    def operator(self) -> str | None:
        """The name of the built-in operator or the quantifier at its head."""
        if isinstance(self.expr, Binder):
            return self.expr.kind.value
        return self.expr.operator.name if isinstance(self.expr, Op) else None

    @property
    def operands(self) -> list[Term]:
        return [self.part(child) for child in children(self.expr)]

    def resolved(self) -> Term:
        """The argument that it stands for, if it is a parameter."""
        term = self
        while isinstance(term.expr, Ref) and not term.expr.args:
            meaning = term.names.get(term.expr.local)
            if not isinstance(meaning, Term):
                break
            term = meaning
        return term

    def unfold(self) -> Term | None:
        """One step into a name or a `LET`. `None` for anything else."""
        match self.expr:
            case Let(definitions=definitions, body=body):
                return Term(body, self.names, (*self.lets, *definitions))
            case Call(definition=callee):
                # A caller of a nested definition is in its scope, so has all that it may mention.
                outer = self if callee.nested else Term(callee.body)
                return outer._bind(callee.body, callee.params, self.operands)
            case Ref(local=local, args=args) if isinstance(meaning := self.names.get(local), Term):
                if not args:
                    return meaning
                assert isinstance(meaning.expr, Lambda)
                return meaning._bind(meaning.expr.body, meaning.expr.params, self.operands)
        return None

    def _bind(self, body: Expr, params: tuple[Local, ...], args: list[Term]) -> Term:
        bound = dict(zip(params, map(Term.resolved, args), strict=True))
        return Term(body, {**self.names, **bound}, self.lets)

    def quantify(self) -> tuple[list[Range], Term]:
        """The ranges and the body of a quantifier."""
        assert isinstance(self.expr, Binder)
        names, ranges = dict(self.names), []
        for bound in self.expr.bounds:
            locals = (bound.local, *bound.parts)
            whole, *parts = fresh = [Quantified(Local(local.name)) for local in locals]
            names.update(zip(locals, fresh, strict=True))
            domain = self.part(bound.domain) if bound.domain else None
            ranges.append(Range(whole, tuple(parts), domain))
        return ranges, Term(self.expr.body, names, self.lets)


@dataclass(frozen=True)
class Range:
    """`x \\in S`, or `<<a, b>> \\in S`, as in `ir.Bound`."""

    whole: Quantified
    parts: tuple[Quantified, ...]
    domain: Term | None


class Terms:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._lifted: dict[tuple[Expr, tuple[Local, ...]], tuple[Definition, list[Local]]] = {}
        self._alike: dict[Hashable, Definition] = {}
        self._levels: dict[Term, Level] = {}

    def is_recursive(self, term: Term) -> bool:
        return isinstance(term.expr, Call) and self._analysis.is_recursive(term.expr.definition)

    def level(self, term: Term) -> Level:
        """Exact, except that a term may be called temporal for an argument that it ignores."""
        level = self._upper_level(term)
        return Level.STATE if level is Level.ACTION and not self._is_action(term) else level

    def _upper_level(self, term: Term) -> Level:
        facts = self._analysis[term.expr]
        level = facts.level
        for local in facts.free:
            meaning = term.names.get(local)
            if isinstance(meaning, Term):
                if meaning not in self._levels:
                    self._levels[meaning] = self._upper_level(meaning)
                own = self._levels[meaning]
                primed = local in facts.primed or self._analysis.primes_parameter(meaning.expr)
                level = max(level, own, Level.ACTION if primed and (own or local.arity) else own)
        return level

    def _is_action(self, term: Term) -> bool:
        """The analysis counts an action that is passed to an operator, even into `ENABLED`."""
        if isinstance(term.expr, Enabled) or self._upper_level(term) < Level.ACTION:
            return False
        if term.operator in _ACTIONS or self.is_recursive(term):
            return True
        inner = term.unfold()
        return any(map(self._is_action, [inner] if inner else term.operands))

    def close(self, term: Term) -> Expr:
        """An expression whose only free locals are those of `Quantified`s without a value."""
        term = term.resolved()
        expr = term.expr
        if isinstance(expr, Ref) and not expr.args:
            return self._argument(term, expr.local)
        if not isinstance(expr, Lambda):
            is_closed = not self._analysis[expr].free and not _needed(term.lets, expr)
            return expr if is_closed else self._call(term, expr, ())
        params = tuple(Local(param.name) for param in expr.params)
        refs = tuple(Ref(expr.span, param) for param in params)
        call = self._call(term, expr.body, expr.params)
        return Lambda(expr.span, params, replace(call, args=call.args + refs))

    def under(self, kind: Binds, ranges: tuple[Range, ...], term: Term) -> Expr:
        """Close a term, and put it back inside the quantifiers that it was found in."""
        body = self.close(term)
        for item in reversed(ranges):
            domain = self.close(item.domain) if item.domain else None
            bound = Bound(item.whole.local, domain, tuple(part.local for part in item.parts))
            body = Binder(term.expr.span, kind, (bound,), body)
        return body

    def _argument(self, term: Term, local: Local) -> Expr:
        meaning, span = term.names[local], term.expr.span
        if isinstance(meaning, Term):
            return self.close(meaning)
        return Ref(span, meaning.local) if meaning.value is None else Literal(span, meaning.value)

    def _call(self, term: Term, body: Expr, last: tuple[Local, ...]) -> Call:
        """A call of `body` as a definition, without the arguments for the `last` parameters."""
        if (body, last) not in self._lifted:
            self._lifted[body, last] = self._lift(body, last, term.lets)
        definition, free = self._lifted[body, last]
        return Call(body.span, definition, tuple(self._argument(term, local) for local in free))

    def _lift(
        self, body: Expr, last: tuple[Local, ...], lets: tuple[Definition, ...]
    ) -> tuple[Definition, list[Local]]:
        numbers = {local: number for number, local in enumerate(last)}
        shape = self._shape(body, numbers)
        free = [local for local in numbers if local in self._analysis[body].free - set(last)]
        key = (shape, len(last), tuple(local.arity for local in free))
        if key not in self._alike:
            if needed := _needed(lets, body):
                body = Let(body.span, needed, body)
            self._alike[key] = Definition(_name(body.span), (*free, *last), body.span, body)
        return self._alike[key], free

    def shape(self, expr: Expr) -> Hashable:
        """Equal for closed expressions that are written alike, up to the names of locals."""
        return self._shape(expr, {})

    def _shape(self, expr: Expr, numbers: dict[Local, int]) -> Hashable:
        own: Hashable = None
        locals: list[Local] = []
        match expr:
            case Literal():
                own = expr.value
            case Var() | Mapped():
                own = expr.variable
            case Op():
                own = expr.operator
            case Ref():
                locals = [expr.local]
            case Call(definition=callee):
                own = callee
                if callee.nested:
                    outer = self._analysis[callee.body].free - set(callee.params)
                    locals = sorted(outer, key=lambda local: (local.name, id(local)))
            case Lambda():
                locals = list(expr.params)
            case Let():
                own = expr.definitions
            case Binder():
                own = expr.kind, tuple((len(b.parts), b.domain is None) for b in expr.bounds)
                locals = [local for bound in expr.bounds for local in (bound.local, *bound.parts)]
            case Record():
                own = expr.names, expr.is_set
            case Except():
                locals = [expr.old]
            case Enabled():
                own = expr.unknowns
            case Fairness():
                own = expr.strong, expr.unknowns
        named = tuple(numbers.setdefault(local, len(numbers)) for local in locals)
        below = tuple([self._shape(child, numbers) for child in children(expr)])
        return type(expr).__name__, own, named, below


def _needed(lets: tuple[Definition, ...], body: Expr) -> tuple[Definition, ...]:
    called = {e.definition for e in reachable(body) if isinstance(e, Call)} if lets else set()
    return tuple(dict.fromkeys(item for item in lets if item in called))


def _name(span: Span) -> str:
    return f"the formula on line {span.line}"
