"""Run a model as TLC would, and say what TLC would say on the way."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from riata import __version__
from riata.api import arguments
from riata.api.answers import answer
from riata.api.models import loader
from riata.cli.outcome import unexpected
from riata.cli.tlc.console import Console
from riata.cli.tlc.flags import Flags, module_file
from riata.core.atomic import write_atomically
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.ir import Model
from riata.core.results import Progress, Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.core.text import count as counted
from riata.core.trace import Trace
from riata.engines.common.job import cores
from riata.engines.common.options import Options
from riata.engines.simulation.settings import MAX_NUMBER, Settings
from riata.formats.dot import encode_graph
from riata.views.tlc import verdicts
from riata.views.tlc.messages import FAILURE, Code, Message, Severity, error, now, worded
from riata.views.tlc.parsing import is_of_sany, sany_text
from riata.views.tlc.traces import TraceWriter, state_list

_FIRST_PROGRESS = 3.0
_MOST_VIOLATIONS = 10_000
"""`-continue` ends the search after this many."""


class Run:
    def __init__(self, flags: Flags) -> None:
        self._flags, self._say = flags, Console(flags.tool).say
        self._started = time.monotonic()
        self._seed = random.getrandbits(48) if flags.seed is None else flags.seed
        self._workers = flags.workers or cores()
        self._model: Model | None = None
        self._writer: TraceWriter | None = None
        self._due, self._told_initial, self._activity = _FIRST_PROGRESS, False, ""
        self._unwritten: list[str] = []

    def carry_out(self) -> int:
        self._say(Message(Code.VERSION, f"TLC2 Version {__version__} (Riata)"))
        mode = (
            "Random Simulation" if self._flags.simulates else "breadth-first search Model-Checking"
        )
        self._say(
            Message(
                Code.MODE_SIMULATION if self._flags.simulates else Code.MODE_SEARCH,
                f"Running {mode} with seed {self._seed} with {counted(self._workers, 'worker')} "
                f"on {counted(cores(), 'core')} [pid: {os.getpid()}] (Riata {__version__}).",
            )
        )
        try:
            result = answer(self._work)
            DeepCall(lambda: self._report(result)).result()
        except OSError:
            raise
        except Exception as fault:
            result = Result(Verdict.ERROR, error=unexpected(fault))
            self._report(result)
        return verdicts.exit_code(result) or (FAILURE if self._unwritten else 0)

    def _work(self) -> Result:
        model = self._model = self._load()
        self._writer = DeepCall(lambda: TraceWriter(model, self._flags.differences)).result()
        flags = self._flags
        with ExitStack() as files:
            options = Options(
                workers=self._workers,
                memory=flags.memory,
                scratch=flags.scratch,
                timeout=flags.timeout,
                max_errors=_MOST_VIOLATIONS if flags.goes_on else 1,
                allow_exec=flags.allow_exec,
                seed=self._seed,
                on_progress=self._progress,
                on_print=self._printer(files),
            )
            self._say(Message(Code.COMPUTING_INITIAL, "Computing initial states..."))
            return (self._simulate if flags.simulates else self._search)(model, options)

    def _load(self) -> Model:
        flags, files = self._flags, [str(self._flags.spec)]
        self._say(Message(Code.SANY_START, "Starting SANY...", plain=""))
        fault, warnings = None, []
        try:
            spec, config = _files(flags)
            files = [str(spec)]
            added = {"INVARIANT": flags.invariants, "POSTCONDITION": flags.postconditions}
            model = loader(
                spec, config=config, lib=flags.lib, check_deadlock=flags.check_deadlock, added=added
            )().writing_in(map(Path, flags.allow_write))
            files += [source.path for source in model.sources]
            warnings = list(filter(is_of_sany, model.warnings)) if flags.warns else []
            return replace(model, warnings=tuple(w for w in model.warnings if not is_of_sany(w)))
        except RiataError as failure:
            fault = failure.diagnostic if is_of_sany(failure.diagnostic) else None
            raise
        finally:
            self._say(
                Message(None, sany_text(files, fault, warnings)),
                Message(Code.SANY_END, "SANY finished.", plain=""),
                Message(Code.STARTING, f"Starting... ({now()})"),
            )

    def _printer(self, files: ExitStack) -> Callable[[str], None]:
        if self._flags.user_file is None:
            return lambda line: self._say(Message(None, line))
        file = files.enter_context(self._flags.user_file.open("w", 1, encoding="utf-8"))
        return partial(print, file=file)

    def _search(self, model: Model, options: Options) -> Result:
        from riata.engines.explicit.run import run

        if self._flags.counts_repeats:
            from riata.semantics.repeats import reads_repeats, with_repeats

            if not reads_repeats(model):  # Or `run` sees to it.
                model = DeepCall(partial(with_repeats, model)).result()
        result = run(model, options)
        if self._flags.dump:
            from riata.api.graphing import with_graph

            style = self._flags.dump_style
            labels, colours = "actionlabels" in style, "colorize" in style
            dot = partial(encode_graph, labels=labels, colours=colours, centred=True)
            result = with_graph(
                model, options, result, self._flags.dump, dot if style else state_list
            )
            self._unwritten += [w.message for w in result.warnings if w.code == "graph-unwritten"]
        return result

    def _simulate(self, model: Model, options: Options) -> Result:
        from riata.engines.simulation.run import simulate

        flags, numbers = self._flags, count()
        runs = flags.runs and min(flags.runs * self._workers, MAX_NUMBER)

        def save(trace: Trace) -> None:
            assert self._writer and flags.runs
            worker, number = divmod(next(numbers), flags.runs)
            path = Path(f"{flags.behaviour_prefix}_{worker}_{number}")
            if not self._write(path, self._writer.module(path.name, trace)):
                raise RiataError(Diagnostic("unsaved", self._unwritten.pop(), stage=Stage.INTERNAL))

        settings = Settings(flags.aril, runs, on_behaviour=save if flags.behaviour_prefix else None)
        return simulate(model, replace(options, length=flags.depth), settings)

    def _progress(self, at: Progress) -> None:
        self._tell_initial(at.initial)
        if at.activity == "liveness" != self._activity:
            extent = "current" if at.queued else "complete"
            text = f"Checking temporal properties for the {extent} state space "
            text += f"with {at.distinct} total distinct states at ({now()})"
            self._say(Message(Code.CHECKING_TEMPORAL, text))
        self._activity = at.activity
        if at.seconds >= self._due and at.activity in ("searching", "simulating"):
            self._due = at.seconds + self._flags.progress_seconds
            if at.behaviours:
                self._say(verdicts.simulation_message(at.behaviours, at.generated))
            else:
                figures = at.depth, at.generated, at.distinct, at.queued, at.seconds
                self._say(verdicts.progress_message(*figures))

    def _tell_initial(self, states: int | None) -> None:
        if states and not self._told_initial:
            self._told_initial = True
            self._say(verdicts.initial_message(states))

    def _report(self, result: Result) -> None:
        flags, writer = self._flags, self._writer
        self._tell_initial(result.coverage.initial if result.coverage else None)
        self._warn(worded(each) for each in result.warnings if each.code != "graph-unwritten")
        self._say(*verdicts.verdict_messages(result, writer))
        if result.trace and writer and flags.json_trace:
            if self._write(flags.json_trace, writer.json(result.trace)):
                self._say(Message(None, f'"CounterExample written: {flags.json_trace}"'))
        elif result.trace and flags.binary_trace:
            self._say(Message(None, "-dumpTrace tlc writes no file, since only TLC could read it."))
        self._say(*(error(Code.GENERAL, problem) for problem in self._unwritten))
        if flags.coverage and self._model and writer and result.generated:
            self._say(*verdicts.coverage_messages(result, self._model, writer))
        self._say(*verdicts.total_messages(result, flags.aril))
        # The editors take a run without this message to have been stopped by the user.
        if not (result.stopped is Stop.INTERRUPTED and result.verdict is Verdict.UNKNOWN):
            self._say(verdicts.finished_message(time.monotonic() - self._started))

    def _warn(self, texts: Iterable[str]) -> None:
        if self._flags.warns and Code.GENERAL not in self._flags.suppressed:
            self._say(*(Message(Code.GENERAL, text, Severity.WARNING) for text in texts))

    def _write(self, path: Path, text: str) -> bool:
        try:
            write_atomically(path, text)
        except OSError as failure:
            self._unwritten.append(f"cannot write {path}: {failure.strerror}")
            return False
        return True


def _files(flags: Flags) -> tuple[Path, Path | None]:
    """TLC adds the extensions, and looks for the cfg beside the spec too."""
    assert flags.spec
    if flags.spec.endswith(".launch"):
        return arguments.model_files(flags.spec, None)
    spec = module_file(flags.spec)
    if flags.config is None:
        return spec, None
    is_complete = flags.config.endswith((".cfg", ".tla", ".launch"))
    config = Path(flags.config if is_complete else f"{flags.config}.cfg")
    beside = spec.parent / config
    return spec, beside if not os.path.exists(config) and os.path.exists(beside) else config
