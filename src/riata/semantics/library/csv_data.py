"""The operators of CSV.

As in TLC, a field is whatever lies between two delimiters. Quotation marks are part of it, since
`CSVWrite` puts them around strings, so Python's `csv`, which removes them, does not fit.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from riata.core.ir import Effect
from riata.core.values import TRUE, Value, brief, entries, function, show
from riata.semantics.library.declare import primitive
from riata.semantics.library.files import locate, malformed, read_lines, write
from riata.semantics.library.host import Host
from riata.semantics.library.operands import any_function, sequence, string, truth
from riata.semantics.library.refusals import bad_argument
from riata.semantics.library.text import fill


def _append(host: Host, path: Value, lines: list[str]) -> Value:
    def put(file: Path) -> None:
        with file.open("a", encoding="utf-8") as stream:
            stream.writelines(f"{line}\n" for line in lines)

    write(host, path, put)
    return TRUE


def _rows(host: Host, path: Value) -> list[tuple[int, str]]:
    """A missing file has no rows: that is how a spec learns that it should write the header."""
    return read_lines(host, path) if os.path.exists(locate(host, path)) else []


def _separator(delimiter: Value) -> re.Pattern[str]:
    """One character stands for itself. Anything longer is a regular expression, as in TLC."""
    text = string(delimiter)
    try:
        pattern = re.compile(re.escape(text) if len(text) == 1 else text)
    except (re.error, OverflowError):
        pattern = None
    if pattern is None or pattern.fullmatch(""):
        raise bad_argument("CSVRead needs a character or a regular expression to split at", text)
    return pattern


@primitive("CSVWrite", Effect.WRITES)
def _write(host: Host, template: Value, values: Value, path: Value) -> Value:
    return _append(host, path, [fill(template, [show(value) for value in sequence(values)])])


@primitive("CSVWriteRecord", Effect.WRITES)
def _write_record(host: Host, record: Value, delimiter: Value, header: Value, path: Value) -> Value:
    fields = entries(any_function(record))
    names = string(delimiter).join([string(name) for name, _ in fields])
    row = string(delimiter).join([show(value) for _, value in fields])
    return _append(host, path, [names, row] if truth(header) else [row])


@primitive("CSVRead", Effect.VARIES)
def _read(host: Host, columns: Value, delimiter: Value, path: Value) -> Value:
    names = [string(name) for name in sequence(columns)]
    if len(set(names)) < len(names):
        raise bad_argument("CSVRead needs a different name for each column", columns)
    separator = _separator(delimiter)
    records = []
    for number, line in _rows(host, path):
        # `Pattern.split` would add what the groups of the expression match.
        fields = separator.split(line)[:: separator.groups + 1]
        if len(fields) < len(names) or any(fields[len(names) :]):
            raise malformed(
                path,
                number,
                f"expected {len(names)} fields between {brief(delimiter)}, but found "
                f"{len(fields)} in {brief(line)}",
                "name every column; quotation marks do not hide a delimiter or a line break",
            )
        records.append(function(dict(zip(names, fields, strict=False))))
    return tuple(records)


@primitive("CSVRecords", Effect.VARIES)
def _count(host: Host, path: Value) -> Value:
    return len(_rows(host, path))
