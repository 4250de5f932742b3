"""Learn where a message names its sender and its receiver.

A *slot* is a field of the message, or a key of the place that holds it. It names the sender if it
holds the node that acts as the message appears, and the receiver if it holds the one that takes or
reads the message. Slots are learnt for each kind of message, since `client` is the sender of a
request and the receiver of the reply.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from riata.core.values import Boolean, ModelValue, Value
from riata.explaining.messages import names
from riata.explaining.messages.carriers import Carrier, Draft
from riata.explaining.messages.parts import Path, is_atom, mapping, selector
from riata.explaining.messages.steps import TraceSteps

_NAMED, _SEEN, _LEFT = 1000, 100, 10
"""The worth of a slot that is named as an end, of one that is seen to be it, and of a spare one."""
_DISSENT = 3
"""How many steps that agree with a slot are undone by one that does not."""


class Slot(NamedTuple):
    is_key: bool
    path: Path

    def __str__(self) -> str:
        """As `--from` and `--to` would take it."""
        return ("keys" if self.is_key else "m") + "".join(map(selector, self.path))


class Roles(NamedTuple):
    sender: Slot | None
    receiver: Slot | None


@dataclass
class _Tally:
    """How often a slot held the node that acted, and how often another."""

    agreeing: Counter[Value] = field(default_factory=Counter)
    against: int = 0

    @property
    def support(self) -> int:
        return self.agreeing.total()

    @property
    def balance(self) -> float:
        return (self.support - self.against) / (self.support + self.against + 1)

    @property
    def rules_out_chance(self) -> bool:
        """A small number is easily a node's by chance."""
        return not self.against and len(self.agreeing) > 1 and self.support > 2


