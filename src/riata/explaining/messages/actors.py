"""Settle who took each step, and with that the ends of every message.

Some parties have no name in any value: the transaction manager of two-phase commit is only a few
variables that no node indexes. Such a party gets a lane named after its actions.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from riata.core.values import Value
from riata.explaining.messages.carriers import Carrier, Parcel
from riata.explaining.messages.parts import Path, atoms
from riata.explaining.messages.steps import Event

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|.")


def party(number: int = 0) -> Value:
    """A stand-in for a nameless party. No string of a spec holds a zero byte."""
    return ("\0party", number)


def is_party(node: Value | None) -> bool:
    return isinstance(node, tuple) and node[:1] == ("\0party",)


def assign(events: Sequence[Event], carriers: Sequence[Carrier], unsure: set[Parcel]) -> None:
    """`unsure` holds the parcels whose sender is only a guess from their fields."""
    parcels = [parcel for carrier in carriers for parcel in carrier.parcels]
    if not any(p.sender is not None or p.receiver is not None for p in parcels) and not any(
        event.changer is not None for event in events if event.sent or event.taken
    ):
        _assign_parties(events, carriers)
        return
    announced: set[Value | None] = set()
    for event in events[1:]:
        event.actor = _actor(event, unsure, announced)
        announced.update(event.actor for parcel in event.sent if parcel.receiver is None)
    owners: dict[Path, set[Value]] = defaultdict(set)
    for event in events:
        if event.actor is not None:
            for path in event.globals:
                owners[path].add(event.actor)
    for event in events[1:]:
        if event.actor is None and not event.sent and not event.taken and event.changed:
            known = set().union(*(owners[path] for path in event.globals))
            if len(known) == 1 and not any(map(announced.__contains__, event.clues())):
                event.actor = next(iter(known))
            elif event.globals and announced:
                event.actor = party()


def taker(event: Event) -> Value:
    """Who takes a step's message, when no node's state shows it."""
    nodes = list(event.taken[0].addressees)
    if len(nodes) > 1:
        nodes = [node for node in event.named if node in nodes]
    return nodes[0] if nodes else party()


def _actor(event: Event, unsure: set[Parcel], announced: set[Value | None]) -> Value | None:
    if event.changer is not None:
        return event.changer
    if event.taken and not event.sent and not event.changed:
        return None  # Whether this is a receipt or a loss is decided later.
    if event.taken:
        senders = [p.sender for p in event.sent if p.sender is not None and p not in unsure]
        return senders[0] if senders else taker(event)
    for parcel in event.sent:
        if parcel.sender is not None and parcel not in unsure:
            return parcel.sender
    if event.sent:
        first = event.sent[0]
        inside = {*atoms(first.value), first.receiver}
        outside = [node for node in event.named if node not in inside]
        if outside or first.sender is not None:
            return outside[0] if outside else first.sender
        # A copy made by the network is nobody's step.
        return None if first.original and not event.changed else party()
    # `Enter(p)` is p's step. `HearFrom(p)` looks the same, but follows a message from p.
    return next((node for node in event.named[:1] if node not in announced), None)


def _assign_parties(events: Sequence[Event], carriers: Sequence[Carrier]) -> None:
    """With no nodes at all, steps belong together if they share an action, state or an end."""
    leader: dict[object, object] = {}

    def find(item: object) -> object:
        while leader.setdefault(item, item) != item:
            item = leader[item]
        return item

    def traits(event: Event) -> list[object]:
        found: list[object] = [("fills", p.place.pattern) for p in event.sent if not p.original]
        if event.sent or event.changed:
            found += [("empties", parcel.place.pattern) for parcel in event.taken]
        return [*found, *event.globals]

    def joins_ends() -> bool:
        return any(find(("fills", c.pattern)) == find(("empties", c.pattern)) for c in carriers)

    links = [tuple(traits(event)) for event in events[1:] if traits(event)]
    for first, *others in dict.fromkeys((*links, *_quotations(events, carriers))):
        for other in others:
            root = find(other)
            leader[root] = find(first)
            if joins_ends():  # A variable that both ends write is shared, and tells nothing.
                leader[root] = root
    numbers: dict[object, int] = {}

    def member(trait: object) -> Value:
        return party(numbers.setdefault(find(trait), len(numbers)))

    for carrier in carriers:
        for parcel in carrier.parcels:
            parcel.sender = member(("fills", carrier.pattern))
            parcel.receiver = member(("empties", carrier.pattern))
    for event in events[1:]:
        if (found := traits(event)) and find(found[0]) in numbers:
            event.actor = member(found[0])


def _quotations(
    events: Sequence[Event], carriers: Sequence[Carrier]
) -> Iterator[tuple[object, ...]]:
    """A sender that writes nothing, as in a retransmission, is known by the variable it quotes."""
    places = dict.fromkeys(place for event in events for place in event.changed if not place.keys)
    for carrier in carriers:
        if any(events[p.sent].changed or events[p.sent].taken for p in carrier.parcels):
            continue
        for place in places:
            quoted = [(place.values[p.sent], p.value) for p in carrier.parcels]
            if len(dict(quoted)) > 1 and all(value in atoms(whole) for value, whole in quoted):
                yield place.path, ("fills", carrier.pattern)


def party_name(actions: Iterable[str | None]) -> str:
    """The words that all of its actions start with, such as `TM`."""
    names = list(dict.fromkeys(name for name in actions if name))
    columns = zip(*map(_WORD.findall, names), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    common = "".join(words[0] for words in shared).strip("_!")
    is_numbered = any(name[len(common) :][:1].isdigit() for name in names)  # Phase1a, Phase2a
    return f"({common if common and not is_numbered else 'other'})"
