"""The ways to satisfy an action, as the evaluator finds them, but each with a guard."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from riata.core.ir import Binder, Binds, Call, Enabled, Expr, Level, Mapped, Model, Op, Record, Var
from riata.core.ir.assigning import guesses, pattern_parts
from riata.core.values import FALSE, TRUE
from riata.engines.symbolic import functions, integers
from riata.engines.symbolic.binders import MAX_UNROLLED, LazyFunction, Ranging, Sign, has_domain
from riata.engines.symbolic.choices import is_choice
from riata.engines.symbolic.comparing import equal
from riata.engines.symbolic.described import contains, fits, is_described, pick, select_one
from riata.engines.symbolic.descriptions import Subsets
from riata.engines.symbolic.faults import EncodeAgain, Found, Refused, Unassigned, cannot
from riata.engines.symbolic.merging import merge
from riata.engines.symbolic.sharing import SharedVariables
from riata.engines.symbolic.symbols import MAX_NUMBERS, Set, Sym
from riata.engines.symbolic.terms import Guard, all_of, any_of, both, either, exists, negate
from riata.semantics.evaluate.scope import Context, Env, PartialState, Thunk

if TYPE_CHECKING:
    from riata.engines.symbolic.encoder import Encoder

Branches: TypeAlias = "list[tuple[Guard, PartialState]]"
"""Next states, each with the guard under which the action allows it. Several may hold."""
_Aside: TypeAlias = "list[tuple[list[Guard], Found]]"
"""The faults under an `ENABLED`, each with the guards on the way to it."""
_Step = Callable[[Context], Branches]

_MAX_GUESSES = 200
_MAX_HANDLED = 12
"""An action that takes more elements of a set in the state, such as messages, is encoded once."""
_MAX_TERMS = 1000
"""So is the body of an `\\E` that has come to more terms than this for one element."""
_MAX_BRANCHES = 256
"""More than these are merged before the next conjunct multiplies them."""


class Actions:
    def __init__(self, encoder: Encoder, model: Model) -> None:
        self._encoder, self._names, self._faults = encoder, encoder.names, encoder.faults
        self.blank: PartialState = (None,) * model.slots
        """A state in which only the symbolic constants have values."""
        self._instance_variables = frozenset(model.instance_variables)
        self.is_exact = False
        """Whether the guards will be negated, so that a variable in them needs a quantifier."""
        self._aside: _Aside | None = None
        self._kept: dict[Expr, list[int] | None] = {}
        self._shared = SharedVariables(encoder.pool)
        self._costly: set[Expr] = set()

    def whole(self, relation: Expr, at: Context) -> Branches:
        """The branches of a closed action, whose choices are its own."""
        self._shared = SharedVariables(self._encoder.pool)
        return self.solve(relation, {}, at)

    def _any(self, alternatives: Iterable[Callable[[], Branches]]) -> Branches:
        return _joined(self._shared.apart(alternatives))

    def solve(self, expr: Expr, env: Env, at: Context) -> Branches:
        try:
            if self._may_assign(expr, env, at):
                found = self._solve_by_form(expr, env, at)
                if found is not None:
                    return found
        except Refused as refusal:
            raise refusal.at(expr.span) from None
        return _only(self._encoder.test(expr, env, at, 1), at.next)

    def _may_assign(self, expr: Expr, env: Env, at: Context) -> bool:
        if at.level < 0 and not self._reads_open(expr, env, at):
            return False  # An invariant that serves as `Init` relies on `\\/` to guard its parts.
        return self._names.level(expr, env) >= (Level.STATE if at.primed else Level.ACTION)

    def _reads_open(self, expr: Expr, env: Env, at: Context) -> bool:
        facts = self._encoder.analysis[expr]
        reads = (facts.reads | facts.reads_next) - self._instance_variables
        if any(at.next[variable.index] is None for variable in reads):
            return True
        thunks = [bound for local in facts.free if type(bound := env[local]) is Thunk]
        return any(self._names.level_of(t) and self._reads_open(t.expr, t.env, at) for t in thunks)

    def _under(self, guard: Guard, step: _Step, at: Context) -> Branches:
        if guard is TRUE:
            return step(at)
        found = self._faults.under(guard, step, at) or []
        return [(joint, next) for g, next in found if (joint := both(guard, g)) is not FALSE]

    def _branch(self, expr: Expr, env: Env, at: Context) -> Branches:
        """One of several ways. Under `ENABLED`, a fault in it leaves the others open."""
        if self._aside is not None:
            return self._sound(partial(self.solve, expr, env, at))
        return self.solve(expr, env, at)

    def _sound(self, solve: Callable[[], Branches]) -> Branches:
        assert self._aside is not None
        branches, found = self._faults.apart(solve)
        if not found:
            return branches or []
        self._aside.append((list(self._faults.path), found))
        sound = negate(any_of(found.values()))
        return [(both(guard, sound), next) for guard, next in branches or ()]

    def _solve_by_form(self, expr: Expr, env: Env, at: Context) -> Branches | None:
        encoder = self._encoder
        if encoder.cancel_token.signalled:
            encoder.cancel_token.check()
        if inner := self._names.unfold(expr, env, at):
            if isinstance(expr, Call) and encoder.analysis.is_recursive(expr.definition):
                with encoder.calls.recursion(expr.span):
                    return self.solve(*inner)
            return self.solve(*inner)
        match expr:
            case Var() | Mapped() if self._is_open(expr, env, at):
                return self._match(expr, env, at, TRUE)
            case Binder(kind=Binds.EXISTS):
                return self._exists(expr, env, at)
            case Binder(kind=Binds.FORALL):
                return self._for_all(expr, env, at)
            case Op():
                return self._solve_operator(expr, env, at)
        return None

    def _exists(self, expr: Binder, env: Env, at: Context) -> Branches:
        binders = self._encoder.binders
        domains = binders.domains(expr, env, at)
        is_over_budget = binders.is_over_budget(domains, self.is_exact)
        is_over_budget |= expr in self._costly and not self.is_exact
        terms = self._encoder.pool.made

        def bind_from(index: int, copies: int, env: Env, at: Context) -> Branches:
            if index == len(domains):
                before, branches = len(terms), self._branch(expr.body, env, at)
                if copies > 2 and len(terms) - before > _MAX_TERMS and not self.is_exact:
                    self._give_up_copying(expr)
                return branches
            bound, domain = expr.bounds[index], domains[index]
            may_choose = type(domain) is Set and not self.is_exact
            how = Ranging(self.is_exact, is_over_budget or self._is_better_chosen(domain))
            options, _ = binders.options(bound, domain, at, how, self._shared)
            handled = count(1)

            def with_element(element: Sym, at: Context) -> Branches:
                inner = binders.bind(bound, element, env)
                branches = bind_from(index + 1, copies * len(options), inner, at)
                if may_choose and branches and next(handled) > _MAX_HANDLED:
                    self._give_up_copying(expr)
                return branches

            with binders.copying(len(options)):
                return self._any(
                    partial(self._under, g, partial(with_element, x), at) for g, x in options
                )

        return bind_from(0, 1, env, at)

    def _is_better_chosen(self, domain: Sym) -> bool:
        """Whether the elements of a range are so unknown that a copy for each would gain little."""
        if type(domain) is Subsets:
            is_many = fits(domain, MAX_NUMBERS) and not fits(domain, _MAX_HANDLED)
            return is_many and not self.is_exact and domain.is_of_unknown_set
        return type(domain) is Set and not (self.is_exact or domain.is_plain)

    def _give_up_copying(self, expr: Binder) -> NoReturn:
        self._costly.add(expr)
        raise EncodeAgain

    def _for_all(self, expr: Binder, env: Env, at: Context) -> Branches | None:
        """Over a range that cannot be listed, it can only be a test."""
        binders = self._encoder.binders
        domains = binders.domains(expr, env, at)
        if any(is_described(each) and not fits(each, MAX_UNROLLED) for each in domains):
            return None
        each = binders.assignments(expr, domains)
        envs = [(guard, binders.bind_all(expr, values, env)) for guard, values in each]
        return self._all([partial(self._if, guard, expr.body, inner) for guard, inner in envs], at)

    def _if(self, guard: Guard, expr: Expr, env: Env, at: Context) -> Branches:
        then = self._under(guard, partial(self.solve, expr, env), at)
        return _joined([then, _only(negate(guard), at.next)])

    def _solve_operator(self, expr: Op, env: Env, at: Context) -> Branches | None:
        args, encoder = expr.args, self._encoder
        match expr.operator.name:
            case "/\\":
                return self._all([partial(self.solve, arg, env) for arg in args], at)
            case "\\/":
                return self._any(partial(self._branch, arg, env, at) for arg in args)
            case "IF" | "CASE":
                arms = encoder.arms(expr, env, at, not encoder.semantics.undefined_is_any_value)
                return self._any(
                    partial(self._under, g, partial(self.solve, arm, env), at) for g, arm in arms
                )
            case "=>":
                return self._if(encoder.test(args[0], env, at), args[1], env, at)
            case "~" if self._is_open(args[0], env, at):
                return self._match(args[0], env, at, FALSE)
            case "=" if self._is_open(args[0], env, at):
                return self._match(args[0], env, at, self._assigned(args[1], env, at))
            case "=" if self._is_open(args[1], env, at):
                return self._match(args[1], env, at, encoder.value(args[0], env, at))
            case "<=>" if self._is_open(args[0], env, at):
                return self._match(args[0], env, at, encoder.test(args[1], env, at))
            case "\\in" if self._is_open(args[0], env, at):
                return self._match_any(expr, env, at, encoder.loose(args[1], env, at))
            case "\\subseteq" if self._is_open(args[0], env, at):
                subsets = Subsets(self._faults, encoder.loose(args[1], env, at))
                return self._match_any(expr, env, at, subsets)
            case "f[x]":
                function, home, there = self._names.peel(args[0], env, at)
                if type(function) is Binder and function.kind is Binds.FUNCTION:
                    key, lazy = (
                        encoder.value(args[1], env, at),
                        LazyFunction(encoder, function, home, there),
                    )
                    self._faults.fail_if(negate(contains(self._faults, lazy.domain, key)))
                    with encoder.calls.recursion(expr.span):
                        return self.solve(function.body, lazy.bound_to(key), there)
            case "UNCHANGED":
                return self._keep(args[0], env, at)
            case "[A]_v":
                return _joined([self.solve(args[0], env, at), self._keep(args[1], env, at)])
            case "<<A>>_v":

                def changes(at: Context) -> Branches:
                    return _only(negate(encoder.unchanged(args[1], env, at)), at.next)

                return self._all([partial(self.solve, args[0], env), changes], at)
            case "\\cdot":
                return self._compose(expr, env, at)
        return None

    def _all(self, steps: Sequence[_Step], at: Context) -> Branches:
        branches: Branches = [(TRUE, at.next)]
        for step in steps:
            if len(branches) > (MAX_UNROLLED if self.is_exact else _MAX_BRANCHES):
                branches = self._fewer(branches)
            with self._encoder.binders.copying(len(branches)):
                found = self._shared.apart(
                    partial(self._under, g, step, at if next is at.next else at.with_next(next))
                    for g, next in branches
                )
            if not (branches := [branch for each in found for branch in each]):
                break
        return branches

    def _fewer(self, branches: Branches) -> Branches:
        alike: dict[tuple[bool, ...], Branches] = {}
        for branch in branches:
            alike.setdefault(tuple(value is None for value in branch[1]), []).append(branch)
        self._encoder.choices.made += 1
        fewer = []
        for group in alike.values():  # Its guard mentions no choice, so a deadlock check is plain.
            allowed, taken = select_one(self._encoder.pool, [guard for guard, _ in group])
            fewer.append((allowed, _merged_state(taken, group)))
        return fewer

    def merged(self, branches: Branches) -> tuple[Guard, PartialState]:
        """One branch that stands for several, which give values to the same variables."""
        self._encoder.choices.made += 1
        taken = self._encoder.pool.one_of(len(branches))
        allowed = any_of(
            [both(each, guard) for each, (guard, _) in zip(taken, branches, strict=True)]
        )
        return allowed, _merged_state(taken, branches)

    # Assignment. A pattern is a primed variable, or a tuple or record of patterns and values.

    def _is_open(self, expr: Expr, env: Env, at: Context) -> bool:
        if not self._may_assign(expr, env, at):
            return False
        expr, env, at = self._names.peel(expr, env, at)
        if type(expr) is Var or type(expr) is Mapped:
            return at.primed and at.next[expr.variable.index] is None
        return any(self._is_open(part, env, at) for part in pattern_parts(expr))

    def _assigned(self, expr: Expr, env: Env, at: Context) -> Sym:
        encoder = self._encoder
        if not (isinstance(expr, Call) and is_choice(expr, ("Gen",))):
            return encoder.value(expr, env, at)
        size = encoder.value(expr.args[0], env, at)
        try:
            value = self._shared.take((expr, size), lambda: encoder.choices.generate(expr, size))
        except Refused as refusal:
            raise refusal.at(expr.span) from None
        return encoder.choices.draw(expr, value, at)

    def _match_any(self, expr: Op, env: Env, at: Context, among: Sym) -> Branches:
        choices = self._encoder.choices
        try:
            guard, value = pick(self._faults, self._shared, among)
        except Refused as refusal:
            raise refusal.at(expr.args[1].span) from None
        choices.made += 1
        if not fits(among, MAX_UNROLLED):
            choices.assigned(expr, value)
        return self._under(guard, lambda at: self._match(expr.args[0], env, at, value), at)

    def _match(self, pattern: Expr, env: Env, at: Context, value: Sym) -> Branches:
        if not self._is_open(pattern, env, at):
            return _only(equal(self._encoder.value(pattern, env, at), value), at.next)
        pattern, env, at = self._names.peel(pattern, env, at)
        if type(pattern) is Var or type(pattern) is Mapped:
            return [(TRUE, at.assign(pattern.variable, value).next)]
        faults, parts = self._faults, pattern_parts(pattern)
        keys = pattern.names if isinstance(pattern, Record) else range(1, len(parts) + 1)

        def match_part(part: Expr, key: Sym, at: Context) -> Branches:
            item = faults.lift(lambda each: functions.apply(faults, each, key), value)
            return self._match(part, env, at, item)

        steps = [partial(match_part, part, key) for part, key in zip(parts, keys, strict=True)]
        return self._under(
            has_domain(faults, value, frozenset(keys)), partial(self._all, steps), at
        )

    def _keep(self, expr: Expr, env: Env, at: Context) -> Branches:
        if expr not in self._kept:
            self._kept[expr] = _places(expr)
        places = self._kept[expr]
        if places is None or any(at.next[i] is not None or at.state[i] is None for i in places):
            return self._match(expr, env, at.prime(), self._encoder.value(expr, env, at))
        next = list(at.next)
        for place in places:
            next[place] = at.state[place]
        return [(TRUE, tuple(next))]

    def _compose(self, expr: Op, env: Env, at: Context) -> Branches:
        second = partial(self.solve, expr.args[1], env)
        firsts = self.solve(expr.args[0], env, at.with_next(self.blank))
        return _joined([self._under(g, second, replace(at, state=middle)) for g, middle in firsts])

    def composes(self, expr: Op, env: Env, at: Context, sign: Sign) -> Guard:
        return self.possible(lambda: self._compose(expr, env, at), sign)

    def enabled(self, expr: Enabled, env: Env, at: Context, sign: Sign) -> Guard:
        state = at.next if at.primed else at.state
        start = Context(state, self.blank, at.level + at.primed, False, expr.unknowns)
        holds, found = self._guess(expr, env, start, sign, [_MAX_GUESSES])
        undecided = cannot("decide this ENABLED, because its action leaves a variable open")
        for cause, guard in found.items():
            cause = undecided.at(expr.span) if isinstance(cause, Unassigned) else cause
            self._faults.add({cause: guard})
        return holds

    def _guess(
        self, expr: Enabled, env: Env, at: Context, sign: Sign, budget: list[int]
    ) -> tuple[Guard, Found]:
        """As in the evaluator, values are tried for a variable that is read but not given one."""
        faults = self._faults
        holds, found = faults.apart(self.possible, partial(self.solve, expr.action, env, at), sign)
        holds = FALSE if holds is None else holds
        for variable in {cause.variable: None for cause in found if isinstance(cause, Unassigned)}:
            now = at.state[variable.index]
            near = [faults.apart(integers.apply, "+", faults, now, step)[0] for step in (1, -1)]
            for value in (now, *guesses(expr.action), *near):
                if value is None or holds is TRUE or at.next[variable.index] is not None:
                    continue
                budget[0] -= 1
                if budget[0] < 0:
                    break
                witness, met = self._guess(expr, env, at.assign(variable, value), 0, budget)
                holds = either(holds, both(witness, negate(any_of(met.values()))))
        return holds, {cause: both(guard, negate(holds)) for cause, guard in found.items()}

    def possible(self, solve: Callable[[], Branches], sign: Sign) -> Guard:
        """That some branch can be taken. If so, a fault in another does not count."""
        mark, outer = self._encoder.pool.mark(), (self.is_exact, self._aside, self._shared)
        aside: _Aside = []
        self.is_exact, self._aside = self.is_exact or sign <= 0, aside
        self._shared = SharedVariables(self._encoder.pool)
        try:
            some = any_of([guard for guard, _ in self._sound(solve)])
        finally:
            self.is_exact, self._aside, self._shared = outer
        some = some if sign > 0 and not aside else exists(mark, some)
        for path, found in aside:
            self._faults.add(found, all_of([negate(some), *path[len(self._faults.path) :]]))
        return some


def _merged_state(taken: list[Guard], branches: Branches) -> PartialState:
    columns = zip(*(next for _, next in branches), strict=True)
    return tuple([merge(list(zip(taken, each, strict=True))) for each in columns])


def _only(guard: Guard, next: PartialState) -> Branches:
    return [] if guard is FALSE else [(guard, next)]


def _joined(groups: list[Branches]) -> Branches:
    """All the branches, with those that give the same next state as one."""
    ways: dict[PartialState, list[Guard]] = {}
    for group in groups:
        for guard, next in group:
            ways.setdefault(next, []).append(guard)
    return [(any_of(guards), next) for next, guards in ways.items()]


def _places(expr: Expr) -> list[int] | None:
    """The indices of the variables, if `expr` is only variables, tuples and names for those."""
    if type(expr) is Var:
        return [expr.variable.index]
    if type(expr) is Call and not expr.args and type(expr.definition.body) is not Call:
        return _places(expr.definition.body) if not expr.definition.nested else None
    if type(expr) is not Op or expr.operator.name != "<<,>>":
        return None
    parts = [_places(arg) for arg in expr.args]
    return None if None in parts else [place for part in parts for place in part or ()]
