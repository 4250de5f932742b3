"""Quantifiers, `CHOOSE`, and the sets and functions that bind a variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from riata.core.ir import Binder, Binds, Bound, Expr, Op, reachable
from riata.core.values import FALSE, TRUE, Undefined, Value
from riata.engines.symbolic import functions, operators
from riata.engines.symbolic.choices import is_choice
from riata.engines.symbolic.comparing import equal, has, in_order, members
from riata.engines.symbolic.described import (
    MAX_LISTED,
    NO_PICK,
    Described,
    Lazy,
    Pick,
    contains,
    fits,
    is_described,
    listed,
    pick,
    pick_among,
    size,
)
from riata.engines.symbolic.descriptions import Filtered, Range
from riata.engines.symbolic.faults import Faults, Found, Refused, undefined
from riata.engines.symbolic.symbols import (
    FUNCTIONS,
    MAX_NUMBERS,
    PLAIN,
    Cases,
    Partial,
    Set,
    Sym,
    combinations,
    domain_of,
    function_on,
    guarded_set,
    items_of,
    row,
    set_of,
    union,
)
from riata.engines.symbolic.terms import Guard, Variables, all_of, any_of, both, exists, negate
from riata.semantics.evaluate import EvaluationError
from riata.semantics.evaluate.expressions import Expressions
from riata.semantics.evaluate.scope import DEPTH, Context, Env, deeper

if TYPE_CHECKING:
    from riata.engines.symbolic.encoder import Encoder

Sign: TypeAlias = int
"""1 if the solver is only asked to make a formula true, -1 if only false, and 0 if either."""

MAX_UNROLLED = 4096
"""The most elements for which a quantifier is written out, where it cannot become a variable."""
MAX_COPIES = 512
"""Nested quantifiers are written out up to this product of sizes. Beyond, the solver chooses."""
MAX_EXACT_COPIES = 1 << 18
"""The same, where the solver's choice would need a quantifier of its own."""


class Ranging(NamedTuple):
    is_exact: bool
    """Whether the formula may be negated, so that one witness does not do."""
    is_over_budget: bool


