"""Who sent what to whom in a trace.

`places` splits the state into parts, and `carriers` follows the elements of those that are
collections. `steps` and `nodes` say whose state each step touches, and `channels` which
collections pass values between nodes. `ends`, `actors` and `receipts` then settle each message.
The steps' footprints, which only a spec gives, turn guesses into facts at each stage.
"""

from riata.explaining.messages.choices import Choices, Selector
from riata.explaining.messages.conversation import Conversation, Fate, Message, Turn
from riata.explaining.messages.recovery import recover

__all__ = ["Choices", "Conversation", "Fate", "Message", "Selector", "Turn", "recover"]
