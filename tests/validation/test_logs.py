"""The format of a log, and the command that reads it."""

import json
import signal
import subprocess
from dataclasses import dataclass
from enum import Enum

import pytest

from riata import Verdict
from riata.runtime import Spec
from riata.validation import events

GOOD = '{"action": "Acquire", "args": ["ann"], "state": {"owner": "ann"}}\n'
BAD = '{"action": "Release", "args": ["bob"], "state": {"owner": null}}\n'


@pytest.fixture
def log(tmp_path):
    def write(content):
        path = tmp_path / "run.ndjson"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (GOOD + BAD, 2),
        (GOOD + BAD.rstrip(), 2),
        ((GOOD + BAD).replace("\n", "\r\n"), 2),
        ("\ufeff" + GOOD + BAD, 2),
        (f"\ufeff{GOOD}\ufeff\n\ufeff{BAD}", 3),
        (f"\n{GOOD} \t\n\n  {BAD}\n", 5),
    ],
)
def test_a_rejection_names_its_line_however_the_log_was_saved(lock, log, text, line):
    result = lock.validate(log(text))
    assert (result.verdict, result.error.span.line, result.events) == (Verdict.VIOLATION, line, 1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("Starting the server", "this is not JSON"),
        (GOOD[:30], "this is not JSON"),
        ("[1]", "an event must be an object"),
        ('{"action": 1}', '"action" must be a name'),
        ('{"action": ""}', '"action" must be a name'),
        ('{"args": "ann"}', '"args" must be an array'),
        ('{"state": [1]}', '"state" must map'),
        ('{"state": {"ownr": "ann"}}', "did you mean `owner`?"),
        ('{"state": {"token": 1.5}}', "log a whole number"),
        ('{"state": {"token": 1e17}}', "log a whole number"),
        ('{"state": {"token": NaN}}', "nan is not a TLA+ value"),
        ('{"state": {"token": 1, "token": 2}}', 'the key "token" twice'),
        ('{"state": {"token": {"#int": 1}}}', "is not a tag of ITF"),
        ('{"state": {"token": {"#map": [[1, 2], [1, 3]]}}}', "two values for one key"),
        ('{"acton": "Expire", "state": {}}', "did you mean `action`?"),
        ('{"action": "Expire", "owner": "ann"}', 'put variables under "state"'),
        ('{"action": "Expire", "vars": {"owner": "ann"}}', 'other data goes under "meta"'),
        ('{"event": "Expire"}', 'but no "event"'),
        ('{"action": "Init"}', "must be the first event"),
        pytest.param('{"args": [' + "9" * 5000 + "]}", "more than 4,000 digits", id="digits"),
        pytest.param('{"args": ' + "[" * 150 + "]" * 150 + "}", "nested over 100", id="deep"),
        pytest.param("[" * 2_000_000, "nested over 100", id="deeper"),
        (b'{"args": ["\xe9"]}', "not UTF-8"),
    ],
)
def test_a_line_that_is_no_event_is_an_error_at_that_line(lock, log, text, says):
    result = lock.validate(
        log(GOOD.encode() + (text if isinstance(text, bytes) else text.encode()))
    )
    assert (result.verdict, result.error.span.line) == (Verdict.ERROR, 2)
    assert says in f"{result.error.message} {result.error.help}"


def test_a_line_that_is_too_long_is_refused(lock, log, monkeypatch):
    monkeypatch.setattr(events, "MAX_LINE", 40)
    assert "more than 40 characters" in lock.validate(log(GOOD)).error.message


@pytest.mark.parametrize("text", ["", "\n \n", "\ufeff", "{}\n{}\n", '{"meta": 1}\n'])
def test_a_log_that_says_nothing_is_no_pass(lock, log, text):
    result = lock.validate(log(text))
    assert result.verdict is Verdict.ERROR
    assert "nothing was checked" in result.error.message


