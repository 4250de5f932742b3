"""Walkers in the C runtime. Each has a run of its own, so that it can recycle its values alone."""

from __future__ import annotations

import threading
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from ctypes import CDLL, addressof, c_char, c_uint32
from itertools import accumulate

from riata.core.ir import Literal, Var, Variable
from riata.core.results import Stop
from riata.core.values import TRUE, Value
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.search import Halted, Kind
from riata.engines.compiled.build import Builder
from riata.engines.compiled.codegen.generator import Generator
from riata.engines.compiled.lowering import as_written
from riata.engines.compiled.machine import Builds, Machine, room_for_runs
from riata.engines.compiled.native import declare, words_at
from riata.engines.compiled.programs import Program
from riata.engines.compiled.services import Services
from riata.engines.simulation import native
from riata.engines.simulation.choices import Choices
from riata.engines.simulation.native import Outcome
from riata.engines.simulation.sketch import Sketches
from riata.engines.simulation.walker import (
    Failure,
    Move,
    Totals,
    WalkFailure,
    WalkSettings,
    Words,
    action_name,
    deadlock_in,
)
from riata.semantics.evaluate import State

_HEAP_BYTES = 2 << 20
"""How much a walker's values may grow before they are recycled. More would miss the caches."""


class CompiledWalkers:
    """Compiled walkers that share one build."""

    def __init__(self, job: Job, choices: Choices, builder: Builder, limits: Limits) -> None:
        self._job, self._choices, self._limits = job, choices, limits
        self._lib = declare(declare(builder.runtime()), native.SIGNATURES)
        self._builds = Builds(builder, limits, eager=True)
        self._machines: list[Machine] = []
        self.walkers: list[CompiledWalker] = []

    def open(self, count: int, walking: WalkSettings, sketches: Sketches | None) -> None:
        job, room = self._job, room_for_runs(self._limits) // count
        for _ in range(count):
            self._machines.append(Machine(self._lib, _Services(job), 1, room))
            self._machines[-1].intern_names(formula.expr for formula in job.formulas)
        program = self._generate()
        for machine in self._machines:
            machine.lay_out(job, as_written(job), program, self._choices.arity)
            walker = CompiledWalker(job, self._choices, self._lib, machine)
            walker.open(walking, sketches)
            self.walkers.append(walker)
        self._builds.start(program, self._machines)

    def _word(self, value: Value) -> int:
        """Values that every run makes in the same order have the same words."""
        (word,) = {machine.heap.word(value) for machine in self._machines}
        return word

    def _generate(self) -> Program:
        job = self._job
        generator = Generator(job.evaluator, self._word, records=False)
        for formula in job.formulas:
            if formula.group is Group.INIT:
                generator.add_relation(formula.expr, initial=True)
            else:  # The branches stand in for the whole of Next, and no run is complete.
                unused = formula.group in (Group.NEXT, Group.TRIGGER)
                generator.add_test(Literal(formula.expr.span, TRUE) if unused else formula.expr)
        for branch in self._choices.branches:
            span, slots = branch.expr.span, range(len(branch.picks[0]))
            picked = [Var(span, Variable("a pick", job.model.slots + i, span)) for i in slots]
            generator.add_fallbacks(self._choices.ways(branch, picked))
        return generator.program()

    def close(self) -> None:
        self._builds.close()
        for walker in self.walkers:
            walker.close()
        for machine in self._machines:
            machine.close()


class _Services(Services):
    def __init__(self, job: Job) -> None:
        super().__init__(job, lambda parent: self._abandon(Halted(Stop.EXIT)))
        self.quiet = False
        """Whether this walker is repeating what another has printed or written."""
        self.status = native.Status()
        self._behaviour = 0

    def reseed(self) -> None:
        self._randoms.clear()

    def _operate(self, number: int, parent: int, level: int, operands: list[Value]) -> Value:
        if self._behaviour != self.status.behaviours:  # A guided one repeats earlier draws.
            self._behaviour = self.status.behaviours
            self.reseed()
        host = self._job.host
        if self.status.examining:
            with host.without_effects():
                return super()._operate(number, parent, level, operands)
        replaying, host.replaying = host.replaying, host.replaying or self.quiet
        try:
            return super()._operate(number, parent, level, operands)
        finally:
            host.replaying = replaying


