"""The options of the translator: in a line `PlusCal options (...)`, or on its command line."""

from __future__ import annotations

import re
from typing import NamedTuple

from riata.core.diagnostics import Source, Span
from riata.frontend.syntax.source import syntax_error

_LINE = re.compile(r"(?<!\S)PlusCal\s+options\s*\(([^)]*)\)")
_WORD = re.compile(r"[^\s,]+")
_FAIRNESS = ("wf", "sf", "wfNext", "nof")
_SWITCHES = ("termination", "noDoneDisjunct", "label")
_OF_FILES = ("nocfg", "noold")
_WITH_VALUE = {"labelRoot": r"[A-Za-z]\w*", "version": r"\d+(\.\d+)?", "lineWidth": r"\d+"}


class Options(NamedTuple):
    is_given: bool = False
    fairness: str = ""
    termination: bool = False
    leaves_config: bool = False
    deadlocks_at_end: bool = False
    adds_labels: bool = False
    label_root: str = "Lbl_"
    version: float = float("inf")


def _words(source: Source, start: int, end: int) -> list[Span]:
    return [Span(source, *word.span()) for word in _WORD.finditer(source.text, start, end)]


def read_options(source: Source, command: str = "") -> Options:
    """Those of the file, which may stand anywhere in it, and those of a command line."""
    line = _LINE.search(source.text)
    stated = _words(source, *line.span(1)) if line else []
    words = iter([*_words(Source("<options>", command), 0, len(command)), *stated])
    switches: set[str] = set()
    values: dict[str, str] = {}
    fairness = ""
    for word in words:
        name = word.text.removeprefix("-")
        if name in _FAIRNESS:
            if fairness not in ("", name):
                message = f"the options `{fairness}` and `{name}` exclude each other"
                raise syntax_error("pluscal", message, word, "keep one of them")
            fairness = name
        elif name in (*_SWITCHES, *_OF_FILES):
            switches.add(name)
        elif name in _WITH_VALUE:
            value = next(words, None)
            if value is None or not re.fullmatch(_WITH_VALUE[name], value.text):
                kind = "a name" if name == "labelRoot" else "a number"
                raise syntax_error("pluscal", f"{kind} must follow `{name}`", value or word)
            values[name] = value.text
        else:
            known = ", ".join((*_FAIRNESS, *_SWITCHES, *_WITH_VALUE))
            message = f"`{word.text}` is not an option of PlusCal that Riata supports"
            raise syntax_error("pluscal-option", message, word, f"the options are {known}")
    return Options(
        is_given=line is not None,
        fairness=fairness or ("wf" if "termination" in switches else ""),
        termination="termination" in switches,
        leaves_config="nocfg" in switches,
        deadlocks_at_end="noDoneDisjunct" in switches,
        adds_labels="label" in switches,
        label_root=values.get("labelRoot", "Lbl_"),
        version=float(values.get("version", "inf")),
    )
