"""Translate between Python's values and the runtime's words. `runtime/riata.h` has the format."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import string_at
from enum import IntEnum
from functools import lru_cache

from riata.core.values import (
    FALSE,
    TRUE,
    Boolean,
    Function,
    ModelValue,
    Shape,
    SymbolicSet,
    Value,
    entries,
    ordered,
)
from riata.engines.compiled.native import words_at

_SMALL_LIMIT = 1 << 28
_CACHED = 1 << 14
_HASHED = (str, ModelValue, Function)
"""The parts that are quicker to look up than to make again."""


class Tag(IntEnum):
    FUNCTION = 0
    SMALL = 1
    STRING = 2
    MODEL = 3
    SET = 4
    BOOLEAN = 5
    BIG = 6
    SYMBOLIC = 7


Make = Callable[[int, int, int, bytes], int]
"""Interns a node from its tag, shape, size and items."""
Nodes = dict[int, tuple[int, int, int, bytes]]
"""The arguments of `Make` for some words. Parts come before what they are parts of."""


class Heap:
    def __init__(self, base: int, make: Make) -> None:
        self._base, self._make = base, make
        self.word = lru_cache(_CACHED)(self._word)
        self.value = lru_cache(_CACHED)(self._value)

    def forget(self) -> None:
        """Call this once the runtime has recycled its words."""
        self.word.cache_clear()
        self.value.cache_clear()

    @contextmanager
    def noting(self) -> Iterator[Nodes]:
        """Collect every node of the values whose words are asked for meanwhile."""
        nodes, make = Nodes(), self._make

        def noted(tag: int, shape: int, size: int, items: bytes) -> int:
            word = make(tag, shape, size, items)
            nodes.setdefault(word, (int(tag), int(shape), size, items))
            return word

        self.word.cache_clear()
        self._make = noted
        try:
            yield nodes
        finally:
            self._make = make

    def restore(self, nodes: Nodes) -> bool:
        """Make the nodes of another run again. Whether each gets the word that it had there."""
        return all(self._make(*node) == word for word, node in nodes.items())

    def _node(self, tag: Tag, shape: int, parts: Sequence[Value]) -> int:
        items = array("I", [self.word(p) if type(p) in _HASHED else self._word(p) for p in parts])
        return self._make(tag, shape, len(items), items.tobytes())

    def _name(self, tag: Tag, text: str) -> int:
        return self._make(tag, tag, len(text), array("I", map(ord, text)).tobytes())

    def _word(self, value: Value) -> int:
        match value:
            case Boolean():
                return (value is TRUE) << 3 | Tag.BOOLEAN
            case int() if -_SMALL_LIMIT <= value < _SMALL_LIMIT:
                return (value << 3 | Tag.SMALL) & 0xFFFFFFFF
            case int():
                size = max(2, (value if value > 0 else ~value).bit_length() // 32 + 1)
                limbs = value.to_bytes(4 * size, "little", signed=True)
                return self._make(Tag.BIG, Tag.BIG, size, limbs)
            case str():
                return self._name(Tag.STRING, value)
            case ModelValue():
                return self._name(Tag.MODEL, value.name)
            case tuple():
                return self._node(Tag.FUNCTION, 0, value)
            case Function():
                domain = self.word(frozenset(value))
                return self._node(Tag.FUNCTION, domain, [item for _, item in entries(value)])
            case frozenset():
                return self._node(Tag.SET, Tag.SET, ordered(value))
            case SymbolicSet():
                return self._node(Tag.SYMBOLIC, value.shape << 3 | Tag.SYMBOLIC, value.parts)

    def _parts(self, word: int) -> tuple[int, list[int]]:
        address = self._base + (word & ~7) * 2
        size, shape = words_at(address, 2)
        return shape, list(words_at(address + 8, size))

    def _value(self, word: int) -> Value:
        tag = word & 7
        if tag == Tag.SMALL:
            return ((word ^ 1 << 31) - (1 << 31)) >> 3
        if tag == Tag.BOOLEAN:
            return TRUE if word >> 3 else FALSE
        shape, items = self._parts(word)
        if tag == Tag.BIG:
            limbs = string_at(self._base + (word & ~7) * 2 + 8, 4 * len(items))
            return int.from_bytes(limbs, "little", signed=True)
        if tag in (Tag.STRING, Tag.MODEL):
            text = "".join(map(chr, items))
            return text if tag == Tag.STRING else ModelValue(text)
        parts = tuple([self.value(item) for item in items])
        if tag == Tag.SET:
            return frozenset(parts)
        if tag == Tag.SYMBOLIC:
            return SymbolicSet(Shape(shape >> 3), parts)
        if not shape:
            return parts
        keys = [self.value(key) for key in self._parts(shape)[1]]
        return Function(dict(zip(keys, parts, strict=True)))
