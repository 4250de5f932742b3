"""Tell the two JSON formats of a spec apart, and translate either."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from riata.core.diagnostics import RiataError, Source, Span
from riata.core.json_loading import BadJson, JsonLoader, NotJson
from riata.frontend.flat import ir_json
from riata.frontend.flat.naming import identifier
from riata.frontend.flat.terms import Module
from riata.frontend.flat.text import Writer
from riata.frontend.inputs import Translation
from riata.frontend.syntax.source import syntax_error

MAX_CHARACTERS = 200_000_000
"""JSON takes a hundred times the room of the TLA+ that it stands for."""
MAX_NESTING = 5000


def translate(text: str, origin: str) -> Translation:
    match document := _parse(text, origin):
        case {"name": "ApalacheIR"} | {"modules": [{"kind": "TlaModule"}]}:
            return _translation(lambda: ir_json.read(document), origin, "Apalache")
        case dict() if "modules" in document:
            from riata.frontend import quint

            return _translation(lambda: quint.translate(document), origin, "Quint")
        case {"states": _}:
            raise _bad(f"{origin} is a trace, not a spec", help="try  riata explain")
    help = "`riata parse --output F.json` writes the first, and `quint compile` the second"
    raise _bad(f"{origin} is neither Apalache's IR nor Quint's", help=help)


def _translation(read: Callable[[], Module], origin: str, tool: str) -> Translation:
    try:
        module = read()
        writer = Writer(module)
        text = writer.text()
        text.encode()
    except ir_json.Malformed as error:
        raise _bad(f"{origin} is not valid {tool} IR: {error}") from None
    except UnicodeEncodeError:
        raise _bad(f"a string in {origin} holds half of a surrogate pair") from None
    # Lines are those of the translation, so the path must not be that of a real file.
    path = Path(origin) / f"{identifier(module.name)}.tla"
    return Translation(str(path), text, spellings=writer.spellings, tool=tool)


def _parse(text: str, origin: str) -> object:
    if len(text) > MAX_CHARACTERS:
        raise _bad(f"{origin} has more than {MAX_CHARACTERS:,} characters")
    try:
        return JsonLoader(MAX_NESTING).load(text)
    except NotJson as error:
        # A document is often one line of megabytes, which no message should quote.
        if len(text) >= 100_000:
            raise _bad(f"{origin} is not valid JSON: {error}") from None
        span = Span(Source(origin, text), error.at, error.at + 1)
        raise _bad(f"{origin} is not valid JSON: {error.reason}", span) from None
    except BadJson as error:
        raise _bad(f"cannot read {origin}: {error}") from None


def _bad(message: str, span: Span | None = None, help: str | None = None) -> RiataError:
    return syntax_error("bad-json", message, span, help)
