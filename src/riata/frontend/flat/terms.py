"""Apalache's intermediate representation: one flat module, with names in place of references.

It is the way between a resolved spec, TLA+ text and JSON, in both directions.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeAlias

from riata.core.diagnostics import Span


@dataclass(slots=True, kw_only=True)
class Node:
    type: str | None = None
    """In the syntax of annotations."""
    span: Span | None = None


@dataclass(slots=True)
class Name(Node):
    name: str


@dataclass(slots=True)
class Literal(Node):
    value: bool | int | str | Decimal


@dataclass(slots=True)
class Oper(Node):
    """A form of the language, such as `SET_IN`, or a library's operator, such as `TLC!Print`."""

    oper: str
    args: tuple[Term, ...] = ()


@dataclass(slots=True)
class Instance(Oper):
    """A use of a definition in an inner module. JSON has no such thing.

    `args` are that module's definitions as a `LetIn` around the use, then what replaces each of
    its variables.
    """

    variables: tuple[str, ...] = ()
    params: tuple[str, ...] = ()
    """The parameters and bound variables that the replacements mention."""


@dataclass(slots=True)
class LetIn(Node):
    """It is a `LAMBDA` if its body is the name of its one definition, which has parameters."""

    definitions: tuple[Declaration, ...]
    body: Term


Term: TypeAlias = Name | Literal | Oper | LetIn


@dataclass(slots=True)
class Declaration(Node):
    kind: str
    """`Const`, `Var`, `Oper`, `Assume` or `Theorem`."""
    name: str | None
    params: tuple[tuple[str, int], ...] = ()
    """Each with its arity. Those of a constant have no names."""
    body: Term | None = None
    is_recursive: bool = False


@dataclass(slots=True)
class Module:
    name: str
    declarations: list[Declaration]
    extends: list[str] = field(default_factory=list)
    """Modules to extend even if nothing uses them. A cfg may name their operators."""
    inherited: tuple[str, ...] = ()
    """The names that those provide, if they are not of the library."""
    preferred: dict[str, str] = field(default_factory=dict)
    """How some names are to be written in TLA+: as identifiers that nothing else is written as."""


SETS = {"TlaBoolSet": "BOOLEAN", "TlaStrSet": "STRING", "TlaIntSet": "Int", "TlaNatSet": "Nat"}
"""JSON has these as values. Here each is an `Oper` without arguments."""

OPERATORS = {
    "EQ": "=",
    "NE": "#",
    "AND": "/\\",
    "OR": "\\/",
    "NOT": "~",
    "IMPLIES": "=>",
    "EQUIV": "<=>",
    "PLUS": "+",
    "MINUS": "-",
    "UNARY_MINUS": "-.",
    "MULT": "*",
    "DIV": "\\div",
    "MOD": "%",
    "REAL_DIV": "/",
    "POW": "^",
    "INT_RANGE": "..",
    "LT": "<",
    "GT": ">",
    "LE": "<=",
    "GE": ">=",
    "SET_IN": "\\in",
    "SET_NOT_IN": "\\notin",
    "SET_UNION2": "\\cup",
    "SET_INTERSECT": "\\cap",
    "SET_MINUS": "\\",
    "SET_SUBSET_EQ": "\\subseteq",
    "SET_POWERSET": "SUBSET",
    "SET_UNARY_UNION": "UNION",
    "SET_TIMES": "\\X",
    "DOMAIN": "DOMAIN",
    "PRIME": "'",
    "UNCHANGED": "UNCHANGED",
    "ENABLED": "ENABLED",
    "COMPOSE": "\\cdot",
    "GLOBALLY": "[]",
    "EVENTUALLY": "<>",
    "LEADS_TO": "~>",
    "GUARANTEES": "-+->",
    "Sequences!Concat": "\\o",
    **SETS,
}
"""The forms that are an operator of TLA+ applied to their arguments, with that operator."""


def walk(node: Term | Declaration) -> Iterator[Term]:
    """Every term in a node."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Declaration):
            pending += [node.body] if node.body else []
            continue
        yield node
        if isinstance(node, Oper):
            pending += reversed(node.args)
        elif isinstance(node, LetIn):
            pending += [node.body, *reversed(node.definitions)]


def conjunction(terms: list[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    return Oper("AND", tuple(terms), type="Bool") if terms else Literal(True, type="Bool")
