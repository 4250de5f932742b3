"""The JSON form of Apalache's IR, read and written."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any, TypeVar

from riata.core.diagnostics import JSON_KINDS, Span
from riata.frontend.flat.terms import (
    SETS,
    Declaration,
    LetIn,
    Literal,
    Module,
    Name,
    Node,
    Oper,
    Term,
)
from riata.frontend.flat.updates import Updates
from riata.frontend.syntax.source import MAX_DIGITS

T = TypeVar("T")

UNTYPED = "Untyped"
_KINDS = {f"Tla{kind}Decl": kind for kind in ("Const", "Var", "Oper", "Assume", "Theorem")}
_TYPE = re.compile(r"[\w (){}<>\[\],:|=-]+", re.ASCII)
"""What a type may consist of. It goes into a comment, which it must not be able to end."""
_MAX_ARITY = 1000


class Malformed(Exception):
    """The IR is not as its format says. The message starts in lower case."""


def write(module: Module) -> dict[str, Any]:
    updates = Updates()
    declarations = [_declaration_json(updates.declaration(each)) for each in module.declarations]
    return {
        "name": "ApalacheIR",
        "version": "1.0",
        "description": "https://apalache-mc.org/docs/adr/005adr-json.html",
        "modules": [{"kind": "TlaModule", "name": module.name, "declarations": declarations}],
    }


def _head(node: Node, kind: str) -> dict[str, Any]:
    source = {"source": _source_json(node.span)} if node.span else {}
    return {**source, "type": node.type or UNTYPED, "kind": kind}


def _source_json(span: Span) -> dict[str, Any]:
    last = Span(span.source, max(span.start, span.end - 1), span.end)
    return {
        "filename": re.split(r"[/\\]", span.file)[-1].removesuffix(".tla"),
        "from": {"line": span.line, "column": span.column},
        "to": {"line": last.line, "column": last.column},
    }


def _declaration_json(declaration: Declaration) -> dict[str, Any]:
    found = _head(declaration, f"Tla{declaration.kind}Decl")
    if declaration.name is not None:
        found["name"] = declaration.name
    if declaration.kind == "Oper":
        found["formalParams"] = [
            {"kind": "OperParam", "name": name, "arity": arity}
            for name, arity in declaration.params
        ]
        found["isRecursive"] = declaration.is_recursive
    if declaration.body:
        found["body"] = _term_json(declaration.body)
    return found


def _term_json(term: Term) -> dict[str, Any]:
    match term:
        case Name():
            return _head(term, "NameEx") | {"name": term.name}
        case Literal():
            return _head(term, "ValEx") | {"value": _value_json(term.value)}
        case Oper() if term.oper in SETS:
            return _head(term, "ValEx") | {"value": {"kind": term.oper}}
        case Oper():
            args = [_term_json(arg) for arg in term.args]
            return _head(term, "OperEx") | {"oper": term.oper, "args": args}
        case LetIn():
            decls = [_declaration_json(each) for each in term.definitions]
            return _head(term, "LetInEx") | {"body": _term_json(term.body), "decls": decls}


def _value_json(value: bool | int | str | Decimal) -> dict[str, Any]:
    match value:
        case bool():
            return {"kind": "TlaBool", "value": value}
        case int():
            small = -(2**31) <= value < 2**31
            return {"kind": "TlaInt", "value": value if small else {"bigInt": str(Decimal(value))}}
        case str():
            return {"kind": "TlaStr", "value": value}
    return {"kind": "TlaDecimal", "value": str(value)}


def read(document: object) -> Module:
    if _field(document, "version", str, "$") != "1.0":
        raise Malformed('$.version must be "1.0"')
    modules = _items(document, "modules", "$")
    if len(modules) != 1:
        raise Malformed(f"$.modules must have one module, not {len(modules)}")
    module, at = modules[0]
    declarations = [_declaration(*item) for item in _items(module, "declarations", at)]
    return Module(_field(module, "name", str, at), declarations)


def _field(node: object, key: str, kind: type[T], at: str) -> T:
    if not isinstance(node, dict):
        raise Malformed(f"{at} must be an object")
    if type(found := node.get(key)) is not kind:
        raise Malformed(f"{at}.{key} must be {JSON_KINDS[kind]}")
    return found


def _items(node: object, key: str, at: str) -> list[tuple[Any, str]]:
    # The path is cut short, since its length would otherwise grow with the depth of every node.
    at = at if len(at) < 200 else f"{at[:60]}...{at[-100:]}"
    return [(item, f"{at}.{key}[{i}]") for i, item in enumerate(_field(node, key, list, at))]


def _type(node: dict[str, Any], at: str) -> str | None:
    if node.get("type", UNTYPED) == UNTYPED:
        return None
    text = " ".join(_field(node, "type", str, at).split())
    if not _TYPE.fullmatch(text):
        raise Malformed(f"{at}.type is not a type")
    return text


def _declaration(node: Any, at: str) -> Declaration:
    kind = _KINDS.get(_field(node, "kind", str, at))
    if kind is None:
        raise Malformed(f"{at}.kind must be one of {', '.join(_KINDS)}")
    name = None if kind == "Assume" and "name" not in node else _field(node, "name", str, at)
    declaration = Declaration(kind, name, type=_type(node, at))
    if kind == "Oper":
        declaration.params = tuple(_param(*item) for item in _items(node, "formalParams", at))
    if kind not in ("Const", "Var"):
        declaration.body = _term(node.get("body"), f"{at}.body")
    return declaration


def _param(node: object, at: str) -> tuple[str, int]:
    if not 0 <= (arity := _field(node, "arity", int, at)) <= _MAX_ARITY:
        raise Malformed(f"{at}.arity must be from 0 to {_MAX_ARITY}")
    return _field(node, "name", str, at), arity


def _term(node: Any, at: str) -> Term:
    term: Term
    match _field(node, "kind", str, at):
        case "NameEx":
            term = Name(_field(node, "name", str, at))
        case "ValEx":
            term = _value(_field(node, "value", dict, at), f"{at}.value")
        case "OperEx":
            args = tuple([_term(*item) for item in _items(node, "args", at)])
            term = Oper(_field(node, "oper", str, at), args)
        case "LetInEx":
            definitions = tuple([_declaration(*item) for item in _items(node, "decls", at)])
            if any(each.kind != "Oper" for each in definitions):
                raise Malformed(f"{at}.decls may hold only TlaOperDecl")
            term = LetIn(definitions, _term(node.get("body"), f"{at}.body"))
        case _:
            raise Malformed(f"{at}.kind must be one of NameEx, ValEx, OperEx, LetInEx")
    term.type = _type(node, at)
    return term


def _value(node: dict[str, Any], at: str) -> Term:
    match kind := _field(node, "kind", str, at):
        case "TlaBool":
            return Literal(_field(node, "value", bool, at))
        case "TlaStr":
            return Literal(_field(node, "value", str, at))
        case "TlaInt" if isinstance(node.get("value"), dict):
            digits = _field(node["value"], "bigInt", str, f"{at}.value")
            if not re.fullmatch(rf"-?[0-9]{{1,{MAX_DIGITS}}}", digits):
                raise Malformed(f"{at}.value.bigInt must have 1 to {MAX_DIGITS:,} digits")
            return Literal(int(digits))
        case "TlaInt":
            return Literal(_field(node, "value", int, at))
        case "TlaDecimal":
            if not re.fullmatch(r"[0-9]+\.[0-9]+", digits := _field(node, "value", str, at)):
                raise Malformed(f"{at}.value must be a number such as 1.5")
            return Literal(Decimal(digits))
    if kind not in SETS:
        raise Malformed(f"{at}.kind is not a kind of value")
    return Oper(kind)