class Binders:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._faults = encoder, encoder.faults
        self._copies = 1
        """How often the quantifiers around the expression at hand write it out."""

    def value(self, expr: Binder, env: Env, at: Context, sign: Sign) -> Sym:
        match expr.kind:
            case Binds.EXISTS | Binds.FORALL:
                return self._quantifier(expr, env, at, sign)
            case Binds.CHOOSE:
                return self._choose(expr, env, at)
            case Binds.FILTER:
                (domain,) = self.domains(expr, env, at)
                kept = Filtered(self._faults, domain, lambda x: self._test(expr, env, at, x))
                return kept if is_described(domain) else kept.whole()
            case Binds.MAP:
                domains = self.domains(expr, env, at)
                if not all(fits(each, MAX_LISTED) for each in domains if is_described(each)):
                    return Image(self._encoder, expr, env, at, domains)
                images = self._images(expr, env, at, self._encoder.value, domains)
                return operators.checked_set(self._faults, set_of(images))
            case Binds.FUNCTION:
                return LazyFunction(self._encoder, expr, env, at)
        raise undefined()

    def domains(self, expr: Binder, env: Env, at: Context) -> list[Sym]:
        found = []
        for bound in expr.bounds:
            if bound.domain is None:
                advice = "give the variable a set to range over, as in  x \\in S"
                raise Refused(
                    f"cannot evaluate an unbounded {expr.kind.value}", advice, "unbounded"
                )
            found.append(self._encoder.loose(bound.domain, env, at))
        return found

    def bind(self, bound: Bound, element: Sym, env: Env) -> Env:
        inner: Env = {**env, bound.local: element}
        if bound.parts:
            inner.update(zip(bound.parts, self.parts(element, len(bound.parts)), strict=True))
        return inner

    def parts(self, whole: Sym, length: int) -> Sequence[Sym]:
        """The items of what must be a tuple of this length."""
        faults = self._faults
        if (items := items_of(whole)) is not None and len(items) == length:
            return items
        faults.fail_if(negate(has_domain(faults, whole, frozenset(range(1, length + 1)))))
        return [
            faults.lift(lambda each, i=i: functions.apply(faults, each, i + 1), whole)
            for i in range(length)
        ]

    def _test(self, expr: Binder, env: Env, at: Context, element: Sym) -> Guard:
        return self._encoder.test(expr.body, self.bind(expr.bounds[0], element, env), at)

    def is_over_budget(self, domains: list[Sym], is_exact: bool) -> bool:
        """Whether writing a binder out, inside those around it, would make too many copies."""
        most = MAX_UNROLLED if is_exact else MAX_NUMBERS
        sizes = [size(each) or 1 for each in domains if not is_described(each) or fits(each, most)]
        return self._copies * prod(sizes) > (MAX_EXACT_COPIES if is_exact else MAX_COPIES)

    @contextmanager
    def copying(self, times: int) -> Iterator[None]:
        outer, self._copies = self._copies, self._copies * times
        try:
            yield
        finally:
            self._copies = outer

    def options(
        self, bound: Bound, domain: Sym, at: Context, how: Ranging, variables: Variables
    ) -> tuple[Cases, bool]:
        """The elements of a range; or, if there are too many, one that stands for any."""
        choices, expr = self._encoder.choices, bound.domain
        assert expr
        most = MAX_UNROLLED if how.is_exact else MAX_NUMBERS
        is_small = not is_described(domain) or fits(domain, most)
        try:
            if is_small and (not how.is_over_budget or fits(domain, 1)):
                whole = listed(self._faults, domain)
                choices.ranged(expr, whole, at)
                return members(whole), False
            guard, element = pick(self._faults, variables, domain)
        except Refused as refusal:
            raise refusal.at(expr.span) from None
        choices.ranged(expr, Set({element: TRUE}), at)
        choices.picked.add(expr)
        if how.is_exact or not fits(domain, MAX_UNROLLED):
            choices.vast.add(expr)
        choices.made += 1
        return [(guard, element)], True

    def _quantifier(self, expr: Binder, env: Env, at: Context, sign: Sign) -> Guard:
        encoder, domains = self._encoder, self.domains(expr, env, at)
        flip = 1 if expr.kind is Binds.EXISTS else -1
        is_over_budget = [self.is_over_budget(domains, is_exact) for is_exact in (False, True)]

        def decisive(index: int, env: Env, sign: Sign) -> Guard:
            """That some values of the variables from `index` on decide the quantifier."""
            if index == len(domains):
                truth = encoder.test(expr.body, env, at, sign * flip)
                return truth if flip > 0 else negate(truth)
            bound, domain, mark = expr.bounds[index], domains[index], encoder.pool.mark()
            is_exact = sign <= 0 or encoder.actions.is_exact
            made = encoder.choices.made
            how = Ranging(is_exact, is_over_budget[is_exact])
            options, is_picked = self.options(bound, domain, at, how, encoder.pool)
            inner = 1 if is_picked else sign

            def passes(element: Sym) -> Guard:
                return decisive(index + 1, self.bind(bound, element, env), inner)

            with self.copying(1 if is_exact else len(options)):
                holds, found = self._faults.apart(self._some, options, passes)
            can_list = not is_picked or (fits(domain, MAX_UNROLLED) and not is_over_budget[True])
            has_witness = sign > 0 and encoder.choices.made > made
            if has_witness and can_list and self._faults.can_meet(found):
                return decisive(index, env, 0)  # An earlier element may shield the fault.
            holds = self._faults.again(holds, found)
            return exists(mark, holds) if is_picked and sign <= 0 else holds

        found = decisive(0, env, sign * flip)
        return found if flip > 0 else negate(found)

    def _some(self, options: Cases, test: Callable[[Sym], Guard]) -> Guard:
        """A fault counts only if no element before it passes, or none at all if they lack order."""
        faults, cancel_token = self._faults, self._encoder.cancel_token
        passed: list[Guard] = []
        met: list[Found] = []
        for guard, element in options:
            if cancel_token.signalled:
                cancel_token.check()
            holds, found = faults.apart(faults.under, guard, test, element)
            if found or (holds is not None and holds is not FALSE):
                met.append(found)
                passed.append(FALSE if holds is None else both(guard, holds))
                if passed[-1] is TRUE:
                    break
        if not any(met):
            return any_of(passed)
        is_ordered = all(type(element) in PLAIN for _, element in options)
        sound = (
            both(g, negate(any_of(each.values()))) for g, each in zip(passed, met, strict=True)
        )
        reached = TRUE if is_ordered else negate(any_of(sound))
        for guard, found in zip(passed, met, strict=True):
            faults.add(found, reached)
            reached = both(reached, negate(guard)) if is_ordered else reached
        return any_of(passed)

    def _choose(self, expr: Binder, env: Env, at: Context) -> Sym:
        faults = self._faults
        (domain,) = self.domains(expr, env, at)
        if not fits(domain, MAX_UNROLLED) and (constant := self._evaluated(expr, at)) is not None:
            return constant
        chosen: list[tuple[Guard, Sym]] = []
        rest: Guard = TRUE
        elements, is_ordered = listed(faults, domain), self._encoder.semantics.orders_elements
        for guard, element in (in_order if is_ordered else members)(elements):
            reached = both(rest, guard)
            holds = faults.under(reached, self._test, expr, env, at, element) or FALSE
            if (passes := both(guard, holds)) is not FALSE:
                chosen.append((both(rest, passes), element))
                if (rest := both(rest, negate(passes))) is FALSE:
                    break
        faults.fail_if(rest)
        return union(chosen)

    def _evaluated(self, expr: Binder, at: Context) -> Value | None:
        """The evaluator's value for a constant `CHOOSE`, since it need not list the range."""
        encoder = self._encoder
        facts = encoder.analysis[expr]
        if facts.level or facts.free or facts.effect or any(map(is_choice, reachable(expr))):
            return None
        evaluator = Expressions(encoder.analysis, encoder.host)
        evaluator.cancel_token = encoder.cancel_token
        try:
            return evaluator.value(expr, {}, at)
        except (EvaluationError, Undefined):
            return None

    def assignments(self, expr: Binder, domains: list[Sym]) -> Iterator[tuple[Guard, list[Sym]]]:
        ways = []
        for bound, domain in zip(expr.bounds, domains, strict=True):
            try:
                ways.append(members(listed(self._faults, domain)))
            except Refused as refusal:
                raise refusal.at((bound.domain or expr).span) from None
            if not ways[-1]:
                return
        for assignment in combinations(ways):
            if self._encoder.cancel_token.signalled:
                self._encoder.cancel_token.check()
            yield assignment

    def bind_all(self, expr: Binder, elements: Sequence[Sym], env: Env) -> Env:
        for bound, element in zip(expr.bounds, elements, strict=True):
            env = self.bind(bound, element, env)
        return env

    def _images(
        self,
        expr: Binder,
        env: Env,
        at: Context,
        value: Callable[[Expr, Env, Context], Sym],
        domains: list[Sym],
    ) -> Cases:
        def image(elements: list[Sym]) -> Sym:
            return value(expr.body, self.bind_all(expr, elements, env), at)

        assignments = self.assignments(expr, domains)
        images = [(guard, self._faults.under(guard, image, each)) for guard, each in assignments]
        return [each for each in images if each[1] is not None]

    def family(self, expr: Expr, env: Env, at: Context) -> Cases | None:
        """The sets in the operand of a `UNION`, if it is written so that they can stay apart."""
        encoder = self._encoder
        if isinstance(expr, Binder) and expr.kind is Binds.MAP:
            return self._images(expr, env, at, encoder.loose, self.domains(expr, env, at))
        if isinstance(expr, Op) and expr.operator.name == "{,}":
            return [(TRUE, encoder.loose(arg, env, at)) for arg in expr.args]
        return None


