"""The story is sound, and what is said of a suspect is true."""

import random
from itertools import pairwise

import pytest

from riata.core.results import Result, Verdict
from riata.engines.common.options import Options
from riata.engines.explicit.run import run
from riata.explaining.tla import explain_failure
from riata.explaining.tla.behaviour import Behaviour
from riata.explaining.tla.fitting import fit
from riata.semantics.evaluate import Evaluator
from riata.semantics.library import Host

INVARIANT = "INIT Init NEXT Next INVARIANT Inv"
BALLOTS = r"""
VARIABLES net, promised, accepted, clock
Init == net = {} /\ promised = 0 /\ accepted = {} /\ clock = 0
Send(kind, b) == /\ net' = net \cup {[type |-> kind, ballot |-> b]}
                 /\ UNCHANGED <<promised, accepted, clock>>
Promise == \E m \in net : /\ m.type = "prepare" /\ m.ballot > promised
                          /\ promised' = m.ballot /\ UNCHANGED <<net, accepted, clock>>
Accept == \E m \in net : /\ m.type = "accept"
                         /\ promised' = m.ballot
                         /\ accepted' = accepted \cup {<<promised, m.ballot>>}
                         /\ UNCHANGED <<net, clock>>
Tick == clock < 1 /\ accepted # {} /\ clock' = 1 /\ UNCHANGED <<net, promised, accepted>>
Next == Promise \/ Accept \/ Tick \/ \E b \in 1..2 : Send("prepare", b) \/ Send("accept", b)
Inv == clock = 1 => \A pair \in accepted : pair[1] <= pair[2]
"""
STEPS = [
    "x < 3 /\\ x' = x + 1 /\\ UNCHANGED <<y, bag, queue>>",
    "y' = x /\\ UNCHANGED <<x, bag, queue>>",
    "bag' = bag \\cup {y} /\\ UNCHANGED <<x, y, queue>>",
    "\\E e \\in bag : bag' = bag \\ {e} /\\ UNCHANGED <<x, y, queue>>",
    "Len(queue) < 2 /\\ queue' = Append(queue, x) /\\ UNCHANGED <<x, y, bag>>",
    "queue # <<>> /\\ y' = Head(queue) /\\ queue' = Tail(queue) /\\ UNCHANGED <<x, bag>>",
    "(\\A e \\in bag : e > 1) /\\ x' \\in 0..2 /\\ UNCHANGED <<y, bag, queue>>",
    "Cardinality({e \\in bag : e < x}) = 1 /\\ y' = 3 /\\ UNCHANGED <<x, bag, queue>>",
]
MIXED = "\n".join(
    [
        "VARIABLES x, y, bag, queue",
        "Init == x = 0 /\\ y = 0 /\\ bag = {0} /\\ queue = <<>>",
        *(f"A{index} == {step}" for index, step in enumerate(STEPS)),
        "Next == " + " \\/ ".join(f"A{index}" for index in range(len(STEPS))),
        "Inv == ~(y = 3 /\\ 2 \\in bag)",
    ]
)


def successors(evaluator, state):
    found = []

    def keep(next, taken):
        found.append((taken.definition.name, next))
        return False

    evaluator.successors(state, 1, keep)
    return found


def states_of(model, trace):
    return [tuple(step.state[each.name] for each in model.variables) for step in trace.steps]


def failing_walk(model, evaluator, seed):
    chance, states = random.Random(seed), []
    evaluator.initial_states(lambda state: states.append(state) or True)
    while evaluator.holds(model.invariants[0].expr, states[-1]):
        states.append(chance.choice(successors(evaluator, states[-1]))[1])
    return states


def test_without_the_folded_steps_the_rest_runs_and_fails(load):
    """The search here knows only the names of the steps that were kept."""
    model, folded = load(MIXED, INVARIANT), 0
    evaluator = Evaluator(model, Host())
    for seed in range(8):
        states = failing_walk(model, evaluator, seed)
        trace = fit(model, Behaviour(model, None).trace_of(states, [None] * len(states)))
        result = Result(Verdict.VIOLATION, property="Inv", trace=trace)
        story = explain_failure(model, result, with_suspects=False).story
        reached = {states[0]}
        for event in story.events:
            folded += not event.matters
            if event.matters:
                moves = (move for state in reached for move in successors(evaluator, state))
                reached = {state for name, state in moves if name == event.action.name}
        assert story.is_replayed
        assert not all(evaluator.holds(model.invariants[0].expr, state) for state in reached)
    assert folded > 100


