"""Turn the bytes of an input into text. Every reader does it here.

Text is UTF-8, or UTF-16 if it has a byte-order mark. It comes without that mark, and with `\\n` for
every line end. Bytes of any other encoding become `UNDECODABLE`. A reader may pass over that in a
comment or in prose, and must refuse it wherever it would become part of a name or a value.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import webencodings

from riata.core.diagnostics import Diagnostic, RiataError, Source, Span, Stage

UNDECODABLE = "\N{REPLACEMENT CHARACTER}"
SAVE_AS = "save the file as UTF-8"
_CHUNK = 1 << 16
_MARK = "\ufeff"
"""Files that were joined have a byte-order mark for each part."""


def _decoder(strict: bool = False) -> io.IncrementalNewlineDecoder:
    codec = webencodings.IncrementalDecoder("utf-8", "strict" if strict else "replace")
    return io.IncrementalNewlineDecoder(codec, translate=True)


def decode(data: bytes, *, strict: bool = False) -> str:
    """If `strict`, raises `UnicodeDecodeError` in place of giving `UNDECODABLE`."""
    return _decoder(strict).decode(data, final=True)


def encoding_of(data: bytes) -> str:
    """The codec with which to write a changed file back."""
    return str(webencodings.decode(data[:3], "utf-8")[1].name)


def name_of(path: str | Path) -> str:
    return "<stdin>" if path == "-" else str(path)


@contextmanager
def opened(path: str | Path, stage: Stage = Stage.SYNTAX) -> Iterator[io.BufferedReader]:
    """The file, or standard input for the string `-`. Raises `RiataError` if it cannot be read."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            yield file
    except OSError as error:
        message = f"cannot read {name_of(path)}: {error.strerror}"
        raise RiataError(Diagnostic("unreadable-file", message, stage=stage)) from None


def read_text(
    path: str | Path, limit: int, stage: Stage = Stage.SYNTAX, *, strict: bool = False
) -> str:
    """A whole input of at most `limit` characters. Raises `RiataError`."""
    name, decoder, parts, size = name_of(path), _decoder(strict), [], 0
    with opened(path, stage) as file:
        chunk = None
        while chunk != b"":
            chunk = file.read(_CHUNK)
            try:
                parts.append(decoder.decode(chunk, final=not chunk))
            except UnicodeDecodeError as error:
                raise _not_text(f"{name} is not {error.encoding.upper()} text", stage) from None
            if problem := binary_problem(parts[-1]):
                raise _not_text(f"{name} {problem}", stage)
            if (size := size + len(parts[-1])) > limit:
                message = f"{name} has more than {limit:,} characters"
                raise RiataError(Diagnostic("too-large", message, stage=stage))
    return "".join(parts)


def binary_problem(text: str) -> str | None:
    """The end of a sentence that says why this is no text at all, if it is none."""
    like = "binary files, UTF-32, and UTF-16 without a byte-order mark"
    return f"is not UTF-8 text: it has zero bytes, like {like}" if "\0" in text else None


def undecodable(span: Span, stage: Stage = Stage.SYNTAX) -> RiataError:
    return _not_text("this character is not valid UTF-8", stage, span)


def require_decoded(source: Source, start: int, end: int, stage: Stage = Stage.SYNTAX) -> None:
    """Refuse this stretch of a source if it has bytes of another encoding."""
    if (at := source.text.find(UNDECODABLE, start, end)) >= 0:
        raise undecodable(Span(source, at, at + 1), stage) from None


def _not_text(message: str, stage: Stage, span: Span | None = None) -> RiataError:
    return RiataError(Diagnostic("encoding", message, span, help=SAVE_AS, stage=stage))


class LineReader:
    """Reads lines as they arrive, from a pipe or from a file that grows."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._decoder = _decoder()
        self._rest = ""

    @property
    def unfinished(self) -> str:
        """What has been read since the last line end."""
        return self._rest.removeprefix(_MARK)

    def drop_unfinished(self) -> None:
        self._rest = ""

    def lines(self, file: io.BufferedReader, *, final: bool) -> Iterator[str]:
        """The lines up to the present end of the file, each with its `\\n`.

        A line of more than `limit` characters is given in pieces that are longer than that. If
        the file is `final`, what follows the last line end is a line too.
        """
        return chain.from_iterable(self.batches(file, final=final))

    def batches(self, file: io.BufferedReader, *, final: bool) -> Iterator[list[str]]:
        """The same lines, with those that arrived together in one list."""
        chunk = None
        while chunk != b"":
            chunk = file.read1(_CHUNK)
            last = final and not chunk
            *ended, rest = self._decoder.decode(chunk, final=last).split("\n")
            if ended:
                ended[0], self._rest = self._rest + ended[0], ""
                yield [line.removeprefix(_MARK) + "\n" for line in ended]
            self._rest += rest
            if len(self.unfinished) > self._limit or (last and self._rest):
                line, self._rest = self.unfinished, ""
                yield [line]
