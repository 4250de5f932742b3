"""What scripts rely on: flags, configuration, exit codes, closing lines and files."""

import json
import subprocess
from pathlib import Path

import pytest

COUNTER = """
EXTENDS Integers
VARIABLE x
Init == x = 0
Next == x' = x + 1
Below3 == x >= 0 /\\ x < 3
Below20 == x < 20
Start5 == x = 5
Same(v) == v
"""


@pytest.fixture
def counter(write_spec):
    return write_spec(COUNTER, None).name


def bound(ended):
    assert ended.lines[-1] == "EXITCODE: OK", ended.out
    return int(ended.lines[-3].removeprefix("Checker reports no error up to computation length "))


@pytest.mark.parametrize(
    ("arguments", "code", "line"),
    [
        ("parse", 0, "Parsed successfully"),
        ("typecheck", 0, "Type checker [OK]"),
        ("typecheck --infer-poly=false", 120, "Type checker [FAILED]"),
        ("check --inv=Below20", 0, "Checker reports no error up to computation length 10"),
        ("check --inv=Below20", 0, "State 10: state invariant 0 holds."),
        ("check --inv Below20 --length 20", 12, "Checker has found an error"),
        ("check --inv=Below3", 12, "State 3: state invariant 1 violated."),
        ("check --no-deadlock --inv=Below20,Below3", 12, "Found 1 error(s)"),
        ("simulate --max-run=2 --inv=Below3", 12, "The outcome is: Error"),
        ("check --smt-encoding=arrays", 0, "Note: --smt-encoding has no effect in Riata"),
        ("check --tuning-options=z3.a=1", 0, "Note: the tuning option z3.a has no effect in Riata"),
        ("check --inv=Missing", 255, "Checker has found an error"),
        ("check --inv=", 255, "Configuration error: --inv=: expected a value"),
        ("check --debug=2", 255, "Configuration error: --debug=2: expected true or false"),
        ("check --lenght=2", 255, "Usage: riata apalache check [OPTIONS] FILE"),
        ("check --config=Missing.cfg", 255, "Checker has found an error"),
        ("transpile", 75, "Failed to generate constraints"),
    ],
)
def test_exit_codes_and_lines(apalache, counter, arguments, code, line):
    ended = apalache(*arguments.split(), counter)
    assert ended.code == code and line in ended.lines, ended.out
    assert ended.lines[-1] == (f"EXITCODE: ERROR ({code})" if code else "EXITCODE: OK")


@pytest.mark.parametrize(
    ("command", "name", "text", "code", "message"),
    [
        ("parse", "A.tla", "---- MODULE A ----\nB ==\n====", 255, "Parser has failed"),
        ("parse", "A.txt", "", 255, "Configuration error: Unsupported file format: txt"),
        ("parse", "A.json", "{", 150, "not valid JSON"),
        ("typecheck", "A.tla", "---- MODULE A ----\nB == {1, TRUE}\n====", 120, "[A.tla:2:"),
        ("typecheck", "A.tla", "---- MODULE A ----\n\\* @type: $no;\nB == 1\n====", 255, "$no"),
    ],
)
def test_faulty_specs(apalache, command, name, text, code, message):
    Path(name).write_text(text)
    ended = apalache(command, name)
    assert ended.code == code and message in ended.out


def test_version_and_help_have_no_closing_line(cli):
    assert cli("apalache", "version")[:2] == (0, "0.62.2\n")
    for arguments in (["help"], ["help", "check"], ["check", "--help"], []):
        ended = cli("apalache", *arguments)
        assert ended.code == 0 and "Usage:" in ended.out and "EXITCODE" not in ended.out


def test_the_files_of_a_run(apalache, counter, tmp_path):
    ended = apalache("check", "--inv=Below3", counter)
    [folder] = (tmp_path / "_apalache-out" / "Spec.tla").iterdir()
    assert ended.lines[0] == f"Output directory: {folder}"
    forms = ("{}.tla", "MC{}.out", "{}.json", "{}.itf.json")
    traces = {form.format(stem) for form in forms for stem in ("violation", "violation1")}
    for each in (folder, tmp_path / "run"):
        names = {path.name for path in each.iterdir()}
        assert names == {"detailed.log", "run.txt", "log0.smt", "report.html", *traces}
        assert "The outcome is: Error" in (each / "detailed.log").read_text()
    assert f"Check the trace in: {folder / 'violation1.tla'}, " in ended.out