def test_a_story_that_does_not_fail_by_itself_folds_nothing(explain):
    body = r"""VARIABLES x, y
Step == y < 2 /\ y' = y + 1 /\ x' = x
Spec == x = 0 /\ y = 0 /\ [][Step]_<<x, y>> /\ <>(y = 2)
Moves == <>(x = 1)"""
    story = explain(body, "SPECIFICATION Spec PROPERTY Moves CHECK_DEADLOCK FALSE").story
    assert [event.matters for event in story.events] == [True, True]
    assert not story.is_replayed
    assert story.note.endswith("it could not be repeated, so no step is folded.")


def test_the_faulty_step_is_the_first_suspect_although_it_is_not_the_last(explain, load):
    found = explain(BALLOTS, INVARIANT)
    first = found.suspects[0]
    assert (first.action.name, first.span.text) == ("Accept", "m.ballot")
    assert first.step < len(found.trace.steps) - 1
    assert first.reason.startswith(
        "It lowers promised from 2 to 1. It takes a message whose ballot is 1; no guard tests that."
    )
    event = found.story.events[first.step - 1]
    sent = next(e.step for e in found.story.events if "[accept ballot=1]" in e.does)
    assert event.because == f"step {sent} added [accept ballot=1]"


def test_each_passing_behaviour_is_one_of_the_spec_and_passes(explain, load):
    found, model = explain(BALLOTS, INVARIANT), load(BALLOTS, INVARIANT)
    evaluator, failing = Evaluator(model, Host()), states_of(model, found.trace)
    assert len(found.suspects) == 3
    for passing in (suspect.passing for suspect in found.suspects if suspect.passing):
        states = states_of(model, passing.trace)
        assert all(b in dict(map(reversed, successors(evaluator, a))) for a, b in pairwise(states))
        assert all(evaluator.holds(model.invariants[0].expr, state) for state in states)
        assert states[: passing.parts_at] == failing[: passing.parts_at]
        assert states[: passing.parts_at + 1] != failing[: passing.parts_at + 1]
    assert found.suspects[0].passing


def test_suspects_are_repeatable(explain):
    first, second = (explain(BALLOTS, INVARIANT).suspects for _ in range(2))
    assert [(s.step, s.reason) for s in first] == [(s.step, s.reason) for s in second]


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        ("LET ready == x > 5 IN x = 0", "It defines ready on line 6, and never uses it."),
        ("\\E q \\in {1, 2} : x = 0", "It binds q on line 6, and never uses it."),
    ],
)
def test_an_unused_name(explain, guard, reason):
    body = f"""VARIABLES x, y
Init == x = 0 /\\ y = 0
Use == x = 1 /\\ y' = 1 /\\ x' = x
Open == ({guard}) /\\ x' = 1 /\\ y' = y
Next == Open \\/ Use
Inv == y = 0"""
    reasons = {s.action.name: s.reason for s in explain(body, INVARIANT).suspects}
    assert reasons["Open"].startswith(reason)


def test_a_value_is_followed_to_where_it_starts(explain):
    body = r"""VARIABLES a, b, c
Init == a = 0 /\ b = 0 /\ c = 0
Choose == a = 0 /\ a' = 7 /\ UNCHANGED <<b, c>>
Relay == a # 0 /\ b' = a /\ UNCHANGED <<a, c>>
Store == b # 0 /\ c' = b /\ UNCHANGED <<a, b>>
Next == Choose \/ Relay \/ Store
Inv == c < 5"""
    found = explain(body, INVARIANT)
    reason = "The 7 that the failure finds in c starts here; steps 2 and 3 pass it on."
    reason += " Its only guard is a = 0."
    assert reason_of(found, "Choose") == reason
    (source,) = found.story.events[2].changes[0].sources
    assert (source.part.text, source.value, source.written, source.write) == ("b", 7, 2, 0)


def test_a_sum_is_not_said_to_be_passed_on_from_an_equal_number(explain):
    body = r"""VARIABLES net, count
Init == net = {} /\ count = 0
Send == net = {} /\ net' = {[try |-> 1]} /\ count' = count
Take == \E m \in net : m.try > 0 /\ count' = count + 1 /\ net' = net
Next == Send \/ Take
Inv == count = 0"""
    assert "starts here" not in reason_of(explain(body, INVARIANT), "Send")


