"""Counterexamples in each form, read by others and by Riata."""

import json
from pathlib import Path

import itf_py
import pytest

import riata

SHAPES = """
EXTENDS Integers, Sequences, Variants
CONSTANT N
VARIABLES
  \\* @type: <<Int, Str>>;
  pair,
  \\* @type: Seq(Int);
  seq,
  \\* @type: Int -> Set(Bool);
  byNumber,
  \\* @type: Str -> { n: Int };
  byName,
  \\* @type: A(Str) | B({ p: <<Int, Int>> });
  variant
CInit == N = 2
Init ==
  /\\ pair = <<-1, "a">> /\\ seq = <<>> /\\ variant = Variant("A", "a")
  /\\ byNumber = [i \\in {1, 2} |-> {TRUE}] /\\ byName = [s \\in {"k"} |-> [n |-> 10^20]]
Next ==
  /\\ seq' = Append(seq, N) /\\ variant' = Variant("B", [p |-> <<1, 2>>])
  /\\ UNCHANGED <<pair, byNumber, byName>>
Inv == Len(seq) < 2
Size == Len(seq) * N
Tag == VariantTag(variant)
"""


@pytest.fixture
def violation(apalache, write_spec):
    spec = write_spec(SHAPES, None)
    ended = apalache("check", "--cinit=CInit", "--inv=Inv", spec)
    assert ended.code == 12, ended.out
    return spec


def number(n):
    return {"#bigint": str(n)}


def test_itf_follows_the_types(violation):
    trace = json.loads(Path("run/violation.itf.json").read_text())
    assert trace["params"] == ["N"] and trace["states"][0]["N"] == number(2)
    assert trace["#meta"]["varTypes"]["byNumber"] == "Int -> Set(Bool)"
    assert trace["states"][2] == {
        "#meta": {"index": 2},
        "pair": {"#tup": [number(-1), "a"]},
        "seq": [number(2), number(2)],
        "byNumber": {"#map": [[number(1), {"#set": [True]}], [number(2), {"#set": [True]}]]},
        "byName": {"#map": [["k", {"n": number(10**20)}]]},
        "variant": {"tag": "B", "value": {"p": {"#tup": [number(1), number(2)]}}},
    }


def test_itf_py_reads_the_traces(violation, cli, repository):
    trace = itf_py.trace_from_json(json.loads(Path("run/violation.itf.json").read_text()))
    last = trace.states[-1].values
    assert (trace.params, len(trace.states)) == (["N"], 3)
    assert (last["pair"], list(last["seq"]), last["byName"]["k"].n) == ((-1, "a"), [2, 2], 10**20)
    assert (type(last["variant"]).__name__, last["variant"].p) == ("B", (1, 2))

    cli("check", repository / "examples/Lease.tla", "--engine", "interpreted", "--trace", "t.json")
    trace = itf_py.trace_from_json(json.loads(Path("t.json").read_text()))
    assert (trace.states[-1].values["counter"], trace.states[-1].values["writes"]) == (1, 2)


def test_the_module_of_a_counterexample_means_what_it_says(violation):
    text = Path("run/violation.tla").read_text()
    claims = (
        "Holds == State0 \\/ State1 \\/ (State2 /\\ InvariantViolation)\nASSUME ConstInit\n===="
    )
    Path("counterexample.tla").write_text(text.replace("====", claims, 1))
    Path("counterexample.cfg").write_text("CONSTANT N = 2\nINIT Init\nNEXT Next\nINVARIANT Holds")
    assert riata.check("counterexample.tla", length=2, engine="interpreted").verdict == "ok"


@pytest.mark.parametrize("name", ["violation.itf.json", "violation.json", "MCviolation.out"])
def test_tracee_evaluates_operators_along_each_form(violation, apalache, name):
    Path("N.cfg").write_text("CONSTANT N = 2")
    config = ["--config=N.cfg"] if name.endswith(".out") else []
    ended = apalache("tracee", f"--trace=run/{name}", "--expressions=Size,Tag", *config, violation)
    assert "Trace successfully generated." in ended.lines, ended.out
    states = json.loads(Path("run/example0.itf.json").read_text())["states"]
    expected = [(number(0), "A"), (number(2), "B"), (number(4), "B")]
    assert [(state["Size"], state["Tag"]) for state in states] == expected


def test_a_lasso_says_where_it_loops(apalache, cli, write_spec):
    spec = write_spec(
        "EXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = (x % 2) + 1\nLive == <>(x = 3)"
    )
    assert apalache("check", "--temporal=Live", spec).code == 12
    for name in ("violation.itf.json", "MCviolation.out"):
        trace = json.loads(cli("convert", f"run/{name}").out)
        assert (len(trace["states"]), trace["loop"]) == (3, 1)


@pytest.mark.parametrize(
    "state",
    [
        {"who": ["ann"], "paid": {"0": {"tag": "No", "value": {"#tup": []}}}},
        '/\\ who = {ann}\n/\\ paid = (0 :> [tag |-> "No", value |-> [tag |-> "UNIT"]])',
    ],
    ids=["JSON", "TLC"],
)
def test_tracee_reads_the_spellings_of_other_tools(apalache, write_spec, state):
    spec = write_spec(
        "EXTENDS Variants\nCONSTANT\n  \\* @type: Set(Str);\n  Staff\n"
        "VARIABLES\n  \\* @type: Set(Str);\n  who,\n  \\* @type: Int -> No({ tag: Str });\n  paid\n"
        'Same == who = Staff /\\ paid[0] = Variant("No", [tag |-> "UNIT"])'
    )
    Path("S.cfg").write_text("CONSTANT Staff = {ann}")
    dump = json.dumps({"states": [state]})
    Path("trace").write_text(dump if type(state) is dict else f"State 1: <Init>\n{state}\n")
    ended = apalache("tracee", "--trace=trace", "--expressions=Same", "--config=S.cfg", spec)
    assert ended.code == 0, ended.out
    assert json.loads(Path("run/example0.itf.json").read_text())["states"][0]["Same"] is True
