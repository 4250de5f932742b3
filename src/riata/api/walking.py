"""A walk through a model in which a person chooses each step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Model
from riata.core.stack import DeepCall
from riata.core.trace import Step, Trace
from riata.engines.common.job import Job
from riata.engines.common.options import Options
from riata.engines.explicit.stepping import Move, Stepper
from riata.semantics.evaluate import EvaluationError, State

MAX_CHOICES = 1000

_T = TypeVar("_T")


class Choice(NamedTuple):
    step: Step
    outside: str | None
    """The constraint that keeps a search from going on from there."""


@dataclass(frozen=True)
class StateOutlook:
    """What is wrong in a state, and where one can go from it."""

    choices: tuple[Choice, ...]
    is_complete: bool
    violated: tuple[str, ...]
    faults: tuple[Diagnostic, ...]


class Walk:
    """Before its first step is chosen, the choices are the initial states."""

    def __init__(self, model: Model, options: Options) -> None:
        if model.init is None:
            help = "add  SPECIFICATION Spec  to the cfg, or give --init and --next"
            message, stage = "the cfg names no behaviour to explore", Stage.CONFIGURATION
            raise RiataError(Diagnostic("missing-behaviour", message, help=help, stage=stage))
        # Temporal properties need the whole graph, and so no fairness is prepared for them.
        self._job = Job(replace(model, symmetry=None, fairness=()), options, options.on_print)
        self._stepper = Stepper(self._job)
        self._names = tuple(variable.name for variable in model.variables)
        self._outlooks: dict[int, StateOutlook] = {}
        self.steps: list[Step] = []
        self._job.host.behaviour = lambda: [step.state for step in self.steps]
        self._call(self._begin)

    def _begin(self) -> None:
        self._job.prepare()
        for item in self._job.model.assumptions:
            if not self._job.evaluator.holds(item.expr):
                message = "this assumption is false"
                raise RiataError(Diagnostic("false-assumption", message, item.expr.span))

    @property
    def trace(self) -> Trace:
        return Trace(self._names, tuple(self.steps))

    @property
    def actions(self) -> list[str]:
        return list(dict.fromkeys(a.name for a in self._job.evaluator.action_tree.actions))

    def take(self, step: Step) -> None:
        self.steps.append(step)

    def back(self, count: int) -> None:
        del self.steps[max(0, len(self.steps) - count) :]
        self._outlooks = {n: kept for n, kept in self._outlooks.items() if n <= len(self.steps)}

    def outlook(self) -> StateOutlook:
        if len(self.steps) not in self._outlooks:
            self._outlooks[len(self.steps)] = self._call(self._look)
        return self._outlooks[len(self.steps)]

    def disabled(self) -> dict[str, str]:
        from riata.explaining.tla.disabled import disabled_actions

        job = self._job
        return DeepCall(lambda: disabled_actions(job.model, self.trace, job.host.seed)).result()

    def _look(self) -> StateOutlook:
        level, states = len(self.steps), [self._state(step) for step in self.steps[-2:]]
        state = states[-1] if states else None
        moves: dict[Move, str | None] = {}
        faults: list[Diagnostic] = []

        def take(move: Move) -> bool:
            moves[move] = self._stepper.broken_constraint(state, level, move.state)
            return len(moves) > MAX_CHOICES

        self._job.host.random = self._job.random_for(level)
        try:
            self._stepper.moves(state, level, take)
        except EvaluationError as error:
            faults.append(error.diagnostic)
        choices = [
            Choice(Step(dict(zip(self._names, move.state, strict=True)), move.action), outside)
            for move, outside in moves.items()
        ]
        is_complete = len(choices) <= MAX_CHOICES and not faults
        violated = self._violated(states, faults)
        return StateOutlook(tuple(choices[:MAX_CHOICES]), is_complete, violated, tuple(faults))

    def _violated(self, states: list[State], faults: list[Diagnostic]) -> tuple[str, ...]:
        plan, level = self._job.plan, len(self.steps)
        of_state = (*plan.invariants, *(plan.initial if level == 1 else ())) if states else ()
        checks = [(item, states[-1], None, level) for item in of_state]
        of_step = [(item, states[0], states[1], level - 1) for item in plan.steps if level > 1]
        violated = []
        for item, state, following, at in (*checks, *of_step):
            try:
                if not self._job.evaluator.holds(item.expr, state, following, at):
                    violated.append(item.name)
            except EvaluationError as error:
                faults.append(error.diagnostic)
        return tuple(dict.fromkeys(violated))

    def _state(self, step: Step) -> State:
        return tuple(step.state[name] for name in self._names)

    def _call(self, work: Callable[[], _T]) -> _T:
        """Ctrl-C ends the work, and leaves the walk as it was."""
        call, token = DeepCall(work), self._job.evaluator.cancel_token
        try:
            return call.result()
        except KeyboardInterrupt:
            token.cancel()
            call.wait(5)
            token.cancel(False)
            raise
