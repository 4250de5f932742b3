"""Ask whether a formula can fail on the behaviours of an unrolling, and if so, confirm that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Call, Definition, Expr, Lambda, Literal, Named
from riata.core.results import Result
from riata.core.values import FALSE
from riata.engines.common.job import Group
from riata.engines.common.search import Kind
from riata.engines.symbolic.faults import Found, Unassigned
from riata.engines.symbolic.options import Failure
from riata.engines.symbolic.replaying import Witnessed
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.symbols import Sym, row, table
from riata.engines.symbolic.terms import Guard, any_of, both, negate
from riata.engines.symbolic.unrolling import Unrolling


@dataclass(frozen=True)
class Check:
    """A formula, encoded at the end of the path."""

    formula: Named
    group: Group
    bad: Guard
    """That it is false; for the next-state action, that there is no next state."""
    found: Found
    kind: str | None = None
    piece: int | None = None

    @property
    def fails(self) -> Guard:
        return any_of([self.bad, *self.found.values()])


def history(unrolling: Unrolling) -> Sym:
    """The states so far, as the argument of a trace invariant."""
    names = [variable.name for variable in unrolling.model.variables]
    states = [unrolling.own(state) for state in unrolling.path.states]
    return row([table(dict(zip(names, state, strict=True))) for state in states])


def applied(invariant: Named, argument: Sym) -> Expr:
    operator, span = invariant.expr, invariant.expr.span
    assert isinstance(operator, Lambda)
    definition = Definition(invariant.name, operator.params, span, operator.body)
    return Call(span, definition, (Literal(span, argument),))


class Judge:
    def __init__(self, unrolling: Unrolling) -> None:
        self._unrolling = unrolling
        self.warnings: list[Diagnostic] = []
        self.unreplayed: Failure | None = None
        """The failure that is being replayed, or was when a limit struck."""

    @contextmanager
    def replaying(self, found: Failure, witnessed: Witnessed) -> Iterator[None]:
        self.unreplayed = replace(found, replayed=False)
        try:
            yield
        except RiataError:
            self.unreplayed = None
            raise
        self.unreplayed = None
        self.warnings += witnessed.warnings

    def failure(self, check: Check, solution: Solution) -> Failure:
        """What `check.fails` comes to in a solution. Raises a `RiataError` for a refusal."""
        unrolling, formula = self._unrolling, check.formula
        causes = [cause for cause, guard in check.found.items() if solution.holds(guard)]
        for refusal in filter(None, causes):
            if not (isinstance(refusal, Unassigned) and self._is_replayed(check)):
                raise RiataError(refusal.diagnostic)
        kind = Kind.DEADLOCK if check.group is Group.NEXT else Kind.FALSE_FORMULA
        expr = formula.expr
        if check.kind == "trace":
            expr = applied(formula, solution.value(history(unrolling)))
        states = list(unrolling.path.states)
        if unrolling.path.pending is not None:
            states.append(unrolling.path.pending)
        witnessed = Witnessed(unrolling, solution, states, [expr], to_fault=bool(causes))
        model = witnessed.model
        if check.kind == "trace":  # To the evaluator it is an invariant that is always false.
            model = replace(model, invariants=(Named(formula.name, witnessed.formulas[0]),))

        def failure(found: Result) -> Failure:
            where = check.kind, check.piece, witnessed.constants
            return Failure(found.verdict, found.property, found.trace, model, *where, found.error)

        kind = Kind.FAULT if causes else kind
        with self.replaying(failure(witnessed.unconfirmed(kind, formula.name)), witnessed):
            result = witnessed.failure(kind, check.group, formula.name)
        return failure(result)

    def _is_replayed(self, check: Check) -> bool:
        """Whether the evaluator will word a missing assignment better than the encoder has."""
        has_stand_ins = self._unrolling.semantics.undefined_is_any_value
        return check.group in (Group.INIT, Group.NEXT) and not has_stand_ins

    def find(self, check: Check) -> tuple[Failure, Solution] | None:
        solution = self._unrolling.solve(check.fails)
        if solution is None:
            return None
        # After a witness that misses, a fault may be one that the evaluator would never come to.
        if check.bad is not FALSE and solution.holds(faulty := any_of(check.found.values())):
            solution = self._unrolling.solve(both(check.bad, negate(faulty))) or solution
        return self.failure(check, solution), solution
