"""Turn what an engine found into a trace, and confirm it with the reference evaluator.

An engine gives only states. Replay proves that they are a behaviour that breaks the property,
names each step, and words any error. If it disagrees with the engine, that is Riata's fault, and
is reported as such: never as a result.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Expr
from riata.core.results import Result, Verdict
from riata.core.trace import Action, Step, Trace
from riata.core.values import Function, Value, brief
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.search import Finding, Kind
from riata.engines.common.unreplayed import unreplayed_failure, unreplayed_lasso
from riata.semantics.evaluate import AssertionFailed, Cancelled, EvaluationError, State, Taken

if TYPE_CHECKING:
    from riata.engines.liveness.formula import Obligation


class Visit(NamedTuple):
    state: State
    parent: int
    """Whose random numbers led here."""
    relation: Expr | None = None
    """The part of the next-state action that led here, if the engine knows it."""


class Replay:
    def __init__(self, job: Job, way: Callable[[], Sequence[Visit]]) -> None:
        """`way` leads to where the engine is, for a spec that asks for its `Trace`."""
        self._job, self._way, self._evaluator = job, way, job.evaluator
        self._visits: Sequence[Visit] = ()

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """What is evaluated a second time must not print, write or warn again."""
        try:
            with self._job.host.without_effects():
                yield
        finally:
            self._visits = ()

    def behaviour(self) -> list[dict[str, Value]]:
        """The way to where the engine is, or else the trace that is being replayed."""
        names = [variable.name for variable in self._job.model.variables]
        return [dict(zip(names, visit.state, strict=True)) for visit in self._visits or self._way()]

    def result(
        self, finding: Finding, visits: Sequence[Visit], relation: Expr | None = None
    ) -> Result:
        """Like `failure`, but a finding outlasts the limit that ends its replay."""
        try:
            with self.quietly():
                found = self.failure(finding, visits, relation)
        except (Cancelled, MemoryError):
            found = unreplayed_failure(self._job.model, finding, [visit.state for visit in visits])
        return replace(found, found_in=finding.formula.group.name.lower())

    def lasso_result(self, obligation: Obligation, visits: list[Visit], loop: int) -> Result:
        """Like `result`, for a `lasso`."""
        try:
            with self.quietly():
                trace = self.lasso(obligation, visits, loop)
        except (Cancelled, MemoryError):
            states = [visit.state for visit in visits]
            return unreplayed_lasso(self._job.model, obligation.name, states, loop)
        return Result(Verdict.LIVENESS, property=obligation.name, trace=trace)

    def failure(
        self, finding: Finding, visits: Sequence[Visit], relation: Expr | None = None
    ) -> Result:
        """`relation` is the part of the next-state action that has no value, if that is known."""
        trace = self.trace(visits) if visits else None
        if error := finding.error or self._confirm(finding, visits, relation):
            verdict = Verdict.VIOLATION if isinstance(error, AssertionFailed) else Verdict.ERROR
            return Result(verdict, trace=trace, error=error.diagnostic)
        if finding.kind is Kind.DEADLOCK:
            return Result(Verdict.DEADLOCK, trace=trace)
        return Result(Verdict.VIOLATION, property=finding.formula.name, trace=trace)

    def _confirm(
        self, finding: Finding, visits: Sequence[Visit], relation: Expr | None
    ) -> EvaluationError | None:
        """If the finding is a fault, the error."""
        self._job.host.random = self._job.random_for(finding.key[0])
        try:
            holds = self._holds(finding, [visit.state for visit in visits], relation)
        except EvaluationError as error:
            if finding.kind is Kind.FAULT:
                return error
            self._doubt(f"{finding.formula.name} has no value: {error}")
            return None
        if finding.kind is Kind.FAULT:
            return self.unrepeated_fault(finding.formula)
        if holds:
            deadlock = finding.kind is Kind.DEADLOCK
            self._doubt("the last state has a successor" if deadlock else "the property holds")
        return None

    def unrepeated_fault(self, formula: Formula) -> EvaluationError:
        if not self._evaluator.analysis[formula.expr].effect:
            raise _disagreement(f"{formula.name} has a value")
        message = f"{formula.name} has no value here, but had one when it was evaluated again"
        advice = "run with --engine interpreted to see the error as it happens"
        return EvaluationError(Diagnostic("unrepeatable", message, formula.expr.span, help=advice))

    def _holds(self, finding: Finding, states: list[State], relation: Expr | None) -> bool:
        evaluator, formula, level = self._evaluator, finding.formula, len(states)
        if formula.group is Group.INIT:
            return evaluator.initial_states(lambda state: False)
        if formula.group is Group.NEXT:
            any_will_do = finding.kind is Kind.DEADLOCK
            return evaluator.successors(
                states[-1], level, lambda state, taken: any_will_do, None, relation
            )
        if formula.group is Group.VIEW:
            return evaluator.value(formula.expr, states[-1], level=level) is not None
        if not formula.group.is_of_steps:
            return evaluator.holds(formula.expr, states[-1], level=level)
        if finding.successor is None:
            return evaluator.holds(formula.expr, states[-1], states[-1], level)
        return evaluator.holds(formula.expr, states[-2], states[-1], level - 1)

    def lasso(self, obligation: Obligation, visits: list[Visit], loop: int) -> Trace:
        """The last visit is the return to position `loop`."""
        if self._job.model.view:
            visits = self._realise(visits)
        states = [visit.state for visit in visits]
        plan, evaluator = self._job.plan, self._evaluator
        if not obligation.violated_by(
            len(visits) - 1,
            loop,
            lambda atom, i: evaluator.holds(plan.state_atoms[atom], states[i], level=i + 1),
            lambda atom, i: evaluator.holds(plan.step_atoms[atom], states[i], states[i + 1], i + 1),
        ):
            self._doubt("the behaviour is unfair, or satisfies the property", by_view=True)
        if states[-1] != states[loop]:
            self._warn("view-loop", "this loop closes only on equal views, so rests on the VIEW")
        whole = self.trace(visits)
        return Trace(whole.variables, whole.steps[:-1], loop, whole.steps[-1].action)

    def _realise(self, visits: list[Visit]) -> list[Visit]:
        """Replace each state by a real successor of the one before that has the same view."""
        evaluator, view = self._evaluator, self._job.groups[Group.VIEW][0].expr
        real = visits[:1]
        options: list[State] = []

        def found(successor: State, taken: Taken | None) -> bool:
            options.append(successor)
            return False

        for level, (before, visit) in enumerate(pairwise(visits), 1):
            options[:] = [real[-1].state] if before.state == visit.state else []
            evaluator.successors(real[-1].state, level, found)
            wanted = evaluator.value(view, visit.state, level=level + 1)
            alike = [s for s in options if evaluator.value(view, s, level=level + 1) == wanted]
            real.append(
                visit if visit.state in alike or not alike else visit._replace(state=alike[0])
            )
        return real

    def trace(self, visits: Sequence[Visit]) -> Trace:
        names = tuple(variable.name for variable in self._job.model.variables)
        self._visits = visits
        self._confirm_initial(visits[0])
        steps = []
        for index, (state, _, _) in enumerate(visits):
            action = self._action(visits[index - 1].state, visits[index], index) if index else None
            following = visits[min(index + 1, len(visits) - 1)].state
            alias = self._alias(state, following, index + 1)
            steps.append(Step(dict(zip(names, state, strict=True)), action, alias))
        return Trace(names, tuple(steps))

    def _finds(
        self, state: State | None, visit: Visit, solve: Callable[[State | None], bool]
    ) -> bool:
        """Test the step with its likely choices, then with all, and only then search for it.

        A test draws other random numbers than a search, and may fail where that would assign.
        """

        def attempt(only: State | None) -> bool:
            self._job.host.random = self._job.random_for(0 if state is None else visit.parent)
            try:
                return solve(only)
            except EvaluationError:
                return False

        if self._job.draws:
            return attempt(None)
        with self._evaluator.guessing(state, visit.state):
            if attempt(visit.state):
                return True
        return attempt(visit.state) or attempt(None)

    def _confirm_initial(self, visit: Visit) -> None:
        solve = partial(self._evaluator.initial_states, lambda other: other == visit.state)
        if not self._finds(None, visit, solve):
            self._doubt("the first state is not an initial state")

    def _action(self, state: State, visit: Visit, level: int) -> Action | None:
        if state == visit.state and not visit.relation:
            return None
        takers: list[Taken | None] = []

        def found(successor: State, taken: Taken | None) -> bool:
            if successor == visit.state:
                takers.append(taken)
            return bool(takers)

        successors = partial(self._evaluator.successors, state, level, found)
        if not self._finds(state, visit, lambda only: successors(only, visit.relation)):
            self._doubt(f"no action leads to step {level}", by_view=True)
        if not takers or not (taken := takers[0]):
            return None
        return self._evaluator.action(taken, state, visit.state, level)

    def _alias(self, state: State, following: State, level: int) -> dict[str, Value] | None:
        if not (alias := self._job.model.alias):
            return None
        self._job.host.replaying = False  # An alias is often there for what it prints or writes.
        try:
            shown = self._evaluator.value(alias.expr, state, following, level)
        except EvaluationError as error:
            self._warn("bad-alias", f"ALIAS {alias.name} has no value in some step: {error}")
            return None
        finally:
            self._job.host.replaying = True
        if not isinstance(shown, Function) or not all(isinstance(key, str) for key in shown):
            self._warn("bad-alias", f"ALIAS {alias.name} is {brief(shown)}, which is not a record")
            return None
        return {str(key): shown[key] for key in shown}

    def _warn(self, code: str, message: str) -> None:
        if all(warning.code != code for warning in self._job.warnings):
            self._job.warnings.append(Diagnostic(code, message))

    def _doubt(self, problem: str, by_view: bool = False) -> None:
        if not self._job.repeatable:
            reason = "since the spec uses random numbers, registers or input"
            self._warn("unconfirmed", f"the trace could not be confirmed, {reason}: {problem}")
        elif by_view and (view := self._job.model.view):
            message = f"VIEW {view.name} merges states that behave differently, so a "
            message += f"counterexample was found that is none: {problem}"
            advice = "add to the view, or check without it"
            raise RiataError(Diagnostic("unsound-view", message, view.expr.span, help=advice))
        else:
            raise _disagreement(problem)


def _disagreement(problem: str) -> RiataError:
    return RiataError(
        Diagnostic(
            "internal",
            f"the engine reported a failure, but in the reference evaluator {problem}",
            help="this is a fault in Riata; please report it, and use --engine interpreted",
            stage=Stage.INTERNAL,
        )
    )
