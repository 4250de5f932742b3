"""Where Apalache reads a spec differently from TLC, its stand-in does too."""

import json
import re
from pathlib import Path

import pytest

from riata.apalache import checking
from riata.apalache.commands import execute
from riata.apalache.servers.commands import Service
from riata.apalache.settings import Settings

FORK = """
EXTENDS Integers
VARIABLE x
Init == x \\in {0, 10}
Next == x < 3 /\\ x' = x + 1
Spec == Init /\\ [][Next]_x /\\ WF_x(Next)
Never == <>(x = 99)
"""


@pytest.fixture
def fork(write_spec):
    return write_spec(FORK, "SPECIFICATION Spec").name


def test_a_deadlock_is_a_step_that_no_execution_can_take(cli, apalache, fork):
    assert cli("check", fork, "--engine", "symbolic", "--length", 3).code == 11
    assert apalache("check", "--length=3", fork).code == 0
    ended = apalache("check", "--length=4", fork)
    assert ended.code == 12 and {"Found a deadlock.", "The outcome is: Deadlock"} <= {*ended.lines}
    assert Path("run/violation0.itf.json").exists()
    ended = apalache("check", "--length=4", "--no-deadlock=yes", fork)
    assert ended.code == 0 and "The outcome is: ExecutionsTooShort" in ended.lines


def test_a_lasso_does_not_stutter(cli, apalache, fork):
    flags = "--temporal=Never", "--length=3", "--no-deadlock"
    assert cli("check", fork, "--engine", "symbolic", *flags).code == 13
    ended = apalache("check", "--config=Spec.cfg", *flags, fork)
    assert ended.code == 0 and "fairness is left out" in ended.out
    assert "property Never (no behaviour comes to a loop" in " ".join(ended.out.split())


def test_no_initial_state_is_a_deadlock(apalache, write_spec):
    ended = apalache("check", write_spec("VARIABLE x\nInit == x = 1 /\\ FALSE\nNext == x' = x"))
    assert ended.code == 12 and "Found a deadlock." in ended.lines
    assert "There is no initial state" in ended.out


def test_the_assertion_of_a_test_is_about_the_state_after(apalache, write_spec):
    spec = write_spec(
        "EXTENDS Integers, Apalache\nVARIABLE x\nBefore == x = Gen(1)\n"
        "Abs == x' = IF x < 0 THEN -x ELSE x\n"
        "Natural == x >= 0\nPositive == x > 0"
    )
    assert "No example found" in apalache("test", spec, "Before", "Abs", "Natural").lines
    ended = apalache("test", spec, "Before", "Abs", "Positive")
    assert ended.code == 12 and "Found a violation of the postcondition." in ended.out


def test_several_errors_differ_in_the_view(apalache, write_spec):
    spec = write_spec(
        "EXTENDS Integers\nVARIABLE x\nInit == x \\in 1..9\nNext == x' = x\n"
        "Inv == x < 1\nV == x % 3"
    )
    assert apalache("check", "--inv=Inv", "--max-error=5", spec).code == 255
    ended = apalache("check", "--inv=Inv", "--max-error=5", "--view=V", "--length=0", spec)
    assert "Found 3 error(s)" in ended.lines and Path("run/violation3.tla").exists()


def test_constants_get_values_in_apalaches_ways(apalache, write_spec):
    spec = write_spec(
        "CONSTANTS M, N\nVARIABLE x\nStart == 0\nOVERRIDE_Start == N\nCInit == N \\in {7}\n"
        'Init == x = Start\nNext == x\' = x\nInv == x = 7 /\\ M = "ModelValue_m"',
        "CONSTANT M = m\nINIT Init\nNEXT Next\nINVARIANT Inv",
    )
    assert apalache("check", "--config=Spec.cfg", "--length=1", spec).code == 0


COUNT = (
    "EXTENDS Integers\nVARIABLE x\nInit == x = 0\nNext == x' = x + 1\nBad == x < 1\nGood == TRUE"
)


