"""The public interface of log validation and model-based testing."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from riata.api import arguments
from riata.api.models import loader
from riata.core.diagnostics import RiataError
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.validation import testing
from riata.validation.driving import Harness
from riata.validation.exploring import Coverage
from riata.validation.following import Run, Snapshot
from riata.validation.judging import Judge, LiveJudge
from riata.validation.logs import Given
from riata.validation.outcomes import Validation, exception_for, located
from riata.validation.rules import MAX_HIDDEN, MAX_STATES, Rules, checked
from riata.validation.running import ENGINES, LogRun

_Log = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


class Spec:
    """A TLA+ model that runs of a program can be checked against.

    Args:
        spec, config, lib, init, next, constants: Choose the model, as in `riata.check`.
        invariants: Must hold in every state of the run. The cfg's are not used.
        hidden: The actions that may take steps without an event.
        stuttering: The names of events that are no action, and change no variable.
        null: The string or model value that `None` and JSON's `null` stand for.
        max_hidden: How many hidden steps are tried before each event.
        max_states: How many states the run may be in at one event.

    Raises:
        RiataError: If the spec or its cfg is faulty, or has no such action.
        ValueError: If an argument is not as described here.
    """

    def __init__(
        self,
        spec: str | os.PathLike[str],
        *,
        config: str | os.PathLike[str] | None = None,
        lib: Iterable[str | os.PathLike[str]] = (),
        init: str | None = None,
        next: str | None = None,
        constants: Mapping[str, str | int] | None = None,
        invariants: Iterable[str] = (),
        hidden: Iterable[str] = (),
        stuttering: Iterable[str] = (),
        null: str | None = None,
        max_hidden: int = MAX_HIDDEN,
        max_states: int = MAX_STATES,
    ) -> None:
        load = loader(
            spec,
            config=config,
            lib=lib,
            init=init,
            next=next,
            constants=constants,
            invariants=invariants,
            properties=(),
        )
        unseen = arguments.names("hidden", hidden) or ()
        idle = arguments.names("stuttering", stuttering) or ()
        arguments.require(null is None or isinstance(null, str), "null", "a name", null)
        _require_counts(max_hidden=max_hidden, max_states=max_states)
        try:
            rules = Rules(load(), unseen, idle, null, max_hidden, max_states)
            self._rules = DeepCall(lambda: checked(rules)).result()
        except RiataError as error:
            raise located(error.diagnostic) from None

    def validate(
        self, log: _Log, *more: _Log, timeout: float | None = None, engine: str = "auto"
    ) -> Validation:
        """Say whether a log is a behaviour of the spec.

        Args:
            log: An NDJSON file, `-` for standard input, or the events as mappings.
            more: The logs of other processes in the same run.
            timeout: A limit in seconds.
            engine: `interpreted`, `compiled`, or `auto` to compile the spec if the log is long.

        Returns:
            A `Result` that also has `events` and `unobserved`, and is true only if the log is
            accepted. A rejection is `Verdict.VIOLATION`; a bound, the timeout or Ctrl-C gives
            `UNKNOWN`; an empty or unreadable log `ERROR`.
        """
        is_number = isinstance(timeout, int | float) and not isinstance(timeout, bool)
        is_limit = timeout is None or (is_number and 0 < timeout < math.inf)
        arguments.require(is_limit, "timeout", "a positive number", timeout)
        arguments.require(engine in ENGINES, "engine", f"one of {', '.join(ENGINES)}", engine)
        logs = list(map(_given, (log, *more)))
        files = [os.path.realpath(each) for each in logs if isinstance(each, str)]
        arguments.require(len(set(files)) == len(files), "the logs", "different files", files)
        judge = DeepCall(lambda: Judge(self._rules)).result()
        return LogRun(judge, logs, engine).result(timeout or math.inf)

    def follow(self, state: Snapshot | None = None) -> Run:
        """Validate a run as it happens: use the result in a `with`, and call its `step`.

        Args:
            state: Gives the values of some variables. It is called now, and at each step.
        """
        __tracebackhide__ = True
        arguments.require(state is None or callable(state), "state", "a function", state)
        return Run(self._judge(), state)

    def drive(
        self,
        driver: Callable[[], Any],
        *,
        runs: int = 100,
        steps: int = 30,
        seed: int | None = None,
    ) -> Coverage:
        """Take behaviours of the spec on an implementation, and compare states after each step.

        Args:
            driver: Makes a fresh object with a method for each action, and `state()`.
            runs: How many behaviours to take.
            steps: The most steps in each.
            seed: Makes the runs repeatable.

        Raises:
            Rejected: With the shrunk run, if a state is wrong or the driver raises.
            TypeError: If the driver lacks a method.
        """
        __tracebackhide__ = True
        _require_counts(runs=runs, steps=steps)
        arguments.require(seed is None or type(seed) is int, "seed", "an integer", seed)
        seed = random.Random().getrandbits(32) if seed is None else seed
        return testing.drive(self._harness(driver), runs, steps, seed)

    def replay(self, driver: Callable[[], Any], trace: Trace) -> None:
        """Take the actions of one trace, such as a counterexample, and check them as `drive` does.

        Raises:
            Inconclusive: If the driver makes a choice after which the trace cannot go on.
        """
        __tracebackhide__ = True
        arguments.require(isinstance(trace, Trace), "trace", "a Trace", trace)
        testing.replay(self._harness(driver), trace)

    def _harness(self, driver: Callable[[], Any]) -> Harness:
        arguments.require(callable(driver), "driver", "a class, or a function to make one", driver)
        return Harness(self._judge(), driver)

    def _judge(self) -> LiveJudge:
        judge = DeepCall(lambda: LiveJudge(self._rules)).result()
        if false := DeepCall(judge.false_assumption).result():
            raise exception_for(false)
        return judge


def _require_counts(**counts: int) -> None:
    for argument, given in counts.items():
        arguments.require(type(given) is int and given > 0, argument, "a positive integer", given)


def _given(log: _Log) -> Given:
    if isinstance(log, str | os.PathLike):
        return str(arguments.path("log", log))
    is_events = isinstance(log, Iterable) and not isinstance(log, Mapping | bytes)
    arguments.require(is_events, "log", "a path or a list of events", log)
    return log
