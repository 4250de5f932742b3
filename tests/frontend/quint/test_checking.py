"""`riata check` on what `quint compile` prints."""

import json
import re
from pathlib import Path

import pytest

import riata
from riata import Verdict, show

ENGINES = ("interpreted", "compiled", "symbolic")
FACTS = re.findall(r"val (fact\w+)", (Path(__file__).parent / "specs/facts.qnt").read_text())
CAREFUL = ("ledger", "--main", "careful", "--invariant", "conserved,solvent")
FAULTY = ("ledger", "--main", "faulty", "--invariant", "conserved,solvent")


def test_quints_simulator_confirms_the_facts(quint):
    flags = ("--backend", "typescript", "--max-samples", 1, "--max-steps", 0, "--verbosity", 0)
    done = quint("run", "facts", *flags, "--invariant", f"and({', '.join(FACTS)})")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_operators_mean_what_they_do_in_quint(compiled, engine):
    facts = [*FACTS, "beyondTheSimulator"]
    result = riata.check(compiled("facts"), invariants=facts, engine=engine, length=1)
    assert (result.verdict, result.property, result.error) == (Verdict.OK, None, None)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_correct_spec_passes(compiled, engine):
    result = riata.check(compiled(*CAREFUL), engine=engine, length=4)
    assert (result.verdict, result.error) == (Verdict.OK, None)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_faulty_spec_gets_a_shortest_trace_with_quints_action_names(compiled, engine):
    result = riata.check(compiled(*FAULTY), engine=engine, length=4)
    assert (result.verdict, result.property) == (Verdict.VIOLATION, "q_inv")
    assert [step.action.name for step in result.trace.steps[1:]] == ["pay", "pay"]
    accounts = result.trace.steps[-1].state["accounts"]
    assert min(accounts[owner]["value"] for owner in accounts) < 0


def test_the_command_explains_the_invariant_that_fails(compiled, start_riata):
    process = start_riata("check", compiled(*FAULTY), "--engine", "interpreted")
    output, _ = process.communicate()
    assert process.returncode == 12
    assert "fails at step 2, in solvent" in output


def test_the_translation_has_types(compiled, start_riata):
    for spec in (compiled("facts"), compiled("edges"), compiled(*FAULTY)):
        process = start_riata("typecheck", spec)
        output, _ = process.communicate()
        assert process.returncode == 0, output


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("stuck", Verdict.LIVENESS),
        ("arrives", Verdict.OK),
        ("leads", Verdict.OK),
        ("grows", Verdict.OK),
        ("shrinks", Verdict.VIOLATION),
        ("moves", Verdict.OK),
        ("canGo", Verdict.OK),
    ],
)
def test_temporal_properties(compiled, name, verdict):
    result = riata.check(compiled("edges"), properties=[name], engine="interpreted")
    assert (result.verdict, result.error) == (verdict, None)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("badNth", "nth needs an index within the list, but got 2"),
        ("badReplaceAt", "replaceAt needs an index within the list, but got 2"),
        ("badSlice", "slice needs 0 <= start <= end <= length"),
        ("badRange", "range needs start <= end"),
        ("badSet", "set needs a key that the map has, but got 2"),
        ("badSetBy", "setBy needs a key that the map has, but got 2"),
        ("badOnly", "getOnlyElement needs a set with one element, but got {0, 1}"),
    ],
)
def test_what_is_undefined_in_quint_is_an_error_at_its_use(compiled, name, message):
    result = riata.check(compiled("edges"), invariants=[name], engine="interpreted")
    assert result.verdict is Verdict.ERROR
    assert message in result.error.message
    assert result.error.span.text.startswith(message.split()[0])
    assert [show(step.state["n"]) for step in result.trace.steps] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"next": "repeated"}, "Quint's `reps` cannot be model checked"),
        ({"properties": ["unsubscripted"]}, "`always` of an action without `orKeep` cannot"),
    ],
)
def test_what_cannot_be_checked_is_refused_by_name(compiled, choice, message):
    result = riata.check(compiled("edges"), engine="interpreted", **choice)
    assert result.verdict is Verdict.ERROR
    assert message in result.error.message


@pytest.mark.parametrize(
    ("action", "values"), [("asserting", [0, 1]), ("twice", [0, 2]), ("labelled", [0, 1, 2])]
)
def test_actions(compiled, action, values):
    result = riata.check(
        compiled("edges"), next=action, invariants=["belowTwo"], engine="interpreted"
    )
    assert result.verdict is Verdict.VIOLATION
    assert [step.state["n"] for step in result.trace.steps] == values


def test_generate_is_any_value_of_its_type(compiled):
    choice = {"next": "guessing", "invariants": ["belowTwo"], "engine": "symbolic", "length": 1}
    result = riata.check(compiled("edges"), **choice)
    assert [step.state["n"] for step in result.trace.steps] == [0, 2]


def test_a_cfg_gives_a_constant_its_value(compiled, tmp_path):
    config = tmp_path / "careless.cfg"
    config.write_text("CONSTANT careless = TRUE INIT q_init NEXT q_step INVARIANT solvent")
    result = riata.check(compiled("ledger"), config=config, engine="interpreted")
    assert (result.verdict, result.property) == (Verdict.VIOLATION, "solvent")


def test_a_file_saved_on_windows_is_read(compiled, tmp_path):
    text = json.dumps(json.loads(compiled(*FAULTY).read_text()), indent=1)
    path = tmp_path / "saved.json"
    path.write_text(f"\n{text}\n", encoding="utf-8-sig", newline="\r\n")
    assert riata.check(path, engine="interpreted").verdict is Verdict.VIOLATION
