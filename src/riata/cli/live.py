"""Start the live coverage page, and lead the user to it."""

from __future__ import annotations

import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

from riata.cli.streams import write_aside
from riata.core.samples import Run
from riata.views.coverage.panel import panel_data
from riata.views.coverage.server import LiveServer, serving
from riata.views.coverage.summary import Shown


@contextmanager
def live_page(title: str, run: Run) -> Iterator[str]:
    """Show a run that another thread adds to, and give the address. Raises `OSError`."""
    with serving(title, lambda: panel_data([Shown(title, run)])) as server:
        write_aside(f"Coverage is live at {server.url}\n")
        open_browser(server)
        yield server.url
        server.finish()


def open_browser(server: LiveServer) -> None:
    """Not for a script, nor without a desktop, where a text browser would take the terminal."""
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if os.environ.get("BROWSER") or (desktop and sys.stderr.isatty()):
        server.expect_page()
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
