"""Run deeply recursive work on a thread with a large stack. No other thread is affected.

The stack is only reserved: pages that are never reached cost no memory.

`sys.setrecursionlimit` holds for every thread, and a high limit lets a caller's runaway recursion
end in a segmentation fault. Nor can it be lowered again while work that timed out is still deep.
But CPython counts each thread's remaining frames by itself, so only that count is raised.
"""

from __future__ import annotations

import atexit
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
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
_THREAD_NAME = "riata"
_LONGEST_EXIT = 5.0  # seconds
_starting = threading.Lock()  # threading.stack_size is one setting for the whole process.
_thread = threading.local()
_thread_state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))
_Head = ctypes.c_int * 24
"""The start of a `PyThreadState`, which is longer than this in every version."""


def _head(depth: int) -> list[int]:
    """As it is that many frames further down."""
    return _head(depth - 1) if depth else _Head.from_address(_thread_state())[:]


@cache
def _counter_place() -> int:
    """It differs between versions: it is the first number that falls by one with each frame."""
    near, far = _head(0), _head(7)
    return next(index for index, number in enumerate(near) if number - far[index] == 7)


def allow_deep_recursion() -> None:
    """On this thread, whose stack must have `STACK_BYTES`."""
    if not hasattr(_thread, "is_deep"):
        _thread.is_deep = True
        _Head.from_address(_thread_state())[_counter_place()] += _PYTHON_FRAMES


def wait_for_calls() -> None:
    """Work that was cancelled may still be winding up, and can crash while Python is torn down."""
    deadline = time.monotonic() + _LONGEST_EXIT
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME and thread.is_alive():
            thread.join(deadline - time.monotonic())


atexit.register(wait_for_calls)


class DeepCall(Generic[T]):
    """A call that has been started on a large stack."""

    _value: T

    def __init__(self, work: Callable[[], T]) -> None:
        self._error: BaseException | None = None
        self._done = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=(work,), name=_THREAD_NAME, daemon=True
        )
        with _starting:
            usual = threading.stack_size(STACK_BYTES)
            try:
                self._thread.start()
            finally:
                threading.stack_size(usual)

    def _run(self, work: Callable[[], T]) -> None:
        try:
            allow_deep_recursion()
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
        self._thread.join()
        if self._error is not None:
            raise self._error
        return self._value
