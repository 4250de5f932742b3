"""Choose the event to blame, when the next events of several logs are all without a step.

Usually one process went wrong, and the others wait for what it should have done. An action that its
own log shows to be disabled cannot be waiting. Failing that, the likeliest event is the one that
would have let the other logs go furthest, had it done what the spec says.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from riata.core.diagnostics import RiataError
from riata.core.results import Result
from riata.semantics.evaluate import Cancelled
from riata.validation.events import Event
from riata.validation.logs import ready
from riata.validation.nearest import metered, nearest_step
from riata.validation.rejection import Rejection
from riata.validation.rules import Rules
from riata.validation.searching import Stuck
from riata.validation.stepping import Stepper
from riata.validation.suspicion import tells_of
from riata.validation.tracking import Failed, Node, Tracker

_FAR_ENOUGH = 20
_WORK = 100_000


def blamed(rules: Rules, stepper: Stepper, stuck: Stuck) -> tuple[Rejection, Result]:
    if not stuck.sources:
        start = Rejection(rules, stepper, _wrong_start(stepper, stuck), [], 0)
        return start, start.result()
    found: dict[str, tuple[Event, list[Node]]] = {}
    for node in stuck.sources:
        for event in stuck.events or [event for event, _ in ready(node.progress)]:
            found.setdefault(event.where, (event, []))[1].append(node)
    cases = [Rejection(rules, stepper, *pair, stuck.source_count) for pair in found.values()]
    best = max(cases, key=partial(_likelihood, rules, stepper)) if cases[1:] else cases[0]
    result = best.result()
    assert result.error
    others = [f"nor can {c.event.where} come next: {c.reason}" for c in cases if c is not best]
    error = replace(result.error, notes=(*result.error.notes, *others))
    return best, replace(result, error=error)


def _wrong_start(stepper: Stepper, stuck: Stuck) -> Event:
    """All that the logs say of the initial state, at the line of the first that is wrong."""
    first, whole = stuck.events[0], reduce(Event.joined, stuck.events)
    if stuck.events[1:] and (miss := nearest_step(stepper, [stepper.init], None, whole)):
        first = next((each for each in stuck.events if not each.allows(miss.allowed)), first)
    return replace(first, state=whole.state, parts=whole.parts)


def _likelihood(rules: Rules, stepper: Stepper, case: Rejection) -> tuple[int, ...]:
    event, explanation = case.event, case.result(is_told=False).explanation
    assert explanation
    logged = [event, *(node.event for node in case.sources[0].path()[1:] if node.event)]
    reads = [read.part for cause in explanation.causes for read in cause.reads]
    tellers = [{e.log for e in logged if tells_of(e, case.model, part)} for part in reads]
    is_own = bool(reads) and all(logs == {event.log} for logs in tellers)
    miss, freed = case.miss, _freed(rules, stepper, case)
    nearness = (1, -miss.distance) if miss else (0, 0)
    return case.is_misnamed, is_own and not miss, freed, *nearness, len(case.sources)


def _freed(rules: Rules, stepper: Stepper, case: Rejection) -> int:
    """How many events of other logs could be explained, had this one taken the spec's step."""
    if not (case.miss and case.miss.source):
        return 0
    source, tracker, freed = case.miss.source, Tracker(rules, stepper, is_hasty=True), 0
    progress = next(after for e, after in ready(source.progress) if e.where == case.event.where)
    tracker.start_at(Node(case.miss.allowed, level=source.level + 1, progress=progress))
    with suppress(Cancelled, Failed, RiataError), metered(stepper, _WORK):
        for _ in range(_FAR_ENOUGH):
            if not ((event := tracker.upcoming()) and tracker.advance(event)):
                break
            events = (node.event for node in tracker.last.nodes[0].path())
            freed = sum(each.log != case.event.log for each in events if each)
    return freed
