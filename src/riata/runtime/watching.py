"""Checking, switched on for one run. Every adapter ends in `Subject.observe`."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self

from riata.runtime import checks, declarations
from riata.runtime.checks import Check
from riata.runtime.errors import Errors, StrictVerificationFailed, Violation, name_of
from riata.runtime.screening import Screen, doubt, screen_for
from riata.runtime.temporal.monitors import DeclaredMonitor, Monitor, Status

MAX_VIOLATIONS = 1000
_log = logging.getLogger("riata.runtime")


class Watch:
    """The checks and monitors of one run, and what they found.

    The adapters return one. For another simulator, make one and call `observe` from its hook.
    Leaving a `with` block closes it, or only detaches it if there is an exception.
    """

    def __init__(self) -> None:
        self._subjects: dict[int, Subject] = {}
        self._violations: list[Violation] = []
        self._count = 0
        self._undo: list[Callable[[], None]] = []
        self._attached = True

    @property
    def violations(self) -> tuple[Violation, ...]:
        """The first 1,000. All of them are logged."""
        return tuple(self._violations)

    @property
    def count(self) -> int:
        """How many violations there were."""
        return self._count

    def monitors(self, model: object) -> tuple[Monitor, ...]:
        """Those of a watched model, in the order of their declaration."""
        if id(model) not in self._subjects:
            raise ValueError(f"'{name_of(model)}' is not watched")
        return tuple(monitor for _, monitor in self._subjects[id(model)].monitors)

    def observe(self, model: object, context: str, time: Any = None) -> None:
        """Check a model that has just made a transition, and step its monitors."""
        if not self._attached:
            raise ValueError("this watch has ended")
        is_known = id(model) in self._subjects
        if is_known or isinstance(model, type) or declarations.declared(type(model)):
            self._subject(model).observe(context, time)

    def detach(self) -> None:
        """Switch checking off. Monitors that are pending stay so."""
        self._attached = False
        while self._undo:
            self._undo.pop()()

    def close(self) -> None:
        """Switch checking off, and settle each pending monitor as the end of the run does."""
        # An adapter has hooks to undo, and warns by itself.
        if self._attached and not (self._undo or self._subjects):
            warnings.warn("this watch observed no check or monitor", stacklevel=2)
        self.detach()
        failures = [subject.close() for subject in self._subjects.values()]
        if failure := next(filter(None, failures), None):
            raise failure

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        else:
            self.detach()

    def _subject(self, model: object) -> Subject:
        if id(model) not in self._subjects:
            if isinstance(model, type):
                raise TypeError(f"an object is watched, not the class {model.__name__}")
            self._subjects[id(model)] = Subject(model, self._record)
        return self._subjects[id(model)]

    def _record(self, errors: Errors, strict: bool) -> None:
        self._count += len(errors)
        self._violations += list(errors)[: MAX_VIOLATIONS - len(self._violations)]
        _log.log(logging.CRITICAL if strict else logging.ERROR, "%s", str(errors))


@dataclass(frozen=True, slots=True)
class _Plan:
    """What one context asks of one model."""

    checks: list[Check]
    monitors: list[tuple[DeclaredMonitor, Monitor]]
    screen: Screen


class Subject:
    """A watched model."""

    def __init__(self, model: object, record: Callable[[Errors, bool], None]) -> None:
        self.model, self._record = model, record
        self._declared = declarations.declared(type(model))
        self.monitors = [(d, d.start()) for d in self._declared if isinstance(d, DeclaredMonitor)]
        self._plans: dict[str, _Plan] = {}

    def observe(self, context: str, time: Any) -> None:
        plan, model = self._plans.get(context) or self._plan(context), self.model
        if plan.screen(model):
            return
        errors = Errors(model, context, time)
        strict = checks.run(plan.checks, model, errors)
        # Even after a strict failure: a run that goes on must not have a gap in its steps.
        for declared, monitor in plan.monitors:
            if monitor.status is Status.PENDING:
                monitor.step(model, context, time)
                strict |= _collect(monitor, errors) and declared.strict
        if failure := self._report(errors, strict):
            raise failure

    def screen(self, context: str) -> Screen:
        """For an adapter in a hurry: where this passes the model, `observe` has nothing to do."""
        return (self._plans.get(context) or self._plan(context)).screen

    def close(self) -> StrictVerificationFailed | None:
        errors, strict = Errors(self.model), False
        for declared, monitor in self.monitors:
            if monitor.status is Status.PENDING:
                if monitor.close() is Status.PENDING:
                    who = f"{type(self.model).__name__}'s monitor {declared}"
                    warnings.warn(f"{who} saw no step, so it has no verdict", stacklevel=2)
                strict |= _collect(monitor, errors) and declared.strict
        return self._report(errors, strict)

    def _report(self, errors: Errors, strict: bool) -> StrictVerificationFailed | None:
        if errors:
            self._record(errors, strict)
        return StrictVerificationFailed(errors) if strict else None

    def _plan(self, context: str) -> _Plan:
        declarations.require_context(type(self.model), context)
        # The end of an instant repeats a state that was just checked, so it has to be asked for.
        due = [d for d in self._declared if d.applies(context) and (d.on or context != "instant")]
        found = [d for d in due if isinstance(d, Check)]
        monitors = [pair for pair in self.monitors if pair[0] in due]
        screen = doubt if monitors else screen_for(tuple(found))
        self._plans[context] = _Plan(found, monitors, screen)
        return self._plans[context]


def _collect(monitor: Monitor, errors: Errors) -> bool:
    if monitor.violation:
        errors._found.append(monitor.violation)
    return monitor.violation is not None


def warn_of_idleness(models: Iterable[object], contexts: Collection[str], adapter: str) -> None:
    """Checks that never run would look like checks that pass."""
    declared = {cls: declarations.declared(cls) for cls in dict.fromkeys(map(type, models))}
    if not any(declared.values()):
        warnings.warn(f"{adapter} found no check or monitor to run", stacklevel=3)
    for cls, found in declared.items():
        for context in dict.fromkeys(c for one in found for c in one.on if c not in contexts):
            message = f"{cls.__name__} has a check on {context!r}, which {adapter} never reports"
            warnings.warn(message, stacklevel=3)
