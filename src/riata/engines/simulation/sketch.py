"""Estimate how many distinct states and values have been seen, in a fixed amount of memory.

Each count is a HyperLogLog, as in `runtime/walk/tally.c`. The estimator is that of Otmar Ertl's
"New cardinality estimation algorithms for HyperLogLog sketches", which needs no table of biases.
"""

from __future__ import annotations

import math
from functools import lru_cache
from hashlib import blake2b

from riata.core.samples import SKETCH_BITS
from riata.core.values import Value, show
from riata.semantics.evaluate import State

_CELLS = 1 << SKETCH_BITS


class Sketches:
    """One for states, then one for each variable. Walkers add to them while they are read."""

    def __init__(self, variables: int) -> None:
        self.cells = bytearray((variables + 1) * _CELLS)
        self._known = [(b"", 0)] * (variables + 1)
        self._digest = lru_cache(1 << 12)(_digest)

    def add(self, state: State) -> None:
        parts = [self._digest(value) for value in state]
        for index, digest in enumerate([_hashed(b"".join(parts)), *parts]):
            place, rest = divmod(int.from_bytes(digest), 1 << 64 - SKETCH_BITS)
            cell = index * _CELLS + place
            self.cells[cell] = max(self.cells[cell], 65 - SKETCH_BITS - rest.bit_length())

    def merge(self, cells: bytes) -> None:
        """Add all that other sketches have seen."""
        import numpy as np

        own = np.frombuffer(self.cells, np.uint8)
        np.maximum(own, np.frombuffer(cells, np.uint8), out=own)

    def estimates(self) -> list[int]:
        for index, (before, _) in enumerate(self._known):
            cells = bytes(self.cells[index * _CELLS : (index + 1) * _CELLS])
            if cells != before:
                self._known[index] = cells, _estimate(cells)
        return [estimate for _, estimate in self._known]


def _digest(value: Value) -> bytes:
    return _hashed(show(value).encode(errors="surrogatepass"))


def _hashed(octets: bytes) -> bytes:
    return blake2b(octets, digest_size=8).digest()


def _estimate(cells: bytes) -> int:
    used = cells.translate(None, b"\0")
    if not used:
        return 0
    total, left, rank = _CELLS * _sigma(1 - len(used) / _CELLS), len(used), 0
    while left:
        rank += 1
        count = used.count(rank)
        total, left = total + count / 2**rank, left - count
    return round(_CELLS**2 / (2 * math.log(2) * total))


def _sigma(empty: float) -> float:
    """What the empty cells count for, given their share."""
    total, power, weight = empty, empty * empty, 1
    while total + power * weight > total:
        total, power, weight = total + power * weight, power * power, 2 * weight
    return total
