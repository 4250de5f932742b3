"""Tell nodes from topics, and find the node whose own state each step touches.

Any key of a function may be a node. A *topic* is a key that only indexes what nodes talk about,
such as a value, an address or a slot of a log.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from riata.core.values import ModelValue, Value
from riata.explaining.messages import names
from riata.explaining.messages.carriers import Carrier
from riata.explaining.messages.events import Event
from riata.explaining.messages.parts import atoms, is_atom, mapping, name
from riata.explaining.messages.places import Place, Survey

Family = frozenset[Value]


class Nodes:
    """Sets `named` and `changer` of each event."""

    def __init__(
        self, events: Sequence[Event], survey: Survey, carriers: Sequence[Carrier]
    ) -> None:
        self._events, self._tables = events, survey.tables
        self._ends = set(_named_ends(carriers))
        self._servers = self._ends - survey.family.keys()
        self.family = _families(self._servers) | survey.family
        keys = {key for event in events for place in event.written for key in place.keys}
        self._written = {self.family[key] for key in keys if key in self.family}
        self._inner = self._inner_nodes()
        self._topics = self._never_alone()
        drafts = [draft for carrier in carriers for draft in carrier.drafts]
        if drafts and all(None not in (d.stated_sender, d.stated_receiver) for d in drafts):
            self._topics |= {each for each in survey.family.values() if self._ends.isdisjoint(each)}
        self._settle()
        while topics := self._never_subjects() - self._topics:
            self._topics |= topics
            self._settle()
        acting = {self.family[event.changer] for event in events if event.changer is not None}
        self.nodes = self._ends | {
            node
            for node, family in self.family.items()
            if family in acting or (self._tables[node] and family not in self._topics)
        }
        for event in events:
            event.named = [node for node in event.named if node in self.nodes]

    def _settle(self) -> None:
        for event in self._events[1:]:
            event.named = [node for node in dict.fromkeys(event.parameters) if node in self.family]
            event.changer = self._changer(event)

    def _first_families(self, event: Event) -> set[Family]:
        keys = {key for place in (*event.written, *event.consulted) for key in place.keys[:1]}
        return {self.family[key] for key in keys if key in self.family}

    def _never_alone(self) -> set[Family]:
        """The families whose entries steps touch only along with those of a node."""
        touched = list(map(self._first_families, self._events))
        alone = {family for families in touched if len(families) == 1 for family in families}
        beside = {family for families in touched if families & alone for family in families}
        return {family for family in beside - alone if family.isdisjoint(self._ends)}

    def _never_subjects(self) -> set[Family]:
        """The families that seem to act only in others' actions, or as a message's content."""
        sure = {self.family[node] for node in self._ends}
        doubted, named, senders = set[Family](), set[Value](), set[Family]()
        for event in self._events:
            for draft in event.sent:
                parts = mapping(draft.value).values()
                named.update(
                    draft.place.keys, (p for p in parts if not (self._ends and type(p) is int))
                )
            if event.changer is None:
                continue
            family = self.family[event.changer]
            own = self.family.get(event.subject) if event.subject is not None else None
            if own is not None and (own == family or own in self._first_families(event)):
                sure.add(own)
            if own != family and (
                isinstance(event.subject, ModelValue) or event.subject in self._ends
            ):
                doubted.add(family)
            if any(draft.stated_sender in self._ends - family for draft in event.sent):
                doubted.add(family)
            elif event.sent:
                senders.add(family)
        acting = [(e, self.family[e.changer]) for e in self._events if e.changer is not None]
        # Where messages name their ends, the nodes are known, and other keys need to prove it.
        takers = {family for e, family in acting if e.taken or (self._ends and not e.read)}
        senders |= {family for e, family in acting if e.read and not e.taken}
        doubted |= {family for family in takers - senders if family.isdisjoint(named)}
        return doubted - sure if sure else set()

    def _changer(self, event: Event) -> Value | None:
        found = self._owner(event, event.written)
        if found is not None and (replier := _replier(event)) in self.family:
            return replier
        if (found is not None or event.consulted) and (server := self._server(event)) is not None:
            return server
        if found is None:
            found = self._owner(event, event.consulted)
            if found is not None and (self._is_party_table(event, found) or _serves(event, found)):
                event.named = []
                return None
            return found
        # A step that serves a request may also hand its sender the result.
        asked = [draft for draft in event.picked if self._events[draft.sent].changer == found]
        if event.footprint and asked and found != event.subject:
            others = {part for p in asked for part in mapping(p.value).values()} - self.family[
                found
            ]
            places = [p for p in (*event.written, *event.consulted) if others & {*p.keys[:1]}]
            if (server := self._owner(event, places)) is not None:
                return server
        return found

    def _server(self, event: Event) -> Value | None:
        """A node that indexes no variable, if the step sends in its name or takes what is for it.

        Its state cannot show that it acts, and what it keeps about a peer looks like the peer's.
        """
        if event.sent:
            ends = {draft.stated_sender for draft in event.sent}
        elif len(event.taken) == 1 and event.changed and not names.is_loss(event.name):
            ends = {event.taken[0].stated_receiver}
        else:
            return None
        return ends.pop() if len(ends) == 1 and ends <= self._servers else None

    def _is_party_table(self, event: Event, key: Value) -> bool:
        """Whether a nameless party consults a table of its own, or one that no step writes."""
        own = {path[0] for path in event.globals}
        tables = {place.path[0] for place in event.consulted if key in place.keys}
        return bool(own) and (tables <= own or self.family[key] not in self._written)

    def _owner(self, event: Event, places: Sequence[Place]) -> Value | None:
        votes: Counter[Value] = Counter()
        for place in places:
            keys = [key for key in place.keys if key in self.family]
            is_own = keys[:1] == [event.subject]
            if (
                len(keys) > 1
                and not is_own
                and (keys[1] in self._inner or keys[1] in event.named[:1] != keys[:1])
            ):
                # In `seen[p][q]`, p acts, unless q is of another family. Either end of an edge,
                # as in `seen[<<p, q>>]`, may keep state about it.
                is_peer = self.family[keys[0]] == self.family[keys[1]]
                is_edge = len(place.path) == 2 and keys[0] not in event.named
                keys = keys if is_peer and not is_edge else keys[1:]
            if keys and self.family[keys[0]] not in self._topics:
                votes[keys[0]] += 1
        if not votes:
            return None

        def rank(node: Value) -> tuple[int, ...]:
            return (node in event.named, self._tables[node], votes[node])

        best = max(votes, key=rank)
        if peers := [node for node in event.named if node in votes and node in self.family[best]]:
            return peers[0]
        return best if sum(rank(node) == rank(best) for node in votes) == 1 else None

    def _inner_nodes(self) -> set[Value]:
        """The keys `b` that act in `state[a][b]`.

        A node learns of a topic, such as an instance or a key, from a message, so the topic is
        mentioned before the entry changes. The node itself need not be.
        """
        mentioned: set[Value] = set()
        verdicts: dict[Value, bool] = {}
        for event in self._events:
            for place in event.changed:
                if len(place.keys) > 1 and place.keys[1] in self.family:
                    outer, key = place.keys[:2]
                    verdicts.setdefault(key, outer in mentioned and key not in mentioned)
                    verdicts[key] &= outer != event.subject
            for draft in event.sent:
                mentioned.update(atoms(draft.value), draft.place.keys)
        return {key for key in verdicts if all(verdicts.get(k, True) for k in self.family[key])}


def _replier(event: Event) -> Value | None:
    """The node to which a step's message is addressed, if it also signs what the step sends.

    It takes the step, though the state that it writes may be what it keeps about the asker.
    """
    asked = {draft.stated_receiver for draft in event.taken}
    signed = {draft.stated_sender for draft in event.sent}
    return asked.pop() if len(asked) == 1 and asked == signed else None


def _serves(event: Event, node: Value) -> bool:
    """Whether a step acts on a message from this node to another party."""
    return bool(event.sent or event.changed) and any(
        draft.stated_sender == node != draft.stated_receiver for draft in event.taken
    )


def _named_ends(carriers: Sequence[Carrier]) -> Iterator[Value]:
    for draft in (draft for carrier in carriers for draft in carrier.drafts):
        for field, value in mapping(draft.value).items():
            is_end = names.is_sender(field) or names.is_receiver(field)
            is_node = names.is_node(field) and type(value) is not int
            is_one = is_atom(value) or (is_end and not isinstance(value, frozenset))
            if (is_end or is_node) and is_one and not names.is_everyone(value):
                yield value


def _families(nodes: set[Value]) -> dict[Value, Family]:
    """Nodes that index no variable go together by their names, as `p1` and `p2` do."""
    stems: dict[str, set[Value]] = defaultdict(set)
    for node in nodes:
        stems[name(node).rstrip("0123456789") if is_atom(node) else ""].add(node)
    return {node: frozenset(members) for members in stems.values() for node in members}
