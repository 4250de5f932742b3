"""Turn a node into the `Type` that it has come to."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from string import ascii_lowercase

from riata.core.values import ModelValue, Value, ordered, show
from riata.frontend.types import mixing
from riata.frontend.types.nodes import GENERIC, Form, Label, Node, Shape
from riata.frontend.types.terms import LEFT_OUT, Kind, Type

MAX_PARTS = 5_000
"""Past this many parts of one type, the rest are left as variables."""
_LONGEST_TUPLE = 20
"""A longer one whose elements are alike is shown as a sequence."""

Sorts = Mapping[str, frozenset[ModelValue]]


def sort_name(constant: str) -> str:
    """`CACHE_LINE` for `CacheLine`."""
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W+", "_", constant, flags=re.ASCII).upper()
    return f"_{name}" if name[0].isdigit() else name


class Export:
    """Of one type. Its variables are named in the order in which they appear.

    Those of a polymorphic definition are letters. The others are numbered in `unknowns`, since
    each is one type throughout the spec.
    """

    def __init__(self, sorts: Sorts, unknowns: dict[object, str]) -> None:
        self._unknowns = unknowns
        self._sorts = sorts
        self._variables: dict[object, str] = {}
        self._inside: set[Node] = set()
        self._parts = 0

    def type(self, node: Node) -> Type:
        node = node.find()
        self._parts += 1
        if node in self._inside or self._parts > MAX_PARTS:
            return Type(Kind.VARIABLE, names=LEFT_OUT, name=self._variable(node))
        self._inside.add(node)
        core = self._core(node, mixing.leading(node))
        self._inside.remove(node)
        nones = mixing.nones(node).difference(core.members)
        if Form.MODEL in node.forms():
            nones = nones.union(*(shape.values for shape in node.having(Form.INT)))
        if any(
            part.kind is Kind.STR for part in (core.args if core.kind is Kind.UNION else [core])
        ):
            nones = frozenset(value for value in nones if not isinstance(value, str))
        return replace(core, nones=tuple(ordered(nones))) if nones else core

    def _variable(self, node: Node, place: int = 0) -> str:
        key, letter = (node, place), ascii_lowercase[len(self._variables) :][:1]
        if node.level > 0 and (letter or key in self._variables):
            return self._variables.setdefault(key, letter)
        return self._unknowns.setdefault(key, f"a{len(self._unknowns) + 1}")

    def _core(self, node: Node, shapes: list[Shape]) -> Type:
        if not shapes:
            return self._shapeless(node)
        if all(shape.form is Form.VARIANT for shape in shapes):
            return self._variant(node, shapes)
        groups: dict[object, list[Shape]] = {}
        for shape in shapes:
            groups.setdefault((shape.family, *(arg.find() for arg in shape.args)), []).append(shape)
        parts = tuple(self._shape(node, group[0]) for group in groups.values())
        if len(parts) == 1:
            return parts[0]
        field = _discriminator(shapes)
        tags = tuple(_tags(group, field) for group in groups.values())
        return Type(Kind.UNION, parts, tags, field)

    def _shape(self, node: Node, shape: Shape) -> Type:
        match shape.form:
            case Form.MODEL:
                return self._sort(shape.values | mixing.nones(node))
            case Form.SORT:
                values = [v for each in node.having(Form.MODEL) for v in ordered(each.values)]
                members = tuple(value for value in values if isinstance(value, ModelValue))
                return Type(Kind.SORT, name=str(shape.names[0]), members=members)
            case Form.EMPTY:
                return Type(Kind.SEQ, (Type(Kind.VARIABLE, name=self._variable(node)),))
            case Form.VARIANT:
                return self._variant(node, [shape])
            case Form.TEXT:
                return Type(Kind.SEQ, (self.type(shape.args[0]),))
            case Form.TUPLE if len(shape.args) > _LONGEST_TUPLE and not shape.declared:
                if mixing.alike(list(shape.args)):
                    return Type(Kind.SEQ, (self.type(mixing.best_known(list(shape.args))),))
            case Form.FUNCTION if node.having(Form.TUPLE) and not shape.declared:
                return Type(Kind.SEQ, (self.type(shape.args[1]),))
        names = tuple(map(str, shape.names)) if shape.form is Form.RECORD else ()
        return Type(Kind[shape.form.name], tuple(map(self.type, shape.args)), names)

    def _variant(self, node: Node, shapes: list[Shape]) -> Type:
        tagged = sorted((shape for shape in shapes if shape.names), key=lambda shape: shape.names)
        args = tuple(self.type(shape.args[0]) for shape in tagged)
        is_open = node.level == GENERIC and not any(shape.declared for shape in shapes)
        rest = self._variable(node) if is_open or not tagged else ""
        return Type(Kind.VARIANT, args, tuple(str(shape.names[0]) for shape in tagged), rest)

    def _shapeless(self, node: Node) -> Type:
        """Only what is read of it, or the "none" values that it may be, say what it is."""
        reads = {read.label: read for read in node.reads.values()}
        if fields := sorted(label for label in reads if isinstance(label, str)):
            args = tuple(self.type(reads[field].value) for field in fields)
            return Type(Kind.RECORD, args, tuple(fields), self._variable(node))
        if places := [label for label in reads if isinstance(label, int)]:
            return self._indexed(node, places)
        if None in reads:
            return Type(Kind.FUNCTION, (self.type(reads[None].key), self.type(reads[None].value)))
        if mixing.is_text(node):
            return Type(Kind.STR)
        if values := mixing.nones(node):
            return self._sort(values)
        return Type(Kind.VARIABLE, name=self._variable(node))

    def _indexed(self, node: Node, places: list[int]) -> Type:
        values = {read.label: read.value for read in node.reads.values()}
        if min(places) < 1 or max(places) > len(places) + 8:
            return Type(Kind.FUNCTION, (Type(Kind.INT), self.type(values[places[0]])))
        items = [
            self.type(values[n])
            if n in values
            else Type(Kind.VARIABLE, name=self._variable(node, n))
            for n in range(1, max(places) + 1)
        ]
        return Type(Kind.TUPLE, tuple(items))

    def _sort(self, values: frozenset[Value]) -> Type:
        """Named after the fewest constants that hold these model values."""
        left = {value for value in values if isinstance(value, ModelValue)}
        members: set[ModelValue] = set()
        names = []
        while name := max(self._sorts, key=lambda n: self._fit(n, left), default=""):
            if left.isdisjoint(self._sorts[name]):
                break
            names.append(sort_name(name))
            members |= self._sorts[name]
            left -= members
        listed = tuple(sorted(members or left, key=show))
        return Type(Kind.SORT, name="_OR_".join(names) or "MODEL_VALUE", members=listed)

    def _fit(self, name: str, values: set[ModelValue]) -> tuple[int, int]:
        return len(self._sorts[name] & values), -len(self._sorts[name])


def _discriminator(shapes: list[Shape]) -> str:
    """The field that is a tag in the most records, and has the most values."""
    seen: dict[Label, list[frozenset[Value]]] = {}
    for shape in shapes:
        for label, values in shape.tags if shape.form is Form.RECORD else ():
            seen.setdefault(label, []).append(values)
    labels = sorted(seen, key=str)
    return str(max(labels, key=lambda it: (len(seen[it]), len(set(seen[it]))), default=""))


def _tags(group: list[Shape], field: str) -> str:
    values = frozenset[Value]().union(*(dict(shape.tags).get(field, ()) for shape in group))
    return " | ".join(map(show, ordered(values)))
