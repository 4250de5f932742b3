"""The built-in operators and modules.

An operator that can be written in TLA+ lives in `modules/`. There, a definition whose body is the
word `PRIMITIVE` stands for the entry of `OPERATORS` with the same name.
"""

from pathlib import Path

from riata.semantics.library import (  # noqa: F401 - importing a module declares its operators
    bits,
    chance,
    clocks,
    csv_data,
    integers,
    json_data,
    language,
    programs,
    refusals,
    registers,
    sequences,
    set_operators,
    sets,
    statistics,
    storage,
    svg,
    text,
)
from riata.semantics.library.declare import OPERATORS
from riata.semantics.library.host import Host

MODULES = Path(__file__).parent / "modules"

__all__ = ["MODULES", "OPERATORS", "Host", "integers", "language", "sequences", "sets"]
