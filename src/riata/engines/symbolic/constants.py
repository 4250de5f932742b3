"""Give values to the constants that have none, and check the assumptions.

The values come from `--cinit`, and for the constants that it leaves open, from assumptions such
as `ASSUME N \\in Nat`. A constant that may have several is a variable that no step changes.
"""

from __future__ import annotations

from collections.abc import Mapping

from riata.core.diagnostics import Diagnostic, RiataError, Span, Stage
from riata.core.ir import Expr, Literal, Model, Named, Var, Variable
from riata.core.ir.rewrite import rewrite
from riata.core.values import FALSE, TRUE
from riata.engines.symbolic.faults import Found, Unassigned
from riata.engines.symbolic.replaying import BEYOND_EVALUATOR
from riata.engines.symbolic.symbols import PLAIN, Sym
from riata.engines.symbolic.unrolling import Unrolling
from riata.semantics.evaluate import AssertionFailed, EvaluationError, Evaluator
from riata.semantics.evaluate.scope import Context, PartialState


class FalseAssumption(Exception):
    def __init__(self, assumption: Named, error: Diagnostic | None = None) -> None:
        self.name = assumption.name
        self.error = error or Diagnostic(
            "false-assumption", "this assumption is false", assumption.expr.span
        )


def settle_constants(unrolling: Unrolling) -> Evaluator:
    """Gives an evaluator for the model as it then is.

    Raises `FalseAssumption` if no values satisfy `--cinit` and the assumptions.
    """
    if unrolling.model.constants:
        _assign(unrolling)
    elif unrolling.model.cinit:
        _assume(unrolling, unrolling.model.cinit)
    evaluator = Evaluator(unrolling.model, unrolling.host)
    unrolling.watch(evaluator)
    for assumption in unrolling.model.assumptions:
        is_constant = not evaluator.analysis[assumption.expr].reads
        restricts = unrolling.semantics.assumptions_only_restrict
        if restricts or not (is_constant and _evaluate(evaluator, assumption)):
            _assume(unrolling, assumption)
    return evaluator


def _evaluate(evaluator: Evaluator, assumption: Named) -> bool:
    """False if it takes the solver."""
    try:
        if evaluator.holds(assumption.expr):
            return True
    except AssertionFailed as failed:
        raise FalseAssumption(assumption, failed.diagnostic) from None
    except EvaluationError as error:
        if error.diagnostic.code in BEYOND_EVALUATOR:
            return False
        raise
    raise FalseAssumption(assumption)


def _assume(unrolling: Unrolling, assumption: Named) -> None:
    blank = unrolling.encoder.actions.blank
    holds, found = unrolling.truth(assumption.expr, Context(blank, blank, 0), 1)
    _refuse_faults(unrolling, found, assumption)
    _require(unrolling, holds, assumption)


def _require(unrolling: Unrolling, holds: Sym, assumption: Named) -> None:
    if holds is not TRUE and not unrolling.is_possible(holds):
        error = None
        if unrolling.model.constants:
            message = "no values of the constants satisfy this"
            error = Diagnostic("false-assumption", message, assumption.expr.span)
        raise FalseAssumption(assumption, error)
    unrolling.assume(holds)


def _refuse_faults(unrolling: Unrolling, found: Found, formula: Named) -> None:
    for cause, guard in found.items():
        if not unrolling.is_possible(guard):
            continue
        if cause is None:
            message = "this has no value for some values of the constants"
            raise RiataError(Diagnostic("undefined", message, formula.expr.span))
        if isinstance(cause, Unassigned):
            raise _missing(cause.variable.name, cause.variable.span)
        raise RiataError(cause.diagnostic)


def _missing(name: str, span: Span) -> RiataError:
    advice = (
        f"add to the cfg  CONSTANT {name} = value,  or say what it may be: "
        f"with --cinit, or with  ASSUME {name} \\in S  before any other use"
    )
    message = f"no value is given for the constant `{name}`"
    return RiataError(
        Diagnostic("missing-constant", message, span, (), advice, Stage.CONFIGURATION)
    )


def _assign(unrolling: Unrolling) -> None:
    model, actions = unrolling.model, unrolling.encoder.actions
    variables = {
        constant.body: Variable(constant.name, model.slots + number, constant.span)
        for number, constant in enumerate(model.constants)
    }
    opened = _with_bodies(unrolling, {body: Var(body.span, v) for body, v in variables.items()})
    actions.blank = (None,) * (model.slots + len(variables))
    values: PartialState = actions.blank
    assumptions = () if unrolling.semantics.assumptions_only_restrict else opened.assumptions
    for formula in filter(None, (opened.cinit, *assumptions)):
        reads = unrolling.encoder.analysis[formula.expr].reads
        if formula is opened.cinit or any(values[each.index] is None for each in reads):
            at = unrolling.before_start.with_next(values)
            branches, found = unrolling.branches(formula.expr, at)
            _refuse_faults(unrolling, found, formula)
            for each in variables.values():
                if len({next[each.index] is None for _, next in branches}) > 1:
                    raise _missing(each.name, each.span)
            allowed, values = actions.merged(branches) if branches else (FALSE, values)
            _require(unrolling, allowed, formula)
    bodies: dict[Expr, Expr] = {}
    for body, variable in variables.items():
        value = unrolling.constants[variable.name] = values[variable.index]
        if value is None:
            raise _missing(variable.name, variable.span)
        bodies[body] = (
            Literal(body.span, value) if type(value) in PLAIN else Var(body.span, variable)
        )
        unrolling.rigid[variable] = value
    actions.blank = values
    unrolling.model = _with_bodies(unrolling, bodies)


def _with_bodies(unrolling: Unrolling, bodies: Mapping[Expr, Expr]) -> Model:
    def change(original: Expr, copy: Expr) -> Expr:
        unrolling.originals[copy] = original
        return bodies.get(original, copy)

    return rewrite(unrolling.model, change)
