"""One run of the C runtime, and the builds of the model that it runs.

A quick, unoptimised build starts the work. If that lasts, an optimised one is built beside it
and takes over between two formulas.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from ctypes import CDLL, c_bool, c_uint64
from itertools import accumulate

from riata.core.diagnostics import RiataError
from riata.core.ir import Expr, Literal, Record, reachable
from riata.core.results import Stop
from riata.core.stack import STACK_BYTES
from riata.core.values import Function, ModelValue, Undefined, Value, sort_key
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.search import Halted
from riata.engines.compiled import native
from riata.engines.compiled.build import Builder
from riata.engines.compiled.heap import Heap
from riata.engines.compiled.lowering import Lowered
from riata.engines.compiled.programs import Program
from riata.engines.compiled.services import Services
from riata.engines.compiled.unpacking import unpacked
from riata.semantics.evaluate import Cancelled, State

_OPTIMISE_AFTER = 0.05  # seconds
_TO_OPTIMISE = 12e-6
"""Seconds that the optimised build takes for each character of C."""
_WORTH_RELEASING = 48 << 20
_LEAST_MEMORY = 4 << 20
_COMPILER_MEMORY = 128 << 20


def room_for_runs(limits: Limits) -> int:
    """The bytes that are left once the compiler has its share."""
    room = limits.room()
    return room - min(_COMPILER_MEMORY, room // 4)


class Machine:
    """Only `counts` and `stop` may be called while C is running."""

    def __init__(self, library: CDLL, services: Services, workers: int, room: int) -> None:
        self._lib, self.services, self.workers = library, services, workers
        self._open_lock = threading.RLock()
        self._counts = native.Counts()
        self.run = None
        while room > _LEAST_MEMORY and not self.run:  # `ulimit -v` may refuse the address space.
            self.run = library.riata_open(services.callbacks, workers, room, STACK_BYTES)
            room //= 2
        if not self.run:
            raise Halted(Stop.MEMORY)
        survey = self.survey()
        services.worker, services.stop, services.state = survey.worker, self.stop, self.state
        self.heap = services.heap = Heap(survey.heap, self._make)

    def intern_names(self, exprs: Iterable[Expr]) -> None:
        """Names that are made first, and in order, can be compared by their words."""
        for name in sorted(_names_in(exprs), key=sort_key):
            self.heap.word(name)
        self._lib.riata_names_sorted(self.run)

    def lay_out(self, job: Job, lowered: Lowered, program: Program, arguments: int = 0) -> None:
        """`arguments` is how many more slots a state needs."""
        self.services.program, symmetry = program, job.symmetry
        pieces, variables = lowered.pieces, job.model.variables
        # It is kept, since the runtime points into its arrays.
        layout = self._layout = native.Layout(
            has_effects=job.stepwise or any(job.evaluator.analysis[p.expr].effect for p in pieces),
            unreleased=_WORTH_RELEASING,
            has_view=bool(job.model.view),
            keep_ordinals=job.options.max_errors > 1,
            after=(c_uint64 * len(pieces))(*[native.mask_of(piece.after) for piece in pieces]),
            columns=(c_bool * len(variables))(*[each in lowered.columns for each in variables]),
            growing=(c_bool * len(variables))(*[each in lowered.growing for each in variables]),
            variables=len(job.model.variables),
            slots=job.model.slots + arguments,
            constants=program.constants,
            sites=len(program.sites),
            actions=len(program.actions),
            branches=len(program.branches),
            check_deadlock=job.model.check_deadlock,
            keep_graph=bool(job.plan.obligations),
            stepwise=job.stepwise,
            orbits=self.heap.word(symmetry.orbits) if symmetry else 0,
            permutations=self.heap.word(symmetry.listed) if symmetry and symmetry.listed else 0,
        )
        sizes = Counter(piece.formula.group for piece in pieces)
        layout.first[:] = [0, *accumulate(sizes[group] for group in Group)]
        self.services.formulas = [piece.formula for piece in pieces]
        if not self._lib.riata_lay_out(self.run, layout):
            raise Halted(Stop.MEMORY)

    def use(self, formulas: int) -> None:
        self._lib.riata_use(self.run, formulas)

    def survey(self, worker: int = 0) -> native.Survey:
        survey = native.Survey()
        self._lib.riata_survey(self.run, worker, survey)
        return survey

    def state(self, packed: int) -> State:
        assert self.run
        return unpacked(self._lib, self.run, self.heap, packed, self._layout.variables)

    def number_of(self, formula: Formula) -> int:
        """That of its first piece."""
        return self.services.formulas.index(formula)

    def _make(self, tag: int, shape: int, size: int, items: bytes) -> int:
        word: int = self._lib.riata_make(self.services.worker, tag, shape, size, items)
        if not word:
            self.raise_if_halted()
            raise Undefined("too-large", "this value is too large to keep")
        return word

    def raise_if_halted(self) -> None:
        if self.services.crash:
            raise self.services.crash
        if halt := self.counts().halt:
            raise Halted(native.HALTS[halt]) if halt in native.HALTS else Cancelled

    def holds(self, formula: Formula) -> bool | None:
        """Of a formula that needs no state. `None` if it has no value."""
        word = self._lib.riata_evaluate(self.run, self.number_of(formula))
        self.raise_if_halted()
        return bool(self.heap.value(word)) if word else None

    def counts(self) -> native.Counts:
        with self._open_lock:
            if self.run:
                self._counts = native.Counts()
                self._lib.riata_count(self.run, self._counts)
            return self._counts

    def stop(self) -> None:
        with self._open_lock:
            if self.run:
                self._lib.riata_stop(self.run)

    def close(self) -> None:
        with self._open_lock:
            self.counts()
            self._lib.riata_close(self.run)
            self.run = None


class Builds:
    """Keeps machines supplied with the best build so far. Close it before them."""

    def __init__(self, builder: Builder, limits: Limits, eager: bool = False) -> None:
        """`eager` is for code that runs at every step, and not only when a look-up misses."""
        self._builder, self._eager = builder, eager
        self._may_optimise = limits.room() > 2 * _COMPILER_MEMORY
        self._closing = threading.Event()
        self._optimiser: threading.Thread | None = None

    def start(self, program: Program, machines: Sequence[Machine]) -> None:
        def use(optimised: bool) -> None:
            formulas = native.formulas_of(self._builder.model(program.source, optimised))
            for machine in machines:
                machine.use(formulas)

        optimised = self._builder.is_optimised(program.source)
        use(optimised)
        if self._may_optimise and not optimised:
            wait = _OPTIMISE_AFTER
            if not self._eager:
                # Most searches end before the compiler would, and it slows them on any core.
                wait += _TO_OPTIMISE * len(program.source)
            self._optimiser = threading.Thread(target=self._optimise, args=(use, wait), daemon=True)
            self._optimiser.start()

    def _optimise(self, use: Callable[[bool], None], wait: float) -> None:
        if not self._closing.wait(wait):
            with suppress(Cancelled, RiataError):  # The quick build gives the same result.
                use(True)

    def close(self) -> None:
        self._closing.set()
        self._builder.cancel()
        if self._optimiser:
            self._optimiser.join()


def _names_in(exprs: Iterable[Expr]) -> set[Value]:
    """The strings and model values that are written in the model."""
    pending: list[Value] = []
    for expr in reachable(*exprs):
        if isinstance(expr, Literal):
            pending.append(expr.value)
        elif isinstance(expr, Record):
            pending += expr.names
    names: set[Value] = set()
    while pending:
        value = pending.pop()
        if isinstance(value, str | ModelValue):
            names.add(value)
        elif isinstance(value, tuple | frozenset | Function):
            pending += value
    return names
