"""Driving an unrolling one call at a time."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from riata.api.models import loader
from riata.core.diagnostics import RiataError
from riata.engines.symbolic import Stepper
from riata.semantics.evaluate import Cancelled

COUNTER = """EXTENDS Integers
VARIABLE x
Init == x \\in 0..1
Up == x' = x + 1
Down == x > 1 /\\ x' = x - 1
Halve == x' = 4 \\div x
Next == Up \\/ Down \\/ Halve
Inv == x >= 0 /\\ x < 2
Grows == x' > x
Double == 2 * x
"""
# No solver finds these integers, the least of which have sixteen digits, or rules them out.
CUBES = """EXTENDS Integers
VARIABLE x
Init == x = 0
Next == \\E a, b, c \\in Int : a^3 + b^3 + c^3 = 33 /\\ x' = a
"""


@pytest.fixture
def counter(write_spec):
    spec = write_spec(COUNTER, None)
    return loader(spec, symbolic=True, invariants=["Inv", "Grows"], exports=["Double"])()


@pytest.fixture
def stepper(counter):
    with Stepper(counter) as started:
        assert started.assume_transition(0) is True
        assert started.step() == 1
        yield started


def xs(trace):
    return [step.state["x"] for step in trace.steps]


def test_transitions_and_pieces_are_listed(stepper):
    assert [each.name for each in stepper.next_transitions] == ["Up", "Down", "Halve"]
    assert [each.expr.span.text for each in stepper.state_invariants] == ["x >= 0", "x < 2"]
    assert [each.name for each in stepper.action_invariants] == ["Grows"]


def test_a_disabled_transition_is_undone(stepper):
    assert stepper.assume_transition(1) is False
    assert stepper.assume_transition(0) is True
    assert stepper.find_failure(0, action=True) == (True, None)
    stepper.step()
    assert stepper.find_failure(0) == (True, None)
    holds, failure = stepper.find_failure(1)
    trace = failure.trace
    assert (holds, xs(trace), str(trace.steps[1].action)) == (False, [1, 2], "Up")


def test_an_undefined_step_is_an_error_that_changes_nothing(stepper):
    with pytest.raises(RiataError, match="cannot divide 4 by 0"):
        stepper.assume_transition(2)
    assert stepper.assume_state({"x": 1}) is True
    assert stepper.assume_transition(2) is True
    assert xs(stepper.trace()) == [1, 4]


def test_a_snapshot_takes_back_assumptions(stepper):
    before = stepper.snapshot()
    assert stepper.assume_state({"x": 0}) is True
    assert stepper.assume_state({"x": 1}) is False
    assert stepper.value("Double") == 0
    stepper.restore(before)
    assert stepper.assume_state({"x": 1}) is True
    assert stepper.value("Double") == 2


def test_next_model_goes_through_every_value(stepper):
    first, second = stepper.next_model("Double"), stepper.next_model("Double")
    assert {first[0], second[0]} == {0, 2}
    assert (first[1:], second[1:]) == ((True, True), (True, False))
    assert stepper.next_model("Double") == (None, False, False)


def test_compacting_goes_on_from_one_state(counter):
    with Stepper(counter) as stepper:
        start = stepper.snapshot()
        for _ in range(4):
            stepper.assume_transition(0)
            stepper.step()
        stepper.assume_state({"x": 4})
        assert stepper.compact(start) is True
        assert stepper.assume_transition(1) is True
        assert xs(stepper.trace()) == [4, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.step(), "no transition has been assumed"),
        (lambda s: s.assume_transition(3), "no transition 3"),
        (lambda s: s.assume_transition(-1), "no transition -1"),
        (lambda s: s.assume_state({"y": 1}), "no variable `y`"),
        (lambda s: s.find_failure(0, action=True), "no step yet"),
        (lambda s: s.value("Inv"), "not exported"),
        (lambda s: (s.close(), s.trace()), "closed"),
    ],
)
def test_a_slip_of_the_caller_is_named(stepper, call, message):
    with pytest.raises(ValueError, match=message):
        call(stepper)


def test_a_hard_query_times_out_or_is_interrupted(write_spec):
    with Stepper(loader(write_spec(CUBES, None), symbolic=True)()) as stepper:
        stepper.assume_transition(0)
        stepper.step()
        before = stepper.snapshot()
        assert stepper.assume_transition(0, timeout=0.05) is None
        stepper.restore(before)
        timer = threading.Timer(0.3, stepper.interrupt)
        timer.start()
        with pytest.raises(Cancelled):
            stepper.assume_transition(0)
        timer.join()
        assert xs(stepper.trace()) == [0]


def climb(model, steps):
    with Stepper(model) as stepper:
        for _ in range(steps):
            stepper.assume_transition(0)
            stepper.step()
        return stepper.assume_state({"x": steps}) and xs(stepper.trace())


def test_steppers_work_side_by_side(counter):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda steps: climb(counter, steps), range(1, 9)))
    assert found == [list(range(1, steps + 1)) for steps in range(1, 9)]


def test_memory_returns_after_many_are_closed(counter):
    def resident_after(count):
        for _ in range(count):
            climb(counter, 1)
        gc.collect()
        return psutil.Process().memory_info().rss

    level = resident_after(20)
    assert resident_after(200) - level < 40 << 20, "a context that is left takes megabytes"
