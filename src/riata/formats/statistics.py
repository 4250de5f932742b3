"""Read a statistics file, Riata's or TLC's, once or again and again as it grows.

Such a file is only ever appended to, by runs that may be killed at any point. So a last line may
be half written, the next run's first line may be joined to it, and neither is an error.
"""

from __future__ import annotations

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from riata.core.decoding import SAVE_AS, UNDECODABLE, LineReader, binary_problem, name_of, opened
from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage
from riata.core.json_loading import JsonLoader, NotJson
from riata.core.samples import ERROR, Riata, Run, Sample

MAX_LINE = 1_000_000
"""Characters."""
_MOST_SKIPPED = 20
"""A file that begins with this many other lines is some other kind of file."""
_MOST_WARNINGS = 3
_JSON = JsonLoader(max_depth=100)
_MOST_RESTARTS = 500
"""The places in a spoilt line at which a sample is looked for."""
_REQUIRED = ("duration", "generated")
_HELP = 'give a file written by `riata simulate --stats`, or by TLC from TLCGet("stats")'


class Statistics:
    """The runs in a file, oldest first. The path `-` is standard input."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.name = name_of(path)
        self._restart()

    def _restart(self) -> None:
        self.runs: list[Run] = []
        self.samples = 0
        self._faults: list[Diagnostic] = []
        self._skipped = 0
        self._worker: object = None
        self._line_number = 1
        self._offset = 0
        self._last_read: bytes | None = b""
        self._reader = LineReader(MAX_LINE)

    @property
    def warnings(self) -> list[Diagnostic]:
        if self._skipped <= _MOST_WARNINGS:
            return self._faults
        message = f"{self._skipped:,} lines of {self.name} were skipped in all"
        return [*self._faults, Diagnostic("bad-statistics", message)]

    def read(self) -> None:
        """Read a file that is complete. Raises `RiataError` if it has no sample."""
        self.refresh()
        if not self.runs:
            if self._reader.unfinished.strip():
                self._skip(self._reader.unfinished, "the line is not complete")
            raise self._nothing()

    def refresh(self) -> None:
        """Take in what is new. A file that was emptied or replaced is read from its start."""
        with opened(self._path) as file:
            seen = self._last_read
            if seen is None or (self._offset and self._before(file, self._offset) != seen):
                self._restart()
                file.seek(0)
            self._last_read = None  # After an error, the file is read again from its start.
            self._take_lines(file)
            if file.seekable():
                self._offset = file.tell()
                self._last_read = self._before(file, self._offset)

    @staticmethod
    def _before(file: io.BufferedReader, offset: int) -> bytes:
        start = file.seek(max(offset - 4096, 0))
        return file.read(offset - start)

    def _take_lines(self, file: io.BufferedReader) -> None:
        for line in self._reader.lines(file, final=False):
            if len(line) > MAX_LINE:
                where = f"line {self._line_number} of {self.name}"
                message = f"{where} has more than {MAX_LINE:,} characters"
                raise RiataError(Diagnostic("too-large", message, help=_HELP, stage=Stage.SYNTAX))
            self._take(line)
            self._line_number += 1
        if self._take(self._reader.unfinished):
            self._reader.drop_unfinished()

    def _take(self, line: str) -> bool:
        """False for a line that has not ended and is no JSON yet."""
        try:
            if text := line.strip():
                self._add(_record(text))
        except ValueError as error:
            if not line.endswith("\n") and isinstance(error, NotJson):
                return False
            self._skip(line, _why(error))
        if self._hopeless():
            raise self._nothing()
        return True

    def _hopeless(self) -> bool:
        return self._skipped >= _MOST_SKIPPED and not self.runs

    def _add(self, record: Any) -> None:
        sample = _sample(record)
        worker = record.get("worker")
        self.samples += 1
        before = self.runs[-1].samples[-1] if self.runs else None
        # Most of TLC's figures are one worker's, so only one worker's lines make a series. Another
        # worker's line may be a little late without being the start of a run.
        if before and worker != self._worker and _beside(before, sample):
            return
        if before is None or _restarted(before, sample):
            self.runs.append(Run())
            self._worker = worker
        else:
            sample = _without_wrapped(before, sample)
        self.runs[-1].add(sample)

    def _skip(self, line: str, why: str) -> None:
        self._skipped += 1
        if problem := binary_problem(line):
            why = f"the line {problem}; {SAVE_AS}"
        if self._skipped <= _MOST_WARNINGS:
            above = self._line_number - 1
            source = Source(self.name, "\n" * above + line.strip()[:200])
            span = Span(source, above, len(source.text))
            self._faults.append(Diagnostic("bad-statistics", f"skipped a line: {why}", span))

    def _nothing(self) -> RiataError:
        first = self._faults[0] if self._faults else None
        why = first.message.removeprefix("skipped a line: ") if first else "it is empty"
        message = f"{self.name} has no statistics: {why}"
        span = first.span if first else None
        return RiataError(Diagnostic("no-statistics", message, span, (), _HELP, Stage.SYNTAX))


def _why(error: ValueError) -> str:
    if isinstance(error, NotJson):
        return f"the line is not one JSON object (at column {error.column})"
    return str(error)


def _record(text: str) -> Any:
    if UNDECODABLE in text:
        raise ValueError(f"the line is not UTF-8 text; {SAVE_AS}")
    try:
        return _JSON.load(text)
    except NotJson:
        # A sample may follow the half line of a run that was killed, with its keys in any order.
        for opening in islice(re.finditer("{", text), _MOST_RESTARTS):
            with suppress(NotJson):
                record = _JSON.load(text[opening.start() :])
                if record.keys() >= set(_REQUIRED):
                    return record
        raise


def _sample(record: Any) -> Sample:
    if not isinstance(record, dict):
        raise ValueError("the line is not a JSON object")
    for name in _REQUIRED:
        if name not in record:
            raise ValueError(f"the line has no `{name}`")
    duration = _number(record, "duration")
    if duration is None:
        raise ValueError("`duration` is not a number of seconds")
    is_search = "traces" not in record
    return Sample(
        duration=duration,
        traces=_count(record, "traces"),
        generated=_count(record, "generated"),
        distinct=_count(record, "distinct"),
        distinctvalues=_counts(record, "distinctvalues"),
        retries=_count(record, "retries"),
        actions=_counts(record, "actions"),
        levelmean=_number(record, "levelmean"),
        levelvariance=_number(record, "levelvariance"),
        riata=_additions(record.get("riata")),
        queue=_count(record, "queue") if is_search else None,
        diameter=_count(record, "diameter") if is_search else None,
    )


def _additions(record: Any) -> Riata | None:
    if record is None:
        return None
    if not isinstance(record, dict):
        raise ValueError("`riata` is not an object")
    seed = record.get("seed")
    record = {"error": ERROR, "valueerror": ERROR} | record  # A spec cannot write fractions.
    return Riata(
        error=_number(record, "error") or 0,
        valueerror=_number(record, "valueerror") or 0,
        seed=seed if isinstance(seed, int) else None,
        workers=_count(record, "workers"),
    )


def _number(record: dict[str, Any], name: str) -> float | None:
    """TLC writes -1 for what it does not measure, and for a count beyond 32 bits."""
    value = record.get(name)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"`{name}` is not a number")
    if not abs(value) < 1e30:
        raise ValueError(f"`{name}` is out of range")
    # Dividing by a time next to zero would overflow a rate.
    return None if value < 0 else round(value, 6)


def _count(record: dict[str, Any], name: str) -> int | None:
    value = _number(record, name)
    return None if value is None else round(value)


def _counts(record: dict[str, Any], name: str) -> dict[str, int | None]:
    counts = record.get(name)
    if counts in (None, -1, []):
        return {}
    if not isinstance(counts, dict):
        raise ValueError(f"`{name}` is not an object of counts")
    return {key: _count(counts, key) for key in counts}


def _source(sample: Sample) -> object:
    return sample.riata and (sample.riata.seed,), sample.queue is None


def _beside(before: Sample, sample: Sample) -> bool:
    return _source(before) == _source(sample) and sample.duration >= before.duration - 1


def _restarted(before: Sample, sample: Sample) -> bool:
    totals = (
        (before.duration, sample.duration),
        (before.generated, sample.generated),
        (before.traces, sample.traces),
    )
    return _source(before) != _source(sample) or any(
        old is not None and new is not None and new < old for old, new in totals
    )


def _without_wrapped(before: Sample, sample: Sample) -> Sample:
    """TLC's action counts wrap at 32 bits. One that has fallen is unknown from then on."""
    if sample.riata:
        return sample

    def known(name: str, new: int | None) -> int | None:
        old = before.actions.get(name, 0)
        return None if old is None or new is None or new < old else new

    return replace(sample, actions={name: known(name, n) for name, n in sample.actions.items()})
