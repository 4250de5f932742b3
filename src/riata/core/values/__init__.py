"""TLA+ values, with one total order and one printer.

Each value has exactly one representation, so Python's `==` and `hash` are TLA+'s equality:

| TLA+ | Python |
|---|---|
| integer, string | `int`, `str` |
| `TRUE`, `FALSE` | the two `Boolean`s, because Python's `True` equals 1 |
| model value | `ModelValue` |
| function on `1..n` (tuple, sequence, the empty function) | `tuple` |
| any other function, records included | `Function` |
| set of at most `MAX_SET_SIZE` elements | `frozenset` |
| any larger set | `SymbolicSet` |
"""

from riata.core.values.clashes import (
    Clash,
    clash,
    clash_among,
    clash_within,
    model_type,
    outside_kind,
)
from riata.core.values.kinds import (
    FALSE,
    MAX_SET_SIZE,
    TRUE,
    Boolean,
    Function,
    ModelValue,
    Shape,
    SymbolicSet,
    Undefined,
    Value,
    boolean,
    fraction,
    function,
    is_fraction,
    kind_of,
)
from riata.core.values.order import entries, ordered, sort_key
from riata.core.values.printer import brief, show

__all__ = [
    "FALSE",
    "MAX_SET_SIZE",
    "TRUE",
    "Boolean",
    "Clash",
    "Function",
    "ModelValue",
    "Shape",
    "SymbolicSet",
    "Undefined",
    "Value",
    "boolean",
    "brief",
    "clash",
    "clash_among",
    "clash_within",
    "entries",
    "fraction",
    "function",
    "is_fraction",
    "kind_of",
    "model_type",
    "ordered",
    "outside_kind",
    "show",
    "sort_key",
]
