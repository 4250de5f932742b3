"""Find the parts of the state that carry messages, and when each message came and went."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from riata.core.values import Value, sort_key
from riata.explaining.messages.parts import Path, mapping
from riata.explaining.messages.places import Place, holds_a_record_or_null, is_bag, versions

MAX_COPIES = 100
"""A larger count in a bag is a quantity of something, not that many messages."""


class Form(StrEnum):
    SET = "set"
    BAG = "bag"
    QUEUE = "queue"
    SLOT = "one-slot channel"


@dataclass(eq=False)
class Parcel:
    """One message, while its ends are being worked out."""

    value: Value
    place: Place
    sent: int
    taken: int | None = None
    original: Parcel | None = None
    """An equal message that was in the same place when this one came."""
    kind: Value | None = None
    label: Value | None = None
    """What `--label` gives."""
    sender: Value | None = None
    receiver: Value | None = None
    """Where there are several, they are a set."""
    end_fields: set[Path] = field(default_factory=set)
    """The fields that name its ends, which a label need not repeat."""
    readings: list[int] = field(default_factory=list)
    """The steps that picked it, looked it up or counted it."""
    looks: list[tuple[Value, int]] = field(default_factory=list)
    guessed: bool = False
    receipts: list[tuple[Value, int]] = field(default_factory=list)

    @property
    def addressees(self) -> Collection[Value]:
        if isinstance(self.receiver, frozenset):
            return self.receiver
        return () if self.receiver is None else (self.receiver,)


@dataclass(eq=False)
class Carrier:
    """Like places that gain and lose elements."""

    pattern: str
    form: Form
    places: list[Place]
    parcels: list[Parcel]
    kind_field: Value | None = None

    @cached_property
    def grows_only(self) -> bool:
        return all(parcel.taken in (None, parcel.sent) for parcel in self.parcels)

    @cached_property
    def has_records(self) -> bool:
        return all(mapping(parcel.value) for parcel in self.parcels)

    @property
    def keeps_messages(self) -> bool:
        """What is still in a node's queue, a slot or a bag has simply not been taken yet."""
        is_log = self.form is Form.QUEUE and self.grows_only and not self.depth
        return self.form is Form.SET or is_log

    @property
    def depth(self) -> int:
        return len(self.places[0].keys)


def candidates(changing: Sequence[Place], unchanged: Sequence[Place]) -> list[Carrier]:
    groups: dict[tuple[str, int], list[Place]] = defaultdict(list)
    flagged = {place.path for place in changing if place.flagged}
    for place in changing:
        groups[place.pattern, len(place.keys)].append(place)
    found = []
    for (pattern, _), places in groups.items():
        if (form := _form(places)) and not any(place.path[:-1] in flagged for place in places):
            # A message of the first state may wait for ever in a channel that nobody else uses.
            places += [
                p for p in unchanged if p.pattern == pattern and _form([*places[:1], p]) is form
            ]
            parcels = [parcel for place in places for parcel in _parcels(place, form)]
            if parcels:
                parcels.sort(key=lambda parcel: parcel.sent)
                found.append(Carrier(pattern, form, places, parcels))
    return found


def _form(places: Sequence[Place]) -> Form | None:
    if all(place.flagged for place in places):
        return Form.SLOT
    values = [value for place in places for value in versions(place)]
    if all(isinstance(value, frozenset) for value in values):
        return Form.SET
    if all(isinstance(value, tuple) for value in values):
        return Form.QUEUE
    if holds_a_record_or_null(values) and not is_bag(values):
        return Form.SLOT
    if is_bag(values, of_atoms=True):
        counts = (count for value in values for count in mapping(value).values())
        return Form.BAG if max(counts, key=sort_key) in range(-1, MAX_COPIES + 1) else None
    return None


def _parcels(place: Place, form: Form) -> list[Parcel]:
    """Equal messages are paired with their removals oldest first."""
    parcels: list[Parcel] = []
    waiting: dict[Value, deque[Parcel]] = defaultdict(deque)
    old: Value = frozenset() if form is Form.SET or place.flagged else ()
    for step in (0, *place.changes):
        new = place.values[step]
        gone, come = _difference(old, new, form)
        for value in gone:
            waiting[value].popleft().taken = step
        for value in sorted(come, key=sort_key) if form is not Form.QUEUE else come:
            twins = waiting[value]
            parcels.append(Parcel(value, place, step, original=twins[-1] if twins else None))
            twins.append(parcels[-1])
        if form is Form.BAG:
            lost = [v for v, n in _counts(new).items() if n < 0 and v not in mapping(old)]
            parcels += [Parcel(v, place, step, taken=step) for v in sorted(lost, key=sort_key)]
        old = new
    return parcels


def _difference(old: Value, new: Value, form: Form) -> tuple[Iterable[Value], Iterable[Value]]:
    if isinstance(old, frozenset) and isinstance(new, frozenset):
        return old - new, new - old
    if form is Form.SLOT:
        return [old] if mapping(old) else [], [new] if mapping(new) else []
    if form is Form.BAG:
        before, after = +_counts(old), +_counts(new)
    else:
        assert isinstance(old, tuple) and isinstance(new, tuple)
        for gone in range(len(old)):
            if new[: len(old) - gone] == old[gone:] and (gone < 2 or len(new) == len(old) - gone):
                return old[:gone], new[len(old) - gone :]
        if len(old) < 2:
            return old, new
        before, after = Counter(old), Counter(new)
    return (before - after).elements(), (after - before).elements()


def _counts(bag: Value) -> Counter[Value]:
    """A message that is lost as it is sent may have the count -1."""
    return Counter({key: count for key, count in mapping(bag).items() if isinstance(count, int)})
