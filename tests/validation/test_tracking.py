"""Which runs are accepted."""

import gc
import random
from itertools import pairwise, repeat

import pytest

from riata import RiataError, Stop, Verdict
from riata.runtime import Inconclusive, Rejected
from riata.validation import tracking

CLOCK = """VARIABLES now, rung
Init == now = 0 /\\ rung = 0
Tick == now' = now + 1 /\\ UNCHANGED rung
Ring == rung' = now /\\ UNCHANGED now
Next == Tick \\/ Ring"""


def failing_event(result):
    return result.events + 1 if result.verdict is Verdict.VIOLATION else result.verdict


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_a_search_of_every_behaviour(spec_of, monkeypatch, seed):
    """On a random graph, with a window so short that most logs outrun it."""
    monkeypatch.setattr(tracking, "WINDOW", 3)
    monkeypatch.setattr(tracking, "MAX_WINDOW", 3 + seed % 3 * 2)
    chance = random.Random(seed)
    states = [(x, y) for x in range(3) for y in range(3)]
    edges = {
        name: {(chance.choice(states), chance.choice(states)) for _ in range(size)}
        for name, size in [("A", 14), ("B", 14), ("H", 4)]
    }
    hidden = ["H"] * (seed % 2)

    def action(name):
        pairs = ", ".join(f"<<{a}, {b}, {c}, {d}>>" for (a, b), (c, d) in edges[name])
        step = "x = e[1] /\\ y = e[2] /\\ x' = e[3] /\\ y' = e[4]"
        return f"{name} == \\E e \\in {{{pairs}}} : {step}\n"

    spec = spec_of(
        "VARIABLES x, y\nInit == x = 0 /\\ y \\in 0..1\n"
        + "".join(map(action, edges))
        + "Next == A \\/ B \\/ H",
        hidden=hidden,
    )

    def after(possible, names):
        return {end for name in names for start, end in edges[name] if start in possible}

    for _ in range(25):
        possible, log = {(0, 0), (0, 1)}, []
        while possible and len(log) < 12:
            for _ in states:
                possible |= after(possible, hidden)
            name = chance.choice(["A", "B", None])
            possible = after(possible, name) if name else possible | after(possible, edges)
            true = chance.choice(sorted(possible) if possible and chance.random() < 0.9 else states)
            shown = [index for index in (0, 1) if chance.random() < 0.4]
            possible = {s for s in possible if all(s[index] == true[index] for index in shown)}
            log.append({"action": name, "state": {"xy"[index]: true[index] for index in shown}})
        result = spec.validate(log)
        assert failing_event(result) == (Verdict.OK if possible else len(log)), log
        if possible:
            witness = [(step.state["x"], step.state["y"]) for step in result.trace.steps]
            assert witness[-1] in possible
            for step, pair in zip(result.trace.steps[1:], pairwise(witness), strict=True):
                assert pair in edges[step.action.name] if step.action else pair[0] == pair[1]


def test_an_unlogged_variable_is_unknown_and_not_unchanged(lock, event):
    assert lock.validate([event("Acquire", "ann"), event("Expire", token=1)]).verdict is Verdict.OK


def test_only_an_event_without_an_action_may_stutter(spec_of, event):
    spec = spec_of(CLOCK, stuttering=["Ping"])
    assert spec.validate([event(now=0), event("Ping", now=0)]).verdict is Verdict.OK
    assert failing_event(spec.validate([event("Tick", now=0)])) == 1
    assert failing_event(spec.validate([event("Ping", now=1)])) == 1


def test_what_surrounds_a_call_still_holds(spec_of, event):
    spec = spec_of(
        "VARIABLES x, n\nInit == x = 0 /\\ n = 0\nSet(v) == x' = v\n"
        "Either == IF n = 0 THEN Set(1) ELSE \\E v \\in {2, 3} : Set(v + x)\n"
        "Next == n < 2 /\\ Either /\\ n' = n + 1"
    )
    assert spec.validate([event("Set", 1), event("Set", 4, n=2)]).verdict is Verdict.OK
    assert failing_event(spec.validate([event("Set", 2)])) == 1
    assert failing_event(spec.validate([event("Set", 1), event("Set", 2)])) == 2
    assert failing_event(spec.validate([event("Set", 1), event("Set", 3), event("Set")])) == 3


