"""Find the parts of the state that carry messages, and when each message came and went."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from riata.core.values import Value, sort_key
from riata.explaining.messages.parts import Path, is_atom, mapping
from riata.explaining.messages.places import Place, Survey, holds_a_record_or_null, is_bag, versions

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
        return all(parcel.taken is None for parcel in self.parcels)

    @cached_property
    def has_records(self) -> bool:
        return all(mapping(parcel.value) for parcel in self.parcels)

    @property
    def depth(self) -> int:
        return len(self.places[0].keys)


def candidates(changing: Sequence[Place]) -> list[Carrier]:
    groups: dict[tuple[str, int], list[Place]] = defaultdict(list)
    flagged = {place.path for place in changing if place.flagged}
    for place in changing:
        groups[place.pattern, len(place.keys)].append(place)
    found = []
    for (pattern, _), places in groups.items():
        if (form := _form(places)) and not any(place.path[:-1] in flagged for place in places):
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
        return Form.BAG if max(counts, key=sort_key) in range(MAX_COPIES + 1) else None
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
        old = new
    return parcels


def _difference(old: Value, new: Value, form: Form) -> tuple[Iterable[Value], Iterable[Value]]:
    if isinstance(old, frozenset) and isinstance(new, frozenset):
        return old - new, new - old
    if form is Form.SLOT:
        return [old] if mapping(old) else [], [new] if mapping(new) else []
    if form is Form.BAG:
        before, after = _counts(old), _counts(new)
    else:
        assert isinstance(old, tuple) and isinstance(new, tuple)
        if new[: len(old)] == old:
            return (), new[len(old) :]
        if new[: len(old) - 1] == old[1:]:
            return old[:1], new[len(old) - 1 :]
        before, after = Counter(old), Counter(new)
    return (before - after).elements(), (after - before).elements()


def _counts(bag: Value) -> Counter[Value]:
    return Counter({key: count for key, count in mapping(bag).items() if isinstance(count, int)})


def select(found: Sequence[Carrier], survey: Survey, args: Sequence[Path]) -> list[Carrier]:
    """Tell channels from their lookalikes: logs, histories, and sets of votes or of nodes."""
    containers = {place.path for carrier in found for place in carrier.places}
    hints: list[set[Value]] = [set() for _ in args]
    for place in survey.places:
        if place.path not in containers and place.path[:-1] not in containers:
            for step in place.changes:
                hints[step].update(place.keys[:1])
    for hint, given in zip(hints, args, strict=True):
        if not hint:
            hint.update([arg for arg in given if arg in survey.family][:1])
    shared = [
        c
        for c in found
        if not (_is_private(c, hints) or _holds_nodes(c, survey) or _is_register(c))
    ]
    emptied = [c for c in shared if c.has_records and not c.grows_only]
    most = sum(len(carrier.parcels) for carrier in emptied)
    growing = [
        c
        for c in shared
        if c.has_records
        and c.grows_only
        and (c.depth or (c.form is not Form.QUEUE and len(c.parcels) > most))
    ]
    bare = [c for c in shared if not c.has_records and (c.depth or not c.grows_only)]
    if not emptied and not growing:
        # TLC's JSON writes a set as an array, which then grows in the middle too.
        return bare or [c for c in shared if c.has_records and not _only_appends(c)]
    taken = {parcel.taken for carrier in emptied for parcel in carrier.parcels}
    sent = {parcel.sent for carrier in emptied for parcel in carrier.parcels}
    # Beside one plain queue of messages, another is its way back, even if no step uses both.
    queues = [c for c in (*emptied, *bare) if c.form is Form.QUEUE and not c.depth]
    paired = queues if any(c in emptied for c in queues) else []
    replies = [
        c
        for c in bare
        if not c.grows_only
        and (c.form is Form.QUEUE or not c.depth)
        and (c in paired or any(p.sent in taken or p.taken in sent for p in c.parcels))
    ]
    return [c for c in found if c in (*emptied, *growing, *replies)]


def _is_private(carrier: Carrier, hints: Sequence[set[Value]]) -> bool:
    """Whether only the node at one of its keys ever touches it."""
    for position in range(carrier.depth):
        owners: dict[int, set[Value]] = defaultdict(set)
        for place in carrier.places:
            for step in place.changes:
                owners[step].add(place.keys[position])
        if any(len(own) > 1 or (hints[t] and not own <= hints[t]) for t, own in owners.items()):
            continue
        if carrier.grows_only:
            return carrier.depth == 1 or carrier.form is not Form.QUEUE or not carrier.has_records
        adds = [parcel.sent for parcel in carrier.parcels if parcel.sent]
        # That p empties `net[p][p]` says nothing, since p is also its receiver.
        is_network = carrier.depth == 2 and carrier.form is Form.QUEUE and carrier.has_records
        takes = [
            parcel.taken
            for parcel in carrier.parcels
            if parcel.taken and not (is_network and len(set(parcel.place.keys)) == 1)
        ]
        if (not adds or any(hints[t] for t in adds)) and any(hints[t] for t in takes):
            return True
    return False


def _holds_nodes(carrier: Carrier, survey: Survey) -> bool:
    values = (parcel.value for parcel in carrier.parcels)
    return not carrier.depth and all(is_atom(v) and v in survey.family for v in values)


def _is_register(carrier: Carrier) -> bool:
    """Whether it only records the latest of something, and is never emptied again."""
    if carrier.form is not Form.SLOT or carrier.depth or carrier.places[0].flagged:
        return False
    place = carrier.places[0]
    return all(mapping(place.values[step]) for step in place.changes)


def _only_appends(carrier: Carrier) -> bool:
    last = carrier.places[0].values[-1]
    return last == tuple(parcel.value for parcel in carrier.parcels)
