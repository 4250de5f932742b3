"""The kinds of value that Python has no type for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import ClassVar, TypeAlias

from riata.core.dataclass import dataclass

MAX_SET_SIZE = 1 << 24
"""The most elements that a set or a function may hold one by one."""


class Undefined(Exception):
    """TLA+ gives an operation no value on these operands. The evaluator adds the place."""

    def __init__(self, code: str, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.help = code, message, help


class Boolean:
    """`TRUE` or `FALSE`. It is truthy or falsy in Python, but equals no integer."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return self is TRUE

    def __repr__(self) -> str:
        return "TRUE" if self is TRUE else "FALSE"

    def __reduce__(self) -> str:
        return repr(self)


TRUE = Boolean()
FALSE = Boolean()


def boolean(truth: bool) -> Boolean:
    return TRUE if truth else FALSE


class ModelValue:
    """A constant that equals only itself. There is one object for each name."""

    __slots__ = ("name",)
    name: str
    _named: ClassVar[dict[str, ModelValue]] = {}

    def __new__(cls, name: str) -> ModelValue:
        fresh = super().__new__(cls)
        fresh.name = name
        return cls._named.setdefault(name, fresh)

    def __repr__(self) -> str:
        return self.name.removeprefix(_FRACTION)

    def __reduce__(self) -> tuple[type[ModelValue], tuple[str]]:
        return ModelValue, (self.name,)


_FRACTION = "._"


def fraction(digits: str) -> ModelValue:
    """A number such as 0.25 from a data file. Having a type of its own, it fails wherever used."""
    return ModelValue(_FRACTION + digits)


def is_fraction(value: Value) -> bool:
    return type(value) is ModelValue and value.name.startswith(_FRACTION)


class Function:
    """A record, or any other function whose domain is not `1..n`. Build one with `function`."""

    __slots__ = ("_hash", "mapping")

    def __init__(self, mapping: Mapping[Value, Value]) -> None:
        self.mapping = mapping
        self._hash = hash(frozenset(mapping.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Function and self._hash == other._hash and self.mapping == other.mapping
        )

    def __getitem__(self, key: Value) -> Value:
        return self.mapping[key]

    def __iter__(self) -> Iterator[Value]:
        return iter(self.mapping)

    def __len__(self) -> int:
        return len(self.mapping)

    def __repr__(self) -> str:
        return f"Function({self.mapping!r})"

    def __reduce__(self) -> tuple[type[Function], tuple[Mapping[Value, Value]]]:
        return Function, (self.mapping,)


def function(mapping: Mapping[Value, Value]) -> tuple[Value, ...] | Function:
    """The function with these entries. The mapping must not be changed afterwards."""
    indices = range(1, len(mapping) + 1)
    if not mapping or (1 in mapping and all(index in mapping for index in indices)):
        return tuple([mapping[index] for index in indices])
    return Function(mapping)


class Shape(IntEnum):
    """How a symbolic set is made from its parts. The C runtime uses the same numbers."""

    NAT = 0
    INT = 1
    STRING = 2
    RANGE = 3
    """The least and the greatest element."""
    SEQUENCES = 4
    """The set of elements."""
    SUBSETS = 5
    """The base set."""
    FUNCTIONS = 6
    """The domain, then the set that each of its elements, in order, is mapped into."""
    ADJUSTED = 7
    """An infinite set without parts or of sequences, what is added to it, and what is taken out."""
    K_SUBSETS = 8
    """The base set, and the size of the subsets."""
    UNION = 9
    INTERSECTION = 10
    DIFFERENCE = 11


@dataclass(frozen=True, slots=True)
class SymbolicSet:
    """A set that is infinite, or too large to list."""

    shape: Shape
    parts: tuple[Value, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether no other description denotes this set, so that it can be compared."""
        return self.shape < Shape.UNION and all(
            part.exact for part in self.parts if type(part) is SymbolicSet
        )


Value: TypeAlias = (
    "int | str | Boolean | ModelValue | tuple[Value, ...] | Function"
    " | frozenset[Value] | SymbolicSet"
)

_KINDS: dict[type, str] = {
    Boolean: "a Boolean",
    int: "an integer",
    str: "a string",
    ModelValue: "a model value",
    tuple: "a function",
    Function: "a function",
    frozenset: "a set",
    SymbolicSet: "a set",
}


def kind_of(value: Value) -> str:
    """The value's kind, as a phrase for messages."""
    return "a fraction" if is_fraction(value) else _KINDS[type(value)]
