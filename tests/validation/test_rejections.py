"""What a rejection says."""

import pickle

import pytest

from riata.runtime import Rejected, Spec
from riata.validation.tracking import WINDOW


def step(action, *args, **state):
    return {"action": action, "args": args, "state": state}


ANN = step("Acquire", "ann")
CASES = {
    "a guard is false": (
        [ANN, ANN],
        "Acquire(ann) needs owner # ann, but owner is ann; it was set by Acquire(ann).",
        17,
    ),
    "the effect is wrong": (
        [step("Acquire", "ann", owner="bob")],
        "Acquire(ann) needs owner' = ann, but owner' is bob.",
        14,
    ),
    "something else changes": (
        [ANN, step("Acquire", "bob", token=7)],
        "Acquire(bob) needs UNCHANGED <<owner, token>>, but token changes; "
        "the run changes token from 1 to 7.",
        21,
    ),
    "an argument is not in its set": (
        [step("Acquire", "zed")],
        'Acquire("zed") needs c \\in Clients, which is false.',
        35,
    ),
    "the closest action is not enabled": (
        [ANN, step(None, owner="ann", waiting=["ann"], token=1)],
        "the closest action, Acquire(ann), needs owner # ann, but owner is ann; "
        "it was set by Acquire(ann).",
        17,
    ),
    "the closest action has another effect": (
        [step(None, owner="bob", token=2)],
        "the closest action, Acquire(bob), needs token' = token + 1, but token' is 2 "
        "while token + 1 is 1.",
        14,
    ),
    "the way to an inner action is closed": (
        [ANN, step("Grant", "bob")],
        "Grant(bob) needs owner = None, but owner is ann; it was set by Acquire(ann).",
        19,
    ),
    "no such action": ([step("Aquire")], "there is no action Aquire.", None),
    "too many arguments": ([step("Acquire", 1, 2)], "Acquire takes 1 argument, not 2.", None),
}


@pytest.mark.parametrize(("log", "reason", "line"), CASES.values(), ids=CASES)
def test_the_reason_and_the_conjunct(lock, log, reason, line):
    result = lock.validate(log)
    assert result.explanation.summary == f"Event {len(log)} is not a step of Lock: {reason}"
    if line:
        assert line in [cause.span.line for cause in result.explanation.causes]
        assert f"Lock.tla:{line}:" in result.error.notes[0]


def test_a_wrong_start(lock):
    result = lock.validate([step("Init", token=1)])
    assert result.explanation.summary == "Init fails in the initial state: token is 1, not 0."
    assert result.error.notes == ("token is 1, but Init gives 0",)


def test_hidden_steps_are_shown_and_named(lock_file):
    log = [ANN, step("Acquire", "bob", owner="bob"), step("Acquire", "ann", token=7)]
    result = Spec(lock_file, hidden=["Expire"]).validate(log)
    actions = [str(each.action) for each in result.trace.steps[1:]]
    assert actions == ["Acquire(ann)", "Expire", "Acquire(bob)", "Acquire(ann)"]
    origins = [each.origin for each in result.trace.steps]
    assert origins == [None, "event 1", None, "event 2", "event 3"]
    assert result.explanation.notes[0] == "Hidden actions are assumed at step 2."


def test_the_suspects_are_the_event_and_the_writes_that_the_log_does_not_show(lock):
    log = [step("Acquire", "ann"), step("Release", "bob"), step("Expire", token=1)]
    log += [step("Acquire", "bob"), step("Acquire", "cy"), step("Expire", token=4)]
    explanation = lock.validate(log).explanation
    assert [(s.step, "No event shows" in s.reason) for s in explanation.suspects] == [
        (6, False),
        (5, True),
        (4, True),
    ]
    assert [event.step for event in explanation.story.events if not event.matters] == [2]
    assert explanation.story.events[-1].does == "is rejected: token is 4, but Expire gives 3"


def test_a_long_run_shows_its_end(lock):
    with pytest.raises(Rejected) as raised, lock.follow() as run:
        run.step("Acquire", "ann")
        for _ in range(2 * WINDOW):
            run.step("Release", "bob")
        run.step("Acquire", "ann")
    explanation = raised.value.result.explanation
    assert len(explanation.trace.steps) == WINDOW
    assert explanation.summary.endswith("it has not changed since step 0.")
    assert [explanation.trace.steps[i].origin for i in (0, -1)] == ["event 102", "event 201"]
    assert "(99 steps folded: Release)" in str(raised.value)


def test_a_rejection_can_cross_between_processes(lock):
    with pytest.raises(Rejected) as raised:
        lock.follow().step("Expire")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.result.events) == (str(raised.value), 0)


def test_the_alternative_that_was_taken_gets_the_blame(spec_of):
    spec = spec_of(
        "VARIABLES x, y\nInit == x = 0 /\\ y = 0\n"
        "Next == x < 9 /\\ (UNCHANGED <<x, y>> \\/ (x' = 1 /\\ y' = 2 /\\ y' > x'))"
    )
    summary = spec.validate([step("Next", x=1, y=-1)]).explanation.summary
    assert summary == "Event 1 is not a step of Spec: Next needs y' = 2, but y' is -1."
    summary = spec.validate([step(None, x=1, y=-1)]).explanation.summary
    assert summary.endswith("needs y' = 2, but y' is -1.")


def test_a_choice_from_a_huge_set_is_explained_without_listing_it(spec_of):
    spec = spec_of("VARIABLE x\nInit == x = 0\nNext == x' \\in 1..10^15 /\\ x' % 10^14 = 0")
    assert "Next needs x' % 10^14 = 0" in spec.validate([step("Next", x=5)]).explanation.summary
