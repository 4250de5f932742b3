"""`riata.infer`: what it proves, how that reads, and that it passes nothing that is false."""

import json
import re

import pytest

import riata
from riata import Conjunct, Induction, Stop, Verdict
from riata.cli.group import run
from riata.engines import inference

ELECTION = r"""
CONSTANTS Voter, Party, None
VARIABLES ballot, winners
Majority == {S \in SUBSET Voter : 2 * Cardinality(S) > Cardinality(Voter)}
TypeOK == ballot \in [Voter -> Party \cup {None}] /\ winners \subseteq Party
Init == ballot = [v \in Voter |-> None] /\ winners = {}
Cast(v, p) == ballot[v] = None /\ ballot' = [ballot EXCEPT ![v] = p] /\ UNCHANGED winners
Count(p, S) == (\A v \in S : ballot[v] = p) /\ winners' = winners \cup {p} /\ UNCHANGED ballot
Next == \E p \in Party : (\E v \in Voter : Cast(v, p)) \/ (\E S \in Majority : Count(p, S))
Inv == Cardinality(winners) <= 1
"""
VOTERS = "CONSTANTS Voter = {v1, v2, v3} Party = {p1, p2} None = None"

TWICE = r"""
VARIABLES a, b
Init == a = 0 /\ b = 0
Next == a < 400 /\ a' = a + 1 /\ b' = b + 2
Inv == a = 300 => b = 600
"""


@pytest.fixture
def spec(tmp_path):
    def spec(body, cfg=""):
        path = tmp_path / "M.tla"
        path.write_text(
            f"---- MODULE M ----\nEXTENDS Integers, FiniteSets, Sequences\n{body}\n===="
        )
        path.with_suffix(".cfg").write_text(f"INIT Init NEXT Next INVARIANT Inv\n{cfg}")
        return path

    return spec


@pytest.fixture
def directory(repository, spec):
    """The example, perhaps with an edit."""
    text = (repository / "examples" / "Directory.tla").read_text()
    body = text[text.index("CONSTANTS") : text.index("=====")].replace("Coherent", "Inv")

    def directory(old="", new=""):
        assert old in body
        return spec(body.replace(old, new, 1), "CONSTANTS Cache = {c1, c2} Nobody = Nobody")

    return directory


def texts(result):
    return [lemma.text for lemma in result.inference.lemmas]


def test_a_quorum_is_found_under_an_existential(spec):
    result = riata.infer(spec(ELECTION, VOTERS))
    assert (result.verdict, result.induction) == (Verdict.OK, Induction.PROVED)
    assert texts(result) == [
        r"\A p \in Party : p \in winners => (\E S \in Majority : \A v \in S : ballot[v] = p)"
    ]
    assert [(each.name, each.needs) for each in result.inference.conjuncts] == [
        *[("TypeOK", ()), ("Inv", ("Lemma1",)), ("Lemma1", ())]
    ]
    assert result.inference.larger == {"Voter": "{v1, v2, v3, v4}", "Party": "{p1, p2, p3}"}
    assert result.inference.holds_larger is True


def test_a_member_of_a_set_is_not_named_just_because_it_could_be(spec):
    body = ELECTION.replace("Party, None", "Red, Blue, None\nParty == {Red, Blue}")
    result = riata.infer(spec(body, VOTERS.replace("Party = {p1, p2}", "Red = Red Blue = Blue")))
    assert result.verdict is Verdict.OK
    assert not re.search("Red|Blue", result.inference.definitions)


