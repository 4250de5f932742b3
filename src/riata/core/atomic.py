"""Output files: tried before a long search, and never left half written."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from pathlib import Path


def try_writing(path: Path) -> None:
    """Raise the `OSError` that `write_atomically` would, and leave nothing behind."""
    _require_writable(path)
    if not _is_special(path):
        draft = _draft(path)
        draft.touch(exist_ok=False)
        draft.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    octets = content.encode() if isinstance(content, str) else content
    _require_writable(path)
    if _is_special(path):
        path.write_bytes(octets)
        return
    draft = _draft(path)
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # There is no old file, or the file system has no modes.
                draft.chmod(path.stat().st_mode & 0o777)
            file.write(octets)
        draft.replace(os.path.realpath(path))
    finally:
        draft.unlink(missing_ok=True)


def _require_writable(path: Path) -> None:
    """A rename would not ask."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def _is_special(path: Path) -> bool:
    """A pipe or a device must be written to, not replaced."""
    return path.exists() and not path.is_file()


def _draft(path: Path) -> Path:
    return Path(os.path.realpath(path)).with_name(f".riata-{os.urandom(8).hex()}")
