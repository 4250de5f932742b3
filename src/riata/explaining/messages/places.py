"""Split the state into the narrowest parts that exist in every step, and follow each in time.

A function whose domain never changes is a table of such parts. Its keys are either fields, which
only name a part, or possible nodes, which say whose part it is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from riata.core.values import FALSE, TRUE, Function, Value, sort_key
from riata.explaining.messages.parts import (
    MAX_DEPTH,
    Path,
    atoms,
    gained,
    is_atom,
    is_record,
    mapping,
    selector,
)


@dataclass(frozen=True, eq=False)
class Place:
    path: Path
    """The variable and the keys."""
    pattern: str
    """The path with `_` for each node, such as `net[_][_]`, which like places share."""
    keys: Path
    """The possible nodes in the path, outermost first."""
    values: Sequence[Value]
    """One for each step."""
    changes: Sequence[int]
    flagged: bool = False
    """Whether this is a record whose flags say if it is full. `values` are then sets."""


class Survey:
    """The places of a trace that change, and the families of keys that may be nodes."""

    def __init__(self, columns: Mapping[str, Sequence[Value]], arguments: Iterable[Value]) -> None:
        self.places: list[Place] = []
        self._by_path: dict[Path, Place] = {}
        self.family: dict[Value, frozenset[Value]] = {}
        self.tables: Counter[Value] = Counter()
        """For each possible node, how many variables have it as their first key."""
        self._mentioned = {atom for argument in arguments for atom in atoms(argument)}
        self._processes = mapping(columns["pc"][0]).keys() if "pc" in columns else ()
        for column in columns.values():
            self._mentioned.update(atoms(column[0]))
            pairs = [key for key in mapping(column[0]) if len(self._nodes(key)) == 2]
            self._mentioned.update(atoms(tuple(pairs)))
            for old, new in pairwise(column):
                if old != new:
                    self._mentioned |= gained(old, new)
        self._domains = Counter(frozenset(mapping(column[0])) for column in columns.values())
        for variable, column in columns.items():
            self._walk(column, (variable,), variable, ())

    def at(self, path: Path) -> Place | None:
        """The place that a path leads into, even if it never changes; none for a whole table."""
        inner = (self._by_path.get(path[:end]) for end in range(len(path), 0, -1))
        return next(filter(None, inner), None)

    def unchanged(self) -> list[Place]:
        return [place for place in self._by_path.values() if not place.changes]

    def split(self, column: Sequence[Value], path: Path, pattern: str) -> list[Place]:
        """The places in a value that is not a variable, or is only part of one."""
        known = len(self.places)
        self._walk(column, path, pattern, ())
        self.places, found = self.places[:known], self.places[known:]
        return found

    def _walk(self, values: Sequence[Value], path: Path, pattern: str, keys: Path) -> None:
        changes = _changes(values)
        table = _table(values, changes) if len(path) <= MAX_DEPTH else {}
        indexed = bool(table) and self._is_indexed(table)
        if table and not indexed and (held := _flagged_slot(table)):
            self.places.append(Place(path, pattern, keys, held, _changes(held), True))
        if keys or not table:
            self._by_path.setdefault(path, place := Place(path, pattern, keys, values, changes))
            self.places += [place] if changes and not table else []
        family = frozenset(node for key in table for node in self._nodes(key))
        for key in sorted(table, key=sort_key):
            if not indexed:
                self._walk(table[key], (*path, key), pattern + selector(key), keys)
                continue
            for node in self._nodes(key):
                self.tables[node] += not keys
                # Numbers further in are mostly positions in a pair or a log.
                if not keys or type(node) is not int:
                    self.family.setdefault(node, family)
            self._walk(table[key], (*path, key), f"{pattern}[_]", keys + self._nodes(key))

    def _is_indexed(self, table: Mapping[Value, Sequence[Value]]) -> bool:
        """Fields and nodes can both be strings, but only a node's name occurs as a value."""
        if not all(type(key) is str for key in table):
            return True
        named = [key in self._mentioned for key in table]
        alike = len({type(column[0]) for column in table.values()}) == 1
        return all(named) or (alike and (any(named) or self._domains[frozenset(table)] > 1))

    def _nodes(self, key: Value) -> Path:
        """`net[<<p, q>>]` is about two nodes, and `pc[<<zone, number>>]` about one."""
        is_edge = _is_pair(key) and key not in self._processes
        return key if isinstance(key, tuple) and is_edge else (key,)


def _is_pair(key: Value) -> bool:
    return isinstance(key, tuple) and len(key) == 2 and type(key[0]) is type(key[1])


def _changes(values: Sequence[Value]) -> list[int]:
    return [step for step, (old, new) in enumerate(pairwise(values), 1) if old != new]


def _table(values: Sequence[Value], changes: Sequence[int]) -> dict[Value, Sequence[Value]]:
    """The values of each entry over time, if the value is a table throughout."""
    versions = {step: values[step] for step in (0, *changes)}
    if not all(isinstance(version, tuple | Function) for version in versions.values()):
        return {}
    entries = {step: mapping(version) for step, version in versions.items()}
    if not all(each.keys() == entries[0].keys() for each in entries.values()):
        return {}
    if is_bag(versions.values()) and not all(map(_is_pair, entries[0])):
        return {}
    table: dict[Value, list[Value]] = {key: [] for key in entries[0]}
    current = entries[0]
    for step in range(len(values)):
        current = entries.get(step, current)
        for key, column in table.items():
            column.append(current[key])
    return dict(table)


def is_bag(values: Iterable[Value], of_atoms: bool = False) -> bool:
    return all(
        value == ()
        or (
            isinstance(value, Function)
            and all(
                type(count) is int and (of_atoms or not is_atom(element))
                for element, count in value.mapping.items()
            )
        )
        for value in values
    )


def _flagged_slot(table: Mapping[Value, Sequence[Value]]) -> list[Value] | None:
    """What a record of one payload and its flags holds at each step, as a set of at most one.

    It is full while its one flag is up, or while its two bits differ, as in a handshake.
    """
    if len(table) not in (2, 3):
        return None
    for field, payload in table.items():
        flags = [column for other, column in table.items() if other != field]
        if len(flags) == 1 and set(flags[0]) == {FALSE, TRUE}:
            full = [flag != flags[0][0] for flag in flags[0]]
        elif len(flags) == 2 and all(set(flag) in ({0, 1}, {FALSE, TRUE}) for flag in flags):
            full = [one != other for one, other in zip(*flags, strict=True)]
        else:
            continue
        written = _changes(payload)
        if (written or len(flags) == 2) and all(full[t] != full[t - 1] for t in written):
            if len(flags) == 2 and not _take_turns(flags):
                continue
            held = zip(payload, full, strict=True)
            return [frozenset([value] if is_full else []) for value, is_full in held]
    return None


def _take_turns(flags: Sequence[Sequence[Value]]) -> bool:
    flips = sorted((step, which) for which, flag in enumerate(flags) for step in _changes(flag))
    return all(a[0] != b[0] and a[1] != b[1] for a, b in pairwise(flips))


def versions(place: Place) -> Iterator[Value]:
    return (place.values[step] for step in (0, *place.changes))


def holds_a_record_or_null(values: Iterable[Value]) -> bool:
    distinct = set(values)
    nulls = [
        value for value in distinct if not (is_record(value) or (value and type(value) is tuple))
    ]
    return len(nulls) == 1 < len(distinct) and (nulls[0] == () or is_atom(nulls[0]))
