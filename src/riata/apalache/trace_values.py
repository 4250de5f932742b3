"""Read the values in any tool's trace as Apalache has them. The spec's types say how."""

from __future__ import annotations

import re

from riata.apalache.values import model_value
from riata.core.values import FALSE, TRUE, Function, ModelValue, Value, entries, function
from riata.frontend.types.terms import Kind, Type
from riata.semantics.matching import TRACES, UNIT, KnownNames

_UNKNOWN = Type(Kind.VARIABLE)
_NUMBER = re.compile(r"-?[0-9]{1,4000}")
_TRUTHS: dict[Value, Value] = {"TRUE": TRUE, "FALSE": FALSE}


def typed(written: Value, type: Type, names: KnownNames) -> Value:
    """What does not fit its type is left as it is, for the evaluator to complain of."""

    def read(value: Value, type: Type) -> Value:
        if type.kind is Kind.RECORD and type.names == ("tag",) and TRACES.fits(value, UNIT):
            return UNIT
        match value:
            case str() | ModelValue():
                own = names.respell(value)
                return model_value(own) if isinstance(own, ModelValue) else own
            case frozenset() | tuple() if type.kind is Kind.SET:
                return frozenset([read(each, type.args[0]) for each in value])
            case frozenset():
                return frozenset([read(each, _UNKNOWN) for each in value])
            case tuple() | Function():
                pairs = dict(entries(value))
                return function(
                    {key(k, type): read(pairs[k], _part(type, k, pairs)) for k in pairs}
                )
        return value

    def key(value: Value, holder: Type) -> Value:
        if holder.kind in (Kind.RECORD, Kind.VARIANT):
            return value
        type = holder.args[0] if holder.kind is Kind.FUNCTION else _UNKNOWN
        if isinstance(value, str) and type.kind is Kind.INT and _NUMBER.fullmatch(value):
            return int(value)  # A key in JSON is text.
        return _TRUTHS.get(value, value) if type.kind is Kind.BOOL else read(value, type)

    return read(written, type)


def _part(type: Type, key: Value, whole: dict[Value, Value]) -> Type:
    named: dict[Value | None, Type] = dict(zip(type.names, type.args, strict=False))
    match type.kind:
        case Kind.SEQ | Kind.FUNCTION:
            return type.args[-1]
        case Kind.TUPLE if isinstance(key, int) and 0 < key <= len(type.args):
            return type.args[key - 1]
        case Kind.RECORD:
            return named.get(key, _UNKNOWN)
        case Kind.VARIANT if key == "value":
            return named.get(whole.get("tag"), _UNKNOWN)
    return _UNKNOWN
