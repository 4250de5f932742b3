"""A folder with a journal, and a manifest that says how much of it counts.

Saving adds to the journal, makes that durable, and then replaces the manifest in one step. So
whenever the process dies, the folder has the last checkpoint whole.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.engines.compiled.storage import manifest as manifests
from riata.engines.compiled.storage.journal import Journal
from riata.engines.compiled.storage.manifest import MANIFEST, Manifest, refusal

JOURNAL, _DRAFT = "riata-states.bin", "riata-checkpoint.draft"
_LEFT_BY_SYSTEMS = ("lost+found", ".DS_Store")


class Checkpoint:
    def __init__(self, folder: Path, fresh: Manifest) -> None:
        """A folder that is refused is left as it was."""
        self.folder = folder
        try:
            self._refuse_other_files()
            folder.mkdir(parents=True, exist_ok=True)
            self._file = self._locked_journal()
        except OSError as error:
            message = f"cannot use {folder} for a checkpoint: {error.strerror}"
            raise refusal("checkpoint-folder", message, "choose another folder") from None
        try:
            self.saved = self._manifest(fresh)
            self.journal = Journal(self._file, self.saved.end, self._failure, self.damage)
        except BaseException:
            self.close()
            raise

    def _refuse_other_files(self) -> None:
        names = os.listdir(self.folder) if os.path.lexists(self.folder) else []
        if others := sorted({*names} - {MANIFEST, JOURNAL, _DRAFT, *_LEFT_BY_SYSTEMS}):
            message = f"{self.folder} has files that are no part of a checkpoint, such as "
            raise refusal("checkpoint-folder", message + others[0], "choose an empty or new folder")
        if MANIFEST in names and JOURNAL not in names:
            raise self.damage(f"{JOURNAL} is missing")

    def _locked_journal(self) -> BinaryIO:
        """The system releases the lock, however the process ends."""
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
        file = open(os.open(self.folder / JOURNAL, flags, 0o666), "r+b", buffering=0)  # noqa: SIM115
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            file.close()
            if not isinstance(error, BlockingIOError | PermissionError):
                raise
            message = f"another run is using the checkpoint in {self.folder}"
            raise refusal("checkpoint-in-use", message, "wait for it, or stop it") from None
        return file

    def _manifest(self, fresh: Manifest) -> Manifest:
        try:
            saved = manifests.read(self.folder)
        except FileNotFoundError:
            if os.fstat(self._file.fileno()).st_size:
                raise self.damage(f"{MANIFEST} is missing") from None
            self.save(fresh)
            return fresh
        except OSError as error:
            raise self.damage(f"{MANIFEST} cannot be read: {error.strerror}") from None
        ours, theirs = fresh.model, saved.model
        if differing := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
            message = f"the checkpoint in {self.folder} is of another model: it differs in "
            advice = "undo the change to resume it, or choose another folder"
            raise refusal("checkpoint-mismatch", message + ", ".join(differing), advice)
        return saved

    def damage(self, how: str) -> RiataError:
        return manifests.damage(self.folder, how)

    def _failure(self, error: OSError) -> RiataError:
        message = f"cannot save a checkpoint in {self.folder}: {error.strerror}"
        advice = "the last one that was saved is whole; make room, and run the same command again"
        return RiataError(Diagnostic("disk", message, help=advice, stage=Stage.INTERNAL))

    def save(self, manifest: Manifest) -> None:
        try:
            os.fsync(self._file.fileno())
            with open(self.folder / _DRAFT, "wb") as draft:
                draft.write(manifests.written(manifest))
                draft.flush()
                os.fsync(draft.fileno())
            os.replace(self.folder / _DRAFT, self.folder / MANIFEST)
        except OSError as error:
            raise self._failure(error) from None
        with suppress(OSError):  # Windows cannot open a folder, and has no need to.
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        self.saved = manifest

    def close(self) -> None:
        self._file.close()
