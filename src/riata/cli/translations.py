"""What `parse --output` and `transpile` share: a spec goes in, and a text comes out."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

from riata.api.answers import answer
from riata.cli.outcome import cannot_write, deliver, exit_code, unexpected, warn
from riata.cli.streams import write_aside, write_output
from riata.core.atomic import write_atomically
from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall
from riata.views.result import render
from riata.views.screen import Screen


def deliver_translation(
    translate: Callable[[], tuple[str, tuple[Diagnostic, ...]]], output: Path | None, as_json: bool
) -> int:
    """`translate` gives the text and its warnings. Return the exit code."""
    texts: list[str] = []

    def work() -> Result:
        try:
            text, warnings = DeepCall(translate).result()
        except RiataError:
            raise
        except Exception as error:
            return Result(Verdict.ERROR, error=unexpected(error))
        texts.append(text)
        return Result(Verdict.OK, warnings=warnings)

    result = answer(work)
    try:
        if texts and output:
            write_atomically(output, texts[0])
        elif texts:
            write_output(texts[0])
    except OSError as error:
        return cannot_write(repr(str(output)) if output else "the output", error)
    if as_json or (output and not texts):
        return deliver(lambda: result, as_json)[1]
    if not texts:  # Standard output is for the text alone.
        write_aside(render(result, Screen.of(sys.stderr)))
        return exit_code(result)
    for warning in result.warnings:
        warn(warning)
    return 0
