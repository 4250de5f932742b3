"""Run the models of a folder or of a sweep, and hand over their results as they come."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from riata.api.batches import Batch, Checked
from riata.cli.outcome import cannot_write, exit_code, fail
from riata.cli.streams import write_aside, write_output
from riata.core.atomic import write_atomically
from riata.core.diagnostics import RiataError
from riata.core.results import Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.views.batches import Table, junit, tally
from riata.views.document import document
from riata.views.progress import ProgressView
from riata.views.screen import Screen


def run_batch(
    plan: Callable[..., Batch], title: str, as_json: bool, report: Path | None, **options: Any
) -> int:
    """The exit code is that of the first model to fail, or else 3 if one has no verdict."""
    screen, view = Screen.of(sys.stdout), ProgressView(write_aside, Screen.of(sys.stderr))
    options = {name: given for name, given in options.items() if given is not None}
    try:
        batch = plan(on_progress=view.update, on_print=view.print, **options)
    except RiataError as error:
        return fail(error.diagnostic, as_json)
    table = Table(batch.labels, screen)
    write = write_aside if as_json else write_output
    write(table.heading() + "\n")
    done: list[Checked] = []
    with view:
        for label, checked in zip(batch.labels, batch, strict=False):
            view.clear()
            write(table.row(label, checked.result) + "\n")
            done.append(checked)
    results = [checked.result for checked in done]
    write(f"\n{tally(results, len(batch.labels), screen)}\n")
    failed = (r for r in results if r.verdict not in (Verdict.OK, Verdict.UNKNOWN))
    worst = next(failed, next((r for r in results if r.verdict is Verdict.UNKNOWN), results[0]))
    if len(done) < len(batch.labels) and worst.verdict is Verdict.OK:
        worst = replace(worst, verdict=Verdict.UNKNOWN, stopped=Stop.INTERRUPTED)
    if as_json:
        write_output(DeepCall(lambda: _document(worst, done)).result())
    return (_write_junit(report, title, done) if report else 0) or exit_code(worst)


def _document(worst: Result, done: list[Checked]) -> str:
    models = [
        {"spec": each.spec and str(each.spec), "config": each.config and str(each.config)}
        | ({"sweep": each.constants} if each.constants else {})
        | document(each.result)
        for each in done
    ]
    return json.dumps({"result": worst.verdict.value, "models": models}) + "\n"


def _write_junit(path: Path, title: str, done: list[Checked]) -> int:
    cases = []
    for each in done:
        values = ", ".join(f"{name} = {text}" for name, text in each.constants.items())
        cases.append((str(each.spec or title), values or str(each.config), each.result))
    try:
        write_atomically(path, DeepCall(lambda: junit(title, cases)).result())
    except OSError as error:
        return cannot_write(repr(str(path)), error)
    return 0
