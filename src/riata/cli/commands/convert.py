"""`riata convert`: any checker's traces as ITF."""

from __future__ import annotations

import json

import click

from riata.cli import parameters
from riata.cli.outcome import cannot_write, refuse, warn
from riata.cli.streams import write_output
from riata.core.diagnostics import RiataError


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
        return refuse(error.diagnostic)
    for finding in findings:
        for warning in finding.warnings:
            warn(warning)
    try:
        for trace in traces:
            write_output(json.dumps(encode_trace(trace)) + "\n")
    except OSError as error:
        return cannot_write("the traces", error)
    return 0
