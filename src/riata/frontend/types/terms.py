"""Types as values, and how they are written."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from riata.core.values import ModelValue, Value, show

LOOSE = "..."
"""The `name` of a record in the old syntax, `[a: Int]`, which may mix with other shapes."""
LEFT_OUT = ("...",)
"""The `names` of a variable that stands where a type repeats itself, or has grown too long."""


class Kind(Enum):
    BOOL = "Bool"
    INT = "Int"
    STR = "Str"
    REAL = "Real"
    SORT = "sort"
    """An uninterpreted type, or a set of model values, called `name`."""
    SET = "Set"
    SEQ = "Seq"
    FUNCTION = "function"
    """`args` are the key and the value. Several keys make a tuple."""
    TUPLE = "tuple"
    RECORD = "record"
    """`names` are its fields, sorted. If it may have more, `name` is a variable for them."""
    VARIANT = "variant"
    """What the Variants module makes. `names` are its tags, and `name` is as for a record."""
    UNION = "union"
    """Any of `args`. If the field `name` tells them apart, `names` are its values in each."""
    OPERATOR = "operator"
    """`args` are the parameters, then the result."""
    VARIABLE = "variable"


@dataclass(frozen=True, slots=True)
class Type:
    """`str` gives Apalache's syntax, which has no unions. `exactly` leaves nothing out."""

    kind: Kind
    args: tuple[Type, ...] = ()
    names: tuple[str, ...] = ()
    name: str = ""
    nones: tuple[Value, ...] = field(default=(), compare=False)
    """Values of another kind that stand beside it for "none"."""
    members: tuple[ModelValue, ...] = field(default=(), compare=False)
    """For a sort, the model values that are known to be in it."""

    def __str__(self) -> str:
        return _written(self, False)

    def exactly(self) -> str:
        return _written(self, True)


def _written(type: Type, exact: bool) -> str:
    text = _core(type, exact)
    if exact and type.nones:
        whole = f"({text})" if type.kind is Kind.FUNCTION else text
        return " | ".join([whole, *map(show, type.nones)])
    return text


def _core(type: Type, exact: bool) -> str:
    if type.kind is Kind.UNION:
        return _union(type) if exact else _written(_collapsed(type), False)
    parts = [_written(arg, exact) for arg in type.args]
    rest = [type.name] if type.name not in ("", LOOSE) else []
    match type.kind:
        case Kind.SET | Kind.SEQ:
            return f"{type.kind.value}({parts[0]})"
        case Kind.FUNCTION:
            key, value = type.args
            enclosed = key.kind is Kind.FUNCTION or _has_bars(key, exact)
            return (
                f"{_enclosed(parts[0], enclosed)} -> {_enclosed(parts[1], _has_bars(value, exact))}"
            )
        case Kind.TUPLE:
            return f"<<{', '.join(parts)}>>"
        case Kind.RECORD:
            fields = [f"{name}: {part}" for name, part in zip(type.names, parts, strict=True)]
            return f"{{ {', '.join(fields + rest)} }}" if fields + rest else "{}"
        case Kind.VARIANT:
            tags = [f"{name}({part})" for name, part in zip(type.names, parts, strict=True)]
            return " | ".join(tags + rest) if tags else f"Variant({type.name})"
        case Kind.OPERATOR:
            return f"({', '.join(parts[:-1])}) => {parts[-1]}"
        case Kind.VARIABLE if exact and type.names == LEFT_OUT:
            return "..."
    return type.name or type.kind.value


def _enclosed(text: str, needed: bool) -> str:
    return f"({text})" if needed else text


def _has_bars(type: Type, exact: bool) -> bool:
    return exact and (bool(type.nones) or type.kind is Kind.UNION)


def _union(union: Type) -> str:
    parts = []
    for index, part in enumerate(union.args):
        if union.name and union.names[index]:
            tag = Type(Kind.SORT, name=union.names[index])
            fields = {union.name: tag} | dict(zip(part.names, part.args, strict=True))
            fields[union.name] = tag
            part = Type(Kind.RECORD, tuple(fields.values()), tuple(fields))
        parts.append(_enclosed(part.exactly(), part.kind is Kind.FUNCTION))
    return " | ".join(parts)


def _collapsed(union: Type) -> Type:
    """The nearest that Apalache's syntax comes: for records, one with all their fields."""
    if any(part.kind is not Kind.RECORD for part in union.args):
        return union.args[0]
    fields = {n: t for part in union.args[::-1] for n, t in zip(part.names, part.args, strict=True)}
    names = tuple(sorted(fields))
    return Type(Kind.RECORD, tuple(fields[name] for name in names), names)
