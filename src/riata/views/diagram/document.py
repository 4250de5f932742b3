"""A conversation as `diagram --json` prints it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from riata.core.values import show
from riata.explaining.messages import Conversation, Message


def document(talk: Conversation) -> dict[str, Any]:
    """The step that closes a lasso leads to no new state, so it is left out."""
    states = len(talk.turns) - (talk.loop is not None and talk.loop < len(talk.turns) - 1)
    return {
        "lanes": list(talk.lanes),
        "messages": [_entry(message, states) for message in talk.messages if message.sent < states],
        "inferred": list(talk.notes),
    }


def _entry(message: Message, states: int) -> dict[str, Any]:
    receipts = tuple(receipt for receipt in message.receipts if receipt[1] < states)
    lost = None if message.lost == states else message.lost
    return {
        "from": message.sender,
        "to": message.receiver,
        "label": message.label,
        "sent": message.sent,
        "received": receipts[0][1] if receipts else None,
        "fate": replace(message, receipts=receipts, lost=lost).fate.value,
        "receipts": [{"by": lane, "step": step} for lane, step in receipts],
        "guessed": message.guessed,
        "duplicate": message.duplicate,
        "value": show(message.value),
    }
