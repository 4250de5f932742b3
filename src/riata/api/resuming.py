"""What a run with a checkpoint has to settle before it starts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from riata.core.decoding import read_text
from riata.core.ir import Model
from riata.engines.common.options import Options
from riata.engines.compiled.storage.manifest import refusal, saved_seed

_MOST_CHARACTERS = 1 << 30


def resuming(
    options: Options, model: Model, flags: Mapping[str, object], keeps_seed: bool
) -> Options:
    """With the checkpoint's seed, and with all that chose the model besides its modules."""
    assert options.checkpoint
    choices = {flag: str(given) for flag, given in flags.items() if given is not None}
    choices["the invariants"] = "\n".join(it.name for it in model.invariants)
    choices["the properties"] = "\n".join(it.name for it in model.properties)
    choices["the check for deadlock"] = str(model.check_deadlock)
    spec, config = model.files.own[0], model.files.own[-1]
    for name, file in {"the cfg": config, spec.name: spec}.items():
        if file.is_file() and file.suffix != ".tla":
            choices[name] = read_text(file, _MOST_CHARACTERS)
        elif file.exists() and not file.is_file():
            message = f"a checkpoint cannot tell whether {file} has changed, since it is a pipe"
            raise refusal("checkpoint-folder", message, "save its text in a file")
    seed = None if keeps_seed else saved_seed(options.checkpoint)
    return replace(options, choices=choices, seed=options.seed if seed is None else seed)
