"""Recordings at their limits, on levels that are wide enough for blocks."""

import pytest

import riata

HEAD = "EXTENDS Integers, Sequences, FiniteSets, TLC, Bags\n"
PLAIN = "INIT Init\nNEXT Next\nCHECK_DEADLOCK FALSE\n"


@pytest.fixture
def check(write_spec):
    def checked(body, config="", **options):
        options = {"engine": "compiled", "workers": 1} | options
        return riata.check(write_spec(HEAD + body, PLAIN + config), **options)

    return checked


def test_a_branch_is_found_again_after_an_empty_bag_stops_the_recording(check):
    """There are too many selections, so the last choices range over all of the set."""
    result = check(r"""VARIABLES net, bag, n, k
Init == /\ net = {[to |-> 1], [to |-> 600]} /\ n = 0 /\ k \in 0..3
        /\ bag = IF k < 2 THEN [a |-> 1] :> 1 ELSE <<>>
Next == \E p \in 1..600 : /\ n = 0 /\ bag' = bag (-) ([a |-> 2] :> 1)
                          /\ \E m \in net : m.to = p /\ n' = p + k /\ UNCHANGED <<net, k>>""")
    assert (result.verdict, result.distinct) == ("ok", 12)


def test_a_branch_is_found_again_after_an_effect_stops_the_recording(check):
    body = r"""VARIABLES net, k
Init == net = {[to |-> 1], [to |-> 600]} /\ k \in 0..3
Next == UNCHANGED <<net, k>>
Inv == /\ k < 2 \/ TLCGet("level") = 1
       /\ \A p \in 1..600 : \A m \in net : m.to = p => p + k # 603"""
    assert check(body, "INVARIANT Inv").verdict == "violation"


def test_one_part_of_a_tuple_of_variables_needs_values_for_all(check):
    result = check(r"""VARIABLES x, y
vars == <<x, y>>
Init == x \in 0..15 /\ y = 0
Next == y < 2 /\ x' = x /\ vars'[1] = x /\ y' = y + 1""")
    assert (result.verdict, result.error.code) == ("error", "unassigned-variable")


@pytest.mark.parametrize("engine", ["compiled", "interpreted"])
@pytest.mark.parametrize("others", [1, 600])
def test_a_bad_step_that_two_actions_take_is_reported_once(check, engine, others):
    body = rf"""VARIABLES x, y
Init == x = 0 /\ y = 0
Next == x = 0 /\ x' = 1 /\ (y' \in 0..{others} \/ y' = 0)
Rises == [][y' > y]_x"""
    result = check(body, "PROPERTY Rises", engine=engine, max_errors=5)
    assert (result.verdict, len(result.further)) == ("violation", 0)
