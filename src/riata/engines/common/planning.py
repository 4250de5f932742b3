"""Break a model's properties into what a search checks as it goes, and what needs the graph.

As in TLC, the split follows how a property is written. Its conjuncts that are state predicates,
`[]P` or `[][A]_v` have finite counterexamples. Every other conjunct is an obligation.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from riata.core.diagnostics import Diagnostic, Span
from riata.core.ir import Binds, Expr, Fairness, Level, Model, Named, reachable
from riata.engines.common.plan import Plan
from riata.engines.common.vacuity import (
    always_true,
    outside_subscript,
    over_empty_set,
    without_behaviour,
)
from riata.engines.liveness.formula import (
    TRUE,
    Formula,
    Kind,
    Obligation,
    all_of,
    always,
    subformulas,
)
from riata.engines.liveness.normal import on_loop, within_limits
from riata.engines.liveness.terms import Range, Term, Terms
from riata.engines.liveness.translate import Translator
from riata.engines.liveness.triggers import triggers
from riata.semantics.evaluate import Evaluator


def plan(model: Model, evaluator: Evaluator) -> Plan:
    """Raises a `RiataError` for a formula that cannot be checked."""
    terms = Terms(evaluator.analysis)
    translator = Translator(evaluator, terms)
    parts = _Parts(terms, translator)
    formulas = (*model.invariants, *model.properties)
    idle = {item: why for item in formulas if (why := over_empty_set(item, terms, evaluator))}
    vacuous = next((idle[item] for item in model.properties if item in idle), None)
    for item in model.properties:
        before = parts.size
        parts.add(item.name, Term(item.expr), ())
        if parts.size == before:
            idle.setdefault(item, always_true(item))
    # One of several checks may be meant for other constants, and `<>TRUE` is meant to be true.
    if all(item in idle for item in formulas):
        meant = (why for item, why in idle.items() if evaluator.analysis[item.expr].reads)
        vacuous = vacuous or next(meant, None)
    warnings = [why for why in idle.values() if why is not vacuous]
    for expr in model.fairness:
        warnings += map(_not_enforced, _safety_conjuncts(Term(expr), terms))
    obligations = _obligations(model, parts.claims, translator)
    if obligations:
        warnings += _liveness_warnings(model, obligations)
    premises = _premises(obligations, parts.premises, translator)
    return Plan(
        initial=tuple(parts.initial),
        invariants=(*model.invariants, *parts.invariants),
        steps=tuple(parts.steps),
        obligations=obligations,
        premises=premises,
        state_atoms=tuple(translator.atoms[Kind.STATE]),
        step_atoms=tuple(translator.atoms[Kind.STEP]),
        triggers=tuple(t for item in formulas for t in triggers(item, terms, evaluator.analysis)),
        idle=tuple(item.name for item in idle),
        vacuous=vacuous or without_behaviour(model) or outside_subscript(model, evaluator),
        warnings=tuple(warnings),
    )


class _Parts:
    """The conjuncts of the properties, sorted by how each is checked."""

    def __init__(self, terms: Terms, translator: Translator) -> None:
        self._terms, self._translator = terms, translator
        self.initial: list[Named] = []
        self.invariants: list[Named] = []
        self.steps: list[Named] = []
        self.claims: list[Obligation] = []
        """With drafts for claims, and no assumptions yet."""
        self.premises: list[Obligation] = []
        """For each conjunct `Fair => P`, with a draft of `Fair` as what is assumed."""

    @property
    def size(self) -> int:
        return len(self.initial) + len(self.invariants) + len(self.steps) + len(self.claims)

    def add(self, name: str, term: Term, ranges: tuple[Range, ...]) -> None:
        """`ranges` are those of the `\\A`s around the term, which are expanded only if need be."""
        terms, translator = self._terms, self._translator
        translator.count(term)
        if check := self._finite_check(term):
            checks, body = check
            checks.append(Named(name, terms.under(Binds.FORALL, ranges, body)))
        elif term.unfold() and not (ranges and terms.is_recursive(term)):
            with translator.inside(term) as inner:
                self.add(name, inner, ranges)
        elif term.operator == "/\\":
            for conjunct in term.operands:
                self.add(name, conjunct, ranges)
        elif term.operator == "\\A":
            more, body = translator.ranges(term)
            self.add(name, body, (*ranges, *more))
        elif ranges:
            for _ in translator.assignments(ranges):
                self.add(name, term, ())
        elif (selected := self._selected(term)) is not None:
            for arm in selected:
                self.add(name, arm, ())
        elif (claim := translator.draft(term)) is not TRUE:
            self.claims.append(Obligation(name, claim, span=term.expr.span))
            if term.operator == "=>" and _has_fairness((left := term.operands[0]).resolved().expr):
                self.premises.append(Obligation(name, TRUE, translator.draft(left), left.expr.span))

    def _finite_check(self, term: Term) -> tuple[list[Named], Term] | None:
        if self._terms.level(term) <= Level.STATE:
            return self.initial, term
        if term.operator != "[]":
            return None
        (body,) = term.operands
        if self._terms.level(body) <= Level.STATE:
            return self.invariants, body
        head = body
        while not self._terms.is_recursive(head) and (inner := head.unfold()):
            head = inner
        # Any other action could be false of a stuttering step, which a search does not take.
        return (self.steps, body) if head.operator == "[A]_v" else None

    def _selected(self, term: Term) -> list[Term] | None:
        """What is left of an `=>`, `IF` or `CASE`, if constant conditions decide that."""
        if term.operator not in ("=>", "IF", "CASE"):
            return None
        arms = term.operands
        while len(arms) > 1:
            guard = self._translator.constant(arms[0])
            if guard is None:
                return None
            arms = arms[1:2] if guard else arms[2:]
        return arms if arms or term.operator == "=>" else None


def _obligations(
    model: Model, claims: list[Obligation], translator: Translator
) -> tuple[Obligation, ...]:
    if not claims:
        return ()
    assumed = translator.finish(all_of(translator.draft(Term(expr)) for expr in model.fairness))
    found: dict[tuple[str, Formula], Obligation] = {}
    for draft in claims:
        for claim in _conjuncts(translator.finish(draft.claim)):
            obligation = Obligation(draft.name, claim, assumed, draft.span)
            with within_limits(obligation):  # Better to refuse now than after the search.
                on_loop(assumed)
                on_loop(~claim)
            found.setdefault((draft.name, claim), obligation)
    return tuple(found.values())


def _premises(
    obligations: tuple[Obligation, ...], drafts: list[Obligation], translator: Translator
) -> tuple[Obligation, ...]:
    """The spec's fairness, and that together with each fairness that a property itself assumes."""
    if not obligations:
        return ()
    first = replace(obligations[0], claim=TRUE, span=None)
    own = (
        replace(draft, assumed=all_of([first.assumed, translator.finish(draft.assumed)]))
        for draft in drafts
    )
    return first, *own