def test_the_definitions_can_be_pasted_and_no_lemma_is_spare(directory):
    path = directory()
    found = riata.infer(path).inference
    assert not re.search(r"\bc\d\b", found.definitions)
    path.write_text(path.read_text().replace("\n====", f"\n{found.definitions}===="))
    assert riata.check(path, invariants=["IndInv"], engine="interpreted").verdict is Verdict.OK
    assert riata.check(path, inductive="IndInv", invariants=["Inv"]).verdict is Verdict.OK
    for lemma in found.lemmas:
        rest = r" /\ ".join(each.name for each in found.conjuncts if each is not lemma)
        assert riata.check(path, inductive=rest).induction is Induction.STEP, lemma
    again = riata.infer(path).inference
    assert again.name == "IndInv2"
    assert not {each.name for each in again.lemmas} & {each.name for each in found.lemmas}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  /\\ readers = {}\n  /\\ writer' = c", "  /\\ writer' = c"),
        ("  /\\ writer = Nobody\n  /\\ c \\notin", "  /\\ c \\notin"),
        ("  /\\ c \\notin readers\n", ""),
        ("  /\\ c \\in released\n", ""),
        ("readers' = readers \\ {c}", "readers' = {}"),
        ("released' = released \\ {c}", "released' = released"),
        ('grant\' = [grant EXCEPT ![c] = "none"]', "grant' = grant"),
        ('mode = [c \\in Cache |-> "none"]', 'mode = [c \\in Cache |-> "write"]'),
    ],
)
def test_a_mutant_gets_its_shortest_counterexample(directory, old, new):
    path = directory(old, new)
    result, searched = (
        riata.infer(path),
        riata.check(path, engine="interpreted", check_deadlock=False),
    )
    assert (result.verdict, result.property, result.inference) == (Verdict.VIOLATION, "Inv", None)
    assert len(result.trace.steps) == len(searched.trace.steps)
    assert result.explanation.causes


def test_a_failure_deeper_than_any_sample_is_found(spec):
    result = riata.infer(spec(TWICE.replace("b + 2", "b + (IF a = 250 THEN 1 ELSE 2)")))
    assert (result.verdict, len(result.trace.steps)) == (Verdict.VIOLATION, 301)


def test_a_constraint_hides_no_failure(spec):
    result = riata.infer(spec(TWICE + "Few == a < 3", "CONSTRAINT Few"), invariants=["a < 9"])
    assert (result.verdict, len(result.trace.steps)) == (Verdict.VIOLATION, 10)
    assert [warning.code for warning in result.warnings] == ["constraint-unused"]


def test_the_search_is_not_trusted(spec, monkeypatch):
    lie = Conjunct("Lemma1", "winners = {}", is_proved=True, is_lemma=True)
    claimed = inference.Candidate((Conjunct("TypeOK", None), Conjunct("Inv", None), lie), True)
    monkeypatch.setattr(inference, "find_invariant", lambda *_: claimed)
    result = riata.infer(spec(ELECTION, VOTERS))
    assert result.verdict is Verdict.UNKNOWN
    assert not any(each.is_proved for each in result.inference.conjuncts)


def test_what_is_out_of_reach_ends_with_a_counterexample_to_induction(spec):
    result = riata.infer(spec(TWICE))
    assert (result.verdict, result.induction) == (Verdict.UNKNOWN, Induction.STEP)
    assert [step.state["a"] for step in result.trace.steps] == [299, 300]
    assert "b = 600" in [cause.atom for cause in result.explanation.causes]
    proved = {each.name: each.is_proved for each in result.inference.conjuncts}
    assert [name for name in proved if not proved[name]] == ["Inv"]


def test_a_predicate_or_a_lemma_brings_it_within_reach(spec):
    path = spec(TWICE)
    assert texts(riata.infer(path, predicates=["b = 2 * a"])) == ["b = 2 * a"]
    helped = riata.infer(path, lemmas=["b = a + a"])
    assert (helped.verdict, texts(helped)) == (Verdict.OK, [])
    assert "Goal == b = a + a\n" in helped.inference.definitions
    false = riata.infer(path, lemmas=["b = a"])
    assert (false.verdict, false.property) == (Verdict.VIOLATION, "b = a")


def test_a_type_is_derived_for_records_sequences_and_none(spec):
    body = r"""
CONSTANTS Job, None
VARIABLES queue, running, log
Init == queue = <<>> /\ running = None /\ log = {}
Add(j) == /\ [job |-> j, is |-> "queued"] \notin log
          /\ queue' = Append(queue, j) /\ log' = log \cup {[job |-> j, is |-> "queued"]}
          /\ UNCHANGED running
Run == /\ queue # <<>> /\ running' = [job |-> Head(queue)] /\ queue' = Tail(queue)
       /\ log' = log \cup {[job |-> Head(queue), is |-> "run"]}
Next == Run \/ \E j \in Job : Add(j)
Inv == running # None => [job |-> running.job, is |-> "queued"] \in log
TypeOK == queue \in Seq(Job)
"""
    result = riata.infer(spec(body, "CONSTANTS Job = {j1, j2} None = None"))
    assert result.verdict is Verdict.OK
    assert [warning.code for warning in result.warnings] == ["type-invariant-unused"]
    assert result.inference.conjuncts[0].text.splitlines() == [
        r"/\ queue \in UNION {[1..n -> Job] : n \in 0..Cardinality(Job)}",
        r"/\ running \in [job : Job] \cup {None}",
        r'/\ log \in SUBSET [is : {"queued", "run"}, job : Job]',
    ]


