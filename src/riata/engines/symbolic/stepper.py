"""An unrolling that a caller extends and asks about, one call at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Self, TypeVar

from riata.core.diagnostics import RiataError
from riata.core.ir import Expr, Level, Model, Named
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.core.values import FALSE, Value
from riata.engines.common.job import Group
from riata.engines.symbolic import pieces
from riata.engines.symbolic.checks import Check, Judge
from riata.engines.symbolic.comparing import equal
from riata.engines.symbolic.constants import FalseAssumption, settle_constants
from riata.engines.symbolic.options import Failure, SymbolicOptions
from riata.engines.symbolic.replaying import Witnessed
from riata.engines.symbolic.semantics import TLA, Semantics
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.solver import Undecided
from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.terms import Guard, all_of, negate
from riata.engines.symbolic.unrolling import Path, Unrolling
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.evaluate.scope import Context, PartialState
from riata.semantics.library import Host

if TYPE_CHECKING:
    from riata.frontend.types import Type

T = TypeVar("T")


class Stepper:
    """Any thread may call it, but only one at a time, `interrupt` aside.

    A `timeout` is in seconds, for each query. A result of `None` means that the solver does not
    know. A call that raises leaves the stepper as it was: `RiataError` for a fault of the spec or
    a refusal, `ValueError` for a fault of the caller, and `Cancelled` if it was interrupted.
    """

    def __init__(
        self,
        model: Model,
        *,
        semantics: Semantics = TLA,
        seed: int = 0,
        gen_type: Callable[[Expr], Type] | None = None,
        host: Host | None = None,
    ) -> None:
        if not model.init:
            raise ValueError("the model has no behaviour")
        self._cancel_token = CancelToken()
        options = SymbolicOptions(semantics, gen_type=gen_type, host=host)
        self._unrolling = Unrolling(model, options, seed, self._cancel_token)
        self._judge = Judge(self._unrolling)
        self._solved: tuple[tuple[Guard, ...], Solution | None] | None = None
        self._is_closed = False
        try:
            self._call(self._prepare, None)
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        unrolling = self._unrolling
        try:
            settle_constants(unrolling)
        except FalseAssumption as false:
            raise RiataError(false.error) from None
        model, analysis = unrolling.model, unrolling.encoder.analysis
        assert model.init and model.next
        self._relations = (
            Named("the initial predicate", model.init),
            Named("the action", model.next),
        )
        self.init_transitions = pieces.transitions(model.init, analysis, Level.STATE)
        self.next_transitions = pieces.transitions(model.next, analysis, Level.ACTION)
        self.state_invariants = pieces.conjuncts(model.invariants, analysis)
        self.action_invariants = pieces.conjuncts(model.action_invariants, analysis)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed, self._solved = True, None
        self._unrolling.close()

    def interrupt(self) -> None:
        """End the call that is under way."""
        self._unrolling.interrupt()

    def _call(self, work: Callable[[], T], timeout: float | None) -> T | None:
        if self._is_closed:
            raise ValueError("the stepper is closed")
        unrolling, before = self._unrolling, self._unrolling.path
        self._cancel_token.cancel(False)
        unrolling.solver.timeout, unrolling.solver.is_cancelled = timeout, False
        call = DeepCall(work)
        try:
            return call.result()
        except Undecided:
            unrolling.restore(before)
            return None
        except BaseException:
            while not call.wait(0):  # Ctrl-C came to this thread, and the work goes on.
                self.interrupt()
                call.wait(0.1)
            unrolling.restore(before)
            raise

    @property
    def steps(self) -> int:
        """The states so far, without a pending one."""
        return len(self._unrolling.path.states)

    def snapshot(self) -> Path:
        return self._unrolling.path

    def restore(self, snapshot: Path) -> None:
        self._unrolling.restore(snapshot)

    # Assumptions

    def assume_transition(
        self, index: int | None, check: bool = True, timeout: float | None = None
    ) -> bool | None:
        """Take a transition of `Init` or `Next`, or with `None` any. False if it is disabled."""
        unrolling, is_first = self._unrolling, not self.steps
        options = self.init_transitions if is_first else self.next_transitions
        whole = self._relations[not is_first]
        relation = whole.expr if index is None else _numbered(options, index, "transition").expr
        if unrolling.path.pending is not None:
            raise ValueError("a transition has been assumed already; take the step first")

        def work() -> bool | None:
            transition = unrolling.transition(relation)
            group = Group.INIT if is_first else Group.NEXT
            with suppress(Undecided):
                self._raise_fault(
                    Check(Named(whole.name, relation), group, FALSE, transition.found)
                )
            possible = self._is_possible(transition.allowed, check)
            if possible is not False:
                unrolling.take(transition)
            return possible

        return self._call(work, timeout)

    def assume_state(
        self, values: Mapping[str, Value], check: bool = True, timeout: float | None = None
    ) -> bool | None:
        """Say what some variables are in the newest state. False if they cannot be that."""
        names = [variable.name for variable in self._unrolling.model.variables]
        state = dict(zip(names, self._states()[-1], strict=False))
        for name in values.keys() - state.keys():
            raise ValueError(f"there is no variable `{name}`")

        def work() -> bool | None:
            fact = all_of(equal(state[name], value) for name, value in values.items())
            possible = self._is_possible(fact, check)
            if possible is not False:
                self._unrolling.assume(fact)
            return possible

        return self._call(work, timeout)

    def _is_possible(self, fact: Guard, check: bool) -> bool | None:
        try:
            return self._unrolling.is_possible(fact) if check or fact is FALSE else None
        except Undecided:
            return None

    def step(self) -> int:
        """Make the pending state the current one."""
        if self._unrolling.path.pending is None:
            raise ValueError("no transition has been assumed")
        self._unrolling.advance()
        return self.steps

    def compact(self, snapshot: Path, timeout: float | None = None) -> bool | None:
        """Go back, and on from there with the newest state of one solution. False if none."""
        unrolling, newest = self._unrolling, self._states()[-1]

        def work() -> bool:
            if not (solution := self._solution()):
                return False
            state = tuple(None if each is None else solution.value(each) for each in newest)
            states = (*snapshot.states, state)
            unrolling.restore(replace(snapshot, states=states, pending=None, is_behaviour=False))
            for constant in unrolling.constants.values():
                unrolling.assume(equal(constant, solution.value(constant)))
            return True

        return self._call(work, timeout)

    # Queries

    def _states(self) -> list[PartialState]:
        path = self._unrolling.path
        states = [*path.states, *([] if path.pending is None else [path.pending])]
        if not states:
            raise ValueError("there is no state yet; assume a transition of Init")
        return states

    def _raise_fault(self, check: Check) -> None:
        if (found := self._judge.find(check)) and found[0].error:
            raise RiataError(found[0].error)

    def _at(self, level: Level) -> Context:
        """In the newest state, or on the step to it."""
        states, blank = self._states(), self._unrolling.encoder.actions.blank
        if level < Level.ACTION:
            return Context(states[-1], blank, len(states))
        if len(states) < 2:
            raise ValueError("there is no step yet; assume a transition of Next")
        return Context(states[-2], states[-1], len(states) - 1)

    def find_failure(
        self, index: int, action: bool = False, timeout: float | None = None
    ) -> tuple[bool | None, Failure | None]:
        """Whether a piece holds in the newest state, or on the step to it; if not, how it fails."""
        options = self.action_invariants if action else self.state_invariants
        formula = _numbered(options, index, "invariant")
        at = self._at(Level.ACTION if action else Level.STATE)

        def work() -> tuple[bool | None, Failure | None]:
            holds, faults = self._unrolling.truth(formula.expr, at, -1)
            group = Group.STEP if action else Group.INVARIANT
            if not (found := self._judge.find(Check(formula, group, negate(holds), faults))):
                return True, None
            if found[0].error:
                raise RiataError(found[0].error)
            return False, found[0]

        return self._call(work, timeout) or (None, None)

    def _solution(self) -> Solution | None:
        """The same one, until the facts change."""
        facts = self._unrolling.path.facts
        if self._solved is None or self._solved[0] != facts:
            self._solved = facts, self._unrolling.solve()
        return self._solved[1]

    def trace(self, timeout: float | None = None) -> Trace | None:
        """One of the behaviours so far."""
        states = self._states()

        def work() -> Trace | None:
            solution = self._solution()
            return Witnessed(self._unrolling, solution, states).trace() if solution else None

        return self._call(work, timeout)

    def constants(self, timeout: float | None = None) -> dict[str, Value]:
        def work() -> dict[str, Value]:
            if not (solution := self._solution()):
                return {}
            return {name: solution.value(v) for name, v in self._unrolling.constants.items()}

        return self._call(work, timeout) or {}

    def _export(self, name: str) -> Sym:
        unrolling = self._unrolling
        formula = next((each for each in unrolling.model.exports if each.name == name), None)
        if formula is None:
            raise ValueError(f"`{name}` is not exported")
        level = unrolling.encoder.analysis[formula.expr].level
        blank = unrolling.encoder.actions.blank
        at = Context(blank, blank, 0) if level is Level.CONSTANT else self._at(level)
        value, found = unrolling.value(formula.expr, at)
        self._raise_fault(Check(formula, Group.VIEW, FALSE, found))
        return value

    def value(self, name: str, timeout: float | None = None) -> Value | None:
        """The value of an export at the end of `trace()`."""

        def work() -> Value | None:
            value, solution = self._export(name), self._solution()
            return solution.value(value) if solution else None

        return self._call(work, timeout)

    def next_model(
        self, name: str, timeout: float | None = None
    ) -> tuple[Value | None, bool | None, bool | None]:
        """Rule out an export's value. Gives it, whether there was one, and whether another is."""

        def work() -> tuple[Value | None, bool | None, bool | None]:
            value, solution = self._export(name), self._solution()
            if not solution:
                return None, False, False
            old = solution.value(value)
            self._unrolling.assume(negate(equal(value, old)))
            try:
                return old, True, self._solution() is not None
            except Undecided:
                return old, True, None

        return self._call(work, timeout) or (None, None, None)


def _numbered(options: Sequence[Named], index: int, what: str) -> Named:
    if not 0 <= index < len(options):
        raise ValueError(f"there is no {what} {index}; there are {len(options)}, numbered from 0")
    return options[index]
