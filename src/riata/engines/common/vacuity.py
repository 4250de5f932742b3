"""Find, before any search, the reasons why finding no error would prove nothing."""

from __future__ import annotations

from contextlib import nullcontext

from riata.core.diagnostics import Diagnostic
from riata.core.ir import Effect, Level, Model, Named, Op, reachable
from riata.engines.liveness.terms import Term, Terms
from riata.semantics.evaluate import EvaluationError, Evaluator
from riata.semantics.evaluate.cancellation import OverBudget

_WORK_FOR_A_SET = 2_000
"""A set that takes more calls and turns of loops is left to the engine, which is far quicker."""


def without_behaviour(model: Model) -> Diagnostic | None:
    """Only a module without variables can be checked by its assumptions alone."""
    if model.init or (not model.variables and (model.assumptions or model.postconditions)):
        return None
    if not model.variables:
        message = f"{model.name} has no behaviour and no assumption, so nothing was checked"
        return Diagnostic("no-behaviour", message, help="`riata parse` checks a module's syntax")
    message = "the cfg names no behaviour, so no state was checked"
    advice = "add  SPECIFICATION Spec  to the cfg, or  INIT Init  and  NEXT Next"
    return Diagnostic("no-behaviour", message, model.variables[0].span, help=advice)


def outside_subscript(model: Model, evaluator: Evaluator) -> Diagnostic | None:
    """`[][Next]_x` lets any other variable take any value, and no search takes those steps."""
    if model.subscript is None:
        return None
    free = frozenset(model.variables) - evaluator.analysis[model.subscript].reads
    for check in (*model.invariants, *model.action_invariants, *model.properties):
        facts = evaluator.analysis[check.expr]
        if names := sorted(each.name for each in free & (facts.reads | facts.reads_next)):
            listed = ", ".join(f"`{name}`" for name in names)
            return Diagnostic(
                "partial-subscript",
                f"{check.name} reads {listed}, which the subscript of [][Next]_v leaves out",
                model.subscript.span,
                ("what it leaves out may change at will, and those steps were not explored",),
                f"add {listed} to the subscript",
            )
    return None


def over_empty_set(check: Named, terms: Terms, evaluator: Evaluator) -> Diagnostic | None:
    """If all that the formula says is said of the elements of an empty constant set."""

    def empty_set(term: Term, value: bool = True) -> Term | None:
        """The set whose emptiness gives the term this value."""
        if inner := term.unfold():
            return None if terms.is_recursive(term) else empty_set(inner, value)
        if term.operator == ("/\\" if value else "\\/"):
            found = empty_set(term.operands[0], value)
            rest = term.operands[1:]
            return found if found and all(empty_set(part, value) for part in rest) else None
        if term.operator == "~":
            return empty_set(term.operands[0], not value)
        if term.operator in ("[]", "<>", "[A]_v" if value else "<<A>>_v"):
            return empty_set(term.operands[0], value)
        if term.operator in ("=>", "~>") and value:
            left, right = term.operands
            return empty_set(right) or empty_set(left, False)
        if term.operator not in ("\\A", "\\E"):
            return None
        ranges, body = term.quantify()
        decides = term.operator == ("\\A" if value else "\\E")
        domains = [item.domain for item in ranges if item.domain and decides]
        found = next((each for each in domains if is_empty(each, term)), None)
        return found or empty_set(body, value)

    def is_empty(domain: Term, quantifier: Term) -> bool:
        if terms.level(domain) is not Level.CONSTANT:
            return False
        expr = terms.close(domain)
        if evaluator.analysis[expr].free:
            return False
        is_needed = terms.level(quantifier) is Level.TEMPORAL  # Planning will evaluate it anyway.
        effects = (each.operator.effect for each in reachable(expr) if isinstance(each, Op))
        if not is_needed and any(effect >= Effect.VARIES for effect in effects):
            return False  # No budget bounds the reading of a file, such as a long log.
        budget = nullcontext() if is_needed else evaluator.cancel_token.budget(_WORK_FOR_A_SET)
        try:
            with evaluator.host.without_effects(), budget:
                return evaluator.value(expr) == frozenset()
        except (EvaluationError, OverBudget):
            return False  # It is an error only if the search comes to it.

    if not (domain := empty_set(Term(check.expr))):
        return None
    message = f"{check.name} ranges over an empty set, so it says nothing"
    advice = "look at the values of the constants, or take it out of the cfg"
    return Diagnostic("trivial-property", message, domain.expr.span, help=advice)


def always_true(check: Named) -> Diagnostic:
    message = f"{check.name} is true of every behaviour, whatever the spec does"
    advice = "look for a constant condition, or take it out of the cfg"
    return Diagnostic("trivial-property", message, check.expr.span, help=advice)