def test_missing_fairness_blames_no_step(explain):
    body = r"""VARIABLE x
Start == x = 0 /\ x' = 1
Finish == x = 1 /\ x' = 2
Spec == x = 0 /\ [][Start \/ Finish]_x /\ WF_x(Start)
Ends == <>(x = 2)"""
    found = explain(body, "SPECIFICATION Spec PROPERTY Ends CHECK_DEADLOCK FALSE")
    assert found.notes[0] == "Finish stays enabled, but no fairness condition forces it."
    assert found.suspects == ()


def reason_of(found, action):
    return next(each.reason for each in found.suspects if each.action.name == action)


def test_a_refusal_that_is_not_looked_at(explain):
    body = r"""VARIABLES net, votes, won
Init == net = {} /\ votes = 0 /\ won = FALSE
Refuse == net' = net \cup {[type |-> "vote", granted |-> FALSE]} /\ UNCHANGED <<votes, won>>
Count == \E m \in net : m.type = "vote" /\ votes' = 1 /\ UNCHANGED <<net, won>>
Win == votes = 1 /\ won' = TRUE /\ UNCHANGED <<net, votes>>
Next == Refuse \/ Count \/ Win
Inv == ~won"""
    first = explain(body, INVARIANT).suspects[0]
    assert first.action.name == "Count"
    assert first.reason.startswith("It takes a message whose granted is FALSE; no guard tests")


def test_a_message_of_any_type_is_no_sign_while_every_type_is_asked_for(explain):
    body = r"""VARIABLES net, seen, done
Init == net = {} /\ seen = FALSE /\ done = FALSE
Ask == net' = net \cup {[type |-> "ask"]} /\ UNCHANGED <<seen, done>>
Notice == \E m \in net : m \in net /\ seen' = TRUE /\ UNCHANGED <<net, done>>
Answer == \E m \in net : %s /\ seen /\ done' = TRUE /\ UNCHANGED <<net, seen>>
Next == Ask \/ Notice \/ Answer
Inv == ~done"""
    assert "whose type" not in reason_of(explain(body % 'm.type = "ask"', INVARIANT), "Notice")
    assert "whose type" in reason_of(explain(body % "m \\in net", INVARIANT), "Notice")


PHASES = r"""VARIABLES phase, starts
Init == phase = "idle" /\ starts = 0
Start == starts < 2 /\ phase' = "busy" /\ starts' = starts + 1
Stop == phase = "busy" /\ phase' = "dead" /\ UNCHANGED starts
Pause == phase # "dead" /\ starts > 5 /\ phase' = "idle" /\ UNCHANGED starts
Next == Start \/ Stop \/ Pause
Final == [][phase = "dead" => phase' = "dead"]_phase"""


def test_a_guard_that_only_one_step_of_an_action_breaks(explain):
    found = explain(PHASES, "INIT Init NEXT Next PROPERTY Final")
    assert {each.step: each.reason for each in found.suspects}[3] == (
        'phase # "dead", which Pause tests on line 7, is false here, but true for the Start of '
        "step 1. Its only guard is starts < 2."
    )


COMMIT = r"""VARIABLES state, sent, a, b
Init == state = "open" /\ sent = {} /\ a = "" /\ b = ""
Commit == state = "open" /\ state' = "done" /\ sent' = sent \cup {"yes"} /\ UNCHANGED <<a, b>>
Abort == %s /\ state' = "done" /\ sent' = sent \cup {"no"} /\ UNCHANGED <<a, b>>
Keep == "yes" \in sent /\ a' = "yes" /\ UNCHANGED <<state, sent, b>>
Undo == "no" \in sent /\ b' = "no" /\ UNCHANGED <<state, sent, a>>
Next == Commit \/ Abort \/ Keep \/ Undo
Inv == ~(a = "yes" /\ b = "no")"""


def test_the_guard_that_is_said_to_prevent_a_failure_does(explain, load):
    first = explain(COMMIT % "TRUE", INVARIANT).suspects[0]
    assert first.action.name == "Abort"
    assert first.reason.startswith(
        'state = "open", which Commit tests on line 5, is false here; with it as a guard, no '
        "order of these steps fails in this way."
    )
    repaired = load(COMMIT % 'state = "open"', INVARIANT)
    assert run(repaired, Options(engine="interpreted")).verdict is Verdict.OK