def test_labels_and_unobserved_variables_are_named(lock):
    result = lock.validate([json.loads(GOOD) | {"time": 1.5, "meta": {"host": "a"}}])
    assert (result.verdict, result.unobserved) == (Verdict.OK, ("waiting", "token"))
    assert [warning.message for warning in result.warnings] == [
        "no step gives waiting, token, so any values that fit were assumed",
        "these keys of the events were not checked: time",
    ]


class Colour(Enum):
    red = 1


@dataclass(frozen=True)
class Point:
    x: int
    y: int


SPELLINGS = [
    # A value of the spec, ways to write it, and near misses.
    ("1", [1, 1.0, {"#bigint": "1"}], [True, "1"]),
    ("TRUE", [True], [1, "TRUE"]),
    ('"red"', ["red", Colour.red], ["Red"]),
    ("m", ["m"], ["n", ["m"]]),
    ("{1, 2}", [[2, 1], {"#set": [1, 2]}, {1, 2}], [[1, 2, 2], [1], {"#tup": [1, 2]}]),
    ("<<1, 2>>", [[1, 2], {"#tup": [1, 2]}, {"1": 1, "2": 2}], [[2, 1], {"#set": [1, 2]}]),
    ("<<>>", [[], {}], [{"#set": []}]),
    ("{}", [[], set()], [{}]),
    ("[x |-> 1, y |-> 2]", [{"y": 2, "x": 1}, Point(1, 2)], [{"x": 1}, [1, 2]]),
    ("[i \\in 0..1 |-> {i}]", [{"0": [0], "1": [1]}, {0: [0], 1: [1]}, [[0], [1]]], [[[1], [0]]]),
    ('m :> "m"', [{"m": "m"}, {"#map": [["m", "m"]]}], [{"n": "m"}]),
    ("<<1, 2>> :> 3", [{"#map": [[[1, 2], 3]]}, {(1, 2): 3}], [{"#map": [[[2, 1], 3]]}]),
    ("<<{1, 2}, <<1, 2>>>>", [[[2, 1], [1, 2]]], [[[1, 2], [1, 3]]]),
    ("{[to |-> m, of |-> {1, 2}]}", [[{"to": "m", "of": [2, 1]}]], [[{"to": "m", "of": [2]}]]),
    ('"nil"', [None], ["null"]),
]


@pytest.mark.parametrize(("value", "right", "wrong"), SPELLINGS, ids=[s[0] for s in SPELLINGS])
def test_the_spec_says_how_a_value_is_read(spec_of, event, value, right, wrong):
    spec = spec_of(
        f"CONSTANT m\nVARIABLE v\nInit == v = 0\nSet(x) == v' = x\n"
        f"Next == \\E x \\in {{{value}}} : Set(x)",
        "INIT Init\nNEXT Next\nCONSTANT m = m",
    )
    for written, verdict in [(right, Verdict.OK), (wrong, Verdict.VIOLATION)]:
        for raw in written:
            assert spec.validate([event("Set", v=raw)]).verdict is verdict, raw
            assert spec.validate([event("Set", raw)]).verdict is verdict, raw


def test_null_needs_a_name_if_the_spec_has_no_usual_one(spec_of, event):
    body = 'VARIABLE v\nInit == v = 0\nNext == v\' = "free"'
    assert "null is not a TLA+ value" in spec_of(body).validate([event(v=None)]).error.message
    assert spec_of(body, null="free").validate([event(v=None)]).verdict is Verdict.OK


@pytest.mark.parametrize(
    ("text", "options", "code", "result"),
    [
        (GOOD, [], 0, "ok"),
        (GOOD + BAD, [], 12, "violation"),
        (GOOD + BAD, ["--hidden", "Expire"], 0, "ok"),
        ("", [], 2, "error"),
        (GOOD, ["--hidden", "Expir"], 151, "error"),
        (
            '{"state": {"token": 9}}',
            ["--hidden", "Acquire,Expire", "--max-hidden", 2],
            3,
            "unknown",
        ),
    ],
)
def test_exit_codes(start_riata, lock_file, log, text, options, code, result):
    process = start_riata("validate", lock_file, log(text), "--json", *options)
    assert (json.loads(process.communicate()[0])["result"], process.returncode) == (result, code)


