"""Run deeply recursive work on a thread with a large stack.

Raising Python's recursion limit alone would end in a segmentation fault. The stack is only
reserved: pages that are never reached cost no memory.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


def _stack_bytes() -> int:
    if sys.platform == "win32":
        return 255 << 20  # The most that Python accepts there.
    import resource

    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]  # Negative if there is no limit.
    return min(1024, max(64, address_space >> 24)) << 20 if address_space > 0 else 1 << 30


STACK_BYTES = _stack_bytes()
_PYTHON_FRAMES = 1_000_000
_starting = threading.Lock()  # threading.stack_size is one setting for the whole process.


class DeepCall(Generic[T]):
    """A call that has been started on a large stack."""

    _value: T

    def __init__(self, work: Callable[[], T]) -> None:
        self._error: BaseException | None = None
        self._done = threading.Event()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
        with _starting:
            usual = threading.stack_size(STACK_BYTES)
            try:
                threading.Thread(target=self._run, args=(work,), daemon=True).start()
            finally:
                threading.stack_size(usual)

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._value = work()
        except BaseException as error:
            self._error = error
        self._done.set()

    def wait(self, seconds: float) -> bool:
        """Whether the call ended within this time."""
        return self._done.wait(seconds)

    def result(self) -> T:
        """Wait for the call, and return or raise what it did."""
        self._done.wait()
        if self._error is not None:
            raise self._error
        return self._value
