"""What each step did, and whose state it touched."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from riata.core.footprints import Footprint, Footprints
from riata.core.trace import Action
from riata.core.values import Value
from riata.explaining.messages.carriers import Carrier, Parcel
from riata.explaining.messages.parts import Path, atoms, gained, is_atom
from riata.explaining.messages.places import Place, Survey


@dataclass(eq=False)
class Event:
    index: int
    action: Action | None
    footprint: Footprint | None
    sent: list[Parcel] = field(default_factory=list)
    taken: list[Parcel] = field(default_factory=list)
    read: list[Parcel] = field(default_factory=list)
    """The messages that it picked, looked up or counted, whether or not it took them."""
    picked: set[Parcel] = field(default_factory=set)
    changed: list[Place] = field(default_factory=list)
    """The places that changed. These three lists leave out the places that carry messages."""
    written: list[Place] = field(default_factory=list)
    """Those, and the places that it gave the value that they had."""
    consulted: list[Place] = field(default_factory=list)
    named: list[Value] = field(default_factory=list)
    """The arguments and choices that may be nodes."""
    changer: Value | None = None
    """The node whose own state it wrote, or else read. This is the firmest sign of who acted."""
    actor: Value | None = None

    @property
    def name(self) -> str | None:
        return self.action.name if self.action else None

    @property
    def parameters(self) -> Path:
        given = self.action.args if self.action else ()
        return (*given, *(self.footprint.choices if self.footprint else ()))

    @property
    def globals(self) -> list[Path]:
        return [place.path for place in self.written if not place.keys]

    @property
    def touched(self) -> set[Value]:
        """The variables that it wrote or read."""
        return {place.path[0] for place in (*self.written, *self.consulted)}

    def looks_at(self, place: Place) -> bool:
        """Whether it depends on what the place holds. Without a spec, any step may."""
        reads = self.footprint.reads if self.footprint else [()]
        shared = ((path, min(len(path), len(place.path))) for path in reads)
        return any(path[:length] == place.path[:length] for path, length in shared)

    def clues(self) -> set[Value]:
        """The atoms in its arguments and in what it wrote."""
        found = set(atoms(self.action.args)) if self.action else set()
        for place in self.changed:
            found |= gained(place.values[self.index - 1], place.values[self.index])
            found.update(place.keys)
        return found


class Course:
    """The steps of a trace, given which of its collections carry messages."""

    def __init__(
        self,
        actions: Sequence[Action | None],
        footprints: Footprints | None,
        survey: Survey,
        carriers: Sequence[Carrier],
    ) -> None:
        self._survey, self.family = survey, survey.family
        self.is_informed = footprints is not None
        known = footprints.steps if footprints else {}
        self.events = [Event(n, action, known.get(n)) for n, action in enumerate(actions)]
        self._note_state({place.path for carrier in carriers for place in carrier.places}, carriers)
        self._note_messages(carriers)
        self._topics = self._find_topics()
        keys = {key for event in self.events for place in event.written for key in place.keys}
        self._written = {self.family[key] for key in keys if key in self.family}
        inner = self._inner_nodes()
        for event in self.events[1:]:
            event.named = [node for node in dict.fromkeys(event.parameters) if node in self.family]
            event.changer = self._changer(event, inner)
        acting = {self.family[e.changer] for e in self.events if e.changer is not None}
        self.nodes = {
            node
            for node, family in self.family.items()
            if family in acting or (survey.tables[node] and family not in self._topics)
        }
        """Without the keys that only index what nodes talk about, such as values or slots."""
        for event in self.events:
            event.named = [node for node in event.named if node in self.nodes]

    def _note_state(self, hidden: Collection[Path], carriers: Sequence[Carrier]) -> None:
        patterns = tuple(carrier.pattern for carrier in carriers if carrier.depth)

        def is_state(place: Place) -> bool:
            is_channel = place.path in hidden or place.path[:-1] in hidden
            is_idle = any(f"{each}[".startswith(f"{place.pattern}[") for each in patterns)
            return not (place.flagged or is_channel or is_idle)

        def places(paths: Iterable[Path]) -> list[Place]:
            return list(filter(is_state, dict.fromkeys(filter(None, map(self._survey.at, paths)))))

        for place in filter(is_state, self._survey.places):
            for step in place.changes:
                self.events[step].changed.append(place)
        for event in self.events:
            event.written = list(event.changed)
            if event.footprint:
                same = [p for p in places(event.footprint.writes) if p not in event.changed]
                event.written += same if len({place.keys[:1] for place in same}) == 1 else []
                event.consulted = places(event.footprint.reads)

    def _note_messages(self, carriers: Sequence[Carrier]) -> None:
        by_value: dict[Value, list[Parcel]] = defaultdict(list)
        for parcel in (parcel for carrier in carriers for parcel in carrier.parcels):
            parcel.readings.clear()
            by_value[parcel.value].append(parcel)
            self.events[parcel.sent].sent.append(parcel)
            if parcel.taken and parcel.taken != parcel.sent:
                self.events[parcel.taken].taken.append(parcel)
        for event in self.events[1:]:
            for path, value, is_picked in self._found(event):
                held = (
                    parcel
                    for parcel in by_value.get(value, ())
                    if parcel.sent < event.index <= (parcel.taken or event.index)
                    and path in (None, parcel.place.path)
                )
                if (oldest := next(held, None)) is None:
                    continue
                if oldest not in event.read:
                    event.read.append(oldest)
                    oldest.readings.append(event.index)
                if is_picked:
                    event.picked.add(oldest)

    def _found(self, event: Event) -> Sequence[tuple[Path | None, Value, bool]]:
        """Without a spec, a step shows a message only as its argument, or by keeping a copy."""
        if event.footprint:
            return event.footprint.found
        values = list(event.parameters)
        for place in event.changed:
            old, new = place.values[event.index - 1], place.values[event.index]
            if place.keys and isinstance(old, frozenset) and isinstance(new, frozenset):
                values += new - old
        return [(None, value, True) for value in values if not is_atom(value)]

    def _find_topics(self) -> set[frozenset[Value]]:
        """The families whose entries steps touch only along with those of a node."""
        touched = [
            {
                self.family[p.keys[0]]
                for p in (*e.written, *e.consulted)
                if p.keys[:1] and p.keys[0] in self.family
            }
            for e in self.events
        ]
        alone = {family for families in touched if len(families) == 1 for family in families}
        return {family for families in touched if families & alone for family in families} - alone

    def _changer(self, event: Event, inner: set[Value]) -> Value | None:
        """A step that serves a request may also hand its sender the result."""
        found = self._owner(event, event.written, inner)
        if found is None:
            found = self._owner(event, event.consulted, inner)
            if found is not None and event.globals and self.family[found] not in self._written:
                event.named = []  # A nameless party consults a table that no step writes.
                return None
            return found
        if event.footprint and any(self.events[p.sent].changer == found for p in event.picked):
            mentioned = {atom for parcel in event.picked for atom in atoms(parcel.value)}
            others = mentioned - self.family[found]
            places = [
                p for p in (*event.written, *event.consulted) if others.intersection(p.keys[:1])
            ]
            if (server := self._owner(event, places, inner)) is not None:
                return server
        return found

    def _owner(self, event: Event, places: Sequence[Place], inner: set[Value]) -> Value | None:
        votes: Counter[Value] = Counter()
        for place in places:
            keys = [key for key in place.keys if key in self.family]
            if len(keys) > 1 and (keys[1] in inner or (keys[1] in event.named[:1] != keys[:1])):
                # In `seen[p][q]`, p acts. Only a key of another family can be the node instead.
                keys = keys[1:] if self.family[keys[0]] != self.family[keys[1]] else keys
            if keys and self.family[keys[0]] not in self._topics:
                votes[keys[0]] += 1
        if not votes:
            return None

        def rank(node: Value) -> tuple[int, ...]:
            return (node in event.named, self._survey.tables[node], votes[node])

        best = max(votes, key=rank)
        peers = [
            node for node in event.named if node in votes and self.family[node] == self.family[best]
        ]
        if peers:
            return peers[0]
        return best if sum(rank(node) == rank(best) for node in votes) == 1 else None

    def _inner_nodes(self) -> set[Value]:
        """The keys `b` that act in `state[a][b]`.

        A node learns of a topic, such as an instance or a key, from a message, so the topic is
        mentioned before the entry changes. The node itself need not be.
        """
        mentioned: set[Value] = set()
        verdicts: dict[Value, bool] = {}
        for event in self.events:
            for place in event.changed:
                if len(place.keys) > 1 and place.keys[1] in self.family:
                    outer, key = place.keys[:2]
                    is_given = outer in event.parameters[:1]
                    is_new = outer in mentioned and key not in mentioned
                    verdicts.setdefault(key, is_new and not is_given)
            for parcel in event.sent:
                mentioned.update(atoms(parcel.value), parcel.place.keys)
        return {key for key in verdicts if all(verdicts.get(k, True) for k in self.family[key])}
