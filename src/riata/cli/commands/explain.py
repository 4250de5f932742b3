"""`riata explain`: why the properties in a checker's output fail or hold."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from riata.api import explaining
from riata.cli import parameters
from riata.cli.outcome import cannot_write, refuse, unexpected, write_report
from riata.cli.streams import write_output
from riata.core.diagnostics import RiataError
from riata.core.explanations import Explanation
from riata.core.stack import DeepCall
from riata.views.screen import Screen


@click.command()
@click.argument("file", metavar="[FILE]", required=False, callback=parameters.input_file)
@click.option(
    "--spec",
    metavar="SPEC.tla",
    callback=parameters.input_file,
    help="The spec that a TLC, Apalache or Quint trace is a behaviour of.",
)
@parameters.config_option
@parameters.lib_option
@parameters.init_option
@parameters.next_option
@click.option(
    "--inv",
    "invariants",
    metavar="A,B",
    multiple=True,
    callback=parameters.names,
    help="Explain these invariants, in place of the cfg's invariants and properties.",
)
@click.option(
    "--temporal",
    "properties",
    metavar="P,Q",
    multiple=True,
    callback=parameters.names,
    help="Explain these properties, in place of the cfg's invariants and properties.",
)
@parameters.report_option
@parameters.full_option
@parameters.json_option
def explain(
    file: str | None,
    spec: str | None,
    config: str | None,
    lib: tuple[str, ...],
    report: Path | None,
    full: bool,
    as_json: bool,
    **choices: Any,
) -> int:
    """Show why the properties in a trace file fail or hold.

    FILE holds the output of TLC, Apalache, Quint, NuSMV or nuXmv; a pipe or - is standard input.
    Exits with 0 whatever the verdicts, and with 2 if there is no trace that can be read.
    """
    if spec is None and (config or lib or any(choices.values())):
        raise click.UsageError("--init, --next, --inv, --temporal, --config and --lib need --spec")
    if file is None and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("give a FILE, or pipe a checker's output in")
    if file and report and report.resolve() == Path(file).resolve():
        raise click.UsageError("--report would overwrite FILE")
    try:
        with nullcontext() if spec else _no_collection():
            found = explaining.explain(file or "-", spec=spec, config=config, lib=lib, **choices)
            shown = DeepCall(lambda: _present(found, as_json, full)).result()
    except RiataError as error:
        return refuse(error.diagnostic)
    except Exception as error:
        return refuse(unexpected(error))
    code = 0
    try:
        write_output(shown)
    except OSError as error:
        code = cannot_write("the explanation", error)
    title = Path(spec or file or "-").name
    return (report and write_report(report, "Trace" if title == "-" else title, found)) or code


def _present(found: Sequence[Explanation], as_json: bool, full: bool) -> str:
    if not as_json:
        from riata.views.explanation import render_explanations

        return render_explanations(found, Screen.of(sys.stdout), full)
    import json

    from riata.views.document import explanation_document

    return json.dumps([explanation_document(explanation) for explanation in found]) + "\n"


@contextmanager
def _no_collection() -> Iterator[None]:
    """A trace lasts until the process ends, so looking for cycles in it only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
