"""`Explorer`, the Python class."""

import pytest

from riata import RiataError, Verdict, show
from riata.api.exploring import Explorer

TILL = r"""EXTENDS Integers
VARIABLES cash, log
Init == cash \in 0..2 /\ log = [open |-> TRUE, sales |-> {}]
Sell == \E price \in 1..3 : cash' = cash + price /\ log' = [log EXCEPT !.sales = @ \cup {price}]
Refund == cash >= 5 /\ cash' = cash - 5 /\ UNCHANGED log
Next == Sell \/ Refund
Small == cash < 5
Rising == cash' > cash
Double == 2 * cash"""


@pytest.fixture
def till(write_spec):
    spec = write_spec(TILL, config=None)
    with Explorer(spec, invariants=["Small", "Rising"], exports=["Double"]) as explorer:
        yield explorer


def take(explorer, name):
    is_enabled = explorer.assume(explorer.transitions.index(name))
    if is_enabled:
        explorer.step()
    return is_enabled


def cash(trace):
    return [step.state["cash"] for step in trace.steps]


def test_transitions_are_those_of_init_and_then_of_next(till):
    assert (till.transitions, till.trace()) == (("Init",), None)
    assert take(till, "Init")
    assert till.transitions == ("Sell", "Refund")


def test_a_disabled_transition_changes_nothing(till):
    take(till, "Init")
    assert take(till, "Refund") is False
    assert len(till.trace().steps) == 1
    assert take(till, "Sell")
    assert take(till, "Refund")
    assert cash(till.trace()) == [2, 5, 0]


def test_check_is_about_every_execution_and_explains(till):
    take(till, "Init")
    assert till.check().verdict is Verdict.OK
    take(till, "Sell")
    result = till.check()
    assert (result.verdict, result.property, cash(result.trace)) == ("violation", "Small", [2, 5])
    assert [cause.atom for cause in result.explanation.causes] == ["cash < 5"]


def test_a_violation_is_explained_with_the_constants_that_the_solver_chose(write_spec):
    body = r"""EXTENDS Integers CONSTANT N VARIABLE x
Some == N \in 1..3
Init == x = 2 * N
Next == UNCHANGED x
Small == x < N + 3"""
    with Explorer(write_spec(body, config=None), cinit="Some", invariants=["Small"]) as explorer:
        explorer.assume()
        result = explorer.check()
    assert result.trace.steps[0].state["x"] == 6
    assert [cause.atom for cause in result.explanation.causes] == ["x < N + 3"]


def test_action_invariants_are_checked_before_the_step(till):
    take(till, "Init")
    till.assume(till.transitions.index("Sell"))
    assert till.check().verdict is Verdict.OK
    till.step()
    till.assume(till.transitions.index("Refund"))
    assert till.check().property == "Rising"


def test_python_values_narrow_the_state_and_rollback_undoes_that(till):
    take(till, "Init")
    start = till.snapshot()
    assert till.assume()
    till.step()
    assert till.assume_state({"cash": 1, "log": {"open": True, "sales": {1}}})
    assert (cash(till.trace()), till.value("Double")) == ([0, 1], 2)
    assert show(till.trace().steps[1].state["log"]) == "[open |-> TRUE, sales |-> {1}]"
    assert till.assume_state({"cash": 2}) is False
    later = till.snapshot()
    till.rollback(start)
    assert till.assume_state({"cash": 2})
    assert cash(till.trace()) == [2]
    with pytest.raises(ValueError, match="snapshot"):
        till.rollback(later)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda till: till.step(),
        lambda till: till.assume(1),
        lambda till: till.assume(-1),
        lambda till: till.assume("Init"),
        lambda till: till.rollback(-1),
        lambda till: take(till, "Init") and till.assume_state({"coins": 1}),
        lambda till: take(till, "Init") and till.assume_state({"cash": 0.5}),
        lambda till: take(till, "Init") and till.value("Triple"),
        lambda till: till.close() or till.assume(0),
    ],
)
def test_misuse_is_a_value_error(till, misuse):
    with pytest.raises(ValueError):
        misuse(till)


def test_a_faulty_spec_raises_its_diagnostic(write_spec):
    with pytest.raises(RiataError) as raised:
        Explorer(write_spec("Init == nothing"))
    assert raised.value.diagnostic.code == "unknown-name"


def test_what_is_about_whole_behaviours_is_not_passed_over_in_silence(write_spec):
    text = TILL + "\nShort(history) == DOMAIN history = {1}\nEmpty == [](cash = 0)"
    spec = write_spec(text, "INIT Init NEXT Next PROPERTY Empty")
    with pytest.raises(RiataError, match="cannot check `Short`, which is a trace invariant"):
        Explorer(spec, invariants=["Short"])
    with Explorer(spec) as explorer:
        explorer.assume()
        assert [each.message for each in explorer.check().warnings] == ["`Empty` is not checked"]
