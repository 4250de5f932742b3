"""Two definitions of one name are harmless if they say the same, or if the model uses neither."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from typing import NamedTuple

from riata.core import ir
from riata.core.diagnostics import Span
from riata.frontend.elaborate.problems import error
from riata.frontend.elaborate.symbols import Symbol, place

_WITHOUT_MEANING = {"span", "name", "nested", "hidden", "unknowns"}


class Choice(NamedTuple):
    """A use of a name that has two definitions, with what it would mean by each."""

    name: str
    span: Span
    symbols: tuple[Symbol, Symbol]
    meanings: tuple[ir.Expr, ir.Expr]


def require_agreement(choice: Choice) -> None:
    if not _Comparison().same(*choice.meanings):
        first, second = map(place, choice.symbols)
        raise error(
            "ambiguous-name",
            f"`{choice.name}` is defined {first} and, differently, {second}",
            choice.span,
            "rename one of them, make it LOCAL, or import its module as  M == INSTANCE Module",
        )


class _Comparison:
    """Equality of formulas, whatever their definitions and bound variables are called."""

    def __init__(self) -> None:
        self._assumed: set[tuple[ir.Definition, ir.Definition]] = set()
        self._locals: dict[ir.Local, ir.Local] = {}

    def same(self, left: object, right: object) -> bool:
        if left is right:
            return True
        match left, right:
            case ir.Mapped(expr=inner), _:
                return self.same(inner, right)
            case _, ir.Mapped(expr=inner):
                return self.same(left, inner)
            case ir.Call(definition=ir.Definition(params=(), body=body)), _ if not isinstance(
                right, ir.Call
            ):
                return self.same(body, right)
            case _, ir.Call(definition=ir.Definition(params=(), body=body)) if not isinstance(
                left, ir.Call
            ):
                return self.same(left, body)
            case ir.Literal(value=one), ir.Literal(value=other):
                return one == other
            case ir.Ref(local=one, args=args), ir.Ref(local=other, args=others):
                return self._locals.get(one, one) is other and self.same(args, others)
            case ir.Local() as one, ir.Local() as other:
                self._locals[one] = other
                return True
            case ir.Definition() as one, ir.Definition() as other:
                if (one, other) in self._assumed:
                    return True
                self._assumed.add((one, other))
            case tuple() as ones, tuple() as others:
                return len(ones) == len(others) and all(map(self.same, ones, others))
        if isinstance(left, ir.Variable | ir.Operator) or type(left) is not type(right):
            return False
        if not is_dataclass(left):
            return left == right
        parts = (field.name for field in fields(left) if field.name not in _WITHOUT_MEANING)
        return all(self.same(getattr(left, part), getattr(right, part)) for part in parts)
