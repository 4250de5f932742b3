"""What an explanation calls a predicate. A lambda goes by the text of its body."""

from __future__ import annotations

from functools import lru_cache
from types import CodeType, FunctionType

from riata.runtime.temporal.terms import Predicate


def name_of_predicate(predicate: Predicate) -> str:
    if isinstance(predicate, str):
        return predicate
    if isinstance(predicate, FunctionType) and predicate.__name__ == "<lambda>":
        return _body(predicate.__code__, predicate.__code__.co_filename)
    named = getattr(predicate, "func", predicate)  # That of `functools.partial`.
    return str(getattr(named, "__name__", type(named).__name__))


@lru_cache(maxsize=256)
def _body(code: CodeType, file: str) -> str:
    import ast
    import linecache

    # Several lambdas may share a line. Only the instructions know their columns.
    places = {
        (line, column)
        for line, _, column, end in code.co_positions()
        if line is not None and column is not None and (column, end) != (0, 0)
    }
    try:
        module = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        module = ast.parse("")
    for node in reversed(list(ast.walk(module))):  # One within another comes first.
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            inside = [part for part in ast.walk(node.body) if isinstance(part, ast.expr)]
            if places & {(part.lineno, part.col_offset) for part in inside}:
                return ast.unparse(node.body)
    return f"lambda of line {code.co_firstlineno}"
