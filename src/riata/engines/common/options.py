"""How to run a search, as opposed to what to check."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import field
from pathlib import Path

from riata.core.dataclass import dataclass
from riata.core.results import Progress

ENGINES = ("auto", "interpreted", "compiled", "symbolic")


def _to_standard_error(line: str) -> None:
    print(line, file=sys.stderr)


@dataclass(frozen=True)
class Options:
    engine: str = "auto"
    workers: int | None = None
    """`None` is every core that the process may use."""
    length: int | None = None
    """Explore only behaviours of at most this many steps."""
    memory: int | None = None
    """In bytes. `None` is most of what the machine or its cgroup allows."""
    timeout: float | None = None
    max_errors: int = 1
    allow_exec: bool = False
    seed: int | None = None
    """For `RandomElement` and its kin. `None` draws a fresh one."""
    dump: Path | None = None
    """A folder for the lowered model and its C."""
    scratch: Path | None = None
    """A folder for the states that outgrow the memory. `None` is a temporary one on a disk."""
    checkpoint: Path | None = None
    checkpoint_every: float = 300.0
    choices: Mapping[str, str] = field(default_factory=dict)
    """What chose the model besides its modules, by name. A checkpoint must have the same."""
    ray: str | None = None
    """The address of a cluster on which to search, or `local`."""
    on_progress: Callable[[Progress], None] | None = None
    """Called several times a second, on the calling thread."""
    on_print: Callable[[str], None] = _to_standard_error
