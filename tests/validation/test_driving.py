"""Model-based testing, and the example of the lock service."""

import json
import random
import subprocess
import sys

import pytest

import riata
from riata.runtime import Inconclusive, Rejected

STACK = """VARIABLE s
Init == s = <<>>
Push(v) == Len(s) < 3 /\\ s' = Append(s, v)
Pop == s # <<>> /\\ s' = SubSeq(s, 1, Len(s) - 1)
Next == Pop \\/ \\E v \\in 1..3 : Push(v)
Short == Len(s) < 2"""


class Stack:
    def __init__(self):
        self.items = []

    def Push(self, value):
        self.items.append(value)

    def Pop(self):
        self.items.pop()

    def state(self):
        return {"s": self.items}


class Queue(Stack):
    def Pop(self):
        self.items.pop(0)


def steps_of(raised):
    return [str(step.action) for step in raised.value.result.trace.steps[1:]]


def test_every_transition_of_a_small_graph_is_covered(spec_of):
    spec = spec_of(STACK)
    coverage = spec.drive(Stack, runs=6, steps=30, seed=1)
    # A tree of 1 + 3 + 9 + 27 states, whose 39 edges can be taken both ways.
    assert (coverage.states, coverage.transitions, coverage.untried) == (40, 78, 0)
    assert sum(coverage.actions.values()) == 180
    assert "reached 40 states, and took 78 of their 78 transitions" in str(coverage)
    assert spec.drive(Stack, runs=6, steps=30, seed=1) == coverage


def test_what_was_not_covered_is_reported(spec_of):
    with pytest.warns(UserWarning, match="never took a step: Pop"):
        coverage = spec_of(STACK).drive(Stack, runs=1, steps=1)
    assert (coverage.actions, coverage.transitions, coverage.untried) == (
        {"Pop": 0, "Push": 1},
        1,
        6,
    )


def test_the_transitions_that_were_never_taken_are_listed(spec_of):
    coverage = spec_of(STACK).drive(Stack, runs=2, steps=2, seed=3)
    assert len(coverage.untaken) == 3 + 4 * (coverage.states - 1) - coverage.transitions
    for state, action in coverage.untaken:
        assert action.name == "Push" or state["s"]
    assert f"Never taken:\n  {coverage.untaken[0].action} where s = " in str(coverage)


def test_few_steps_are_spent_on_actions_that_change_nothing(spec_of):
    class Counter:
        n = 0

        def Add(self, k):
            self.n += k

        def Look(self): ...

        def Terminating(self): ...

        def state(self):
            return {"n": self.n}

    spec = spec_of(
        "VARIABLE n\nInit == n = 0\nAdd(k) == n < 90 /\\ n' = n + k\nLook == UNCHANGED n\n"
        "Terminating == n >= 90 /\\ UNCHANGED n\n"
        "Next == Look \\/ Terminating \\/ \\E k \\in 5..15 : Add(k)"
    )
    taken = spec.drive(Counter, runs=10, steps=100, seed=1).actions
    assert taken["Terminating"] == 10 and 10 < taken["Look"] < taken["Add"] / 3


@pytest.mark.parametrize("seed", range(5))
def test_a_failure_is_shrunk_to_the_least(spec_of, seed):
    with pytest.raises(Rejected, match=f"seed={seed}") as raised:
        spec_of(STACK).drive(Queue, seed=seed)
    assert steps_of(raised) == ["Push(1)", "Push(2)", "Pop"]
    assert "s[1] is 2, but Pop gives 1" in raised.value.result.error.notes


def test_an_exception_is_shrunk_too_and_every_driver_is_closed(spec_of):
    live = set()

    class Brittle(Stack):
        def __init__(self):
            super().__init__()
            live.add(self)

        def Pop(self):
            if self.items.pop() == 3:
                raise KeyError(3)

        def close(self):
            live.remove(self)

    with pytest.raises(Rejected, match="Pop raised KeyError: 3") as raised:
        spec_of(STACK).drive(Brittle, seed=0)
    assert steps_of(raised) == ["Push(3)", "Pop"]
    assert isinstance(raised.value.__cause__, KeyError)
    assert not live


def test_a_failure_that_does_not_repeat_is_called_so(spec_of):
    drivers = iter([Stack(), Queue()])
    with pytest.raises(Rejected, match="the driver is not deterministic"):
        spec_of(STACK).drive(lambda: next(drivers, Stack()), steps=200, seed=0)


@pytest.mark.parametrize(
    ("methods", "says"),
    [
        ({"Push": Stack.Push}, "no method for Pop, state"),
        (vars(Stack) | {"Pop": Stack.Push}, "Pop must be a method of 0 arguments"),
    ],
)
def test_a_faulty_driver_is_refused_before_any_step(spec_of, methods, says):
    own = {name: method for name, method in methods.items() if callable(method)}
    with pytest.raises(TypeError, match=says):
        spec_of(STACK).drive(type("Driver", (), own))


