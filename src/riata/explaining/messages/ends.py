"""Learn where a message names its sender and its receiver.

A *slot* is a field of the message, or a key of the place that holds it. It names the sender if it
holds the node whose state changes as the message appears, and the receiver if it holds the one
whose state changes as the message goes. Slots are learnt for each kind of message, since `client`
is the sender of a request and the receiver of the reply.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from riata.core.values import Boolean, ModelValue, Value
from riata.explaining.messages.carriers import Carrier, Parcel
from riata.explaining.messages.parts import Path, is_atom, mapping, selector
from riata.explaining.messages.steps import Event

_FIRM = 10
"""How many times a change of state outweighs an action's argument."""
_DISSENT = 3
"""How many steps that agree with a slot are undone by one that does not."""
_SENDER_NAME = re.compile(r"m?(from|src|source|sender)", re.IGNORECASE)


class Slot(NamedTuple):
    is_key: bool
    path: Path

    def __str__(self) -> str:
        """As `--from` and `--to` would take it."""
        return ("keys" if self.is_key else "m") + "".join(map(selector, self.path))


@dataclass
class Roles:
    sender: Slot | None = None
    receiver: Slot | None = None
    sure: bool = True
    """Whether some step bears out the sender."""


class Ends:
    def __init__(self, carrier: Carrier, events: Sequence[Event], nodes: Collection[Value]) -> None:
        self._carrier, self._events, self._nodes = carrier, events, nodes
        self.slots = {parcel: _slots(parcel, nodes) for parcel in carrier.parcels}
        self._values: dict[Slot, set[Value]] = defaultdict(set)
        kinds: dict[Value | None, list[Parcel]] = defaultdict(list)
        for parcel, slots in self.slots.items():
            kinds[parcel.kind].append(parcel)
            for slot, value in slots.items():
                self._values[slot].add(value)
        self._usable = self._node_slots()
        self._sends = self._votes(carrier.parcels, lambda parcel: parcel.sent)
        self._takes = self._votes(carrier.parcels, lambda parcel: parcel.taken)
        self.roles = {kind: self._learn(parcels) for kind, parcels in kinds.items()}
        if carrier.grows_only and not carrier.depth:
            self._drop_topics()

    def node(self, parcel: Parcel, slot: Slot | None) -> Value | None:
        return self.slots[parcel].get(slot) if slot else None

    def _node_slots(self) -> list[Slot]:
        def fits(slot: Slot, values: set[Value]) -> bool:
            known = [value in self._nodes for value in values]
            # A number is easily a node by chance.
            return slot.is_key or all(known) or (any(known) and int not in map(type, values))

        found = [slot for slot, values in self._values.items() if fits(slot, values)]
        if found:
            return found
        # No variable is indexed by these nodes, but they turn up at both ends.
        fields = {s: v for s, v in self._values.items() if s.path != (self._carrier.kind_field,)}
        pairs = [(a, b) for a, b in combinations(fields, 2) if fields[a] & fields[b]]
        pairs.sort(key=lambda pair: -len(fields[pair[0]] & fields[pair[1]]))
        names = [slot for slot, values in fields.items() if {*map(type, values)} == {ModelValue}]
        return list(pairs[0]) if pairs else names if len(names) == 2 else []

    def _votes(
        self, parcels: Iterable[Parcel], step_of: Callable[[Parcel], int | None]
    ) -> Counter[Slot]:
        votes: Counter[Slot] = Counter()
        for parcel in parcels:
            if not (step := step_of(parcel)):
                continue
            event, slots = self._events[step], self.slots[parcel]
            is_take = step == parcel.taken
            if is_take and len(event.taken) > 1:
                continue  # A step that clears out many messages is not their receiver's.
            if is_take and self._events[parcel.sent].changer == event.changer is not None:
                continue  # Its sender may be withdrawing it.
            held = {slot: slots[slot] for slot in self._usable if slot in slots}
            if (actor := event.changer) is not None:
                weight = _FIRM
            else:
                given = event.action.args if event.action else ()
                actor, weight = next((a for a in given if a in held.values()), None), 1
                if actor is None or (is_take and not event.sent and not event.changed):
                    continue
            for slot, value in held.items():
                votes[slot] += weight if value == actor else -_DISSENT * weight
        return votes

    def _learn(self, parcels: Sequence[Parcel]) -> Roles:
        slots = [s for s in self._usable if all(s in self.slots[parcel] for parcel in parcels)]
        sends = self._votes(parcels, lambda parcel: parcel.sent)
        takes = self._votes(parcels, lambda parcel: parcel.taken)
        claims = []
        for is_sender, own, overall in ((True, sends, self._sends), (False, takes, self._takes)):
            for slot in slots:
                score = own.get(slot, overall[slot])
                is_number = not slot.is_key and int in map(type, self._values[slot])
                # Where nothing is taken, a second node in the message is all that is left to
                # tell a sender from a topic; and a number must fit as well as the other slots do.
                doubtful = (self._carrier.grows_only or is_number) and len(slots) == 1
                if score > 0 and not (doubtful and overall[slot] <= 0):
                    firm = min(own[slot], _FIRM) if slot in own else 0
                    rank = (firm == _FIRM, slot.is_key, overall[slot] > 0, -len(slot.path))
                    claims.append(((*rank, overall[slot], firm, not is_sender), is_sender, slot))
        roles = Roles()
        for _, is_sender, slot in sorted(claims, key=lambda claim: claim[0], reverse=True):
            if is_sender and not roles.sender and slot != roles.receiver:
                roles.sender = slot
            elif not is_sender and not roles.receiver and slot != roles.sender:
                roles.receiver = slot
        self._guess(roles, slots, parcels, sends, takes)
        return roles

    def _guess(
        self,
        roles: Roles,
        slots: Sequence[Slot],
        parcels: Sequence[Parcel],
        sends: Counter[Slot],
        takes: Counter[Slot],
    ) -> None:
        """Fill an end that no step speaks for from the slots that are left."""

        def left(against: Counter[Slot], known: Slot | None) -> list[Slot]:
            free = [s for s in slots if s != known and against[s] > -_FIRM]
            if known:
                free = [
                    s
                    for s in free
                    if any(self.slots[p][s] != self.slots[p][known] for p in parcels)
                ]
            return sorted(free, key=lambda s: (not s.is_key, int in map(type, self._values[s])))

        if not roles.sender:
            roles.sure = False
            free = left(sends, roles.receiver)
            keys = [slot for slot in free if slot.is_key]
            if not roles.receiver:  # The one key of an inbox is its receiver.
                free = free[1:] if len(keys) == 1 else free if len(free) > 1 else []
            roles.sender = next(filter(_is_named_as_sender, free), free[0] if free else None)
        if not roles.receiver and (free := left(takes, roles.sender)):
            # Of several, take one that the sender is not also found in.
            roles.receiver = min(free, key=lambda s: (not s.is_key, self._sends[s] > 0))

    def _drop_topics(self) -> None:
        """A node in a message may be what it is about, and not whom it is for.

        It is, if others pass it on in their replies more often than that node acts.
        """
        for slot in {roles.receiver for roles in self.roles.values() if roles.receiver}:
            addressed: dict[Value, set[Value | None]] = defaultdict(set)
            support = doubt = 0
            broadcast = False
            for event in self._events:
                actor = event.changer
                support += actor is not None and actor in addressed
                for parcel in event.sent:
                    if parcel not in self.slots:
                        continue
                    if (value := self.slots[parcel].get(slot)) is None:
                        broadcast = True
                        continue
                    stranger = actor is not None and actor not in addressed and actor != value
                    doubt += stranger and not broadcast and bool(addressed[value] - {parcel.kind})
                    addressed[value].add(parcel.kind)
            is_number = int in map(type, self._values[slot])
            if support <= 2 * doubt and (doubt or is_number):
                for roles in self.roles.values():
                    roles.receiver = None if roles.receiver == slot else roles.receiver


def _is_named_as_sender(slot: Slot) -> bool:
    """The last resort: where no step shows who acts, the two ends differ only in name."""
    return bool(_SENDER_NAME.fullmatch(str(slot.path[-1])))


def _slots(parcel: Parcel, nodes: Collection[Value]) -> dict[Slot, Value]:
    found = {Slot(True, (n,)): key for n, key in enumerate(parcel.place.keys, 1)}
    for field, value in mapping(parcel.value).items():
        parts: dict[Path, Value] = {(): value} if value in nodes or is_atom(value) else {}
        parts = parts or {(inner,): part for inner, part in mapping(value).items()}
        for path, part in parts.items():
            if part in nodes or (is_atom(part) and not isinstance(part, Boolean)):
                found[Slot(False, (field, *path))] = part
    return found
