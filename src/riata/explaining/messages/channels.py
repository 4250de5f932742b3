"""Tell channels from their lookalikes: logs, histories, work lists, and sets of votes or nodes.

A collection is a channel only on positive evidence: its name, the fields of its elements, or a
value that one node puts in and another takes out.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from riata.core.values import Value
from riata.explaining.messages import names
from riata.explaining.messages.carriers import Carrier, Draft, Form
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import is_atom, is_record, mapping
from riata.explaining.messages.relays import relays
from riata.explaining.messages.steps import TraceSteps


def select(
    found: Sequence[Carrier], trace: TraceSteps, histories: Collection[str]
) -> list[Carrier]:
    """`trace` takes each of the collections for a channel, so none says who acts."""
    views = [view for view in (_Evidence(c, trace) for c in found) if not view.is_lookalike()]
    unread = [v for v in views if v.carrier.grows_only and v.carrier.places[0].path[0] in histories]
    everything = [view.carrier for view in views]
    views = [view for view in views if view not in unread and not view.is_bin(everything)]
    unread = [view for view in unread if not view.is_bin(everything)]
    if any(view.is_network() for view in views):
        views = [view for view in views if view.may_join_a_network()]
        unread = [view for view in unread if view.may_join_a_network()]
    evident = [view for view in views if view.is_evident()]
    chosen = evident + [v for v in views if v not in evident and v.is_crossed(not evident)]
    chosen = chosen or [view for view in views if view.is_mixed()]
    chosen += [view for view in views if view not in chosen and view.is_beside(chosen)]
    # The last phase of a protocol may have a set of its own, which only a property reads.
    if any(view.carrier.grows_only for view in evident):
        chosen += [view for view in unread if view.is_evident()]
    for view in sorted(chosen, key=_Evidence.strength):
        if any(view.is_copy_of(other) for other in chosen if other is not view):
            chosen.remove(view)
    return sorted((view.carrier for view in chosen), key=found.index)


class _Evidence:
    def __init__(self, carrier: Carrier, trace: TraceSteps) -> None:
        self.carrier, self._trace = carrier, trace
        self._values = {draft.value for draft in carrier.drafts}
        words = [key for key in carrier.places[0].path if key not in carrier.places[0].keys]
        self._is_store = any(map(names.is_log, words))
        self._is_named = any(map(names.is_channel, words))
        self._is_queue = any(map(names.is_queue, words))
        fields = [list(mapping(value)) for value in self._values]
        self._is_typed = carrier.kind_field is not None and names.is_kind(carrier.kind_field)
        ends = [any(map(names.is_sender, f)) + any(map(names.is_receiver, f)) for f in fields]
        self._is_addressed = min(ends) >= 2 - self._is_typed
        self._is_private = any(map(self._is_owned, range(carrier.depth)))

    def strength(self) -> tuple[int, ...]:
        carrier = self.carrier
        return not self._is_private, not carrier.grows_only, self._is_named, -carrier.depth

    def is_lookalike(self) -> bool:
        carrier, place = self.carrier, self.carrier.places[0]
        if not carrier.depth and all(is_atom(v) and v in self._trace.nodes for v in self._values):
            return not self._is_named or carrier.grows_only
        if carrier.form is Form.COUNT:
            return self._is_private and not (carrier.grows_only and carrier.depth > 1)
        if carrier.form is Form.SLOT and carrier.depth == 1 and self._is_private:
            return True  # A process's own variable, which holds a message while it works on it.
        if carrier.form is Form.SLOT and not carrier.depth and not place.flagged:
            # A register records the latest of something, and is never emptied again.
            return all(mapping(place.values[step]) for step in place.changes)
        if self._is_store and carrier.grows_only:
            return not any(self._crossings()) or self._is_private
        return not self._is_named and not any(draft.sent for draft in carrier.drafts)

    def is_bin(self, others: Sequence[Carrier]) -> bool:
        """Whether it only keeps what has left a channel, as a set of processed messages does.

        An inbox is filled in the same way, but by steps that do not yet act on the message.
        """
        own, events = self.carrier, self._trace.events
        if own.grows_only and all(
            events[each.sent].taken and events[each.sent].changer == each.stated_receiver
            for each in own.drafts
        ):
            return own.drafts[0].stated_receiver is not None
        moves = {
            new: old for other in others if other is not own for old, new in relays(other, own)
        }
        if 2 * len(moves) <= len(own.drafts):
            return False

        def is_handled(new: Draft) -> bool:
            event, source = events[new.sent], events[moves[new].sent]
            is_answered = any(each not in moves for each in event.sent)
            return is_answered or bool(event.changed and event.changer != source.changer)

        is_kept = own.grows_only and any(map(is_handled, moves))
        return is_kept or self._is_store or (own.form is Form.SLOT and not own.places[0].flagged)

    def is_network(self) -> bool:
        return self._is_named and self._is_addressed and self.is_evident()

    def may_join_a_network(self) -> bool:
        """A spec that has a network sends through that, so other channels need better evidence."""
        carrier = self.carrier
        if carrier.form is Form.SLOT or (carrier.grows_only and not carrier.has_records):
            return self._is_named and not carrier.grows_only
        return self._is_named or self._is_addressed or (self._is_queue and not carrier.grows_only)

    def is_evident(self) -> bool:
        """By its name or its fields."""
        carrier = self.carrier
        if carrier.form is Form.COUNT:
            return any(self._crossings())
        if not (self._is_named or self._is_addressed):
            return False
        if not self._is_private:
            return self._is_named or not self._only_appends()
        # What a node adds to its own `net[p][q]` or `sent[p]` may still be for the others.
        is_outgoing = carrier.grows_only and (carrier.depth > 1 or self._is_for_others())
        return is_outgoing or (not self._is_store and any(self._crossings()))

    def is_crossed(self, is_alone: bool) -> bool:
        """By the values that one party puts in and another takes."""
        carrier = self.carrier
        if self._is_private or self._only_appends() or not (pairs := list(self._crossings())):
            return False
        if carrier.grows_only and not carrier.depth and all(map(is_record, self._values)):
            drafts = set(carrier.drafts)
            if any(use.footprint and use.picked & drafts for _, use in pairs):
                return True
        if carrier.form is Form.SET and not (is_alone or self._is_queue):
            return False
        if carrier.grows_only:
            return self._is_typed
        if carrier.places[0].flagged:
            return carrier.has_records or self._is_queue or not carrier.depth
        between_nodes = any(None not in (a.changer, b.changer) for a, b in pairs)
        if carrier.has_records:
            return between_nodes or self._is_typed or self._is_queue
        return between_nodes and carrier.form is not Form.SET and self._is_inbox()

    def is_mixed(self) -> bool:
        """The last resort: by its actions' names, or by several nodes' several kinds of record."""
        carrier, events = self.carrier, self._trace.events
        if self._is_private or carrier.form is Form.COUNT:
            return False
        if not carrier.grows_only:
            ends = [(events[p.sent], events[p.taken]) for p in carrier.drafts if p.taken]
            if any(names.is_send(a.name) or names.is_delivery(b.name) for a, b in ends):
                return True
            return carrier.has_records and any(
                a.changed and b.changed for a, b in self._crossings()
            )
        if carrier.form is not Form.SET and self._only_appends():
            return False
        shapes = {frozenset(mapping(draft.value)) for draft in carrier.drafts if draft.kind}
        return len(shapes) > 1 and len({events[p.sent].changer for p in carrier.drafts}) > 1

    def is_beside(self, channels: Sequence[_Evidence]) -> bool:
        """Whether it feeds a channel, is fed by one, or is a channel's way back."""
        own, others = self.carrier, [view.carrier for view in channels]
        if own.form is Form.COUNT:
            return any((own.form, own.depth) == (other.form, other.depth) for other in others)
        if self._is_named or self._is_addressed:
            is_outbox = any(any(relays(own, other)) for other in others)
            is_inbox = not own.grows_only and any(any(relays(other, own)) for other in others)
            return is_outbox or (is_inbox and self._is_named and not self._is_store)
        if self._is_private:
            return False
        is_signed = all(p.stated_sender or p.stated_receiver for p in own.drafts)
        shapes = [(each.form, each.depth, each.grows_only) for each in (own, *others)]
        if is_signed and shapes[0] in shapes[1:]:
            return not (self._is_store or self._only_appends())
        taken = {draft.taken for other in others for draft in other.drafts}
        if all(draft.sent in taken for draft in own.drafts):
            if own.grows_only:
                return own.has_records and self._is_queue and not self._only_appends()
            return all((own.form, own.depth) == (other.form, other.depth) for other in others)
        plain = [c for c in (own, *others) if c.form is Form.QUEUE and not c.depth]
        is_used = names.is_answer(own.pattern) or (not own.grows_only and self._is_queue)
        return own in plain[:1] and len(plain) > 1 and (is_used or any(self._crossings()))

    def is_copy_of(self, other: _Evidence) -> bool:
        """As a node's record of what it has sent or received is."""
        own, theirs = self.carrier, other.carrier
        sent = {(v, p.sent) for p in theirs.drafts for v in (p.value, *mapping(p.value).values())}
        copies = sum((draft.value, draft.sent) in sent for draft in own.drafts)
        is_record_keeping = not self._is_named or self._is_private or own.grows_only
        if other._is_named and is_record_keeping and 2 * copies >= len(own.drafts):
            return True
        is_store = own.grows_only and (self._is_store or not (self._is_named and theirs.grows_only))
        if not (self._is_private or is_store) or not self._values <= other._values:
            return False
        if any(relays(own, theirs)):
            return False
        return (own.grows_only and self._is_private) or not any(relays(theirs, own))

    def _is_inbox(self) -> bool:
        """Whether other nodes fill it, and the node at one of its keys empties it."""
        events, drafts = self._trace.events, self.carrier.drafts
        return any(
            all(events[p.sent].changer != p.place.keys[position] for p in drafts)
            and all(
                events[p.taken].changer in (None, p.place.keys[position]) for p in drafts if p.taken
            )
            for position in range(self.carrier.depth)
        )

    def _only_appends(self) -> bool:
        """TLC's JSON writes a set as an array, which grows in the middle too."""
        carrier = self.carrier
        if carrier.form is not Form.QUEUE or carrier.depth or not carrier.grows_only:
            return False
        return carrier.places[0].values[-1] == tuple(draft.value for draft in carrier.drafts)

    def _is_for_others(self) -> bool:
        return any(
            names.is_receiver(field) and value not in draft.place.keys
            for draft in self.carrier.drafts
            for field, value in mapping(draft.value).items()
        )

    def _actor(self, step: int, key: Value) -> Value | None:
        """Who takes the step, for all that is known before the channels are."""
        event, family = self._trace.events[step], self._trace.family
        peers = [node for node in event.named if family.get(node) == family.get(key)]
        if event.changer is not None and (
            family.get(event.changer) == family.get(key) or not peers
        ):
            return event.changer
        return peers[0] if peers else None

    def _is_owned(self, position: int) -> bool:
        """Whether only the node at this key is seen to change it."""
        owners: dict[int, Value] = {}
        for place in self.carrier.places:
            for step in place.changes:
                if owners.setdefault(step, place.keys[position]) != place.keys[position]:
                    return False
        actors = {step: self._actor(step, key) for step, key in owners.items()}
        if any(actors[step] not in (None, key) for step, key in owners.items()):
            return False
        drafts = self.carrier.drafts
        adds = [draft.sent for draft in drafts if draft.sent]
        # That p empties `net[p][p]` says nothing, since p is also its receiver.
        takes = [p.taken for p in drafts if p.taken and len(set(p.place.keys)) == len(p.place.keys)]
        if self.carrier.depth > 1 and not takes and not self.carrier.grows_only:
            return False
        return all(
            not steps or any(actors[t] is not None for t in steps) for steps in (adds, takes)
        )

    def _crossings(self) -> Iterator[tuple[Event, Event]]:
        """The steps that put a value in, each with a step of another party that uses it."""
        events = self._trace.events
        for draft in self.carrier.drafts:
            source = events[draft.sent]
            for use in self._uses(draft) if draft.sent else ():
                if source.changer != use.changer or _are_apart(source, use):
                    yield source, use

    def _uses(self, draft: Draft) -> list[Event]:
        steps = [*draft.readings, *([draft.taken] if draft.taken else [])]
        return [self._trace.events[step] for step in steps]


def _are_apart(source: Event, use: Event) -> bool:
    """Whether two steps that are no node's are those of two parties."""
    if source.changer is not None or source.touched & use.touched:
        return False
    has_effect = use.changed or use.sent or any(draft.place.flagged for draft in use.taken)
    return bool(has_effect) and (use.name is None or use.name != source.name)
