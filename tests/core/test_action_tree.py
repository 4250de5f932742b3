"""Which definition names a step, on every engine and command."""

import json

import pytest

import riata
from riata.core.ir import Analysis
from riata.core.ir.action_tree import ActionTree
from riata.frontend import elaborate

HEAD = r"""EXTENDS Naturals
VARIABLES role, term, net, history
Init == role = [i \in 1..2 |-> "idle"] /\ term = [i \in 1..2 |-> 0] /\ net = {} /\ history = {}
Send(m) == net' = net \cup {m}
Discard(m) == net' = net \ {m}
Reply(r, m) == net' = (net \ {m}) \cup {r}
Ask(i) == /\ term[i] = 0 /\ term' = [term EXCEPT ![i] = 1]
          /\ Send([type |-> "ask", to |-> 3 - i]) /\ UNCHANGED role
Answer(i, m) == /\ \/ term[i] = 0 /\ Reply([type |-> "yes", to |-> 3 - i], m)
                   \/ term[i] # 0 /\ Discard(m)
                /\ UNCHANGED <<role, term>>
Win(i, m) == role' = [role EXCEPT ![i] = "leader"] /\ Discard(m) /\ UNCHANGED term
Ignore(m) == FALSE /\ Discard(m) /\ UNCHANGED <<role, term>>
Receive(m) == LET i == m.to IN \/ m.type = "ask" /\ Answer(i, m)
                               \/ m.type = "yes" /\ (Ignore(m) \/ Win(i, m))
Lose(m) == Discard(m) /\ UNCHANGED <<role, term>>
Note == history' = history \cup {term}
NoLeader == \A i \in 1..2 : role[i] # "leader"
"""
ANY = r"(\E i \in 1..2 : Ask(i)) \/ (\E m \in net : Receive(m) \/ Lose(m))"
ALL = ["Ask", "Answer", "Ignore", "Win", "Lose"]
RAFT_LIKE = rf"Next == ({ANY}) /\ history' = history \cup {{term}}"
CHECKED = "INIT Init\nNEXT Next\nINVARIANT NoLeader\nCHECK_DEADLOCK FALSE"


@pytest.mark.parametrize(
    ("next", "names"),
    [
        (RAFT_LIKE, ALL),
        (rf"Next == Note /\ ({ANY})", ALL),
        (rf"Any == {ANY}  Next == history # {{1}} /\ Note /\ Any", ALL),
        (r"Next == \E i \in 1..2 : Ask(i) /\ Note", ["Ask"]),
        (
            r"Next == (Ask(1) /\ UNCHANGED history) \/ \E m \in net : Lose(m) /\ Note",
            ["Ask", "Lose"],
        ),
        (
            r"Next == IF net = {} THEN Ask(1) /\ Note ELSE UNCHANGED <<role, term, net, history>>",
            ["Ask", "Next"],
        ),
        (r"Next == Send(1) /\ Note /\ UNCHANGED <<role, term>>", ["Next"]),
        (
            r"On(m) == CASE m.type = 1 -> Answer(1, m) [] OTHER -> Win(1, m)"
            r"  Next == \E m \in net : On(m) /\ Note",
            ["Answer", "Win"],
        ),
        (r"Step == history = {} /\ Ask(1) /\ Note  Next == Step \/ Note", ["Step", "Note"]),
    ],
)
def test_the_actions(write_spec, next, names):
    model = elaborate.load(write_spec(HEAD + next))
    assert [action.name for action in ActionTree(model.next, Analysis()).actions] == names


@pytest.mark.parametrize("engine", ["interpreted", "compiled", "symbolic"])
def test_a_trace_is_named_down_to_the_handler(write_spec, engine):
    result = riata.check(write_spec(HEAD + RAFT_LIKE, CHECKED), engine=engine)
    actions = [step.action for step in result.trace.steps[1:]]
    assert [action.name for action in actions] == ["Ask", "Answer", "Win"]
    assert actions[2].args[0] == actions[0].args[0]


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_coverage_and_statistics_count_handlers(write_spec, engine):
    spec = write_spec(HEAD + RAFT_LIKE, CHECKED.replace("INVARIANT NoLeader", ""))
    assert riata.check(spec, engine=engine).unused_actions == ("Ignore",)
    counts = riata.simulate(spec, engine=engine, max_run=50, seed=1).simulation.samples[-1].actions
    assert list(counts) == ALL
    assert [name for name in ALL if not counts[name]] == ["Ignore"]


def test_a_deadlock_names_each_blocked_action(write_spec, run):
    printed = run("check", write_spec(HEAD + RAFT_LIKE)).out
    assert "Ask(1) needs term[1] = 0" in printed
    assert "Each of Receive and Lose needs an element of net, which is empty" in printed
    assert "Next" not in printed


def test_another_tools_trace_gets_the_same_names(write_spec, run, tmp_path):
    spec = write_spec(HEAD + RAFT_LIKE, CHECKED)
    trace = run("check", spec, "--json").document["trace"]
    trace["states"] = [{k: v for k, v in s.items() if k != "#meta"} for s in trace["states"]]
    (tmp_path / "other.itf.json").write_text(json.dumps(trace))
    printed = run("explain", "other.itf.json", "--spec", spec).out
    assert "Win(" in printed
    assert "Next" not in printed


def test_each_action_has_the_paths_that_it_reads_and_writes(write_spec, run):
    spec = write_spec(HEAD + RAFT_LIKE, CHECKED)
    listed = {each["name"]: each for each in run("actions", spec, "--json").document["actions"]}
    assert list(listed) == ALL
    assert listed["Win"]["writes"] == ["role[i]", "net", "history"]
    assert listed["Win"]["reads"] == ["term", "net", "history"]
    assert "    writes term[i], net, history" in run("actions", spec).lines


def test_a_key_is_named_as_the_action_names_it(write_spec, run):
    body = r"""EXTENDS Naturals
VARIABLES box, flag
Init == box = [i \in 1..2 |-> [n |-> 0]] /\ flag = 0
Count(k) == box[k].n
Bump(j) == /\ Count(j) < 2 /\ \E other \in 1..2 : box[other].n >= 0
           /\ box' = [box EXCEPT ![j].n = 1] /\ flag' = flag
Next == \E i \in 1..2 : Bump(i)"""
    [bump] = run("actions", write_spec(body), "--json").document["actions"]
    assert (bump["reads"], bump["writes"]) == (["box[_].n", "box[j].n"], ["box[j].n"])
