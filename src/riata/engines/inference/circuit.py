"""Evaluate the solver's terms in many states at once, one in each *lane*.

A Boolean is a Python integer with a bit for each lane, and a number is a NumPy array. Numbers wrap
at 64 bits, which may mislead the search for lemmas but cannot reach a proof.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from riata.core.values import FALSE, TRUE, boolean
from riata.engines.symbolic.terms import Form, SmtTerm

Lanes: TypeAlias = "dict[Any, Any]"
"""For each term, its values in all lanes."""
Array: TypeAlias = NDArray[Any]

_AND, _OR, _NOT, _IF, _EXISTS = Form.AND, Form.OR, Form.NOT, Form.IF, Form.EXISTS
_ARITHMETIC: dict[Form, Callable[[Any, Any], Any]] = {
    Form.EQUAL: operator.eq,
    Form.AT_MOST: operator.le,
    Form.ADD: operator.add,
    Form.MULTIPLY: operator.mul,
    Form.DIVIDE: lambda a, b: a // np.maximum(abs(b), 1) * np.sign(b),
    Form.REMAINDER: lambda a, b: a % np.maximum(abs(b), 1),
}


def wrapped(number: int) -> int:
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


def to_bits(truths: Array) -> int:
    return int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little")


def rows_to_bits(truths: Array) -> list[int]:
    """An integer for each row of a matrix."""
    packed = np.packbits(truths, axis=1, bitorder="little")
    data, width = packed.tobytes(), packed.shape[1]
    return [
        int.from_bytes(data[row * width : (row + 1) * width], "little")
        for row in range(len(truths))
    ]


def to_bytes(rows: Sequence[int], lanes: int) -> Array:
    """A row of bytes for each integer."""
    width = (lanes + 7) // 8
    data = b"".join([bits.to_bytes(width, "little") for bits in rows])
    return np.frombuffer(data, np.uint8).reshape(len(rows), width)


def to_truths(rows: Sequence[int], lanes: int) -> Array:
    return np.unpackbits(to_bytes(rows, lanes), axis=1, count=lanes, bitorder="little").view(bool)


def in_lane(values: Lanes, variables: Iterable[SmtTerm], lane: int) -> dict[SmtTerm, Any]:
    """As the solver would give them."""
    return {
        each: boolean(values[each] >> lane & 1) if each.is_boolean else int(values[each][lane])
        for each in variables
    }


class Circuit:
    """The terms under some roots, in an order in which they can be computed.

    Those that an `earlier` circuit has computed are left out.
    """

    def __init__(self, roots: Iterable[Any], earlier: Circuit | None = None) -> None:
        self.variables: list[SmtTerm] = []
        self._numbers: list[int] = []
        self._steps: list[tuple[SmtTerm, Form, tuple[Any, ...]]] = []
        self._seen: set[Any] = set(earlier._seen) if earlier else {TRUE, FALSE}
        for root in roots:
            if root not in self._seen:
                self._add(root)

    def __len__(self) -> int:
        return len(self._steps)

    def _add(self, term: Any) -> None:
        self._seen.add(term)
        if type(term) is int:
            self._numbers.append(term)
        elif term.form is Form.VARIABLE:
            self.variables.append(term)
        else:
            for arg in term.args:
                if arg not in self._seen:
                    self._add(arg)
            self._steps.append((term, term.form, term.args))

    def run(self, values: Lanes, lanes: int) -> None:
        """Add to `values`, which must have those of the variables."""
        every = values[TRUE] = (1 << lanes) - 1
        values[FALSE] = 0
        for number in self._numbers:
            values[number] = np.full(lanes, wrapped(number), np.int64)
        for term, form, args in self._steps:
            if form is _AND:
                value: Any = every
                for arg in args:
                    value &= values[arg]
            elif form is _OR:
                value = 0
                for arg in args:
                    value |= values[arg]
            elif form is _NOT:
                value = every ^ values[args[0]]
            elif form is _IF:
                condition, then, otherwise = values[args[0]], values[args[1]], values[args[2]]
                if term.is_boolean:
                    value = otherwise ^ (condition & (then ^ otherwise))
                elif condition:
                    value = np.where(to_truths([condition], lanes)[0], then, otherwise)
                else:
                    value = otherwise
            elif form is _EXISTS:  # Its variables have been guessed.
                value = values[args[0]]
            else:
                value = _ARITHMETIC[form](values[args[0]], values[args[1]])
                if term.is_boolean:
                    value = to_bits(value)
            values[term] = value
