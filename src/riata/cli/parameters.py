"""Turn the text of options into values, so that every slip is a usage error before any work."""

from __future__ import annotations

import math
import re
from pathlib import Path

import click

from riata.api.arguments import MAX_WORKERS
from riata.core.atomic import try_writing
from riata.engines.common.options import ENGINES

_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) ?([KMGT])(?:i?B)?", re.ASCII | re.IGNORECASE)
_NAMES = re.compile(r"[\w!,\s]*")
_ASSIGNMENT = re.compile(r"\s*([\w!]+(?:\([^=]*\))?)\s*=(.*\S.*)", re.DOTALL)


def engine(_context: click.Context, _option: click.Parameter, given: str) -> str:
    choices = ", ".join(ENGINES)
    if given not in ENGINES:
        raise click.BadParameter(f"{given!r} is not one of {choices}")
    return given


def name(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    if given is not None and not given.strip():
        raise click.BadParameter("a name is missing")
    return given and given.strip()


def names(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> list[str | None] | None:
    """An empty name is refused: an unset shell variable must not switch every check off."""
    return [name(context, option, part) for group in given for part in group.split(",")] or None


def formulas(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> list[str | None] | None:
    """Commas part a list of names, but not an expression."""
    lists = (text.split(",") if _NAMES.fullmatch(text) else [text] for text in given)
    return [name(context, option, part) for parts in lists for part in parts] or None


def assignments(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    found: dict[str, str] = {}
    for text in given:
        if not (parts := _ASSIGNMENT.fullmatch(text)):
            raise click.BadParameter(f"{text!r} is not of the form NAME=EXPR, as N=3 is")
        if parts[1] in found:
            raise click.BadParameter(f"{parts[1]} is given twice")
        found[parts[1]] = parts[2]
    return found or None


def workers(context: click.Context, option: click.Parameter, given: str | None) -> int | None:
    if given is None or given.lower() == "auto":
        return None
    return click.IntRange(1, MAX_WORKERS).convert(
        click.INT(given, option, context) or 0, option, context
    )


def memory(_context: click.Context, _option: click.Parameter, given: str | None) -> int | None:
    if given is None:
        return None
    found = _SIZE.fullmatch(given)
    size = int(float(found[1]) * 1024 ** ("KMGT".index(found[2].upper()) + 1)) if found else 0
    if not size:
        raise click.BadParameter(f"{given!r} is not a size such as 500M or 4G")
    return size


def seconds(_context: click.Context, _option: click.Parameter, given: float | None) -> float | None:
    if given is not None and not 0 < given < math.inf:
        raise click.BadParameter(f"{given:g} is not a positive number of seconds")
    return given


def input_file(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    """Whether the file exists is for the front end to say, with where it looked."""
    if given == "":
        raise click.BadParameter("the path is empty")
    return given


def writable(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    try:
        if path is not None:
            try_writing(path)
    except OSError as error:
        raise click.BadParameter(f"cannot write {str(path)!r}: {error.strerror}") from None
    return path


def output_file(context: click.Context, option: click.Parameter, given: Path | None) -> Path | None:
    if given is None:
        return None
    if given.suffix in (".tla", ".cfg", ".launch"):
        raise click.BadParameter(f"{str(given)!r} is the name of a spec's file, not of an output")
    return writable(context, option, given)


def _diagram_file(
    context: click.Context, option: click.Parameter, given: Path | None
) -> Path | None:
    if given is None:
        return None
    from riata.cli.commands.diagram import diagram_file

    return diagram_file(context, option, given)


spec_argument = click.argument("spec", metavar="SPEC.tla", callback=input_file)
config_option = click.option(
    "--config",
    metavar="FILE",
    callback=input_file,
    help="The model's cfg file.  [default: SPEC.cfg]",
)
init_option = click.option("--init", metavar="NAME", callback=name, help="The initial predicate.")
next_option = click.option("--next", metavar="NAME", callback=name, help="The next-state action.")
const_option = click.option(
    "--const",
    "constants",
    metavar="NAME=EXPR",
    multiple=True,
    callback=assignments,
    help="Give a constant this value, in place of the cfg's. May be repeated.",
)
timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    callback=seconds,
    help="Stop after this long.",
)
lib_option = click.option(
    "--lib",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="Look for modules in this folder too. May be repeated.",
)
allow_write_option = click.option(
    "--allow-write",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Let the spec write files in this folder too. May be repeated.",
)
report_option = click.option(
    "--report",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=output_file,
    help="Write an interactive HTML page that explains each trace.",
)
diagram_option = click.option(
    "--diagram",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=_diagram_file,
    help="Draw the counterexample's messages in this .svg, .pdf or .mmd file.",
)
full_option = click.option(
    "--full", is_flag=True, help="Print every state of a counterexample, in place of its story."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
