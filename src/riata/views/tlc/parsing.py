"""What SANY and the PlusCal translator print, in which the editors find the errors to mark."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from riata.core.diagnostics import Diagnostic, Stage
from riata.views.tlc.messages import Location, worded

_LEXICAL = {"syntax", "no-module", "unclosed-comment", "unclosed-string", "stray-character"}


def is_parse_error(error: Diagnostic) -> bool:
    return error.code in _LEXICAL and error.span is not None


def sany_text(
    files: Sequence[str], error: Diagnostic | None, warnings: Sequence[Diagnostic] = ()
) -> str:
    """`files` begins with the root module. An error belongs to the last file that was named."""
    faulty = error.span.file if error and error.span else None
    files = [*dict.fromkeys([*files, *[faulty or ""] * bool(faulty and os.path.isfile(faulty))])]
    root = Path(files[0]).stem
    lines = [f"Parsing file {os.path.abspath(file)}" for file in files]
    if error and is_parse_error(error):
        assert error.span
        place = Location.of(error.span)
        first, *rest = worded(error, placed=False).split("\n")
        where = f"at line {place.line}, column {place.column} of module {place.module}"
        failed = f"In module {root}\n\nCould not parse module {place.module} from file "
        failed += Path(error.span.file).name
        lines += ["***Parse Error***", ". ".join([f"{first} {where}", *rest]), ""]
        lines += [f"Fatal errors while parsing TLA+ spec in file {root}", "", failed]
        return "\n".join([*lines, "*** Errors: 1", "", failed, ""])
    # SANY comes to a module after those that it needs.
    stems = [Path(file).stem for file in reversed(files)]
    for stem in stems:
        lines.append(f"Semantic processing of module {stem}")
        if own := [each for each in warnings if _module(each, stems) == stem]:
            lines += ["Semantic errors:", "", *_block("Warnings", own, stem)]
        if error and _module(error, stems) == stem:
            lines += ["Semantic errors:", "", *_block("Errors", [error], stem)]
            break
    return "\n".join(lines)


def is_of_sany(diagnostic: Diagnostic) -> bool:
    return diagnostic.stage is Stage.SYNTAX


def _module(diagnostic: Diagnostic, stems: Sequence[str]) -> str:
    stem = Path(diagnostic.span.file).stem if diagnostic.span else None
    return stem if stem and stem in stems else stems[-1]


def _block(title: str, found: Sequence[Diagnostic], module: str) -> list[str]:
    lines = [f"*** {title}: {len(found)}", ""]
    for each in found:
        span = each.span if each.span and each.span.file.endswith(".tla") else None
        place = Location.of(span) if span else f"In module {module}"
        lines += [str(place), "", worded(each, placed=not span), ""]
    return lines


def translator_text(error: Diagnostic) -> str:
    """The message must be one line, and end with its place."""
    if error.code == "no-algorithm":  # The VS Code extension knows that this is no error.
        return "\nUnrecoverable error:\n -- Beginning of algorithm string --algorithm not found.\n"
    text = ". ".join(worded(error, placed=False).split("\n"))
    span = error.span
    where = f" at line {span.line}, column {span.column}" if span else ""
    return f"\nUnrecoverable error:\n -- {text}{where}.\n"
