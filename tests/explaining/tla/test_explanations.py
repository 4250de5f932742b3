"""What an explanation holds besides its sentence, and that making one does no harm."""

from riata.core.explanations import Operator
from riata.core.results import Counterexample, Result, Verdict
from riata.core.stack import DeepCall
from riata.core.trace import Step, Trace
from riata.core.values import function
from riata.explaining.tla import explain_failure, explainer

COUNTER = "VARIABLE x\nInit == x = 0\nNext == x' = x + 1\n"
CONFIG = "INIT Init\nNEXT Next\nINVARIANT Inv"


def explained(model, verdict, name, values, loop=None):
    trace = Trace(("x",), tuple(Step({"x": value}) for value in values), loop)
    return DeepCall(lambda: explain_failure(model, Counterexample(verdict, name, trace))).result()


def test_a_cause_has_its_atom_bindings_place_and_writer(explain):
    body = r"""VARIABLES log, ticks
Init == log = [n \in {"a"} |-> <<[term |-> 1]>>] /\ ticks = 0
Raise(n) == ticks = 0 /\ log' = [log EXCEPT ![n][1].term = 2] /\ ticks' = 1
Next == Raise("a") \/ (ticks > 0 /\ ticks' = ticks + 1 /\ UNCHANGED log)
Old(node) == log[node][1].term = 1
Inv == ticks = 3 => \A n \in {"a"} : Old(n)"""
    _, cause = explain(body, CONFIG).causes
    assert (cause.step, cause.atom, cause.value) == (3, "log[node][1].term = 1", False)
    assert (cause.bindings, cause.span.line) == ((("n", "a"), ("node", "a")), 7)
    (read,) = cause.reads
    assert (read.part.path, read.part.text) == (("a", 1, "term"), 'log["a"][1].term')
    assert (read.value, read.written, str(read.action)) == (2, 1, 'Raise("a")')


def test_an_element_of_a_set_ends_the_path(load):
    model = load(COUNTER + r"Inv == \A m \in x : m.n < 2", CONFIG)
    good, bad = function({"n": 1}), function({"n": 2})
    found = explained(model, Verdict.VIOLATION, "Inv", [frozenset([good, bad])])
    assert [read.part.path for cause in found.causes for read in cause.reads] == [(bad,)]


def test_the_tree_has_each_value_at_each_step(explain):
    tree = explain(COUNTER + r"Inv == \A i \in {2, 5} : x # i", CONFIG).tree
    assert (tree.operator, tree.values) == (Operator.ALWAYS, "FFF")
    two, five = tree.operands[0].operands[0].operands
    assert (two.bindings, two.values, five.values) == ((("i", 2),), "TTF", "TTT")
    assert [[part.text for part in parts] for parts in two.reads] == [["x"]] * 3


def test_nothing_is_printed_or_written(load, tmp_path, capfd):
    path = (tmp_path / "out.json").as_posix()
    model = load(COUNTER + f'Inv == PrintT("hi") /\\ JsonSerialize("{path}", x) /\\ x < 1', CONFIG)
    found = explained(model, Verdict.VIOLATION, "Inv", [0, 1])
    assert [cause.atom for cause in found.causes] == ["x < 1"]
    assert capfd.readouterr() == ("", "")
    assert not (tmp_path / "out.json").exists()


def test_a_huge_formula_is_cut_short(load, monkeypatch):
    monkeypatch.setattr(explainer, "WORK", 1_000)
    monkeypatch.setattr(explainer, "_EXTRAS", 1_000)
    model = load(COUNTER + r"Inv == \E i \in 1..1000000000 : x = -i", CONFIG)
    found = explained(model, Verdict.VIOLATION, "Inv", [0])
    assert (found.summary, found.verdict) == ("Inv fails in the initial state.", False)
    assert "Cut short to save time: no causes are given." in found.notes


def test_a_long_lasso_has_a_cause_at_each_step_of_its_loop(load):
    model = load(COUNTER + "Back == []<>(x < 0)", "INIT Init\nNEXT Next\nPROPERTY Back")
    found = explained(model, Verdict.LIVENESS, "Back", range(2_000), loop=1_000)
    assert [cause.step for cause in found.causes] == list(range(1_000, 2_000))
    assert found.summary.startswith("Back fails: x < 0 never holds from step 1000 on; steps")


def test_a_failure_that_does_not_repeat_keeps_its_verdict(load):
    found = explained(load(COUNTER + "Inv == x < 5", CONFIG), Verdict.VIOLATION, "Inv", [0, 1])
    assert (found.verdict, found.summary, found.causes) == (False, "Inv fails at step 1.", ())
    assert "not false when evaluated again" in found.notes[0]


def test_a_fault_in_explaining_keeps_the_verdict(load, monkeypatch):
    monkeypatch.setattr(explainer, "Prover", None)
    found = explained(load(COUNTER + "Inv == x < 1", CONFIG), Verdict.VIOLATION, "Inv", [0, 1])
    assert (found.verdict, found.summary) == (False, "Inv fails.")
    assert "fault in Riata" in found.notes[0]


def test_only_failures_are_explained(load):
    assert explain_failure(load(COUNTER + "Inv == TRUE", CONFIG), Result(Verdict.OK)) is None
