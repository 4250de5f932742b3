"""The adapter on the real xdevs."""

import copy
import math
import pickle

import pytest
from xdevs.models import Atomic, Coupled, Port
from xdevs.sim import Coordinator

from riata.runtime import StrictVerificationFailed, check, check_with, number, watch_xdevs

CONTEXTS = ("init", "internal", "external", "confluent")


class Ticker(Atomic):
    """Sends at each of its times."""

    def __init__(self, name, times):
        super().__init__(name)
        self.times, self.now, self.calls = list(times), 0, 0
        self.inlet, self.outlet = Port(int, "in"), Port(int, "out")
        self.add_in_port(self.inlet)
        self.add_out_port(self.outlet)

    def initialize(self):
        self.hold_in("on", (self.times[0] if self.times else math.inf) - self.now)

    def deltint(self):
        self.now, self.calls = self.times.pop(0), self.calls + 1
        self.initialize()

    def deltext(self, elapsed):
        self.now, self.calls = self.now + elapsed, self.calls + 1
        self.inlet.clear()
        self.continuef(elapsed)

    def lambdaf(self):
        self.outlet.add(1)

    def exit(self):
        pass


def recording(cls):
    """Each context has a check of its own, which reports itself."""
    for context in CONTEXTS:
        check_with(lambda model, errors, context=context: errors.add("calls", context), on=context)(
            cls
        )
    return cls


@recording
class Recorded(Ticker): ...


@check("calls", number(lt=2), strict=True)
class Strict(Ticker): ...


def started(cls, flatten=False, box=Coupled):
    """A model that is due at 2, 4 and 6, two levels down, with inputs at 3 and 4."""
    top, source, model = Coupled("top"), Ticker("source", [3, 4]), cls("model", [2, 4, 6])
    part, inlet = model, model.inlet
    for outer in (box("inner"), Coupled("outer")):
        outer.add_in_port(port := Port(int, "in"))
        outer.add_component(part)
        outer.add_coupling(port, inlet)
        part, inlet = outer, port
    top.add_component(source)
    top.add_component(part)
    top.add_coupling(source.outlet, inlet)
    coordinator = Coordinator(top, flatten=flatten)
    coordinator.initialize()
    return coordinator, model


@pytest.mark.parametrize("flatten", [False, True])
def test_each_context_is_seen_exactly_once_per_transition(flatten):
    coordinator, _ = started(Recorded, flatten)
    with watch_xdevs(coordinator) as watch:
        coordinator.simulate()
    assert all(found.message == found.context for found in watch.violations)
    # The confluent transition calls both of the others, and is checked after the second.
    assert [(found.time, found.context, found.value) for found in watch.violations] == [
        (0, "init", 0),
        (2, "internal", 1),
        (3, "external", 2),
        (4, "confluent", 4),
        (6, "internal", 5),
    ]


def test_a_coupled_model_has_transitions_too():
    coordinator, _ = started(Ticker, box=recording(type("Box", (Coupled,), {})))
    with watch_xdevs(coordinator) as watch:
        coordinator.simulate()
    assert [found.context for found in watch.violations] == [*CONTEXTS, "internal"]


def test_injected_input_is_external():
    top, model = Coupled("top"), Recorded("model", [])
    top.add_component(model)
    coordinator = Coordinator(top)
    coordinator.initialize()
    with watch_xdevs(coordinator) as watch:
        coordinator.inject(model.inlet, 7, 1.5)
    assert [(f.time, f.context) for f in watch.violations] == [(0, "init"), (1.5, "external")]


def test_nothing_is_checked_before_or_after_the_watch():
    coordinator, model = started(Strict)
    watch_xdevs(coordinator).close()
    coordinator.simulate()
    assert model.calls == 5


def test_a_strict_failure_stops_the_run():
    coordinator, model = started(Strict)
    with pytest.raises(StrictVerificationFailed, match="time: 3"), watch_xdevs(coordinator):
        coordinator.simulate()
    assert model.calls == 2


def test_a_watched_simulation_can_be_copied_and_its_models_pickled():
    coordinator, model = started(Strict)
    with watch_xdevs(coordinator) as watch:
        with pytest.raises(StrictVerificationFailed):
            copy.deepcopy(coordinator).simulate()
        assert pickle.loads(pickle.dumps(model)).calls == model.calls == watch.count == 0


def test_misuse_is_refused():
    coordinator, model = started(Strict)
    with pytest.raises(TypeError, match="takes an xdevs Coordinator"):
        watch_xdevs(model)
    with pytest.raises(ValueError, match="initialize"):
        watch_xdevs(Coordinator(coordinator.model))
    with watch_xdevs(coordinator), pytest.raises(ValueError, match="already watched"):
        watch_xdevs(coordinator)


def test_checks_that_would_never_run_are_warned_of():
    @check("calls", number(), on="deltint")
    class ByMethod(Ticker): ...

    with pytest.warns(UserWarning, match="'deltint', which watch_xdevs never reports"):
        watch_xdevs(started(ByMethod)[0])
    with pytest.warns(UserWarning, match="no check or monitor"):
        watch_xdevs(started(Ticker)[0])
