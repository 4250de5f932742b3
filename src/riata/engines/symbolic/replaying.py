"""Confirm a solution with the reference evaluator, on a copy of the model that it can run.

In the copy each constant has its value, a range that the solver chose from has only its
witnesses, and `Gen`
and `Guess` give what the solver chose. A witness confirms that an `\\E` is true or an `\\A`
false. That one over a vast range is the opposite rests on the solver alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from random import Random
from typing import TYPE_CHECKING, TypeVar

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import (
    Binder,
    Binds,
    Bound,
    Effect,
    Expr,
    Literal,
    Local,
    Named,
    Op,
    Operator,
    Ref,
    Var,
)
from riata.core.ir.rewrite import rewrite
from riata.core.results import Result, Verdict
from riata.core.trace import Step, Trace
from riata.core.values import TRUE, Undefined, Value
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.options import Options
from riata.engines.common.plan import Plan
from riata.engines.common.replay import Replay, Visit
from riata.engines.common.search import Finding, Kind
from riata.engines.symbolic.semantics import TLA
from riata.engines.symbolic.solution import Solution
from riata.engines.symbolic.symbols import Sym
from riata.engines.symbolic.unrolling import Unrolling
from riata.semantics.evaluate import EvaluationError, State
from riata.semantics.evaluate.scope import PartialState
from riata.semantics.library import OPERATORS, Host

if TYPE_CHECKING:
    from riata.engines.liveness.formula import Obligation

T = TypeVar("T")

BEYOND_EVALUATOR = {"cannot-enumerate", "undecided-enabled", "unsupported"}
"""The errors that say only that the evaluator cannot do what the solver has done."""
_ATTEMPTS = 100
"""How many ways are tried to deal out the values of a `Gen` that one step uses several times."""


class _UnconfirmedTrace(Exception):
    pass


class _StrictReplay(Replay):
    def _doubt(self, problem: str, by_view: bool = False) -> None:
        raise _UnconfirmedTrace(problem)

    def give_up(self, problem: str) -> None:
        """Raise the internal error."""
        super()._doubt(problem)


class Witnessed:
    """One solution, as a behaviour of a model. `formulas` are what will be asked about it."""

    def __init__(
        self,
        unrolling: Unrolling,
        solution: Solution,
        states: Sequence[PartialState],
        formulas: Sequence[Expr] = (),
        to_fault: bool = False,
    ) -> None:
        self._unrolling, self._solution, self._to_fault = unrolling, solution, to_fault
        self.states: list[State] = [tuple(map(solution.value, unrolling.own(s))) for s in states]
        self.constants = {name: solution.value(v) for name, v in unrolling.constants.items()}
        self._dealt: Counter[tuple[Expr, int]] = Counter()
        self._shuffle: Random | None = None
        self._is_exact = unrolling.semantics == TLA and not unrolling.choices.vast
        self._is_ambiguous = False
        asked = tuple(Named("", expr) for expr in formulas)
        model = replace(unrolling.model, exports=asked, view=None, symmetry=None)
        choices = unrolling.choices
        self._drawn: dict[Expr, dict[int, list[Value]]] = {}
        for call, level, drawn in choices.drawn:
            self._drawn.setdefault(call, {}).setdefault(level, []).append(solution.value(drawn))
        has_choices = unrolling.rigid or choices.picked or choices.drawn or choices.assignments
        if has_choices or unrolling.semantics != TLA:
            model = rewrite(model, self._filled_in)
        self.model, self.formulas = model, [each.expr for each in model.exports]

    @cached_property
    def _job(self) -> Job:
        unrolling = self._unrolling
        job = Job(replace(self.model, properties=()), Options(workers=1), unrolling.host.print)
        unrolling.watch(job.evaluator)
        job.host.folder = unrolling.host.folder
        job.prepare()
        job.repeatable, job.draws = True, False  # `Gen` only seems to draw.
        return job

    @cached_property
    def _replay(self) -> _StrictReplay:
        return _StrictReplay(self._job, tuple)

    @property
    def warnings(self) -> list[Diagnostic]:
        return [each for each in self._job.warnings if each.code in ("unconfirmed", "bad-alias")]

    def _filled_in(self, original: Expr, copy: Expr) -> Expr:
        unrolling, value = self._unrolling, self._solution.value
        choices = unrolling.choices
        if isinstance(original, Var) and original.variable in unrolling.rigid:
            return Literal(original.span, value(unrolling.rigid[original.variable]))
        if isinstance(copy, Op):
            if copy.operator.name == "Assert" and unrolling.semantics.assert_is_condition:
                return copy.args[0]
            if copy.operator.name == "TLCSet" and unrolling.semantics.tlcset_is_true:
                return Literal(copy.span, TRUE)
        if original in self._drawn:
            return self._drawing(original)
        if original in choices.picked:
            return _among(self._witnesses(original), "\\in", copy)
        if self._to_fault and original in choices.assignments:
            assert isinstance(copy, Op)
            values = frozenset(map(value, choices.assignments[original]))
            among = _among(Literal(copy.span, values), copy.operator.name, copy.args[1])
            return Op(copy.span, OPERATORS["\\in"], (copy.args[0], among))
        return copy

    def _witnesses(self, domain: Expr) -> Expr:
        """The values that were tried in each step. Those of all steps together are too many."""
        tried: dict[int, frozenset[Value]] = {}
        for (expr, level), sets in self._unrolling.choices.tried.items():
            if expr is domain:
                values: list[Sym] = [self._solution.value(each) for each in sets]
                tried[level] = frozenset().union(*values)
        every = frozenset().union(*tried.values())
        if all(each == every for each in tried.values()):
            return Literal(domain.span, every)
        here = Operator("Gen", 0, lambda host: tried.get(host.level, every), Effect.STATEFUL)
        return Op(domain.span, here)

    def _drawing(self, call: Expr) -> Expr:
        values = self._drawn[call]
        self._is_ambiguous |= any(len(set(each)) > 1 for each in values.values())

        def draw(host: Host) -> Value:
            if not (options := values.get(host.level)):
                raise Undefined("unsupported", "the solver chose no value for this")
            self._dealt[call, host.level] += 1
            if self._shuffle:
                return self._shuffle.choice(options)
            return options[(self._dealt[call, host.level] - 1) % len(options)]

        return Op(call.span, Operator("Gen", 0, draw, Effect.STATEFUL))

    def _confirmed(self, replay: Callable[[], T], otherwise: Callable[[], T]) -> T:
        problem = ""
        for attempt in range(_ATTEMPTS if self._is_ambiguous else 1):
            self._shuffle = Random(attempt) if attempt else None
            try:
                with self._replay.quietly():
                    return replay()
            except (_UnconfirmedTrace, RiataError) as doubt:
                problem = str(doubt)
                if isinstance(doubt, EvaluationError):
                    self._is_exact &= doubt.diagnostic.code not in BEYOND_EVALUATOR
        self._shuffle = None
        if self._is_exact and not (self._is_ambiguous or self._unrolling.choices.assignments):
            self._replay.give_up(problem)
        message = f"the evaluator could not confirm what the solver found: {problem}"
        met = (term for term, guard in self._unrolling.stood_in if self._solution.holds(guard))
        term = next(met, None)
        note = "this has no value in the trace, so the solver was free to give it any"
        span, notes = (term.span, (note,)) if term else (None, ())
        self._job.warnings.append(Diagnostic("unconfirmed", message, span, notes))
        return otherwise()

    def _visits(self) -> list[Visit]:
        return [Visit(state, 0, self.model.next) for state in self.states]

    def bare_trace(self, loop: int | None = None) -> Trace:
        names = tuple(variable.name for variable in self.model.variables)
        states = self.states if loop is None else self.states[:-1]
        return Trace(names, tuple(Step(dict(zip(names, s, strict=True))) for s in states), loop)

    def trace(self) -> Trace:
        if not self._unrolling.path.is_behaviour:
            return self.bare_trace()
        return self._confirmed(lambda: self._replay.trace(self._visits()), self.bare_trace)

    def unconfirmed(self, kind: Kind, name: str) -> Result:
        """What `failure` gives, on the solver's word alone."""
        trace = self.bare_trace() if self.states else None
        if kind is Kind.FAULT:
            error = Diagnostic("undefined", f"{name} has no value", self.formulas[0].span)
            return Result(Verdict.ERROR, trace=trace, error=error)
        if kind is Kind.DEADLOCK:
            return Result(Verdict.DEADLOCK, trace=trace)
        return Result(Verdict.VIOLATION, property=name, trace=trace)

    def failure(self, kind: Kind, group: Group, name: str) -> Result:
        """That the first formula is false or has no value at the end, or that it is a deadlock."""
        last = self.states[-1] if self.states else None
        finding = Finding(kind, (0, 0), Formula(0, group, name, self.formulas[0]), last)

        unconfirmed = partial(self.unconfirmed, kind, name)
        if not self._unrolling.path.is_behaviour:
            return unconfirmed()
        return self._confirmed(lambda: self._replay.failure(finding, self._visits()), unconfirmed)

    def lasso(self, obligation: Obligation, state_atoms: int, loop: int, stutters: bool) -> Trace:
        """The formulas are the atoms, those of states first. The last state is that at `loop`."""
        atoms = tuple(self.formulas)
        self._job.plan = Plan(state_atoms=atoms[:state_atoms], step_atoms=atoms[state_atoms:])
        visits = self._visits()
        if stutters:
            visits[-1] = Visit(visits[-1].state, 0)
        return self._confirmed(
            lambda: self._replay.lasso(obligation, visits, loop), lambda: self.bare_trace(loop)
        )


def _among(values: Expr, relation: str, whole: Expr) -> Expr:
    """`{x \\in values : x \\in whole}`, which does not list `whole`."""
    span, element = whole.span, Local("witness")
    test = Op(span, OPERATORS[relation], (Ref(span, element), whole))
    return Binder(span, Binds.FILTER, (Bound(element, values),), test)
