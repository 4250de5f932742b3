"""`riata pcal`."""

from __future__ import annotations

import click

from riata.api import arguments
from riata.api.answers import answer
from riata.cli import parameters
from riata.cli.outcome import cannot_write, deliver, unexpected
from riata.core.atomic import write_atomically
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall
from riata.frontend.pluscal.rewriting import translated


@click.command()
@parameters.spec_argument
@click.option("--force", is_flag=True, help="Replace a translation that was edited by hand.")
@parameters.json_option
def pcal(spec: str, force: bool, as_json: bool) -> int:
    """Write the TLA+ translation of a PlusCal algorithm into its file.

    Riata checks an algorithm without this step. It is for TLC and other tools.
    """
    path = arguments.spec(spec)
    content: bytes | None = None

    def translate() -> Result:
        nonlocal content
        content = DeepCall(lambda: translated(path, force=force)).result()
        return Result(Verdict.OK)

    try:
        result = answer(translate)
    except Exception as error:
        result = Result(Verdict.ERROR, error=unexpected(error))
    try:
        if content is not None:
            write_atomically(path, content)
    except OSError as error:
        return cannot_write(repr(str(path)), error)
    if as_json or result.verdict is not Verdict.OK:
        return deliver(lambda: result, as_json)[1]
    done = f"Wrote the translation into {path}." if content else f"{path} is up to date."
    return deliver(lambda: result, False, lambda *_: f"{done}\n")[1]
