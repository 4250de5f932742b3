"""What a verdict is about, at the edges of a search: its bound, its limits and its samples."""

import _thread
import threading
from functools import partial

import pytest

import riata
from riata.engines.common.job import Job
from riata.engines.common.limits import Limits
from riata.engines.common.options import Options
from riata.engines.common.replay import Replay, Visit
from riata.frontend import elaborate
from riata.views.result import render

ENGINES = ["interpreted", "compiled"]
FUSE = """EXTENDS Integers, TLC
VARIABLE left
Init == left = 3
Next == left > 0 /\\ left' = left - 1
Spec == Init /\\ [][Next]_left /\\ WF_left(Next)
Burning == left > 0
Relit == []<>(left = 3)
Few == left < 9
Odd == left' = left - 1 /\\ PrintT(left) /\\ Assert(left > 1, "spent")"""


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("config", "failure"),
    [("", "deadlock"), ("PROPERTY Relit CHECK_DEADLOCK FALSE", "liveness")],
)
def test_a_behaviour_that_ends_exactly_at_the_bound(engine, config, failure, write_spec):
    spec = write_spec(FUSE, f"SPECIFICATION Spec {config}")
    short, exact = (riata.check(spec, engine=engine, length=length) for length in (2, 3))
    assert (short.verdict, short.bound, short.distinct, short.generated) == ("ok", 2, 3, 3)
    assert (exact.verdict, len(exact.trace.steps)) == (failure, 4)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_simulation_finds_a_deadlock_exactly_at_the_bound(engine, write_spec):
    spec = write_spec(FUSE)
    short, exact = (riata.simulate(spec, engine=engine, length=n, max_run=3) for n in (2, 3))
    assert (short.verdict, exact.verdict, len(exact.trace.steps)) == ("ok", "deadlock", 4)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("function", [riata.check, partial(riata.simulate, max_run=1)])
def test_a_step_past_the_bound_neither_prints_nor_fails(function, engine, write_spec):
    printed = []
    spec = write_spec(FUSE, "INIT Init NEXT Odd")
    result = function(spec, engine=engine, length=2, on_print=printed.append)
    assert (result.verdict, printed) == ("ok", ["3", "2"])


def test_the_closing_lines_name_what_was_left_out_and_what_narrowed_the_search(run, write_spec):
    module = FUSE + "\nDrawn == RandomElement({1}) = 1\nSeen == left"
    config = "SPECIFICATION Spec INVARIANT Burning PROPERTY Relit CONSTRAINT Drawn VIEW Seen"
    write_spec(module, f"{config} CHECK_DEADLOCK TRUE")
    asked = "check", "Spec.tla", "--inv", "Few", "--no-deadlock", "--seed", "7"
    assert (
        "No error found.\nChecked: invariant Few.\n"
        "Left out: invariant Burning; property Relit; deadlock.\n"
        "Rests on: constraint Drawn; view Seen; random sample RandomElement (--seed 7).\n"
    ) in run(*asked, "--engine", "interpreted").out
    document = run(*asked, "--json").document
    assert document["checked"] == [{"role": "invariant", "name": "Few"}]
    assert [entry["name"] for entry in document["left_out"]] == ["Burning", "Relit", ""]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_simulation_checks_liveness_only_if_it_closes_a_fair_loop(engine, write_spec):
    spec = write_spec(FUSE + "\nEnds == <>(left = 0)", "SPECIFICATION Spec CHECK_DEADLOCK FALSE")

    def simulate(length, *invariants):
        asked = {"properties": ["Ends"], "invariants": invariants}
        return riata.simulate(spec, engine=engine, length=length, max_run=2, workers=1, **asked)

    assert simulate(3).extent.checked == (("property", "Ends"),)
    assert (simulate(2).verdict, simulate(2).error.code) == ("unknown", "no-fair-behaviour")
    assert simulate(2, "Few").extent.left_out == (("property", "Ends"),)


