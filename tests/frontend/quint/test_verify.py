"""`quint verify`, with Riata as its server."""

import json

import pytest
from apalache.servers.running import started

import riata
from riata import Verdict

INVARIANTS = ("--invariant", "conserved,solvent")


@pytest.fixture(scope="module")
def server():
    with started() as running:
        yield running


@pytest.fixture
def connected(quint, server):
    # Without a server at the endpoint, or with more verbosity, Quint would download programs.
    assert server.call("health")["status"] == "OK"
    return lambda *words: quint(*words, "--server-endpoint", server.address, "--verbosity", 0)


def test_a_correct_spec_is_verified(connected):
    done = connected("verify", "ledger", "--main", "careful", *INVARIANTS, "--max-steps", 4)
    assert done.returncode == 0, done.stderr


def test_a_faulty_spec_gets_a_trace_in_quints_terms(connected, tmp_path):
    path = tmp_path / "trace.itf.json"
    done = connected("verify", "ledger", "--main", "faulty", *INVARIANTS, "--out-itf", path)
    assert done.returncode == 1
    assert "found a counterexample" in done.stderr
    first, _, last = json.loads(path.read_text())["states"]
    opened = {"tag": "Open", "value": {"#bigint": "2"}}
    assert first["faulty::ledger::accounts"] == {"#map": [["ann", opened], ["bob", opened]]}
    assert first["faulty::ledger::last"] == {"#tup": ["", []]}
    accounts = last["faulty::ledger::accounts"]["#map"]
    assert min(int(account["value"]["#bigint"]) for _, account in accounts) < 0


def test_an_inductive_invariant_is_checked(connected):
    assert connected("verify", "edges", "--inductive-invariant", "n.in(0.to(2))").returncode == 0
    done = connected("verify", "edges", "--inductive-invariant", "n.in(0.to(1))")
    assert "found a counterexample" in done.stderr


def test_a_string_never_has_an_uninterpreted_type(connected):
    done = connected("verify", "edges", "--invariant", "hasGas")
    assert "found a counterexample" in done.stderr


def test_an_index_out_of_range_is_not_passed_over(connected):
    done = connected("verify", "edges", "--invariant", "badNth")
    assert done.returncode == 1 and "within the list, but got 2" in done.stderr


def test_a_false_assert_only_disables_its_action(connected):
    done = connected("verify", "edges", "--step", "asserting", "--invariant", "belowTwo")
    assert "argument of assert" not in done.stderr and "deadlock" in done.stderr


def test_a_refusal_reaches_the_user(connected):
    done = connected("verify", "edges", "--step", "repeated")
    assert done.returncode == 1
    assert "`reps` cannot be model checked" in done.stderr


def test_compiling_to_tla_gives_a_module_that_stands_alone(connected, tmp_path):
    done = connected("compile", "edges", "--invariant", "belowTwo", "--target", "tlaplus")
    assert "---- MODULE QuintBuiltins ----" in done.stdout
    (path := tmp_path / "edges.tla").write_text(done.stdout)
    result = riata.check(path, init="q_init", next="q_step", invariants=["q_inv"])
    assert (result.verdict, len(result.trace.steps)) == (Verdict.VIOLATION, 3)


def test_a_spec_is_explored_under_its_own_names(server, compiled):
    roles = {"init": "q::init", "next": "labelled", "exports": ["belowTwo"]}
    with server.session(compiled("edges").read_text(), format="qnt", **roles) as call:
        assert [each["labels"] for each in call.spec["nextTransitions"]] == [["Up"]]
        call("assumeTransition", transitionId=0)
        call("nextStep")
        assert call("query", kinds=["OPERATOR"], operator="belowTwo")["operatorValue"] is True
