"""Look for a behaviour that ends in a loop, is fair, and breaks a temporal property.

The last state of the path closes the loop: it equals an earlier one. Or the behaviour stutters
in it for ever. The formulas have no "next" operator, so their value at each position follows
from that of their parts, with no further unrolling.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate

from riata.core.ir import Expr, Named
from riata.core.results import Verdict
from riata.core.values import FALSE, TRUE
from riata.engines.common.job import Group
from riata.engines.common.plan import Plan
from riata.engines.liveness.formula import Formula, Kind, Obligation
from riata.engines.symbolic.checks import Check, Judge
from riata.engines.symbolic.comparing import equal
from riata.engines.symbolic.options import Failure
from riata.engines.symbolic.replaying import Witnessed
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.terms import Guard, all_of, any_of, both, either, first_of, negate
from riata.engines.symbolic.unrolling import Unrolling
from riata.semantics.evaluate.scope import Context


class Lassos:
    def __init__(self, unrolling: Unrolling, plan: Plan, judge: Judge) -> None:
        self._unrolling, self._plan, self._judge = unrolling, plan, judge
        self._states: list[list[Guard]] = []
        self._steps: list[list[Guard]] = []
        self._stutter: list[Guard] = []
        """The atoms of steps, for a step from the last state to itself."""
        self.applied: set[str] = set()
        """The properties for which there has been a fair lasso to check."""
        self.unmet = [premise for premise in plan.premises if premise.span]
        """The fairness that properties themselves assume, and that no lasso has had so far."""
        self._may_stutter = unrolling.semantics.lassos_stutter

    def extend(self) -> list[Check]:
        """Encode the atoms at the end of the path. The checks are that they have values."""
        unrolling, plan = self._unrolling, self._plan
        last, checks = unrolling.path.states[-1], []

        def encoded(atoms: Sequence[Expr], at: Context, group: Group) -> list[Guard]:
            found = [unrolling.truth(atom, at, 0) for atom in atoms]
            for atom, each in zip(atoms, found, strict=True):
                checks.append(Check(Named("a temporal formula", atom), group, FALSE, each.found))
            return [each.value for each in found]

        if self._states:
            self._steps.append(encoded(plan.step_atoms, unrolling.at(-2, last), Group.STEP_ATOM))
        self._states.append(encoded(plan.state_atoms, unrolling.at(-1), Group.STATE_ATOM))
        if self._may_stutter:
            self._stutter = encoded(plan.step_atoms, unrolling.at(-1, last), Group.VIEW)
        return checks

    def find(self, obligation: Obligation) -> Failure | None:
        """A lasso that ends here, is fair, and breaks the obligation."""
        for steps, loops, stutters in self._shapes():
            truth = _truths(self._states, steps, loops)
            fair = both(any_of(loops), truth(obligation.assumed)[0])
            broken = both(fair, negate(truth(obligation.claim)[0]))
            if solution := self._unrolling.solve(broken):
                loop = [solution.holds(each) for each in loops].index(True)
                return self._confirmed(obligation, solution, loop, stutters)
            if obligation.name not in self.applied and self._unrolling.is_possible(fair):
                self.applied.add(obligation.name)
            for premise in [each for each in self.unmet if each.name == obligation.name]:
                if self._unrolling.is_possible(both(any_of(loops), truth(premise.assumed)[0])):
                    self.unmet.remove(premise)
        return None

    def _shapes(self) -> Iterator[tuple[list[list[Guard]], list[Guard], bool]]:
        """The atoms of each step, where the loop starts, and whether it only stutters."""
        unrolling = self._unrolling
        *earlier, last = map(unrolling.own, unrolling.path.states)
        returns = [all_of(map(equal, state, last)) for state in earlier]
        starts = [both(each, unrolling.pool.variable()) for each in returns]
        if any_of(starts) is not FALSE:
            yield self._steps, first_of(starts)[0], False
        if self._may_stutter:
            yield [*self._steps, self._stutter], [*(FALSE for _ in earlier), TRUE], True

    def _confirmed(
        self, obligation: Obligation, solution: Solution, loop: int, stutters: bool
    ) -> Failure:
        plan, states = self._plan, self._unrolling.path.states
        atoms = (*plan.state_atoms, *plan.step_atoms)
        witnessed = Witnessed(self._unrolling, solution, (*states, *states[-1:] * stutters), atoms)
        bare, constants = witnessed.bare_trace(loop), witnessed.constants
        found = Failure(
            Verdict.LIVENESS, obligation.name, bare, witnessed.model, "temporal", None, constants
        )
        with self._judge.replaying(found, witnessed):
            trace = witnessed.lasso(obligation, len(plan.state_atoms), loop, stutters)
        return replace(found, trace=trace)


def _truths(
    states: Sequence[Sequence[Guard]],
    steps: Sequence[Sequence[Guard]],
    loops: Sequence[Guard],
) -> Callable[[Formula], list[Guard]]:
    """Gives a formula's value at each position. `loops` say, for each, that it follows the last."""
    in_loop = list(accumulate(loops, either))

    @cache
    def truth(formula: Formula) -> list[Guard]:
        if formula.is_atom:
            table = states if formula.kind is Kind.STATE else steps
            values = [table[position][formula.index] for position in range(len(loops))]
            return values if formula.positive else list(map(negate, values))
        if formula.kind is Kind.ALWAYS:
            return list(map(negate, truth(~formula)))
        parts = [truth(part) for part in formula.parts]
        if formula.kind is not Kind.EVENTUALLY:
            join = all_of if formula.kind is Kind.AND else any_of
            return [join(part[position] for part in parts) for position in range(len(loops))]
        recurs = any_of(map(both, in_loop, parts[0]))
        return list(accumulate(reversed(parts[0]), either, initial=recurs))[:0:-1]

    return truth
