"""Find the step of the spec whose state comes nearest to that of an event."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from riata.core.trace import Action
from riata.explaining.tla.behaviour import WorkCounter
from riata.semantics.evaluate import Cancelled, EvaluationError, State
from riata.validation.events import Event
from riata.validation.routes import Route
from riata.validation.stepping import Stepper
from riata.validation.tracking import Node
from riata.views.changes import changes

_WORK = 30_000
"""For one route from one state. Without the logged values, it may have far more cases to try."""
_MOST_STEPS = 2_000


class Miss(NamedTuple):
    """A step of the spec that agrees with an event in all but the state."""

    distance: int
    source: Node | None
    route: Route
    action: Action | None
    allowed: State
    logged: State
    """`allowed`, with what was logged in place of its own values."""


@contextmanager
def metered(stepper: Stepper, work: int) -> Iterator[None]:
    """Raises `Cancelled` after so many calls and turns of loops."""
    cancel_token, stepper.eval.cancel_token = stepper.eval.cancel_token, (meter := WorkCounter())
    try:
        with meter.allowance(work):
            yield
    finally:
        stepper.eval.cancel_token = cancel_token
    cancel_token.check()


def _guides(event: Event) -> Iterator[Event]:
    """The event with none of its state, and then with one variable at a time."""
    yield replace(event, state={}, parts=())
    for index, value in event.state.items():
        yield replace(event, state={index: value}, parts=())
    for index in dict.fromkeys(place.variable for place, _ in event.parts):
        own = tuple(part for part in event.parts if part[0].variable == index)
        yield replace(event, state={}, parts=own)


def nearest_step(
    stepper: Stepper, routes: Sequence[Route], source: Node | None, event: Event
) -> Miss | None:
    """`None` if there is no step to compare with. Without a source, it is an initial state."""
    misses: list[Miss] = []
    state, level = (source.state, source.level) if source else (None, 0)
    for route in routes:

        def found(after: State, action: Action | None, route: Route = route) -> bool:
            logged = event.laid_over(after)
            # A wrong variable counts for more than any number of wrong parts of one.
            parts = [len(list(changes(*pair))) for pair in zip(after, logged, strict=True)]
            distance = sum(1000 + count for count in parts if count)
            misses.append(Miss(distance, source, route, action, after, logged))
            return len(misses) % _MOST_STEPS == 0

        # A set that cannot be listed needs the logged value to choose from it.
        for guide in _guides(event):
            with suppress(EvaluationError, Cancelled), metered(stepper, _WORK):
                stepper.steps(route, state, level, guide, found)
                break
    return min(misses, key=lambda miss: miss.distance, default=None)
