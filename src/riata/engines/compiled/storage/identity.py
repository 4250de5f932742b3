"""What makes a model the one that a checkpoint is of."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import PurePath

from riata.core.cache import key_of
from riata.core.ir import Effect, Level, Op, reachable
from riata.core.values import show
from riata.engines.common.extent import SAMPLING
from riata.engines.common.job import Job
from riata.semantics.evaluate import EvaluationError

_NO_FILE = (*SAMPLING, "JavaTime", "IOEnv")


def identity_of(job: Job) -> dict[str, str]:
    """A digest of each thing that decides the search, under a name that a user would know it by."""
    model, options = job.model, job.options
    texts = {PurePath(it.path).name: it.text for it in model.sources if not it.builtin}
    used = [expr for expr in reachable(*model.expressions) if isinstance(expr, Op)]
    names = {use.operator.name for use in used}
    found = {**texts, **options.choices}
    if options.length is not None:
        found["--length"] = str(options.length)
    if names.intersection(SAMPLING):
        found["--seed"] = str(options.seed)
    if "IOEnv" in names:
        words = set(re.findall(r"\w\w+", " ".join([*texts.values(), *options.choices.values()])))
        environment = job.host.environment
        found |= {f"the variable {name}": environment[name] for name in words & set(environment)}
    if files := sorted(_read_by(job, used)):
        found["a file that the spec reads"] = " ".join(files)
    return {name: key_of(text) for name, text in found.items()}


def _read_by(job: Job, used: list[Op]) -> set[str]:
    """The contents of the files whose names depend on no state and no parameter."""
    contents = set()
    for use in used:
        facts = job.evaluator.analysis[use]
        reads = use.operator.effect is Effect.VARIES and use.operator.name not in _NO_FILE
        if reads and facts.effect <= Effect.VARIES and facts.level is Level.CONSTANT:
            with suppress(EvaluationError), job.host.without_effects():
                contents |= set() if facts.free else {key_of(show(job.evaluator.value(use)))}
    return contents