def test_flags_beat_the_environment_which_beats_the_file(cli, counter, monkeypatch):
    home = Path("home/.tlaplus/apalache.json")
    home.parent.mkdir(parents=True)
    home.write_text('{"checker": {"length": 1}}')
    assert bound(cli("apalache", "check", counter)) == 1
    Path(".apalache.json").write_text('{"out-dir": "a", "checker": {"length": 2}}')
    assert bound(cli("apalache", "check", counter)) == 2 and Path("a").is_dir()
    Path("other.json").write_bytes(b'\xef\xbb\xbf{\r\n"out-dir": "b", "checker": {"length": 3}}')
    monkeypatch.setenv("CONFIG_FILE", "other.json")
    monkeypatch.setenv("OUT_DIR", "c")
    assert bound(cli("apalache", "check", counter)) == 3 and Path("c").is_dir()
    assert bound(cli("apalache", "check", "--length=4", "--out-dir=d", counter)) == 4
    assert Path("d").is_dir() and not Path("b").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"checker": {"lenght": 1}}', "$.checker.lenght: unknown configuration key"),
        ('{"checker": {"length": "1"}}', "$.checker.length: expected an integer"),
        ('{"debug": true, "debug": false}', 'the key "debug" twice'),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=lambda each: each[:30],
)
def test_a_faulty_configuration(apalache, counter, text, message):
    Path(".apalache.json").write_text(text)
    ended = apalache("check", counter)
    assert ended.code == 255 and message in ended.out


def test_tuning_options_from_a_file(apalache, counter):
    text = "# Two runs\r\nsearch.simulation = true\r\n\r\nsearch.simulation.maxRun: 2\r\n"
    Path("tuning").write_text(text, encoding="utf-8-sig", newline="")
    assert apalache("check", "--tuning-options-file=tuning", "--output-traces", counter).code == 0
    found = sorted(path.name for path in Path("run").glob("example*.tla"))
    assert found == ["example.tla", "example1.tla", "example2.tla"]


def test_a_cfg_is_read_only_if_named(apalache, counter):
    Path("Spec.cfg").write_text("INIT Start5\nNEXT Next\nINVARIANT Below3\nCONSTRAINT Below3")
    assert "read only if you pass --config=Spec.cfg" in apalache("check", counter).out
    ended = apalache("check", "--config=Spec.cfg", counter)
    assert "State 0: state invariant 1 violated." in ended.lines
    assert "CONSTRAINT is ignored" in ended.out
    assert bound(apalache("check", "--config=Spec.cfg", "--init=Init", "--length=2", counter)) == 2
    assert bound(apalache("check", "--config=Spec.cfg", "--inv=Below20", counter)) == 10


def test_modules_are_found_as_apalache_finds_them(apalache, write_spec):
    write_spec("Here == 1", None, "Near")
    write_spec("This is not read.", None, "Folds")
    Path("sub").mkdir()
    write_spec("EXTENDS Near, Folds\nA == Here", None).rename("sub/Spec.tla")
    assert apalache("parse", "sub/Spec.tla").code == 0


def test_a_typed_module_goes_through_json_and_back(apalache, counter):
    assert apalache("typecheck", "--output=Typed.json", counter).code == 0
    variable = json.loads(Path("Typed.json").read_text())["modules"][0]["declarations"][0]
    assert (variable["name"], variable["type"]) == ("x", "Int")
    assert apalache("parse", "--output=Back.tla", "Typed.json").code == 0
    for name in ("Typed.json", "Back.tla"):
        assert "State 3: state invariant 1 violated." in apalache("check", "--inv=Below3", name).out


def test_a_timeout_is_not_called_no_error(apalache, write_spec):
    spec = write_spec(
        "EXTENDS Integers\nVARIABLES x, y, z\nInit == x \\in Nat /\\ y \\in Nat /\\ z \\in Nat\n"
        "Next == UNCHANGED <<x, y, z>>\nFermat == x * y = 0 \\/ x * x * x + y * y * y # z * z * z"
    )
    ended = apalache("check", "--inv=Fermat", "--timeout-smt=1", spec)
    assert ended.code == 255 and "The outcome is: SmtTimeout" in ended.lines
    assert "no error" not in ended.out and ended.lines[-1] == "EXITCODE: ERROR (255)"


def test_the_launcher(cli, counter):
    assert cli("apalache", "launcher", "bin").code == cli("apalache", "launcher", "bin").code == 0
    [script] = Path("bin").resolve().iterdir()
    ended = subprocess.run([script, "parse", "Missing.tla"], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout.splitlines()[-1]) == (255, "EXITCODE: ERROR (255)")
    script.write_text("a real one")
    assert cli("apalache", "launcher", "bin").code == 255
    assert script.read_text() == "a real one"
