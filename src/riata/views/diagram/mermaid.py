"""A diagram in Mermaid's notation.

Mermaid has only level arrows. Each is drawn where its message is sent and says when it arrives,
and the receiving step's note says what it takes.
"""

from __future__ import annotations

import re
from collections import defaultdict

from riata.core.text import clipped, printable
from riata.explaining.messages import Message
from riata.views.diagram.captions import Caption, Diagram, wording

# Anything else may be markup, a comment, a directive or the end of a statement.
_SPECIAL = re.compile(r"[^\w ,.=()\[\]+-]")
_MOST_LETTERS = 80
_MOST_CHANGES = 4


def mermaid(diagram: Diagram) -> str:
    talk = diagram.conversation
    names: dict[str | None, str] = {lane: f"n{n}" for n, lane in enumerate(talk.lanes, 1)}
    lines = [f"title {_text(diagram.title)}"]
    lines += [f"participant {names[lane]} as {_text(lane)}" for lane in talk.lanes]
    names[None] = f"n1,n{len(talk.lanes)}" if len(talk.lanes) > 1 else "n1"
    taken: dict[int, list[str]] = defaultdict(list)
    for message in talk.messages:
        for _, step in message.looks:
            taken[step].append(f"reads {message.label} of step {message.sent}")
        for _, step in message.receipts:
            verb = "acts on" if message.guessed else "receives"
            taken[step].append(f"{verb} {message.label} of step {message.sent}")
    for index, (caption, sent) in enumerate(
        zip(diagram.captions(), diagram.sent_by_step(), strict=True)
    ):
        if index == talk.loop:
            lines.append("loop for ever")
        note = [f"Note over {names[caption.actor]}: {_note(caption, taken[index])}"]
        tint = "198, 40, 40" if caption.fails else "31, 111, 184" if caption.in_story else None
        lines += [f"rect rgba({tint}, 0.15)", *note, "end"] if tint else note
        for message in sent:
            lines += _arrows(message, names)
    if talk.loop is not None:
        lines.append("end")
    lines += [f"%% {_text(note, len(note))}" for note in talk.notes]
    return "sequenceDiagram\n" + "".join(f"    {line}\n" for line in lines)


def _note(caption: Caption, taken: list[str]) -> str:
    written = [each.text for each in caption.written]
    if len(written) > _MOST_CHANGES:
        written[_MOST_CHANGES - 1 :] = [f"and {len(written) - _MOST_CHANGES + 1} more changes"]
    lines = [f"{caption.number}. {caption.action}", *taken, *written]
    lines += filter(None, (caption.suspicion, caption.remark))
    return "<br/>".join(_text(line) for line in lines)


def _arrows(message: Message, names: dict[str | None, str]) -> list[str]:
    words = _text(wording(message))
    if message.receipts:
        head, verb = ("-->>", "acted on") if message.guessed else ("->>", "received")
        routes = [(lane, head, f"{verb} in {step}") for lane, step in message.receipts]
    elif message.receiver is None:
        fate = "to anyone" if message.lost is None else f"lost in {message.lost}"
        return [f"Note over {names[message.sender]}: sends {words} ({fate})"]
    elif message.lost is None:
        routes = [(message.receiver, "--)", "not received")]
    else:
        routes = [(message.receiver, "-x", f"lost in {message.lost}")]
    if message.sender is None:
        return [f"Note over {names[lane]}: awaits {words} ({fate})" for lane, _, fate in routes]
    sender = names[message.sender]
    return [f"{sender}{head}{names[lane]}: {words} ({fate})" for lane, head, fate in routes]


def _text(text: str, most: int = _MOST_LETTERS) -> str:
    text = printable(clipped(text, most, "…"))
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", text)
