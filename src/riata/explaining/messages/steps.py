"""What each step did, and which node its changes point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from riata.core.trace import Action
from riata.core.values import Value
from riata.explaining.messages.carriers import Carrier, Parcel
from riata.explaining.messages.parts import Path, atoms, gained
from riata.explaining.messages.places import Place, Survey


@dataclass(eq=False)
class Event:
    index: int
    action: Action | None
    sent: list[Parcel] = field(default_factory=list)
    taken: list[Parcel] = field(default_factory=list)
    changed: list[Place] = field(default_factory=list)
    """The places that changed, other than those that carry messages."""
    named: list[Value] = field(default_factory=list)
    """The action's arguments that may be nodes."""
    changer: Value | None = None
    """The node whose own state changed. This is the firmest sign of who acted."""
    actor: Value | None = None

    @property
    def name(self) -> str | None:
        return self.action.name if self.action else None

    @property
    def globals(self) -> list[Path]:
        return [place.path for place in self.changed if not place.keys]

    def clues(self) -> set[Value]:
        """The atoms in its arguments and in what it wrote."""
        found = set(atoms(self.action.args)) if self.action else set()
        for place in self.changed:
            found |= gained(place.values[self.index - 1], place.values[self.index])
            found.update(place.keys)
        return found


def events(
    actions: Sequence[Action | None], survey: Survey, carriers: Sequence[Carrier], hidden: set[Path]
) -> list[Event]:
    found = [Event(index, action) for index, action in enumerate(actions)]
    for carrier in carriers:
        for parcel in carrier.parcels:
            found[parcel.sent].sent.append(parcel)
            if parcel.taken:
                found[parcel.taken].taken.append(parcel)
    for place in survey.places:
        if not (place.flagged or place.path in hidden or place.path[:-1] in hidden):
            for step in place.changes:
                found[step].changed.append(place)
    inner = _inner_nodes(found, survey)
    for event in found[1:]:
        arguments = event.action.args if event.action else ()
        event.named = [argument for argument in arguments if argument in survey.family]
        event.changer = _changer(event, survey, inner)
    return found


def _changer(event: Event, survey: Survey, inner: set[Value]) -> Value | None:
    votes: Counter[Value] = Counter()
    for place in event.changed:
        keys = [key for key in place.keys if key in survey.family]
        if len(keys) > 1 and (keys[1] in inner or (keys[1] in event.named[:1] != keys[:1])):
            # In `seen[p][q]`, p acts. Only a key of another family can be the node instead.
            keys = keys[1:] if survey.family[keys[0]] != survey.family[keys[1]] else keys
        votes.update(keys[:1])
    if not votes:
        return None

    def rank(node: Value) -> tuple[int, ...]:
        return (node in event.named, survey.tables[node], votes[node])

    best = max(votes, key=rank)
    tied = [node for node in votes if rank(node) == rank(best)]
    return best if len(tied) == 1 else next((n for n in event.named if n in tied), None)


def _inner_nodes(found: Sequence[Event], survey: Survey) -> set[Value]:
    """The keys `b` that act in `state[a][b]`.

    A node learns of a topic, such as an instance or a key, from a message, so the topic is
    mentioned before the entry changes. The node itself need not be.
    """
    mentioned: set[Value] = set()
    verdicts: dict[Value, bool] = {}
    for event in found:
        for place in event.changed:
            if len(place.keys) > 1 and place.keys[1] in survey.family:
                outer, key = place.keys[:2]
                verdicts.setdefault(key, outer in mentioned and key not in mentioned)
        for parcel in event.sent:
            mentioned.update(atoms(parcel.value), parcel.place.keys)
    return {key for key in verdicts if all(verdicts.get(k, True) for k in survey.family[key])}
