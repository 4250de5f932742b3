"""A formula opened up into Boolean and temporal operators, with its value at each step.

A term is opened only when its operands are asked for, and remembers its values. Those of state
and action formulas come from the reference evaluator. A value is `None` where it is undefined,
or depends on what follows a finite trace.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from riata.core.explanations import Bindings, Operator
from riata.core.ir import (
    Binder,
    Binds,
    Bound,
    Call,
    Enabled,
    Expr,
    Fairness,
    Level,
    Op,
    Ref,
    Variable,
)
from riata.core.values import brief
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.source import constant, written
from riata.semantics.evaluate.scope import Context, Env, Thunk
from riata.semantics.library import OPERATORS

_CONNECTIVES = {
    "/\\": Operator.AND,
    "\\/": Operator.OR,
    "~": Operator.NOT,
    "=>": Operator.IMPLIES,
    "<=>": Operator.IFF,
    "IF": Operator.IF,
    "[]": Operator.ALWAYS,
    "<>": Operator.EVENTUALLY,
}
_SOLVED = {"/\\", "\\/", "=>", "IF"}
"""The connectives that `ENABLED` can be moved inside of."""


class Term:
    def __init__(self, behaviour: Behaviour, expr: Expr, env: Env, text: str | None = None) -> None:
        self.behaviour, self.expr, self.env, self._text = behaviour, expr, env, text
        self.parent: Term | None = None
        self.primed = False
        self.unknowns: frozenset[Variable] | None = None
        """Set under `ENABLED`. An action there is true if some next state satisfies it."""
        self.bound: Bindings = ()
        """What the quantifier just above it binds."""
        self.drawn = False
        """Whether a quantifier above it ranges over a set that depends on the state."""
        self.is_range = False
        """Whether `expr` is such a set, and the term says that it has the elements it has."""
        self._values: dict[int, bool | None] = {}
        self._instances: dict[int | None, list[Term]] = {}

    def _part(self, expr: Expr, env: Env | None = None, text: str | None = None) -> Term:
        part = Term(self.behaviour, expr, self.env if env is None else env, text)
        part.parent, part.primed, part.drawn = self, self.primed, self.drawn
        part.unknowns = self.unknowns if self.is_solved else None
        return part

    def _made(self, operator: str, text: str, *parts: Term) -> Term:
        """A formula that the user did not write, but that one they wrote is short for."""
        expr = Op(self.expr.span, OPERATORS[operator], tuple(part.expr for part in parts))
        made = self._part(expr, parts[-1].env, text)
        made.opened = _CONNECTIVES.get(operator, Operator.ATOM), parts * (operator in _CONNECTIVES)
        return made

    def always(self) -> Term:
        return self._made("[]", f"[]{self.text}", self)

    def site(self, step: int) -> Site:
        at = self.behaviour.contexts[step]
        if self.is_solved:
            at = Context(
                at.state, self.behaviour.blank, at.level, False, self.unknowns or frozenset()
            )
        return Site(self.expr, self.env, at.prime() if self.primed else at)

    @cached_property
    def text(self) -> str:
        return self._text or written(self.expr)

    @property
    def is_made(self) -> bool:
        return self._text is not None

    @cached_property
    def level(self) -> Level:
        return self.behaviour.names.level(self.expr, self.env)

    @property
    def is_solved(self) -> bool:
        return self.unknowns is not None and self.level is Level.ACTION

    @property
    def is_quantifier(self) -> bool:
        return isinstance(self.expr, Binder) and self.expr.kind in (Binds.FORALL, Binds.EXISTS)

    @cached_property
    def varying(self) -> list[Bound]:
        """The bounds of a quantifier whose sets depend on the state."""
        level = self.behaviour.names.level
        bounds = self.expr.bounds if isinstance(self.expr, Binder) else ()
        return [bound for bound in bounds if bound.domain and level(bound.domain, self.env)]

    @property
    def ancestors(self) -> list[Term]:
        """From the outermost to itself."""
        found = [self]
        while found[-1].parent:
            found.append(found[-1].parent)
        return found[::-1]

    @property
    def witnesses(self) -> Bindings:
        return tuple(dict(pair for term in self.ancestors for pair in term.bound).items())

    @property
    def label(self) -> str | None:
        """`Send(n1, 2)`, if it is a use of one of the spec's definitions."""
        if not isinstance(self.expr, Call) or self.operator is Operator.ATOM:
            return None
        definition, body = self.expr.definition, self.opened[1][0]
        values = [constant(self.behaviour, body.site(0), param) for param in definition.params]
        shown = [brief(value, 40) for value in values if value is not None]
        if not shown or len(shown) < len(values):
            return definition.name
        return f"{definition.name}({', '.join(shown)})"

    @property
    def definition(self) -> str:
        """Its text, or that of the definition that it names."""
        return self.opened[1][0].text if self.label else self.text

    # Structure

    @property
    def operator(self) -> Operator:
        return self.opened[0]

    @cached_property
    def opened(self) -> tuple[Operator, tuple[Term, ...]]:
        """A quantifier's operands are left out: `operands` makes them one at a time."""
        expr = self.expr
        if self.is_quantifier:
            assert isinstance(expr, Binder)
            return Operator.AND if expr.kind is Binds.FORALL else Operator.OR, ()
        if inner := self._unfolded():
            return Operator.SAME, (inner,)
        if isinstance(expr, Enabled) and not self.primed:
            action = self._part(expr.action)
            action.unknowns = expr.unknowns
            return Operator.SAME, (action,)
        if isinstance(expr, Fairness):
            return self._fairness(expr.strong)
        if isinstance(expr, Op):
            return self._connective(expr.operator.name, [self._part(arg) for arg in expr.args])
        return Operator.ATOM, ()

    def _unfolded(self) -> Term | None:
        inner = self.behaviour.names.unfold(*self.site(0))
        if inner is None or (inner[2].primed and self.is_solved):
            return None
        if inner[0].span.source.builtin and self.level is not Level.TEMPORAL:
            return None  # `IsPrefix(a, b)` says more than its definition would.
        part = self._part(inner[0], inner[1])
        part.primed = inner[2].primed
        return part

    def _connective(self, name: str, parts: list[Term]) -> tuple[Operator, tuple[Term, ...]]:
        if name in (_SOLVED if self.is_solved else _CONNECTIVES):
            return _CONNECTIVES[name], tuple(parts)
        if name == "CASE":
            return Operator.SAME, (self._arms(parts),)
        if self.is_solved:
            return (Operator.AND, (parts[0],)) if name == "<<A>>_v" else (Operator.ATOM, ())
        if name in ("=", "#") and self.level is Level.TEMPORAL:
            return Operator.IFF if name == "=" else Operator.XOR, tuple(parts)
        if name == "~>":
            effect = self._made("<>", f"<>({parts[1].text})", parts[1])
            text = f"{parts[0].text} => {effect.text}"
            return Operator.ALWAYS, (self._made("=>", text, parts[0], effect),)
        if name in ("[A]_v", "<<A>>_v"):
            same = self._made("UNCHANGED", f"UNCHANGED {parts[1].text}", parts[1])
            if name == "[A]_v":
                return Operator.OR, (parts[0], same)
            return Operator.AND, (parts[0], self._made("~", f"~{same.text}", same))
        return Operator.ATOM, ()

    def _arms(self, parts: list[Term]) -> Term:
        if len(parts) == 1:
            return parts[0]
        text = f"{parts[0].text} -> {parts[1].text}"
        if len(parts) == 2:
            return self._made("/\\", text, *parts)
        return self._made("IF", f"{text} [] ...", *parts[:2], self._arms(parts[2:]))

    @cached_property
    def fairness_atoms(self) -> tuple[Term, Term]:
        """`ENABLED <<A>>_v` and `<<A>>_v`, of `WF_v(A)` or `SF_v(A)`."""
        expr = self.expr
        assert isinstance(expr, Fairness)
        step = Op(expr.span, OPERATORS["<<A>>_v"], (expr.action, expr.subscript))
        text = f"<<{written(expr.action)}>>_{written(expr.subscript)}"
        enabled = self._part(Enabled(expr.span, step, expr.unknowns), text=f"ENABLED {text}")
        enabled.opened[1][0]._text = text
        return enabled, self._part(step, text=text)

    def _fairness(self, strong: bool) -> tuple[Operator, tuple[Term, ...]]:
        def prefixed(term: Term, *operators: str) -> Term:
            for operator in reversed(operators):
                term = self._made(operator, operator + term.text, term)
            return term

        enabled, taken = self.fairness_atoms
        idle = prefixed(enabled, *(("<>", "[]", "~") if strong else ("[]", "<>", "~")))
        return Operator.OR, (idle, prefixed(taken, "[]", "<>"))

    def operands(self, step: int) -> Iterator[Term]:
        if not self.is_quantifier:
            yield from self.opened[1]
            return
        made = self._instances.setdefault(step if self.varying else None, [])
        for index, body in enumerate(self.behaviour.instances(self.site(step))):
            if index == len(made):
                made.append(self._instance(body))
            yield made[index]

    def _instance(self, body: Site) -> Term:
        assert isinstance(self.expr, Binder)
        term = self._part(body.expr, body.env)
        names = [name for bound in self.expr.bounds for name in bound.parts or (bound.local,)]
        values = [(name.name, body.env[name]) for name in names]
        term.bound = tuple((name, value) for name, value in values if not isinstance(value, Thunk))
        term.drawn |= bool(self.varying)
        return term

    def memberships(self, instance: Term) -> list[Term]:
        """That the values of an instance are in the sets which depend on the state."""
        found = []
        for bound in self.varying:
            assert bound.domain
            span = bound.domain.span
            names = ", ".join(part.name for part in bound.parts)
            text = f"{f'<<{names}>>' if names else bound.local.name} \\in {written(bound.domain)}"
            test = Op(span, OPERATORS["\\in"], (Ref(span, bound.local), bound.domain))
            found.append(instance._part(test, text=text))
        return found

    def ranges(self) -> list[Term]:
        found = [self._part(bound.domain) for bound in self.varying if bound.domain]
        for term in found:
            term.is_range, term.opened, term.unknowns = True, (Operator.ATOM, ()), None
        return found

    # Values

    def value(self, step: int) -> bool | None:
        if step not in self._values:
            self.behaviour.meter.check()
            try:
                self._values[step] = self._compute(step)
            except NO_VALUE:
                self._values[step] = None
        return self._values[step]

    def _compute(self, step: int) -> bool | None:
        behaviour = self.behaviour
        if self.is_range:
            return True
        if self.is_solved:
            return behaviour.eval.actions.solve(*self.site(step), lambda next: True)
        if self.level is not Level.TEMPORAL:
            return behaviour.test(self.site(step))
        if self.operator in (Operator.ALWAYS, Operator.EVENTUALLY):
            return self._over_time(step)
        values = (operand.value(step) for operand in self.operands(step))
        match self.operator:
            case Operator.SAME:
                return next(values)
            case Operator.NOT:
                return _negated(next(values))
            case Operator.AND | Operator.OR:
                return _settled(values, self.operator is Operator.OR)
            case Operator.IMPLIES:
                premise = next(values)
                return premise is False or _settled([_negated(premise), next(values)], True)
            case Operator.IFF | Operator.XOR:
                left, right = values
                same = None if left is None or right is None else left is right
                return same if self.operator is Operator.IFF else _negated(same)
            case Operator.IF if (condition := next(values)) is not None:
                return self.opened[1][1 if condition else 2].value(step)
        return None

    def _over_time(self, step: int) -> bool | None:
        behaviour, (body,) = self.behaviour, self.opened[1]
        loop, deciding = behaviour.loop, self.operator is Operator.EVENTUALLY
        if loop is not None and step > loop:
            return self.value(loop)
        if step == loop:
            return _settled(map(body.value, range(loop, behaviour.last + 1)), deciding)
        if loop is None and body.operator is (Operator.ALWAYS if deciding else Operator.EVENTUALLY):
            return None  # No finite trace settles []<> or <>[].
        now = body.value(step)
        if now is deciding:
            return now
        return _settled([now, self.value(step + 1) if step < behaviour.last else None], deciding)


def _negated(value: bool | None) -> bool | None:
    return None if value is None else not value


def _settled(values: Iterable[bool | None], deciding: bool) -> bool | None:
    """A disjunction if `deciding` is true, and else a conjunction."""
    result: bool | None = not deciding
    for value in values:
        if value is deciding:
            return deciding
        if value is None:
            result = None
    return result
