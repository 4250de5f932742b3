"""Bound the depth of bulleted lists and proofs before parsing.

tree-sitter's scanner keeps both on stacks that it copies, unchecked, into a fixed buffer.
"""

from __future__ import annotations

import re
from bisect import bisect_left

MAX_DEPTH = 100
"""For lists, and again for proofs. Together they take 700 of the buffer's 1,024 bytes."""
MAX_BULLET_COLUMN = 2_000

_JUNCTION = r"(?:/\\|\\/|[∧∨])"
_BEFORE_EXPRESSION = (
    "IF THEN ELSE IN CASE ENABLED UNCHANGED SUBSET UNION DOMAIN ASSUME ASSUMPTION AXIOM THEOREM "
    "LEMMA PROPOSITION COROLLARY PROVE SUFFICES HAVE WITNESS BY ONLY USE HIDE DEF DEFS"
).replace(" ", "|")
_END_OF_OPERAND = (
    r"""[}'"⟩]|>>|(?<!\[)\]|(?<!\([-+./])(?<!\(\\X)\)"""
    rf"|(?:(?<![\\\w])|(?<=/\\))(?:\d++|(?!(?:{_BEFORE_EXPRESSION})\b)[A-Za-z_]\w*+)"
)
_TOKEN = re.compile(
    r"(?![ \n])(?:"  # Most of the code is blanked comments, which this passes over quickly.
    rf"(?:{_END_OF_OPERAND}) *+{_JUNCTION}|(?P<bullet>{_JUNCTION})"
    r"|<(?P<step>\d{1,9}|[+*])>(?P<qed>[\w.]*+\s*+QED\b)?"
    r"|(?P<theorem>\b(?:THEOREM|LEMMA|PROPOSITION|COROLLARY)\b)|(?P<proof>\bPROOF\s*+(?=<\*>)))"
)


class TooDeep(Exception):
    def __init__(self, message: str, token: re.Match[str]) -> None:
        super().__init__(message)
        self.start, self.end = token.span()


def open_bullets(code: str) -> list[int]:
    """The columns of the lists that may be open at the end of the code, innermost first."""
    columns: list[int] = []
    for token in _TOKEN.finditer(code):
        if token["bullet"]:
            column = token.start() - code.rfind("\n", 0, token.start()) - 1
            columns[bisect_left(columns, column) :] = [column]
    return columns[::-1]


def rightmost_bullet(code: str) -> int:
    """The greatest column of what may be a bullet. The depths that it checks are upper bounds."""
    columns: list[int] = []
    levels: set[int] = set()
    unnumbered = line = scanned = rightmost = 0
    for token in _TOKEN.finditer(code):
        if token["bullet"]:
            line = code.rfind("\n", scanned, token.start()) + 1 or line
            scanned = token.start()
            column = scanned - line
            columns[bisect_left(columns, column) :] = [column]
            rightmost = max(rightmost, column)
            if len(columns) > MAX_DEPTH:
                raise TooDeep(f"bulleted lists are nested more than {MAX_DEPTH} deep", token)
            if column >= MAX_BULLET_COLUMN:
                raise TooDeep(f"this bullet is beyond column {MAX_BULLET_COLUMN:,}", token)
        elif token["theorem"]:
            unnumbered = 0
        elif token["proof"] or token["step"] == "+":
            unnumbered += 1
        elif token["step"] == "*":
            unnumbered -= bool(token["qed"] and unnumbered)
        elif token["step"]:
            levels.add(int(token["step"]))
        if len(levels) + unnumbered > MAX_DEPTH:
            raise TooDeep(f"proofs are nested more than {MAX_DEPTH} deep", token)
    return rightmost
