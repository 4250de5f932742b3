"""Nodes for what is given outright: values, signatures and annotations."""

from __future__ import annotations

import re

from riata.core.diagnostics import Span
from riata.core.values import Boolean, Function, ModelValue, Value, entries, ordered
from riata.frontend.inputs import is_quint
from riata.frontend.types.mixing import LOOSE_RECORDS, means_none
from riata.frontend.types.nodes import Form, Label, Node, Read, Shape
from riata.frontend.types.solver import Solver
from riata.frontend.types.terms import LOOSE, Kind, Type

TEXT = "SEQUENCE_OR_STRING"
"""In a signature, a variable for a sequence of `a` or a string."""

_OF_SORT = re.compile(r"[a-zA-Z0-9_]+_OF_([A-Z_][A-Z0-9_]*)")


def places(count: int) -> tuple[Label, ...]:
    return tuple(range(1, count + 1))


def none(solver: Solver, value: Value, span: Span) -> Node:
    return solver.shaped(Shape(Form.NONE, span, values=frozenset([value])))


def operator(solver: Solver, parts: list[Node], span: Span) -> Node:
    """`parts` are the parameters, then the result."""
    return solver.shaped(Shape(Form.OPERATOR, span, tuple(parts), places(len(parts) - 1)))


def of_value(solver: Solver, value: Value, span: Span) -> Node:
    def common(values: list[Value]) -> Node:
        return solver.unify_all([of_value(solver, each, span) for each in values], span)

    match value:
        case Boolean():
            return solver.make(Form.BOOL, span)
        case int():
            return solver.shaped(Shape(Form.INT, span, values=frozenset({value} & {0, -1})))
        # In Quint, a string such as "a_OF_T" is only a string.
        case str() if (sort := _OF_SORT.fullmatch(value)) and not is_quint(span.source):
            return solver.shaped(Shape(Form.SORT, span, names=(sort[1],)))
        case str() if not means_none(value):
            return solver.make(Form.STR, span)
        case str() | ModelValue():
            return none(solver, value, span)
        case frozenset():
            return solver.make(Form.SET, span, common(list(ordered(value))))
        case tuple():
            items = tuple(of_value(solver, item, span) for item in value)
            return solver.shaped(Shape(Form.TUPLE, span, items, places(len(items))))
        case Function():
            keys, values = zip(*entries(value), strict=True)
            return solver.make(Form.FUNCTION, span, common(list(keys)), common(list(values)))
    return solver.make(Form.SET, span, solver.fresh())


class Written:
    """Makes the nodes of one written type, whose parts share its variables."""

    def __init__(self, solver: Solver, span: Span, *, declared: bool = False) -> None:
        self.variables: dict[str, Node] = {}
        self._solver = solver
        self._span = span
        self._declared = declared

    def node(self, type: Type) -> Node:
        solver, span = self._solver, self._span
        args = tuple([self.node(arg) for arg in type.args])
        names: tuple[Label, ...] = type.names
        match type.kind:
            case Kind.VARIABLE:
                if type.name not in self.variables:
                    self.variables[type.name] = solver.fresh()
                return self.variables[type.name]
            case Kind.SORT if type.name == TEXT and not self._declared:
                text = solver.make(Form.TEXT, span, self.node(Type(Kind.VARIABLE, name="a")))
                return self.variables.setdefault(TEXT, text)
            case Kind.RECORD if type.name:
                return self._open_record(type, args)
            case Kind.VARIANT:
                return self._variant(type, args)
            case Kind.SORT:
                names = (type.name,)
            case Kind.TUPLE:
                names = places(len(args))
            case Kind.OPERATOR:
                names = places(len(args) - 1)
        form = Form[type.kind.name]
        return solver.shaped(Shape(form, span, args, names, declared=self._declared))

    def _open_record(self, type: Type, args: tuple[Node, ...]) -> Node:
        solver, span = self._solver, self._span
        node = solver.fresh()
        for name, arg in zip(type.names, args, strict=True):
            solver.read(node, Read(name, solver.make(Form.STR, span), arg, span))
        if type.name == LOOSE:
            solver.unify(node, solver.shaped(Shape(Form.RECORD, span, args, type.names)), span)
            node.find().stated |= {LOOSE_RECORDS}
        return node

    def _variant(self, type: Type, args: tuple[Node, ...]) -> Node:
        is_closed = self._declared and not type.name
        tags = frozenset(type.names if is_closed else ())
        shapes = [
            Shape(Form.VARIANT, self._span, (arg,), (tag,), values=tags, declared=is_closed)
            for tag, arg in zip(type.names, args, strict=True)
        ]
        nodes = map(self._solver.shaped, shapes or [Shape(Form.VARIANT, self._span)])
        return self._solver.unify_all(nodes, self._span)
