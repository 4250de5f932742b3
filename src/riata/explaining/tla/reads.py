"""The narrowest parts of variables that the value of an expression depends on.

A question about the value, such as "its field `term`" or "whether it holds this element", is
passed down the expression until it reaches a variable. Values come from the reference evaluator.
The result is always sufficient: whatever has no rule here depends on the whole of its operands.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import islice

from riata.core.ir import Binder, Binds, Enabled, Except, Expr, Lambda, Op, Record, Var, Variable
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour, Site
from riata.explaining.tla.membership_failures import MembershipFailure, misfits, stray
from riata.explaining.tla.places import (
    WHOLE,
    Ask,
    Aspect,
    Use,
    descend,
    differences,
    member,
    narrowest,
)
from riata.semantics.evaluate import Cancelled
from riata.semantics.evaluate.scope import Thunk, bind
from riata.semantics.library import sets
from riata.semantics.library.operands import integer

_WORK = 40_000
"""For one expression. Past that, it is said to read the whole of each variable in it."""
_DIFFERENCES = 64
MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def reads(behaviour: Behaviour, site: Site, known: Collection[Use] = ()) -> tuple[Use, ...]:
    """Where several changes each break an `UNCHANGED`, one that is `known` is preferred."""
    demand = Demand(behaviour, known)
    try:
        with behaviour.meter.allowance(_WORK):
            demand.need(site)
    except (Cancelled, *NO_VALUE):
        behaviour.meter.check()
        return all_reads(behaviour, site)
    return narrowest(demand.uses)


def all_reads(behaviour: Behaviour, site: Site) -> tuple[Use, ...]:
    """The whole of every variable that the expression mentions."""
    demand = Demand(behaviour)
    demand.need_all(site)
    return tuple(demand.uses)


class Demand:
    def __init__(self, behaviour: Behaviour, known: Collection[Use] = ()) -> None:
        self._behaviour, self._known = behaviour, known
        self.uses: dict[Use, None] = {}
        # Each site is kept, or the id of its environment could be given to another.
        self._seen: dict[tuple[Expr, int, bool, Ask | None], Site] = {}

    def _is_new(self, site: Site, ask: Ask | None) -> bool:
        key = site.expr, id(site.env), site.at.primed, ask
        return key not in self._seen and self._seen.setdefault(key, site) is site

    def _use(self, variable: Variable, site: Site, ask: Ask) -> None:
        behaviour, at = self._behaviour, site.at
        if variable.index >= len(behaviour.model.variables) or not behaviour.steps or not at.level:
            return
        step = behaviour.following(at.level - 1) if at.primed else at.level - 1
        # A next state that is being solved for is none of the trace's.
        if step is not None and (not at.primed or at.next is behaviour.contexts[step].state):
            self.uses[Use(variable.name, ask, step, at.level - 1 if at.primed else None)] = None

    def need_all(self, site: Site) -> None:
        if not self._is_new(site, None):
            return
        analysis = self._behaviour.eval.analysis
        facts = analysis[site.expr]
        for variables, where in ((facts.reads, site), (facts.reads_next, site.prime())):
            for variable in sorted(variables, key=lambda each: each.index):
                self._use(variable, where, WHOLE)
        for local in sorted(facts.free, key=lambda each: each.name):
            if isinstance(bound := site.env.get(local), Thunk):
                argument = Site(bound.expr, bound.env, site.at)
                self.need_all(argument)
                if local in facts.primed:
                    self.need_all(argument.prime())
                if analysis.primes_parameter(bound.expr):
                    self.need_all(site.prime())

    def need(self, site: Site, ask: Ask = WHOLE) -> None:
        behaviour, expr = self._behaviour, site.expr
        behaviour.meter.check()
        if behaviour.is_constant(site) or not self._is_new(site, ask):
            return
        if inner := behaviour.names.unfold(*site):
            self.need(Site(*inner), ask)
        elif isinstance(expr, Var):
            self._use(expr.variable, site, ask)
        elif isinstance(expr, Binder):
            self._binder(site, expr, ask)
        elif isinstance(expr, Except):
            self._except(site, expr, ask)
        elif isinstance(expr, Record) and not expr.is_set and ask.path:
            if ask.path[0] in expr.names:
                self.need(site.operands[expr.names.index(ask.path[0])], _rest(ask))
        elif isinstance(expr, Enabled | Lambda) or site.operator in ("\\cdot", "FoldLeft"):
            self.need_all(site)
        elif not (isinstance(expr, Op) and (self._part(site, ask) or self._formula(site))):
            self._each(site.operands)

    def _each(self, sites: Iterable[Site], ask: Ask = WHOLE) -> None:
        for site in sites:
            self.need(site, ask)

    def _part(self, site: Site, ask: Ask) -> bool:
        """The operators that pass a question on. False if there is no rule."""
        behaviour, args = self._behaviour, site.operands
        index = ask.path[0] if ask.path and type(ask.path[0]) is int else 0
        element = ask.element if ask.aspect is Aspect.MEMBER and not ask.path else None
        match site.operator:
            case "f[x]":
                self.need(args[0], ask.under(behaviour.value(args[1])))
                self.need(args[1])
            case "Head":
                self.need(args[0], ask.under(1))
            case "Tail" if index > 0:
                self.need(args[0], _rest(ask).under(index + 1))
            case "<<,>>" if 0 < index <= len(args):
                self.need(args[index - 1], _rest(ask))
            case "DOMAIN" if element is not None:
                self.need(args[0], Ask((), Aspect.KEY, element))
            case "DOMAIN" | "Len":
                self.need(args[0], Ask((), Aspect.DOMAIN))
            case ".." if type(element) is int and element > 0:
                self.need(args[0])
                high = behaviour.peel(args[1])
                if high.operator == "Len" and type(behaviour.value(high.operands[0])) is tuple:
                    self.need(high.operands[0], Ask((), Aspect.KEY, element))
                else:
                    self.need(high)
            case "\\cup" | "\\cap" | "\\" if element is not None:
                deciding = (site.operator == "\\cup", site.operator != "\\cap")
                found = zip(args, deciding, strict=True)
                enough = (arg for arg, truth in found if behaviour.contains(arg, element) is truth)
                self._each(list(islice(enough, 1)) or args, ask)
            case "IF" | "CASE":
                while len(args) > 1 and not behaviour.test(args[0]):
                    self.need(args[0])
                    args = args[2:]
                self._each(args[:1] if len(args) > 1 else ())
                self.need(args[1] if len(args) > 1 else args[0], ask)
            case _:
                return False
        return True

    def _formula(self, site: Site) -> bool:
        """The Boolean operators whose value only some of their operands decide."""
        behaviour, args = self._behaviour, site.operands
        match site.operator:
            case "/\\" | "\\/":
                deciding = site.operator == "\\/"
                enough = (arg for arg in args if behaviour.test(arg) is deciding)
                self._each(list(islice(enough, 1)) or args)
            case "=>":
                premise = behaviour.test(args[0])
                self._each(args[:1] if not premise else args[behaviour.test(args[1]) :])
            case "=" | "#":
                self._each(args, next(differences(*map(behaviour.value, args)), WHOLE))
            case "UNCHANGED":
                self._unchanged(args[0])
            case "[A]_v" | "<<A>>_v":
                self._unchanged(args[1])
                if not behaviour.eval.unchanged(*args[1]):
                    self.need(args[0])
            case "\\in" | "\\notin":
                value = behaviour.value(args[0])
                if behaviour.contains(args[1], value):
                    self.need(args[0])
                    self.need(args[1], member(value))
                else:
                    self._outside(args[0], misfits(behaviour, value, args[1]))
            case "\\subseteq" if type(subset := behaviour.value(args[0])) is frozenset:
                if not behaviour.test(site):
                    self._outside(args[0], [stray(behaviour, subset, args[1])])
                    return True
                self.need(args[0])
                for element in sets.elements(subset):
                    self.need(args[1], member(element))
            case name if name in MIRRORED:
                truth = behaviour.test(site)
                return self._count(args[0], name, args[1], truth) or self._count(
                    args[1], MIRRORED[name], args[0], truth
                )
            case _:
                return False
        return True

    def _unchanged(self, subject: Site) -> None:
        behaviour, sides = self._behaviour, (subject, subject.prime())

        def news(ask: Ask) -> int:
            trial = Demand(behaviour)
            trial._each(sides, ask)
            return sum(use not in self._known for use in trial.uses)

        found = islice(differences(*map(behaviour.value, sides)), _DIFFERENCES)
        self._each(
            sides, min(found, key=news, default=WHOLE) if self._known else next(found, WHOLE)
        )

    def _outside(self, subject: Site, found: list[MembershipFailure]) -> None:
        for misfit in found:
            self.need(subject, misfit.ask)
            is_domain = misfit.ask.aspect is Aspect.DOMAIN
            self.need(misfit.wanted, WHOLE if is_domain else member(misfit.value))

    def _count(self, count: Site, relation: str, bound: Site, truth: bool) -> bool:
        """A set is shown to be large by enough of its elements, whatever else it holds."""
        behaviour = self._behaviour
        count = behaviour.peel(count)
        if count.operator != "Cardinality" or (relation in (">", ">=")) is not truth:
            return False
        enough = integer(behaviour.value(bound)) + (relation in (">", "<="))
        (counted,) = count.operands
        if behaviour.peel(counted).operator in ("SUBSET", "[S -> T]", "\\X"):
            return False  # Its size follows from its operands, and it may be too large to list.
        for element in islice(sets.elements(behaviour.value(counted)), max(enough, 0)):
            self.need(counted, member(element))
        self.need(bound)
        return True

    def _except(self, site: Site, expr: Except, ask: Ask) -> None:
        behaviour = self._behaviour
        base, *selectors, _ = site.operands
        self._each(selectors)
        keys = tuple(map(behaviour.value, selectors))
        shared = min(len(keys), len(ask.path))
        if keys[:shared] != ask.path[:shared]:
            self.need(base, ask)
            return
        old = descend(behaviour.value(base), keys)
        if old is None:
            self.need(base)
            return
        new = Site(expr.value, {**site.env, expr.old: old}, site.at)
        if len(keys) > len(ask.path):
            self.need(base, Ask(ask.path))
            self.need(new)
            return
        uses_old = expr.old in behaviour.eval.analysis[expr.value].free
        self.need(base, Ask(keys) if uses_old else Ask(keys[:-1], Aspect.KEY, keys[-1]))
        self.need(new, ask._replace(path=ask.path[len(keys) :]))

    def _binder(self, site: Site, expr: Binder, ask: Ask) -> None:
        behaviour, kind = self._behaviour, expr.kind
        domains = site.operands[:-1]
        element = ask.element if ask.aspect is Aspect.MEMBER and not ask.path else None
        point = ask.path[0] if kind is Binds.FUNCTION and ask.path else None
        point = element if kind is Binds.FILTER else point
        if point is not None and len(domains) == 1:
            self.need(domains[0], member(point))
            if behaviour.contains(domains[0], point):
                body = Site(expr.body, bind(expr.bounds[0], point, site.env), site.at)
                self.need(body, WHOLE if kind is Binds.FILTER else _rest(ask))
            return
        if kind is Binds.FUNCTION and not ask.path and ask.aspect is not Aspect.VALUE:
            self._each(domains)
            return
        bodies = []
        for body in behaviour.instances(site):
            if kind in (Binds.FORALL, Binds.EXISTS):
                decides = behaviour.test(body) is (kind is Binds.EXISTS)
            else:
                decides = kind is Binds.MAP and element is not None
                decides = decides and behaviour.value(body) == element
            if decides:
                for bound, domain in zip(expr.bounds, domains, strict=True):
                    witness = body.env[bound.local]
                    assert not isinstance(witness, Thunk)
                    self.need(domain, member(witness))
                self.need(body)
                return
            bodies.append(body)
            if kind is Binds.CHOOSE and behaviour.test(body):
                break
        self._each([*domains, *bodies])


def _rest(ask: Ask) -> Ask:
    return ask._replace(path=ask.path[1:])
