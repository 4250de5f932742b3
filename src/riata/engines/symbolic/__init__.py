"""Bounded checking and induction with Z3.

`encoder` turns expressions into `symbols` over `terms`. An `unrolling` is the behaviours so far,
which `search` extends and asks about, and which a `Stepper` lets a caller drive.
"""

from riata.engines.symbolic.options import Example, Failure, SymbolicOptions, SymbolicResult
from riata.engines.symbolic.run import solve
from riata.engines.symbolic.semantics import APALACHE, QUINT, TLA, Semantics
from riata.engines.symbolic.stepper import Stepper
from riata.engines.symbolic.unrolling import Path as Snapshot

__all__ = [
    "APALACHE",
    "QUINT",
    "TLA",
    "Example",
    "Failure",
    "Semantics",
    "Snapshot",
    "Stepper",
    "SymbolicOptions",
    "SymbolicResult",
    "solve",
]
