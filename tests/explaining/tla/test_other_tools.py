"""Each tool spells values, and makes choices, in its own way. Its sound traces are explained."""

import json
from pathlib import Path

import pytest

import riata
from riata.core.values import ModelValue, function
from riata.semantics.matching import LOGS, TRACES, UNIT


@pytest.fixture
def explain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def explained(body, trace, config="INIT Init NEXT Next INVARIANT Inv", **options):
        extends = "EXTENDS Integers, Sequences, SequencesExt, TLC, Apalache"
        Path("M.tla").write_text(f"---- MODULE M ----\n{extends}\nVARIABLE x\n{body}\n====")
        if config:
            Path("M.cfg").write_text(config)
        Path("trace").write_text(json.dumps(trace))
        return riata.explain("trace", spec="M.tla", **options)[0]

    return explained


def itf(*values, **constants):
    states = [{"x": value} for value in values]
    return {"params": list(constants), "states": [states[0] | constants, *states[1:]]}


@pytest.mark.parametrize(
    ("next", "after"),
    [
        ("CHOOSE n \\in 1..3 : n > 1", 3),
        ("Guess(1..5)", 4),
        ("[i \\in 1..2 |-> Guess(1..3)]", [3, 2]),
        ("SetToSeq(1..3)", [3, 1, 2]),
    ],
)
def test_another_choice_fits(explain, next, after):
    body = f"Init == x = <<>>\nPick == x' = <<{next}>>\nNext == Pick\nInv == x = <<>>"
    found = explain(body, itf([], [after]))
    assert (found.verdict, found.warnings) == (False, ())
    assert found.trace.steps[1].action.name == "Pick"


def test_the_property_is_evaluated_with_the_other_choice(explain):
    body = "C == CHOOSE n \\in 1..2 : TRUE\nInit == x = 0\nNext == x' = C\nInv == x # C"
    assert explain(body, itf(0, 2)).summary.startswith("Inv fails at step 1")


@pytest.mark.parametrize(
    "next", ["= CHOOSE n \\in 2..3 : TRUE", "= Guess(2..3)", "\\in Nat \\ {1}"]
)
def test_what_no_choice_gives_is_refused(explain, next):
    with pytest.raises(riata.RiataError, match="no action of M leads from step 0"):
        explain(f"Init == x = 0\nNext == x' {next}\nInv == x = 0", itf(0, 1))


def test_a_step_that_only_a_solver_can_take_is_marked(explain):
    found = explain("Init == x = 0\nNext == \\E n \\in Nat : x' = n\nInv == x = 0", itf(0, 7))
    assert found.verdict is False
    assert [warning.code for warning in found.warnings] == ["unconfirmed"]


def test_constants_come_from_the_trace_and_no_cfg_is_needed(explain):
    body = "CONSTANT N\nInit == x = 0\nNext == x' = x + N\nInv == x < N\nStep == x' < 6"
    trace = itf(0, 3, 6, N=3)
    assert "fails at step 1" in explain(body, trace, None, invariants=["Inv"]).summary
    assert explain(body, trace, None, invariants=["Step"]).verdict is False
    with pytest.raises(riata.RiataError, match="a value for the constant `N`"):
        explain(body, itf(0, 3), None, invariants=["Inv"])


def test_an_invariant_of_whole_traces(explain):
    body = "Init == x = 0\nNext == x' = x + 1\nShort(states) == states[Len(states)].x < 2"
    traces = itf(0, 1), itf(0, 1, 2)
    assert [explain(body, t, None, invariants=["Short"]).verdict for t in traces] == [True, False]


def test_apalache_prefixes_model_values(explain):
    body = "CONSTANT S\nInit == x = <<>>\nNext == \\E s \\in S : x' = (s :> {s})\nInv == x = <<>>"
    after = {"#map": [["ModelValue_b", {"#set": ["ModelValue_b"]}]]}
    found = explain(body, itf([], after), "CONSTANT S = {a, b} INIT Init NEXT Next INVARIANT Inv")
    b = ModelValue("b")
    assert found.trace.steps[1].state["x"] == function({b: frozenset([b])})


def test_a_dump_has_the_text_of_each_key(explain):
    body = "Init == x = <<>>\nNext == x' = ([z |-> {1}, a |-> 2] :> {3})\nInv == x = <<>>"
    states = [[1, {"x": []}], [2, {"x": {"[z |-> {1}, a |-> 2]": [3]}}]]
    assert explain(body, {"counterexample": {"state": states}}).verdict is False


def test_only_logs_count_from_zero():
    from_zero = function({0: "a", 1: "b"})
    assert LOGS.fits(("a", "b"), from_zero) and not TRACES.fits(("a", "b"), from_zero)


def test_quints_unit_fits_at_any_depth():
    def tags(unit):
        return frozenset(function({"tag": tag, "value": unit}) for tag in "AB")

    assert TRACES.fits(tags(()), tags(UNIT)) and not TRACES.fits(tags((1,)), tags(UNIT))


def test_a_step_that_the_file_calls_next_gets_the_name_of_its_action(explain):
    body = "Init == x = 0\nUp(n) == x' = n\nNext == (Up(1) \\/ x' = 5) /\\ TRUE\nInv == x = 0"
    trace = itf(0, 1)
    trace["states"][1]["#meta"] = {"action": "Next", "args": []}
    assert str(explain(body, trace).trace.steps[1].action) == "Up(1)"
