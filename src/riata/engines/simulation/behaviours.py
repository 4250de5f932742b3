"""Whole behaviours of a model, one at a time, for tests that follow them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from riata.core.diagnostics import Diagnostic, RiataError
from riata.core.ir import Model
from riata.core.stack import DeepCall
from riata.core.trace import Trace
from riata.engines.common.job import Job
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.simulation.pool import WalkerPool, simulated
from riata.engines.simulation.walker import Failure, WalkSettings, visits_of


def behaviours(model: Model, seed: int, length: int = 100, start: int = 0) -> Iterator[Trace]:
    """The behaviours that a simulation takes from this seed, without end and with no checks.

    Raises a `RiataError` if a formula has no value, or if there is no initial state.
    """
    unchecked = replace(simulated(model), invariants=(), properties=(), check_deadlock=False)
    pool = DeepCall(lambda: _opened(unchecked, WalkSettings(seed, length))).result()
    for number in count(start):
        yield DeepCall(partial(_behaviour, pool, number)).result()


def _opened(model: Model, walking: WalkSettings) -> WalkerPool:
    options = Options(engine="interpreted", seed=walking.seed)
    pool = WalkerPool(Job(model, options, options.on_print), walking, Limits(options), False, None)
    pool.open(alone=True)
    _raise_if(pool.walkers[0].begin_checking(), pool)
    if not pool.walkers[0].starts(1):
        assert model.init
        message = "there is no initial state within the constraints"
        raise RiataError(Diagnostic("empty-init", message, model.init.span))
    return pool


def _behaviour(pool: WalkerPool, number: int) -> Trace:
    (walker,) = pool.walkers
    _raise_if(walker.walk(range(number, number + 1)), pool)
    with pool.replay.quietly():
        return pool.replay.trace(visits_of(walker.path(), pool.choices))


def _raise_if(failure: Failure | None, pool: WalkerPool) -> None:
    if failure:
        with pool.replay.quietly():
            error = pool.replayed(failure).error
        assert error
        raise RiataError(error)
