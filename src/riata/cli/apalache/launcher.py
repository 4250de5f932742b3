"""A script named `apalache-mc` that runs Riata, for those who ask for it."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from riata.apalache.settings import SettingsError
from riata.core.atomic import write_atomically

_MARK = "Written by: riata apalache launcher"


def write_launcher(folder: Path) -> Path:
    """An `apalache-mc` that is not such a script is left alone."""
    # With -P, a riata.py in the user's folder is not taken for the package.
    if os.name == "nt":
        path = folder / "apalache-mc.bat"
        script = f'@rem {_MARK}\r\n@"{sys.executable}" -P -m riata apalache %*\r\n'
    else:
        path = folder / "apalache-mc"
        script = (
            f'#!/bin/sh\n# {_MARK}\nexec {shlex.quote(sys.executable)} -P -m riata apalache "$@"\n'
        )
    if path.is_symlink() or (path.exists() and _MARK.encode() not in path.read_bytes()):
        raise SettingsError(f"{path} exists already; remove it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(path, os.fsencode(script))
    path.chmod(0o755)
    return path
