"""The words of a diagram, which every format shares: a caption for each step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from riata.core.values import Value, brief
from riata.explaining.messages import Conversation, Message
from riata.views.changes import changes

_MOST_VALUE = 1000
"""Characters of a value, even on hover."""


@dataclass(frozen=True)
class Written:
    place: str
    text: str


@dataclass(frozen=True)
class Caption:
    number: int
    step: int
    """The state that it leads to, which for the closing step of a lasso is the loop's start."""
    action: str
    actor: str | None
    written: tuple[Written, ...]
    remark: str | None
    in_loop: bool
    fails: bool


@dataclass(frozen=True)
class Story:
    conversation: Conversation
    title: str
    fails: bool = False
    """Whether the trace is a counterexample, which the title then names."""

    def captions(self) -> list[Caption]:
        talk = self.conversation
        last = len(talk.turns) - 1
        found = []
        for index, turn in enumerate(talk.turns):
            fails = self.fails and talk.loop is None and index == last
            step, remark = index, self.title if fails else None
            if index == talk.loop:
                remark = "stutters for ever" if index == last else "the loop starts here"
            elif index == last and talk.loop is not None:
                step, remark = talk.loop, f"back to step {talk.loop}, for ever"
            found.append(
                Caption(
                    index,
                    step,
                    "initial state" if not index else str(turn.action or f"step {index}"),
                    turn.actor,
                    tuple(self._written(talk.turns[index - 1].state, turn.state)) if index else (),
                    remark,
                    talk.loop is not None and index >= talk.loop,
                    fails,
                )
            )
        return found

    def _written(self, old: Mapping[str, Value], new: Mapping[str, Value]) -> Iterator[Written]:
        channels = self.conversation.channels
        for variable in sorted(old.keys() & new.keys()):
            for change in (
                changes(old[variable], new[variable]) if (variable,) not in channels else ()
            ):
                path = (variable, *change.path)
                if any(path[:length] in channels for length in range(2, len(path) + 1)):
                    continue
                place = change.place(variable)
                if change.new is None:
                    verb = "loses" if change.element else "is gone, was"
                else:
                    verb = "gains" if change.element else "="
                value = change.subject if change.new is None else change.new
                yield Written(place, f"{place} {verb} {brief(value, _MOST_VALUE)}")

    def sent_by_step(self) -> list[list[Message]]:
        found: list[list[Message]] = [[] for _ in self.conversation.turns]
        for message in self.conversation.messages:
            found[message.sent].append(message)
        return found


def wording(message: Message) -> str:
    return " ".join(filter(None, (message.label, message.details, "(copy)" * message.duplicate)))


def describe(message: Message) -> str:
    """All that is known of a message, in lines."""
    ends = f"from {message.sender or 'nobody known'} to {message.receiver or 'anyone'}"
    lines = [brief(message.value, _MOST_VALUE), f"{ends}, sent in step {message.sent}"]
    verb = "seems to act on it" if message.guessed else "receives it"
    lines += [f"{lane} {verb} in step {step}" for lane, step in message.receipts]
    if not message.receipts:
        lines.append("not received" if message.lost is None else f"lost in step {message.lost}")
    return "\n".join(lines)
