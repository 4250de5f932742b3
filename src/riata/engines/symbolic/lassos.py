"""Look for a behaviour that ends in a loop, is fair, and breaks a temporal property.

The last state of the path closes the loop: it equals an earlier one. Or the behaviour stutters
in it for ever. The formulas have no "next" operator, so their value at each position follows
from that of their parts, with no further unrolling.
"""

from __future__ import annotations

from collections.abc import Sequence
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
        self._may_stutter = not unrolling.question.apalache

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
        unrolling = self._unrolling
        *earlier, last = map(unrolling.own, unrolling.path.states)
        returns = [all_of(map(equal, state, last)) for state in earlier]
        starts = [both(each, unrolling.pool.variable()) for each in returns]
        for stutters in (False, True) if self._may_stutter else (False,):
            loops = [*(FALSE for _ in earlier), TRUE] if stutters else first_of(starts)[0]
            if (closes := any_of(loops)) is FALSE:
                continue
            steps = [*self._steps, self._stutter] if stutters else self._steps
            broken = _violation(obligation, self._states, steps, loops)
            if solution := unrolling.solve(both(closes, broken)):
                loop = [solution.holds(each) for each in loops].index(True)
                return self._confirmed(obligation, solution, loop, stutters)
        return None

    def _confirmed(
        self, obligation: Obligation, solution: Solution, loop: int, stutters: bool
    ) -> Failure:
        plan, states = self._plan, self._unrolling.path.states
        atoms = (*plan.state_atoms, *plan.step_atoms)
        witnessed = Witnessed(self._unrolling, solution, (*states, *states[-1:] * stutters), atoms)
        trace = witnessed.lasso(obligation, len(plan.state_atoms), loop, stutters)
        self._judge.warnings += witnessed.warnings
        model, constants = witnessed.model, witnessed.constants
        return Failure(Verdict.LIVENESS, obligation.name, trace, model, "temporal", None, constants)


def _violation(
    obligation: Obligation,
    states: Sequence[Sequence[Guard]],
    steps: Sequence[Sequence[Guard]],
    loops: Sequence[Guard],
) -> Guard:
    """`loops` say, for each position, that it is the one that follows the last."""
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

    return both(truth(obligation.assumed)[0], negate(truth(obligation.claim)[0]))
