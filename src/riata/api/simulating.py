"""Simulate a model."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from riata.api import arguments
from riata.api.answers import answer, explained
from riata.api.models import loader
from riata.api.questions import reached
from riata.core.diagnostics import Diagnostic
from riata.core.results import Progress, Result, Simulation, Verdict
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.simulation.settings import (
    DEFAULT_RUNS,
    MAX_LENGTH,
    MAX_NUMBER,
    Settings,
    clash_among,
)

if TYPE_CHECKING:
    from riata.core.ir import Model
    from riata.core.samples import Sample
    from riata.core.trace import Trace

_LENGTH = 100
_SYMBOLIC_LENGTH, _SYMBOLIC_RUNS = 10, 100


def simulate(
    spec: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    init: str | None = None,
    next: str | None = None,
    cinit: str | None = None,
    invariants: Iterable[str] | None = None,
    properties: Iterable[str] | None = None,
    check_deadlock: bool | None = None,
    constants: Mapping[str, str | int] | None = None,
    reach: str | None = None,
    engine: str = "auto",
    workers: int | None = None,
    length: int | None = None,
    max_run: int | None = None,
    start: int = 0,
    memory: int | None = None,
    timeout: float | None = None,
    allow_exec: bool = False,
    allow_write: Iterable[str | os.PathLike[str]] = (),
    seed: int | None = None,
    guided: bool = False,
    shrink: bool = True,
    coverage: bool = True,
    stats: str | os.PathLike[str] | None = None,
    ray: str | None = None,
    on_behaviour: Callable[[Trace], None] | None = None,
    on_sample: Callable[[Sample], None] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_print: Callable[[str], None] | None = None,
) -> Result:
    """Check random behaviours of a model. Arguments that are not listed are those of `check`.

    Args:
        length: The most steps in one behaviour; by default 100, or 10 on the symbolic engine.
        max_run: How many behaviours to take; by default 100,000, or 100 on the symbolic engine,
            or no limit with `timeout`.
        start: The number of the first behaviour.
        seed: With its number, this decides a behaviour. By default a fresh one is drawn.
        guided: Favour rare actions, and go on from states that showed rare values.
        shrink: Shorten a failing behaviour before it is explained.
        coverage: Estimate distinct states and values, and take samples.
        stats: A file to which each sample is appended as a line of JSON.
        ray: The address of a Ray cluster on which to take the behaviours.
        on_behaviour: Takes each behaviour that passes, in order, on another thread.
        on_sample: Takes the statistics at least once a second, on the calling thread.

    Returns:
        The result, with `Result.simulation`. A limit or Ctrl-C gives `Verdict.UNKNOWN`, but
        `timeout` is no limit without `max_run`: it says how long to simulate.

    Raises:
        ValueError: If an argument is not as described here.
    """
    load = loader(
        spec,
        config=config,
        lib=lib,
        init=init,
        next=next,
        invariants=invariants,
        properties=properties,
        check_deadlock=check_deadlock,
        constants=constants,
        reach=reach,
        allow_write=allow_write,
        symbolic=engine == "symbolic",
        cinit=cinit,
    )
    options = Options(
        engine=engine,
        workers=workers,
        length=length,
        memory=memory,
        timeout=timeout,
        allow_exec=allow_exec,
        seed=random.Random().getrandbits(48) if seed is None else seed,
        on_progress=on_progress,
    )
    if on_print is not None:
        options = replace(options, on_print=on_print)
    settings = Settings(start, max_run, guided, shrink, coverage, ray, on_behaviour, on_sample)
    file = None if stats is None else arguments.path("stats", stats)
    arguments.validate(options)
    _validate(options, settings)
    given = {**vars(settings), "stats": file, "no-coverage": not coverage}
    if clash := clash_among({engine, *filter(given.get, given)}):
        mode = {"no-coverage": "coverage=False", "ray": "ray"}.get(clash[1], f"{engine=}")
        raise ValueError(f"{clash[0]} cannot be used with {mode}")
    if engine == "symbolic":
        return reached(answer(lambda: _symbolically(load(), options, max_run)), reach)
    return answer(lambda: _explicitly(load(), options, settings, file, reach))


def _validate(options: Options, settings: Settings) -> None:
    for name, given, least, most in (
        ("length", options.length or 0, 0, MAX_LENGTH),
        ("start", settings.start, 0, MAX_NUMBER),
        ("max_run", 1 if settings.max_run is None else settings.max_run, 1, MAX_NUMBER),
    ):
        within = type(given) is int and least <= given <= most
        arguments.require(within, name, f"an integer from {least} to {most:,}", given)
    for name in ("guided", "shrink", "coverage"):
        flag = getattr(settings, name)
        arguments.require(isinstance(flag, bool), name, "a bool", flag)
    for name in ("on_behaviour", "on_sample"):
        function = getattr(settings, name)
        arguments.require(function is None or callable(function), name, "a function", function)
    address = settings.ray
    arguments.require(address is None or arguments.is_name(address), "ray", "an address", address)


def _symbolically(model: Model, options: Options, max_run: int | None) -> Result:
    from riata.api.solving import simulate_symbolically

    if options.length is None:
        options = replace(options, length=_SYMBOLIC_LENGTH)
    runs = max_run or (MAX_NUMBER if options.timeout else _SYMBOLIC_RUNS)
    result = simulate_symbolically(model, options, runs, bool(options.timeout and not max_run))
    passed = runs if result.verdict is Verdict.OK else None
    return replace(
        result, simulation=result.simulation or Simulation(options.seed or 0, passed, None)
    )


def _explicitly(
    model: Model, options: Options, settings: Settings, stats: Path | None, reach: str | None
) -> Result:
    from riata.engines.simulation import run

    if options.length is None:
        options = replace(options, length=_LENGTH)
    if settings.max_run is None and options.timeout is None:
        settings = replace(settings, max_run=DEFAULT_RUNS)
    recorder, limits = _Recorder(stats, settings.on_sample), Limits(options)
    result = run.simulate(model, options, replace(settings, on_sample=recorder.add))
    result = replace(result, warnings=(*result.warnings, *recorder.warnings))
    result = reached(result, reach)
    return result if result.goal else explained(model, result, options.seed or 0, limits)


class _Recorder:
    """Appends samples to a file. A full disk is no reason to end a long run."""

    def __init__(self, path: Path | None, then: Callable[[Sample], None] | None) -> None:
        self._path, self._then = path, then
        self._begun = False
        self.warnings: list[Diagnostic] = []

    def add(self, sample: Sample) -> None:
        if self._path and not self.warnings:
            try:
                self._append(self._path, sample.line().encode())
            except OSError as error:
                message = f"cannot write {str(self._path)!r}: {error.strerror}"
                self.warnings.append(Diagnostic("stats-unwritten", message))
        if self._then:
            self._then(sample)

    def _append(self, path: Path, line: bytes) -> None:
        if not self._begun and _ends_mid_line(path):  # An earlier run was killed.
            line = b"\n" + line
        self._begun = True
        with path.open("ab") as file:
            file.write(line)


def _ends_mid_line(path: Path) -> bool:
    if not (path.is_file() and path.stat().st_size):
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() != b"\n"
