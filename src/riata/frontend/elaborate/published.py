"""Recognise the definitions that Apalache publishes for TLC in its `Apalache.tla`.

Users keep a copy of that module beside a spec so that TLC can read it. Some of its definitions only
stand in for what a solver does: `Gen` is empty, `Guess` is one fixed element, and the folds are
recursive. Those can take their built-in meaning, unless the user has changed them.
"""

from __future__ import annotations

import re
from zlib import crc32

from riata.frontend.syntax import tree

_CHECKSUMS = {
    "Gen": 0x1CD57780,
    "Guess": 0x41F40189,
    "ApaFoldSet": 0x0C86FC1D,
    "ApaFoldSeqLeft": 0xCAA09172,
    "Repeat": 0x1ACBC25F,
}
"""They are the same in every release up to Apalache 0.62."""
_COMMENT = re.compile(r"\\\*.*|\(\*[\s\S]*?\*\)")
_TOKEN = re.compile(r"\\?\w+|\S")
_FIXED = {"IF", "THEN", "ELSE", "LET", "IN", "CHOOSE", "TRUE", "FALSE", "Head", "Tail"}


def is_published(definition: tree.Definition) -> bool:
    return _checksum(definition) == _CHECKSUMS.get(definition.name.name)


def _checksum(definition: tree.Definition) -> int:
    """Comments, layout and the names of bound variables do not count."""
    names = [each.name for each in (definition.name, *definition.params)]
    tokens = _TOKEN.findall(_COMMENT.sub(" ", definition.body.span.text))
    names += [token for token in tokens if token.isidentifier() and token not in _FIXED]
    numbers = {name: f"#{number}" for number, name in enumerate(dict.fromkeys(names))}
    return crc32(" ".join(numbers.get(token, token) for token in tokens).encode())
