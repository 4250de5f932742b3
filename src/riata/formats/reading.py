"""Read any checker's output, whichever format it is in.

The content decides the format, never the file's name, so that a pipe works as well as a file.
"""

from __future__ import annotations

import re

from riata.core.decoding import name_of, read_text, require_decoded
from riata.core.diagnostics import RiataError, Source
from riata.core.finding import Finding
from riata.formats import documents, nusmv, problems

_MARGIN = re.compile(r"\n(>(?: ?>)*+|\d{4}-\d\d-\d\dT[\d:.]++Z)(?=\s|$)")
"""The quote marks of a mail, or the time stamp of a CI log."""
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")
_STRING_OR_HARD_SPACE = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|\xa0')
_FORMATS = "Riata reads TLC's output and JSON dumps, ITF, and the output of NuSMV and nuXmv"


def load(path: str) -> Source:
    """The text of a trace file, or of standard input for `-`. Raises `RiataError`."""
    return Source(name_of(path), read_text(path, problems.MAX_CHARACTERS))


def read(source: Source) -> tuple[Finding, ...]:
    """All that the text reports, in order. Raises `RiataError` if that is nothing."""
    if len(source.text) > problems.MAX_CHARACTERS:
        message = f"{source.path} has more than {problems.MAX_CHARACTERS:,} characters"
        raise problems.too_large(message, None)
    if not source.text.strip():
        raise problems.no_trace(f"{source.path} is empty", None)
    try:
        return _findings(source, _unpasted(source.text))
    except RiataError as error:
        if span := error.diagnostic.span:  # Another encoding may be what spoilt the line.
            line = problems.line_at(source, span.start)
            require_decoded(source, line.start, line.end)
        raise


def _findings(source: Source, text: str) -> tuple[Finding, ...]:
    if documents.OPENING.match(text):
        return tuple(documents.read(source, text))
    if nusmv.SIGN.search(text):
        return tuple(nusmv.read(source, text))
    from riata.formats import tlc  # Its patterns take a while to compile.

    for reader in (tlc, documents):
        if reader.SIGN.search(text):
            return tuple(reader.read(source, text))
    start = problems.line_at(source, len(text) - len(text.lstrip()))
    raise problems.no_trace(f"nothing in {source.path} looks like one", start, _FORMATS)


def _unpasted(text: str) -> str:
    """Blank out what mail, logs, terminals and web pages add. Every offset stays the same."""
    text = _COLOUR.sub(lambda code: " " * len(code[0]), text)
    if "\xa0" in text:
        text = _STRING_OR_HARD_SPACE.sub(lambda found: found[1] or " ", text)
    return _MARGIN.sub(lambda margin: "\n" + " " * len(margin[1]), "\n" + text)[1:]