def _has_fairness(expr: Expr) -> bool:
    return any(type(part) is Fairness for part in reachable(expr))


def _conjuncts(claim: Formula) -> list[Formula]:
    """Each is checked by itself, with a much smaller tableau than their conjunction has."""
    if claim.kind is Kind.AND:
        return [conjunct for part in claim.parts for conjunct in _conjuncts(part)]
    if claim.kind is Kind.ALWAYS:
        return [always(conjunct) for conjunct in _conjuncts(claim.parts[0])]
    return [claim]


def _safety_conjuncts(term: Term, terms: Terms) -> Iterator[Span]:
    inner: list[Term] = []
    if terms.level(term) is not Level.TEMPORAL or terms.is_recursive(term):
        return
    if body := term.unfold():
        inner = [body]
    elif term.operator == "/\\":
        inner = term.operands
    elif term.operator == "\\A":
        inner = [term.quantify()[1]]
    elif term.operator == "[]" and terms.level(term.operands[0]) is not Level.TEMPORAL:
        yield term.expr.span
    for part in inner:
        yield from _safety_conjuncts(part, terms)


def _not_enforced(span: Span) -> Diagnostic:
    return Diagnostic(
        "unenforced-conjunct",
        "this conjunct of the specification does not limit the states that are explored",
        span,
        ("liveness checking assumes it; invariants, [][A]_v and deadlock are checked without it",),
        "make it a part of Init and Next",
    )


def _liveness_warnings(model: Model, obligations: tuple[Obligation, ...]) -> Iterator[Diagnostic]:
    if constraints := (*model.constraints, *model.action_constraints):
        yield Diagnostic(
            "liveness-under-constraint",
            f"the constraint {constraints[0].name} can hide violations of {obligations[0].name}",
            constraints[0].expr.span,
            (
                "only behaviours that stay within the constraints for ever are checked",
                "an action that would leave them still counts as enabled, "
                "so fairness may rule out every behaviour that stays",
            ),
            "to check every behaviour, bound the model in the guards of its actions instead",
        )
    if model.fairness:
        return
    own = {p.name for p in model.properties if _has_fairness(p.expr)}
    for obligation in obligations:
        waits = any(part.kind is Kind.EVENTUALLY for part in subformulas(obligation.claim))
        if waits and obligation.name not in own:
            yield Diagnostic(
                "no-fairness",
                f"{obligation.name} is checked without fairness, so a behaviour may stop anywhere",
                obligation.span,
                help="name a SPECIFICATION such as  Init /\\ [][Next]_vars /\\ WF_vars(Next)",
            )
            return
