"""One walker in another process, and what passes between it and the process that leads the run."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

from riata.diagnostics import Diagnostic, RiataError, Stage
from riata.engines.job import Job
from riata.engines.limits import Limits
from riata.engines.options import Options
from riata.engines.search import Halted
from riata.engines.simulation.site import Site
from riata.engines.simulation.walker import Failure, Totals
from riata.ir import Operator
from riata.library import OPERATORS
from riata.results import Stop
from riata.stack import DeepCall

VERSION = metadata.version("riata")


@dataclass(frozen=True)
class Report:
    """Figures are totals since the outpost began."""

    outcome: Failure | Diagnostic | Stop | None
    totals: Totals
    cells: bytes
    """Its sketches."""
    printed: list[str]
    warnings: list[Diagnostic]


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """A built-in operator is known by its identity."""
        is_built_in = isinstance(obj, Operator) and OPERATORS.get(obj.name) is obj
        return (_built_in, (obj.name,)) if is_built_in else NotImplemented


def _built_in(name: str) -> Operator:
    return OPERATORS[name]


def orders_from(site: Site) -> bytes:
    """All that an outpost needs. The model goes as it is, so that no node needs its files."""
    job, file = site.job, io.BytesIO()
    options = replace(job.options, on_progress=None, on_print=Options.on_print)
    course = site.course, site.sketches is not None, site.max_run
    _Pickler(file).dump((job.model, options, course, job.host.registers))
    return file.getvalue()


class Outpost:
    """Its methods give a pickled `Report`, since values can be too deep for a small stack."""

    _site: Site | None = None

    def __init__(self) -> None:
        self._printed: list[str] = []

    def begin(self, version: str, orders: bytes) -> bytes:
        return self._reported(lambda: self._open(version, orders))

    def walk(self, numbers: range) -> bytes:
        assert self._site
        walker = self._site.walkers[0]
        return self._reported(lambda: walker.walk(numbers))

    def _open(self, version: str, orders: bytes) -> None:
        if version != VERSION:
            message = f"a node of the cluster has Riata {VERSION}, and not {version}"
            raise RiataError(Diagnostic("cluster", message, stage=Stage.INTERNAL))
        model, options, (course, coverage, max_run), registers = pickle.loads(orders)
        job = Job(model, options, self._printed.append)
        job.host.registers = registers
        site = self._site = Site(job, course, Limits(options), coverage, max_run)
        site.open(alone=True)
        with site.replay.quietly():
            site.walkers[0].begin()

    def _reported(self, work: Callable[[], Failure | None]) -> bytes:
        def report() -> bytes:
            outcome: Failure | Diagnostic | Stop | None
            try:
                outcome = work()
            except RiataError as error:
                outcome = error.diagnostic
            except Halted as halted:
                outcome = halted.reason
            return pickle.dumps(self._report(outcome))

        return DeepCall(report).result()

    def _report(self, outcome: Failure | Diagnostic | Stop | None) -> Report:
        site, printed = self._site, self._printed.copy()
        self._printed.clear()
        if site is None:
            return Report(outcome, Totals(), b"", printed, [])
        cells = bytes(site.sketches.cells) if site.sketches else b""
        return Report(
            outcome, site.statistics.totals(), cells, printed, site.job.evaluator.warnings
        )
