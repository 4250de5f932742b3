"""The command line: exit codes, options, and what happens when its surroundings misbehave."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

import riata
from riata.api import checking
from riata.core.diagnostics import Diagnostic, Stage
from riata.core.results import Result, Verdict
from riata.core.trace import Step, Trace

HEAD = "EXTENDS Naturals, TLC\nVARIABLE x\nInit == x = 0\n"
CYCLE = HEAD + "Next == x' = (x + 1) % 3\nSmall == x < 2\nTiny == x < 1\nEnds == <>(x = 2)"
ENDLESS = HEAD + 'Next == x\' = x + 1 /\\ (x = 5 => PrintT("under way"))'
PLAIN = "INIT Init\nNEXT Next"


@pytest.fixture
def check_gives(monkeypatch):
    """Replaces the search by a result or an exception, and records the arguments."""

    def replace(outcome):
        received = {}

        def check(spec, **arguments):
            received.update(arguments)
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome

        monkeypatch.setattr(checking, "check", check)
        return received

    return replace


@pytest.mark.parametrize(
    ("body", "config", "result", "code", "words"),
    [
        (CYCLE, PLAIN, "ok", 0, "found.\nChecked: deadlock.\n3 distinct states, 4 generated"),
        (CYCLE + "\nASSUME 1 > 2", PLAIN, "assumption", 10, "is false"),
        (HEAD + "Next == x = 0 /\\ x' = 1", PLAIN, "deadlock", 11, "Deadlock after 1 step"),
        (CYCLE, PLAIN + "\nINVARIANT Small", "violation", 12, "Small is violated after 2 steps"),
        (CYCLE, PLAIN + "\nPROPERTY Ends", "liveness", 13, "and then nothing, for ever"),
        (HEAD + "Next == x' = <<1>>[x + 1]", PLAIN, "error", 75, "The way to the error"),
        (HEAD + "Next == x' = y", PLAIN, "error", 150, "Spec.tla:5:14"),
        (CYCLE, "INIT Init\nNEXT Absent", "error", 151, "Absent"),
    ],
)
def test_each_verdict_has_its_exit_code(run, write_spec, body, config, result, code, words):
    write_spec(body, config)
    as_text, as_json = run("check", "Spec.tla"), run("check", "Spec.tla", "--json")
    assert (as_text.code, as_json.code, as_json.document["result"]) == (code, code, result)
    assert words in as_text.out


def test_parse(run, write_spec):
    parsed = run("parse", write_spec(CYCLE, None))
    assert (parsed.code, parsed.out) == (0, "No error found.\n")
    parsed = run("parse", write_spec("A == B", None), "--json")
    error = parsed.document["error"]
    assert (parsed.code, error["line"], error["column"]) == (150, 2, 6)


def test_the_extension_may_be_left_off(run, write_spec):
    write_spec(CYCLE)
    assert run("check", "Spec", "--json").document["distinct"] == 3


def test_a_false_postcondition_is_not_called_an_assumption(run, write_spec):
    failed = run("check", write_spec(CYCLE + "\nPost == FALSE", PLAIN + "\nPOSTCONDITION Post"))
    assert failed.code == 10
    assert "\nPost is false.\n" in failed.out


def test_version(run):
    assert run("--version") == (0, f"riata {riata.__version__}\n", "")


def test_options_reach_the_api(run, check_gives):
    received = check_gives(Result(Verdict.OK))
    options = """--config B.cfg --lib . --init I --next N --inv A,B --inv C --temporal P --length 0
        --no-deadlock --engine compiled --workers 3 --memory 1.5G --timeout 2.5 --max-error 4
        --seed -7 --allow-exec"""
    assert run("check", "A.tla", *options.split()).code == 0
    del received["on_progress"], received["on_print"]
    assert received == {
        "allow_write": (),
        "config": "B.cfg",
        "lib": (".",),
        "init": "I",
        "next": "N",
        "invariants": ["A", "B", "C"],
        "properties": ["P"],
        "length": 0,
        "check_deadlock": False,
        "engine": "compiled",
        "workers": 3,
        "memory": 3 * 2**29,
        "timeout": 2.5,
        "max_errors": 4,
        "seed": -7,
        "allow_exec": True,
    }


def test_without_options_the_cfg_decides(run, check_gives):
    received = check_gives(Result(Verdict.OK))
    run("check", "A.tla")
    for argument in ("config", "init", "next", "invariants", "properties", "check_deadlock"):
        assert received.get(argument) is None


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--report", "absent/r.html", "cannot write"),
        ("--engine", "fast", "auto, interpreted, compiled"),
        ("--memory", "500", "such as 500M"),
        ("--memory", "0G", "such as 500M"),
        ("--timeout", "nan", "positive number"),
        ("--workers", "0", "--workers"),
        ("--inv", "", "a name is missing"),
        ("--inv", "A,,B", "a name is missing"),
        ("--config", "", "empty"),
        ("--lib", "absent", "does not exist"),
        ("--trace", "absent/t.json", "cannot write 'absent/t.json'"),
        ("--trace", ".", "Is a directory"),
        ("--trace", "", "--trace"),
        ("--trace", "A.tla", "a spec's file"),
    ],
)
def test_a_usage_mistake_is_found_before_the_search(run, check_gives, option, value, words):
    received = check_gives(Result(Verdict.OK))
    refused = run("check", "A.tla", option, value)
    assert (refused.code, refused.out, received) == (2, "", {})
    assert words in refused.err


def test_the_trace_file_is_the_trace_of_the_document(run, write_spec, tmp_path):
    write_spec(CYCLE)
    assert run("check", "Spec.tla", "--trace", "t.json").code == 0
    assert sorted(os.listdir(tmp_path)) == ["Spec.cfg", "Spec.tla"]
    failed = run("check", "Spec.tla", "--inv", "Small", "--trace", "t.json", "--json")
    assert json.loads((tmp_path / "t.json").read_text()) == failed.document["trace"]
    assert sorted(os.listdir(tmp_path)) == ["Spec.cfg", "Spec.tla", "t.json"]


def violation(value=0):
    return Result(Verdict.VIOLATION, property="P", trace=Trace(("x",), (Step({"x": value}),)))


def test_a_trace_goes_through_a_link_or_a_pipe(run, check_gives, tmp_path):
    check_gives(violation())
    (tmp_path / "link").symlink_to("target")
    run("check", "A.tla", "--trace", "link")
    assert (tmp_path / "link").is_symlink()
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        run("check", "A.tla", "--trace", "pipe")
        assert pipe.read() == (tmp_path / "target").read_text()


def test_a_failed_write_keeps_the_old_trace(run, check_gives, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    check_gives(violation())
    (tmp_path / "t.json").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", fail)
    failed = run("check", "A.tla", "--trace", "t.json")
    assert (failed.code, failed.err) == (
        2,
        "Error: cannot write 't.json': No space left on device\n",
    )
    assert "P is violated" in failed.out
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_deeply_nested_value_is_shown(run, check_gives):
    value = ()
    for _ in range(5000):
        value = (value,)
    check_gives(violation(value))
    assert run("check", "A.tla").out.count("<<") == 5001
    assert run("check", "A.tla", "--json").out.count("[") == 5001 + 2


def test_nesting_past_pythons_limit_is_no_fault_of_riata(run, check_gives):
    check_gives(RecursionError())
    ended = run("check", "A.tla", "--json")
    assert (ended.code, ended.document["error"]["code"]) == (75, "too-deep")


@pytest.mark.parametrize(
    "outcome",
    [
        KeyError("oops"),
        Result(Verdict.ERROR, error=Diagnostic("replay", "oops", stage=Stage.INTERNAL)),
    ],
)
def test_a_fault_of_riata_exits_70(run, check_gives, outcome):
    check_gives(outcome)
    as_text, as_json = run("check", "A.tla"), run("check", "A.tla", "--json")
    assert (as_text.code, as_json.code, as_text.err) == (70, 70, "")
    assert "oops" in as_text.out
    assert "oops" in as_json.document["error"]["message"]


def test_a_timeout_gives_unknown(run, write_spec):
    ended = run("check", write_spec(ENDLESS), "--timeout", "0.2", "--engine=interpreted", "--json")
    assert (ended.code, ended.document["stopped"]) == (3, "timeout")


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_ctrl_c_prints_the_counts_so_far(start_riata, write_spec, engine):
    process = start_riata("check", write_spec(ENDLESS), "--engine", engine, "--json")
    assert '"under way"\n' in process.stderr
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    document = json.loads(out)
    assert (process.returncode, document["stopped"]) == (3, "interrupted")
    assert document["distinct"] > 5
    assert "Traceback" not in err


@pytest.mark.parametrize(
    "module",
    ["click", "riata.core.results", "riata.frontend.elaborate", "riata.engines.explicit.run"],
)
def test_ctrl_c_while_starting_gives_no_traceback(write_spec, module):
    program = f"""
