"""Validate a run while it happens."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import Any, Self

from riata.core.results import Result
from riata.core.stack import DeepCall
from riata.validation.judging import LiveJudge
from riata.validation.outcomes import Validation, exception_for

Snapshot = Callable[[], Mapping[str, Any]]


class Run:
    """A run that is being followed. `result` is set when it ends, rejected or not."""

    def __init__(self, judge: LiveJudge, snapshot: Snapshot | None) -> None:
        self._judge, self._snapshot = judge, snapshot
        self._turn = threading.Lock()
        self._failure: Exception | None = None
        self._steps = 0
        self.result: Validation | None = None
        if snapshot:
            self._take(judge.rules.init_names[-1], (), None)

    def step(
        self, action: str | None = None, *args: Any, state: Mapping[str, Any] | None = None
    ) -> None:
        """Say that the program took a step. `state` adds to what the run's snapshot gives.

        Raises:
            Rejected: If no behaviour of the spec explains the run up to here.
            Inconclusive: If none was found, but a bound cut the search.
            RiataError: If a value is none of TLA+, or the spec cannot be evaluated.
        """
        __tracebackhide__ = True
        with self._turn:
            if self._failure or self.result is not None:
                raise self._failure or ValueError("the run has ended")
            self._steps += 1
            try:
                self._take(action, args, state)
            except Exception as error:  # A run with a step that was not checked cannot pass.
                self._failure = error
                raise

    def _take(
        self, action: str | None, args: tuple[Any, ...], state: Mapping[str, Any] | None
    ) -> None:
        __tracebackhide__ = True
        if self._snapshot:
            if not isinstance(seen := self._snapshot(), Mapping):
                raise TypeError(f"the run's state() must return a mapping, not {seen!r}")
            state = {**seen, **(state or {})}
        raw = {"action": action, "args": args, "state": state}
        event = self._judge.events.numbered(raw, self._steps)
        failure: Result | None = DeepCall(lambda: self._judge.take(event)).result()
        if failure:
            self.result = self._judge.summed_up(failure, self._judge.search.accepted)
            raise exception_for(self.result)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """A failure that the program swallowed, or met on another thread, is raised again."""
        __tracebackhide__ = True
        with self._turn:
            if kind is None and self._failure:
                raise self._failure
            if kind is None:
                self.result = self._judge.close()
