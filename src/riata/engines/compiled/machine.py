"""One run of the C runtime, and the builds of the model that it runs.

A quick, unoptimised build starts the work. If that lasts, an optimised one is built beside it
and takes over between two formulas.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from ctypes import CDLL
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
from riata.engines.compiled.codegen.generator import Program
from riata.engines.compiled.heap import Heap, Tag
from riata.engines.compiled.services import Services
from riata.semantics.evaluate import Cancelled

_OPTIMISE_AFTER = 0.05  # seconds
_LEAST_MEMORY = 4 << 20
_COMPILER_MEMORY = 128 << 20


def room_for_runs(limits: Limits) -> int:
    """The bytes that are left once the compiler has its share."""
    room = limits.room()
    return room - min(_COMPILER_MEMORY, room // 4)


class Machine:
    """Only `counts` and `stop` may be called while C is running."""

    def __init__(self, library: CDLL, services: Services, workers: int, room: int) -> None:
        self._lib, self.services = library, services
        self._open_lock = threading.RLock()
        self._counts = native.Counts()
        self.run = None
        while room > _LEAST_MEMORY and not self.run:  # `ulimit -v` may refuse the address space.
            self.run = library.riata_open(services.callbacks, workers, room, STACK_BYTES)
            room //= 2
        if not self.run:
            raise Halted(Stop.MEMORY)
        survey = self.survey()
        services.worker, services.stop = survey.worker, self.stop
        self.heap = services.heap = Heap(survey.heap, self._make)

    def intern_names(self, exprs: Iterable[Expr]) -> None:
        """Names that are made first, and in order, can be compared by their words."""
        for name in sorted(_names_in(exprs), key=sort_key):
            self.heap.word(name)
        self._lib.riata_names_sorted(self.run)

    def lay_out(self, job: Job, program: Program, arguments: int = 0) -> None:
        """`arguments` is how many more slots a state needs."""
        self.services.program, symmetry = program, job.symmetry
        layout = native.Layout(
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
        layout.first[:] = [0, *accumulate(len(job.groups[group]) for group in Group)]
        if not self._lib.riata_lay_out(self.run, layout):
            raise Halted(Stop.MEMORY)

    def use(self, formulas: int) -> None:
        self._lib.riata_use(self.run, formulas)

    def survey(self, worker: int = 0) -> native.Survey:
        survey = native.Survey()
        self._lib.riata_survey(self.run, worker, survey)
        return survey

    def _make(self, tag: Tag, shape: int, size: int, items: bytes) -> int:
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
        word = self._lib.riata_evaluate(self.run, formula.number)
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

    def __init__(self, builder: Builder, limits: Limits) -> None:
        self._builder = builder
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
            self._optimiser = threading.Thread(target=self._optimise, args=(use,), daemon=True)
            self._optimiser.start()

    def _optimise(self, use: Callable[[bool], None]) -> None:
        if not self._closing.wait(_OPTIMISE_AFTER):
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
