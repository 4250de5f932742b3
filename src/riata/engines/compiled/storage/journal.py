"""A file that only grows, with every state of a search in portable batches, by their numbers."""

from __future__ import annotations

import struct
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import BinaryIO, NamedTuple

from riata.core.diagnostics import RiataError
from riata.engines.compiled.storage.batches import Part

_HEAD = struct.Struct("<IQQQ")
_CHECKSUM = struct.Struct("<I")


class Content(IntEnum):
    STATES = 1
    EDGES = 2
    STATE_BITS = 3


class Frame(NamedTuple):
    content: int
    states: int
    level: int
    """That of its first state."""
    size: int
    offset: int
    first: int
    """The number of its first state."""


class Mark(NamedTuple):
    """Where a journal ended at some time."""

    length: int = 0
    checksum: int = 0
    """Of the checksums of its frames."""


class Journal:
    def __init__(
        self,
        file: BinaryIO,
        end: Mark,
        failure: Callable[[OSError], RiataError],
        damage: Callable[[str], RiataError],
    ) -> None:
        """All of the file up to `end` is checked. What follows is cut off by the first `append`."""
        self._file, self._failure, self._damage = file, failure, damage
        self.frames: list[Frame] = []
        """Those of states."""
        self.others: list[Frame] = []
        self.end, self._is_cut = Mark(), False
        while self.end.length < end.length:
            head = _HEAD.unpack(self._read_at(self.end.length, _HEAD.size))
            frame = Frame._make((*head, self.end.length, 0))
            if frame.size > end.length - frame.offset:
                raise damage(f"its frame at byte {frame.offset:,} has a wrong length")
            self._note(frame, self._checked(frame)[1])
        if self.end != end:
            raise damage("its states are not those that were saved")

    def _note(self, frame: Frame, checksum: bytes, first: int | None = None) -> None:
        if first is None:
            first = self.frames[-1].first + self.frames[-1].states if self.frames else 0
        is_states = frame.content == Content.STATES
        (self.frames if is_states else self.others).append(frame._replace(first=first))
        length = frame.offset + _HEAD.size + frame.size + len(checksum)
        self.end = Mark(length, zlib.crc32(checksum, self.end.checksum))

    def _read_at(self, offset: int, size: int) -> bytes:
        try:
            self._file.seek(offset)
            content = self._file.read(size)
            while len(content) < size and (more := self._file.read(size - len(content))):
                content += more
        except OSError as error:
            raise self._failure(error) from None
        if len(content) < size:
            raise self._damage("its file of states has been cut short")
        return content

    def _checked(self, frame: Frame) -> tuple[bytes, bytes]:
        both = self._read_at(frame.offset + _HEAD.size, frame.size + _CHECKSUM.size)
        payload, checksum = both[: frame.size], both[frame.size :]
        if checksum != _checksum(frame, payload):
            raise self._damage(f"its frame at byte {frame.offset:,} has a wrong checksum")
        return payload, checksum

    def read(self, frame: Frame) -> bytes:
        return self._checked(frame)[0]

    def append(
        self,
        payload: bytes,
        content: Content = Content.STATES,
        states: int = 0,
        level: int = 0,
        first: int | None = None,
    ) -> None:
        """`first` is for states that do not follow on from the last, which no checkpoint has."""
        frame = Frame(content, states, level, len(payload), self.end.length, 0)
        checksum = _checksum(frame, payload)
        left = memoryview(_HEAD.pack(*frame[:4]) + payload + checksum)
        try:
            if not self._is_cut:
                self._file.truncate(frame.offset)
                self._is_cut = True
            self._file.seek(frame.offset)
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            raise self._failure(error) from None
        self._note(frame, checksum, first)

    def cut(self, end: Mark) -> None:
        """Forget the frames of states after this."""
        while self.frames and self.frames[-1].offset >= end.length:
            self.frames.pop()
        self.end, self._is_cut = end, False

    def frame_with(self, number: int) -> Frame:
        return self.frames[bisect_right(self.frames, number, key=lambda frame: frame.first) - 1]

    def parts(self, numbers: Sequence[int]) -> Iterator[Part]:
        """These states, in this order."""
        start = 0
        while start < len(numbers):
            frame, stop = self.frame_with(numbers[start]), start + 1
            end, places = frame.first + frame.states, list[int]()
            if isinstance(numbers, range):
                stop = min(len(numbers), end - numbers.start)
                first = numbers[start] - frame.first
                yield Part(self.read(frame), range(first, first + stop - start))
            else:
                while stop < len(numbers) and numbers[stop - 1] < numbers[stop] < end:
                    stop += 1
                places += [number - frame.first for number in numbers[start:stop]]
                yield Part(self.read(frame), places)
            start = stop


def _checksum(frame: Frame, payload: bytes) -> bytes:
    return _CHECKSUM.pack(zlib.crc32(payload, zlib.crc32(_HEAD.pack(*frame[:4]))))
