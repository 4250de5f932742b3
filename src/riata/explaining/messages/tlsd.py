"""The input of tlsd: an `ALIAS` whose fields spell out messages, nodes and lanes in JSON."""

from __future__ import annotations

import json
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.json_loading import BadJson, JsonLoader
from riata.core.trace import Step
from riata.core.values import Value, boolean, function
from riata.explaining.messages.conversation import Conversation, Message, Turn
from riata.explaining.messages.kinds import compact
from riata.explaining.messages.parts import is_record, mapping, name

MESSAGES, STATE, LANE_ORDER = "messages_json", "state_json", "lane_order_json"
_FORMS = {
    MESSAGES: 'a list of channels, each [] or [[["client", 1], ["server", 1], payload]]',
    STATE: 'a record for each node, by its kind: {"server": [{"pings": 0}]}',
    LANE_ORDER: 'a list of the kinds of node: ["client", "server"]',
}
_JSON = JsonLoader(max_depth=200)

Node = tuple[Value, ...]


def _shown(step: Step) -> Mapping[str, Value]:
    return step.alias if step.alias and MESSAGES in step.alias else step.state


def is_annotated(steps: Sequence[Step]) -> bool:
    return isinstance(_shown(steps[0]).get(MESSAGES), str)


def read_annotations(steps: Sequence[Step], loop: int | None) -> Conversation:
    nodes: dict[Node, None] = {}
    messages: list[Message] = []
    turns: list[Turn] = []
    waiting: dict[tuple[Node, Node, Value], deque[int]] = defaultdict(deque)
    before: Counter[tuple[Node, Node, Value]] = Counter()
    for index, step in enumerate(steps):
        now = Counter(_in_flight(step, index))
        actors = []
        for entry in (before - now).elements():
            number = waiting[entry].popleft()
            messages[number] = replace(messages[number], receipts=((_lane(entry[1]), index),))
            actors.append(_lane(entry[1]))
        for entry in (now - before).elements():
            sender, receiver, payload = entry
            nodes |= {sender: None, receiver: None}
            ends = _lane(sender), _lane(receiver)
            copy = bool(waiting[entry])
            waiting[entry].append(len(messages))
            messages.append(Message(*ends, *_label(payload), payload, index, duplicate=copy))
            actors.append(ends[0])
        states = _states(step, index)
        nodes |= dict.fromkeys(states)
        state = {_lane(node): value for node, value in states.items()}
        actors += [lane for lane in state if turns and turns[-1].state.get(lane) != state[lane]]
        turns.append(Turn(step.action, actors[0] if actors and index else None, state))
        before = now
    order = _field(steps[0], LANE_ORDER, 0)
    if not isinstance(order, tuple):
        raise _malformed(LANE_ORDER, 0)

    def position(node: Node) -> tuple[object, ...]:
        kind, number = node
        rank = order.index(kind) if kind in order else len(order)
        return rank, name(kind), len(name(number)), name(number)

    lanes = tuple(dict.fromkeys(_lane(node) for node in sorted(nodes, key=position)))
    return Conversation(lanes, tuple(messages), tuple(turns), loop, (f"read from {MESSAGES}",))


def _lane(node: Node) -> str:
    return " ".join(map(name, node))


def _label(payload: Value) -> tuple[str, str]:
    fields = mapping(payload) if is_record(payload) else {}
    words = [key for key, value in fields.items() if isinstance(value, str)]
    if len(words) != 1:
        return compact(payload), ""
    rest = (f"{key}={compact(value)}" for key, value in fields.items() if key != words[0])
    return name(fields[words[0]]), " ".join(rest)


def _in_flight(step: Step, index: int) -> list[tuple[Node, Node, Value]]:
    channels = _field(step, MESSAGES, index)
    if not isinstance(channels, tuple):
        raise _malformed(MESSAGES, index)
    found = []
    for channel in channels:
        if not isinstance(channel, tuple):
            raise _malformed(MESSAGES, index)
        for entry in channel:
            match entry:
                case ((kind, number), (other_kind, other_number), payload):
                    found.append(((kind, number), (other_kind, other_number), payload))
                case ():
                    pass
                case _:
                    raise _malformed(MESSAGES, index)
    return list(found)


def _states(step: Step, index: int) -> dict[Node, Value]:
    kinds = _field(step, STATE, index)
    members = mapping(kinds).values()
    if kinds != () and not (is_record(kinds) and all(m == () or mapping(m) for m in members)):
        raise _malformed(STATE, index)
    return {
        (kind, number): state
        for kind, of_kind in mapping(kinds).items()
        for number, state in mapping(of_kind).items()
    }


def _field(step: Step, field: str, index: int) -> Value:
    text = _shown(step).get(field, "[]")
    if not isinstance(text, str):
        raise _malformed(field, index)
    try:
        return _value(_JSON.load(text))
    except BadJson:
        raise _malformed(field, index) from None


def _value(data: Any) -> Value:
    if isinstance(data, list):
        return tuple(map(_value, data))
    if isinstance(data, dict):
        return function({key: _value(part) for key, part in data.items()})
    if isinstance(data, bool):
        return boolean(data)
    return data if isinstance(data, int | str) else json.dumps(data)


def _malformed(field: str, index: int) -> RiataError:
    message = f"`{field}` in step {index} is not in tlsd's form"
    help = f"it must be the JSON text of {_FORMS[field]}"
    return RiataError(Diagnostic("bad-annotation", message, help=help, stage=Stage.SYNTAX))
