"""NuSMV's values and the operators on them.

Reals are exact fractions, words wrap, and `/` and `mod` on integers truncate towards zero.
An operation with no value raises `Unknown`, and leaves its atom unknown at that step.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from riata.core.values import Boolean, ModelValue, Value
from riata.explaining.ltl.syntax import NUMBER

MAX_WIDTH = 4096
_NUMBER = re.compile(rf"(-?)({NUMBER})")
_WORD = re.compile(r"0([us]?)([bodh])([0-9]*)_(.*)")
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}


class Unknown(Exception):
    """The message completes the sentence "The atom has no value: ..."."""


class Word(NamedTuple):
    number: int
    width: int
    signed: bool


class Unlisted(NamedTuple):
    """A name that is not in the trace: a symbol that never occurs, or a variable left out."""

    name: str


class Choices(NamedTuple):
    """A set, as values and ranges."""

    members: tuple[Any, ...]


def from_trace(value: Value) -> Any:
    if type(value) is Boolean:
        return bool(value)
    if type(value) is ModelValue and (found := _NUMBER.fullmatch(value.name)):
        return apply("negate", number(found[2])) if found[1] else number(found[2])
    return value


def number(text: str) -> int | Fraction | Word:
    try:
        if word := _WORD.fullmatch(text.lower()):
            digits, base = word[4].replace("_", ""), _BASES[word[2]]
            width = int(word[3]) if word[3] else len(digits) * (base - 1).bit_length()
            return _word(int(digits, base), width, word[1] == "s")
        return int(text) if text.isdigit() else Fraction(text.lstrip("fF'"))
    except (ValueError, ZeroDivisionError):
        raise Unknown(f"{text} is not a number") from None


def truth(value: Any) -> bool:
    """Releases before NuSMV 2.5 print Booleans as 0 and 1."""
    if type(value) in (bool, int) and value in (0, 1):
        return bool(value)
    raise _misfit("a Boolean is needed", value)


def integer(value: Any) -> int:
    if type(value) is Word:
        return value.number
    if type(value) in (bool, int):
        return int(value)
    raise _misfit("an integer is needed", value)


def apply(symbol: str, *operands: Any) -> Any:
    """An operator or a function, on the values of its operands."""
    if symbol in _ARITHMETIC:
        return _calculate(symbol, operands)
    if symbol in _LOGIC:
        if type(operands[0]) is Word:
            return _calculate(symbol, operands)
        return bool(_LOGIC[symbol](*[int(truth(operand)) for operand in operands]) & 1)
    return _OTHERS[symbol](*operands)


def _calculate(symbol: str, operands: tuple[Any, ...]) -> Any:
    first = operands[0]
    calculate = _ARITHMETIC.get(symbol) or _LOGIC[symbol]
    if type(first) is Word:
        if not all(type(o) is Word and o.width == first.width for o in operands):
            raise _misfit(f"{symbol} needs words of one width", *operands)
        result = calculate(*[operand.number for operand in operands])
        return result if symbol in _ORDER else _word(result, first.width, first.signed)
    if not all(type(operand) in (int, Fraction) for operand in operands):
        raise _misfit(f"{symbol} needs numbers", *operands)
    return calculate(*operands)


def _misfit(complaint: str, *operands: Any) -> Unknown:
    for operand in operands:
        if type(operand) is Unlisted:
            return Unknown(f"the trace does not give {operand.name}")
    return Unknown(complaint)


def _word(number: int, width: int, signed: bool) -> Word:
    if not 0 < width <= MAX_WIDTH:
        raise Unknown(f"a word must have from 1 to {MAX_WIDTH:,} bits")
    half = 1 << (width - 1) if signed else 0
    return Word((number + half) % (1 << width) - half, width, signed)


def _as_word(value: Any) -> Word:
    if type(value) is not Word:
        raise _misfit("a word is needed", value)
    return value


def _divide(left: Any, right: Any) -> Any:
    if right == 0:
        raise Unknown("it divides by zero")
    quotient = Fraction(left) / right
    return math.trunc(quotient) if type(left) is type(right) is int else quotient


def _equal(left: Any, right: Any) -> bool:
    kinds = {type(left), type(right)}
    if Unlisted in kinds and ModelValue not in kinds:
        raise _misfit("", left, right)
    if Choices in kinds:
        raise Unknown("it compares sets")
    if Word in kinds:
        return integer(left) == integer(right)
    return bool(left == right)


def _members(value: Any) -> tuple[Any, ...]:
    return value.members if type(value) is Choices else (value,)


def _within(left: Any, right: Any) -> bool:
    if any(type(member) is range for member in _members(left)):
        raise Unknown("a range is on the left of in")
    return all(
        any(
            type(value) is int and value in member
            if type(member) is range
            else _equal(value, member)
            for member in _members(right)
        )
        for value in _members(left)
    )


def _shift(shift: Callable[[int, int], int], value: Any, amount: Any) -> Word:
    word = _as_word(value)
    if not 0 <= integer(amount) <= word.width:
        raise Unknown("it shifts a word by more than its width")
    return _word(shift(word.number, integer(amount)), word.width, word.signed)


def _bits(value: Any, high: Any, low: Any) -> Word:
    word, high, low = _as_word(value), integer(high), integer(low)
    if not 0 <= low <= high < word.width:
        raise Unknown("it selects bits that the word does not have")
    return _word(word.number >> low, high - low + 1, False)


def _concatenate(left: Any, right: Any) -> Word:
    high, low = _as_word(left), _recast(right, False)
    return _word(high.number << low.width | low.number, high.width + low.width, False)


def _recast(value: Any, signed: bool) -> Word:
    word = _as_word(value)
    return _word(word.number, word.width, signed)


def _resize(value: Any, size: Any) -> Word:
    """A signed word that is narrowed keeps its sign bit."""
    word = _as_word(value)
    resized = _word(word.number, integer(size), word.signed)
    if word.signed and (resized.number < 0) != (word.number < 0):
        return _word(resized.number + (1 << (resized.width - 1)), resized.width, True)
    return resized


_ORDER: dict[str, Callable[..., Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **_ORDER,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "mod": lambda left, right: left - right * math.trunc(_divide(left, right)),
    "negate": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
}
_LOGIC: dict[str, Callable[..., Any]] = {
    "!": operator.invert,
    "&": operator.and_,
    "|": operator.or_,
    "xor": operator.xor,
    "xnor": lambda left, right: ~(left ^ right),
    "<->": lambda left, right: ~(left ^ right),
    "->": lambda left, right: ~left | right,
}
_OTHERS: dict[str, Callable[..., Any]] = {
    "=": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "in": _within,
    "set": lambda *items: Choices(tuple(m for item in items for m in _members(item))),
    "union": lambda left, right: Choices(_members(left) + _members(right)),
    "..": lambda low, high: Choices((range(integer(low), integer(high) + 1),)),
    "<<": lambda word, amount: _shift(operator.lshift, word, amount),
    ">>": lambda word, amount: _shift(operator.rshift, word, amount),
    "::": _concatenate,
    "bits": _bits,
    "count": lambda *items: sum(map(truth, items)),
    "toint": integer,
    "bool": lambda value: integer(value) != 0,
    "word1": lambda value: Word(int(truth(value)), 1, False),
    "signed": lambda value: _recast(value, True),
    "unsigned": lambda value: _recast(value, False),
    "sizeof": lambda value: _as_word(value).width,
    "extend": lambda value, more: _resize(value, _as_word(value).width + integer(more)),
    "resize": _resize,
    "swconst": lambda value, width: _word(integer(value), integer(width), True),
    "uwconst": lambda value, width: _word(integer(value), integer(width), False),
}
ARITIES: dict[str, int | None] = {
    "count": None,
    **dict.fromkeys(["abs", "bool", "floor", "next", "signed", "sizeof", "toint"], 1),
    **dict.fromkeys(["unsigned", "word1"], 1),
    **dict.fromkeys(["extend", "max", "min", "resize", "swconst", "uwconst"], 2),
}
"""The functions that a formula may call. `None` is any number of arguments."""
