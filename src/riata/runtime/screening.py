"""A quick test that lets most states of a run skip their checks.

Nearly every check is a range that holds. Written out as one Python function, as `dataclasses`
writes its methods, the ranges of a model cost less than half of what a loop over them does. A
screen never reports anything: where it is in doubt, the checks themselves run.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from keyword import iskeyword
from typing import Any

from riata.runtime.checks import AttributeCheck, Check
from riata.runtime.rules import Rule

Screen = Callable[[object], bool]
"""Whether a model is sure to pass."""

_FUNCTION = """
def screen(model):
    try:
        {}
        return True
    except (AttributeError, ArithmeticError):  # A Decimal refuses to be compared with NaN.
        return False
"""
_RANGE = """
        value = model.{path}
        if type(value) is not int and type(value) is not float: return False
        if not low{number} {above} value {below} high{number}: return False
"""


def doubt(model: object) -> bool:
    return False


@lru_cache(maxsize=1024)
def screen_for(checks: tuple[Check, ...]) -> Screen:
    ranges: list[tuple[str, Rule]] = []
    for one in checks:
        if not isinstance(one, AttributeCheck) or not all(map(_can_be_written, one.paths)):
            return doubt
        for rule in one.rules:
            if not isinstance(rule, Rule):
                return doubt
            ranges += [(path, rule) for path in one.paths]
    names: dict[str, Any] = {}
    tests = []
    for number, (path, rule) in enumerate(ranges):
        names[f"low{number}"], names[f"high{number}"] = rule.interior
        above, below = ("<" if rule.complaints(edge) else "<=" for edge in rule.interior)
        tests.append(_RANGE.format(path=path, number=number, above=above, below=below))
    exec(_FUNCTION.format("".join(tests)), names)
    screen: Screen = names["screen"]
    return screen


def _can_be_written(path: str) -> bool:
    """Paths are the only text of the user's in the function. Python would normalise non-ASCII."""
    return path.isascii() and all(p.isidentifier() and not iskeyword(p) for p in path.split("."))
