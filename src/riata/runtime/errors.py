"""What a failed check leaves behind."""

from __future__ import annotations

import copy
import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

from riata.core.explanations import Cause, Explanation
from riata.core.trace import Trace
from riata.runtime.declarations import TRANSITIONS


@dataclass(frozen=True)
class Violation:
    """One error of one model."""

    model: str
    message: str
    attribute: str | None = None
    """`None` for a monitor, and for an error of the model as a whole."""
    value: Any = None
    context: str | None = None
    time: Any = None
    explanation: Explanation | None = field(default=None, repr=False)
    """Only a monitor's violation has one."""

    @property
    def trace(self) -> Trace | None:
        """The steps that the monitor still remembered."""
        return self.explanation.trace if self.explanation else None

    @property
    def causes(self) -> tuple[Cause, ...]:
        return self.explanation.causes if self.explanation else ()

    def __str__(self) -> str:
        return self.message if self.attribute is None else f"'{self.attribute}' {self.message}"

    def render(self) -> str:
        """The explanation, laid out for standard output."""
        from riata.views.explanation import render_explanations
        from riata.views.screen import Screen

        return render_explanations([self._explained()], Screen.of(sys.stdout))

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write the explanation as one HTML file."""
        from riata.core.atomic import write_atomically
        from riata.views.report.page import report

        write_atomically(Path(path), report(self.model, [self._explained()]))

    def _explained(self) -> Explanation:
        return self.explanation or Explanation(str(self), False, f"In {self.model}, {self}.")


class Errors:
    """The violations of one model at one moment, in the order in which they were found."""

    def __init__(self, model: object, context: str | None = None, time: Any = None) -> None:
        self._model, self._name = model, name_of(model)
        self._context, self._time = context, time
        self._found: list[Violation] = []

    def add(self, attribute: str | None, message: str) -> None:
        """Report an error, such as `add("spin", "must be 0")`. `None` blames the whole model."""
        try:
            value = None if attribute is None else attrgetter(attribute)(self._model)
        except AttributeError:
            value = None
        if isinstance(value, list | dict | set | deque):
            value = copy.copy(value)  # The run goes on, and may change the original.
        self._found.append(
            Violation(self._name, message, attribute, value, self._context, self._time)
        )

    def clear(self) -> None:
        self._found.clear()

    @property
    def messages(self) -> dict[str | None, list[str]]:
        """The messages of each attribute that has any."""
        return {found.attribute: self[found.attribute] for found in self._found}

    @property
    def full_messages(self) -> list[str]:
        """Each message, after the name of its attribute."""
        return list(map(str, self._found))

    def __getitem__(self, attribute: str | None) -> list[str]:
        return [found.message for found in self._found if found.attribute == attribute]

    def __contains__(self, attribute: object) -> bool:
        return any(found.attribute == attribute for found in self._found)

    def __iter__(self) -> Iterator[Violation]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return f"Errors({self.full_messages})"

    def __str__(self) -> str:
        if not self._found:
            return f"'{self._name}' is valid."
        kind = " transition" if self._context in TRANSITIONS else ""
        where = f" (context: '{self._context}'{kind})" if self._context else ""
        when = "" if self._time is None else f" (time: {self._time})"
        return f"'{self._name}' is invalid{where}. Errors: {self.full_messages}{when}"

    def __getstate__(self) -> dict[str, Any]:
        """Errors cross from one process to another without their model, which seldom can."""
        return vars(self) | {"_model": None}


class StrictVerificationFailed(Exception):
    """A strict check or monitor failed. `errors` has all that was found up to and with it."""

    def __init__(self, errors: Errors) -> None:
        # SimPy and pickle both rebuild an exception from its `args`.
        super().__init__(errors)
        self.errors = errors


def name_of(model: object) -> str:
    name = getattr(model, "name", None)
    return name if isinstance(name, str) and name else type(model).__name__
