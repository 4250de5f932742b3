"""What each step did to the state and to the messages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from riata.core.footprints import Footprint, Footprints
from riata.core.trace import Action
from riata.core.values import Value, ordered
from riata.explaining.messages.carriers import Carrier, Draft, Form
from riata.explaining.messages.events import Event
from riata.explaining.messages.nodes import Nodes
from riata.explaining.messages.parts import Path, is_atom, mapping
from riata.explaining.messages.places import Place, Survey


class TraceSteps:
    """The steps of a trace, given which of its collections carry messages."""

    def __init__(
        self,
        actions: Sequence[Action | None],
        footprints: Footprints | None,
        survey: Survey,
        carriers: Sequence[Carrier],
    ) -> None:
        self._survey = survey
        self.is_informed = footprints is not None
        known = footprints.steps if footprints else {}
        self.events = [Event(n, action, known.get(n)) for n, action in enumerate(actions)]
        self._note_state({place.path for carrier in carriers for place in carrier.places}, carriers)
        queues = (c for c in carriers if c.form is Form.QUEUE and c.grows_only and not c.depth)
        self._logs = {place for carrier in queues for place in carrier.places}
        self._slots = {place for c in carriers if c.form is Form.SLOT for place in c.places}
        self._note_messages(carriers)
        found = Nodes(self.events, survey, carriers)
        self.family, self.nodes = found.family, found.nodes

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
        by_value: dict[Value, list[Draft]] = defaultdict(list)
        for draft in (draft for carrier in carriers for draft in carrier.drafts):
            draft.readings.clear()
            by_value[draft.value].append(draft)
            self.events[draft.sent].sent.append(draft)
            if draft.taken and draft.taken != draft.sent:
                for step in (draft.taken, *draft.retaken):
                    self.events[step].taken.append(draft)
        for event in self.events[1:]:
            copies = _copies(event)
            for path, value, is_picked in self._found(event, copies):
                held = (
                    draft
                    for draft in by_value.get(value, ())
                    if draft.sent < event.index <= (draft.taken or event.index)
                    and path in (None, draft.place.path)
                )
                if (oldest := next(held, None)) is None:
                    continue
                if oldest not in event.read:
                    event.read.append(oldest)
                    oldest.readings.append(event.index)
                if value in copies:
                    event.kept.add(oldest)
                if is_picked or value in copies:
                    event.picked.add(oldest)

    def _indexed(self, step: int, footprint: Footprint) -> Iterator[tuple[Path, Value, bool]]:
        """What a step reads in a slot, or by position in a queue that is never emptied."""
        for path in footprint.reads:
            place = self._survey.at(path)
            if place and place in self._slots:
                yield place.path, place.values[step - 1], True
            if place and place in self._logs and len(path) > len(place.path):
                queue, index = mapping(place.values[step - 1]), path[len(place.path)]
                if index in queue:
                    yield place.path, queue[index], True

    def _found(
        self, event: Event, copies: Iterable[Value]
    ) -> Sequence[tuple[Path | None, Value, bool]]:
        """Without a spec, a step shows a message only as its argument, or by keeping a copy."""
        if event.footprint:
            return [*event.footprint.found, *self._indexed(event.index, event.footprint)]
        return [(None, value, True) for value in (*event.parameters, *copies) if not is_atom(value)]


def _copies(event: Event) -> list[Value]:
    """What a step adds to the sets of a node."""
    values: list[Value] = []
    for place in event.changed:
        old, new = place.values[event.index - 1], place.values[event.index]
        if place.keys and isinstance(old, frozenset) and isinstance(new, frozenset):
            values += ordered(new - old)
    return values
