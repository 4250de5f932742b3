"""A model that is built and laid out on one run of the runtime, ready to explore states."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import CDLL, c_uint64, string_at
from dataclasses import replace

from riata.core.ir import Definition, Expr
from riata.engines.common.job import Formula, Job
from riata.engines.common.limits import Limits
from riata.engines.common.search import Finding, Findings
from riata.engines.compiled import native
from riata.engines.compiled.build import Builder
from riata.engines.compiled.lowering import lower
from riata.engines.compiled.machine import Builds, Machine
from riata.engines.compiled.programs import program_of
from riata.engines.compiled.services import Services
from riata.semantics.evaluate import Cancelled

_LEAST_WIDTH = 1 << 15
_USED_BY_SLICES = 7 / 8
"""The rest of a run's memory is for what the workers have in hand when a slice ends."""


class Explorer:
    def __init__(self, job: Job, builder: Builder, limits: Limits, room: int) -> None:
        self.job, self.lib = job, native.declare(builder.runtime())
        self.services = Services(job, self._end_after)
        self._builds = Builds(builder, limits)
        self._addition: Builder | None = None
        self._is_stopped = self.is_exploring = False
        self.machine = Machine(self.lib, self.services, job.host.workers, room)
        try:
            self.level = self.services.level = self.lib.riata_level(self.machine.run).contents
            self.level.most_memory = int(self.lib.riata_memory(self.machine.run) * _USED_BY_SLICES)
            self.machine.intern_names(formula.expr for formula in job.formulas)
            lowered = lower(job)
            self.program = program_of(job, lowered, self.machine.heap)
            if job.options.dump:
                from riata.engines.compiled.dumping import dump

                dump(job, lowered, self.program.source, job.options.dump)
            self.machine.lay_out(job, lowered, self.program)
            self._builds.start(self.program, [self.machine])
        except BaseException:
            self.close()
            raise

    def _end_after(self, parent: int) -> None:
        self.lib.riata_end_after(self.machine.run, parent - self.level.base)

    def build_addition(self, source: str) -> CDLL:
        """A library with more C, which works on the same run."""
        self._addition = Builder(source)
        if self._is_stopped:
            raise Cancelled
        return self._addition.runtime()

    def explore(self, function: Callable[..., object], *arguments: int) -> bool:
        """Call a function of the runtime that explores states. Whether it has not halted."""
        self.is_exploring = True
        function(self.machine.run, *arguments)
        self.is_exploring = False
        self._settle_findings()
        return not self.machine.counts().halt

    def has_outgrown_table(self, width: int) -> bool:
        """Narrow levels are slow to archive, so they are held for as long as there is memory."""
        if width < _LEAST_WIDTH and self.lib.riata_is_full(self.machine.run):
            self.level.most_held = native.NO_KEY
        return bool(self.lib.riata_is_full(self.machine.run))

    def number_states(self) -> bool:
        """Those that `Init` has given so far. Whether the run has not halted."""
        is_done = self.lib.riata_number_states(self.machine.run)
        self._settle_findings()
        return bool(is_done)

    def _settle_findings(self) -> None:
        """A state is checked by the first worker to reach it, not always by the first way."""
        ids, base = self.services.ids, self.level.base

        def settled(finding: Finding) -> Finding:
            if not (id := ids.get(finding.key)):
                return finding
            met_at = finding.key[0] - base << 32 | finding.key[1]
            key = self.lib.riata_first_key(self.machine.run, id, met_at) + (base << 32)
            return replace(finding, key=divmod(key, 1 << 32))

        if ids:
            self.services.findings.revise(settled)
            ids.clear()

    def forget_findings(self) -> None:
        """So that it can go on exploring."""
        self.services.findings = Findings(self.job.options.max_errors)
        self.lib.riata_go_on(self.machine.run)

    def surveys(self) -> list[native.Survey]:
        return [self.machine.survey(worker) for worker in range(self.machine.workers)]

    def tallies(self) -> dict[Definition | None, tuple[int, int]]:
        """One worker may take back what another has counted, so a sum wraps around."""
        actions = self.program.actions
        tables = [(c_uint64 * 2 * len(actions)).from_address(it.tallies) for it in self.surveys()]
        return {
            action: (sum(row[0] for row in rows), sum(row[1] for row in rows) & native.NO_KEY)
            for action, *rows in zip(actions, *tables, strict=True)
        }

    def taken(self) -> set[Expr]:
        branches = self.program.branches
        flags = [native.words_at(survey.taken, len(branches)) for survey in self.surveys()]
        return {branch for branch, *taken in zip(branches, *flags, strict=True) if any(taken)}

    def triggered(self, formula: Formula) -> bool:
        address = self.machine.survey().triggered + self.machine.number_of(formula)
        return string_at(address, 1) != b"\0"

    def stop(self) -> None:
        self._is_stopped = True
        self.machine.stop()
        if self._addition:
            self._addition.cancel()

    def close(self) -> None:
        self._builds.close()
        self.level = self.services.level = native.Level()
        self.machine.close()
