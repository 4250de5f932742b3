"""Start the live coverage page, and lead the user to it."""

from __future__ import annotations

import os
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from riata.cli.streams import write_aside
from riata.core.results import Result, Stop, Verdict
from riata.core.samples import Run
from riata.core.stack import DeepCall
from riata.views.coverage.panel import panel, panel_data
from riata.views.coverage.server import Ending, LiveServer, serving
from riata.views.coverage.summary import NamedRun
from riata.views.report.page import report

_LONGEST_STAY = 20.0
"""Seconds for which an open page keeps the server of a script's run, after that has ended."""


class LivePage:
    def __init__(self, title: str, run: Run, server: LiveServer) -> None:
        self._title, self._run, self._server = title, run, server
        self.url = server.url
        self._stays = False

    def conclude(self, result: Result) -> Result:
        """Give the page the verdict, and a report to lead to."""
        from riata.views.closing import verdict_sentence
        from riata.views.result import explanations_of

        def page() -> str:
            plots = panel(panel_data([NamedRun(self._title, self._run)]))
            return report(self._title, explanations_of(result), plots)

        statuses = {Verdict.OK: "Finished", Verdict.UNKNOWN: "Stopped", Verdict.ERROR: "Error"}
        status, text = statuses.get(result.verdict, "Failed"), verdict_sentence(result)
        if result.verdict is Verdict.ERROR and result.error:
            text = f"Error: {result.error.message}"
        fails = result.verdict not in (Verdict.OK, Verdict.UNKNOWN)
        self._server.ending = Ending(status, text, fails, cache(lambda: DeepCall(page).result()))
        self._stays = result.stopped is not Stop.INTERRUPTED
        return result

    def close(self) -> None:
        """An open page keeps its server, so that it can be reloaded."""
        server = self._server
        if not (server.ending and server.wait_for_page() and self._stays):
            return
        if sys.stderr.isatty():
            write_aside(f"The page stays at {self.url} until Ctrl-C.\n")
        end = time.monotonic() + _LONGEST_STAY
        while sys.stderr.isatty() or (server.is_watched and time.monotonic() < end):
            time.sleep(0.1)


@contextmanager
def live_page(title: str, run: Run) -> Iterator[LivePage]:
    """Show a run that another thread adds to. Raises `OSError`."""
    with serving(title, lambda: panel_data([NamedRun(title, run)])) as server:
        write_aside(f"Coverage is live at {server.url}\n")
        open_browser(server)
        page = LivePage(title, run, server)
        yield page
        with suppress(KeyboardInterrupt):  # The run is over, and its exit code stands.
            page.close()


def open_browser(server: LiveServer) -> None:
    """Not for a script, nor without a desktop, where a text browser would take the terminal."""
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if os.environ.get("BROWSER") or (desktop and sys.stderr.isatty()):
        server.expect_page()
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
