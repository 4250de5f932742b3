"""A part of the report that another view supplies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Panel:
    """A tab for one trace, or a view of the whole run. `panels.js` describes the script's side."""

    name: str
    """The name under which the script registers."""
    title: str
    script: str
    """Our own JavaScript, included once however many traces have the panel. Never a user's text."""
    style: str
    """Our own CSS, likewise."""
    data: Any
    """Anything that `json.dumps` takes. All that comes from a trace goes here."""
