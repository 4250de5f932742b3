"""Where Apalache asks another question than TLA+ does, its stand-in asks the same."""

from pathlib import Path

import pytest

from riata import Result, Stop, Verdict
from riata.apalache import checking
from riata.engines.symbolic import SymbolicResult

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


@pytest.mark.parametrize(
    ("term", "said"),
    [("<<1, 2>>[x]", "not in the domain"), ("CHOOSE y \\in 1..2 : y = x", "CHOOSE")],
)
def test_no_error_says_when_it_rests_on_an_undefined_term(apalache, write_spec, term, said):
    spec = write_spec(
        "EXTENDS Integers\nVARIABLE x\nInit == x = 1\nNext == x' \\in {x, x + 1}\n"
        f"Small == ({term}) < 5"
    )
    defined, beyond = (apalache("check", "--inv=Small", f"--length={n}", spec) for n in (1, 2))
    assert defined.code == beyond.code == 0 and "stood in" not in defined.out
    assert all(part in beyond.out for part in ("stood in", said, "Spec.tla:6"))


def test_a_false_assert_is_no_undefined_term_and_hides_none(apalache, write_spec):
    spec = write_spec(
        "EXTENDS Integers, TLC\nVARIABLE x\nInit == x = 0\nSmall == x > 3 => <<1, 2>>[x] < 5\n"
        'Next == (Assert(x < 1, "big") /\\ x\' = x + 1)'
        " \\/ (x = 1 /\\ x' = 3) \\/ (x = 3 /\\ x' = 4)"
    )
    defined, beyond = (apalache("check", "--inv=Small", f"--length={n}", spec) for n in (2, 3))
    assert defined.code == beyond.code == 0 and "warning" not in defined.out
    assert "4 is not in the domain" in beyond.out and "assertion" not in beyond.out


@pytest.mark.parametrize(
    ("stop", "code", "said"),
    [(Stop.SOLVER, 0, "undefined-unchecked"), (Stop.INTERRUPTED, 255, "Interrupted")],
)
def test_an_unfinished_search_for_undefined_terms_is_not_passed_over(
    apalache, write_spec, monkeypatch, stop, code, said
):
    unfinished = SymbolicResult(Result(Verdict.UNKNOWN, stopped=stop))
    monkeypatch.setattr(checking, "_seek_undefined", lambda *arguments: unfinished)
    ended = apalache("check", "--length=1", write_spec(FORK))
    assert ended.code == code and said in ended.out
