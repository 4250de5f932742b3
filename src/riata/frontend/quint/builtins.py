"""Quint's built-in operators that are one operator of TLA+ or of the library."""

from __future__ import annotations

from typing import NamedTuple

LIBRARY = "QuintBuiltins"
VALUE = 0
"""The arity of an argument that is no operator."""


class Builtin(NamedTuple):
    oper: str
    takes: tuple[int, ...]
    """The arity of each of its arguments in Quint."""
    order: tuple[int, ...] | None = None
    """Which of them come first, second and so on in TLA+, if that differs."""


def _alike(count: int, **opers: str) -> dict[str, Builtin]:
    return {name: Builtin(oper, (VALUE,) * count) for name, oper in opers.items()}


def _in_library(count: int, *names: str) -> dict[str, Builtin]:
    return _alike(count, **{name: f"{LIBRARY}!{name}" for name in names})


BUILTINS = {
    **_alike(0, Bool="TlaBoolSet", Int="TlaIntSet", Nat="TlaNatSet"),
    **_alike(1, **{"not": "NOT", "apalache::generate": "Apalache!Gen"}),
    **_alike(2, eq="EQ", neq="NE", iff="EQUIV", implies="IMPLIES"),
    **_alike(3, ite="IF_THEN_ELSE"),
    # Integers
    **_alike(1, iuminus="UNARY_MINUS"),
    **_alike(2, iadd="PLUS", isub="MINUS", imul="MULT", ipow="POW", to="INT_RANGE"),
    **_alike(2, ilt="LT", igt="GT", ilte="LE", igte="GE"),
    **_in_library(2, "idiv", "imod"),
    # Sets
    **_alike(1, powerset="SET_POWERSET", flatten="SET_UNARY_UNION", allLists="Sequences!Seq"),
    **_alike(1, size="FiniteSets!Cardinality", isFinite="FiniteSets!IsFiniteSet"),
    **_alike(2, union="SET_UNION2", intersect="SET_INTERSECT", exclude="SET_MINUS"),
    **_alike(2, subseteq="SET_SUBSET_EQ", notin="SET_NOT_IN", **{"in": "SET_IN"}),
    **_in_library(1, "getOnlyElement"),
    **_in_library(2, "allListsUpTo"),
    "contains": Builtin("SET_IN", (VALUE, VALUE), (1, 0)),
    "fold": Builtin("Apalache!ApaFoldSet", (VALUE, VALUE, 2), (2, 1, 0)),
    # Maps, records and tuples
    **_alike(1, keys="DOMAIN", fieldNames="DOMAIN", setToMap="Apalache!SetAsFun"),
    **_alike(2, get="FUN_APP", field="FUN_APP", item="FUN_APP", setOfMaps="FUN_SET"),
    **_alike(2, variant="Variants!Variant"),
    **_in_library(3, "put", "set"),
    "setBy": Builtin("QuintBuiltins!setBy", (VALUE, VALUE, 1)),
    # Lists
    **_alike(1, head="Sequences!Head", tail="Sequences!Tail", length="Sequences!Len"),
    **_alike(2, append="Sequences!Append", concat="Sequences!Concat"),
    **_in_library(1, "indices"),
    **_in_library(2, "nth", "range"),
    **_in_library(3, "replaceAt", "slice"),
    "select": Builtin("Sequences!SelectSeq", (VALUE, 1)),
    "foldl": Builtin("Apalache!ApaFoldSeqLeft", (VALUE, VALUE, 2), (2, 1, 0)),
    "foldr": Builtin("QuintBuiltins!foldr", (VALUE, VALUE, 2)),
    # Actions and time
    **_in_library(1, "assert"),
    **_alike(1, next="PRIME", enabled="ENABLED", always="GLOBALLY", eventually="EVENTUALLY"),
    **_alike(2, orKeep="STUTTER", mustChange="NO_STUTTER", leadsTo="LEADS_TO", then="COMPOSE"),
    "weakFair": Builtin("WEAK_FAIRNESS", (VALUE, VALUE), (1, 0)),
    "strongFair": Builtin("STRONG_FAIRNESS", (VALUE, VALUE), (1, 0)),
}
VARIADIC = {
    "and": "AND",
    "actionAll": "AND",
    "or": "OR",
    "actionAny": "OR",
    "Set": "SET_ENUM",
    "List": "TUPLE",
    "Tup": "TUPLE",
    "Rec": "RECORD",
    "tuples": "SET_TIMES",
}
BINDERS = {
    "exists": "EXISTS3",
    "forall": "FORALL3",
    "filter": "SET_FILTER",
    "map": "SET_MAP",
    "mapBy": "FUN_CTOR",
}

STEPPING = frozenset(("assign", "next", "orKeep", "mustChange", "then"))
"""They make an action."""
TEMPORAL = frozenset(("always", "eventually", "leadsTo", "weakFair", "strongFair"))
CLOSING = TEMPORAL | {"enabled"}
"""They may hold an action, but are none."""
