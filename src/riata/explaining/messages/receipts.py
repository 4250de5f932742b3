"""Decide what became of each message.

Where messages are taken out, the only question is whether that was a receipt or a loss. Where
they stay for ever, a receipt is the step in which a node reads one. Without a spec that is a
guess: the message whose contents turn up again in what the step wrote.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import pairwise

from riata.core.values import Value
from riata.explaining.messages import names
from riata.explaining.messages.actors import is_party, taker
from riata.explaining.messages.carriers import Carrier, Parcel
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import atoms, mapping
from riata.explaining.messages.places import versions

_WINDOW = 100
"""A step is compared with this many of the latest messages, which keeps the time linear."""


def discount_fault_counters(events: Sequence[Event]) -> None:
    """Specs often count losses and copies to bound them, and that is no effect of a message.

    Such a counter changes only as messages go or are copied and nothing else happens. It is told
    from a node's tally in that like messages are elsewhere handled in the receiver's own state.
    """
    nodes = {event.changer for event in events} - {None}
    handled = {
        (parcel.place.pattern, parcel.kind)
        for event in events
        for parcel in event.taken
        if event.changer in parcel.addressees
    }

    def is_fault(event: Event) -> bool:
        if len(event.changed) > 1 or not all(parcel.original for parcel in event.sent):
            return False
        parcels = (*event.sent, *event.taken)
        return bool(parcels) and all(nodes.issuperset(p.addressees or [None]) for p in parcels)

    for place in {place for event in events for place in event.changed if not place.keys}:
        steps = [events[step] for step in place.changes]
        counts = [value for value in versions(place) if type(value) is int]
        if (
            len(counts) > len(steps)
            and {new - old for old, new in pairwise(counts)} in ({1}, {-1})
            and all(map(is_fault, steps))
            and any((p.place.pattern, p.kind) in handled for e in steps for p in e.taken)
        ):
            for event in steps:
                event.changed, event.written = [], []


def settle_removals(events: Sequence[Event], has_state: bool) -> None:
    """A removal is a loss if it has no effect, or if it is another node's step.

    In a spec that has no state but its messages, a receipt need not have an effect either.
    """
    takers = [event for event in events if event.taken]
    effective = {event.name for event in takers if event.sent or event.changed}
    names_tell = len({event.name for event in events[1:]}) > 1
    has_state = has_state or any(event.changed for event in events)

    def is_receipt(event: Event) -> bool:
        if event.sent or event.taken[0].place.flagged:  # A flag is lowered on purpose.
            return True
        if (event.footprint and event.changer is not None) or names.is_disregard(event.name):
            return True
        if names.is_loss(event.name) != names.is_receipt(event.name):
            return names.is_receipt(event.name)
        # An action that elsewhere handles a message may also ignore one.
        is_handler = names_tell and event.name in effective and not event.footprint
        return bool(event.written) or is_handler or not (effective or has_state)

    for event in takers:
        if not is_receipt(event):
            event.actor = event.changer
            continue
        if event.actor is None:
            event.actor = taker(event)
        for parcel in (each for each in event.taken if event.looks_at(each.place)):
            if parcel.receiver is None and (parcel.sender != event.actor or len(event.taken) == 1):
                parcel.receiver = event.actor
            if event.actor in parcel.addressees:
                parcel.receipts.append((event.actor, event.index))


def settle_readings(carrier: Carrier, events: Sequence[Event]) -> None:
    """Reading a message is its receipt, unless its kind is received by being taken out."""
    consumed = {parcel.kind for parcel in carrier.parcels if parcel.receipts}
    answered = {p.kind for p in carrier.parcels for step in p.readings if events[step].sent}
    for parcel in carrier.parcels:
        stays = carrier.keeps_messages or (carrier.grows_only and parcel.kind in answered)
        found = parcel.receipts if stays and parcel.kind not in consumed else parcel.looks
        seen: set[tuple[Value, str | None]] = set()
        for event in (events[step] for step in parcel.readings if step != parcel.taken):
            actor = event.actor
            if actor is None or not _is_for(parcel, event):
                continue
            # A message that is delivered again shows only if that has an effect.
            is_new = (actor, event.name) not in seen
            has_effect = parcel in event.picked and (event.changed or event.sent)
            if has_effect or (is_new and found is parcel.receipts):
                found.append((actor, event.index))
                seen.add((actor, event.name))


def _is_for(parcel: Parcel, event: Event) -> bool:
    """Guards also look at messages for other nodes, and at what the node itself has sent."""
    if parcel.receiver is not None:
        return event.actor in parcel.addressees
    if parcel.sender != event.actor:
        return True
    is_vote = any(each.kind == parcel.kind and each.sender != event.actor for each in event.read)
    return not is_party(event.actor) and (is_vote or parcel in event.picked)


def address_to_parties(carrier: Carrier) -> None:
    """A message that waits is for the nameless party that takes all others of its kind."""
    takers: dict[Value | None, set[Value]] = defaultdict(set)
    for parcel in carrier.parcels:
        takers[parcel.kind].update(parcel.addressees)
    for parcel in carrier.parcels:
        nodes = takers[parcel.kind]
        if parcel.receiver is None and len(nodes) == 1 and is_party(node := next(iter(nodes))):
            parcel.receiver = node


class Guesser:
    """Receipts from a carrier that only grows."""

    def __init__(
        self, carrier: Carrier, events: Sequence[Event], family: Mapping[Value, frozenset[Value]]
    ) -> None:
        self._carrier, self._events, self._family = carrier, events, family
        self._payloads = {parcel: self._payload(parcel) for parcel in carrier.parcels}
        self._has_classes = len({self._class(p.sender) for p in carrier.parcels}) > 1 or any(
            is_party(event.actor) for event in events
        )

    def guess(self) -> None:
        latest: dict[Value | None, deque[Parcel]] = defaultdict(lambda: deque(maxlen=_WINDOW))
        kinds: set[Value | None] = set()
        shown = {parcel.kind for parcel in self._carrier.parcels if parcel.receipts}
        prompts: dict[object, frozenset[Value | None]] = {}
        for event in self._events:
            sent = [parcel for parcel in event.sent if parcel in self._payloads]
            if (actor := event.actor) is not None and not (event.read or names.is_loss(event.name)):
                replies = frozenset(parcel.kind for parcel in sent)
                # What first happened before a kind of message existed does not need that kind.
                prompt = prompts.setdefault((replies, self._class(actor)), frozenset(kinds))
                heard = [
                    parcel
                    for parcel in (*latest[None], *latest[actor])
                    if parcel.sender != actor
                    and parcel.kind not in shown
                    and all(node != actor for node, _ in parcel.receipts)
                    and (
                        not sent
                        or parcel.kind in (kinds if parcel.addressees else prompt) - replies
                    )
                ]
                for parcel in self._causes(event, sent, heard):
                    parcel.receipts.append((actor, event.index))
                    parcel.guessed = True
            for parcel in sent:
                kinds.add(parcel.kind)
                for node in tuple(parcel.addressees) or (None,):
                    latest[node].append(parcel)

    def _class(self, node: Value | None) -> object:
        return None if node is None else self._family.get(node, node)

    def _payload(self, parcel: Parcel) -> dict[Value, set[Value]]:
        fields = mapping(parcel.value) or {0: parcel.value}
        return {
            field: set(atoms(value))
            for field, value in fields.items()
            if field != self._carrier.kind_field and (field,) not in parcel.end_fields
        }

    def _causes(self, event: Event, sent: Sequence[Parcel], heard: list[Parcel]) -> list[Parcel]:
        clues = event.clues().union(*(atoms(parcel.value) for parcel in sent))
        clues.update(parcel.receiver for parcel in sent if parcel.receiver is not None)
        clues -= {parcel.kind for parcel in sent}

        def echoed(parcel: Parcel) -> list[Value]:
            return [field for field, parts in self._payloads[parcel].items() if parts <= clues]

        def share(parcel: Parcel) -> float:
            fields = len(self._payloads[parcel])
            return len(echoed(parcel)) / fields if fields else 1

        written = event.clues() - {event.actor}

        def is_plausible(parcel: Parcel) -> bool:
            if parcel.receiver is not None:
                answers = any(parcel.sender in each.addressees for each in sent)
                is_kept = not sent and (share(parcel) > 0.5 or parcel.sender in written)
                return answers or is_kept or (bool(sent) and share(parcel) > 0.5)
            if parcel.sender in clues:
                return True
            if is_party(event.actor):
                return share(parcel) > 0 or not clues
            is_peer = self._class(parcel.sender) == self._class(event.actor)
            return share(parcel) > 0.5 and not (is_peer and self._has_classes)

        def rank(parcel: Parcel) -> tuple[float, ...]:
            order = parcel.sent if parcel.receiver is None else -parcel.sent
            return (parcel.sender in clues, share(parcel), len(echoed(parcel)), order)

        if not (plausible := list(filter(is_plausible, heard))):
            return []
        best = max(plausible, key=rank)
        if (
            best.sender in clues
            or not sent
            or (best.receiver is None and not is_party(event.actor))
        ):
            return [best]
        # A step that answers nobody in particular has waited for a quorum of like messages.
        theirs, ours = mapping(best.value), mapping(sent[0].value)
        topic = [
            f for f in echoed(best) if type(theirs.get(f)) is int or theirs.get(f) == ours.get(f)
        ]
        quorum = [
            parcel
            for parcel in plausible
            if parcel.kind == best.kind
            and all(mapping(parcel.value).get(field) == theirs.get(field) for field in topic)
        ]
        return quorum if len({parcel.sender for parcel in quorum}) > 1 else [best]