@pytest.mark.parametrize(
    "words",
    [
        "check --inv=Bad --inv=Good",
        "check --inv=Bad --length=0 --length=1",
        "check --inv=Bad --run-dir -h",
        "--debug --length=1 check --inv=Bad",
    ],
)
def test_no_arrangement_of_flags_hides_a_violation(cli, write_spec, words):
    ended = cli("apalache", *words.split(), write_spec(COUNT))
    assert (ended.code, ended.lines[-1]) == (12, "EXITCODE: ERROR (12)")


def test_a_key_cannot_be_set_under_both_of_its_spellings(apalache, write_spec):
    Path(".apalache.json").write_text('{"checker": {"temporal": ["Bad"], "temporal-props": []}}')
    ended = apalache("check", write_spec(COUNT))
    assert ended.code == 255 and "$.checker.temporal-props: `temporal` is already set" in ended.out


def test_a_violation_that_rests_on_an_undefined_term_says_why(apalache, write_spec):
    spec = write_spec(
        "EXTENDS Integers, Sequences, QuintBuiltins\nVARIABLE n\nInit == n \\in Int\n"
        "Next == n' = n\nInv == nth(Tail(<<1>>), n) < 5"
    )
    ended = apalache("check", "--inv=Inv", "--length=0", spec)
    assert ended.code == 12 and "nth needs an index within the list" in ended.out


WALK = (
    "EXTENDS Integers, Sequences, FiniteSets, TLC\nVARIABLE x\nInit == x = 1\n"
    "Next == x' \\in {x, x + 1}\n"
)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("<<0, 0>>[x] = 0", "not in the domain"),
        ("(CHOOSE y \\in 1..2 : y = x) < 5", "CHOOSE"),
        ("Cardinality(<<{1}, {2}>>[x]) < 9", "not in the domain"),
        ("6 \\div (3 - x) < 9", "divi"),
        ("LET Get(f, k) == f[k] IN Get(<<0, 0>>, x) = 0", "not in the domain"),
        ("(CASE x = 1 -> TRUE [] x = 2 -> TRUE)", "CASE"),
    ],
)
def test_an_undefined_term_that_decides_an_invariant_breaks_it(apalache, write_spec, formula, said):
    spec = write_spec(f"{WALK}Inv == {formula}")
    defined, beyond = (apalache("check", "--inv=Inv", f"--length={n}", spec) for n in (1, 2))
    assert (defined.code, beyond.code) == (0, 12) and "warning" not in defined.out
    assert said in beyond.out


@pytest.mark.parametrize("formula", ["<<0, 0>>[x] = 0 \\/ x > 2", "<<{}, {}>>[x] = {1} => x > 2"])
def test_an_undefined_term_that_decides_nothing_is_harmless(apalache, write_spec, formula):
    assert apalache("check", "--inv=Inv", write_spec(f"{WALK}Inv == {formula}")).code == 0


def test_an_undefined_term_in_a_step_takes_every_value(apalache, write_spec):
    spec = write_spec(f"{WALK}Jump == x' = <<2, 3>>[x]\nInv == x # 77")
    check = "check", "--next=Jump", "--inv=Inv"
    assert [apalache(*check, f"--length={n}", spec).code for n in (2, 3)] == [0, 12]


def test_a_copy_of_apalaches_module_adds_its_other_definitions(apalache, write_spec):
    write_spec("Guess(S) == CHOOSE e \\in S : e = 1\nTwo == 2", None, "Apalache")
    spec = write_spec(
        "EXTENDS Apalache\nVARIABLE x\nInit == x = Guess({1, Two}) /\\ Skolem(TRUE)\n"
        "Next == x' = x\nInv == x = 1"
    )
    assert apalache("check", "--inv=Inv", spec).code == 12


def test_assert_is_its_condition_and_tlcset_is_true(apalache, write_spec):
    spec = write_spec(
        f'{WALK}Step == TLCSet(1, x) /\\ (Assert(x < 1, "big") \\/ x < 9) /\\ x\' = x + 1\n'
        "Inv == x < 3"
    )
    ended = apalache("check", "--next=Step", "--inv=Inv", spec)
    assert "State 2: state invariant 0 violated." in ended.lines and "warning" not in ended.out


