"""Model-based tests: many runs of a driver, and the shortest failure that they lead to."""

from __future__ import annotations

import warnings
from dataclasses import replace
from random import Random

from riata.core.diagnostics import Diagnostic
from riata.core.results import Result, Verdict
from riata.core.text import count
from riata.core.trace import Action, Trace
from riata.validation.driving import Failure, Harness, Position
from riata.validation.exploring import Coverage, Explorer
from riata.validation.outcomes import exception_for
from riata.validation.shrinking import shrink


def drive(harness: Harness, runs: int, steps: int, seed: int) -> Coverage:
    __tracebackhide__ = True
    random = Random(seed)
    explorer = Explorer(harness.actions, random)
    starts = harness.initial_states() if harness.takes_start else []
    random.shuffle(starts)
    for run in range(runs):
        explorer.begin(steps)
        if failure := harness.play(starts[run % len(starts)] if starts else None, explorer.choose):
            found = f"found in run {run + 1} with seed={seed}"
            if (least := shrink(harness, failure)) is None:
                found += "; the same steps did not fail again, so the driver is not deterministic"
            elif len(least.steps) < len(failure.steps):
                found += f", and shrunk from {count(len(failure.steps), 'step')}"
            raise _exception(harness, least or failure, found) from (least or failure).raised
    if not any(explorer.taken.values()):
        message = "no action is enabled in every state that the driver may start in"
        raise _inconclusive(message, "let state() give more variables, or give the driver an Init")
    if idle := [name for name, taken in explorer.taken.items() if not taken]:
        warnings.warn(f"these actions never took a step: {', '.join(idle)}", stacklevel=3)
    unobserved = harness.judge.unobserved
    if len(unobserved) == len(harness.judge.rules.model.variables):
        warnings.warn("state() gave no variable, so no state was compared", stacklevel=3)
    return explorer.coverage(seed, runs, harness.judge)


def replay(harness: Harness, trace: Trace) -> None:
    __tracebackhide__ = True
    rules = harness.judge.rules
    if set(trace.variables) != {variable.name for variable in rules.model.variables}:
        raise ValueError(f"the trace does not have the variables of {rules.model.name}")
    named = [step.action for step in trace.steps[1:] if step.action]
    plan = [Action(action.name, action.args) for action in named if action.name not in rules.hidden]
    if missing := [action.name for action in plan if action.name not in harness.actions]:
        raise TypeError(f"the driver has no method for {missing[0]}, which the trace takes")
    pending = iter(plan)

    def choose(position: Position) -> Action | None:
        if (action := next(pending, None)) and action not in position.enabled:
            raise _inconclusive(f"the driver has left the trace: {action} may not be enabled")
        return action

    start = tuple(trace.steps[0].state[variable.name] for variable in rules.model.variables)
    if failure := harness.play(start if harness.takes_start else None, choose):
        raise _exception(harness, failure) from failure.raised


def _exception(harness: Harness, failure: Failure, *notes: str) -> Exception:
    result = harness.judge.summed_up(failure.result, max(len(failure.steps) - 1, 0))
    assert result.error
    steps = [f"the steps are {', '.join(map(str, failure.steps))}"] if failure.steps else []
    error = replace(result.error, notes=(*result.error.notes, *steps, *notes))
    return exception_for(replace(result, error=error))


def _inconclusive(message: str, advice: str | None = None) -> Exception:
    error = Diagnostic("inconclusive", message, help=advice)
    return exception_for(Result(Verdict.UNKNOWN, error=error))
