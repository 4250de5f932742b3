"""Print TLC's messages."""

from __future__ import annotations

import sys
import threading

from riata.cli.streams import write_output
from riata.views.screen import Screen
from riata.views.tlc.messages import Message


class Console:
    """Standard output, on which a message from one thread is never cut by another's."""

    def __init__(self, tool: bool) -> None:
        self._tool, self._screen, self._lock = tool, Screen.of(sys.stdout), threading.Lock()

    def say(self, *messages: Message) -> None:
        lines = (line for message in messages for line in message.lines(self._tool))
        text = "".join(f"{self._screen.printable(line.expandtabs())}\n" for line in lines)
        with self._lock:
            write_output(text)
