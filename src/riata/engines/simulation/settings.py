"""What a simulation is told besides the `Options` of any run."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from riata.core.samples import Sample
    from riata.core.trace import Trace

DEFAULT_RUNS = 100_000
MAX_LENGTH = 100_000_000
"""A state's level must be a small integer of the C runtime."""
MAX_NUMBER = 10**18

_EXCLUDED = {
    "symbolic": ("start", "guided", "stats", "ray", "on_behaviour", "on_sample"),
    "interpreted": ("guided",),
    "no-coverage": ("stats", "on_sample"),
    "ray": ("on_behaviour",),
}


@dataclass(frozen=True)
class Settings:
    start: int = 0
    max_run: int | None = None
    """`None` is no limit."""
    guided: bool = False
    shrink: bool = True
    coverage: bool = True
    ray: str | None = None
    on_behaviour: Callable[[Trace], None] | None = None
    on_sample: Callable[[Sample], None] | None = None


def clash_among(used: Collection[str]) -> tuple[str, str] | None:
    """Two features that cannot be used together."""
    pairs = ((name, mode) for mode in _EXCLUDED if mode in used for name in _EXCLUDED[mode])
    return next((pair for pair in pairs if pair[0] in used), None)
