"""Whole behaviours of a model, one at a time, for tests that follow them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from riata.diagnostics import Diagnostic, RiataError
from riata.engines.job import Job
from riata.engines.limits import Limits
from riata.engines.options import Options
from riata.engines.simulation.site import Site, simulated
from riata.engines.simulation.walker import Course, Failure, visits_of
from riata.ir import Model
from riata.stack import DeepCall
from riata.traces import Trace


def behaviours(model: Model, seed: int, length: int = 100, start: int = 0) -> Iterator[Trace]:
    """The behaviours that a simulation takes from this seed, without end and with no checks.

    Raises a `RiataError` if a formula has no value, or if there is no initial state.
    """
    unchecked = replace(simulated(model), invariants=(), properties=(), check_deadlock=False)
    site = DeepCall(lambda: _opened(unchecked, Course(seed, length))).result()
    for number in count(start):
        yield DeepCall(partial(_behaviour, site, number)).result()


def _opened(model: Model, course: Course) -> Site:
    options = Options(engine="interpreted", seed=course.seed)
    site = Site(Job(model, options, options.on_print), course, Limits(options), False, None)
    site.open(alone=True)
    _raise_if(site.walkers[0].begin_checking(), site)
    if not site.walkers[0].starts(1):
        assert model.init
        message = "there is no initial state within the constraints"
        raise RiataError(Diagnostic("empty-init", message, model.init.span))
    return site


def _behaviour(site: Site, number: int) -> Trace:
    (walker,) = site.walkers
    _raise_if(walker.walk(range(number, number + 1)), site)
    with site.replay.quietly():
        return site.replay.trace(visits_of(walker.path(), site.choices))


def _raise_if(failure: Failure | None, site: Site) -> None:
    if failure:
        with site.replay.quietly():
            error = site.replayed(failure).error
        assert error
        raise RiataError(error)
