"""`riata parse`."""

from __future__ import annotations

from pathlib import Path

import click

from riata.api import arguments, parsing
from riata.cli import parameters
from riata.cli.outcome import deliver
from riata.cli.translations import deliver_translation
from riata.core.diagnostics import Diagnostic


def _module_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from riata.apalache.flat import name_problem

        if problem := name_problem(path):
            raise click.BadParameter(problem)
    return parameters.writable(context, option, path)


@click.command()
@parameters.spec_argument
@parameters.lib_option
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=_module_file,
    help="Write the spec as one flat module: F.tla, or F.json for Apalache's IR.",
)
@parameters.json_option
def parse(spec: str, lib: tuple[str, ...], output: Path | None, as_json: bool) -> int:
    """Check a module's syntax, names, arities and levels."""
    if output is None:
        return deliver(lambda: parsing.parse(spec, lib=lib), as_json)[1]

    def flat_text() -> tuple[str, tuple[Diagnostic, ...]]:
        from riata.apalache.flat import lift, spare_sources, written
        from riata.frontend.elaborate.flat import flatten

        flat = flatten(arguments.spec(spec), lib=arguments.folders(lib))
        spare_sources(flat, output)
        module, warnings = lift(flat, may_nest=output.suffix == ".tla")
        return written(module, output), (*flat.warnings, *warnings)

    return deliver_translation(flat_text, output, as_json)
