"""Run the symbolic engine, and explain what it finds."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from riata.api import arguments
from riata.api.answers import answer, explained
from riata.api.models import loader
from riata.core.results import Progress, Result
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options

if TYPE_CHECKING:
    from riata.core.ir import Model
    from riata.engines.symbolic import SymbolicOptions, SymbolicResult


def explained_failures(found: SymbolicResult, limits: Limits | None = None) -> Result:
    """Each failure is explained in a model of its own, which has the solver's choices."""
    if not found.failures or not found.result.replayed:
        return found.result
    first, *rest = found.failures
    result = explained(first.model, replace(found.result, further=()), 0, limits)
    further = []
    listed = [failure for failure in rest if failure.trace and not failure.error]
    for failure, other in zip(listed, found.result.further, strict=True):
        alone = Result(other.verdict, property=other.property, trace=other.trace)
        further.append(
            replace(
                other, explanation=explained(failure.model, alone, 0, limits, False).explanation
            )
        )
    return replace(result, further=tuple(further))


def answered(model: Model, options: Options, symbolic: SymbolicOptions | None = None) -> Result:
    from riata.engines.symbolic import solve

    limits = Limits(options)
    return explained_failures(solve(model, options, symbolic), limits)


def simulate_symbolically(
    model: Model, options: Options, runs: int, is_timed: bool = False
) -> Result:
    from riata.engines.symbolic import SymbolicOptions

    return answered(model, options, SymbolicOptions(runs=runs, is_timed=is_timed))


def check_action(
    spec: str | os.PathLike[str],
    before: str,
    action: str,
    after: str,
    *,
    config: str | os.PathLike[str] | None = None,
    lib: Iterable[str | os.PathLike[str]] = (),
    cinit: str | None = None,
    timeout: float | None = None,
    seed: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_print: Callable[[str], None] | None = None,
) -> Result:
    """Test one action with the symbolic engine, from every state that `before` allows.

    Args:
        spec: The root module's file.
        before: A predicate that gives each variable its values.
        action: The action to test.
        after: What must hold after the step; or, if it has primes, of the step.
        config: The cfg file, of which only the constants count.
        lib: Further folders in which to look for modules.
        cinit: A predicate that gives the constants their values.
        timeout: A limit in seconds.
        seed: Decides which counterexample is found, if there are several.
        on_progress: Called several times a second, on the calling thread.
        on_print: Takes each line that an assumption prints.

    Returns:
        The result. It is `Verdict.DEADLOCK` if the action is enabled in none of the states.

    Raises:
        ValueError: If an argument is not as described here.
    """
    for argument, name in (("before", before), ("action", action), ("after", after)):
        arguments.require(arguments.is_name(name), argument, "a name", name)
    load = loader(
        spec,
        config=config,
        lib=lib,
        init=before,
        next=action,
        invariants=[after],
        check_deadlock=True,
        symbolic=True,
        cinit=cinit,
    )
    options = Options("symbolic", length=1, timeout=timeout, seed=seed, on_progress=on_progress)
    if on_print is not None:
        options = replace(options, on_print=on_print)
    arguments.validate(options)

    def work() -> Result:
        from riata.engines.symbolic import SymbolicOptions

        model = replace(load(), constraints=(), action_constraints=(), postconditions=())
        return replace(answered(model, options, SymbolicOptions(after_step=True)), bound=None)

    return answer(work)