import signal, sys
sys.addaudithook(
    lambda event, args: event == "import" and args[0] == {module!r} and signal.raise_signal(2)
)
from riata.cli import main
main()"""
    command = [sys.executable, "-c", program, "check", write_spec(CYCLE)]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr.strip()) == (3, "")


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_keeps_the_exit_code(start_riata, write_spec, stream):
    reader, writer = os.pipe()
    os.close(reader)
    spec = write_spec(CYCLE + "\nASSUME PrintT(1)")
    process = start_riata("check", spec, "--inv", "Small", **{stream: writer})
    os.close(writer)
    out, err = process.communicate()
    assert process.returncode == 12
    assert err == "1\n" if stream == "stdout" else "Small is violated" in out


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", ["--help", "parse Spec.tla"])
def test_a_full_disk_is_reported(start_riata, write_spec, arguments):
    write_spec(CYCLE)
    with open("/dev/full", "w") as full:
        process = start_riata(*arguments.split(), stdout=full, env={"PYTHONUNBUFFERED": ""})
    [message] = process.communicate()[1].splitlines()
    assert process.returncode == 2
    assert message.endswith("No space left on device")


def test_a_terminal_without_unicode_gets_escapes(start_riata, write_spec):
    spec = write_spec('EXTENDS TLC\nVARIABLE x\nInit == x = "é" ∧ PrintT(x)\nNext == FALSE')
    process = start_riata("check", spec, env={"PYTHONIOENCODING": "ascii"})
    out, err = process.communicate()
    assert (process.returncode, err) == (11, '"\\xe9"\n')
    assert 'x = "\\xe9"' in out


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour(start_riata, write_spec, no_color, coloured):
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", "NO_COLOR": no_color}
    assert start_riata("parse", write_spec(CYCLE), stdout=theirs, env=environment).wait() == 0
    shown = os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert b"No error found." in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_small_safety_check_loads_no_heavy_library(start_riata, write_spec):
    arguments = ("check", write_spec(CYCLE), "--inv", "Small", "--engine", "interpreted")
    _, err = start_riata(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    loaded = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"wcwidth", "numpy", "scipy"})
