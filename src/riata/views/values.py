"""One value by itself."""

from __future__ import annotations

from riata.core.values import Value, show
from riata.views.layout import block
from riata.views.screen import Screen


def value_text(value: Value, screen: Screen) -> str:
    """Laid out to fit a terminal. For a script, it is one line."""
    if not screen.live:
        return screen.paint(show(value))
    return "\n".join(block(value, screen).lines(0, screen.room))
