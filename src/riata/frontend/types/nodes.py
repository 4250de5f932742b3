"""Types while they are being inferred: a graph whose nodes collect all that is known of a value.

A node may collect shapes that contradict each other. Whether they do is judged at the end
(`conflicts`), so the verdict does not depend on the order of a spec's definitions.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from riata.core.diagnostics import Span
from riata.core.values import Value

GENERIC = 1 << 30
"""The level of a node that each use of its definition copies."""

Label = str | int
"""A field of a record, or a place in a tuple."""


class Form(StrEnum):
    """The values are what an error calls them."""

    BOOL = "a Boolean"
    INT = "an integer"
    REAL = "a real number"
    STR = "a string"
    SORT = "a value of an uninterpreted type"
    MODEL = "a model value"
    NONE = 'a "none" value'
    SET = "a set"
    SEQ = "a sequence"
    TEXT = "a sequence or string"
    EMPTY = "the empty sequence"
    FUNCTION = "a function"
    TUPLE = "a tuple"
    RECORD = "a record"
    VARIANT = "a variant"
    OPERATOR = "an operator"


Family = tuple[Form, tuple[Label, ...]]
Tags = frozenset[tuple[Label, frozenset[Value]]]


class Shape(NamedTuple):
    form: Form
    origin: Span
    args: tuple[Node, ...] = ()
    names: tuple[Label, ...] = ()
    """The labels of `args`, or the name of a sort. A variant has one shape for each tag."""
    tags: Tags = frozenset()
    """The values that its discriminating fields are known to have."""
    values: frozenset[Value] = frozenset()
    """The model values or "none" values that it may be; for a declared variant, all its tags."""
    declared: bool = False
    """Whether an annotation says so."""

    @property
    def family(self) -> Family:
        return self.form, self.names


class Test(NamedTuple):
    """That a discriminating field has one of these values, or has none of them."""

    label: Label
    values: frozenset[Value]
    holds: bool


class Read(NamedTuple):
    """`e[label]` or `e.label`; without a label, `DOMAIN e`. It suits several shapes."""

    label: Label | None
    key: Node
    value: Node
    origin: Span
    tests: frozenset[Test] = frozenset()
    """What is known of `e` at this place."""
    writes: bool = False

    @property
    def identity(self) -> object:
        return self.label, self.tests, self.writes


class Meeting(NamedTuple):
    """Where two families of shapes first came together."""

    time: int
    site: Span


class Node:
    __slots__ = ("age", "copied", "level", "link", "met", "reads", "shapes", "stated")

    def __init__(self, level: int, age: int) -> None:
        self.level = level
        """How many definitions deep it was made. One that is deeper than its uses is generic."""
        self.age = age
        self.link: Node | None = None
        self.shapes: dict[object, Shape] = {}
        self.reads: dict[object, Read] = {}
        self.stated: frozenset[Family | None] = frozenset()
        """The families that a stated union lets it mix. `None` is any one more."""
        self.met: dict[frozenset[Family], Meeting] = {}
        self.copied = False

    def find(self) -> Node:
        """The node that stands for all that were unified with this one."""
        root = self
        while root.link:
            root = root.link
        node = self
        while node.link:
            node.link, node = root, node.link
        return root

    def children(self) -> Iterator[Node]:
        for shape in self.shapes.values():
            yield from shape.args
        for read in self.reads.values():
            yield read.key
            yield read.value

    def having(self, *forms: Form) -> list[Shape]:
        return [shape for shape in self.find().shapes.values() if shape.form in forms]

    def forms(self) -> set[Form]:
        return {shape.form for shape in self.find().shapes.values()}
