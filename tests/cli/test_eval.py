"""`riata eval` and its REPL."""

import io

import pytest

import riata

SPEC = """EXTENDS Naturals
CONSTANT Node, Unused
VARIABLE seen
Init == seen = {}
Next == \\E n \\in Node : seen' = seen \\cup {n}
LOCAL Twice(n) == 2 * n"""
CONFIG = "INIT Init NEXT Next CONSTANT Node = {a, b} Unused = 1"


@pytest.fixture
def traced(run, write_spec):
    write_spec(SPEC, CONFIG)
    run("check", "Spec.tla", "--reach", "seen = Node", "--trace", "t.json")
    return "--spec", "Spec.tla", "--trace", "t.json"


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("-1 + Cardinality(SUBSET (1..3))", "7"),
        ("/\\ Len(<<1>>) = 1\n/\\ TRUE \\* a comment", "TRUE"),
        ("Max({1, 2}) :> SetToSeq({3})", "(2 :> <<3>>)"),
        ("\\E Max \\in {1} : Max = 1", "TRUE"),
    ],
)
def test_the_usual_modules_need_no_spec(run, expression, shown):
    assert run("eval", expression)[:2] == (0, f"{shown}\n")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [(["1 \\div 0"], 75, "<expression>:1:1"), (["{1,"], 150, ":1:4"), (["--sepc"], 2, "--sepc")],
)
def test_a_fault_has_a_place_and_a_code(run, arguments, code, words):
    ran = run("eval", *arguments)
    assert (ran.code, words in ran.out + ran.err) == (code, True)


def test_only_the_constants_that_are_used_need_values(write_spec):
    spec = write_spec(SPEC, "CONSTANT Node = {a, b}")
    assert riata.evaluate("Twice(Cardinality(Node \\ {a}))", spec=spec) == 2
    assert riata.evaluate("Unused + 1", spec=spec, constants={"Unused": 4}) == 5
    with pytest.raises(riata.RiataError, match="no value is given for the constant `Unused`"):
        riata.evaluate("Unused", spec=spec)


def test_variables_are_read_in_a_state_of_a_trace(run, traced):
    assert run("eval", "<<seen, seen'>>", *traced, "--step", 1).out == "<<{a}, {a, b}>>\n"
    assert run("eval", "seen = Node", *traced, "--json").document["value"] is True
    assert run("eval", "Cardinality(seen)", "--trace", "t.json").out == "2\n"
    assert run("eval", "seen'", *traced).code == run("eval", "seen", *traced[:2]).code == 75
    assert run("eval", "seen", *traced, "--step", 3).code == 2


def test_the_repl_keeps_definitions_and_outlives_errors(run, traced, monkeypatch):
    lines = "F(n) == n\nOne == 1\nF(n) ==\n n + One\n"
    lines += "nope\nF(Cardinality(seen))\n:step 0\nseen\n:quit\n1\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode("utf-16"))))
    ran = run("eval", *traced)
    assert (ran.code, ran.lines[0], ran.lines[-1]) == (150, "3", "{}")
    assert ran.err.count("error[") == 1


def test_an_expression_cannot_write_over_the_cfg(run, write_spec):
    spec = write_spec("EXTENDS CSV\nCONSTANT N", "CONSTANT N = 1")
    config = spec.with_suffix(".cfg")
    before = config.read_text()
    ended = run("eval", f'CSVWrite("%1$s", <<N>>, "{config.as_posix()}")', "--spec", spec)
    assert (ended.code, config.read_text()) == (75, before)


def test_a_module_that_java_overrides_is_not_evaluated(run, write_spec):
    spec = write_spec("Limit == 0")
    spec.with_suffix(".class").touch()
    assert run("eval", "Limit", "--spec", spec).code == 150
