"""Explanations through the command line and the API."""

import json
import subprocess

import pytest

import riata

LOCK = """EXTENDS Naturals
VARIABLES pc, spare
Init == pc = [i \\in 1..2 |-> "idle"] /\\ spare = 0
Enter(i) == pc' = [pc EXCEPT ![i] = "cs"] /\\ UNCHANGED spare
Next == \\E i \\in 1..2 : Enter(i)
Mutex == \\A i, j \\in 1..2 : pc[i] = "cs" /\\ pc[j] = "cs" => i = j"""
CONFIG = "INIT Init NEXT Next INVARIANT Mutex"
NUSMV = "-- invariant p is false\n-> State: 1.1 <-\np = TRUE\nn = 7\n-> State: 1.2 <-\np = FALSE\n"


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_a_failure_ends_with_its_explanation(run, write_spec):
    code, out, _ = run("check", write_spec(LOCK, CONFIG), "--full")
    assert code == 12
    assert out.index("State 2") < out.index("Mutex fails at step 2")
    assert ["step", "action", "pc[1]", "pc[2]"] in rows(out)
    assert ["2", "Enter(2)", '*"cs"*', '*"cs"*'] in rows(out)
    assert "pc[1] was set at step 1 by Enter(1)" in out


def test_check_and_explain_give_the_same_causes(run, write_spec):
    spec = write_spec(LOCK, CONFIG)
    causes = json.loads(run("check", spec, "--json", "--trace", "t.json")[1])["causes"]
    assert {(c["step"], read) for c in causes for read in c["reads"]} == {
        (2, "pc[1]"),
        (2, "pc[2]"),
    }
    code, out, _ = run("explain", "t.json", "--spec", spec, "--json")
    [entry] = json.loads(out)
    assert (code, entry["property"], entry["verdict"], entry["causes"]) == (
        0,
        "Mutex",
        False,
        causes,
    )
    assert riata.explain("t.json", spec=spec)[0].summary == riata.check(spec).explanation.summary
    assert "--spec" in run("explain", "t.json")[1]


def test_a_primed_read_is_shown_with_its_prime(run, write_spec):
    body = "EXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = 1 - x\nUp == [][x' > x]_x"
    out = run("check", write_spec(body, "INIT Init NEXT Next PROPERTY Up"), "--full")[1]
    assert "x was set at step 1 by Next" in out
    assert "x' was set at step 2 by Next" in out


def test_a_pipe(start_riata):
    process = start_riata("explain", stdin=subprocess.PIPE)
    out, _ = process.communicate(NUSMV)
    assert process.returncode == 0
    assert ["p", "T", "*F*"] in rows(out)
    assert ["1", "*FALSE*", "7"] in rows(out)


def test_long_traces_and_wide_values_fit_the_screen(run, tmp_path):
    lines = ["-- specification G n != 500 is false", "-- Loop starts here"]
    for step in range(1000):
        lines += [f"-> State: 1.{step + 1} <-", f"n = {step}", f"wide = {'w' * 300}"]
    (tmp_path / "long.txt").write_text("\n".join(lines) + "\n")
    out = run("explain", "long.txt")[1]
    assert len(out.splitlines()) < 50
    assert max(map(len, out.splitlines())) <= 100
    assert ["500", "loop", "*500*"] in [row[:3] for row in rows(out)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.txt"], "cannot read absent.txt"),
        (["Spec.tla"], "looks like one"),
        (["smv.txt", "--config", "Spec.cfg"], "need --spec"),
        (["smv.txt", "--spec", "Spec.tla"], "a TLA+ spec cannot explain"),
        (["smv.txt", "--report", "smv.txt"], "would overwrite"),
        (["smv.txt", "--report", "absent/r.html"], "cannot write"),
    ],
)
def test_refusals(run, write_spec, tmp_path, words, message):
    write_spec(LOCK, CONFIG)
    (tmp_path / "smv.txt").write_text(NUSMV)
    code, out, err = run("explain", *words)
    assert (code, out) == (2, "")
    assert message in err


def test_explain_stays_a_function_and_raises(tmp_path):
    from riata.explaining.ltl import settled  # noqa: F401

    with pytest.raises(riata.RiataError) as raised:
        riata.explain(tmp_path / "absent")
    assert raised.value.diagnostic.code == "unreadable-file"


def test_a_fault_in_the_explanation_does_not_lose_the_verdict(write_spec, monkeypatch):
    from riata.explaining import tla

    monkeypatch.setattr(tla, "explain_failure", lambda *_, **__: 1 // 0)
    result = riata.check(write_spec(LOCK, CONFIG))
    assert (result.verdict, result.explanation) == (riata.Verdict.VIOLATION, None)
    assert [warning.code for warning in result.warnings] == ["internal"]


def test_no_failure_writes_no_report(run, write_spec, tmp_path):
    assert run("check", write_spec(LOCK), "--report", "r.html")[0] == 0
    assert not (tmp_path / "r.html").exists()


def test_a_failure_is_told_by_its_story_and_ends_with_its_suspects(run, write_spec):
    spec = write_spec(LOCK, CONFIG)
    out = run("check", spec, "--trace", "t.json").out
    assert '> 2  Enter(2) sets pc[2] to "cs"' in out.splitlines()
    marks = ["Mutex is violated", "Mutex fails at step 2", "Look first at step"]
    assert sorted(marks, key=out.index) == marks
    assert "State 2" not in out + run("explain", "t.json", "--spec", spec).out
    assert "State 2" in run("explain", "t.json", "--spec", spec, "--full").out
    for document in (
        run("check", spec, "--json").document,
        run("explain", "t.json", "--spec", spec, "--json").document[0],
    ):
        first = document["suspects"][0]
        assert (first["action"], first["line"]) == (f"Enter({first['step']})", 5)
        assert first["reason"] == riata.check(spec).explanation.suspects[0].reason
        assert [each["step"] for each in document["story"]["steps"]] == [1, 2]


def test_a_long_story_fits_in_sixty_lines(run, write_spec):
    body = "EXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = x + 1\nLow == x < 70"
    lines = run("check", write_spec(body, "INIT Init NEXT Next INVARIANT Low")).lines
    assert 50 < len(lines) <= 60
    assert any(line.endswith("more steps") for line in lines)
    assert any(line.endswith("70  Next sets x to 70") for line in lines)


def test_of_a_long_initial_value_the_story_shows_the_parts_that_are_read(run, write_spec):
    body = """EXTENDS Naturals
VARIABLE rows
Init == rows = [i \\in 1..40 |-> 100 + i]
Next == rows[7] > 0 /\\ rows' = [rows EXCEPT ![7] = 0]
Kept == rows[7] > 0"""
    lines = run("check", write_spec(body, "INIT Init NEXT Next INVARIANT Kept")).lines
    assert "  0  initial state: rows[7] = 107" in lines