def test_logged_values_are_bound_so_sets_may_be_infinite(spec_of, event):
    spec = spec_of(
        "VARIABLES x, s\nInit == x \\in Nat /\\ s = <<>>\n"
        "Add(n) == x' = x + n /\\ UNCHANGED s\n"
        "Fill == s' \\in Seq([k : STRING, v : SUBSET Int]) /\\ UNCHANGED x\n"
        "Next == Fill \\/ \\E n \\in {m \\in Nat : m % 2 = 0} : Add(n)"
    )
    start, filled = event("Init", x=10**30), [{"k": "a", "v": [-1, 5]}]
    run = [start, event("Add", 8, x=10**30 + 8), event("Fill", s=filled)]
    assert spec.validate(run).verdict is Verdict.OK
    assert spec.validate([event(x=5, s=[]), event("Add", 2, x=7)]).verdict is Verdict.OK
    assert failing_event(spec.validate([start, event("Add", 7)])) == 2
    assert failing_event(spec.validate([start, event("Fill", s=[3])])) == 2
    assert failing_event(spec.validate([event("Init", x=-1)])) == 1
    assert "start the log with" in spec.validate([event("Add", 2)]).error.help
    assert "log the value that was chosen" in spec.validate([start, event("Add")]).error.help


def test_a_bound_that_cut_the_search_gives_no_verdict(spec_of, event):
    spec = spec_of(CLOCK, hidden=["Tick"], max_hidden=3)
    assert spec.validate([event("Ring", rung=3), event("Ring", rung=6)]).verdict is Verdict.OK
    result = spec.validate([event("Ring", rung=4)])
    assert result.verdict is Verdict.UNKNOWN
    assert "more than 3 hidden steps before event 1" in result.error.message
    assert spec.validate([event("Rung")]).verdict is Verdict.VIOLATION


def test_dropped_states_are_remembered_until_the_whole_state_is_logged(spec_of, event):
    body = "VARIABLE x\nInit == x \\in 1..9\nStay == UNCHANGED x\nNext == Stay"
    spec, idle = spec_of(body, max_states=3), [event("Stay")] * (tracking.WINDOW + 5)
    assert spec.validate([*idle, event(x=9)]).verdict is Verdict.UNKNOWN
    assert spec.validate([*idle, event(x=2), *idle, event(x=9)]).verdict is Verdict.VIOLATION


def test_a_sparse_log_does_not_wait_for_every_state_that_fits(spec_of):
    spec = spec_of("VARIABLE s\nInit == s = <<>>\nNext == \\E v \\in 0..9 : s' = Append(s, v)")
    with spec.follow() as run:
        for _ in range(3 * tracking.WINDOW):
            run.step("Next")
        assert sum(type(each) is tracking.Node for each in gc.get_objects()) < 50_000
    assert len(run.result.trace.steps) == tracking.WINDOW


def test_a_spec_that_draws_at_random_cannot_reject(spec_of, event):
    spec = spec_of("VARIABLE x\nInit == x = 0\nNext == x' = RandomElement(1..1000000)")
    result = spec.validate([event(x=5)])
    assert result.verdict is Verdict.UNKNOWN
    assert "RandomElement" in result.error.message


def test_constraints_and_the_cfgs_invariants_do_not_apply(spec_of, event):
    config = "INIT Init\nNEXT Next\nCONSTRAINT Early\nINVARIANT Early"
    body, run = f"{CLOCK}\nEarly == now < 2", [event("Tick")] * 3
    assert spec_of(body, config).validate(run).verdict is Verdict.OK
    spec = spec_of(body, config, invariants=["Early"])
    result = spec.validate(run)
    assert (failing_event(result), result.property) == (2, "Early")
    assert result.explanation.summary.startswith("Early fails at step 2: now is 2")
    assert spec.validate([event(rung=0)] * 3).verdict is Verdict.OK  # It may have stuttered.


def test_faults_of_the_spec(spec_of, event):
    body = "VARIABLE x\nInit == x = 0\nNext == x' = {}"
    result = spec_of(body.format("1 \\div x")).validate([event("Next")])
    assert (result.verdict, result.error.span.line) == (Verdict.ERROR, 5)
    assert "while looking for the step at event 1" in result.error.notes
    result = spec_of("ASSUME 1 > 2\n" + body.format(1)).validate([event("Next")])
    assert result.verdict is Verdict.ASSUMPTION
    with pytest.raises(RiataError, match="has no behaviour"):
        spec_of("ASSUME TRUE", "")


