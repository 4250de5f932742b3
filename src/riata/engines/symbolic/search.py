"""Extend the behaviours one step at a time, and check each step. So failures are shortest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Expr, Level, Model, Named
from riata.core.results import Result, Verdict
from riata.core.text import count
from riata.core.values import FALSE, TRUE
from riata.engines.common.extent import no_initial_state, nothing_checked
from riata.engines.common.job import Group
from riata.engines.common.planning import plan
from riata.engines.symbolic import pieces
from riata.engines.symbolic.checks import Check, Judge, applied, history
from riata.engines.symbolic.comparing import equal
from riata.engines.symbolic.constants import FalseAssumption, settle_constants
from riata.engines.symbolic.lassos import Lassos
from riata.engines.symbolic.options import Example, Failure
from riata.engines.symbolic.replaying import Witnessed
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.symbols import Sym, row
from riata.engines.symbolic.terms import all_of, negate
from riata.engines.symbolic.unrolling import Transition, Unrolling
from riata.semantics.evaluate.scope import Context


class _StopSearch(Exception):
    pass


class Search:
    """With `random`, each step takes one transition that is enabled, instead of any."""

    def __init__(self, unrolling: Unrolling, max_errors: int, random: Random | None) -> None:
        self._unrolling, self._options = unrolling, unrolling.options
        self._semantics = unrolling.semantics
        self._max_errors, self._random = max_errors, random
        self._judge = Judge(unrolling)
        self.warnings = self._judge.warnings
        self._safety: list[Failure] = []
        self._liveness: dict[str, Failure] = {}
        self._views: list[Sym] = []
        self.example: Example | None = None
        self.too_short = False
        self.subject = ""
        """What it is working on."""
        self.idle: tuple[str, ...] = ()
        """The invariants and properties that say nothing in this model."""
        self.without_lasso: set[str] = set()
        """The properties whose liveness part was checked on no behaviour."""
        self.unchecked: Result | None = None
        """The result, if nothing fails, when something that was asked for was not checked."""

    @property
    def failures(self) -> list[Failure]:
        """As in the other engines, a finite counterexample goes before a lasso."""
        found = [*self._safety, *self._liveness.values()]
        found += filter(None, [self._judge.unreplayed])
        return sorted(found, key=lambda each: each.verdict is Verdict.LIVENESS)[: self._max_errors]

    @property
    def _model(self) -> Model:
        return self._unrolling.model

    def run(self, length: int) -> None:
        try:
            self._prepare()
            while self._model.init and len(self._unrolling.path.states) <= length and self._step():
                self._check_state()
            self._check_end(length)
            if self._options.examples:
                self._find_example()
        except FalseAssumption as false:
            restricts = self._semantics.assumptions_only_restrict
            verdict = Verdict.DEADLOCK if restricts else Verdict.ASSUMPTION
            self._safety.append(Failure(verdict, false.name, None, self._model, error=false.error))
        except _StopSearch:
            pass
        if printer := self._unrolling.encoder.silenced:
            message = "the symbolic engine prints nothing, since it takes no single step"
            self.warnings.append(Diagnostic("not-printed", message, printer.span))

    def _prepare(self) -> None:
        unrolling = self._unrolling
        evaluator = settle_constants(unrolling)
        model, analysis = self._model, unrolling.encoder.analysis
        fair = model if self._semantics.uses_fairness else replace(model, fairness=())
        self._plan = plan(fair, evaluator)
        if self._semantics.uses_fairness:
            self.warnings += self._plan.warnings
        self._lassos = Lassos(unrolling, self._plan, self._judge)
        self._invariants = pieces.conjuncts(model.invariants, analysis)
        self._action_invariants = pieces.conjuncts(model.action_invariants, analysis)
        if self._random and model.init and model.next:
            self._transitions = (
                pieces.transitions(model.init, analysis, Level.STATE),
                pieces.transitions(model.next, analysis, Level.ACTION),
            )

    # Steps

    @property
    def _needs_all_stuck(self) -> bool:
        return self._semantics.deadlock_needs_all_stuck or self._options.after_step

    def _step(self) -> bool:
        """Add a state, unless no behaviour goes on."""
        unrolling, model, options = self._unrolling, self._model, self._options
        is_first = not unrolling.path.states
        relation = model.init if is_first else model.next
        assert relation
        self.subject = "the initial predicate" if is_first else "the next step"
        is_weak = self._needs_all_stuck
        transition = self._random_transition() if self._random else self._transition(relation)
        if model.check_deadlock and not (is_first or is_weak):
            stuck = unrolling.stuck(relation, None if self._random else transition.enabled)
            self._check(Check(Named("the next-state action", relation), Group.NEXT, *stuck))
        goes_on = transition.allowed is not FALSE
        if (is_first or is_weak or options.examples) and not self._random:
            goes_on = transition.can_be_taken or unrolling.is_possible(transition.allowed)
        if goes_on:
            unrolling.take(transition)
            unrolling.advance()
        else:
            self._end(relation, is_weak)
        return goes_on

    def _transition(self, relation: Expr) -> Transition:
        transition = self._unrolling.transition(relation)
        if self._unrolling.path.states:
            formula, group = Named("the next-state action", relation), Group.NEXT
        else:
            formula, group = Named("the initial predicate", relation), Group.INIT
        self._check(Check(formula, group, FALSE, transition.found))
        return transition

    def _random_transition(self) -> Transition:
        assert self._random
        options = self._transitions[bool(self._unrolling.path.states)]
        for option in self._random.sample(options, len(options)):
            transition = self._transition(option.expr)
            if transition.can_be_taken or self._unrolling.is_possible(transition.allowed):
                return transition
        return transition._replace(allowed=FALSE)

    def _end(self, relation: Expr, is_weak: bool) -> None:
        self.too_short = True
        if self._safety:  # The behaviours that would go on have been ruled out.
            return
        if self._unrolling.path.states:
            if is_weak and self._model.check_deadlock:
                self._check(Check(Named("the next-state action", relation), Group.NEXT, TRUE, {}))
        elif self._semantics.deadlock_needs_all_stuck and self._model.check_deadlock:
            self._safety.append(Failure(Verdict.DEADLOCK, None, None, self._model))
        elif is_weak and self._model.check_deadlock:
            message = "no state satisfies this, so the action cannot be tested"
            raise RiataError(Diagnostic("empty-init", message, relation.span))
        else:
            self.unchecked = no_initial_state(self._model, constrained=False)

    def _check_end(self, length: int) -> None:
        """The last state may be a deadlock, and a property may have had no behaviour to judge."""
        unrolling, model = self._unrolling, self._model
        is_checked = model.check_deadlock and not (self._needs_all_stuck or self.too_short)
        if is_checked and model.next and unrolling.path.states:
            stuck = unrolling.stuck_at_end(model.next)
            self._check(Check(Named("the next-state action", model.next), Group.NEXT, *stuck))
        self.idle = self._plan.idle
        if self._plan.vacuous and not self.unchecked:
            self.unchecked = Result(Verdict.UNKNOWN, error=self._plan.vacuous)
        for obligation in self._plan.obligations:
            is_met = all(premise.name != obligation.name for premise in self._lassos.unmet)
            if (is_met and obligation.name in self._lassos.applied) or self.unchecked:
                continue
            if not self._semantics.needs_a_lasso:
                self.without_lasso.add(obligation.name)
            else:
                message = f"no fair behaviour comes to a loop within {count(length, 'step')}, "
                message += f"so {obligation.name} was not checked"
                advice = "raise --length, or look for a fairness condition that cannot be met"
                self.unchecked = nothing_checked(
                    "no-fair-behaviour", message, obligation.span, advice
                )

    # Checks

    def _check_state(self) -> None:
        unrolling, model = self._unrolling, self._model
        states = unrolling.path.states
        here = unrolling.at(-1)
        step = unrolling.at(-2, states[-1]) if len(states) > 1 else None
        if self._max_errors > 1:
            self._views.append(self._view(here))
        if step or not self._options.after_step:
            # All are encoded first: the explanation of one needs the witnesses of the others.
            for check in list(self._invariants_at(here, step)):
                self._check(check)
        # As in TLC, a state that breaks a constraint is checked, but not explored.
        self._constrain(model.constraints, here, Group.CONSTRAINT)
        if model.constraints and not (step or self._safety or unrolling.is_possible()):
            self.unchecked = no_initial_state(model, constrained=True)
            raise _StopSearch
        if step:
            self._constrain(model.action_constraints, step, Group.ACTION_CONSTRAINT)
        waiting = [each for each in self._plan.obligations if each.name not in self._liveness]
        if waiting and len(self._liveness) < self._max_errors:
            for check in self._lassos.extend():
                self._check(check)
            for obligation in waiting:
                self.subject = obligation.name
                if obligation.name not in self._liveness and (
                    found := self._lassos.find(obligation)
                ):
                    self._liveness[obligation.name] = found

    def _invariants_at(self, here: Context, step: Context | None) -> Iterator[Check]:
        unrolling, model, checks = self._unrolling, self._model, self._plan

        def each(
            formulas: Sequence[Named], at: Context, group: Group, kind: str
        ) -> Iterator[Check]:
            for number, formula in enumerate(formulas):
                self.subject = formula.name
                expr = applied(formula, history(unrolling)) if kind == "trace" else formula.expr
                holds, found = unrolling.truth(expr, at, -1)
                yield Check(formula, group, negate(holds), found, kind, number)

        yield from each(self._invariants, here, Group.INVARIANT, "state")
        yield from each(
            checks.invariants[len(model.invariants) :], here, Group.INVARIANT, "temporal"
        )
        if step:
            yield from each(self._action_invariants, step, Group.STEP, "action")
            yield from each(checks.steps, step, Group.STEP, "temporal")
        else:
            yield from each(checks.initial, here, Group.INITIAL, "temporal")
        yield from each(model.trace_invariants, here, Group.INVARIANT, "trace")

    def _constrain(self, constraints: Sequence[Named], at: Context, group: Group) -> None:
        for constraint in constraints:
            holds, found = self._unrolling.truth(constraint.expr, at, 1)
            self._check(Check(constraint, group, FALSE, found))
            self._unrolling.assume(holds)

    def _view(self, at: Context) -> Sym:
        if not (view := self._model.view):
            return row(self._unrolling.own(at.state))
        value, found = self._unrolling.value(view.expr, at)
        self._check(Check(view, Group.VIEW, FALSE, found))
        return value

    def _check(self, check: Check) -> None:
        """Note each way in which a check fails, and rule it out."""
        holds, self.subject = True, check.formula.name
        while found := self._judge.find(check):
            failure, solution = found
            self._safety.append(failure)
            if failure.error or len(self._safety) == self._max_errors:
                raise _StopSearch
            self._rule_out(solution)
            holds = False
        if holds and self._options.on_holds and check.kind and check.piece is not None:
            self._options.on_holds(len(self._unrolling.path.states) - 1, check.kind, check.piece)

    def _rule_out(self, solution: Solution) -> None:
        """Go on without the behaviours that begin with the same views."""
        alike = all_of(equal(view, solution.value(view)) for view in self._views)
        self._unrolling.assume(negate(alike))

    def _find_example(self) -> None:
        states = self._unrolling.path.states
        if states and (solution := self._unrolling.solve()):
            witnessed = Witnessed(self._unrolling, solution, states)
            self.example = Example(witnessed.trace(), witnessed.constants)
            self.warnings += witnessed.warnings
