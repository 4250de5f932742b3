"""Let another thread hold up or cancel an evaluation."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from riata.semantics.evaluate.errors import Cancelled


class OverBudget(Exception):
    """An evaluation took more work than `CancelToken.budget` gave it."""


class CancelToken:
    """Every loop and call of the evaluator looks at `signalled`, and then calls `check`."""

    def __init__(self) -> None:
        self.signalled = self._held = self._cancelled = False
        self._changed = threading.Condition()
        self._work_left: int | None = None

    def hold(self, held: bool) -> None:
        with self._changed:
            self._held = held
            self._announce()

    def cancel(self, cancelled: bool = True) -> None:
        with self._changed:
            self._cancelled = cancelled
            self._announce()

    @contextmanager
    def budget(self, work: int) -> Iterator[None]:
        """Raise `OverBudget` after this many calls and turns of loops."""
        self._allow(work)
        try:
            yield
        finally:
            self._allow(None)

    def _allow(self, work: int | None) -> None:
        with self._changed:
            self._work_left = work
            self._announce()

    def _announce(self) -> None:
        self.signalled = self._held or self._cancelled or self._work_left is not None
        self._changed.notify_all()

    def check_listing(self, count: int) -> None:
        """Called before this many elements of a set are made."""
        self.check()

    def check(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._cancelled or not self._held)
            if self._cancelled:
                raise Cancelled
        if self._work_left is not None:
            self._work_left -= 1
            if self._work_left < 0:
                raise OverBudget
