"""Temporary files on a real disk. They have no names, so even a killed run leaves none behind."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

from riata.core.cache import Cache
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.text import size

_IN_MEMORY = ("tmpfs", "ramfs", "devtmpfs")
_MOST_LEFT_FREE = 1 << 30


class Scratch:
    def __init__(self, chosen: Path | None) -> None:
        self.folder = chosen or _usual_folder()
        self._files: list[BinaryIO] = []

    def new_file(self) -> BinaryIO:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            file = tempfile.TemporaryFile(buffering=0, prefix="riata-", dir=self.folder)  # noqa: SIM115
        except OSError as error:
            raise self.failure(error) from None
        self._files.append(file)
        return file

    def failure(self, error: OSError) -> RiataError:
        message = f"cannot keep states in {self.folder}: {error.strerror}"
        advice = "make room there, or choose another folder with --scratch"
        return RiataError(Diagnostic("disk", message, help=advice, stage=Stage.INTERNAL))

    def check_room(self) -> None:
        """A model may be infinite, and other programs need the disk too."""
        usage = shutil.disk_usage(self.folder)
        if usage.free < min(_MOST_LEFT_FREE, usage.total // 20):
            reason = f"{os.strerror(errno.ENOSPC)}, but for the last {size(usage.free)}"
            raise self.failure(OSError(errno.ENOSPC, reason))

    def close(self) -> None:
        while self._files:
            self._files.pop().close()


def _usual_folder() -> Path:
    import psutil

    mounts = [(Path(it.mountpoint), it.fstype) for it in psutil.disk_partitions(all=True)]
    for folder in (Path(tempfile.gettempdir()), Path("/var/tmp")):
        above = [it for it in reversed(mounts) if folder.resolve().is_relative_to(it[0])]
        kind = max(above, key=lambda it: len(it[0].parts), default=(None, ""))[1]
        if kind not in _IN_MEMORY and os.access(folder, os.W_OK):
            return folder
    return Cache("scratch").folder
