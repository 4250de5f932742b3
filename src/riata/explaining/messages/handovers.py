"""Messages in a spec that has no channels.

A token is a variable that names the node which alone may change it. A turn in shared memory looks
much the same, so it must be called a token, or go round three nodes. Beside a token, a step such as
`Send(p)` that writes another node's state is a message that is sent and received at once.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest

from riata.core.values import Value, function
from riata.explaining.messages import names
from riata.explaining.messages.conversation import Message
from riata.explaining.messages.events import Event
from riata.explaining.messages.kinds import compact
from riata.explaining.messages.places import Place, Survey


def handovers(
    events: Sequence[Event], survey: Survey, lane: Callable[[Value], str]
) -> tuple[list[Message], list[str]]:
    """The messages and the notes on them. Sets each step's actor."""
    for event in events:
        event.actor = event.changer
        given = _arguments(event)
        if len(given) == 1 and _are_peers(given[0], event.changer, survey):
            event.actor = given[0]
    tokens = [place for place in survey.places if _is_token(place, events, survey)]
    messages = [message for token in tokens for message in _moves(token, events, survey, lane)]
    notes = [f"{token.pattern} is a token: it names the node that holds it" for token in tokens]
    writes = [message for event in events if tokens for message in _writes(event, survey, lane)]
    if writes:
        notes.append("a step that writes another node's state is a message that arrives at once")
    return sorted(messages + writes, key=lambda message: message.sent), notes


def _arguments(event: Event) -> list[Value]:
    return [node for node in event.named if event.action and node in event.action.args]


def _are_peers(node: Value, other: Value | None, survey: Survey) -> bool:
    return other is None or survey.family.get(other) == survey.family.get(node)


def _is_token(place: Place, events: Sequence[Event], survey: Survey) -> bool:
    family = survey.family.get(place.values[0], frozenset())
    if place.keys or not family.issuperset(place.values):
        return False
    seen = [
        events[step].actor == place.values[step - 1]
        for step in place.changes
        if events[step].actor is not None
    ]
    is_evident = any(map(names.is_token, place.path)) or (
        min(len(set(place.values)), len(place.changes)) > 2
    )
    return all(seen) and bool(seen) and is_evident


def _moves(
    token: Place, events: Sequence[Event], survey: Survey, lane: Callable[[Value], str]
) -> list[Message]:
    moves = set(token.changes)
    cargo = [
        place
        for place in survey.places
        if not place.keys and place is not token and moves.issuperset(place.changes)
    ]
    found = []
    for step, onward in zip_longest(token.changes, token.changes[1:]):
        holder, heir = token.values[step - 1], token.values[step]
        events[step].actor = holder
        found.append(
            Message(
                lane(holder),
                lane(heir),
                token.pattern,
                " ".join(f"{place.pattern}={compact(place.values[step])}" for place in cargo),
                function({place.pattern: place.values[step] for place in (token, *cargo)}),
                step,
                ((lane(heir), onward),) if onward else (),
            )
        )
    return found


def _writes(event: Event, survey: Survey, lane: Callable[[Value], str]) -> list[Message]:
    if event.actor is None or _arguments(event) != [event.actor]:
        return []
    written: dict[Value, list[Place]] = {}
    for place in event.changed:
        if place.keys and event.actor not in place.keys:
            written.setdefault(place.keys[0], []).append(place)
    found = []
    for node, places in written.items():
        if _are_peers(event.actor, node, survey):
            values = {p.pattern.replace("[_]", "", 1): p.values[event.index] for p in places}
            found.append(
                Message(
                    lane(event.actor),
                    lane(node),
                    " ".join(f"{part}={compact(value)}" for part, value in values.items()),
                    "",
                    function(dict(values.items())),
                    event.index,
                    ((lane(node), event.index),),
                )
            )
    return found
