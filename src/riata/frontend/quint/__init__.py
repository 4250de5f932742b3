"""Read the JSON that `quint compile` prints, as a flat TLA+ module.

Quint has already resolved the names, inferred the types and flattened the imports, so this only
changes the notation. The operators that TLA+ lacks are in the library's `QuintBuiltins`.
"""

from __future__ import annotations

from typing import Any

from riata.frontend.flat.terms import Module
from riata.frontend.quint.declarations import module
from riata.frontend.quint.nodes import read

__all__ = ["translate"]


def translate(document: dict[str, Any]) -> Module:
    """Raises `Malformed` if the document is not Quint's IR. Run it on a deep stack."""
    return module(*read(document))
