"""A monitor follows one formula along one run."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from riata.runtime import declarations
from riata.runtime.declarations import Class, Contexts, Declaration
from riata.runtime.errors import Violation, name_of
from riata.runtime.temporal import progress
from riata.runtime.temporal.atoms import holds
from riata.runtime.temporal.formulas import Formula, Operand, as_formula
from riata.runtime.temporal.history import Record, attributes_read, plain_attributes, snapshot
from riata.runtime.temporal.terms import Moment, subterms

HISTORY = 100
MAX_HISTORY = 1000
"""Explaining a bounded operator takes time up to the square of this."""


class Status(StrEnum):
    """What the steps so far say of a formula."""

    SATISFIED = "satisfied"
    """The formula holds, however the run goes on."""
    VIOLATED = "violated"
    """The formula fails, however the run goes on."""
    PENDING = "pending"

    def __bool__(self) -> bool:
        raise TypeError("a status has three values: compare it, as in status is Status.SATISFIED")


class Monitor:
    """Says after each step whether a formula holds from the first one.

    Args:
        formula: A formula, a function of the model or the path of an attribute.
        name: What messages call it; by default its text.
        show: The attributes that a violation's trace shows, besides those that the formula reads.
            By default, up to twelve public ones that hold a number, a string, an enum or `None`.
        history: How many steps are kept for that trace. The verdict does not depend on it.
    """

    def __init__(
        self,
        formula: Operand,
        *,
        name: str | None = None,
        show: str | Iterable[str] | None = None,
        history: int = HISTORY,
    ) -> None:
        if type(history) is not int or not 1 <= history <= MAX_HISTORY:
            raise ValueError(f"history must be from 1 to {MAX_HISTORY:,} steps, not {history!r}")
        self._formula, self._name, self._show = as_formula(formula), name, _paths(show)
        self._terms = subterms(self._formula._term)
        self._timed = any(term.bound and term.bound.timed for term in self._terms)
        self._records: deque[Record] = deque(maxlen=history)
        self._progress = progress.START
        self._model = ""
        self._status = Status.PENDING
        self._violation: Violation | None = None

    @property
    def name(self) -> str:
        return self._name or repr(self._formula)

    @property
    def status(self) -> Status:
        return self._status

    @property
    def violation(self) -> Violation | None:
        """With its trace and causes, once the status is `VIOLATED`."""
        return self._violation

    def step(self, model: object, context: str | None = None, time: Any = None) -> Status:
        """Take the model's present state as the next step. A settled monitor reads nothing."""
        if self._status is not Status.PENDING:
            return self._status
        now = Moment(self._records[-1].moment.step + 1 if self._records else 0, time)
        if self._timed:
            self._require_time(time)
        atoms = {t: holds(t.predicate, model) for t in self._terms if t.predicate is not None}
        if not self._records:
            self._begin(model)
        before = self._progress
        self._progress = progress.advance(before, self._terms, atoms, now)
        self._records.append(Record(before, now, context, atoms, snapshot(model, self._show or [])))
        if self._progress.owed in (progress.NOTHING, progress.IMPOSSIBLE):
            self._settle(ended=False)
        return self._status

    def close(self) -> Status:
        """End the run, and settle a pending formula. One that saw no step stays pending."""
        if self._status is Status.PENDING and self._records:
            self._settle(ended=True)
        return self._status

    def __repr__(self) -> str:
        return f"<Monitor {self.name}: {self._status}>"

    def _begin(self, model: object) -> None:
        self._model = name_of(model)
        shown = plain_attributes(model) if self._show is None else self._show
        predicates = (term.predicate for term in self._terms if term.predicate is not None)
        read = [path for predicate in predicates for path in attributes_read(predicate, model)]
        self._show = list(dict.fromkeys([*read, *shown]))

    def _require_time(self, time: Any) -> None:
        if time is None or time != time:
            raise ValueError(f"{self.name} uses within_time, so each step needs a time or a clock")
        if self._records and time < (last := self._records[-1].moment.time):
            raise ValueError(f"time went back from {last} to {time}")

    def _settle(self, ended: bool) -> None:
        self._status = Status.SATISFIED if self._progress.may_end() else Status.VIOLATED
        if self._status is Status.VIOLATED:
            from riata.runtime.temporal.explainer import explain

            last = self._records[-1]
            how = "was unmet when the run ended" if ended else "is violated"
            self._violation = Violation(
                self._model,
                f"{self.name} {how}",
                context=None if ended else last.context,
                time=last.moment.time,
                explanation=explain(self._formula, self._name, list(self._records), ended),
            )
        self._records.clear()


@dataclass(frozen=True, eq=False)
class DeclaredMonitor(Declaration):
    formula: Formula
    name: str | None
    show: list[str] | None
    history: int

    def start(self) -> Monitor:
        return Monitor(self.formula, name=self.name, show=self.show, history=self.history)

    def __str__(self) -> str:
        return self.start().name


def monitor(
    formula: Operand,
    *,
    on: Contexts = None,
    strict: bool = False,
    name: str | None = None,
    show: str | Iterable[str] | None = None,
    history: int = HISTORY,
) -> Callable[[Class], Class]:
    """A class decorator: each watched object of the class gets a `Monitor` of this formula.

    It takes a step in each context of `on`, by default at every check. If it is `strict`, a
    violation raises `StrictVerificationFailed`. The other arguments are those of `Monitor`.
    """
    declared = DeclaredMonitor(
        declarations.contexts(on), strict, as_formula(formula), name, _paths(show), history
    )
    declared.start()  # A faulty argument is an error here, and not when a run begins.
    return declarations.declaring(declared)


def _paths(show: str | Iterable[str] | None) -> list[str] | None:
    if show is None:
        return None
    paths = [show] if isinstance(show, str) else list(show)
    for path in paths:
        declarations.require_path(path)
    return paths
