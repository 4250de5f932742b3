"""Checks on the operands of built-in operators. Each returns its operand, narrowed."""

from __future__ import annotations

from riata.core.values import (
    FALSE,
    MAX_SET_SIZE,
    TRUE,
    Function,
    SymbolicSet,
    Undefined,
    Value,
    brief,
    kind_of,
)


def wrong_kind(wanted: str, value: Value) -> Undefined:
    return Undefined("wrong-kind", f"expected {wanted}, but got {kind_of(value)}: {brief(value)}")


def too_large(what: str) -> Undefined:
    return Undefined(
        "cannot-enumerate",
        f"cannot list the elements of {what}: it is infinite, or has more than {MAX_SET_SIZE:,}",
        "bound the set in the spec, or replace it in the cfg, as in  Nat <- SmallNat",
    )


def truth(value: Value) -> bool:
    if value is TRUE:
        return True
    if value is FALSE:
        return False
    raise wrong_kind("a Boolean", value)


def integer(value: Value) -> int:
    if type(value) is not int:
        raise wrong_kind("an integer", value)
    return value


def string(value: Value) -> str:
    if type(value) is not str:
        raise wrong_kind("a string", value)
    return value


def sequence(value: Value) -> tuple[Value, ...]:
    if type(value) is not tuple:
        raise wrong_kind("a sequence", value)
    return value


def any_function(value: Value) -> tuple[Value, ...] | Function:
    if type(value) is tuple or type(value) is Function:
        return value
    raise wrong_kind("a function", value)


def any_set(value: Value) -> frozenset[Value] | SymbolicSet:
    if type(value) is frozenset or type(value) is SymbolicSet:
        return value
    raise wrong_kind("a set", value)


def listed_set(value: Value) -> frozenset[Value]:
    if type(value) is frozenset:
        return value
    raise too_large(brief(value)) if type(value) is SymbolicSet else wrong_kind("a set", value)


def comparable(value: Value) -> Value:
    """Admit a value as an element, a field or the value of a variable."""
    if type(value) is SymbolicSet and not value.exact:
        raise Undefined(
            "cannot-compare",
            f"cannot compare {brief(value)}, or keep it inside another value",
            "most sets made from infinite ones by \\cup, \\cap or \\ can only be tested with \\in",
        )
    return value
