"""A key of an event's state, such as `log[n2][3].term`, and the part that it names."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from riata.core.diagnostics import RiataError, Source
from riata.core.ir import Model
from riata.core.values import Function, Value, entries, function
from riata.formats.problems import MAX_DEPTH, ValueCounter
from riata.formats.tlc_values import ValueReader
from riata.frontend.syntax.spelling import did_you_mean
from riata.semantics.library import sets
from riata.semantics.matching import LOGS
from riata.validation.logged import Logged, Unreadable

_SELECTOR = re.compile(r"[.\[]")
_FIELD = re.compile(r"\.(\w+)")
_AFTER_KEY = re.compile(r"\s*([,\]])")
_CACHED = 1 << 12
_EXAMPLE = 'a part is written as in TLA+:  job["w1"]  or  log[n2][3].term'


class Place(NamedTuple):
    variable: int
    path: tuple[Logged, ...]
    """It is empty for the whole variable."""


class Partly(tuple[Any, ...]):
    """An argument of which only parts were logged: pairs of a path and a value."""


class Places:
    """Reads keys. `respell` gives the names in a path their likelier reading."""

    def __init__(self, model: Model, respell: Callable[[Value], Logged]) -> None:
        self._module, self._respell = model.name, respell
        self.indices = {variable.name: variable.index for variable in model.variables}
        self.read, self.path = lru_cache(_CACHED)(self._read), lru_cache(_CACHED)(self._path)

    def _read(self, key: str) -> Place:
        name = name_in(key)
        if name not in self.indices:
            known = f"its variables are {', '.join(self.indices)}"
            advice = did_you_mean(name, self.indices) or known
            raise Unreadable(f"`{name or key}` is not a variable of {self._module}", advice)
        return Place(self.indices[name], self.path(key))

    def _path(self, key: str) -> tuple[Logged, ...]:
        at, path = len(name_in(key)), list[Value]()
        while at < len(key):
            field = _FIELD.match(key, at)
            selector, at = (field[1], field.end()) if field else _subscript(key, at)
            path.append(self._respell(selector))
            if len(path) > MAX_DEPTH:
                raise Unreadable(f"a part of `{name_in(key)}` is over {MAX_DEPTH} levels deep")
        return tuple(path)


def name_in(key: str) -> str:
    """The variable or the parameter with which it begins."""
    return _SELECTOR.split(key, 1)[0]


def _subscript(key: str, at: int) -> tuple[Value, int]:
    """`[a]` or `[a, b]`, and its end."""
    source, keys, mark = Source("", key), list[Value](), key[at]
    reader = ValueReader(source, key, ValueCounter(source))
    try:
        while mark == ("," if keys else "["):
            keys.append(reader.value(at + 1))
            after = _AFTER_KEY.match(key, reader.at)
            mark, at = (after[1], after.start(1)) if after else ("", at)
    except RiataError:
        mark = ""
    if mark != "]" or not keys:
        raise Unreadable(f"`{key}` is neither a name nor the path to a part", _EXAMPLE)
    return keys[0] if len(keys) == 1 else tuple(keys), at + 1


def part_fits(logged: Logged, path: tuple[Logged, ...], whole: Value) -> bool:
    """False also if there is no such part."""
    for key in path:
        if (found := LOGS.entry(key, whole)) is None:
            return False
        whole = found[1]
    return LOGS.fits(logged, whole)


def with_part(logged: Logged, path: tuple[Logged, ...], whole: Value | None) -> Value:
    """The value that has what was logged at this path, and is otherwise `whole`."""
    if not path:
        return LOGS.reading(logged, whole)
    found = None if whole is None else LOGS.entry(path[0], whole)
    key, old = found or (LOGS.reading(path[0]), None)
    others: Mapping[Value, Value] = (
        dict(entries(whole)) if isinstance(whole, tuple | Function) else {}
    )
    return function({**others, key: with_part(logged, path[1:], old)})


def argument_fits(logged: Logged, value: Value) -> bool:
    if isinstance(logged, Partly):
        return all(part_fits(item, path, value) for path, item in logged)
    return LOGS.fits(logged, value)


def fitting(logged: Logged, among: Value) -> Sequence[Value]:
    """The elements of a set that an argument or a variable fits."""
    if isinstance(logged, Partly):
        return [each for each in sets.elements(among) if argument_fits(logged, each)]
    return LOGS.select(logged, among)


def argument_reading(logged: Logged) -> Value:
    if not isinstance(logged, Partly):
        return LOGS.reading(logged)
    known: Value = ()
    for path, item in logged:
        known = with_part(item, path, known)
    return known
