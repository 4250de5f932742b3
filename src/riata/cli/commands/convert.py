"""`riata convert`: any checker's traces as ITF."""

from __future__ import annotations

import json
import sys

import click

from riata.cli import parameters
from riata.cli.outcome import USAGE, cannot_write
from riata.cli.streams import write_aside, write_output
from riata.core.diagnostics import Diagnostic, RiataError
from riata.views.diagnostic import diagnostic_lines
from riata.views.screen import Screen


@click.command()
@click.argument("file", metavar="FILE", callback=parameters.input_file)
def convert(file: str) -> int:
    """Print each trace in a file as one line of ITF.

    FILE holds the output of TLC, Apalache, Quint, NuSMV or nuXmv; - is standard input. Exits
    with 2 if it has no trace that can be read.
    """
    from riata.explaining.ltl import settled
    from riata.formats.itf import encode_trace
    from riata.formats.problems import no_trace
    from riata.formats.reading import load, read

    try:
        findings = read(load(file))
        traces = [trace for finding in findings if (trace := settled(finding))]
        if not traces:
            raise no_trace("the file has only verdicts", findings[0].formula)
    except RiataError as error:
        _report(error.diagnostic, warning=False)
        return USAGE
    for finding in findings:
        for warning in finding.warnings:
            _report(warning, warning=True)
    try:
        for trace in traces:
            write_output(json.dumps(encode_trace(trace)) + "\n")
    except OSError as error:
        return cannot_write("the traces", error)
    return 0


def _report(diagnostic: Diagnostic, *, warning: bool) -> None:
    lines = diagnostic_lines(diagnostic, Screen.of(sys.stderr), warning=warning)
    write_aside("".join(f"{line}\n" for line in lines))
