"""The arguments that choose a model, which several functions of the API take alike."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from riata.api import arguments
from riata.core.stack import DeepCall

if TYPE_CHECKING:
    from riata.core.ir import Model


def loader(
    spec: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    init: str | None = None,
    next: str | None = None,
    invariants: Iterable[str] | None = None,
    properties: Iterable[str] | None = None,
    check_deadlock: bool | None = None,
    symbolic: bool = False,
    cinit: str | None = None,
    view: str | None = None,
    inductive: str | None = None,
    exports: Iterable[str] = (),
    constants: Mapping[str, str | int] | None = None,
    reach: str | None = None,
    allow_write: Iterable[str | os.PathLike[str]] = (),
    added: Mapping[str, Sequence[str]] | None = None,
) -> Callable[[], Model]:
    """Check the arguments now, and give a function that reads the files."""
    spec_path, folders = arguments.spec(spec), arguments.folders(lib)
    config_path = None if config is None else arguments.path("config", config)
    writable = arguments.folders(allow_write, "allow_write")
    values = arguments.constants(constants)
    if reach is not None:
        arguments.require(arguments.is_name(reach), "reach", "TLA+ text", reach)
        if invariants is not None or properties is not None or inductive:
            raise ValueError("reach cannot be used with invariants, properties or inductive")
    invariant_names = arguments.names("invariants", invariants)
    property_names = arguments.names("properties", properties)
    export_names = arguments.names("exports", exports) or ()
    named = {"init": init, "next": next, "cinit": cinit, "view": view, "inductive": inductive}
    for argument, name in named.items():
        arguments.require(name is None or arguments.is_name(name), argument, "a name", name)
    for argument in ("cinit", "inductive"):
        if named[argument] and not symbolic:
            raise ValueError(f"{argument} needs the symbolic engine")
    arguments.require(
        isinstance(check_deadlock, bool | None), "check_deadlock", "a bool", check_deadlock
    )

    choices: dict[str, Any] = {
        **named,
        "invariants": invariant_names,
        "properties": property_names,
        "check_deadlock": check_deadlock,
        "symbolic": symbolic,
        "exports": export_names,
        "constants": values,
        "reach": reach,
        "added": added and {section: list(texts) for section, texts in added.items()},
    }

    def load() -> Model:
        from riata.api.model_cache import cached_model

        root, cfg = arguments.model_files(spec_path, config_path)

        def elaborated() -> Model:
            from riata.frontend import elaborate

            return elaborate.load(root, config=cfg, lib=folders, **choices)

        model = DeepCall(
            lambda: cached_model(elaborated, root, cfg, folders, repr(choices))
        ).result()
        model = model.writing_in(writable)
        if model.symmetry is None:
            return model
        from riata.api.questions import without_unfit_symmetry

        return DeepCall(lambda: without_unfit_symmetry(model)).result()

    return load
