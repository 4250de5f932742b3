"""A step's guards and writes, in few words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from riata.core.stories import Edit
from riata.core.values import Function, Value, brief, entries, show
from riata.explaining.tla.behaviour import NO_VALUE, Behaviour
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.steps import Guard, Write
from riata.semantics.library.operands import integer

COUNTER = "pc"
"""The variable that PlusCal, and most authors, keep each process's place in."""
_AGE = re.compile(
    r"(m_?|leader_?)?(term|bal|ballot|epoch|view|round)(_?(no|num|number))?", re.IGNORECASE
)
_ENDS = re.compile(r"m?_?(source|src|from|sender|dest|dst|to|receiver)", re.IGNORECASE)
_WIDTH = 72
_NEGATIONS = {"=": "#", "#": "=", "\\in": "\\notin", "\\notin": "\\in"}
_NEGATIONS |= {"<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def is_tag(field: Value) -> bool:
    """Whether a field of this name usually says what a record is."""
    return str(field).lower().endswith(("type", "kind", "tag"))


def is_age(field: Value) -> bool:
    """Whether a field of this name usually says how old a message is."""
    return bool(_AGE.fullmatch(str(field)))


def compact(value: Value, width: int = _WIDTH) -> str:
    """Of a long record, the fields that fit, beginning with those that tell most."""
    text = show(value)
    if len(text) <= width or not (type(value) is Function and text.startswith("[")):
        return brief(value, width)

    def order(entry: tuple[Value, Value]) -> tuple[bool, bool, bool, int]:
        name, each = entry
        return not is_tag(name), not _ENDS.fullmatch(str(name)), not is_age(name), len(show(each))

    fields: list[str] = []
    for name, each in sorted(entries(value), key=order):
        field = f"{name} |-> {compact(each, width // 2 + 8)}"
        if fields and len(", ".join([*fields, field])) > width - 7:
            return f"[{', '.join(fields)}, ...]"
        fields.append(field)
    return f"[{', '.join(fields)}]"


def guard_text(behaviour: Behaviour, guard: Guard) -> str:
    """As a formula that is true."""
    site = guard.site
    if guard.value:
        return with_values(behaviour, site)
    try:
        sides = [with_values(behaviour, each) for each in site.operands]
    except NO_VALUE:
        sides = []
    if site.operator in _NEGATIONS and sides:
        return f" {_NEGATIONS[site.operator]} ".join(sides)
    if site.operator == "~" and sides:
        return sides[0]
    text = with_values(behaviour, site)
    return f"~({text})" if " " in text else f"~{text}"


def place_text(places: Places, write: Write) -> str:
    keys = "".join(
        text if len(text := places.selectors((key,))) <= _WIDTH else f"[{compact(key)}]"
        for key in write.path
    )
    return write.variable + keys


def is_in_bag(write: Write) -> bool:
    """Whether it changes the number of copies of a record."""
    counts = [each for each in (write.old, write.new) if each is not None]
    is_record = bool(write.path) and type(write.path[-1]) is Function
    is_count = all(type(each) is int for each in counts) and write.old != write.new
    return write.edit is Edit.SET and is_record and is_count


def write_text(places: Places, write: Write) -> str:
    place, again = place_text(places, write), " again" * (write.old == write.new)
    if is_in_bag(write):
        bag, message = place_text(places, write._replace(path=write.path[:-1])), write.path[-1]
        if integer(write.new or 0) > integer(write.old or 0):
            return f"adds {compact(message)} to {bag}"
        return f"removes {compact(message)} from {bag}"
    if write.new is None:
        assert write.old is not None
        if write.edit is Edit.SET:
            return f"removes {place}"
        return f"removes {compact(write.old)} from {place}"
    if write.edit is Edit.ADD:
        return f"adds {compact(write.new)} to {place}{again}"
    return f"sets {place} to {compact(write.new)}{again}"


def writes_text(texts: Sequence[str]) -> str:
    """`sets x to 1, y to 2; adds 3 to z`"""
    verbs: dict[str, list[str]] = {}
    for text in texts:
        verb, _, rest = text.partition(" ")
        verbs.setdefault(verb, []).append(rest)
    return cut("; ".join(f"{verb} {', '.join(rests)}" for verb, rests in verbs.items()), 400)
