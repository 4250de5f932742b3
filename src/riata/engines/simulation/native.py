"""A walker of the C runtime as `ctypes` sees it. This mirrors `csrc/walk/walk.h`."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_bool, c_double, c_uint32, c_uint64, c_void_p
from enum import IntEnum

from riata.engines.compiled.native import Signatures, Words, numbers
from riata.engines.liveness.formula import Formula, Kind, Obligation
from riata.engines.liveness.normal import in_the_end, within_limits

LASSO = 3
INSIDE, OUTSIDE, BROKEN = range(3)
CHOICE, DRAWS, VERDICT, STATE = 0, 1, 3, 7
"""Where these stand among the words of a `Step`."""


class Outcome(IntEnum):
    FINISHED = 0
    FAILED = 1
    FULL = 2
    HALTED = 3


class WalkSettings(Structure):
    _fields_ = numbers(
        "seed length guided remembers heap_bytes choices arity branches temporals obligations "
        "fairness choice first_choice temporal operands violation sketches taken"
    )


class Status(Structure):
    _fields_ = (
        *numbers("behaviours generated retries ended lengths"),
        ("squares", c_double),
        *numbers("fair examining number shown kind formula loop stutters path step_bytes starts"),
    )


SIGNATURES: Signatures = {
    "riata_walk_open": (c_void_p, c_void_p, POINTER(WalkSettings)),
    "riata_walk_close": (None, c_void_p),
    "riata_walk_begin": (c_uint32, c_void_p, c_bool),
    "riata_walk_starts": (c_void_p, c_void_p),
    "riata_walk_from": (None, c_void_p, c_uint64),
    "riata_walk": (c_uint32, c_void_p, c_uint64),
    "riata_walk_recycle": (None, c_void_p),
    "riata_walk_expand": (c_uint32, c_void_p, Words, c_uint32, c_uint32, c_uint64, c_uint64),
}


class Violations:
    """What breaks each obligation, as the tables that `lasso.c` reads."""

    def __init__(self, obligations: Sequence[Obligation]) -> None:
        self.temporal, self.operands = array("I"), array("I")
        self.count = 0
        self._numbers: dict[Formula, int] = {}
        self.roots = array("I", map(self._violation, obligations))
        self.fairness = self._number(obligations[0].assumed) if obligations else 0

    def _violation(self, obligation: Obligation) -> int:
        """Fairness comes last: it is dearer than most claims, since it asks what is enabled."""
        with within_limits(obligation):
            ending = in_the_end(~obligation.claim)
        return self._add(Kind.AND, [ending, ~obligation.claim, obligation.assumed])

    def _number(self, formula: Formula) -> int:
        if formula not in self._numbers:
            self._numbers[formula] = self._add(formula.kind, formula.parts, formula)
        return self._numbers[formula]

    def _add(self, kind: Kind, parts: Sequence[Formula], formula: Formula | None = None) -> int:
        operands = [self._number(part) for part in parts]
        first = formula.index if formula and formula.is_atom else len(self.operands)
        flags = (formula.positive, formula.ignores_prefix) if formula else (True, False)
        self.temporal.extend([kind, *flags, first, len(operands)])
        self.operands.extend(operands)
        self.count += 1
        return self.count - 1
