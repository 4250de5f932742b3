"""From flags, the environment and a configuration file to `Settings`, in that order of rank."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from riata.apalache import settings, tuning
from riata.apalache.settings import Settings, SettingsError
from riata.core.decoding import read_text
from riata.core.diagnostics import RiataError

MAX_FILE_CHARACTERS = 10_000_000
SWITCH, LIST, NUMBER = "[=BOOL]", "A,B", "N"


class Flag(NamedTuple):
    value: str
    """What stands for its value in the help."""
    help: str
    separator: str = ""
    """It joins the values of a flag that is given several times. Without one, the last wins."""


_NO_EFFECT = "Has no effect."
_COMMON = {
    "config-file": Flag("FILE", "Settings as JSON, in place of .apalache.json."),
    "out-dir": Flag("DIR", "Where each run gets its folder.  [default: _apalache-out]"),
    "run-dir": Flag("DIR", "Write the files of this run here too."),
    "allow-write": Flag("DIR", "Let the spec write files in this folder too.", "\0"),
    "features": Flag(LIST, "no-rows lets records with different fields mix.", ","),
    **dict.fromkeys(
        ("debug", "smtprof", "profiling", "write-intermediate"), Flag(SWITCH, _NO_EFFECT)
    ),
}
_OUTPUT = {"output": Flag("FILE", "Write the flat module: F.tla or F.json.")}
_CINIT = {"cinit": Flag("NAME", "The predicate that gives the constants their values.")}
_MODEL = {
    "config": Flag("FILE", "A cfg file. None is read unless it is named."),
    **_CINIT,
    "init": Flag("NAME", "The initial predicate.  [default: Init]"),
    "next": Flag("NAME", "The next-state action.  [default: Next]"),
    "inv": Flag(LIST, "Invariants of states, of steps or of traces.", ","),
    "temporal": Flag(LIST, "Temporal properties.", ","),
    "length": Flag(NUMBER, "The most steps of Next.  [default: 10]"),
}
_SEARCH = {
    **_MODEL,
    "no-deadlock": Flag(SWITCH, "Allow that no execution can take a step."),
    "max-error": Flag(NUMBER, "Go on until there are N counterexamples. Needs --view."),
    "view": Flag("NAME", "The state function in which counterexamples must differ."),
    "output-traces": Flag(SWITCH, "Write an example of each run."),
    "timeout-smt": Flag(NUMBER, "Seconds for each query to the solver.  [default: 0, no limit]"),
    "tuning-options": Flag("K=V:K=V", "Tuning options.", ":"),
    "tuning-options-file": Flag("FILE", "Tuning options, one on each line."),
    "discard-disabled": Flag(SWITCH, _NO_EFFECT),
    **dict.fromkeys(("algo", "smt-solver", "smt-encoding"), Flag("NAME", _NO_EFFECT)),
}
_OWN = {
    "parse": _OUTPUT,
    "typecheck": {**_OUTPUT, "infer-poly": Flag(SWITCH, "Allow polymorphism.  [default: true]")},
    "check": _SEARCH,
    "simulate": {**_SEARCH, "max-run": Flag(NUMBER, "The number of runs.  [default: 100]")},
    "test": _CINIT,
    "transpile": _MODEL,
    "tracee": {
        "trace": Flag("FILE", "The trace, in ITF or in Apalache's IR."),
        "expressions": Flag(LIST, "The operators to evaluate in each of its states.", ","),
        **_SEARCH,
    },
    "server": {
        "port": Flag(NUMBER, "The port, on loopback.  [default: 8822]"),
        "server-type": Flag("NAME", "checker (gRPC) or explorer (JSON-RPC).  [default: checker]"),
    },
    "config": {"enable-stats": Flag(SWITCH, "Has no effect: Riata sends no statistics.")},
}
FLAGS = {command: own | _COMMON for command, own in _OWN.items()}
ENVIRONMENT = {
    name: name.upper().replace("-", "_")
    for name in (
        *("config-file", "out-dir", "run-dir", "profiling", "write-intermediate"),
        *("smt-encoding", "smt-solver", "port"),
    )
}
_TRUTHS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_READERS = {name: read for section in settings.SECTIONS.values() for name, read in section.items()}
_READERS |= dict.fromkeys(("output-traces", "enable-stats"), settings.truth)
_READERS |= {"max-run": settings.number(1), "tuning-options-file": settings.path}
_READERS |= {"tuning-options": tuning.from_flag}
# No configuration file has this key: one that came with a spec must not widen what it may do.
_READERS["allow-write"] = lambda text: tuple(map(settings.path, text.split("\0")))
_AS_TUNING = {"output-traces": "search.outputTraces", "max-run": "search.simulation.maxRun"}


def resolve(command: str, flags: Mapping[str, str], operands: Mapping[str, Any]) -> Settings:
    """`flags` are as they were typed. `operands` are the settings that the operands make."""
    given = {name: _value(name, text, FLAGS[command][name]) for name, text in flags.items()}
    given.pop("enable-stats", None)
    options = {}
    if path := given.pop("tuning-options-file", None):
        options = tuning.from_properties(_read(path), str(path))
    options |= given.pop("tuning-options", {})
    options |= {
        key: str(given.pop(name)).lower() for name, key in _AS_TUNING.items() if name in given
    }
    defaults = (Path(".apalache.json"), Path(os.path.expanduser("~/.tlaplus/apalache.json")))
    file = given.get("config-file") or next(filter(os.path.isfile, defaults), None)
    configured = settings.read_configuration(_read(file), str(file)) if file else {}
    if command in ("parse", "typecheck", "test"):  # These take no model from a configuration.
        configured.pop("config", None)
    return settings.build(configured, given, operands, {"tuning": options})


def _value(name: str, text: str, flag: Flag) -> Any:
    value: object = text
    if flag.value == SWITCH:
        value = _TRUTHS.get(text)
    elif flag.value == NUMBER and re.fullmatch(r"[0-9]{1,18}", text):
        value = int(text)
    elif flag.value == LIST:
        value = [part.strip() for part in text.split(",")]
    try:
        # An unset shell variable must not switch every check off.
        if name != "tuning-options" and "" in (value if isinstance(value, list) else [value]):
            raise ValueError("a value")
        return _READERS[name](value)
    except ValueError as expected:
        raise SettingsError(f"--{name}={text}: expected {expected}") from None


def _read(path: Path) -> str:
    try:
        return read_text(path, MAX_FILE_CHARACTERS, strict=True)
    except RiataError as error:
        raise SettingsError(str(error)) from None
