"""Apalache's settings, and the JSON in which a file or a request gives them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from riata.core.diagnostics import Source
from riata.core.json_loading import BadJson, JsonLoader, TooDeep
from riata.frontend.inputs import Texts, from_json
from riata.frontend.syntax.layout import HEADER
from riata.frontend.syntax.source import MAX_FILE_CHARACTERS, syntax_error
from riata.frontend.syntax.spelling import did_you_mean


class SettingsError(Exception):
    """A flag or a configuration is faulty. The message is for the user."""


@dataclass(frozen=True)
class Inline:
    """A spec or a trace that is given as text, not as a file."""

    content: str
    aux: tuple[str, ...] = ()
    format: str = "tla"

    def texts(self) -> Texts:
        """Raises `RiataError` if it is no spec. Run it on a deep stack."""
        if self.format == "tla":
            root = _module(self.content)
        else:
            root = from_json(self.content.removeprefix("\ufeff"), "source")
        return Texts(root, tuple(map(_module, self.aux)))


def _module(text: str) -> Source:
    if len(text) > MAX_FILE_CHARACTERS:
        message = f"a module has more than {MAX_FILE_CHARACTERS:,} characters"
        raise syntax_error("too-large", message, None)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    header = HEADER.search(text)
    # JSON can hold half of a surrogate pair, which the parser could not be given.
    text = text.encode(errors="replace").decode()
    return Source(f"{header[1] if header else 'source'}.tla", text)


@dataclass(frozen=True)
class Settings:
    """Each is named as its flag is. `None` leaves it to the cfg, or to the default."""

    source: Path | Inline | None = None
    output: Path | None = None
    config_file: Path | None = None
    out_dir: Path = Path("_apalache-out")
    run_dir: Path | None = None
    allow_write: tuple[Path, ...] = ()
    debug: bool = False
    smtprof: bool = False
    profiling: bool = False
    write_intermediate: bool = False
    features: tuple[str, ...] = ()
    infer_poly: bool = True
    config: Path | None = None
    cinit: str | None = None
    init: str | None = None
    next: str | None = None
    inv: tuple[str, ...] | None = None
    temporal: tuple[str, ...] | None = None
    view: str | None = None
    length: int = 10
    max_error: int = 1
    no_deadlock: bool | None = None
    timeout_smt: int = 0
    discard_disabled: bool = True
    algo: str = "incremental"
    smt_solver: str = "z3"
    smt_encoding: str = "oopsla19"
    tuning: Mapping[str, str] = field(default_factory=dict)
    trace: Path | Inline | None = None
    expressions: tuple[str, ...] = ()
    port: int = 8822
    server_type: Literal["checker", "explorer"] = "checker"


Reader = Callable[[Any], Any]
"""From a JSON value to a setting. It raises `ValueError` with what was expected."""


def _typed(kind: type, expected: str) -> Reader:
    def read(value: object) -> object:
        if type(value) is not kind:
            raise ValueError(expected)
        return value

    return read


text = _typed(str, "a string")
truth = _typed(bool, "true or false")


def path(value: object) -> Path:
    if not text(value) or "\0" in text(value):
        raise ValueError("a path")
    return Path(os.path.expanduser(text(value)))


def strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("an array of strings")
    return tuple(value)


def number(least: int, most: int = 2**31 - 1) -> Reader:
    def read(value: object) -> int:
        if type(value) is not int or not least <= value <= most:
            raise ValueError(f"an integer from {least} to {most}")
        return value

    return read


def _one_of(*choices: str) -> Reader:
    def read(value: object) -> str:
        if isinstance(value, dict) and value.keys() == {"type"}:  # As before Apalache 0.59.
            value = value["type"]
        for choice in choices:
            if (
                isinstance(value, str)
                and _OLD_VALUES.get(value.lower(), value).lower() == choice.lower()
            ):
                return choice
        raise ValueError(f"one of {', '.join(choices)}")

    return read


def _features(value: object) -> tuple[str, ...]:
    return tuple(map(_one_of("rows", "no-rows"), strings(value)))


def _tuning(value: object) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
        raise ValueError("an object whose values are strings")
    return value


def _source(value: object) -> Path | Inline:
    if not isinstance(value, dict):
        return path(value)
    if value.keys() <= {"kind", "type", "path", "file", "content", "aux", "format"}:
        kind = value.get("kind", value.get("type", "string" if "content" in value else "file"))
        if _one_of("string", "file")(kind) == "file":
            return path(value.get("path", value.get("file")))
        if isinstance(content := value.get("content"), str):
            format = _one_of("tla", "json", "qnt", "itf")(value.get("format", "tla"))
            return Inline(content, strings(value.get("aux", [])), format)
    raise ValueError('a path, or an object with "content" and perhaps "aux" and "format"')


SECTIONS: dict[str, dict[str, Reader]] = {
    "": {
        "source": _source,
        **dict.fromkeys(("output", "config-file", "out-dir", "run-dir"), path),
        **dict.fromkeys(("debug", "smtprof", "profiling", "write-intermediate"), truth),
        "features": _features,
    },
    "checker": {
        "config": path,
        **dict.fromkeys(("cinit", "init", "next", "view"), text),
        **dict.fromkeys(("inv", "temporal"), strings),
        **dict.fromkeys(("no-deadlock", "discard-disabled"), truth),
        "length": number(0),
        "max-error": number(1),
        "timeout-smt": number(0),
        "algo": _one_of("incremental", "offline", "remote"),
        "smt-solver": _one_of("z3", "cvc5"),
        "smt-encoding": _one_of("oopsla19", "arrays", "funArrays"),
        "tuning": _tuning,
    },
    "typechecker": {"infer-poly": truth},
    "tracee": {"trace": _source, "expressions": strings},
    "server": {"port": number(0, 65535), "server-type": _one_of("checker", "explorer")},
}
_OLD_SECTIONS = ("common", "input", "output")
"""Before Apalache 0.59, these held what is now at the top."""
_OLD_KEYS = {
    "temporal-props": "temporal",
    "no-deadlocks": "no-deadlock",
    "timeout-smt-sec": "timeout-smt",
    "inferpoly": "infer-poly",
}
_OLD_VALUES = {
    "fun-arrays": "funArrays",
    "oopsla-19": "oopsla19",
    "checker-server": "checker",
    "explorer-server": "explorer",
    "filesource": "file",
    "stringsource": "string",
}
_WRITING = """
    dot_proof_file trace trace_file_name sat.drat.file sat.inprocess.out solver.axioms2files
    solver.cancel_backup_file solver.proof.log solver.smtlib2_log opt.dump_benchmarks
    opt.solution_prefix smt.arith.dump_lemmas
