"""Whether two translations say the same, whichever translator or version wrote them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from dataclasses import fields, is_dataclass

from riata.core.diagnostics import RiataError, Source, Span
from riata.frontend.syntax import read_module, tree

_LAYOUT = re.compile(
    r'\\\*.*|\(\*.*?\*\)|"[^"\n]*assertion [^"\n]*"|/\\|\\/|\s+|[()]|(?<=VARIABLE)S'
    r"|\bpc,|,\s*pc\b"  # Its place among the variables depends on the translator's version.
)
_KEPT = re.compile(r"\b(\w+)' = \1$", re.MULTILINE)


def read_alike(one: str, other: str) -> bool:
    """A quick test that overlooks grouping, for when nothing has been edited."""
    first, second = (_LAYOUT.sub("", _KEPT.sub(r"UNCHANGED \1", text)) for text in (one, other))
    return first == second


def agrees(old: Span, new: Iterable[tree.Unit]) -> bool:
    try:
        copy = Source(old.file, f"---- MODULE Old ----\n{old.text}====")
        return meanings(read_module(copy).units) == meanings(new)
    except RiataError:
        return False


def meanings(units: Iterable[tree.Unit]) -> dict[Hashable, Hashable]:
    """A normal form of each unit, by its name."""
    found: dict[Hashable, Hashable] = {}
    normaliser = _Normaliser()
    for unit in units:
        match unit:
            case tree.Declaration():
                found |= {(unit.keyword, name.name): name.arity for name in unit.names}
            case tree.Definition(name=tree.Name(name="Terminating")):  # Once a part of `Next`.
                normaliser.terminating = normaliser.form(unit.body)
            case tree.Definition(
                name=tree.Name(name="vars"), body=tree.Apply(name="<<,>>") as body
            ):
                found["vars"] = frozenset(map(normaliser.form, body.args))
            case tree.Definition():
                found[unit.name.name] = normaliser.form(unit)
            case _:
                found[normaliser.form(unit)] = None
    return found


class _Normaliser:
    terminating: Hashable = "Terminating"

    def form(self, node: object) -> Hashable:
        match node:
            case tree.Apply(name="/\\" | "\\/" as junction):
                parts: list[Hashable] = []
                for part in map(self.form, node.args):
                    is_same = isinstance(part, tuple) and part[0] == junction
                    parts += part[1:] if is_same and isinstance(part, tuple) else [part]
                return (junction, *parts) if len(parts) > 1 else parts[0]
            case tree.Apply(name="UNCHANGED", args=[kept]):
                is_tuple = isinstance(kept, tree.Apply) and kept.name == "<<,>>"
                names = kept.args if is_tuple and isinstance(kept, tree.Apply) else [kept]
                return "UNCHANGED", frozenset(map(self.form, names))
            case tree.Apply(
                name="=", args=[tree.Apply(name="'", args=[new]), tree.Apply(args=()) as old]
            ) if self.form(new) == self.form(old):
                return "UNCHANGED", frozenset([self.form(old)])
            case tree.Apply(name="Assert", args=[claim, tree.Literal()]):
                return "Assert", self.form(claim)  # Its message has a line number.
            case tree.Apply(name="Terminating", args=()):
                return self.terminating
            case tree.Apply():
                return "apply", node.name, *map(self.form, node.args)
            case tuple():
                return "", *map(self.form, node)
            case Span():
                return None
        if is_dataclass(node):
            return type(node).__name__, *(
                self.form(getattr(node, each.name)) for each in fields(node)
            )
        return repr(node)
