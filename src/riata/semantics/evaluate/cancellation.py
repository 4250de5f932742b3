"""Let another thread hold up or cancel an evaluation."""

from __future__ import annotations

import threading

from riata.semantics.evaluate.errors import Cancelled


class CancelToken:
    """Every loop and call of the evaluator looks at `signalled`, and then calls `check`."""

    def __init__(self) -> None:
        self.signalled = self._held = self._cancelled = False
        self._changed = threading.Condition()

    def hold(self, held: bool) -> None:
        with self._changed:
            self._held = held
            self._announce()

    def cancel(self, cancelled: bool = True) -> None:
        with self._changed:
            self._cancelled = cancelled
            self._announce()

    def _announce(self) -> None:
        self.signalled = self._held or self._cancelled
        self._changed.notify_all()

    def check(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._cancelled or not self._held)
            if self._cancelled:
                raise Cancelled
