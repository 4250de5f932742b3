"""Parse JSON within limits. Every reader does it here.

Python's parser recurses on the C stack, and only the recursion limit stops it. `stack` lifts that
limit, so a deep text would end the process. Its depth is therefore measured first.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

MAX_DIGITS = 4000
"""Python itself refuses to read a decimal number of more than 4,300 digits."""

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_NO_BRACKET = rf'(?:{_STRING}|[^"\[\]{{}}]++)++'
_STRING_OR_BRACKET = rf"{_STRING}|[\[\]{{}}]"
_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


class BadJson(ValueError):
    """A text that is refused. The message says why, and `at` is the offset, or else 0."""

    def __init__(self, message: str, at: int = 0) -> None:
        super().__init__(message)
        self.at = at


class NotJson(BadJson):
    def __init__(self, error: json.JSONDecodeError) -> None:
        self.reason = error.msg.removesuffix(" at").removesuffix(" starting")
        self.line, self.column = error.lineno, error.colno
        super().__init__(f"{self.reason} at line {self.line}, column {self.column}", error.pos)


class TooDeep(BadJson):
    pass


class TooManyDigits(BadJson):
    def __init__(self) -> None:
        super().__init__(f"a number has more than {MAX_DIGITS:,} digits")


class JsonLoader:
    """Raises `BadJson`, as may the hooks, which are those of `json.JSONDecoder`."""

    def __init__(
        self, max_depth: int, *, unique_keys: bool = False, **hooks: Callable[[Any], Any]
    ) -> None:
        self._max_depth = max_depth
        if unique_keys:
            hooks["object_pairs_hook"] = _with_unique_keys
        self._decoder = json.JSONDecoder(strict=True, **hooks)

    def load(self, text: str) -> Any:
        self._check_depth(text)
        return _parsed(self._decoder.decode, text)

    def scanner(self, text: str) -> Callable[[int], tuple[Any, int]]:
        """For a text with several documents: from an offset to the one there, and its end."""
        self._check_depth(text)
        return lambda start: _parsed(self._decoder.raw_decode, text, start)

    def _check_depth(self, text: str) -> None:
        if (at := _too_deep_at(text, self._max_depth)) is not None:
            raise TooDeep(f"it is nested more than {self._max_depth:,} deep", at)


def _parsed(parse: Callable[..., Any], *arguments: object) -> Any:
    try:
        return parse(*arguments)
    except BadJson:
        raise
    except json.JSONDecodeError as error:
        raise NotJson(error) from None
    except (ValueError, ArithmeticError):
        raise TooManyDigits from None


def _with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        twice = next(key for key, _ in pairs if made.pop(key, made) is made)
        raise BadJson(f"an object has the key {json.dumps(twice)} twice")
    return made


def _too_deep_at(text: str, limit: int) -> int | None:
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
