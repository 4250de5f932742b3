"""The world outside the spec, as operators with an effect see it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import field
from pathlib import Path
from random import Random

from riata.core.dataclass import dataclass
from riata.core.ir.model import Files
from riata.core.values import Undefined, Value, function

_NO_COUNTEREXAMPLE = function({"state": frozenset(), "action": frozenset()})


def _no_statistics() -> dict[str, int]:
    return dict.fromkeys(("generated", "distinct", "initial", "queue", "diameter", "duration"), 0)


@dataclass()
class Host:
    """One run's surroundings. Engines call one operator with an effect at a time."""

    print: Callable[[str], None] = print
    """Takes one line of a spec's own output."""
    allow_exec: bool = False
    folder: Path | None = None
    """If set, a spec sees only the files in this folder, and not the environment."""
    files: Files = field(default_factory=Files)
    """Those of the model, set by whatever evaluates it."""
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ)
    """Of the process in which the command was given."""
    failed_writes: dict[Value, Undefined] = field(default_factory=dict)
    """By path and options, for a replay, which must meet the same error."""
    workers: int = 1
    check_deadlock: bool = True
    seed: int = 0
    random: Random = field(default_factory=Random)
    """Seeded by the engine for each state, so that a replay draws the same numbers."""
    level: int = 0
    """`TLCGet("level")`: 1 in an initial state, and 0 where there is no state."""
    statistics: Callable[[], Mapping[str, Value]] = _no_statistics
    """The search so far, under the keys that `_no_statistics` has."""
    settings: Mapping[str, Value] = field(default_factory=dict)
    """What `TLCGet("config")` says besides, or in place of, what it says of a full search."""
    behaviour: Callable[[], Sequence[Mapping[str, Value]]] = tuple
    """The states on the way to the one at hand, which is the last."""
    specification: Callable[[], Value] | None = None
    """Gives `TLCGet("spec")`, where a model is being checked."""
    counterexample: Value = _NO_COUNTEREXAMPLE
    """For the postconditions."""
    registers: dict[Value, Value] = field(default_factory=dict)
    outcomes: dict[Value, Value] = field(default_factory=dict)
    """What each program last gave, for a replay, which must not repeat it."""
    exit_requested: bool = False
    """Set by `TLCSet("exit", TRUE)`. The engine then ends the search."""
    replaying: bool = False
    """While true, an operator must not print, write a file or run a program again."""

    @contextmanager
    def without_effects(self) -> Iterator[None]:
        """Evaluate what is no step of the search: it prints nothing and leaves the registers."""
        before = self.replaying, dict(self.registers)
        self.replaying = True
        try:
            yield
        finally:
            self.replaying, self.registers = before
