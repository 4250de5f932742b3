"""`riata tlc`, its `java`, and Toolbox models. Codes and wording are as TLC has them."""

import json
import os
import re
import subprocess
from xml.sax.saxutils import quoteattr

import pytest

import riata

RING = """EXTENDS Naturals, TLC
VARIABLE x
Init == x \\in {0, 1}
Go(n) ==
  x' = (x + n) % 3
Next == \\E n \\in {1} : Go(n)
Spec == Init /\\ [][Next]_x /\\ WF_x(Next)
Small == x < 2
Zero == x = 0
Always == []Small
Rises == [][x' > x]_x
Far == <>(x = 7)
Undefined == 1 \\div (2 - x) >= 0
Stops == x = 0 /\\ x' = 1
Asserts == x' = x + 1 /\\ Assert(x < 2, "big")
Either(y) == LET Low == y < 2 \\/ y < 3 IN Low
Twice == Either(x) /\\ (\\E k \\in 1..2 : k > 0) /\\ Go(1) /\\ (x < 5 \\/ x < 6)"""


@pytest.fixture
def tlc(run, write_spec):
    def call(config, *flags, body=RING):
        write_spec(body, config)
        return run("tlc", *flags, "Spec")

    return call


def messages(output):
    return re.findall(r"@!@!@STARTMSG (\d+):\d @!@!@\n(.*?)\n@!@!@ENDMSG \1 @!@!@", output, re.S)


@pytest.mark.parametrize(
    ("config", "code", "message", "words"),
    [
        ("SPECIFICATION Spec", 0, "2193", "No error has been found."),
        ("INIT Init NEXT Stops", 11, "2114", "Deadlock reached."),
        ("SPECIFICATION Spec INVARIANT Small", 12, "2110", "Invariant Small is violated."),
        ("SPECIFICATION Spec INVARIANT Zero", 12, "2107", "by the initial state:\nx = 1"),
        ("SPECIFICATION Spec PROPERTY Always", 12, "2110", "Invariant Always is violated."),
        ("SPECIFICATION Spec PROPERTY Zero", 13, "2108", "Property Zero is violated by"),
        ("SPECIFICATION Spec PROPERTY Rises", 13, "2112", "Action property Rises is violated."),
        ("SPECIFICATION Spec PROPERTY Far", 13, "2122", "1: Back to state: <Go(1) line 6, col 3"),
        ("INIT Init NEXT Next PROPERTY Far", 13, "2218", "2: Stuttering"),
        ("INIT Init NEXT Asserts", 14, "2132", "Line 16, column 26"),
        ("SPECIFICATION Spec INVARIANT Undefined", 76, "2111", "Line 14, column 14"),
        ("SPECIFICATION Absent", 151, "5002", "`Absent`"),
    ],
)
def test_each_verdict_has_its_message_and_exit_code(tlc, config, code, message, words):
    ran = tlc(config, "-tool", "-fp", "7", "-workers", "1", "-cleanup", "-lncheck", "final")
    said = dict(messages(ran.out))
    assert (ran.code, words in said[message], "2193" in said) == (code, True, code == 0)
    assert list(said)[-1] == "2186"


def test_a_trace_and_the_counts_are_printed_as_by_tlc(tlc, tmp_path):
    ran = tlc("SPECIFICATION Spec", "-inv", "x # 2", "-coverage", "1", "-dumpTrace", "json", "t")
    assert "State 2: <Go(1) line 6, col 3 to line 6, col 18 of module Spec>\nx = 2\n" in ran.out
    assert "<Go line 5, col 1 to line 5, col 2 of module Spec>: 1:2\n" in ran.out
    assert "4 states generated, 3 distinct states found, 0 states left on queue." in ran.out
    assert json.loads((tmp_path / "t").read_text())["counterexample"]["state"][1] == [2, {"x": 2}]
    (tmp_path / "out").write_text(ran.out)
    for file in ("t", "out"):
        (explanation,) = riata.explain(tmp_path / file)
        assert [step.state["x"] for step in explanation.trace.steps] == [1, 2]


def test_a_search_that_is_cut_short_or_goes_on_is_not_called_free_of_errors(tlc):
    endless = "EXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = x + 1"
    cut = tlc("INIT Init NEXT Next", "-Xmx1m", body=endless)
    going = tlc("SPECIFICATION Spec INVARIANT Zero", "-continue")
    assert (cut.code, going.code, going.out.count("Error: Invariant Zero")) == (255, 12, 2)
    assert "No error" not in cut.out + going.out
    assert " 0 states left on queue" not in cut.out


def test_repeats_are_counted_on_request(tlc):
    counts = (tlc("INIT Init NEXT Twice", *flags).out for flags in ([], ["--count-repeats"]))
    assert [re.search(r"\n(\d+) states generated, 3 ", out)[1] for out in counts] == ["5", "12"]


