"""The examples do what their comments say. Each count and trace length here is also TLC's."""

import pytest

import riata
from riata import Verdict

on_both_engines = pytest.mark.parametrize("engine", ["interpreted", "compiled"])


@pytest.fixture
def check(repository):
    folder = repository / "examples"

    def check(module, config=None, **options):
        path = folder / f"{config or module}.cfg"
        return riata.check(folder / f"{module}.tla", config=path, **options)

    return check


def test_the_register_is_linearizable(check):
    result = check("Register")
    assert (result.verdict, result.engine) == (Verdict.OK, "compiled")
    assert (result.distinct, result.depth) == (839_852, 37)
    assert (result.unused_actions, result.warnings) == ((), ())


@on_both_engines
def test_an_expired_lease_loses_an_update(check, engine):
    result = check("Lease", engine=engine)
    assert (result.verdict, result.property) == (Verdict.VIOLATION, "NoLostUpdate")
    assert sorted(step.action.name for step in result.trace.steps[1:]) == [
        *("Acquire", "Acquire", "CheckLease", "CheckLease", "Expire", "Write", "Write")
    ]
    last = result.trace.steps[-1].state
    assert (last["counter"], last["writes"]) == (1, 2)


def test_a_slow_reader_refills_the_cache(check):
    result = check("Cache", engine="interpreted")
    assert (result.verdict, result.property) == (Verdict.VIOLATION, "Fresh")
    assert (len(result.trace.steps), result.trace.steps[-1].action.name) == (6, "Fill")


@on_both_engines
def test_fencing_mends_the_lease(check, engine):
    result = check("Lease", "LeaseFenced", engine=engine)
    assert (result.verdict, result.distinct, result.depth) == (Verdict.OK, 206, 13)


@on_both_engines
def test_a_strongly_fair_link_delivers(check, engine):
    result = check("Courier", engine=engine)
    assert (result.verdict, result.distinct, result.depth) == (Verdict.OK, 105, 16)


@on_both_engines
def test_a_weakly_fair_link_may_lose_every_copy(check, engine):
    result = check("Courier", "CourierWeak", engine=engine)
    assert (result.verdict, result.property) == (Verdict.LIVENESS, "SentArrives")
    trace = result.trace
    loop = [*(step.action for step in trace.steps[trace.loop + 1 :]), trace.loop_action]
    assert {str(action) for action in loop} == {"Send", "LoseParcel(1)"}
