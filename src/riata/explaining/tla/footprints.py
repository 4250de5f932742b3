"""Step facts reduced to the parts and elements that each step touched."""

from __future__ import annotations

from collections.abc import Mapping

from riata.core.footprints import Footprint, Footprints, Found, Path
from riata.core.ir import Call, Expr, Level, Model, Op, Var, Variable, children
from riata.core.trace import Trace
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.steps import Access, Guard, Pick, StepFacts, Write, step_facts
from riata.semantics.evaluate import Cancelled

_WORK, _PER_STEP = 600_000, 5_000


def footprints_of(model: Model, trace: Trace, seed: int = 0) -> Footprints | None:
    """`None` if the steps cannot be repeated in a few seconds. Run it in a `DeepCall`."""
    behaviour = Behaviour(model, trace, seed)
    try:
        with behaviour.meter.allowance(_WORK + _PER_STEP * behaviour.last):
            return footprints(behaviour, step_facts(behaviour))
    except (Cancelled, *NO_VALUE):
        return None


def footprints(behaviour: Behaviour, facts: Mapping[int, StepFacts]) -> Footprints | None:
    if not facts:
        return None
    steps = {step: _footprint(each) for step, each in facts.items()}
    return Footprints(steps, histories(behaviour))


def _footprint(facts: StepFacts) -> Footprint:
    reads: dict[Path, None] = {}
    found: dict[Found, None] = {}
    parts: list[Pick | Guard | Write] = [*facts.picks, *facts.guards, *facts.writes]
    for part in parts:
        evidence = facts.evidence(part)
        own = part.variable if isinstance(part, Write) else None
        for use in evidence.uses:
            if use.variable != own:
                reads[use.variable, *use.ask.path] = None
        for each in evidence.elements:
            if each.variable != own or each.access is not Access.LOOKED_UP:
                is_picked = each.access is Access.PICKED
                found[Found((each.variable, *each.path), each.value, is_picked)] = None
    return Footprint(
        tuple(pick.value for pick in facts.picks),
        tuple(reads),
        tuple((write.variable, *write.path) for write in facts.writes),
        tuple(found),
    )


def histories(behaviour: Behaviour) -> frozenset[str]:
    """The variables that no action reads, except to give them their own next values."""
    analysis, model = behaviour.eval.analysis, behaviour.model
    read: set[Variable] = set()
    seen: set[Expr] = set()
    waiting = [model.next] if model.next else []
    while waiting:
        expr = waiting.pop()
        if expr in seen or _is(expr, "UNCHANGED"):
            continue
        seen.add(expr)
        facts = analysis[expr]
        if _is(expr, "=") and (target := _assigned(children(expr)[0])):
            read |= (facts.reads | facts.reads_next) - {target}
        elif facts.level < Level.ACTION or _is(expr, "'"):
            read |= facts.reads | facts.reads_next
        else:
            waiting += children(expr)
            waiting += [expr.definition.body] if isinstance(expr, Call) else []
    return frozenset(variable.name for variable in model.variables if variable not in read)


def _is(expr: Expr, operator: str) -> bool:
    return isinstance(expr, Op) and expr.operator.name == operator


def _assigned(expr: Expr) -> Variable | None:
    inner = children(expr)[0] if _is(expr, "'") else None
    return inner.variable if isinstance(inner, Var) else None
