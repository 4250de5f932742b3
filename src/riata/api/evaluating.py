"""Evaluate an expression: alone, in a spec, or in a state."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, TypeVar

from riata.api import arguments
from riata.core.diagnostics import TOO_DEEP, Diagnostic, RiataError, Source
from riata.core.stack import DeepCall
from riata.core.trace import Step, Trace
from riata.core.values import Function, ModelValue, Value
from riata.engines.common.options import Options

if TYPE_CHECKING:
    from riata.core.ir import Model
    from riata.engines.common.job import Job

_T = TypeVar("_T")


def evaluate(
    expression: str,
    *,
    spec: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    constants: Mapping[str, str | int] | None = None,
    trace: Trace | str | os.PathLike[str] | None = None,
    step: int | None = None,
    timeout: float | None = None,
    allow_exec: bool = False,
    allow_write: Iterable[str | os.PathLike[str]] = (),
    seed: int | None = None,
    on_print: Callable[[str], None] | None = None,
) -> Value:
    """The value of a TLA+ expression. Arguments that are not listed are those of `check`.

    Args:
        expression: It may use the standard modules without naming them.
        spec: A module whose definitions it may use, with the constants of the cfg.
        trace: A trace, or a file that holds one, in whose state the variables are read.
        step: The number of that state, by default the last. Primes read the one after it.

    Raises:
        RiataError: If the expression or the spec is faulty, or the expression has no value.
        ValueError: If an argument is not as described here.
    """
    arguments.require(arguments.is_name(expression), "expression", "TLA+ text", expression)
    arguments.require(step is None or trace is not None, "trace", "given with step", trace)
    options = Options(timeout=timeout, allow_exec=allow_exec, seed=seed)
    options = replace(options, on_print=on_print or options.on_print)
    scope = Scope.of(spec, config, lib, constants, options)
    scope.writable = arguments.folders(allow_write, "allow_write")
    if trace is not None:
        scope.enter(trace if isinstance(trace, Trace) else scope.read(trace), step)
    return scope.value(expression)


@dataclass
class Scope:
    """What expressions are evaluated in. The files are read anew each time, so edits count."""

    spec: Path | None
    config: Path | None
    lib: tuple[Path, ...]
    constants: Mapping[str, str]
    options: Options
    definitions: dict[str, Source] = field(default_factory=dict)
    trace: Trace | None = None
    step: int = 0
    writable: tuple[Path, ...] = ()
    random: Random = field(default_factory=Random)

    @staticmethod
    def of(
        spec: object, config: object, lib: Iterable[object], constants: object, options: Options
    ) -> Scope:
        arguments.validate(options)
        arguments.require(bool(spec or not config), "spec", "given with config", spec)
        root, cfg = (None, None) if spec is None else arguments.model_files(spec, config)
        given = arguments.constants(constants)
        return Scope(root, cfg, arguments.folders(lib), given, options, random=Random(options.seed))

    def read(self, file: object, model: Model | None = None) -> Trace:
        """The first trace of a file. Only a spec can tell which strings are model values."""
        from riata.formats.reading import load, read

        path = str(arguments.path("trace", file))

        def work() -> Trace:
            trace = next((found.trace for found in read(load(path)) if found.trace), None)
            if trace is None or not trace.steps:
                raise RiataError(Diagnostic("no-trace", f"{path} holds no trace"))
            if self.spec is None:
                return trace
            from riata.explaining.tla.fitting import fit

            return fit(model or self._model(), trace)

        return DeepCall(work).result()

    def _model(self) -> Model:
        from riata.api.models import loader

        assert self.spec
        return loader(self.spec, config=self.config, lib=self.lib, constants=self.constants)()

    def enter(self, trace: Trace, step: int | None = None) -> None:
        last = len(trace.steps) - 1
        step = last if step is None else step
        within = type(step) is int and 0 <= step <= last
        arguments.require(within, "step", f"a step of the trace, from 0 to {last}", step)
        self.trace, self.step = trace, step

    def define(self, text: str) -> None:
        """Add definitions. They replace earlier ones of the same names."""
        from riata.frontend.syntax.snippets import defined_names

        source = Source("<input>", text)
        names = ", ".join(DeepCall(lambda: defined_names(source)).result()) or text
        others = {key: each for key, each in self.definitions.items() if key != names}
        try:  # In its old place, it serves the definitions that use it; last, it can use them all.
            self._adopt(self.definitions | {names: source})
        except RiataError:
            self._adopt(others | {names: source})

    def _adopt(self, definitions: dict[str, Source]) -> None:
        DeepCall(lambda: replace(self, definitions=definitions)._load("TRUE", "input")).result()
        self.definitions = definitions

    def value(self, text: str, origin: str = "expression") -> Value:
        return self._run(text, origin, self._evaluated)

    def values_after(self, text: str, way: Trace, steps: Sequence[Step]) -> list[Value]:
        """Its value in the state of each of several steps that could follow a trace."""
        traces = (replace(way, steps=(*way.steps, step)) for step in steps)
        scopes = [replace(self, trace=trace, step=len(way.steps)) for trace in traces]
        return self._run(text, "input", lambda job: [scope._evaluated(job) for scope in scopes])

    def _run(self, text: str, origin: str, work: Callable[[Job], _T]) -> _T:
        from riata.engines.common.job import Job

        try:
            model = DeepCall(lambda: self._load(text, origin)).result()
            job = Job(model.writing_in(self.writable), self.options, self.options.on_print)
            job.host.random = self.random
            call = DeepCall(lambda: work(job))
            try:
                if self.options.timeout and not call.wait(self.options.timeout):
                    message = "the time limit was reached before the expression had a value"
                    raise RiataError(Diagnostic("timeout", message))
                return call.result()
            finally:
                job.evaluator.cancel_token.cancel()
        except RecursionError:
            raise RiataError(TOO_DEEP) from None

    def _load(self, text: str, origin: str) -> Model:
        from riata.frontend.elaborate.lone import load_expression
        from riata.frontend.syntax.snippets import formula

        states = [step.state for step in self.trace.steps] if self.trace and not self.spec else []
        values = tuple(value for state in states for value in state.values())
        return load_expression(
            formula(text, origin),
            self.spec,
            config=self.config,
            lib=self.lib,
            constants=self.constants,
            definitions=tuple(self.definitions.values()),
            variables=tuple(states[self.step]) if states else (),
            model_values=tuple(set(_model_values(values))),
        )

    def _evaluated(self, job: Job) -> Value:
        from riata.core.ir import Level

        (export,) = job.model.exports
        level = job.evaluator.analysis[export.expr].level
        if level is Level.CONSTANT:
            return job.evaluator.value(export.expr)
        if self.trace is None:
            help = "give a trace with --trace, to evaluate it in a state of that"
            message = "this depends on variables, and there is no state"
            raise RiataError(Diagnostic("no-state", message, help=help))
        steps, names = self.trace.steps, [variable.name for variable in job.model.variables]
        following = self.step + 1 if self.step + 1 < len(steps) else self.trace.loop
        if level is Level.ACTION and following is None:
            message = f"this reads the next state, but step {self.step} is the last"
            raise RiataError(Diagnostic("no-state", message))
        indices = (self.step, self.step if following is None else following)
        if missing := [name for name in names for at in indices if name not in steps[at].state]:
            raise RiataError(Diagnostic("no-state", f"the trace has no value for `{missing[0]}`"))
        now, after = (tuple(steps[at].state[name] for name in names) for at in indices)
        job.host.behaviour = lambda: [step.state for step in steps[: self.step + 1]]
        return job.evaluator.value(export.expr, now, after, self.step + 1)


def _model_values(value: Value) -> Iterator[ModelValue]:
    if isinstance(value, ModelValue):
        yield value
    elif isinstance(value, frozenset | tuple | Function):
        for part in value.mapping.items() if isinstance(value, Function) else value:
            yield from _model_values(part)
