"""C functions that can see the variables of the functions that they are written in.

A lazy argument, a `LET` operator or the rest of an action becomes a function of its own, which is
passed `up`, the frame of its parent. A variable is copied into its frame only if such a function
reads it, so that the rest stay in registers.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import count

from riata.core.diagnostics import Diagnostic, RiataError, Span
from riata.engines.compiled.shares import divisible

PART = "Part"
"""The C type of a value that knows which part of the state it is."""
_LATER = re.compile(r"@(\d+)@")


class Unit:
    """One C file."""

    def __init__(self) -> None:
        self.functions: list[Function] = []
        self._numbers = count()
        self._later: list[Callable[[], str]] = []

    def fresh(self, prefix: str) -> str:
        return f"{prefix}_{next(self._numbers)}"

    def later(self, text: Callable[[], str]) -> str:
        """A stand-in for text that is known only when the whole file is."""
        self._later.append(text)
        return f"@{len(self._later) - 1}@"

    def render(self) -> str:
        def filled(text: str) -> str:
            return _LATER.sub(lambda mark: self._later[int(mark[1])](), text)

        prototypes = [f"{function.signature()};" for function in self.functions]
        return divisible(prototypes, [filled(function.render()) for function in self.functions])


class Function:
    def __init__(self, unit: Unit, returns: str, parent: Function | None = None) -> None:
        self.unit, self.returns, self.parent = unit, returns, parent
        self.name = unit.fresh("f")
        self.depth: int = parent.depth + 1 if parent else 0
        self.body = ""
        self._params: list[Slot] = []
        self._cells = 0
        unit.functions.append(self)

    def parameter(self, type: str = "V") -> Slot:
        self._params.append(Slot(self, type))
        return self._params[-1]

    def new_cell(self, count: int = 1) -> int:
        self._cells = max(self._cells, 1) + count  # Cell 0 leads to the parent's frame.
        return self._cells - count

    def frame_of(self, ancestor: Function) -> str:
        """The frame of this function or of one around it, as seen from here."""
        ancestor._cells = max(ancestor._cells, 1)
        if ancestor is self:
            return "f"
        text, reached = "up", self.parent
        while reached is not ancestor:
            assert reached
            text, reached = f"((Cell*){text}[0])", reached.parent
        return text

    def call(self, callee: Function, *args: str) -> str:
        link = [self.frame_of(callee.parent)] if callee.parent else []
        return f"{callee.name}({','.join(['w', *link, *args])})"

    def signature(self) -> str:
        link = ["Cell*up"] if self.parent else []
        params = ["W*w", *link, *(f"{slot.type} {slot.name}" for slot in self._params)]
        return f"LOCAL {self.returns} {self.name}({','.join(params)})"

    def render(self) -> str:
        frame = f"Cell f[{self._cells}];" if self._cells else ""
        link = "f[0]=(Cell)up;" if self._cells and self.parent else ""
        spills = "".join(slot.spill() for slot in self._params)
        return f"{self.signature()}{{{frame}{link}{spills}\n  return {self.body};}}"


class Slot:
    """A C variable that is set once."""

    def __init__(self, owner: Function, type: str = "V") -> None:
        self.owner, self.type = owner, type
        self.name = owner.unit.fresh("v")
        self._cell: int | None = None

    def declare(self, value: str) -> str:
        return f"{self.type} {self.name}={value};{self.owner.unit.later(self.spill)}"

    def spill(self) -> str:
        return "" if self._cell is None else f"f[{self._cell}]=(Cell){self.name};"

    def read(self, reader: Function) -> str:
        if reader is self.owner:
            return self.name
        if self._cell is None:
            self._cell = self.owner.new_cell()
        return f"(({self.type}){reader.frame_of(self.owner)}[{self._cell}])"


def block(statements: str, result: str) -> str:
    return f"({{{statements}{result};}})" if statements else result


def unsupported(reason: str, span: Span) -> RiataError:
    message = f"the compiled engine cannot check this spec: {reason}"
    return RiataError(Diagnostic("unsupported", message, span, help="use --engine interpreted"))


def nested(code: str, type: str, call: bool) -> str:
    """`code` as one more level of recursion: a call, or else a definition that may need itself."""
    step = "CALL" if call else "DEFINITION"
    return f"({{rt_enter(w,{step});{type} r={code};w->depth-={step};r;}})"


def innermost(*functions: Function | None) -> Function | None:
    """Of functions that lie within one another, the one that sees all the others."""
    return max(filter(None, functions), key=lambda function: function.depth, default=None)
