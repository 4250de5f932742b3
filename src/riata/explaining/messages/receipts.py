"""Decide what became of each message.

Where messages are taken out, the only question is whether that was a receipt or a loss. Where
they stay for ever, a receipt is the step in which a node reads one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from riata.core.values import Value
from riata.explaining.messages import names
from riata.explaining.messages.actors import is_party, taker
from riata.explaining.messages.carriers import Carrier, Draft
from riata.explaining.messages.events import Event
from riata.explaining.messages.places import versions


def discount_fault_counters(events: Sequence[Event]) -> bool:
    """Specs often count losses and copies to bound them, and that is no effect of a message.

    Such a counter changes only as messages go or are copied and nothing else happens. It is told
    from a node's tally in that like messages are elsewhere handled in the receiver's own state.
    Gives whether there is one.
    """
    found = False
    nodes = {event.changer for event in events} - {None}
    handled = {
        (draft.place.pattern, draft.kind)
        for event in events
        for draft in event.taken
        if event.changer in draft.addressees
    }

    def is_fault(event: Event) -> bool:
        if len(event.changed) > 1 or not all(draft.original for draft in event.sent):
            return False
        drafts = (*event.sent, *event.taken)
        return bool(drafts) and all(nodes.issuperset(p.addressees or [None]) for p in drafts)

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
                event.changed, event.written, found = [], [], True
    return found


def settle_removals(events: Sequence[Event], has_state: bool, is_lossy: bool) -> None:
    """A removal is a loss if it has no effect, or if it is another node's step.

    In a spec that has no state but its messages, a receipt need not have an effect either. Nor
    need it where no action has a name and nothing shows the network to be unreliable.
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
        consulted = {place.keys[0] for place in event.consulted if place.keys}
        is_aware = not event.footprint or not consulted.isdisjoint(event.taken[0].addressees)
        is_handler = names_tell and event.name in effective and is_aware
        return bool(event.written) or is_handler or not (effective or has_state)

    is_blind = not (names_tell or any(event.footprint for event in events))
    ignores = is_blind and not (is_lossy or _shows_faults(events))
    for event in takers:
        is_guess = not is_receipt(event)
        if is_guess and not (ignores and len(event.taken) == 1):
            event.actor = event.changer
            continue
        if event.actor is None:
            event.actor = taker(event)
        # A step that clears away other nodes' messages does not read its own either.
        clears = any(d.addressees and event.actor not in d.addressees for d in event.taken)
        for draft in (each for each in event.taken if each in event.read or not clears):
            # A node may act on a message in one step, and clear it away in the next.
            is_read = any(events[step].actor == event.actor for step in draft.readings)
            if not (event.looks_at(draft.place) or (is_read and len(event.taken) == 1)):
                continue
            if draft.receiver is None and (draft.sender != event.actor or len(event.taken) == 1):
                draft.receiver = event.actor
            if event.actor in draft.addressees:
                draft.receipts.append((event.actor, event.index))
                draft.guessed = is_guess


def _shows_faults(events: Sequence[Event]) -> bool:
    """Whether the network copies a message, or a request lacks the answer that others get."""
    answered = {
        draft.kind
        for event in events
        for draft in event.taken
        if [each.receiver for each in event.sent] == [draft.sender]
    }
    return any(
        any(draft.original for draft in event.sent)
        or (not event.sent and any(draft.kind in answered for draft in event.taken))
        for event in events
        if not event.changed
    )


def settle_readings(carrier: Carrier, events: Sequence[Event]) -> None:
    """Reading a message is its receipt, unless its kind is received by being taken out."""
    consumed = {draft.kind for draft in carrier.drafts if draft.receipts}
    answered = {p.kind for p in carrier.drafts for step in p.readings if events[step].sent}
    for draft in carrier.drafts:
        stays = carrier.keeps_messages or (carrier.grows_only and draft.kind in answered)
        found = draft.receipts if stays and draft.kind not in consumed else draft.looks
        seen: set[tuple[Value, str | None]] = set()
        keepers: set[Value] = set()
        for event in (events[step] for step in draft.readings if step != draft.taken):
            actor = event.actor
            if actor is None or actor in keepers or not _is_for(draft, event):
                continue
            if draft in event.kept:
                keepers.add(actor)
            # A message that is delivered again shows only if that has an effect.
            is_new = (actor, event.name) not in seen
            has_effect = draft in event.picked and (event.changed or event.sent)
            if has_effect or (is_new and found is draft.receipts):
                found.append((actor, event.index))
                seen.add((actor, event.name))


def _is_for(draft: Draft, event: Event) -> bool:
    """Guards also look at messages for other nodes, and at what the node itself has sent."""
    if draft.receiver is not None:
        return event.actor in draft.addressees
    if draft.sender != event.actor:
        return True
    is_vote = any(each.kind == draft.kind and each.sender != event.actor for each in event.read)
    return not is_party(event.actor) and (is_vote or draft in event.picked)


def address_to_parties(carrier: Carrier) -> None:
    """A message that waits is for the nameless party that takes all others of its kind."""
    takers: dict[Value | None, set[Value]] = defaultdict(set)
    for draft in carrier.drafts:
        takers[draft.kind].update(draft.addressees)
    for draft in carrier.drafts:
        nodes = takers[draft.kind]
        if draft.receiver is None and len(nodes) == 1 and is_party(node := next(iter(nodes))):
            draft.receiver = node
