"""The C runtime as `ctypes` sees it. This mirrors `csrc/run.h`."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from typing import Any

from riata.core.ir import Variable
from riata.core.results import Stop
from riata.engines.common.job import Group

FALLBACKS = (
    *("+", "-", "*", "\\div", "%", "^", "&", "|", "^^"),
    *("\\cup", "\\cap", "\\", "UNION", "Cardinality", "{,}", "ToString"),
)
"""The operators that the runtime hands to the host for rare operands, as in `enum Fallback`."""

HALTS = {2: Stop.MEMORY, 3: Stop.CAPACITY}
NO_KEY = (1 << 64) - 1


def mask_of(variables: Iterable[Variable] | None) -> int:
    """As in `csrc/memo.h`. `None` is for every step."""
    return NO_KEY if variables is None else sum({1 << v.index % 62 for v in variables}) | 1 << 62


Words = POINTER(c_uint32)
Compute = CFUNCTYPE(c_uint32, c_void_p, c_uint32, c_uint32, c_void_p, c_uint32, c_uint32, Words)
Report = CFUNCTYPE(c_uint64, c_uint32, c_uint32, c_uint64, c_uint32, c_void_p)
AbsentKey = CFUNCTYPE(None, c_uint32, c_uint32, c_uint32)
Notice = CFUNCTYPE(None)


def numbers(names: str) -> list[tuple[str, type[c_uint64]]]:
    return [(name, c_uint64) for name in names.split()]


class Host(Structure):
    _fields_ = (
        *(("compute", Compute), ("report", Report)),
        *(("absent_key", AbsentKey), ("forget_values", Notice)),
    )


class Layout(Structure):
    _fields_ = (
        *numbers("variables slots constants sites actions branches check_deadlock keep_graph"),
        *numbers("stepwise has_effects has_view keep_ordinals unreleased"),
        ("after", POINTER(c_uint64)),
        ("columns", POINTER(c_bool)),
        ("growing", POINTER(c_bool)),
        *numbers("orbits permutations"),
        ("first", c_uint64 * (len(Group) + 1)),
    )


class Counts(Structure):
    _fields_ = numbers("distinct generated explored depth initial halt")


class Survey(Structure):
    _fields_ = numbers(
        "worker heap order state_bits edges tallies taken triggered merges "
        "numbered explored ids edge_words merge_count dequeued"
    )


class Division(IntEnum):
    UNDECIDED = 0
    ATOM = 1
    FIXED = 2
    ELEMENTS = 3
    ENTRIES = 4


class PlaceSurvey(Structure):
    _fields_ = numbers("division shape size first_part first_value")


class Level(Structure):
    _fields_ = (*numbers("first end base most_memory most_held is_ending"), ("make_room", Notice))


class Merge(Structure):
    _fields_ = numbers("level first end")


Signatures = Mapping[str, tuple[Any, ...]]
"""The result and the arguments of each function."""

_SIGNATURES: Signatures = {
    "riata_open": (c_void_p, POINTER(Host), c_uint32, c_uint64, c_uint64),
    "riata_close": (None, c_void_p),
    "riata_make": (c_uint32, c_void_p, c_uint32, c_uint32, c_uint32, ctypes.c_char_p),
    "riata_names_sorted": (None, c_void_p),
    "riata_lay_out": (c_bool, c_void_p, POINTER(Layout)),
    "riata_use": (None, c_void_p, c_void_p),
    "riata_evaluate": (c_uint32, c_void_p, c_uint32),
    "riata_search": (None, c_void_p, c_uint64, c_uint64),
    "riata_explore_slice": (c_bool, c_void_p),
    "riata_number_states": (c_bool, c_void_p),
    "riata_is_full": (c_bool, c_void_p),
    "riata_memory": (c_uint64, c_void_p),
    "riata_has_merged": (c_bool, c_void_p),
    "riata_go_on": (None, c_void_p),
    "riata_examine": (None, c_void_p, c_bool),
    "riata_drop_graph": (None, c_void_p),
    "riata_level": (POINTER(Level), c_void_p),
    "riata_go_on_unmerged": (None, c_void_p, Words, c_uint64, c_uint64),
    "riata_end_after": (None, c_void_p, c_uint32),
    "riata_stop": (None, c_void_p),
    "riata_count": (None, c_void_p, POINTER(Counts)),
    "riata_key": (c_uint64, c_void_p, c_uint64),
    "riata_first_key": (c_uint64, c_void_p, c_uint32, c_uint64),
    "riata_state": (c_void_p, c_void_p, c_uint64),
    "riata_list_slots": (c_uint32, c_void_p, c_void_p, c_void_p),
    "riata_survey_place": (None, c_void_p, c_uint32, POINTER(PlaceSurvey)),
    "riata_label": (None, c_uint32, *[c_void_p] * 6),
    "riata_survey": (None, c_void_p, c_uint32, POINTER(Survey)),
}


def declare(library: ctypes.CDLL, signatures: Signatures = _SIGNATURES) -> ctypes.CDLL:
    """Give the runtime's functions their types."""
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def formulas_of(model: ctypes.CDLL) -> int:
    """The address of a built model's table of formulas. The library is never unloaded."""
    return ctypes.addressof(c_void_p.in_dll(model, "riata_formulas"))


def words_at(address: int, count: int) -> ctypes.Array[c_uint32]:
    return (c_uint32 * count).from_address(address)
