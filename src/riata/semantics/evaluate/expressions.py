"""The value of an expression."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from riata.core.diagnostics import Diagnostic, Span
from riata.core.ir import (
    Analysis,
    Binder,
    Binds,
    Bound,
    Call,
    Effect,
    Enabled,
    Except,
    Expr,
    Fairness,
    Let,
    Level,
    Literal,
    Mapped,
    Op,
    Record,
    Ref,
    Var,
)
from riata.core.ir.infinite import finite_side, has_infinite_domain
from riata.core.ir.shapes import TAKE_DESCRIPTIONS
from riata.core.values import (
    FALSE,
    MAX_SET_SIZE,
    TRUE,
    Function,
    Undefined,
    Value,
    boolean,
    brief,
    clash,
    function,
)
from riata.semantics.evaluate.actions import Actions
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.evaluate.described import Described
from riata.semantics.evaluate.errors import AssertionFailed, EvaluationError, NoTable, Unassigned
from riata.semantics.evaluate.functions import Functions
from riata.semantics.evaluate.known_step import KnownStep
from riata.semantics.evaluate.names import Closure, Names
from riata.semantics.evaluate.scope import Context, Env, Thunk, bind, too_deep
from riata.semantics.library import Host, sets
from riata.semantics.library.operands import (
    comparable,
    sequence,
    too_large,
    truth,
    wrong_kind,
)

_Rule = Callable[[Any, Env, Context], Value]


class Expressions:
    """Recursion here goes through no generator or built-in, which would use up the C stack."""

    def __init__(self, analysis: Analysis, host: Host) -> None:
        self.analysis, self.host = analysis, host
        self.names = Names(analysis)
        self.described = Described(self)
        self.functions = Functions(self)
        self.actions = Actions(self)
        self.cancel_token = CancelToken()
        self.knows_next = False
        """Whether a given step is being tested: what would assign a variable then compares it."""
        self.warnings: dict[Span, Diagnostic] = {}
        self._nodes: dict[type, _Rule] = {
            Literal: lambda expr, env, at: expr.value,
            Var: self._variable,
            Mapped: self._mapped,
            Ref: self._reference,
            Call: self._name,
            Let: self._name,
            Op: self._operator,
            Binder: self._binder,
            Record: self._record,
            Except: self.functions.updated,
            Enabled: lambda expr, env, at: boolean(self.actions.enabled(expr, env, at)),
            Fairness: _temporal,
        }
        self.forms: dict[str, _Rule] = {
            "/\\": self._conjunction,
            "\\/": self._disjunction,
            "~": lambda expr, env, at: boolean(not self.test(expr.args[0], env, at)),
            "=>": self._implication,
            "<=>": self._equivalence,
            "=": lambda expr, env, at: boolean(self._equation(expr, env, at)),
            "#": lambda expr, env, at: boolean(not self._equation(expr, env, at)),
            "\\in": lambda expr, env, at: boolean(self._membership(expr, env, at)),
            "\\notin": lambda expr, env, at: boolean(not self._membership(expr, env, at)),
            "\\subseteq": self._inclusion,
            "IF": self._choice,
            "CASE": self._choice,
            "f[x]": self._application,
            "DOMAIN": lambda expr, env, at: self.described.domain(expr.args[0], env, at),
            "FoldLeft": self._fold,
            "Assert": self._assertion,
            "Fails": self._failure,
            "'": self._name,
            "UNCHANGED": lambda expr, env, at: boolean(self.unchanged(expr.args[0], env, at)),
            "[A]_v": self._step_or_stutter,
            "<<A>>_v": self._changing_step,
            "\\cdot": lambda expr, env, at: boolean(self.actions.composes(expr, env, at)),
            **dict.fromkeys(("[]", "<>", "~>", "-+->"), _temporal),
        }

    def value(self, expr: Expr, env: Env, at: Context) -> Value:
        try:
            return self._nodes[type(expr)](expr, env, at)
        except Undefined as problem:
            raise self.locate(problem, expr, env) from None
        except RecursionError:
            raise self.locate(too_deep(), expr, env) from None

    def test(self, expr: Expr, env: Env, at: Context) -> bool:
        value = self.value(expr, env, at)
        if value is TRUE or value is FALSE:
            return value is TRUE
        raise self.locate(wrong_kind("a Boolean", value), expr, env)

    def locate(self, problem: Undefined, expr: Expr, env: Env) -> Exception:
        """Pin a problem on `expr`, unless that is in a library: then the caller gets the blame."""
        if expr.span.source.builtin:
            return problem
        known = []
        for local in self.analysis[expr].free:
            bound = env.get(local)
            value = bound.value if isinstance(bound, Thunk) else bound
            if value is not None:
                known.append(f"{local.name} = {brief(value, 60)}")
        notes = (f"where {', '.join(sorted(known))}",) if known else ()
        diagnostic = Diagnostic(problem.code, problem.message, expr.span, notes, problem.help)
        return (AssertionFailed if problem.code == "assertion" else EvaluationError)(diagnostic)

    def without_table(self, function: Expr, reason: str) -> NoTable:
        message = f"cannot list the values of this function: {reason}"
        advice = "such a function can be applied, but not compared or kept in a variable"
        return NoTable(Diagnostic("cannot-enumerate", message, function.span, help=advice))

    # Names

    def _variable(self, expr: Var | Mapped, env: Env, at: Context) -> Value:
        value = (at.next if at.primed else at.state)[expr.variable.index]
        if value is None:
            raise Unassigned(expr.variable, expr.span, primed=at.primed and at.level > 0)
        return value

    def _mapped(self, expr: Mapped, env: Env, at: Context) -> Value:
        if at.primed and expr.variable in at.unknowns:
            return self._variable(expr, env, at)
        return self.value(expr.expr, env, at)

    def _reference(self, expr: Ref, env: Env, at: Context) -> Value:
        bound = env[expr.local]
        return self._name(expr, env, at) if isinstance(bound, Thunk) else bound

    def _name(self, expr: Expr, env: Env, at: Context) -> Value:
        if self.cancel_token.signalled:
            self.cancel_token.check()
        if thunk := self.names.thunk(expr, env):
            if thunk.value is None and type(expr) is Call and self._draws_once(expr):
                return self._draw(expr, thunk, at)
            return self._force(thunk, at)
        inner = self.names.unfold(expr, env, at)
        assert inner
        return self.value(inner[0], inner[1], inner[2])

    def _draws_once(self, constant: Call) -> bool:
        varies = self.analysis[constant.definition.body].effect >= Effect.VARIES
        return varies and not self.analysis[constant].effect

    def _draw(self, constant: Call, thunk: Thunk, at: Context) -> Value:
        """A random constant has numbers of its own, so it is the same whenever it is first used."""
        outer = self.host.random
        self.host.random = Random(f"{self.host.seed}/{constant.definition.name}")
        try:
            return self._force(thunk, at)
        finally:
            self.host.random = outer

    def refresh(self, thunk: Thunk, at: Context) -> None:
        """Make the thunk forget what it computed in states on which it would now differ."""
        before = thunk.at
        if before is at:
            return
        thunk.at = at
        if before is None:
            return
        level = self.names.level_of(thunk)
        same_state = before.state is at.state and before.level == at.level
        if level is Level.STATE and same_state and not (before.primed or at.primed):
            return
        if level is not Level.CONSTANT:
            thunk.value, thunk.points = None, {}

    def _force(self, thunk: Thunk, at: Context) -> Value:
        self.refresh(thunk, at)
        if thunk.value is None:
            if thunk.busy:
                raise too_deep()
            thunk.busy = True
            try:
                value = self.value(thunk.expr, thunk.env, at)
            finally:
                thunk.busy = False
            thunk.at, thunk.value = at, value
        return thunk.value

    # Built-in operators

    def _operator(self, expr: Op, env: Env, at: Context) -> Value:
        operator = expr.operator
        if operator.function is None:
            return self.forms[operator.name](expr, env, at)
        if operator.name in sets.DESCRIBERS:
            return self.described.listed(expr, env, at)
        value = self.described.unlisted if operator.name in TAKE_DESCRIPTIONS else self.value
        if operator.name in ("\\cap", "\\") and (side := finite_side(expr)) is not None:
            return self.described.sifted(expr, side, env, at)
        operands = [value(arg, env, at) for arg in expr.args]
        if not operator.effect:
            return operator.function(*operands)
        self.host.level = at.level + at.primed
        return operator.function(self.host, *operands)

    def _conjunction(self, expr: Op, env: Env, at: Context) -> Value:
        for arg in expr.args:
            if not self.test(arg, env, at):
                return FALSE
        return TRUE

    def _disjunction(self, expr: Op, env: Env, at: Context) -> Value:
        for arg in expr.args:
            if self.test(arg, env, at):
                self.actions.taken.add(arg)
                return TRUE
        return FALSE

    def _implication(self, expr: Op, env: Env, at: Context) -> Value:
        return boolean(not self.test(expr.args[0], env, at) or self.test(expr.args[1], env, at))

    def _equivalence(self, expr: Op, env: Env, at: Context) -> Value:
        return boolean(self.test(expr.args[0], env, at) == self.test(expr.args[1], env, at))

    def _equation(self, expr: Op, env: Env, at: Context) -> bool:
        left, right = self.value(expr.args[0], env, at), self.value(expr.args[1], env, at)
        if left == right:
            return True
        comparable(left)
        comparable(right)
        found = clash(left, right)
        return found is not None and self._decided(found.error(), expr, env, at)

    def _decided(self, answer: sets.Answer, expr: Op, env: Env, at: Context) -> bool:
        """A variable may take a value of any kind, so a step that gives it another is not this."""
        if answer is True or answer is False:
            return answer
        if self.knows_next and (at.primed or self.names.level(expr, env) >= Level.ACTION):
            return False
        raise answer

    def _membership(self, expr: Op, env: Env, at: Context) -> bool:
        element = comparable(self.value(expr.args[0], env, at))
        return self._decided(self.described.admits(expr.args[1], env, at, element), expr, env, at)

    def _inclusion(self, expr: Op, env: Env, at: Context) -> Value:
        answer = self.described.includes(expr.args[1], expr.args[0], env, at)
        return boolean(self._decided(answer, expr, env, at))

    def branch(self, expr: Op, env: Env, at: Context) -> Closure:
        """The arm that an `IF` or a `CASE` takes."""
        args = expr.args
        for index in range(0, len(args) - 1, 2):
            if self.test(args[index], env, at):
                self.actions.taken.add(args[index + 1])
                return args[index + 1], env, at
        if len(args) % 2:
            self.actions.taken.add(args[-1])
            return args[-1], env, at
        raise Undefined(
            "no-case", "no guard of this CASE is true", "add an arm, or  [] OTHER -> ..."
        )

    def _choice(self, expr: Op, env: Env, at: Context) -> Value:
        return self.value(self.branch(expr, env, at)[0], env, at)

    def _application(self, expr: Op, env: Env, at: Context) -> Value:
        return self.described.apply(expr.args[0], env, at, self.value(expr.args[1], env, at))

    def _fold(self, expr: Op, env: Env, at: Context) -> Value:
        step, inner = self.names.operator(Thunk(expr.args[0], env))
        result = self.value(expr.args[1], env, at)
        for item in sequence(self.value(expr.args[2], env, at)):
            if self.cancel_token.signalled:
                self.cancel_token.check()
            bound: Env = {**inner, step.params[0]: result, step.params[1]: item}
            result = self.value(step.body, bound, at)
        return result

    def _assertion(self, expr: Op, env: Env, at: Context) -> Value:
        if truth(self.value(expr.args[0], env, at)):
            return TRUE
        reason = self.value(expr.args[1], env, at)
        text = reason if isinstance(reason, str) else brief(reason, 2000)
        raise Undefined("assertion", f"assertion failed: {text}")

    def _failure(self, expr: Op, env: Env, at: Context) -> Value:
        try:
            self.value(expr.args[0], env, at)
        except (EvaluationError, Undefined):
            return TRUE
        return FALSE

    def unchanged(self, expr: Expr, env: Env, at: Context) -> bool:
        """Tuples are compared part by part, and only as far as the first that differs."""
        inner, inner_env, _ = self.names.peel(expr, env, at.prime())
        if type(inner) is Op and inner.operator.name == "<<,>>":
            for part in inner.args:  # noqa: SIM110
                if not self.unchanged(part, inner_env, at):
                    return False
            return True
        before = comparable(self.value(expr, env, at))
        return before == comparable(self.value(expr, env, at.prime()))

    def _step_or_stutter(self, expr: Op, env: Env, at: Context) -> Value:
        return boolean(self.unchanged(expr.args[1], env, at) or self.test(expr.args[0], env, at))

    def _changing_step(self, expr: Op, env: Env, at: Context) -> Value:
        changes = not self.unchanged(expr.args[1], env, at)
        return boolean(changes and self.test(expr.args[0], env, at))

    # Constructors

    def _record(self, expr: Record, env: Env, at: Context) -> Value:
        if expr.is_set:
            return self.described.listed(expr, env, at)
        values = [self.value(value, env, at) for value in expr.values]
        return Function(dict(zip(expr.names, map(comparable, values), strict=True)))

    def bindings(
        self, expr: Binder, env: Env, at: Context, known: KnownStep | None = None
    ) -> Iterator[Env]:
        """The environment of the body, for each choice of the bound variables in their order.

        With `known`, only for the choices which that step is likely to have made.
        """
        domains = []
        for bound in expr.bounds:
            if bound.domain is None:
                raise _unbounded(expr)
            domains.append(self.described.description(bound.domain, env, at))
        if known and at.next == known.next:  # Under ENABLED, the next state is another.
            domains = [known.likely(domain) for domain in domains]
        return self._product(expr.bounds, domains, env)

    def _product(self, bounds: Sequence[Bound], domains: list[Value], env: Env) -> Iterator[Env]:
        for element in sets.elements(domains[0]):
            if self.cancel_token.signalled:
                self.cancel_token.check()
            inner = bind(bounds[0], element, env)
            if len(bounds) == 1:
                yield inner
            else:
                yield from self._product(bounds[1:], domains[1:], inner)

    def _binder(self, expr: Binder, env: Env, at: Context) -> Value:
        kind, body = expr.kind, expr.body
        if kind is Binds.FORALL or kind is Binds.EXISTS:
            decisive = kind is Binds.EXISTS
            for inner in self.bindings(expr, env, at):
                if self.test(body, inner, at) is decisive:
                    return boolean(decisive)
            return boolean(not decisive)
        if kind is Binds.CHOOSE:
            return self._choose(expr, env, at)
        if kind is Binds.TEMPORAL_FORALL or kind is Binds.TEMPORAL_EXISTS:
            return _temporal(expr, env, at)
        if kind is Binds.FUNCTION and has_infinite_domain(expr):
            raise self.without_table(expr, "its domain is infinite")
        found: list[Value] = []
        keys: list[Value] = []
        for inner in self.bindings(expr, env, at):
            if len(found) == MAX_SET_SIZE:
                raise too_large("this set")
            if kind is not Binds.FILTER:
                found.append(comparable(self.value(body, inner, at)))
            elif self.test(body, inner, at):
                found.append(_chosen(expr, inner))
            if kind is Binds.FUNCTION:
                keys.append(_chosen(expr, inner))
        if kind is Binds.FUNCTION:
            return function(dict(zip(keys, found, strict=True)))
        return sets.set_of(found) if kind is Binds.MAP else frozenset(found)

    def _choose(self, expr: Binder, env: Env, at: Context) -> Value:
        for inner in self.bindings(expr, env, at):
            if self.test(expr.body, inner, at):
                return _chosen(expr, inner)
        assert expr.bounds[0].domain
        among = brief(self.described.description(expr.bounds[0].domain, env, at))
        raise Undefined("nothing-to-choose", f"no element of {among} satisfies this CHOOSE")


def _chosen(expr: Binder, env: Env) -> Value:
    """The value of the bound variable, or the tuple of them."""
    values: list[Any] = [env[bound.local] for bound in expr.bounds]
    chosen: Value = values[0] if len(values) == 1 else tuple(values)
    return chosen


def _unbounded(expr: Binder) -> Undefined:
    advice = "give the variable a set to range over, as in  x \\in S"
    if expr.kind is Binds.CHOOSE:
        advice += "; if this only names a fresh value, make it a model value in the cfg: Nil = Nil"
    return Undefined("unbounded", f"cannot evaluate an unbounded {expr.kind.value}", advice)


def _temporal(expr: Expr, env: Env, at: Context) -> Value:
    raise Undefined("temporal", "a temporal formula has no value in a single state or step")