def test_a_guard_is_no_repair_if_another_order_of_the_steps_still_fails(explain):
    body = COMMIT.replace('Commit == state = "open"', 'Commit == "yes" \\notin sent') % "TRUE"
    body = body.replace(
        "Next ==", 'Idle == state = "open" /\\ UNCHANGED <<state, sent, a, b>>\nNext == Idle \\/'
    )
    found = explain(body, INVARIANT)
    assert len(found.suspects) == 3
    assert not any("Idle tests" in each.reason for each in found.suspects)


def test_a_bound_on_the_model_is_not_offered_as_a_guard(explain):
    body = r"""VARIABLES ticks, log
Init == ticks = 0 /\ log = <<>>
Tick == ticks < 1 /\ log # <<>> /\ ticks' = 1 /\ UNCHANGED log
Add == log' = Append(log, 0) /\ UNCHANGED ticks
Next == Tick \/ Add
Inv == ~(ticks = 1 /\ Len(log) = 2)"""
    found = explain(body, INVARIANT)
    assert [event.action.name for event in found.story.events] == ["Add", "Tick", "Add"]
    assert not any("ticks < 1, which Tick" in each.reason for each in found.suspects)


def test_the_step_that_loses_data_and_who_takes_it(explain):
    body = r"""VARIABLES log, stored, acked
Init == log = <<<<>>, <<>>>> /\ stored = FALSE /\ acked = FALSE
Store == ~stored /\ stored' = TRUE /\ log' = [log EXCEPT ![2] = <<"a">>] /\ UNCHANGED acked
Crash == \E n \in 1..2 : ~acked /\ log' = [log EXCEPT ![n] = <<>>] /\ UNCHANGED <<stored, acked>>
Ack == stored /\ acked' = TRUE /\ UNCHANGED <<log, stored>>
Next == Store \/ Crash \/ Ack
Inv == acked => log[2] # <<>>"""
    found = explain(body, INVARIANT)
    assert found.suspects[0].reason.startswith('It removes "a" from log[2], where step 1 put it.')
    assert [event.chosen for event in found.story.events] == ["", "n = 2", ""]


def test_a_check_that_has_gone_stale(explain):
    body = r"""VARIABLES open, at, late
Init == open = TRUE /\ at = "check" /\ late = FALSE
Check == at = "check" /\ open /\ at' = "go" /\ UNCHANGED <<open, late>>
Shut == open /\ open' = FALSE /\ UNCHANGED <<at, late>>
Go == at = "go" /\ at' = "in" /\ late' = ~open /\ UNCHANGED open
Next == Check \/ Shut \/ Go
Inv == ~late"""
    assert reason_of(explain(body, INVARIANT + " CHECK_DEADLOCK FALSE"), "Go").startswith(
        "It relies on step 1, which found open; step 2 has made that false."
    )


def test_a_step_that_only_ends_a_process_is_no_suspect(explain):
    body = r"""VARIABLES pc, x, limit
Init == pc = <<"Work", "Idle">> /\ x = 0 /\ limit = 0
Allow == limit = 0 /\ limit' = 2 /\ UNCHANGED <<pc, x>>
Set == pc[1] = "Work" /\ UNCHANGED <<limit, pc>> /\ IF limit' > 1 THEN x' = 1 ELSE x' = 0
End(p) == pc[p] # "Done" /\ pc' = [pc EXCEPT ![p] = "Done"] /\ UNCHANGED <<x, limit>>
Next == Allow \/ Set \/ End(1) \/ End(2)
Inv == pc = <<"Done", "Done">> => x = 0"""
    found = explain(body, INVARIANT + " CHECK_DEADLOCK FALSE")
    assert {each.action.name for each in found.suspects} == {"Allow", "Set"}
    assert found.summary.endswith("x was set by Set at step 2.")
    assert found.story.events[1].because == "limit' > 1 (step 1)"


RELAY = r"""VARIABLES a, b, c
Init == a = 0 /\ b = 0 /\ c = 0
Vote == a = 0 /\ a' = 1 /\ UNCHANGED <<b, c>>
Count == a = 1 /\ b' = a + 1 /\ UNCHANGED <<a, c>>
Declare == b > 0 /\ c' = b + 1 /\ UNCHANGED <<a, b>>
Next == Vote \/ Count \/ Declare
Inv == c < 3
"""


def test_the_first_step_to_break_a_predicate_that_is_not_checked(explain):
    first = explain(RELAY + "Counted == b <= a\nAll == Counted /\\ Inv", INVARIANT).suspects[0]
    assert first.step == 2
    assert first.reason.startswith(
        "It is the first step to break Counted (line 10), which this run does not check."
    )


