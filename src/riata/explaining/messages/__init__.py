"""Who sent what to whom, recovered from the states of a trace.

Only structure is used: how collections gain and lose elements, and whose state changes when they
do. No variable, field or action is recognised by its name, so renaming them changes nothing.
"""

from riata.explaining.messages.choices import Choices, Selector
from riata.explaining.messages.conversation import Conversation, Fate, Message, Turn
from riata.explaining.messages.recovery import recover

__all__ = ["Choices", "Conversation", "Fate", "Message", "Selector", "Turn", "recover"]
