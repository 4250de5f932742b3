"""The folder of one run, and the log that goes both there and to the terminal."""

from __future__ import annotations

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

from riata.apalache.examples import Example
from riata.apalache.settings import Settings
from riata.cli.streams import write_output
from riata.core.atomic import write_atomically
from riata.views.screen import Screen


class Folder:
    """Its methods raise `OSError`."""

    def __init__(self, settings: Settings, command: str) -> None:
        source = settings.source
        stamp = f"{time.strftime('%Y-%m-%dT%H-%M-%S')}_{int.from_bytes(os.urandom(7))}"
        self.path = (
            settings.out_dir.absolute()
            / (source.name if isinstance(source, Path) else command)
            / stamp
        )
        self.screen = replace(Screen.of(sys.stdout), colour=False)
        self._folders = [self.path, *filter(None, [settings.run_dir])]
        for folder in self._folders:
            folder.mkdir(parents=True, exist_ok=True)
        self.write("detailed.log", "")

    def log(self, text: str) -> None:
        lines = "".join(f"{self.screen.printable(line)}\n" for line in text.split("\n"))
        write_output(lines)
        for folder in self._folders:
            with (folder / "detailed.log").open("a", encoding="utf-8") as file:
                file.write(lines)

    def write(self, name: str, text: str) -> Path:
        for folder in self._folders:
            write_atomically(folder / name, text.encode(errors="replace"))
        return self.path / name

    def write_example(self, example: Example, stem: str, number: int) -> None:
        """The latest is also written without its number."""
        paths = []
        for pattern, text in example.files().items():
            paths.append(self.write(pattern.format(f"{stem}{number}"), text))
            self.write(pattern.format(stem), text)
        self.log(f"Check the trace in: {', '.join(map(str, paths))}")
