"""`riata coverage`: what a simulation covered, from its statistics file."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from riata.cli import parameters
from riata.cli.outcome import USAGE, cannot_write, refuse, unexpected, warn, write_report
from riata.cli.streams import write_aside, write_output
from riata.core.diagnostics import RiataError
from riata.core.samples import Run
from riata.formats.statistics import Statistics
from riata.views.coverage.console import render_coverage
from riata.views.coverage.document import findings_document, statistics_document
from riata.views.coverage.summary import NamedRun, comparison
from riata.views.screen import Screen


@click.command()
@click.argument("file", metavar="FILE", callback=parameters.input_file)
@click.argument("other", metavar="[OTHER]", required=False, callback=parameters.input_file)
@click.option(
    "--run",
    "numbers",
    metavar="N",
    type=click.IntRange(1),
    multiple=True,
    help="Show the Nth run in FILE, and not its last. A second --run is for OTHER.",
)
@click.option("--follow", is_flag=True, help="Serve a page that updates while the files grow.")
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), help="Its port; by default a free one."
)
@click.option("--no-open", is_flag=True, help="Do not open that page in a browser.")
@click.option(
    "--report",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=parameters.output_file,
    help="Write the plots as an HTML page.",
)
@parameters.json_option
def coverage(
    file: str,
    other: str | None,
    numbers: tuple[int, ...],
    follow: bool,
    port: int | None,
    no_open: bool,
    report: Path | None,
    as_json: bool,
) -> int:
    """Plot what a simulation covered, and say what it missed.

    FILE holds the statistics of `riata simulate --stats` or of TLC; - is standard input. Give
    OTHER to compare two runs. Exits with 2 if there are no statistics that can be read.
    """
    paths = [file] if other is None else [file, other]
    if len(numbers) > len(paths):
        raise click.UsageError("give at most one --run for each file; a file may be named twice")
    if report and any(report.resolve() == Path(path).resolve() for path in paths):
        raise click.UsageError("--report would overwrite the statistics")
    if not follow and (port is not None or no_open):
        raise click.UsageError("--port and --no-open need --follow")
    if follow and (report or numbers):
        raise click.UsageError("--follow shows the latest run, and takes no --report or --run")
    if follow:
        return _follow(paths, port or 0, not no_open, as_json)
    try:
        files = [Statistics(path) for path in paths]
        for statistics in files:
            statistics.read()
            for warning in statistics.warnings:
                warn(warning)
        shown = _chosen(files, numbers)
        text = _json(files, shown) if as_json else render_coverage(shown, Screen.of(sys.stdout))
    except RiataError as error:
        return refuse(error.diagnostic)
    except click.ClickException:
        raise
    except Exception as error:
        return refuse(unexpected(error))
    code = 0
    try:
        write_output(text)
    except OSError as error:
        code = cannot_write("the coverage", error)
    return (report and write_report(report, _title(files), [], coverage=shown)) or code


def _names(files: Sequence[Statistics]) -> list[str]:
    """Without their folders, unless only those tell them apart."""
    names = [Path(file.name).name for file in files]
    return names if len(set(names)) == len({f.name for f in files}) else [f.name for f in files]


def _title(files: Sequence[Statistics]) -> str:
    return " and ".join(dict.fromkeys(_names(files)))


def _chosen(files: Sequence[Statistics], numbers: Sequence[int] = ()) -> list[NamedRun]:
    shown = []
    for at, (name, file) in enumerate(zip(_names(files), files, strict=True)):
        runs = file.runs or [Run()]
        number = numbers[at] if at < len(numbers) else len(runs)
        if number > len(runs):
            raise click.UsageError(f"--run {number}: the last run in {file.name} is {len(runs)}")
        name += f", run {number} of {len(runs)}" if len(runs) > 1 else ""
        shown.append(NamedRun(name, runs[number - 1]))
    return shown


def _json(files: Sequence[Statistics], shown: Sequence[NamedRun]) -> str:
    found, *other = (statistics_document(f, s.run) for f, s in zip(files, shown, strict=True))
    if other:
        found |= {"other": other[0], "differences": findings_document(comparison(shown))}
    return json.dumps(found) + "\n"


def _follow(paths: Sequence[str], port: int, browse: bool, as_json: bool) -> int:
    from riata.cli.live import open_browser
    from riata.views.coverage.panel import panel_data
    from riata.views.coverage.server import serving

    for path in paths:
        if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            raise click.UsageError(f"--follow needs a regular file, and {path!r} is not one")
        if not os.path.exists(path):
            write_aside(f"Waiting for {path!r} to appear.\n")
    files = [Statistics(path) for path in paths]

    def data() -> dict[str, Any]:
        problems = []
        for file in files:
            try:
                if os.path.isfile(file.name):
                    file.refresh()
                problems += [f"{w.span or file.name}: {w.message}" for w in file.warnings]
            except RiataError as error:
                problems.append(error.diagnostic.message)
        return panel_data(_chosen(files), problems)

    try:
        with serving(_title(files), data, port) as server:
            if as_json:
                write_output(json.dumps({"url": server.url}) + "\n")
            else:
                write_output(f"Coverage is live at {server.url} (Ctrl-C to stop)\n")
            if browse:
                open_browser(server)
            while True:
                time.sleep(3600)
    except OSError as error:
        write_aside(f"Error: cannot serve the page on port {port}: {error.strerror}\n")
        return USAGE
    except KeyboardInterrupt:
        return 0
