"""A search under way, together with what the spec prints.

On a terminal one status line is redrawn in place. Elsewhere, such as in a CI log, a plain line
is added now and then. A spec's lines go through the same lock, so the two never mix.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable

from riata.core.results import Progress
from riata.core.text import count, duration, size
from riata.views.screen import Screen, Style

_QUIET_SECONDS = 0.3
"""A run shorter than this shows no progress, which would only flicker."""
_LOG_SECONDS = 10.0
_RATE_SECONDS = 3.0
"""The rate is that of the last few seconds, since the engine may change during a run."""
_STEADY = 0.002
_ERASE_LINE = "\r\x1b[K"
_ACTIVITIES = {
    "assumptions": "Checking assumptions",
    "compiling": "Compiling",
    "resuming": "Reading the checkpoint",
    "searching": "Searching",
    "liveness": "Checking liveness",
    "probing": "Looking past the view or symmetry",
    "explaining": "Explaining the failure",
    "solving": "Solving",
    "inferring": "Inferring",
    "connecting": "Connecting to the cluster",
    "simulating": "Simulating",
    "shrinking": "Shrinking the trace",
    "replaying": "Replaying the trace",
}


class ProgressView:
    """A context in which `update` and `print` may be called from any thread."""

    def __init__(self, write: Callable[[str], None], screen: Screen) -> None:
        self._write, self._screen = write, screen
        self._lock = threading.Lock()
        self._recent: deque[Progress] = deque()
        self._status = ""
        self._notices: tuple[str, ...] = ()
        self._fronts: deque[Progress] = deque(maxlen=2)
        """The first that was seen at each of the last depths."""
        self.clear()

    def __enter__(self) -> ProgressView:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def clear(self) -> None:
        """A run has ended. Another may follow."""
        self._due = _QUIET_SECONDS if self._screen.live else _LOG_SECONDS
        with self._lock:
            if self._status:
                self._status = ""
                self._write(_ERASE_LINE)

    def print(self, line: str) -> None:
        """Show a line of the spec's own output."""
        shown = "".join(f"{self._screen.paint(part.expandtabs())}\n" for part in line.split("\n"))
        with self._lock:
            self._write(_ERASE_LINE + shown + self._status if self._status else shown)

    def update(self, progress: Progress) -> None:
        told, self._notices = self._notices, progress.notices
        for notice in progress.notices[len(told) if progress.notices[: len(told)] == told else 0 :]:
            self.print(notice)
        with self._lock:
            rate, trend = self._rate(progress), self._trend(progress)
            if progress.seconds < self._due:
                return
            if self._screen.live:
                # A line that reached the last column would wrap, and could not be erased.
                line = _describe(progress, rate, trend, self._screen.width - 1)
                activity, colon, rest = line.partition(":")
                self._status = self._screen.paint(activity, Style.LANDMARK) + colon + rest
                self._write(_ERASE_LINE + self._status)
            else:
                self._due = progress.seconds + _LOG_SECONDS
                self._write(_describe(progress, rate, trend, None) + "\n")

    def _trend(self, now: Progress) -> str:
        """The queue swings within a level, so it is compared with that of a level or more ago."""
        fronts = self._fronts
        if fronts and (fronts[-1].engine != now.engine or fronts[-1].depth > now.depth):
            fronts.clear()
        if not fronts or fronts[-1].depth < now.depth:
            fronts.append(now)
        change = now.queued - fronts[0].queued
        if len(fronts) < 2 or now.activity != "searching":
            return ""
        if abs(change) <= now.queued * _STEADY:
            return " and steady"
        return " and growing" if change > 0 else " and shrinking"

    def _rate(self, now: Progress) -> int | None:
        """New distinct states a second, or the steps of a simulation."""
        recent = self._recent
        if recent and (recent[-1].engine != now.engine or _done(recent[-1]) > _done(now)):
            recent.clear()
        recent.append(now)
        while len(recent) > 2 and now.seconds - recent[1].seconds >= _RATE_SECONDS:
            recent.popleft()
        elapsed = now.seconds - recent[0].seconds
        return round((_done(now) - _done(recent[0])) / elapsed) if elapsed > 0 else None


def _done(progress: Progress) -> int:
    return progress.steps or progress.distinct


def _describe(progress: Progress, rate: int | None, trend: str, width: int | None) -> str:
    figures, optional = [], []
    if progress.behaviours:
        figures += [count(progress.behaviours, "behaviour"), count(progress.steps, "step")]
        if rate is not None and progress.activity == "simulating":
            figures.append(f"{rate:,}/s")
        if progress.distinct:
            optional.append(f"about {count(progress.distinct, 'state')}")
    elif progress.activity == "inferring":
        figures.append(progress.subject)
    elif progress.activity == "solving":
        figures += filter(None, [f"step {max(0, progress.depth - 1):,}", progress.subject])
    elif progress.distinct:
        figures.append(count(progress.distinct, "state"))
        if rate is not None and progress.activity == "searching":
            figures.append(f"{rate:,}/s")
        figures.append(f"depth {progress.depth:,}")
        optional.append(f"{progress.queued:,} queued{trend}")
    activity = _ACTIVITIES[progress.activity]
    costs = [size(progress.memory), duration(progress.seconds)]
    if progress.disk:
        costs[0] += f" + {size(progress.disk)} on disk"
    line = f"{activity}: {', '.join([*figures, *optional, *costs])}"
    for fitting in (f"{line} ({progress.engine})", line):
        if width is None or len(fitting) <= width:
            return fitting
    return f"{activity}: {', '.join([*figures, *costs])}"[:width]
