"""Read a spec, whatever its format.

JSON, be it Apalache's IR or Quint's, becomes the text of a TLA+ module with type annotations.
Everything after this reads only TLA+.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from riata.core.decoding import read_text
from riata.core.diagnostics import Source
from riata.frontend.syntax import read_source

__all__ = ["Texts", "Translation", "from_json", "read_spec", "spellings_in"]


@dataclass(frozen=True)
class Texts:
    """A spec in memory. Its imports are found among `aux`, in `folders` and in the library."""

    root: Source
    aux: tuple[Source, ...] = ()
    folders: tuple[Path, ...] = ()
    built_in: frozenset[str] = frozenset()
    """Modules that come from the library even if a folder has a file of that name."""
    rewired: frozenset[str] = frozenset()
    """Modules whose copies have all the operators of the library, with their built-in meaning."""


@dataclass(frozen=True, eq=False)
class Translation(Source):
    """A module that was read from JSON."""

    spellings: Mapping[str, str] = field(default_factory=dict)
    """For each name that the JSON declares, how it is written here."""
    tool: str = ""
    """Whose format it was: `Apalache` or `Quint`."""


def is_quint(source: Source) -> bool:
    return isinstance(source, Translation) and source.tool == "Quint"


def spellings_in(sources: Iterable[Source]) -> dict[str, str]:
    """The TLA+ name for each name that a spec in JSON declares."""
    translations = [source for source in sources if isinstance(source, Translation)]
    return {name: own for each in translations for name, own in each.spellings.items()}


def read_spec(path: Path) -> Source:
    if path.suffix != ".json":
        return read_source(path)
    from riata.frontend.inputs.documents import MAX_CHARACTERS

    return from_json(read_text(path, MAX_CHARACTERS, strict=True), str(path))


def from_json(text: str, origin: str) -> Translation:
    """The module that a JSON text describes. `origin` names that text in messages."""
    from riata.frontend.inputs.documents import translate

    return translate(text, origin)
