"""Values as Apalache writes them, in TLA+ and in ITF.

One value can be a tuple, a sequence or a function, and a record can be a variant. Its type decides.
Where there is none, or the value does not fit it, the value's own shape does.
"""

from __future__ import annotations

from typing import Any

from riata.core.values import Boolean, Function, ModelValue, Value, entries, ordered, show
from riata.frontend.flat.naming import WORD
from riata.frontend.flat.terms import Literal, Oper, Term
from riata.frontend.types.terms import Kind, Type
from riata.semantics.matching import MODEL_VALUE_PREFIX

_UNKNOWN = Type(Kind.VARIABLE)


class _Unlisted(Literal):
    """A set that is too large to be listed, as a string that describes it."""


def model_value(value: ModelValue) -> str:
    """The string that stands for it, since Apalache has no model values."""
    return MODEL_VALUE_PREFIX + value.name


def value_term(value: Value, type: Type | None = None) -> Term:
    term = _term(value, type or _UNKNOWN)
    if type and type.kind is not Kind.VARIABLE:
        term.type = str(type)
    elif isinstance(value, str):
        term.type = "Str"
    return term


def _term(value: Value, type: Type) -> Term:
    match value:
        case Boolean():
            return Literal(bool(value))
        case int() | str():
            return Literal(value)
        case ModelValue():
            return Literal(model_value(value))
        case frozenset():
            inner = type.args[0] if type.kind is Kind.SET else None
            return Oper("SET_ENUM", tuple([value_term(each, inner) for each in ordered(value)]))
        case tuple() if type.kind is not Kind.FUNCTION and (value or type.kind is not Kind.RECORD):
            types: list[Type | None] = [type.args[0] if type.kind is Kind.SEQ else None] * len(
                value
            )
            if type.kind is Kind.TUPLE and len(type.args) == len(value):
                types = list(type.args)
            return Oper("TUPLE", tuple(map(value_term, value, types)))
        case tuple() | Function():
            return _function(dict(entries(value)), type)
    return _Unlisted(show(value))


def _function(mapping: dict[Value, Value], type: Type) -> Term:
    parts: dict[Value, Type] = dict(zip(type.names, type.args, strict=False))
    if type.kind is Kind.VARIANT and mapping.keys() == {"tag", "value"}:
        tag = mapping["tag"]
        return Oper(
            "Variants!Variant", (value_term(tag), value_term(mapping["value"], parts.get(tag)))
        )
    if type.kind is not Kind.FUNCTION and all(map(_is_field, mapping)):
        parts = parts if type.kind is Kind.RECORD else {}
        fields = [(value_term(k), value_term(v, parts.get(k))) for k, v in mapping.items()]
        return Oper("RECORD", tuple([part for field in fields for part in field]))
    pair = Type(Kind.TUPLE, type.args) if type.kind is Kind.FUNCTION else None
    pairs = Oper("SET_ENUM", tuple([value_term(each, pair) for each in mapping.items()]))
    pairs.type = f"Set({pair})" if pair else None
    return Oper("Apalache!SetAsFun", (pairs,))


def _is_field(key: Value) -> bool:
    return isinstance(key, str) and bool(WORD.fullmatch(key))


def encode(value: Value, type: Type | None = None) -> Any:
    """The value in ITF."""
    return _itf(value_term(value, type))


def _itf(term: Term) -> Any:
    match term:
        case _Unlisted():
            return {"#unserializable": term.value}
        case Literal(bool() | str() as plain):
            return plain
        case Literal(int(number)):
            return {"#bigint": show(number)}
        case Oper("SET_ENUM", elements):
            return {"#set": [_itf(each) for each in elements]}
        case Oper("TUPLE", items):
            encoded = [_itf(each) for each in items]
            return {"#tup": encoded} if (term.type or "").startswith("<<") else encoded
        case Oper("RECORD", fields):
            return {_itf(k): _itf(v) for k, v in zip(fields[::2], fields[1::2], strict=True)}
        case Oper("Variants!Variant", (tag, value)):
            return {"tag": _itf(tag), "value": _itf(value)}
        case Oper("Apalache!SetAsFun", (Oper(_, pairs),)):
            return {
                "#map": [list(map(_itf, each.args)) for each in pairs if isinstance(each, Oper)]
            }
    raise AssertionError(term)
