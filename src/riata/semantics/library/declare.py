"""The table of built-in operators, and the decorator that adds one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from riata.core.ir import Effect, Operator
from riata.core.values import Value

F = TypeVar("F", bound=Callable[..., Value])

OPERATORS: dict[str, Operator] = {}
_VARIADIC = 0x04  # inspect.CO_VARARGS


def special(name: str, arity: int | None) -> None:
    """Declare a form that does not simply evaluate its arguments."""
    OPERATORS[name] = Operator(name, arity)


def primitive(name: str, effect: Effect = Effect.PURE) -> Callable[[F], F]:
    """Declare an operator by its Python function, which raises `Undefined` on bad operands.

    A function with an effect takes the `Host` before its operands.
    """

    def declare(function: F) -> F:
        code = function.__code__
        arity = None if code.co_flags & _VARIADIC else code.co_argcount - bool(effect)
        OPERATORS[name] = Operator(name, arity, function, effect)
        return function

    return declare
