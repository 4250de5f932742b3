"""Choose a type invariant, sample states, and try ever longer lemmas, while limits are watched."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.inferences import Conjunct
from riata.core.ir import Analysis, Call, Expr, Level, Named
from riata.core.results import Progress, Stop
from riata.core.stack import DeepCall
from riata.engines.common.limits import TICK, Limits, resident_memory
from riata.engines.common.options import Options
from riata.engines.inference.circuit import Array
from riata.engines.inference.phrases import numbered
from riata.engines.inference.proving import Claim, Prover
from riata.engines.inference.sampling import THOROUGH, Sampler, Unsafe, Untyped
from riata.engines.inference.separating import Reach
from riata.engines.inference.sorts import Sorts
from riata.engines.inference.system import System, When
from riata.engines.inference.type_invariant import Typist, some_states, stated_names
from riata.engines.inference.vocabulary import Vocabulary
from riata.engines.symbolic import SymbolicOptions
from riata.engines.symbolic.constants import FalseAssumption, settle_constants
from riata.engines.symbolic.faults import Refused
from riata.engines.symbolic.solver import Undecided
from riata.engines.symbolic.terms import all_of, negate
from riata.engines.symbolic.unrolling import Unrolling
from riata.frontend.elaborate import RootScope
from riata.semantics.evaluate import Cancelled, Evaluator, State
from riata.semantics.evaluate.cancellation import CancelToken
from riata.semantics.library import Host

_REACHES = (
    Reach(cost=6, variables=5, work=100_000),
    Reach(cost=7, variables=5, work=200_000),
    Reach(cost=9, variables=5, work=500_000),
    Reach(cost=12, variables=6, work=1_000_000),
)
"""Three simple conditions at first. From the second on, predicates are also tried under `\\E`."""
_WIDENINGS = 6
_SEARCHING = 0.7
"""The share of the time limit after which the rest is kept for saying what has been proved."""
_PATIENCE = 1.0


@dataclass(frozen=True)
class Candidate:
    """What the search came to. With no conjuncts and no `stopped`, the model seems to be wrong."""

    conjuncts: tuple[Conjunct, ...] = ()
    is_complete: bool = False
    """Whether they seem to be inductive."""
    stopped: Stop | None = None
    warnings: tuple[Diagnostic, ...] = ()


class _Late(Exception):
    pass


class _Run:
    def __init__(self, scope: RootScope, hints: Sequence[Expr], options: Options, limits: Limits):
        self._scope, self._model, self._hints = scope, scope.model, hints
        self._options, self._limits, self._seed = options, limits, abs(options.seed or 0)
        self._cancel_token = CancelToken()
        self._unrolling: Unrolling | None = None
        self._prover: Prover | None = None
        self._warnings: list[Diagnostic] = []
        self._doing = "reading the spec"

    def candidate(self) -> Candidate:
        call = DeepCall(self._work)
        reason = self._limits.watch(lambda: call.wait(TICK), self._progress, self._cancel)
        found = call.result() if call.wait(_PATIENCE) else Candidate(stopped=reason)
        return replace(found, warnings=tuple(self._warnings))

    def _progress(self) -> Progress:
        seconds = time.monotonic() - self._limits.started
        doing = self._doing.format(len(self._prover.lemmas) if self._prover else 0)
        return Progress(
            "symbolic", "inferring", 0, 0, 0, 0, seconds, resident_memory(), subject=doing
        )

    def _cancel(self) -> None:
        self._cancel_token.cancel()
        if self._unrolling:
            self._unrolling.interrupt()

    def _check(self) -> None:
        self._cancel_token.check()
        timeout = self._options.timeout
        if timeout and time.monotonic() - self._limits.started > _SEARCHING * timeout:
            raise _Late

    def _work(self) -> Candidate:
        try:
            return self._with_stated_type() or self._with_derived_type()
        except (Unsafe, FalseAssumption):
            return Candidate()
        except Refused as refusal:
            raise RiataError(refusal.diagnostic) from None
        except Undecided:
            return Candidate(stopped=Stop.SOLVER)
        except (Cancelled, MemoryError):
            return Candidate(stopped=self._limits.stopped or Stop.MEMORY)
        finally:
            if self._unrolling:
                self._unrolling.close()

    def _afresh(self) -> tuple[Unrolling, Evaluator]:
        if self._unrolling:
            self._unrolling.close()
        options = SymbolicOptions(after_step=True, host=Host(replaying=True))
        self._unrolling = Unrolling(self._model, options, self._seed, self._cancel_token)
        return self._unrolling, settle_constants(self._unrolling)

    def _sorts(self, unrolling: Unrolling, *more: Expr) -> Sorts:
        model = self._model
        roots = (model.next, model.init, *(each.expr for each in model.invariants), *self._hints)
        return Sorts(self._scope, unrolling, [*filter(None, roots), *more])

    def _with_stated_type(self) -> Candidate | None:
        unused = []
        for name in stated_names(self._scope.names):
            try:
                expr = self._scope.expression(name)
            except RiataError:  # It takes arguments, or is no predicate of a state.
                continue
            if Analysis()[expr].level is not Level.STATE:
                continue
            try:
                return self._attempt(Conjunct(name, None), expr)[0]
            except Refused:
                why = "it does not give each variable a set of values that the solver can list"
            except Untyped:
                if any(goal.name == name for goal in self._model.invariants):
                    raise Unsafe from None
                why = "it is false in a reachable state"
            message = f"{name} is not used as the type invariant, since {why}"
            unused.append(Diagnostic("type-invariant-unused", message, expr.span))
        self._warnings += unused[:1]
        return None

    def _with_derived_type(self) -> Candidate:
        self._doing = "deriving a type invariant"
        unrolling, evaluator = self._afresh()
        sorts, (states, complete) = self._sorts(unrolling), some_states(evaluator, self._seed)
        states = states or self._initial_state(unrolling)
        names = [variable.name for variable in self._model.variables]
        name = next(each for each in numbered("TypeOK") if each not in sorts.taken)
        found, tried = Candidate(), set()
        for _ in range(_WIDENINGS):
            parts = Typist(sorts, complete).invariant(names, states)
            text = "\n".join(f"/\\ {each}" for each in parts) if parts[1:] else "".join(parts)
            if text in tried:
                break
            tried.add(text)
            conjunct = Conjunct(name, text)
            try:
                found, outside = self._attempt(conjunct, self._scope.expression(text))
            except Untyped as untyped:
                found, outside = Candidate((conjunct, *self._goals(name).values())), untyped.states
            except Refused as refusal:
                advice = "define a TypeOK that gives each variable a finite set, Nat or Int"
                notes = (f"the derived type invariant is  {' '.join(text.split())}",)
                raise RiataError(replace(refusal.diagnostic, help=advice, notes=notes)) from None
            if not outside:
                break
            states, complete = [*states, *outside], False
        return found

    def _initial_state(self, unrolling: Unrolling) -> list[State]:
        assert self._model.init
        transition = unrolling.transition(self._model.init)
        if not (solution := unrolling.solve(transition.allowed)):
            raise Unsafe
        return [tuple(map(solution.value, unrolling.own(transition.next)))]

    def _goals(self, type_name: str) -> dict[Named, Conjunct]:
        """One that the caller wrote out gets a name."""
        found, taken = {}, {*self._scope.names}
        for goal in (each for each in self._model.invariants if each.name != type_name):
            found[goal] = Conjunct(goal.name, None)
            if isinstance(goal.expr, Call) and goal.expr.definition.span.file.startswith("<"):
                taken.add(name := next(each for each in numbered("Goal") if each not in taken))
                found[goal] = Conjunct(name, goal.expr.definition.span.source.text.strip("\n"))
        return found

    def _attempt(self, typed: Conjunct, expr: Expr) -> tuple[Candidate, list[State]]:
        """Also gives the states outside the type invariant, if those were the obstacle."""
        self._doing = "encoding the step"
        unrolling, goals = self._afresh()[0], self._goals(typed.name)
        system = System(unrolling, expr, list(goals))
        sampler = Sampler(system, self._seed)
        origins = _initial_states(system, sampler)
        prover = self._prover = Prover(system, sampler, self._check)
        named = dict(zip([prover.typed, *prover.goals], [typed, *goals.values()], strict=True))
        if prover.is_inductive():
            return Candidate(_conjuncts(prover.minimal(), named, None), True), []
        self._doing = "sampling reachable states"
        samples = sampler.walk(origins, THOROUGH)
        self._doing = "mining predicates"
        hints = [*self._hints, *(goal.expr for goal in goals)]
        vocabulary = Vocabulary(system, self._sorts(unrolling, expr), hints)
        self._doing = "{} lemmas so far"
        outside: list[State] = []
        stopped = None
        try:
            for number, reach in enumerate(_REACHES):
                if number == 1:
                    vocabulary.add_closures()
                outside = []
                try:
                    if prover.prove(vocabulary, samples, reach):
                        self._doing = "shortening {} lemmas"
                        return Candidate(_conjuncts(prover.minimal(), named, vocabulary), True), []
                except Untyped as untyped:
                    outside = untyped.states
        except _Late:
            stopped = Stop.TIMEOUT
        self._doing = "sorting out {} lemmas"
        return Candidate(_conjuncts(prover.proved(), named, vocabulary), False, stopped), outside


def _initial_states(system: System, sampler: Sampler) -> Array:
    start = system.start
    if system.conflict([start.fails]) is None:
        raise Unsafe
    if system.conflict([start.allowed, negate(start.is_typed)]) is None:
        raise Untyped([system.reached(start, system.solution())])
    if system.conflict([start.allowed, negate(all_of(system.holds[When.INITIALLY]))]) is None:
        raise Unsafe
    if system.conflict([start.allowed]) is not None:
        raise Unsafe  # There is none, which a search will say.
    known = system.layout.row(system.layout.read(system.reached(start, system.solution())))
    return sampler.initial(known)


def _conjuncts(
    supports: dict[Claim, list[Claim]], given: dict[Claim, Conjunct], vocabulary: Vocabulary | None
) -> tuple[Conjunct, ...]:
    """The type invariant and the goals come first, proved or not."""
    found = dict(given)
    if vocabulary:
        taken = vocabulary.sorts.taken
        names = (name for number in range(1, 1 << 30) if (name := f"Lemma{number}") not in taken)
        for claim in supports:
            if claim.lemma:
                found[claim] = Conjunct(next(names), claim.lemma.phrase(vocabulary).spelled(taken))
    place = list(found).index
    return tuple(
        replace(
            conjunct,
            needs=tuple(found[each].name for each in sorted(supports.get(claim, ()), key=place)),
            is_proved=claim in supports,
            is_lemma=claim not in given,
        )
        for claim, conjunct in found.items()
    )


def find_invariant(
    scope: RootScope, hints: Sequence[Expr], options: Options, limits: Limits
) -> Candidate:
    """`hints` are further formulas to mine. Raises a `RiataError` for what cannot be encoded."""
    return _Run(scope, hints, options, limits).candidate()
