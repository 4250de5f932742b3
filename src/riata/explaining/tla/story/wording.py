"""A step's guards and writes, in few words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from riata.core.stories import Edit
from riata.core.values import Function, Value, brief, entries, show
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import cut, with_values
from riata.explaining.tla.steps import Guard, Write
from riata.semantics.library.operands import integer

COUNTER = "pc"
"""The variable that PlusCal, and most authors, keep each process's place in."""
_AGE = re.compile(
    r"(m_?|leader_?)?(term|bal|ballot|epoch|view|round)(_?(no|num|number))?", re.IGNORECASE
)
_FROM = re.compile(r"m?_?(source|src|from|sender)", re.IGNORECASE)
_TO = re.compile(r"m?_?(dest|dst|to|receiver)", re.IGNORECASE)
_NOTHING = ("0", "<<>>", "{}", "nil", "null", "none")
_WIDTH = 64
_NEGATIONS = {"=": "#", "#": "=", "\\in": "\\notin", "\\notin": "\\in"}
_NEGATIONS |= {"<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def is_tag(field: Value) -> bool:
    """Whether a field of this name usually says what a record is."""
    return str(field).lower().endswith(("type", "kind", "tag", "method"))


def is_age(field: Value) -> bool:
    """Whether a field of this name usually says how old a message is."""
    return bool(_AGE.fullmatch(str(field)))


def is_message(record: Function) -> bool:
    """Whether it has a type or a sender, as an entry of a log has not."""
    return any(is_tag(name) or _FROM.fullmatch(str(name)) for name, _ in entries(record))


def compact(value: Value, width: int = _WIDTH) -> str:
    """A message is `[vote n1->n2 term=2]`. Of a long record, the fields that tell most."""
    if not (type(value) is Function and show(value).startswith("[")):
        return brief(value, width)
    fields = dict(entries(value))
    tag = next((name for name in fields if is_tag(name)), None)
    words, equals, comma = [], " |-> ", ", "
    if tag is not None:
        words, equals, comma = [brief(fields.pop(tag), width).strip('"')], "=", " "
        ends = [next(filter(end.fullmatch, map(str, fields)), None) for end in (_FROM, _TO)]
        if ends[0] and ends[1]:
            words.append("->".join(brief(fields.pop(str(end)), 24) for end in ends))
    elif len(show(value)) <= width:
        return show(value)
    for name in sorted(fields, key=lambda name: _dullness(name, fields[name])):
        word = f"{name}{equals}{compact(fields[name], width // 2 + 8)}"
        if words and len(comma.join([*words, word])) > width - 6:
            words.append("...")
            break
        words.append(word)
    return f"[{comma.join(words)}]"


def _dullness(field: Value, value: Value) -> tuple[bool, bool, int]:
    text = show(value)
    return not is_age(field), text.lower() in _NOTHING, len(text) + 2 * (type(value) is int)


def guard_text(behaviour: Behaviour, guard: Guard, places: Places) -> str:
    """As a formula that is true."""
    site = guard.site
    if not guard.value and site.operator in (*_NEGATIONS, "~"):
        sides = [with_values(behaviour, each, places) for each in site.operands]
        return f" {_NEGATIONS.get(site.operator or '')} ".join(sides)
    text = with_values(behaviour, site, places)
    return text if guard.value else f"~({text})" if " " in text else f"~{text}"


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