def has_domain(faults: Faults, value: Sym, keys: Sym) -> Guard:
    def of_one(option: Sym) -> Guard:
        return equal(domain_of(option), keys) if type(option) in FUNCTIONS else FALSE

    return faults.truth(faults.lift(of_one, value))


class Image(Described):
    """`{e : x \\in S}`, where `S` is too large to list. The solver can still choose from it.

    This is how Quint writes a set of records.
    """

    def __init__(
        self, encoder: Encoder, expr: Binder, env: Env, at: Context, domains: list[Sym]
    ) -> None:
        super().__init__(encoder.faults)
        self._encoder, self._expr, self._env, self._at = encoder, expr, env, at
        self._domains = domains

    def size(self) -> int | None:
        sizes = [size(each) for each in self._domains]
        return 0 if 0 in sizes else None if None in sizes else prod(filter(None, sizes))

    def admits(self, element: Sym) -> Guard:
        return has(self.whole(), element)

    def _listed(self) -> Sym:
        """Only an empty range makes it small enough for this."""
        return listed(self.faults, next(each for each in self._domains if size(each) == 0))

    def pick(self, pool: Variables) -> Pick:
        encoder, expr, at = self._encoder, self._expr, self._at
        how = Ranging(encoder.actions.is_exact, is_over_budget=True)
        picks = [
            pick_among(pool, list(encoder.binders.options(bound, domain, at, how, pool)[0]))
            for bound, domain in zip(expr.bounds, self._domains, strict=True)
        ]

        def image() -> Sym:
            env = encoder.binders.bind_all(expr, [element for _, element in picks], self._env)
            return encoder.value(expr.body, env, at)

        possible = all_of(guard for guard, _ in picks)
        value = self.faults.under(possible, image)
        return NO_PICK if value is None else (possible, value)