def test_a_rejection_as_json_and_as_files(start_riata, lock_file, log, tmp_path):
    outputs = ["--json", "--report", "why.html", "--trace", "why.itf.json"]
    process = start_riata("validate", lock_file, "-", *outputs, stdin=subprocess.PIPE)
    found = json.loads(process.communicate(GOOD + BAD)[0])
    assert (found["error"]["file"], found["error"]["line"], found["events"]) == ("<stdin>", 2, 1)
    assert [state["owner"] for state in found["trace"]["states"]] == ["None", "ann", "None"]
    assert {cause["atom"] for cause in found["causes"]} == {"owner = c", "UNCHANGED vars"}
    assert json.loads((tmp_path / "why.itf.json").read_text()) == found["trace"]
    assert "Line 2 is not a step of Lock" in (tmp_path / "why.html").read_text()


def test_the_log_is_never_overwritten(start_riata, lock_file, log):
    path = log(GOOD)
    assert start_riata("validate", lock_file, path, "--trace", path).wait() == 2
    assert path.read_text() == GOOD


def test_a_missing_log_is_an_error(lock, tmp_path):
    assert "No such file" in lock.validate(tmp_path / "absent.ndjson").error.message


def test_a_stream_is_judged_before_it_ends(start_riata, lock_file):
    process = start_riata("validate", lock_file, "-", stdin=subprocess.PIPE)
    print(GOOD + BAD, file=process.stdin, flush=True)
    assert process.wait(60) == 12
    assert "The log is rejected.\n1 event accepted" in process.stdout.read()


def test_ctrl_c_gives_no_verdict(start_riata, lock_file):
    process = start_riata("validate", lock_file, "-", stdin=subprocess.PIPE)
    # More than a pipe holds, so the command is reading by the time that this returns.
    print(GOOD + "\n" * 300_000, file=process.stdin, flush=True)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 3
    assert "No verdict: the run was interrupted.\n1 event accepted" in process.stdout.read()


def test_an_array_may_be_a_function_from_zero(spec_of, event):
    spec = spec_of(
        "VARIABLE f\nInit == f = [i \\in 0..2 |-> 0]\nSet(i) == f' = [f EXCEPT ![i] = 1]\n"
        "Pick == f' \\in [0..2 -> Nat]\nNext == Pick \\/ \\E i \\in 0..2 : Set(i)"
    )
    assert spec.validate([event("Set", 0, f=[1, 0, 0]), event("Pick", f=[7, 8, 9])])
    for wrong, note in [
        ([0, 1, 0], "f[0] is 0, but Set(0) gives 1"),
        ({"#tup": [1, 0, 0]}, "f[0] is missing, but Set(0) gives 1"),
        ({"0": 1, "1": 0, "2": 0, "x": 5}, "f.x is 5, but Set(0) gives no such key"),
    ]:
        assert note in spec.validate([event("Set", 0, f=wrong)]).error.notes


@pytest.mark.parametrize(
    ("names", "args", "says"),
    [
        (["Init"], [], "nothing was checked"),
        (["Init", "Ping"], [], "nothing was checked"),
        (["Init"], [1], "Init takes no arguments"),
    ],
)
def test_events_that_no_spec_could_refuse_are_no_pass(lock_file, event, names, args, says):
    result = Spec(lock_file, stuttering=["Ping"]).validate([event(n, *args) for n in names])
    assert result.verdict is Verdict.ERROR
    assert says in result.error.message


def test_a_log_that_is_cut_short_or_given_as_lines_is_told_so(lock, log):
    error = lock.validate(log(GOOD + GOOD[:15])).error
    assert error.message == "this is not JSON: Unterminated string"
    assert error.help == "the log ends in the middle of an event"
    assert "json.loads" in lock.validate([GOOD]).error.help
