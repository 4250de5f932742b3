"""The archive's C as `ctypes` sees it. This mirrors the headers in `csrc` here."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_bool, c_int, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path

from riata.engines.compiled.native import Signatures, numbers

SOURCES = Path(__file__).parent / "csrc"
FILES = 129
"""The log, and two for each shard of the index."""


def unit() -> str:
    files = (SOURCES / "archive.h", SOURCES / "portable.h", *sorted(SOURCES.glob("*.c")))
    return "".join(file.read_text(encoding="utf-8") for file in files)


class ArchiveSurvey(Structure):
    _fields_ = numbers("bytes error first_new numbered explored room spare rows row_bytes merged")


class Batch(Structure):
    _fields_ = (("bytes", c_void_p), *numbers("size first count"), ("indices", c_void_p))


class Use(IntEnum):
    TO_LAY_OUT = 0
    TO_EXPLORE = 1
    TO_RESTORE = 2
    TO_STORE = 3


SIGNATURES: Signatures = {
    "riata_open_archive": (c_bool, c_void_p),
    "riata_close_archive": (None, c_void_p),
    "riata_survey_archive": (None, c_void_p, POINTER(ArchiveSurvey)),
    "riata_move_to_disk": (c_bool, c_void_p, POINTER(c_int)),
    "riata_make_filter": (c_bool, c_void_p, c_uint64),
    "riata_look_up_at_once": (None, c_void_p, c_bool),
    "riata_drop_table": (None, c_void_p),
    "riata_file_states": (c_bool, c_void_p, c_uint64, c_uint64, c_bool),
    "riata_begin_slice": (c_bool, c_void_p, c_uint64, c_uint64, c_bool),
    "riata_is_starved": (c_bool, c_void_p),
    "riata_stop_merging": (c_bool, c_void_p),
    "riata_resume": (None, c_void_p, c_uint64, c_uint64, c_uint64, c_bool),
    "riata_origins": (c_void_p, c_void_p, c_uint64),
    "riata_restore_graph": (c_bool, c_void_p, c_void_p, c_uint64, c_uint64, c_void_p, c_uint64),
    "riata_drop_repeats": (c_bool, c_void_p),
    "riata_is_repeat": (c_bool, c_void_p, c_void_p),
    "riata_load_front": (c_bool, c_void_p, c_void_p, c_uint64, c_uint64),
    "riata_bytes_of_state": (c_uint64, c_void_p, c_uint64),
    "riata_read_state": (c_void_p, c_void_p, c_uint64, POINTER(c_uint64)),
    "riata_export": (c_bool, c_void_p, POINTER(Batch), c_uint64, c_bool),
    "riata_portable_hashes": (c_bool, c_void_p, c_void_p),
    "riata_import": (c_bool, c_void_p, POINTER(Batch), c_uint64, c_uint32),
}
