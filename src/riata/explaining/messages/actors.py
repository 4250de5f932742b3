"""Settle who took each step, and with that the ends of every message.

Some parties have no name in any value: the transaction manager of two-phase commit is only a few
variables that no node indexes. Such a party gets a lane named after its actions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import permutations, takewhile

from riata.core.values import Value
from riata.explaining.messages import names
from riata.explaining.messages.carriers import Carrier, Form, Parcel
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import Path, atoms, mapping

_LONGEST_NAME = 20


def party(number: int = 0) -> Value:
    """A stand-in for a nameless party. No string of a spec holds a zero byte."""
    return ("\0party", number)


def is_party(node: Value | None) -> bool:
    return isinstance(node, tuple) and node[:1] == ("\0party",)


def assign(events: Sequence[Event], carriers: Sequence[Carrier], unsure: set[Parcel]) -> None:
    """`unsure` holds the parcels whose sender is only a guess from their fields."""
    parcels = [parcel for carrier in carriers for parcel in carrier.parcels]
    if not any(p.sender is not None or p.receiver is not None for p in parcels) and not any(
        event.changer is not None for event in events if event.sent or event.taken or event.read
    ):
        _assign_parties(events, carriers)
        return
    announced: set[Value | None] = set()
    for event in events[1:]:
        if event.actor is None:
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
    is_copy = event.sent and not event.changed and all(parcel.original for parcel in event.sent)
    if is_copy and not event.named and (event.footprint or event.read):
        return None  # A copy made by the network is nobody's step.
    for parcel in event.sent:
        if parcel.sender is not None and parcel not in unsure:
            return parcel.sender
    addressees = {node for parcel in event.read for node in parcel.addressees}
    if len(addressees) == 1 and event.picked:
        return addressees.pop()
    is_addressed = any(event.subject in parcel.addressees for parcel in event.sent)
    if event.subject in event.named and event.sent and not (event.globals or is_addressed):
        return event.subject
    heard = {node for parcel in event.read for node in (parcel.sender, *atoms(parcel.value))}
    if event.sent:
        first = event.sent[0]
        inside = {*atoms(first.value), *heard, *(parcel.receiver for parcel in event.sent)}
        outside = [node for node in event.named if node not in inside]
        if event.globals and event.subject not in outside:
            outside = []  # A nameless party may choose a node to tell the others about.
        if outside:
            return outside[0]
        # With one node in it, the message may only be about that node.
        if first.sender is not None and (first.receiver is not None or not event.parameters):
            return first.sender
        return None if first.original and not event.changed else party()
    if event.read and event.written:
        return next((node for node in event.named[:1] if node not in heard), party())
    if not event.written and not (event.action and event.action.args):
        return None
    # `Enter(p)` is p's step. `HearFrom(p)` looks the same, but follows a message from p.
    return next((node for node in event.named[:1] if node not in announced), None)


class _Groups:
    """Sets of things that belong together."""

    def __init__(self) -> None:
        self._leader: dict[object, object] = {}

    def find(self, item: object) -> object:
        while (leader := self._leader.setdefault(item, item)) != item:
            item = leader
        return item

    def join(self, items: Sequence[object], apart: Collection[tuple[object, object]] = ()) -> None:
        """Leave out any item that would put together two which are to stay `apart`."""
        for item in items[1:]:
            root = self.find(item)
            self._leader[root] = self.find(items[0])
            if any(self.find(one) == self.find(other) for one, other in apart):
                self._leader[root] = root


def separate_servers(events: Sequence[Event], carriers: Sequence[Carrier]) -> None:
    """State that a server keeps for each client, as in `held[c]`, looks like the client's own.

    Then every message seems to go from a client to itself, and yet the steps that send it share
    no variable with those that take it. Those of the server get no node.
    """
    parcels = [parcel for carrier in carriers for parcel in carrier.parcels if parcel.sent]
    pairs = [
        (events[parcel.sent], events[step])
        for parcel in parcels
        for step in ([parcel.taken] if parcel.taken else parcel.readings)
        if None not in (events[parcel.sent].changer, events[step].changer)
    ]
    fields = {field for parcel in parcels for field in mapping(parcel.value)}
    if any(map(names.is_sender, fields)) and any(map(names.is_receiver, fields)):
        return  # A message that names both of its ends may well be to its own sender.
    if not pairs or any(source.changer != use.changer for source, use in pairs):
        return
    groups = _Groups()
    for event in events:
        groups.join([*event.touched, event])
    sides = [(groups.find(source), groups.find(use)) for source, use in pairs]
    if any(source == use for source, use in sides):
        return
    central = {groups.find(event) for event in events if event.globals}
    is_server: dict[object, bool] = {}
    for source, use in sides:
        first = not is_server[use] if use in is_server else source in central and use not in central
        is_server.setdefault(use, not is_server.setdefault(source, first))
    for event in events:
        if is_server.get(groups.find(event)):
            event.changer, event.named, event.actor = None, [], party()


def _assign_parties(events: Sequence[Event], carriers: Sequence[Carrier]) -> None:
    """With no nodes at all, steps belong together if they share state or an end of a channel."""
    streams = {
        parcel: (carrier.pattern, parcel.kind if carrier.form in (Form.SET, Form.BAG) else None)
        for carrier in carriers
        for parcel in carrier.parcels
    }

    def traits(event: Event) -> list[object]:
        is_own = event.consulted or names.is_send(event.name)
        found: list[object] = [
            ("fills", streams[p]) for p in event.sent if is_own or not p.original
        ]
        if event.sent or event.changed:
            found += [("empties", streams[parcel]) for parcel in (*event.taken, *event.picked)]
        return [*found, *event.globals, *(place.path for place in event.consulted)]

    groups = _Groups()
    apart = [(("fills", stream), ("empties", stream)) for stream in set(streams.values())]
    for one, other in permutations(carriers, 2):
        if names.is_answer(other.pattern) and not names.is_answer(one.pattern):
            asked, answered = streams[one.parcels[0]], streams[other.parcels[0]]
            groups.join([("fills", asked), ("empties", answered)], apart)
            groups.join([("empties", asked), ("fills", answered)], apart)
    links = [tuple(traits(event)) for event in events[1:] if traits(event)]
    for link in dict.fromkeys((*links, *_quotations(events, carriers, streams))):
        groups.join(link, apart)  # A variable that both ends write is shared, and tells nothing.
    numbers: dict[object, int] = {}

    def member(trait: object) -> Value:
        return party(numbers.setdefault(groups.find(trait), len(numbers)))

    seen = {trait for link in links for trait in link}
    emptied = {(c.pattern, None) for c in carriers if c.form is not Form.SET or not c.grows_only}
    for parcel, stream in streams.items():
        parcel.sender = member(("fills", stream))
        if ("empties", stream) in seen or stream in emptied:
            parcel.receiver = member(("empties", stream))
    for event in events[1:]:
        if (found := traits(event)) and groups.find(found[0]) in numbers:
            event.actor = member(found[0])


def _quotations(
    events: Sequence[Event], carriers: Sequence[Carrier], streams: Mapping[Parcel, object]
) -> Iterator[tuple[object, ...]]:
    """A sender that writes nothing, as in a retransmission, is known by the variable it quotes."""
    places = dict.fromkeys(place for event in events for place in event.changed if not place.keys)
    for carrier in carriers:
        if any(events[p.sent].changed or events[p.sent].taken for p in carrier.parcels):
            continue
        for place in places:
            quoted = [(place.values[p.sent], p.value) for p in carrier.parcels]
            if len(dict(quoted)) > 1 and all(value in atoms(whole) for value, whole in quoted):
                yield place.path, ("fills", streams[carrier.parcels[0]])


def party_name(own: Iterable[str | None], others: Iterable[str | None]) -> str:
    """The words that its actions, and no others, start with, such as `TM`; or else the actions."""
    actions = list(dict.fromkeys(filter(None, own)))
    columns = zip(*map(names.split, actions), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    common = "".join(words[0] for words in shared).strip("_!")
    if 0 < len(common) <= _LONGEST_NAME and not any(
        name.startswith(common) for name in filter(None, others)
    ):
        return f"({common})"
    listed = ", ".join(actions)
    return f"({listed if 0 < len(listed) <= _LONGEST_NAME else 'other'})"
