"""Check several models: one for each value of a constant, or each model in a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any

from riata.api import arguments
from riata.api.checking import check
from riata.api.evaluating import evaluate
from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.results import Result, Stop, Verdict
from riata.core.stack import DeepCall
from riata.core.values import Undefined, brief, show
from riata.semantics.library import sets

MAX_SWEEP = 10_000


@dataclass(frozen=True)
class Checked:
    """One model of several, and its result."""

    spec: Path | None
    """`None` if the cfg fits no module."""
    config: Path | None
    result: Result
    constants: Mapping[str, str] = field(default_factory=dict)
    """The values that a sweep chose, as TLA+ text."""


@dataclass(frozen=True)
class Batch:
    """Iterating over this checks one model after another, until Ctrl-C."""

    labels: Sequence[Mapping[str, str]]
    """What tells each model from the others."""
    check: Callable[[Mapping[str, str]], Checked]

    def __iter__(self) -> Iterator[Checked]:
        for label in self.labels:
            yield (checked := self.check(label))
            if checked.result.stopped is Stop.INTERRUPTED:
                return


def sweep(spec: str | os.PathLike[str], over: Mapping[str, str], **options: Any) -> Batch:
    """Check a model once for each value of a constant, or each combination of several.

    Args:
        spec: The root module's file.
        over: For each constant, a TLA+ set of its values, as in `{"N": "1..4"}`.
        options: Those of `check`. Limits apply to each run, and Ctrl-C ends the sweep.

    Raises:
        RiataError: If a set is faulty, empty or too large.
        ValueError: If an argument is not as described here.
    """
    swept, fixed = arguments.constants(over), arguments.constants(options.pop("constants", None))
    arguments.require(bool(swept), "over", "a mapping with at least one constant", over)
    path, config = arguments.model_files(spec, options.pop("config", None))
    scope = {"spec": path, "config": config, "lib": options.get("lib", ())}
    ranges = [_values(name, text, fixed, scope) for name, text in swept.items()]
    if prod(map(len, ranges)) > MAX_SWEEP:
        raise _refusal("too-large", f"a sweep takes at most {MAX_SWEEP:,} combinations")

    def checked(chosen: Mapping[str, str]) -> Checked:
        result = check(path, config=config, constants={**fixed, **chosen}, **options)
        return Checked(path, config, result, chosen)

    return Batch([dict(zip(swept, values, strict=True)) for values in product(*ranges)], checked)


def _values(name: str, text: str, fixed: dict[str, str], scope: dict[str, Any]) -> list[str]:
    """The set is read as the constant's own value, so it may bring in model values."""
    values = evaluate(name, constants=fixed | {name: text}, **scope)
    try:
        listed = list(islice(sets.elements(values), MAX_SWEEP + 1))
    except Undefined:
        listed = []
    if not listed:
        message = f"the values for `{name}` must be a finite set that is not empty"
        raise _refusal("bad-sweep", f"{message}, not {brief(values)}", "write 1..3, or {2, 4, 8}")
    return [show(value) for value in listed]


def check_folder(folder: str | os.PathLike[str], **options: Any) -> Batch:
    """Check each model in a folder and below it: each cfg file, and each Toolbox model.

    Args:
        folder: Its hidden folders are skipped.
        options: Those of `check`. Limits apply to each model, and Ctrl-C ends them all.

    Raises:
        RiataError: If there is no model, or a folder cannot be read.
        ValueError: If an argument is not as described here.
    """
    root = arguments.path("folder", folder)
    arguments.require(root.is_dir(), "folder", "a folder", folder)
    if not (configs := list(_configs(root))):
        raise _refusal("no-models", f"there is no .cfg or .launch file in {root}")
    lib = arguments.folders(options.get("lib", ()))
    pairs = ((config, spec) for config in configs for spec in _specs_of(config, lib))
    models = {_name(*pair): pair for pair in pairs}
    labels = [{"model": name} for name in models]
    return Batch(labels, lambda label: _checked(*models[label["model"]], options))


def _configs(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise _refusal("unreadable-file", f"cannot read {error.filename}: {error.strerror}")

    for folder, inner, files in os.walk(root, onerror=refuse):
        # The folders in a `.toolbox` hold the Toolbox's copies of each spec, as they once were.
        is_toolbox = folder.endswith(".toolbox")
        skipped = ("node_modules", "site-packages")
        inner[:] = sorted(n for n in inner if not (is_toolbox or n[0] == "." or n in skipped))
        for file in sorted(files):
            if file.endswith(".launch" if is_toolbox else ".cfg") and _is_model(Path(folder, file)):
                yield Path(folder, file)


def _is_model(file: Path) -> bool:
    """Other programs have cfg files too, such as `setup.cfg`, but none beside a module."""
    if file.suffix == ".launch":
        return "_SnapShot_" not in file.name  # The record of an earlier run.
    from riata.frontend.syntax import read_config, read_source

    if any(file.parent.glob("*.tla")):
        return True
    try:
        return any(read_config(read_source(file)).sections.values())
    except RiataError:
        return False


def _name(config: Path, spec: Path | Diagnostic) -> str:
    """It gives the module too, unless the name of the cfg says which that is."""
    if isinstance(spec, Diagnostic) or config.stem.partition("___")[0] == spec.stem:
        return str(config)
    return f"{config} [{spec.name}]"


def _checked(config: Path, spec: Path | Diagnostic, options: dict[str, Any]) -> Checked:
    if isinstance(spec, Diagnostic):
        return Checked(None, config, Result(Verdict.ERROR, error=spec))
    return Checked(spec, config, check(spec, config=config, **options))


def _specs_of(config: Path, lib: tuple[Path, ...]) -> Sequence[Path | Diagnostic]:
    """The module of the same name, or else those that the cfg fits, or why there is none."""
    if config.suffix == ".launch":
        try:
            return [arguments.model_files(config, None)[0]]
        except RiataError as error:
            return [error.diagnostic]
    modules = sorted(config.parent.glob("*.tla"), key=lambda module: -len(module.stem))
    if (same := config.with_suffix(".tla")) in modules or len(modules) == 1:
        return [same] if same in modules else modules
    # Longer names come first: MCPaxosSmall.cfg is of MCPaxos.tla rather than of Paxos.tla.
    named = [module for module in modules if module.stem in config.stem]
    for module in named:
        if _fault(module, config, lib) is not Stage.CONFIGURATION:
            return [module]
    faults = {module: _fault(module, config, lib) for module in modules if module not in named}
    fitting = [module for module, fault in faults.items() if fault is None]
    # A module that cannot be read may be one that it fits, and must not drop out unseen.
    unread = [m for m, fault in faults.items() if fault is Stage.SYNTAX and config.stem in m.stem]
    without_own = [m for m in (*fitting, *unread) if not m.with_suffix(".cfg").exists()]
    if found := sorted(without_own or fitting) or named[:1]:  # The likeliest will say why not.
        return found
    message = f"cannot tell which spec {config} is of: it fits no module beside it"
    help = "begin its name with that of its module, as in SpecSmall.cfg for Spec.tla"
    return [_refusal("unknown-spec", message, help).diagnostic]


def _fault(module: Path, config: Path, lib: tuple[Path, ...]) -> Stage | None:
    from riata.frontend import elaborate

    try:
        DeepCall(lambda: elaborate.load(module, config=config, lib=lib)).result()
    except RiataError as error:
        return error.diagnostic.stage
    return None


def _refusal(code: str, message: str, help: str | None = None) -> RiataError:
    return RiataError(Diagnostic(code, message, help=help, stage=Stage.CONFIGURATION))
