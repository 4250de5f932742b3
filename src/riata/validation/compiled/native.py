"""The C of log validation as `ctypes` sees it. This mirrors `csrc/validation.h`."""

from __future__ import annotations

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path

from riata.engines.compiled.native import Signatures, numbers

SOURCES = Path(__file__).parent / "csrc"
_FILES = ("validation.h", "matching.c", "reading.c", "layers.c", "tracking.c", "entry.c")
HIDDEN_STEP = (1 << 32) - 1
LOG, LEVEL, WORDS = 1, 3, 4
"""Where these stand among the words of an `Entry`."""


def unit() -> str:
    return "".join((SOURCES / name).read_text(encoding="utf-8") for name in _FILES)


class Question(IntEnum):
    MORE_TEXT = 0
    EVENT_AT = 1
    PLACE_OF = 2
    IS_LABEL = 3
    ROUTES_OF = 4
    POSITIONS = 5
    DOES_FIT = 6
    ALIGNMENT = 7
    ENTRY_OF = 8
    NAME_OF = 9
    STEPS_FROM = 10
    IS_SAFE = 11
    RECYCLED = 12


class Ending(IntEnum):
    EXPLAINED = 0
    STUCK = 1
    BREACH = 2
    HALTED = 3


class Bound(IntEnum):
    NO_BOUND = 0
    MAX_STATES = 1
    MAX_HIDDEN = 2


class Way(IntEnum):
    STUTTERS = 1
    BY_EVALUATOR = 2


class Shown(IntEnum):
    LAST_NODE = 0
    SOURCE = 1
    REFUSED = 2
    AT_HAND = 3


class Settings(Structure):
    _fields_ = numbers(
        "logs arity trackers is_hasty max_states max_hidden window max_window max_stored effort "
        "max_line heap_bytes hidden likely null open open_text ordered partly unit unit_text"
    )


class Cut(Structure):
    _fields_ = numbers("bound log line")


class Status(Structure):
    _fields_ = (
        *numbers("accepted sources has_skipped log line"),
        ("cut", Cut),
        ("text", c_char_p),
        ("length", c_uint64),
    )


Ask = CFUNCTYPE(c_uint32, c_uint32, c_uint32, c_uint32, c_uint32)

SIGNATURES: Signatures = {
    "riata_validation_open": (c_void_p, c_void_p, POINTER(Settings), POINTER(Status), Ask),
    "riata_validation_close": (None, c_void_p),
    "riata_validate": (c_uint32, c_void_p, c_uint32, c_bool),
    "riata_validation_path": (c_uint32, c_void_p, c_uint32, c_uint32, c_uint32, c_void_p),
    "riata_validation_event": (c_uint64, c_void_p),
}
