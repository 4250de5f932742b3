"""Find the parts of the state that carry messages, and when each message came and went."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from riata.core.values import Value, function, sort_key
from riata.explaining.messages import names
from riata.explaining.messages.parts import Path, mapping
from riata.explaining.messages.places import Place, holds_a_record_or_null, is_bag, versions

MAX_COPIES = 100
"""A larger count in a bag is a quantity of something, not that many messages."""


class Form(StrEnum):
    SET = "set"
    BAG = "bag"
    QUEUE = "queue"
    SLOT = "one-slot channel"
    COUNT = "count of messages"


@dataclass(eq=False)
class Draft:
    """One message, while its ends are being worked out."""

    value: Value
    place: Place
    sent: int
    taken: int | None = None
    retaken: list[int] = field(default_factory=list)
    """The steps that took it again, from a bag that lets its count fall below zero."""
    original: Draft | None = None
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
    def stated_sender(self) -> Value | None:
        """What a field with a name such as `src` holds."""
        return self._field(names.is_sender)

    @property
    def stated_receiver(self) -> Value | None:
        return self._field(names.is_receiver)

    def _field(self, is_wanted: Callable[[Value], bool]) -> Value | None:
        return next((part for key, part in mapping(self.value).items() if is_wanted(key)), None)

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
    drafts: list[Draft]
    kind_field: Value | None = None

    @cached_property
    def grows_only(self) -> bool:
        return all(draft.taken in (None, draft.sent) for draft in self.drafts)

    @cached_property
    def has_records(self) -> bool:
        return all(mapping(draft.value) for draft in self.drafts)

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
            drafts = [draft for place in places for draft in _drafts(place, form)]
            if drafts:
                drafts.sort(key=lambda draft: draft.sent)
                found.append(Carrier(pattern, form, places, drafts))
    return found


def _form(places: Sequence[Place]) -> Form | None:
    if all(place.flagged for place in places):
        return Form.SLOT
    values = [value for place in places for value in versions(place)]
    if all(isinstance(value, frozenset) for value in values):
        return Form.SET
    if all(isinstance(value, tuple) for value in values):
        return Form.QUEUE
    if all(type(value) is int and 0 <= value <= MAX_COPIES for value in values):
        return Form.COUNT if _counts_messages(places) else None
    if holds_a_record_or_null(values) and not is_bag(values):
        return Form.SLOT
    if is_bag(values, of_atoms=True):
        counts = (count for value in values for count in mapping(value).values())
        return Form.BAG if all(abs(_count(count)) <= MAX_COPIES for count in counts) else None
    return None


def _counts_messages(places: Sequence[Place]) -> bool:
    """As `inFlight[p]` does. Its name must say so, since most numbers are something else."""
    is_named = names.is_count(places[0].path[0])
    moves = {_count(new) - _count(old) for p in places for old, new in pairwise(versions(p))}
    return is_named and bool(places[0].keys) and moves <= {1, -1}


def _count(value: Value) -> int:
    return value if isinstance(value, int) else 0


def _drafts(place: Place, form: Form) -> list[Draft]:
    """Equal messages are paired with their removals oldest first."""
    drafts: list[Draft] = []
    waiting: dict[Value, deque[Draft]] = defaultdict(deque)
    latest: dict[Value, Draft] = {}
    unsent: set[Value] = set()
    is_multicast = form is Form.SET and _crosses_off_receivers(place)
    old: Value = frozenset() if form is Form.SET or place.flagged else ()
    for step in (0, *place.changes):
        new = place.values[step]
        if form is Form.COUNT:
            new = function({place.path[0]: new})
        if is_multicast and isinstance(new, frozenset):
            new = frozenset(copy for value in new for copy in _one_for_each_receiver(value))
        gone, come = _difference(old, new, form, unsent)
        come = sorted(come, key=sort_key) if form is not Form.QUEUE else list(come)
        for value in gone:
            if not waiting[value]:
                if value in latest and step not in (latest[value].taken, *latest[value].retaken):
                    latest[value].retaken.append(step)
                continue
            draft = latest[value] = waiting[value].popleft()
            if (older := next((each for each in come if _is_older(each, value)), None)) is None:
                draft.taken = step
            else:
                come.remove(older)
                waiting[older].append(draft)
        for value in come:
            twins = waiting[value]
            original = twins[-1] if twins and form is not Form.COUNT else None
            drafts.append(Draft(value, place, step, original=original))
            twins.append(drafts[-1])
        if form is Form.BAG:
            lost = [v for v, n in _counts(new).items() if n < 0 and v not in mapping(old)]
            drafts += [Draft(v, place, step, taken=step) for v in sorted(lost, key=sort_key)]
            unsent.update(lost)
        old = new
    return drafts


def _is_older(new: Value, old: Value) -> bool:
    """A spec with time may count up a message's age while it is on its way."""
    before, after = mapping(old), mapping(new)
    return (
        any(map(names.is_age, before))
        and before.keys() == after.keys()
        and all(before[key] == after[key] or names.is_age(key) for key in before)
    )


def _one_for_each_receiver(message: Value) -> list[Value]:
    fields = mapping(message)
    for key, part in fields.items():
        if names.is_receiver(key) and isinstance(part, frozenset):
            return [function({**fields, key: node}) for node in part]
    return [message]


def _crosses_off_receivers(place: Place) -> bool:
    """Whether a node takes a message by putting it back with one receiver fewer."""
    for old, new in pairwise(versions(place)):
        assert isinstance(old, frozenset)
        assert isinstance(new, frozenset)
        before = {copy for value in old - new for copy in _one_for_each_receiver(value)}
        after = {copy for value in new - old for copy in _one_for_each_receiver(value)}
        if before & after:
            return True
    return False


def _difference(
    old: Value, new: Value, form: Form, unsent: Collection[Value]
) -> tuple[Iterable[Value], Iterable[Value]]:
    """What went and what came. `unsent` holds a bag's messages that were lost as they were sent."""
    if isinstance(old, frozenset) and isinstance(new, frozenset):
        return old - new, new - old
    if form is Form.SLOT:
        return [old] if mapping(old) else [], [new] if mapping(new) else []
    if form in (Form.BAG, Form.COUNT):
        before, after = _counts(old), _counts(new)
        for value in after.keys() & unsent:
            before[value], after[value] = max(before[value], 0), max(after[value], 0)
        for value in before.keys() - after.keys():
            before[value] = max(before[value], 0)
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
