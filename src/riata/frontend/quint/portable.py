"""Let other tools read a translation, by putting the module that only Riata has inside it."""

from __future__ import annotations

import re

from riata.frontend.quint.builtins import LIBRARY
from riata.semantics.library import MODULES

_EXTENDS = re.compile(r"^EXTENDS (.*)$", re.MULTILINE)
_NO_VALUE = "CHOOSE nothing \\in {} : TRUE"


def portable(text: str) -> str:
    """`text` is what `module_text` wrote."""
    line = _EXTENDS.search(text)
    if line is None or LIBRARY not in (extended := line[1].split(", ")):
        return text
    extended.remove(LIBRARY)
    inner = (MODULES / f"{LIBRARY}.tla").read_text(encoding="utf-8").replace("PRIMITIVE", _NO_VALUE)
    head = f"EXTENDS {', '.join(extended)}\n\n" if extended else ""
    return f"{text[: line.start()]}{head}{inner}\nINSTANCE {LIBRARY}{text[line.end() :]}"
