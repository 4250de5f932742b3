"""Keep builds and models on disk, where other runs may be reading, adding or dropping them.

A file is named for what it was made from and for its own content, so a damaged one is not found
and is made again. It enters by a rename, so nobody sees half of it.
"""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_FILES_KEPT = 1000


def key_of(*parts: str) -> str:
    return _digest("\0".join(parts).encode(errors="surrogatepass"))


def code_stamp(*packages: str) -> str:
    """A key for these packages. As for byte code, a file is known by its size and its times."""
    return key_of(sys.version, *map(_stamp_of, packages))


@cache
def _stamp_of(package: str) -> str:
    def stamps(folder: str) -> Iterator[str]:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith((".py", ".tla")):
                    it = entry.stat()
                    yield f"{entry.path} {it.st_size} {it.st_mtime_ns} {it.st_ctime_ns}"
                elif entry.name != "__pycache__" and entry.is_dir():
                    yield from stamps(entry.path)

    return key_of(*sorted(stamps(str(Path(__file__).parent.with_name(package)))))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _root() -> Path:
    if chosen := os.environ.get("RIATA_CACHE"):
        return Path(chosen).absolute()
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if sys.platform == "linux" and usual.is_absolute():
        return usual / "riata"  # Importing platformdirs takes a tenth of a small run.
    import platformdirs

    return platformdirs.user_cache_path("riata")


class Cache:
    def __init__(self, name: str) -> None:
        self.folder = _root() / name

    def _intact(self, key: str) -> Iterator[tuple[Path, bytes]]:
        with suppress(OSError):
            for name in os.listdir(self.folder):
                if name.startswith(key):
                    file = self.folder / name
                    content = file.read_bytes()
                    if file.stem == f"{key}-{_digest(content)}":
                        yield file, content

    def find(self, key: str) -> Path | None:
        return next((file for file, _ in self._intact(key)), None)

    def read(self, key: str) -> bytes | None:
        return next((content for _, content in self._intact(key)), None)

    def write(self, key: str, content: bytes) -> None:
        """In place of what the key had, and for this user alone to read. It may do nothing."""
        draft = self.folder / f"draft-{os.urandom(8).hex()}.data"
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                draft.touch(0o600, exist_ok=False)
                draft.write_bytes(content)
                for old, _ in self._intact(key):
                    old.unlink()
                self.keep(key, draft)
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder to build in, on the same file system."""
        import tempfile

        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as name:
            yield Path(name)

    def keep(self, key: str, build: Path) -> Path:
        self._drop_oldest()
        name = f"{key}-{_digest(build.read_bytes())}{build.suffix}"
        # Windows cannot replace the same build by another run while that has it loaded.
        return self.find(key) or build.replace(self.folder / name)

    def _drop_oldest(self) -> None:
        """A tenth of the room is freed at once, so that few runs have to look at every file."""
        with suppress(OSError):
            if len(os.listdir(self.folder)) > _FILES_KEPT:
                files = sorted(self.folder.glob("*-*.*"), key=lambda file: file.stat().st_mtime)
                for file in files[: _FILES_KEPT // 10 - _FILES_KEPT]:
                    file.unlink()
