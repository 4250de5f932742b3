"""Quint's types, in the syntax of Apalache's annotations."""

from __future__ import annotations

import re
from typing import Any

from riata.frontend.flat.ir_json import Malformed
from riata.frontend.quint.fields import field

UNIT = "{ tag: Str }"
"""Apalache's type for `()`. Quint reads the value `[tag |-> "UNIT"]` back as `()`."""
_SIMPLE = {"bool": "Bool", "int": "Int", "str": "Str"}


class _Inexpressible(Exception):
    pass


def annotation(type: Any) -> str | None:
    """`None` if no annotation can say it, as with a tuple of unknown length."""
    try:
        return _Writer().type(type)
    except _Inexpressible:
        return None


def arity(type: Any) -> int:
    return len(field(type, "args", list)) if field(type, "kind", str) == "oper" else 0


class _Writer:
    def __init__(self) -> None:
        self._variables: dict[str, str] = {}

    def type(self, type: Any) -> str:
        match kind := field(type, "kind", str):
            case "bool" | "int" | "str":
                return _SIMPLE[kind]
            case "const":
                return re.sub(r"\W|^(?=\d)", "_", field(type, "name", str), flags=re.ASCII).upper()
            case "var":
                return self._variable(type)
            case "set" | "list":
                return f"{'Set' if kind == 'set' else 'Seq'}({self.type(type.get('elem'))})"
            case "fun":
                return f"({self.type(type.get('arg'))} -> {self.type(type.get('res'))})"
            case "oper":
                params = ", ".join([self.type(arg) for arg in field(type, "args", list)])
                return f"(({params}) => {self.type(type.get('res'))})"
            case "tup" | "rec" | "sum":
                return self._row(kind, type.get("fields"))
        raise _Inexpressible

    def _variable(self, node: Any) -> str:
        count = len(self._variables)
        spelling = chr(ord("a") + count) if count < 26 else f"a{count}"
        return self._variables.setdefault(field(node, "name", str), spelling)

    def _row(self, kind: str, row: Any) -> str:
        parts = {}
        while field(row, "kind", str) == "row":
            for part in field(row, "fields", list):
                name = field(part, "fieldName", str)
                if not re.fullmatch(r"\w+", name, re.ASCII):
                    raise Malformed(f"{name!r} is not the name of a field")
                parts[name] = self.type(part.get("fieldType"))
            row = row.get("other")
        rest = [self._variable(row)] if row["kind"] == "var" else []
        if kind == "sum":
            if parts.keys() & {"Set", "Seq", "Variant"}:  # These would be read as other types.
                raise _Inexpressible
            tags = [f"{tag}({payload})" for tag, payload in parts.items()]
            return " | ".join(tags + rest) if tags else f"Variant({''.join(rest)})"
        if not parts and not rest:
            return UNIT
        if kind == "rec":
            return f"{{ {', '.join([f'{name}: {part}' for name, part in parts.items()] + rest)} }}"
        places = [str(index) for index in range(len(parts))]
        if rest or parts.keys() != set(places):
            raise _Inexpressible
        return f"<<{', '.join([parts[place] for place in places])}>>"
