"""Keep elaborated models on disk, so that a second run neither imports nor runs the front end.

A model's key has Riata's own code, the caller's choices, the root module and the cfg, and the
names of all files that the search for a module could find. The other modules are compared with
the texts that the stored model was made from. The working folder is no part of the key, so a
fresh checkout of a spec finds its model too.
"""

from __future__ import annotations

import copyreg
import io
import os
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from riata.core.cache import Cache, code_stamp, key_of
from riata.core.decoding import read_text
from riata.core.diagnostics import RiataError, Source
from riata.core.ir import Model, Operator
from riata.core.ir.model import Files
from riata.semantics.library import OPERATORS

_PACKAGES = ("core", "semantics", "frontend", "api")
"""Those whose code or modules can change a model, or how it is stored."""
_FOUND = (".tla", ".class")
_MOST_CHARACTERS = 4_000_000


def cached_model(
    elaborate: Callable[[], Model],
    spec: Path,
    config: Path | None,
    lib: Sequence[Path],
    choices: str,
) -> Model:
    """What `elaborate` gives. `choices` has its other arguments. Run it on a large stack."""
    key = _key(spec, config, lib, choices)
    if key is None:
        return elaborate()
    models, cfg = Cache("models"), config or spec.with_suffix(".cfg")
    if stored := _unpickled(models.read(key)):
        return replace(stored, files=_files(stored, spec, cfg))
    model = elaborate()
    # A file may have been saved meanwhile.
    if model.files == _files(model, spec, cfg) and key == _key(spec, config, lib, choices):
        with suppress(RecursionError, pickle.PicklingError):
            models.write(key, _pickled(replace(model, files=Files())))
    return model


def _key(spec: Path, config: Path | None, lib: Sequence[Path], choices: str) -> str | None:
    """There is none for JSON and Toolbox models, nor for a pipe, which can be read only once."""
    if spec.suffix != ".tla":
        return None
    cfg = config or spec.with_suffix(".cfg")
    if cfg.suffix != ".cfg" or not (os.path.isfile(spec) and os.path.isfile(cfg)):
        return None
    try:
        texts = [read_text(file, _MOST_CHARACTERS) for file in (spec, cfg)]
        folders = dict.fromkeys((spec.parent, *lib, Path()))
        found = [(str(folder), _modules_in(folder)) for folder in folders]
        return key_of(code_stamp(*_PACKAGES), repr((spec, config, found)), choices, *texts)
    except (OSError, RiataError):
        return None


def _modules_in(folder: Path) -> list[str]:
    with os.scandir(folder) as entries:
        return sorted(e.name for e in entries if e.name.lower().endswith(_FOUND) and e.is_file())


def _files(model: Model, spec: Path, cfg: Path) -> Files:
    """The only part of a model that depends on the working folder."""
    own = (spec, *(Path(source.path) for source in model.sources), cfg)
    return Files(tuple(path.absolute() for path in own), (spec.absolute().parent,))


def _operator(name: str) -> Operator:
    return OPERATORS[name]


def _pickled(model: Model) -> bytes:
    file = io.BytesIO()
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    # A built-in operator is known by its identity.
    by_name = {Operator: lambda operator: (_operator, (operator.name,))}
    pickler.dispatch_table = copyreg.dispatch_table | by_name
    pickler.dump(model)
    return file.getvalue()


def _unpickled(content: bytes | None) -> Model | None:
    """The model, if its modules still have the texts that it was made from."""
    if content is None:
        return None
    model: Model = pickle.loads(content)
    return model if all(map(_is_current, model.sources)) else None


def _is_current(source: Source) -> bool:
    try:
        return source.builtin or read_text(Path(source.path), len(source.text)) == source.text
    except RiataError:
        return False
