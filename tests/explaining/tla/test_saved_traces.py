"""A trace that Riata saved is explained as the run that found it explained it."""

import json

import pytest

from riata.core.diagnostics import RiataError, Source
from riata.core.stack import DeepCall
from riata.explaining.tla.findings import explain_finding
from riata.formats.itf import encode_trace
from riata.formats.reading import read

PARITY = r"""VARIABLE n
Tick == n' = n + 1
Spec == n = 0 /\ [][Tick]_n /\ WF_n(Tick)
Parity == n % 2
Settles == <>[](n % 2 = 0)"""
BY_PARITY = "SPECIFICATION Spec VIEW Parity PROPERTY Settles"
RACE = r"""CONSTANT P
VARIABLE at
Init == at = [p \in P |-> 0]
Step(p) == (\A q \in P : at[p] <= at[q]) /\ at' = [at EXCEPT ![p] = @ + 1]
Next == \E p \in P : Step(p)
Spec == Init /\ [][Next]_at /\ \A p \in P : WF_at(Step(p))
Lead == [p \in P |-> \E q \in P : at[p] > at[q]]
Short == [first |-> TRUE]
Alike == Permutations(P)
Level == <>[](\A p, q \in P : at[p] = at[q])
Low == \A p \in P : at[p] < 2
Even == \A p, q \in P : at[p] = at[q]
Slow == [][\A p \in P : at'[p] < 2]_at
"""
IN_RACE = "CONSTANT P = {a, b} SPECIFICATION Spec "
SMALL = "VARIABLE n\nInit == n = 0\nNext == %s\nSpec == Init /\\ [][Next]_n\n"
FAILURES = {
    "loop on views": (PARITY, BY_PARITY),
    "loop on views, with model values": (RACE, IN_RACE + "VIEW Lead PROPERTY Level"),
    "invariant under a view": (RACE, IN_RACE + "VIEW Lead INVARIANT Even"),
    "symmetry": (RACE, IN_RACE + "SYMMETRY Alike INVARIANT Low"),
    "alias": (RACE, IN_RACE + "ALIAS Short INVARIANT Low"),
    "action property": (RACE, IN_RACE + "SYMMETRY Alike PROPERTY Slow"),
    "stuttering": (SMALL % "n' = 1" + "Ends == <>(n = 1)", "SPECIFICATION Spec PROPERTY Ends"),
    "one state": (SMALL % "n' = 1" + "One == n = 1", "SPECIFICATION Spec INVARIANT One"),
    "deadlock at once": (SMALL % "n > 0 /\\ n' = 1", "SPECIFICATION Spec"),
    "deadlock": (SMALL % "n < 3 /\\ n' = n + 1", "SPECIFICATION Spec"),
    "assertion": (SMALL % 'Assert(n < 2, "big") /\\ n\' = n + 1', "SPECIFICATION Spec"),
    "level": (SMALL % 'TLCGet("level") < 4 /\\ n\' = n + 1', "SPECIFICATION Spec"),
}


def explain_saved(model, trace):
    (finding,) = read(Source("trace", json.dumps(encode_trace(trace))))
    return DeepCall(lambda: explain_finding(model, finding)).result()[0]


@pytest.mark.parametrize("name", FAILURES)
def test_a_saved_trace_gets_the_same_explanation(explain, load, name):
    found = explain(*FAILURES[name])
    again = explain_saved(load(*FAILURES[name]), found.trace)
    assert again.verdict is False
    assert (again.summary, again.notes) == (found.summary, found.notes)
    assert [each.reason for each in again.suspects] == [each.reason for each in found.suspects]
    assert [each.code for each in again.warnings] == ["view-loop"] * name.startswith("loop on")


def test_the_step_that_closes_a_loop_on_equal_views_is_told_as_it_is(explain):
    found = explain(PARITY, BY_PARITY)
    assert [event.does for event in found.story.events] == ["sets n to 1", "sets n to 2"]
    assert "WF_n(Tick) is met, because its action is taken in the loop." in found.notes


def test_without_the_view_that_loop_is_refused(explain, load):
    trace = explain(PARITY, BY_PARITY).trace
    with pytest.raises(RiataError, match="from step 1 of the trace back to step 0"):
        explain_saved(load(PARITY, "SPECIFICATION Spec PROPERTY Settles"), trace)
