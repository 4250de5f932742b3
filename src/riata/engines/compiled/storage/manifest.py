"""The file that says what a checkpoint holds. `docs/large-models.md` defines its format."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from riata.core.diagnostics import Diagnostic, RiataError, Stage
from riata.core.values import (
    TRUE,
    Boolean,
    Function,
    ModelValue,
    Shape,
    SymbolicSet,
    Value,
    boolean,
    entries,
    function,
    ordered,
)
from riata.engines.compiled.storage.journal import Mark
from riata.engines.compiled.storage.work import Work
from riata.engines.compiled.stores import Position

MANIFEST = "riata-checkpoint.json"
_FORMAT, _VERSION = "riata-checkpoint", 1
_MOST_BYTES = 1 << 28


@dataclass(frozen=True)
class Manifest:
    model: dict[str, str]
    seed: int
    end: Mark = field(default_factory=Mark)
    at: Position = field(default_factory=Position)
    work: Work = field(default_factory=Work)
    registers: dict[Value, Value] = field(default_factory=dict)
    atoms: str | None = None
    """A digest of what the bits of the graph stand for, if the journal has the whole graph."""


def refusal(code: str, message: str, advice: str) -> RiataError:
    return RiataError(Diagnostic(code, message, help=advice, stage=Stage.CONFIGURATION))


def damage(folder: Path, how: str) -> RiataError:
    message = f"the checkpoint in {folder} is damaged: {how}"
    return refusal("checkpoint-damaged", message, "restore a copy of it, or start again elsewhere")


def written(manifest: Manifest) -> bytes:
    at, work = manifest.at, manifest.work
    merges = [[level, it.start, it.stop] for level, it in at.merges.items()]
    search = {
        "model": manifest.model,
        "seed": manifest.seed,
        "journal": manifest.end._asdict(),
        "position": asdict(at) | {"merges": merges},
        "work": asdict(work) | {"seen": sorted(work.seen)},
        "registers": [list(map(_encoded, pair)) for pair in manifest.registers.items()],
        "atoms": manifest.atoms,
    }
    whole = {"format": _FORMAT, "version": _VERSION, "sha256": _digest(search), "search": search}
    return json.dumps(whole, indent=1).encode() + b"\n"


def read(folder: Path) -> Manifest:
    """This raises `OSError` if the file cannot be read."""
    with open(folder / MANIFEST, "rb") as file:
        content = file.read(_MOST_BYTES)
    try:
        whole = json.loads(content)
        if whole["format"] == _FORMAT and whole["version"] != _VERSION:
            message = f"the checkpoint in {folder} has version {whole['version']} of the format, "
            message += f"and this Riata reads version {_VERSION}"
            raise refusal("checkpoint-version", message, "resume it with the Riata that saved it")
        if whole["format"] != _FORMAT or whole["sha256"] != _digest(search := whole["search"]):
            raise damage(folder, f"{MANIFEST} has a wrong checksum")
        at, work = search["position"], search["work"]
        merges = {level: range(first, end) for level, first, end in at["merges"]}
        return Manifest(
            search["model"],
            search["seed"],
            Mark(**search["journal"]),
            Position(**at | {"merges": merges}),
            Work(**work | {"seen": frozenset(work["seen"])}),
            {_decoded(key): _decoded(value) for key, value in search["registers"]},
            search["atoms"],
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damage(folder, f"{MANIFEST} is not what Riata wrote") from None


def saved_seed(folder: Path) -> int | None:
    """Whatever is wrong with the folder is reported when it is opened."""
    try:
        return read(folder).seed
    except (OSError, RiataError):
        return None


def _digest(search: object) -> str:
    text = json.dumps(search, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _encoded(value: Value) -> Any:
    """ITF would lose the difference between strings and model values."""
    match value:
        case Boolean():
            return value is TRUE
        case str():
            return value
        case int():
            return ["integer", hex(value)]
        case ModelValue():
            return ["model", value.name]
        case tuple():
            return ["tuple", *map(_encoded, value)]
        case Function():
            return ["function", *(list(map(_encoded, entry)) for entry in entries(value))]
        case frozenset():
            return ["set", *map(_encoded, ordered(value))]
        case SymbolicSet():
            return ["described", int(value.shape), *map(_encoded, value.parts)]


def _decoded(encoded: Any) -> Value:
    match encoded:
        case bool():
            return boolean(encoded)
        case str():
            return encoded
        case ["integer", digits]:
            return int(digits, 16)
        case ["model", name]:
            return ModelValue(name)
        case ["tuple", *items]:
            return tuple(map(_decoded, items))
        case ["function", *pairs]:
            return function({_decoded(key): _decoded(item) for key, item in pairs})
        case ["set", *items]:
            return frozenset(map(_decoded, items))
        case ["described", shape, *parts]:
            return SymbolicSet(Shape(shape), tuple(map(_decoded, parts)))
    raise ValueError(encoded)
