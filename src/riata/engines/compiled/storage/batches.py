"""Batches of states in their portable form, which `csrc/portable.h` describes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from riata.engines.common.search import Key

BATCH_STATES = 8192
"""Enough that the values which a batch spells out are a small part of it."""


class Part(NamedTuple):
    """Some of the states of a batch, by their places in it, in ascending order."""

    batch: bytes
    places: Sequence[int]


def whole(batch: bytes) -> Part:
    return Part(batch, range(next(_numbers(batch))))


def in_batches(numbers: Sequence[int]) -> list[Sequence[int]]:
    return [numbers[at : at + BATCH_STATES] for at in range(0, len(numbers), BATCH_STATES)]


def keys_in(batch: bytes) -> Iterator[Key]:
    numbers, parent = _numbers(batch), 0
    count, _ = islice(numbers, 2)
    for _ in range(count):
        parent += next(numbers)
        yield parent, next(numbers)


def _numbers(batch: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in batch:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0