"""
"""Z3's options that write files. None is passed on, but a client expects them to be refused."""


def from_request(configuration: str) -> Settings:
    """The settings of a remote client, which may name no file."""
    given = read_configuration(configuration, "the configuration")
    for key, value in given.items():
        if isinstance(value, Path):
            raise SettingsError(f"{key}: a request cannot name a file; give the content instead")
    settings = build(given)
    for option in _WRITING.split():
        if f"z3.{option}" in settings.tuning:
            raise SettingsError(f"tuning: z3.{option} writes files, so a request cannot set it")
    return settings


def build(*layers: Mapping[str, Any]) -> Settings:
    """Later layers win. Their tuning options are merged."""
    merged = {key.replace("-", "_"): value for layer in layers for key, value in layer.items()}
    merged["tuning"] = {k: v for layer in layers for k, v in layer.get("tuning", {}).items()}
    return Settings(**merged)


def read_configuration(configuration: str, origin: str) -> dict[str, Any]:
    """What a JSON configuration sets, by the name of its flag."""
    try:
        document = JsonLoader(max_depth=100, unique_keys=True).load(configuration)
    except TooDeep:
        raise SettingsError(f"{origin} is nested too deeply") from None
    except BadJson as error:
        raise SettingsError(f"{origin} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise SettingsError(f"{origin} must be a JSON object")
    found = {}
    for section, key, value, place in _entries(document):
        readers = SECTIONS[section]
        name = _OLD_KEYS.get(key, key)
        if name not in readers:
            hint = did_you_mean(key, [*readers, *SECTIONS])
            raise SettingsError(f"{place}: unknown configuration key" + f"; {hint}" * bool(hint))
        if name in found:
            raise SettingsError(f"{place}: `{name}` is already set, under another spelling")
        try:
            found[name] = readers[name](value)
        except ValueError as expected:
            raise SettingsError(f"{place}: expected {expected}") from None
    return found


def _entries(document: dict[str, Any]) -> Iterator[tuple[str, str, object, str]]:
    for key, value in document.items():
        if key in _OLD_SECTIONS and isinstance(value, dict):
            yield from (("", k, v, f"$.{key}.{k}") for k, v in value.items() if k != "command")
        elif key and key in SECTIONS:
            if not isinstance(value, dict):
                raise SettingsError(f"$.{key}: expected an object")
            yield from ((key, k, v, f"$.{key}.{k}") for k, v in value.items())
        elif key != "command":  # Apalache records it in the configurations that it writes.
            yield "", key, value, f"$.{key}"
