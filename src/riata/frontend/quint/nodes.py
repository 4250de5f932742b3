"""Quint's IR as data. Reading it checks its shape, so the translation need not."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from riata.frontend.flat.ir_json import Malformed
from riata.frontend.quint.annotations import annotation, arity
from riata.frontend.quint.fields import field


@dataclass(frozen=True, slots=True)
class Constant:
    value: bool | int | str


@dataclass(frozen=True, slots=True)
class Apply:
    """A name is an application to no arguments."""

    name: str
    args: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Lambda:
    params: tuple[Definition, ...]
    body: Node


@dataclass(frozen=True, slots=True)
class Let:
    definition: Definition
    body: Node


Node: TypeAlias = Constant | Apply | Lambda | Let


@dataclass(frozen=True, slots=True)
class Definition:
    kind: str
    """`var`, `const`, `assume`, `param`, or a qualifier such as `action` or `nondet`."""
    name: str
    type: str | None = None
    """As an annotation."""
    arity: int = 0
    body: Node | None = None


def walk(node: Node | None, opaque: Container[str] = ()) -> Iterator[Apply]:
    """Every name and application in a node, but for those in the arguments of `opaque` ones."""
    pending = [node]
    while pending:
        match node := pending.pop():
            case Apply():
                yield node
                pending += () if node.name in opaque else node.args
            case Lambda():
                pending.append(node.body)
            case Let():
                pending += [node.definition.body, node.body]


def read(document: dict[str, Any]) -> tuple[str, list[Definition]]:
    """The name and the declarations of the main module."""
    if document.get("errors"):
        raise Malformed("it records that Quint found errors in the spec")
    modules = field(document, "modules", list)
    if len(modules) != 1:
        raise Malformed(f"it has {len(modules)} modules, and `quint compile` prints one")
    if "types" not in document:
        raise Malformed("it has no types, which `quint compile` adds")
    reader = _Reader(field(document, "types", dict))
    declarations = map(reader.declaration, field(modules[0], "declarations", list))
    return field(modules[0], "name", str), [each for each in declarations if each]


class _Reader:
    def __init__(self, types: dict[str, Any]) -> None:
        self._types = types

    def declaration(self, node: Any) -> Definition | None:
        match kind := field(node, "kind", str):
            case "typedef":  # Quint has put each alias's type where it is used.
                return None
            case "var" | "const":
                return self._typed(kind, node)
            case "assume":
                return self._typed(kind, node, self._node(node.get("assumption")))
            case "def":
                return self._definition(node)
            case "import" | "export" | "instance":
                raise Malformed("it has imports; compile it without --flatten=false")
        raise Malformed(f"{kind!r} is no kind of declaration")

    def _definition(self, node: Any) -> Definition:
        return self._typed(field(node, "qualifier", str), node, self._node(node.get("expr")))

    def _typed(self, kind: str, node: Any, body: Node | None = None) -> Definition:
        name = field(node, "name", str)
        scheme = self._types.get(str(node.get("id")))
        type = field(scheme, "type", dict) if scheme else node.get("typeAnnotation")
        takes = len(body.params) if isinstance(body, Lambda) else arity(type) if type else 0
        return Definition(kind, name, annotation(type) if type else None, takes, body)

    def _node(self, node: Any) -> Node:
        match kind := field(node, "kind", str):
            case "bool":
                return Constant(field(node, "value", bool))
            case "int":
                return Constant(field(node, "value", int))
            case "str":
                return Constant(field(node, "value", str))
            case "name":
                return Apply(field(node, "name", str))
            case "app":
                args = [self._node(arg) for arg in field(node, "args", list)]
                return Apply(field(node, "opcode", str), tuple(args))
            case "lambda":
                params = [self._typed("param", param) for param in field(node, "params", list)]
                body = self._node(node.get("expr"))
                return Lambda(tuple(params), body) if params else body
            case "let":
                return Let(self._definition(node.get("opdef")), self._node(node.get("expr")))
        raise Malformed(f"{kind!r} is no kind of expression")