@pytest.mark.parametrize(
    "definitions",
    [
        "OtherInit == a = 0 /\\ b = 0 /\\ c = 0",
        "Ended == c > 0",
        "Sum == a + b",
        "Partial == <<TRUE>>[b + 1]",
        "Lucky == b = 0 \\/ RandomElement({FALSE})",
        "Slow == (\\A f \\in [1..9 -> 1..9] : f[1] > a - 2) /\\ b = 0",
        "Listed == Cardinality(UNION {SUBSET (1..17)}) > a /\\ b = 0",
        "Large == Cardinality({s \\in SUBSET (1..40) : a \\in s}) > 0 /\\ b = 0",
    ],
)
def test_a_definition_that_is_no_usable_invariant_changes_no_suspect(explain, definitions):
    def said(body):
        return [(each.step, each.reason) for each in explain(body, INVARIANT).suspects]

    assert said(RELAY + definitions) == said(RELAY)


def test_a_replacement_without_end_is_no_error_where_nothing_uses_it(explain):
    body = RELAY + "Old == b = 0\nNew == ~Old\nUnused == Old"
    assert len(explain(body, INVARIANT + " CONSTANT Old <- New").suspects) == 3


@pytest.mark.parametrize(
    "take",
    [
        "\\E m \\in net : Handle(m.ballot)",
        '\\E m \\in net, b \\in 1..2 : m = [type |-> "ask", ballot |-> b] /\\ Handle(b)',
    ],
)
def test_a_ballot_that_is_tested_under_another_name_is_not_called_untested(explain, take):
    body = r"""VARIABLES net, seen, done
Init == net = {} /\ seen = 0 /\ done = FALSE
Ask == net' = {[type |-> "ask", ballot |-> 1]} /\ UNCHANGED <<seen, done>>
Handle(b) == b > seen /\ seen' = b /\ UNCHANGED <<net, done>>
End == seen > 0 /\ done' = TRUE /\ UNCHANGED <<net, seen>>
Next == Ask \/ End \/ %s
Inv == ~done"""
    assert "whose ballot" not in reason_of(explain(body % take, INVARIANT), "Handle")


def test_a_variant_that_breaks_another_invariant_is_not_said_to_pass(explain):
    body = r"""VARIABLES x, y
Init == x = 0 /\ y = 0
Copy == y = 0 /\ y' = x + 1 /\ UNCHANGED x
Set == x = 0 /\ x' = 1 /\ UNCHANGED y
End == y > 0 /\ x = 1 /\ x' = 2 /\ UNCHANGED y
Next == Copy \/ Set \/ End
Inv == ~(x = 2 /\ y = 1)
Other == ~(x = 2 /\ y = 2)"""

    def passing(config):
        found = explain(body, config + " CHECK_DEADLOCK FALSE")
        return [dict(e.passing.trace.steps[-1].state) for e in found.suspects if e.passing]

    assert {"x": 2, "y": 2} in passing(INVARIANT)
    assert {"x": 2, "y": 2} not in passing(INVARIANT + " Other")


def test_a_condition_with_an_effect_is_not_offered_as_a_guard(explain):
    body = COMMIT.replace('state = "open" /\\ state\'', 'Print("", state = "open") /\\ state\'')
    assert "Print" not in reason_of(explain(body % "TRUE", INVARIANT), "Abort")


def test_a_line_of_another_module_comes_with_its_file(explain, tmp_path):
    lines = (COMMIT % "TRUE").split("\n")
    (tmp_path / "Base.tla").write_text("\n".join(["---- MODULE Base ----", *lines[:3], "===="]))
    body = "\n".join([", Base", *lines[3:]])
    assert "Commit tests on line 4 of Base.tla," in reason_of(explain(body, INVARIANT), "Abort")


def test_an_unchecked_predicate_adds_no_variable_to_the_model(explain, load, tmp_path):
    inner = "---- MODULE Inner ----\nVARIABLE v\nCan == ENABLED (v = 0 /\\ v' = 1)\n===="
    (tmp_path / "Inner.tla").write_text(inner)
    body = RELAY + "I == INSTANCE Inner WITH v <- a + b\nFresh == I!Can\nLow == b < 9"
    model = load(body, INVARIANT)
    assert (model.instance_variables, [each.name for each in model.unlisted]) == ((), ["Low"])
    assert len(explain(body, INVARIANT).suspects) == 3
