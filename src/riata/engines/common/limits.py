"""The time and the memory that a run may use."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from riata.core.results import Progress, Result, Stop
from riata.core.stack import DeepCall
from riata.engines.common.options import Options

_USABLE = 0.9
"""The share of the limit at which a run stops: memory is measured only now and then."""
TICK = 0.04
"""Seconds between looks at a run."""
_PROGRESS_EVERY = 0.15
_MEMINFO = (b"MemTotal:", b"MemAvailable:")


class Limits:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.started = time.monotonic()
        self.stopped: Stop | None = None
        self.uncounted = 0.0
        """Seconds that do not count towards the timeout."""

    @cached_property
    def memory(self) -> int:
        total, available = _machine_memory()
        if self._options.memory:
            return min(self._options.memory, total)
        return int(0.9 * (min([available, *_cgroup_room()]) + resident_memory()))

    def room(self) -> int:
        """How many more bytes the run may take."""
        return int(self.memory * _USABLE) - resident_memory()

    def allow_at_least(self, seconds: float) -> None:
        """Put off the timeout, if less than this is left."""
        late = time.monotonic() + seconds - self.started - (self._options.timeout or 0)
        self.uncounted = max(self.uncounted, late)

    def reached(self) -> Stop | None:
        timeout = self._options.timeout
        if timeout is not None and time.monotonic() - self.started - self.uncounted >= timeout:
            return Stop.TIMEOUT
        return Stop.MEMORY if self.room() < 0 else None

    def watch(
        self,
        has_ended: Callable[[], bool],
        progress: Callable[[], Progress],
        cancel: Callable[[], None],
    ) -> Stop | None:
        """Wait for a run on another thread, and cancel it at a limit, Ctrl-C or an exception.

        `has_ended` waits for about a `TICK`.
        """
        report, reported = self._options.on_progress, time.monotonic()
        reason: Stop | None = Stop.INTERRUPTED
        try:
            while not has_ended():
                if limit := self.reached():
                    reason = limit
                    break
                if report and time.monotonic() - reported >= _PROGRESS_EVERY:
                    reported = time.monotonic()
                    report(progress())
            else:
                reason = None
        except KeyboardInterrupt:
            pass
        finally:
            if reason:
                self.stopped = reason
                cancel()
        return reason


def wind_up(
    call: DeepCall[Result],
    patience: float,
    is_reporting: Callable[[], bool],
    cancel: Callable[[], None],
) -> bool:
    """Give a run that may have been cancelled some seconds to end. Whether it did.

    One that has a failure to report, or a checkpoint to save, is always waited for: `cancel`
    makes it give up the rest.
    """
    with suppress(KeyboardInterrupt):
        call.wait(patience)
    while not call.wait(0) and is_reporting():
        with suppress(KeyboardInterrupt):
            cancel()
            call.wait(TICK)
    return call.wait(0)


# Importing psutil takes a tenth of a small run, so Linux is asked directly.


def resident_memory() -> int:
    with suppress(OSError), open("/proc/self/statm", "rb") as pages:
        return int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    import psutil

    return psutil.Process().memory_info().rss


def _machine_memory() -> tuple[int, int]:
    """The bytes that it has, and those that are available."""
    with suppress(OSError, ValueError), open("/proc/meminfo", "rb") as listing:
        words = listing.read().split()
        total, available = (int(words[words.index(name) + 1]) << 10 for name in _MEMINFO)
        if 0 < available <= total:
            return total, available
    import psutil

    machine = psutil.virtual_memory()
    return machine.total, machine.available


def _cgroup_room(root: Path = Path("/")) -> list[int]:
    """What is left of the limit of each control group that this process is in."""
    listing = root / "proc/self/cgroup"
    rooms = []
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        limit, used = ("limit_in_bytes", "total_rss") if controllers else ("max", "anon")
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):  # In a container, only the last of these exists.
            folder = root / "sys/fs/cgroup" / controllers / group
            try:
                words = (folder / "memory.stat").read_text().split()
                usage = int(words[words.index(used) + 1])  # The page cache can be reclaimed.
                rooms.append(int((folder / f"memory.{limit}").read_text()) - usage)
            except (OSError, ValueError):
                continue  # There is no such group, or its limit is "max".
    return rooms
