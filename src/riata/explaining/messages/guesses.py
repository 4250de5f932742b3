"""Guess receipts from channels that only grow, where there is no spec to say who read what.

Steps of one action read the same kind of message. So a kind is taken for an action's only if every
one of its steps shows a sign of such a message, and otherwise nothing is drawn.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from riata.core.values import Value
from riata.explaining.messages import names
from riata.explaining.messages.actors import is_party
from riata.explaining.messages.carriers import Carrier, Draft
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import atoms, mapping, name

_WINDOW = 100
"""A step is compared with this many of the latest messages, which keeps the time linear."""

_Kind: TypeAlias = "tuple[str, Value | None]"
"""A channel, and a kind of message in it."""


class _Sign(NamedTuple):
    """What speaks for a step's having read a message."""

    draft: Draft
    share: float
    """How many of its fields turn up again in what the step wrote or sent."""
    echoed: list[Value]
    is_sender_noted: bool


class Guesser:
    def __init__(
        self,
        carriers: Sequence[Carrier],
        events: Sequence[Event],
        family: Mapping[Value, frozenset[Value]],
    ) -> None:
        self._events, self._family = events, family
        self._payloads = {p: _payload(p, c) for c in carriers for p in c.drafts}
        self._shown = {_kind(draft) for draft in self._payloads if draft.receipts}
        self._has_names = len({event.name for event in events[1:]}) > 1
        has_party = self._has_names and any(is_party(event.actor) for event in events)
        self._has_roles = has_party or len({self._role(p.sender) for p in self._payloads}) > 1

    def guess(self) -> None:
        for steps in self._actions().values():
            kinds = [k for k in steps[0][1] if all(k in signs for _, signs in steps)]
            worth = {kind: _worth(kind, steps) for kind in kinds}
            if worth:
                kind = max(worth, key=worth.__getitem__)
                for event, signs in steps:
                    self._receive(event, signs[kind])

    def _actions(self) -> dict[object, list[tuple[Event, dict[_Kind, list[_Sign]]]]]:
        """Like steps, each with the signs that it shows of each kind of message."""
        latest: dict[Value | None, deque[Draft]] = defaultdict(lambda: deque(maxlen=_WINDOW))
        found: dict[object, list[tuple[Event, dict[_Kind, list[_Sign]]]]] = defaultdict(list)
        for event in self._events:
            actor, has_effect = event.actor, event.sent or event.changed
            if actor is not None and has_effect and not (event.read or names.is_loss(event.name)):
                replies = frozenset(map(_kind, event.sent))
                is_told = self._has_names and names.is_receipt(event.name)
                shape = () if replies or is_told else frozenset(p.pattern for p in event.changed)
                signs = self._signs(event, [*latest[None], *latest[actor]], replies | self._shown)
                found[event.name, replies, shape, self._role(actor)].append((event, signs))
            for draft in filter(self._payloads.__contains__, event.sent):
                for node in tuple(draft.addressees) or (None,):
                    latest[node].append(draft)
        return found

    def _role(self, node: Value | None) -> object:
        return None if node is None else self._family.get(node, node)

    def _signs(
        self, event: Event, heard: Sequence[Draft], excluded: frozenset[_Kind]
    ) -> dict[_Kind, list[_Sign]]:
        clues = event.clues().union(*(atoms(draft.value) for draft in event.sent))
        clues.update(node for draft in event.sent for node in draft.addressees)
        clues -= {draft.kind for draft in event.sent}
        found: dict[_Kind, list[_Sign]] = defaultdict(list)
        for draft in (each for each in heard if _kind(each) not in excluded):
            payload = self._payloads[draft]
            echoed = [field for field, parts in payload.items() if parts <= clues]
            share = len(echoed) / len(payload) if payload else 1
            is_noted = draft.sender != event.actor and draft.sender in clues
            if self._is_plausible(sign := _Sign(draft, share, echoed, is_noted), event):
                found[_kind(draft)].append(sign)
        return found

    def _is_plausible(self, sign: _Sign, event: Event) -> bool:
        draft = sign.draft
        if draft.receiver is None:
            is_peer = self._role(draft.sender) == self._role(event.actor)
            if draft.sender == event.actor or (is_peer and self._has_roles):
                return False
        if _is_named_for(event, draft):
            return True
        if not event.sent:
            is_echoed = bool(sign.echoed) and sign.share > 0.5
            # A bare number turns up anywhere by chance.
            return (sign.is_sender_noted or is_echoed) and type(draft.value) is not int
        if draft.receiver is not None:
            is_answered = any(draft.sender in each.addressees for each in event.sent)
            return is_answered or sign.share > 0.5
        return bool(sign.echoed) and (sign.share > 0.5 or is_party(event.actor))

    def _receive(self, event: Event, signs: Sequence[_Sign]) -> None:
        actor = event.actor
        assert actor is not None

        def rank(sign: _Sign) -> tuple[float, ...]:
            draft = sign.draft
            is_new = actor not in dict(draft.receipts)
            order = draft.sent if draft.receiver is None else -draft.sent
            return sign.is_sender_noted, is_new, sign.share, order

        best = max(signs, key=rank)
        # A step that answers nobody in particular has waited for a quorum of like messages.
        quorum = [best.draft]
        if event.sent and not best.is_sender_noted and (best.draft.receiver or is_party(actor)):
            theirs, ours = mapping(best.draft.value), mapping(event.sent[0].value)
            topic = [
                f for f in best.echoed if type(theirs.get(f)) is int or theirs.get(f) == ours.get(f)
            ]
            like = [
                sign.draft
                for sign in signs
                if all(mapping(sign.draft.value).get(f) == theirs.get(f) for f in topic)
            ]
            quorum = like if len({draft.sender for draft in like}) == len(like) else quorum
        for draft in quorum:
            if actor not in dict(draft.receipts):
                draft.receipts.append((actor, event.index))
                draft.receipts.sort(key=lambda receipt: receipt[1])
                draft.guessed = True


def _kind(draft: Draft) -> _Kind:
    return draft.place.pattern, draft.kind


def _payload(draft: Draft, carrier: Carrier) -> dict[Value, set[Value]]:
    fields = mapping(draft.value) or {0: draft.value}
    return {
        field: parts
        for field, value in fields.items()
        if field != carrier.kind_field and (field,) not in draft.end_fields
        if (parts := set(atoms(value)))
    }


def _is_named_for(event: Event, draft: Draft) -> bool:
    """As `RcvAbortMsg` is for a message of the kind `Abort`."""
    if draft.kind is None or not names.is_receipt(event.name):
        return False
    return names.mentions(event.name, name(draft.kind))


def _worth(
    kind: _Kind, steps: Sequence[tuple[Event, Mapping[_Kind, Sequence[_Sign]]]]
) -> tuple[float, ...]:
    """Of two kinds that fit as well, a step more likely answers the one that came later."""
    event, signs = steps[0]
    fit = sum(max(sign.share for sign in each[kind]) for _, each in steps)
    return _is_named_for(event, signs[kind][0].draft), fit, signs[kind][0].draft.sent
