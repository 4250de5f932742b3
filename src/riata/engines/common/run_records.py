"""What a spec may learn about itself and its failure, in the records that TLC gives it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from riata.core.diagnostics import Span
from riata.core.ir import Call, Definition, Expr, Model, Named, reachable
from riata.core.trace import Action, Trace
from riata.core.values import Value, function
from riata.engines.common.plan import Plan
from riata.semantics.library.registers import action_record


def specification(model: Model, plan: Plan, actions: Iterable[Definition]) -> Value:
    """`TLCGet("spec")`. An action with parameters is listed once, without a context."""

    def formulas(exprs: Iterable[Expr | None]) -> Value:
        return frozenset(_formula(expr) for expr in exprs if expr)

    def properties(parts: Iterable[str]) -> Value:
        return formulas(each.expr for each in model.properties if each.name in {*parts})

    def names(items: Iterable[Named]) -> list[str]:
        return [item.name for item in items]

    steps = frozenset(action_record(action.name, action.body.span) for action in actions)
    invariants = {item.name: item.expr for item in (*model.properties, *model.invariants)}
    return function(
        {
            "inits": formulas([model.init]),
            "actions": steps or formulas([model.next]),
            "temporals": formulas(model.fairness),
            "invariants": formulas(invariants[name] for name in names(plan.invariants)),
            "impliedinits": properties(names(plan.initial)),
            "impliedactions": properties(names(plan.steps)),
            "impliedtemporals": properties([each.name for each in plan.obligations]),
            "constraints": formulas(each.expr for each in model.constraints),
            "actionconstraints": formulas(each.expr for each in model.action_constraints),
            "variables": frozenset(action_record(v.name, v.span) for v in model.variables),
        }
    )


def counterexample(model: Model, trace: Trace) -> Value:
    """`CounterExample`: the numbered states, and the steps between them."""
    calls = (expr for expr in reachable(*filter(None, [model.next])) if isinstance(expr, Call))
    definitions = {call.definition.span: call.definition for call in calls}
    states: list[Value] = [
        (number, function(dict((step.alias or step.state).items())))
        for number, step in enumerate(trace.steps, 1)
    ]
    edges = list(pairwise(states))
    actions = [step.action for step in trace.steps[1:]]
    if trace.loop is not None:
        edges.append((states[-1], states[trace.loop]))
        actions.append(trace.loop_action or trace.steps[-1].action)
    steps = frozenset(
        (before, _action(action, definitions), after)
        for (before, after), action in zip(edges, actions, strict=True)
    )
    return function({"state": frozenset(states), "action": steps})


def _action(action: Action | None, definitions: dict[Span, Definition]) -> Value:
    if not (action and action.span in definitions):
        return action_record()
    definition = definitions[action.span]
    context = {param.name: arg for param, arg in zip(definition.params, action.args, strict=False)}
    return action_record(action.name, definition.body.span, context)


def _formula(expr: Expr) -> Value:
    if isinstance(expr, Call):
        return action_record(expr.definition.name, expr.definition.body.span)
    return action_record(span=expr.span)
