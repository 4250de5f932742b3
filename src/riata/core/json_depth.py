"""Measure how deeply a JSON text nests, before it is parsed.

Python's parser recurses on the C stack, and only the recursion limit stops it. `stack` raises that
limit for every thread, so a deep text would end the process instead of raising `RecursionError`.
"""

from __future__ import annotations

import re
from itertools import accumulate

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_NO_BRACKET = rf'(?:{_STRING}|[^"\[\]{{}}]++)++'
_STRING_OR_BRACKET = rf"{_STRING}|[\[\]{{}}]"
_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


def too_deep_at(text: str, limit: int) -> int | None:
    """The offset of the first bracket that opens a level past the limit, if there is one."""
    if text.count("[") + text.count("{") <= limit:
        return None
    depths = accumulate(map(_CHANGE.__getitem__, re.sub(_NO_BRACKET, "", text)))
    if any(map(limit.__lt__, depths)):
        depth = 0
        for token in re.finditer(_STRING_OR_BRACKET, text):
            depth += _CHANGE.get(token[0], 0)
            if depth > limit:
                return token.start()
    return None
