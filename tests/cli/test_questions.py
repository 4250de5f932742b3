"""Expressions in place of names, constants, goals, sweeps, folders and graphs."""

import re
from xml.etree import ElementTree

import pytest

import riata

COUNTER = """EXTENDS Naturals
CONSTANT Top
VARIABLE x
Cost(n) == 1
Init == x = 0
Up == x < Top /\\ x' = x + Cost(x)
Next == Up
Small == x < 3"""
CONFIG = "INIT Init NEXT Next CONSTANT Top = 2 INVARIANT Small CHECK_DEADLOCK FALSE"
TOKEN = """EXTENDS TLC
CONSTANT Node, Free
VARIABLE owner
Init == owner = Free
Next == owner' \\in Node
Sym == Permutations(Node)"""
SYMMETRIC = "INIT Init NEXT Next CONSTANT Node = {a, b} Free = Free SYMMETRY Sym"


@pytest.fixture
def check(run, write_spec):
    write_spec(COUNTER, CONFIG)
    return lambda *flags: run("check", "Spec.tla", "--engine", "interpreted", *flags)


@pytest.mark.parametrize(
    ("flags", "code", "distinct"),
    [
        (["--workers", "auto"], 0, 3),
        (["--const", "Top=1 + 2"], 12, 4),
        (["--const", "Top=9", "--const", "Cost(n)=n + 4"], 12, 2),
        (["--const", "Top=Cardinality({u, v, u})"], 0, 3),
        (["--inv", "x \\in {0, 1, 2}"], 0, 3),
        (["--inv", "\\A a, b \\in {x} : a + b < 2"], 12, 2),
        (["--const", "Top=1", "--inv", "Top = 1"], 0, 2),
        (["--inv", "TRUE \\* /\\ x = 0", "--inv", "TRUE \\*\n/\\ x = 0"], 12, 2),
        (["--temporal", "[][x' > x]_x"], 0, 3),
        (["--reach", "x = 4", "--const", "Top=9"], 0, 5),
        (["--reach", "Small"], 0, 1),
        (["--reach", "x = 7"], 12, 3),
    ],
)
def test_options_take_expressions(check, flags, code, distinct):
    ran = check(*flags, "--json")
    assert (ran.code, ran.document["distinct"]) == (code, distinct)


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--inv", "x < (1"], 150, "<--inv>:1:7"),
        (["--inv", "x < y"], 150, "<--inv>:1:5"),
        (["--inv", "x < 1 Other == 2"], 150, "expected one expression"),
        (["--inv", "x < 9 ==== /\\ FALSE"], 150, "unexpected `====`"),
        (["--reach", "x' = 1"], 150, "no value in a single state"),
        (["--const", "Tpo=1"], 151, "`Tpo`"),
        (["--const", "Top=x"], 151, "cannot be replaced"),
        (["--const", "Top"], 2, "NAME=EXPR"),
        (["--reach", "x = 1", "--inv", "Small"], 2, "--reach cannot"),
        (["--sweep", "Top=3"], 151, "finite set"),
        (["--sweep", "Top=Nat"], 151, "finite set"),
        (["--sweep", "Top=1..2", "--trace", "t.json"], 2, "--trace is for one model"),
    ],
)
def test_slips_are_named(check, flags, code, words):
    ran = check(*flags)
    assert (ran.code, words in ran.out + ran.err) == (code, True)


def test_a_goal_comes_with_the_way_to_it_or_with_how_far_was_searched(check, run):
    assert "x = 2 is reached after 2 steps." in check("--reach", "x = 2").out
    assert (
        "No state with x = 2 is reached within 1 step."
        in check("--reach", "x = 2", "--length", 1).out
    )
    ran = run("simulate", "Spec.tla", "--engine", "interpreted", "--max-run", 2, "--reach", "x = 7")
    assert (ran.code, "No state with x = 7 was met in 2 random" in ran.out) == (12, True)


@pytest.mark.parametrize("node", ["a", "b"])
def test_symmetry_hides_no_state_that_is_asked_about_by_name(write_spec, node):
    spec = write_spec(TOKEN, SYMMETRIC)
    assert (
        riata.check(spec, invariants=[f"LET q == {node} IN owner # q"]).verdict
        is riata.Verdict.VIOLATION
    )
    assert riata.check(spec, invariants=["owner = Free \\/ owner \\in Node"]).distinct == 2


