"""Names that TLA+ allows. In the IR a name may be any text, and may hide another."""

from __future__ import annotations

import re
from collections.abc import Container

from riata.frontend.syntax.operators import SYMBOLS

WORD = re.compile(r"(?![WS]F_)[0-9_]*[A-Za-z]\w*", re.ASCII)
_RESERVED = """
    ACTION ASSUME ASSUMPTION AXIOM BOOLEAN BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF DEFINE
    DEFS DOMAIN ELSE ENABLED EXCEPT EXTENDS FALSE HAVE HIDE IF IN INSTANCE LAMBDA LEMMA LET LOCAL
    MODULE NEW OBVIOUS OMITTED ONLY OTHER PICK PROOF PROPOSITION PROVE QED RECURSIVE STATE STRING
    SUBSET SUFFICES TAKE TEMPORAL THEN THEOREM TRUE UNCHANGED UNION USE VARIABLE VARIABLES WITH
    WITNESS
"""
RESERVED = frozenset(_RESERVED.split())
PRECEDENCE = {symbol.name: symbol for symbol in SYMBOLS.values()}
PREFIX = frozenset(("~", "[]", "<>", "ENABLED", "UNCHANGED", "SUBSET", "UNION", "DOMAIN", "-."))
POSTFIX = frozenset(("'", "^+", "^*", "^#"))


def is_identifier(name: str) -> bool:
    return bool(WORD.fullmatch(name)) and name not in RESERVED


def is_symbol(name: str, arity: int) -> bool:
    """Whether this is an operator's symbol, and one that takes so many arguments."""
    takes = 1 if name in PREFIX or name in POSTFIX else 2
    return name in PRECEDENCE and name not in RESERVED and arity == takes


def identifier(name: str) -> str:
    """The name that a module read from JSON has for this one: `q_init` for `q::init`."""
    if is_identifier(name):
        return name
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII)
    return plain if is_identifier(plain) else f"id_{plain}"


def fresh(name: str, *taken: Container[str]) -> str:
    candidate, number = name, 1
    while any(candidate in names for names in taken):
        number += 1
        candidate = f"{name}_{number}"
    return candidate
