"""The types of a spec's names, as a table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise

from riata.views.screen import Screen, Style

_WIDEST_NAME = 24
"""A longer name does not push the other types aside."""
_LEAST_ROOM = 20
_MARK = re.compile(r"(?P<open>[({]|<<)|(?P<close>[)}]|>>)|(?<=,) | (?=\| )")


def type_lines(sections: Mapping[str, Mapping[str, str]], screen: Screen) -> list[str]:
    lines = []
    for title, types in sections.items():
        if types:
            width = max((len(name) for name in types if len(name) <= _WIDEST_NAME), default=0)
            lines.append(screen.paint(title.upper(), Style.LANDMARK))
            for name, type in types.items():
                first, *rest = _wrapped(type, screen.room - width - 5)
                label = screen.paint(name.ljust(width), Style.STRONG)
                lines.append(f"  {label} : {screen.paint(first)}")
                lines += [" " * (width + 5) + screen.paint(line) for line in rest]
            lines.append("")
    return lines


def _wrapped(type: str, room: int) -> list[str]:
    """Break it at its outermost joints. Each record of a variant starts a line."""
    if len(type) <= room or room < _LEAST_ROOM or not (joints := _outermost_joints(type)):
        return [type]
    lines: list[str] = []
    is_open = False
    for start, end in pairwise([-1, *joints, len(type)]):
        piece = type[start + 1 : end]
        if is_open and not piece.startswith("| {") and len(lines[-1]) + len(piece) < room:
            lines[-1] += f" {piece}"
        else:
            indent = "  " if lines else ""
            parts = _wrapped(piece, room - len(indent))
            lines += [indent + part for part in parts]
            is_open = len(parts) == 1
    return lines


def _outermost_joints(type: str) -> list[int]:
    """The spaces after commas, or else before bars, that lie within the fewest brackets."""
    joints: dict[tuple[int, bool], list[int]] = {}
    depth = 0
    for mark in _MARK.finditer(type):
        depth += bool(mark["open"]) - bool(mark["close"])
        if mark[0] == " ":
            joints.setdefault((depth, type[mark.start() - 1] != ","), []).append(mark.start())
    return joints[min(joints)] if joints else []
