"""`riata transpile`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from riata.api import arguments
from riata.cli import parameters
from riata.cli.translations import deliver_translation
from riata.core.diagnostics import Diagnostic, Stage


@click.command()
@parameters.spec_argument
@parameters.config_option
@parameters.lib_option
@parameters.init_option
@parameters.next_option
@click.option(
    "--cinit", metavar="NAME", callback=parameters.name, help="What holds of the constants."
)
@click.option(
    "--inv",
    metavar="A,B",
    multiple=True,
    callback=parameters.names,
    help="These invariants, in place of the cfg's invariants and properties.",
)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    help="Where to write the VMT.  [default: standard output]",
    callback=parameters.output_file,
)
@parameters.json_option
def transpile(
    spec: str,
    config: str | None,
    lib: tuple[str, ...],
    init: str | None,
    next: str | None,
    cinit: str | None,
    inv: list[str] | None,
    output: Path | None,
    as_json: bool,
) -> int:
    """Translate a spec in reTLA to VMT.

    Exits with 75 at the first construct outside that fragment.
    """
    if as_json and output is None:
        raise click.UsageError("--json needs --output")

    def vmt_text() -> tuple[str, tuple[Diagnostic, ...]]:
        from riata.apalache import vmt
        from riata.frontend import elaborate
        from riata.frontend.syntax import read_config, read_source

        path = arguments.spec(spec)
        file = Path(config) if config else path.with_suffix(".cfg")
        chosen = (
            read_config(read_source(file, Stage.CONFIGURATION))
            if config or os.path.exists(file)
            else None
        )
        warnings = vmt.free_sets(chosen) if chosen else ()
        model = elaborate.load(
            path,
            config=chosen,
            lib=arguments.folders(lib),
            init=init,
            next=next,
            invariants=inv,
            symbolic=True,
            cinit=cinit,
        )
        return vmt.transpile(model), (*warnings, *model.warnings)

    return deliver_translation(vmt_text, output, as_json)