class Ends:
    def __init__(self, carrier: Carrier, trace: TraceSteps) -> None:
        self._carrier, self._trace, self._events = carrier, trace, trace.events
        self._slots = {draft: _slots(draft, trace.nodes) for draft in carrier.drafts}
        self._values: dict[Slot, set[Value]] = defaultdict(set)
        kinds: dict[Value | None, list[Draft]] = defaultdict(list)
        for draft, slots in self._slots.items():
            kinds[draft.kind].append(draft)
            for slot, value in slots.items():
                self._values[slot].add(value)
        self._sends, self._uses = self._tallies(carrier.drafts)
        sending = ((draft.kind, self._events[draft.sent]) for draft in carrier.drafts)
        self._seen_sending = {(kind, e.name) for kind, e in sending if e.changer is not None}
        usable = self._node_slots()
        self._common = {
            kind: [slot for slot in usable if all(slot in self._slots[p] for p in drafts)]
            for kind, drafts in kinds.items()
        }
        self.roles = {kind: self._learn(self._common[kind], of) for kind, of in kinds.items()}

    def node(self, draft: Draft, slot: Slot | None) -> Value | None:
        found = self._slots[draft].get(slot) if slot else None
        is_nobody = found == frozenset() or names.is_everyone(found)
        return None if is_nobody and found not in self._trace.nodes else found

    def is_sure_of_sender(self, draft: Draft) -> bool:
        """Another action may put the same field to another use, as the subject of the message."""
        slot, event = self.roles[draft.kind].sender, self._events[draft.sent]
        if slot is None:
            return False
        is_named = names.is_sender(slot.path[-1]) or names.is_node(slot.path[-1])
        is_seen = (draft.kind, event.name) in self._seen_sending
        return slot.is_key or is_named or is_seen or self._is_first_argument(slot, [draft])

    def _node_slots(self) -> list[Slot]:
        nodes = self._trace.nodes
        given = {v for event in self._events for v in event.parameters if type(v) is not int}

        def is_named(slot: Slot) -> bool:
            word = slot.path[-1]
            if names.is_node(word):
                return not self._values[slot].isdisjoint(nodes | given)
            return slot.is_key or names.is_sender(word) or names.is_receiver(word)

        has_names = any(map(is_named, self._values))

        def fits(slot: Slot, values: set[Value]) -> bool:
            if slot.is_key and self._is_topic(slot):
                return False
            if is_named(slot) or int not in map(type, values):
                return is_named(slot) or not values.isdisjoint(nodes)
            tallies = (self._sends[slot], self._uses[slot])
            if has_names or not all(value in nodes for value in values):
                return any(tally.rules_out_chance for tally in tallies)
            held = [draft for draft, slots in self._slots.items() if slot in slots]
            is_seen = any(tally.support > _DISSENT * tally.against for tally in tallies)
            is_pair = all(
                len(self._slots[draft]) == 2 and type(draft.value) is tuple for draft in held
            )
            return is_seen or is_pair or self._is_first_argument(slot, held)

        if found := [slot for slot, values in self._values.items() if fits(slot, values)]:
            return found
        # No variable is indexed by these nodes, but they turn up at both ends.
        fields = {
            slot: values
            for slot, values in self._values.items()
            if slot.path != (self._carrier.kind_field,)
            and {*map(type, values)} <= {ModelValue, str}
        }
        pairs = [(a, b) for a, b in combinations(fields, 2) if len(fields[a] & fields[b]) > 1]
        return list(pairs[0]) if pairs and not self._trace.nodes else []

    def _is_topic(self, key: Slot) -> bool:
        """In `msgs[round]`, the key only sorts the messages by one of their fields."""
        if any(event.changer in self._values[key] for event in self._events):
            return False
        ends = (names.is_sender, names.is_receiver, names.is_node)
        return any(
            all(slots.get(field) == slots.get(key) for slots in self._slots.values())
            for field in self._values
            if type(field.path[-1]) is str and not any(is_end(field.path[-1]) for is_end in ends)
        ) and all(draft.stated_sender is not None for draft in self._slots)

    def _tallies(self, drafts: Iterable[Draft]) -> tuple[dict[Slot, _Tally], dict[Slot, _Tally]]:
        sends: dict[Slot, _Tally] = defaultdict(_Tally)
        uses: dict[Slot, _Tally] = defaultdict(_Tally)
        for draft in drafts:
            sender = self._events[draft.sent].changer
            # Its sender may be withdrawing it, or checking that it was sent.
            users = {self._events[step].changer for step in self._uses_of(draft)} - {sender}
            users -= {v for slot, v in self._slots[draft].items() if names.is_sender(slot.path[-1])}
            for tallies, actors in ((sends, {sender}), (uses, users)):
                for actor in (actor for actor in actors if actor is not None):
                    for slot, value in self._slots[draft].items():
                        if value == actor or (isinstance(value, frozenset) and actor in value):
                            tallies[slot].agreeing[actor] += 1
                        else:
                            tallies[slot].against += 1
        return sends, uses

    def _uses_of(self, draft: Draft) -> list[int]:
        if self._carrier.grows_only:
            return draft.readings
        if not draft.taken:
            return [step for step in draft.readings if draft in self._events[step].picked]
        event = self._events[draft.taken]
        # A step that clears out many messages is not their receiver's.
        is_one = len(event.taken) == 1 and event.looks_at(draft.place)
        return [draft.taken] if is_one or draft in event.read else []

    def _learn(self, slots: Sequence[Slot], drafts: Sequence[Draft]) -> Roles:
        sends, uses = self._tallies(drafts)
        senders: dict[Slot | None, float] = {None: 0}
        receivers: dict[Slot | None, float] = {None: 0}
        for slot in slots:
            if slot.is_key:  # A channel runs the same way for every kind of message.
                sends[slot], uses[slot] = self._sends[slot], self._uses[slot]
            worth = _worth(slot, names.is_sender(slot.path[-1]), sends[slot], self._sends[slot])
            if worth and (worth >= _SEEN or self._may_send(slot, slots, drafts)):
                senders[slot] = worth + self._is_first_argument(slot, drafts) / 4
            is_named = names.is_receiver(slot.path[-1]) and not self._has_inbox(slot)
            # Others may look at a message that has an addressee.
            own = _Tally() if is_named and self._carrier.grows_only else uses[slot]
            worth = _worth(slot, is_named, own, self._uses[slot])
            if worth and (worth >= _SEEN or self._may_receive(slot, drafts)):
                is_last_key = slot.is_key and slot.path == (self._carrier.depth,)
                receivers[slot] = worth + 2 * (is_last_key or self._fans_out(slot, drafts))
        pairs = [(s, r) for s in senders for r in receivers if s != r or s is None]
        sender, receiver = max(pairs, key=lambda pair: senders[pair[0]] + receivers[pair[1]])
        return Roles(sender, receiver)

    def _fans_out(self, slot: Slot, drafts: Sequence[Draft]) -> bool:
        """The copies of a message that one step sends differ in their receiver."""
        held = {(draft.sent, self._slots[draft][slot]) for draft in drafts if draft.sent}
        return len(held) > len({step for step, _ in held})

    def _has_inbox(self, slot: Slot) -> bool:
        """A destination deep in a message that lies in a node's own channel is mere content."""
        return len(slot.path) > 1 and self._carrier.depth > 0

    def _is_first_argument(self, slot: Slot, drafts: Sequence[Draft]) -> bool:
        return all(self._events[p.sent].parameters[:1] == (self._slots[p][slot],) for p in drafts)

    def _may_send(self, slot: Slot, slots: Sequence[Slot], drafts: Sequence[Draft]) -> bool:
        """A message's only node is its sender, unless some nameless party has a hand in it."""
        if len(slot.path) > 1:
            return False
        if len(slots) > 1:
            return True
        events = [self._events[draft.sent] for draft in drafts]
        if slot.is_key or any(event.taken or event.changed for event in events):
            return False
        if not self._carrier.grows_only or names.is_node(slot.path[-1]):
            return True
        is_seen = self._sends[slot].support or self._is_first_argument(slot, drafts)
        return bool(is_seen) and not self._sends[slot].against

    def _may_receive(self, slot: Slot, drafts: Sequence[Draft]) -> bool:
        """A spare node in a message may be what it is about, and not whom it is for."""
        if slot.is_key:
            return True
        senders = [self._events[draft.sent].changer for draft in drafts]
        if len(slot.path) > 1 or senders == [self._slots[draft][slot] for draft in drafts]:
            return False
        if not self._carrier.grows_only:
            return True
        if any(draft.readings for draft in drafts) or int in map(type, self._values[slot]):
            return False
        is_paired = all(len(slots) > 1 for slots in self._common.values() if slot in slots)
        return is_paired or (self._uses[slot].support > 0 and not self._uses[slot].against)


def _worth(slot: Slot, is_named: bool, own: _Tally, overall: _Tally) -> float:
    """How well a slot fits an end of one kind of message; 0 if the steps speak against it."""
    if is_named and own.against <= own.support:
        return _NAMED + overall.balance
    if own.against * (1 if slot.is_key else _DISSENT) > own.support:
        return 0
    if not own.support:
        return _LEFT + 2 * slot.is_key + overall.balance
    return _SEEN + _LEFT * (2 * slot.is_key + overall.balance + 2) - len(slot.path)


def _slots(draft: Draft, nodes: Collection[Value]) -> dict[Slot, Value]:
    found = {Slot(True, (n,)): key for n, key in enumerate(draft.place.keys, 1)}
    for name, value in mapping(draft.value).items():
        is_group = isinstance(value, frozenset) and names.is_receiver(name)
        parts: dict[Path, Value] = {(): value} if value in nodes or is_atom(value) else {}
        parts = parts or {(inner,): part for inner, part in mapping(value).items()}
        for path, part in parts.items():
            if part in nodes or (is_atom(part) and not isinstance(part, Boolean)):
                found[Slot(False, (name, *path))] = part
        if is_group:
            found[Slot(False, (name,))] = value
    return found
