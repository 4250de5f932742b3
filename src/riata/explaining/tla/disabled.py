"""Why actions are disabled in a state in which others may be enabled."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from riata.core.explanations import Operator
from riata.core.ir import Level, Model
from riata.core.trace import Trace
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.explainer import WORK, Explainer
from riata.explaining.tla.guards import Blocked, cases_of, nearest, next_state_relation, node_of
from riata.explaining.tla.proofs import Prover
from riata.explaining.tla.terms import Term
from riata.semantics.evaluate import Cancelled


def disabled_actions(model: Model, trace: Trace, seed: int = 0) -> dict[str, str]:
    """For each action that is disabled in the last state, such as `Send(n1)`, what it needs."""
    behaviour = Behaviour(model, trace, seed)
    narrator, enabled, needs = Explainer(behaviour).narrator, set[str](), {}
    with suppress(Cancelled), behaviour.meter.allowance(10 * WORK):
        cases = list(_walk(next_state_relation(behaviour), "the next-state action", False, enabled))
        for case in nearest(cases):
            if case.action not in enabled:
                needs[case.action] = case.need(narrator)
    return needs


def _walk(term: Term, name: str, guarded: bool, enabled: set[str]) -> Iterator[Blocked]:
    """Go down through what is enabled, to the parts that are not."""
    step = term.behaviour.last
    value, node = term.value(step), node_of(term)
    if value is False:
        yield from cases_of(Prover().prove(term, step), name, guarded)
    elif term.level is not Level.ACTION or not node.branches or term.operator is Operator.ATOM:
        enabled.add(name)
    elif term.operator is Operator.SAME:
        label = term.label if node.names else None
        yield from _walk(term.opened[1][0], label or name, guarded, enabled)
    elif term.operator is Operator.OR:
        for operand in term.operands(step):
            yield from _walk(operand, name, guarded, enabled)
    elif term.operator is Operator.IF:
        condition, *arms = term.operands(step)
        yield from _walk(arms[not condition.value(step)], name, True, enabled)
    else:
        for operand in term.operands(step):
            if operand.expr is node.branches[0].expr:
                yield from _walk(operand, name, True, enabled)
