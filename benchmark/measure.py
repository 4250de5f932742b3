"""The wall time and peak memory of a whole process, with all that it starts."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.02
"""Often enough to see a short compiler run, and seldom enough not to slow what is measured."""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    seconds: float
    memory: int
    """The peak of the process tree's summed resident memory, in bytes."""
    code: int
    """The exit code; negative if the process was killed, as it is when time runs out."""
    output: str
    errors: str


def measure(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], timeout: float
) -> Measurement:
    done = threading.Event()
    samples = [0]

    def watch(root: psutil.Process) -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples.append(_resident(root))
            if time.monotonic() - started > timeout:
                _kill_group(root.pid)

    # Files and not pipes, so that no reader has to be scheduled while the clock runs.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.monotonic()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        watcher = threading.Thread(target=watch, args=(psutil.Process(process.pid),))
        watcher.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - started
        finally:
            done.set()
            watcher.join()
            _kill_group(process.pid)  # A straggler would slow the next run.
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        return Measurement(
            seconds,
            # Sampling can miss a short peak; the kernel's figure covers the largest process.
            max(*samples, usage.ru_maxrss * _MAXRSS_UNIT),
            process.returncode,
            output.read().decode(errors="replace"),
            errors.read().decode(errors="replace"),
        )


def _resident(root: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
