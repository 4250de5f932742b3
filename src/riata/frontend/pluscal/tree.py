"""The tree of an algorithm. Each pass of the translator rewrites it in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import field, replace
from typing import Literal, NamedTuple, TypeAlias

from riata.core.dataclass import dataclass
from riata.core.diagnostics import Span
from riata.frontend.pluscal.tokens import Expr, Token

DONE = "Done"
FELL_OFF = "Error"
"""Where control is after the last statement of a procedure that does not return."""
DEFAULT_VALUE = "defaultInitValue"

Kind: TypeAlias = Literal[
    ":=", "if", "either", "while", "with", "await", "print", "assert", "skip",
    "call", "return", "goto", "macro",
]  # fmt: skip
Fairness: TypeAlias = Literal["", "WF", "SF"]


class Binding(NamedTuple):
    """`name = value` or `name \\in value`: a variable, a choice of a `with`, or a process."""

    name: Token
    value: Expr
    is_choice: bool = False


class Update(NamedTuple):
    """`variable[i].field := value`."""

    variable: Token
    path: Expr
    value: Expr


@dataclass(eq=False, slots=True)
class Statement:
    kind: Kind
    span: Span
    """All of a simple statement, or the heading of a compound one."""
    exprs: tuple[Expr, ...] = ()
    """Its test, its operand or its arguments."""
    blocks: tuple[Block, ...] = ()
    updates: tuple[Update, ...] = ()
    name: Token | None = None
    """The variable of a `with`, or the procedure, macro or label that it names."""
    is_choice: bool = False
    then: Statement | None = None
    """A `return` or a `goto` that directly follows a call, and is one with it."""
    label: Token | None = None
    expanded_at: Span | None = None
    """The call of the macro that it comes from."""

    @property
    def target(self) -> Token:
        assert self.name
        return self.name

    @property
    def has_labels(self) -> bool:
        """Whether a step starts inside it."""
        return any(b.steps or any(s.has_labels for s in b.statements) for b in self.blocks)

    def rewritten(self, rewrite: Callable[[Expr], Expr]) -> Statement:
        """A copy with each of its own expressions rewritten."""
        updates = (Update(u.variable, rewrite(u.path), rewrite(u.value)) for u in self.updates)
        return replace(self, exprs=tuple(map(rewrite, self.exprs)), updates=tuple(updates))


@dataclass(eq=False, slots=True)
class Block:
    statements: list[Statement]
    """Once labels are settled, only those before the first label."""
    steps: list[Step] = field(default_factory=list)
    completed: list[Statement] | None = None
    """The statements with the assignments that pass control on, if the step ends in this block."""


class Step(NamedTuple):
    label: Token
    statements: list[Statement]


@dataclass(eq=False, slots=True)
class Routine:
    """A procedure, a process, a macro, or the body of an algorithm without processes."""

    name: Token
    body: Block
    params: list[Binding] = field(default_factory=list)
    variables: list[Binding] = field(default_factory=list)
    identity: Binding | None = None
    fairness: Fairness = ""
    marked: dict[str, str] = field(default_factory=dict)
    """The labels that are followed by `+` or `-`, with that sign."""
    calls: list[str] = field(default_factory=list)
    actions: list[Step] = field(default_factory=list)
    """Its steps without nested labels, loops or jumps."""

    def labels_marked(self, sign: str) -> list[str]:
        return [label for label, mark in self.marked.items() if mark == sign]


@dataclass(eq=False, slots=True)
class Algorithm:
    name: Token
    is_fair: bool
    variables: list[Binding] = field(default_factory=list)
    definitions: Expr = ()
    macros: list[Routine] = field(default_factory=list)
    procedures: list[Routine] = field(default_factory=list)
    processes: list[Routine] = field(default_factory=list)
    main: Routine | None = None
    labels: set[str] = field(default_factory=set)
    """Those that the user wrote."""
    jumps: set[str] = field(default_factory=set)
    """The labels that a `goto` names."""
    has_fair_body: bool = False
    """How version 1.5 of the language said what `is_fair` says."""
    has_default_values: bool = False
    has_pc: bool = True
    can_end: bool = True

    @property
    def threads(self) -> list[Routine]:
        return [self.main] if self.main else self.processes

    @property
    def routines(self) -> list[Routine]:
        return [*self.procedures, *self.threads]


def blocks_of(block: Block) -> Iterator[Block]:
    """The block, and all the blocks inside it."""
    yield block
    for statement in own_statements(block):
        for inner in statement.blocks:
            yield from blocks_of(inner)


def own_statements(block: Block) -> Iterable[Statement]:
    return (*block.statements, *(each for step in block.steps for each in step.statements))
