"""Step facts: guards, picks, writes and their sources."""

import pytest

from riata.core.values import show
from riata.engines.common.options import Options
from riata.engines.explicit.run import run
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.places import Places
from riata.explaining.tla.source import with_values
from riata.explaining.tla.steps import Refusal, step_facts

SPEC = r"""
VARIABLES pc, msgs, queue, seen, noise
Init == pc = 0 /\ msgs = {[to |-> 9]} /\ queue = <<<<>>, <<>>>> /\ seen = <<0, 0>> /\ noise = 0
Send(n) == /\ pc = 0 /\ pc' = 1 /\ msgs' = msgs \cup {[to |-> n]}
           /\ UNCHANGED <<queue, seen>>
Relay == \E m \in msgs :
           /\ pc = 1 /\ m.to = 2 /\ pc' = 2 /\ msgs' = msgs \ {m}
           /\ queue' = [queue EXCEPT ![m.to] = Append(@, pc + 6)]
           /\ seen' = [seen EXCEPT ![1] = 0]
Take == /\ pc = 2 /\ Cardinality({m \in msgs : m.to > 5}) = 1 /\ pc' = 3
        /\ IF queue[2] = <<>> THEN UNCHANGED seen ELSE seen' = [seen EXCEPT ![2] = Head(queue[2])]
        /\ queue' = [queue EXCEPT ![2] = Tail(@)] /\ UNCHANGED msgs
Next == (Send(2) \/ Relay \/ Take) /\ noise' = pc'
Inv == pc < 3
"""


@pytest.fixture
def facts(load):
    model = load(SPEC, "INIT Init NEXT Next INVARIANT Inv")
    return step_facts(Behaviour(model, run(model, Options(engine="interpreted")).trace))


def edits(step):
    places = Places(step.behaviour)
    return [
        (w.edit, w.variable + places.selectors(w.path), show(w.old if w.new is None else w.new))
        for w in step.writes
        if w.variable not in ("pc", "noise")
    ]


def sources(step, variable):
    (write,) = (each for each in step.writes if each.variable == variable)
    return list(map(Places(step.behaviour).text, step.evidence(write).uses))


def test_guards_and_branches(facts):
    guards = [(with_values(facts[3].behaviour, g.site), *g[1:]) for g in facts[3].guards]
    assert guards == [
        ("pc = 2", True, False),
        (r"Cardinality({m \in msgs : m.to > 5}) = 1", True, False),
        ("queue[2] = <<>>", False, True),
    ]


def test_writes_are_narrow_and_include_those_that_change_nothing(facts):
    assert edits(facts[1]) == [("add", "msgs", "[to |-> 2]")]
    assert edits(facts[2]) == [
        ("remove", "msgs", "[to |-> 2]"),
        ("add", "queue[2]", "7"),
        ("set", "seen[1]", "0"),
    ]
    assert edits(facts[3]) == [("remove", "queue[2]", "7"), ("set", "seen[2]", "7")]


def test_sources(facts):
    assert sources(facts[2], "queue") == ["pc"]
    assert sources(facts[3], "seen") == ["queue[2][1]"]
    assert sources(facts[3], "noise") == []


def test_elements(facts):
    def found(step):
        return [(e.access.value, e.variable, e.path, show(e.value)) for e in step.elements]

    assert [(pick.name, show(pick.value)) for pick in facts[2].picks] == [("m", "[to |-> 2]")]
    assert found(facts[2]) == [("picked", "msgs", (), "[to |-> 2]")]
    assert found(facts[3]) == [
        ("counted", "msgs", (), "[to |-> 9]"),
        ("picked", "queue", (2,), "7"),
    ]


def test_a_step_is_taken_again_or_names_the_guard_that_stops_it(facts):
    states = [at.state for at in facts[1].behaviour.contexts]
    assert [facts[step].again(states[step - 1], step) for step in facts] == states[1:]
    stopped = facts[3].again(states[0], 1)
    assert isinstance(stopped, Refusal)
    assert stopped.site.expr.span.text == "pc = 2"
