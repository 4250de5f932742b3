"""What a command of Shai's comes to, and the words for a fault."""

from __future__ import annotations

import json
from enum import Enum, auto
from typing import NamedTuple

from riata.core.diagnostics import Diagnostic
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen


class Kind(Enum):
    SUCCESS = auto()
    PASS_FAILURE = auto()
    UNEXPECTED = auto()
    INVALID = auto()
    """The request itself is faulty."""


class Reply(NamedTuple):
    kind: Kind
    data: str
    """JSON; for `INVALID`, a message."""


def unexpected(message: str) -> Reply:
    return Reply(Kind.UNEXPECTED, json.dumps({"msg": message, "stack_trace": []}))


def described(diagnostic: Diagnostic) -> str:
    """With its line of the spec, since a client may never have seen that text."""
    return "\n".join(diagnostic_lines(diagnostic, Screen()))


def internal(error: Exception) -> str:
    return f"Riata failed: {type(error).__name__}: {error}; please report this, with the spec"
