"""The stages from a trace to its conversation, in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from riata.core.footprints import Footprints
from riata.core.trace import Step, Trace
from riata.core.values import Value, ordered, show, sort_key
from riata.explaining.messages import actors, carriers, channels, names, receipts, relays, tlsd
from riata.explaining.messages.carriers import Carrier, Draft, Form
from riata.explaining.messages.choices import Choices, Selector, bad_choice, parse_path
from riata.explaining.messages.conversation import Conversation, Message, Turn
from riata.explaining.messages.ends import Ends, Slot
from riata.explaining.messages.guesses import Guesser
from riata.explaining.messages.handovers import handovers
from riata.explaining.messages.kinds import compact, field_order, find_kinds, label
from riata.explaining.messages.parts import atoms, is_atom, name, selector
from riata.explaining.messages.places import Survey, versions
from riata.explaining.messages.steps import TraceSteps

_MOST_IDLE = 6
"""In a family up to this size, a node that does nothing still gets a lane."""
_INFER_ALL = Choices()


def recover(
    trace: Trace, footprints: Footprints | None = None, choices: Choices = _INFER_ALL
) -> Conversation:
    """The conversation in a trace, which has no messages if none can be found.

    Its lanes are then the processes, if the trace has any.
    """
    steps = list(trace.steps)
    if trace.loop is not None and (trace.loop < len(steps) - 1 or trace.loop_action):
        start = steps[trace.loop]
        steps.append(Step(start.state, trace.loop_action, start.alias))
    if choices == _INFER_ALL and tlsd.is_annotated(steps):
        return tlsd.read_annotations(steps, trace.loop)
    return _Recovery(steps, footprints, choices).conversation(trace.loop)


class _Recovery:
    def __init__(
        self, steps: Sequence[Step], footprints: Footprints | None, choices: Choices
    ) -> None:
        self._steps, self._choices = steps, choices
        self._notes: list[str] = []
        self._lanes: dict[Value, str] = {}
        actions = [None, *(step.action for step in steps[1:])]
        args = [action.args if action else () for action in actions]
        columns = _columns([step.state for step in steps])
        self._survey = Survey(columns, args)
        found = self._chosen() if choices.messages else self._candidates()
        for carrier in found:
            find_kinds(carrier, actions, self._survey.family)
        if not choices.messages:
            trace = TraceSteps(actions, footprints, self._survey, found)
            found = channels.select(found, trace, footprints.histories if footprints else ())
        self._carriers = found
        self._orders = {carrier: field_order(carrier) for carrier in found}
        self._channels = {place.path for carrier in found for place in carrier.places}
        self._trace = TraceSteps(actions, footprints, self._survey, found)
        self._events = self._trace.events

    def conversation(self, loop: int | None) -> Conversation:
        if self._carriers:
            messages = self._carried(is_lasso=loop is not None)
            if all(carrier.form is Form.COUNT for carrier in self._carriers):
                moves, notes = handovers(self._events, self._survey, self._lane)
                messages = sorted(messages + moves, key=lambda message: message.sent)
                self._notes += notes
        else:
            messages, self._notes = handovers(self._events, self._survey, self._lane)
            if messages and (option := next(iter(self._overrides()), None)):
                raise bad_choice(
                    f"{option.option} does not apply: no variable of this trace holds messages",
                    f"leave it out, or give --messages too. What was inferred: {self._notes[0]}",
                )
            if not messages and not self._has_processes():
                self._find_processes_in_sets()
        turns = [
            Turn(
                event.action,
                None if event.actor is None else self._lane(event.actor),
                step.state,
                step.origin,
            )
            for event, step in zip(self._events, self._steps, strict=True)
        ]
        return Conversation(
            self._lanes_in_order(),
            tuple(messages),
            tuple(turns),
            loop,
            tuple(self._notes),
            frozenset(self._channels),
        )

    def _has_processes(self) -> bool:
        """The keys of a data structure are not what its actions take as arguments."""
        events = [event for event in self._events if event.actor is not None]
        if not self._trace.is_informed and not any(event.parameters for event in self._events):
            return 2 * len(events) >= len(self._events) - 1
        return 2 * sum(event.actor in event.named for event in events) >= max(len(events), 1)

    def _find_processes_in_sets(self) -> None:
        """Where no variable is indexed by processes, their steps move them between collections."""
        places = [place for place in self._survey.places if not place.keys]
        held = [value for place in places for value in versions(place) if not is_atom(value)]
        members = {atom for value in held for atom in atoms(value)}
        has_tables = len(places) < len(self._survey.places)
        steps = [e for e in self._events if e.subject in members and not has_tables]
        for event in self._events:
            event.actor = None
        if 2 * len(steps) > len(self._events):
            for event in steps:
                event.actor = event.subject

    def _overrides(self) -> list[Selector]:
        choices = self._choices
        return [option for option in (choices.sender, choices.receiver, choices.label) if option]

    def _candidates(self) -> list[Carrier]:
        return carriers.candidates(self._survey.places, self._survey.unchanged())

    def _chosen(self) -> list[Carrier]:
        found: list[Carrier] = []
        for choice in self._choices.messages:
            values = [choice.value(step.state, (), ()) for step in self._steps]
            column = [value for value in values if value is not None]
            if len(column) < len(values):
                message = f"--messages {choice.text} has no value in step {values.index(None)}"
                raise bad_choice(message, f"the variables are {', '.join(self._steps[0].state)}")
            places = self._survey.split(
                column, parse_path(choice.text) or (choice.text,), choice.text
            )
            if not (held := carriers.candidates(places, self._survey.unchanged())):
                raise bad_choice(
                    f"--messages {choice.text} never gains or loses a message",
                    "it must be a set, a bag, a sequence or a record that is sometimes null, "
                    "or a function to these",
                )
            known = {place.path for carrier in found for place in carrier.places}
            if any(place.path in known for place in places):
                raise bad_choice(
                    f"--messages {choice.text} repeats a channel that is given already"
                )
            found += held
        return found

    def _carried(self, is_lasso: bool) -> list[Message]:
        unsure: set[Draft] = set()
        actors.separate_servers(self._events, self._carriers)
        ends = {carrier: self._find_ends(carrier, unsure) for carrier in self._carriers}
        for option in self._overrides():
            self._override(option, unsure)
        counts_faults = receipts.discount_fault_counters(self._events)
        actors.assign(self._events, self._carriers, unsure)
        for event in self._events[1:]:
            for draft in event.sent:
                # A step may stand for two nodes' steps, as when it connects them.
                is_involved = any(place.keys[:1] == (draft.sender,) for place in event.written)
                is_given = self._choices.sender and draft.sender is not None
                if event.actor is not None and not (
                    is_given or (is_involved and draft not in unsure)
                ):
                    draft.sender = event.actor
                elif draft.sender is None and draft.original:
                    draft.sender = draft.original.sender
        variables = {channel[0] for channel in self._channels}
        has_state = not variables.issuperset(self._steps[0].state)
        receipts.settle_removals(self._events, has_state, is_lossy=counts_faults or is_lasso)
        for carrier in self._carriers:
            receipts.settle_readings(carrier, self._events)
            if not carrier.grows_only:
                receipts.address_to_parties(carrier)
        kept = [each for each in self._carriers if each.grows_only and each.keeps_messages]
        if not self._trace.is_informed:
            Guesser(kept, self._events, self._trace.family).guess()
        self._notes = [self._note(carrier, ends[carrier]) for carrier in self._carriers]
        if not self._trace.is_informed and kept:
            self._notes.append("without the spec, receipts are guessed, and some may be missing")
        earlier = relays.join(self._carriers, self._events)
        actors.dismiss_silent_parties(self._events, self._carriers)
        found = [
            message
            for carrier in self._carriers
            for draft in carrier.drafts
            if draft not in earlier
            for message in self._messages(draft, carrier)
        ]
        return sorted(found, key=lambda message: message.sent)

    def _find_ends(self, carrier: Carrier, unsure: set[Draft]) -> Ends:
        ends = Ends(carrier, self._trace)
        for draft in carrier.drafts:
            roles = ends.roles[draft.kind]
            draft.sender = ends.node(draft, roles.sender)
            draft.receiver = ends.node(draft, roles.receiver)
            slots = (roles.sender, roles.receiver)
            draft.end_fields = {slot.path for slot in slots if slot and not slot.is_key}
            if not ends.is_sure_of_sender(draft):
                unsure.add(draft)
        return ends

    def _note(self, carrier: Carrier, ends: Ends) -> str:
        senders = {kind: roles.sender for kind, roles in ends.roles.items()}
        for draft in carrier.drafts:
            if draft.sender != ends.node(draft, senders[draft.kind]):
                senders[draft.kind] = None
        receivers = {kind: roles.receiver for kind, roles in ends.roles.items()}
        nobody = "anyone" if carrier.grows_only else "the node that takes it"
        kind = None if carrier.kind_field is None else f"m{selector(carrier.kind_field)}"
        kind = "its name" if self._is_labelled_by_name(carrier) else kind
        choices = self._choices
        parts = [
            f"from {_said(choices.sender) or _roles(senders, 'the node that acts')}",
            f"to {_said(choices.receiver) or _roles(receivers, nobody)}",
            f"labelled by {_said(choices.label) or kind or 'content'}",
        ]
        grows = " that only grows" if carrier.grows_only and carrier.form is Form.SET else ""
        return f"{carrier.pattern} is a {carrier.form}{grows}: {'; '.join(parts)}"

    def _override(self, choice: Selector, unsure: set[Draft]) -> None:
        drafts = [draft for carrier in self._carriers for draft in carrier.drafts]
        values = [choice.value(self._steps[p.sent].state, p.value, p.place.keys) for p in drafts]
        if all(value is None for value in values):
            note = f"the first message is {show(drafts[0].value)}"
            raise bad_choice(f"{choice.option} {choice.text} is not part of any message", note)
        for draft, value in zip(drafts, values, strict=True):
            if choice is self._choices.receiver:
                draft.receiver = None if value == frozenset() else value
            elif choice is self._choices.label:
                draft.label = value
            else:
                draft.sender = value
                unsure.discard(draft)

    def _is_labelled_by_name(self, carrier: Carrier) -> bool:
        """A spec with several channels often has one for each kind of message."""
        is_several = len(self._carriers) > 1 and not names.is_kind(carrier.kind_field)
        return is_several or carrier.form is Form.COUNT

    def _messages(self, draft: Draft, carrier: Carrier) -> Iterator[Message]:
        text, details = label(draft, carrier.kind_field, self._orders[carrier])
        if self._is_labelled_by_name(carrier):
            text = carrier.pattern.replace("[_]", "")
            details, _ = label(draft, None, self._orders[carrier])
            details = "" if carrier.form is Form.COUNT else details
        if draft.label is not None:
            text, details = name(draft.label), ""
        to = draft.receiver
        sender = None if draft.sender is None else self._lane(draft.sender)
        for receiver in ordered(to) if isinstance(to, frozenset) else [to]:
            taken, looks = (
                tuple((self._lane(node), step) for node, step in uses if receiver in (None, node))
                for uses in (draft.receipts, draft.looks)
            )
            yield Message(
                sender,
                None if receiver is None else self._lane(receiver),
                text,
                details,
                draft.value,
                draft.sent,
                taken,
                lost=None if taken else draft.taken,
                duplicate=draft.original is not None and draft.original.sender == draft.sender,
                guessed=draft.guessed and bool(taken),
                looks=looks,
            )

    def _lane(self, node: Value) -> str:
        if node not in self._lanes:
            text = compact(node)
            if actors.is_party(node):
                text = actors.party_name(node, self._events)
            while text in self._lanes.values():  # The string "1" is not the number 1.
                text += "'"
            self._lanes[node] = text
        return self._lanes[node]

    def _lanes_in_order(self) -> tuple[str, ...]:
        """Families stay together, in the order in which they first take part."""
        families: dict[frozenset[Value], set[Value]] = defaultdict(set)
        for node in self._lanes:
            family = self._trace.family.get(node, frozenset([node]))
            families[family] |= family if len(family) <= _MOST_IDLE else {node}
        nodes = [node for members in families.values() for node in sorted(members, key=_natural)]
        return tuple(dict.fromkeys(map(self._lane, nodes)))


def _natural(node: Value) -> tuple[object, ...]:
    """So that `n10` comes after `n9`."""
    text = name(node)
    return text.rstrip("0123456789"), len(text), sort_key(node)


def _columns(states: Sequence[Mapping[str, Value]]) -> dict[str, list[Value]]:
    """A variable that a state leaves out keeps its value."""
    columns = {variable: [value] for variable, value in states[0].items()}
    for state in states[1:]:
        for variable, column in columns.items():
            column.append(state.get(variable, column[-1]))
    return columns


def _said(choice: Selector | None) -> str | None:
    return f"{choice.text} (given)" if choice else None


def _roles(slots: Mapping[Value | None, Slot | None], otherwise: str) -> str:
    kinds: dict[str, list[str]] = defaultdict(list)
    for kind, slot in slots.items():
        kinds[str(slot or otherwise)].append("" if kind is None else name(kind))
    if len(kinds) == 1:
        return next(iter(kinds))
    return " or ".join(f"{slot} ({', '.join(names)})" for slot, names in kinds.items())