def test_files_are_written_where_tlc_writes_them(tlc, tmp_path):
    tlc("SPECIFICATION Spec", "-dump", "dot,actionlabels", "g")
    tlc("SPECIFICATION Spec", "-dump", "all", "-userFile", "said", "-inv", "PrintT(x)")
    tlc("SPECIFICATION Spec", "-simulate", "file=runs/r,num=2", "-depth", "3")
    assert '1 -> 2 [label="Go(1)"];' in (tmp_path / "g.dot").read_text()
    assert "State 3:\nx = 2\n" in (tmp_path / "all.dump").read_text()
    assert (tmp_path / "said").read_text() == "0\n1\n2\n"
    assert (tmp_path / "runs" / "r_0_1").read_text().count("STATE_") == 4


@pytest.mark.parametrize(
    "flags",
    ["-dfid 3", "-debugger", "-nonsense", "-workers 0", "-dumpTrace tla t", "-dump class,A"],
)
def test_other_flags_are_refused_by_name(tlc, flags):
    ran = tlc("SPECIFICATION Spec", *flags.split())
    assert (ran.code, flags.split()[0] in ran.lines[0]) == (1, True)


def test_errors_in_a_module_are_placed_as_by_sany(tlc):
    syntax, name = (tlc("", body=body) for body in ("A == (1\nB == 2", "A == b"))
    assert (syntax.code, name.code) == (150, 150)
    assert re.search(r"\*\*\*Parse Error\*\*\*\n.* at line 3, column 1 ", syntax.out)
    assert "*** Errors: 1\n\nline 2, col 6 to line 2, col 6 of module Spec\n" in name.out


@pytest.mark.skipif(os.name == "nt", reason="the launcher is a shell script")
def test_the_launcher_stands_in_for_java(run, write_spec, tmp_path):
    write_spec("(* --algorithm A variable x = 0; begin a: x := 1; end algorithm *)", "")
    assert run("tlc", "launcher", "home").code == 0
    java = str(tmp_path / "home" / "bin" / "java")
    env = os.environ | {"PATH": str(tmp_path / "home" / "bin")}
    version = subprocess.run([java, "-version"], env=env, capture_output=True, text=True)
    assert 'version "11"' in version.stderr
    options = "--java", "-XX:+UseParallelGC", "-cp", "tla2tools.jar", "-DTLA-Library="
    assert run("tlc", *options, "pcal.trans", "-nocfg", "Spec.tla").code == 0
    assert "BEGIN TRANSLATION" in (tmp_path / "Spec.tla").read_text()
    assert run("tlc", *options, "tla2sany.SANY", "Spec.tla").code == 0
    (tmp_path / "Spec.cfg").write_text("SPECIFICATION Spec")
    assert run("tlc", *options, "tlc2.TLC", "Spec", "-inv", "x = 0").code == 12
    assert run("tlc", "--java", "-jar", "lib/tla2tools.jar", "Spec.tla").code == 0


def launch(**attributes):
    def element(key, value):
        if isinstance(value, str):
            return f"<stringAttribute key='{key}' value={quoteattr(value)}/>"
        entries = "".join(f"<listEntry value={quoteattr(entry)}/>" for entry in value)
        return f"<listAttribute key='{key}'>{entries}</listAttribute>"

    elements = "\n".join(element(*pair) for pair in attributes.items())
    return f'<?xml version="1.0"?>\n<launchConfiguration>{elements}</launchConfiguration>'


def test_a_toolbox_model_is_read(run, write_spec, tmp_path):
    write_spec(
        "EXTENDS Naturals\nCONSTANT Node, Cost(_, _)\nVARIABLES at, spent\n"
        "None == CHOOSE n : TRUE\n"
        "Init == at = None /\\ spent = 0\nNext == at' \\in Node /\\ spent' = Cost(spent, 1)"
    )
    (tmp_path / "Spec.cfg").unlink()
    (tmp_path / "Spec.toolbox").mkdir()
    model = tmp_path / "Spec.toolbox" / "Spec___Small.launch"
    model.write_text(
        launch(
            specName="Spec",
            modelBehaviorSpecType="2",
            modelBehaviorInit="Init",
            modelBehaviorNext="Next",
            modelCorrectnessInvariants=["0FALSE", "1/\\ spent <= Most + 2\r\n/\\ at # spare"],
            modelParameterConstants=["Node;;{a, b, c};1;1", "Cost;p:q;p + 2 * q;0;0"],
            modelParameterDefinitions=["None;;None;1;0"],
            modelParameterModelValues="{spare}",
            modelParameterNewDefinitions="Most == 4",
            modelParameterContraint="spent <= Most",
        )
    )
    result = riata.check(model, engine="interpreted")
    assert (result.verdict, result.distinct) == ("ok", 3)
    assert "3 distinct states found" in run("tlc", model).out
    assert run("check", ".", "--const", "Most=1").lines[-1] == "1 model: 1 passed."
    model.write_text("<launchConfiguration>")
    assert run("check", model).code == 151