class LazyFunction(Lazy):
    """`[x \\in S |-> e]`, computed point by point. So it may be recursive, and `S` infinite."""

    def __init__(self, encoder: Encoder, expr: Binder, env: Env, at: Context) -> None:
        super().__init__(encoder.faults)
        self._encoder, self._expr, self._env, self._at = encoder, expr, env, at
        self._domains = encoder.binders.domains(expr, env, at)
        self._points: dict[Sym, tuple[Sym, Found]] = {}
        self._depth: Env = {DEPTH: 0}

    @property
    def domain(self) -> Sym:
        if len(self._domains) == 1:
            return self._domains[0]
        return operators.fields(self.faults, dict(enumerate(self._domains, 1)))

    def apply(self, key: Sym) -> Sym:
        return self.faults.lift(self._inside, key)

    def _inside(self, key: Sym) -> Sym:
        inside = contains(self.faults, self.domain, key)
        self.faults.fail_if(negate(inside))
        if type(key) in PLAIN:
            return self._point(key)
        with self._encoder.calls.recursion(self._expr.span):
            return self.faults.join([(inside, self.faults.under(inside, self._point, key))])

    def _point(self, key: Sym) -> Sym:
        if key not in self._points:
            outer = self._depth
            self._depth = {DEPTH: deeper(outer)}
            try:
                point = self.faults.apart(self._compute, key)
            finally:
                self._depth = outer
            if type(key) not in PLAIN:  # It may rest on the guards that led here.
                return self.faults.again(*point)
            self._points[key] = point
        return self.faults.again(*self._points[key])

    def bound_to(self, key: Sym) -> Env:
        binders, length = self._encoder.binders, len(self._domains)
        elements = [key] if length == 1 else binders.parts(key, length)
        return binders.bind_all(self._expr, elements, self._env)

    def _compute(self, key: Sym) -> Sym:
        return self._encoder.value(self._expr.body, self.bound_to(key), self._at)

    def _written_out(self) -> Sym:
        guards, mapping = {}, {}
        for guard, elements in self._encoder.binders.assignments(self._expr, self._domains):
            key = elements[0] if len(elements) == 1 else row(elements)
            if (value := self.faults.under(guard, self._point, key)) is not None:
                guards[key], mapping[key] = guard, value
        function = function_on(guarded_set(guards), mapping)
        first = self._domains[0]
        is_sequence = len(self._domains) == 1 and type(first) is Range and first.low == 1
        if is_sequence and type(function) is Partial:
            return union([(guard, row(items)) for guard, items in functions.as_sequence(function)])
        return function
