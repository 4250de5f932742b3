"""The symbolic value of an expression. It mirrors `riata.semantics.evaluate.expressions`.

A formula is encoded with a `Sign`. If the solver will only be asked to make it true, an `\\E` in it
may become a variable of the solver, which is what allows infinite ranges.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from riata.core.ir import (
    Analysis,
    Binder,
    Call,
    Effect,
    Enabled,
    Except,
    Expr,
    Fairness,
    Let,
    Literal,
    Mapped,
    Model,
    Op,
    Record,
    Ref,
    Var,
    operands_of,
)
from riata.core.values import FALSE, TRUE, Boolean, Function, Undefined
from riata.engines.symbolic import clashes, functions, operators
from riata.engines.symbolic.actions import Actions
from riata.engines.symbolic.binders import Binders, LazyFunction, Sign
from riata.engines.symbolic.calls import Calls, Rule
from riata.engines.symbolic.choices import Choices
from riata.engines.symbolic.comparing import distinct, equal, in_order, members
from riata.engines.symbolic.described import admits_all, contains, decided, listed, settled
from riata.engines.symbolic.descriptions import Faulty
from riata.engines.symbolic.faults import (
    Faults,
    Found,
    Refused,
    Unassigned,
    cannot,
    reported,
    undefined,
)
from riata.engines.symbolic.merging import choose
from riata.engines.symbolic.names import SharedNames
from riata.engines.symbolic.options import SymbolicOptions
from riata.engines.symbolic.stand_ins import StandIns
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    PLAIN,
    Cases,
    Sym,
    Table,
    Union,
    domain_of,
    table,
)
from riata.engines.symbolic.terms import Guard, Pool, all_of, both, either, equivalent, negate
from riata.semantics.evaluate import errors
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.evaluate.scope import Context, Env, Thunk
from riata.semantics.library import Host

_DEFERS = {"\\cup", "\\cap", "\\", "SUBSET", "Seq", "[S -> T]", "\\X"}
_RECORDS = frozenset({Function, Table})
_READS_INPUT = {"IOEnv", "JsonDeserialize", "ndJsonDeserialize", "CSVRead", "CSVRecords"}


class Encoder:
    def __init__(
        self,
        model: Model,
        choices: Choices,
        host: Host,
        cancel_token: CancelToken,
        is_possible: Callable[[Guard], bool],
        is_likely: Callable[[Guard], bool],
        options: SymbolicOptions,
    ) -> None:
        self.semantics = semantics = options.semantics
        self._knows_level = not (model.inductive or options.after_step)
        self.choices, self.host, self.cancel_token = choices, host, cancel_token
        self.pool: Pool = choices.pool
        self.analysis = Analysis()
        self.names = SharedNames(self.analysis)
        self.faults = Faults(semantics, is_possible)
        self.stand_ins = StandIns(self.faults, choices, is_likely)
        self.calls = Calls(self)
        self.binders = Binders(self)
        self.actions = Actions(self, model)
        self.silenced: Expr | None = None
        """The first `Print` that was met, none of which prints."""
        self._nodes: dict[type, Rule] = {
            Literal: lambda expr, env, at, sign: expr.value,
            Var: self._variable,
            Mapped: self._mapped,
            Ref: self.calls.reference,
            Call: self.calls.call,
            Let: self.calls.unfolded,
            Op: self._operator,
            Binder: self.binders.value,
            Record: self._record,
            Except: self._except,
            Enabled: self.actions.enabled,
            Fairness: _temporal,
        }
        if semantics.undefined_is_any_value:
            for kind in (Op, Call, Binder, Except):
                self._nodes[kind] = partial(self.stand_ins.around, self._nodes[kind])
        self._nodes |= {kind: partial(self.calls.once, self._nodes[kind]) for kind in (Binder, Let)}
        self.forms: dict[str, Rule] = {
            "/\\": partial(self._shielding, partial(self._junction, TRUE), -1),
            "\\/": partial(self._shielding, partial(self._junction, FALSE), 1),
            "~": lambda expr, env, at, sign: negate(self.test(expr.args[0], env, at, -sign)),
            "=>": partial(self._shielding, self._implication, 1),
            "<=>": lambda expr, env, at, sign: equivalent(
                *[self.test(a, env, at) for a in expr.args]
            ),
            "=": self._equation,
            "#": lambda expr, env, at, sign: negate(self._equation(expr, env, at, sign)),
            "\\in": self._membership,
            "\\notin": lambda expr, env, at, sign: negate(self._membership(expr, env, at, sign)),
            "\\subseteq": self._inclusion,
            "IF": self._choice,
            "CASE": self._choice,
            "f[x]": self._application,
            "DOMAIN": self._domain,
            "FoldLeft": self._fold,
            "Assert": self._assertion,
            "Fails": _failure,
            "'": self.calls.unfolded,
            "UNCHANGED": lambda expr, env, at, sign: self.unchanged(expr.args[0], env, at),
            "[A]_v": self._step_or_stutter,
            "<<A>>_v": self._changing_step,
            "\\cdot": self.actions.composes,
            **dict.fromkeys(("[]", "<>", "~>", "-+->"), _temporal),
        }

    def loose(self, expr: Expr, env: Env, at: Context, sign: Sign = 0) -> Sym:
        """The value, in which a set or a function may be only described."""
        try:
            return self._nodes[type(expr)](expr, env, at, sign)
        except Refused as refusal:
            raise refusal.at(expr.span) from None

    def value(self, expr: Expr, env: Env, at: Context) -> Sym:
        try:
            value = self._nodes[type(expr)](expr, env, at, 0)
            return value if type(value) in PLAIN else settled(self.faults, value)
        except Refused as refusal:
            raise refusal.at(expr.span) from None

    def test(self, expr: Expr, env: Env, at: Context, sign: Sign = 0) -> Guard:
        try:
            value = self._nodes[type(expr)](expr, env, at, sign)
        except Refused as refusal:
            raise refusal.at(expr.span) from None
        return value if type(value) is Boolean else self.faults.truth(value)

    def test_under(self, guard: Guard, expr: Expr, env: Env, at: Context, sign: Sign = 0) -> Guard:
        """The truth of a formula that is looked at only where the guard holds."""
        found = self.faults.under(guard, self.test, expr, env, at, sign)
        return FALSE if found is None else found

    def elements(self, expr: Expr, env: Env, at: Context) -> Sym:
        try:
            return listed(self.faults, self.loose(expr, env, at))
        except Refused as refusal:
            raise refusal.at(expr.span) from None

    def _variable(self, expr: Var | Mapped, env: Env, at: Context, sign: Sign) -> Sym:
        value = (at.next if at.primed else at.state)[expr.variable.index]
        if value is None:
            said = errors.Unassigned(
                expr.variable, expr.span, at.primed and at.level > 0
            ).diagnostic
            raise Unassigned(expr.variable, said.message, said.help)
        return value

    def _mapped(self, expr: Mapped, env: Env, at: Context, sign: Sign) -> Sym:
        if at.primed and expr.variable in at.unknowns:
            return self._variable(expr, env, at, sign)
        return self.loose(expr.expr, env, at, sign)

    # Built-in operators

    def _operator(self, expr: Op, env: Env, at: Context, sign: Sign) -> Sym:
        operator, faults = expr.operator, self.faults
        name = operator.name
        if operator.function is None:
            return self.forms[name](expr, env, at, sign)
        if name in operators.ON_DESCRIPTIONS:
            if (
                name == "UNION"
                and (family := self.binders.family(expr.args[0], env, at)) is not None
            ):
                return operators.family_union(faults, family)
            return operators.ON_DESCRIPTIONS[name](faults, *self._operands(expr, env, at))
        if operator.effect:
            return self._effect(expr, env, at, sign)
        operands = [self.value(arg, env, at) for arg in expr.args]
        if name == "Tail" and self.semantics.tail_of_empty_is_empty:
            return operators.lenient_tail(faults, operands[0])
        if name == "Refuse":
            raise Refused(str(operands[0]), None, "unsupported")
        if PLAIN.issuperset(map(type, operands)):
            return operator.function(*operands)
        if name in operators.ON_VALUES:
            return operators.ON_VALUES[name](faults, *operands)
        if name == "Reject":
            raise undefined()
        return operators.case_by_case(faults, operator, operands)

    def _operands(self, expr: Op, env: Env, at: Context) -> list[Sym]:
        if expr.operator.name not in _DEFERS:
            return [self.loose(arg, env, at) for arg in expr.args]
        operands = [self.deferred(arg, env, at) for arg in expr.args]
        if Faulty in map(type, operands) and not self.names.is_lazy(expr, env):
            return [each.used() if type(each) is Faulty else each for each in operands]
        return operands

    def deferred(self, expr: Expr, env: Env, at: Context) -> Sym:
        """A part of a described set, which a test of membership may never look at."""
        value, found = self.faults.apart(self.loose, expr, env, at)
        return Faulty(self.faults, value, found) if found else value

    def _effect(self, expr: Op, env: Env, at: Context, sign: Sign) -> Sym:
        operator = expr.operator
        if operator.effect is Effect.PRINTS:
            self.silenced = self.silenced or expr
            return self.loose(expr.args[1], env, at, sign) if expr.args[1:] else TRUE
        if operator.name == "TLCSet" and self.semantics.tlcset_is_true:
            return TRUE
        operands = [self.value(arg, env, at) for arg in expr.args]
        if operator.name == "TLCGet" and operands == ["level"]:
            if not self._knows_level:
                advice = "count the steps in a variable"
                raise cannot('tell TLCGet("level") in a step from an arbitrary state', advice)
            return at.level + at.primed
        if operator.name not in _READS_INPUT or not PLAIN.issuperset(map(type, operands)):
            raise cannot(f"run {operator.name}")
        assert operator.function
        try:
            return operator.function(self.host, *operands)
        except Undefined as problem:
            raise reported(problem) from None

    def _shielding(
        self, rule: Rule, risky: Sign, expr: Op, env: Env, at: Context, sign: Sign
    ) -> Sym:
        """With the `risky` sign, a witness that misses leads on to the operands after it.

        The evaluator would have found one that hits and stopped, so their faults need exact guards.
        """
        if sign != risky:
            return rule(expr, env, at, sign)
        made = self.choices.made
        value, found = self.faults.apart(rule, expr, env, at, sign)
        if self.choices.made > made and self.faults.can_meet(found):
            return rule(expr, env, at, 0)
        return self.faults.again(value, found)

    def _junction(self, neutral: Boolean, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        faults = self.faults
        undecided: list[Guard] = []
        depth = len(faults.path)
        try:
            for arg in expr.args:
                if not undecided:
                    value = self.test(arg, env, at, sign)
                else:
                    found, met = faults.apart(self.test, arg, env, at, sign)
                    if met:
                        faults.add(met, all_of(undecided))
                    value = FALSE if found is None else found
                if value is not neutral:
                    if type(value) is Boolean:
                        return value
                    undecided.append(value if neutral is TRUE else negate(value))
                    faults.path.append(undecided[-1])
        finally:
            del faults.path[depth:]
        return all_of(undecided) if neutral is TRUE else negate(all_of(undecided))

    def _implication(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        premise = self.test(expr.args[0], env, at, -sign)
        return either(negate(premise), self.test_under(premise, expr.args[1], env, at, sign))

    def _equation(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        left, right = self.value(expr.args[0], env, at), self.value(expr.args[1], env, at)
        self.faults.fail_on_clash(clashes.clash, left, right)
        return equal(left, right)

    def _membership(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        element = self.value(expr.args[0], env, at)
        return contains(self.faults, self.loose(expr.args[1], env, at), element)

    def _inclusion(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        subset = members(self.elements(expr.args[0], env, at))
        whole = self.deferred(expr.args[1], env, at) if subset else frozenset()
        return decided(self.faults, admits_all(self.faults, whole, subset))

    def arms(
        self, expr: Op, env: Env, at: Context, needs_one: bool = True
    ) -> list[tuple[Guard, Expr]]:
        """When each arm of an `IF` or a `CASE` is taken. It may be a fault if none is."""
        args, found = expr.args, []
        rest: Guard = TRUE
        for index in range(0, len(args) - 1, 2):
            condition = self.test_under(rest, args[index], env, at)
            found.append((both(rest, condition), args[index + 1]))
            rest = both(rest, negate(condition))
        if len(args) % 2:
            found.append((rest, args[-1]))
        elif needs_one:
            self.faults.fail_if(rest)
        return [arm for arm in found if arm[0] is not FALSE]

    def _choice(self, expr: Op, env: Env, at: Context, sign: Sign) -> Sym:
        faults, arms = self.faults, self.arms(expr, env, at)
        return faults.join(
            [(g, faults.under(g, self.loose, arm, env, at, sign)) for g, arm in arms]
        )

    def _application(self, expr: Op, env: Env, at: Context, sign: Sign) -> Sym:
        key = self.value(expr.args[1], env, at)
        function = self.loose(expr.args[0], env, at)
        if type(function) in FUNCTIONS:
            if self.semantics.undefined_is_any_value and type(key) is not str:
                return self.stand_ins.applied(expr, function, key)
            return functions.apply(self.faults, function, key)
        is_field = type(function) is Union and type(key) is str
        if is_field and _RECORDS.issuperset(map(type, function.guards)):
            return functions.field(self.faults, function, key)
        return self.faults.lift(lambda each: self._apply(each, key), function)

    def _apply(self, function: Sym, key: Sym) -> Sym:
        if type(function) is LazyFunction:
            return function.apply(key)
        if type(function) is operators.Ordered:
            return self.faults.lift(lambda each: self._apply(each, key), function.whole())
        return functions.apply(self.faults, function, key)

    def _domain(self, expr: Op, env: Env, at: Context, sign: Sign) -> Sym:
        def of_one(function: Sym) -> Sym:
            if type(function) is LazyFunction:
                return function.domain
            if type(function) is operators.Ordered:
                return self.faults.lift(of_one, function.whole())
            return domain_of(functions.checked(function))

        return self.faults.lift(of_one, self.loose(expr.args[0], env, at))

    def _fold(self, expr: Op, env: Env, at: Context, sign: Sign) -> Sym:
        step, inner = self.names.operator(Thunk(expr.args[0], env))
        faults, start = self.faults, self.value(expr.args[1], env, at)

        def over(items: Cases) -> Sym:
            result = start
            for guard, item in items:
                bound: Env = {**inner, step.params[0]: result, step.params[1]: item}
                if (new := faults.under(guard, self.value, step.body, bound, at)) is not None:
                    result = choose(guard, new, result)
            return result

        items = self.loose(expr.args[2], env, at)
        if type(items) is operators.Ordered:
            return over((in_order if self.semantics.orders_elements else distinct)(items.elements))
        return over(functions.guarded_items(faults, settled(faults, items)))

    def _assertion(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        holds = self.test(expr.args[0], env, at)
        if self.semantics.assert_is_condition:
            return holds
        self.faults.fail_if(negate(holds))
        return TRUE

    def unchanged(self, expr: Expr, env: Env, at: Context) -> Guard:
        inner, inner_env, _ = self.names.peel(expr, env, at.prime())
        if type(inner) is not Op or inner.operator.name != "<<,>>":
            return equal(self.value(expr, env, at), self.value(expr, env, at.prime()))
        same: Guard = TRUE
        for part in inner.args:
            same = both(same, self.faults.under(same, self.unchanged, part, inner_env, at) or FALSE)
        return same

    def _step_or_stutter(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        same = self.unchanged(expr.args[1], env, at)
        return either(same, self.test_under(negate(same), expr.args[0], env, at, sign))

    def _changing_step(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        changes = negate(self.unchanged(expr.args[1], env, at))
        return both(changes, self.test_under(changes, expr.args[0], env, at, sign))

    # Constructors

    def _record(self, expr: Record, env: Env, at: Context, sign: Sign) -> Sym:
        part = self.deferred if expr.is_set else self.value
        values = [part(each, env, at) for each in expr.values]
        parts: dict[Sym, Sym] = dict(zip(expr.names, values, strict=True))
        return operators.fields(self.faults, parts) if expr.is_set else table(parts)

    def _except(self, expr: Except, env: Env, at: Context, sign: Sign) -> Sym:
        faults, base = self.faults, self.value(expr.base, env, at)
        keys = [self.value(key, env, at) for key in expr.path]
        values: dict[Sym, tuple[Sym, Found]] = {}
        reads_old = expr.old in self.analysis[expr.value].free
        added = None if reads_old else self._added(expr, base, keys, env, at)

        def new(old: Sym) -> Sym:
            if added is None:
                return self.value(expr.value, {**env, expr.old: old}, at)
            joined = operators.ON_DESCRIPTIONS["\\cup"](faults, old, self.value(added, env, at))
            return settled(faults, joined)

        def changed(old: Sym, depth: int) -> Sym:
            if depth < len(keys):
                return faults.lift(lambda each: updated(each, depth), old)
            key = old if reads_old or added else None
            if key not in values:
                values[key] = faults.apart(new, old)
            return faults.again(*values[key])

        def updated(function: Sym, depth: int) -> Sym:
            key = keys[depth]
            if faults.checks_kinds:
                faults.fail_if(clashes.among(key, domain_of(functions.checked(function))))
            is_fixed = not (reads_old or added) and depth + 1 == len(keys)
            change = partial(changed, depth=depth + 1)
            return functions.update(faults, function, key, change, is_fixed)

        return changed(base, 0)

    def _added(
        self, expr: Except, base: Sym, keys: list[Sym], env: Env, at: Context
    ) -> Expr | None:
        """The `S` of `[f EXCEPT ![k] = f[k] \\cup S]`, if `k` is not known.

        Read as `@ \\cup S`, it keeps the elements of the sets of `f` apart.
        """
        joined = operands_of(expr.value, "\\cup")
        applied = joined and operands_of(joined[0], "f[x]")
        if not applied or len(keys) > 1 or type(keys[0]) in PLAIN:
            return None
        operands, found = self.faults.apart(lambda: [self.loose(arg, env, at) for arg in applied])
        is_same = operands and not found and operands[0] is base and operands[1] is keys[0]
        return joined[1] if is_same else None


def _failure(expr: Expr, env: Env, at: Context, sign: Sign) -> Sym:
    raise Refused("the symbolic engine cannot evaluate AssertError")


def _temporal(expr: Expr, env: Env, at: Context, sign: Sign) -> Sym:
    raise undefined()
