"""Run tree-sitter on a module, and find the first token at which it cannot go on."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from functools import cache

import tree_sitter_tlaplus
from tree_sitter import Language, LogType, Node, Parser

from riata.frontend.syntax.layout import Layout
from riata.frontend.syntax.nesting import open_bullets
from riata.frontend.syntax.parse_errors import explain

_CHUNK = 1024
_PROCESS = re.compile(r"process version:.* row:(\d+), col:(\d+)")
_AFTER_LIST = re.compile(r"\s*+(\[\]|□|EXCEPT\b|RECURSIVE\b|\w++(?=.*(?:==|≜)|\s*+(?:==|≜)))")
"""What ends a bulleted list wherever it stands, but for the grammar only if it is far enough left:
the next arm of a `CASE`, an `EXCEPT`, and the next definition."""
_MAX_REREAD = 1_000_000
"""How many bytes may be parsed again for the sake of such tokens."""


@cache
def _language() -> Language:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return Language(tree_sitter_tlaplus.language())


def parse(layout: Layout) -> Node:
    """The node of the module, which has no errors in it."""
    allowance = _MAX_REREAD
    while (module := _module(layout.data)) is None:
        stuck = _stuck_at(layout.data)
        for data, additions, end in _moved_left(layout.data, stuck):
            allowance -= len(data)
            if allowance > 0 and (_module(data) or _stuck_at(data) >= end):
                layout.data = data
                layout.grow(additions)
                break
        else:
            raise explain(layout, stuck)
    return module


def _module(data: bytes) -> Node | None:
    root = Parser(_language()).parse(data).root_node
    modules = (node for node in root.named_children if node.type == "module")
    return None if root.has_error else next(modules, None)


def _moved_left(data: bytes, stuck: int) -> Iterator[tuple[bytes, list[tuple[int, int]], int]]:
    """The code with the next token on a line of its own, under each open bullet in turn.

    Each comes with what was added where, and the token's new end. No other token changes column.
    """
    token = _AFTER_LIST.match(code := data.decode(), len(data[:stuck].decode(errors="ignore")))
    if token is None:
        return
    before = code[: token.start(1)]
    column = len(before) - before.rfind("\n") - 1
    start = len(before.encode())
    end = start + len(token[1].encode())
    after = b"\n" + b" " * (column + len(token[1]))
    for bullet in open_bullets(before):
        if bullet < column:
            indent = b"\n" + b" " * bullet
            moved = b"".join((data[:start], indent, data[start:end], after, data[end:]))
            yield moved, [(start, len(indent)), (end, len(after))], end + len(indent)


def _stuck_at(data: bytes) -> int:
    """The offset after the last token that could be read.

    Error nodes are no guide, as recovery may wrap a whole module in one. The parser's log is: it
    resumes a paused reading only when every reading has failed.
    """
    last = furthest = (0, 0)
    stuck = False

    def log(kind: LogType, message: str) -> None:
        nonlocal last, furthest, stuck
        if stuck or kind != LogType.PARSE:
            return
        if process := _PROCESS.match(message):
            last = (int(process[1]), int(process[2]))
        elif message.startswith("detect_error"):
            furthest = max(furthest, last)
        elif message.startswith("resume version"):
            stuck = True

    def read(offset: int, _point: object) -> bytes:
        return b"" if stuck else data[offset : offset + _CHUNK]

    Parser(_language(), logger=log).parse(read)
    row, column = furthest
    return sum(len(line) + 1 for line in data.split(b"\n")[:row]) + column