def test_a_sweep_has_a_row_for_each_value(check):
    ran = check("--sweep", "Top=2..3")
    rows = [line.split()[:4] for line in ran.lines[:3]]
    assert rows == [
        ["Top", "result", "states", "depth"],
        ["2", "ok", "3", "3"],
        ["3", "violation", "4", "4"],
    ]
    assert (ran.code, ran.lines[-1]) == (12, "2 models: 1 passed, 1 failed.")


def test_a_sweep_may_bring_in_model_values(write_spec):
    runs = riata.sweep(
        write_spec(TOKEN, "INIT Init NEXT Next CONSTANT Free = 0"), {"Node": "{{1}, {p, q}}"}
    )
    assert [(run.constants["Node"], run.result.distinct) for run in runs] == [
        ("{1}", 2),
        ("{p, q}", 3),
    ]


def test_a_folder_pairs_each_cfg_with_its_module(run, write_spec, tmp_path):
    write_spec(COUNTER, CONFIG)
    write_spec(TOKEN, SYMMETRIC, name="Token")
    (tmp_path / "Tall.cfg").write_text(CONFIG.replace("Top = 2", "Top = 5"))
    (tmp_path / "Stray.cfg").write_text("INIT Elsewhere NEXT Next")
    (tmp_path / "python").mkdir()
    (tmp_path / "python" / "setup.cfg").write_text("[metadata]\nname = x")
    ran = run("check", ".", "--engine", "interpreted", "--json", "--junit", "all.xml")
    assert [(m["config"], m["spec"], m["result"]) for m in ran.document["models"]] == [
        ("Spec.cfg", "Spec.tla", "ok"),
        ("Stray.cfg", None, "error"),
        ("Tall.cfg", "Spec.tla", "violation"),
        ("Token.cfg", "Token.tla", "ok"),
    ]
    suite = ElementTree.parse(tmp_path / "all.xml").find("testsuite")
    assert (ran.code, *map(suite.get, ("tests", "failures", "errors"))) == (151, "4", "1", "1")
    assert "Small is violated after 3 steps." in suite.find("testcase/failure").text


def test_a_cfg_that_several_modules_share_is_checked_with_each(run, write_spec, tmp_path):
    write_spec(COUNTER, name="Counter")
    for name, top in (("ModelLow", 2), ("ModelHigh", 5)):
        write_spec(f"EXTENDS Counter\nHeight == {top}", name=name)
    for config in tmp_path.glob("*.cfg"):
        config.unlink()
    (tmp_path / "Model.cfg").write_text(CONFIG.replace("Top = 2", "Top <- Height"))
    (tmp_path / "ModelBroken.tla").write_text("---- MODULE ModelBroken ----\nA ==\n====")
    rows = re.findall(r"Model.cfg \[(\w+).tla\] +(\w+)", run("check", ".").out)
    assert rows == [("ModelBroken", "error"), ("ModelHigh", "violation"), ("ModelLow", "ok")]


def test_a_folder_without_models_does_not_pass(run):
    assert run("check", ".").code == 151


def test_the_graph_has_the_states_and_marks_the_counterexample(check, tmp_path):
    assert check("--const", "Top=9", "--graph", "g.dot").code == 12
    text = (tmp_path / "g.dot").read_text()
    assert re.findall(r'label="x = (\d)\\l"', text) == ["0", "1", "2", "3"]
    assert re.findall(r'(\d -> \d) \[label="Up",color', text) == ["0 -> 1", "1 -> 2", "2 -> 3"]


def test_the_graph_keeps_text_as_text(write_spec, tmp_path):
    spec = write_spec('VARIABLE x\nInit == x = "\\"]&lt;\\\\N"\nNext == UNCHANGED x')
    riata.check(spec, graph=tmp_path / "g.dot")
    assert r'[label="x = \"\\\"]&amp;lt;\\\\N\"\l"' in (tmp_path / "g.dot").read_text()