@pytest.mark.parametrize(
    ("config", "verdict", "code"),
    [
        ("INVARIANT Waiting", "error", "unsupported"),
        ("PROPERTY Nobody", "unknown", "trivial-property"),
        ("CONSTRAINT Nothing", "unknown", "empty-init"),
        ("_POSSIBLE Nothing", "assumption", "never-possible"),
    ],
)
def test_a_simulation_passes_nothing_that_it_did_not_check(config, verdict, code, write_spec):
    module = FUSE + '\nWaiting == TLCGet("queue") >= 0\nNobody == \\A i \\in {} : <>(left = i)'
    spec = write_spec(module + "\nNothing == left > 9", f"SPECIFICATION Spec {config}")
    result = riata.simulate(spec, engine="interpreted", max_run=2, check_deadlock=False)
    assert (result.verdict, result.error.code) == (verdict, code)


@pytest.mark.parametrize(
    ("function", "engine"),
    [(riata.check, "interpreted"), (riata.check, "compiled"), (riata.simulate, "interpreted")],
)
@pytest.mark.parametrize(
    ("config", "verdict"),
    [("", "deadlock"), ("INVARIANT Burning", "violation"), ("PROPERTY Relit", "liveness")],
)
def test_ctrl_c_in_a_replay_keeps_the_trace(
    function, engine, config, verdict, write_spec, monkeypatch
):
    def endless(replay, visits):
        _thread.interrupt_main()
        replay._evaluator.cancel_token.hold(True)
        replay._evaluator.cancel_token.check()

    monkeypatch.setattr(Replay, "trace", endless)
    monkeypatch.setattr("riata.engines.simulation.run._PATIENCE", 0.01)
    spec = write_spec(FUSE, f"SPECIFICATION Spec {config}")
    result = function(spec, engine=engine, check_deadlock=not config)
    assert (result.verdict, result.replayed, result.stopped) == (verdict, False, "interrupted")
    assert [step.state["left"] for step in result.trace.steps] == [3, 2, 1, 0]


def test_a_timeout_in_the_explanation_keeps_the_trace(write_spec, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("riata.explaining.tla.explain_failure", lambda *_, **__: released.wait())
    monkeypatch.setattr(Limits, "allow_at_least", lambda self, _: setattr(self, "started", -1e9))
    result = riata.check(write_spec(FUSE), engine="interpreted", timeout=60)
    released.set()
    assert (result.verdict, result.stopped, result.explanation) == ("deadlock", "timeout", None)
    assert (result.replayed, len(result.trace.steps)) == (True, 4)


def test_a_replay_tests_the_known_step_and_does_not_search_for_it(write_spec):
    module = """EXTENDS Naturals
VARIABLES x, f
Many == 1..1000000000
Init == \\E a, b \\in Many : x = a /\\ f = <<b, 0>>
Pay(n, m) == x' = x + n /\\ f' = [f EXCEPT ![2] = m]
Hidden(n) == x' = n \\div 2 /\\ f' = f
Next == (\\E n \\in 1..99 : Hidden(n)) \\/ \\E n, m \\in Many : f[2] = 0 /\\ Pay(n, m)"""
    job = Job(elaborate.load(write_spec(module)), Options(), print)
    job.prepare()
    states = [(10**8, (10**9, 0)), (10**9, (10**9, 7 * 10**8)), (40, (10**9, 7 * 10**8))]
    trace = Replay(job, tuple).trace([Visit(state, 0) for state in states])
    assert [str(step.action) for step in trace.steps[1:]] == [
        "Pay(900000000, 700000000)",
        "Hidden(80)",
    ]


def test_ctrl_c_while_a_failure_is_laid_out_keeps_it(run, write_spec, monkeypatch):
    def interrupted(*given):
        monkeypatch.setattr("riata.views.result.render", render)
        raise KeyboardInterrupt

    monkeypatch.setattr("riata.views.result.render", interrupted)
    write_spec(FUSE)
    ended = run("check", "Spec.tla", "--engine", "interpreted")
    assert (ended.code, "Deadlock after 3 steps" in ended.out) == (11, True)


def test_a_bound_within_which_no_fair_behaviour_loops_leaves_liveness_out(write_spec):
    module = """EXTENDS Naturals
VARIABLE x
Spec == x = 0 /\\ [][x' = (x + 1) % 9]_x /\\ WF_x(x' = (x + 1) % 9)
Ends == <>(x = 99)"""
    spec = write_spec(module, "SPECIFICATION Spec PROPERTY Ends")
    extent = riata.check(spec, engine="interpreted", length=3).extent
    assert extent.checked == (("deadlock", ""),)
    assert str(extent.left_out[0]).startswith("property Ends (no fair behaviour")
