"""The built-in rules for the value of an attribute."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sized
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, SupportsFloat

from riata.runtime.declarations import require_flag

_COMPARISONS = {
    "gt": (operator.gt, "greater than"),
    "ge": (operator.ge, "greater than or equal to"),
    "lt": (operator.lt, "less than"),
    "le": (operator.le, "less than or equal to"),
    "eq": (operator.eq, "equal to"),
    "ne": (operator.ne, "other than"),
}


@dataclass(frozen=True)
class Rule:
    text: str
    complaints: Callable[[Any], list[str]]
    interior: tuple[Any, Any] = (0, 0)
    """Every number strictly between these two passes, which is quick to test."""

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class _Limit:
    compare: Callable[[Any, Any], Any]
    bound: Any
    phrase: str


_FLAGS = {
    "positive": _Limit(operator.gt, 0, "positive"),
    "negative": _Limit(operator.lt, 0, "negative"),
    "zero": _Limit(operator.eq, 0, "zero"),
    "not_zero": _Limit(operator.ne, 0, "other than 0"),
    "finite": _Limit(lambda value, bound: -bound < value < bound, math.inf, "finite"),
    "infinite": _Limit(lambda value, bound: value in (-bound, bound), math.inf, "infinite"),
}


def number(
    *,
    gt: SupportsFloat | None = None,
    ge: SupportsFloat | None = None,
    lt: SupportsFloat | None = None,
    le: SupportsFloat | None = None,
    eq: SupportsFloat | None = None,
    ne: SupportsFloat | None = None,
    positive: bool = False,
    negative: bool = False,
    zero: bool = False,
    not_zero: bool = False,
    finite: bool = False,
    infinite: bool = False,
) -> Rule:
    """The value is a number that meets every option. A `bool` and NaN are not numbers."""
    bounds = zip(_COMPARISONS, (gt, ge, lt, le, eq, ne), strict=True)
    flags = zip(_FLAGS, (positive, negative, zero, not_zero, finite, infinite), strict=True)
    options = {
        f"{name}={bound}": _limit(name, bound) for name, bound in bounds if bound is not None
    }
    for name, flag in flags:
        require_flag(name, flag)
        if flag:
            options[f"{name}=True"] = _FLAGS[name]
    limits = list(options.values())

    def complaints(value: Any) -> list[str]:
        if not is_number(value):
            return ["is not a number"]
        value = _comparable(value)
        return [f"must be {one.phrase}" for one in limits if not one.compare(value, one.bound)]

    return Rule(f"number({', '.join(options)})", complaints, _interior(limits))


def present() -> Rule:
    """The value is not `None`, false, NaN or empty. The number 0 is present."""
    return Rule("present()", _absence, (-math.inf, math.inf))


def is_number(value: Any) -> bool:
    return _is_numeric(value) and not _is_nan(value)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | Real | Decimal) and not isinstance(value, bool)


def _is_nan(value: Any) -> bool:
    return value.is_nan() if isinstance(value, Decimal) else bool(value != value)


def _comparable(value: Any) -> Any:
    """A `Decimal` cannot be compared with NumPy's integers."""
    return int(value) if isinstance(value, Integral) else value


def _limit(name: str, bound: object) -> _Limit:
    if not is_number(bound):
        raise TypeError(f"{name} must be a number, not {bound!r}")
    compare, words = _COMPARISONS[name]
    return _Limit(compare, _comparable(bound), f"{words} {bound}")


def _interior(limits: list[_Limit]) -> tuple[Any, Any]:
    low, high = -math.inf, math.inf
    for limit in limits:
        if limit.compare in (operator.gt, operator.ge):
            low = max(low, limit.bound)
        elif limit.compare in (operator.lt, operator.le):
            high = min(high, limit.bound)
        elif limit is not _FLAGS["finite"]:
            return 0, 0
    return low, high


def _absence(value: Any) -> list[str]:
    if value is None:
        return ["can't be None"]
    if _is_numeric(value):
        return ["can't be NaN"] if _is_nan(value) else []
    if getattr(value, "shape", None) == ():  # NumPy's Booleans, and its arrays of no dimension.
        return _absence(value.item())
    if isinstance(value, Sized):
        return [] if len(value) else ["can't be empty"]
    return ["can't be false"] if value is False else []
