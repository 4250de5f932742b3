"""The symbolic engine through the commands, and at its limits."""

import json

import pytest
from engines.symbolic.test_stepper import CUBES

import riata
from riata.api.models import loader
from riata.api.solving import check_action, simulate_symbolically
from riata.engines.common.options import Options
from riata.engines.common.replay import Replay
from riata.engines.symbolic import APALACHE, TLA, SymbolicOptions, solve
from riata.semantics.evaluate import Cancelled

BANK = """EXTENDS Integers
CONSTANT Fee
VARIABLE balance
Fees == Fee \\in 1..5
Init == balance \\in Nat
Pay == \\E amount \\in Nat : amount <= balance /\\ balance' = balance - amount - Fee
Earn == balance' = balance + Fee
Never == balance < 0 /\\ Earn
Next == Pay \\/ Earn
Solvent == balance \\in Nat
Richer == balance' > balance
"""


def run(start_riata, *arguments):
    process = start_riata(*arguments)
    out, err = process.communicate(timeout=120)
    return process.returncode, out + err


def test_a_counterexample_to_induction_is_shown_with_its_causes(write_spec, start_riata):
    spec = write_spec(BANK, None)
    code, text = run(start_riata, "check", spec, "--cinit", "Fees", "--inductive", "Solvent")
    assert code == 12
    for said in ("Counterexample to induction", "With Fee = ", "Pay", "Solvent is not inductive"):
        assert said in text
    assert "State 0: satisfies the inductive invariant" in text


def test_a_test_without_states_does_not_pass(write_spec, start_riata):
    module = (
        "EXTENDS Naturals\nVARIABLE x\nPre == x \\in Nat /\\ x < 0\nAct == x' = x\nPost == FALSE"
    )
    code, text = run(start_riata, "test", write_spec(module, None), "Pre", "Act", "Post", "--json")
    assert code == 75 and json.loads(text)["error"]["code"] == "empty-init"


def test_a_disabled_action_is_named_and_no_missing_flag_is_advised(write_spec, start_riata):
    module = "VARIABLE x\nPre == x = 1\nAct == x = 2 /\\ x' = x\nPost == TRUE"
    code, text = run(start_riata, "test", write_spec(module, None), "Pre", "Act", "Post")
    assert code == 11 and "Act is enabled in none" in text and "--no-deadlock" not in text


def test_the_test_command_prints_json(write_spec, start_riata):
    spec = write_spec(BANK, None)
    code, text = run(start_riata, "test", spec, "Init", "Pay", "Solvent", "--cinit=Fees", "--json")
    found = json.loads(text)
    assert (code, found["result"], len(found["trace"]["states"])) == (12, "violation", 2)
    assert list(found["constants"]) == ["Fee"] and found["causes"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--engine compiled --cinit Fees", "--cinit needs --engine symbolic"),
        ("--engine interpreted --inductive Solvent", "--inductive needs --engine symbolic"),
        ("--inductive Solvent --length 3", "takes no --length"),
    ],
)
def test_flags_that_do_not_go_together(write_spec, start_riata, flags, message):
    code, text = run(start_riata, "check", write_spec(BANK, None), *flags.split())
    assert code == 2 and message in text


@pytest.mark.parametrize(
    ("action", "after", "verdict"),
    [
        ("Earn", "Solvent", "ok"),
        ("Earn", "Richer", "ok"),
        ("Pay", "Richer", "violation"),
        ("Never", "Solvent", "deadlock"),
    ],
)
def test_one_action(write_spec, action, after, verdict):
    spec = write_spec(BANK, None)
    assert check_action(spec, "Init", action, after, cinit="Fees").verdict == verdict


def test_the_assertion_of_a_test_need_not_hold_before(write_spec):
    spec = write_spec(f"{BANK}Poor == balance = -1", None)
    assert check_action(spec, "Poor", "Earn", "Solvent", cinit="Fees").verdict == "ok"


def test_simulation_finds_a_violation_and_repeats_with_its_seed(write_spec):
    model = loader(write_spec(BANK, None), symbolic=True, cinit="Fees", invariants=["Solvent"])()
    first, again = (
        simulate_symbolically(model, Options("symbolic", length=3, seed=7), 20, False)
        for _ in range(2)
    )
    assert first.verdict == "violation" and first.trace.steps[-1].action.name == "Pay"
    assert first.trace == again.trace


def test_each_run_gives_an_example(write_spec):
    model = loader(write_spec(BANK, None), symbolic=True, cinit="Fees")()
    found = solve(
        model, Options("symbolic", length=4, seed=1), SymbolicOptions(runs=3, examples=True)
    )
    assert [len(example.trace.steps) for example in found.examples] == [5, 5, 5]


def test_a_limit_gives_unknown(write_spec):
    spec = write_spec(CUBES, None)
    result = riata.check(spec, engine="symbolic", timeout=0.3)
    assert (result.verdict, result.stopped, result.bound) == ("unknown", "timeout", None)
    model = loader(spec, symbolic=True)()
    result = solve(model, Options("symbolic"), SymbolicOptions(query_timeout=0.05)).result
    assert (result.verdict, result.stopped) == ("unknown", "solver")


@pytest.mark.parametrize(
    ("body", "ours", "theirs"),
    [
        ("Next == x = 0 /\\ x' \\in 0..1\nInv == TRUE", "deadlock", "ok"),
        ("Next == x' = x + 1 /\\ <<1>>[3] = 1\nInv == x < 2", "error", "violation"),
        ("Next == x' = x\nInv == Head(<<>>) > 0 \\/ x = 0", "error", "ok"),
        ('Next == x\' = JsonDeserialize("missing.json")\nInv == TRUE', "error", "error"),
    ],
)
def test_the_weaker_readings_of_apalache(write_spec, body, ours, theirs):
    spec = write_spec(f"EXTENDS Integers, Sequences, Json\nVARIABLE x\nInit == x = 0\n{body}", None)
    model, options = loader(spec, symbolic=True, invariants=["Inv"])(), Options(length=3)
    found = [
        solve(model, options, SymbolicOptions(each)).result.verdict for each in (TLA, APALACHE)
    ]
    assert found == [ours, theirs]


@pytest.mark.parametrize("checked", [{"invariants": ["Solvent"]}, {"properties": ["Rich"]}])
def test_a_limit_during_replay_keeps_the_counterexample(write_spec, monkeypatch, checked):
    def interrupted(*arguments):
        raise Cancelled

    monkeypatch.setattr(Replay, "trace", interrupted)
    spec = write_spec(f"{BANK}Rich == <>(balance > 9)", None)
    result = riata.check(spec, engine="symbolic", cinit="Fees", length=2, **checked)
    assert result.verdict in ("violation", "liveness") and result.trace and not result.replayed


def test_the_bank_example_does_what_its_comment_says(repository):
    bank = repository / "examples" / "Bank.tla"
    careless = riata.check(bank, engine="symbolic", invariants=["Solvent"])
    assert (careless.verdict, len(careless.trace.steps)) == ("violation", 2)
    assert careless.constants["Fee"] > 0
    careful = riata.check(bank, next="Careful", inductive="Sound", invariants=["Modest"])
    assert (careful.verdict, careful.induction) == ("ok", "proved")
