"""Settle who took each step, and with that the ends of every message.

Some parties have no name in any value: the transaction manager of two-phase commit is only a few
variables that no node indexes. Such a party gets a lane named after its actions.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import permutations, takewhile

from riata.core.values import Value
from riata.explaining.messages import names
from riata.explaining.messages.carriers import Carrier, Draft, Form
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import Path, atoms, mapping

_LONGEST_NAME = 20


def party(number: int = 0) -> Value:
    """A stand-in for a nameless party. No string of a spec holds a zero byte."""
    return ("\0party", number)


def is_party(node: Value | None) -> bool:
    return isinstance(node, tuple) and node[:1] == ("\0party",)


def assign(events: Sequence[Event], carriers: Sequence[Carrier], unsure: set[Draft]) -> None:
    """`unsure` holds the drafts whose sender is only a guess from their fields."""
    drafts = [draft for carrier in carriers for draft in carrier.drafts]
    if not any(p.sender is not None or p.receiver is not None for p in drafts) and not any(
        event.changer is not None for event in events if event.sent or event.taken or event.read
    ):
        _assign_parties(events, carriers)
        return
    _follow_arguments(events)
    announced: set[Value | None] = set()
    for event in events[1:]:
        if event.actor is None:
            event.actor = _actor(event, unsure, announced)
        announced.update(event.actor for draft in event.sent if draft.receiver is None)
    _claim_for_servers(events)
    _claim_for_addressees(events, drafts)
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
    _separate_parties(events)


def _follow_arguments(events: Sequence[Event]) -> None:
    """An action whose first argument is elsewhere always the node that acts is so throughout."""
    agrees: dict[str | None, bool] = {}
    for event in events:
        if event.changer is not None:
            agrees[event.name] = agrees.get(event.name, True) and event.changer == event.subject
    for event in events:
        is_open = event.actor is None and event.changer is None and not event.taken
        if is_open and agrees.get(event.name) and event.subject in event.named:
            event.actor = event.subject


def _separate_parties(events: Sequence[Event]) -> None:
    """Nameless parties are several if each has a variable that its actions are named after."""
    own = [event for event in events if event.actor == party()]
    variables = sorted({str(variable) for event in own for variable in event.touched})
    owners = [
        [
            n
            for n, each in enumerate(variables, 1)
            if (e.name or "").lower().startswith(each.lower())
        ]
        for e in own
    ]
    if all(len(numbers) == 1 for numbers in owners):
        for event, [number] in zip(own, owners, strict=True):
            event.actor = party(number)


def _claim_for_servers(events: Sequence[Event]) -> None:
    """A node that indexes no variable, such as a controller, may keep state about the others.

    Its replies show which variables those are. A step that writes them and no node's is its own.
    """
    keys = {key for event in events for place in event.written for key in place.keys}
    owners: dict[Value, set[Value]] = defaultdict(set)
    for event in events:
        if event.actor is not None and (event.sent or event.taken):
            for place in event.changed:
                owners[place.path[0]].add(event.actor)
    for event in events:
        tables = [owners[place.path[0]] for place in event.changed if place.keys]
        claims = set[Value]().union(*tables)
        if len(claims) == 1 and claims.isdisjoint(keys) and not event.sent:
            event.actor = claims.pop()


def _claim_for_addressees(events: Sequence[Event], drafts: Sequence[Draft]) -> None:
    """Where no variable is indexed by nodes, and messages name only whom they are for.

    A sender is the addressee whose variables it uses, or else the other one of two.
    """
    nodes = {node for draft in drafts for node in draft.addressees}
    if any(event.changer is not None for event in events) or any(map(is_party, nodes)):
        return
    users: dict[Value, set[Value]] = defaultdict(set)
    for event in events:
        if event.actor in nodes and event.actor is not None:
            for variable in event.touched:
                users[variable].add(event.actor)
    for event in events:
        if is_party(event.actor) and event.sent and all(p.addressees for p in event.sent):
            others = nodes.difference(*(draft.addressees for draft in event.sent))
            known = others & set[Value]().union(*(users[variable] for variable in event.touched))
            are_named = len(nodes) == 2 and all(type(node) is str for node in nodes)
            if len(found := known or (others if are_named else known)) == 1:
                event.actor = next(iter(found))


def dismiss_silent_parties(events: Sequence[Event], carriers: Sequence[Carrier]) -> None:
    """A nameless party that no message comes from or goes to is the environment."""
    heard = {
        node
        for carrier in carriers
        for draft in carrier.drafts
        for node in (draft.sender, *draft.addressees, *dict(draft.receipts + draft.looks))
    }
    for event in events:
        if is_party(event.actor) and event.actor not in heard:
            event.actor = None


def taker(event: Event) -> Value:
    """Who takes a step's message, when no node's state shows it."""
    nodes = list(event.taken[0].addressees)
    if len(nodes) > 1:
        nodes = [node for node in event.named if node in nodes]
    return nodes[0] if nodes else party()


def _actor(event: Event, unsure: set[Draft], announced: set[Value | None]) -> Value | None:
    if event.changer is not None:
        return event.changer
    if event.taken and not event.sent and not event.changed:
        return None  # Whether this is a receipt or a loss is decided later.
    if event.taken:
        senders = [p.sender for p in event.sent if p.sender is not None and p not in unsure]
        return senders[0] if senders else taker(event)
    is_copy = event.sent and not event.changed and all(draft.original for draft in event.sent)
    if is_copy and not event.named and (event.footprint or event.read):
        return None  # A copy made by the network is nobody's step.
    for draft in event.sent:
        if draft.sender is not None and draft not in unsure:
            return draft.sender
    addressees = {node for draft in event.read for node in draft.addressees}
    if len(addressees) == 1 and event.picked:
        return addressees.pop()
    is_addressed = any(event.subject in draft.addressees for draft in event.sent)
    if event.subject in event.named and event.sent and not (event.globals or is_addressed):
        return event.subject
    heard = {node for draft in event.read for node in (draft.sender, *atoms(draft.value))}
    if event.sent:
        first = event.sent[0]
        inside = {*atoms(first.value), *heard, *(draft.receiver for draft in event.sent)}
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
    drafts = [draft for carrier in carriers for draft in carrier.drafts if draft.sent]
    pairs = [
        (events[draft.sent], events[step])
        for draft in drafts
        for step in ([draft.taken] if draft.taken else draft.readings)
        if None not in (events[draft.sent].changer, events[step].changer)
    ]
    fields = {field for draft in drafts for field in mapping(draft.value)}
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
        draft: (carrier.pattern, draft.kind if carrier.form in (Form.SET, Form.BAG) else None)
        for carrier in carriers
        for draft in carrier.drafts
    }

    def traits(event: Event) -> list[object]:
        is_own = event.consulted or names.is_send(event.name)
        found: list[object] = [
            ("fills", streams[p]) for p in event.sent if is_own or not p.original
        ]
        if event.sent or event.changed:
            found += [("empties", streams[draft]) for draft in (*event.taken, *event.picked)]
        return [*found, *event.globals, *(place.path for place in event.consulted)]

    groups = _Groups()
    apart = [(("fills", stream), ("empties", stream)) for stream in set(streams.values())]
    for one, other in permutations(carriers, 2):
        if names.is_answer(other.pattern) and not names.is_answer(one.pattern):
            asked, answered = streams[one.drafts[0]], streams[other.drafts[0]]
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
    for draft, stream in streams.items():
        draft.sender = member(("fills", stream))
        if ("empties", stream) in seen or stream in emptied:
            draft.receiver = member(("empties", stream))
    for event in events[1:]:
        if (found := traits(event)) and groups.find(found[0]) in numbers:
            event.actor = member(found[0])


def _quotations(
    events: Sequence[Event], carriers: Sequence[Carrier], streams: Mapping[Draft, object]
) -> Iterator[tuple[object, ...]]:
    """A sender that writes nothing, as in a retransmission, is known by the variable it quotes."""
    places = dict.fromkeys(place for event in events for place in event.changed if not place.keys)
    for carrier in carriers:
        if any(events[p.sent].changed or events[p.sent].taken for p in carrier.drafts):
            continue
        for place in places:
            quoted = [(place.values[p.sent], p.value) for p in carrier.drafts]
            if len(dict(quoted)) > 1 and all(value in atoms(whole) for value, whole in quoted):
                yield place.path, ("fills", streams[carrier.drafts[0]])


def party_name(node: Value, events: Sequence[Event]) -> str:
    """The words that its actions or its variables start with, such as `TM`; or else the actions."""
    own = [event for event in events if event.actor == node]
    others = [event.name for event in events if event.actor not in (None, node)]
    actions = list(dict.fromkeys(event.name for event in own if event.name))
    columns = zip(*map(names.split, actions), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    common = "".join(words[0] for words in shared).strip("_!")
    if 0 < len(common) <= _LONGEST_NAME and not any(
        name.startswith(common) for name in filter(None, others)
    ):
        return f"({common})"
    variables = sorted({str(place.path[0]) for event in own for place in event.changed})
    for word, uses in Counter(names.split(each)[0] for each in variables).most_common(1):
        if uses > 1 and len(word) > 1:
            return f"({word})"
    actions = [action for action in actions if action not in others]
    for listed in (", ".join(actions), ", ".join([*actions[:1], "..."])):
        if actions and len(listed) <= _LONGEST_NAME:
            return f"({listed})"
    return "(other)"
