"""Check a caller's arguments. A fault in one raises `ValueError`."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from riata.engines.common.options import ENGINES, Options

MAX_WORKERS = 1024
"""Each worker reserves a large stack, and a slip of the finger should not exhaust the machine."""


def require(holds: bool, argument: str, wanted: str, given: object) -> None:
    if not holds:
        raise ValueError(f"{argument} must be {wanted}, not {given!r}")


def validate(options: Options) -> None:
    require(options.engine in ENGINES, "engine", f"one of {', '.join(ENGINES)}", options.engine)
    for argument, wanted, least, most in (
        ("workers", f"an integer from 1 to {MAX_WORKERS}", 1, MAX_WORKERS),
        ("length", "an integer, at least 0", 0, math.inf),
        ("memory", "a positive number of bytes", 1, math.inf),
        ("max_errors", "an integer, at least 1", 1, math.inf),
        ("seed", "an integer", -math.inf, math.inf),
    ):
        given = getattr(options, argument)
        if given is not None or argument == "max_errors":
            require(type(given) is int and least <= given <= most, argument, wanted, given)
    for argument in ("timeout", "checkpoint_every"):
        if (seconds := getattr(options, argument)) is not None:
            is_number = isinstance(seconds, int | float) and not isinstance(seconds, bool)
            require(is_number and 0 < seconds < math.inf, argument, "a positive number", seconds)
    require(options.ray is None or is_name(options.ray), "ray", "an address", options.ray)
    # Anything truthy, such as the string "no", must not be taken for permission.
    require(isinstance(options.allow_exec, bool), "allow_exec", "a bool", options.allow_exec)
    for argument in ("on_progress", "on_print"):
        given = getattr(options, argument)
        require(given is None or callable(given), argument, "a function", given)


def path(argument: str, given: object) -> Path:
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    require(isinstance(text, str) and text != "" and "\0" not in text, argument, "a path", given)
    return Path(str(text))


def spec(given: object) -> Path:
    """As with TLC, the `.tla` may be left off."""
    file = path("spec", given)
    completed = f"{file}.tla"
    return Path(completed) if not os.path.isfile(file) and os.path.isfile(completed) else file


def model_files(given: object, config: object) -> tuple[Path, Path | None]:
    """The spec and the cfg. A Toolbox model stands for both, and may raise `RiataError`."""
    file = spec(given)
    if file.suffix == ".launch":
        from riata.frontend.inputs.launch import spec_of

        require(config is None, "config", "left out for a Toolbox model", config)
        return spec_of(file), file
    return file, None if config is None else path("config", config)


def constants(given: object) -> dict[str, str]:
    """Each value as TLA+ text."""
    wanted = "a mapping from names to TLA+ text or integers"
    require(given is None or isinstance(given, Mapping), "constants", wanted, given)
    pairs = given.items() if isinstance(given, Mapping) else ()
    for name, value in pairs:
        is_value = is_name(value) or isinstance(value, int)
        require(is_name(name) and is_value, "constants", wanted, {name: value})
    return {name: text if isinstance(text, str) else str(text).upper() for name, text in pairs}


def folders(given: Iterable[object], argument: str = "lib") -> tuple[Path, ...]:
    require(_is_collection(given), argument, "a list of folders", given)
    found = tuple(path(f"each item of {argument}", item) for item in given)
    for folder in found:
        require(os.path.isdir(folder), f"each item of {argument}", "a folder", str(folder))
    return found


def names(argument: str, given: Iterable[str] | None) -> tuple[str, ...] | None:
    if given is None:
        return None
    require(_is_collection(given), argument, "a list of names", given)
    found = tuple(given)
    require(all(map(is_name, found)), argument, "a list of names", found)
    return found


def _is_collection(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes)


def is_name(given: object) -> bool:
    return isinstance(given, str) and bool(given.strip())