def test_cinit_applies_beside_a_replacement(apalache, write_spec):
    spec = write_spec(
        "CONSTANTS M, N\nVARIABLE x\nThree == 3\nCInit == N \\in {7}\n"
        "Init == x = <<M, N>>\nNext == x' = x\nInv == x = <<3, 7>>",
        "CONSTANT M <- Three\nINIT Init\nNEXT Next\nINVARIANT Inv",
    )
    assert apalache("check", "--config=Spec.cfg", "--length=1", spec).code == 0


def test_an_encoding_may_be_given_as_before_0_59(apalache, write_spec):
    Path(".apalache.json").write_text('{"checker": {"smt-encoding": {"type": "fun-arrays"}}}')
    assert apalache("check", "--length=1", write_spec(COUNT)).code == 0


def test_no_initial_state_is_no_pass_without_the_deadlock_check(apalache, write_spec):
    spec = write_spec("VARIABLE x\nInit == x = 1 /\\ FALSE\nNext == x' = x")
    ended = apalache("check", "--no-deadlock", spec)
    assert ended.code == 255 and "nothing was checked" in ended.out


def test_init_on_the_command_line_wins_over_the_specification(apalache, write_spec):
    spec = write_spec(f"{FORK}Late == x = 50\nSmall == x < 20", "SPECIFICATION Spec")
    flags = "--config=Spec.cfg", "--inv=Small", "--length=0"
    assert [apalache("check", *flags, *init, spec).code for init in ([], ["--init=Late"])] == [
        0,
        12,
    ]


def test_the_log_names_what_was_checked_and_left_out(apalache, write_spec):
    config = "INIT Init NEXT Next INVARIANT Bad CONSTRAINT Bad"
    ended = apalache("check", "--config=Spec.cfg", "--inv=Good", write_spec(COUNT, config))
    assert "Checked: invariant Good; deadlock." in ended.lines
    assert "Left out: invariant Bad; constraint Bad." in ended.lines


def test_a_postcondition_is_not_passed_over(apalache, write_spec):
    spec = write_spec(COUNT, "INIT Init NEXT Next POSTCONDITION Good")
    ended = apalache("check", "--config=Spec.cfg", spec)
    assert ended.code == 255 and "cannot check Good" in ended.out


def test_no_rows_lets_records_mix(apalache, write_spec):
    spec = write_spec("Both == {[a |-> 1], [b |-> TRUE]}\nOne == [a |-> 1].b")
    codes = [apalache("typecheck", f"--features={f}", spec).code for f in ("rows", "no-rows")]
    assert codes == [120, 0]


def test_every_type_error_is_reported(apalache, cli, write_spec):
    spec = write_spec('EXTENDS Integers\nA == 1 + TRUE\nB == {1, "b"}\nC == [a |-> 1].b')
    places = [line for line in apalache("typecheck", spec).lines if line.startswith("[Spec.tla:")]
    assert [line.split(":")[1] for line in places] == ["3", "4", "5"]
    error = json.loads(cli("typecheck", spec, "--json").out)["error"]
    assert [each["line"] for each in (error, *error["further"])] == [3, 4, 5]


def test_a_long_query_shows_progress(write_spec, monkeypatch):
    monkeypatch.setattr(checking, "_PROGRESS_SECONDS", 0.2)
    lines, settings = [], Settings(source=write_spec(HARD, None), inv=("NoSum",))
    execute("check", settings, log=lines.append, timeout=1.5)
    assert re.fullmatch(r"State 0: working on NoSum, .* so far\.", lines[-1])


HARD = (
    "EXTENDS Integers\nVARIABLE v\nInit == v \\in [1..3 -> Nat \\ {0}]\nNext == v' = v\n"
    "NoSum == v[1]^3 + v[2]^3 # v[3]^3"
)


def test_a_server_shows_where_a_lasso_loops(tmp_path):
    module = (
        "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\n"
        "Next == x' = IF x = 2 THEN 1 ELSE x + 1\nNever == <>(x = 9)\n===="
    )
    request = {"source": {"content": module}, "checker": {"temporal": ["Never"]}}
    reply = Service(tmp_path).run("CHECK", json.dumps(request))
    (trace,) = json.loads(reply[1])["error_data"]["counterexamples"]
    shown = [(state["x"]["#bigint"], state["__InLoop"]) for state in trace["states"]]
    assert shown == [("0", False), ("1", False), ("2", True), ("1", True)] and trace["loop"] == 2