class CompiledWalker:
    on_path: Callable[[Sequence[Move]], None] | None = None

    def __init__(self, job: Job, choices: Choices, library: CDLL, machine: Machine) -> None:
        assert isinstance(machine.services, _Services)
        self._job, self._choices, self._lib, self._machine = job, choices, library, machine
        self._services, self._heap = machine.services, machine.heap
        self._width = len(job.model.variables)
        self._names = [action_name(action) for action in self._services.program.actions]
        self._taken = array("Q", [0] * (len(self._names) + 16))  # Clear of the next cache line.
        self._status = native.Status()
        self._closing = threading.Lock()

    def open(self, walking: WalkSettings, sketches: Sketches | None) -> None:
        job, choices = self._job, self._choices
        violations = native.Violations(job.plan.obligations)
        checks = job.groups[Group.INVARIANT] + job.groups[Group.CONSTRAINT]
        choice = array("I")
        for branch, picks in choices.all:
            choice.extend(
                [branch, *map(self._heap.word, picks), *[0] * (choices.arity - len(picks))]
            )
        self._tables = {
            "choice": choice,
            "first_choice": array("I", [0, *accumulate(len(b.picks) for b in choices.branches)]),
            "temporal": violations.temporal,
            "operands": violations.operands,
            "violation": violations.roots,
            "taken": self._taken,
        }
        given = native.WalkSettings(
            seed=walking.seed,
            length=walking.length,
            guided=walking.guided,
            remembers=not any(job.evaluator.analysis[check.expr].effect for check in checks),
            heap_bytes=_HEAP_BYTES,
            choices=len(choices.all),
            arity=choices.arity,
            branches=len(choices.branches),
            temporals=violations.count,
            obligations=len(violations.roots),
            fairness=violations.fairness,
            sketches=addressof(c_char.from_buffer(sketches.cells)) if sketches else 0,
            **{name: table.buffer_info()[0] for name, table in self._tables.items()},
        )
        self._walk = self._lib.riata_walk_open(self._machine.run, given)
        if not self._walk:
            raise Halted(Stop.MEMORY)
        self._status = self._services.status = native.Status.from_address(self._walk)

    def assumption_holds(self, formula: Formula) -> bool | None:
        return self._machine.holds(formula)

    def begin(self) -> None:
        self._services.quiet = True
        self._failure(self._lib.riata_walk_begin(self._walk, False), None)
        self._services.quiet = False

    def begin_checking(self) -> Failure | None:
        self._services.reseed()
        return self._failure(self._lib.riata_walk_begin(self._walk, True), None)

    def walk(self, numbers: range) -> Failure | None:
        if not self._status.starts:
            raise RuntimeError("the initial predicate gave this worker no state")
        self._lib.riata_walk_from(self._walk, numbers.start)
        for end in range(numbers.start + 1, numbers.stop + 1) if self.on_path else [numbers.stop]:
            while (outcome := self._lib.riata_walk(self._walk, end)) == Outcome.FULL:
                self._lib.riata_walk_recycle(self._walk)
                self._heap.forget()
            if failure := self._failure(outcome, self._status.number):
                return failure
            if self.on_path:
                self.on_path(self.path())
        return None

    def _failure(self, outcome: int, number: int | None) -> Failure | None:
        if outcome != Outcome.FAILED:
            self._machine.raise_if_halted()
            return None
        status, path = self._status, self.path()
        if status.kind == native.LASSO:
            return Failure(number, path, None, status.formula, status.loop)
        flaw = WalkFailure(Kind(status.kind), status.formula)
        if flaw.kind is Kind.DEADLOCK:
            flaw = deadlock_in(self._job)
            path.append(Move(path[-1].state))
        elif flaw.formula >= len(self._job.formulas):
            tried = self._steps(status.shown + 1)[-1]
            path.append(Move(path[-1].state, tried[native.CHOICE], tried[native.DRAWS]))
        return Failure(number, path, flaw, stutters=bool(status.stutters))

    def _steps(self, count: int) -> list[list[int]]:
        size = self._status.step_bytes // 4
        words = words_at(self._status.path, count * size)[:]
        return [
            words[start : start + native.STATE + self._width]
            for start in range(0, len(words), size)
        ]

    def path(self) -> list[Move]:
        return [
            Move(
                self.state(tuple(step[native.STATE :])),
                step[native.CHOICE],
                step[native.DRAWS] if index else 0,
            )
            for index, step in enumerate(self._steps(self._status.shown))
        ]

    def starts(self, most: int) -> list[Words]:
        count, width = min(most, self._status.starts), self._width
        words = words_at(self._lib.riata_walk_starts(self._walk), count * width)[:]
        return [tuple(words[i * width : (i + 1) * width]) for i in range(count)]

    def moves(self, state: Words, level: int, draws: int, choices: range) -> list[Move]:
        if len(choices) > 1 and self._job.draws:  # Each choice draws afresh.
            return [m for c in choices for m in self.moves(state, level, draws, range(c, c + 1))]
        self._services.reseed()
        given = (c_uint32 * self._width)(*state)
        if self._lib.riata_walk_expand(
            self._walk, given, level, draws, choices.start, choices.stop
        ):
            self._machine.raise_if_halted()
        moves = []
        for step in self._steps(self._status.shown)[1:]:
            verdict, flaw = step[native.VERDICT], None
            if verdict >= native.BROKEN:
                formula, kind = divmod(verdict - native.BROKEN, 2)
                flaw = WalkFailure(Kind(kind), formula)
            inside = verdict != native.OUTSIDE
            moves.append(
                Move(tuple(step[native.STATE :]), step[native.CHOICE], draws, inside, flaw)
            )
        return moves

    def words(self, state: State) -> Words:
        return tuple(map(self._heap.word, state))

    def state(self, words: Words) -> State:
        return tuple(map(self._heap.value, words[: self._width]))

    def totals(self) -> Totals:
        actions = Counter[str]()
        for name, count in zip(self._names, self._taken, strict=False):
            actions[name] += count
        with self._closing:
            it = native.Status.from_buffer_copy(self._status)
        figures = it.behaviours, it.generated, it.retries, it.ended, it.lengths, it.squares
        return Totals(*figures, +actions, it.fair)

    def stop(self) -> None:
        self._machine.stop()

    def close(self) -> None:
        with self._closing:
            self._status = self._services.status = native.Status.from_buffer_copy(self._status)
            self._lib.riata_walk_close(self._walk)