@pytest.mark.parametrize("shows", [True, False])
def test_the_implementation_may_make_the_specs_choices(spec_of, shows):
    spec = spec_of(
        "VARIABLE d\nInit == d = 0\nRoll == d' \\in 1..2\nClaim == d = 2 /\\ d' = 0\n"
        "Next == Roll \\/ Claim"
    )
    chance = random.Random(0)

    class Die:
        face = 0

        def Roll(self):
            self.face = chance.choice([1, 2])

        def Claim(self):
            assert self.face == 2
            self.face = 0

        def state(self):
            return {"d": self.face} if shows else {}

    if shows:
        assert spec.drive(Die, runs=3).actions["Claim"] > 0
    else:
        with pytest.warns(UserWarning) as caught:
            assert spec.drive(Die, runs=3).unobserved == ("d",)
        assert [str(warning.message) for warning in caught] == [
            "these actions never took a step: Claim",
            "state() gave no variable, so no state was compared",
        ]


@pytest.mark.parametrize("worth", [1, 2])
def test_hidden_actions_may_run_before_the_state_is_read(spec_of, worth):
    spec = spec_of(
        "VARIABLES sent, done\nInit == sent = 0 /\\ done = 0\n"
        "Send == sent < 3 /\\ sent' = sent + 1 /\\ UNCHANGED done\n"
        "Work == done < sent /\\ done' = done + 1 /\\ UNCHANGED sent\nNext == Send \\/ Work",
        hidden=["Work"],
    )

    class Eager:
        sent = 0

        def Send(self):
            self.sent += 1

        def state(self):
            return {"sent": self.sent, "done": self.sent * worth}

    if worth == 1:
        assert spec.drive(Eager, runs=2).actions == {"Send": 6}
    else:
        with pytest.raises(Rejected) as raised:
            spec.drive(Eager)
        assert steps_of(raised) == ["Send"]


def test_a_driver_with_init_is_started_in_each_initial_state(spec_of):
    spec = spec_of(STACK.replace("s = <<>>", "s \\in {<<>>, <<2>>}"))
    starts = set()

    class Preloaded(Stack):
        def Init(self, state):
            starts.add(state["s"])
            self.items = list(state["s"])

    spec.drive(Preloaded, runs=2)
    assert starts == {(), (2,)}


def test_a_drive_that_takes_no_step_is_no_pass(spec_of):
    with pytest.raises(Inconclusive, match="no action is enabled"):
        spec_of(STACK.replace("Len(s) < 3", "Len(s) < 0")).drive(Stack, runs=2)


def test_a_counterexample_is_replayed_on_the_implementation(spec_of, tmp_path):
    spec = spec_of(STACK)
    trace = riata.check(tmp_path / "Spec.tla", invariants=["Short"], engine="interpreted").trace
    driver = Stack()
    spec.replay(lambda: driver, trace)
    assert driver.items == [1, 1]
    with pytest.raises(Rejected, match="Short is false after event 2"):
        spec_of(STACK, invariants=["Short"]).replay(Stack, trace)


def run_in_example(lock_file, *arguments, **options):
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, cwd=lock_file.parent, capture_output=True, text=True, **options)


def test_the_lock_spec_is_sound(lock_file):
    assert riata.check(lock_file, engine="interpreted").verdict is riata.Verdict.OK


def test_validation_finds_the_lock_services_bug(lock_file, lock):
    log = run_in_example(lock_file, "service.py").stdout
    result = lock.validate(map(json.loads, log.splitlines()))
    assert result.explanation.summary == (
        "Event 4 is not a step of Lock: Release(ann) needs UNCHANGED vars, but owner changes; "
        "the run changes owner from bob to None."
    )


def test_model_based_testing_finds_it_and_passes_the_mended_service(lock_file):
    shown = run_in_example(lock_file, "-m", "pytest", "-p", "no:cacheprovider").stdout
    assert "FAILED test_lock.py::test_the_service" in shown
    assert "1 failed, 1 passed" in shown
    assert "the steps are Acquire(ann), Expire, Acquire(bob), Release(ann)" in shown


async def _coroutine():
    raise AssertionError


def _generator():
    yield


async def _async_generator():
    yield


@pytest.mark.parametrize("pop", [_coroutine, _generator, _async_generator])
def test_a_step_whose_code_never_ran_is_no_pass(pop, spec_of):
    class Lazy(Stack):
        def Pop(self):
            return pop()

    with pytest.raises(TypeError, match=r"Lazy\.Pop returned an unfinished"):
        spec_of(STACK).drive(Lazy, seed=1)
