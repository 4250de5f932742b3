"""Values as TLA+ text, in the notation that TLC prints."""

from __future__ import annotations

import re

from riata.core.text import clipped
from riata.core.values.kinds import Function, Shape, SymbolicSet, Value, function
from riata.core.values.order import entries, ordered

_ESCAPES = str.maketrans(
    {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\f": "\\f"}
)
_FIELD = re.compile(r"\w*[A-Za-z]\w*", re.ASCII)
_PLAIN_BITS = 2000
"""`str` may be set to refuse integers of more than 640 digits."""
_NOTATION = {
    Shape.NAT: "Nat",
    Shape.INT: "Int",
    Shape.STRING: "STRING",
    Shape.RANGE: "{}..{}",
    Shape.SEQUENCES: "Seq({})",
    Shape.SUBSETS: "SUBSET ({})",
    Shape.K_SUBSETS: "kSubset({1}, {0})",
    Shape.UNION: "({} \\cup {})",
    Shape.INTERSECTION: "({} \\cap {})",
    Shape.DIFFERENCE: "({} \\ {})",
}


def show(value: Value) -> str:
    """The value as a TLA+ expression."""
    if type(value) is str:
        return f'"{value.translate(_ESCAPES)}"'
    if type(value) is int:
        return str(value) if value.bit_length() < _PLAIN_BITS else _show_huge(value)
    if type(value) is tuple:
        return f"<<{', '.join([show(item) for item in value])}>>"
    if type(value) is frozenset:
        return f"{{{', '.join([show(element) for element in ordered(value)])}}}"
    if type(value) is Function:
        if _is_record(value):
            return f"[{', '.join([f'{k} |-> {show(v)}' for k, v in entries(value)])}]"
        return f"({' @@ '.join([f'{show(k)} :> {show(v)}' for k, v in entries(value)])})"
    if type(value) is SymbolicSet:
        return _show_symbolic(value)
    return repr(value)


def brief(value: Value, width: int = 160) -> str:
    """`show`, cut short to fit in a message."""
    return clipped(show(value), width, " ...")


def _show_huge(value: int) -> str:
    from decimal import Decimal

    return str(Decimal(value))


def _is_record(value: Function) -> bool:
    return all(type(key) is str and _FIELD.fullmatch(key) for key in value)


def _show_symbolic(value: SymbolicSet) -> str:
    if value.shape is Shape.ADJUSTED:
        base, added, removed = value.parts
        text = f"({show(base)} \\ {show(removed)})" if removed else show(base)
        return f"({text} \\cup {show(added)})" if added else text
    if value.shape is not Shape.FUNCTIONS:
        return _NOTATION[value.shape].format(*map(show, value.parts))
    domain, *ranges = value.parts
    assert isinstance(domain, frozenset)
    if len(set(ranges)) == 1:
        return f"[{show(domain)} -> {show(ranges[0])}]"
    fields = function(dict(zip(ordered(domain), ranges, strict=True)))
    if isinstance(fields, tuple):
        return "(" + " \\X ".join(map(show, ranges)) + ")"
    return f"[{', '.join(f'{name} : {show(part)}' for name, part in entries(fields))}]"
