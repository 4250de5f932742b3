"""Read a person's lines, or a script's, and answer each."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from riata.cli.outcome import exit_code, unexpected
from riata.cli.streams import write_aside, write_output
from riata.core.decoding import LineReader
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Result, Verdict
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen


class EndOfSession(Exception):
    """The user has asked to end the session."""


def say(lines: Iterable[str]) -> None:
    write_output("".join(f"{line}\n" for line in lines))


def complain(diagnostic: Diagnostic) -> None:
    lines = diagnostic_lines(diagnostic, Screen.of(sys.stderr))
    write_aside("".join(f"{line}\n" for line in lines))


def read_line(prompt: str) -> str:
    """Raises `EOFError` at the end of the input."""
    if sys.stdin.isatty():
        return input(prompt)
    if (line := next(_script(sys.stdin.buffer), None)) is None:
        raise EOFError
    return line.removesuffix("\n")


@lru_cache(maxsize=1)
def _script(piped: io.BufferedReader) -> Iterator[str]:
    return LineReader(sys.maxsize).lines(piped, final=True)


def converse(prompt: Callable[[], str], answer: Callable[[str], None]) -> int:
    """An error or Ctrl-C ends only the line at hand. A script gets its first error's exit code."""
    code = 0
    if at_terminal := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 - importing it gives `input` editing and a history.
    while True:
        try:
            if (line := read_line(prompt())).strip():
                answer(line)
        except (EOFError, EndOfSession) as end:
            if at_terminal and isinstance(end, EOFError):
                say([""])
            return 0 if at_terminal else code
        except KeyboardInterrupt:
            if not at_terminal:
                raise
            say([""])
        except OSError:
            raise
        except Exception as error:
            diagnostic = error.diagnostic if isinstance(error, RiataError) else unexpected(error)
            code = code or exit_code(Result(Verdict.ERROR, error=diagnostic))
            complain(diagnostic)
