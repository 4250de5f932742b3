"""A message that moves from an outbox to the network, or on to an inbox, is one message."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from riata.core.values import Value
from riata.explaining.messages.carriers import Carrier, Draft
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import is_record, mapping


def relays(source: Carrier, target: Carrier) -> Iterator[tuple[Draft, Draft]]:
    """What leaves one carrier and enters the other in the same step, wrapped or as it was."""
    leaving: dict[int | None, list[Draft]] = defaultdict(list)
    for draft in source.drafts:
        leaving[draft.taken].append(draft)
    for new in target.drafts:
        olds = [
            old
            for old in leaving.get(new.sent, ())
            if _wraps(new.value, old.value) or _wraps(old.value, new.value)
        ]
        if olds:
            if len(olds) > 1:
                leaving[new.sent].remove(olds[0])
            yield olds[0], new


def _wraps(outer: Value, inner: Value) -> bool:
    if outer == inner or inner in mapping(outer).values():
        return True
    return is_record(inner) and mapping(inner).items() <= mapping(outer).items()


def join(carriers: Sequence[Carrier], events: Sequence[Event]) -> set[Draft]:
    """Let each message's last stage begin where its first did. Gives the earlier stages."""
    pairs = [pair for two in permutations(carriers, 2) for pair in relays(*two)]
    earlier: set[Draft] = set()
    for old, new in sorted(pairs, key=lambda pair: pair[1].sent):
        event = events[new.sent]
        if event.changer is None:
            is_move = not event.changed and new.receiver != old.sender
        else:
            is_move = event.changer == old.sender or (
                event.changer == new.receiver and len(event.changed) < 2
            )
        if is_move and (new.kind == old.kind or None in (new.kind, old.kind)):
            earlier.add(old)
            event.actor = event.changer
            new.sent, new.sender, new.original = old.sent, old.sender, old.original
    return earlier
