"""`riata typecheck`."""

from __future__ import annotations

import json
import sys

import click

from riata.api import typechecking
from riata.cli import parameters
from riata.cli.outcome import deliver
from riata.core.results import Result, Verdict
from riata.views.document import document
from riata.views.result import render
from riata.views.screen import Screen
from riata.views.types import type_lines


@click.command()
@parameters.spec_argument
@parameters.config_option
@parameters.lib_option
@parameters.json_option
def typecheck(spec: str, config: str | None, lib: tuple[str, ...], as_json: bool) -> int:
    """Infer and print the types of constants, variables and operators."""
    sections = {}

    def work() -> Result:
        found = typechecking.typecheck(spec, config=config, lib=lib)
        if found.result.verdict is Verdict.OK:
            sections["constants"] = found.constants
            sections["variables"] = found.variables
            sections["operators"] = found.operators
        return found.result

    def present(result: Result, as_json: bool) -> str:
        if as_json:
            return json.dumps(document(result) | sections) + "\n"
        screen = Screen.of(sys.stdout)
        return "\n".join([*type_lines(sections, screen), render(result, screen)])

    return deliver(work, as_json, present)[1]
