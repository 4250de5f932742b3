"""Scripts that run Riata under the name of another program, for those who ask for them."""

from __future__ import annotations

import errno
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from riata.core.atomic import write_atomically

_MARK = "Written by: riata "


def write_launcher(folder: Path, name: str, words: Sequence[str]) -> Path:
    """Raises `FileExistsError` rather than replace a program that is not such a script."""
    # With -P, a riata.py in the user's folder is not taken for the package.
    mark, command = f"{_MARK}{words[0]} launcher", f"-P -m riata {' '.join(words)}"
    if os.name == "nt":
        path = folder / f"{name}.bat"
        script = f'@rem {mark}\r\n@"{sys.executable}" {command} %*\r\n'
    else:
        path = folder / name
        script = f'#!/bin/sh\n# {mark}\nexec {shlex.quote(sys.executable)} {command} "$@"\n'
    if path.is_symlink() or (path.exists() and not is_launcher(path)):
        reason = "it exists already; remove it, or choose another folder"
        raise FileExistsError(errno.EEXIST, reason, str(path))
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(path, os.fsencode(script))
    path.chmod(0o755)
    return path


def is_launcher(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK.encode() in file.read(100)
