"""Keep builds on disk, where other runs may be reading, adding or dropping them.

A file is named for what it was made from and for its own content, so a damaged one is not found
and is built again. It enters by a rename, so nobody sees half of it.
"""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_BUILDS_KEPT = 500


def key_of(*parts: str) -> str:
    return _digest("\0".join(parts).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _root() -> Path:
    if chosen := os.environ.get("RIATA_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("riata")


class Cache:
    def __init__(self, name: str) -> None:
        self.folder = _root() / name

    def find(self, key: str) -> Path | None:
        with suppress(OSError):
            for build in self.folder.glob(f"{key}-*"):
                if build.stem == f"{key}-{_digest(build.read_bytes())}":
                    return build
        return None

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder to build in, on the same file system."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as name:
            yield Path(name)

    def keep(self, key: str, build: Path) -> Path:
        self._drop_oldest()
        name = f"{key}-{_digest(build.read_bytes())}{build.suffix}"
        # Windows cannot replace the same build by another run while that has it loaded.
        return self.find(key) or build.replace(self.folder / name)

    def _drop_oldest(self) -> None:
        with suppress(OSError):
            builds = sorted(self.folder.glob("*-*.*"), key=lambda build: build.stat().st_mtime)
            for build in builds[:-_BUILDS_KEPT]:
                build.unlink()
