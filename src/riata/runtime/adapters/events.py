"""Check objects after the events of a SimPy environment.

All checking is done from the environment's `step`. Inside a process, a strict failure could be
caught by a parent that waits for it. So a process only notes why it woke.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from typing import Any

from riata.runtime.declarations import CONTEXTS, declared
from riata.runtime.watching import Subject, Watch, warn_of_idleness

_WAKINGS = {"internal", "external"}
_CONTEXTS = {"init", "event", "instant", *_WAKINGS}
Process = Generator[Any, Any, Any]


class SimPyWatch(Watch):
    """What `watch_simpy` returns."""

    def __init__(self, environment: Any, models: tuple[object, ...]) -> None:
        super().__init__()
        self._environment, self._original = environment, environment.step
        self._standing = dict.fromkeys(map(self._subject, models), "event")
        """These are checked after every event."""
        self._processes: Counter[Subject] = Counter()
        """How many are alive, for each model that has begun or is about to."""
        self._begun = set(self._standing)
        self._woken: dict[Subject, str] = {}
        self._touched: dict[Subject, None] = {}
        """The models that were checked in this instant."""
        self._classes: set[type] = set()
        """Those whose models have had a process."""
        self._check(dict.fromkeys(self._standing, "init"))
        environment.step = self._step
        self._undo.append(lambda: delattr(environment, "step"))

    def process(self, model: object, generator: Process) -> Any:
        """Start a process, as `env.process` does, whose wakings are transitions of the model.

        Waking from a timeout is `internal`, also from `timeout | request` if only the timeout
        fired. Any other waking is `external`. A model that was not given to `watch_simpy` is
        checked only then. Its first run is `init`, and its monitors are closed at the end of the
        instant in which its last process ends.
        """
        if not isinstance(generator, Generator):
            raise TypeError(f"{generator!r} is not a generator")
        if type(model) not in self._classes:
            self._classes.add(type(model))
            if id(model) not in self._subjects:
                warn_of_idleness([model], _CONTEXTS - {"event"}, "watch.process")
        if not self._attached or not declared(type(model)):
            return self._environment.process(generator)
        subject = self._subject(model)
        self._processes[subject] += 1
        followed: Any = self._follow(subject, generator)
        followed.__name__ = getattr(generator, "__name__", followed.__name__)
        return self._environment.process(followed)

    def close(self) -> None:
        """The end of the run is also the end of its last instant."""
        try:
            if self._attached:
                self._end_instant()
                idle = [s.model for s in self._standing if type(s.model) not in self._classes]
                if not self._classes or any(declared(type(model)) for model in idle):
                    adapter = "watch_simpy without watch.process"
                    warn_of_idleness(idle, set(CONTEXTS) - _WAKINGS, adapter)
        finally:
            super().close()

    def _follow(self, subject: Subject, generator: Process) -> Process:
        context = "external" if subject in self._begun else "init"
        self._begun.add(subject)
        resume: Any = generator.send
        received: Any = None
        try:
            while True:
                self._woken.setdefault(subject, context)
                try:
                    event = resume(received)
                except StopIteration as stop:
                    return stop.value
                try:
                    received = yield event
                except GeneratorExit:
                    generator.close()
                    raise
                except BaseException as error:
                    resume, received, context = generator.throw, error, "external"
                else:
                    resume = generator.send
                    context = "internal" if _has_timed_out(event) else "external"
        finally:
            self._processes[subject] -= 1

    def _step(self) -> None:
        try:
            self._original()
        except Exception as error:
            # `run(until=...)` leaves its last step this way, after the step's changes were made.
            if type(error).__name__ == "StopSimulation":
                self._after_event()
            raise
        self._after_event()

    def _after_event(self) -> None:
        woken, self._woken = self._woken, {}
        if self._attached:
            self._check(self._standing | woken)

    def _check(self, contexts: dict[Subject, str]) -> None:
        environment = self._environment
        for subject, context in contexts.items():
            self._touched[subject] = None
            subject.observe(context, environment.now)
        if environment.peek() > environment.now:
            self._end_instant()

    def _end_instant(self) -> None:
        touched, self._touched = self._touched, {}
        for subject in touched:
            subject.observe("instant", self._environment.now)
            if not self._processes[subject] and subject not in self._standing:
                self._retire(subject)

    def _retire(self, subject: Subject) -> None:
        """Forget a model, so that a long run with many short-lived ones takes flat memory."""
        del self._processes[subject], self._subjects[id(subject.model)]
        self._begun.remove(subject)
        if failure := subject.close():
            raise failure


def watch_simpy(environment: Any, *models: object) -> SimPyWatch:
    """Switch checking on for a SimPy environment.

    The models are checked at once in the context `init`, and after every event: in the context
    `event`, unless it woke a process that `SimPyWatch.process` started for the model. Checks that
    name `instant` run when no more events are due at the present time.
    """
    if not all(hasattr(environment, part) for part in ("step", "peek", "now")):
        raise TypeError(f"watch_simpy takes a SimPy Environment, not {environment!r}")
    if "step" in vars(environment):
        raise ValueError("this environment is already watched")
    if models:
        warn_of_idleness(models, _CONTEXTS, "watch_simpy")
    return SimPyWatch(environment, models)


def _has_timed_out(event: Any) -> bool:
    """The value of a condition, such as `timeout | request`, has the events in it that fired."""
    fired = list(event.value) if _is_a(event, "Condition") else [event]
    return bool(fired) and all(_is_a(each, "Timeout") for each in fired)


def _is_a(event: object, name: str) -> bool:
    return any(cls.__name__ == name for cls in type(event).__mro__)
