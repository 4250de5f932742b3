"""What is wanted of an expression.

Names, `LET`, `IF` and `CASE` are translated once, in `calls`, and hand their goal on to the
expression that they stand for.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import field
from enum import Enum

from riata.core.dataclass import dataclass
from riata.core.ir import Variable
from riata.engines.compiled.codegen.frames import PART, Function, Slot


class Want(Enum):
    VALUE = "its value"
    PART = "its value, with its origin if it is a part of the state"
    TRUTH = "whether it is TRUE"
    MEMBER = "whether it contains the operand: TRUE, FALSE or CLASH"
    POINT = "its value at the operand"
    STEPS = "that `then` be run on each solution; the result is nonzero to end the search"


@dataclass(frozen=True)
class Then:
    """The rest of an action."""

    write: Callable[[Function], str] = field(compare=False)
    """Its C, for use in the given function."""
    short: bool = False
    """Whether the C is short enough to repeat."""
    name: str | None = None
    """Set if it mentions no variable, so that functions that end in it can be shared."""


@dataclass(frozen=True)
class Goal:
    want: Want
    operand: Slot | None = None
    then: Then | None = None
    action: int | None = None
    """While the action tree is followed, the number of the action that names the step so far."""
    divides: bool = False
    """Whether nothing is evaluated after this truth, so that its conjuncts are recorded apart."""
    assigns: Variable | None = None
    """The primed variable that is sure to be given this value."""

    @property
    def type(self) -> str:
        if self.want is Want.PART:
            return PART
        return "V" if self.want in (Want.VALUE, Want.MEMBER, Want.POINT) else "int"

    @property
    def is_whole(self) -> bool:
        """Whether all of the expression is evaluated."""
        return self.want in (Want.VALUE, Want.PART, Want.TRUTH)


VALUE = Goal(Want.VALUE)
AS_PART = Goal(Want.PART)
TRUTH = Goal(Want.TRUTH)
DIVIDED = Goal(Want.TRUTH, divides=True)


def ending(code: str) -> Then:
    return Then(lambda function: code, short=True, name=code)
