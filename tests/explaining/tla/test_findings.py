"""Another tool's trace, explained by the spec."""

import json

import pytest

from riata.core.diagnostics import RiataError, Source
from riata.core.stack import DeepCall
from riata.explaining.tla.findings import explain_finding
from riata.formats.reading import read

SPEC = r"""
CONSTANT Clients
VARIABLES holders, turns
vars == <<holders, turns>>
Init == holders = {} /\ turns = [c \in Clients |-> 0]
Take(c) == turns[c] = 0 /\ holders' = holders \cup {c} /\ turns' = [turns EXCEPT ![c] = 1]
Next == \E c \in Clients : Take(c)
Spec == Init /\ [][Next]_vars
Fair == Spec /\ WF_vars(Next)
TypeOK == holders \subseteq Clients
Alone == \A c, d \in Clients : c \in holders /\ d \in holders => c = d
Nobody == \A c \in Clients : turns[c] = 0
Served == <>(holders = Clients)
"""
CONFIG = "CONSTANT Clients = {ann, bob}\nSPECIFICATION Spec\n"


def itf(*holders, **more):
    states = [
        {
            "holders": {"#set": list(names)},
            "turns": {"#map": [[c, {"#bigint": str(int(c in names))}] for c in ("ann", "bob")]},
            "helper": True,
        }
        for names in holders
    ]
    return json.dumps({"vars": ["holders", "turns", "helper"], "states": states, **more})


BOTH = itf([], ["bob"], ["ann", "bob"])


@pytest.fixture
def explain_text(load):
    def explained(text, config):
        model = load(SPEC, config)
        return DeepCall(lambda: explain_finding(model, read(Source("trace", text))[0])).result()

    return explained


def test_strings_become_model_values_and_steps_get_their_actions(explain_text):
    (found,) = explain_text(BOTH, CONFIG + "INVARIANT TypeOK Alone")
    assert found.summary == (
        "Alone fails at step 2: holders contains ann and holders contains bob (c = ann, d = bob); "
        "ann was added to holders by Take(ann)."
    )
    assert [str(step.action) for step in found.trace.steps] == ["None", "Take(bob)", "Take(ann)"]
    assert found.trace.variables == ("holders", "turns")


def test_every_failure_is_explained_where_it_first_happens(explain_text):
    alone, nobody = explain_text(BOTH, CONFIG + "INVARIANT Alone Nobody")
    assert (alone.name, alone.tree.operands[0].values) == ("Alone", "TTF")
    assert nobody.summary.startswith("Nobody fails at step 1: turns[bob] is 1, not 0 (c = bob)")


def test_a_json_dump_has_sequences_for_sets(explain_text):
    states = [
        [1, {"holders": [], "turns": {"ann": 0, "bob": 0}}],
        [2, {"holders": ["ann"], "turns": {"ann": 1, "bob": 0}}],
    ]
    dump = json.dumps({"counterexample": {"state": states, "action": []}, "vars": []})
    (found,) = explain_text(dump, CONFIG + "INVARIANT TypeOK Nobody")
    assert found.summary.endswith("(c = ann); it was set by Take(ann).")


def test_a_name_that_the_file_gives_is_checked(explain_text):
    text = (
        "Error: Invariant Other is violated.\nError: The behavior up to this point is:\n"
        "State 1: <Initial predicate>\n/\\ holders = {}\n/\\ turns = (ann :> 0 @@ bob :> 0)\n\n"
    )
    (found,) = explain_text(text, CONFIG + "INVARIANT TypeOK")
    assert found.summary == "TypeOK holds in every state of this trace."
    assert "Other is violated, but the cfg does not list it" in found.warnings[-1].message


def test_a_deadlock_is_found_when_no_property_fails(explain_text):
    (found,) = explain_text(BOTH, CONFIG + "INVARIANT TypeOK")
    assert found.summary.startswith("Deadlock at step 2: Take(ann) needs turns[ann] = 0, but")


def test_a_finite_trace_does_not_settle_liveness(explain_text):
    (found,) = explain_text(itf([], ["bob"]), CONFIG + "PROPERTY Served")
    assert (found.verdict, found.causes, found.tree.values) == (None, (), "??")


def test_an_unfair_lasso_is_called_so(explain_text):
    config = CONFIG.replace("Spec", "Fair") + "PROPERTY Served"
    (found,) = explain_text(itf([], ["bob"], loop=1), config)
    assert "This is no behaviour of the spec, because it breaks WF_vars(Next)." in found.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (itf(["ann"]), "the trace's first state is not an initial state of Spec"),
        (itf([], ["ann", "bob"]), "no action of Spec leads from step 0 of the trace to step 1"),
        (itf([], ["ann"], loop=0), "leads from step 1 of the trace back to step 0"),
        (BOTH.replace("turns", "rounds"), "step 0 of the trace has no value for `turns`"),
        (BOTH.replace('{"#set": []}', "7"), "not an initial state"),
    ],
    ids=["start", "step", "loop", "variable", "kind"],
)
def test_a_trace_of_something_else_is_refused(explain_text, text, message):
    with pytest.raises(RiataError, match=message):
        explain_text(text, CONFIG + "INVARIANT Alone")


def stopped(reason):
    return (
        f"Error: {reason}\nError: The behavior up to this point is:\n"
        "State 1: <Initial predicate>\n/\\ holders = {}\n/\\ turns = (ann :> 0 @@ bob :> 0)\n\n"
    )


def test_a_deadlock_that_the_spec_does_not_have_is_doubted(explain_text):
    (found,) = explain_text(stopped("Deadlock reached."), CONFIG + "INVARIANT TypeOK")
    assert "ends in a deadlock, but with this spec it does not" in found.warnings[-1].message


@pytest.mark.parametrize("start", ["Evaluating invariant TypeOK failed.", "TLC threw."])
def test_an_evaluation_error_is_passed_on(explain_text, start):
    text = stopped(f"{start}\nAttempted to apply function:\n<<>>")
    (found,) = explain_text(text, CONFIG + "INVARIANT TypeOK")
    assert found.warnings[-1].message == "TLC stopped with an error, which has no causes"
    assert found.warnings[-1].notes == (f"{start} Attempted to apply function: <<>>",)


def test_fairness_of_several_actions_names_the_one_whose_guard_it_quotes(load):
    model = load(
        SPEC + "Empty == []<>(holders = {})", CONFIG.replace("Spec", "Fair") + "PROPERTY Empty"
    )
    finding = read(Source("trace", itf([], ["bob"], ["ann", "bob"], loop=2)))[0]
    (found,) = DeepCall(lambda: explain_finding(model, finding)).result()
    assert "disabled at step 2: Take(ann) needs turns[ann] = 0" in found.notes[0]