def test_a_safety_conjunct_that_is_not_enforced_is_named(spec_of, event):
    body = f"{CLOCK}\nSpec == Init /\\ [][Next]_<<now, rung>> /\\ \\A n \\in {1} : [](now < n)"
    result = spec_of(body, "SPECIFICATION Spec").validate([event("Tick", now=1, rung=0)])
    assert [warning.code for warning in result.warnings] == ["unenforced-conjunct"]


def test_a_timeout_gives_no_verdict(spec_of, event):
    result = spec_of(CLOCK).validate(repeat(event("Tick")), timeout=0.2)
    assert (result.verdict, result.stopped) == (Verdict.UNKNOWN, Stop.TIMEOUT)


@pytest.mark.parametrize("state", [lambda n: {"now": n, "rung": 0}, lambda n: {"rung": 0}])
def test_the_past_is_dropped(spec_of, state):
    with spec_of(CLOCK).follow() as run:
        for now in range(1, 5 * tracking.WINDOW):
            run.step("Tick", state=state(now))
        gc.collect()
        assert sum(type(each) is tracking.Node for each in gc.get_objects()) <= tracking.WINDOW + 1


def test_following_takes_a_copy_of_the_state_at_each_step(lock):
    live = {"owner": None, "waiting": []}
    with lock.follow(lambda: live) as run:
        live["owner"] = "ann"
        run.step("Acquire", "ann", state={"token": 1})
        live["waiting"].append("bob")
        run.step("Acquire", "bob")
    assert (run.result.verdict, run.result.events, run.result.unobserved) == (Verdict.OK, 2, ())


def test_following_raises_at_the_step_and_again_if_that_is_swallowed(lock):
    with pytest.raises(Rejected, match="event 1 is not a step of Lock"), lock.follow() as run:  # noqa: SIM117
        with pytest.raises(AssertionError, match="Expire needs owner # None"):
            run.step("Expire")
    assert run.result.verdict is Verdict.VIOLATION


def test_following_checks_the_start_and_that_something_happened(lock, spec_of):
    with pytest.raises(Rejected, match="does not start in an initial state"):
        lock.follow(lambda: {"token": 1})
    with pytest.raises(RiataError, match="nothing was checked"), lock.follow(lambda: {"token": 0}):
        pass
    with pytest.raises(Inconclusive):
        spec_of(CLOCK, hidden=["Tick"]).follow().step("Ring", state={"rung": 99})


FORK = """VARIABLE x
Init == x = 0
Go == x = 0 /\\ x' \\in {1, 2}
Back == x = 2 /\\ x' = 3
Next == Go \\/ Back
NotTwo == x # 2
Moved == x # 0"""


@pytest.mark.parametrize(
    ("invariant", "hidden", "actions", "says", "xs"),
    [
        ("NotTwo", [], ["Go", "Back"], "NotTwo is false after event 1", [0, 2]),
        ("NotTwo", ["Go"], ["Back"], "NotTwo is false after a hidden step", [0, 2]),
        ("Moved", [], ["Go"], "Moved is false in the initial state", [0]),
    ],
)
def test_an_invariant_must_hold_in_every_state_of_some_behaviour(
    spec_of, event, invariant, hidden, actions, says, xs
):
    spec, run = spec_of(FORK, invariants=[invariant], hidden=hidden), list(map(event, actions))
    result = spec.validate(run)
    assert (result.verdict, result.error.message) == (Verdict.VIOLATION, says)
    assert [step.state["x"] for step in result.trace.steps] == xs
    assert result.events == len(run) - 1
    assert f"up to event {len(run)} " in result.error.notes[0]


def test_a_breach_that_the_run_need_not_have_made_is_no_violation(spec_of, event):
    assert spec_of(FORK, invariants=["NotTwo"]).validate([event("Go")]).verdict is Verdict.OK


def test_only_an_accepted_log_is_true(lock, event):
    logs = [event("Acquire", "ann")], [event("Expire")], []
    assert [bool(lock.validate(log)) for log in logs] == [True, False, False]


def test_a_run_with_a_step_that_was_not_checked_cannot_pass(lock):
    run = lock.follow()
    run.step("Acquire", "ann")
    for go_on in (
        lambda: run.step("Expire", state={"token": 1.5}),
        lambda: run.step("Expire"),
        lambda: run.__exit__(None),
    ):
        with pytest.raises(RiataError, match=r"1\.5 is not a TLA"):
            go_on()
    with pytest.raises(TypeError, match="must return a mapping, not None"):
        lock.follow(lambda: None)
