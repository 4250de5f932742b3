"""Check the models of an xdevs simulation after each of their transitions.

The hook is on each model's simulator. The model's own methods would be the wrong place: by default
a confluent transition calls the other two, and would be checked three times, once half done.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from riata.runtime.declarations import TRANSITIONS, declared
from riata.runtime.watching import Subject, Watch, warn_of_idleness


def watch_xdevs(coordinator: Any) -> Watch:
    """Switch checking on for all models under a coordinator, just after its `initialize()`.

    Each model is checked at once in the context `init`, and then after each transition in the
    context `internal`, `external` or `confluent`.
    """
    if not all(hasattr(coordinator, part) for part in ("simulators", "coordinators", "clock")):
        raise TypeError(f"watch_xdevs takes an xdevs Coordinator, not {coordinator!r}")
    processors = list(_processors(coordinator))
    if len(processors) == 1:
        raise ValueError("call the coordinator's initialize() before watch_xdevs")
    # Not by `vars`, which would slow every later access to the processors' attributes.
    if any(isinstance(getattr(p.deltfcn, "__self__", None), _Hook) for p in processors):
        raise ValueError("this coordinator is already watched")
    models = [processor.model for processor in processors]
    warn_of_idleness(models, ("init", *TRANSITIONS), "watch_xdevs")
    watch = Watch()
    hooks = [_Hook(p, watch._subject(p.model)) for p in processors if declared(type(p.model))]
    for hook in hooks:
        hook.subject.observe("init", coordinator.clock.time)
    for hook in hooks:
        hook.processor.deltfcn = hook.transition
        watch._undo.append(hook.remove)
    return watch


def _processors(coordinator: Any) -> Iterator[Any]:
    yield from coordinator.simulators
    for inner in coordinator.coordinators:
        yield from _processors(inner)
    yield coordinator


class _Hook:
    """An object and not a closure, so that a deep copy of the simulation steps its own models."""

    def __init__(self, processor: Any, subject: Subject) -> None:
        self.processor, self.subject = processor, subject
        self._original = type(processor).deltfcn
        self._screens = {context: subject.screen(context) for context in TRANSITIONS}

    def transition(self) -> Any:
        processor = self.processor
        time = processor.clock.time
        # Classified first: afterwards the next time has moved on, and the input may be consumed.
        if time != processor.time_next:
            context = "external"  # A coordinator calls only those that are due or have input.
        else:
            context = "internal" if processor.model.in_empty() else "confluent"
        result = self._original(processor)
        if not self._screens[context](processor.model):
            self.subject.observe(context, time)
        return result

    def remove(self) -> None:
        del self.processor.deltfcn
