"""The search that the C runtime carries out."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from ctypes import c_uint32, c_uint64, string_at
from dataclasses import replace
from typing import TYPE_CHECKING

from riata.core.ir import Definition, Expr
from riata.core.results import Stop
from riata.core.values import Value
from riata.engines.common.branches import branches_of
from riata.engines.common.job import Formula, Group, Job
from riata.engines.common.limits import Limits
from riata.engines.common.search import Counts, Finding, Halted, Key, Kind
from riata.engines.compiled import native
from riata.engines.compiled.build import Builder
from riata.engines.compiled.codegen.generator import Generator, Program
from riata.engines.compiled.lowering import Lowered, lower
from riata.engines.compiled.machine import Builds, Machine, room_for_runs
from riata.engines.compiled.services import Services
from riata.semantics.evaluate import State

if TYPE_CHECKING:
    from riata.engines.liveness.graph import Graph, Poll


class CompiledSearch:
    name = "compiled"

    def __init__(self, job: Job, builder: Builder, limits: Limits) -> None:
        self._job, self._lib = job, native.declare(builder.runtime())
        self._services = Services(job, self._end_after)
        self._builds = Builds(builder, limits)
        self._machine = Machine(self._lib, self._services, job.host.workers, room_for_runs(limits))
        self._survey = self._machine.survey
        try:
            self._machine.intern_names(formula.expr for formula in job.formulas)
            lowered = lower(job)
            self._program = generated(job, lowered, self._machine.heap.word)
            if job.options.dump:
                from riata.engines.compiled.dumping import dump

                dump(job, lowered, self._program.source, job.options.dump)
            self._machine.lay_out(job, lowered, self._program)
            self._builds.start(self._program, [self._machine])
        except BaseException:
            self.close()
            raise

    def _end_after(self, parent: int) -> None:
        self._lib.riata_end_after(self._machine.run, parent)

    def assumption_holds(self, formula: Formula) -> bool | None:
        return self._machine.holds(formula)

    def advance(self, depth: int, pause_at: int) -> list[Finding] | None:
        self._lib.riata_search(self._machine.run, min(depth, native.NO_KEY), pause_at)
        return self._enough()

    def examine_front(self) -> list[Finding] | None:
        self._lib.riata_examine(self._machine.run, True)
        self._lib.riata_search(self._machine.run, 0, 0)
        self._lib.riata_examine(self._machine.run, False)
        return self._enough()

    def merges(self) -> dict[int, range]:
        survey = self._survey()
        merges = (native.Merge * survey.merge_count).from_address(survey.merges)
        return {merge.level: range(merge.first, merge.end) for merge in merges}

    def go_on_unmerged(self, numbers: Sequence[int], level: int) -> None:
        front = (c_uint32 * len(numbers))(*numbers)
        self._lib.riata_go_on_unmerged(self._machine.run, front, len(numbers), level)
        self._machine.raise_if_halted()

    def counters(self) -> tuple[int, int]:
        survey, counts = self._survey(), self.counts()
        return counts.distinct - survey.dequeued, counts.depth + (counts.distinct > survey.numbered)

    def _enough(self) -> list[Finding] | None:
        self._machine.raise_if_halted()
        found = self.findings()
        enough = len(found) == self._job.options.max_errors
        if enough or any(finding.kind is Kind.FAULT for finding in found):
            return found
        if self._job.host.exit_requested:
            raise Halted(Stop.EXIT)
        return None

    def findings(self) -> list[Finding]:
        def settled(finding: Finding) -> Finding:
            """A state is checked by the first worker to reach it, not always by the first way."""
            id = self._services.ids.get(finding.key)
            return replace(finding, key=self._key_of_id(id, finding.key)) if id else finding

        return self._services.findings.first(settled)

    def counts(self) -> Counts:
        it = self._machine.counts()
        return Counts(it.distinct, it.generated, it.explored, it.depth)

    def _key(self, number: int) -> Key:
        return divmod(int(self._lib.riata_key(self._machine.run, number)), 1 << 32)

    def _key_of_id(self, id: int, met_at: Key) -> Key:
        key = self._lib.riata_first_key(self._machine.run, id, met_at[0] << 32 | met_at[1])
        return divmod(int(key), 1 << 32)

    def distinct_up_to(self, key: Key) -> int:
        return bisect_right(range(self._survey().numbered), key, key=self._key)

    def state(self, number: int) -> State:
        return self._machine.state(self._lib.riata_state(self._machine.run, number))

    def parent(self, number: int) -> int:
        return self._key(number)[0]

    def position(self) -> tuple[int, State | None]:
        return self._services.position()

    def _surveys(self) -> list[native.Survey]:
        return [self._survey(worker) for worker in range(self._job.host.workers)]

    def graph(self, poll: Poll) -> Graph:
        from riata.engines.compiled.graph import read_graph

        initial = self.distinct_up_to((1, 0))
        return read_graph(self._lib, self._surveys(), self._job.plan, initial, poll)

    def initial_count(self) -> int:
        return int(self._machine.counts().initial)

    def tallies(self) -> dict[Definition | None, tuple[int, int]]:
        actions = self._program.actions
        tables = [(c_uint64 * 2 * len(actions)).from_address(s.tallies) for s in self._surveys()]
        return {
            action: (sum(row[0] for row in rows), sum(row[1] for row in rows))
            for action, *rows in zip(actions, *tables, strict=True)
        }

    def taken(self) -> Collection[Expr]:
        branches = self._program.branches
        flags = [native.words_at(survey.taken, len(branches)) for survey in self._surveys()]
        return {branch for branch, *taken in zip(branches, *flags, strict=True) if any(taken)}

    def triggered(self, formula: Formula) -> bool:
        return string_at(self._survey().triggered + self._machine.number_of(formula), 1) != b"\0"

    def stop(self) -> None:
        self._machine.stop()

    def close(self) -> None:
        self._builds.close()
        self._machine.close()


def generated(job: Job, lowered: Lowered, word: Callable[[Value], int]) -> Program:
    generator = Generator(job.evaluator, word)
    if job.model.next:
        generator.note_branches(branches_of(job.evaluator.action_tree))
    for formula, expr, _ in lowered.pieces:
        if formula.group in (Group.INIT, Group.NEXT):
            generator.add_relation(expr, initial=formula.group is Group.INIT)
        elif formula.group is Group.VIEW:
            generator.add_value(expr)
        else:
            generator.add_test(expr)
    return generator.program()
