"""Infer the types of a spec."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from riata.api import arguments
from riata.api.answers import answer
from riata.core.results import Result, Verdict
from riata.core.stack import DeepCall


@dataclass(frozen=True)
class Types:
    """The type of each name as text, in the order of the spec. After an error there are none."""

    result: Result
    """`Verdict.OK` or `Verdict.ERROR`, with any warnings; after Ctrl-C, `Verdict.UNKNOWN`."""
    constants: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    operators: Mapping[str, str] = field(default_factory=dict)


def typecheck(
    spec: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
) -> Types:
    """Infer the types of a spec's constants, variables and operators.

    Args:
        spec: The module's file.
        config: A cfg whose values give types to constants. By default the spec's, if it has one.
        lib: Further folders in which to look for modules.

    Raises:
        ValueError: If an argument is not as described here.
    """
    spec_path, folders = arguments.spec(spec), arguments.folders(lib)
    config_path = None if config is None else arguments.path("config", config)
    tables: list[dict[str, str]] = []

    def work() -> Result:
        warned, found = DeepCall(lambda: _infer(spec_path, config_path, folders)).result()
        tables.extend(found)
        return warned

    result = answer(work)
    return Types(result, *tables)


def _infer(
    spec: Path, config: Path | None, lib: tuple[Path, ...]
) -> tuple[Result, list[dict[str, str]]]:
    from riata.frontend.elaborate.flat import flatten
    from riata.frontend.types import infer

    if config is None and os.path.isfile(spec) and os.path.exists(spec.with_suffix(".cfg")):
        config = spec.with_suffix(".cfg")
    flat = flatten(spec, config=config, lib=lib)
    typing = infer(flat)
    tables = [
        {each.name: typing.of(each).exactly() for each in flat.constants},
        {each.name: typing.of(each).exactly() for each in flat.variables},
        {name: typing.of(each).exactly() for name, each in flat.named.items() if "!" not in name},
    ]
    return Result(Verdict.OK, warnings=(*flat.warnings, *typing.warnings)), tables