def test_the_definitions_bring_the_modules_that_they_need(spec):
    path = spec(
        "VARIABLE x\nInit == x = 0\nNext == x' = x + 2\nInv == x # 1", "CONSTANT Nat <- Few"
    )
    text = (
        path.read_text().replace("Integers", "Naturals").replace("VARIABLE", "Few == 0..3 VARIABLE")
    )
    path.write_text(text)
    found = riata.infer(path).inference
    assert found.definitions.startswith("LOCAL INSTANCE Integers\nTypeOK == x \\in Int\n")
    path.write_text(text.replace("\n====", f"\n{found.definitions}===="))
    assert riata.check(path, inductive="IndInv").verdict is Verdict.OK


def test_a_step_with_no_value_is_excluded_if_unreachable_and_reported_if_not(spec):
    body = r"""
VARIABLES armed, n
Init == armed = FALSE /\ n = 0
Next == IF armed THEN n' = 2 \div n /\ UNCHANGED armed ELSE n' = 1 /\ armed' = TRUE
Inv == n <= 2
"""
    assert riata.infer(spec(body)).verdict is Verdict.OK
    result = riata.infer(spec(body.replace("n' = 1", "n' = 0")))
    assert (result.verdict, result.error.code) == (Verdict.ERROR, "division-by-zero")


def test_an_invariant_that_needs_the_size_says_so(spec):
    body = "CONSTANT N\nVARIABLE x\nTypeOK == x \\in 0..N\nInit == x = 0\n"
    found = riata.infer(spec(body + "Next == x < N /\\ x' = x + 1\nInv == x < 4", "CONSTANT N = 3"))
    assert (found.verdict, found.inference.constants) == (Verdict.OK, {"N": "3"})
    assert (found.inference.larger, found.inference.holds_larger) == ({"N": "4"}, False)


@pytest.mark.parametrize(
    ("edit", "options", "verdict", "code"),
    [
        (("Init ==", "Init == FALSE /\\"), {}, Verdict.UNKNOWN, "empty-init"),
        (("Init ==", "ASSUME 1 = 2\nInit =="), {}, Verdict.ASSUMPTION, "false-assumption"),
        (("Init ==", "CONSTANT K\nInit == K = 1 /\\"), {}, Verdict.ERROR, "missing-constant"),
        (("", ""), {"invariants": []}, Verdict.ERROR, "no-invariant"),
        (("", ""), {"invariants": ["a' > a"]}, Verdict.ERROR, "level"),
        (("", ""), {"predicates": ["a = nothing"]}, Verdict.ERROR, "unknown-name"),
    ],
)
def test_what_cannot_be_proved_is_named(spec, edit, options, verdict, code):
    result = riata.infer(spec(TWICE.replace(*edit)), **options)
    assert (result.verdict, result.error.code) == (verdict, code)


def test_a_limit_gives_no_verdict(spec):
    result = riata.infer(spec(ELECTION, VOTERS), timeout=1e-6)
    assert (result.verdict, result.stopped) == (Verdict.UNKNOWN, Stop.TIMEOUT)


def test_the_invariant_of_the_json_is_one_that_inductive_accepts(directory, capsys):
    path = directory()
    goal = "/\\ Inv\n/\\ \\/ writer = Nobody\n   \\/ readers = {}  \\* never both"
    assert run(["infer", str(path), "--inv", goal, "--json"]) == 0
    invariant = json.loads(capsys.readouterr().out)["invariant"]
    assert invariant.startswith("mode \\in [Cache -> ")
    assert run(["check", str(path), "--inductive", invariant, "--inv", "Inv"]) == 0


def test_the_terminal_says_what_is_proved_and_what_is_not(spec, capsys):
    assert run(["infer", str(spec(ELECTION, VOTERS))]) == 0
    shown = capsys.readouterr().out
    assert "  /\\ Inv     \\* needs Lemma1\n" in shown
    assert "The proof is for Voter = {v1, v2, v3}, Party = {p1, p2}." in shown
    assert run(["infer", str(spec(TWICE))]) == 3
    shown = capsys.readouterr().out
    assert "Counterexample to induction" in shown
    assert re.search(r"/\\ Inv +\\\* not proved", shown)
