"""Put a new translation into a file, and leave every other byte as it is."""

from __future__ import annotations

import re
from pathlib import Path

from riata.core.decoding import encoding_of, opened
from riata.core.diagnostics import Span
from riata.frontend.pluscal import checksums
from riata.frontend.pluscal.comparison import agrees
from riata.frontend.pluscal.places import CHECKSUMS, Places, find_places
from riata.frontend.pluscal.reading import is_edited, old_translation
from riata.frontend.pluscal.translation import Translation
from riata.frontend.syntax import read_source
from riata.frontend.syntax.source import syntax_error

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKER = re.compile(r"(.*?BEGIN +TRANSLATION)(?: - the hash of .*)?(.*)")


def translated(path: Path, *, force: bool = False, command: str | None = None) -> bytes | None:
    """The new content of the file, or `None` if it would be the same.

    `force` discards edits. `command` has options in place of those of the last command line.
    """
    source = read_source(path)
    places = find_places(source)
    if places is None:
        help = "an algorithm stands in a comment of the module:  (* --algorithm Name ... *)"
        raise syntax_error("no-algorithm", f"{path} has no PlusCal algorithm", None, help)
    new, old = Translation(places, command), old_translation(places)
    assert new.units  # This finds the faults in its expressions.
    if old and not force and is_edited(places, old) and not agrees(old, new.units):
        raise syntax_error(
            "translation-edited",
            "the translation was edited by hand, and a new one would lose those edits",
            places.marker,
            "to replace it all the same, add --force",
        )
    text = new.stamped_text
    sums = f'(chksum(pcal) = "{new.checksum}" /\\ chksum(tla) = "{checksums.of_text(text)}")'
    if places.marker and places.translation:
        first, count = places.marker.line - 1, 1 + places.translation.text.count("\n")
        text = f"{_marker(places.marker, sums)}\n{text}"
    else:
        first, count = _line_of_comments_end(places), 0
        text = f"\\* BEGIN TRANSLATION {sums}\n{text}\\* END TRANSLATION\n"
    with opened(path) as file:
        content = file.read()
    result = _with_lines(content, first, count, text)
    return None if result == content else result


def _marker(line: Span, sums: str) -> str:
    stated = CHECKSUMS.search(line.text)
    if stated and not any(stated.groups()):  # The user has switched them off.
        return line.text
    return _MARKER.sub(
        lambda part: f"{part[1]} {sums}{part[2]}", CHECKSUMS.sub("", line.text)
    ).rstrip()


def _line_of_comments_end(places: Places) -> int:
    source, end = places.algorithm.source, places.algorithm.end
    rest = source.text[end:].partition("\n")[0]
    if rest.strip() and not rest.lstrip().startswith("\\*"):
        message = "the translation belongs after the algorithm's comment, and this is in its way"
        span = Span(source, end, end + len(rest))
        raise syntax_error("pluscal", message, span, "move it to a line of its own")
    return Span(source, end, end).line


def _with_lines(content: bytes, first: int, count: int, text: str) -> bytes:
    codec = encoding_of(content)
    errors = "surrogateescape" if codec == "utf-8" else "surrogatepass"
    lines = _LINE.findall(content.decode(codec, errors))
    before = lines[first - 1]
    lines[first : first + count] = [text.replace("\n", before[len(before.rstrip("\r\n")) :])]
    return "".join(lines).encode(codec, errors)
