"""`riata actions`."""

from __future__ import annotations

import json
import sys

import click

from riata.api.answers import answer
from riata.api.models import loader
from riata.cli import parameters
from riata.cli.outcome import deliver
from riata.core.ir import Analysis, Model
from riata.core.ir.action_tree import ActionTree
from riata.core.ir.footprints import footprints, outermost
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall
from riata.views.actions import Listed, action_lines
from riata.views.document import document
from riata.views.result import render
from riata.views.screen import Screen


def _listed(model: Model) -> list[Listed]:
    found = footprints(ActionTree(model.next, Analysis())) if model.next else {}
    return [
        Listed(
            action.name,
            [param.name for param in action.params],
            action.span.file,
            action.span.line,
            outermost(footprint.reads),
            outermost(footprint.writes),
        )
        for action, footprint in found.items()
    ]


@click.command()
@parameters.spec_argument
@parameters.config_option
@parameters.lib_option
@parameters.json_option
def actions(spec: str, config: str | None, lib: tuple[str, ...], as_json: bool) -> int:
    """List the actions that name steps, with what each reads and writes."""
    listed: list[Listed] = []

    def work() -> Result:
        model = loader(spec, config=config, lib=lib)()
        listed.extend(DeepCall(lambda: _listed(model)).result())
        return Result(Verdict.OK, warnings=model.warnings)

    def present(result: Result, as_json: bool) -> str:
        if as_json:
            return json.dumps(document(result) | {"actions": [a._asdict() for a in listed]}) + "\n"
        screen = Screen.of(sys.stdout)
        return "\n".join([*action_lines(listed, screen), render(result, screen)])

    return deliver(lambda: answer(work), as_json, present)[1]
