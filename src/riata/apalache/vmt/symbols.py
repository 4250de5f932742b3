"""The sorts and symbols of a VMT file. No text of a spec enters it except through `symbol`."""

from __future__ import annotations

import re
from typing import NamedTuple

from riata.frontend.flat.naming import fresh

_RESERVED = """
    Array BINARY Bool DECIMAL HEXADECIMAL Int NUMERAL Real STRING String abs and as assert distinct
    div echo exists exit false forall is_int ite lambda let match mod not or par pop push reset
    axiom select store to_int to_real true xor
"""
_UNINTERPRETED = re.compile(r"(\w+)_OF_([A-Z_][A-Z0-9_]*)", re.ASCII)


class Declared(NamedTuple):
    symbol: str
    keys: tuple[str, ...]
    """The sorts of its arguments."""
    sort: str


class Symbols:
    def __init__(self) -> None:
        self.sorts: dict[str, str] = {}
        self.strings: dict[str, Declared] = {}
        self._taken = set(_RESERVED.split())
        self._bound = 0

    def symbol(self, wanted: str) -> str:
        plain = re.sub(r"\W", "_", wanted[:100], flags=re.ASCII)
        symbol = fresh(plain if plain[:1].isalpha() else f"id_{plain}", self._taken)
        self._taken.add(symbol)
        return symbol

    def bound(self, wanted: str) -> str:
        """A name for a quantifier's variable. No declared symbol has a `$`."""
        self._bound += 1
        return f"{wanted if wanted.isascii() and wanted.isalpha() else 'x'}${self._bound}"

    def sort(self, name: str) -> str:
        if name not in self.sorts:
            self.sorts[name] = self.symbol(name)
        return self.sorts[name]

    def string(self, text: str) -> Declared:
        if text not in self.strings:
            found = _UNINTERPRETED.fullmatch(text)
            value, sort = found.groups() if found else (text, "Str")
            self.strings[text] = Declared(self.symbol(f"{value}_{sort}"), (), self.sort(sort))
        return self.strings[text]
