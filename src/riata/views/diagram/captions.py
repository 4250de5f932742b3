"""The words of a diagram, which every format shares: a caption for each step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from riata.core.explanations import Explanation
from riata.core.values import Value, brief
from riata.explaining.messages import Conversation, Message, Turn
from riata.explaining.messages.parts import name
from riata.views.changes import changes

_MOST_VALUE = 1000
"""Characters of a value, even on hover."""
_SHORT = 44
"""Characters that fit a line of a caption."""


@dataclass(frozen=True)
class Written:
    place: str
    keys: tuple[str, ...]
    text: str

    def rank(self, actor: str | None) -> tuple[bool, bool]:
        """Only the first few are shown: the actor's own state, and what needs no cutting."""
        return actor not in self.keys, len(self.text) > _SHORT


@dataclass(frozen=True)
class Caption:
    number: int
    action: str
    actor: str | None
    written: tuple[Written, ...]
    remark: str | None
    in_loop: bool
    fails: bool
    in_story: bool
    is_aside: bool
    """Whether there is a story, and the step is no part of it."""
    suspicion: str | None


@dataclass(frozen=True)
class Diagram:
    conversation: Conversation
    title: str
    fails: bool = False
    """Whether the trace is a counterexample, which the title then names."""
    story: frozenset[int] | None = None
    """The steps that the failure depends on, unless that is all of them."""
    suspects: tuple[int, ...] = ()
    dims: bool = False
    """Whether what is no part of the story is drawn faintly."""

    def explained_by(self, explanation: Explanation | None) -> Diagram:
        if explanation is None or explanation.story is None:
            return self
        events = explanation.story.events
        story = frozenset(event.step for event in events if event.matters)
        suspects = tuple(suspect.step for suspect in explanation.suspects)
        is_partial = 0 < len(story) < len(events)
        return replace(self, story=story.union(suspects) if is_partial else None, suspects=suspects)

    def is_aside(self, *steps: int | None) -> bool:
        """Whether any of these steps, such as the two ends of an arrow, is outside the story."""
        return self.story is not None and any(step and step not in self.story for step in steps)

    def _suspicion(self, step: int) -> str | None:
        if step not in self.suspects:
            return None
        rank = self.suspects.index(step) + 1
        return f"suspect {rank} of {len(self.suspects)}" if self.suspects[1:] else "suspect"

    def captions(self) -> list[Caption]:
        talk = self.conversation
        last = len(talk.turns) - 1
        found = []
        for index, turn in enumerate(talk.turns):
            fails = self.fails and talk.loop is None and index == last
            remark = self.title if fails else None
            if index == talk.loop:
                remark = "then nothing more happens" if index == last else "the loop starts here"
            elif index == last and talk.loop is not None:
                remark = f"back to step {talk.loop}, for ever"
            written = self._written(talk.turns[max(index - 1, 0)].state, turn.state)
            found.append(
                Caption(
                    index,
                    _heading(index, turn),
                    turn.actor,
                    tuple(sorted(written, key=lambda each: each.rank(turn.actor))),
                    remark,
                    talk.loop is not None and index >= talk.loop,
                    fails,
                    index in (self.story or ()),
                    self.is_aside(index),
                    self._suspicion(index),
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
                keys = tuple(map(name, change.path[:2]))
                text = f"{change.place(_unqualified(variable, new))} {verb}"
                yield Written(place, keys, f"{text} {brief(value, _MOST_VALUE)}")

    def sent_by_step(self) -> list[list[Message]]:
        found: list[list[Message]] = [[] for _ in self.conversation.turns]
        for message in self.conversation.messages:
            found[message.sent].append(message)
        return found


def _unqualified(variable: str, state: Mapping[str, Value]) -> str:
    """Quint writes a variable after all of its modules, which would fill a caption."""
    parts = variable.split("::")
    for start in range(len(parts) - 1, 0, -1):
        end = "::".join(parts[start:])
        if sum(f"::{other}".endswith(f"::{end}") for other in state) == 1:
            return end
    return variable


def _heading(index: int, turn: Turn) -> str:
    action = str(turn.action or f"step {index}") if index else "initial state"
    return f"{action}, {turn.origin}" if turn.origin else action


def wording(message: Message) -> str:
    return " ".join(filter(None, (message.label, message.details, "(copy)" * message.duplicate)))


def describe(message: Message) -> str:
    """All that is known of a message, in lines."""
    ends = f"from {message.sender or 'nobody known'} to {message.receiver or 'anyone'}"
    lines = [brief(message.value, _MOST_VALUE), f"{ends}, sent in step {message.sent}"]
    verb = "seems to act on it" if message.guessed else "receives it"
    lines += [f"{lane} reads it, and leaves it, in step {step}" for lane, step in message.looks]
    lines += [f"{lane} {verb} in step {step}" for lane, step in message.receipts]
    if not message.receipts:
        lines.append("not received" if message.lost is None else f"lost in step {message.lost}")
    return "\n".join(lines)
