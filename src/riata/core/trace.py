"""A behaviour, finite or ending in a loop."""

from __future__ import annotations

from collections.abc import Mapping

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.core.values import Value, show


@dataclass(frozen=True)
class Action:
    """The action that took a step, such as `Send(n1, n2)`."""

    name: str
    args: tuple[Value, ...] = ()
    span: Span | None = None

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(show, self.args))})" if self.args else self.name


@dataclass(frozen=True)
class Step:
    """One state of a trace, and how it was reached."""

    state: Mapping[str, Value]
    action: Action | None = None
    """`None` for the first state, and where the action is not known."""
    alias: Mapping[str, Value] | None = None
    """What the cfg's `ALIAS` shows in place of the state."""
    origin: str | None = None
    """The event of a validated log that this step explains: `line 7`, or `a.ndjson:7`."""


@dataclass(frozen=True)
class Trace:
    """Steps count from 0."""

    variables: tuple[str, ...]
    steps: tuple[Step, ...]
    loop: int | None = None
    """The step that follows the last one, for ever. If it is the last, the behaviour stutters."""
    loop_action: Action | None = None
    """The action that leads back to `loop`, unless the behaviour stutters."""
