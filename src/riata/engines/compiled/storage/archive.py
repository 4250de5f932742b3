"""A run's archive, which `csrc/archive.h` describes, and where its files are."""

from __future__ import annotations

import errno
import os
from array import array
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_int, c_uint64, c_void_p, cast, string_at

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.results import Stop
from riata.engines.common.search import Halted, Key
from riata.engines.compiled.explorer import Explorer
from riata.engines.compiled.native import NO_KEY, declare, words_at
from riata.engines.compiled.storage import native
from riata.engines.compiled.storage.batches import Part
from riata.engines.compiled.storage.native import Use
from riata.engines.compiled.storage.scratch import Scratch

_LEAST_HELD = 256 << 20
"""While the files are in memory, a slice has this much, or a sixth of what they take."""
_FILTER_SHARE = 8


class Archive:
    def __init__(self, explorer: Explorer, notify: Callable[[str], None]) -> None:
        self.explorer, self._notify, self._run = explorer, notify, explorer.machine.run
        self._lib = declare(explorer.build_addition(native.unit()), native.SIGNATURES)
        self._scratch: Scratch | None = None
        self._needs_filter = self.is_unmerged = False
        self.disk = 0
        """The bytes of its files, once they are on disk."""
        if not self._lib.riata_open_archive(self._run):
            raise Halted(Stop.MEMORY)

    def survey(self) -> native.ArchiveSurvey:
        survey = native.ArchiveSurvey()
        self._lib.riata_survey_archive(self._run, survey)
        return survey

    def check(self, is_done: bool) -> None:
        """Raise whatever kept a call from being done."""
        if is_done:
            return
        error = self.survey().error
        if error == errno.EILSEQ:
            message = "some saved states are not in a form that this version of Riata can read"
            raise RiataError(Diagnostic("checkpoint-damaged", message, stage=Stage.CONFIGURATION))
        if error and self._scratch:
            raise self._scratch.failure(OSError(error, os.strerror(error)))
        self.explorer.machine.raise_if_halted()
        message = "the VIEW has no value in a state in which it had one before"
        raise Halted(Stop.MEMORY) if error else RiataError(Diagnostic("unrepeatable", message))

    def _do(self, function: str, *arguments: object) -> None:
        self.check(getattr(self._lib, f"riata_{function}")(self._run, *arguments))

    def take_over(self, first_indexed: int | None) -> None:
        """Archive all that the run holds. States before that number never count as seen again."""
        self._lib.riata_drop_table(self._run)
        survey = self.survey()
        self._choose_place(survey, survey.rows)
        self._do("file_states", first_indexed or 0, 0, False)
        self._do("file_states", survey.numbered, first_indexed or 0, True)

    def _choose_place(self, survey: native.ArchiveSurvey, coming: int) -> None:
        level = self.explorer.level
        if self._scratch:
            self.disk = survey.bytes
            self._scratch.check_room()
            return
        level.most_held = max(_LEAST_HELD, survey.bytes // 6)
        if survey.spare < level.most_held + coming:
            self._scratch = scratch = Scratch(self.explorer.job.options.scratch)
            descriptors = [scratch.new_file().fileno() for _ in range(native.FILES)]
            self._notify(f"Memory is nearly full, so the search goes on in {scratch.folder}.")
            self._do("move_to_disk", (c_int * native.FILES)(*descriptors))
            level.most_held, self._needs_filter = NO_KEY, True

    def begin_slice(self, base: int, depth: int, must_empty: bool = False) -> None:
        """The run's parents will be `base` less than the search's."""
        self.explorer.services.slice += 1
        self._do("begin_slice", base, depth, must_empty)

    def begin_filed_slice(self, base: int, depth: int, must_empty: bool = False) -> None:
        """For a slice whose new states go to the archive."""
        self.begin_slice(base, depth, must_empty)
        self._choose_place(self.survey(), 0)
        if self._needs_filter:
            self._needs_filter = False
            self.begin_slice(base, depth, must_empty=True)
            self._do("make_filter", self.survey().spare // _FILTER_SHARE)
        self.check_memory()

    def check_memory(self) -> None:
        if self._lib.riata_is_starved(self._run):
            raise Halted(Stop.MEMORY)

    def look_up_at_once(self, at_once: bool) -> None:
        self._lib.riata_look_up_at_once(self._run, at_once)

    def states_that_fit(self, near: int) -> int:
        """How many to load for a slice. Their successors need the rest of the room."""
        return 1 + int(self.survey().room * 0.3 / self._lib.riata_bytes_of_state(self._run, near))

    def load_front(self, numbers: Sequence[int]) -> None:
        if isinstance(numbers, range):
            self._do("load_front", None, numbers.start, len(numbers))
        else:
            listed = array("Q", numbers)
            self._do("load_front", listed.buffer_info()[0], 0, len(listed))

    def drop_repeats(self) -> None:
        self._do("drop_repeats")

    def is_repeat(self, subject: int) -> bool:
        """Of the state at this address, which a worker has stopped to report."""
        return bool(self._lib.riata_is_repeat(self._run, subject))

    def new_states(self) -> range:
        """By the run's numbers."""
        survey = self.survey()
        return range(survey.first_new, survey.numbered)

    def origins(self) -> memoryview:
        """An ordinal and an action for each new state."""
        new = self.new_states()
        return memoryview(words_at(self._lib.riata_origins(self._run, new.start), 2 * len(new)))

    def file_new_states(self, number: int) -> int:
        """Returns how many there were."""
        new = self.new_states()
        self._do("file_states", new.stop, number, True)
        return len(new)

    def stop_merging(self) -> None:
        self._do("stop_merging")
        self.is_unmerged = True
        self.begin_slice(0, 0, must_empty=True)

    def read(self, number: int) -> tuple[int, Key]:
        """The address of a packed state, which lasts until the next call, and its key."""
        key = (c_uint64 * 2)()
        packed = self._lib.riata_read_state(self._run, number, key)
        self.check(bool(packed))
        return packed, (key[0], key[1])

    def export(self, groups: Sequence[Sequence[int]], with_keys: bool) -> list[bytes]:
        """A batch for each group of the run's numbers."""
        batches, kept = _batches([Part(b"", group) for group in groups])
        self._do("export", batches, len(batches), with_keys)
        del kept
        return [string_at(batch.bytes, batch.size) for batch in batches]

    def take_in(self, parts: Sequence[Part], use: Use) -> None:
        batches, kept = _batches(parts)
        self._do("import", batches, len(batches), use)
        del kept

    def portable_hashes(self) -> array[int]:
        """Of the new states."""
        hashes = array("I", bytes(4 * len(self.new_states())))
        self._do("portable_hashes", hashes.buffer_info()[0])
        return hashes

    def resume(self, explored: int, depth: int, initial: int = 0, merged: bool = False) -> None:
        self._lib.riata_resume(self._run, explored, depth, initial, merged)

    def restore_graph(self, edges: bytes, width: int, state_bits: bytes) -> None:
        self._do("restore_graph", edges, len(edges) // 4, width, state_bits, len(state_bits) // 4)

    def close(self) -> None:
        self._lib.riata_close_archive(self._run)
        if self._scratch:
            self._scratch.close()


def _batches(parts: Sequence[Part]) -> tuple[Sequence[native.Batch], object]:
    """And what they point to, which must outlive them."""
    batches, kept = (native.Batch * len(parts))(), list["array[int]"]()
    for batch, (content, places) in zip(batches, parts, strict=True):
        batch.bytes, batch.size = cast(c_char_p(content), c_void_p), len(content)
        batch.count = len(places)
        if isinstance(places, range):
            batch.first = places.start
        else:
            kept.append(places if isinstance(places, array) else array("I", places))
            batch.indices = kept[-1].buffer_info()[0]
    return batches, kept  # type: ignore[return-value]
