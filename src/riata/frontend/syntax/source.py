"""Reading an input file, and the pieces of lexical syntax that modules and cfg files share."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

from riata.core.decoding import UNDECODABLE, read_text, require_decoded, undecodable
from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage

MAX_FILE_CHARACTERS = 4_000_000
MAX_DIGITS = 4000
"""Python itself refuses to read a decimal number of more than 4,300 digits."""

_STRING_START = r'"(?:[^"\\\n]|\\.)*+'
STRING = f'{_STRING_START}"?'
_COMMENT_EDGE = re.compile(r"\(\*|\*\)")
_ESCAPES = {'"': '"', "\\": "\\", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}


def syntax_error(
    code: str, message: str, span: Span | None, help: str | None = None, stage: Stage = Stage.SYNTAX
) -> RiataError:
    return RiataError(Diagnostic(code, message, span, help=help, stage=stage))


def read_source(path: Path, stage: Stage = Stage.SYNTAX, *, builtin: bool = False) -> Source:
    # Old specs have Latin-1 in their comments, where it does no harm.
    return Source(str(path), read_text(path, MAX_FILE_CHARACTERS, stage), builtin)


def end_of_comment(source: Source, start: int, stage: Stage = Stage.SYNTAX) -> int:
    """The end of the block comment that opens at `start`."""
    depth = 0
    for edge in _COMMENT_EDGE.finditer(source.text, start):
        depth += 1 if edge[0] == "(*" else -1
        if depth == 0:
            return edge.end()
    raise syntax_error(
        "unclosed-comment",
        "this comment is never closed",
        Span(source, start, start + 2),
        "end it with  *)  and mind that comments nest: every (* inside needs its own *)",
        stage,
    )


def check_closed(string: Span, stage: Stage = Stage.SYNTAX) -> None:
    """Refuse a match of `STRING` that lacks its closing quote."""
    if not re.fullmatch(f'{_STRING_START}"', string.text):
        help = 'close it with  "  on the same line'
        raise syntax_error("unclosed-string", "this string is never closed", string, help, stage)


def string_value(span: Span, stage: Stage = Stage.SYNTAX) -> str:
    """The value of a string literal, given with its quotes."""

    def unescape(escape: re.Match[str]) -> str:
        if escape[1] not in _ESCAPES:
            at = span.start + 1 + escape.start()
            raise syntax_error(
                "unknown-escape",
                f"`{escape[0]}` is not an escape sequence",
                Span(span.source, at, at + 2),
                r"write \\ for a backslash; the others are \" \t \n \f \r",
                stage,
            )
        return _ESCAPES[escape[1]]

    require_decoded(span.source, span.start, span.end, stage)
    return re.sub(r"\\(.)", unescape, span.text[1:-1])


def integer_value(digits: str, span: Span, base: int = 10, stage: Stage = Stage.SYNTAX) -> int:
    if len(digits) > MAX_DIGITS:
        message = f"this number has more than {MAX_DIGITS:,} digits"
        raise syntax_error("too-large", message, span, stage=stage)
    return int(digits, base)


def stray_character(source: Source, at: int, stage: Stage = Stage.SYNTAX) -> RiataError:
    """The error for a character that starts no token. It is named, since it may be invisible."""
    span = Span(source, at, at + 1)
    if span.text == UNDECODABLE:
        return undecodable(span, stage)
    name = unicodedata.name(span.text, "a control character").lower()
    help = 'strings are written with straight quotes: "text"' if "quotation" in name else None
    message = f"unexpected character U+{ord(span.text):04X} ({name})"
    return syntax_error("stray-character", message, span, help, stage)
